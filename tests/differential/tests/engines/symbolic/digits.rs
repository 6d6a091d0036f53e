//! Diagrams over binary digits, and the leaps that fill them.

use petrace_contract::{Engine, Settings, Stop};
use petrace_kit::random::{self, Rng};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{Condition, Measure, Net, NetFeature, PtNet, Query, QueryKind, Sum};

use super::{claims, counts_by};
use crate::harness::{Campaign, engine, task};

fn digits() -> Engine {
    engine(petrace_symbolic::engines(), "digits")
}

fn within(work: u64) -> Settings {
    Settings { work_limit: Some(work), wants_traces: false, ..Settings::default() }
}

/// A random net in which some places have more tokens and more room, so that others become scarce.
fn crowded_net(rng: &mut Rng) -> (PtNet, Reference) {
    loop {
        let mut net = random::net(rng, NetFeature::EVERY_ARC);
        for place in &mut net.places {
            let more = if rng.u8(..4) == 0 { rng.u64(..20) } else { 0 };
            place.initial += more;
            place.capacity = place.capacity.map(|capacity| capacity + more + rng.u64(..2) * rng.u64(..20));
        }
        if let Some(graph) = Reference::explore(&net, 400).filter(|graph| graph.markings.len() > 8) {
            return (net, graph);
        }
    }
}

fn campaign(kinds: &[QueryKind]) -> Campaign {
    Campaign::new(digits()).complete().kinds(kinds).option("many", 1)
}

#[test]
fn counts_are_exact() {
    for width in [1, 8] {
        campaign(&[QueryKind::Count]).option("width", width).nets(300).run_on(crowded_net);
    }
}

#[test]
fn every_question_is_answered() {
    let tally = campaign(&QueryKind::ALL).nets(600).run_on(crowded_net);
    assert!(tally.witnesses > 30 && tally.illustrations > 30, "{tally:?}");
}

/// A leap may jump over the very marking that a path has to avoid.
#[test]
fn ctl_takes_single_steps_under_a_constraint() {
    campaign(&[QueryKind::Ctl]).nets(500).run_on(crowded_net);
}

#[test]
fn a_trillion_tokens_take_little_work() {
    let net = Sketch::of(&[("a", 1_000_000_000_000)], &[("one", "a -> b"), ("two", "b -> c")]);
    let expected =
        ["500000000001500000000001", "1000000000001000000000000", "1", "1000000000000", "1000000000000"];
    assert_eq!(counts_by(digits(), net, within(1 << 20)), expected);
}

#[test]
fn a_cycle_leaps_through_a_scarce_resource() {
    let transitions =
        [("start", "todo tool -> busy"), ("end", "busy -> done tool"), ("again", "done -> todo")];
    let net = Sketch::of(&[("todo", 1 << 30), ("tool", 1)], &transitions);
    let uneven = Condition::at_least(Sum::of([net.clone().place("done")]), 987_654_321);
    let queries = [Query::Count(Measure::States), Query::Reversible, Query::Reachable(uneven)];
    let solo = digits().run_solo(&task(Net::Pt(net.net), queries), within(1 << 21));
    assert_eq!(claims(solo).into_values().collect::<Vec<_>>(), ["2147483649", "true", "true"]);
}

#[test]
fn kanban_agrees_with_whole_counters() {
    let expected = super::counts(families::kanban(33), Settings::default());
    assert_eq!(counts_by(digits(), families::kanban(33), Settings::default()), expected);
}

#[test]
fn an_overflow_gives_up_only_if_it_can_happen() {
    let ending = |fuel| {
        let net = Sketch::of(&[("full", u64::MAX - 5), ("fuel", fuel)], &[("add", "fuel -> full")]);
        digits().run_solo(&task(Net::Pt(net.net), [Query::Count(Measure::States)]), within(1 << 20)).ending
    };
    assert_ne!(ending(5), Err(Stop::Overflow));
    assert_eq!(ending(6), Err(Stop::Overflow));
}

#[test]
fn few_tokens_are_declined() {
    assert_eq!(counts_by(digits(), families::kanban(5), Settings::default()), [""; 5]);
}
