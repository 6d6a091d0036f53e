//! The race: one loop that deals turns, routes messages and keeps the limits.
//!
//! The loop itself never does anything that takes long. Classifying a net and replaying a witness are
//! errands on other threads, whose results come back as messages.

mod answers;
mod assurance;
mod docket;
mod endings;
mod entrant;
mod memory;
mod orders;
mod outside;
mod planning;
mod referee;
mod restating;
mod sequels;
mod sites;
mod spares;
mod standing;
mod subquestions;
mod task;
mod timeline;
mod turns;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use assurance::{Assurance, Demands};
use docket::Docket;
use entrant::{Entrant, EntrantId, State};
use index_vec::IndexVec;
use itertools::Itertools;
pub(crate) use orders::{Brief, Order};
pub(crate) use outside::ON_TRUST;
use petrace_contract::{Finding, News};
use petrace_model::{Measure, QuestionId, Verdict};
use petrace_strategies::Planner;
use planning::Author;
use referee::{Backing, Ruling};
use standing::Standing;
use subquestions::Subquestions;
use task::Task;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep_until, timeout};

use crate::checked::Turn;
use crate::system::System;
use crate::worker::{Frame, ProcessEvent};
use crate::{WorkerCommand, background};

/// How often memory is measured and progress told.
const TICK: Duration = Duration::from_millis(40);
/// Killed workers are waited for this long. They cannot survive, but may be slow to free their memory.
const LONGEST_WAIT_FOR_THE_DEAD: Duration = Duration::from_secs(5);

/// The rules and limits of one race.
pub(crate) struct Terms {
    pub planner: Planner,
    pub started: Instant,
    pub deadline: Instant,
    pub memory: u64,
    pub seed: u64,
    pub wants_traces: bool,
    pub worker: WorkerCommand,
    pub system: System,
}

/// What the race tells the outside.
pub(crate) enum Bulletin {
    Closed(Box<Closure>),
    Progress(String),
    Warning(String),
    EngineFault(String),
    Contradiction(QuestionId, String),
    /// An outside engine is wrong about this question.
    Dissent(QuestionId, String),
}

/// The last word on a question.
pub(crate) struct Closure {
    pub question: QuestionId,
    pub after: Duration,
    pub reason: String,
    pub decided: Option<(Verdict, Backing)>,
    pub assurance: Assurance,
}

/// The two ways in which a race is cut off.
pub(crate) struct Cutoff(watch::Receiver<bool>);

impl Cutoff {
    pub fn new(cancelled: watch::Receiver<bool>) -> Self {
        Self(cancelled)
    }

    /// Waits for the deadline or a cancellation, and says which came.
    pub async fn reached(&mut self, deadline: Instant) -> &'static str {
        tokio::select! {
            () = sleep_until(deadline.into()) => "time ran out",
            _ = self.0.wait_for(|&cancelled| cancelled) => "interrupted",
        }
    }
}

enum Message {
    Worker(EntrantId, ProcessEvent),
    Judged {
        id: EntrantId,
        engine: &'static str,
        question: QuestionId,
        ruling: Box<Ruling>,
    },
    /// A task is ready to be planned. Only the root has no author.
    Classified(Arc<Task>, Option<Box<Author>>),
    /// The checker of certificates has seen an argument of this engine.
    Appraised(EntrantId, &'static str, assurance::Appraisals),
    ErrandPanicked(String),
}

struct Race<'a> {
    terms: Terms,
    announce: &'a dyn Fn(Bulletin),
    standings: IndexVec<QuestionId, Standing>,
    /// The questions that are counts.
    measures: BTreeMap<QuestionId, Measure>,
    entrants: BTreeMap<EntrantId, Entrant>,
    next_entrant: EntrantId,
    docket: Docket,
    orders: orders::Orders,
    timeline: timeline::Timeline,
    subquestions: Subquestions,
    sequels: sequels::Sequels,
    inbox: mpsc::UnboundedSender<Message>,
    /// How many errands have not reported back.
    errands: usize,
    /// The bytes that this process held when last measured.
    own_memory: u64,
    opinions: outside::Opinions,
    spares: spares::Spares,
    /// Each is given once.
    warnings: BTreeSet<String>,
    /// Where a worker could not be started.
    failed_sites: BTreeSet<sites::Site>,
}

