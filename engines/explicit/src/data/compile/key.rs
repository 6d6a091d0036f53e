//! Bindings as single words, wherever their values are small enough.

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{ColouredNet, Sort, Variable, VariableId};

use crate::data::heap::{Datum, FIRST_INTERNED};

/// The highest bit is left for the bindings that do not fit.
const BITS: u32 = u64::BITS - 1;

/// For each variable its least value, and how many bits it gets.
pub struct KeyLayout(Vec<(Datum, u32)>);

impl KeyLayout {
    /// The narrow variables get what they need, and the others share the rest.
    pub(super) fn new(net: &ColouredNet, variables: &IndexVec<VariableId, Variable>) -> Self {
        let field = |variable: &Variable| match variable.sort {
            Sort::Class(class) => {
                let class = &net.classes[class];
                (*class.colours().start(), u64::BITS - (class.size() - 1).leading_zeros())
            }
            _ => (FIRST_INTERNED, u32::BITS),
        };
        let mut fields: Vec<_> = variables.iter().map(field).collect();
        let mut left = BITS;
        for (done, at) in (0..fields.len()).sorted_by_key(|&at| fields[at].1).enumerate() {
            fields[at].1 = fields[at].1.min(left / (fields.len() - done) as u32);
            left -= fields[at].1;
        }
        Self(fields)
    }

    pub fn variable_count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn pack(&self, values: &[Datum]) -> Option<u64> {
        self.0.iter().zip(values).try_fold(0, |key: u64, (&(least, width), value)| {
            let bits = value.wrapping_sub(least) as u64;
            (bits >> width == 0).then_some(key << width | bits)
        })
    }

    pub fn unpack(&self, mut key: u64, values: &mut [Datum]) {
        for (&(least, width), value) in self.0.iter().zip(values).rev() {
            *value = least.wrapping_add((key & ((1 << width) - 1)) as Datum);
            key >>= width;
        }
    }
}
