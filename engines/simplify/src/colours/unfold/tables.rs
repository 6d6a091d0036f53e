//! The colours found so far in each place, indexed by the components that a join knows.

use index_vec::IndexVec;
use petrace_model::{HashMap, PlaceId};
use smallvec::SmallVec;

use super::layout::{Code, Layout};

index_vec::define_index_type! {
    pub struct IndexId = u32;
}

/// A colour's number among those of its place, in the order found.
pub type Row = u32;

pub struct Index {
    pub place: PlaceId,
    /// The components that make up the key.
    known: Vec<usize>,
    /// In ascending order. A key is a code in which the other components are zero.
    rows: HashMap<Code, SmallVec<[Row; 2]>>,
    covered: usize,
}

pub struct Tables {
    /// A copy of the draft's, so that a join can read it while the draft grows.
    pub codes: IndexVec<PlaceId, Vec<Code>>,
    pub indices: IndexVec<IndexId, Index>,
}

impl Index {
    #[inline]
    pub fn rows(&self, key: Code, wanted: &std::ops::Range<Row>) -> &[Row] {
        let rows = self.rows.get(&key).map_or(&[][..], |rows| rows);
        let rows = &rows[..rows.partition_point(|&row| row < wanted.end)];
        &rows[rows.partition_point(|&row| row < wanted.start)..]
    }
}

impl Tables {
    pub fn new(places: usize) -> Self {
        Self { codes: index_vec::index_vec![Vec::new(); places], indices: IndexVec::new() }
    }

    pub fn index(&mut self, place: PlaceId, known: &[usize]) -> IndexId {
        self.indices.position(|index| index.place == place && index.known == known).unwrap_or_else(|| {
            self.indices.push(Index { place, known: known.to_vec(), rows: HashMap::default(), covered: 0 })
        })
    }

    /// Brings an index up to date with all the codes of its place.
    pub fn refresh(&mut self, id: IndexId, layout: &Layout, found: &[Code]) {
        let index = &mut self.indices[id];
        let codes = &mut self.codes[index.place];
        codes.extend_from_slice(&found[codes.len()..]);
        for (row, &code) in codes.iter().enumerate().skip(index.covered) {
            let known = index.known.iter().map(|&at| &layout.components[at]);
            let key = known.map(|component| component.position(code) * component.stride).sum();
            index.rows.entry(key).or_default().push(row as Row);
        }
        index.covered = codes.len();
    }
}
