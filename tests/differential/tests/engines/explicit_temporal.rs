//! The explicit CTL, LTL, liveness and reversibility procedures.
#![cfg(feature = "explicit")]

use crate::harness::{Campaign, audit, task};
use petrace_contract::{Engine, Evidence, Finding, Options, Settings, Solo, Stop, Task};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::Quantifier::{All, Exists};
use petrace_model::{
    Condition, Ctl, Fairness, FairnessKind, GlobalProperty, Ltl, Net, NetFeature, PtNet, Query, QueryKind,
    TransitionId, Verdict, Witness,
};

fn engine(name: &str) -> Engine {
    crate::harness::engine(petrace_explicit::engines(), name)
}

fn infinitely_often(condition: Condition) -> Ltl {
    Ltl::Globally(Ltl::Finally(Ltl::State(condition).into()).into())
}

/// Runs an engine, and audits its answers against the verdict expected of each query.
fn run(name: &str, net: &PtNet, cases: &[(Query, bool)], settings: Settings) -> (Solo, usize) {
    let task = task(Net::Pt(net.clone()), cases.iter().map(|case| case.0.clone()));
    let solo = engine(name).run_solo(&task, Settings { work_limit: Some(3_000_000), ..settings });
    let expected =
        |query: &Query| cases.iter().find(|case| case.0 == *query).map(|case| Verdict::Truth(case.1));
    let decided = audit(&task, &solo.findings, None, &expected).unwrap().decided;
    (solo, decided)
}

fn decides(name: &str, net: &PtNet, cases: &[(Query, bool)]) -> usize {
    run(name, net, cases, Settings::default()).1
}

/// Without what lets `ctl` refute a goal among infinitely many markings.
fn by_search_alone() -> Settings {
    let options = Options::default().with("stubborn", "never").with("foresight", "never");
    Settings { options, ..Settings::default() }
}

/// Graphs too large for one turn, some with long chains that run against the order of discovery.
fn larger_net(rng: &mut Rng) -> (PtNet, Reference) {
    let shuttle =
        [("there", "a -> b"), ("back", "b -> a"), ("on", "a*30 off -> a*30 on"), ("out", "on b*40 ->")];
    loop {
        let net = match rng.u8(..8) {
            0 => Sketch::of(&[("a", rng.u64(30..60)), ("off", 1)], &shuttle[..rng.usize(2..=4)]).net,
            1 => families::philosophers(rng.usize(4..=5)).net,
            2 => families::mutex(5).net,
            _ => random::net(rng, NetFeature::EVERY_ARC),
        };
        if let Some(graph) = Reference::explore(&net, 600).filter(|graph| graph.markings.len() > 30) {
            return (net, graph);
        }
    }
}

#[test]
fn ctl_on_the_fly_agrees_with_the_reference_in_every_order() {
    for order in ["mixed", "breadth", "depth", "random", "guided"] {
        let campaign = Campaign::new(engine("ctl")).complete().option("order", order);
        assert!(campaign.clone().nets(600).run().illustrations > 100);
        campaign.nets(200).run_on(larger_net);
    }
}

#[test]
fn labelling_agrees_with_the_reference() {
    let campaign = Campaign::new(engine("label")).complete();
    assert!(campaign.clone().nets(1000).run().illustrations > 200);
    campaign.kinds(&[QueryKind::Ctl]).nets(500).run_on(larger_net);
}

#[test]
fn terminal_components_agree_with_the_reference() {
    for shuffle in [false, true] {
        let tally = Campaign::new(engine("components")).complete().option("shuffle", shuffle).nets(600).run();
        assert!(tally.illustrations > 100 && tally.proofs > 2 * tally.illustrations);
    }
}

#[test]
fn ltl_agrees_with_the_reference_with_and_without_fairness() {
    for (kind, restarts) in
        [(QueryKind::Ltl, 0), (QueryKind::Ltl, 8), (QueryKind::FairLtl, 0), (QueryKind::FairLtl, 8)]
    {
        let campaign = Campaign::new(engine("ltl")).complete().kinds(&[kind]).option("restarts", restarts);
        let mut tally = campaign.clone().nets(500).run();
        tally += campaign.nets(80).run_on(larger_net);
        assert!(tally.witnesses > 300 && tally.proofs > 300);
        assert!(tally.illustrations * 50 < tally.witnesses, "nearly every refutation convinces the referee");
    }
}

