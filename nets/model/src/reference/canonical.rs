//! The canonical order of a marking's instances, by McKay's individualisation and refinement.
//!
//! Instances are sorted by a colour that does not depend on their positions. *Twins*, which have equal tokens and
//! the same role for everyone, can be swapped without a trace, so their order is no matter: that settles most
//! markings at once. Any other tie is refined along the references, and then broken in every way that is not known
//! to be symmetric to an earlier one. The least result is the canonical one.
//!
//! Colours are hashes, but a collision only makes a tie: twins and results are compared exactly.

use std::ops::Range;

use super::instance::System;
use super::token::mix;
use super::{Fault, Held, InstanceId, MarkingId, ROOT, ReferenceNet, Shelf};
use crate::{HashMap, HashSet};

/// The bits above these hold the template, so that its instances stay together and references change seldom.
const HASH_BITS: u32 = 48;
/// No more ties are broken within one another, as each takes a frame of the stack.
const DEEPEST_BRANCH: usize = 500;

#[derive(Default)]
pub(super) struct Labeller {
    /// The instances that are kept; in the end, in their canonical order.
    pub order: Vec<InstanceId>,
    /// These three go by the positions as given.
    colours: Vec<u64>,
    surroundings: Vec<u64>,
    positions: Vec<InstanceId>,
    tokens: Vec<Held>,
    pub work: u64,
    pub most_work: u64,
}

/// The marking as it is given.
pub(super) struct Subject<'a> {
    pub net: &'a ReferenceNet,
    pub shelf: &'a mut Shelf,
    pub markings: &'a [MarkingId],
}

/// The search among the ways to break ties.
#[derive(Default)]
struct Tree {
    singled_out: Vec<InstanceId>,
    /// Each result, with an order that gives it.
    leaves: HashMap<Vec<MarkingId>, Vec<InstanceId>>,
    automorphisms: Vec<HashMap<InstanceId, InstanceId>>,
}

impl Subject<'_> {
    fn system(&self) -> System<'_> {
        System { shelf: self.shelf, markings: self.markings }
    }
}

impl Labeller {
    /// Overwrites `result` with the instances of [`Self::order`], sorted and renamed.
    pub fn label(&mut self, mut subject: Subject, result: &mut Vec<MarkingId>) -> Result<(), Fault> {
        let system = subject.system();
        self.colours.clear();
        self.colours.extend(system.ids().map(|id| {
            let instance = system.instance(id);
            recoloured(u64::from(instance.template.raw() + 1) << HASH_BITS, instance.outline)
        }));
        self.colours[ROOT.index()] = 0;
        if self.refined_tie(system)?.is_none() {
            self.rename(&mut subject, result);
            return Ok(());
        }
        let mut tree = Tree::default();
        self.branch(&mut subject, &mut tree, false)?;
        let contents = |leaf: &[MarkingId]| {
            leaf.iter().map(|&id| (subject.shelf[id].template, &subject.shelf[id].tokens)).collect::<Vec<_>>()
        };
        (*result, self.order) =
            tree.leaves.into_iter().min_by_key(|leaf| contents(&leaf.0)).unwrap_or_default();
        Ok(())
    }

    /// Refines the colours and sorts by them. Returns where the first tie is that is not among twins.
    fn refined_tie(&mut self, system: System) -> Result<Option<Range<usize>>, Fault> {
        let mut cells_before = 0;
        loop {
            self.order.sort_by_key(|id| self.colours[id.index()]);
            let (mut cells, mut start, mut tie) = (0, 0, None);
            for cell in
                self.order.chunk_by(|one, next| self.colours[one.index()] == self.colours[next.index()])
            {
                if tie.is_none() && !cell[1..].iter().all(|&other| self.are_twins(system, cell[0], other)) {
                    tie = Some(start..start + cell.len());
                }
                (cells, start) = (cells + 1, start + cell.len());
            }
            if tie.is_none() || cells <= std::mem::replace(&mut cells_before, cells) {
                return Ok(tie);
            }
            self.refine(system)?;
        }
    }

    #[inline]
    fn are_twins(&self, system: System, one: InstanceId, other: InstanceId) -> bool {
        system.markings[one.index()] == system.markings[other.index()]
            && self.order.iter().map(|&id| system.instance(id)).all(|each| each.role(one) == each.role(other))
    }

