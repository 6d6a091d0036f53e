//! The questions as they follow the net through its reduction.

use std::convert::Infallible;

use petrace_contract::Carry;
use petrace_model::{Condition, HashMap, PlaceId, Query, QuestionId, Sum, Tokens, TransitionId, Window};

use super::Class;
use super::net::{Fate, Interest, WorkingNet};
use crate::rewrite::{Known, carry};

#[derive(Clone)]
pub struct OpenQuestion {
    pub id: QuestionId,
    /// For [`Class::Live`] and [`Class::QuasiLive`], it stands for every transition that the net has now.
    pub query: Query,
    pub class: Class,
    /// What the parent's bound is larger by.
    pub offset: i128,
    /// The one verdict that has to carry back, if the other need not.
    pub only: Option<bool>,
}

impl OpenQuestion {
    pub fn carry(&self) -> Carry {
        self.only.map_or_else(|| carry(self.offset), Carry::Only)
    }
}

type Guard = Vec<(PlaceId, Window)>;

/// The guards of the transitions that formulas mention. Their places are observed, so a guard keeps its
/// meaning even if a rule removes its transition.
#[derive(Clone, Default)]
pub struct Guards(HashMap<TransitionId, Guard>);

impl Guards {
    /// Marks in the net what the questions look for, and notes the guards among that.
    pub fn observe(net: &mut WorkingNet, questions: &[OpenQuestion]) -> Self {
        net.places.iter_mut().for_each(|place| place.observed = Interest::default());
        let mut guards = Self::default();
        // A goal that more tokens can only help is still met if a rule adds some. Other questions see both.
        let rising = Interest { more: true, fewer: false };
        for question in questions {
            match &question.query {
                Query::Reachable(goal) if question.class == Class::Reachability => {
                    guards.condition(net, goal, rising)
                }
                Query::Invariant(always) if question.class == Class::Reachability => {
                    guards.condition(net, always, opposite(rising));
                }
                Query::Bound(sum) => observe_sum(net, sum, rising),
                Query::OneSafe(groups) => {
                    groups.iter().flatten().for_each(|&place| observe(net, place, rising))
                }
                Query::StableMarking(groups) => {
                    groups.iter().flatten().for_each(|&place| observe(net, place, Interest::BOTH));
                }
                other => other
                    .conditions()
                    .into_iter()
                    .for_each(|each| guards.condition(net, each, Interest::BOTH)),
            }
        }
        guards
    }

    /// `interest` is in the condition's truth: `more` to have it hold, and `fewer` to have it fail.
    fn condition(&mut self, net: &mut WorkingNet, condition: &Condition, interest: Interest) {
        match condition {
            Condition::Constant(_) | Condition::Deadlock => {}
            Condition::Not(inner) => self.condition(net, inner, opposite(interest)),
            Condition::And(operands) | Condition::Or(operands) => {
                operands.iter().for_each(|operand| self.condition(net, operand, interest));
            }
            Condition::AtMost(sum, _) => observe_sum(net, sum, opposite(interest)),
            Condition::Fireable(transitions) => {
                for &transition in transitions {
                    for &(place, window) in
                        &*self.0.entry(transition).or_insert_with(|| net.guard(transition).collect())
                    {
                        let enabling = Interest::of(window);
                        let helps = [(interest.more, enabling), (interest.fewer, opposite(enabling))];
                        helps.into_iter().filter(|each| each.0).for_each(|each| observe(net, place, each.1));
                    }
                }
            }
        }
    }

