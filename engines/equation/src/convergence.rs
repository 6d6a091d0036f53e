//! The `convergence` engine: proves that every run ends, or that an atom changes only finitely often.
//!
//! By Dickson's lemma, a run that fires some transitions for ever has a stretch that fires one of them and
//! leaves no place poorer, nor a bounded one richer. If no firing counts have such an effect, those
//! transitions are *transient*. A sum whose risers or whose fallers are transient is monotone in the end, so
//! each comparison of it settles.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Fact, Session, Stop, Task};
use petrace_model::{Condition, Connection, HashMap, Overflow, PlaceId, PtNet, Query, Sum, TransitionId};
use petrace_toolbox::linear::{Outcome, Range, Solver, Variable};

use crate::effort::{STEPS_PER_SLICE, charge, size_within_memory};

/// The solver's steps for all proofs together, for each node and arc and on top of those.
const STEPS_PER_ELEMENT: u64 = 1 << 10;
const BASE_STEPS: u64 = 1 << 22;

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let mut stretches = Stretches::new(net, session)?;
    if stretches.are_transient(net.transitions.indices().collect(), session)? {
        session.share_fact(Fact::Terminates);
        return Ok(());
    }
    for question in task.questions.iter().filter(|question| matches!(question.query, Query::Ltl(..))) {
        for condition in question.query.conditions() {
            for atom in condition.atoms() {
                if session.knowledge().converges(atom) {
                    continue;
                } else if !session.is_open(question.id) || !stretches.converges(atom, session)? {
                    break;
                }
                session.share_fact(Fact::Converges(atom.clone()));
            }
        }
    }
    Ok(())
}

/// The firing counts of the stretches that can repeat.
struct Stretches<'net> {
    net: &'net PtNet,
    arcs: IndexVec<PlaceId, Vec<(TransitionId, &'net Connection)>>,
    solver: Solver,
    firings: IndexVec<TransitionId, Variable>,
    /// Those that some solution has fired, so that there is no point in asking again.
    may_recur: IndexVec<TransitionId, bool>,
    most_steps: u64,
}

impl<'net> Stretches<'net> {
    fn new(net: &'net PtNet, session: &mut Session) -> Result<Self, Stop> {
        let size = size_within_memory(net, session)?;
        session.work(size)?;
        let (knowledge, mut solver) = (session.knowledge(), Solver::new(session.settings.seed));
        let count = |each| if knowledge.is_dead(each) { Range::exactly(0) } else { Range::at_least(0) };
        let firings: IndexVec<TransitionId, _> =
            net.transitions.indices().map(|each| solver.variable(count(each))).collect();
        let arcs = net.connections_by_place();
        for (place, arcs) in arcs.iter_enumerated() {
            let term = |(transition, arc): &(TransitionId, &Connection)| {
                let effect = i64::try_from(arc.effect()).ok().filter(|&effect| effect != i64::MIN);
                Ok((firings[*transition], effect.ok_or(Overflow)?))
            };
            let terms: Vec<_> =
                arcs.iter().filter(|arc| arc.1.effect() != 0).map(term).try_collect::<_, _, Overflow>()?;
            if !terms.is_empty() {
                // A reset takes at least what its effect says, and maybe more.
                let is_bounded = knowledge.bound(place).or(net.places[place].capacity).is_some();
                let is_balanced = is_bounded && !arcs.iter().any(|arc| arc.1.reset);
                let gain = solver.define(&terms);
                solver.restrict(gain, if is_balanced { Range::exactly(0) } else { Range::at_least(0) });
            }
        }
        let (may_recur, most_steps) =
            (index_vec![false; firings.len()], BASE_STEPS + size * STEPS_PER_ELEMENT);
        Ok(Self { net, arcs, solver, firings, may_recur, most_steps })
    }

    fn converges(&mut self, atom: &Condition, session: &mut Session) -> Result<bool, Stop> {
        match atom {
            Condition::AtMost(sum, _) => self.becomes_monotone(sum, session),
            Condition::Fireable(transitions) => {
                let net = self.net;
                let arcs = transitions.iter().flat_map(|&each| net.transitions[each].connections());
                for place in arcs
                    .filter(|arc| arc.need() > 0 || net.window(arc).most < u64::MAX)
                    .map(|arc| arc.place)
                    .unique()
                {
                    if !self.becomes_monotone(&Sum::of([place]), session)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    fn becomes_monotone(&mut self, sum: &Sum, session: &mut Session) -> Result<bool, Stop> {
        // What each transition adds to the sum; `None` if that depends on the marking.
        let mut changes = HashMap::<TransitionId, Option<i128>>::default();
        for &(place, factor) in &sum.places {
            session.work(1 + self.arcs[place].len() as u64 / 4)?;
            for (transition, arc) in &self.arcs[place] {
                let change = changes.entry(*transition).or_insert(Some(0));
                *change = change
                    .filter(|_| !arc.reset)
                    .and_then(|sum| sum.checked_add(arc.effect() * i128::from(factor)));
            }
        }
        for sign in [1, -1] {
            let movers = changes.iter().filter(|each| each.1.is_none_or(|change| change.signum() == sign));
            if self.are_transient(movers.map(|each| *each.0).sorted().collect(), session)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn are_transient(&mut self, transitions: Vec<TransitionId>, session: &mut Session) -> Result<bool, Stop> {
        if transitions.is_empty() || transitions.iter().any(|&each| self.may_recur[each]) {
            return Ok(transitions.is_empty());
        }
        let terms = transitions.iter().map(|&each| (self.firings[each], 1)).collect();
        let goal = self.solver.sum_at_least(terms, 1).into();
        while self.solver.work_done() < self.most_steps {
            let before = self.solver.work_done();
            let outcome = self.solver.solve(goal, before + STEPS_PER_SLICE);
            charge(&self.solver, before, session)?;
            match outcome {
                Outcome::OutOfWork => continue,
                Outcome::Impossible => return Ok(true),
                Outcome::Inexact => self.solver.restart(),
                Outcome::Solution => {
                    for (may_recur, &count) in self.may_recur.iter_mut().zip(&self.firings) {
                        *may_recur |= self.solver.value(count) > self.solver.tolerance();
                    }
                }
            }
            return Ok(false);
        }
        Err(Stop::OutOfWork)
    }
}
