//! The firing rule of nets with data. It depends on no order of joining.
//!
//! Each [`Candidate`] is judged thus.
//! 1. It is *out* if its guard is false, if its inhibitor holds, or if an input is missing: the input tokens that
//!    have a value are not all there, or one that errs agrees with no token in its other components.
//! 2. If not, it *errs early* if a picked domain, an input, the guard, the inhibitor or the priority errs.
//! 3. If not, it *errs late* if an output errs, or if a place would hold more of a colour than its capacity.
//! 4. If not, it is *sound*. It can fire unless a sound binding, of any transition, has a greater priority.
//!
//! A marking has a run-time error if a binding errs early, if one errs late that no sound binding outranks, or if
//! a proposition errs. A binding that errs neither fires nor holds another back.

use std::ops::ControlFlow::{Break, Continue};

use crate::coloured::evaluate::{Evaluator, MOST_STEPS};
use crate::{
    Bag, Binding, Candidate, Cause, ColouredMarking, ColouredNet, ColouredTransition, Culprit, Fault, Firing,
    Flow, Multiset, Observer, Overflow, PropositionId, RunTimeError, Term, TokenGame, Tokens, TransitionId,
    Undefined, Value,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Out,
    ErrsEarly(Fault),
    /// With its priority.
    ErrsLate(i64, Fault),
    Sound(i64),
}

struct Judge<'a> {
    evaluator: Evaluator<'a, [Option<Value>]>,
    marking: &'a ColouredMarking,
    /// The first that was met.
    fault: Option<Fault>,
}

/// All of these fail with [`Undefined::TooLong`] where an evaluation outlasts its steps.
impl ColouredNet {
    /// The bindings under which the transition can fire, ascending; if there are more, `most` of them.
    pub fn firable(
        &self,
        marking: &ColouredMarking,
        id: TransitionId,
        most: usize,
    ) -> Result<Vec<Binding>, Undefined> {
        let top = self.top_priority(marking)?;
        let mut found = Vec::new();
        self.judge_each(marking, id, &mut |candidate, standing| {
            if matches!(standing, Standing::Sound(priority) if priority >= top) {
                found.push(candidate.binding.iter().flatten().cloned().collect());
            }
            found.len() >= most
        })?;
        found.sort_unstable();
        found.truncate(most);
        Ok(found)
    }

    /// The first by transition, or else by proposition.
    pub fn run_time_error(&self, marking: &ColouredMarking) -> Result<Option<RunTimeError>, Undefined> {
        let top = self.top_priority(marking)?;
        let suspects = self.transitions.iter_enumerated().filter(|each| self.transition_can_err(each.1));
        for (id, _) in suspects {
            if let error @ Some(_) = self.binding_error(marking, id, top)? {
                return Ok(error);
            }
        }
        for (id, _) in self.propositions().filter(|(_, proposition)| proposition.term.can_err()) {
            if let Err(fault) = self.proposition(marking, id)? {
                return Ok(Some(RunTimeError { culprit: Culprit::Proposition(id), fault }));
            }
        }
        Ok(None)
    }

    /// A binding of this transition that errs early, or late with a priority of `top` or more.
    pub fn binding_error(
        &self,
        marking: &ColouredMarking,
        id: TransitionId,
        top: i64,
    ) -> Result<Option<RunTimeError>, Undefined> {
        let mut error = None;
        self.judge_each(marking, id, &mut |candidate, standing| {
            let fault = match standing {
                Standing::ErrsEarly(fault) => fault,
                Standing::ErrsLate(priority, fault) if priority >= top => fault,
                _ => return false,
            };
            error = Some(RunTimeError { culprit: Culprit::Binding(id, candidate.binding.clone()), fault });
            true
        })?;
        Ok(error)
    }