    /// Mixes into each colour those of the instances that share a token with it, as its holder or as a part.
    fn refine(&mut self, system: System) -> Result<(), Fault> {
        self.surroundings.clear();
        self.surroundings.resize(self.colours.len(), 0);
        let colour = |id: InstanceId| self.colours[id.index()];
        let mut add = |id: InstanceId, hash| {
            self.surroundings[id.index()] = self.surroundings[id.index()].wrapping_add(hash);
        };
        for &holder in self.order.iter().filter(|&&id| !system.instance(id).roles.is_empty()) {
            for held in &system.instance(holder).tokens {
                let mut hash = mix(colour(holder), held.digest(&colour));
                add(holder, hash);
                held.token.references(&mut |referent| {
                    hash = mix(hash, 1);
                    add(referent, hash);
                });
                self.work += 1;
            }
        }
        for id in self.order.iter().filter(|&&id| id != ROOT).map(|id| id.index()) {
            self.colours[id] = recoloured(self.colours[id], self.surroundings[id]);
        }
        self.work += self.order.len() as u64;
        if self.work > self.most_work { Err(Fault::TooMuchWork) } else { Ok(()) }
    }

    /// A probe goes straight to one leaf, in the hope that it shows an automorphism.
    fn branch(&mut self, subject: &mut Subject, tree: &mut Tree, is_probe: bool) -> Result<(), Fault> {
        let Some(tie) = self.refined_tie(subject.system())? else {
            let mut leaf = Vec::new();
            self.rename(subject, &mut leaf);
            tree.add(leaf, &self.order);
            return Ok(());
        };
        if tree.singled_out.len() >= DEEPEST_BRANCH {
            return Err(Fault::TooMuchWork);
        }
        let (cell, colours) = (self.order[tie].to_vec(), self.colours.clone());
        let mut descend = |this: &mut Self, tree: &mut Tree, id: InstanceId, is_probe: bool| {
            this.colours.clone_from(&colours);
            this.colours[id.index()] = recoloured(colours[id.index()], tree.singled_out.len() as u64);
            tree.singled_out.push(id);
            this.branch(subject, tree, is_probe).map(|()| _ = tree.singled_out.pop())
        };
        descend(self, tree, cell[0], is_probe)?;
        if is_probe {
            return Ok(());
        }
        let mut covered = HashSet::from_iter([cell[0]]);
        tree.close(&mut covered);
        for &id in &cell[1..] {
            for is_probe in [true, false] {
                if !covered.contains(&id) {
                    descend(self, tree, id, is_probe)?;
                    covered.extend((!is_probe).then_some(id));
                    tree.close(&mut covered);
                }
            }
        }
        Ok(())
    }

    fn rename(&mut self, subject: &mut Subject, result: &mut Vec<MarkingId>) {
        self.positions.resize(subject.markings.len(), ROOT);
        for (position, id) in self.order.iter().enumerate() {
            self.positions[id.index()] = InstanceId::new(position);
        }
        let position = |id: InstanceId| self.positions[id.index()];
        result.clear();
        for id in self.order.iter().map(|id| subject.markings[id.index()]) {
            let instance = &subject.shelf[id];
            let keeps_role = |&(each, role): &(InstanceId, u32)| {
                position(each) == each || instance.role(position(each)) == Some(role)
            };
            result.push(if instance.roles.iter().all(keeps_role) {
                id
            } else {
                let renamed = |held: &Held| Held { token: held.token.renamed(&position), ..*held };
                self.tokens.clear();
                self.tokens.extend(instance.tokens.iter().map(renamed));
                self.tokens.sort_unstable();
                let template = instance.template;
                subject.shelf.put(subject.net, template, &self.tokens)
            });
        }
    }
}

impl Tree {
    fn add(&mut self, leaf: Vec<MarkingId>, order: &[InstanceId]) {
        match self.leaves.get(&leaf) {
            Some(earlier) => {
                let pairs = earlier.iter().copied().zip(order.iter().copied());
                self.automorphisms.push(pairs.filter(|(from, to)| from != to).collect());
            }
            None => _ = self.leaves.insert(leaf, order.to_vec()),
        }
    }

    /// Adds the images under the automorphisms that leave alone what has been singled out.
    fn close(&self, set: &mut HashSet<InstanceId>) {
        let applies = |moved: &&HashMap<_, _>| !self.singled_out.iter().any(|id| moved.contains_key(id));
        let usable: Vec<_> = self.automorphisms.iter().filter(applies).collect();
        let mut pending: Vec<_> = set.iter().copied().collect();
        while let Some(id) = pending.pop() {
            pending
                .extend(usable.iter().filter_map(|moved| moved.get(&id)).filter(|&&image| set.insert(image)));
        }
    }
}

#[inline]
fn recoloured(colour: u64, news: u64) -> u64 {
    colour >> HASH_BITS << HASH_BITS | mix(colour, news) >> (u64::BITS - HASH_BITS)
}
