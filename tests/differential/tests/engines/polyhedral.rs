#![cfg(feature = "symbolic")]
//! Counting through components, reductions and lattice points against the reference checker.

use std::collections::BTreeMap;

use petrace_contract::{Engine, Finding, Options, Settings, Solo, Stop};
use petrace_kit::random::{self, Rng, seeds};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{
    ArcKind, Claim, Connection, Measure, Net, NetFeature, Place, PlaceId, PtNet, Query, Transition, Verdict,
};

use crate::harness::{Campaign, engine, task};

const MOST_STATES: usize = 1_500;
const RULES: [&str; 8] = [
    "constant places",
    "duplicate places",
    "duplicate transitions",
    "loops",
    "chains",
    "source-sink pairs",
    "shortcuts",
    "implicit places",
];

fn polyhedral() -> Engine {
    engine(petrace_symbolic::engines(), "polyhedral")
}

struct Run {
    /// In the order of [`Measure::ALL`].
    counts: [Option<Verdict>; 5],
    /// What the engine says that it did.
    story: String,
    ending: Result<(), Stop>,
}

fn run_with(engine: Engine, net: &PtNet, options: Options, seed: u64) -> Run {
    let task = task(Net::Pt(net.clone()), Measure::ALL.map(Query::Count));
    let settings = Settings { options, seed, work_limit: Some(1 << 28), ..Settings::default() };
    let Solo { findings, ending } = engine.run_solo(&task, settings);
    let mut run = Run { counts: Default::default(), story: String::new(), ending };
    for finding in findings {
        match finding {
            Finding::Answer(answer) => {
                let Claim::Decided(verdict) = answer.claim else { panic!("half a count") };
                run.counts[answer.question.index()] = Some(verdict);
            }
            Finding::Progress(line) => run.story += &format!("{line}\n"),
            _ => {}
        }
    }
    run
}

fn run(net: &PtNet, method: &str) -> Run {
    run_with(polyhedral(), net, Options::default().with("method", method), 0)
}

/// The story of each net on which all five counts were found. Any count that was found is right.
fn stories(method: &str, nets: u64, mut draw: impl FnMut(&mut Rng) -> PtNet) -> Vec<String> {
    let check = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = std::iter::repeat_with(|| draw(rng))
            .find_map(|net| Reference::explore(&net, MOST_STATES).map(|graph| (net, graph)))?;
        let run = run_with(polyhedral(), &net, Options::default().with("method", method), seed);
        for (measure, count) in Measure::ALL.into_iter().zip(&run.counts) {
            let expected = graph.verdict(&Query::Count(measure));
            let is_right = count.as_ref().map_or(method == "lattice", |count| *count == expected);
            let Run { story, ending, .. } = &run;
            assert!(
                is_right,
                "{measure:?}: {count:?} for {expected}, {ending:?}, seed {seed}\n{story}{net:?}"
            );
        }
        run.counts.iter().all(Option::is_some).then_some(run.story)
    };
    seeds(nets).filter_map(check).collect()
}

/// A random net, grown by the reverse of the rules, and by near misses of them.
fn refined(rng: &mut Rng, features: &[NetFeature]) -> PtNet {
    let PtNet { mut places, transitions, .. } = random::bounded_net(rng, features, 40).0;
    let mut arcs: Vec<Vec<Connection>> = transitions.iter().map(|each| each.connections().to_vec()).collect();
    let step =
        |from, to| vec![Connection::arc(ArcKind::Input, from, 1), Connection::arc(ArcKind::Output, to, 1)];
    for _ in 0..rng.usize(1..=5) {
        let [old, other] = [(); 2].map(|()| PlaceId::new(rng.usize(..places.len())));
        let new = places.push(Place { initial: u64::from(rng.u8(..6) == 0), capacity: None });
        let plain = |arc: &Connection| Connection { take: arc.take, put: arc.put, ..Connection::to(new) };
        match rng.u8(..8) {
            kind @ 0..=3 => {
                for arc in arcs.iter_mut().flatten().filter(|arc| arc.place == old && arc.put == 0) {
                    arc.place = if rng.u8(..4) > 0 { new } else { old };
                }
                arcs.push(step(old, new));
                arcs.extend((kind == 0).then(|| step(new, old)));
            }
            kind @ 4..=6 => {
                let copied = if kind == 4 { vec![old, other] } else { vec![old] };
                places[new].initial += copied.iter().map(|&place| places[place].initial).sum::<u64>();
                for arcs in &mut arcs {
                    let originals =
                        copied.iter().flat_map(|&place| arcs.iter().filter(move |arc| arc.place == place));
                    let copies: Vec<_> = originals.map(plain).collect();
                    arcs.extend(copies);
                }
            }
            _ => {
                places[new].initial = rng.u64(1..=3);
                arcs.push(vec![Connection::arc(ArcKind::Input, new, 1)]);
            }
        }
    }
    let transitions = arcs.into_iter().map(|arcs| Transition::new(arcs).unwrap()).collect();
    with_more_tokens(PtNet { places, transitions, ..PtNet::default() }, rng)
}

