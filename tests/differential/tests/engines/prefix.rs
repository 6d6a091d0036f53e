#![cfg(feature = "prefix")]
//! Complete finite prefixes against the reference checker.

use crate::harness::{Campaign, audit, engine, task};
use petrace_contract::{Settings, Stop};
use petrace_kit::random::{self, Rng, seeds};
use petrace_kit::{Reference, families};
use petrace_model::{Condition, Net, NetFeature, Query, Verdict};

fn prefix() -> petrace_contract::Engine {
    engine(petrace_prefix::engines(), "finite-prefix")
}

fn is_safe(graph: &Reference) -> bool {
    graph.markings.iter().flatten().all(|&tokens| tokens <= 1)
}

#[test]
fn it_decides_everything_on_safe_nets() {
    let tally = Campaign::new(prefix()).complete().nets(800).run_on(|rng| {
        let mut nets = std::iter::repeat_with(|| random::bounded_net(rng, &[NetFeature::ReadArcs], 400));
        nets.find(|(_, graph)| is_safe(graph)).unwrap()
    });
    assert!(tally.witnesses > 300 && tally.proofs > 300 && tally.facts > 300, "{tally:?}");
}

#[test]
fn it_declines_exactly_the_nets_that_are_not_safe() {
    let mut declined = 0;
    for seed in seeds(1_500) {
        let net = random::net(&mut Rng::with_seed(seed), &[NetFeature::ReadArcs]);
        let safe = Reference::explore(&net, 1_000).is_some_and(|graph| is_safe(&graph));
        let solo = prefix().run_solo(
            &task(Net::Pt(net), [Query::Reachable(Condition::Constant(false))]),
            Settings::default(),
        );
        assert_eq!(matches!(solo.ending, Err(Stop::Declined(_))), !safe, "seed {seed}");
        declined += usize::from(!safe);
    }
    assert!(declined > 300);
}

#[test]
fn concurrency_costs_little() {
    for (net, deadlocks) in [(families::philosophers(200), true), (families::mutex(60), false)] {
        let task = task(Net::Pt(net.net), [Query::Reachable(Condition::Deadlock)]);
        let solo = prefix().run_solo(&task, Settings { work_limit: Some(5_000_000), ..Settings::default() });
        assert_eq!(
            audit(&task, &solo.findings, None, &|_| Some(Verdict::Truth(deadlocks))).unwrap().decided,
            1
        );
    }
}
