//! The whole race against the reference checker: readers, simplifiers, engines, referee and report.

use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Sketch, to_formula};
use petrace_model::{NetFeature, Query, QueryKind};

use crate::support::{Folder, column};

/// By default one diagram answers all about a tiny net. Here most answers come from chains of derived tasks.
pub const SIMPLIFY_FIRST: &str = r#"[[rule]]
name = "simplify first"
engines = [
  { engine = "reduce", share = 100, options = { each = true, linear = 1 } },
  { engine = "atoms", share = 50 },
  { engine = "walk" }, { engine = "state-equation" }, { engine = "search" }, { engine = "pdr" },
  { engine = "lasso" }, { engine = "ctl" }, { engine = "ltl" },
]"#;

/// A folder with `net.pnml` and `net.props`, and the reference's verdicts on `q0`, `q1` and so on.
pub fn draw_problem(rng: &mut Rng, features: &[NetFeature]) -> (Folder, Vec<String>) {
    let (net, graph) = random::bounded_net(rng, features, 300);
    let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
    let kinds =
        [QueryKind::Reachability, QueryKind::Deadlock, QueryKind::Bound, QueryKind::Ctl, QueryKind::Ltl];
    let queries: Vec<Query> = kinds.repeat(2).into_iter().map(|kind| draw.query(kind)).collect();

    let net = Sketch::from(net);
    let asked = queries
        .iter()
        .filter_map(|query| Some((to_formula(query, &net.names)?, graph.verdict(query).to_string())));
    let (formulas, expected): (Vec<String>, Vec<String>) = asked.unzip();
    let named = formulas.iter().enumerate().map(|(index, formula)| format!("q{index}: {formula}\n"));
    (Folder::new().with_net("net.pnml", &net).with("net.props", named.collect::<String>()), expected)
}

#[test]
fn every_verdict_is_the_references() {
    for seed in seeds(150) {
        let (folder, expected) = draw_problem(&mut Rng::with_seed(seed), NetFeature::EVERY_ARC);
        let folder = folder.with("simplify-first.toml", SIMPLIFY_FIRST);
        let (profile, jobs) =
            [("simplify-first.toml", "1"), ("simplify-first.toml", "4"), ("default", "2")][seed as usize % 3];
        let (_, output) = folder.json(&[
            "check",
            "net.pnml",
            "--profile",
            profile,
            "--jobs",
            jobs,
            "--seed",
            &seed.to_string(),
        ]);
        assert_eq!(column(&output, "verdict"), expected, "seed {seed}: {output:#}");
    }
}
