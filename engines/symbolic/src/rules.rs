//! The net's transitions as the diagrams need them: without those known to be dead, and without tests that
//! always pass. Neither changes anything in a reachable marking.

use index_vec::{IndexVec, index_vec};
use petrace_contract::Knowledge;
use petrace_model::{Connection, PlaceId, PtNet, TransitionId};

use crate::diagram::Effect;

pub struct Rules {
    /// `None` for a dead transition.
    effects: IndexVec<TransitionId, Option<Vec<Effect>>>,
    /// The places that no transition changes. No effect names one.
    pub is_constant: IndexVec<PlaceId, bool>,
}

impl Rules {
    pub fn new(net: &PtNet, knowledge: &Knowledge) -> Self {
        let mut is_constant = index_vec![true; net.places.len()];
        for (transition, connection) in net.connections() {
            is_constant[connection.place] &= !connection.changes() || knowledge.is_dead(transition);
        }
        let effects_of = |transition: TransitionId| {
            let mut effects = Vec::new();
            for connection in net.transitions[transition].connections() {
                let (place, window) = (connection.place, net.window(connection));
                if !is_constant[place] {
                    let change = Connection { read: 0, inhibit: None, ..*connection };
                    effects.push(Effect {
                        window,
                        change: if change.changes() { change } else { Connection::to(place) },
                    });
                } else if !window.contains(net.places[place].initial) {
                    return None;
                }
            }
            (!knowledge.is_dead(transition)).then_some(effects)
        };
        Self { effects: net.transitions.indices().map(effects_of).collect(), is_constant }
    }

    /// The transitions that are not known to be dead.
    pub fn living(&self) -> impl Iterator<Item = (TransitionId, &[Effect])> + Clone {
        self.effects
            .iter_enumerated()
            .filter_map(|(transition, effects)| Some((transition, effects.as_deref()?)))
    }

    /// The effects of each transition that can change a marking.
    pub fn changing(&self) -> impl Iterator<Item = &[Effect]> + Clone {
        let living = self.living().map(|(_, effects)| effects);
        living.filter(|effects| effects.iter().any(|effect| effect.change.changes()))
    }

    pub fn steps(
        &self,
        transitions: impl IntoIterator<Item = TransitionId>,
    ) -> impl Iterator<Item = impl Iterator<Item = Effect>> {
        let living = transitions.into_iter().filter_map(|transition| self.effects[transition].as_ref());
        living.map(|effects| effects.iter().copied())
    }

    /// What the transitions ask for, without what they do.
    pub fn guards(
        &self,
        transitions: impl IntoIterator<Item = TransitionId>,
    ) -> impl Iterator<Item = impl Iterator<Item = Effect>> {
        let can_fail = |effect: &Effect| !effect.window.contains(0) || !effect.window.contains(u64::MAX);
        let test = |effect: Effect| Effect { change: Connection::to(effect.change.place), ..effect };
        self.steps(transitions).map(move |effects| effects.filter(can_fail).map(test))
    }
}
