//! The engines on reference nets, against a naive interpreter that compares states under every renumbering.
#![cfg(feature = "explicit")]

use crate::harness::{AMPLE_WORK, Tally, always_decides, engine, task, trial, work_for};
use petrace_contract::{Engine, Options, Settings};
use petrace_kit::instances::{Garbage, InstanceGraph, bounded_system, queries};
use petrace_kit::random::{Rng, seeds};
use petrace_model::{Condition, Measure, Net, NetFeature, Query, ReferenceNet};

fn ask(
    engine: &Engine,
    settings: Settings,
    (net, graph): &(ReferenceNet, InstanceGraph),
    mut queries: Vec<Query>,
) -> Tally {
    queries.retain(|query| always_decides(engine.name, query.kind()));
    trial(engine, &task(Net::Reference(net.clone()), queries), settings, &|query| Some(graph.verdict(query)))
        .0
}

#[test]
fn the_counts_are_the_naive_ones_in_every_lossless_store() {
    let search = engine(petrace_explicit::engines(), "search");
    let mut with_garbage = 0;
    for seed in seeds(200) {
        let system = bounded_system(&mut Rng::with_seed(seed), 80);
        with_garbage += usize::from(system.1.has_garbage);
        for store in ["packed", "tree", "delta", "delta-tree"] {
            let options = Options::default().with("store", store);
            let settings = Settings { seed, options, work_limit: Some(AMPLE_WORK), ..Settings::default() };
            ask(&search, settings, &system, Measure::ALL.map(Query::Count).into());
        }
    }
    assert!(with_garbage > 10, "{with_garbage}");
}

#[test]
fn every_engine_that_accepts_references_is_right_on_them() {
    let accepts =
        |engine: &Engine| engine.accepts.contains(&NetFeature::References) && engine.requires.is_empty();
    let engines = petrace_explicit::engines().into_iter().filter(accepts);
    let mut trials: Vec<_> = engines.map(|engine| (engine, Tally::default())).collect();
    assert!(trials.len() >= 5);
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let system = bounded_system(rng, 60);
        for (engine, tally) in &mut trials {
            let work_limit = Some(work_for(engine));
            let settings = Settings { seed, work_limit, wants_traces: seed % 2 == 1, ..Settings::default() };
            *tally += ask(engine, settings, &system, queries(rng, &system.0, engine.questions));
        }
    }
    for (engine, tally) in trials {
        assert!(tally.decided + tally.carried > 30, "{}: {tally:?}", engine.name);
    }
}

#[test]
fn dropping_garbage_loses_no_firing_and_no_deadlock() {
    let mut compared = 0;
    for seed in seeds(200) {
        let (net, dropped) = bounded_system(&mut Rng::with_seed(seed), 40);
        let kept = dropped.has_garbage.then(|| InstanceGraph::explore(&net, 150, Garbage::Kept));
        let Some(kept) = kept.flatten() else { continue };
        let fireable = net.transitions.indices().map(|each| Condition::Fireable(vec![each]));
        for query in fireable.chain([Condition::Deadlock]).map(Query::Reachable) {
            assert_eq!(dropped.verdict(&query), kept.verdict(&query), "seed {seed}: {query:?}");
        }
        compared += 1;
    }
    assert!(compared > 5, "{compared}");
}
