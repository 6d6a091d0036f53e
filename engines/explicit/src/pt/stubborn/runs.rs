//! Stubborn sets that keep whole runs, and not just what they reach.
//!
//! Moving a member to the front of a run changes the markings on the way, so its enabled members must be
//! harmless to what is read there. A run may also never fire a member. So that one can be put before it all the
//! same, the set then needs a *key*: an enabled member that only members can disable.

use fixedbitset::FixedBitSet;
use petrace_model::TransitionId;
use petrace_toolbox::firing::{ConditionId, Game, Gate, Quantity};

use super::StubbornSets;
use crate::agenda::Aim;
use crate::pt::influence::Direction;

impl StubbornSets {
    /// The enabled members of a set that has no enabled member among the `harmful`, or else all that are
    /// enabled. The aim, if any, must not hold.
    pub fn harmless_members(
        &mut self,
        game: &Game,
        aim: Option<ConditionId>,
        needs_key: bool,
        harmful: &FixedBitSet,
        edition: u64,
    ) -> &[TransitionId] {
        let (aim, is_harmless) = (aim.map(Aim::Reach), |each: TransitionId| !harmful[each.index()]);
        self.smallest_of(game, edition, |sets| {
            if needs_key {
                sets.set.work += game.enabled().len() as u64;
                let candidates = game.enabled().iter().copied().filter(|&each| is_harmless(each));
                let Some(key) = sets.add_disabling_one(game, candidates) else { return false };
                sets.set.extend(game, [key]);
            }
            sets.close(game, aim.as_slice(), is_harmless)
        })
    }

    /// Every transition that could make the condition fail in some marking where it holds.
    pub fn spoilers(&mut self, game: &Game, condition: ConditionId, edition: u64) -> FixedBitSet {
        self.influence.keep_up_with(edition);
        let (net, monitor) = (game.net(), game.monitor());
        let mut spoilers = FixedBitSet::with_capacity(net.transition_count());
        let mut is_done = vec![[false; 2]; net.place_count()];
        let mut pending = vec![monitor.root(condition)];
        while let Some(gate) = pending.pop() {
            let (counter, direction) = match *monitor.gate(gate) {
                Gate::All(ref operands) | Gate::Any(ref operands) => {
                    pending.extend(operands);
                    continue;
                }
                Gate::Above(counter, _) => (counter, Direction::Down),
                Gate::AtMost(counter, _) => (counter, Direction::Up),
            };
            match monitor.quantity(counter) {
                Quantity::Tokens(sum) => {
                    let movers = self.influence.on_sum(net, counter, sum, direction);
                    spoilers.extend(movers.iter().map(|mover| mover.transition.index()));
                }
                Quantity::Enabled(transitions) => {
                    for guard in transitions.iter().flat_map(|&each| &net.guards[each]) {
                        for disabling in Direction::to_violate(guard) {
                            let way =
                                if direction == Direction::Down { disabling } else { disabling.opposite() };
                            if !std::mem::replace(&mut is_done[guard.place.index()][way as usize], true) {
                                spoilers.extend(
                                    self.influence.on_place(guard.place, way).iter().map(|each| each.index()),
                                );
                            }
                        }
                    }
                }
            }
        }
        spoilers
    }
}
