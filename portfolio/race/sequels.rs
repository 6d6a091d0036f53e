//! A question that has its verdict, asked again: of another family, for a run, or for an argument.
//!
//! Sequels with one purpose form a task on the user's net, which knows no facts, so that nothing of the first
//! answer finds its way into the second. They wait a little for each other, since one worker serves many.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use petrace_config::Entry;
use petrace_contract::{Engine, Role};
use petrace_model::{Claim, Query, QueryKind, Question, QuestionId};
use petrace_provers::{CLOSED_SET, INVARIANT, MULTIPLIERS};
use petrace_strategies::PlannedEntry;

use super::assurance::{Demands, Dossier, telling_run};
use super::entrant::Entrant;
use super::referee::Backing;
use super::standing::Standing;
use super::task::Task;
use super::{Closure, Message, Race};

/// While some of the user's questions are open, the first sequels wait for this many first turns.
const TURNS_BEFORE_ASKING: u32 = 25;
/// Each prover with its share, and the first turns that it waits for those whose certificates are shorter.
const PROVERS: [(Engine, f64, u32); 3] = [(MULTIPLIERS, 4.0, 0), (INVARIANT, 2.0, 5), (CLOSED_SET, 2.0, 15)];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    /// Without this family; and if the first verdict rests on simplifiers, without those.
    Confirm {
        family: Option<&'static str>,
        simplified: bool,
    },
    /// A run that shows the verdict on the user's net.
    Run,
    Argue,
}

#[derive(Default)]
pub(super) struct Sequels {
    pub demands: Demands,
    /// By the user's question.
    pub dossiers: BTreeMap<QuestionId, Dossier>,
    /// For each sequel, the user's question.
    asked: BTreeMap<QuestionId, (QuestionId, Purpose)>,
    waiting: Vec<(Purpose, Question)>,
    /// The age of the race when some were last entered.
    last_entry: Duration,
}

impl Purpose {
    fn bars(self, engine: &Engine) -> bool {
        match self {
            Self::Confirm { family, simplified } => {
                family == Some(engine.family) || simplified && engine.role == Role::Simplifier
            }
            Self::Run => engine.role == Role::Simplifier,
            Self::Argue => false,
        }
    }
}

impl Sequels {
    pub fn new(demands: Demands) -> Self {
        Self { demands, ..Self::default() }
    }

    pub fn contains(&self, question: QuestionId) -> bool {
        self.asked.contains_key(&question)
    }

    /// The user's question that this one repeats, or is.
    pub fn origin(&self, question: QuestionId) -> QuestionId {
        self.asked.get(&question).map_or(question, |asked| asked.0)
    }
}

/// How many first turns pass before the engine starts, unless nothing else races.
pub(super) fn turns_waited(engine: &Engine) -> u32 {
    PROVERS.iter().find(|prover| prover.0.name == engine.name).map_or(0, |prover| prover.2)
}

impl Race<'_> {
    pub(super) fn ask_sequel(&mut self, question: QuestionId, purpose: Purpose, query: Query) -> QuestionId {
        let id = self.standings.push(Standing::default());
        self.sequels.asked.insert(id, (question, purpose));
        self.sequels.waiting.push((purpose, Question { id, query }));
        id
    }

    pub(super) fn close_sequel(&mut self, closure: Closure) {
        if let Some(&(question, purpose)) = self.sequels.asked.get(&closure.question) {
            self.hear_sequel(question, purpose, closure);
        }
    }

    /// Enters those that wait, if their time has come.
    pub(super) fn tend_sequels(&mut self) {
        let Sequels { waiting, demands, last_entry, .. } = &mut self.sequels;
        let Some(root) = self.orders.root.as_ref().filter(|_| !waiting.is_empty()) else { return };
        let age = self.terms.started.elapsed();
        let is_due =
            age >= (*last_entry * 2).max(self.terms.planner.profile.first_turn * TURNS_BEFORE_ASKING);
        let is_idle = self.errands == 0 && !self.entrants.values().any(Entrant::is_racing);
        if is_due || is_idle || demands.questions.keys().all(|&question| self.standings[question].closed) {
            *last_entry = age;
            let (net, waiting) = (root.subject.net.clone(), std::mem::take(waiting));
            for (_, group) in &waiting.into_iter().sorted_by_key(|each| each.0).chunk_by(|each| each.0) {
                let (net, questions) = (net.clone(), group.map(|each| each.1).collect());
                self.run_errand(move || Message::Classified(Task::root(net, questions, false), None));
            }
        }
    }

    fn purpose_of(&self, question: QuestionId) -> Option<Purpose> {
        Some(self.sequels.asked.get(&self.subquestions.sponsor(question))?.1)
    }

    /// The profile's entries for a task, as they apply if it serves sequels.
    pub(super) fn adapt_to_sequels(&self, task: &Task, mut entries: Vec<PlannedEntry>) -> Vec<PlannedEntry> {
        let Some(purpose) = task.queries.keys().next().and_then(|&first| self.purpose_of(first)) else {
            return entries;
        };
        if purpose != Purpose::Argue {
            // The others may need the unfolding, whoever answered first.
            entries.retain(|it| it.entry.engine.role == Role::Translator || !purpose.bars(&it.entry.engine));
            return entries;
        }
        let enter = |(engine, share, _): (Engine, f64, u32)| {
            let suits = |query: &Query| match query.kind() {
                QueryKind::Ltl | QueryKind::FairLtl => engine.name != CLOSED_SET.name,
                QueryKind::Ctl | QueryKind::Reversible => engine.name == CLOSED_SET.name,
                _ => true,
            };
            let open = task.queries.iter().filter(|&(&id, query)| !self.standings[id].closed && suits(query));
            let entry = Entry { share, ..Entry::with_defaults(engine) };
            PlannedEntry { entry, questions: open.map(|each| *each.0).collect(), after: Duration::ZERO }
        };
        PROVERS.map(enter).into()
    }

    /// Whether the answer is of use. Every answer to a question that is no sequel is.
    pub(super) fn serves_its_purpose(&self, question: QuestionId, claim: &Claim, backing: &Backing) -> bool {
        let engine = self.terms.planner.catalogue.iter().find(|engine| engine.name == backing.engine);
        match (self.sequels.asked.get(&question).map(|asked| asked.1), claim) {
            (None, _) => true,
            (Some(Purpose::Argue), _) => false,
            (Some(Purpose::Run), Claim::Decided(verdict)) => telling_run(backing, verdict).is_some(),
            (Some(Purpose::Run), _) => backing.run.as_ref().is_some_and(|run| run.1.shows.is_some()),
            (Some(purpose), _) => !engine.is_some_and(|engine| purpose.bars(engine)),
        }
    }
}