    /// The greatest priority of a sound binding; `i64::MIN` if there is none, or the net has no priorities.
    pub fn top_priority(&self, marking: &ColouredMarking) -> Result<i64, Undefined> {
        let mut top = i64::MIN;
        if self.has_priorities() {
            for id in self.transition_ids() {
                self.judge_each(marking, id, &mut |_, standing| {
                    if let Standing::Sound(priority) = standing {
                        top = top.max(priority);
                    }
                    false
                })?;
            }
        }
        Ok(top)
    }

    /// The steps that it takes to judge every binding.
    pub fn judging_steps(&self, marking: &ColouredMarking) -> Result<u64, Undefined> {
        self.transition_ids().map(|id| self.judge_each(marking, id, &mut |_, _| false)).sum()
    }

    pub fn observe(&self, marking: &ColouredMarking, observer: &Observer) -> Result<bool, Undefined> {
        match observer {
            Observer::Proposition(id) => Ok(self.proposition(marking, *id)? == Ok(true)),
            Observer::RunTimeError => Ok(self.run_time_error(marking)?.is_some()),
            Observer::Instances(..) => Err(Undefined::IllTyped),
        }
    }

    fn proposition(
        &self,
        marking: &ColouredMarking,
        id: PropositionId,
    ) -> Result<Result<bool, Fault>, Undefined> {
        let proposition = self.data.as_ref().and_then(|data| data.propositions.get(id));
        match self.evaluate_in(marking, &proposition.ok_or(Undefined::IllTyped)?.term, &[] as &[Value]) {
            Err(Undefined::Fault(fault)) => Ok(Err(fault)),
            other => Ok(Ok(other? == Value::TRUE)),
        }
    }

