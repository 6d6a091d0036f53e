//! Questions. What is read here is what gets checked, and `wording` prints the same value.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_model::{
    self as model, Coefficient, Ctl, FairnessKind, GlobalProperty, Ltl, Observer, Overflow, Quantifier,
    Query, TransitionId,
};
use serde::{Deserialize, Serialize};

use super::nodes::{Cell, Nodes};
use crate::Refusal;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Question {
    Reachable(Condition),
    Invariant(Condition),
    Bound(Sum),
    Ctl(Temporal),
    Ltl {
        formula: Temporal,
        fairness: Vec<Fairness>,
    },
    OneSafe,
    StableMarking,
    QuasiLive,
    /// Quasi-liveness of some transitions.
    EachFires(Vec<String>),
    Live,
    Reversible,
    Bounded,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fairness {
    Weak(Vec<String>),
    Strong(Vec<String>),
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default, deny_unknown_fields)]
pub(super) struct Sum {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tokens: BTreeMap<String, Coefficient>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub colours: Vec<(Cell, Coefficient)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub observers: Vec<(Observed, Coefficient)>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Observed {
    Proposition(String),
    RunTimeError,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Condition {
    Constant(bool),
    AtMost(Sum, i128),
    Fireable(Vec<String>),
    Deadlock,
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
}

/// In CTL a quantifier stands directly around each temporal operator. In LTL there is none.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Temporal {
    State(Condition),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Next(Box<Self>),
    Finally(Box<Self>),
    Globally(Box<Self>),
    Until(Box<Self>, Box<Self>),
    Exists(Box<Self>),
    All(Box<Self>),
}

impl Question {
    pub fn read(&self, nodes: &Nodes) -> Result<Query, Refusal> {
        Ok(match self {
            Self::Reachable(condition) => Query::Reachable(condition.read(nodes)?),
            Self::Invariant(condition) => Query::Invariant(condition.read(nodes)?),
            Self::Bound(sum) => Query::Bound(sum.read(nodes)?),
            Self::Ctl(formula) => Query::Ctl(formula.read_ctl(nodes)?),
            Self::Ltl { formula, fairness } => {
                let assumption = |each: &Fairness| {
                    let (kind, ids) = match each {
                        Fairness::Weak(ids) => (FairnessKind::Weak, ids),
                        Fairness::Strong(ids) => (FairnessKind::Strong, ids),
                    };
                    read_transitions(ids, nodes).map(|transitions| model::Fairness { kind, transitions })
                };
                Query::Ltl(formula.read_ltl(nodes)?, fairness.iter().map(assumption).try_collect()?)
            }
            Self::OneSafe => GlobalProperty::OneSafe.of(nodes.net),
            Self::StableMarking => GlobalProperty::StableMarking.of(nodes.net),
            Self::QuasiLive => GlobalProperty::QuasiLive.of(nodes.net),
            Self::EachFires(ids) => {
                Query::QuasiLive(read_transitions(ids, nodes)?.into_iter().map(|each| vec![each]).collect())
            }
            Self::Live => GlobalProperty::Live.of(nodes.net),
            Self::Reversible => Query::Reversible,
            Self::Bounded => Query::Bounded,
        })
    }

