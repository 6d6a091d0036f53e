//! Classes of equivalent bindings, as in the symbolic firing rule.
//!
//! *Peers* are colours that may change places without changing the marking. Bindings that differ only in which
//! peers they use lead into one orbit, so only one fires: that whose variables take the peers in their order.

use index_vec::{IndexVec, index_vec};
use num_bigint::BigUint;
use smallvec::SmallVec;

use super::Symmetry;
use super::group::{Group, Point};
use crate::coloured::compile::{Binding, Field, Rule};
use crate::coloured::difference::Change;
use crate::coloured::join::Visitor;

index_vec::define_index_type! {
    /// A dynamic subclass: all the peers of one colour.
    pub struct Peerage = u32;
}

pub struct Peers<'a> {
    group: &'a Group,
    /// Each point's peers, and how many of them come before it.
    ranks: IndexVec<Point, (Peerage, usize)>,
    sizes: IndexVec<Peerage, usize>,
    /// How many bindings those passed on stand for.
    pub bindings: BigUint,
}

/// Passes on one binding of each class.
pub struct Sieve<'a, 'p, V> {
    peers: &'a mut Peers<'p>,
    fields: SmallVec<[&'a Field; 8]>,
    visitor: V,
}

impl Symmetry<'_> {
    pub fn peers(&mut self, changes: &[Change]) -> Peers<'_> {
        let picture = self.picture(changes);
        let subclasses = &self.group.subclasses;
        let mut ranks: IndexVec<Point, _> =
            subclasses.iter().map(|each| (Peerage::new(each.index()), 0)).collect();
        for (&point, leader) in picture.points.iter().zip(&picture.twins) {
            ranks[point].0 = Peerage::new(subclasses.len() + leader.index());
        }
        let mut sizes = index_vec![0; subclasses.len() + picture.points.len()];
        for (peerage, rank) in &mut ranks {
            *rank = sizes[*peerage];
            sizes[*peerage] += 1;
        }
        Peers { group: &self.group, ranks, sizes, bindings: BigUint::ZERO }
    }
}

impl<'p> Peers<'p> {
    pub fn sieve<'a, V>(&'a mut self, rule: &'a Rule, visitor: V) -> Sieve<'a, 'p, V> {
        let fields =
            rule.variables.all_fields().filter(|field| self.group.first_points[field.class].is_some());
        Sieve { fields: fields.collect(), peers: self, visitor }
    }

    #[inline]
    fn rank(&self, field: &Field, position: u64) -> Option<(Peerage, usize)> {
        self.group.point(field.class, position).map(|point| self.ranks[point])
    }
}

impl<V: Visitor> Visitor for Sieve<'_, '_, V> {
    #[inline]
    fn admits(&self, field: &Field, position: u64) -> bool {
        self.peers.rank(field, position).is_none_or(|(_, rank)| rank < self.fields.len())
    }

    fn stops_at(&mut self, binding: Binding) -> bool {
        let mut used = SmallVec::<[(Peerage, usize); 8]>::new();
        for (peerage, rank) in
            self.fields.iter().filter_map(|field| self.peers.rank(field, binding.position(field)))
        {
            let next_rank = used.iter().filter(|each| each.0 == peerage).count();
            if rank > next_rank {
                return false;
            }
            used.extend((rank == next_rank).then_some((peerage, rank)));
        }
        let choices = used.iter().map(|&(peerage, rank)| self.peers.sizes[peerage] - rank);
        self.peers.bindings += choices.product::<BigUint>();
        self.visitor.stops_at(binding)
    }
}
