//! Runs.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_model::{self as model, Firing, PumpSegment, Trace, TransitionId, Variable, Witness};
use serde::{Deserialize, Serialize};

use super::nodes::{Colour, Nodes};
use crate::Refusal;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Run {
    Trace(Vec<Step>),
    Lasso { stem: Vec<Step>, cycle: Vec<Step> },
    Pump(Vec<Segment>),
    Tour(Vec<Vec<Step>>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct Segment {
    lead_in: Vec<Step>,
    pumped: Vec<Step>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a step is an id, a `fire` with its `binding`, or a `repeat`"
)]
pub(super) enum Step {
    Plain(String),
    Bound { fire: String, binding: BTreeMap<String, Colour> },
    Block { repeat: Vec<Step>, times: u64 },
}

impl Run {
    pub fn write(run: &Witness, nodes: &Nodes) -> Self {
        let steps = |trace: &Trace| write_steps(trace, nodes);
        let segment =
            |each: &PumpSegment| Segment { lead_in: steps(&each.lead_in), pumped: steps(&each.pumped) };
        match run {
            Witness::Path(trace) => Self::Trace(steps(trace)),
            Witness::Lasso { stem, cycle } => Self::Lasso { stem: steps(stem), cycle: steps(cycle) },
            Witness::Pump(segments) => Self::Pump(segments.iter().map(segment).collect()),
            Witness::Tour(traces) => Self::Tour(traces.iter().map(steps).collect()),
        }
    }

    pub fn read(&self, nodes: &Nodes) -> Result<Witness, Refusal> {
        let trace = |steps: &Vec<Step>| read_steps(steps, nodes);
        let segment = |each: &Segment| -> Result<_, Refusal> {
            Ok(PumpSegment { lead_in: trace(&each.lead_in)?, pumped: trace(&each.pumped)? })
        };
        Ok(match self {
            Self::Trace(steps) => Witness::Path(trace(steps)?),
            Self::Lasso { stem, cycle } => Witness::Lasso { stem: trace(stem)?, cycle: trace(cycle)? },
            Self::Pump(segments) => Witness::Pump(segments.iter().map(segment).try_collect()?),
            Self::Tour(traces) => Witness::Tour(traces.iter().map(trace).try_collect()?),
        })
    }
}

fn variables<'a>(nodes: &Nodes<'a>, transition: TransitionId) -> &'a [Variable] {
    nodes.net.as_coloured().map_or(&[], |net| &net.transitions[transition].variables.raw)
}

fn write_steps(trace: &Trace, nodes: &Nodes) -> Vec<Step> {
    let step = |step: &model::Step| match step {
        model::Step::Repeat(block, times) => Step::Block { repeat: write_steps(block, nodes), times: *times },
        model::Step::Fire(Firing { transition, binding }) if binding.is_empty() => {
            Step::Plain(nodes.transition_id(*transition))
        }
        model::Step::Fire(Firing { transition, binding }) => {
            let values = variables(nodes, *transition).iter().zip(binding);
            let binding =
                values.map(|(each, value)| (each.name.clone(), nodes.write_colour(Some(&each.sort), value)));
            Step::Bound { fire: nodes.transition_id(*transition), binding: binding.collect() }
        }
    };
    trace.steps.iter().map(step).collect()
}

fn read_steps(steps: &[Step], nodes: &Nodes) -> Result<Trace, Refusal> {
    let fire = |id: &str, values: &BTreeMap<String, Colour>| {
        let transition = nodes.transitions.find(id)?;
        let variables = variables(nodes, transition);
        let misfit = || Refusal::Unknown("such binding of", id.to_owned());
        if variables.len() != values.len() {
            return Err(misfit());
        }
        let value =
            |each: &Variable| nodes.read_colour(Some(&each.sort), values.get(&each.name).ok_or_else(misfit)?);
        Ok(model::Step::Fire(Firing { transition, binding: variables.iter().map(value).try_collect()? }))
    };
    let step = |step: &Step| match step {
        Step::Plain(id) => fire(id, &BTreeMap::new()),
        Step::Bound { fire: id, binding } => fire(id, binding),
        Step::Block { repeat, times } => Ok(model::Step::Repeat(read_steps(repeat, nodes)?, *times)),
    };
    Ok(Trace { steps: steps.iter().map(step).try_collect()? })
}
