//! What the aims of a stubborn set depend on.

use std::rc::Rc;

use petrace_model::{HashMap, PlaceId, PropositionId, Term, TransitionId};
use petrace_toolbox::firing::{CounterId, Gate, GateId, Quantity};

use crate::agenda::Aim;
use crate::data::Failure;
use crate::data::compile::Touches;
use crate::data::heap::{Datum, NOTHING};
use crate::data::machine::Machine;
use crate::data::readings::readings;
use crate::data::watch::{Gauge, Watch};
use crate::pt::Direction;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    Gate(GateId),
    Raise(CounterId),
    ErringProposition(PropositionId),
}

/// The count of a colour goes one way. A hole stands for any colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub place: PlaceId,
    pub colour: Datum,
    pub direction: Direction,
}

/// Good until the conditions are unwatched.
#[derive(Default)]
pub struct Influences(HashMap<Goal, Rc<[Move]>>);

impl Influences {
    /// The only moves that can bring the goal nearer. Only their opposites can undo it.
    pub fn helping(
        &mut self,
        goal: Goal,
        watch: &Watch,
        touches: &Touches,
        machine: &mut Machine,
    ) -> Result<Rc<[Move]>, Failure> {
        if let Some(moves) = self.0.get(&goal) {
            return Ok(moves.clone());
        }
        let mut collector = Collector { watch, touches, machine, moves: Vec::new() };
        match goal {
            Goal::Gate(gate) => collector.gate(gate)?,
            Goal::Raise(sum) => watch
                .terms_of(sum)
                .iter()
                .try_for_each(|term| collector.gauge(term.0, signed(Direction::Up, term.1)))?,
            Goal::ErringProposition(id) => collector.gauge(Gauge::Proposition(id), Direction::Up)?,
        }
        let mut moves = collector.moves;
        moves.sort_unstable_by_key(|each| (each.place, each.colour, each.direction as u8));
        moves.dedup();
        Ok(self.0.entry(goal).or_insert(moves.into()).clone())
    }
}

/// Appends the aim's goals, of which any one is enough. Returns whether a run-time error is among them: a binding
/// that errs is left to the closure, and is not appended.
pub fn split(aim: Aim, watch: &Watch, goals: &mut Vec<Goal>) -> bool {
    let monitor = watch.last_monitor();
    let mut pending = match aim {
        Aim::Reach(condition) => smallvec::SmallVec::<[_; 8]>::from_elem(monitor.root(condition), 1),
        Aim::Raise(sum) => {
            goals.push(Goal::Raise(sum));
            return false;
        }
    };
    let is_error = |counter| {
        matches!(monitor.quantity(counter), Quantity::Tokens(sum)
            if matches!(sum.places[..], [(gauge, 1)] if watch.gauge(gauge) == Gauge::Error))
    };
    let mut seeks_errors = false;
    while let Some(gate) = pending.pop() {
        match *monitor.gate(gate) {
            Gate::Any(ref operands) => pending.extend_from_slice(operands),
            Gate::Above(counter, 0) if is_error(counter) => seeks_errors = true,
            _ => goals.push(Goal::Gate(gate)),
        }
    }
    seeks_errors
}

fn signed(direction: Direction, factor: i32) -> Direction {
    if factor < 0 { direction.opposite() } else { direction }
}

struct Collector<'a, 'net> {
    watch: &'a Watch,
    touches: &'a Touches,
    machine: &'a mut Machine<'net>,
    moves: Vec<Move>,
}

impl Collector<'_, '_> {
    fn any_colour(&mut self, place: PlaceId, direction: Direction) {
        self.moves.push(Move { place, colour: NOTHING, direction });
    }

    fn gate(&mut self, gate: GateId) -> Result<(), Failure> {
        let (watch, monitor) = (self.watch, self.watch.last_monitor());
        let (counter, direction) = match *monitor.gate(gate) {
            Gate::All(ref operands) | Gate::Any(ref operands) => {
                return operands.iter().try_for_each(|&each| self.gate(each));
            }
            Gate::Above(counter, _) => (counter, Direction::Up),
            Gate::AtMost(counter, _) => (counter, Direction::Down),
        };
        match monitor.quantity(counter) {
            Quantity::Tokens(sum) => sum
                .places
                .iter()
                .try_for_each(|term| self.gauge(watch.gauge(term.0), signed(direction, term.1))),
            Quantity::Enabled(transitions) => {
                transitions.iter().for_each(|&each| self.enabling(each, direction));
                Ok(())
            }
        }
    }

    fn enabling(&mut self, transition: TransitionId, direction: Direction) {
        let (program, touches) = (self.machine.program, self.touches);
        for flow in program.net.transitions[transition].flows() {
            if flow.takes() {
                self.any_colour(flow.place, direction);
            }
            if flow.puts() && program.capacities[flow.place].is_some() {
                self.any_colour(flow.place, direction.opposite());
            }
        }
        for &(touch, inhibiting) in &touches.by_transition[transition].inhibitors {
            let way = if direction == Direction::Down { inhibiting } else { inhibiting.opposite() };
            self.any_colour(touches.all[touch].place, way);
        }
    }

    fn gauge(&mut self, gauge: Gauge, direction: Direction) -> Result<(), Failure> {
        let net = self.machine.program.net;
        match gauge {
            Gauge::Total(place) => self.any_colour(place, direction),
            Gauge::Count(place, colour) => self.moves.push(Move { place, colour, direction }),
            Gauge::Proposition(id) => {
                let proposition = net.data.as_ref().and_then(|data| data.propositions.get(id));
                for reading in readings(&proposition.ok_or(Failure::IllTyped)?.term) {
                    let colour = match reading.colour {
                        Some(Term::Constant(colour)) => self.machine.heap.import(colour)?,
                        _ => NOTHING,
                    };
                    let way = if direction == Direction::Up {
                        reading.direction
                    } else {
                        reading.direction.opposite()
                    };
                    self.moves.push(Move { place: reading.place, colour, direction: way });
                }
            }
            Gauge::Error => {
                for place in net.places.indices() {
                    self.any_colour(place, Direction::Up);
                    self.any_colour(place, Direction::Down);
                }
            }
            Gauge::Unreadable(failure) => return Err(failure),
        }
        Ok(())
    }
}
