//! Counting on a tree of the net's parts.

use petrace_contract::{Engine, Settings, Stop};
use petrace_kit::random::{self, Rng};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{Connection, Measure, Net, NetFeature, PtNet, Query, Transition};

use super::counts_by;
use crate::harness::{Campaign, engine, task};

fn hierarchy() -> Engine {
    engine(petrace_symbolic::engines(), "hierarchy")
}

fn within(work: u64) -> Settings {
    Settings { work_limit: Some(work), ..Settings::default() }
}

/// Copies of a random net in a ring: some of its places stand for those of the next copy.
fn ring(rng: &mut Rng) -> (PtNet, Reference) {
    loop {
        let (cell, _) = random::bounded_net(rng, NetFeature::EVERY_ARC, 12);
        let (copies, size) = (rng.usize(2..6), cell.places.len());
        let is_remote: Vec<_> = cell.connections().map(|_| rng.u8(..5) == 0).collect();
        let mut net = PtNet::default();
        for copy in 0..copies {
            net.places.extend(cell.places.iter().copied());
            let mut owners = is_remote.iter().map(|&remote| (copy + usize::from(remote)) % copies);
            for transition in &cell.transitions {
                let arcs = transition.connections().iter().zip(&mut owners);
                let moved = arcs.map(|(arc, owner)| Connection { place: arc.place + owner * size, ..*arc });
                net.transitions.push(Transition::new(moved.collect()).unwrap());
            }
        }
        if let Some(graph) = Reference::explore(&net, 500) {
            return (net, graph);
        }
    }
}

#[test]
fn counts_are_exact() {
    let tally = Campaign::new(hierarchy()).nets(500).run();
    assert!(tally.decided * 4 > tally.asked * 3, "{tally:?}");
}

#[test]
fn rings_of_equal_parts_are_counted_exactly() {
    let tally = Campaign::new(hierarchy()).nets(200).run_on(ring);
    assert!(tally.decided * 2 > tally.asked, "{tally:?}");
}

#[test]
fn rings_of_every_length_agree_with_the_diagrams() {
    for seats in 2..40 {
        let expected = super::counts(families::philosophers(seats), Settings::default());
        assert_eq!(counts_by(hierarchy(), families::philosophers(seats), Settings::default()), expected);
    }
}

#[test]
fn a_long_ring_takes_linear_work_and_little_stack() {
    let count = || counts_by(hierarchy(), families::philosophers(5000), within(1 << 20));
    let counts = std::thread::Builder::new().stack_size(256 << 10).spawn(count).unwrap().join().unwrap();
    // 3^5000
    assert_eq!((counts[0].len(), &counts[0][..8], &counts[0][2378..]), (2386, "40389976", "76100001"));
    assert_eq!(counts[2..], ["2", "1", "10000"]);
}

#[test]
fn the_limit_on_tokens_rises_as_far_as_needed() {
    let net = Sketch::of(&[("seed", 1)], &[("grow", "seed -> shoot*3"), ("bloom", "shoot -> flower*4")]);
    assert_eq!(counts_by(hierarchy(), net, Settings::default()), ["5", "4", "1", "12", "12"]);
}

#[test]
fn an_unbounded_net_is_declined() {
    let task =
        task(Net::Pt(families::unbounded_buffer().net), [Query::Bounded, Query::Count(Measure::States)]);
    let solo = hierarchy().run_solo(&task, Settings::default());
    assert!(solo.findings.is_empty() && matches!(solo.ending, Err(Stop::Declined(_))));
}

#[test]
fn transitions_without_places_are_counted() {
    let net = Sketch::of(&[], &[("one", "->"), ("two", "->")]);
    assert_eq!(counts_by(hierarchy(), net, Settings::default()), ["1", "2", "0", "0", "0"]);
}
