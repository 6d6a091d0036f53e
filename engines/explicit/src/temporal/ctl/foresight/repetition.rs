//! Which transitions an infinite run can fire for ever.
//!
//! By Dickson's lemma such a run has a stretch that fires all of them, and no other, and leaves no place with
//! fewer tokens. So whatever one of them drains, one of them feeds; and some firing counts balance exactly.

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use petrace_contract::Knowledge;
use petrace_model::{PlaceId, TransitionId};
use petrace_toolbox::firing::{CompiledNet, Effect};
use petrace_toolbox::linear::{Outcome, StateEquation};

use super::future::{Effort, PASSES_PER_EQUATION};
use super::shadow::Shadow;

/// What is left of `transitions` without those that drain a place which none of the rest feeds.
pub fn sustained(net: &CompiledNet, mut transitions: FixedBitSet) -> FixedBitSet {
    let drains = |effect: &Effect| effect.may_lower() && !effect.resets();
    let mut feeders: IndexVec<PlaceId, usize> = net.initial.iter().map(|_| 0).collect();
    let fed = |transition| net.effects[transition].iter().filter(|effect| effect.may_raise());
    transitions.ones().map(TransitionId::new).flat_map(fed).for_each(|effect| feeders[effect.place] += 1);
    let mut starved: Vec<_> = feeders.indices().filter(|&place| feeders[place] == 0).collect();
    while let Some(place) = starved.pop() {
        for transition in net.guards_on[place].iter().map(|guard| guard.transition) {
            if transitions.contains(transition.index()) && net.effect(transition, place).is_some_and(drains) {
                transitions.remove(transition.index());
                for effect in fed(transition) {
                    feeders[effect.place] -= 1;
                    starved.extend((feeders[effect.place] == 0).then_some(effect.place));
                }
            }
        }
    }
    transitions
}

/// Whether some firings of these transitions may leave no place with fewer tokens; `None` if that is too hard.
pub fn may_balance(shadow: &Shadow, transitions: &FixedBitSet, effort: &mut Effort) -> Option<bool> {
    if transitions.is_clear() {
        return Some(false);
    }
    effort.work += PASSES_PER_EQUATION * shadow.size();
    let mut emptied = shadow.net.clone();
    emptied.places.iter_mut().for_each(|place| place.initial = 0);
    let mut equation = StateEquation::new(&emptied, &Knowledge::default(), 0).ok()?;
    transitions.zeroes().for_each(|other| equation.learn_dead(TransitionId::new(other)));
    let firings = transitions.ones().map(|each| (equation.firings[each], 1)).collect();
    let some_fires = equation.solver.sum_at_least(firings, 1).into();
    let outcome = effort.solve(&mut equation.solver, some_fires);
    (outcome != Outcome::OutOfWork).then_some(outcome != Outcome::Impossible)
}
