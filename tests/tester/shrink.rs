//! Makes a failing case smaller, one greedy step at a time, for as long as it still fails.

use itertools::Itertools;
use petrace_config::Entry;
use petrace_model::{Condition, Connection, Ctl, Ltl, Net, Place, PtNet, Query, Transition};

use super::case::Case;
use super::questions::can_be_bounded;
use super::rearrangement::Rearrangement;
use super::setup::Setup;
use super::{Failure, Summary, Venue, examine};

/// A smaller case is scheduled differently, so it gets this many seeds to show the fault.
const SCHEDULES: u64 = 4;

pub fn shrink(mut case: Case, mut failure: Failure, venue: Venue) -> (Case, Failure) {
    // A fault that showed in this process is much quicker to find again there.
    let venue = if failure.suspects.is_empty() { venue } else { Venue::InProcess };
    let fails = |case: Case| {
        (0..SCHEDULES).find_map(|step| {
            let case =
                Case { setup: Setup { seed: case.setup.seed + step, ..case.setup.clone() }, ..case.clone() };
            examine(&case, venue, &mut Summary::default()).err().map(|failure| (case, failure))
        })
    };
    let is_valid = |case: &Case| {
        let can_be_asked = |query: &Query| !matches!(query, Query::Bound(sum) if !can_be_bounded(sum));
        case.net.place_count() > 0 && case.queries.iter().all(can_be_asked) && case.is_fair()
    };
    while let Some(smaller) = candidates(&case, &failure).into_iter().filter(is_valid).find_map(fails) {
        (case, failure) = smaller;
    }
    (case, failure)
}

/// The list with each of its items left out in turn.
fn each_left_out<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|at| [&items[..at], &items[at + 1..]].concat())
}

/// The list with each of its items made smaller in turn, in every way.
fn each_shrunk<T: Clone>(items: &[T], smaller: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let with = |at: usize, item: T| [&items[..at], &[item], &items[at + 1..]].concat();
    (0..items.len()).flat_map(|at| smaller(&items[at]).into_iter().map(move |item| with(at, item))).collect()
}

/// The boldest first.
fn candidates(case: &Case, failure: &Failure) -> Vec<Case> {
    let mut cases = Vec::new();
    if let Some((twin, _)) = case.twin(&vec![None; case.queries.len()]) {
        cases.extend([Case { metamorphosis: None, ..case.clone() }, twin]);
    }
    let asking = |queries| Case { queries, ..case.clone() };
    if case.queries.len() > 1 {
        cases.extend(
            case.queries
                .iter()
                .map(|query| vec![query.clone()])
                .chain(each_left_out(&case.queries))
                .map(asking),
        );
    }
    cases.extend(
        setups(&case.setup, &failure.suspects).into_iter().map(|setup| Case { setup, ..case.clone() }),
    );

    let (all, (places, transitions)) = (Rearrangement::none(&case.net), Rearrangement::can_move(&case.net));
    let fewer_transitions = each_left_out(&all.transitions).filter(|_| transitions);
    cases.extend(
        fewer_transitions.map(|transitions| case.rearranged(&Rearrangement { transitions, ..all.clone() })),
    );
    let fewer_places = each_left_out(&all.places).filter(|_| places);
    cases.extend(fewer_places.map(|places| case.rearranged(&Rearrangement { places, ..all.clone() })));
    cases.extend(each_shrunk(&case.queries, queries).into_iter().map(asking));
    let nets = case.net.as_pt().into_iter().flat_map(nets);
    cases.extend(nets.map(|net| Case { net: Net::Pt(net).into(), ..case.clone() }));
    cases
}

fn setups(setup: &Setup, suspects: &[Entry]) -> Vec<Setup> {
    let without_an_option = |entry: &Entry| {
        let without = |name| {
            let mut entry = entry.clone();
            entry.options.0.remove(name);
            entry
        };
        entry.options.0.keys().map(without).collect()
    };
    let lineups = match &setup.entries[..] {
        [] => vec![suspects.to_vec()],
        entries => each_left_out(entries).chain(each_shrunk(entries, without_an_option)).collect(),
    };
    let lineups = lineups.into_iter().filter(|entries| !entries.is_empty());
    lineups.map(|entries| Setup { entries, selection: Vec::new(), ..setup.clone() }).collect()
}

