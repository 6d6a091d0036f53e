//! Refinement by traps (Esparza and Melzer) and by causality: truths about runs that a solution may violate.
//!
//! - A trap that is marked at first, or by some firing, is marked at the end.
//! - A transition that needs a token from an empty siphon never fires. This sees read arcs and self-loops,
//!   which the equation does not, and cycles of transitions that each wait for another.
//!
//! The set need only be a trap or a siphon for the transitions that the solution fires: the lemma then says
//! that otherwise one of those outside fires too. Together, the two come close to reachability in the
//! continuous net (Fraca and Haddad).

use index_vec::{IndexVec, index_vec};
use petrace_model::{Marking, PlaceId, PtNet, TokenGame, Tokens, TransitionId};
use petrace_toolbox::linear::{Literal, StateEquation, Variable};

use crate::traps_and_siphons::{Closure, PlaceSet};

/// The most lemmas of one kind that one solution gives rise to.
const MOST_AT_ONCE: usize = 16;

/// A solution, rounded up to integers.
pub struct Solution {
    pub marking: Marking,
    pub counts: IndexVec<TransitionId, u64>,
}

impl Solution {
    pub fn of(equation: &StateEquation) -> Self {
        let tolerance = equation.solver.tolerance();
        let rounded = |&variable: &Variable| (equation.solver.value(variable) - tolerance).ceil() as u64;
        Self {
            marking: equation.tokens.iter().map(rounded).collect(),
            counts: equation.firings.iter().map(rounded).collect(),
        }
    }
}

pub struct Lemmas {
    traps: Closure,
    pub siphons: Closure,
    initial: Marking,
}

impl Lemmas {
    pub fn new(net: &PtNet) -> Self {
        Self { traps: Closure::traps(net), siphons: Closure::siphons(net), initial: net.initial_marking() }
    }

    /// Adds trap lemmas that the solution violates, and says whether there were any.
    pub fn add_traps(&self, equation: &mut StateEquation, solution: &Solution) -> bool {
        let levels = &solution.marking;
        let is_marked = |place: PlaceId| self.initial[place] > levels[place];
        let fires = |transition: TransitionId| solution.counts[transition] > 0;
        let gets_marked = |place| self.traps.vouchers_for(place, levels[place]).any(|each| fires(each.0));
        let is_seed = |place| is_marked(place) || gets_marked(place);
        let largest = self.traps.largest(index_vec![true; levels.len()], levels, fires);
        if !largest.indices().any(|place| largest[place] && is_seed(place)) {
            return false;
        }
        // True traps make stronger lemmas, and those that are marked at first the strongest.
        let is_alive = |transition| !equation.is_dead(transition);
        let true_traps = self.traps.largest(largest.clone(), levels, is_alive);
        let mut traps = violated(&self.traps, &true_traps, levels, is_alive, is_marked);
        if traps.is_empty() {
            traps = violated(&self.traps, &true_traps, levels, is_alive, is_seed);
        }
        if traps.is_empty() {
            traps = violated(&self.traps, &largest, levels, fires, is_seed);
        }
        traps.iter().for_each(|trap| self.add_trap(equation, trap, levels));
        true
    }

    fn add_trap(&self, equation: &mut StateEquation, trap: &[PlaceId], levels: &Marking) {
        let (markers, breaches) = self.traps.border(trap, levels);
        let mut cases = Vec::new();
        if trap.iter().all(|&place| self.initial[place] <= levels[place]) {
            cases.push(none_fires(equation, &markers));
        }
        let mut positive = firings(equation, &breaches);
        for &place in trap {
            let (tokens, level) = (equation.tokens[place], levels[place]);
            if level == 0 {
                positive.push((tokens, 1));
            } else {
                let marks =
                    self.traps.vouchers_for(place, level).map(|each| each.1).chain([self.initial[place]]);
                let fewest: Option<Tokens> = marks.filter(|&tokens| tokens > level).min();
                cases.extend(
                    fewest.map(|fewest| Literal::from(equation.solver.at_least(tokens, fewest.into()))),
                );
            }
        }
        if cases.is_empty() {
            let atoms: Vec<_> = positive.iter().map(|term| equation.solver.at_least(term.0, 1)).collect();
            equation.solver.note_any(atoms);
        }
        cases.push(equation.solver.sum_at_least(positive, 1).into());
        require_any(equation, cases);
    }

    /// Adds causality lemmas that the solution violates, and says whether there were any.
    pub fn add_causes(&self, equation: &mut StateEquation, solution: &Solution) -> bool {
        let levels = &self.initial;
        let fires = |transition: TransitionId| solution.counts[transition] > 0;
        let is_needed = |place| self.siphons.vouchers_for(place, levels[place]).any(|each| fires(each.0));
        let largest = self.siphons.largest(index_vec![true; levels.len()], levels, fires);
        let siphons = violated(&self.siphons, &largest, levels, fires, is_needed);
        for siphon in &siphons {
            let (dependents, feeders) = self.siphons.border(siphon, levels);
            let is_fed = equation.solver.sum_at_least(firings(equation, &feeders), 1);
            let cases = vec![none_fires(equation, &dependents), is_fed.into()];
            require_any(equation, cases);
        }
        !siphons.is_empty()
    }
}

/// Small closed sets within `largest`, each around a seed that the earlier ones leave out.
fn violated(
    closure: &Closure,
    largest: &PlaceSet,
    levels: &Marking,
    counts: impl Fn(TransitionId) -> bool + Copy,
    is_seed: impl Fn(PlaceId) -> bool,
) -> Vec<Vec<PlaceId>> {
    let mut is_left = largest.clone();
    let (mut sets, mut total) = (Vec::new(), 0);
    for seed in largest.indices() {
        if sets.len() < MOST_AT_ONCE && total < largest.len() && is_left[seed] && is_seed(seed) {
            let set = closure.grow(seed, largest, levels, counts);
            set.iter().for_each(|&place| is_left[place] = false);
            total += set.len();
            sets.push(set);
        }
    }
    sets
}

/// The terms of the total count of these transitions.
pub fn firings(equation: &StateEquation, transitions: &[TransitionId]) -> Vec<(Variable, i64)> {
    let alive = transitions.iter().filter(|&&transition| !equation.is_dead(transition));
    alive.map(|&transition| (equation.firings[transition], 1)).collect()
}

fn none_fires(equation: &mut StateEquation, transitions: &[TransitionId]) -> Literal {
    (!equation.solver.sum_at_least(firings(equation, transitions), 1)).into()
}

fn require_any(equation: &mut StateEquation, cases: Vec<Literal>) {
    let lemma = equation.solver.any(cases);
    equation.solver.require(lemma);
}