#[test]
fn random_lassos_refute_nearly_every_false_formula() {
    let (mut violated, mut refuted) = (0, 0);
    for seed in seeds(1000) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 300);
        let query = Queries { rng, places: net.places.len(), transitions: net.transitions.len() }
            .query(QueryKind::Ltl);
        let is_violated = graph.verdict(&query) == Verdict::Truth(false);
        let task = task(Net::Pt(net), [query]);
        let solo =
            engine("lasso").run_solo(&task, Settings { seed, work_limit: Some(8000), ..Settings::default() });
        let tally = audit(&task, &solo.findings, Some(&graph), &|query| Some(graph.verdict(query))).unwrap();
        violated += usize::from(is_violated);
        refuted += usize::from(is_violated) * tally.decided;
    }
    assert!(violated > 300 && refuted * 100 >= violated * 99, "{refuted} of {violated}");
}

#[test]
fn random_lassos_close_cycles_among_countless_markings() {
    let mut sketch = families::mutex(200);
    let starves = Query::Ltl(infinitely_often(sketch.holds("critical7", 1)), Vec::new());
    let settles = Ltl::Not(infinitely_often(sketch.holds("critical9", 1)).into());
    assert_eq!(
        decides("lasso", &sketch.net, &[(starves, false), (Query::Ltl(settles, Vec::new()), false)]),
        2
    );
}

#[test]
fn random_lassos_prepare_for_what_is_read_some_steps_later() {
    let mut sketch = families::mutex(200);
    let all_wait = Condition::all([3, 50, 120].map(|each| sketch.holds(&format!("waiting{each}"), 1)));
    let not_so_soon = (0..3).fold(Ltl::State(!all_wait), |formula, _| Ltl::Next(formula.into()));
    assert_eq!(decides("lasso", &sketch.net, &[(Query::Ltl(not_so_soon, Vec::new()), false)]), 1);
}

#[test]
fn plans_lead_both_logics_to_a_marking_that_chance_would_never_find() {
    let mut sketch = families::mutex(60);
    let waiting: Vec<_> = (0..60).map(|each| sketch.holds(&format!("waiting{each}"), 1)).collect();
    let alternate =
        waiting.into_iter().enumerate().map(|(each, waits)| if each % 2 == 0 { waits } else { !waits });
    let pattern = Condition::all(alternate);
    let never = Ltl::Globally(Ltl::State(!pattern.clone()).into());
    assert_eq!(decides("lasso", &sketch.net, &[(Query::Ltl(never, Vec::new()), false)]), 1);

    let cases =
        [(Query::Ctl(Ctl::Finally(Exists, Ctl::Next(Exists, Ctl::State(pattern).into()).into())), true)];
    for (order, decided) in [("guided", 1), ("random", 0)] {
        let settings = Settings {
            options: Options::default().with("order", order).with("stubborn", "never"),
            ..Settings::default()
        };
        assert_eq!(run("ctl", &sketch.net, &cases, settings).1, decided);
    }
}

#[test]
fn a_walk_finds_its_way_home_among_thousands_of_enabled_transitions() {
    let mut sketch = Sketch::default();
    for (ring, station) in (0..300).flat_map(|ring| (0..12).map(move |station| (ring, station))) {
        let here = format!("ring{ring}at{station}");
        sketch.mark(&here, 1000);
        sketch.transition(&format!("from_{here}"), &format!("{here} -> ring{ring}at{}", (station + 1) % 12));
    }
    let halts = Query::Ltl(Ltl::Finally(Ltl::State(Condition::Deadlock).into()), Vec::new());
    let task = task(Net::Pt(sketch.net), [halts]);
    let solo = engine("lasso").run_solo(&task, Settings { work_limit: Some(50_000), ..Settings::default() });
    assert_eq!(audit(&task, &solo.findings, None, &|_| Some(Verdict::Truth(false))).unwrap().witnesses, 1);
}

#[test]
fn weak_fairness_does_not_prevent_starvation_but_strong_fairness_does() {
    let mut sketch = families::mutex(3);
    let enters = infinitely_often(sketch.holds("critical0", 1));
    let under = |kind| {
        let each = sketch.net.transitions.indices().map(|each| Fairness { kind, transitions: vec![each] });
        Query::Ltl(enters.clone(), each.collect())
    };
    let cases = [(under(FairnessKind::Weak), false), (under(FairnessKind::Strong), true)];
    assert_eq!(decides("ltl", &sketch.net, &cases), 2);
}

