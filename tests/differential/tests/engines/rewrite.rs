//! Formula rewriting keeps every verdict, on nets with and without deadlocks.
#![cfg(feature = "simplify")]

use crate::harness::{Campaign, Tally, audit, engine, task};
use petrace_contract::{Engine, Fact, Finding, Settings, Task};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Sketch, families};
use petrace_model::Quantifier::{All, Exists};
use petrace_model::{
    Claim, Condition, Ctl, Fairness, FairnessKind, Ltl, Net, NetFeature, PlaceId, Query, Sum, TransitionId,
};

fn rewrite() -> Engine {
    engine(petrace_simplify::engines(), "rewrite")
}

#[test]
fn every_kind_of_question_keeps_its_verdict() {
    let tally = Campaign::new(rewrite()).nets(1500).run();
    assert!(tally.witnesses > 0 && tally.proofs > 0 && tally.carried > 0 && tally.lifted > 0, "{tally:?}");
}

/// Formulas over a few atoms, in which subformulas recur, so that the identities have something to match.
struct Repetitive<'a> {
    rng: &'a mut Rng,
    atoms: Vec<Condition>,
}

impl Repetitive<'_> {
    fn condition(&mut self, depth: u32) -> Condition {
        match self.rng.u8(..if depth == 0 { 3 } else { 7 }) {
            0 | 1 => self.atoms[self.rng.usize(..self.atoms.len())].clone(),
            2 => !self.condition(depth),
            3 | 4 => Condition::And((0..self.rng.u8(2..4)).map(|_| self.condition(depth - 1)).collect()),
            _ => Condition::Or((0..self.rng.u8(2..4)).map(|_| self.condition(depth - 1)).collect()),
        }
    }

    /// Each new formula is made of earlier ones.
    fn ctl(&mut self) -> Ctl {
        let mut pool: Vec<Ctl> = (0..3).map(|leaf| Ctl::State(self.condition(leaf / 2))).collect();
        for _ in 0..self.rng.usize(2..=7) {
            let [one, other] = [pool.len() - 2, 0].map(|from| pool[self.rng.usize(from..pool.len())].clone());
            let paths = if self.rng.bool() { Exists } else { All };
            pool.push(match self.rng.u8(..9) {
                0 => Ctl::Not(one.into()),
                1 => Ctl::And(vec![one, other]),
                2 => Ctl::Or(vec![one, other]),
                3 => Ctl::Next(paths, one.into()),
                4 | 5 => Ctl::Finally(paths, one.into()),
                6 => Ctl::Globally(paths, one.into()),
                7 => Ctl::Until(paths, one.into(), other.into()),
                _ => Ctl::Until(paths, other.into(), one.into()),
            });
        }
        pool.pop().unwrap()
    }
}

fn without_quantifiers(formula: &Ctl) -> Ltl {
    let boxed = |inner: &Ctl| Box::new(without_quantifiers(inner));
    match formula {
        Ctl::State(condition) => Ltl::State(condition.clone()),
        Ctl::Not(inner) => Ltl::Not(boxed(inner)),
        Ctl::And(operands) => Ltl::And(operands.iter().map(without_quantifiers).collect()),
        Ctl::Or(operands) => Ltl::Or(operands.iter().map(without_quantifiers).collect()),
        Ctl::Next(_, inner) => Ltl::Next(boxed(inner)),
        Ctl::Finally(_, inner) => Ltl::Finally(boxed(inner)),
        Ctl::Globally(_, inner) => Ltl::Globally(boxed(inner)),
        Ctl::Until(_, before, goal) => Ltl::Until(boxed(before), boxed(goal)),
    }
}

