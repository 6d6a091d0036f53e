//! The techniques that give CTL answers on huge and infinite nets, each on its own.
#![cfg(all(feature = "explicit", feature = "symbolic"))]

use std::convert::Infallible;

use crate::harness::{Campaign, Tally, engine, task, trial};
use petrace_contract::{Engine, Options, Settings, Technique};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Reference, Sketch, coloured, families};
use petrace_model::Quantifier::{All, Exists};
use petrace_model::{
    ArcKind, Condition, Connection, Ctl, Net, NetFeature, Place, PtNet, Query, QueryKind, Sum, Tokens,
    Transition, Verdict,
};

/// No formula tells larger counts of the counter apart.
const HIGHEST_THRESHOLD: Tokens = 4;

fn on_the_fly() -> Engine {
    engine(petrace_explicit::engines(), "ctl")
}

fn horizon() -> Engine {
    engine(petrace_symbolic::engines(), "horizon")
}

fn variant(order: &str, stubborn: &str, foresight: &str) -> Options {
    Options::default().with("order", order).with("stubborn", stubborn).with("foresight", foresight)
}

fn uses(tally: &Tally, technique: Technique) -> usize {
    tally.techniques.get(&technique).copied().unwrap_or(0)
}

fn campaign(options: Options, nets: u64) -> Tally {
    let mut campaign = Campaign::new(on_the_fly()).complete().nets(nets);
    campaign.settings.options = options;
    campaign.run()
}

fn check(
    engine: Engine,
    settings: Settings,
    net: Net,
    queries: Vec<Query>,
    expected: &dyn Fn(&Query) -> Verdict,
) -> Tally {
    trial(&engine, &task(net, queries), settings, &|query| Some(expected(query))).0
}

/// Whether the engine finds the formula to have this value.
fn decides(engine: Engine, options: Options, sketch: &Sketch, formula: &Ctl, value: bool) -> bool {
    let settings = Settings { options, work_limit: Some(500_000), ..Settings::default() };
    let queries = vec![Query::Ctl(formula.clone())];
    check(engine, settings, Net::Pt(sketch.net.clone()), queries, &|_| Verdict::Truth(value)).decided == 1
}

fn marked(sketch: &mut Sketch, place: &str, tokens: i128) -> Ctl {
    Ctl::State(sketch.holds(place, tokens))
}

/// A net with a counter that some transitions raise and none reads, questions about it, and a finite graph
/// that is bisimilar as far as they can tell. Also whether the net is unbounded.
fn counting_net(rng: &mut Rng) -> (PtNet, Vec<Query>, Reference, bool) {
    let (mut net, plain) = random::bounded_net(rng, NetFeature::EVERY_ARC, 40);
    let (places, transitions) = (net.places.len(), net.transitions.len());
    let counter = net.places.push(Place::default());
    for transition in net.transitions.iter_mut().filter(|_| rng.bool()) {
        let arcs = [transition.connections(), &[Connection::arc(ArcKind::Output, counter, 1)]].concat();
        *transition = Transition::new(arcs).unwrap();
    }
    let mut graph = Reference { markings: Vec::new(), edges: Vec::new() };
    for count in 0..=HIGHEST_THRESHOLD {
        for (marking, edges) in plain.markings.iter().zip(&plain.edges) {
            graph.markings.push(marking.iter().copied().chain([count]).collect());
            let raised = edges.iter().map(|&(transition, target)| {
                let count = count + Tokens::from(net.transitions[transition].connection(counter).is_some());
                (transition, count.min(HIGHEST_THRESHOLD) as usize * plain.markings.len() + target)
            });
            graph.edges.push(raised.collect());
        }
    }
    let query = |_| {
        let operators = rng.usize(1..=4);
        let formula = Queries { rng: &mut *rng, places, transitions }.ctl(operators);
        let Ok(formula) = formula.try_map_conditions(&mut |condition| {
            let high = Condition::at_least(Sum::of([counter]), rng.u64(1..=HIGHEST_THRESHOLD).into());
            Ok::<_, Infallible>(match rng.u8(..6) {
                0 => Condition::all([condition.clone(), high]),
                1 => Condition::any([condition.clone(), !high]),
                2 => high,
                _ => condition.clone(),
            })
        });
        Query::Ctl(formula)
    };
    let queries = (0..3).map(query).collect();
    let is_unbounded = Reference::explore(&net, 400).is_none();
    (net, queries, graph, is_unbounded)
}

