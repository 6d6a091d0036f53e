//! The decision-diagram engines against the reference checker.
#![cfg(feature = "symbolic")]

mod digits;
mod hierarchy;

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::{Campaign, audit, engine, task};
use petrace_contract::{Engine, Finding, OptionKind, Options, Settings, Solo, Stop};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{
    ClassId, Condition, Measure, Net, NetFeature, Origin, PlaceId, PtNet, Query, QueryKind, Sum, Unit,
    UnitId, Units,
};

fn saturation() -> Engine {
    engine(petrace_symbolic::engines(), "saturation")
}

/// Random nets are so small that they would fit in a level or two, so here each place gets its own.
fn campaign(kinds: &[QueryKind]) -> Campaign {
    Campaign::new(saturation()).complete().kinds(kinds).option("width", 1).option("grouping", "none")
}

fn count(net: Sketch, measures: &[Measure], settings: Settings) -> Solo {
    saturation().run_solo(&task(Net::Pt(net.net), measures.iter().copied().map(Query::Count)), settings)
}

fn claims(solo: Solo) -> BTreeMap<usize, String> {
    let claim = |finding| match finding {
        Finding::Answer(answer) => Some((answer.question.index(), answer.claim.to_string())),
        _ => None,
    };
    solo.findings.into_iter().filter_map(claim).collect()
}

/// All five measures in their order, with nothing for one that is left open.
fn counts(net: Sketch, settings: Settings) -> Vec<String> {
    counts_by(saturation(), net, settings)
}

fn counts_by(engine: Engine, net: Sketch, settings: Settings) -> Vec<String> {
    let mut claims =
        claims(engine.run_solo(&task(Net::Pt(net.net), Measure::ALL.map(Query::Count)), settings));
    (0..Measure::ALL.len()).map(|measure| claims.remove(&measure).unwrap_or_default()).collect()
}

/// Units and colours that have nothing to do with the net's behaviour, as a hint may not.
fn with_random_hints(rng: &mut Rng, mut net: PtNet) -> PtNet {
    let mut units = vec![Unit::default(); 4];
    units[0].subunits = (1..4).map(UnitId::new).collect();
    net.places.indices().for_each(|place| units[rng.usize(..4)].places.push(place));
    net.units = Some(Units { units: units.into(), root: UnitId::new(0), declared_safe: rng.bool() });
    let origin = |_| Origin {
        place: PlaceId::new(rng.usize(..3)),
        colour: (0..rng.usize(..3)).map(|_| (ClassId::new(rng.usize(..2)), rng.u64(..3))).collect(),
    };
    net.origins = Some(net.places.indices().map(origin).collect());
    net
}

#[test]
fn counts_are_exact() {
    assert!(campaign(&[QueryKind::Count]).nets(600).run().facts > 600);
}

#[test]
fn reachability_and_bounds_come_with_traces() {
    let tally = campaign(&[QueryKind::Reachability, QueryKind::Deadlock, QueryKind::Bound]).nets(600).run();
    assert!(tally.witnesses > 100 && tally.illustrations > 100, "{tally:?}");
}

#[test]
fn global_properties_are_decided() {
    use QueryKind::{Bounded, Live, OneSafe, QuasiLive, Reversible, StableMarking};
    let tally = campaign(&[OneSafe, StableMarking, QuasiLive, Live, Reversible, Bounded]).nets(900).run();
    assert!(tally.witnesses > 10 && tally.illustrations > 10, "{tally:?}");
}

#[test]
fn liveness_looks_into_every_terminal_component() {
    // Two tokens are lost for good, to either side. Only the left side keeps `both` alive.
    let sides = [("left", "choice -> left"), ("right", "choice -> right")];
    let loops =
        [("stay_left", "left -> left"), ("stay_right", "right -> right"), ("both", "left*2 -> left*2")];
    let net = Sketch::of(&[("choice", 2)], &[&sides[..], &loops[..]].concat()).net;
    let graph = Reference::explore(&net, 100).unwrap();
    let group = |members: &[usize]| Query::Live(vec![members.iter().map(|&each| each.into()).collect()]);
    let task = task(Net::Pt(net), [&[2, 3][..], &[3, 4], &[2], &[3], &[4], &[0, 1]].map(group));
    let solo = saturation().run_solo(&task, Settings::default());
    let tally = audit(&task, &solo.findings, Some(&graph), &|query| Some(graph.verdict(query))).unwrap();
    assert_eq!((tally.decided, tally.illustrations), (6, 4));
}

#[test]
fn ctl_is_decided_and_illustrated() {
    assert!(campaign(&[QueryKind::Ctl]).nets(1500).run().illustrations > 300);
}

