//! Runs, in the user's words. The fuzzer compiles this module alone, so it uses no other of this crate.

pub(crate) mod instances;
pub(crate) mod saved;

use itertools::Itertools;
use petrace_formats::{Model, suggest};
use petrace_model::{self as model, Firing, PumpSegment, Witness};

/// How many colours of a sort are searched for the one that a saved trace names.
const MOST_COLOURS_SEARCHED: usize = 1 << 20;

/// A run from the initial marking.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// In the order in which they fire.
    pub steps: Vec<Step>,
    /// The marked places after the last step, with their tokens. A coloured place is listed by colour.
    pub marking: Vec<(String, u64)>,
    /// For a lasso, the position from which the steps repeat for ever.
    pub loop_start: Option<usize>,
}

/// A part of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// One transition, fired several times in a row.
    #[non_exhaustive]
    Fire {
        /// The transition's id.
        id: String,
        /// Its name, or else its id.
        name: String,
        /// Its variables with their values.
        binding: Vec<(String, String)>,
        /// At least once.
        times: u64,
        /// What one firing adds to each place whose count it changes; negative for what it takes.
        changes: Vec<(String, i128)>,
        /// The places that it empties, before it adds to them.
        resets: Vec<String>,
        /// The modeller's own words for the firing, if the transition has any.
        description: Option<String>,
        /// In a reference net, the instance in which it fires, such as `Buffer#2`.
        instance: Option<String>,
        /// The transitions that it calls through channels, directly or not. Their changes are among its own.
        together: Vec<Step>,
    },
    /// A block of steps, repeated.
    #[non_exhaustive]
    Block {
        /// One round.
        steps: Vec<Step>,
        /// `None` for a loop that pumps: it can be repeated as often as one likes.
        times: Option<u64>,
    },
}

impl Trace {
    /// The same run of a net that may have been edited since, by the ids of its transitions. It is not replayed.
    pub(crate) fn witness(&self, model: &Model) -> Result<Witness, String> {
        if let Some(net) = model.net.as_reference() {
            return instances::witness(self, model, net);
        }
        let (stem, cycle) = self.steps.split_at(self.loop_start.unwrap_or(usize::MAX).min(self.steps.len()));
        let mut segments = Vec::new();
        let mut lead_in = stem;
        while let Some(at) = lead_in.iter().position(|step| matches!(step, Step::Block { times: None, .. })) {
            segments.push(PumpSegment {
                lead_in: resolve(&lead_in[..at], model)?,
                pumped: resolve(&lead_in[at..=at], model)?,
            });
            lead_in = &lead_in[at + 1..];
        }
        Ok(if !segments.is_empty() {
            Witness::Pump(segments)
        } else if cycle.is_empty() {
            Witness::Path(resolve(stem, model)?)
        } else {
            Witness::Lasso { stem: resolve(stem, model)?, cycle: resolve(cycle, model)? }
        })
    }
}

/// A loop that pumps is taken once.
fn resolve(steps: &[Step], model: &Model) -> Result<model::Trace, String> {
    let mut trace = model::Trace::default();
    for step in steps {
        match step {
            Step::Fire { id, binding, times, .. } => {
                trace.repeat([firing(id, binding, model)?].into_iter().collect(), *times)
            }
            Step::Block { steps, times } => trace.repeat(resolve(steps, model)?, times.unwrap_or(1)),
        }
    }
    Ok(trace)
}

fn firing(id: &str, binding: &[(String, String)], model: &Model) -> Result<Firing, String> {
    let labels = &model.names.transitions;
    let transition = labels.position(|label| label.id == id).ok_or_else(|| {
        let advice = suggest(id, labels.iter().map(|label| &*label.id), "is the trace from another net?");
        format!("the net has no transition with the id `{id}`; {advice}")
    })?;
    let Some(net) = model.net.as_coloured() else { return Ok(transition.into()) };
    let value = |variable: &model::Variable| {
        let shown = &binding.iter().find(|(name, _)| *name == variable.name)?.1;
        if net.data.is_some() {
            return net.read_value(&variable.sort, shown);
        }
        net.colours(&variable.sort)
            .take(MOST_COLOURS_SEARCHED)
            .find(|colour| net.show(&variable.sort, colour) == *shown)
    };
    let binding = net.transitions[transition].variables.iter().map(value).collect::<Option<_>>();
    Ok(Firing { transition, binding: binding.ok_or_else(|| format!("`{id}` has no such binding"))? })
}

impl Step {
    /// As in `take(x = 3), 5 times`; for a block, only how often it repeats.
    pub(crate) fn heading(&self) -> String {
        match self {
            Self::Fire { name, binding, times, instance, together, .. } => {
                let values =
                    binding.iter().map(|(variable, value)| format!("{variable} = {value}")).join(", ");
                let binding = if binding.is_empty() { values } else { format!("({values})") };
                let times = if *times == 1 { String::new() } else { format!(", {times} times") };
                let instance = instance.as_ref().map(|instance| format!("{instance}.")).unwrap_or_default();
                let with = if together.is_empty() { "" } else { " with " };
                format!(
                    "{instance}{name}{binding}{with}{}{times}",
                    together.iter().map(Self::heading).join(", ")
                )
            }
            Self::Block { times: Some(times), .. } => format!("{times} times"),
            Self::Block { times: None, .. } => "as often as you like".to_owned(),
        }
    }

    /// What one firing changes, as in `idle, 2 coin -> busy`, or else its description. Empty for a block.
    pub(crate) fn effect(&self) -> String {
        let Self::Fire { changes, resets, description, .. } = self else { return String::new() };
        if let Some(description) = description {
            return description.clone();
        }
        let side = |sign: i128| {
            changes.iter().filter(move |change| change.1.signum() == sign).map(|(place, change)| match change
                .abs()
            {
                1 => place.clone(),
                tokens => format!("{tokens} {place}"),
            })
        };
        let taken = side(-1).chain(resets.iter().map(|place| format!("all {place}"))).join(", ");
        match (taken, side(1).join(", ")) {
            (taken, put) if taken.is_empty() && put.is_empty() => "changes nothing".to_owned(),
            (taken, put) => format!("{taken} -> {put}").trim().to_owned(),
        }
    }
}