fn on_infinite_nets(engine: Engine, options: Options, nets: u64, work: u64) -> Tally {
    let mut total = Tally::default();
    for seed in seeds(nets) {
        let rng = &mut Rng::with_seed(seed);
        let (net, queries, graph, _) =
            std::iter::repeat_with(|| counting_net(rng)).find(|drawn| drawn.3).unwrap();
        let (options, wants_traces) = (options.clone(), rng.bool());
        let settings =
            Settings { options, seed, wants_traces, work_limit: Some(work), ..Settings::default() };
        total += check(engine, settings, Net::Pt(net), queries, &|query| graph.verdict(query));
    }
    total
}

#[test]
fn stubborn_sets_agree_with_the_reference() {
    let tally = campaign(variant("depth", "always", "never"), 1500);
    assert!(uses(&tally, Technique::StubbornSets) > 300, "{tally:?}");
}

#[test]
fn walks_agree_with_the_reference() {
    let tally = campaign(variant("walk", "never", "never"), 1000);
    assert!(uses(&tally, Technique::RandomWalk) > 200 && tally.illustrations > 100, "{tally:?}");
}

#[test]
fn foresight_agrees_with_the_reference() {
    let tally = campaign(variant("depth", "never", "always"), 1000);
    assert!(uses(&tally, Technique::Topological) > 100, "{tally:?}");
    assert!(uses(&tally, Technique::LinearProgramming) > 100, "{tally:?}");
    campaign(variant("walk", "always", "always"), 300);
}

#[test]
fn each_technique_settles_more_on_infinite_nets() {
    let run = |options| on_infinite_nets(on_the_fly(), options, 150, 20_000);
    let plain = run(variant("depth", "never", "never"));
    let walking = run(variant("walk", "never", "never"));
    assert!(walking.decided > plain.decided && uses(&walking, Technique::Coverability) > 10, "{walking:?}");
    for options in
        [variant("depth", "always", "never"), variant("depth", "never", "always"), Options::default()]
    {
        let tally = run(options.clone());
        assert!(tally.decided > plain.decided, "{options:?}: {tally:?} against {plain:?}");
    }
}

#[test]
fn each_technique_agrees_with_the_unfolding_of_a_coloured_net() {
    for (options, technique) in [
        (variant("walk", "never", "never"), Technique::RandomWalk),
        (variant("walk", "never", "never").with("symmetry", false), Technique::RandomWalk),
        (variant("depth", "never", "always"), Technique::Topological),
        (variant("breadth", "never", "never"), Technique::Symmetries),
    ] {
        let mut total = Tally::default();
        for seed in seeds(150) {
            let rng = &mut Rng::with_seed(seed);
            let (net, reference) = coloured::bounded_net(rng, 200);
            let queries = (0..3).flat_map(|_| coloured::queries(rng, &net, &[QueryKind::Ctl])).collect();
            let settings =
                Settings { options: options.clone(), seed, wants_traces: rng.bool(), ..Settings::default() };
            total +=
                check(on_the_fly(), settings, Net::Coloured(net), queries, &|query| reference.verdict(query));
        }
        assert!(total.decided == total.asked && uses(&total, technique) > 10, "{technique:?}: {total:?}");
    }
}

#[test]
fn stubborn_sets_refute_a_nested_goal_among_countless_interleavings() {
    let mut sketch = families::mutex(2);
    for switch in 0..40 {
        sketch.mark(&format!("off{switch}"), 1);
        sketch.transition(&format!("raise{switch}"), &format!("off{switch} -> on{switch}"));
    }
    let both = Ctl::And(vec![marked(&mut sketch, "critical0", 1), marked(&mut sketch, "critical1", 1)]);
    let formula = Ctl::Next(Exists, Ctl::Finally(Exists, both.into()).into());
    assert!(decides(on_the_fly(), variant("mixed", "sometimes", "never"), &sketch, &formula, false));
    assert!(!decides(on_the_fly(), variant("mixed", "never", "never"), &sketch, &formula, false));
}

