//! Checks each of an engine's findings: answers, witnesses, facts and derived tasks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::AddAssign;

use petrace_contract::{Answer, Derivation, DerivedQuestion, Evidence, Fact, Finding, Task, Technique};
use petrace_kit::Reference;
use petrace_model::{
    Claim, Condition, Ltl, Net, PlaceId, PtNet, Query, QuestionId, Sum, Units, Verdict, Witness,
};

/// Derived nets with more markings than this are not checked.
const MOST_DERIVED_STATES: usize = 5_000;

/// What was audited, so that a test can show that a technique was really used.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub asked: usize,
    pub decided: usize,
    pub witnesses: usize,
    pub proofs: usize,
    pub illustrations: usize,
    pub facts: usize,
    /// Derived questions whose answer carried back.
    pub carried: usize,
    /// Runs of derived nets that were lifted and replayed.
    pub lifted: usize,
    /// How many answers and derivations named each technique.
    pub techniques: BTreeMap<Technique, usize>,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.asked += other.asked;
        self.decided += other.decided;
        self.witnesses += other.witnesses;
        self.proofs += other.proofs;
        self.illustrations += other.illustrations;
        self.facts += other.facts;
        self.carried += other.carried;
        self.lifted += other.lifted;
        other
            .techniques
            .into_iter()
            .for_each(|(each, uses)| *self.techniques.entry(each).or_default() += uses);
    }
}

type Oracle<'a> = &'a dyn Fn(&Query) -> Option<Verdict>;

/// `expected` gives the true verdict where it is known. Facts are checked if the net's `graph` is given.
pub fn audit(
    task: &Task,
    findings: &[Finding],
    graph: Option<&Reference>,
    expected: Oracle,
) -> Result<Tally, String> {
    let mut auditor = Auditor { task, expected, tally: Tally::default() };
    let mut claims = Vec::new();
    for finding in findings {
        match finding {
            Finding::Answer(answer) => {
                auditor.answer(answer)?;
                claims.push((answer.question, answer.claim.clone()));
            }
            Finding::Fact(fact) => {
                if let (Some(net), Some(graph)) = (task.net.as_pt(), graph) {
                    auditor.fact(net, graph, fact)?;
                }
            }
            Finding::Derived(derivation) => auditor.derivation(derivation)?,
            Finding::Hint(_) | Finding::Subquestions(..) | Finding::Progress(_) | Finding::Argument(..) => {}
        }
    }
    let closes = |(question, claim): &&(QuestionId, Claim)| match *claim {
        Claim::Decided(_) => true,
        Claim::AtLeast(least) => claims.contains(&(*question, Claim::AtMost(least))),
        Claim::AtMost(_) => false,
    };
    let decided: BTreeSet<QuestionId> = claims.iter().filter(closes).map(|claim| claim.0).collect();
    Ok(Tally { asked: task.questions.len(), decided: decided.len(), ..auditor.tally })
}

struct Auditor<'a> {
    task: &'a Task,
    expected: Oracle<'a>,
    tally: Tally,
}

