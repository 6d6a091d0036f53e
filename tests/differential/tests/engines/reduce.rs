//! Each reduction rule keeps the verdicts of the classes that it declares, and its runs lift.
#![cfg(feature = "simplify")]

use std::cell::RefCell;
use std::sync::Arc;

use crate::harness::{Campaign, audit, engine, task};
use petrace_contract::{Carry, Derivation, Engine, Fact, Finding, Options, Session, Settings, Stop, Task};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{
    ArcKind, Claim, Condition, Connection, GlobalProperty, HashMap, Ltl, Net, NetFeature, Place, PlaceId,
    PtNet, Query, QueryKind, Sum, Trace, Transition, Unit, UnitId, Units, Verdict, Witness,
};
use petrace_simplify::{Class, Firings, RULES, Rule, reduce_by};
use petrace_toolbox::automaton::Stuttering;

/// It fires on unbounded nets only, so it has a test of its own.
const REFILLED: &str = "refilled places";

fn reduce() -> Engine {
    engine(petrace_simplify::engines(), "reduce")
}

/// With a `seed` that is a multiple of three, the state equation is used too.
fn run(rules: &[Rule], task: &Task, seed: u64) -> (Vec<Finding>, Firings) {
    let (mut findings, mut firings) = (Vec::new(), Firings::new());
    let options = Options::default().with("linear", u64::from(seed.is_multiple_of(3)));
    let settings = Settings { options, seed, work_limit: Some(10_000_000), ..Settings::default() };
    let ending =
        reduce_by(rules, task, &mut Session::new(&reduce(), task, settings, &mut findings), &mut firings);
    assert!(matches!(ending, Ok(()) | Err(Stop::AllClosed)), "{ending:?}\n{task:?}");
    (findings, firings)
}

fn derivations(findings: &[Finding]) -> impl Iterator<Item = &Derivation> {
    findings
        .iter()
        .filter_map(|finding| if let Finding::Derived(each) = finding { Some(&**each) } else { None })
}

/// Several questions, most of them of that class, that all look at the same few nodes.
fn questions(rng: &mut Rng, net: &PtNet, class: Class) -> Vec<Query> {
    let (places, transitions) =
        (rng.usize(1..=2).min(net.places.len()), rng.usize(0..=1).min(net.transitions.len()));
    let whole = |property: GlobalProperty| vec![property.of(&Net::Pt(net.clone()))];
    let (kind, suits): (_, fn(&Query) -> bool) = match class {
        Class::QuasiLive => return whole(GlobalProperty::QuasiLive),
        Class::Live => return whole(GlobalProperty::Live),
        Class::Reversible => return whole(GlobalProperty::Reversible),
        Class::Bounded => return whole(GlobalProperty::Bounded),
        Class::Deadlock => return vec![Query::Reachable(Condition::Deadlock)],
        Class::Reachability => (QueryKind::Reachability, is_insensitive_to_stuttering),
        Class::Bound => (QueryKind::Bound, |_| true),
        Class::OneSafe => (QueryKind::OneSafe, |_| true),
        Class::StableMarking => (QueryKind::StableMarking, |_| true),
        Class::Ltl => (QueryKind::Ltl, is_insensitive_to_stuttering),
        Class::LtlWithNext => (QueryKind::Ltl, |_| true),
        Class::Ctl => (QueryKind::Ctl, is_insensitive_to_stuttering),
        Class::CtlWithNext => (QueryKind::Ctl, |_| true),
        Class::Fairness => (QueryKind::FairLtl, |_| true),
        Class::Counts => (QueryKind::Count, |_| true),
    };
    let count = if kind == QueryKind::Ltl || kind == QueryKind::Ctl { 12 } else { rng.usize(1..=4) };
    let transitions = if class == Class::Fairness { net.transitions.len() } else { transitions };
    let mut draw = Queries { rng, places, transitions };
    std::iter::repeat_with(|| draw.query(kind)).filter(suits).take(count).collect()
}

fn is_insensitive_to_stuttering(query: &Query) -> bool {
    let text = format!("{query:?}");
    !text.contains("Next") && !text.contains("Deadlock")
}

