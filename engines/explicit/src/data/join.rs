//! The candidate bindings of a transition, found by following its plan.

use petrace_model::{MOST_STEPS, VariableId};

use super::Failure;
use super::compile::{Step, Values};
use super::heap::{Datum, NOTHING};
use super::machine::{Machine, unless_erring};

/// A place with more colours than this is searched for a known one, rather than scanned.
const LONGEST_SCAN: usize = 12;

/// Hears of a candidate, which is in the machine's variables, and of whether a picked domain errs. It may hear
/// of one several times.
pub type Visit<'a> = &'a mut dyn FnMut(&mut Machine, bool) -> Result<(), Failure>;

struct Join<'a> {
    visit: Visit<'a>,
    picks_left: u64,
}

/// Takes the steps from the present values of the variables, and leaves those as they were.
pub fn candidates(steps: &[Step], machine: &mut Machine, visit: Visit) -> Result<(), Failure> {
    Join { visit, picks_left: MOST_STEPS }.extend(steps, false, machine)
}

impl Join<'_> {
    fn extend(&mut self, steps: &[Step], errs: bool, machine: &mut Machine) -> Result<(), Failure> {
        let Some((step, rest)) = steps.split_first() else { return (self.visit)(machine, errs) };
        match step {
            Step::Scan { place, pattern, binds } => {
                let colours = machine.bags.entries(*place).len();
                if colours > LONGEST_SCAN && binds.is_empty() && pattern.is_plain() {
                    let colour = pattern.sketch(&machine.variables.raw, &mut machine.heap)?;
                    let is_present = machine.bags.count(*place, colour) > 0;
                    return if is_present { self.extend(rest, errs, machine) } else { Ok(()) };
                }
                let mut next = 0;
                loop {
                    let Machine { program, heap, bags, variables, .. } = &mut *machine;
                    let found = bags.entries(*place)[next..].iter().position(|entry| {
                        binds.iter().for_each(|&variable| variables[variable] = NOTHING);
                        pattern.matches(entry[0], &mut variables.raw, heap, program.net)
                    });
                    let Some(skipped) = found else { break };
                    self.extend(rest, errs, machine)?;
                    next = if binds.is_empty() { colours } else { next + skipped + 1 };
                }
                binds.iter().for_each(|&variable| machine.variables[variable] = NOTHING);
                Ok(())
            }
            Step::Pick(variable, source) => {
                machine.reset();
                match unless_erring(source.values(machine))? {
                    None => self.extend(rest, true, machine),
                    Some(Values::Members(tuple, _)) => {
                        let values = Values::Members(machine.heap.intern(tuple)?, 0);
                        self.pick(*variable, values, rest, errs, machine)
                    }
                    Some(values) => self.pick(*variable, values, rest, errs, machine),
                }
            }
        }
    }

    fn pick(
        &mut self,
        variable: VariableId,
        mut values: Values,
        rest: &[Step],
        errs: bool,
        machine: &mut Machine,
    ) -> Result<(), Failure> {
        let given: Datum = machine.variables[variable];
        while let Some(value) = values.advance(&machine.heap) {
            self.picks_left = self.picks_left.checked_sub(1).ok_or(Failure::TooLong)?;
            if given == NOTHING || given == value {
                machine.variables[variable] = value;
                self.extend(rest, errs, machine)?;
            }
        }
        machine.variables[variable] = given;
        Ok(())
    }
}