fn nets(net: &PtNet) -> Vec<PtNet> {
    let lighter = |&arc: &Connection| {
        let less = |weight: u64| weight.saturating_sub(1);
        let arcs = [
            Connection::to(arc.place),
            Connection { take: less(arc.take), ..arc },
            Connection { put: less(arc.put), ..arc },
            Connection { read: less(arc.read), ..arc },
            Connection { inhibit: None, ..arc },
            Connection { reset: false, ..arc },
        ];
        arcs.into_iter().filter(|lighter| *lighter != arc).unique().collect()
    };
    let transitions = each_shrunk(&net.transitions.raw, |transition| {
        each_shrunk(transition.connections(), lighter)
            .into_iter()
            .map(|arcs| Transition::new(arcs).unwrap())
            .collect()
    });
    let places = each_shrunk(&net.places.raw, |&place| {
        let fewer = [place.initial / 2, place.initial.saturating_sub(1)];
        let places = fewer.map(|initial| Place { initial, ..place }).into_iter();
        places.chain([Place { capacity: None, ..place }]).filter(|each| *each != place).collect()
    });
    let mut nets = net.units.iter().map(|_| PtNet { units: None, ..net.clone() }).collect_vec();
    nets.extend(transitions.into_iter().map(|each| PtNet { transitions: each.into(), ..net.clone() }));
    nets.extend(places.into_iter().map(|each| PtNet { places: each.into(), ..net.clone() }));
    nets
}

fn queries(query: &Query) -> Vec<Query> {
    match query {
        Query::Reachable(goal) => conditions(goal).into_iter().map(Query::Reachable).collect(),
        Query::Invariant(always) => conditions(always).into_iter().map(Query::Invariant).collect(),
        Query::Ctl(formula) => ctl(formula).into_iter().map(Query::Ctl).collect(),
        Query::Ltl(formula, fairness) => {
            ltl(formula).into_iter().map(|formula| Query::Ltl(formula, fairness.clone())).collect()
        }
        _ => Vec::new(),
    }
}

/// Each operand on its own, and then the operator with one operand made smaller.
fn pruned<T: Clone>(operands: &[T], smaller: fn(&T) -> Vec<T>, join: impl Fn(Vec<T>) -> T) -> Vec<T> {
    operands.iter().cloned().chain(each_shrunk(operands, smaller).into_iter().map(join)).collect()
}

fn below<T: Clone>(operand: &T, smaller: fn(&T) -> Vec<T>, wrap: impl Fn(Box<T>) -> T) -> Vec<T> {
    pruned(std::slice::from_ref(operand), smaller, |mut one| wrap(one.remove(0).into()))
}

fn between<T: Clone>(
    operands: [&T; 2],
    smaller: fn(&T) -> Vec<T>,
    join: impl Fn(Box<T>, Box<T>) -> T,
) -> Vec<T> {
    pruned(&operands.map(T::clone), smaller, |mut two| join(two.remove(0).into(), two.remove(0).into()))
}

fn conditions(condition: &Condition) -> Vec<Condition> {
    match condition {
        Condition::Not(inner) => below(&**inner, conditions, |inner| !*inner),
        Condition::And(operands) => pruned(operands, conditions, Condition::all),
        Condition::Or(operands) => pruned(operands, conditions, Condition::any),
        Condition::Constant(_) => Vec::new(),
        _ => vec![Condition::Constant(true), Condition::Constant(false)],
    }
}

fn ctl(formula: &Ctl) -> Vec<Ctl> {
    match formula {
        Ctl::State(condition) => conditions(condition).into_iter().map(Ctl::State).collect(),
        Ctl::Not(inner) => below(&**inner, ctl, Ctl::Not),
        Ctl::And(operands) => pruned(operands, ctl, Ctl::And),
        Ctl::Or(operands) => pruned(operands, ctl, Ctl::Or),
        Ctl::Next(paths, inner) => below(&**inner, ctl, |inner| Ctl::Next(*paths, inner)),
        Ctl::Finally(paths, inner) => below(&**inner, ctl, |inner| Ctl::Finally(*paths, inner)),
        Ctl::Globally(paths, inner) => below(&**inner, ctl, |inner| Ctl::Globally(*paths, inner)),
        Ctl::Until(paths, before, goal) => {
            between([&**before, &**goal], ctl, |before, goal| Ctl::Until(*paths, before, goal))
        }
    }
}

fn ltl(formula: &Ltl) -> Vec<Ltl> {
    match formula {
        Ltl::State(condition) => conditions(condition).into_iter().map(Ltl::State).collect(),
        Ltl::Not(inner) => below(&**inner, ltl, Ltl::Not),
        Ltl::And(operands) => pruned(operands, ltl, Ltl::And),
        Ltl::Or(operands) => pruned(operands, ltl, Ltl::Or),
        Ltl::Next(inner) => below(&**inner, ltl, Ltl::Next),
        Ltl::Finally(inner) => below(&**inner, ltl, Ltl::Finally),
        Ltl::Globally(inner) => below(&**inner, ltl, Ltl::Globally),
        Ltl::Until(before, goal) => between([&**before, &**goal], ltl, Ltl::Until),
    }
}
