//! Invariants, the solver and the state equation, against enumeration.
#![cfg(feature = "equation")]

use petrace_contract::Knowledge;
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Sketch, families};
use petrace_model::{Condition, NetFeature, PtNet, Sum};
use petrace_toolbox::linear::{
    Literal, Outcome, Range, Solver, StateEquation, Variable, place_bounds, place_invariants,
    transition_invariants,
};

const PLENTY: u64 = 100_000_000;

/// The rank of the incidence matrix, by dense elimination.
fn rank(net: &PtNet) -> usize {
    let mut rows = vec![vec![0_i128; net.places.len()]; net.transitions.len()];
    net.connections().for_each(|(id, each)| rows[id.index()][each.place.index()] = each.effect());
    let mut rank = 0;
    while let Some(row) = rows.pop() {
        let Some(pivot) = row.iter().position(|&entry| entry != 0) else { continue };
        rank += 1;
        for other in rows.iter_mut().filter(|other| other[pivot] != 0) {
            let factor = other[pivot];
            other.iter_mut().zip(&row).for_each(|(entry, own)| *entry = *entry * row[pivot] - own * factor);
        }
    }
    rank
}

#[test]
fn invariants_hold_and_span_all_others() {
    let mut bounded_places = 0;
    for seed in seeds(1000) {
        let (net, graph) = random::bounded_net(&mut Rng::with_seed(seed), NetFeature::EVERY_ARC, 200);
        let of_places = place_invariants(&net, PLENTY).expect("a small net");
        let of_transitions = transition_invariants(&net, PLENTY).expect("a small net");
        let bounds = place_bounds(&net, &of_places);
        bounded_places += bounds.iter().flatten().count();
        for marking in &graph.markings {
            for invariant in &of_places {
                let terms = invariant.weights.iter().map(|&(place, weight)| weight * marking[place] as i64);
                assert_eq!(i128::from(terms.sum::<i64>()), invariant.total, "seed {seed}");
            }
            assert!(marking.iter().zip(&bounds).all(|(&tokens, bound)| tokens <= bound.unwrap_or(tokens)));
        }
        for invariant in &of_transitions {
            let mut change = vec![0; net.places.len()];
            for &(transition, count) in invariant {
                for connection in net.transitions[transition].connections() {
                    assert!(!connection.reset);
                    change[connection.place.index()] += connection.effect() * i128::from(count);
                }
            }
            assert!(change.iter().all(|&change| change == 0), "seed {seed}");
        }
        if !net.has(NetFeature::ResetArcs) {
            assert_eq!(of_places.len(), net.places.len() - rank(&net), "seed {seed}");
            assert_eq!(of_transitions.len(), net.transitions.len() - rank(&net), "seed {seed}");
        }
    }
    assert!(bounded_places > 2000);
}

#[test]
fn philosophers_have_short_non_negative_invariants() {
    let net = families::philosophers(50).net;
    let invariants = place_invariants(&net, PLENTY).expect("no overflow");
    assert_eq!(invariants.len(), 100);
    assert!(invariants.iter().all(|each| each.total == 1 && each.weights.len() <= 5));
    assert!(place_bounds(&net, &invariants).iter().all(|&bound| bound == Some(1)));
    assert_eq!(place_invariants(&net, 10), None);
}

#[test]
fn the_state_equation_rules_out_only_what_is_unreachable() {
    let (mut refuted, mut exact_bounds) = (0, 0);
    for seed in seeds(1000) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 200);
        let mut equation = StateEquation::new(&net, &Knowledge::default(), seed).expect("small numbers");
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        for _ in 0..6 {
            let condition = draw.condition(3);
            if !equation.can_hold(&condition, PLENTY) {
                assert!(!graph.satisfying(&condition).contains(&true), "seed {seed}");
                refuted += 1;
            }
            let sum = draw.sum();
            let (bound, largest) = (equation.upper_bound(&sum, PLENTY), graph.values(&sum).into_iter().max());
            assert!(bound.is_none() || bound >= largest, "seed {seed}");
            exact_bounds += usize::from(bound == largest);
        }
    }
    assert!(refuted > 1000 && exact_bounds > 4000, "{refuted} {exact_bounds}");
}

