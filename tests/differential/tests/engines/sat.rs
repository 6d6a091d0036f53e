#![cfg(feature = "sat")]
//! The SAT family against the reference checker.

use crate::harness::{Campaign, audit, engine, task};
use petrace_contract::Settings;
use petrace_kit::random::{self, Rng};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{Condition, Net, NetFeature, PtNet, Query, QueryKind, Sum, Verdict};

fn campaign(name: &str) -> Campaign {
    Campaign::new(engine(petrace_sat::engines(), name))
}

/// Every arc kind, and few enough tokens for the encoding.
fn small_net(rng: &mut Rng) -> (PtNet, Reference) {
    let mut nets = std::iter::repeat_with(|| random::bounded_net(rng, NetFeature::EVERY_ARC, 200));
    nets.find(|(_, graph)| graph.markings.iter().flatten().all(|&tokens| tokens <= 12)).unwrap()
}

fn decides(name: &str, net: Sketch, query: Query, verdict: bool) -> bool {
    let task = task(Net::Pt(net.net), [query]);
    let settings = Settings { work_limit: Some(3_000_000), ..Settings::default() };
    let solo = engine(petrace_sat::engines(), name).run_solo(&task, settings);
    audit(&task, &solo.findings, None, &|_| Some(Verdict::Truth(verdict))).unwrap().decided == 1
}

#[test]
fn pdr_decides_everything() {
    // Whether a reset arc changes a total depends on the marking, so that question is not always taken.
    let kinds: Vec<QueryKind> =
        campaign("pdr").kinds.into_iter().filter(|&kind| kind != QueryKind::StableMarking).collect();
    let tally = campaign("pdr").kinds(&kinds).complete().nets(600).run_on(small_net);
    assert!(tally.witnesses > 200 && tally.proofs > 200, "{tally:?}");
    let tally = campaign("pdr").kinds(&[QueryKind::StableMarking]).nets(100).run_on(small_net);
    assert!(tally.witnesses > 20 && tally.proofs > 20, "{tally:?}");
}

#[test]
fn induction_proves_most_and_is_never_wrong() {
    let tally = campaign("induction").run();
    assert!(tally.proofs > 100 && tally.decided * 10 > tally.asked * 8, "{tally:?}");
}

#[test]
fn bmc_finds_witnesses_and_proves_nothing() {
    let tally = campaign("bmc").nets(150).run();
    assert!(tally.witnesses > 100 && tally.proofs == 0, "{tally:?}");
}

#[test]
fn concurrent_steps_reach_a_wide_deadlock() {
    assert!(decides("bmc", families::philosophers(300), Query::Reachable(Condition::Deadlock), true));
}

#[test]
fn invariants_make_mutual_exclusion_inductive() {
    let mut net = families::mutex(40);
    let exclusion = Condition::at_most(Sum::of((0..40).map(|each| net.place(&format!("critical{each}")))), 1);
    assert!(decides("induction", net, Query::Invariant(exclusion), true));
}

#[test]
fn nothing_is_proved_from_caps_that_do_not_hold() {
    for name in ["induction", "pdr"] {
        let mut net = families::unbounded_buffer();
        let [some, many] = [9, 40].map(|tokens| Query::Reachable(net.holds("buffer", tokens)));
        assert!(decides(name, net.clone(), some, true));
        assert!(!decides(name, net, many, true));
    }
}
