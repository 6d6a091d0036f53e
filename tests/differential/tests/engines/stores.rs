//! Every store under every procedure: against the reference checker, across a change of store, and with tables
//! that are far too small.
#![cfg(feature = "explicit")]

use crate::direct;
use crate::harness::{
    AMPLE_WORK, Campaign, EXHAUSTIVE, Tally, always_decides, engine, settings, task, trial,
};
use petrace_contract::{Engine, Finding, Options, Settings, Stop, Task};
use petrace_formats::{Reader, Source};
use petrace_kit::random::{Queries, Rng, seeds};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{Claim, Condition, Measure, Net, PlaceId, Query, QueryKind, Sum, Verdict};

/// Each with a depth. Short chains make for many anchors, and long ones for many changes of predecessor.
const TIGHT: [(&str, u64); 4] = [("tree", 0), ("delta", 2), ("delta", 16), ("delta-tree", 3)];
const LOSSY: [&str; 2] = ["bit-state", "compaction"];

fn explicit(name: &str) -> Engine {
    engine(petrace_explicit::engines(), name)
}

/// The kinds of question that the engine always decides.
fn decided_by(name: &str) -> Vec<QueryKind> {
    explicit(name).questions.iter().copied().filter(|&kind| always_decides(name, kind)).collect()
}

#[test]
fn lossless_stores_decide_everything_on_place_transition_nets() {
    for name in EXHAUSTIVE {
        for (store, depth) in TIGHT {
            let campaign = Campaign::new(explicit(name)).option("store", store).option("depth", depth);
            let tally = campaign.kinds(&decided_by(name)).nets(60).complete().run();
            assert!(tally.decided > 60, "{name}, {store}: {tally:?}");
        }
    }
}

#[test]
fn lossless_stores_decide_everything_on_coloured_nets() {
    for name in EXHAUSTIVE {
        for (store, depth) in TIGHT {
            let options = Options::default()
                .with("store", store)
                .with("depth", depth)
                .with("symmetry", store == "tree");
            let keeps = if name == "search" { direct::is_decided_by_search } else { |_: &Query| true };
            let tally = direct::campaign(name, settings(options, AMPLE_WORK), 25, keeps);
            assert!(tally.decided > 25, "{name}, {store}: {tally:?}");
        }
    }
}

fn sorting_office(senders: u32, desks: u32) -> Net {
    let parameters = vec![("SENDERS".into(), senders.to_string()), ("DESKS".into(), desks.to_string())];
    let source = Source::from_text("office.lna", families::SORTING_OFFICE);
    Net::clone(&Reader { parameters, ..Reader::default() }.read(&source).unwrap().net)
}

/// What the engine decides with the packed store, which must be everything.
fn packed_verdicts(name: &str, task: &Task) -> impl Fn(&Query) -> Option<Verdict> + use<> {
    let options = Options::default().with("store", "packed");
    let solo = explicit(name).run_solo(task, settings(options, AMPLE_WORK));
    let verdict_on = |question: &petrace_model::Question| {
        let verdict = solo.findings.iter().find_map(|finding| match finding {
            Finding::Answer(answer) if answer.question == question.id => match &answer.claim {
                Claim::Decided(verdict) => Some(verdict.clone()),
                _ => None,
            },
            _ => None,
        });
        (question.query.clone(), verdict.unwrap_or_else(|| panic!("{name}: {:?}", solo.ending)))
    };
    let verdicts: Vec<_> = task.questions.iter().map(verdict_on).collect();
    move |query| verdicts.iter().find(|each| each.0 == *query).map(|each| each.1.clone())
}

#[test]
fn every_store_agrees_with_the_packed_one_on_a_net_with_data() {
    use QueryKind::{Bound, Count, Ctl, Deadlock, Ltl, Reachability, Reversible};
    let mut lossy = Tally::default();
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let net = sorting_office(rng.u32(2..=3), rng.u32(2..=3));
        let mut draw = Queries { rng, places: net.place_count(), transitions: net.transition_count() };
        for (name, kinds) in [
            ("search", [Count, Count, Reachability]),
            ("search", [Deadlock, Bound, Reachability]),
            ("ctl", [Ctl; 3]),
            ("ltl", [Ltl; 3]),
            ("label", [Reversible, Ctl, Ctl]),
        ] {
            let task = task(net.clone(), kinds.map(|kind| draw.query(kind)));
            let expected = &packed_verdicts(name, &task);
            let run =
                |options| judge(name, &task, Settings { options, seed, ..Settings::default() }, expected).0;
            for (store, depth) in TIGHT {
                let tally = run(Options::default().with("store", store).with("depth", depth));
                assert_eq!(tally.decided, 3, "{name}, {store} with seed {seed}");
            }
            for store in LOSSY.into_iter().filter(|_| name == "search") {
                lossy += run(Options::default().with("store", store).with("table", 4096_u64));
            }
        }
    }
    assert_only_witnesses(&lossy);
}