    /// Restates the atoms about transitions that have gone, or that have become always enabled.
    pub fn restate(&self, net: &WorkingNet, questions: &mut [OpenQuestion]) {
        let has_gone = |transition| net.fate(transition) == Fate::Spare;
        let is_free =
            |transition| net.fate(transition) == Fate::Present && net.guard(transition).next().is_none();
        if !self.0.keys().any(|&transition| has_gone(transition) || is_free(transition)) {
            return;
        }
        // Engines evaluate `fireable` faster than its guard, so a transition with the same guard stands in.
        let by_guard: HashMap<Guard, TransitionId> =
            net.transition_ids().map(|each| (doubtful(net, net.guard(each)), each)).collect();
        let enabled =
            |&transition: &TransitionId| match self.0.get(&transition).filter(|_| has_gone(transition)) {
                Some(guard) => {
                    let guard = doubtful(net, guard.iter().copied());
                    let twin = by_guard.get(&guard).filter(|_| !guard.is_empty());
                    let spelt_out =
                        || Condition::all(guard.iter().map(|&(place, window)| within(place, window)));
                    twin.map_or_else(spelt_out, |&twin| Condition::fireable([twin]))
                }
                None if is_free(transition) => Condition::Constant(true),
                None => Condition::fireable([transition]),
            };
        let restate = &mut |atom: &Condition| match atom {
            Condition::Fireable(transitions) => {
                Ok::<_, Infallible>(Condition::any(transitions.iter().map(enabled)))
            }
            other => Ok(other.clone()),
        };
        for question in questions {
            let Ok(query) =
                question.query.try_map_conditions(&mut |condition| condition.try_map_atoms(restate));
            question.query = query;
        }
    }
}

fn opposite(interest: Interest) -> Interest {
    Interest { more: interest.fewer, fewer: interest.more }
}

fn observe(net: &mut WorkingNet, place: PlaceId, interest: Interest) {
    net.places[place].observed = net.places[place].observed.or(interest);
}

fn observe_sum(net: &mut WorkingNet, sum: &Sum, interest: Interest) {
    for &(place, factor) in &sum.places {
        observe(net, place, if factor > 0 { interest } else { opposite(interest) });
    }
}

/// The tests that can fail.
fn doubtful(net: &WorkingNet, guard: impl Iterator<Item = (PlaceId, Window)>) -> Guard {
    let passes = |place, window: Window| {
        window.contains(net.range(place).least) && window.contains(net.range(place).most)
    };
    guard.filter(|&(place, window)| !passes(place, window)).collect()
}

/// The condition that the place's count lies in the window.
pub fn within(place: PlaceId, Window { least, most }: Window) -> Condition {
    let lower = (least > 0).then(|| Condition::at_least(Sum::of([place]), least.into()));
    let upper = (most < Tokens::MAX).then(|| Condition::at_most(Sum::of([place]), most.into()));
    Condition::all(lower.into_iter().chain(upper))
}

impl WorkingNet {
    pub fn is_initially_enabled(&self, transition: TransitionId) -> bool {
        self.fate(transition) == Fate::Present
            && self.guard(transition).all(|(place, window)| window.contains(self.initial(place)))
    }
}

impl Known for WorkingNet {
    fn range(&self, place: PlaceId) -> Window {
        self.places[place].range
    }

    fn is_dead(&self, transition: TransitionId) -> bool {
        self.fate(transition) == Fate::Dead
    }

    fn deadlock(&self) -> Option<bool> {
        if self.transition_count == 0 { Some(true) } else { self.deadlock_free.then_some(false) }
    }

    fn holds_initially(&self, condition: &Condition) -> bool {
        let truth = condition.try_map_atoms(&mut |atom| {
            Ok::<_, Infallible>(Condition::Constant(match atom {
                Condition::AtMost(sum, limit) => self.initial_value(sum) <= *limit,
                Condition::Fireable(transitions) => {
                    transitions.iter().any(|&each| self.is_initially_enabled(each))
                }
                Condition::Deadlock => !self.transition_ids().any(|each| self.is_initially_enabled(each)),
                constant => *constant == Condition::Constant(true),
            }))
        });
        truth == Ok(Condition::Constant(true))
    }

    fn initial_value(&self, sum: &Sum) -> i128 {
        sum.places.iter().map(|&(place, factor)| i128::from(factor) * i128::from(self.initial(place))).sum()
    }
}
