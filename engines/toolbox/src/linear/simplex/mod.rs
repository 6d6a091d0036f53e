//! A linear program that is cheap to solve again after its ranges change.
//!
//! Each variable is free-standing, or a weighted sum of earlier ones; the only constraints are the variables'
//! ranges. The dual simplex method looks for a point within them, in floating point. Where it finds none, it
//! proposes a combination of the sums' definitions that shows why, and that is checked in exact arithmetic.
//!
//! The costs only steer it toward small solutions. So they are not stored, and the reduced costs are
//! shifted freely wherever that keeps the basis dual feasible.

mod factors;
mod farkas;
mod lines;
mod markowitz;
mod pivoting;
mod scatter;

use index_vec::IndexVec;

use self::factors::Factors;
use self::lines::Lines;
use self::markowitz::Decomposition;
use self::scatter::Scatter;
use super::Range;

index_vec::define_index_type! {
    /// An integer unknown of one [`super::Solver`].
    pub struct Variable = u32;
    DEBUG_FORMAT = "v{}";
}

/// A weighted sum that is zero by the variables' definitions alone. No weight is zero.
pub type Identity = Vec<(Variable, i128)>;

pub enum Status {
    Feasible,
    /// The range of this variable is empty.
    EmptyRange(Variable),
    /// Within the ranges, this sum is positive.
    Infeasible(Identity),
    OutOfWork,
    /// Rounding errors got in the way.
    Inexact,
}

#[derive(Clone)]
struct State {
    value: f64,
    lower: f64,
    upper: f64,
    reduced_cost: f64,
    /// The Devex estimate of its row's norm, while it is basic.
    weight: f64,
    position: Option<u32>,
    is_suspect: bool,
}

#[derive(Clone)]
pub struct Simplex {
    ranges: IndexVec<Variable, Range>,
    states: IndexVec<Variable, State>,
    /// Each sums to zero, and ends with the variable that it defines.
    rows: Vec<Vec<(Variable, i64)>>,
    columns: IndexVec<Variable, Vec<(usize, f64)>>,
    basis: Vec<Variable>,
    factors: Factors,
    /// Whether `factors` no longer belongs to `basis`.
    is_stale: bool,
    /// The variables whose range has changed since the last solve.
    changed: Vec<Variable>,
    /// Includes every basic variable that is outside its range.
    suspects: Vec<Variable>,
    /// The largest value since the last restart, to which rounding errors are proportional.
    magnitude: f64,
    by_position: Scatter,
    by_variable: Scatter,
    /// The leaving variable's row of the inverse, by position.
    multipliers: Vec<(usize, f64)>,
    /// The leaving variable's row of the tableau, by variable.
    pivot_row: Vec<(usize, f64)>,
    /// The entering variable's column of the tableau, by position.
    pivot_column: Vec<(usize, f64)>,
    random: fastrand::Rng,
    pub work: u64,
    pub term_count: usize,
}

impl Simplex {
    pub fn new(seed: u64) -> Self {
        Self {
            ranges: IndexVec::new(),
            states: IndexVec::new(),
            rows: Vec::new(),
            columns: IndexVec::new(),
            basis: Vec::new(),
            factors: Factors::default(),
            is_stale: true,
            changed: Vec::new(),
            suspects: Vec::new(),
            magnitude: 0.0,
            by_position: Scatter::default(),
            by_variable: Scatter::default(),
            multipliers: Vec::new(),
            pivot_row: Vec::new(),
            pivot_column: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
            work: 0,
            term_count: 0,
        }
    }

    /// A new variable, with no bounds yet.
    pub fn add_variable(&mut self) -> Variable {
        let (lower, upper, reduced_cost) = (f64::NEG_INFINITY, f64::INFINITY, self.draw_cost());
        let state =
            State { value: 0.0, lower, upper, reduced_cost, weight: 1.0, position: None, is_suspect: false };
        self.is_stale = true;
        self.columns.push(Vec::new());
        self.states.push(state);
        self.ranges.push(Range::default())
    }

    /// A new variable that equals a sum of distinct earlier ones.
    pub fn add_sum(&mut self, terms: &[(Variable, i64)]) -> Variable {
        let sum = self.add_variable();
        let row = [terms, &[(sum, -1)]].concat();
        row.iter()
            .for_each(|&(variable, factor)| self.columns[variable].push((self.rows.len(), factor as f64)));
        self.term_count += row.len();
        self.rows.push(row);
        self.states[sum].position = Some(self.basis.len() as u32);
        self.states[sum].value = terms.iter().map(|&(term, factor)| factor as f64 * self.value(term)).sum();
        self.basis.push(sum);
        sum
    }

    pub fn range(&self, variable: Variable) -> Range {
        self.ranges[variable]
    }

    pub fn set_range(&mut self, variable: Variable, range: Range) {
        if std::mem::replace(&mut self.ranges[variable], range) != range {
            self.changed.push(variable);
        }
    }

    /// Its value at the point found last.
    #[inline]
    pub fn value(&self, variable: Variable) -> f64 {
        self.states[variable].value
    }

    /// How far outside its range a value may be, and still count as inside.
    #[inline]
    pub fn tolerance(&self) -> f64 {
        1e-7 + 1e-14 * self.magnitude
    }