    pub fn write(query: &Query, nodes: &Nodes) -> Option<Self> {
        Some(match query {
            Query::Reachable(condition) => Self::Reachable(Condition::write(condition, nodes)?),
            Query::Invariant(condition) => Self::Invariant(Condition::write(condition, nodes)?),
            Query::Bound(sum) => Self::Bound(Sum::write(sum, nodes)?),
            Query::Ctl(formula) => Self::Ctl(Temporal::write_ctl(formula, nodes)?),
            Query::Ltl(formula, fairness) => {
                let assumption = |each: &model::Fairness| match each.kind {
                    FairnessKind::Weak => Fairness::Weak(write_transitions(&each.transitions, nodes)),
                    FairnessKind::Strong => Fairness::Strong(write_transitions(&each.transitions, nodes)),
                };
                let fairness = fairness.iter().map(assumption).collect();
                Self::Ltl { formula: Temporal::write_ltl(formula, nodes)?, fairness }
            }
            Query::OneSafe(_) => Self::OneSafe,
            Query::StableMarking(_) => Self::StableMarking,
            Query::QuasiLive(_) if *query == GlobalProperty::QuasiLive.of(nodes.net) => Self::QuasiLive,
            Query::QuasiLive(groups) => Self::EachFires(write_transitions(&groups.concat(), nodes)),
            Query::Live(_) => Self::Live,
            Query::Reversible => Self::Reversible,
            Query::Bounded => Self::Bounded,
            Query::Count(_) => return None,
        })
    }
}

fn read_transitions(ids: &[String], nodes: &Nodes) -> Result<Vec<TransitionId>, Refusal> {
    ids.iter().map(|id| nodes.transitions.find(id)).collect()
}

fn write_transitions(transitions: &[TransitionId], nodes: &Nodes) -> Vec<String> {
    transitions.iter().map(|&transition| nodes.transition_id(transition)).collect()
}

impl Sum {
    fn read(&self, nodes: &Nodes) -> Result<model::Sum, Refusal> {
        let places = self.tokens.iter().map(|(id, &factor)| nodes.places.find(id).map(|it| (it, factor)));
        let mut sum = model::Sum::new(places.collect::<Result<Vec<_>, _>>()?)?;
        let checked = |factor: Coefficient| factor.checked_neg().map(|_| factor).ok_or(Overflow);
        for (cell, factor) in &self.colours {
            let (place, colour) = nodes.read_cell(cell)?;
            nodes.net.as_coloured().ok_or(Refusal::Malformed("it names a colour, and the net has none"))?;
            sum.colours.push((place, colour, checked(*factor)?));
        }
        for (observed, factor) in &self.observers {
            let net = nodes.net.as_coloured().filter(|net| net.data.is_some());
            let net = net.ok_or(Refusal::Malformed("it observes data, and the net has none"))?;
            let observer = match observed {
                Observed::RunTimeError => Observer::RunTimeError,
                Observed::Proposition(name) => {
                    let found = net.propositions().find(|each| each.1.name == *name);
                    Observer::Proposition(
                        found.ok_or_else(|| Refusal::Unknown("proposition", name.clone()))?.0,
                    )
                }
            };
            sum.observers.push((observer, checked(*factor)?));
        }
        Ok(sum)
    }

    fn write(sum: &model::Sum, nodes: &Nodes) -> Option<Self> {
        let observed = |(observer, factor): &(Observer, Coefficient)| match observer {
            Observer::RunTimeError => Some((Observed::RunTimeError, *factor)),
            Observer::Proposition(id) => {
                let found = nodes.net.as_coloured()?.propositions().find(|each| each.0 == *id)?;
                Some((Observed::Proposition(found.1.name.clone()), *factor))
            }
            _ => None,
        };
        Some(Self {
            tokens: sum.places.iter().map(|&(place, factor)| (nodes.place_id(place), factor)).collect(),
            colours: sum.colours.iter().map(|term| (nodes.write_cell(term.0, &term.1), term.2)).collect(),
            observers: sum.observers.iter().map(observed).collect::<Option<_>>()?,
        })
    }
}

impl Condition {
    fn read(&self, nodes: &Nodes) -> Result<model::Condition, Refusal> {
        let each = |operands: &[Self]| operands.iter().map(|operand| operand.read(nodes)).try_collect();
        Ok(match self {
            Self::Constant(truth) => model::Condition::Constant(*truth),
            Self::AtMost(sum, limit) => model::Condition::AtMost(sum.read(nodes)?, *limit),
            Self::Fireable(ids) => model::Condition::Fireable(read_transitions(ids, nodes)?),
            Self::Deadlock => model::Condition::Deadlock,
            Self::Not(inner) => model::Condition::Not(inner.read(nodes)?.into()),
            Self::And(operands) => model::Condition::And(each(operands)?),
            Self::Or(operands) => model::Condition::Or(each(operands)?),
        })
    }

