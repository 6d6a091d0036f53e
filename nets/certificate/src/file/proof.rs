//! Arguments. Those about the ground net call its nodes `fork[3]` and `take(x = 3)`.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petrace_model::{Firing, PlaceId, Tokens, TransitionId};
use serde::{Deserialize, Serialize};

use super::nodes::{Cell, Index, Nodes};
use crate::{
    Aim, Argument, Checker, ClosedSet, Exclusion, Formula, Ground, Invariant, Multipliers, Refusal, Step,
    Terms,
};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Proof {
    Multipliers {
        aim: Aim<String, String>,
        steps: Vec<Step<String, String>>,
    },
    InductiveInvariant {
        aim: Aim<String, String>,
        invariant: Invariant<String, String>,
    },
    /// A marking is a text such as `0 3*2`: a token in the first cell, and two in the fourth.
    ClosedSet {
        cells: Vec<Cell>,
        markings: Vec<String>,
    },
}

impl Proof {
    pub fn write(argument: &Argument, nodes: &Nodes, checker: &Checker) -> Result<Self, Refusal> {
        let user = Renaming {
            place: &|&place: &PlaceId| Ok(nodes.place_id(place)),
            transition: &|&transition: &TransitionId| Ok(nodes.transition_id(transition)),
        };
        let ground = Renaming {
            place: &|&place: &PlaceId| Ok(cell_word(&checker.ground()?.cells[place], nodes)),
            transition: &|&each: &TransitionId| Ok(firing_word(&checker.ground()?.firings[each], nodes)),
        };
        Ok(match argument {
            Argument::Multipliers(aim, steps) => {
                Self::Multipliers { aim: user.aim(aim)?, steps: ground.steps(steps)? }
            }
            Argument::Invariant(aim, invariant) => {
                Self::InductiveInvariant { aim: user.aim(aim)?, invariant: ground.invariant(invariant)? }
            }
            Argument::ClosedSet(set) => Self::ClosedSet {
                cells: set.cells.iter().map(|(place, colour)| nodes.write_cell(*place, colour)).collect(),
                markings: set.markings.iter().map(|marking| write_marking(marking)).collect(),
            },
        })
    }

    pub fn read(&self, nodes: &Nodes, checker: &Checker) -> Result<Argument, Refusal> {
        let user = Renaming {
            place: &|id: &String| nodes.places.find(id),
            transition: &|id: &String| nodes.transitions.find(id),
        };
        Ok(match self {
            Self::Multipliers { aim, steps } => {
                let steps = on_ground(checker.ground()?, nodes, |ground| ground.steps(steps))?;
                Argument::Multipliers(user.aim(aim)?, steps)
            }
            Self::InductiveInvariant { aim, invariant } => {
                let invariant = on_ground(checker.ground()?, nodes, |ground| ground.invariant(invariant))?;
                Argument::Invariant(user.aim(aim)?, invariant)
            }
            Self::ClosedSet { cells, markings } => {
                let cells = cells.iter().map(|cell| nodes.read_cell(cell)).try_collect()?;
                let markings: Option<_> = markings.iter().map(|text| read_marking(text)).collect();
                let markings = markings.ok_or(Refusal::Malformed("a marking is not of the form `0 3*2`"))?;
                Argument::ClosedSet(ClosedSet { cells, markings }.into())
            }
        })
    }
}

fn write_marking(marking: &[(usize, Tokens)]) -> String {
    let entry = |&(cell, tokens): &(usize, Tokens)| match tokens {
        1 => cell.to_string(),
        _ => format!("{cell}*{tokens}"),
    };
    marking.iter().map(entry).join(" ")
}

fn read_marking(text: &str) -> Option<Vec<(usize, Tokens)>> {
    let entry = |word: &str| {
        let (cell, tokens) = word.split_once('*').unwrap_or((word, "1"));
        Some((cell.parse().ok()?, tokens.parse().ok()?))
    };
    text.split_whitespace().map(entry).sorted_unstable().collect()
}

fn cell_word((place, colour): &(PlaceId, petrace_model::Value), nodes: &Nodes) -> String {
    let id = nodes.place_id(*place);
    nodes.net.show_colour(*place, colour).map_or_else(|| id.clone(), |colour| format!("{id}[{colour}]"))
}