#[test]
fn awkward_weights_and_huge_markings_get_exact_bounds() {
    let transitions = [("ab", "a*1009 -> b*1013"), ("bc", "b*1019 -> c*1021"), ("cd", "c*1031 -> d*1033")];
    let mut sketch = Sketch::of(&[("a", 4_000_000_000)], &transitions);
    let sum = Sum::of([sketch.place("d")]);
    let mut equation = StateEquation::new(&sketch.net, &Knowledge::default(), 0).expect("64 bits");
    let rational_bound = 4_000_000_000_i128 * 1013 * 1021 * 1033 / (1009 * 1019 * 1031);
    let attained = 4_000_000_000_i128 / 1009 * 1013 / 1019 * 1021 / 1031 * 1033;
    let bound = equation.upper_bound(&sum, PLENTY).expect("a bound");
    assert!((attained..=rational_bound).contains(&bound));
    assert!(equation.can_hold(&Condition::at_least(sum, attained), PLENTY));
}

/// Each constraint is a choice of inequalities: factors, and the least value of their sum.
type Constraint = Vec<(Vec<i64>, i64)>;

fn encode(solver: &mut Solver, variables: &[Variable], constraint: &Constraint) -> Literal {
    let case = |(factors, least): &(Vec<i64>, i64)| {
        let terms = variables.iter().copied().zip(factors.iter().copied()).filter(|term| term.1 != 0);
        solver.sum_at_least(terms.collect(), (*least).into()).into()
    };
    let cases = constraint.iter().map(case).collect();
    solver.any(cases)
}

/// An integer solution, if there is one.
fn solve_in_integers(solver: &mut Solver, variables: &[Variable], goal: Literal) -> Option<Vec<i64>> {
    loop {
        match solver.solve(goal, PLENTY) {
            Outcome::Impossible => return None,
            Outcome::Solution if solver.branch_on_fractions(variables) => {}
            Outcome::Solution => {
                return Some(variables.iter().map(|&each| solver.value(each).round() as i64).collect());
            }
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn the_solver_agrees_with_enumeration_on_a_box() {
    let (size, side) = (5_u32, 4_i64);
    let points: Vec<Vec<i64>> = (0..side.pow(size))
        .map(|code| (0..size).map(|axis| code / side.pow(axis) % side).collect())
        .collect();
    let mut impossible = 0;
    for seed in seeds(200) {
        let mut rng = Rng::with_seed(seed);
        let mut solver = Solver::new(seed);
        let range = Range { least: Some(0), most: Some((side - 1).into()) };
        let variables: Vec<_> = (0..size).map(|_| solver.variable(range)).collect();
        for _ in 0..4 {
            let mut inequality =
                || ((0..size).map(|_| rng.i64(-7..=7) * rng.i64(0..=1)).collect(), rng.i64(-2..=9));
            let constraints: Vec<Constraint> =
                (0..14).map(|index| (0..=index % 3 + 1).map(|_| inequality()).collect()).collect();
            let satisfies = |point: &Vec<i64>| {
                let value =
                    |factors: &[i64]| factors.iter().zip(point).map(|(one, other)| one * other).sum::<i64>();
                constraints.iter().all(|cases| cases.iter().any(|case| value(&case.0) >= case.1))
            };
            let operands = constraints.iter().map(|each| encode(&mut solver, &variables, each)).collect();
            let goal = solver.all(operands);
            let solution = solve_in_integers(&mut solver, &variables, goal);
            assert_eq!(solution.is_some(), points.iter().any(satisfies), "seed {seed}");
            assert!(solution.iter().all(satisfies), "seed {seed}");
            impossible += usize::from(solution.is_none());
        }
    }
    assert!(impossible > 100, "{impossible}");
}

#[test]
fn parity_is_refuted_although_branching_would_never_end() {
    let mut solver = Solver::new(0);
    let variables = [(); 4].map(|()| solver.variable(Range::at_least(0)));
    let [a, b, c, d] = variables;
    let odd = solver.sum(vec![(a, 1), (b, -2)]);
    let even = solver.sum(vec![(a, 1), (c, -2), (d, 4)]);
    solver.restrict(odd, Range::exactly(1));
    let sides = vec![solver.at_least(even, 0).into(), solver.at_most(even, 0).into()];
    let goal = solver.all(sides);
    assert_eq!(solve_in_integers(&mut solver, &variables, goal), None);
}
