//! A permutation of a net's nodes that is known to be a symmetry.

use std::cmp::Ordering;

use index_vec::IndexVec;
use petrace_model::{Condition, Connection, Marking, PlaceId, PtNet, Sum, TransitionId};

/// It lists only the nodes that it moves, in ascending order, each with its image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permutation {
    places: Vec<(PlaceId, PlaceId)>,
    transitions: Vec<(TransitionId, TransitionId)>,
}

fn image<Id: Ord + Copy>(moved: &[(Id, Id)], node: Id) -> Id {
    moved.binary_search_by_key(&node, |each| each.0).map_or(node, |position| moved[position].1)
}

/// The moves of a mapping of `0..images.len()`, if it is a permutation.
fn moves<Id>(images: &[usize], first: usize, id: fn(usize) -> Id) -> Option<Vec<(Id, Id)>> {
    let mut is_taken = vec![false; images.len()];
    let mut moves = Vec::new();
    for (node, image) in images.iter().enumerate() {
        let image = image.checked_sub(first)?;
        if std::mem::replace(is_taken.get_mut(image)?, true) {
            return None;
        }
        moves.extend((image != node).then(|| (id(node), id(image))));
    }
    Some(moves)
}

/// Exchanges the values so that each moved node gets that of its image.
fn pull<Id: index_vec::Idx, T: Copy>(moved: &[(Id, Id)], values: &mut IndexVec<Id, T>) {
    let pulled: smallvec::SmallVec<[T; 32]> = moved.iter().map(|each| values[each.1]).collect();
    moved.iter().zip(pulled).for_each(|(each, value)| values[each.0] = value);
}

impl Permutation {
    /// `images` lists the places and then the transitions, numbered in one series. `None` unless that keeps
    /// every arc, capacity, initial count and condition.
    pub(super) fn checked(net: &PtNet, conditions: &[Condition], images: &[usize]) -> Option<Self> {
        let (of_places, rest) = images.split_at(net.places.len());
        let permutation = Self {
            places: moves(of_places, 0, PlaceId::new)?,
            transitions: moves(&rest[..net.transitions.len()], net.places.len(), TransitionId::new)?,
        };
        let keeps_arcs = |transition: TransitionId| {
            let (arcs, moved) = (
                net.transitions[transition].connections(),
                &net.transitions[image(&permutation.transitions, transition)],
            );
            let is_kept = |arc: &Connection| {
                let place = image(&permutation.places, arc.place);
                moved.connection(place) == Some(&Connection { place, ..*arc })
            };
            arcs.len() == moved.connections().len() && arcs.iter().all(is_kept)
        };
        let identity = Self { places: Vec::new(), transitions: Vec::new() };
        let is_symmetry =
            permutation.places.iter().all(|&(place, image)| net.places[place] == net.places[image])
                && net.transitions.indices().all(keeps_arcs)
                && conditions
                    .iter()
                    .all(|condition| permutation.sorted_image(condition) == identity.sorted_image(condition));
        is_symmetry.then_some(permutation)
    }

    fn sorted_image(&self, condition: &Condition) -> Condition {
        fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
            itertools::sorted(items).collect()
        }
        let each = |operands: &[Condition]| sorted(operands.iter().map(|operand| self.sorted_image(operand)));
        match condition {
            Condition::Constant(_) | Condition::Deadlock => condition.clone(),
            Condition::AtMost(sum, limit) => {
                let places =
                    sorted(sum.places.iter().map(|&(place, factor)| (image(&self.places, place), factor)));
                Condition::AtMost(Sum { places, ..Sum::default() }, *limit)
            }
            Condition::Fireable(any_of) => {
                Condition::Fireable(sorted(any_of.iter().map(|&each| image(&self.transitions, each))))
            }
            Condition::Not(inner) => Condition::Not(self.sorted_image(inner).into()),
            Condition::And(operands) => Condition::And(each(operands)),
            Condition::Or(operands) => Condition::Or(each(operands)),
        }
    }

    pub fn moved_places(&self) -> impl ExactSizeIterator<Item = (PlaceId, PlaceId)> {
        self.places.iter().copied()
    }

    /// This permutation and its powers, as far as they move a place.
    pub fn powers(&self) -> impl Iterator<Item = Self> {
        fn again<Id: Ord + Copy>(moves: &[(Id, Id)], power: &[(Id, Id)]) -> Vec<(Id, Id)> {
            moves
                .iter()
                .map(|&(node, next)| (node, image(power, next)))
                .filter(|each| each.0 != each.1)
                .collect()
        }
        let next = |power: &Self| {
            Some(Self {
                places: again(&self.places, &power.places),
                transitions: again(&self.transitions, &power.transitions),
            })
        };
        std::iter::successors(Some(self.clone()), next).take_while(|power| !power.places.is_empty())
    }

    /// Whether [`Self::pull_marking`] would make the marking smaller, in lexicographic order.
    #[inline]
    pub fn lowers(&self, marking: &Marking) -> bool {
        let mut comparisons = self.places.iter().map(|&(place, image)| marking[image].cmp(&marking[place]));
        comparisons.find(|order| order.is_ne()) == Some(Ordering::Less)
    }

    /// Gives each place the tokens of its image.
    pub fn pull_marking(&self, marking: &mut Marking) {
        pull(&self.places, marking);
    }

    /// Gives each transition the entry of its image.
    pub fn pull_transitions(&self, table: &mut IndexVec<TransitionId, TransitionId>) {
        pull(&self.transitions, table);
    }
}
