//! The explicit engines on coloured nets as they are, against the naive unfolding.
#![cfg(feature = "explicit")]

use crate::harness::{AMPLE_WORK, Tally, always_decides, engine, settings, task, trial};
use petrace_contract::{Options, Session, Settings, Technique};
use petrace_kit::KarpMiller;
use petrace_kit::coloured::{self, ColouredReference, Liberties, NaiveUnfolding};
use petrace_kit::random::{Rng, seeds};
use petrace_model::{
    Class, ClassId, ColouredNet, ColouredPlace, ColouredTransition, Comparison, Condition, Constants,
    Measure, Multiset, Net, PlaceId, Query, QueryKind, Sort, Sum, Term, Variable, VariableId, Verdict,
};

fn check(
    name: &str,
    settings: Settings,
    net: &ColouredNet,
    queries: Vec<Query>,
    expected: &dyn Fn(&Query) -> Option<Verdict>,
) -> Tally {
    let task = task(Net::Coloured(net.clone()), queries);
    trial(&engine(petrace_explicit::engines(), name), &task, settings, expected).0
}

/// Runs an engine on random nets, with questions of every kind that it declares and `keeps`.
pub fn campaign(name: &str, settings: Settings, nets: u64, keeps: fn(&Query) -> bool) -> Tally {
    let kinds = engine(petrace_explicit::engines(), name).questions;
    let mut total = Tally::default();
    for seed in seeds(nets) {
        let rng = &mut Rng::with_seed(seed);
        let (net, reference) = coloured::bounded_net(rng, 200);
        let queries = coloured::queries(rng, &net, kinds).into_iter().filter(keeps).collect();
        let settings = Settings { seed, wants_traces: rng.bool(), ..settings.clone() };
        total += check(name, settings, &net, queries, &|query| Some(reference.verdict(query)));
    }
    total
}

fn counts() -> Vec<Query> {
    Measure::ALL.map(Query::Count).to_vec()
}

pub fn is_decided_by_search(query: &Query) -> bool {
    always_decides("search", query.kind())
}

#[test]
fn a_search_counts_what_the_unfolding_has() {
    for seed in seeds(400) {
        let (net, reference) = coloured::bounded_net(&mut Rng::with_seed(seed), 300);
        let settings = Settings { seed, ..settings(Options::default().with("symmetry", false), AMPLE_WORK) };
        check("search", settings, &net, counts(), &|query| Some(reference.verdict(query)));
    }
}

#[test]
fn searches_decide_in_every_order() {
    for (order, goals) in
        [("depth-first", "together"), ("breadth-first", "together"), ("best-first", "in-turn")]
    {
        let options = Options::default()
            .with("order", order)
            .with("goals", goals)
            .with("symmetry", order != "breadth-first");
        let tally = campaign("search", settings(options, AMPLE_WORK), 200, is_decided_by_search);
        assert!(tally.witnesses > 30 && tally.proofs > 100, "{tally:?}");
    }
    let tally =
        campaign("search", settings(Options::default(), 100_000), 200, |query| !is_decided_by_search(query));
    assert!(tally.decided > 10, "{tally:?}");
}

#[test]
fn walks_find_witnesses() {
    let tally = campaign("walk", settings(Options::default(), 5_000), 300, |_| true);
    assert!(tally.witnesses > 200, "{tally:?}");
}

#[test]
fn the_temporal_engines_decide() {
    for name in ["ctl", "label", "ltl", "components"] {
        let tally = campaign(name, settings(Options::default(), AMPLE_WORK), 150, |_| true);
        assert!(tally.decided > 300, "{name}: {tally:?}");
    }
    let tally = campaign("lasso", settings(Options::default(), 5_000), 150, |_| true);
    assert!(tally.witnesses > 100, "{tally:?}");
}

#[test]
fn accelerated_walks_find_pumps() {
    let kinds =
        [QueryKind::Bound, QueryKind::Bounded, QueryKind::Count, QueryKind::OneSafe, QueryKind::QuasiLive];
    let mut pumped = 0;
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let liberties = Liberties { growth: true, ..Liberties::draw(rng) };
        let net = coloured::net(rng, liberties);
        let unfolding = NaiveUnfolding::of(&net);
        let Some(tree) = KarpMiller::build(&unfolding.net, 300) else { continue };
        let expected = |query: &Query| tree.verdict(&unfolding.query(query));
        let settings = Settings { seed, ..settings(Options::default(), 3_000) };
        check("coverability", settings.clone(), &net, coloured::queries(rng, &net, &kinds), &expected);
        pumped += check("coverability", settings, &net, vec![Query::Bounded], &expected).decided;
    }
    assert!(pumped > 10, "{pumped}");
    // On a coloured net it only looks for pumps, and the audit fails if it finds one where there is none.
    campaign("coverability", settings(Options::default(), 3_000), 100, |_| true);
}

