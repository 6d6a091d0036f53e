//! The tree of tasks: the user's at the root, and each derived one linked to its parent.
//!
//! A task lives as long as an entrant, a child or a replay refers to it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use petrace_config::Entry;
use petrace_contract::{Carry, Derivation, Fact, Hint, Lift, Technique};
use petrace_model::{Claim, Net, Query, Question, QuestionId};
use petrace_strategies::{Features, classify};

use crate::worker::Frame;

/// A net, shared by all tasks that differ only in their questions. Facts belong here.
pub(super) struct Subject {
    pub net: Arc<Net>,
    pub frame: Frame,
    /// Nodes and arcs.
    pub size: usize,
    known: Mutex<Known>,
}

pub(super) struct Known {
    pub features: Features,
    pub facts: Vec<Fact>,
}

pub(super) struct Task {
    pub subject: Arc<Subject>,
    pub queries: BTreeMap<QuestionId, Query>,
    pub origin: Option<Origin>,
    /// Those of every derivation from the root to here.
    pub techniques: Vec<Technique>,
    hints: Mutex<Vec<Hint>>,
    spent: Mutex<Vec<SpentJob>>,
}

/// A job that has ended in vain at some cost, with the questions that it left open.
type SpentJob = (Entry, BTreeSet<QuestionId>);

pub(super) struct Origin {
    pub parent: Arc<Task>,
    pub carries: BTreeMap<QuestionId, Carry>,
    pub lift: Lift,
}

/// Only the scheduler's thread takes these locks; they let a task be shared with the referee.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Subject {
    /// Takes linear time, so it is called off the scheduler's thread.
    fn new(net: Arc<Net>, facts: Vec<Fact>) -> Arc<Self> {
        let mut features = classify(&net);
        facts.iter().for_each(|fact| _ = features.learn(fact));
        let size = features.size.places + features.size.transitions + features.size.arcs;
        Arc::new(Self { frame: Frame::of(&*net), net, size, known: Known { features, facts }.into() })
    }

    pub fn known(&self) -> MutexGuard<'_, Known> {
        lock(&self.known)
    }
}

impl Task {
    pub fn root(net: Arc<Net>, questions: Vec<Question>, trust_declared_safety: bool) -> Arc<Self> {
        let declared =
            net.as_pt().and_then(|net| net.units.as_ref()).is_some_and(|units| units.declared_safe);
        let (facts, techniques) = if declared && trust_declared_safety {
            (vec![Fact::UnitSafe, Fact::Safe(true)], vec![Technique::UseNupn])
        } else {
            Default::default()
        };
        let queries = questions.into_iter().map(|question| (question.id, question.query)).collect();
        Arc::new(Self {
            subject: Subject::new(net, facts),
            queries,
            origin: None,
            techniques,
            hints: Mutex::default(),
            spent: Mutex::default(),
        })
    }

    pub fn derive(parent: Arc<Self>, derivation: Derivation) -> Arc<Self> {
        let Derivation { net, questions, facts, lift, techniques } = derivation;
        Arc::new(Self {
            subject: net.map_or_else(|| parent.subject.clone(), |net| Subject::new(net.into(), facts)),
            techniques: [&parent.techniques[..], &techniques].concat(),
            origin: Some(Origin {
                carries: questions.iter().map(|each| (each.question.id, each.carry)).collect(),
                parent,
                lift,
            }),
            queries: questions.into_iter().map(|each| (each.question.id, each.question.query)).collect(),
            hints: Mutex::default(),
            spent: Mutex::default(),
        })
    }

    /// Other questions about this task's net, whose answers go no further.
    pub fn beside(&self, queries: BTreeMap<QuestionId, Query>) -> Arc<Self> {
        let (subject, techniques) = (self.subject.clone(), self.techniques.clone());
        Arc::new(Self {
            subject,
            queries,
            origin: None,
            techniques,
            hints: Mutex::default(),
            spent: Mutex::default(),
        })
    }

    /// The derivations from this task up to the root.
    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        std::iter::successors(self.origin.as_ref(), |origin| origin.parent.origin.as_ref())
    }

    pub fn root_task(&self) -> &Self {
        self.origins().last().map_or(self, |origin| &origin.parent)
    }

    /// Whether every answer to the question here is an answer to the user's.
    pub fn is_exact(&self, question: QuestionId) -> bool {
        self.origins().all(|origin| origin.carries.get(&question).is_some_and(|carry| carry.is_exact()))
    }

    /// What a claim about this task says about the user's question, if anything.
    pub fn carry_to_root(&self, question: QuestionId, claim: Claim) -> Option<Claim> {
        self.origins().try_fold(claim, |claim, origin| origin.carries.get(&question)?.to_parent(claim))
    }

    /// What half of the user's number says about this task's, if anything.
    pub fn carry_from_root(&self, question: QuestionId, claim: Claim) -> Option<Claim> {
        let Some(origin) = &self.origin else { return Some(claim) };
        origin.carries.get(&question)?.to_derived(origin.parent.carry_from_root(question, claim)?)
    }

    pub fn features(&self) -> Features {
        let abstraction = !self.queries.keys().any(|&question| self.is_exact(question));
        Features { abstraction, ..self.subject.known().features.clone() }
    }

    pub fn spent(&self) -> MutexGuard<'_, Vec<SpentJob>> {
        lock(&self.spent)
    }

    pub fn hints(&self) -> Vec<Hint> {
        lock(&self.hints).clone()
    }

    /// Keeps the latest hint of each kind for each question, for the workers that start later.
    pub fn keep_hint(&self, hint: Hint) {
        let topic = |hint: &Hint| {
            let (Hint::FiringCounts(question, _) | Hint::UntouchedGroups(question, _)) = hint;
            (discriminant(hint), *question)
        };
        let mut hints = lock(&self.hints);
        hints.retain(|old| topic(old) != topic(&hint));
        hints.push(hint);
    }
}
