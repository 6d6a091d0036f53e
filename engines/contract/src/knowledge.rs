//! Facts about a net. A fact is as confident as an answer, and belongs to one task.

use petrace_model::{Condition, HashMap, HashSet, PlaceId, Tokens, TransitionId};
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
    /// Whether some reachable marking satisfies the condition.
    Reachable(Condition, bool),
    /// On every run, this atom changes its truth only finitely often.
    Converges(Condition),
    /// Every run ends in a deadlock.
    Terminates,
}

/// Facts, gathered for look-up.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    bounds: HashMap<PlaceId, Tokens>,
    dead: HashSet<TransitionId>,
    reachable: HashMap<Condition, bool>,
    converging: HashSet<Condition>,
    pub safe: Option<bool>,
    pub unit_safe: bool,
    pub deadlock_free: bool,
    pub terminates: bool,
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
            Fact::Reachable(Condition::Deadlock, false) => self.deadlock_free = true,
            Fact::Reachable(goal, is_reachable) => {
                if let (Condition::Fireable(transitions), false) = (goal, is_reachable) {
                    self.dead.extend(transitions);
                }
                self.reachable.insert(goal.clone(), *is_reachable);
            }
            Fact::Converges(condition) => _ = self.converging.insert(condition.clone()),
            Fact::Terminates => self.terminates = true,
        }
    }

    /// Whether the goal is reachable, if a fact about that very condition says so.
    pub fn can_reach(&self, goal: &Condition) -> Option<bool> {
        match goal {
            Condition::Deadlock if self.deadlock_free => Some(false),
            Condition::Deadlock if self.terminates => Some(true),
            Condition::And(operands) if self.deadlock_free && operands.contains(&Condition::Deadlock) => {
                Some(false)
            }
            _ => self.reachable.get(goal).copied(),
        }
    }

    pub fn converges(&self, condition: &Condition) -> bool {
        let converges = |atom: &Condition| *atom == Condition::Deadlock || self.converging.contains(atom);
        self.terminates || condition.atoms().all(converges)
    }

    /// The facts about conditions, in no particular order.
    pub fn about_conditions(&self) -> impl Iterator<Item = Fact> {
        let reachable = self.reachable.iter().map(|(goal, &truth)| Fact::Reachable(goal.clone(), truth));
        reachable.chain(self.converging.iter().cloned().map(Fact::Converges))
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
