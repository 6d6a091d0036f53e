//! One step of the dual simplex method, with Devex pricing and Harris's ratio test.

use super::{Simplex, State, Status, Variable};

const SMALLEST_PIVOT: f64 = 1e-9;
/// How far a reduced cost may cross zero, for the sake of a larger pivot.
const COST_TOLERANCE: f64 = 1e-7;
/// How far the row and the column may disagree on their common entry.
const PIVOT_TOLERANCE: f64 = 1e-6;
const LARGEST_WEIGHT: f64 = 1e6;

impl State {
    /// Whether it is outside the basis, and can move in the direction of `rate`.
    fn can_move(&self, rate: f64) -> bool {
        let has_room = if rate > 0.0 { self.value < self.upper } else { self.value > self.lower };
        has_room && self.position.is_none() && rate.abs() > SMALLEST_PIVOT
    }
}

impl Simplex {
    /// The basic variable that is furthest outside its range, if any is outside.
    pub(super) fn choose_leaving(&mut self) -> Option<Variable> {
        let tolerance = self.tolerance();
        let (mut worst, mut worst_score) = (None, 0.0);
        self.work += 2 * self.suspects.len() as u64;
        self.suspects.retain(|&variable| {
            let state = &mut self.states[variable];
            let excess = (state.lower - state.value).max(state.value - state.upper);
            state.is_suspect = excess > tolerance && state.position.is_some();
            if state.is_suspect && excess * excess > worst_score * state.weight {
                (worst, worst_score) = (Some(variable), excess * excess / state.weight);
            }
            state.is_suspect
        });
        worst
    }

    /// Takes `leaving` to its nearest bound and out of the basis. Returns a status if the solve ends here.
    pub(super) fn pivot_out(&mut self, leaving: Variable) -> Option<Status> {
        let State { value, lower, upper, position, .. } = self.states[leaving];
        let position = position? as usize;
        let (direction, target) = if value < lower { (1.0, lower) } else { (-1.0, upper) };
        self.compute_row(position, -direction);
        let Some((entering, rate)) = self.choose_entering() else {
            return self
                .prove_infeasible(leaving)
                .map(Status::Infeasible)
                .or_else(|| self.distrust_factors());
        };
        self.load_column(entering, 1.0);
        self.solve_column();
        let pivot = self.pivot_column.iter().find(|entry| entry.0 == position).map_or(0.0, |entry| entry.1);
        if (pivot + direction * rate).abs() > PIVOT_TOLERANCE * rate.abs() {
            return self.distrust_factors();
        }

        let cost_step = (self.states[entering].reduced_cost / rate).max(0.0);
        self.move_costs(cost_step);
        let step = (value - target) / pivot;
        self.move_basis(step);
        let weight = self.states[leaving].weight / (pivot * pivot);
        for &(other, rate) in &self.pivot_column {
            let state = &mut self.states[self.basis[other]];
            state.weight = state.weight.max(rate * rate * weight).min(LARGEST_WEIGHT);
        }

        let state = &mut self.states[leaving];
        (state.value, state.reduced_cost, state.position) = (target, direction * cost_step, None);
        let state = &mut self.states[entering];
        state.value += step;
        (state.weight, state.position) = (weight.clamp(1.0, LARGEST_WEIGHT), Some(position as u32));
        self.suspect(entering);
        self.basis[position] = entering;
        self.factors.update(position, pivot, &self.pivot_column);
        self.work += 40;
        None
    }

    /// Sets `multipliers` and `pivot_row` to `sign` times those of the variable at `position`.
    pub(super) fn compute_row(&mut self, position: usize, sign: f64) {
        self.by_position.add(position, sign);
        self.work += self.factors.solve_transposed(&mut self.by_position) as u64;
        self.by_position.drain_into(&mut self.multipliers);
        for &(position, multiplier) in &self.multipliers {
            let row = &self.rows[self.factors.row_of_position[position]];
            row.iter()
                .for_each(|&(each, factor)| self.by_variable.add(each.index(), multiplier * factor as f64));
            self.work += 2 + row.len() as u64;
        }
        self.by_variable.drain_into(&mut self.pivot_row);
        self.work += (self.states.len() / 64 + 6 * self.pivot_row.len()) as u64;
    }

    /// The cheapest variable that can help the leaving one, with the rate at which it does.
    fn choose_entering(&self) -> Option<(Variable, f64)> {
        let candidates = self.pivot_row.iter().filter_map(|&(variable, rate)| {
            let state = &self.states[variable];
            state.can_move(rate).then(|| (Variable::new(variable), rate, state.reduced_cost / rate))
        });
        let lenient = candidates.clone().map(|(_, rate, ratio)| ratio.max(0.0) + COST_TOLERANCE / rate.abs());
        let limit = lenient.fold(f64::INFINITY, f64::min);
        let cheap = candidates.filter(|candidate| candidate.2 <= limit);
        cheap.map(|each| (each.0, each.1)).max_by(|one, other| one.1.abs().total_cmp(&other.1.abs()))
    }

    fn move_costs(&mut self, step: f64) {
        for &(variable, rate) in &self.pivot_row {
            let state = &mut self.states[variable];
            state.reduced_cost -= step * rate;
            if state.can_move(rate) && state.reduced_cost * rate.signum() < COST_TOLERANCE {
                let is_free = state.can_move(-rate);
                let nudge = if is_free { 0.0 } else { 100.0 * COST_TOLERANCE * (1.0 + self.random.f64()) };
                state.reduced_cost = nudge * rate.signum();
            }
        }
    }

    /// Tries again with fresh factors, or gives up if they are fresh.
    fn distrust_factors(&mut self) -> Option<Status> {
        self.is_stale = true;
        self.factors.are_fresh().then_some(Status::Inexact)
    }
}
