//! What a store may ask of the semantics. It asks through a trait object, so each store is compiled once.

use petrace_model::HashMap;

use super::{StateId, Word};
use crate::{Part, Semantics, Unfiring};

index_vec::define_index_type! {
    /// A label along which a stored state was found.
    pub struct LabelId = u32;
}

/// Each method is described at its namesake in [`Semantics`].
pub(crate) trait Codec {
    fn bytes(&self) -> usize;

    fn split(&mut self, code: &[Word], parts: &mut Vec<Part>);

    fn join(&mut self, parts: &[Part], code: &mut Vec<Word>);

    /// The label has been fired from this code before.
    fn fire_code(&mut self, code: &mut Vec<Word>, label: LabelId);

    fn unfire_code(&mut self, code: &mut Vec<Word>, label: LabelId) -> Unfiring;

    /// The state that the batch at hand follows, if there is one.
    fn source(&self) -> Option<StateId>;

    /// The label that leads from the source to the code at this position in the batch.
    fn label(&mut self, position: usize) -> LabelId;
}

/// The labels that a store has asked for.
pub(crate) struct Labels<Label> {
    list: index_vec::IndexVec<LabelId, Label>,
    ids: HashMap<Label, LabelId>,
}

impl<Label> Labels<Label> {
    pub fn new() -> Self {
        Self { list: index_vec::IndexVec::new(), ids: HashMap::default() }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.list.raw[..]) + self.ids.capacity() * (size_of::<(Label, LabelId)>() + 1)
    }
}

/// A semantics, lent to a store. If it has to be moved, it is put back in the end.
pub(crate) struct Loan<'a, S: Semantics> {
    semantics: &'a mut S,
    labels: &'a mut Labels<S::Label>,
    batch: Option<(StateId, &'a [S::Label])>,
    /// The code of where it stood, once it has left.
    home: Option<Vec<Word>>,
}

impl<'a, S: Semantics> Loan<'a, S> {
    /// `batch` is a state, and the labels that lead from it to the codes that are about to be stored.
    #[inline]
    pub fn new(
        semantics: &'a mut S,
        labels: &'a mut Labels<S::Label>,
        batch: Option<(StateId, &'a [S::Label])>,
    ) -> Self {
        Self { semantics, labels, batch, home: None }
    }

    fn fire(&mut self, code: &mut Vec<Word>, label: LabelId) -> Result<(), petrace_contract::Stop> {
        let label = &self.labels.list[label];
        if self.semantics.fire_code(code, label)? {
            return Ok(());
        }
        if self.home.is_none() {
            self.semantics.encode(self.home.insert(Vec::new()))?;
        }
        self.semantics.decode(code);
        code.clear();
        self.semantics.encode_successor(label, code)
    }
}

impl<S: Semantics> Drop for Loan<'_, S> {
    #[inline]
    fn drop(&mut self) {
        if let Some(home) = &self.home {
            self.semantics.decode(home);
        }
    }
}

impl<S: Semantics> Codec for Loan<'_, S> {
    fn bytes(&self) -> usize {
        self.semantics.bytes()
    }

    fn split(&mut self, code: &[Word], parts: &mut Vec<Part>) {
        self.semantics.split(code, parts);
    }

    fn join(&mut self, parts: &[Part], code: &mut Vec<Word>) {
        self.semantics.join(parts, code);
    }

    fn fire_code(&mut self, code: &mut Vec<Word>, label: LabelId) {
        self.fire(code, label).expect("a firing that has succeeded does so again");
    }

    fn unfire_code(&mut self, code: &mut Vec<Word>, label: LabelId) -> Unfiring {
        self.semantics.unfire_code(code, &self.labels.list[label])
    }

    fn source(&self) -> Option<StateId> {
        self.batch.map(|(source, _)| source)
    }

    fn label(&mut self, position: usize) -> LabelId {
        let label = &self.batch.map_or(&[][..], |(_, labels)| labels)[position];
        let Labels { list, ids } = self.labels;
        *ids.entry(label.clone()).or_insert_with(|| list.push(label.clone()))
    }
}
