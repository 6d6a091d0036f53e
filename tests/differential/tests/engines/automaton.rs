//! The translation of LTL to automata, against the formula's direct meaning on lassos.

use fastrand::Rng;
use petrace_model::{Condition, Ltl, TransitionId};
use petrace_toolbox::automaton::{Automaton, Strength, TooLarge, Valuation};

/// A word whose letters say which transitions are fireable, a bit each.
struct Lasso {
    letters: Vec<u64>,
    loop_start: usize,
}

impl Lasso {
    fn random(rng: &mut Rng) -> Self {
        let (stem, cycle) = (rng.usize(0..5), rng.usize(1..5));
        // Atoms that never change are what tells `F G` from `G F`.
        let (fixed, values) = (rng.u64(..) & rng.u64(..), rng.u64(..));
        let letter = |at| if at < stem { rng.u64(..) } else { rng.u64(..) & !fixed | values & fixed };
        Self { letters: (0..stem + cycle).map(letter).collect(), loop_start: stem }
    }

    fn after(&self, position: usize) -> usize {
        if position + 1 < self.letters.len() { position + 1 } else { self.loop_start }
    }

    fn satisfies(&self, formula: &Ltl, position: usize) -> bool {
        let mut future =
            std::iter::successors(Some(position), |&at| Some(self.after(at))).take(self.letters.len());
        match formula {
            Ltl::State(condition) => holds(condition, self.letters[position]),
            Ltl::Not(inner) => !self.satisfies(inner, position),
            Ltl::And(operands) => operands.iter().all(|each| self.satisfies(each, position)),
            Ltl::Or(operands) => operands.iter().any(|each| self.satisfies(each, position)),
            Ltl::Next(inner) => self.satisfies(inner, self.after(position)),
            Ltl::Finally(goal) => future.any(|at| self.satisfies(goal, at)),
            Ltl::Globally(inner) => future.all(|at| self.satisfies(inner, at)),
            Ltl::Until(before, goal) => future
                .find(|&at| self.satisfies(goal, at) || !self.satisfies(before, at))
                .is_some_and(|at| self.satisfies(goal, at)),
        }
    }

    fn is_accepted_by(&self, automaton: &Automaton) -> bool {
        let valuation = |&letter: &u64| -> Valuation {
            let propositions = automaton.propositions.iter().enumerate();
            propositions.map(|(bit, condition)| u64::from(holds(condition, letter)) << bit).sum()
        };
        let word: Vec<_> = self.letters.iter().map(valuation).collect();
        automaton.accepts(&word[..self.loop_start], &word[self.loop_start..])
    }
}

fn holds(condition: &Condition, letter: u64) -> bool {
    match condition {
        Condition::Constant(value) => *value,
        Condition::Fireable(transitions) => transitions.iter().any(|each| letter >> each.index() & 1 == 1),
        Condition::Not(inner) => !holds(inner, letter),
        Condition::And(operands) => operands.iter().all(|each| holds(each, letter)),
        Condition::Or(operands) => operands.iter().any(|each| holds(each, letter)),
        other => panic!("no formula here has {other:?}"),
    }
}

fn atom(index: usize) -> Ltl {
    Ltl::State(Condition::fireable([TransitionId::new(index)]))
}

fn not(inner: Ltl) -> Ltl {
    Ltl::Not(inner.into())
}

fn finally(goal: Ltl) -> Ltl {
    Ltl::Finally(goal.into())
}

fn globally(inner: Ltl) -> Ltl {
    Ltl::Globally(inner.into())
}

fn random_formula(rng: &mut Rng, size: usize, atoms: usize) -> Ltl {
    if size <= 1 {
        return match rng.u8(..24) {
            0 => Ltl::State(Condition::Constant(rng.bool())),
            1..8 => not(atom(rng.usize(..atoms))),
            _ => atom(rng.usize(..atoms)),
        };
    }
    let (operator, left) = (rng.u8(..9), rng.usize(1..size));
    let mut operand = |size| random_formula(rng, size, atoms);
    match operator {
        0 => not(operand(size - 1)),
        1 => Ltl::Next(operand(size - 1).into()),
        2 => finally(operand(size - 1)),
        3 => globally(operand(size - 1)),
        4 => Ltl::And(vec![operand(left), operand(size - left)]),
        5 => Ltl::Or(vec![operand(left), operand(size - left)]),
        6 => not(Ltl::Until(operand(left).into(), operand(size - left).into())),
        7 => Ltl::Until(operand(left).into(), operand(size - left).into()),
        _ => Ltl::And(vec![operand(left / 2), operand(left / 2), operand(size - left)]),
    }
}

