//! The bindings that the firing rule of a net with data has to judge.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Continue};

use crate::coloured::evaluate::Evaluator;
use crate::coloured::join::binds;
use crate::{Bag, ColouredMarking, ColouredNet, ColouredTransition, Fault, Term, Undefined, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// A picked variable has no value if its domain has none.
    pub binding: Vec<Option<Value>>,
    /// Of the first domain that errs.
    pub fault: Option<Fault>,
}

type Outcome = Result<ControlFlow<()>, Undefined>;

struct Search<'a> {
    net: &'a ColouredNet,
    transition: &'a ColouredTransition,
    patterns: Vec<(&'a Term, &'a Bag)>,
    steps: &'a mut u64,
    visit: &'a mut dyn FnMut(&Candidate, &mut u64) -> Outcome,
}

impl ColouredNet {
    /// Visits each candidate once, until told to break. The input patterns take their variables from tokens,
    /// whatever their computed components are. Then a variable that is not picked runs through its sort, and
    /// one that is through its domain.
    pub fn candidates(
        &self,
        marking: &ColouredMarking,
        transition: &ColouredTransition,
        steps: &mut u64,
        visit: &mut dyn FnMut(&Candidate, &mut u64) -> Outcome,
    ) -> Outcome {
        let flows = transition.flows().iter();
        let patterns = flows.flat_map(|flow| flow.take.patterns().map(|each| (each, &marking[flow.place])));
        let patterns = patterns.collect();
        Search { net: self, transition, patterns, steps, visit }
            .matched(vec![None; transition.variables.len()])
    }
}

impl Search<'_> {
    fn spend(&mut self, steps: usize) -> Result<(), Undefined> {
        *self.steps = self.steps.checked_sub(steps as u64).ok_or(Undefined::TooLong)?;
        Ok(())
    }

    fn matched(&mut self, binding: Vec<Option<Value>>) -> Outcome {
        self.spend(1 + self.patterns.len())?;
        let (net, transition) = (self.net, self.transition);
        let missing = |&(pattern, bag): &(&Term, &Bag)| {
            bag.total() == 0
                || is_plain(pattern)
                    && net.evaluate(pattern, &binding[..]).is_ok_and(|it| bag.count(&it) == 0)
        };
        if self.patterns.iter().any(missing) {
            return Ok(Continue(()));
        }
        let supplies = self.patterns.iter().filter(|(pattern, _)| binds(pattern, &binding));
        let Some(&(pattern, bag)) = supplies.min_by_key(|(_, bag)| bag.iter().len()) else {
            return self.enumerated(binding);
        };
        self.spend(bag.iter().len())?;
        let mut extensions = BTreeSet::new();
        for (colour, _) in bag.iter() {
            let mut extended = binding.clone();
            if net.unify(transition, pattern, colour, &mut extended) {
                extensions.insert(extended);
            }
        }
        each(extensions, |extended| self.matched(extended))
    }

    fn enumerated(&mut self, binding: Vec<Option<Value>>) -> Outcome {
        let (net, transition) = (self.net, self.transition);
        let is_picked = |variable| transition.clauses.picks.iter().any(|pick| pick.variable == variable);
        let mut variables = transition.variables.iter_enumerated();
        let Some((id, free)) = variables.find(|&(id, _)| binding[id.index()].is_none() && !is_picked(id))
        else {
            return self.picked(Candidate { binding, fault: None }, 0);
        };
        each(net.colours(&free.sort), |colour| {
            let mut extended = binding.clone();
            extended[id.index()] = Some(colour);
            self.enumerated(extended)
        })
    }

    fn picked(&mut self, mut candidate: Candidate, done: usize) -> Outcome {
        self.spend(1)?;
        let Some(pick) = self.transition.clauses.picks.get(done) else {
            return (self.visit)(&candidate, self.steps);
        };
        let mut evaluator = Evaluator { steps: *self.steps, ..self.net.evaluator(&candidate.binding[..]) };
        let domain = evaluator.domain(&pick.domain);
        *self.steps = evaluator.steps;
        let values = match domain {
            Ok(values) => values,
            Err(Undefined::Unbound) if candidate.fault.is_some() => return self.picked(candidate, done + 1),
            Err(Undefined::Fault(fault)) => {
                candidate.fault.get_or_insert(fault);
                return self.picked(candidate, done + 1);
            }
            Err(other) => return Err(other),
        };
        let (at, mut seen) = (pick.variable.index(), BTreeSet::new());
        each(values, |value| {
            self.spend(1)?;
            if candidate.binding[at].as_ref().is_some_and(|matched| *matched != value)
                || !seen.insert(value.clone())
            {
                return Ok(Continue(()));
            }
            let mut extended = candidate.clone();
            extended.binding[at] = Some(value);
            self.picked(extended, done + 1)
        })
    }
}

fn each<T>(items: impl IntoIterator<Item = T>, visit: impl FnMut(T) -> Outcome) -> Outcome {
    items.into_iter().map(visit).find(|outcome| *outcome != Ok(Continue(()))).unwrap_or(Ok(Continue(())))
}

/// Whether it computes nothing.
fn is_plain(pattern: &Term) -> bool {
    match pattern {
        Term::Tuple(components) => components.iter().all(is_plain),
        other => matches!(other, Term::Constant(_) | Term::Variable(_)),
    }
}
