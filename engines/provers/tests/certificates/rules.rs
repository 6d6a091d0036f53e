//! Each rule of the checker, on arbitrary input, against runs of the reference checker's graph.

use petrace_certificate::{Aim, Arcs, Argument, Checker, Formula, Multipliers, Refusal, Step, Terms};
use petrace_kit::Sketch;
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_model::{Claim, Condition, Marking, Net, NetFeature, Query, Sum, TransitionId};

fn holds(formula: &Formula, marking: &Marking, run: &[TransitionId]) -> bool {
    match formula {
        Formula::All(operands) => operands.iter().all(|operand| holds(operand, marking, run)),
        Formula::Any(operands) => operands.iter().any(|operand| holds(operand, marking, run)),
        Formula::AtMost(terms, limit) => {
            let tokens = terms.tokens.iter().map(|(&place, factor)| factor * marking[place] as i64);
            let firings = run.iter().filter_map(|transition| terms.firings.get(transition).copied());
            i128::from(tokens.chain(firings).sum::<i64>()) <= *limit
        }
    }
}

#[test]
fn traps_siphons_formulas_and_entries_mean_what_runs_do() {
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 200);
        let (arcs, mut state, mut run) = (Arcs::of(&net), 0, Vec::new());
        for _ in 0..20 {
            let (places, transitions) = (net.places.len(), net.transitions.len());
            let condition = Queries { rng, places, transitions }.condition(2);
            let counted = Vec::from_iter(net.transitions.indices().filter(|_| rng.bool()));
            let count = Formula::AtMost(Terms::of(&[], &counted, -1), -rng.i128(0..8));
            let (formula, marking) = (Formula::of(&net, &condition).unwrap(), &graph.markings[state]);
            assert_eq!(holds(&formula, marking, &run), graph.satisfying(&condition)[state], "seed {seed}");
            assert_eq!(formula.holds_at_first(&net), graph.satisfying(&condition)[0], "seed {seed}");

            let set = Vec::from_iter(net.places.indices().filter(|_| rng.u8(..3) == 0));
            for cases in [arcs.trap(&set), arcs.siphon(&set)] {
                assert!(cases.iter().any(|case| holds(case, marking, &run)), "seed {seed}");
            }

            let formula = Formula::junction(rng.bool(), [formula, count]);
            for transition in net.transitions.indices() {
                let longer = [&run[..], &[transition]].concat();
                let edge = graph.edges[state].iter().find(|edge| edge.0 == transition);
                let enters = edge.is_some_and(|edge| holds(&formula, &graph.markings[edge.1], &longer));
                assert_eq!(
                    holds(&formula.entry(&net, transition).unwrap(), marking, &run),
                    enters,
                    "seed {seed}"
                );
                let is_explained =
                    holds(&formula, marking, &run) || formula.helpers(&arcs).contains(&transition);
                assert!(!enters || is_explained, "seed {seed}");
            }
            let Some(&(transition, next)) = rng.choice(&graph.edges[state]) else { break };
            run.push(transition);
            state = next;
        }
    }
}

/// What the steps prove about the place's being empty, or else marked.
fn refute(net: &str, is_empty: bool, steps: impl Fn(Terms, Terms) -> Vec<Step>) -> Result<Claim, Refusal> {
    let mut net = Sketch::of(&[("p", u64::from(is_empty))], &[("t", net)]);
    let place = net.place("p");
    let goal = Condition::at_most(Sum::of([place]), 0);
    let steps = steps(Terms::of(&[place], &[], 1), Terms::of(&[place], &[], -1));
    let query = Query::Reachable(if is_empty { goal } else { !goal });
    Checker::new(Net::Pt(net.net).into()).proved_by(&Argument::Multipliers(Aim::Goal, steps), &query)
}

#[test]
fn a_reset_makes_its_row_of_the_equation_one_sided() {
    let never_falls = |tokens: Terms, _| {
        let equation = tokens.tokens.keys().map(|&place| (place, -1)).collect();
        vec![Step::Multipliers(Multipliers { equation, assumed: vec![(1, tokens)] })]
    };
    assert_eq!(refute("p?1 ->", true, never_falls), Ok(Claim::truth(false)));
    assert!(matches!(refute("p! ->", true, never_falls), Err(Refusal::Step(1, _))));
}

#[test]
fn a_case_is_forgotten_once_it_is_closed() {
    // The token can come. The first case clashes with the goal, and the second would with the first.
    let leaks = |tokens, _| vec![Step::Split(tokens, 0), Step::Clash, Step::Clash];
    assert!(matches!(refute("-> p", false, leaks), Err(Refusal::Step(3, _))));
    let stops_early = |tokens, _| vec![Step::Split(tokens, 0), Step::Clash];
    assert!(matches!(refute("-> p", false, stops_early), Err(Refusal::Step(3, _))));
    assert!(matches!(refute("-> p", false, |_, _| vec![Step::Cases(Vec::new())]), Err(Refusal::Step(1, _))));
}

#[test]
fn extreme_numbers_do_not_wrap() {
    for limit in [i128::MIN, -1, i128::MAX] {
        for factor in [i64::MIN, i64::MAX] {
            let extreme = |mut tokens: Terms, negated: Terms| {
                tokens.tokens.values_mut().for_each(|each| *each = factor);
                let equation = tokens.tokens.keys().map(|&place| (place, limit)).collect();
                let assumed = vec![(u128::MAX, negated), (u128::MAX, tokens.clone())];
                let sum = Step::Multipliers(Multipliers { equation, assumed });
                vec![Step::Split(tokens, limit), sum.clone(), sum]
            };
            assert!(refute("-> p", false, extreme).is_err());
        }
    }
}
