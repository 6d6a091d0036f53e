//! The reference checker and the checker of witnesses, against known figures and against each other.

use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{KarpMiller, Reference, Sketch, families};
use petrace_model::{
    Claim, Condition, Ctl, Fairness, FairnessKind, Ltl, Measure, Net, NetFeature, PumpSegment, Quantifier,
    Query, QueryKind, Rejection, Sum, TokenGame, Trace, TransitionId, Verdict, Witness,
};

fn verdict(sketch: &Sketch, query: Query) -> Verdict {
    Reference::explore(&sketch.net, 10_000).unwrap().verdict(&query)
}

fn trace(transitions: &[usize]) -> Trace {
    transitions.iter().map(|&index| TransitionId::new(index)).collect()
}

#[test]
fn the_families_have_their_published_sizes() {
    let sizes = [
        (families::philosophers(5), [243, 945, 2]),
        (families::kanban(1), [160, 616, 0]),
        (families::kanban(2), [4_600, 28_120, 0]),
    ];
    for (net, counts) in sizes {
        for (measure, count) in Measure::ALL.into_iter().zip(counts) {
            assert_eq!(verdict(&net, Query::Count(measure)), Verdict::number(count));
        }
    }
}

#[test]
fn ctl_stops_at_a_deadlock_and_ltl_repeats_it() {
    let dead = Sketch::of(&[("p", 1)], &[]);
    let always = || Condition::Constant(true);
    assert_eq!(
        verdict(&dead, Query::Ctl(Ctl::Next(Quantifier::Exists, Ctl::State(always()).into()))),
        Verdict::Truth(false)
    );
    assert_eq!(
        verdict(&dead, Query::Ctl(Ctl::Globally(Quantifier::Exists, Ctl::State(always()).into()))),
        Verdict::Truth(true)
    );
    assert_eq!(
        verdict(&dead, Query::Ltl(Ltl::Next(Ltl::State(!always()).into()), Vec::new())),
        Verdict::Truth(false)
    );
}

#[test]
fn a_waiting_process_needs_strong_fairness_to_enter() {
    let mut net = families::mutex(2);
    let enters = Ltl::Finally(Ltl::State(net.holds("critical0", 1)).into());
    for (kind, holds) in [(FairnessKind::Weak, false), (FairnessKind::Strong, true)] {
        let fairness =
            net.net.transitions.indices().map(|each| Fairness { kind, transitions: vec![each] }).collect();
        assert_eq!(verdict(&net, Query::Ltl(enters.clone(), fairness)), Verdict::Truth(holds));
    }
}

/// Walks until a marking repeats or none follows, and now and then stops early.
fn random_run(rng: &mut Rng, graph: &Reference) -> Witness {
    let (mut states, mut fired) = (vec![0], Vec::new());
    while let Some(&(transition, next)) = rng.choice(&graph.edges[states[states.len() - 1]]) {
        fired.push(transition.index());
        if let Some(start) = states.iter().position(|&state| state == next) {
            return Witness::Lasso { stem: trace(&fired[..start]), cycle: trace(&fired[start..]) };
        } else if rng.u8(..12) == 0 {
            break;
        }
        states.push(next);
    }
    Witness::Path(trace(&fired))
}

#[test]
fn what_a_run_shows_is_true() {
    let mut shown = 0;
    for seed in seeds(1_500) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 60);
        let kind = [QueryKind::Ctl, QueryKind::Ltl, QueryKind::FairLtl, QueryKind::Live][rng.usize(..4)];
        let query = Queries { rng, places: net.places.len(), transitions: net.transitions.len() }.query(kind);
        match Net::Pt(net).replay(&query, &random_run(rng, &graph)).map(|replayed| replayed.shows) {
            Ok(Some(claim)) => {
                assert_eq!(claim, Claim::Decided(graph.verdict(&query)), "seed {seed}");
                shown += 1;
            }
            Ok(None) | Err(Rejection::Unfair) => {}
            Err(rejection) => panic!("seed {seed}: {rejection}"),
        }
    }
    assert!(shown > 400, "{shown}");
}

#[test]
fn a_folded_repeat_replays_like_its_firings() {
    let mut replayed = 0;
    for seed in seeds(3_000) {
        let rng = &mut Rng::with_seed(seed);
        let mut net = random::net(rng, NetFeature::EVERY_ARC);
        for place in &mut net.places {
            place.initial *= rng.u64(..150);
            place.capacity = place.capacity.map(|_| place.initial + rng.u64(..150));
        }
        let block: Vec<usize> = rng.choose_multiple(0..net.transitions.len(), 2);
        let times = rng.usize(60..100);
        let mut folded = Trace::default();
        folded.repeat(trace(&block), times as u64);
        let end = |run: Trace| {
            let mut marking = net.initial_marking();
            run.replay(&net, &mut marking).ok().map(|()| marking)
        };
        let expected = end(trace(&block.repeat(times)));
        replayed += usize::from(expected.is_some());
        assert_eq!(end(folded), expected, "seed {seed}");
    }
    assert!(replayed > 100, "{replayed}");
}

#[test]
fn a_later_loop_may_spend_what_an_earlier_one_pumped() {
    let mut net =
        Sketch::of(&[("a", 1)], &[("fill", "a -> a x"), ("switch", "a -> b"), ("pour", "b x -> b y")]);
    let query = Query::Bound(Sum::of([net.place("y")]));
    let segment = |lead_in, pumped| PumpSegment { lead_in: trace(lead_in), pumped: trace(pumped) };
    let replay = |net: &Sketch, segments| Net::Pt(net.net.clone()).replay(&query, &Witness::Pump(segments));

    let two_loops = vec![segment(&[], &[0]), segment(&[1], &[2])];
    assert_eq!(replay(&net, two_loops.clone()).unwrap().shows, Some(Claim::UNBOUNDED));
    assert_eq!(KarpMiller::build(&net.net, 100).unwrap().verdict(&query), Some(Verdict::Unbounded));
    assert_eq!(replay(&net, vec![segment(&[], &[0])]).unwrap().shows, None);
    assert_eq!(replay(&net, vec![segment(&[0, 1], &[2])]), Err(Rejection::LosesTokens));

    // Transitions 3 to 6. Such arcs matter only where the run meets them in a place that it fills.
    for (name, arcs) in [
        ("few", "a x?-5 -> a x"),
        ("wipe", "a x! -> b"),
        ("refill", "a x! -> a x*2"),
        ("apart", "a b?-1 z! -> a y"),
    ] {
        net.transition(name, arcs);
    }
    assert_eq!(replay(&net, two_loops).unwrap().shows, Some(Claim::UNBOUNDED));
    assert_eq!(replay(&net, vec![segment(&[], &[6])]).unwrap().shows, Some(Claim::UNBOUNDED));
    for segments in [
        vec![segment(&[], &[3])],
        vec![segment(&[], &[5])],
        vec![segment(&[], &[0]), segment(&[4], &[2])],
        vec![segment(&[], &[0]), segment(&[3, 1], &[2])],
    ] {
        assert_eq!(replay(&net, segments), Err(Rejection::NotMonotone));
    }
    let x = net.place("x");
    net.net.places[x].capacity = Some(9);
    assert_eq!(replay(&net, vec![segment(&[], &[0])]), Err(Rejection::NotMonotone));
}