#[test]
fn ltl_is_decided_with_counterexamples() {
    assert!(campaign(&[QueryKind::Ltl]).nets(800).run().witnesses > 200);
}

#[test]
fn fair_ltl_is_decided_with_fair_counterexamples() {
    assert!(campaign(&[QueryKind::FairLtl]).nets(800).run().witnesses > 200);
}

#[test]
fn every_order_gives_the_same_answers() {
    let option = saturation().options.iter().find(|option| option.name == "order").unwrap();
    let OptionKind::Choice(orders) = option.kind else { panic!("not a choice") };
    for &order in orders {
        for (grouping, width) in [("units", 1), ("invariants", 1), ("none", 1), ("none", 16), ("auto", 256)] {
            let campaign = campaign(&QueryKind::ALL)
                .option("order", order)
                .option("grouping", grouping)
                .option("width", width);
            let hinted = |rng: &mut Rng| {
                let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 300);
                (with_random_hints(rng, net), graph)
            };
            campaign.clone().nets(30).run_on(hinted);
            campaign.kinds(&[QueryKind::Count]).nets(20).run_on(hinted);
        }
    }
}

/// These memories are too small for the garbage, and barely hold the rest.
#[test]
fn answers_survive_garbage_collection() {
    let net = families::kanban(5).net;
    let options = Options::default().with("order", "file").with("width", 1);
    let (mut compared, mut asked) = (0, 0);
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let kinds = [
            QueryKind::Ctl,
            QueryKind::Ctl,
            QueryKind::Ltl,
            QueryKind::Reachability,
            QueryKind::Reversible,
            QueryKind::Count,
        ];
        let task = task(Net::Pt(net.clone()), kinds.map(|kind| draw.query(kind)));
        let claims = |memory| {
            let settings = Settings {
                options: options.clone(),
                memory,
                wants_traces: false,
                work_limit: Some(1 << 21),
                seed,
                ..Settings::default()
            };
            claims(saturation().run_solo(&task, settings))
        };
        let roomy = claims(1 << 30);
        for memory in [64 << 10, 128 << 10, 256 << 10] {
            asked += roomy.len();
            for (question, claim) in claims(memory).into_iter().filter(|each| roomy.contains_key(&each.0)) {
                assert_eq!(claim, roomy[&question], "seed {seed} in {memory} bytes");
                compared += 1;
            }
        }
    }
    assert!(compared * 2 > asked, "{compared} of {asked}");
}

#[test]
fn counts_outgrow_machine_words() {
    let expected = [
        "147808829414345923316083210206383297601",
        "9196993830225968561889621968397182961840",
        "2",
        "1",
        "160",
    ];
    assert_eq!(counts(families::philosophers(80), Settings::default()), expected);
}

#[test]
fn a_small_memory_gives_the_same_counts() {
    for memory in [1 << 30, 1 << 20] {
        let options = Options::default().with("order", "file").with("width", 1);
        let counts = counts(families::kanban(20), Settings { options, memory, ..Settings::default() });
        assert_eq!(counts, ["805422366595", "11011894620034", "0", "20", "80"]);
    }
}

#[test]
fn values_found_before_the_memory_runs_out_stand() {
    let net = families::kanban(8).net;
    let task = task(Net::Pt(net), Measure::ALL.map(Query::Count));
    let roomy = claims(saturation().run_solo(&task, Settings::default()));
    let mut outcomes = BTreeSet::new();
    for memory in std::iter::successors(Some(1 << 13), |memory| Some(memory + memory / 16)).take(80) {
        let solo = saturation().run_solo(&task, Settings { memory, ..Settings::default() });
        let (ending, found) = (solo.ending.clone(), claims(solo));
        assert!(found.iter().all(|(measure, claim)| *claim == roomy[measure]), "in {memory} bytes");
        assert_eq!(ending == Err(Stop::OutOfMemory), found.len() < roomy.len(), "in {memory} bytes");
        outcomes.insert((!found.is_empty(), found.len() == roomy.len()));
    }
    assert_eq!(outcomes, BTreeSet::from([(false, false), (true, false), (true, true)]));
}

