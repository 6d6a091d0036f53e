//! The tree of tasks, with an oracle for each of its nets.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use petrace_config::Entry;
use petrace_contract::{Answer, Carry, Derivation, Evidence, Fact, Hint, Lift};
use petrace_model::{Claim, FiringError, Net, Query, QuestionId, Rejection};
use petrace_strategies::{Features, classify};

use crate::tester::oracle::Oracle;

/// A net, shared by the tasks that differ only in their questions.
pub struct Subject {
    pub net: Arc<Net>,
    pub facts: RefCell<Vec<Fact>>,
    features: RefCell<Features>,
    oracle: OnceCell<Oracle>,
}

pub struct Task {
    pub subject: Rc<Subject>,
    pub queries: BTreeMap<QuestionId, Query>,
    pub hints: RefCell<Vec<Hint>>,
    origin: Option<Origin>,
    /// The questions that have been decided on this very task, or on an equivalent one derived from it.
    settled: RefCell<BTreeSet<QuestionId>>,
}

pub struct Origin {
    parent: Rc<Task>,
    author: Entry,
    carries: BTreeMap<QuestionId, Carry>,
    lift: Lift,
}

impl Subject {
    /// With no oracle, it gets one when that is needed.
    pub fn new(net: Arc<Net>, oracle: Option<Oracle>) -> Rc<Self> {
        let oracle = oracle.map(OnceCell::from).unwrap_or_default();
        Rc::new(Self { features: classify(&net).into(), net, facts: RefCell::default(), oracle })
    }

    pub fn oracle(&self) -> &Oracle {
        self.oracle.get_or_init(|| Oracle::of(&self.net))
    }

    pub fn learn(&self, fact: Fact) {
        if !self.facts.borrow().contains(&fact) {
            self.features.borrow_mut().learn(&fact);
            self.facts.borrow_mut().push(fact);
        }
    }

    pub fn receive(&self, fact: Fact) -> Result<(), String> {
        if !self.facts.borrow().contains(&fact) {
            self.oracle().check(&self.net, &fact)?;
            self.learn(fact);
        }
        Ok(())
    }
}

impl Task {
    pub fn new(subject: Rc<Subject>, queries: BTreeMap<QuestionId, Query>) -> Rc<Self> {
        Rc::new(Self {
            subject,
            queries,
            hints: RefCell::default(),
            origin: None,
            settled: RefCell::default(),
        })
    }

    pub fn derive(parent: &Rc<Self>, author: &Entry, derivation: Derivation) -> Result<Rc<Self>, String> {
        let Derivation { net, questions, facts, lift, .. } = derivation;
        let subject = net.map_or_else(|| parent.subject.clone(), |net| Subject::new(net.into(), None));
        facts.into_iter().try_for_each(|fact| subject.receive(fact))?;
        let carries = questions.iter().map(|each| (each.question.id, each.carry)).collect();
        Ok(Rc::new(Self {
            subject,
            queries: questions.into_iter().map(|each| (each.question.id, each.question.query)).collect(),
            hints: RefCell::default(),
            origin: Some(Origin { parent: parent.clone(), author: author.clone(), carries, lift }),
            settled: RefCell::default(),
        }))
    }

    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        std::iter::successors(self.origin.as_ref(), |origin| origin.parent.origin.as_ref())
    }

    pub fn root(&self) -> &Self {
        self.origins().last().map_or(self, |origin| &origin.parent)
    }

    pub fn pedigree(&self) -> String {
        self.origins()
            .map(|origin| format!("what {} made of ", origin.author))
            .chain(["the net".into()])
            .join("")
    }

    pub fn features(&self) -> Features {
        let is_exact = |question| self.origins().all(|origin| origin.carries[question].is_exact());
        Features { abstraction: !self.queries.keys().any(is_exact), ..self.subject.features.borrow().clone() }
    }

    pub fn settle(&self, question: QuestionId) {
        let equivalents = self.origins().take_while(|origin| origin.carries[&question].is_exact());
        for task in equivalents.map(|origin| &*origin.parent).chain([self]) {
            task.settled.borrow_mut().insert(question);
        }
    }

    pub fn is_settled(&self, question: QuestionId) -> bool {
        self.settled.borrow().contains(&question)
    }

    pub fn carry_to_root(&self, question: QuestionId, claim: Claim) -> Option<Claim> {
        self.origins().try_fold(claim, |claim, origin| origin.carries[&question].to_parent(claim))
    }

    pub fn carry_from_root(&self, question: QuestionId, claim: Claim) -> Option<Claim> {
        let origins = self.origins().collect_vec();
        origins.iter().rev().try_fold(claim, |claim, origin| origin.carries[&question].to_derived(claim))
    }

    /// What the answer's run shows on the user's net, if it has one that lifts. It fails where the referee would
    /// complain.
    pub fn replay_at_root(&self, answer: &Answer) -> Result<Option<Claim>, String> {
        let replay = || {
            let (Evidence::Witness(witness) | Evidence::Proof(_, Some(witness))) = &answer.evidence else {
                return Ok(None);
            };
            let mut witness = witness.clone();
            for origin in self.origins() {
                let Some(lifted) = origin.lift.apply(&origin.parent.subject.net, witness)? else {
                    return Ok(None);
                };
                witness = lifted;
            }
            let root = self.root();
            Ok(root.subject.net.replay(&root.queries[&answer.question], &witness)?.shows)
        };
        let claimed = self.carry_to_root(answer.question, answer.claim.clone());
        match (replay(), claimed, &answer.evidence) {
            (Err(Rejection::TooLong | Rejection::Firing(FiringError::Overflow(_))), ..) => Ok(None),
            (Err(rejection), ..) => Err(format!("its lifted run is rejected: {rejection}")),
            (Ok(Some(Claim::AtLeast(shown))), Some(Claim::AtLeast(claimed)), Evidence::Witness(_))
                if shown < claimed =>
            {
                Err(format!("its lifted run reaches {shown}, not {claimed}"))
            }
            (Ok(shown), ..) => Ok(shown),
        }
    }
}
