//! Bindings, packed into bits.

use index_vec::IndexVec;
use petrace_model::{ClassId, ColouredNet, ColouredTransition, Value, VariableId};

/// The position in its class of each scalar of each variable. What is not yet bound is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(Rust, packed(8))]
pub struct Binding(u128);

/// Some fields of a binding, as the bits that they take.
pub type Fields = u128;

/// Where a binding keeps one scalar.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub class: ClassId,
    /// The class's first colour, and how many it has.
    pub first: i64,
    pub size: u64,
    shift: u32,
    mask: u64,
}

/// The variables of one transition.
#[derive(Clone, Debug)]
pub struct Variables<'net> {
    pub net: &'net ColouredNet,
    pub transition: &'net ColouredTransition,
    pub fields: IndexVec<VariableId, Vec<Field>>,
}

impl Binding {
    #[inline]
    pub fn position(self, field: &Field) -> u64 {
        (self.0 >> field.shift) as u64 & field.mask
    }

    #[inline]
    pub fn scalar(self, field: &Field) -> i64 {
        field.first.wrapping_add_unsigned(self.position(field))
    }

    /// The field must not be bound yet.
    #[inline]
    pub fn with(self, field: &Field, position: u64) -> Self {
        Self(self.0 | u128::from(position) << field.shift)
    }
}

impl Field {
    /// None, if the class has a single colour: such a field counts as bound from the start.
    pub fn bits(&self) -> Fields {
        u128::from(self.mask) << self.shift
    }
}

impl<'net> Variables<'net> {
    /// `None` if a binding has no room for them.
    pub fn new(net: &'net ColouredNet, transition: &'net ColouredTransition) -> Option<Self> {
        let mut used = 0;
        let mut field = |class: ClassId| {
            let (first, size) = (*net.classes[class].colours().start(), net.classes[class].size());
            let mask = size.checked_next_power_of_two()? - 1;
            let shift = if mask == 0 { 0 } else { used };
            used += mask.count_ones();
            (used <= Fields::BITS).then_some(Field { class, first, size, shift, mask })
        };
        let variables = transition.variables.iter();
        let fields = variables.map(|each| each.sort.classes().into_iter().map(&mut field).collect());
        Some(Self { net, transition, fields: fields.collect::<Option<_>>()? })
    }

    pub fn all_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().flatten()
    }

    pub fn bits(&self, variables: &[VariableId]) -> Fields {
        variables.iter().flat_map(|&each| &self.fields[each]).fold(0, |bits, field| bits | field.bits())
    }

    pub fn values(&self, binding: Binding) -> Box<[Value]> {
        let mut scalars = self.all_fields().map(|field| binding.scalar(field));
        self.transition.variables.iter().filter_map(|variable| variable.sort.assemble(&mut scalars)).collect()
    }
}
