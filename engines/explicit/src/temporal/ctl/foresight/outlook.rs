//! A range for each place that no run from a marking leaves.
//!
//! A place can rise or fall only by a transition that can fire, and a transition can fire only if each of its
//! guards meets its place's range. The least solution keeps every empty siphon empty, and every place that
//! nothing drains or feeds on its side of where it stands.

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use petrace_model::{Condition, Marking, PlaceId, Sum, Tokens, TransitionId, Window};
use petrace_toolbox::firing::CompiledNet;

pub struct Outlook {
    /// `Tokens::MAX` stands for no limit.
    pub ranges: IndexVec<PlaceId, Window>,
    /// The transitions that may fire.
    pub alive: FixedBitSet,
}

impl Outlook {
    /// For the runs that fire no barred transition.
    pub fn new(net: &CompiledNet, marking: &Marking, barred: &FixedBitSet) -> Self {
        let mut ranges: IndexVec<_, _> =
            marking.iter().map(|&count| Window { least: count, most: count }).collect();
        let violated = |each| net.guards[each].iter().filter(|guard| !guard.is_met(marking)).count();
        let mut unmet: IndexVec<TransitionId, usize> = net
            .transitions()
            .map(|each| violated(each) + usize::from(barred.contains(each.index())))
            .collect();
        let mut pending: Vec<_> = net.transitions().filter(|&each| unmet[each] == 0).collect();
        let mut alive = FixedBitSet::with_capacity(net.transition_count());
        while let Some(transition) = pending.pop() {
            alive.insert(transition.index());
            for effect in &net.effects[transition] {
                let before = ranges[effect.place];
                let after = Window {
                    least: if effect.may_lower() { 0 } else { before.least },
                    most: if effect.may_raise() { Tokens::MAX } else { before.most },
                };
                if std::mem::replace(&mut ranges[effect.place], after) == after {
                    continue;
                }
                for guard in &net.guards_on[effect.place] {
                    if meet(guard.window, before).is_empty() && !meet(guard.window, after).is_empty() {
                        unmet[guard.transition] -= 1;
                        pending.extend((unmet[guard.transition] == 0).then_some(guard.transition));
                    }
                }
            }
        }
        Self { ranges, alive }
    }
}

pub fn meet(one: Window, other: Window) -> Window {
    Window { least: one.least.max(other.least), most: one.most.min(other.most) }
}

/// The atom's truth, if it is the same for all counts within the ranges.
pub fn truth(atom: &Condition, net: &CompiledNet, ranges: &IndexVec<PlaceId, Window>) -> Option<bool> {
    match atom {
        Condition::AtMost(sum, limit) if extreme(sum, ranges, true).is_some_and(|most| most <= *limit) => {
            Some(true)
        }
        Condition::AtMost(sum, limit) => {
            extreme(sum, ranges, false).filter(|least| least > limit).map(|_| false)
        }
        Condition::Fireable(transitions) => any_enabled(transitions.iter().copied(), net, ranges),
        Condition::Deadlock => any_enabled(net.transitions(), net, ranges).map(|any| !any),
        _ => None,
    }
}

/// About the work of [`truth`], for any atom but the deadlock.
pub fn cost(atom: &Condition) -> u64 {
    match atom {
        Condition::AtMost(sum, _) => 1 + sum.places.len() as u64 / 8,
        Condition::Fireable(transitions) => 1 + transitions.len() as u64 / 4,
        _ => 1,
    }
}

fn extreme(sum: &Sum, ranges: &IndexVec<PlaceId, Window>, is_most: bool) -> Option<i128> {
    let term = |&(place, factor): &(PlaceId, i32)| {
        let count = if (factor > 0) == is_most { ranges[place].most } else { ranges[place].least };
        (count < Tokens::MAX).then(|| i128::from(factor) * i128::from(count))
    };
    sum.places.iter().map(term).sum()
}

fn any_enabled(
    transitions: impl Iterator<Item = TransitionId>,
    net: &CompiledNet,
    ranges: &IndexVec<PlaceId, Window>,
) -> Option<bool> {
    let mut any = Some(false);
    for transition in transitions {
        let guards = net.guards[transition].iter();
        let mut shared = guards.map(|guard| (meet(guard.window, ranges[guard.place]), ranges[guard.place]));
        if shared.clone().all(|(shared, range)| shared == range) {
            return Some(true);
        } else if shared.all(|(shared, _)| !shared.is_empty()) {
            any = None;
        }
    }
    any
}