/// Often enough tokens that tables give way to polynomials.
fn with_more_tokens(mut net: PtNet, rng: &mut Rng) -> PtNet {
    let factor = [1, 1, 2, 3, 7][rng.usize(..5)];
    net.places.iter_mut().filter(|place| place.capacity.is_none()).for_each(|place| place.initial *= factor);
    net
}

#[test]
fn it_counts_small_nets_whatever_is_known_of_them() {
    let tally = Campaign::new(polyhedral()).option("method", "reductions").complete().nets(600).run();
    assert!(tally.proofs > 600, "{tally:?}");
    assert!(Campaign::new(polyhedral()).run().proofs > 100);
}

#[test]
fn every_rule_keeps_all_five_counts() {
    for features in [&[][..], NetFeature::EVERY_ARC] {
        let stories = stories("reductions", 600, |rng| refined(rng, features));
        let uses = |words: &str| stories.iter().filter(|story| story.contains(words)).count();
        let uses: BTreeMap<_, _> =
            RULES.into_iter().chain(["\n0 of"]).map(|rule| (rule, uses(rule))).collect();
        assert!(uses.values().all(|&nets| nets >= 10), "{uses:?}");
    }
}

#[test]
fn lattice_points_are_the_reachable_markings() {
    let stories = stories("lattice", 600, |rng| match rng.bool() {
        true => with_more_tokens(random::net(rng, &[NetFeature::ReadArcs]), rng),
        false => refined(rng, &[]),
    });
    for part in ["descents", "exclusions", "counters"] {
        let uses =
            |story: &&String| story.matches(part).count() > story.matches(&format!(" 0 {part}")).count();
        assert!(stories.iter().filter(uses).count() >= 40, "{part} in {} nets", stories.len());
    }
}

#[test]
fn identical_components_are_counted_once() {
    let copies = |rng: &mut Rng| {
        let (part, _) = random::bounded_net(rng, NetFeature::EVERY_ARC, 10);
        let mut net = PtNet::default();
        for _ in 0..3 {
            let shift = |arc: &Connection| Connection { place: arc.place + net.places.len(), ..*arc };
            let shifted = |each: &Transition| Transition::new(each.connections().iter().map(shift).collect());
            net.transitions.extend(part.transitions.iter().map(|each| shifted(each).unwrap()));
            net.places.extend(part.places.iter().copied());
        }
        net
    };
    for story in stories("reductions", 100, copies) {
        let numbers: Vec<usize> = story.split(' ').filter_map(|word| word.parse().ok()).collect();
        assert!(numbers[0] >= 3 * numbers[1], "{story}");
    }
}

/// Clients that lock two resources in turn, and may deadlock. One solution of its invariants is unreachable.
fn locking(clients: u64) -> PtNet {
    let steps = [
        "idle a -> one",
        "one b -> two",
        "two -> three a",
        "three a -> four",
        "four -> five b",
        "five -> idle a",
    ];
    Sketch::of(&[("idle", 2 * clients), ("a", clients), ("b", clients)], &steps.map(|step| (step, step))).net
}

#[test]
fn closed_forms_agree_with_diagrams_beyond_enumeration() {
    let saturation = engine(petrace_symbolic::engines(), "saturation");
    for net in [families::kanban(12).net, locking(20)] {
        let expected = run_with(saturation, &net, Options::default(), 0).counts;
        for method in ["reductions", "lattice"] {
            assert_eq!(run(&net, method).counts, expected, "{method}");
        }
    }
}

#[test]
fn the_number_of_tokens_costs_nothing() {
    let kanban = families::kanban(1_000_000).net;
    let (reduced, lattice) = (run(&kanban, "reductions"), run(&kanban, "lattice"));
    assert_eq!((reduced.ending, reduced.counts), (Ok(()), lattice.counts));
    assert_eq!(run(&locking(100_000), "auto").ending, Ok(()));
}

#[test]
fn it_declines_a_net_that_does_not_reduce() {
    let run = run(&families::philosophers(5).net, "auto");
    assert!(matches!(run.ending, Err(Stop::Declined(_))) && run.counts.iter().all(Option::is_none));
}

#[test]
fn it_never_calls_an_unbounded_net_bounded() {
    for seed in seeds(300) {
        let net = random::net(&mut Rng::with_seed(seed), &[]);
        for method in ["reductions", "lattice"] {
            let options = Options::default().with("method", method);
            let settings = Settings { options, work_limit: Some(1 << 15), ..Settings::default() };
            let solo = polyhedral().run_solo(&task(Net::Pt(net.clone()), [Query::Bounded]), settings);
            let answered = solo.findings.iter().any(|finding| matches!(finding, Finding::Answer(_)));
            assert!(!answered || Reference::explore(&net, 100_000).is_some(), "{method}, seed {seed}");
        }
    }
}
