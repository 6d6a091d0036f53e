//! The multisets on arcs.

use petrace_model::{Multiset, Term, Tokens};

use super::{Code, Compiled, Compiler};
use crate::data::Failure;
use crate::data::bags::{Entry, normalise};
use crate::data::heap::{Datum, NOTHING};
use crate::data::machine::{Machine, unless_erring};

/// The most colours that one multiset may list.
pub(super) const MOST_COLOURS: u128 = 1 << 22;

#[derive(Default)]
pub struct Inscription(Vec<Summand>);

/// Each with its factor.
enum Summand {
    Tuple(i64, Vec<Code>),
    Whole(i64, Code),
    If(Code, Inscription),
    /// A construct of symmetric nets, which is left to the model.
    Interpreted(i64, Multiset),
}

/// The value of an inscription, as far as it has one.
#[derive(Default)]
pub struct Gathered {
    pub tokens: Vec<Entry>,
    /// The tokens that err: a tuple with holes, or a hole.
    pub sketches: Vec<Datum>,
    pub errs: bool,
    components: Vec<Datum>,
}

impl Compiler<'_> {
    /// An input's summand with the factor zero is not evaluated, unlike an output's.
    pub(super) fn inscription(
        &mut self,
        multiset: &Multiset,
        factor: Tokens,
        is_input: bool,
    ) -> Compiled<Inscription> {
        let times = i64::try_from(factor).map_err(|_| Failure::Overflow)?;
        let summand = match multiset {
            Multiset::Scaled(0, _) if is_input => return Ok(Inscription::default()),
            Multiset::Scaled(more, inner) => {
                return self.inscription(
                    inner,
                    factor.checked_mul(*more).ok_or(Failure::Overflow)?,
                    is_input,
                );
            }
            Multiset::Sum(operands) => {
                let operands = operands.iter().map(|operand| self.inscription(operand, factor, is_input));
                let operands = operands.collect::<Compiled<Vec<_>>>()?;
                return Ok(Inscription(operands.into_iter().flat_map(|operand| operand.0).collect()));
            }
            Multiset::One(Term::Tuple(components)) => Summand::Tuple(times, self.terms(components)?),
            Multiset::One(term) => Summand::Whole(times, self.term(term)?),
            Multiset::If(condition, inner) => {
                Summand::If(self.term(condition)?, self.inscription(inner, factor, is_input)?)
            }
            other if self.net.most_colours(other) > MOST_COLOURS => return Err(Failure::OutOfMemory),
            other => Summand::Interpreted(times, other.clone()),
        };
        Ok(Inscription(vec![summand]))
    }
}

impl Inscription {
    pub fn evaluate(&self, machine: &mut Machine, gathered: &mut Gathered) -> Result<(), Failure> {
        gathered.tokens.clear();
        gathered.sketches.clear();
        gathered.errs = false;
        self.gather(machine, gathered)?;
        gathered.errs |= !gathered.sketches.is_empty();
        normalise(&mut gathered.tokens)
    }

    fn gather(&self, machine: &mut Machine, gathered: &mut Gathered) -> Result<(), Failure> {
        for summand in &self.0 {
            match summand {
                Summand::Tuple(times, components) => {
                    gathered.components.clear();
                    for component in components {
                        gathered.components.push(machine.evaluate(component)?.unwrap_or(NOTHING));
                    }
                    let tuple = machine.heap.intern_tuple(&gathered.components)?;
                    if gathered.components.contains(&NOTHING) {
                        gathered.sketches.push(tuple);
                    } else {
                        gathered.tokens.push([tuple, *times]);
                    }
                }
                Summand::Whole(times, term) => match machine.evaluate(term)? {
                    Some(colour) => gathered.tokens.push([colour, *times]),
                    None => gathered.sketches.push(NOTHING),
                },
                Summand::If(condition, inner) => match machine.evaluate(condition)? {
                    Some(1) => inner.gather(machine, gathered)?,
                    other => gathered.errs |= other.is_none(),
                },
                Summand::Interpreted(times, multiset) => {
                    let bag = machine.program.net.bag(multiset, &machine.binding()[..]);
                    let bag = unless_erring(bag.map_err(Failure::from))?;
                    gathered.errs |= bag.is_none();
                    for (colour, count) in bag.iter().flat_map(|bag| bag.iter()) {
                        let count = i64::try_from(count).ok().and_then(|count| count.checked_mul(*times));
                        gathered.tokens.push([machine.heap.import(colour)?, count.ok_or(Failure::Overflow)?]);
                    }
                }
            }
        }
        Ok(())
    }
}
