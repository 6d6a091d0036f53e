//! The `state-equation` and `atoms` engines.
#![cfg(feature = "equation")]

use crate::harness::{Campaign, Tally, audit, engine, task};
use petrace_contract::{Fact, Finding, Options, Settings, Task};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{KarpMiller, Reference, Sketch, families};
use petrace_model::{
    Condition, GlobalProperty, Net, NetFeature, Query, QueryKind, Sum, Unit, UnitId, Units, Verdict,
};

const REFINEMENTS: [&str; 5] = ["traps", "causality", "integers", "induction", "detours"];

fn campaign() -> Campaign {
    Campaign::new(engine(petrace_equation::engines(), "state-equation"))
}

/// The options that switch off every refinement but this one.
fn only(refinement: &str) -> Options {
    REFINEMENTS.into_iter().fold(Options::default(), |options, each| options.with(each, each == refinement))
}

/// Runs the engine, and audits it against the one verdict expected.
fn solve(task: &Task, options: Options, expected: Verdict) -> Tally {
    let settings = Settings { options, work_limit: Some(5_000_000), ..Settings::default() };
    let findings = campaign().engine.run_solo(task, settings).findings;
    audit(task, &findings, None, &|_| Some(expected.clone())).expect("true findings")
}

/// The refinement decides whether the marking can be covered, and the bare equation does not.
fn check_that_it_takes(refinement: &str, mut sketch: Sketch, marking: &[(&str, i128)], is_covered: bool) {
    let covers = marking.iter().map(|&(name, tokens)| sketch.holds(name, tokens));
    let query = Query::Reachable(Condition::all(covers));
    let task = task(Net::Pt(sketch.net), [query]);
    assert_eq!(solve(&task, only("none"), Verdict::Truth(is_covered)).decided, 0);
    assert_eq!(solve(&task, only(refinement), Verdict::Truth(is_covered)).decided, 1);
}

#[test]
fn each_kind_of_question_is_mostly_decided() {
    use QueryKind::*;
    let percentages = [
        (Reachability, 97),
        (Deadlock, 95),
        (Bound, 92),
        (OneSafe, 97),
        (StableMarking, 95),
        (QuasiLive, 95),
        (Live, 70),
        (Bounded, 85),
        (Count, 30),
    ];
    for (kind, percentage) in percentages {
        let tally = campaign().kinds(&[kind]).run();
        assert!(100 * tally.decided >= percentage * tally.asked, "{kind:?}: {tally:?}");
        assert!(tally.proofs > 0 && tally.facts > 0, "{kind:?}: {tally:?}");
    }
}

#[test]
fn questions_of_all_kinds_share_one_equation() {
    let tally = campaign().nets(600).run();
    assert!(tally.proofs > 300 && tally.witnesses > 300, "{tally:?}");
}

#[test]
fn each_refinement_is_sound_and_decides_more() {
    let decided = |refinement| {
        let mut campaign = campaign().kinds(&[QueryKind::Reachability, QueryKind::Bound]).nets(700);
        campaign.settings.options = only(refinement);
        campaign.run().decided
    };
    let bare = decided("none");
    for refinement in REFINEMENTS {
        assert!(decided(refinement) > bare, "{refinement}");
    }
}

#[test]
fn unbounded_nets_get_no_false_bound() {
    let mut decided = 0;
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let net = random::net(rng, &[NetFeature::ReadArcs]);
        let Some(tree) = KarpMiller::build(&net, 2000).filter(|_| Reference::explore(&net, 300).is_none())
        else {
            continue;
        };
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let queries: Vec<_> = campaign().kinds.iter().map(|&kind| draw.query(kind)).collect();
        let task = task(Net::Pt(net), queries);
        let findings = campaign().engine.run_solo(&task, campaign().settings).findings;
        let tally = audit(&task, &findings, None, &|query| tree.verdict(query));
        decided += tally.unwrap_or_else(|failure| panic!("seed {seed}: {failure}")).decided;
    }
    assert!(decided > 100, "{decided}");
}

#[test]
fn a_trap_shows_mutual_exclusion() {
    let transitions = [
        ("enter1", "idle1 idle2?1 -> busy1"),
        ("enter2", "idle2 idle1?1 -> busy2"),
        ("leave1", "busy1 -> idle1"),
        ("leave2", "busy2 -> idle2"),
    ];
    let sketch = Sketch::of(&[("idle1", 1), ("idle2", 1)], &transitions);
    check_that_it_takes("traps", sketch.clone(), &[("busy1", 1), ("busy2", 1)], false);
    check_that_it_takes("induction", sketch, &[("busy1", 1), ("busy2", 1)], false);
}