/// The work that it takes to count the markings.
fn work_of_counting(net: &ColouredNet, symmetry: bool) -> u64 {
    let (search, task) =
        (engine(petrace_explicit::engines(), "search"), task(Net::Coloured(net.clone()), counts()));
    let (settings, mut findings) =
        (settings(Options::default().with("symmetry", symmetry), AMPLE_WORK), Vec::new());
    let mut session = Session::new(&search, &task, settings, &mut findings);
    assert_eq!((search.run)(&task, &mut session), Ok(()));
    session.work_done()
}

#[test]
fn symmetry_merges_markings_and_keeps_every_answer_however_it_is_broken() {
    let none = Liberties::default();
    let each_way = [
        none,
        Liberties { uneven_start: true, ..none },
        Liberties { constants_on_arcs: true, ..none },
        Liberties { constants_in_guards: true, ..none },
        Liberties { order: true, ..none },
        Liberties { order: true, constants_in_guards: true, ..none },
        Liberties { successors: true, ..none },
        Liberties { successors: true, uneven_start: true, ..none },
        Liberties { partitions: true, ..none },
        Liberties { broadcasts: true, ..none },
        Liberties { broadcasts: true, constants_on_arcs: true, ..none },
    ];
    let kinds = engine(petrace_explicit::engines(), "search").questions;
    for liberties in each_way {
        let (mut merged, mut tally) = (0, Tally::default());
        for seed in seeds(240) {
            let rng = &mut Rng::with_seed(seed);
            let net = coloured::net(rng, liberties);
            let reference = ColouredReference::explore(&net, 200);
            let Some(reference) = reference.filter(|each| each.graph.markings.len() > 1) else { continue };
            let asked =
                coloured::queries(rng, &net, kinds).into_iter().filter(is_decided_by_search).collect();
            for queries in [counts(), asked] {
                let settings = Settings { seed, ..settings(Options::default(), AMPLE_WORK) };
                tally += check("search", settings, &net, queries, &|query| Some(reference.verdict(query)));
            }
            merged += usize::from(2 * work_of_counting(&net, true) < work_of_counting(&net, false));
        }
        assert!(
            merged >= 5 && tally.techniques.contains_key(&Technique::Symmetries),
            "{liberties:?}: {merged}"
        );
    }
}

fn variable(index: usize) -> Term {
    Term::Variable(VariableId::new(index))
}

fn add_class(net: &mut ColouredNet, size: i64) -> Sort {
    let constants = Constants::Range { first: 1, last: size };
    Sort::Class(net.classes.push(Class { name: "Process".into(), constants }))
}

fn add_place(net: &mut ColouredNet, sort: &Sort, initial: Multiset) -> PlaceId {
    net.places.push(ColouredPlace { sort: sort.clone(), initial })
}

/// All its variables have one sort.
fn add_transition(
    net: &mut ColouredNet,
    sort: &Sort,
    guard: Term,
    inputs: &[(PlaceId, Multiset)],
    outputs: &[(PlaceId, Multiset)],
) {
    let used = inputs.iter().chain(outputs).flat_map(|arc| arc.1.variables()).chain(guard.variables());
    let count = used.max().map_or(0, |last| last.index() + 1);
    let variables = (0..count).map(|index| Variable { name: format!("x{index}"), sort: sort.clone() });
    net.transitions.push(ColouredTransition::new(
        variables.collect(),
        guard,
        inputs.to_vec(),
        outputs.to_vec(),
    ));
}

/// Idle processes pair up, and part again. Also gives the place of the pairs.
fn pairing(processes: i64) -> (ColouredNet, PlaceId) {
    let mut net = ColouredNet::default();
    let process = add_class(&mut net, processes);
    let idle = add_place(&mut net, &process, Multiset::All(process.clone()));
    let pairs = add_place(&mut net, &Sort::Product(vec![process.clone(); 2]), Multiset::EMPTY);
    let apart = [0, 1].map(|index| (idle, Multiset::One(variable(index))));
    let together = [(pairs, Multiset::One(Term::Tuple(vec![variable(0), variable(1)])))];
    add_transition(&mut net, &process, Term::TRUE, &apart, &together);
    add_transition(&mut net, &process, Term::TRUE, &together, &apart);
    (net, pairs)
}

#[test]
fn a_walk_goes_far_among_ten_billion_bindings() {
    let (net, pairs) = pairing(100_000);
    let goal = Query::Reachable(Condition::at_least(Sum::of([pairs]), 5_000));
    let settings = Settings { wants_traces: false, ..settings(Options::default(), 10_000_000) };
    let tally = check("walk", settings, &net, vec![goal], &|_| Some(Verdict::Truth(true)));
    assert_eq!(tally.witnesses, 1);
}

