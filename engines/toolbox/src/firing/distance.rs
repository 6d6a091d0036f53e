//! How far a marking is from satisfying a condition, after Jensen, Nielsen, Østergaard and Srba: the tokens
//! that an atom misses, summed over a conjunction and least over a disjunction. It only steers searches.

use petrace_model::TransitionId;

use super::{Game, Gate, GateId, Monitor, Quantity};

/// Of a longer list of transitions, only this many are measured.
const MOST_MEASURED: usize = 64;

impl Monitor {
    /// Zero exactly if the gate holds. `to_enabling` measures a disabled transition.
    pub fn distance(&self, gate: GateId, to_enabling: &impl Fn(TransitionId) -> u64) -> u64 {
        if self.gate_holds(gate) {
            return 0;
        }
        let tokens = |difference: u128| u64::try_from(difference).unwrap_or(u64::MAX);
        match *self.gate(gate) {
            Gate::All(ref operands) => {
                operands.iter().map(|&each| self.distance(each, to_enabling)).fold(0, u64::saturating_add)
            }
            Gate::Any(ref operands) => {
                operands.iter().map(|&each| self.distance(each, to_enabling)).min().unwrap_or(u64::MAX)
            }
            Gate::AtMost(counter, limit) => tokens(self.value(counter).abs_diff(limit)),
            Gate::Above(counter, limit) => match self.quantity(counter) {
                Quantity::Tokens(_) => tokens(self.value(counter).abs_diff(limit)).saturating_add(1),
                Quantity::Enabled(transitions) => {
                    let measured = transitions.iter().step_by(transitions.len() / MOST_MEASURED + 1);
                    measured.map(|&each| to_enabling(each)).min().unwrap_or(u64::MAX)
                }
            },
        }
    }
}

impl Game<'_> {
    /// Zero exactly if the gate holds.
    pub fn distance(&self, gate: GateId) -> u64 {
        self.monitor().distance(gate, &|transition| self.distance_to_enabling(transition))
    }

    fn distance_to_enabling(&self, transition: TransitionId) -> u64 {
        self.net().guards[transition]
            .iter()
            .map(|guard| guard.distance(self.marking()))
            .fold(0, u64::saturating_add)
    }
}
