#![cfg(feature = "explicit")]
//! Word-parallel counting against the reference checker.

use crate::harness::{Campaign, engine, task};
use petrace_contract::{Settings, Stop};
use petrace_kit::random::{self, Rng};
use petrace_kit::{Reference, Sketch};
use petrace_model::{Measure, Net, NetFeature, Place, Query};

fn campaign() -> Campaign {
    Campaign::new(engine(petrace_explicit::engines(), "enumerate")).complete()
}

#[test]
fn it_counts_every_small_net() {
    let tally = campaign().nets(1_500).run();
    assert!(tally.proofs > 1_500, "{tally:?}");
}

#[test]
fn markings_of_several_words_count_alike() {
    let with_wide_bystanders = |rng: &mut Rng| {
        let (mut net, _) = random::bounded_net(rng, NetFeature::EVERY_ARC, 300);
        for _ in 0..rng.usize(1..=2) {
            net.places.push(Place { initial: u64::MAX >> rng.u32(1..30), capacity: None });
        }
        let graph = Reference::explore(&net, 300).unwrap();
        (net, graph)
    };
    assert!(campaign().nets(300).run_on(with_wide_bystanders).proofs > 300);
}

#[test]
fn a_count_that_outgrows_a_word_is_declined() {
    let net = Sketch::of(&[], &[("jump", &format!("-> p*{}", u64::MAX / 8))]);
    let solo = campaign()
        .engine
        .run_solo(&task(Net::Pt(net.net), [Query::Count(Measure::States)]), Settings::default());
    assert!(solo.findings.is_empty() && matches!(solo.ending, Err(Stop::Declined(_))));
}