#[test]
fn a_place_may_hold_more_colours_than_could_be_listed() {
    let mut net = ColouredNet::default();
    let class = add_class(&mut net, 1 << 40);
    let colour = |scalar| Multiset::One(Term::scalar(scalar));
    let nearly_full = add_place(&mut net, &class, Multiset::All(class.clone()).minus(colour(3)));
    let wanted = add_place(&mut net, &class, Multiset::sum([1, 2, 3, 1 << 39].map(colour)));
    let both = [nearly_full, wanted].map(|place| (place, Multiset::One(variable(0))));
    add_transition(&mut net, &class, Term::TRUE, &both, &[]);
    check("search", settings(Options::default(), AMPLE_WORK), &net, counts(), &|query| {
        let position = counts().iter().position(|each| each == query)?;
        Some(Verdict::number([8_u64, 12, 1, 1, (1 << 40) + 3][position]))
    });
}

/// Checks the states and edges, which must take far less work than there are states.
fn assert_counted(net: &ColouredNet, states: u128, edges: u128) {
    let expected = |query: &Query| Some(Verdict::number(if *query == counts()[0] { states } else { edges }));
    check("search", settings(Options::default(), AMPLE_WORK), net, counts()[..2].to_vec(), &expected);
    assert!(u128::from(work_of_counting(net, true)) < edges / 4);
}

#[test]
fn orbits_of_matchings_are_counted_in_big_numbers() {
    let processes: u128 = 30;
    let (mut markings, mut states, mut edges) = (1, 0, 0);
    for pairs in 0..=processes / 2 {
        let new_pairs = (processes - 2 * pairs) * (processes - 2 * pairs).saturating_sub(1);
        states += markings;
        edges += markings * (new_pairs + pairs);
        markings = markings * new_pairs / (pairs + 1);
    }
    assert_counted(&pairing(processes as i64).0, states, edges);
}

/// Each token that `moved` names may go from a full place to an empty one.
fn drain(size: i64, arity: usize, guard: Term, moved: impl Fn(ClassId) -> Multiset) -> ColouredNet {
    let mut net = ColouredNet::default();
    let moved = moved(net.classes.next_idx());
    let class = add_class(&mut net, size);
    let sort = if arity == 1 { class.clone() } else { Sort::Product(vec![class.clone(); arity]) };
    let full = add_place(&mut net, &sort, Multiset::All(sort.clone()));
    let empty = add_place(&mut net, &sort, Multiset::EMPTY);
    add_transition(&mut net, &class, guard, &[(full, moved.clone())], &[(empty, moved)]);
    net
}

/// Tokens go from a full place to several empty ones at once, which makes for long codes.
pub fn padded_drain(size: i64, copies: usize) -> ColouredNet {
    let mut net = ColouredNet::default();
    let (class, token) = (add_class(&mut net, size), Multiset::One(variable(0)));
    let full = add_place(&mut net, &class, Multiset::All(class.clone()));
    let copy =
        |_| (add_place(&mut net, &class, Multiset::EMPTY), Multiset::Scaled(100, token.clone().into()));
    let outputs: Vec<_> = (0..copies).map(copy).collect();
    add_transition(&mut net, &class, Term::TRUE, &[(full, token)], &outputs);
    net
}

#[test]
fn every_graph_is_counted_once_for_each_labelling() {
    let arc = |from, to| Multiset::One(Term::Tuple(vec![variable(from), variable(to)]));
    let differ = Term::compare(Comparison::NotEqual, variable(0), variable(1));
    // Seven vertices allow a triangle beside a square, which refinement alone cannot tell apart.
    assert_counted(&drain(7, 2, differ, |_| Multiset::sum([arc(0, 1), arc(1, 0)])), 1 << 21, 42 << 20);
    assert_counted(&drain(4, 2, Term::TRUE, |_| arc(0, 1)), 1 << 16, 16 << 15);
}

#[test]
fn a_ring_is_counted_up_to_the_rotations_that_its_constants_leave() {
    let next = |class| Multiset::One(Term::Successor(class, variable(0).into()));
    assert_counted(&drain(12, 1, Term::TRUE, next), 1 << 12, 12 << 11);
    let is_not = |colour| Term::compare(Comparison::NotEqual, variable(0), Term::scalar(colour));
    let every_third_stays = Term::And([1, 4, 7, 10, 13, 16].map(is_not).to_vec());
    assert_counted(&drain(18, 1, every_third_stays, next), 1 << 12, 12 << 11);
}

#[test]
fn constants_and_thresholds_leave_subclasses() {
    let token = |_| Multiset::One(variable(0));
    let below = Term::compare(Comparison::Less, variable(0), Term::scalar(21));
    assert_counted(&drain(30, 1, below, token), 1 << 20, 20 << 19);
    let is = |colour| Term::compare(Comparison::Equal, variable(0), Term::scalar(colour));
    assert_counted(
        &drain(40, 1, Term::Or((1..=20).map(|half| is(2 * half)).collect()), token),
        1 << 20,
        20 << 19,
    );
}
