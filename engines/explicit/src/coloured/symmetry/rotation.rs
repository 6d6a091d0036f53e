//! The rotations of a marking among which its representative lies.
//!
//! Each ring is turned so that an *anchor* comes first: a colour of the kind that is rarest in the marking. Kinds
//! do not depend on how the marking is turned or permuted, so all of an orbit have the same candidates.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Symmetry;
use super::group::Ring;
use crate::coloured::compile::turn;
use crate::coloured::difference::Change;
use crate::coloured::scramble;

impl Symmetry<'_> {
    /// The candidate turns of each ring that the changes touch.
    pub(super) fn candidate_turns(&self, changes: &[Change]) -> Vec<Vec<(Ring, u64)>> {
        let turns = |&ring: &Ring| {
            let anchors = self.anchors(ring, changes).into_iter();
            anchors.map(|anchor| (ring, ring.size - anchor + anchor % ring.step)).collect_vec()
        };
        self.group.rings.iter().map(turns).filter(|turns| !turns.is_empty()).collect()
    }

    /// They are a whole number of steps apart, so each gives another turn.
    fn anchors(&self, ring: Ring, changes: &[Change]) -> Vec<u64> {
        let mut hashes = BTreeMap::<u64, u64>::new();
        for change in changes {
            let (place, colour) = self.program.locate(change.cell);
            for digit in self.program.shapes[place].digits.iter().filter(|digit| digit.class == ring.class) {
                let hash = hashes.entry(digit.position(colour)).or_default();
                *hash = hash.wrapping_add(scramble((place, digit.stride, change.bits)));
            }
        }
        let neighbours = hashes.iter().zip(hashes.iter().cycle().skip(1));
        let kinds = neighbours.map(|((&position, hash), (&next, next_hash))| {
            ((hash, next_hash, turn(next, ring.size - position, ring.size), position % ring.step), position)
        });
        let kinds = kinds.sorted_unstable().collect_vec();
        let rarest = kinds.chunk_by(|one, next| one.0 == next.0).min_by_key(|kind| kind.len());
        rarest.into_iter().flatten().map(|each| each.1).collect()
    }

    /// In no order.
    pub(super) fn rotate(&self, changes: &[Change], turns: &[(Ring, u64)]) -> Vec<Change> {
        let rotate = |&Change { mut cell, bits }: &Change| {
            let (place, colour) = self.program.locate(cell);
            for digit in &self.program.shapes[place].digits {
                if let Some((ring, steps)) = turns.iter().find(|each| each.0.class == digit.class) {
                    let position = digit.position(colour);
                    cell = cell - position * digit.stride + turn(position, *steps, ring.size) * digit.stride;
                }
            }
            Change { cell, bits }
        };
        changes.iter().map(rotate).collect()
    }
}
