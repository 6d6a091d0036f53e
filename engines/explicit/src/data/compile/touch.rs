//! The tokens that transitions touch, compiled so that they can be unified with partly known colours.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{Multiset, PlaceId, Sort, Term, TransitionId};
use petrace_toolbox::capacities::unchecked;
use smallvec::SmallVec;

use super::{Code, Compiled, Compiler, Pattern, Program};
use crate::data::heap::{Datum, Heap, NOTHING};
use crate::data::machine::Machine;
use crate::data::readings::readings;
use crate::pt::Direction;

index_vec::define_index_type! {
    pub struct TouchId = u32;
}

/// What a binding may have to do with the count of a colour.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Moves(Direction),
    /// It may be disabled as the count goes this way.
    Fears(Direction),
}

/// A token on an arc, or in an inhibitor.
pub struct Touch {
    pub transition: TransitionId,
    pub place: PlaceId,
    pub pattern: Pattern,
    /// One for the whole colour, unless it is written as a tuple.
    components: Vec<Code>,
    /// The token is touched only if this holds.
    pub condition: Code,
}

#[derive(Clone, Default)]
pub struct Sensitivity {
    /// The tokens that every binding needs.
    pub inputs: Vec<TouchId>,
    /// Each with the way in which its count may go to inhibit a binding.
    pub inhibitors: Vec<(TouchId, Direction)>,
    pub inhibitor_can_err: bool,
}

pub struct Touches {
    pub all: IndexVec<TouchId, Touch>,
    pub by_place: IndexVec<PlaceId, Vec<(Role, TouchId)>>,
    pub by_transition: IndexVec<TransitionId, Sensitivity>,
}

impl Touches {
    pub fn new(program: &Program, heap: &mut Heap) -> Compiled<Self> {
        let (net, mut all) = (program.net, IndexVec::new());
        let mut compiler = Compiler::new(net, heap);
        let mut by_place = index_vec![Vec::new(); net.places.len()];
        let mut by_transition = index_vec![Sensitivity::default(); net.transitions.len()];
        for (id, transition) in net.transitions.iter_enumerated() {
            let sensitivity = &mut by_transition[id];
            for flow in transition.flows() {
                let (roles, mut outputs) = (&mut by_place[flow.place], flow.put.summands());
                let mut unmatched = outputs.iter().copied().counts();
                let mut claim = |summand| {
                    unmatched.get_mut(&summand).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
                };
                for input @ (_, summand) in flow.take.summands() {
                    let (colour, condition) = token(summand);
                    let touch = all.push(compiler.touch(id, flow.place, colour, condition)?);
                    sensitivity.inputs.extend(matches!(summand, Multiset::One(_)).then_some(touch));
                    roles.push((Role::Fears(Direction::Down), touch));
                    let is_put_back = claim(input);
                    roles.extend((!is_put_back).then_some((Role::Moves(Direction::Down), touch)));
                }
                outputs.retain(|&output| claim(output));
                for (colour, condition) in outputs.into_iter().map(|(_, summand)| token(summand)) {
                    let colour = colour.map(without_checks);
                    let touch = all.push(compiler.touch(id, flow.place, colour.as_ref(), condition)?);
                    roles.push((Role::Moves(Direction::Up), touch));
                    roles.extend(program.capacities[flow.place].map(|_| (Role::Fears(Direction::Up), touch)));
                }
            }
            let inhibitor = &transition.clauses.inhibitor;
            sensitivity.inhibitor_can_err = inhibitor.as_ref().is_some_and(Term::can_err);
            for reading in inhibitor.iter().flat_map(readings) {
                let touch = all.push(compiler.touch(id, reading.place, reading.colour, None)?);
                sensitivity.inhibitors.push((touch, reading.direction));
                by_place[reading.place].push((Role::Fears(reading.direction), touch));
            }
        }
        Ok(Self { all, by_place, by_transition })
    }
}

/// The summand's colour, unless it may have several, and its condition.
fn token(summand: &Multiset) -> (Option<&Term>, Option<&Term>) {
    let (inner, condition) = match summand {
        Multiset::If(condition, inner) => (&**inner, Some(&**condition)),
        other => (other, None),
    };
    (if let [(_, Multiset::One(colour))] = inner.summands()[..] { Some(colour) } else { None }, condition)
}

fn without_checks(colour: &Term) -> Term {
    match colour {
        Term::Tuple(components) => Term::Tuple(components.iter().map(without_checks).collect()),
        other => unchecked(other).clone(),
    }
}

impl Compiler<'_> {
    fn touch(
        &mut self,
        transition: TransitionId,
        place: PlaceId,
        colour: Option<&Term>,
        condition: Option<&Term>,
    ) -> Compiled<Touch> {
        let net = self.net;
        let (pattern, components) = match colour {
            None => (Pattern::Any, vec![Code::Constant(NOTHING)]),
            Some(colour) => {
                let terms =
                    if let Term::Tuple(terms) = colour { terms } else { std::slice::from_ref(colour) };
                let components =
                    terms.iter().map(|term| self.given_the_binding(term)).collect::<Compiled<_>>()?;
                (self.pattern(colour, &net.places[place].sort, &net.transitions[transition])?, components)
            }
        };
        Ok(Touch {
            transition,
            place,
            pattern,
            components,
            condition: self.term(condition.unwrap_or(&Term::TRUE))?,
        })
    }

    /// A hole if the term depends on more than the binding.
    fn given_the_binding(&mut self, term: &Term) -> Compiled<Code> {
        let mut has_locals = false;
        term.visit(&mut |part| has_locals |= matches!(part, Term::Local(_)));
        if has_locals || !term.places_read().is_empty() {
            Ok(Code::Constant(NOTHING))
        } else {
            self.term(term)
        }
    }
}

impl Touch {
    /// What the machine's variables tell of its colour: a tuple with holes, a hole, or all of it.
    pub fn sketch(&self, machine: &mut Machine) -> Compiled<Datum> {
        let known =
            self.components.iter().map(|code| machine.evaluate(code).ok().flatten().unwrap_or(NOTHING));
        match known.collect::<SmallVec<[_; 8]>>()[..] {
            [whole] => Ok(whole),
            ref components => machine.heap.intern_tuple(components),
        }
    }
}

impl Machine<'_> {
    pub fn has_holes(&self, sketch: Datum) -> bool {
        sketch == NOTHING || self.heap.members(sketch).contains(&NOTHING)
    }

    /// Whether two sketches may be of the same colour of the place.
    #[inline]
    pub fn agree(&self, place: PlaceId, one: Datum, other: Datum) -> bool {
        let agree = |one: Datum, other: Datum| one == other || one == NOTHING || other == NOTHING;
        agree(one, other)
            || matches!(self.program.net.places[place].sort, Sort::Product(_))
                && self
                    .heap
                    .members(one)
                    .iter()
                    .zip(self.heap.members(other))
                    .all(|(&one, &other)| agree(one, other))
    }
}
