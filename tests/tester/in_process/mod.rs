//! A race in this process, in which nobody wins.
//!
//! The classifier, the profile, the planner, the engines, and the carrying and lifting between tasks are the
//! real ones. The scheduler is not: it runs one engine at a time, in a random order and within a budget of
//! work, and so repeats exactly. It also lets engines answer questions that are decided already, and checks
//! every answer, witness and fact, so that a quick right answer cannot hide a slow wrong one.

mod ledger;
mod post;
mod task;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Instant;

use itertools::Itertools;
use ledger::Ledger;
use petrace_config::Entry;
use petrace_contract::{Answer, Derivation, Fact, Finding, News, Role, Session, Settings, Technique};
use petrace_kit::random::Rng;
use petrace_model::{Claim, Condition, Query, Question, QuestionId, Verdict};
use petrace_strategies::Planner;
use post::Post;
use task::{Subject, Task};

use super::case::{Case, is_declared_safe};
use super::oracle::Oracle;
use super::{Failure, Summary, Verdicts};

const MOST_RUNS: usize = 60;
/// Of those, how many may go to engines whose questions have all been decided on their task.
const MOST_LATE_RUNS: usize = 10;
const LONGEST_CHAIN_OF_DERIVATIONS: usize = 6;
const MOST_SUBQUESTIONS: usize = 24;
/// A walk uses up whatever work it is given, and on a small net finds what it can at once.
const WALKS_THRIFT: u64 = 8;

struct Entrant {
    task: Rc<Task>,
    entry: Entry,
    questions: Vec<QuestionId>,
    /// For a simplifier that has run: it rests until the net has more facts than these.
    has_seen: Option<usize>,
    /// The tasks that it derives are checked, but not raced.
    is_solo: bool,
}

struct Race<'a> {
    case: &'a Case,
    summary: &'a mut Summary,
    planner: Planner,
    rng: Rng,
    ledger: Ledger,
    waiting: Vec<Entrant>,
}

pub fn race(
    case: &Case,
    oracle: Oracle,
    expected: &Verdicts,
    summary: &mut Summary,
) -> Result<Verdicts, Failure> {
    let (planner, rng) = (case.setup.planner(), Rng::with_seed(case.setup.seed));
    let mut race = Race { case, summary, planner, rng, ledger: Ledger::default(), waiting: Vec::new() };
    let subject = Subject::new(case.net.clone(), Some(oracle));
    if case.setup.trusts_declared_safety && is_declared_safe(&case.net) {
        [Fact::UnitSafe, Fact::Safe(true)].into_iter().for_each(|fact| subject.learn(fact));
    }
    let asked = case.queries.iter().zip(expected);
    let queries = asked.map(|(query, verdict)| (race.ledger.open(verdict.clone()), query.clone())).collect();
    race.enter(&Task::new(subject, queries), None);

    let (mut suspects, mut late_runs) = (Vec::<Entry>::new(), 0);
    let mut solos = race.solos();
    for _ in 0..solos.len() + MOST_RUNS {
        let Some(entrant) = solos.pop().or_else(|| race.next(late_runs < MOST_LATE_RUNS)) else { break };
        late_runs += usize::from(entrant.is_late());
        if !suspects.iter().any(|suspect| suspect.same_job(&entrant.entry)) {
            suspects.push(entrant.entry.clone());
        }
        let culprit = (entrant.entry.clone(), entrant.task.clone());
        let ending = catch_unwind(AssertUnwindSafe(|| race.run(entrant)));
        if let Err(fault) = ending.unwrap_or_else(|_| Err("it panicked".to_owned())) {
            let message = format!("{}, on {}: {fault}", culprit.0, culprit.1.pedigree());
            return Err(Failure { message, suspects });
        }
    }
    Ok((0..expected.len()).map(|question| race.ledger.verdict(question.into())).collect())
}

impl Entrant {
    fn is_late(&self) -> bool {
        self.questions.iter().all(|&question| self.task.is_settled(question))
    }
}