    fn write(condition: &model::Condition, nodes: &Nodes) -> Option<Self> {
        let write = |condition: &model::Condition| Self::write(condition, nodes);
        Some(match condition {
            model::Condition::Constant(truth) => Self::Constant(*truth),
            model::Condition::AtMost(sum, limit) => Self::AtMost(Sum::write(sum, nodes)?, *limit),
            model::Condition::Fireable(any_of) => Self::Fireable(write_transitions(any_of, nodes)),
            model::Condition::Deadlock => Self::Deadlock,
            model::Condition::Not(inner) => Self::Not(write(inner)?.into()),
            model::Condition::And(operands) => Self::And(operands.iter().map(write).collect::<Option<_>>()?),
            model::Condition::Or(operands) => Self::Or(operands.iter().map(write).collect::<Option<_>>()?),
        })
    }
}

impl Temporal {
    fn read_ctl(&self, nodes: &Nodes) -> Result<Ctl, Refusal> {
        const NOT_CTL: Refusal =
            Refusal::Malformed("in CTL, quantifiers and temporal operators come in pairs");
        let read = |formula: &Self| formula.read_ctl(nodes);
        let (paths, path) = match self {
            Self::State(condition) => return Ok(Ctl::State(condition.read(nodes)?)),
            Self::Not(inner) => return Ok(Ctl::Not(read(inner)?.into())),
            Self::And(operands) => return Ok(Ctl::And(operands.iter().map(read).try_collect()?)),
            Self::Or(operands) => return Ok(Ctl::Or(operands.iter().map(read).try_collect()?)),
            Self::Exists(path) => (Quantifier::Exists, &**path),
            Self::All(path) => (Quantifier::All, &**path),
            _ => return Err(NOT_CTL),
        };
        Ok(match path {
            Self::Next(inner) => Ctl::Next(paths, read(inner)?.into()),
            Self::Finally(inner) => Ctl::Finally(paths, read(inner)?.into()),
            Self::Globally(inner) => Ctl::Globally(paths, read(inner)?.into()),
            Self::Until(before, goal) => Ctl::Until(paths, read(before)?.into(), read(goal)?.into()),
            _ => return Err(NOT_CTL),
        })
    }

    fn read_ltl(&self, nodes: &Nodes) -> Result<Ltl, Refusal> {
        let read = |formula: &Self| formula.read_ltl(nodes);
        Ok(match self {
            Self::State(condition) => Ltl::State(condition.read(nodes)?),
            Self::Not(inner) => Ltl::Not(read(inner)?.into()),
            Self::And(operands) => Ltl::And(operands.iter().map(read).try_collect()?),
            Self::Or(operands) => Ltl::Or(operands.iter().map(read).try_collect()?),
            Self::Next(inner) => Ltl::Next(read(inner)?.into()),
            Self::Finally(inner) => Ltl::Finally(read(inner)?.into()),
            Self::Globally(inner) => Ltl::Globally(read(inner)?.into()),
            Self::Until(before, goal) => Ltl::Until(read(before)?.into(), read(goal)?.into()),
            Self::Exists(_) | Self::All(_) => return Err(Refusal::Malformed("LTL has no quantifier inside")),
        })
    }

    fn write_ctl(formula: &Ctl, nodes: &Nodes) -> Option<Self> {
        let write = |formula: &Ctl| Self::write_ctl(formula, nodes);
        let on = |paths: &Quantifier, path: Self| match paths {
            Quantifier::Exists => Self::Exists(path.into()),
            Quantifier::All => Self::All(path.into()),
        };
        Some(match formula {
            Ctl::State(condition) => Self::State(Condition::write(condition, nodes)?),
            Ctl::Not(inner) => Self::Not(write(inner)?.into()),
            Ctl::And(operands) => Self::And(operands.iter().map(write).collect::<Option<_>>()?),
            Ctl::Or(operands) => Self::Or(operands.iter().map(write).collect::<Option<_>>()?),
            Ctl::Next(paths, inner) => on(paths, Self::Next(write(inner)?.into())),
            Ctl::Finally(paths, inner) => on(paths, Self::Finally(write(inner)?.into())),
            Ctl::Globally(paths, inner) => on(paths, Self::Globally(write(inner)?.into())),
            Ctl::Until(paths, before, goal) => {
                on(paths, Self::Until(write(before)?.into(), write(goal)?.into()))
            }
        })
    }

    fn write_ltl(formula: &Ltl, nodes: &Nodes) -> Option<Self> {
        let write = |formula: &Ltl| Self::write_ltl(formula, nodes);
        Some(match formula {
            Ltl::State(condition) => Self::State(Condition::write(condition, nodes)?),
            Ltl::Not(inner) => Self::Not(write(inner)?.into()),
            Ltl::And(operands) => Self::And(operands.iter().map(write).collect::<Option<_>>()?),
            Ltl::Or(operands) => Self::Or(operands.iter().map(write).collect::<Option<_>>()?),
            Ltl::Next(inner) => Self::Next(write(inner)?.into()),
            Ltl::Finally(inner) => Self::Finally(write(inner)?.into()),
            Ltl::Globally(inner) => Self::Globally(write(inner)?.into()),
            Ltl::Until(before, goal) => Self::Until(write(before)?.into(), write(goal)?.into()),
        })
    }
}
