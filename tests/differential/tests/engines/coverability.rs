//! The coverability engine against Karp and Miller's tree, and against the reference checker on bounded nets.
#![cfg(feature = "explicit")]

use crate::harness::{Campaign, Tally, audit, engine, task};
use petrace_contract::{Engine, Evidence, Finding, Options, Settings};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{KarpMiller, Reference, Sketch};
use petrace_model::{Measure, Net, NetFeature, Query, Sum, TokenGame, Trace, Verdict, Witness};

fn coverability() -> Engine {
    engine(petrace_explicit::engines(), "coverability")
}

/// Runs on unbounded nets, asking only what the tree can answer. Also counts the runs of several loops.
fn on_unbounded_nets(method: &str, work: u64) -> (Tally, usize) {
    let (mut total, mut chained) = (Tally::default(), 0);
    for seed in seeds(2000) {
        let rng = &mut Rng::with_seed(seed);
        let net = random::net(rng, &[NetFeature::ReadArcs]);
        let tree = KarpMiller::build(&net, 300);
        let Some(tree) = tree.filter(|tree| tree.verdict(&Query::Bounded) == Some(Verdict::Truth(false)))
        else {
            continue;
        };
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let kinds = coverability().questions.iter().cycle().take(18);
        let queries: Vec<_> =
            kinds.map(|&kind| draw.query(kind)).filter(|query| tree.verdict(query).is_some()).collect();
        let task = task(Net::Pt(net), queries);
        let options = Options::default().with("method", method);
        let settings = Settings {
            options,
            seed,
            wants_traces: rng.bool(),
            work_limit: Some(work),
            ..Settings::default()
        };
        let findings = coverability().run_solo(&task, settings).findings;
        total += audit(&task, &findings, None, &|query| tree.verdict(query))
            .unwrap_or_else(|failure| panic!("{failure}\nseed {seed}: {task:?}"));
        chained += findings.iter().filter(|finding| loops(finding) > 1).count();
    }
    (total, chained)
}

fn witness(finding: &Finding) -> Option<&Witness> {
    let Finding::Answer(answer) = finding else { return None };
    if let Evidence::Witness(witness) = &answer.evidence { Some(witness) } else { None }
}

fn loops(finding: &Finding) -> usize {
    if let Some(Witness::Pump(segments)) = witness(finding) { segments.len() } else { 0 }
}

#[test]
fn the_set_decides_what_the_tree_does() {
    for method in ["set", "both"] {
        let (tally, chained) = on_unbounded_nets(method, 10_000_000);
        assert!(
            tally.asked > 2000 && tally.decided == tally.asked && tally.proofs > 200 && chained > 100,
            "{tally:?}"
        );
    }
}

#[test]
fn walks_alone_find_pumping_runs() {
    let (tally, chained) = on_unbounded_nets("walks", 4_000);
    assert!(tally.decided * 2 > tally.asked && tally.proofs == 0 && chained > 100, "{tally:?}");
}

#[test]
fn answers_and_facts_hold_on_bounded_nets() {
    let tally = Campaign::new(Engine { accepts: &[NetFeature::ReadArcs], ..coverability() })
        .option("method", "set")
        .nets(600)
        .run();
    assert!(tally.proofs > 200 && tally.facts > 200, "{tally:?}");
}

#[test]
fn a_goal_behind_nested_loops_gets_a_real_run() {
    let stages =
        [("a", "on1 -> on1 a"), ("next", "on1 -> on2"), ("b", "on2 a*1000 -> on2 b"), ("c", "b*1000 -> c")];
    let mut sketch = Sketch::of(&[("on1", 1)], &stages);
    let goal = Query::Reachable(sketch.holds("c", 1_000_000));
    let task = task(Net::Pt(sketch.net), [goal, Query::Count(Measure::States)]);
    let findings = coverability().run_solo(&task, Settings::default()).findings;
    assert_eq!(audit(&task, &findings, None, &|_| None).unwrap().witnesses, 2);
    let pump = findings.iter().find(|finding| loops(finding) > 0).and_then(witness).unwrap();
    assert_eq!(task.net.replay(&Query::Bounded, pump).unwrap().growing.len(), 3);
}

#[test]
fn with_inhibitors_resets_and_capacities_only_real_growth_is_found() {
    let (mut bounded, mut pumped) = (0, 0);
    for seed in seeds(1500) {
        let net = random::net(&mut Rng::with_seed(seed), NetFeature::EVERY_ARC);
        if net.is_monotone() {
            continue;
        }
        let graph = Reference::explore(&net, 500);
        let bounds = net.places.indices().map(|place| Query::Bound(Sum::of([place])));
        let task = task(Net::Pt(net.clone()), bounds.chain([Query::Bounded]));
        let settings = Settings { seed, work_limit: Some(3_000), ..Settings::default() };
        let findings = coverability().run_solo(&task, settings).findings;
        audit(&task, &findings, graph.as_ref(), &|query| Some(graph.as_ref()?.verdict(query)))
            .unwrap_or_else(|failure| panic!("{failure}\nseed {seed}: {task:?}"));
        bounded += usize::from(graph.is_some());

        // Written out, with each loop repeated far more often than the next, the run really fills its places.
        for run in findings.iter().filter_map(witness) {
            let Witness::Pump(segments) = run else { panic!("{run:?}") };
            let mut trace = Trace::default();
            for (later, segment) in
                (0..segments.len() as u32).rev().zip(segments).filter(|_| segments.len() <= 3)
            {
                trace.repeat(segment.lead_in.clone(), 1);
                trace.repeat(segment.pumped.clone(), 100 * 10_000_u64.pow(later));
            }
            let mut marking = net.initial_marking();
            trace.replay(&net, &mut marking).unwrap();
            let growing = task.net.replay(&Query::Bounded, run).unwrap().growing;
            assert!(segments.len() > 3 || growing.iter().all(|&place| marking[place] >= 100), "seed {seed}");
            pumped += 1;
        }
    }
    assert!(bounded > 200 && pumped > 100, "{bounded} {pumped}");
}
