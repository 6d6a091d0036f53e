//! Traces and proofs: short, the same on every run, and in the user's words.

use itertools::Itertools;
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Sketch, families, to_formula};
use petrace_model::{NetFeature, QueryKind, Step};
use serde_json::{Value, json};

use crate::support::{Folder, column};

/// With repeats written out.
fn firings(steps: &Value) -> Vec<String> {
    let step = |step: &Value| {
        let round = step["id"].as_str().map_or_else(|| firings(&step["steps"]), |id| vec![id.to_owned()]);
        vec![round; step["times"].as_str().unwrap().parse().unwrap()].concat()
    };
    steps.as_array().unwrap().iter().flat_map(step).collect()
}

#[test]
fn whichever_engine_wins_the_trace_is_the_same_and_to_a_goal_the_first_shortest() {
    let mut traces = [0, 0];
    for seed in seeds(25) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 300);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let kinds =
            [QueryKind::Reachability, QueryKind::Deadlock, QueryKind::Bound, QueryKind::Ctl, QueryKind::Ltl];
        let net = Sketch::from(net);
        let queries = kinds.repeat(2).into_iter().map(|kind| draw.query(kind));
        let (formulas, queries): (Vec<_>, Vec<_>) =
            queries.filter_map(|query| Some((to_formula(&query, &net.names)?, query))).unzip();
        let folder = Folder::new().with_net("net.pnml", &net).with("net.props", formulas.join("\n"));
        let [explicit, symbolic] = ["explicit", "symbolic"].map(|family| {
            folder.json(&["check", "net.pnml", "--stable", "--traces", "3", "--engine", family]).1
        });
        assert_eq!(explicit, symbolic, "seed {seed}");

        for (query, result) in queries.iter().zip(explicit["results"].as_array().unwrap()) {
            let Some((goal, _)) = query.goal() else {
                traces[0] += usize::from(result.get("trace").is_some());
                continue;
            };
            let shortest = graph
                .satisfying(&goal)
                .iter()
                .position(|&meets| meets)
                .map(|state| graph.path_to(state).steps);
            let id = |step: &Step| {
                if let Step::Fire(firing) = step { format!("{:?}", firing.transition) } else { panic!() }
            };
            let shown = result.get("trace").map(|trace| firings(&trace["steps"]));
            assert_eq!(shown, shortest.map(|steps| steps.iter().map(id).collect()), "seed {seed}");
            traces[1] += usize::from(shown.is_some());
        }
    }
    assert!(traces[0] > 20 && traces[1] > 20, "{traces:?}");
}

#[test]
fn fifty_stable_runs_print_the_same_bytes() {
    let formulas = [
        "-q",
        "G F ann_idle = 1",
        "-q",
        "AG EF ann_idle = 1",
        "-q",
        "bound(printer)",
        "-q",
        "AG printer <= 1",
    ];
    let folder = Folder::new();
    let run = |seed: u64| {
        let (seed, jobs) = (seed.to_string(), (1 + seed % 3).to_string());
        folder
            .run(
                &[
                    &["check", "two-locks.pnml", "--health", "--stable", "--seed", &seed, "--jobs", &jobs],
                    &formulas[..],
                ]
                .concat(),
            )
            .stdout
    };
    let outputs = (0..50).map(run).unique().collect_vec();
    assert!(outputs.len() == 1 && outputs[0].contains("ann_takes_scanner"), "{}", outputs.join("\n"));
}

#[test]
fn several_traces_differ() {
    let all = |net: &Sketch, wanted: &str| {
        let (_, output) = Folder::new().with_net("net.pnml", net).json(&[
            "check",
            "net.pnml",
            "-q",
            "AG !deadlock",
            "--traces",
            wanted,
        ]);
        let result = &output["results"][0];
        let traces = result["other_traces"].as_array().unwrap().iter().chain([&result["trace"]]);
        let runs = traces.clone().map(|trace| firings(&trace["steps"])).unique().count();
        (runs, traces.map(|trace| trace["marking"].to_string()).unique().count())
    };
    assert_eq!(all(&families::philosophers(3), "2"), (2, 2), "different deadlocks come first");
    assert_eq!(all(&families::philosophers(3), "4"), (4, 2), "then other routes");
    assert_eq!(all(&families::philosophers(12), "3").0, 3, "then, in a large space, walks");
}

#[test]
fn repeats_are_folded() {
    let net = Sketch::of(
        &[("idle", 1), ("jobs", 5)],
        &[("take", "idle jobs -> busy"), ("finish", "busy -> idle done")],
    );
    let (_, output) =
        Folder::new().with_net("net.pnml", &net).json(&["check", "net.pnml", "-q", "AG done < 5"]);
    let steps = output["results"][0]["trace"]["steps"].as_array().unwrap();
    assert_eq!(
        (steps.len(), &steps[0]["times"], firings(&steps[0]["steps"]).join(" ")),
        (1, &json!("5"), "take finish".to_owned())
    );
}

#[test]
fn a_proof_is_its_invariant_in_the_users_names() {
    let (_, output) = Folder::new().json(&["check", "mutex.pnml", "-q", "AG critical1 + critical2 <= 1"]);
    assert_eq!(
        output["results"][0]["explanation"],
        json!(["Because lock, critical1 and critical2 always hold one token between them."])
    );
}

#[test]
fn a_fair_lasso_is_fair() {
    let folder = Folder::new().with("fair.props", "weak fair ask1\nG F critical1 = 1");
    let (_, output) = folder.json(&["check", "mutex.pnml", "fair.props"]);
    let trace = &output["results"][0]["trace"];
    assert_eq!(firings(&trace["steps"]), ["ask1", "ask2", "enter2", "leave2"]);
    assert_eq!(trace["loop_start"], 1);
}

#[test]
fn an_unknown_says_what_to_try() {
    let folder = Folder::new().with_net("counter.pnml", &families::counter(60));
    let (status, output) = folder.json(&["check", "counter.pnml", "--engine", "search", "--time", "300ms"]);
    assert_eq!((status, column(&output, "severity")[0]), (3, "undecided"));
    assert!(output["results"][0]["explanation"][0].as_str().unwrap().contains("--time"));
}
