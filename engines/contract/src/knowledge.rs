//! Facts about a net. A fact is as confident as an answer, and belongs to one task.

use petrace_model::{HashMap, HashSet, PlaceId, Tokens, TransitionId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    /// None of these places ever holds more than its number of tokens.
    PlaceBounds(Vec<(PlaceId, Tokens)>),
    /// None of these transitions is ever enabled.
    DeadTransitions(Vec<TransitionId>),
    /// Whether no place ever holds more than one token.
    Safe(bool),
    /// Each chain of the net's nested units, from the root to a leaf, holds at most one token.
    UnitSafe,
    /// No reachable marking is a deadlock.
    DeadlockFree,
}

/// Facts, gathered for look-up.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    bounds: HashMap<PlaceId, Tokens>,
    dead: HashSet<TransitionId>,
    pub safe: Option<bool>,
    pub unit_safe: bool,
    pub deadlock_free: bool,
}

impl Knowledge {
    pub fn learn(&mut self, fact: &Fact) {
        match fact {
            Fact::PlaceBounds(bounds) => {
                for &(place, bound) in bounds {
                    self.bounds.entry(place).and_modify(|known| *known = bound.min(*known)).or_insert(bound);
                }
            }
            Fact::DeadTransitions(transitions) => self.dead.extend(transitions),
            Fact::Safe(safe) => self.safe = Some(*safe),
            Fact::UnitSafe => self.unit_safe = true,
            Fact::DeadlockFree => self.deadlock_free = true,
        }
    }

    pub fn bound(&self, place: PlaceId) -> Option<Tokens> {
        let by_safety = (self.safe == Some(true)).then_some(1);
        self.bounds.get(&place).copied().into_iter().chain(by_safety).min()
    }

    pub fn is_dead(&self, transition: TransitionId) -> bool {
        self.dead.contains(&transition)
    }
}

impl<'a> FromIterator<&'a Fact> for Knowledge {
    fn from_iter<I: IntoIterator<Item = &'a Fact>>(facts: I) -> Self {
        let mut knowledge = Self::default();
        facts.into_iter().for_each(|fact| knowledge.learn(fact));
        knowledge
    }
}
