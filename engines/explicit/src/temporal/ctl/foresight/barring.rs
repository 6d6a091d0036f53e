//! The transitions that a path cannot take while it keeps to a formula.

use fixedbitset::FixedBitSet;
use index_vec::index_vec;
use petrace_model::{Condition, Tokens, Window};
use petrace_toolbox::constant_folding::fold;

use super::outlook::{cost, meet, truth};
use super::shadow::Shadow;
use crate::temporal::ctl::conditions::places_read;

/// It stops looking after this many passes' worth of work, and this much more.
const MOST_PASSES: u64 = 64;
const LEAST_WORK: u64 = 1 << 16;
const ANY_COUNT: Window = Window { least: 0, most: Tokens::MAX };

/// Those that can fire from no marking that satisfies `before`, or into none that satisfies `after`. Only the
/// ones that touch a place which the conditions read are looked at. Also the work done.
pub fn barred(shadow: &Shadow, before: &Condition, after: &Condition) -> (FixedBitSet, u64) {
    let net = &shadow.compiled;
    let is_read = places_read([before, after], net);
    let size: u64 = before.atoms().chain(after.atoms()).map(cost).sum();
    let mut ranges = index_vec![ANY_COUNT; net.place_count()];
    let mut barred = FixedBitSet::with_capacity(net.transition_count());
    let mut work = shadow.size();
    for transition in net.transitions() {
        let (guards, effects) = (&net.guards[transition], &net.effects[transition]);
        let places =
            || guards.iter().map(|guard| guard.place).chain(effects.iter().map(|effect| effect.place));
        if work > MOST_PASSES * shadow.size() + LEAST_WORK || !places().any(|place| is_read[place]) {
            continue;
        }
        work += 2 + size;
        let fails = |condition: &Condition, ranges: &_| {
            let atom_truth = |atom: &Condition| match atom {
                Condition::Deadlock => None,
                atom => truth(atom, net, ranges),
            };
            fold(condition, atom_truth) == Condition::Constant(false)
        };
        guards.iter().for_each(|guard| ranges[guard.place] = meet(ranges[guard.place], guard.window));
        let is_barred_before = guards.iter().any(|guard| guard.window.is_empty()) || fails(before, &ranges);
        for effect in effects {
            let Window { least, most } = ranges[effect.place];
            let shifted = |count: Tokens| count.saturating_sub(effect.take).saturating_add(effect.put);
            let most = if most == Tokens::MAX && !effect.resets() { most } else { shifted(most) };
            ranges[effect.place] = Window { least: shifted(least), most };
        }
        barred.set(transition.index(), is_barred_before || fails(after, &ranges));
        places().for_each(|place| ranges[place] = ANY_COUNT);
    }
    (barred, work)
}