/// The reference's verdicts, each worked out once.
fn oracle(graph: &Reference) -> impl Fn(&Query) -> Option<Verdict> {
    let known = RefCell::new(HashMap::<Query, Verdict>::default());
    move |query| Some(known.borrow_mut().entry(query.clone()).or_insert_with(|| graph.verdict(query)).clone())
}

/// The audit lifts paths. These are the other witnesses: a tour of every edge, and a random lasso.
fn repeating_witnesses(rng: &mut Rng, graph: &Reference) -> Vec<Witness> {
    let through = |state: usize| {
        graph.edges[state].iter().map(move |edge| {
            let mut trace = graph.path_to(state);
            trace.push(edge.0);
            trace
        })
    };
    let tour = Witness::Tour((0..graph.markings.len()).flat_map(through).collect());
    let (mut visited, mut stem) = (vec![0], Trace::default());
    while let Some(&(transition, next)) = rng.choice(&graph.edges[visited[visited.len() - 1]]) {
        stem.push(transition);
        if let Some(start) = visited.iter().position(|&state| state == next) {
            let cycle = Trace { steps: stem.steps.split_off(start) };
            return vec![tour, Witness::Lasso { stem, cycle }];
        }
        visited.push(next);
    }
    vec![tour]
}

fn check_repeating_witnesses(rng: &mut Rng, task: &Task, derivation: &Derivation) -> Result<(), String> {
    for derived in &derivation.questions {
        let query = &derived.question.query;
        let (Some(net), Query::Ltl(..) | Query::QuasiLive(_) | Query::StableMarking(_)) =
            (&derivation.net, query)
        else {
            continue;
        };
        let Some(graph) = Reference::explore(net.as_pt().unwrap(), 200) else { continue };
        for witness in repeating_witnesses(rng, &graph) {
            let Some(claim) = net.replay(query, &witness).ok().and_then(|replayed| replayed.shows) else {
                continue;
            };
            let lifted = derivation.lift.apply(&task.net, witness.clone()).unwrap().ok_or("no lifted run")?;
            let asked = &task.questions[derived.question.id.index()].query;
            let shown = task.net.replay(asked, &lifted).map(|replayed| replayed.shows);
            if shown != Ok(Some(claim)) {
                return Err(format!("{witness:?} lifts to {lifted:?}, which shows {shown:?}"));
            }
        }
    }
    Ok(())
}

/// Runs the rules, audits the outcome if any of them fired, and adds to the count of their firings.
fn check(
    rng: &mut Rng,
    rules: &[Rule],
    task: &Task,
    expected: &dyn Fn(&Query) -> Option<Verdict>,
    total: &mut Firings,
) {
    let (findings, firings) = run(rules, task, rng.u64(..));
    if !firings.is_empty() {
        audit(task, &findings, None, expected)
            .and_then(|_| {
                derivations(&findings).try_for_each(|each| check_repeating_witnesses(rng, task, each))
            })
            .unwrap_or_else(|failure| panic!("{failure}\n{firings:?}\n{task:?}"));
    }
    firings.into_iter().for_each(|(key, count)| *total.entry(key).or_default() += count);
}

fn assert_fired_for_every_class(rule: &Rule, firings: &Firings) {
    for &class in rule.preserves {
        assert!(firings.contains_key(&(rule.name, class)), "{} never fired for {class:?}", rule.name);
    }
}

#[test]
fn each_rule_alone_preserves_each_class_that_it_declares() {
    let mut firings = Firings::new();
    for seed in seeds(170) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = if seed % 170 < 150 { random::reducible(rng) } else { random::restless(rng) };
        let expected = oracle(&graph);
        for class in Class::ALL {
            let task = task(Net::Pt(net.clone()), questions(rng, &net, class));
            for rule in RULES.iter().filter(|rule| rule.preserves.contains(&class)) {
                check(rng, &[*rule], &task, &expected, &mut firings);
            }
        }
    }
    RULES
        .iter()
        .filter(|rule| rule.name != REFILLED)
        .for_each(|rule| assert_fired_for_every_class(rule, &firings));
}