/// With the flags where the file has them, a level would have to remember every process.
#[test]
fn a_flag_that_mirrors_a_process_needs_no_variable() {
    let mut net = Sketch::default();
    let mut units = vec![Unit { subunits: (1..=30).map(UnitId::new).collect(), ..Unit::default() }];
    for process in 0..30 {
        let places = ["idle", "busy", "done"].map(|state| net.place(&format!("{state}{process}")));
        units.push(Unit { places: places.to_vec(), ..Unit::default() });
    }
    for process in 0..30 {
        net.mark(&format!("idle{process}"), 1);
        net.transition("begin", &format!("idle{process} -> busy{process} flag{process}"));
        net.transition("end", &format!("busy{process} -> done{process}"));
        net.transition("rest", &format!("done{process} flag{process} -> idle{process}"));
    }
    net.net.units = Some(Units { units: units.into(), root: UnitId::new(0), declared_safe: true });
    let states = |grouping: &str| {
        let options = Options::default().with("order", "file").with("grouping", grouping);
        counts(net.clone(), Settings { options, work_limit: Some(100_000), ..Settings::default() }).remove(0)
    };
    assert_eq!([states("none"), states("units")], [String::new(), 3u64.pow(30).to_string()]);
}

#[test]
fn token_counts_use_all_64_bits() {
    let net = Sketch::of(
        &[("a", u64::MAX), ("c", u64::MAX)],
        &[("move", "a*9223372036854775807 -> b*9223372036854775807")],
    );
    assert_eq!(
        counts(net, Settings::default()),
        ["3", "2", "1", "18446744073709551615", "36893488147419103230"]
    );
}

#[test]
fn an_overflow_gives_up_only_if_it_can_happen() {
    let net = |fuel| Sketch::of(&[("full", u64::MAX), ("fuel", fuel)], &[("add", "fuel*2 -> full")]);
    assert_eq!(counts(net(1), Settings::default())[0], "1");
    assert_eq!(count(net(2), &[Measure::States], Settings::default()).ending, Err(Stop::Overflow));
}

#[test]
fn an_unbounded_net_ends_at_the_memory_limit() {
    let settings = Settings { memory: 1 << 20, ..Settings::default() };
    let solo = count(families::unbounded_buffer(), &[Measure::States], settings);
    assert_eq!(solo.ending, Err(Stop::OutOfMemory));
    assert!(solo.findings.iter().all(|finding| matches!(finding, Finding::Progress(_))));
}

#[test]
fn a_net_without_places_has_one_marking() {
    let net = Sketch::of(&[], &[("one", "->"), ("two", "->")]);
    assert_eq!(counts(net, Settings::default()), ["1", "2", "0", "0", "0"]);
}

/// The engine's limit on the number of places rests on this.
#[test]
fn a_level_takes_less_than_a_kilobyte_of_stack() {
    const LEVELS: usize = 5000;
    let mut net = Sketch::default();
    let places: Vec<_> = (0..LEVELS).map(|index| format!("p{index}")).collect();
    places.iter().for_each(|name| _ = net.mark(name, 1));
    net.transition("empty", &format!("{} -> taken", places.join(" ")));
    net.transition("fill", &format!("taken -> {}", places.join(" ")));
    let few = Condition::at_most(Sum::of(net.net.places.indices()), 1);
    let queries =
        Measure::ALL.map(Query::Count).into_iter().chain([Query::Reversible, Query::Reachable(few)]);
    let task = task(Net::Pt(net.net), queries);
    let options = Options::default().with("order", "file").with("grouping", "none").with("width", 1);
    let run = move || {
        let solo = saturation().run_solo(&task, Settings { options, ..Settings::default() });
        let graph = Reference::explore(task.pt_net().unwrap(), 2).unwrap();
        audit(&task, &solo.findings, None, &|query| Some(graph.verdict(query))).unwrap().decided
    };
    let thread = std::thread::Builder::new().stack_size(LEVELS << 10).spawn(run).unwrap();
    assert_eq!(thread.join().unwrap(), 7);
}

#[test]
fn a_poor_order_in_the_file_is_not_fatal() {
    let mut net = Sketch::default();
    for kind in ["think", "fork", "has_left", "eat"] {
        (0..40).for_each(|seat| _ = net.place(&format!("{kind}{seat}")));
    }
    for (seat, next) in (0..40).map(|seat| (seat, (seat + 1) % 40)) {
        net.mark(&format!("think{seat}"), 1);
        net.mark(&format!("fork{seat}"), 1);
        net.transition("take", &format!("think{seat} fork{seat} -> has_left{seat}"));
        net.transition("eat", &format!("has_left{seat} fork{next} -> eat{seat}"));
        net.transition("rest", &format!("eat{seat} -> think{seat} fork{seat} fork{next}"));
    }
    let deadlocks = |order: &str| {
        let options = Options::default().with("order", order);
        counts(net.clone(), Settings { options, work_limit: Some(500_000), ..Settings::default() }).remove(2)
    };
    assert_eq!([deadlocks("file"), deadlocks("auto")], ["", "1"]);
}
