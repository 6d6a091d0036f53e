//! Which markings must be unreachable, for a question to be settled.

use petrace_model::{Claim, Condition, Ltl, Net, PlaceId, Query, Sum, TokenGame, TransitionId};
use serde::{Deserialize, Serialize};

/// What an argument chooses, where the question leaves a choice. It names the user's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aim<P = PlaceId, T = TransitionId> {
    /// The question itself says what is forbidden.
    Goal,
    /// The bound's sum, or for boundedness the number of all tokens, never exceeds this.
    Limit(i128),
    /// The tokens in this place's group never change in number.
    Stable(P),
    /// This transition's group is never enabled.
    Dead(T),
}

impl Aim {
    /// A condition, and what follows for the question if no reachable marking satisfies it.
    pub fn forbidden(self, net: &Net, query: &Query) -> Option<(Condition, Claim)> {
        let exceeds = |sum, limit| !Condition::at_most(sum, limit);
        Some(match (self, query) {
            (Self::Goal, Query::Ltl(Ltl::Globally(always), _)) => {
                let Ltl::State(condition) = &**always else { return None };
                (!condition.clone(), Claim::truth(true))
            }
            (Self::Goal, _) => query.goal().map(|(goal, if_reached)| (goal, Claim::truth(!if_reached)))?,
            (Self::Limit(limit), Query::Bound(sum)) => (exceeds(sum.clone(), limit), Claim::AtMost(limit)),
            (Self::Limit(limit), Query::Bounded) => {
                (exceeds(Sum::of((0..net.place_count()).map(PlaceId::new)), limit), Claim::truth(true))
            }
            (Self::Stable(place), Query::StableMarking(groups)) => {
                let sum = Sum::of(groups.iter().find(|group| group.contains(&place))?.iter().copied());
                let at_first = net.value(&net.initial_marking(), &sum);
                (!Condition::equals(sum, at_first), Claim::truth(true))
            }
            (Self::Dead(transition), Query::QuasiLive(groups) | Query::Live(groups)) => {
                let group = groups.iter().find(|group| group.contains(&transition))?;
                (Condition::fireable(group.iter().copied()), Claim::truth(false))
            }
            _ => return None,
        })
    }
}
