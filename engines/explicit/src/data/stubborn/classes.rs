//! Classes of bindings, and which of them have to do with a partly known colour. None of this depends on the
//! marking, so it is worked out when first needed, and remembered while there is room.

use std::ops::Range;

use index_vec::IndexVec;
use petrace_model::{HashMap, PlaceId, TransitionId};

use crate::data::Failure;
use crate::data::compile::{Code, Pattern, Role, Touches};
use crate::data::heap::{Datum, NOTHING};
use crate::data::interner::Interner;
use crate::data::machine::Machine;
use crate::pt::Direction;

const MOST_REMEMBERED: usize = 1 << 16;

index_vec::define_index_type! {
    /// All the bindings of a transition that give some of its variables certain values.
    pub struct ClassId = u32;
}

index_vec::define_index_type! {
    /// All the bindings that have some role for any colour that agrees with a sketch.
    pub struct PartyId = u32;
}

pub struct Class {
    pub transition: TransitionId,
    /// In `suppliers`, those of each of its inputs; `None` if the guard rules all its bindings out.
    pub inputs: Option<Range<usize>>,
    /// Of the last set that it was in.
    pub stamp: u64,
}

pub struct Party {
    pub place: PlaceId,
    pub sketch: Datum,
    pub has_holes: bool,
    role: Role,
    /// In `members`, once known.
    classes: Option<Range<usize>>,
    pub stamp: u64,
}

#[derive(Default)]
pub struct Catalogue {
    pub classes: IndexVec<ClassId, Class>,
    /// For each class its values, and then its transition.
    values: Interner,
    pub suppliers: Vec<PartyId>,
    pub parties: IndexVec<PartyId, Party>,
    party_ids: HashMap<(PlaceId, Datum, Role), PartyId>,
    pub members: Vec<ClassId>,
    draft: Vec<Datum>,
    pub work: u64,
}

impl Catalogue {
    /// Every id may become void.
    pub fn make_room(&mut self) {
        if self.classes.len() + self.parties.len() > MOST_REMEMBERED {
            *self = Self::default();
        }
    }

    #[inline]
    pub fn party(&mut self, place: PlaceId, sketch: Datum, role: Role, machine: &Machine) -> PartyId {
        *self.party_ids.entry((place, sketch, role)).or_insert_with(|| {
            self.parties.push(Party {
                place,
                sketch,
                has_holes: machine.has_holes(sketch),
                role,
                classes: None,
                stamp: 0,
            })
        })
    }

    /// The class of the machine's variables.
    pub fn class(
        &mut self,
        transition: TransitionId,
        touches: &Touches,
        machine: &mut Machine,
    ) -> Result<ClassId, Failure> {
        let rule = &machine.program.rules[transition];
        self.draft.clear();
        self.draft.extend(&machine.variables.raw[..rule.key.variable_count()]);
        self.draft.push(transition.raw().into());
        let id = ClassId::from_raw(self.values.intern(&self.draft)? - 1);
        if id == self.classes.next_idx() {
            let (start, is_void) = (self.suppliers.len(), is_false(&rule.guard, machine));
            for touch in touches.by_transition[transition].inputs.iter().map(|&id| &touches.all[id]) {
                let sketch = touch.sketch(machine)?;
                let suppliers = self.party(touch.place, sketch, Role::Moves(Direction::Up), machine);
                self.suppliers.push(suppliers);
                self.work += 4;
            }
            self.classes.push(Class {
                transition,
                inputs: (!is_void).then_some(start..self.suppliers.len()),
                stamp: 0,
            });
        }
        Ok(id)
    }

    /// Gives the machine's variables the class's values, and the others none.
    pub fn load(&self, class: ClassId, machine: &mut Machine) {
        let values = self.values.get(class.raw() + 1);
        machine.variables.raw.fill(NOTHING);
        machine.variables.raw[..values.len() - 1].copy_from_slice(&values[..values.len() - 1]);
    }

    /// Where the party's classes are in `members`. It may overwrite the machine's variables.
    #[inline]
    pub fn classes_of(
        &mut self,
        party: PartyId,
        touches: &Touches,
        machine: &mut Machine,
    ) -> Result<Range<usize>, Failure> {
        self.parties[party].classes.clone().map_or_else(|| self.unify(party, touches, machine), Ok)
    }

    fn unify(
        &mut self,
        party: PartyId,
        touches: &Touches,
        machine: &mut Machine,
    ) -> Result<Range<usize>, Failure> {
        let Party { place, sketch, has_holes, role, .. } = self.parties[party];
        let (net, start) = (machine.program.net, self.members.len());
        for touch in
            touches.by_place[place].iter().filter(|each| each.0 == role).map(|each| &touches.all[each.1])
        {
            self.work += 4;
            machine.variables.raw.fill(NOTHING);
            // A variable for a whole tuple cannot have a part of a value.
            let can_bind = !has_holes || matches!(touch.pattern, Pattern::Tuple(_));
            if can_bind && !touch.pattern.matches(sketch, &mut machine.variables.raw, &machine.heap, net) {
                continue;
            }
            // Where its domain errs, a picked variable has no value, and the error needs tokens all the same.
            if matches!(role, Role::Fears(_)) {
                let picks = net.transitions[touch.transition].clauses.picks.iter();
                picks.for_each(|pick| machine.variables[pick.variable] = NOTHING);
            }
            let own = touch.sketch(machine)?;
            if machine.agree(place, own, sketch) && !is_false(&touch.condition, machine) {
                let class = self.class(touch.transition, touches, machine)?;
                self.members.extend(self.classes[class].inputs.is_some().then_some(class));
            }
        }
        Ok(self.parties[party].classes.insert(start..self.members.len()).clone())
    }
}

/// Whatever values the unbound variables get. These values may never occur, so a failure is no matter.
fn is_false(term: &Code, machine: &mut Machine) -> bool {
    machine.evaluate(term) == Ok(Some(0))
}