fn accepting(formula: Ltl) -> Automaton {
    Automaton::refuting(&not(formula), Automaton::USUAL_LIMIT).unwrap()
}

#[test]
fn an_automaton_accepts_exactly_the_lassos_that_violate_its_formula() {
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let (size, atoms) = (rng.usize(2..16), rng.usize(1..6));
        let formula = random_formula(&mut rng, size, atoms);
        let automaton = Automaton::refuting(&formula, Automaton::USUAL_LIMIT).unwrap();
        for _ in 0..24 {
            let lasso = Lasso::random(&mut rng);
            assert_ne!(
                lasso.is_accepted_by(&automaton),
                lasso.satisfies(&formula, 0),
                "seed {seed}: {formula:?}"
            );
        }
    }
}

#[test]
fn a_tight_limit_gives_a_right_automaton_or_none() {
    let (mut built, mut refused) = (0, 0);
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let formula = random_formula(&mut rng, 10, 3);
        let Ok(automaton) = Automaton::refuting(&formula, rng.u64(..3000)) else {
            refused += 1;
            continue;
        };
        built += 1;
        for lasso in (0..8).map(|_| Lasso::random(&mut rng)) {
            assert_ne!(lasso.is_accepted_by(&automaton), lasso.satisfies(&formula, 0), "seed {seed}");
        }
    }
    assert!(built > 100 && refused > 100, "{built} built, {refused} refused");
}

#[test]
fn states_describe_their_components_truly() {
    for seed in 0..2000 {
        let automaton = accepting(random_formula(&mut Rng::with_seed(seed), 10, 4));
        for state in automaton.states.iter().filter(|_| !automaton.is_empty()) {
            let nearest =
                state.edges.iter().map(|edge| automaton.states[edge.target].distance).min().unwrap();
            assert_eq!(state.distance, if state.strength == Strength::Rejecting { nearest + 1 } else { 0 });
            for edge in &state.edges {
                let target = &automaton.states[edge.target];
                assert!(target.component <= state.component);
                assert_eq!(edge.guard.support() & !state.support, 0);
                if target.component == state.component
                    && matches!(state.strength, Strength::Weak | Strength::Terminal)
                {
                    assert_eq!(edge.marks, automaton.all_marks);
                }
            }
            assert!(state.strength != Strength::Terminal || state.support == 0);
        }
    }
}

#[test]
fn well_known_formulas_get_their_smallest_automata() {
    let often = |index| globally(finally(atom(index)));
    let until = |before: Ltl, goal: Ltl| Ltl::Until(before.into(), goal.into());
    for (formula, states, marks, strength) in [
        (finally(atom(0)), 2, 1, Strength::Terminal),
        (globally(atom(0)), 1, 1, Strength::Weak),
        (finally(globally(atom(0))), 2, 1, Strength::Weak),
        (Ltl::And(vec![often(0), often(1), often(2)]), 1, 3, Strength::Strong),
        (Ltl::Or(vec![often(0), often(1)]), 1, 1, Strength::Strong),
        (globally(Ltl::Next(finally(atom(0)).into())), 1, 1, Strength::Strong),
        (globally(Ltl::Or(vec![not(atom(0)), finally(atom(1))])), 2, 1, Strength::Strong),
        (until(atom(0), until(atom(1), atom(2))), 3, 1, Strength::Terminal),
        (Ltl::Or(vec![finally(atom(0)), globally(not(atom(0)))]), 1, 1, Strength::Terminal),
        (Ltl::And(vec![often(0), finally(globally(not(atom(0))))]), 1, 1, Strength::Rejecting),
    ] {
        let automaton = accepting(formula.clone());
        let found = (automaton.states.len(), automaton.all_marks.count_ones(), automaton.strength());
        assert_eq!(found, (states, marks, strength), "{formula:?}");
    }
}

#[test]
fn it_gives_up_on_an_exponential_automaton_and_on_too_many_propositions() {
    for count in [30, 70] {
        let formula = not(Ltl::And((0..count).map(|index| finally(atom(index))).collect()));
        assert_eq!(Automaton::refuting(&formula, Automaton::USUAL_LIMIT).err(), Some(TooLarge));
    }
}