    /// Forgets the basis and draws new costs. The next solution will be a small one.
    pub fn restart(&mut self) {
        for variable in self.states.indices() {
            let reduced_cost = self.draw_cost();
            let state = &mut self.states[variable];
            (state.value, state.reduced_cost, state.weight, state.position) = (0.0, reduced_cost, 1.0, None);
        }
        self.basis = self.rows.iter().filter_map(|row| Some(row.last()?.0)).collect();
        self.number_basis();
        self.changed = self.states.indices().collect();
        self.magnitude = 0.0;
        self.is_stale = true;
        self.work += 8 * self.states.len() as u64;
    }

    /// Looks for a point within the ranges, until `work` reaches `deadline`. A later call goes on from there.
    pub fn solve(&mut self, deadline: u64) -> Status {
        if let Some(&variable) = self.changed.iter().find(|&&variable| self.ranges[variable].is_empty()) {
            return Status::EmptyRange(variable);
        }
        self.apply_changes();
        loop {
            if (self.is_stale || self.factors.are_worn()) && self.decompose().is_none() {
                self.restart();
                return Status::Inexact;
            }
            let Some(leaving) = self.choose_leaving() else { return Status::Feasible };
            if self.work >= deadline {
                return Status::OutOfWork;
            }
            if let Some(status) = self.pivot_out(leaving) {
                return status;
            }
        }
    }

    /// Unequal costs keep the method from stalling on the many ties of a net.
    fn draw_cost(&mut self) -> f64 {
        1.0 + self.random.f64() / 2.0
    }

    fn number_basis(&mut self) {
        for (position, &variable) in self.basis.iter().enumerate() {
            self.states[variable].position = Some(position as u32);
        }
    }

    /// Moves each changed variable outside the basis to the bound that its reduced cost asks for.
    fn apply_changes(&mut self) {
        let mut any_moved = false;
        while let Some(variable) = self.changed.pop() {
            let small_cost = self.draw_cost() / 64.0;
            let (range, state) = (self.ranges[variable], &mut self.states[variable]);
            state.lower = range.least.map_or(f64::NEG_INFINITY, |least| least as f64);
            state.upper = range.most.map_or(f64::INFINITY, |most| most as f64);
            self.work += 4;
            if state.position.is_some() {
                self.suspect(variable);
                continue;
            }
            let (value, reduced_cost) = match (range.least, range.most) {
                (Some(_), _) if state.reduced_cost >= 0.0 => (state.lower, state.reduced_cost),
                (_, Some(_)) if state.reduced_cost <= 0.0 => (state.upper, state.reduced_cost),
                (Some(_), _) => (state.lower, small_cost),
                (_, Some(_)) => (state.upper, -small_cost),
                (None, None) => (state.value, 0.0),
            };
            let step = value - state.value;
            (state.value, state.reduced_cost) = (value, reduced_cost);
            self.magnitude = self.magnitude.max(value.abs());
            if step != 0.0 && !self.is_stale {
                self.load_column(variable, step);
                any_moved = true;
            }
        }
        if any_moved {
            self.solve_column();
            self.move_basis(1.0);
        }
    }

    /// Decomposes the basis afresh, and computes its values anew. `None` if it is singular.
    fn decompose(&mut self) -> Option<()> {
        let mut columns = Lines::default();
        self.basis.iter().for_each(|&variable| columns.push(self.columns[variable].iter().copied()));
        let decomposition = Decomposition::of(&columns)?;
        self.work += (decomposition.work + self.states.len()) as u64;
        let order;
        (self.factors, order) = Factors::new(decomposition);
        self.basis = order.into_iter().map(|position| self.basis[position]).collect();
        self.number_basis();
        self.is_stale = false;
        self.by_position.resize(self.rows.len());
        self.by_variable.resize(self.states.len());
        for variable in self.states.indices() {
            let state = &mut self.states[variable];
            if state.position.is_some() {
                state.value = 0.0;
                self.suspect(variable);
            } else if state.value != 0.0 {
                self.load_column(variable, self.value(variable));
            }
        }
        self.solve_column();
        self.move_basis(1.0);
        Some(())
    }

    fn load_column(&mut self, variable: Variable, times: f64) {
        for &(row, factor) in &self.columns[variable] {
            self.by_position.add(self.factors.position_of_row[row], factor * times);
        }
        self.work += self.columns[variable].len() as u64;
    }

    /// Turns the loaded columns into `pivot_column`.
    fn solve_column(&mut self) {
        self.work += self.factors.solve(&mut self.by_position) as u64;
        self.by_position.drain_into(&mut self.pivot_column);
    }

    /// Lets the basis make up for `step` times the loaded columns.
    fn move_basis(&mut self, step: f64) {
        for index in 0..self.pivot_column.len() {
            let (position, rate) = self.pivot_column[index];
            let variable = self.basis[position];
            self.states[variable].value -= step * rate;
            self.magnitude = self.magnitude.max(self.value(variable).abs());
            self.suspect(variable);
        }
        self.work += 4 * self.pivot_column.len() as u64;
    }

    #[inline]
    fn suspect(&mut self, variable: Variable) {
        let state = &mut self.states[variable];
        if !state.is_suspect && (state.value < state.lower || state.value > state.upper) {
            state.is_suspect = true;
            self.suspects.push(variable);
        }
    }
}
