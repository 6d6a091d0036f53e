//! The explicit engines on coloured nets as they are, against the naive unfolding.
#![cfg(feature = "explicit")]

use petrace_contract::{Options, Settings};
use petrace_differential::{Tally, audit, engine, seeds, task};
use petrace_kit::coloured::{self};
use petrace_kit::random::Rng;
use petrace_model::{
    Class, ColouredNet, ColouredPlace, ColouredTransition, Condition, Constants, Measure, Multiset, Net,
    PlaceId, Query, Sort, Sum, Term, Variable, VariableId, Verdict,
};

/// Enough for a complete procedure to finish.
const AMPLE_WORK: u64 = 1_000_000_000;

fn settings(options: Options, work: u64) -> Settings {
    Settings { options, work_limit: Some(work), ..Settings::default() }
}

fn check(
    name: &str,
    settings: Settings,
    net: &ColouredNet,
    queries: Vec<Query>,
    expected: &dyn Fn(&Query) -> Option<Verdict>,
) -> Tally {
    let (task, seed) = (task(Net::Coloured(net.clone()), queries), settings.seed);
    let is_complete = settings.work_limit == Some(AMPLE_WORK);
    let solo = engine(petrace_explicit::engines(), name).run_solo(&task, settings);
    let tally = audit(&task, &solo.findings, None, expected)
        .unwrap_or_else(|failure| panic!("{failure}\n{name} with seed {seed}\n{task:?}"));
    assert!(!is_complete || tally.decided == tally.asked, "{name} with seed {seed}: {:?}", solo.ending);
    tally
}

/// Runs an engine on random nets, with questions of every kind that it declares and `keeps`.
fn campaign(name: &str, settings: Settings, nets: u64, keeps: fn(&Query) -> bool) -> Tally {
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

/// A search only ever refutes these.
fn is_decided_by_search(query: &Query) -> bool {
    !matches!(query, Query::Live(_) | Query::Reversible)
}

#[test]
fn a_search_counts_what_the_unfolding_has() {
    for seed in seeds(600) {
        let (net, reference) = coloured::bounded_net(&mut Rng::with_seed(seed), 300);
        let settings = Settings { seed, ..settings(Options::default(), AMPLE_WORK) };
        check("search", settings, &net, counts(), &|query| Some(reference.verdict(query)));
    }
}

#[test]
fn searches_decide_in_every_order() {
    for (order, goals) in
        [("depth-first", "together"), ("breadth-first", "together"), ("best-first", "in-turn")]
    {
        let options = Options::default().with("order", order).with("goals", goals);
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
