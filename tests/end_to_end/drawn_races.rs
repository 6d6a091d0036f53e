//! A quick slice of the model-based tester.

use crate::tester::{Campaign, Summary, Venue};
use petrace_kit::random::seeds;

fn campaign(pairs: u64, venue: Venue) -> Summary {
    let campaign = Campaign { pairs: seeds(pairs).count(), seed: 0, first_case: 0, venue, threads: 1 };
    campaign.run().unwrap_or_else(|report| panic!("{report}"))
}

#[test]
fn every_finding_of_every_engine_is_the_references() {
    let summary = campaign(6_000, Venue::InProcess);
    assert!(summary.gaps().is_empty() && summary.metamorphic > 0 && summary.subquestions > 0, "{summary}");
}

#[test]
fn real_processes_agree_under_drawn_profiles() {
    campaign(200, Venue::Processes);
}