    /// Whether each picked variable has a value of its domain.
    pub(in crate::coloured) fn is_picked(
        &self,
        transition: &ColouredTransition,
        binding: &[Value],
    ) -> Result<bool, Undefined> {
        for pick in &transition.clauses.picks {
            if !self
                .evaluator(binding)
                .domain(&pick.domain)?
                .any(|value| value == binding[pick.variable.index()])
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the firing can take place, given that its binding is well typed and picked.
    pub(in crate::coloured) fn allows(
        &self,
        marking: &ColouredMarking,
        firing: &Firing,
    ) -> Result<bool, Undefined> {
        let transition = &self.transitions[firing.transition];
        let mut steps = MOST_STEPS;
        let candidate =
            Candidate { binding: firing.binding.iter().cloned().map(Some).collect(), fault: None };
        Ok(match self.judge(marking, transition, &candidate, &mut steps)? {
            Standing::Sound(priority) => priority >= self.top_priority(marking)?,
            _ => false,
        })
    }

    /// Stops once `enough` says so, and tells how many steps it took.
    fn judge_each(
        &self,
        marking: &ColouredMarking,
        id: TransitionId,
        enough: &mut dyn FnMut(&Candidate, Standing) -> bool,
    ) -> Result<u64, Undefined> {
        let Some(transition) = self.transitions.get(id) else { return Ok(0) };
        let mut steps = MOST_STEPS;
        let outcome = self.candidates(marking, transition, &mut steps, &mut |candidate, steps| {
            let standing = self.judge(marking, transition, candidate, steps)?;
            Ok(if enough(candidate, standing) { Break(()) } else { Continue(()) })
        });
        outcome.map(|_| MOST_STEPS - steps)
    }

    fn judge(
        &self,
        marking: &ColouredMarking,
        transition: &ColouredTransition,
        candidate: &Candidate,
        steps: &mut u64,
    ) -> Result<Standing, Undefined> {
        let evaluator =
            Evaluator { marking: Some(marking), steps: *steps, ..self.evaluator(&candidate.binding[..]) };
        let mut judge = Judge { evaluator, marking, fault: candidate.fault };
        let standing = judge.standing(transition);
        *steps = judge.evaluator.steps;
        standing
    }
}

impl Judge<'_> {
    fn standing(&mut self, transition: &ColouredTransition) -> Result<Standing, Undefined> {
        let mut taken = Vec::new();
        for flow in transition.flows() {
            let Some(bag) = self.input(flow)? else { return Ok(Standing::Out) };
            taken.push(bag);
        }
        let clauses = &transition.clauses;
        if self.value(&transition.guard)? == Some(Value::FALSE)
            || self.optional(&clauses.inhibitor)? == Some(Value::TRUE)
        {
            return Ok(Standing::Out);
        }
        let priority = self.optional(&clauses.priority)?.and_then(|value| value.as_scalar()).unwrap_or(0);
        if let Some(fault) = self.fault {
            return Ok(Standing::ErrsEarly(fault));
        }
        for (flow, taken) in transition.flows().iter().zip(&taken) {
            match self.output(flow, taken) {
                Err(Undefined::Fault(fault)) => return Ok(Standing::ErrsLate(priority, fault)),
                other => other?,
            }
        }
        Ok(Standing::Sound(priority))
    }

    /// `None` if it errs, or needs a variable whose domain did.
    fn noting<T>(&mut self, result: Result<T, Undefined>) -> Result<Option<T>, Undefined> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(Undefined::Fault(fault)) => _ = self.fault.get_or_insert(fault),
            Err(Undefined::Unbound) if self.fault.is_some() => {}
            Err(other) => return Err(other),
        }
        Ok(None)
    }

    fn value(&mut self, term: &Term) -> Result<Option<Value>, Undefined> {
        let result = self.evaluator.value(term);
        self.noting(result)
    }

    fn optional(&mut self, term: &Option<Term>) -> Result<Option<Value>, Undefined> {
        term.as_ref().map_or(Ok(None), |term| self.value(term))
    }

    /// The input tokens that have a value; `None` if an input is missing.
    fn input(&mut self, flow: &Flow) -> Result<Option<Bag>, Undefined> {
        let (present, mut tokens) = (&self.marking[flow.place], Vec::new());
        if !self.gather(&flow.take, 1, present, &mut tokens)? {
            return Ok(None);
        }
        Ok(Some(Bag::new(tokens)?).filter(|taken| present.contains(taken)))
    }

    /// False if a token that errs agrees with none that is present.
    fn gather(
        &mut self,
        multiset: &Multiset,
        factor: Tokens,
        present: &Bag,
        tokens: &mut Vec<(Value, Tokens)>,
    ) -> Result<bool, Undefined> {
        for (times, summand) in multiset.summands() {
            let times = times.checked_mul(factor).ok_or(Overflow)?;
            let possible = match summand {
                Multiset::If(condition, inner) => {
                    self.value(condition)? != Some(Value::TRUE)
                        || self.gather(inner, times, present, tokens)?
                }
                Multiset::One(term) => match self.value(term)? {
                    Some(colour) => {
                        tokens.push((colour, times));
                        true
                    }
                    None => self.resembles_a_token(term, present)?,
                },
                other => {
                    let mut listed = Vec::new();
                    let result = self.evaluator.list(other, times, &mut listed);
                    tokens.extend(self.noting(result)?.map_or(Vec::new(), |()| listed));
                    true
                }
            };
            if !possible {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn resembles_a_token(&mut self, erring: &Term, present: &Bag) -> Result<bool, Undefined> {
        let Term::Tuple(components) = erring else { return Ok(present.total() > 0) };
        let known = components.iter().map(|each| self.value(each)).collect::<Result<Vec<_>, _>>()?;
        Ok(present.iter().any(|(colour, _)| colour.agrees_with(&known)))
    }

    fn output(&mut self, flow: &Flow, taken: &Bag) -> Result<(), Undefined> {
        let (put, present) = (self.evaluator.bag(&flow.put)?, &self.marking[flow.place]);
        let Some(capacity) = self.evaluator.net.capacity(flow.place) else { return Ok(()) };
        let after = |(colour, added): (&Value, Tokens)| {
            (present.count(colour) - taken.count(colour)).saturating_add(added)
        };
        if put.iter().map(after).any(|count| count > capacity.most) {
            return Err(Fault { cause: Cause::Capacity(flow.place), position: capacity.position }.into());
        }
        Ok(())
    }
}
