//! The explicit search against the reference checker.
#![cfg(feature = "explicit")]

use crate::harness::{Campaign, engine, task};
use petrace_contract::{Engine, Finding, Options, Settings, Stop, Technique};
use petrace_kit::{Sketch, families};
use petrace_model::{Claim, Condition, Measure, Net, Query, QueryKind, Sum};

/// What stubborn sets can serve.
const REDUCIBLE: [QueryKind; 6] = [
    QueryKind::Reachability,
    QueryKind::Deadlock,
    QueryKind::Bound,
    QueryKind::OneSafe,
    QueryKind::StableMarking,
    QueryKind::QuasiLive,
];

fn search() -> Engine {
    engine(petrace_explicit::engines(), "search")
}

fn decided(sketch: Sketch, queries: Vec<Query>, settings: Settings) -> (Vec<Claim>, Result<(), Stop>) {
    let solo = search().run_solo(&task(Net::Pt(sketch.net), queries), settings);
    let mut answers: Vec<_> = (solo.findings.into_iter())
        .filter_map(|finding| match finding {
            Finding::Answer(answer) if matches!(answer.claim, Claim::Decided(_)) => Some(answer),
            _ => None,
        })
        .collect();
    answers.sort_by_key(|answer| answer.question);
    (answers.into_iter().map(|answer| answer.claim).collect(), solo.ending)
}

#[test]
fn every_order_decides_everything_without_stubborn_sets() {
    let kinds = [&REDUCIBLE[..], &[QueryKind::Bounded, QueryKind::Count]].concat();
    for order in ["depth-first", "breadth-first", "best-first"] {
        let tally = Campaign::new(search())
            .kinds(&kinds)
            .option("order", order)
            .option("stubborn", false)
            .complete()
            .run();
        assert!(tally.witnesses > 50 && tally.proofs > 50 && tally.facts > 50, "{tally:?}");
        assert!(!tally.techniques.contains_key(&Technique::StubbornSets));
    }
}

#[test]
fn stubborn_sets_preserve_each_kind_of_question() {
    for kind in REDUCIBLE {
        let tally = Campaign::new(search()).kinds(&[kind]).nets(1000).complete().run();
        assert!(tally.techniques[&Technique::StubbornSets] > 10, "{kind:?}: {tally:?}");
    }
}

#[test]
fn stubborn_sets_hold_in_every_order_and_for_goals_in_turn() {
    let kinds = [&REDUCIBLE[..], &[QueryKind::Bounded, QueryKind::Count]].concat();
    for order in ["depth-first", "breadth-first", "best-first"] {
        for goals in ["together", "in-turn"] {
            let campaign =
                Campaign::new(search()).kinds(&kinds).option("order", order).option("goals", goals);
            assert!(campaign.complete().run().techniques[&Technique::StubbornSets] > 10);
        }
    }
}

#[test]
fn a_deadlock_refutes_liveness_and_reversibility() {
    let tally = Campaign::new(search()).kinds(&[QueryKind::Live, QueryKind::Reversible]).run();
    assert!(tally.witnesses > 50, "{tally:?}");
}

#[test]
fn goals_in_turn_are_proved_where_together_they_need_too_many_states() {
    let mut sketch = Sketch::default();
    let mut queries = Vec::new();
    for process in 0..40 {
        let places = [sketch.mark(&format!("a{process}"), 1), sketch.place(&format!("b{process}"))];
        sketch.transition("there", &format!("a{process} -> b{process}"));
        sketch.transition("back", &format!("b{process} -> a{process}"));
        queries.push(Query::Reachable(Condition::all(
            places.map(|place| Condition::at_least(Sum::of([place]), 1)),
        )));
    }
    let options = Options::default().with("goals", "in-turn");
    let (claims, _) =
        decided(sketch, queries, Settings { options, work_limit: Some(100_000), ..Settings::default() });
    assert_eq!(claims, vec![Claim::truth(false); 40]);
}

#[test]
fn long_codes_and_wide_counts_are_stored_without_loss() {
    let mut sketch = Sketch::of(&[("p0", 1), ("fuel", 40)], &[("burn", "fuel -> heap*100000000000000000")]);
    (0..400).for_each(|step| _ = sketch.transition("step", &format!("p{step} -> p{}", step + 1)));
    let (claims, _) = decided(sketch, Measure::ALL.map(Query::Count).to_vec(), Settings::default());
    let most = 4_000_000_000_000_000_000_u64;
    assert_eq!(claims, [41 * 401, 40 * 401 + 41 * 400, 1, most, most + 1].map(Claim::number));
}

#[test]
fn it_gives_up_when_memory_or_counts_run_out() {
    let states = || vec![Query::Count(Measure::States)];
    let cramped = Settings { memory: 1 << 16, ..Settings::default() };
    assert_eq!(decided(families::unbounded_buffer(), states(), cramped), (vec![], Err(Stop::OutOfMemory)));
    let flood = Sketch::of(&[], &[("pour", "-> sea*9223372036854775807")]);
    assert_eq!(decided(flood, states(), Settings::default()), (vec![], Err(Stop::Overflow)));
}