#[test]
fn a_fair_cycle_may_hide_within_an_unfair_component() {
    let transitions = [
        ("tempt", "a -> b"),
        ("resist", "b -> a"),
        ("yield", "b -> c"),
        ("away", "a -> d"),
        ("home", "d -> a"),
    ];
    let mut sketch = Sketch::of(&[("b", 1)], &transitions);
    let yields = Ltl::Finally(Ltl::State(sketch.holds("c", 1)).into());
    let strong = |each| Fairness { kind: FairnessKind::Strong, transitions: vec![TransitionId::new(each)] };
    let cases = [
        (Query::Ltl(yields.clone(), vec![strong(2)]), false),
        (Query::Ltl(yields, vec![strong(2), strong(0)]), true),
    ];
    assert_eq!(decides("ltl", &sketch.net, &cases), 2);
}

#[test]
fn an_endless_ctl_search_hides_neither_another_formula_nor_another_operand() {
    let mut sketch = families::unbounded_buffer();
    let endless = Ctl::Finally(Exists, Ctl::State(sketch.holds("ready", 2)).into());
    let fills = Ctl::Finally(Exists, Ctl::State(sketch.holds("buffer", 50)).into());
    let deeper = Ctl::Globally(Exists, fills.clone().into());
    let cases = [
        (Query::Ctl(endless.clone()), false),
        (Query::Ctl(Ctl::Or(vec![endless.clone(), deeper])), true),
        (Query::Ctl(Ctl::Globally(All, Ctl::Or(vec![endless, Ctl::Not(fills.into())]).into())), false),
        (Query::Ctl(Ctl::Finally(All, Ctl::State(sketch.holds("buffer", 3)).into())), false),
    ];
    assert_eq!(run("ctl", &sketch.net, &cases, by_search_alone()).1, 2);
    assert_eq!(decides("ctl", &sketch.net, &cases), 4);
}

#[test]
fn an_infinite_graph_still_yields_cycles_and_terminal_components() {
    let mut sketch = families::unbounded_buffer();
    let full = infinitely_often(sketch.holds("buffer", 3));
    let all = sketch
        .net
        .transitions
        .indices()
        .map(|each| Fairness { kind: FairnessKind::Strong, transitions: vec![each] });
    let cases = [(Query::Ltl(full.clone(), Vec::new()), false), (Query::Ltl(full, all.collect()), false)];
    assert_eq!(decides("ltl", &sketch.net, &cases), 2);

    sketch.transition("retire", "ready -> ");
    let live = GlobalProperty::Live.of(&Net::Pt(sketch.net.clone()));
    assert_eq!(decides("components", &sketch.net, &[(live, false), (Query::Reversible, false)]), 2);
}

#[test]
fn a_search_that_fills_the_memory_gives_up_and_leaves_the_others_their_answers() {
    let mut sketch = families::unbounded_buffer();
    let (never, soon) = (sketch.holds("ready", 2), sketch.holds("buffer", 5));
    let ctl = |goal: &Condition| Query::Ctl(Ctl::Finally(Exists, Ctl::State(goal.clone()).into()));
    let ltl = |goal: &Condition| Query::Ltl(Ltl::Globally(Ltl::State(!goal.clone()).into()), Vec::new());
    for (name, cases, decided) in [
        ("ctl", vec![(ctl(&never), false), (ctl(&soon), true)], 1),
        ("ltl", vec![(ltl(&never), true), (ltl(&soon), false)], 1),
        ("label", vec![(ctl(&never), false)], 0),
        ("components", vec![(Query::Reversible, true)], 0),
    ] {
        let (solo, found) = run(name, &sketch.net, &cases, Settings { memory: 1 << 19, ..by_search_alone() });
        assert_eq!((solo.ending, found), (Err(Stop::OutOfMemory), decided), "{name}");
    }
}

#[test]
fn ctl_verdicts_come_with_the_run_that_shows_them() {
    let mut sketch = families::mutex(3);
    let critical = Ctl::State(sketch.holds("critical1", 1));
    let avoids = Ctl::Globally(Exists, Ctl::Not(critical.clone().into()).into());
    let nested = Ctl::Until(
        Exists,
        Ctl::Not(critical.clone().into()).into(),
        Ctl::And(vec![critical.clone(), Ctl::Next(Exists, avoids.into())]).into(),
    );
    let task: Task = task(Net::Pt(sketch.net), [Ctl::Finally(All, critical.into()), nested].map(Query::Ctl));
    for name in ["ctl", "label"] {
        let mut shown = 0;
        for finding in engine(name).run_solo(&task, Settings::default()).findings {
            let Finding::Answer(answer) = finding else { continue };
            let Evidence::Proof(_, Some(lasso @ Witness::Lasso { .. })) = &answer.evidence else {
                panic!("{answer:?}")
            };
            let replayed = task.net.replay(&task.questions[answer.question.index()].query, lasso).unwrap();
            assert_eq!(replayed.shows, Some(answer.claim));
            shown += 1;
        }
        assert_eq!(shown, 2);
    }
}
