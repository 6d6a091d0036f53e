#![cfg(feature = "explicit")]
//! Search modulo the symmetries of P/T nets, against the reference checker.

use crate::harness::{Campaign, audit, engine, task};
use petrace_contract::{Engine, Settings};
use petrace_kit::random::{self, Rng};
use petrace_kit::{Reference, Sketch};
use petrace_model::{Condition, Connection, Net, NetFeature, PlaceId, PtNet, Query, Transition, Verdict};

fn symmetric_search() -> Engine {
    engine(petrace_explicit::engines(), "symmetric-search")
}

/// Copies of a random net that share some places, and reach into the next copy's for others. Now and then
/// one token more breaks the symmetry.
fn ring_of_copies(rng: &mut Rng) -> Option<(PtNet, Reference)> {
    let (part, copies) = (random::net(rng, NetFeature::EVERY_ARC), rng.usize(2..=4));
    let shared = rng.usize(0..=part.places.len() / 2);
    let own = part.places.len() - shared;
    let mut net = PtNet {
        places: [&part.places.raw[..shared], &part.places.raw[shared..].repeat(copies)].concat().into(),
        ..PtNet::default()
    };
    for transition in &part.transitions {
        let shifts: Vec<usize> =
            transition.connections().iter().map(|_| usize::from(rng.u8(..8) == 0)).collect();
        for copy in 0..copies {
            let moved = transition.connections().iter().zip(&shifts).map(|(arc, shift)| {
                let offset = if arc.place.index() < shared { 0 } else { (copy + shift) % copies * own };
                Connection { place: PlaceId::new(arc.place.index() + offset), ..*arc }
            });
            net.transitions.push(Transition::new(moved.collect()).unwrap());
        }
    }
    if let Some(place) = net.places.last_mut().filter(|place| place.capacity.is_none() && rng.u8(..8) == 0) {
        place.initial += 1;
    }
    Reference::explore(&net, 400).filter(|graph| graph.markings.len() > 5).map(|graph| (net, graph))
}

#[test]
fn it_agrees_on_nets_with_symmetries() {
    let tally = Campaign::new(symmetric_search())
        .nets(800)
        .run_on(|rng| std::iter::repeat_with(|| ring_of_copies(rng)).flatten().next().unwrap());
    assert!(tally.witnesses > 200 && tally.proofs > 200, "{tally:?}");
}

#[test]
fn it_exhausts_what_plain_search_cannot() {
    // Every step needs the one lock, so stubborn sets prune nothing from the 3^24 markings.
    let mut net = Sketch::of(&[("lock", 1)], &[]);
    for process in 0..24 {
        net.mark(&format!("s0_{process}"), 1);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            net.transition(
                &format!("t{from}_{process}"),
                &format!("lock s{from}_{process} -> held{to}_{process}"),
            );
            net.transition(
                &format!("u{from}_{process}"),
                &format!("held{to}_{process} -> lock s{to}_{process}"),
            );
        }
    }
    let task = task(Net::Pt(net.net), [Query::Reachable(Condition::Deadlock)]);
    let decided = |engine: Engine| {
        let solo = engine.run_solo(&task, Settings { work_limit: Some(4_000_000), ..Settings::default() });
        audit(&task, &solo.findings, None, &|_| Some(Verdict::Truth(false))).unwrap().decided
    };
    assert_eq!((decided(symmetric_search()), decided(engine(petrace_explicit::engines(), "search"))), (1, 0));
}
