//! Whole races in which temporal formulas are settled by subquestions, against the reference checker.

use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Sketch, to_formula};
use petrace_model::{NetFeature, QueryKind};

use crate::support::{Folder, column};

/// No engine here searches for a temporal formula.
const ONLY_ASK: &str = r#"[[rule]]
name = "only ask"
engines = [
  { engine = "ask" }, { engine = "reduce" }, { engine = "atoms" },
  { engine = "walk" }, { engine = "search" },
]"#;

#[test]
fn subquestions_settle_formulas_rightly_and_are_never_reported() {
    let mut settled_by_asking = 0;
    for seed in seeds(16) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 300);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let net = Sketch::from(net);
        let queries = [QueryKind::Ctl, QueryKind::Ltl].repeat(8).into_iter().map(|kind| draw.query(kind));
        let asked =
            queries.filter_map(|query| Some((to_formula(&query, &net.names)?, graph.verdict(&query))));
        let (formulas, expected): (Vec<_>, Vec<_>) = asked.unzip();

        let folder = Folder::new().with_net("net.pnml", &net).with("net.props", formulas.join("\n"));
        let folder = folder.with("ask.toml", ONLY_ASK);
        let mut arguments = vec!["check", "net.pnml", "--profile", "ask.toml", "--jobs", "2"];
        if seed % 2 == 0 {
            arguments.extend(["--engine", "ask", "--engine", "walk", "--engine", "search"]);
        }
        let (_, output) = folder.json(&arguments);
        let verdicts = column(&output, "verdict");
        assert_eq!(verdicts.len(), expected.len());
        for (verdict, expected) in verdicts.into_iter().zip(expected) {
            assert!(verdict == "unknown" || verdict == expected.to_string(), "seed {seed}: {output:#}");
        }
        settled_by_asking += column(&output, "engine").into_iter().filter(|&engine| engine == "ask").count();
    }
    assert!(settled_by_asking > 30, "{settled_by_asking}");
}

#[test]
fn only_subquestions_can_settle_this() {
    let net = Sketch::of(&[("p", 1)], &[("a", "p -> won"), ("b", "p -> lost")]);
    let folder = Folder::new().with_net("net.pnml", &net);
    let check = ["check", "net.pnml", "-q", "AG (EF won >= 1)", "--engine", "ask"];
    assert_eq!(column(&folder.json(&check).1, "verdict"), ["unknown"]);
    let (_, output) = folder.json(&[&check[..], &["--engine", "search"]].concat());
    assert_eq!((column(&output, "verdict"), column(&output, "engine")), (vec!["false"], vec!["ask"]));
}

#[test]
fn a_formula_that_becomes_reachability_stays_with_the_selected_engine() {
    let net = Sketch::of(&[("p", 2)], &[("a", "p -> q"), ("b", "q*2 -> r"), ("c", "q -> p")]);
    let folder = Folder::new().with_net("net.pnml", &net);
    for (formula, engine) in [("EF (EF (r >= 1 and q >= 1))", "ctl"), ("G (G (r = 0 or q = 0))", "ltl")] {
        let check =
            ["check", "net.pnml", "-q", formula, "--jobs", "1", "--engine", "reduce", "--engine", engine];
        let (_, output) = folder.json(&check);
        assert_eq!(
            column(&output, "verdict"),
            [if engine == "ctl" { "false" } else { "true" }],
            "{output:#}"
        );
    }
}
