//! Turns a run on markings with ω into a real one, by working out backwards how often each loop must repeat.

use petrace_model::{HashMap, PlaceId, Trace, TransitionId};
use petrace_toolbox::firing::{CompiledNet, Game, Gate, GateId, Quantity};

use super::FLOODED;
use super::branch::Branch;
use crate::Semantics;

/// The most tokens that one loop may move, so that all loops together cannot overflow a count.
const MOST_PUMPED: i128 = 1 << 45;

/// The tokens that each place must hold.
#[derive(Default)]
pub struct Demand(HashMap<PlaceId, i128>);

impl Demand {
    /// Enough in the ω places for an upward-closed gate, which holds in the game, to hold really.
    pub fn satisfying(mut self, game: &Game, gate: GateId) -> Self {
        let monitor = game.monitor();
        match *monitor.gate(gate) {
            Gate::All(ref operands) => {
                return operands.iter().fold(self, |all, &each| all.satisfying(game, each));
            }
            Gate::Any(ref operands) => {
                let holding = operands.iter().find(|&&each| monitor.gate_holds(each));
                return holding.into_iter().fold(self, |all, &each| all.satisfying(game, each));
            }
            Gate::Above(counter, limit) => match monitor.quantity(counter) {
                Quantity::Tokens(sum) => {
                    let flooded = sum.places.iter().find(|term| game.marking()[term.0] >= FLOODED);
                    flooded
                        .into_iter()
                        .for_each(|&(place, factor)| self.raise(place, limit / i128::from(factor) + 1));
                }
                Quantity::Enabled(transitions) => {
                    let enabled = transitions.iter().find(|&&each| game.is_enabled(each));
                    enabled.into_iter().for_each(|&each| self.enable(game.net(), each));
                }
            },
            Gate::AtMost(..) => {}
        }
        self
    }

    fn raise(&mut self, place: PlaceId, tokens: i128) {
        let demand = self.0.entry(place).or_default();
        *demand = tokens.max(*demand);
    }

    fn enable(&mut self, net: &CompiledNet, transition: TransitionId) {
        net.guards[transition].iter().for_each(|guard| self.raise(guard.place, guard.window.least.into()));
    }

    /// Becomes what is needed before these steps.
    fn precede(&mut self, net: &CompiledNet, steps: &[TransitionId]) {
        for &transition in steps.iter().rev() {
            for effect in &net.effects[transition] {
                self.0.entry(effect.place).and_modify(|demand| *demand = (*demand - effect.change()).max(0));
            }
            self.enable(net, transition);
        }
    }

    /// Becomes what is needed before a loop that repeats often enough to supply `filled`, and returns how often.
    fn precede_loop(
        &mut self,
        net: &CompiledNet,
        steps: &[TransitionId],
        filled: impl Iterator<Item = PlaceId>,
    ) -> Option<u64> {
        let mut changes = HashMap::<PlaceId, i128>::default();
        for effect in steps.iter().flat_map(|&transition| &net.effects[transition]) {
            *changes.entry(effect.place).or_default() += effect.change();
        }
        let rounds = filled.filter_map(|place| {
            Some(self.0.get(&place)?.unsigned_abs().div_ceil(changes.get(&place)?.unsigned_abs()))
        });
        let times = u64::try_from(rounds.max().unwrap_or(0)).ok()?;
        if times > 0 {
            let mut once = Self::default();
            once.precede(net, steps);
            changes.keys().for_each(|&place| once.raise(place, 0));
            for (place, need) in once.0 {
                let change = changes.get(&place).copied().unwrap_or(0);
                let total = change.checked_mul(times.into()).filter(|total| total.abs() < MOST_PUMPED)?;
                let later = self.0.entry(place).or_default();
                *later = (*later - total).max(need + (change - total).max(0));
            }
        }
        Some(times)
    }
}

/// A real run that ends with the branch's finite counts, and with the demand met. `None` if it would overflow.
pub fn concretise<S: Semantics>(
    semantics: &S,
    branch: &Branch<S::Label>,
    mut demand: Demand,
) -> Option<Trace> {
    let net = semantics.game()?.net();
    let steps: Vec<TransitionId> = branch.labels.iter().map(|label| semantics.transition(label)).collect();
    let mut repeats = Vec::new();
    let mut end = steps.len();
    for pumped in branch.loops.iter().rev() {
        demand.precede(net, &steps[pumped.steps.end..end]);
        end = pumped.steps.end;
        repeats.push(demand.precede_loop(net, &steps[pumped.steps.clone()], branch.filled_by(pumped))?);
    }
    let mut trace = Trace::default();
    let mut done = 0;
    for (pumped, times) in branch.loops.iter().zip(repeats.into_iter().rev()).filter(|pair| pair.1 > 0) {
        trace.repeat(branch.trace(semantics, done..pumped.steps.end), 1);
        trace.repeat(branch.trace(semantics, pumped.steps.clone()), times);
        done = pumped.steps.end;
    }
    trace.repeat(branch.trace(semantics, done..steps.len()), 1);
    Some(trace)
}
