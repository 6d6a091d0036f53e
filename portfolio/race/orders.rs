//! Questions that depend on other answers.
//!
//! Whoever starts a race hears of each closure, and may reply with orders: to wake questions that have lain
//! dormant, or to withdraw some that are no longer worth their time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use petrace_model::{Net, Query, Question, QuestionId, Witness};

use super::referee::{Backing, REPLAYED, Ruling};
use super::task::Task;
use super::{Closure, Race};

type Steering = Box<dyn FnMut(&Closure) -> Vec<Order> + Send>;

/// What a race is about.
pub(crate) struct Brief {
    pub net: Arc<Net>,
    /// Their ids count from zero.
    pub questions: Vec<Question>,
    /// Those that nobody works on until an order wakes them.
    pub dormant: Vec<QuestionId>,
    /// What the caller's own runs show already.
    pub shown: Vec<(QuestionId, Ruling)>,
    pub steward: Steering,
    pub demands: super::Demands,
}

pub(crate) enum Order {
    Wake(Vec<QuestionId>),
    /// Those still open after this time close as unknown, for this reason.
    Withdraw(Vec<QuestionId>, Duration, &'static str),
}

pub(super) struct Orders {
    steward: Steering,
    dormant: BTreeMap<QuestionId, Query>,
    pending: Vec<(Instant, Order)>,
    /// Woken questions share its net and its facts, so they wait until it has been classified.
    pub root: Option<Arc<Task>>,
}

impl Brief {
    /// Replays each run against each question, so that those which one of them settles need no engine.
    pub fn try_first(&mut self, runs: &[Witness]) {
        for Question { id, query } in &self.questions {
            let settle = |run: &Witness| {
                let replayed = self.net.replay(query, run).ok()?;
                let claim = replayed
                    .shows
                    .clone()
                    .filter(|claim| matches!(claim, petrace_model::Claim::Decided(_)))?;
                let run = Some((run.clone(), replayed).into());
                let backing = Backing { engine: "replay", techniques: Vec::new(), reason: REPLAYED, run };
                Some((*id, Ruling { accepted: Some((claim, backing)), complaint: None }))
            };
            if !matches!(query, Query::Bound(_)) && self.dormant.binary_search(id).is_err() {
                self.shown.extend(runs.iter().find_map(settle));
            }
        }
    }

    /// Sets the dormant questions aside, and gives the others.
    pub(super) fn open(self) -> (Orders, Vec<Question>) {
        let mut awake: BTreeMap<_, _> =
            self.questions.into_iter().map(|each| (each.id, each.query)).collect();
        let dormant = self.dormant.iter().filter_map(|id| awake.remove_entry(id)).collect();
        let orders = Orders { steward: self.steward, dormant, pending: Vec::new(), root: None };
        (orders, awake.into_iter().map(|(id, query)| Question { id, query }).collect())
    }
}

impl Orders {
    pub fn consult(&mut self, closure: &Closure) {
        self.dormant.remove(&closure.question);
        for order in (self.steward)(closure) {
            let delay = if let Order::Withdraw(_, delay, _) = order { delay } else { Duration::ZERO };
            self.pending.push((Instant::now() + delay, order));
        }
    }
}

impl Race<'_> {
    /// When no engine is left: gives up what is awake, in case the dormant questions then get their turn.
    pub(super) fn wakes_the_rest(&mut self) -> bool {
        for question in self.standings.indices() {
            if !self.orders.dormant.contains_key(&question) {
                self.give_up_on(question, None);
            }
        }
        self.goes_on()
    }

    /// Carries out the orders that are due.
    pub(super) fn obey(&mut self) {
        let Some(root) = self.orders.root.clone() else { return };
        while let Some(due) = self.orders.pending.iter().position(|(time, _)| *time <= Instant::now()) {
            match self.orders.pending.remove(due).1 {
                Order::Wake(questions) => {
                    let woken: BTreeMap<_, _> =
                        questions.iter().filter_map(|id| self.orders.dormant.remove_entry(id)).collect();
                    if !woken.is_empty() {
                        self.open_task(&root.beside(woken), None);
                    }
                }
                Order::Withdraw(questions, _, reason) => {
                    questions.into_iter().for_each(|question| self.give_up_on(question, Some(reason)));
                }
            }
        }
    }
}
