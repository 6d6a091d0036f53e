//! Runs through a [`Graph`](super::graph::Graph), and the witnesses that they become.

use petrace_contract::Stop;
use petrace_model::{Firing, HashMap, Trace, TransitionId, Witness};

use super::graph::Choice;
use crate::store::trimmed;
use crate::{Semantics, Word};

/// A cycle of orbits is repeated for no more than this many steps in the hope of a cycle of markings.
const LONGEST_UNROLLING: usize = 1 << 22;

/// From the initial state. It is finite if its cycle is empty.
#[derive(Default)]
pub struct Run {
    pub stem: Vec<Choice>,
    pub cycle: Vec<Choice>,
}

impl Run {
    pub fn witness<S: Semantics>(&self, semantics: &mut S) -> Result<Witness, Stop> {
        semantics.restart();
        let (stem, cycle) = (legs(semantics, &self.stem)?, legs(semantics, &self.cycle)?);
        witness(semantics, &stem, &cycle)
    }
}

/// A step of a run, in a form that holds from any marking of the orbit that it leaves.
#[derive(Clone)]
pub enum Leg {
    /// Where each orbit is one marking: a firing, and how often it is repeated.
    Fire(Firing, u64),
    /// Some binding of the transition leads into the orbit with this code.
    Toward(TransitionId, Box<[Word]>),
}

impl Leg {
    /// The label is enabled, and yet to be fired.
    pub fn new<S: Semantics>(semantics: &mut S, label: &S::Label, times: u64) -> Result<Self, Stop> {
        if !semantics.has_orbits() {
            return Ok(Self::Fire(semantics.firing(label), times));
        }
        let mut code = Vec::new();
        semantics.encode_successor(label, &mut code)?;
        Ok(Self::Toward(semantics.transition(label), trimmed(&code).into()))
    }

    pub fn firing_count(&self) -> u64 {
        if let Self::Fire(_, times) = self { *times } else { 1 }
    }

    /// Appends the step to the trace. Only among orbits must the semantics stand at its end, and move along.
    fn take<S: Semantics>(&self, semantics: &mut S, trace: &mut Trace) -> Result<(), Stop> {
        let (transition, target) = match self {
            Self::Fire(firing, times) => {
                trace.repeat(Trace::from_iter([firing.clone()]), *times);
                return Ok(());
            }
            Self::Toward(transition, target) => (*transition, &target[..]),
        };
        let (mut labels, mut code) = (Vec::new(), Vec::new());
        semantics.enabled(&mut labels)?;
        labels.retain(|label| semantics.transition(label) == transition);
        for label in &labels {
            code.clear();
            semantics.encode_successor(label, &mut code)?;
            if trimmed(&code) == target {
                trace.push(semantics.firing(label));
                return semantics.fire(label);
            }
        }
        Err(Stop::declined("a path of orbits cannot be fired"))
    }
}

/// A cycle of orbits may end at another marking than it began with, and then goes round until one repeats.
pub fn witness<S: Semantics>(semantics: &mut S, stem: &[Leg], cycle: &[Leg]) -> Result<Witness, Stop> {
    let mut trace = from_the_start(semantics, stem)?;
    if cycle.is_empty() {
        return Ok(Witness::Path(trace));
    }
    let mut rounds = HashMap::default();
    let longest = trace.steps.len() + cycle.len() + LONGEST_UNROLLING;
    while trace.steps.len() <= longest {
        let marking = if semantics.has_orbits() { semantics.fingerprint(&mut Vec::new())? } else { 0 };
        if let Some(start) = rounds.insert(marking, trace.steps.len()) {
            let cycle = Trace { steps: trace.steps.split_off(start) };
            return Ok(Witness::Lasso { stem: trace, cycle });
        }
        cycle.iter().try_for_each(|leg| leg.take(semantics, &mut trace))?;
    }
    Err(Stop::declined("a cycle of orbits takes too long to close"))
}

/// Moves the semantics from its initial state along the choices.
pub fn fire<S: Semantics>(semantics: &mut S, choices: &[Choice]) -> Result<Trace, Stop> {
    let legs = legs(semantics, choices)?;
    from_the_start(semantics, &legs)
}

fn from_the_start<S: Semantics>(semantics: &mut S, legs: &[Leg]) -> Result<Trace, Stop> {
    if semantics.has_orbits() {
        semantics.restart();
    }
    let mut trace = Trace::default();
    legs.iter().try_for_each(|leg| leg.take(semantics, &mut trace))?;
    Ok(trace)
}

/// Moves the semantics along the choices, through the markings that stand for their orbits.
fn legs<S: Semantics>(semantics: &mut S, choices: &[Choice]) -> Result<Vec<Leg>, Stop> {
    let mut labels = Vec::new();
    let leg = |choice: &Choice| {
        labels.clear();
        semantics.enabled(&mut labels)?;
        let label = &labels[choice.index()];
        let leg = Leg::new(semantics, label, 1)?;
        match &leg {
            Leg::Fire(..) => semantics.fire(label)?,
            Leg::Toward(_, code) => semantics.decode(code),
        }
        Ok(leg)
    };
    choices.iter().map(leg).collect()
}
