//! An engine's view of the race.

use petrace_model::{Claim, Condition, HashMap, HashSet, QuestionId};
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Derivation, Engine, Evidence, Fact, Finding, Hint, Knowledge, News, Options, Stop, Task,
    Technique,
};

/// The work between two looks at the news.
const WORK_BETWEEN_POLLS: u64 = 1 << 12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub options: Options,
    pub seed: u64,
    /// The bytes within which the engine should give up cleanly, rather than wait to be killed.
    pub memory: usize,
    /// The cores that it has at the moment. For an engine that can use several, this changes with the news.
    pub cores: usize,
    /// Whether a proof should come with a run that illustrates it, and witnesses be kept short.
    pub wants_traces: bool,
    /// The units of work after which [`Session::work`] stops the engine. A race sets none: it kills.
    pub work_limit: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            options: Options::default(),
            seed: 0,
            memory: 1 << 30,
            cores: 1,
            wants_traces: true,
            work_limit: None,
        }
    }
}

/// The way to the race.
pub trait Link {
    fn send(&mut self, finding: Finding);
    /// Never waits.
    fn receive(&mut self) -> Option<News>;
}

pub struct Session<'a> {
    pub settings: Settings,
    link: &'a mut dyn Link,
    open: HashSet<QuestionId>,
    at_least: HashMap<QuestionId, i128>,
    at_most: HashMap<QuestionId, i128>,
    knowledge: Knowledge,
    hints: Vec<Hint>,
    techniques: Vec<Technique>,
    revision: u64,
    work_done: u64,
    next_poll: u64,
}

impl<'a> Session<'a> {
    pub fn new(engine: &Engine, task: &Task, settings: Settings, link: &'a mut dyn Link) -> Self {
        Self {
            settings,
            link,
            open: task.questions.iter().map(|question| question.id).collect(),
            at_least: HashMap::default(),
            at_most: HashMap::default(),
            knowledge: task.facts.iter().collect(),
            hints: Vec::new(),
            techniques: engine.techniques.to_vec(),
            revision: 0,
            work_done: 0,
            next_poll: 0,
        }
    }

    /// Counts work, in units of about one firing, and now and then reads the news. Every loop that may run
    /// for long calls this, and passes its error up.
    #[inline]
    pub fn work(&mut self, units: u64) -> Result<(), Stop> {
        self.work_done = self.work_done.saturating_add(units);
        if self.work_done < self.next_poll { Ok(()) } else { self.poll() }
    }

    /// The clock by which an engine divides its own effort, so that runs repeat exactly.
    pub fn work_done(&self) -> u64 {
        self.work_done
    }

    /// Reads the news now.
    #[cold]
    pub fn poll(&mut self) -> Result<(), Stop> {
        self.next_poll = self.work_done.saturating_add(WORK_BETWEEN_POLLS);
        while let Some(news) = self.link.receive() {
            match news {
                News::Closed(question) => self.close(question),
                News::Narrowed(question, claim) => self.record(question, &claim),
                News::Fact(fact) => self.knowledge.learn(&fact),
                News::Hint(hint) => self.hints.push(hint),
                News::Cores(cores) => self.settings.cores = cores,
            }
            self.revision += 1;
        }
        match self.settings.work_limit {
            _ if self.open.is_empty() => Err(Stop::AllClosed),
            Some(limit) if self.work_done > limit => Err(Stop::OutOfWork),
            _ => Ok(()),
        }
    }

    /// Changes whenever a question closes or anything is learnt, so that an engine knows when to look.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_open(&self, question: QuestionId) -> bool {
        self.open.contains(&question)
    }

    /// The largest value that any engine has witnessed for a numeric question.
    pub fn at_least(&self, question: QuestionId) -> Option<i128> {
        self.at_least.get(&question).copied()
    }

    /// The tightest upper bound that any engine has proved for a numeric question.
    pub fn at_most(&self, question: QuestionId) -> Option<i128> {
        self.at_most.get(&question).copied()
    }

    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// The other engines' hints since the last call.
    pub fn take_hints(&mut self) -> Vec<Hint> {
        std::mem::take(&mut self.hints)
    }

    /// Adds a technique to those that the following answers name.
    pub fn note_technique(&mut self, technique: Technique) {
        if !self.techniques.contains(&technique) {
            self.techniques.push(technique);
        }
    }

    /// Reports a claim, unless its question is closed. A verdict, or two halves that meet, close it.
    pub fn answer(&mut self, question: QuestionId, claim: Claim, evidence: impl Into<Evidence>) {
        if self.is_open(question) {
            self.record(question, &claim);
            let techniques = self.techniques.clone();
            self.link.send(Finding::Answer(Answer {
                question,
                claim,
                evidence: evidence.into(),
                techniques,
            }));
        }
    }

    /// Hands in what the certificates of these questions need, which ends the work on them.
    pub fn argue(&mut self, questions: Vec<QuestionId>, argument: String) {
        questions.iter().for_each(|&question| self.close(question));
        self.link.send(Finding::Argument(questions, argument));
    }

    pub fn share_fact(&mut self, fact: Fact) {
        self.knowledge.learn(&fact);
        self.link.send(Finding::Fact(fact));
    }

    pub fn share_hint(&mut self, hint: Hint) {
        self.link.send(Finding::Hint(hint));
    }

    /// Has the race find out which goals are reachable, for as long as the question is open. Each answer
    /// comes back as a [`Fact::Reachable`]. For simplifiers, which run again when there are new facts.
    pub fn ask(&mut self, question: QuestionId, goals: Vec<Condition>) {
        if !goals.is_empty() {
            self.link.send(Finding::Subquestions(question, goals));
        }
    }

    pub fn derive(&mut self, derivation: Derivation) {
        self.link.send(Finding::Derived(Box::new(derivation)));
    }

    /// Tells the user how far the engine has got. A few calls a second are plenty.
    pub fn progress(&mut self, extent: String) {
        self.link.send(Finding::Progress(extent));
    }

    fn record(&mut self, question: QuestionId, claim: &Claim) {
        match *claim {
            Claim::Decided(_) => return self.close(question),
            Claim::AtLeast(new) => {
                self.at_least.entry(question).and_modify(|old| *old = new.max(*old)).or_insert(new);
            }
            Claim::AtMost(new) => {
                self.at_most.entry(question).and_modify(|old| *old = new.min(*old)).or_insert(new);
            }
        }
        self.revision += 1;
        if self.at_least(question) == self.at_most(question) {
            self.close(question);
        }
    }

    fn close(&mut self, question: QuestionId) {
        self.open.remove(&question);
        self.revision += 1;
        self.next_poll = 0;
    }
}

/// An engine's run on its own, in this process: for tests and benchmarks.
pub struct Solo {
    pub findings: Vec<Finding>,
    pub ending: Result<(), Stop>,
}

impl Link for Vec<Finding> {
    fn send(&mut self, finding: Finding) {
        self.push(finding);
    }

    fn receive(&mut self) -> Option<News> {
        None
    }
}

impl Engine {
    pub fn run_solo(&self, task: &Task, settings: Settings) -> Solo {
        let mut findings = Vec::new();
        let ending = (self.run)(task, &mut Session::new(self, task, settings, &mut findings));
        Solo { findings, ending }
    }
}