#[test]
fn repetitive_formulas_keep_their_verdict_and_are_rewritten_only_once() {
    let mut total = Tally::default();
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 40);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let mut atoms: Vec<Condition> = (0..3).map(|_| draw.condition(0)).collect();
        let sum = draw.sum();
        atoms.extend([Condition::at_most(sum.clone(), 1), Condition::at_most(sum.negated(), -1)]);
        atoms.extend(
            [Condition::Deadlock, Condition::Constant(true)].into_iter().filter(|_| rng.u8(..3) == 0),
        );
        let weakly_fair = |each| Fairness { kind: FairnessKind::Weak, transitions: vec![each] };
        let fairness: Vec<_> = net.transitions.indices().take(rng.usize(..3)).map(weakly_fair).collect();

        let mut draw = Repetitive { rng, atoms };
        let mut queries = Vec::new();
        for _ in 0..4 {
            let (condition, formula) = (draw.condition(3), draw.ctl());
            queries.push(Query::Reachable(condition));
            queries.push(Query::Ltl(without_quantifiers(&formula), fairness.clone()));
            // Under `AG` and `EF`, the formula counts in every marking.
            queries.push(Query::Ctl(Ctl::Globally(All, formula.clone().into())));
            queries.push(Query::Ctl(Ctl::Finally(Exists, formula.clone().into())));
            queries.push(Query::Ctl(formula));
        }
        let deadlock_free = !graph.satisfying(&Condition::Deadlock).contains(&true) && rng.bool();
        let facts = deadlock_free.then_some(Fact::DeadlockFree).into_iter().collect();
        let task = Task { facts, ..task(Net::Pt(net), queries) };

        let findings = rewrite().run_solo(&task, Settings::default()).findings;
        total += audit(&task, &findings, Some(&graph), &|query| Some(graph.verdict(query)))
            .unwrap_or_else(|failure| panic!("seed {seed}: {failure}\n{task:?}"));
        if let Some(Finding::Derived(derivation)) = findings.last() {
            let questions = derivation.questions.iter().map(|each| each.question.clone()).collect();
            let again = rewrite().run_solo(&Task { questions, ..task }, Settings::default()).findings;
            assert!(again.is_empty(), "seed {seed}: {derivation:?} became {again:?}");
        }
    }
    assert!(total.decided > 0 && total.carried > 0, "{total:?}");
}

/// What becomes of one question about two processes with a lock.
fn outcome(query: Query, facts: Vec<Fact>) -> Result<Query, Claim> {
    let Sketch { net, .. } = families::mutex(2);
    let task = Task { facts, ..task(Net::Pt(net), [query.clone()]) };
    match rewrite().run_solo(&task, Settings::default()).findings.pop() {
        Some(Finding::Answer(answer)) => Err(answer.claim),
        Some(Finding::Derived(derivation)) => Ok(derivation.questions[0].question.query.clone()),
        _ => Ok(query),
    }
}

fn at_least(place: usize, tokens: i128) -> Condition {
    Condition::at_least(Sum::of([PlaceId::new(place)]), tokens)
}

#[test]
fn comparisons_of_one_sum_are_merged() {
    let doubled = Condition::at_least(Sum::new([(PlaceId::new(2), 2)]).unwrap(), 3);
    let both = Query::Reachable(Condition::all([at_least(2, 1), doubled.clone()]));
    assert_eq!(outcome(both, Vec::new()), Ok(Query::Reachable(at_least(2, 2))));
    let contradiction = Query::Reachable(Condition::all([!at_least(2, 2), doubled]));
    assert_eq!(outcome(contradiction, Vec::new()), Err(Claim::truth(false)));
}

#[test]
fn facts_decide_atoms() {
    let ask = TransitionId::new(1);
    let query = Query::Reachable(Condition::any([at_least(2, 2), Condition::fireable([ask])]));
    assert_eq!(
        outcome(query.clone(), vec![Fact::Safe(true)]),
        Ok(Query::Reachable(Condition::fireable([ask])))
    );
    assert_eq!(
        outcome(query, vec![Fact::Safe(true), Fact::DeadTransitions(vec![ask])]),
        Err(Claim::truth(false))
    );
}

#[test]
fn temporal_formulas_come_down_to_reachability() {
    let (locked, waiting) = (Box::new(Ctl::State(at_least(0, 1))), Box::new(Ctl::State(at_least(2, 1))));
    let nested = Ctl::Finally(Exists, Ctl::Until(All, locked, waiting).into());
    assert_eq!(outcome(Query::Ctl(nested), Vec::new()), Ok(Query::Reachable(at_least(2, 1))));

    let never = Ltl::Not(Ltl::Finally(Ltl::Finally(Ltl::State(at_least(2, 1)).into()).into()).into());
    assert_eq!(outcome(Query::Ltl(never, Vec::new()), Vec::new()), Ok(Query::Invariant(!at_least(2, 1))));

    let goes_on = Query::Ctl(Ctl::Globally(All, Ctl::Next(Exists, Ctl::State(at_least(0, 0)).into()).into()));
    assert_eq!(outcome(goes_on.clone(), Vec::new()), Ok(Query::Invariant(!Condition::Deadlock)));
    assert_eq!(outcome(goes_on, vec![Fact::DeadlockFree]), Err(Claim::truth(true)));
}