#[test]
fn strides_reach_an_empty_siphon_a_billion_firings_away() {
    let transitions = [
        ("burn", "fuel -> ash"),
        ("start", "fuel?1 idle -> busy"),
        ("stop", "busy -> idle"),
        ("tick", "-> time"),
    ];
    let mut sketch = Sketch::of(&[("fuel", 1_000_000_000), ("idle", 1)], &transitions);
    let works = Ctl::Finally(Exists, marked(&mut sketch, "busy", 1).into());
    let formula = Ctl::Globally(All, works.into());
    assert!(decides(on_the_fly(), Options::default(), &sketch, &formula, false));
    assert!(!decides(on_the_fly(), variant("guided", "never", "sometimes"), &sketch, &formula, false));
}

#[test]
fn an_eventuality_is_proved_where_nothing_else_can_go_on_for_ever() {
    let transitions =
        [("try", "job -> trying"), ("fail", "trying budget -> job"), ("finish", "trying -> done")];
    let mut sketch = Sketch::of(&[("job", 1000), ("budget", 1_000_000)], &transitions);
    let formula = Ctl::Finally(All, marked(&mut sketch, "done", 1000).into());
    assert!(decides(on_the_fly(), Options::default(), &sketch, &formula, true));
    assert!(!decides(on_the_fly(), variant("mixed", "sometimes", "never"), &sketch, &formula, true));
}

#[test]
fn a_way_home_settles_what_can_always_be_reached_among_countless_markings() {
    for (mut sketch, place, tokens) in
        [(families::mutex(30), "critical7", 1), (families::kanban(100), "kanban1", 100)]
    {
        let again = Ctl::Finally(Exists, marked(&mut sketch, place, tokens).into());
        let formula = Ctl::Globally(All, again.into());
        assert!(decides(on_the_fly(), Options::default(), &sketch, &formula, true));
        assert!(!decides(on_the_fly(), variant("mixed", "sometimes", "never"), &sketch, &formula, true));
    }
}

#[test]
fn a_loop_pumps_only_while_no_ceiling_stops_it() {
    for (arcs, is_endless) in [("-> heap", true), ("heap?-9 -> heap", false)] {
        let sketch = Sketch::of(&[], &[("grow", arcs)]);
        let formula = Ctl::Globally(Exists, Ctl::State(!Condition::Deadlock).into());
        assert!(decides(on_the_fly(), variant("walk", "never", "never"), &sketch, &formula, is_endless));
    }
}

#[test]
fn a_step_among_many_is_judged_by_the_few_that_matter() {
    let mut sketch = families::mutex(100);
    let [waits, enters] = ["waiting7", "critical7"].map(|place| marked(&mut sketch, place, 1));
    let next = |paths, inner: &Ctl| Ctl::Next(paths, inner.clone().into());
    for (formula, value) in [
        (next(Exists, &waits), true),
        (next(All, &waits), false),
        (next(Exists, &enters), false),
        (next(Exists, &next(Exists, &enters)), true),
    ] {
        assert!(decides(on_the_fly(), Options::default(), &sketch, &formula, value));
    }
}

/// Single steps would take thousands of passes over thousands of values.
#[test]
fn a_long_countdown_is_trimmed_in_one_lap() {
    let mut sketch = Sketch::of(&[("fuel", 3000)], &[("burn", "fuel -> ash")]);
    let formula = Ctl::Finally(All, marked(&mut sketch, "ash", 3000).into());
    let saturation = engine(petrace_symbolic::engines(), "saturation");
    assert!(decides(saturation, Options::default(), &sketch, &formula, true));
}

#[test]
fn partial_diagrams_agree_with_the_reference() {
    for transitions in [1, 64] {
        let campaign = Campaign::new(horizon()).complete().option("transitions", transitions);
        assert!(campaign.option("width", 1).nets(250).run().illustrations > 30);
    }
}

#[test]
fn partial_diagrams_settle_most_formulas_on_infinite_nets() {
    let tally = on_infinite_nets(horizon(), Options::default().with("width", 1), 60, 100_000);
    assert!(2 * tally.decided > tally.asked, "{tally:?}");
}