/// It cannot fire on codes, so the store has to borrow its cursor.
#[test]
fn lossless_stores_serve_a_search_modulo_symmetries() {
    let net = families::philosophers(6).net;
    let graph = Reference::explore(&net, 1_000).unwrap();
    let everywhere = Sum::of(net.places.indices());
    let task = task(Net::Pt(net), [Query::Bound(everywhere), Query::Reachable(Condition::Deadlock)]);
    for (store, depth) in TIGHT {
        let options = Options::default().with("store", store).with("depth", depth);
        let settings = Settings { options, ..Settings::default() };
        let (tally, _) = judge("symmetric-search", &task, settings, &|query| Some(graph.verdict(query)));
        assert_eq!(tally.decided, 2, "{store}");
    }
}

fn judge(
    name: &str,
    task: &Task,
    settings: Settings,
    expected: &dyn Fn(&Query) -> Option<Verdict>,
) -> (Tally, Result<(), Stop>) {
    trial(&explicit(name), task, settings, expected)
}

/// Runs with ever less memory until the automatic choice gives up. Returns at how many of these budgets it
/// decided all, where the packed store could not.
fn budgets_won(name: &str, task: &Task, most: usize, expected: &dyn Fn(&Query) -> Option<Verdict>) -> usize {
    let decides = |store: &str, memory| {
        let options = Options::default().with("store", store).with("stubborn", false).with("symmetry", false);
        let (tally, _) = judge(name, task, Settings { options, memory, ..Settings::default() }, expected);
        tally.decided == tally.asked
    };
    let budgets = std::iter::successors(Some(most), |memory| Some(memory * 4 / 5));
    budgets.take_while(|&memory| decides("auto", memory)).filter(|&memory| !decides("packed", memory)).count()
}

/// Ten switches, each of which moves huge numbers of tokens. With `shared` gauges they all do so in the same
/// places, and no two markings have a part in common.
fn switches(rng: &mut Rng, shared: bool) -> Sketch {
    let mut sketch = Sketch::default();
    for switch in 0..10 {
        let gauges = if shared { 0..24 } else { 3 * switch..3 * switch + 3 };
        let load: String = gauges.map(|gauge| format!(" gauge{gauge}*{}", rng.u64(1..1 << 58))).collect();
        sketch.mark(&format!("off{switch}"), 1);
        sketch.transition("on", &format!("off{switch} -> on{switch}{load}"));
        sketch.transition("off", &format!("on{switch}{load} -> off{switch}"));
    }
    sketch
}

#[test]
fn a_change_of_store_keeps_the_answers_and_finishes_where_the_packed_store_cannot() {
    for seed in seeds(2) {
        let rng = &mut Rng::with_seed(seed);
        let net = switches(rng, seed % 2 == 0).net;
        let graph = Reference::explore(&net, 1 << 10).unwrap();
        let all = Sum::of(net.places.indices());
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let searched = [Query::Count(Measure::States), Query::Count(Measure::Edges), Query::Bound(all)];
        let labelled = [Query::Reversible, draw.query(QueryKind::Ctl), draw.query(QueryKind::Ctl)];
        for (name, queries) in [("search", searched), ("label", labelled)] {
            let verdicts = queries.clone().map(|query| (graph.verdict(&query), query));
            let expected =
                |query: &Query| verdicts.iter().find(|each| each.1 == *query).map(|each| each.0.clone());
            let task = task(Net::Pt(net.clone()), queries);
            assert!(budgets_won(name, &task, 300_000, &expected) > 0, "{name} with seed {seed}");
        }
    }
}

