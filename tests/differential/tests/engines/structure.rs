//! The `structure` engine, on each class of nets that its theorems speak of.
#![cfg(feature = "equation")]

use crate::harness::{Campaign, audit, engine, task};
use petrace_contract::Settings;
use petrace_kit::random::{Rng, seeds};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{Condition, GlobalProperty, Net, PtNet, Query, QueryKind, Verdict};

fn campaign() -> Campaign {
    Campaign::new(engine(petrace_equation::engines(), "structure"))
}

fn decides(net: PtNet, query: impl Fn(&Net) -> Query, expected: &Verdict) -> bool {
    let net = Net::Pt(net);
    let task = task(net.clone(), [query(&net)]);
    let findings = campaign().engine.run_solo(&task, Settings::default()).findings;
    let tally = audit(&task, &findings, None, &|_| Some(expected.clone()));
    tally.unwrap_or_else(|failure| panic!("{failure}\n{net:?}")).decided == 1
}

/// Checks liveness on nets with `draw`'s transitions. Returns how many were found live, found not live, and
/// left open.
fn check_liveness(draw: impl Fn(&mut Rng) -> Vec<String>) -> [usize; 3] {
    let mut outcomes = [0; 3];
    for seed in seeds(2000) {
        let rng = &mut Rng::with_seed(seed);
        let mut sketch = Sketch::default();
        draw(rng).iter().for_each(|arcs| _ = sketch.transition("t", arcs));
        sketch.net.places.iter_mut().for_each(|place| place.initial = rng.u64(0..=1));
        let Some(graph) = Reference::explore(&sketch.net, 200) else { continue };
        let expected = graph.verdict(&GlobalProperty::Live.of(&Net::Pt(sketch.net.clone())));
        let is_decided = decides(sketch.net, |net| GlobalProperty::Live.of(net), &expected);
        outcomes[if is_decided { usize::from(expected == Verdict::Truth(false)) } else { 2 }] += 1;
    }
    outcomes
}

/// This many distinct places of the first `places`.
fn some_places(rng: &mut Rng, places: usize, count: usize) -> String {
    rng.choose_multiple(0..places, count).iter().map(|place| format!("p{place} ")).collect()
}

/// Clusters of places, each with its own transitions. `widen` may add inputs to those of one cluster.
fn clusters(rng: &mut Rng, widen: impl Fn(&mut Rng, usize) -> Option<String>) -> Vec<String> {
    let sizes: Vec<_> = (0..rng.usize(2..=4)).map(|_| rng.usize(1..=2)).collect();
    let (mut transitions, mut first) = (Vec::new(), 0);
    for (cluster, &size) in sizes.iter().enumerate() {
        let inputs: String = (first..first + size).map(|place| format!("p{place} ")).collect();
        let extra = widen(rng, cluster).unwrap_or_default();
        for _ in 0..rng.usize(1..=2) {
            transitions.push(format!("{inputs} {extra} -> {}", some_places(rng, sizes.iter().sum(), size)));
        }
        first += size;
    }
    transitions
}

#[test]
fn random_nets_get_true_answers() {
    for kind in [QueryKind::Deadlock, QueryKind::Live] {
        let tally = campaign().kinds(&[kind]).nets(1500).run();
        assert!(tally.proofs > 30, "{kind:?}: {tally:?}");
    }
}

#[test]
fn state_machines_are_decided() {
    let step = |rng: &mut Rng| format!("p{} -> p{}", rng.usize(..4), rng.usize(..4));
    let [live, not_live, open] = check_liveness(|rng| (0..rng.usize(1..8)).map(|_| step(rng)).collect());
    assert!(live > 100 && not_live > 100 && open == 0, "{live} {not_live} {open}");
}

#[test]
fn marked_graphs_are_decided() {
    let [live, not_live, open] = check_liveness(|rng| {
        let mut sides = vec![[String::new(), String::new()]; 3];
        for place in 0..rng.usize(2..7) {
            (0..2).for_each(|side| sides[rng.usize(..3)][side] += &format!(" p{place} "));
        }
        sides.iter().map(|sides| sides.join("->")).collect()
    });
    assert!(live > 100 && not_live > 100 && open == 0, "{live} {not_live} {open}");
}

#[test]
fn free_choice_nets_are_decided() {
    let [live, not_live, open] = check_liveness(|rng| clusters(rng, |_, _| None));
    assert!(live > 50 && not_live > 100 && open == 0, "{live} {not_live} {open}");
}

#[test]
fn asymmetric_choice_nets_are_at_most_shown_live() {
    let widen = |rng: &mut Rng, cluster| (cluster > 0 && rng.bool()).then(|| "lock?1".to_owned());
    let [live, _, open] = check_liveness(|rng| clusters(rng, widen));
    assert!(live > 50 && open > 100, "{live} {open}");
    assert!(decides(families::mutex(30).net, |net| GlobalProperty::Live.of(net), &Verdict::Truth(true)));
}

#[test]
fn the_siphon_trap_property_rules_out_deadlock() {
    let deadlock = |_: &Net| Query::Reachable(Condition::Deadlock);
    assert!(decides(families::kanban(1_000_000).net, deadlock, &Verdict::Truth(false)));
    assert!(!decides(families::philosophers(5).net, deadlock, &Verdict::Truth(true)));
}