/// Announces a closure for each question, and returns when no worker is left.
pub(crate) async fn run(
    terms: Terms,
    mut brief: Brief,
    mut cutoff: Cutoff,
    announce: &dyn Fn(Bulletin),
) -> Vec<Turn> {
    let standings = brief.questions.iter().map(|_| Standing::default()).collect();
    let (net, shown) = (brief.net.clone(), std::mem::take(&mut brief.shown));
    let sequels = sequels::Sequels::new(std::mem::take(&mut brief.demands));
    let (orders, questions) = brief.open();
    let (inbox, mut messages) = mpsc::unbounded_channel();
    let trust = terms.planner.profile.trust_declared_safety;
    let mut race = Race {
        terms,
        announce,
        standings,
        measures: questions
            .iter()
            .filter_map(|each| Some((each.id, answers::measure(&each.query)?)))
            .collect(),
        entrants: BTreeMap::new(),
        next_entrant: EntrantId::new(0),
        docket: Docket::default(),
        orders,
        timeline: timeline::Timeline::default(),
        subquestions: Subquestions::default(),
        sequels,
        inbox,
        errands: 0,
        own_memory: 0,
        opinions: outside::Opinions::default(),
        spares: spares::Spares::default(),
        warnings: BTreeSet::new(),
        failed_sites: BTreeSet::new(),
    };
    race.run_errand(move || Message::Classified(Task::root(net, questions, trust), None));
    for (question, ruling) in shown {
        // No entrant exists yet, so none takes the credit.
        race.apply_ruling(race.next_entrant, "replay", question, ruling);
    }

    let mut next_tick = Instant::now() + TICK;
    let mut cut_off_because = None;
    while cut_off_because.is_none() && (race.goes_on() || race.wakes_the_rest()) {
        race.record_turns();
        let wake = race.next_change_of_turns().map_or(next_tick, |change| change.min(next_tick));
        let last_moment = race.terms.deadline.checked_sub(race.dying_time()).unwrap_or(race.terms.started);
        tokio::select! {
            biased;
            reason = cutoff.reached(last_moment) => cut_off_because = Some(reason),
            Some(message) = messages.recv() => race.handle(message),
            () = sleep_until(wake.into()) => {}
        }
        if Instant::now() >= next_tick {
            next_tick = Instant::now() + TICK;
            race.enforce_memory();
            race.drop_the_silent(TICK);
            race.tell_progress();
        }
    }

    race.record_turns();
    race.standings.indices().for_each(|question| race.give_up_on(question, cut_off_because));
    let tasks = race.entrants.values().map(|entrant| entrant.task.clone()).collect_vec();
    race.entrants.retain(|_, entrant| entrant.process.is_some());
    race.entrants.values_mut().for_each(Entrant::dismiss);
    let burial = async {
        while !race.entrants.is_empty() {
            if let Some(Message::Worker(id, ProcessEvent::Exited(_))) = messages.recv().await {
                race.entrants.remove(&id);
            }
        }
    };
    _ = timeout(LONGEST_WAIT_FOR_THE_DEAD, burial).await;
    let turns = std::mem::take(&mut race.timeline.turns);
    let spares = std::mem::take(&mut race.spares);
    drop(race);
    // Freeing a large net takes long too.
    background::detach(move || drop((tasks, spares, messages)));
    turns
}