#[test]
fn a_change_of_store_keeps_the_count_of_a_coloured_net() {
    let task = task(Net::Coloured(direct::padded_drain(11, 12)), [Query::Count(Measure::States)]);
    assert!(budgets_won("search", &task, 200_000, &|_| Some(Verdict::number(1 << 11))) > 0);
}

#[test]
fn a_change_of_store_keeps_the_count_of_a_net_with_data() {
    let task = task(sorting_office(4, 3), [Query::Count(Measure::States), Query::Count(Measure::Edges)]);
    assert!(budgets_won("search", &task, 3_500_000, &packed_verdicts("search", &task)) > 0);
}

fn assert_only_witnesses(tally: &Tally) {
    assert!(tally.witnesses > 0 && tally.proofs == 0 && tally.facts == 0, "{tally:?}");
}

#[test]
fn lossy_stores_only_find_witnesses_however_small_their_tables() {
    for store in LOSSY {
        let found = [(8_u64, "depth-first"), (1 << 16, "breadth-first")].map(|(table, order)| {
            let campaign = Campaign::new(explicit("search")).option("store", store);
            let campaign = campaign.option("table", table).option("order", order);
            let options = campaign.settings.options.clone();
            let mut tally = campaign.run();
            tally += direct::campaign("search", settings(options, 100_000), 40, |_| true);
            assert_only_witnesses(&tally);
            tally.decided
        });
        assert!(found[0] <= found[1] && (store == "bit-state" || found[0] < found[1]), "{store}: {found:?}");
    }
}

fn hint(ending: Result<(), Stop>) -> String {
    ending.unwrap_err().to_string()
}

#[test]
fn a_lossy_search_that_finds_nothing_estimates_its_coverage() {
    let task = task(Net::Pt(families::mutex(9).net), [Query::Reachable(Condition::Deadlock)]);
    let hint_with = |store: &str, table: u64| {
        let options = Options::default().with("store", store).with("table", table);
        let (tally, ending) = judge("search", &task, Settings { options, ..Settings::default() }, &|_| None);
        assert_eq!(tally.decided, 0);
        hint(ending)
    };
    for store in LOSSY {
        assert!(hint_with(store, 1 << 20).contains("saw 2816 markings, an estimated 99.99%"));
    }
    assert!(hint_with("compaction", 1 << 10).contains("saw 224 markings, an unknown share"));

    let cramped = hint_with("bit-state", 1 << 10);
    let numbers: Vec<f64> = cramped.split([' ', '%']).filter_map(|word| word.parse().ok()).collect();
    let (seen, estimate) = (100.0 * numbers[0] / 2816.0, numbers[1]);
    assert!(seen < 99.0 && (estimate - seen).abs() < 3.0, "{cramped}");
}

#[test]
fn a_lossy_search_starts_again_when_its_table_is_crowded() {
    let task = task(Net::Pt(families::counter(18).net), [Query::Count(Measure::States)]);
    let options = Options::default().with("store", "compaction").with("table", 8_u64 << 20);
    let (_, ending) = judge("search", &task, Settings { options, ..Settings::default() }, &|_| None);
    assert!(hint(ending).contains("saw 262144 markings, an estimated 99.99%"));
}

#[test]
fn bit_state_hashing_is_the_last_resort() {
    let sketch = families::counter(16);
    let impossible = Query::Reachable(Condition::at_least(Sum::of([PlaceId::new(0)]), 2));
    let options = Options::default().with("stubborn", false);
    let settings = Settings { options, memory: 200_000, ..Settings::default() };
    let task = task(Net::Pt(sketch.net), [impossible]);
    let (tally, ending) = judge("search", &task, settings.clone(), &|_| Some(Verdict::Truth(false)));
    assert_eq!(tally.decided, 0);
    assert!(
        hint(ending).starts_with("it ran out of memory, and then bit-state hashing, which proves nothing")
    );

    // Breadth first, the deadlock is among the last markings to be found.
    let task = self::task(Net::Pt(families::philosophers(10).net), [Query::Reachable(Condition::Deadlock)]);
    for (store, witnesses) in [("packed", 0), ("auto", 1)] {
        let options = settings.options.clone().with("order", "breadth-first").with("store", store);
        let settings = Settings { options, ..settings.clone() };
        assert_eq!(judge("search", &task, settings, &|_| Some(Verdict::Truth(true))).0.witnesses, witnesses);
    }
}
