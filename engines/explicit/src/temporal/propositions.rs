//! The conditions at the leaves of formulas, each numbered once however many formulas have it.

use index_vec::IndexVec;
use petrace_model::{Condition, HashMap};

index_vec::define_index_type! {
    pub struct PropositionId = u32;
}

#[derive(Default)]
pub struct Propositions {
    conditions: IndexVec<PropositionId, Condition>,
    ids: HashMap<Condition, PropositionId>,
}

impl Propositions {
    pub fn number(&mut self, condition: Condition) -> PropositionId {
        *self.ids.entry(condition).or_insert_with_key(|condition| self.conditions.push(condition.clone()))
    }

    pub fn conditions(&self) -> &[Condition] {
        &self.conditions.raw
    }

    pub fn into_conditions(self) -> IndexVec<PropositionId, Condition> {
        self.conditions
    }
}
