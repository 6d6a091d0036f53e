//! The health check on random nets, against the reference checker and the definition of soundness.

use petrace_kit::random::{self, Rng, seeds};
use petrace_kit::{Reference, Sketch};
use petrace_model::{Condition, GlobalProperty, Marking, Net, NetFeature, Query, Sum};
use serde_json::json;

use super::Health;

#[test]
fn every_finding_is_the_references() {
    for seed in seeds(40) {
        let (net, graph) = random::bounded_net(&mut Rng::with_seed(seed), NetFeature::EVERY_ARC, 300);
        // With a declared end that never comes, no marking counts as a workflow's.
        let health = Health::of(&net.clone().into(), "final false", &[]);
        if health.get("bounded")["assumptions"] != json!([]) {
            continue;
        }
        let global = |property: GlobalProperty| property.of(&Net::Pt(net.clone()));
        let queries = [
            ("no_deadlock", Query::Invariant(!Condition::Deadlock)),
            ("bounded", Query::Bounded),
            ("quasi_live", global(GlobalProperty::QuasiLive)),
            ("live", global(GlobalProperty::Live)),
            ("reversible", Query::Reversible),
        ];
        for (name, query) in queries {
            assert_eq!(
                health.get(name)["verdict"],
                graph.verdict(&query).to_string(),
                "seed {seed}: {:#}",
                health.output
            );
        }
        let dead = net
            .transitions
            .indices()
            .filter(|&each| !graph.satisfying(&Condition::fireable([each])).contains(&true));
        let named = health.get("quasi_live")["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|node| node["id"].as_str().unwrap());
        assert!(named.eq(dead.map(|each| format!("{each:?}"))), "seed {seed}");
        for place in net.places.indices() {
            let bound = graph.verdict(&Query::Bound(Sum::of([place])));
            assert_eq!(
                health.get("bounds")["bounds"][format!("{place:?}")],
                bound.to_string(),
                "seed {seed}"
            );
        }
    }
}

/// By van der Aalst's definition.
fn is_sound(net: &Sketch) -> bool {
    let Some(graph) = Reference::explore(&net.net, 2000) else { return false };
    let is_end = |marking: &Marking| marking.raw[1] == 1 && marking.iter().sum::<u64>() == 1;
    let mut can_end: Vec<bool> = graph.markings.iter().map(is_end).collect();
    while let Some(state) = (0..can_end.len())
        .find(|&state| !can_end[state] && graph.edges[state].iter().any(|edge| can_end[edge.1]))
    {
        can_end[state] = true;
    }
    !can_end.contains(&false)
        && graph.markings.iter().all(|marking| marking.raw[1] == 0 || is_end(marking))
        && net.net.transitions.indices().all(|each| graph.edges.iter().flatten().any(|edge| edge.0 == each))
}

#[test]
fn soundness_is_that_of_the_definition() {
    let mut seen = [0, 0];
    for seed in seeds(30) {
        let net = random::workflow(&mut Rng::with_seed(seed));
        let (health, sound) = (Health::of(&net, "", &[]), is_sound(&net));
        assert_eq!(
            (&health.get("sound")["verdict"], health.status),
            (&json!(sound.to_string()), i32::from(!sound)),
            "seed {seed}"
        );
        seen[usize::from(sound)] += 1;
    }
    assert!(seen[0] >= 5 && seen[1] >= 5, "{seen:?}");
}