#[test]
fn the_rules_together_preserve_each_class_and_leave_nothing_for_a_second_run() {
    for seed in seeds(200) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::reducible(rng);
        let expected = oracle(&graph);
        for class in Class::ALL {
            let mut queries = questions(rng, &net, class);
            if rng.u8(..4) == 0 {
                let other = *rng.choice(&Class::ALL).unwrap();
                queries.extend(questions(rng, &net, other));
            }
            let task = task(Net::Pt(net.clone()), queries);
            check(rng, RULES, &task, &expected, &mut Firings::new());
            for derivation in derivations(&run(RULES, &task, seed).0) {
                let derived = Task {
                    net: derivation.net.clone().map_or(task.net.clone(), Arc::new),
                    questions: derivation.questions.iter().map(|each| each.question.clone()).collect(),
                    facts: derivation.facts.clone(),
                };
                let again = run(RULES, &derived, seed);
                assert!(again.0.is_empty(), "seed {seed}: {derived:?} became {again:?}");
            }
        }
    }
}

#[test]
fn the_engine_keeps_every_verdict_with_facts_and_mixed_questions() {
    for (each, linear) in [(false, 0), (true, 0), (false, 1u64)] {
        let campaign = Campaign::new(reduce()).option("each", each).option("linear", linear).nets(250);
        for tally in [campaign.run(), campaign.run_on(random::reducible)] {
            assert!(
                tally.witnesses > 0 && tally.carried > 0 && tally.lifted > 0 && tally.facts > 0,
                "{tally:?}"
            );
        }
    }
}

/// Formulas with `next`, about few nodes, that stuttering treats as `wanted`.
fn formulas_with_next(rng: &mut Rng, net: &PtNet, wanted: fn(Stuttering) -> bool) -> Vec<Query> {
    let is_wanted = |query: &Query| {
        let text = format!("{query:?}");
        matches!(query, Query::Ltl(formula, _) if text.contains("Next") && !text.contains("Deadlock") && wanted(Stuttering::of(formula)))
    };
    let mut draw = Queries { rng, places: net.places.len().min(2), transitions: 1 };
    std::iter::repeat_with(|| draw.query(QueryKind::Ltl)).filter(is_wanted).take(6).collect()
}

#[test]
fn formulas_with_next_get_the_rules_that_their_verdicts_survive() {
    let (mut firings, mut sides) = (Firings::new(), [0, 0]);
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::reducible(rng);
        let exact = task(Net::Pt(net.clone()), formulas_with_next(rng, &net, Stuttering::is_harmless));
        check(rng, RULES, &exact, &oracle(&graph), &mut firings);

        let queries = formulas_with_next(rng, &net, |kept| kept.keeps_truth != kept.keeps_violation);
        let one_sided = task(Net::Pt(net), queries);
        let options = Options::default().with("one-sided", true).with("each", rng.bool());
        let findings = reduce().run_solo(&one_sided, Settings { options, ..Settings::default() }).findings;
        audit(&one_sided, &findings, None, &oracle(&graph))
            .unwrap_or_else(|failure| panic!("{failure}\n{one_sided:?}"));
        for derived in derivations(&findings).flat_map(|each| &each.questions) {
            let Carry::Only(verdict) = derived.carry else { panic!("{derived:?}") };
            sides[usize::from(verdict)] += 1;
        }
    }
    assert!(firings.contains_key(&("post-agglomeration", Class::Ltl)), "{firings:?}");
    assert!(sides.iter().all(|&count| count > 10), "{sides:?}");
}

#[test]
fn deadlocks_keep_their_observed_tokens_and_facts_follow_their_formulas() {
    let (mut firings, mut carried) = (Firings::new(), 0);
    for seed in seeds(200) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::reducible(rng);
        let class = [Class::Ltl, Class::Ctl][seed as usize % 2];
        let formulas = questions(rng, &net, class);
        let mut goals = vec![Condition::Deadlock];
        for atom in formulas.iter().flat_map(Query::conditions).flat_map(Condition::atoms).take(6) {
            let literal = if rng.bool() { atom.clone() } else { !atom.clone() };
            goals.push(Condition::all([goals[rng.usize(..goals.len())].clone(), literal.clone()]));
            goals.push(literal);
        }
        let asked = task(Net::Pt(net.clone()), goals.iter().cloned().map(Query::Reachable));
        check(rng, RULES, &asked, &oracle(&graph), &mut firings);

        let fact = |goal: &Condition| Fact::Reachable(goal.clone(), graph.satisfying(goal).contains(&true));
        let informed = Task { facts: goals.iter().map(fact).collect(), ..task(Net::Pt(net), formulas) };
        let findings = run(RULES, &informed, seed).0;
        audit(&informed, &findings, None, &oracle(&graph))
            .unwrap_or_else(|failure| panic!("{failure}\n{informed:?}"));
        carried += derivations(&findings)
            .flat_map(|each| &each.facts)
            .filter(|fact| matches!(fact, Fact::Reachable(..)))
            .count();
    }
    assert!(
        firings.contains_key(&("pre-agglomeration", Class::Ctl)) && carried > 100,
        "{carried}, {firings:?}"
    );
}

