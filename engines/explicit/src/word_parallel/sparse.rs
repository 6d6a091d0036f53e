//! Firing field by field, for nets of any size. A transition is tested only where its *trigger*, an input that
//! is likely to be empty, holds a token.

use index_vec::{IndexVec, index_vec};
use petrace_model::{Connection, PlaceId, PtNet, Window};

use super::arena_set::ArenaSet;
use super::layout::{Field, Layout};
use super::sweep::{Findings, PackedNet};
use crate::Word;

#[derive(Clone)]
struct SparseTransition {
    tests: Box<[(Field, Window)]>,
    changes: Box<[(Field, Connection)]>,
}

pub struct SparseNet {
    layout: Layout,
    initial: Vec<Word>,
    /// For each bit of a marking, whose field it is in.
    owners: Vec<PlaceId>,
    triggered: IndexVec<PlaceId, Vec<SparseTransition>>,
    without_inputs: Vec<SparseTransition>,
}

impl SparseNet {
    pub fn new(net: &PtNet, layout: Layout) -> Self {
        let mut initial = vec![0; layout.words];
        layout.pack(&mut initial, |place, _| net.places[place].initial);
        let mut owners = vec![PlaceId::new(0); layout.words * Word::BITS as usize];
        for (place, field) in layout.fields.iter_enumerated() {
            let first = field.word * Word::BITS as usize + field.shift as usize;
            owners[first..][..field.most.count_ones() as usize].fill(place);
        }

        let mut triggered: IndexVec<PlaceId, Vec<_>> = index_vec![Vec::new(); net.places.len()];
        let mut without_inputs = Vec::new();
        for arcs in net.transitions.iter().map(|each| each.connections()) {
            let tests = arcs.iter().map(|arc| (layout.fields[arc.place], net.window(arc)));
            let changes = arcs.iter().filter(|arc| arc.changes()).map(|&arc| (layout.fields[arc.place], arc));
            let transition = SparseTransition {
                tests: tests.filter(|(field, window)| window.least > 0 || window.most < field.most).collect(),
                changes: changes.collect(),
            };
            let inputs = arcs.iter().filter(|arc| arc.need() > 0).map(|arc| arc.place);
            let trigger = inputs.min_by_key(|&place| (net.places[place].initial > 0, triggered[place].len()));
            trigger.map_or(&mut without_inputs, |place| &mut triggered[place]).push(transition);
        }
        Self { layout, initial, owners, triggered, without_inputs }
    }
}

impl SparseTransition {
    /// Changes the marking, unless a field would overflow. Then it gives the place.
    #[inline]
    fn fire(&self, marking: &mut [Word]) -> Result<(), PlaceId> {
        for (field, arc) in &self.changes {
            let before = field.read(marking);
            let after = arc.after(before).filter(|&after| after <= field.most).ok_or(arc.place)?;
            marking[field.word] ^= (before ^ after) << field.shift;
        }
        Ok(())
    }
}

impl PackedNet for SparseNet {
    type Set = ArenaSet;

    fn initial(&self) -> &[Word] {
        &self.initial
    }

    fn expand(&self, markings: &[Word], found: &mut Findings, mut emit: impl FnMut(&[Word])) {
        let (mut successor, mut enabled) = (self.initial.clone(), Vec::new());
        for marking in markings.chunks_exact(self.layout.words) {
            let passes = |each: &&SparseTransition| {
                each.tests.iter().all(|(field, window)| window.contains(field.read(marking)))
            };
            enabled.extend(self.without_inputs.iter().filter(passes));
            let mut total = 0;
            for (&word, owners) in marking.iter().zip(self.owners.chunks_exact(Word::BITS as usize)) {
                let mut unseen = word;
                while unseen != 0 {
                    let place = owners[unseen.trailing_zeros() as usize];
                    let field = self.layout.fields[place];
                    let tokens = word >> field.shift & field.most;
                    unseen ^= tokens << field.shift;
                    total += u128::from(tokens);
                    found.most_in_a_place = found.most_in_a_place.max(tokens);
                    enabled.extend(self.triggered[place].iter().filter(passes));
                }
            }
            found.most_in_a_marking = found.most_in_a_marking.max(total);
            found.count_marking(enabled.len());
            for transition in enabled.drain(..).filter(|each| !each.changes.is_empty()) {
                successor.copy_from_slice(marking);
                match transition.fire(&mut successor) {
                    Ok(()) => emit(&successor),
                    Err(place) => _ = found.outgrown.insert(place),
                }
            }
        }
    }
}
