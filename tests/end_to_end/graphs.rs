//! `states --graph` and `states --deadlocks`.

use std::fs::read_to_string;

use petrace_kit::random::{self, Rng, seeds};
use petrace_kit::{KarpMiller, Reference, Sketch, families, to_pnml};
use petrace_model::{Marking, NetFeature, Query, Sum, TokenGame};
use serde_json::{Value, json};

use crate::support::{Folder, list};

/// What `states` prints, and the graph that it writes.
fn explore(net: &Sketch, options: &[&str]) -> (i32, Value, Value) {
    let folder = Folder::new().with_net("net.pnml", net);
    let (status, output) = folder.json(&[&["states", "net.pnml", "--graph", "graph.json"], options].concat());
    (status, output, serde_json::from_str(&read_to_string(folder.path("graph.json")).unwrap()).unwrap())
}

/// With the largest count for ω.
fn marking(listed: &Value, net: &Sketch) -> Marking {
    let count = |count: &Value| count.as_str().map_or(0, |digits| digits.parse().unwrap_or(u64::MAX));
    net.names.places.iter().map(|label| count(&listed[&label.id])).collect()
}

#[test]
fn the_graph_and_the_dead_markings_are_the_references() {
    let mut dead_markings = 0;
    for seed in seeds(25) {
        let (net, reference) = random::bounded_net(&mut Rng::with_seed(seed), NetFeature::EVERY_ARC, 200);
        let net = Sketch::from(net);
        let (status, output, graph) = explore(&net, &["--deadlocks"]);
        assert_eq!((status, &graph["kind"], &graph["complete"]), (0, &json!("reachability"), &json!(true)));
        let markings: Vec<_> =
            list(&graph["states"]).iter().map(|state| marking(&state["marking"], &net)).collect();
        assert_eq!(markings, reference.markings);
        let edges = reference.edges.iter().enumerate().flat_map(|(from, edges)| {
            edges.iter().map(move |(transition, to)| json!([from, format!("{transition:?}"), to]))
        });
        assert!(
            list(&graph["edges"]).iter().map(|edge| json!([edge["from"], edge["id"], edge["to"]])).eq(edges)
        );

        let dead: Vec<_> = (0..markings.len()).filter(|&state| reference.edges[state].is_empty()).collect();
        assert_eq!(list(&output["dead_markings"]).len(), dead.len());
        for (listed, state) in list(&output["dead_markings"]).iter().zip(dead) {
            assert_eq!(marking(&listed["trace"]["marking"], &net), markings[state]);
            assert_eq!(firings(&listed["trace"]["steps"]), reference.path_to(state).firing_count());
            dead_markings += 1;
        }
    }
    assert!(dead_markings > 5);
}

fn firings(steps: &Value) -> u64 {
    let times = |step: &Value| step["times"].as_str().unwrap().parse::<u64>().unwrap();
    list(steps).iter().map(|step| times(step) * step.get("steps").map_or(1, firings)).sum()
}

#[test]
fn a_coverability_graph_has_the_references_bounds() {
    let nets = (0..).map(|seed| random::net(&mut Rng::with_seed(seed), &[NetFeature::ReadArcs]));
    let unbounded = nets.filter_map(|net| Some((KarpMiller::build(&net, 300)?, net)));
    let unbounded = unbounded.filter(|(_, net)| Reference::explore(net, 400).is_none());
    for (reference, net) in unbounded.take(seeds(10).count()) {
        let net = Sketch::from(net);
        let (_, _, graph) = explore(&net, &["--time", "10s"]);
        assert_eq!((&graph["kind"], &graph["complete"]), (&json!("coverability"), &json!(true)));
        let markings: Vec<_> =
            list(&graph["states"]).iter().map(|state| marking(&state["marking"], &net)).collect();
        for place in net.net.places.indices() {
            let bound = markings.iter().map(|marking| marking[place]).max().unwrap();
            let bound = if bound == u64::MAX { "unbounded".to_owned() } else { bound.to_string() };
            assert_eq!(bound, reference.verdict(&Query::Bound(Sum::of([place]))).unwrap().to_string());
        }
        let enabled =
            |marking| net.net.transition_ids().filter(|&each| net.net.is_enabled(marking, each)).count();
        assert_eq!(list(&graph["edges"]).len(), markings.iter().map(enabled).sum::<usize>());
    }
}

