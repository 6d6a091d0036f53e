//! Work on codes that needs no marking: cutting them into places, and firing on them.

use petrace_model::{Overflow, Tokens};

use super::difference::{self, Change};
use super::{Label, Program, for_each_gain};
use crate::store::Collapse;
use crate::{Part, Word};

#[derive(Default)]
pub struct Codes {
    pub collapse: Collapse,
    changes: Vec<Change>,
    step: Vec<Change>,
    result: Vec<Change>,
    component: Vec<Word>,
}

impl Codes {
    /// A part for each place: the collapsed code of its own changes.
    pub fn split(&mut self, program: &Program, code: &[Word], parts: &mut Vec<Part>) {
        difference::decode(code, &mut self.changes);
        let mut rest = &mut self.changes[..];
        for shape in &program.shapes {
            let own;
            let count = rest.iter().take_while(|change| change.cell < shape.first_cell + shape.size).count();
            (own, rest) = rest.split_at_mut(count);
            own.iter_mut().for_each(|change| change.cell -= shape.first_cell);
            self.component.clear();
            difference::encode(own, &mut self.component);
            parts.push(self.collapse.part(&self.component));
        }
    }

    pub fn join(&mut self, program: &Program, parts: &[Part], code: &mut Vec<Word>) {
        self.changes.clear();
        for (shape, &part) in program.shapes.iter().zip(parts) {
            self.component.clear();
            self.collapse.expand(part, &mut self.component);
            difference::decode(&self.component, &mut self.step);
            self.changes
                .extend(self.step.iter().map(|&own| Change { cell: shape.first_cell + own.cell, ..own }));
        }
        difference::encode(&self.changes, code);
    }

    /// Adds the label's effect to the code so many times: once, or minus once. It fails if a count would leave
    /// its range.
    pub fn shift(
        &mut self,
        program: &Program,
        code: &mut Vec<Word>,
        label: &Label,
        times: i128,
    ) -> Result<(), Overflow> {
        difference::decode(code, &mut self.changes);
        self.step.clear();
        for flow in &program.rules[label.transition].flows {
            for_each_gain(flow, label.binding, |colour, gain| {
                let cell = program.shapes[flow.place].first_cell + colour;
                let changed = self.changes.binary_search_by_key(&cell, |change| change.cell);
                let before = program.initial[flow.place].count(colour)
                    ^ changed.map_or(0, |position| self.changes[position].bits);
                let after = Tokens::try_from(i128::from(before) + times * gain).map_err(|_| Overflow)?;
                self.step.push(Change { cell, bits: before ^ after });
                Ok(())
            })?;
        }
        difference::compose(&self.changes, &self.step, &mut self.result);
        code.clear();
        difference::encode(&self.result, code);
        Ok(())
    }
}