fn firing_word(firing: &Firing, nodes: &Nodes) -> String {
    let (id, binding) = (nodes.transition_id(firing.transition), nodes.net.show_binding(firing));
    let values = binding.iter().sorted().map(|(variable, value)| format!("{variable} = {value}")).join(", ");
    if binding.is_empty() { id } else { format!("{id}({values})") }
}

fn on_ground<R>(
    ground: &Ground,
    nodes: &Nodes,
    read: impl FnOnce(&Renaming<String, String, PlaceId, TransitionId>) -> R,
) -> R {
    let places = Index::new("place", ground.cells.iter().map(|cell| cell_word(cell, nodes)));
    let transitions = Index::new("transition", ground.firings.iter().map(|each| firing_word(each, nodes)));
    read(&Renaming { place: &|word| places.find(word), transition: &|word| transitions.find(word) })
}

/// Carries an argument from places `P` and transitions `T` to places `Q` and transitions `U`.
struct Renaming<'a, P, T, Q, U> {
    place: &'a dyn Fn(&P) -> Result<Q, Refusal>,
    transition: &'a dyn Fn(&T) -> Result<U, Refusal>,
}

fn keys<A, B: Ord, V: Copy>(
    map: &BTreeMap<A, V>,
    rename: &dyn Fn(&A) -> Result<B, Refusal>,
) -> Result<BTreeMap<B, V>, Refusal> {
    map.iter().map(|(key, &value)| Ok((rename(key)?, value))).collect()
}

impl<P: Ord, T: Ord, Q: Ord, U: Ord> Renaming<'_, P, T, Q, U> {
    fn aim(&self, aim: &Aim<P, T>) -> Result<Aim<Q, U>, Refusal> {
        Ok(match aim {
            Aim::Goal => Aim::Goal,
            Aim::Limit(limit) => Aim::Limit(*limit),
            Aim::Stable(place) => Aim::Stable((self.place)(place)?),
            Aim::Dead(transition) => Aim::Dead((self.transition)(transition)?),
        })
    }

    fn terms(&self, terms: &Terms<P, T>) -> Result<Terms<Q, U>, Refusal> {
        Ok(Terms {
            tokens: keys(&terms.tokens, self.place)?,
            firings: keys(&terms.firings, self.transition)?,
        })
    }

    fn formula(&self, formula: &Formula<P, T>) -> Result<Formula<Q, U>, Refusal> {
        let each =
            |operands: &BTreeSet<_>| operands.iter().map(|operand| self.formula(operand)).try_collect();
        Ok(match formula {
            Formula::AtMost(terms, limit) => Formula::AtMost(self.terms(terms)?, *limit),
            Formula::All(operands) => Formula::All(each(operands)?),
            Formula::Any(operands) => Formula::Any(each(operands)?),
        })
    }

    fn steps(&self, steps: &[Step<P, T>]) -> Result<Vec<Step<Q, U>>, Refusal> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    fn step(&self, step: &Step<P, T>) -> Result<Step<Q, U>, Refusal> {
        Ok(match step {
            Step::Cases(cases) => Step::Cases(cases.iter().map(|case| self.formula(case)).try_collect()?),
            Step::Split(terms, limit) => Step::Split(self.terms(terms)?, *limit),
            Step::Trap(places) => Step::Trap(places.iter().map(self.place).try_collect()?),
            Step::Siphon(places) => Step::Siphon(places.iter().map(self.place).try_collect()?),
            Step::Clash => Step::Clash,
            Step::Multipliers(Multipliers { equation, assumed }) => {
                let assumed = assumed.iter().map(|(times, terms)| self.terms(terms).map(|it| (*times, it)));
                let equation = keys(equation, self.place)?;
                Step::Multipliers(Multipliers { equation, assumed: assumed.try_collect()? })
            }
        })
    }

    fn invariant(&self, invariant: &Invariant<P, T>) -> Result<Invariant<Q, U>, Refusal> {
        let mut excluded = Vec::new();
        for exclusion in &invariant.excluded {
            let mut entries = BTreeMap::new();
            for (transition, steps) in &exclusion.entries {
                entries.insert((self.transition)(transition)?, self.steps(steps)?);
            }
            excluded.push(Exclusion { states: self.formula(&exclusion.states)?, entries });
        }
        Ok(Invariant { excluded, goal: self.steps(&invariant.goal)? })
    }
}