impl Race<'_> {
    fn enter(&mut self, task: &Rc<Task>, author: Option<&Entry>) {
        let kinds = task.queries.iter().map(|(&id, query)| (id, query.kind()));
        for planned in self.planner.plan(&task.features(), kinds).entries {
            let is_author = author.is_some_and(|author| author.same_job(&planned.entry));
            self.waiting.push(Entrant {
                task: task.clone(),
                entry: planned.entry,
                questions: planned.questions.into_iter().collect(),
                has_seen: is_author.then(|| task.subject.facts.borrow().len()),
                is_solo: false,
            });
        }
    }

    /// One question leaves far more room than many do for reductions, stubborn sets and symmetries.
    fn solos(&self) -> Vec<Entrant> {
        let soloist =
            self.waiting.iter().find(|each| Some(each.entry.engine.name) == self.case.setup.soloist);
        let Some(Entrant { task, entry, questions, .. }) = soloist else { return Vec::new() };
        let solo = |&question| Entrant {
            task: task.clone(),
            entry: entry.clone(),
            questions: vec![question],
            has_seen: None,
            is_solo: true,
        };
        questions.iter().map(solo).collect()
    }

    /// By lot, in which a share counts for something.
    fn next(&mut self, may_be_late: bool) -> Option<Entrant> {
        let is_ready = |entrant: &Entrant| {
            entrant.has_seen.is_none_or(|seen| seen < entrant.task.subject.facts.borrow().len())
                && (may_be_late || !entrant.is_late())
        };
        let ready = self.waiting.iter().enumerate().filter(|(_, entrant)| is_ready(entrant));
        let lots = ready.map(|(at, entrant)| (at, self.rng.f64() * entrant.entry.share.powf(0.25)));
        let (at, _) = lots.max_by(|one, other| one.1.total_cmp(&other.1))?;
        Some(self.waiting.swap_remove(at))
    }

    fn run(&mut self, entrant: Entrant) -> Result<(), String> {
        let (engine, is_late) = (entrant.entry.engine, entrant.is_late());
        let (job, news) = self.brief(&entrant, is_late);
        let is_walk = engine.techniques.contains(&Technique::RandomWalk);
        let settings = Settings {
            options: entrant.entry.options.clone(),
            seed: self.rng.u64(..),
            // With next to none, it must give up rather than go wrong.
            memory: if self.rng.u8(..16) == 0 { 1 << self.rng.u8(10..20) } else { 1 << 28 },
            cores: self.rng.usize(1..=engine.cores.min(self.case.setup.jobs)),
            wants_traces: self.rng.bool(),
            work_limit: Some(self.case.setup.work / if is_walk { WALKS_THRIFT } else { 1 }),
        };
        let (mut post, started) = (Post::new(news, self.rng.fork()), Instant::now());
        _ = (engine.run)(&job, &mut Session::new(&engine, &job, settings, &mut post));
        self.summary.note_run(&engine, started.elapsed(), &post.findings);

        let task = &entrant.task;
        let mut subquestions = Vec::new();
        for finding in post.findings {
            match finding {
                Finding::Answer(answer) => self.receive_answer(task, &job, engine.name, answer)?,
                Finding::Fact(fact) => task.subject.receive(fact)?,
                Finding::Hint(hint) => task.hints.borrow_mut().push(hint),
                Finding::Derived(derivation) => self.receive_derivation(&entrant, *derivation)?,
                Finding::Subquestions(_, goals) => subquestions.extend(goals),
                _ => {}
            }
        }
        self.ask(task, subquestions);
        if engine.role == Role::Simplifier && entrant.has_seen.is_none() && !entrant.is_solo {
            let has_seen = Some(task.subject.facts.borrow().len());
            self.waiting.push(Entrant { has_seen, ..entrant });
        }
        Ok(())
    }

    /// What the engine starts with, and what it hears on the way.
    fn brief(&mut self, entrant: &Entrant, is_late: bool) -> (petrace_contract::Task, Vec<News>) {
        let (task, rng) = (&entrant.task, &mut self.rng);
        let mut news = task.hints.borrow().iter().cloned().map(News::Hint).collect_vec();
        let mut questions = entrant.questions.clone();
        match rng.u8(..4) {
            // A few survivors get the most out of reductions and stubborn sets.
            0 | 1 if is_late => {
                let survivors = rng.usize(1..=3);
                questions = rng.choose_multiple(questions, survivors).into_iter().sorted().collect();
            }
            0 | 1 => questions.retain(|&question| !task.is_settled(question)),
            2 => {
                let closing = questions.iter().filter(|&&question| task.is_settled(question) && rng.bool());
                news.extend(closing.map(|&question| News::Closed(question)));
            }
            _ => {}
        }
        for &question in &questions {
            let halves = self.ledger.halves(question).filter_map(|half| task.carry_from_root(question, half));
            news.extend(halves.filter(|_| rng.bool()).map(|half| News::Narrowed(question, half)));
        }
        let (facts, later): (Vec<_>, Vec<_>) =
            task.subject.facts.borrow().iter().cloned().partition(|_| rng.u8(..4) > 0);
        news.extend(later.into_iter().map(News::Fact));
        let question = |id| Question { id, query: task.queries[&id].clone() };
        let questions = questions.into_iter().map(question).collect();
        (petrace_contract::Task { net: task.subject.net.clone(), questions, facts }, news)
    }

    fn receive_answer(
        &mut self,
        task: &Task,
        job: &petrace_contract::Task,
        engine: &'static str,
        answer: Answer,
    ) -> Result<(), String> {
        let question = answer.question;
        let claimed = task.carry_to_root(question, answer.claim.clone());
        if let Some(claim) = claimed.clone() {
            self.ledger.record(question, claim, engine)?;
            if let Some(shown) = task.replay_at_root(&answer)? {
                self.ledger.record(question, shown, "a lifted run")?;
            }
        }
        let is_numeric = matches!(answer.claim, Claim::AtLeast(_) | Claim::AtMost(_));
        if !is_numeric || self.ledger.verdict(question).is_some() {
            task.settle(question);
        }
        super::audit::audit(job, &[Finding::Answer(answer)], None, &|_| None)?;

        let root = task.root();
        match (&root.queries[&question], claimed) {
            (Query::Reachable(goal), Some(Claim::Decided(Verdict::Truth(truth))))
                if question >= self.case.queries.len() =>
            {
                root.subject.learn(match (goal, truth) {
                    (Condition::Deadlock, false) => Fact::DeadlockFree,
                    _ => Fact::Reachable(goal.clone(), truth),
                })
            }
            _ => {}
        }
        Ok(())
    }

    /// What the reference says of a derived task must carry back, whether or not an engine gets to say it.
    fn receive_derivation(&mut self, author: &Entrant, derivation: Derivation) -> Result<(), String> {
        let task = Task::derive(&author.task, &author.entry, derivation)?;
        for (&question, query) in &task.queries {
            let verdict = task.subject.oracle().verdict(query);
            if let Some(claim) = verdict.and_then(|it| task.carry_to_root(question, Claim::Decided(it))) {
                self.ledger.check(question, &claim, "the task that it derives")?;
            }
        }
        if !author.is_solo && task.origins().count() <= LONGEST_CHAIN_OF_DERIVATIONS {
            self.enter(&task, Some(&author.entry));
        }
        Ok(())
    }

    /// Subquestions race like the user's, on the asker's net.
    fn ask(&mut self, asker: &Task, goals: Vec<Condition>) {
        let room = (self.case.queries.len() + MOST_SUBQUESTIONS).saturating_sub(self.ledger.len());
        let open = |query: Query| (self.ledger.open(asker.subject.oracle().verdict(&query)), query);
        let queries: BTreeMap<_, _> =
            goals.into_iter().unique().take(room).map(Query::Reachable).map(open).collect();
        self.summary.subquestions += queries.len();
        self.enter(&Task::new(asker.subject.clone(), queries), None);
    }
}