#[test]
fn a_place_where_more_tokens_change_what_happens_never_becomes_omega() {
    let mut net =
        Sketch::of(&[("capped", 0)], &[("a", "-> capped"), ("b", "low?-2 -> low"), ("c", "-> free")]);
    net.net.places[0].capacity = Some(2);
    let (_, _, graph) = explore(&net, &["--time", "1s"]);
    assert_eq!(list(&graph["states"]).len(), 3 * 3 * 2);
    let last = &list(&graph["states"])[17]["marking"];
    assert_eq!(*last, json!({ "capped": "2", "low": "2", "free": "unbounded" }));

    let emptied = Sketch::of(&[], &[("fill", "-> p"), ("empty", "p! ->")]);
    let (status, _, graph) = explore(&emptied, &["--time", "1s", "--limit", "20"]);
    assert_eq!((status, &graph["kind"], &graph["complete"]), (3, &json!("reachability"), &json!(false)));
}

#[test]
fn a_graph_that_is_cut_says_so_and_shows_no_false_deadlock() {
    let folder = Folder::new().with_net("net.pnml", &families::philosophers(5));
    let run = folder.run(&["states", "net.pnml", "--graph", "graph.aut", "--deadlocks", "--limit", "10"]);
    assert_eq!((run.status, run.stdout.matches("limit of 10 states, which --limit raises").count()), (3, 2));
    let aut = read_to_string(folder.path("graph.aut")).unwrap();
    let sources: std::collections::BTreeSet<_> =
        aut.lines().skip(1).map(|line| line.split(',').next()).collect();
    assert!(aut.starts_with(&format!("des (0, {}, {})\n", aut.lines().count() - 1, sources.len())), "{aut}");
}

#[test]
fn names_stay_text_in_every_format() {
    let pnml = to_pnml(&Sketch::of(&[("p", 1)], &[("t", "p -> q*2")]));
    let pnml = pnml.replace("<text>p<", "<text>\"];\\<").replace("<text>t<", "<text>a\", &amp;lt;<");
    let folder = Folder::new().with("net.pnml", pnml);
    let written = |file| {
        assert_eq!(folder.run(&["states", "net.pnml", "--graph", file]).status, 0);
        read_to_string(folder.path(file)).unwrap()
    };
    let dot = r#"digraph reachability {
  node [shape=box, style=rounded];
  0 [label="\"];\\", penwidth=2];
  1 [label="q = 2", style="rounded,filled"];
  0 -> 1 [label="a\", &amp;lt;"];
}
"#;
    assert_eq!(written("graph.dot"), dot);
    assert_eq!(written("graph.aut"), "des (0, 1, 2)\n(0, \"a', &lt;\", 1)\n");
}

#[test]
fn a_coloured_graph_has_bindings() {
    let folder = Folder::new();
    let (_, output) = folder.json(&["states", "philosophers.pnml", "--graph", "graph.aut"]);
    assert_eq!(
        (&output["graph"]["states"], &output["graph"]["edges"]),
        (&output["states"], &output["edges"])
    );
    assert!(read_to_string(folder.path("graph.aut")).unwrap().contains("(0, \"take_left(x = "));
}

#[test]
fn proper_ends_are_told_from_deadlocks() {
    let net = Sketch::of(&[("a", 1)], &[("good", "a -> done"), ("bad", "a -> lost")]);
    let run = Folder::new().with_net("net.pnml", &net).run(&[
        "states",
        "net.pnml",
        "--deadlocks",
        "--final",
        "done = 1",
    ]);
    let listing =
        "dead marking 1, a proper end:\n    1. good   a -> done\n  This leaves: done\ndead marking 2:\n";
    assert!(run.stdout.contains(listing), "{}", run.stdout);
}

#[test]
fn a_file_that_cannot_be_written_is_an_error_and_loses_nothing() {
    let folder = Folder::new().with("graph.txt", "mine");
    let run = folder.run(&["states", "mutex.pnml", "--graph", "graph.txt"]);
    assert!(run.status == 2 && run.stderr.contains(".dot, .json or .aut"));
    assert_eq!(read_to_string(folder.path("graph.txt")).unwrap(), "mine");
    let (status, output) = folder.json(&["states", "mutex.pnml", "--graph", "nowhere/graph.dot"]);
    assert_eq!((status, &output["states"]), (2, &json!("8")));
}