impl<'a> Auditor<'a> {
    fn query(&self, id: QuestionId) -> Result<&'a Query, String> {
        let question = self.task.questions.iter().find(|question| question.id == id);
        question.map(|question| &question.query).ok_or(format!("{id:?} was never asked"))
    }

    fn claim(&self, id: QuestionId, claim: &Claim) -> Result<(), String> {
        match (self.expected)(self.query(id)?) {
            Some(verdict) if !claim.agrees_with(&Claim::Decided(verdict.clone())) => {
                Err(format!("{id:?} is {verdict}, not {claim}"))
            }
            _ => Ok(()),
        }
    }

    fn replay(&self, id: QuestionId, witness: &Witness) -> Result<Option<Claim>, String> {
        let replayed = self.task.net.replay(self.query(id)?, witness);
        Ok(replayed.map_err(|rejection| format!("{id:?}: {rejection}: {witness:?}"))?.shows)
    }

    fn note(&mut self, techniques: &[Technique]) {
        techniques.iter().for_each(|&technique| *self.tally.techniques.entry(technique).or_default() += 1);
    }

    fn answer(&mut self, Answer { question, claim, evidence, techniques }: &Answer) -> Result<(), String> {
        self.claim(*question, claim)?;
        self.note(techniques);
        match evidence {
            Evidence::Witness(witness) => {
                self.tally.witnesses += 1;
                let shown = self.replay(*question, witness)?;
                if shown.as_ref() != Some(claim) {
                    return Err(format!(
                        "{question:?}: the witness shows {shown:?}, not {claim}: {witness:?}"
                    ));
                }
            }
            Evidence::Proof(_, None) => self.tally.proofs += 1,
            Evidence::Proof(_, Some(illustration)) => {
                self.tally.proofs += 1;
                self.tally.illustrations += 1;
                if let Some(shown) = self.replay(*question, illustration)? {
                    self.claim(*question, &shown)?;
                }
            }
        }
        Ok(())
    }

    fn fact(&mut self, net: &PtNet, graph: &Reference, fact: &Fact) -> Result<(), String> {
        self.tally.facts += 1;
        let always = |condition: Condition| !graph.satisfying(&condition).contains(&false);
        let at_most = |place: PlaceId, bound: u64| always(Condition::at_most(Sum::of([place]), bound.into()));
        let on_every_run = |formula| graph.verdict(&Query::Ltl(formula, Vec::new())) == Verdict::Truth(true);
        let at_last = |condition| Ltl::Finally(Ltl::Globally(Ltl::State(condition).into()).into());
        let holds = match fact {
            Fact::PlaceBounds(bounds) => bounds.iter().all(|&(place, bound)| at_most(place, bound)),
            Fact::DeadTransitions(dead) => always(!Condition::fireable(dead.iter().copied())),
            Fact::Safe(safe) => net.places.indices().all(|place| at_most(place, 1)) == *safe,
            Fact::DeadlockFree => always(!Condition::Deadlock),
            Fact::Reachable(goal, truth) => always(!goal.clone()) != *truth,
            Fact::Converges(condition) => {
                on_every_run(Ltl::Or(vec![at_last(condition.clone()), at_last(!condition.clone())]))
            }
            Fact::Terminates => on_every_run(at_last(Condition::Deadlock)),
            Fact::UnitSafe => net.units.as_ref().is_some_and(|units| {
                chains(units).into_iter().all(|chain| always(Condition::at_most(Sum::of(chain), 1)))
            }),
        };
        if holds { Ok(()) } else { Err(format!("{fact:?} is false")) }
    }

    /// Answers each derived question by the reference checker, and carries that back, with a run.
    fn derivation(&mut self, derivation: &Derivation) -> Result<(), String> {
        self.note(&derivation.techniques);
        let context = |failure: String| format!("{failure}\nthrough {derivation:?}");
        let derived_net = derivation.net.as_ref().unwrap_or(&self.task.net);
        let explored =
            derived_net.as_pt().and_then(|net| Some((net, Reference::explore(net, MOST_DERIVED_STATES)?)));
        if let Some((net, graph)) = &explored {
            derivation.facts.iter().try_for_each(|fact| self.fact(net, graph, fact)).map_err(context)?;
        }
        for DerivedQuestion { question, carry } in &derivation.questions {
            let verdict = match &explored {
                Some((_, graph)) => Some(graph.verdict(&question.query)),
                None if derivation.net.is_none() => (self.expected)(&question.query),
                None => None,
            };
            let Some(claim) = verdict.and_then(|verdict| carry.to_parent(Claim::Decided(verdict))) else {
                continue;
            };
            self.claim(question.id, &claim).map_err(context)?;
            self.tally.carried += 1;

            let Some((_, graph)) = &explored else { continue };
            for witness in settling_paths(derived_net, graph, &question.query) {
                let lifted = derivation.lift.apply(&self.task.net, witness);
                let Some(lifted) = lifted.map_err(|rejection| context(rejection.to_string()))? else {
                    continue;
                };
                self.tally.lifted += 1;
                match (self.replay(question.id, &lifted).map_err(context)?, &claim) {
                    (Some(Claim::AtLeast(least)), Claim::Decided(most))
                        if Verdict::number(least) != *most =>
                    {
                        return Err(context(format!(
                            "{:?}: the lifted run reaches only {least}",
                            question.id
                        )));
                    }
                    (Some(shown), _) => self.claim(question.id, &shown).map_err(context)?,
                    (None, _) => {}
                }
            }
        }
        Ok(())
    }
}

/// Runs to the first and the last marking that settle the question.
fn settling_paths(net: &Net, graph: &Reference, query: &Query) -> Vec<Witness> {
    let settling = match (query.goal(), query) {
        (Some((goal, _)), _) => graph.satisfying(&goal),
        (None, Query::Bound(sum)) => {
            let values = graph.values(sum);
            values.iter().map(|value| Some(value) == values.iter().max()).collect()
        }
        (None, Query::Ctl(_) | Query::Ltl(..) | Query::Live(_)) => graph.satisfying(&Condition::Deadlock),
        _ => Vec::new(),
    };
    let ends = [settling.iter().position(|&settles| settles), settling.iter().rposition(|&settles| settles)];
    let paths = ends.into_iter().flatten().map(|state| Witness::Path(graph.path_to(state)));
    paths.filter(|path| net.replay(query, path).is_ok_and(|replayed| replayed.shows.is_some())).collect()
}

/// The places on each chain of units from the root.
fn chains(units: &Units) -> Vec<Vec<PlaceId>> {
    let mut chains = Vec::new();
    let mut pending = vec![(units.root, Vec::new())];
    while let Some((unit, mut chain)) = pending.pop() {
        chain.extend(&units.units[unit].places);
        pending.extend(units.units[unit].subunits.iter().map(|&subunit| (subunit, chain.clone())));
        chains.push(chain);
    }
    chains
}