impl Race<'_> {
    /// Brings the field up to date, and tells whether anything can still be decided.
    fn goes_on(&mut self) -> bool {
        self.obey();
        self.tend_subquestions();
        self.tend_sequels();
        if self.standings.iter().all(|standing| standing.closed) {
            return false;
        }
        self.entrants.retain(|_, entrant| entrant.state != State::Out || entrant.process.is_some());
        self.readmit_the_evicted();
        self.wake_the_resting(self.lacks_work());
        self.call_cases();
        self.deal_turns();
        self.errands > 0
            || self.entrants.values().any(|entrant| entrant.is_racing() || entrant.process.is_some())
    }

    /// Whether nobody is racing, or a core has only a copy to run.
    fn lacks_work(&self) -> bool {
        let runs_as_a_copy =
            |entrant: &Entrant| entrant.is_spare && matches!(entrant.state, State::Running { .. });
        !self.entrants.values().any(Entrant::is_racing) || self.entrants.values().any(runs_as_a_copy)
    }

    fn run_errand(&mut self, errand: impl FnOnce() -> Message + Send + 'static) {
        self.errands += 1;
        let (inbox, running) = (self.inbox.clone(), background::run(errand));
        tokio::spawn(async move { _ = inbox.send(running.await.unwrap_or_else(Message::ErrandPanicked)) });
    }

    fn handle(&mut self, message: Message) {
        if !matches!(message, Message::Worker(..)) {
            self.errands -= 1;
        }
        match message {
            Message::Worker(id, ProcessEvent::Finding(finding)) => self.receive_finding(id, finding),
            Message::Worker(id, ProcessEvent::Opinion(question, verdict)) => {
                self.receive_opinion(id, question, verdict)
            }
            Message::Worker(id, ProcessEvent::Ended(ending)) => self.receive_ending(id, ending),
            Message::Worker(id, ProcessEvent::Exited(exit)) => self.receive_exit(id, exit),
            Message::Judged { id, engine, question, ruling } => {
                self.docket.adjourn(question);
                self.apply_ruling(id, engine, question, *ruling);
            }
            Message::Classified(task, author) => {
                self.orders.root.get_or_insert_with(|| task.clone());
                self.open_task(&task, author.as_deref());
            }
            Message::Appraised(id, engine, appraisals) => self.hear_appraisals(id, engine, appraisals),
            Message::ErrandPanicked(panic) => {
                (self.announce)(Bulletin::EngineFault(format!("a finding could not be handled: {panic}")))
            }
        }
    }

    fn receive_finding(&mut self, id: EntrantId, finding: Finding) {
        let Some(entrant) = self.entrants.get_mut(&id).filter(|entrant| !entrant.is_discredited) else {
            return;
        };
        let (task, engine) = (entrant.task.clone(), entrant.entry.engine.name);
        match finding {
            Finding::Answer(answer) => self.receive_answer(id, task, engine, answer),
            Finding::Fact(fact) => self.receive_fact(&task, fact),
            Finding::Derived(derivation) => self.receive_derivation(id, *derivation),
            Finding::Subquestions(question, goals) => self.receive_subquestions(id, question, goals),
            Finding::Argument(questions, argument) => self.receive_argument(id, questions, argument),
            Finding::Progress(extent) => entrant.progress = Some(extent),
            Finding::Hint(hint) => {
                task.keep_hint(hint.clone());
                let frame = Frame::of_news(&News::Hint(hint));
                let others =
                    self.entrants.iter().filter(|&(&other, entrant)| other != id && entrant.is_on(&task));
                let listeners = others.filter_map(|(_, entrant)| entrant.listener());
                listeners.for_each(|process| process.advise(frame.clone()));
            }
        }
    }

    fn tell_progress(&self) {
        let describe = |entrant: &Entrant| match &entrant.progress {
            Some(extent) => format!("{} ({extent})", entrant.entry.engine.name),
            None => entrant.entry.engine.name.to_owned(),
        };
        let running = self.entrants.values().filter(|entrant| matches!(entrant.state, State::Running { .. }));
        (self.announce)(Bulletin::Progress(running.map(describe).join(", ")));
    }
}
