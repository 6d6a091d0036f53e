//! The data in the report. What the page does with it is tested in a browser: see tests/browser.

use petrace_formats::{Model, Source, read_properties};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Sketch, to_formula};
use petrace_model::{Condition, Ctl, Net, NetFeature, Quantifier, Query, QueryKind};
use serde_json::Value;

use crate::support::Folder;

fn report_on(folder: &Folder, arguments: &[&str]) -> Value {
    folder.json(&[&["check", "--report", "report.html"], arguments].concat());
    let page = std::fs::read_to_string(folder.path("report.html")).unwrap();
    let data = page.split_once("id=\"data\">").unwrap().1.split_once('<').unwrap().0;
    serde_json::from_str::<Value>(data).unwrap()["nets"][0].take()
}

fn as_ctl(query: Query) -> Ctl {
    match query {
        Query::Reachable(goal) => Ctl::Finally(Quantifier::Exists, Ctl::State(goal).into()),
        Query::Invariant(always) => Ctl::Globally(Quantifier::All, Ctl::State(always).into()),
        Query::Ctl(formula) => formula,
        other => panic!("{other:?} is not CTL"),
    }
}

/// Each subformula is read back from the text that the reader sees, so this holds the text to its colours too.
#[test]
fn every_subformula_colours_the_markings_that_the_reference_finds() {
    let (mut shades_checked, mut nets_with_deadlocks) = (0, 0);
    for seed in seeds(25) {
        let rng = &mut Rng::with_seed(seed);
        let (net, reference) = random::bounded_net(rng, NetFeature::EVERY_ARC, 40);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let kinds = [QueryKind::Reachability, QueryKind::Ltl, QueryKind::Ctl, QueryKind::Ctl, QueryKind::Ctl];
        let sketch = Sketch::from(net);
        let formulas = kinds.map(|kind| to_formula(&draw.query(kind), &sketch.names).unwrap());
        let folder = Folder::new().with_net("net.pnml", &sketch).with("net.props", formulas.join("\n"));
        let report = report_on(&folder, &["net.pnml"]);
        let [health, properties @ ..] = &report["graph"]["colourings"].as_array().unwrap()[..] else {
            panic!()
        };

        let model = Model::new(Net::Pt(sketch.net), sketch.names);
        let bits = |formula: &Ctl| -> String {
            reference.ctl(formula).into_iter().map(|holds| if holds { '1' } else { '0' }).collect()
        };
        assert_eq!(health["shades"][0]["holds"], bits(&Ctl::State(Condition::Deadlock)));
        assert_eq!(properties.len(), formulas.len());
        for shade in properties.iter().flat_map(|each| each["shades"].as_array().unwrap()) {
            let Some(text) = shade["text"].as_str().filter(|text| !text.contains('…')) else { continue };
            let read = read_properties(&[Source::from_text("shade", text)], &model);
            let query = read.unwrap_or_else(|error| panic!("{error}")).properties.remove(0).query;
            assert_eq!(shade["holds"], bits(&as_ctl(query)), "seed {seed}: {text}");
            shades_checked += 1;
        }
        nets_with_deadlocks += usize::from(reference.edges.iter().any(Vec::is_empty));
    }
    assert!(shades_checked > 300 && nets_with_deadlocks > 2, "{shades_checked}, {nets_with_deadlocks}");
}

#[test]
fn formulas_are_shown_as_people_write_them() {
    let formulas = [
        "AG (lock = 1 or critical1 + 2*critical2 ≥ 1)",
        "EF (idle1 = 0 and idle2 ≠ 0 and lock + 1 ≤ waiting1)",
        "(EX deadlock) or (A (true U fireable(ask1, ask2)))",
    ];
    let report =
        report_on(&Folder::new().with("own.props", formulas.join("\n")), &["mutex.pnml", "own.props"]);
    for finding in report["findings"].as_array().unwrap() {
        assert_eq!(finding["formula"], finding["name"]);
    }
}

#[test]
fn a_marking_of_many_colours_keeps_its_totals_in_a_small_page() {
    let folder = Folder::new();
    let five = std::fs::read_to_string(folder.path("philosophers.pnml")).unwrap();
    let more: String =
        (5..3000).map(|seat| format!("<feconstant id='more{seat}' name='s{seat}'/>")).collect();
    let folder =
        folder.with("many.pnml", five.replace("</cyclicenumeration>", &(more + "</cyclicenumeration>")));
    for question in ["-qEF has_left >= 2", "-qtrue"] {
        let report = report_on(&folder, &["many.pnml", question, "--time", "20s"]);
        let counts = report["initial"].as_array().unwrap().iter().map(|entry| entry[1].as_str().unwrap());
        assert_eq!(counts.map(|count| count.parse::<u64>().unwrap()).sum::<u64>(), 6000);
        assert!(report["cells"].as_array().unwrap().len() < 100);
    }
}
