//! Structural reductions of coloured nets, against the naive unfoldings of the net before and after.
#![cfg(feature = "simplify")]

use crate::harness::{engine, task};
use petrace_contract::{Derivation, Finding, Lift, Settings, Substitution, Task};
use petrace_kit::coloured::{self, ColouredReference, Liberties};
use petrace_kit::random::{Rng, seeds};
use petrace_model::{
    ColouredNet, ColouredPlace, ColouredTransition, Comparison, Multiset, Net, Query, QueryKind, Sort, Term,
    Trace, TransitionId, Variable, VariableId, Witness,
};

#[derive(Debug, Default)]
struct Fired {
    slicing: usize,
    full_tables: usize,
    post_agglomeration: usize,
    free_agglomeration: usize,
}

/// Routes one arc through a new place and transition, which is what agglomeration looks for.
fn add_relay(rng: &mut Rng, net: &mut ColouredNet) {
    let id = TransitionId::new(rng.usize(..net.transitions.len()));
    let host = net.transitions[id].clone();
    let Some(flow) = rng.choice(host.flows()) else { return };
    let sort = net.places[flow.place].sort.clone();
    let buffer = net.places.push(ColouredPlace { sort: sort.clone(), initial: Multiset::EMPTY });
    let (from, to) = if flow.puts() { (buffer, flow.place) } else { (flow.place, buffer) };
    let rerouted = |place, new| if place == flow.place { new } else { place };
    net.transitions[id] = ColouredTransition::new(
        host.variables.clone(),
        host.guard.clone(),
        host.flows().iter().map(|each| (rerouted(each.place, to), each.take.clone())),
        host.flows().iter().map(|each| (rerouted(each.place, from), each.put.clone())),
    );

    let x = Term::Variable(VariableId::new(0));
    let first = Term::Constant(net.colours(&sort).next().unwrap());
    let guard =
        if rng.u8(..3) == 0 { Term::compare(Comparison::NotEqual, x.clone(), first) } else { Term::TRUE };
    let mut token = || match (rng.u8(..4), &sort) {
        (0, &Sort::Class(class)) => Multiset::One(Term::Successor(class, x.clone().into())),
        (1, &Sort::Class(class)) => Multiset::One(Term::Predecessor(class, x.clone().into())),
        _ => Multiset::One(x.clone()),
    };
    let (inputs, outputs) = ([(from, token())], [(to, token())]);
    let variables = vec![Variable { name: "x".into(), sort }].into();
    net.transitions.push(ColouredTransition::new(variables, guard, inputs, outputs));
}

#[test]
fn each_rule_fires_and_keeps_answers_and_runs() {
    let engine = engine(petrace_simplify::engines(), "reduce-coloured");
    let mut fired = Fired::default();
    for seed in seeds(12_000) {
        let rng = &mut Rng::with_seed(seed);
        let liberties = Liberties::draw(rng);
        let mut net = coloured::net(rng, liberties);
        (0..rng.u8(..=2)).for_each(|_| add_relay(rng, &mut net));
        let query = coloured::queries(rng, &net, engine.questions).remove(0);
        let task = task(Net::Coloured(net.clone()), [query]);
        let Some(Finding::Derived(derivation)) = engine.run_solo(&task, Settings::default()).findings.pop()
        else {
            continue;
        };
        let Lift::Substitution(Substitution(sequences)) = &derivation.lift else { panic!("another lift") };
        let absorbed: Vec<_> = sequences.iter().flat_map(|sequence| &sequence[1..]).collect();
        // Most nets are only sliced: a sample of those will do.
        if absorbed.is_empty() && seed % 16 > 0 || !check(&task, &net, &derivation, seed) {
            continue;
        }
        let keeps_all =
            net.transitions.indices().all(|id| sequences.iter().flatten().any(|each| each.transition == id));
        let inputs = |id| net.flows().filter(|&(transition, flow)| transition == id && flow.takes()).count();
        if task.questions[0].query.kind() == QueryKind::Deadlock {
            fired.post_agglomeration += usize::from(!absorbed.is_empty());
            fired.full_tables += usize::from(absorbed.is_empty() && keeps_all);
        } else {
            fired.slicing += usize::from(!keeps_all);
            fired.free_agglomeration += usize::from(absorbed.iter().any(|each| inputs(each.transition) > 1));
        }
    }
    let Fired { slicing, full_tables, post_agglomeration, free_agglomeration } = fired;
    assert!(slicing.min(full_tables).min(post_agglomeration).min(free_agglomeration) > 5, "{fired:?}");
}

/// False if the net is too large to check.
fn check(task: &Task, net: &ColouredNet, derivation: &Derivation, seed: u64) -> bool {
    let Some(before) = ColouredReference::explore(net, 300) else { return false };
    let reduced = derivation.net.as_ref().unwrap();
    let after = ColouredReference::explore(reduced.as_coloured().unwrap(), 300).expect("no more markings");
    let (asked, derived) = (&task.questions[0].query, &derivation.questions[0].question.query);
    assert_eq!(before.verdict(asked), after.verdict(derived), "seed {seed}");

    let states = after.graph.markings.len();
    for state in [states / 2, states - 1] {
        let run = after.graph.path_to(state).try_expand(&mut |firing, run: &mut Trace| {
            after
                .unfolding
                .firings
                .get(firing.transition.index())
                .map(|real| run.push(real.clone()))
                .ok_or(())
        });
        let witness = Witness::Path(run.unwrap());
        let lifted = derivation.lift.apply(&task.net, witness.clone()).unwrap().unwrap();
        assert!(task.net.replay(&Query::Bounded, &lifted).is_ok(), "seed {seed}");
        let shown = |net: &Net, query, witness| net.replay(query, witness).map(|replayed| replayed.shows);
        assert_eq!(shown(&task.net, asked, &lifted), shown(reduced, derived, &witness), "seed {seed}");
    }
    true
}