#[test]
fn a_fact_stays_behind_if_its_atom_left_the_formula_and_came_back_as_a_twin() {
    let steps = [("a", "m -> x"), ("u", "s -> q"), ("twin", "x q?1 -> m"), ("back", "x -> m")];
    let mut sketch = Sketch::of(&[("m", 1), ("s", 1)], &steps);
    let is_empty = Condition::at_most(Sum::of([sketch.place("x")]), 0);
    let [twin, back] = [2, 3].map(|index: usize| Condition::fireable([index.into()]));
    let returns = Ltl::Until(Ltl::State(back).into(), Ltl::State(is_empty.clone()).into());
    let formula = Ltl::Or(vec![Ltl::State(twin.clone()), Ltl::Globally(returns.into())]);
    let facts = vec![Fact::Reachable(Condition::all([!is_empty, !twin]), true)];
    let graph = Reference::explore(&sketch.net, 10).unwrap();
    let task = Task { facts, ..task(Net::Pt(sketch.net), [Query::Ltl(formula, Vec::new())]) };
    let findings = [Finding::Derived(only_derivation(&task).into())];
    audit(&task, &findings, Some(&graph), &oracle(&graph)).unwrap();
}

/// A bounded net gets a place that never runs dry, so it keeps its verdicts.
#[test]
fn refilled_places_never_hold_a_transition_back() {
    let rule = RULES.iter().find(|rule| rule.name == REFILLED).unwrap();
    let mut firings = Firings::new();
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let (bounded, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 60);
        let mut net = bounded.clone();
        let seedlings = rng.u64(0..=2);
        let well = net.places.push(Place { initial: seedlings, capacity: None });
        for transition in &mut net.transitions {
            let kind = [ArcKind::Input, ArcKind::Output, ArcKind::Read][rng.usize(..3)];
            let arcs = [transition.connections(), &[Connection::arc(kind, well, rng.u64(0..=3))]].concat();
            *transition = Transition::new(arcs).unwrap();
        }
        let filling = Connection { take: seedlings, put: seedlings + rng.u64(1..=2), ..Connection::to(well) };
        net.transitions.push(Transition::new(vec![filling]).unwrap());

        let expected = |query: &Query| match query {
            Query::QuasiLive(_) => {
                Some(graph.verdict(&GlobalProperty::QuasiLive.of(&Net::Pt(bounded.clone()))))
            }
            other => Some(graph.verdict(other)),
        };
        for &class in rule.preserves {
            let subject = if class == Class::QuasiLive {
                &net
            } else {
                &PtNet { places: bounded.places.clone(), ..PtNet::default() }
            };
            let task = task(Net::Pt(net.clone()), questions(rng, subject, class));
            check(rng, &[*rule], &task, &expected, &mut firings);
            check(rng, RULES, &task, &expected, &mut Firings::new());
        }
    }
    assert_fired_for_every_class(rule, &firings);
}

#[test]
fn the_state_equation_decides_the_atoms_of_temporal_formulas() {
    let mut sketch = families::mutex(3);
    let critical = Sum::of([sketch.place("critical0"), sketch.place("critical1")]);
    let both = Ltl::Next(Ltl::Finally(Ltl::State(Condition::at_least(critical, 2)).into()).into());
    let task = task(Net::Pt(sketch.net), [Query::Ltl(both, Vec::new())]);
    let (findings, _) = run(&[], &task, 0);
    assert!(
        matches!(&findings[..], [Finding::Answer(answer)] if answer.claim == Claim::truth(false)),
        "{findings:?}"
    );
}

