//! Steers the health check's race: what to ask next, and when to stop.

use std::collections::BTreeSet;
use std::time::Duration;

use petrace_model::{QuestionId, Verdict};

use super::Checkup;
use crate::race::{Closure, Order};

/// What the informational questions get once the failures are decided.
const GRACE: Duration = Duration::from_secs(1);
pub(super) const OUT_OF_GRACE: &str = "it was given one second more than the failures";

pub(crate) struct Steward {
    /// The open questions that may yet be, or name, a failure.
    awaited: BTreeSet<QuestionId>,
    closed: BTreeSet<QuestionId>,
    /// Whether the last second has begun.
    is_ending: bool,
    /// Whether a place that may not grow does. Much is then undecidable, and it has to be mended first.
    overflows: bool,
}

impl Steward {
    pub fn new(checkup: &Checkup) -> Self {
        let always = [checkup.never_stuck.required, checkup.bounded, checkup.all_fire];
        let awaited = always.into_iter().chain(soundness(checkup)).collect();
        Self { awaited, closed: BTreeSet::new(), is_ending: false, overflows: false }
    }

    pub fn orders(&mut self, checkup: &Checkup, closure: &Closure) -> Vec<Order> {
        let (question, verdict) = (closure.question, closure.decided.as_ref().map(|decided| &decided.0));
        let fails = verdict == Some(&Verdict::Truth(false));
        let withdraw =
            |questions| Order::Withdraw(questions, Duration::ZERO, "another answer made it needless");
        let mut orders = Vec::new();
        self.closed.insert(question);
        let was_awaited = self.awaited.remove(&question);

        if question == checkup.all_fire && fails {
            self.wait_for(checkup.required_firings());
            orders.push(Order::Wake(checkup.required_firings().collect()));
        } else if question == checkup.all_fire {
            orders.push(withdraw(checkup.required_firings().collect()));
        } else if question == checkup.never_stuck.required && fails {
            orders.push(withdraw(checkup.workflow.iter().map(|each| each.can_finish).collect()));
        } else if question == checkup.bounded && fails && checkup.allows_growth() {
            self.wait_for(
                checkup.bounds.by_node().filter(|&(place, _)| !checkup.may_grow(place)).map(|each| each.1),
            );
            orders.push(Order::Wake(checkup.bounds.ids().collect()));
        } else if was_awaited && fails && checkup.fires.0.contains(&question.index()) {
            // One name is enough to wait for.
            checkup.fires.ids().for_each(|other| _ = self.awaited.remove(&other));
        }
        self.overflows |= question == checkup.bounded && fails && !checkup.allows_growth();
        self.overflows |= verdict == Some(&Verdict::Unbounded)
            && checkup.bounds.node_of(question).is_some_and(|place| !checkup.may_grow(place));
        if was_awaited && fails && question != checkup.bounded {
            // The workflow is unsound, and its other conditions only add detail.
            soundness(checkup).for_each(|other| _ = self.awaited.remove(&other));
        }

        if (self.awaited.is_empty() || self.overflows) && !std::mem::replace(&mut self.is_ending, true) {
            orders.push(Order::Wake(checkup.bounds.ids().collect()));
            orders.push(Order::Withdraw(
                checkup.questions.iter().map(|each| each.id).collect(),
                GRACE,
                OUT_OF_GRACE,
            ));
        }
        orders
    }

    fn wait_for(&mut self, questions: impl Iterator<Item = QuestionId>) {
        self.awaited.extend(questions.filter(|question| !self.closed.contains(question)));
    }
}

fn soundness(checkup: &Checkup) -> impl Iterator<Item = QuestionId> {
    checkup.workflow.iter().flat_map(|each| [each.can_finish, each.finishes_cleanly.required])
}