#[test]
fn a_read_arc_needs_a_cause() {
    let transitions =
        [("pay", "coin -> key spent"), ("keep", "coin -> saved"), ("open", "door key?1 -> inside")];
    let sketch = Sketch::of(&[("coin", 1), ("door", 1)], &transitions);
    check_that_it_takes("causality", sketch, &[("inside", 1), ("saved", 1)], false);
}

#[test]
fn half_a_firing_is_no_solution() {
    let transitions = [("left", "start -> a*2"), ("right", "start -> b*2")];
    check_that_it_takes("integers", Sketch::of(&[("start", 1)], &transitions), &[("a", 1), ("b", 1)], false);
}

#[test]
fn an_increment_borrows_tokens() {
    let transitions =
        [("lend", "bank -> cash"), ("repay", "cash -> bank"), ("show", "cash?3 ask -> granted")];
    let sketch = Sketch::of(&[("bank", 3), ("ask", 1)], &transitions);
    check_that_it_takes("detours", sketch, &[("granted", 1)], true);
}

#[test]
fn a_bound_of_billions_gets_its_witness() {
    let transitions = [("take", "stock idle -> busy"), ("give", "busy -> idle done")];
    let mut sketch = Sketch::of(&[("stock", 4_000_000_000), ("idle", 1)], &transitions);
    let query = Query::Bound(Sum::of([sketch.place("done")]));
    let tally =
        solve(&task(Net::Pt(sketch.net), [query]), Options::default(), Verdict::number(4_000_000_000_u64));
    assert_eq!(tally.decided, 1);
}

#[test]
fn large_nets_are_decided_without_their_markings() {
    for (sketch, can_deadlock) in
        [(families::philosophers(300), true), (families::mutex(300), false), (families::kanban(1000), false)]
    {
        let net = Net::Pt(sketch.net);
        let cases = [
            (GlobalProperty::QuasiLive.of(&net), true),
            (Query::Reachable(Condition::Deadlock), can_deadlock),
            (Query::Bounded, true),
        ];
        for (query, verdict) in cases {
            let kind = query.kind();
            let tally = solve(&task(net.clone(), [query]), Options::default(), Verdict::Truth(verdict));
            assert_eq!(tally.decided, 1, "{kind:?} with {} places", net.place_count());
        }
    }
}

#[test]
fn unit_safety_counts_only_as_a_fact() {
    let mut sketch = Sketch::of(
        &[("a", 1), ("b", 1), ("c", 1)],
        &[("early", "a b?-1 c?-1 -> d"), ("late", "b a?-1 -> e"), ("drop", "c a?-1 ->")],
    );
    let places = vec![sketch.place("d"), sketch.place("e")];
    let query = Query::Invariant(Condition::at_most(Sum::of(places.clone()), 1));
    let units = vec![Unit { places, subunits: Vec::new() }].into();
    sketch.net.units = Some(Units { units, root: UnitId::new(0), declared_safe: true });
    let mut task = task(Net::Pt(sketch.net), [query]);
    assert_eq!(solve(&task, only("none"), Verdict::Truth(true)).decided, 0);
    task.facts.push(Fact::UnitSafe);
    assert_eq!(solve(&task, only("none"), Verdict::Truth(true)).decided, 1);
}

#[test]
fn constant_atoms_are_folded() {
    let atoms = engine(petrace_equation::engines(), "atoms");
    let tally = Campaign::new(atoms).nets(600).run();
    assert!(tally.carried > 300, "{tally:?}");

    let net = families::mutex(3).net;
    let enabled = Condition::fireable(net.transitions.indices().take(1));
    let formula = |condition| Query::Ctl(petrace_model::Ctl::State(condition));
    let task = task(Net::Pt(net), [formula(Condition::any([Condition::Deadlock, enabled.clone()]))]);
    let findings = atoms.run_solo(&task, Settings::default()).findings;
    let Some(Finding::Derived(derivation)) = findings.last() else { panic!("{findings:?}") };
    assert_eq!(derivation.questions[0].question.query, formula(enabled));
}