fn only_derivation(task: &Task) -> Derivation {
    let (findings, _) = run(RULES, task, 1);
    let [Finding::Derived(derivation)] = &findings[..] else { panic!("{findings:?}") };
    *derivation.clone()
}

#[test]
fn units_and_their_safety_follow_the_places() {
    let mut sketch = families::philosophers(3);
    let mut units: Vec<Unit> = Vec::new();
    for each in 0..3 {
        let states =
            ["think", "has_left", "has_right", "eat"].map(|state| sketch.place(&format!("{state}{each}")));
        units.push(Unit { places: states.into(), subunits: Vec::new() });
    }
    units.push(Unit { places: Vec::new(), subunits: (0..3).map(UnitId::new).collect() });
    sketch.net.units = Some(Units { units: units.into(), root: UnitId::new(3), declared_safe: true });
    let graph = Reference::explore(&sketch.net, 100).unwrap();
    let asked = task(Net::Pt(sketch.net), [Query::Reachable(Condition::Deadlock)]);
    let task = Task { facts: vec![Fact::UnitSafe, Fact::Safe(true)], ..asked };

    let derivation = only_derivation(&task);
    assert!(derivation.net.as_ref().unwrap().place_count() < 15);
    assert_eq!(derivation.facts, [Fact::Safe(true), Fact::UnitSafe]);
    audit(&task, &[Finding::Derived(derivation.into())], Some(&graph), &oracle(&graph)).unwrap();
}

#[test]
fn a_deadlock_a_billion_firings_away_is_witnessed() {
    let sketch =
        Sketch::of(&[("a", 1_000_000_000), ("b", 1)], &[("left", "a b?1 -> c"), ("right", "a b?1 -> d")]);
    let task = task(Net::Pt(sketch.net), [Query::Reachable(Condition::Deadlock)]);
    let tally = audit(&task, &run(RULES, &task, 1).0, None, &|_| Some(Verdict::Truth(true))).unwrap();
    assert_eq!(tally.witnesses, 1);
}

#[test]
fn a_chain_of_a_hundred_thousand_places_lifts_without_deep_recursion() {
    const LENGTH: usize = 100_000;
    let step = |from| {
        let arcs = [(ArcKind::Input, from), (ArcKind::Output, from + 1)];
        Transition::new(arcs.map(|(kind, place)| Connection::arc(kind, PlaceId::new(place), 1)).into())
            .unwrap()
    };
    let places = (0..=LENGTH).map(|place| Place { initial: u64::from(place == 0), capacity: None }).collect();
    let net = PtNet { places, transitions: (0..LENGTH).map(step).collect(), ..PtNet::default() };
    let arrived = Condition::at_least(Sum::of([PlaceId::new(LENGTH)]), 1);
    let task = task(Net::Pt(net), [Query::Reachable(arrived)]);
    let tally = audit(&task, &run(RULES, &task, 1).0, None, &|_| Some(Verdict::Truth(true))).unwrap();
    assert_eq!(tally.witnesses, 1);
}

/// Switches on and off for ever, with these arcs to a place that nothing tests, and lifts that lasso.
fn lifted_blinking(stop: &str, start: &str) -> Option<Option<Claim>> {
    let mut sketch = Sketch::of(&[("on", 1), ("log", 5)], &[("stop", stop), ("start", start)]);
    let on = Ltl::State(sketch.holds("on", 1));
    let stays_on = Query::Ltl(Ltl::Finally(Ltl::Globally(on.into()).into()), Vec::new());
    let task = task(Net::Pt(sketch.net), [stays_on.clone()]);
    let derivation = only_derivation(&task);
    let graph = Reference::explore(derivation.net.unwrap().as_pt().unwrap(), 10).unwrap();
    let lasso = repeating_witnesses(&mut Rng::with_seed(0), &graph).pop().unwrap();
    let lifted = derivation.lift.apply(&task.net, lasso).unwrap()?;
    Some(task.net.replay(&stays_on, &lifted).unwrap().shows)
}

#[test]
fn a_lasso_lifts_unless_it_fills_a_removed_place() {
    assert_eq!(lifted_blinking("on -> off log", "off log! -> on"), Some(Some(Claim::truth(false))));
    assert_eq!(lifted_blinking("on -> off log", "off -> on"), None);
}
