//! The same net and questions with the nodes in another order, or with some left out.

use itertools::Itertools;
use petrace_kit::random::{Rng, map_atoms};
use petrace_model::{
    ColouredNet, Condition, Connection, Fairness, Net, NetFeature, PlaceId, PtNet, Query, Sum, Transition,
    TransitionId,
};

use super::questions::GLOBAL_PROPERTIES;

/// The old nodes that stay, in their new order.
#[derive(Clone)]
pub struct Rearrangement {
    pub places: Vec<PlaceId>,
    pub transitions: Vec<TransitionId>,
}

impl Rearrangement {
    pub fn none(net: &Net) -> Self {
        Self {
            places: (0..net.place_count()).map(PlaceId::new).collect(),
            transitions: (0..net.transition_count()).map(TransitionId::new).collect(),
        }
    }

    /// Whether nothing in the net refers to places, and to transitions, but what [`Self::net`] renumbers.
    pub fn can_move(net: &Net) -> (bool, bool) {
        (net.as_pt().is_some(), !net.has(NetFeature::References))
    }

    pub fn shuffle(net: &Net, rng: &mut Rng) -> Self {
        let (mut order, (places, transitions)) = (Self::none(net), Self::can_move(net));
        rng.shuffle(if places { &mut order.places } else { &mut [] });
        rng.shuffle(if transitions { &mut order.transitions } else { &mut [] });
        order
    }

    fn place(&self, old: PlaceId) -> Option<PlaceId> {
        self.places.iter().position(|&each| each == old).map(PlaceId::new)
    }

    fn transition(&self, old: TransitionId) -> Option<TransitionId> {
        self.transitions.iter().position(|&each| each == old).map(TransitionId::new)
    }

    pub fn net(&self, net: &Net) -> Net {
        if let Some(net) = net.as_coloured() {
            let transitions = self.transitions.iter().map(|&old| net.transitions[old].clone()).collect();
            return Net::Coloured(ColouredNet { transitions, ..net.clone() });
        }
        let Some(net) = net.as_pt() else { return net.clone() };
        let transition = |&old: &TransitionId| {
            let moved = |arc: &Connection| Some(Connection { place: self.place(arc.place)?, ..*arc });
            Transition::new(net.transitions[old].connections().iter().filter_map(moved).collect()).unwrap()
        };
        let mut units = net.units.clone();
        for unit in units.iter_mut().flat_map(|units| &mut units.units) {
            unit.places = unit.places.iter().filter_map(|&old| self.place(old)).collect();
        }
        Net::Pt(PtNet {
            places: self.places.iter().map(|&old| net.places[old]).collect(),
            transitions: self.transitions.iter().map(transition).collect(),
            units,
            origins: None,
        })
    }

    fn sum(&self, sum: &Sum) -> Sum {
        let moved = sum.places.iter().filter_map(|&(old, factor)| Some((self.place(old)?, factor)));
        Sum { places: moved.sorted().collect(), ..sum.clone() }
    }

    /// The question about `new` that corresponds to one about `old`.
    pub fn query(&self, query: &Query, old: &Net, new: &Net) -> Query {
        if let Some((_, global)) = GLOBAL_PROPERTIES.iter().find(|each| each.1.of(old) == *query) {
            return global.of(new);
        }
        let transitions =
            |old: &[TransitionId]| old.iter().filter_map(|&old| self.transition(old)).collect_vec();
        let moved = map_atoms(query, &mut |atom| match atom {
            Condition::AtMost(sum, limit) => Condition::at_most(self.sum(sum), *limit),
            Condition::Fireable(any_of) => Condition::fireable(transitions(any_of)),
            other => other.clone(),
        });
        match moved {
            Query::Bound(sum) => Query::Bound(self.sum(&sum)),
            Query::Ltl(formula, fairness) => {
                let moved = |each: Fairness| Fairness { transitions: transitions(&each.transitions), ..each };
                let fairness = fairness.into_iter().map(moved).filter(|each| !each.transitions.is_empty());
                Query::Ltl(formula, fairness.collect())
            }
            other => other,
        }
    }
}
