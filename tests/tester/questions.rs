//! Questions that a user can ask, drawn so that they are close calls on their net.

use itertools::Itertools;
use petrace_kit::random::{Queries, Rng, map_atoms};
use petrace_kit::{Reference, coloured, data, instances};
use petrace_model::{
    Condition, Ctl, Fairness, FairnessKind, GlobalProperty, Measure, Net, Quantifier, Query, QueryKind, Sum,
    TransitionId,
};

use super::oracle::Oracle;

pub const GLOBAL_PROPERTIES: [(&str, GlobalProperty); 6] = [
    ("one_safe", GlobalProperty::OneSafe),
    ("stable_marking", GlobalProperty::StableMarking),
    ("quasi_live", GlobalProperty::QuasiLive),
    ("live", GlobalProperty::Live),
    ("reversible", GlobalProperty::Reversible),
    ("bounded", GlobalProperty::Bounded),
];

/// Many, to make good use of the net; but often all of one kind and about few nodes, or else no reduction,
/// stubborn set or symmetry would apply.
pub fn draw(rng: &mut Rng, net: &Net) -> Vec<Query> {
    use QueryKind::{Bound, Ctl, Deadlock, Ltl, Reachability};
    let globals = GLOBAL_PROPERTIES.map(|(_, property)| property.of(net));
    let (kinds, mut queries): (&[QueryKind], _) = match rng.u8(..20) {
        0 | 1 => return Measure::ALL.map(Query::Count).into(),
        2..=4 => {
            let count = [1, 1, 2, 7][rng.usize(..4)];
            return rng
                .choose_multiple(globals.into_iter().chain([Query::Reachable(Condition::Deadlock)]), count);
        }
        5..=8 => (&[Reachability], Vec::new()),
        9 => (&[Bound], Vec::new()),
        10..=13 => (&[Ctl], Vec::new()),
        14..=17 => (&[Ltl], Vec::new()),
        _ => (&[Reachability, Reachability, Deadlock, Bound, Ctl, Ctl, Ltl, Ltl], globals.into()),
    };

    let (places, transitions) = (net.place_count(), net.transition_count());
    let focus = [1, 2, 2, 3, usize::MAX][rng.usize(..5)];
    let watched_transitions = if rng.bool() { transitions.min(focus) } else { 0 };
    let fairness = if rng.u8(..4) == 0 { fairness(rng, transitions) } else { Vec::new() };
    let graph = net.as_pt().and_then(|_| Oracle::of(net).graph);
    let count = [2, 12, 24, 32][rng.usize(..4)];
    for _ in 0..4 * count {
        let kind = kinds[rng.usize(..kinds.len())];
        let query = match net {
            Net::Reference(net) => instances::queries(rng, net, &[kind]).remove(0),
            _ if let Some(net) = net.with_data() => match rng.u8(..16) {
                0 => data::no_error(),
                _ => data::queries(rng, net, &[kind]).remove(0),
            },
            Net::Coloured(net) if focus > places => coloured::queries(rng, net, &[kind]).remove(0),
            _ => Queries { rng, places: places.min(focus), transitions: watched_transitions }.query(kind),
        };
        let query = match query {
            Query::Ltl(formula, _) => Query::Ltl(formula, fairness.clone()),
            Query::Bound(sum) if !can_be_bounded(&sum) => continue,
            Query::Reachable(_)
                if (focus > places || places <= 6)
                    && rng.bool()
                    && let Some(graph) = &graph =>
            {
                Query::Reachable(nearly_reachable(rng, graph))
            }
            Query::Ctl(_)
                if rng.u8(..4) == 0
                    && let Some(graph) = &graph =>
            {
                Query::Ctl(open_choice(rng, graph, focus.min(3)))
            }
            other => other,
        };
        let query = graph.as_ref().map_or_else(|| query.clone(), |graph| sharpened(rng, &query, graph));
        if queries.len() == count {
            break;
        } else if !queries.contains(&query) {
            queries.push(query);
        }
    }
    queries
}

pub fn can_be_bounded(sum: &Sum) -> bool {
    !sum.is_empty() && sum.places.iter().all(|term| term.1 > 0) && sum.colours.iter().all(|term| term.2 > 0)
}

/// One file has the same assumptions for all its formulas, each about one transition.
fn fairness(rng: &mut Rng, transitions: usize) -> Vec<Fairness> {
    let count = [1, 2, 3, transitions][rng.usize(..4)];
    let fair = rng.choose_multiple((0..transitions).map(TransitionId::new), count);
    let assume = |transition| {
        let kind = if rng.bool() { FairnessKind::Weak } else { FairnessKind::Strong };
        Fairness { kind, transitions: vec![transition] }
    };
    fair.into_iter().map(assume).collect()
}

/// Parts of two reachable markings. Their mix tends to satisfy the state equation, reachable or not.
fn nearly_reachable(rng: &mut Rng, graph: &Reference) -> Condition {
    let parents = [(); 2].map(|()| &graph.markings[rng.usize(..graph.markings.len())]);
    let exactly = rng.bool();
    Condition::all(parents[0].indices().map(|place| {
        let (sum, tokens) = (Sum::of([place]), parents[usize::from(rng.u8(..3) == 0)][place].into());
        if exactly { Condition::equals(sum, tokens) } else { Condition::at_least(sum, tokens) }
    }))
}

/// Whether some marking that looks like a drawn one can go on to each of two others, with no visible step
/// between. That tells when a choice is made, which few formulas drawn at random do.
fn open_choice(rng: &mut Rng, graph: &Reference, places: usize) -> Ctl {
    let look = |state: usize| {
        let visible = graph.markings[state].iter_enumerated().take(places);
        Ctl::State(Condition::all(
            visible.map(|(place, &tokens)| Condition::equals(Sum::of([place]), tokens.into())),
        ))
    };
    let start = rng.usize(..graph.markings.len());
    let branch = |_| {
        let walk =
            std::iter::successors(Some(start), |&state| rng.choice(&graph.edges[state]).map(|edge| edge.1));
        let end = walk.take(20).map(look).find_or_last(|each| *each != look(start)).unwrap();
        if end == look(start) {
            Ctl::Globally(Quantifier::Exists, end.into())
        } else {
            Ctl::Until(Quantifier::Exists, look(start).into(), end.into())
        }
    };
    Ctl::Finally(
        Quantifier::Exists,
        Ctl::And([look(start)].into_iter().chain((0..2).map(branch)).collect()).into(),
    )
}

/// Moves most comparisons whose truth never changes to the edge of their sum's range, on either side of it.
fn sharpened(rng: &mut Rng, query: &Query, graph: &Reference) -> Query {
    let mut sharpen = |atom: &Condition| {
        let Condition::AtMost(sum, limit) = atom else { return atom.clone() };
        let values = graph.values(sum);
        let (least, most) = (*values.iter().min().unwrap(), *values.iter().max().unwrap());
        if (least..most).contains(limit) && most - least < 8 {
            return atom.clone();
        }
        let limits = [least - 1, least, least, rng.i128(least..=most), most - 1, most - 1, most];
        Condition::AtMost(sum.clone(), limits[rng.usize(..limits.len())])
    };
    map_atoms(query, &mut sharpen)
}
