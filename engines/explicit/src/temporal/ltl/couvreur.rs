//! Couvreur's emptiness check: a depth-first search of the product that gathers the marks of each strongly
//! connected component as it grows, and stops as soon as one has them all. It can pause and go on.
//!
//! Under fairness such a component is only a candidate. It is examined when it closes, and also now and then
//! while it grows, since on a large net it may never close.

use std::num::NonZeroU32;

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::HashMap;
use petrace_toolbox::automaton::{AutomatonState, Marks, Valuation};

use super::fair_cycle::Component;
use super::product::{Pair, Product};
use super::stubborn::{Reduction, Workshop};
use crate::Semantics;
use crate::temporal::graph::{Choice, Cursor, Graph};
use crate::temporal::order::Order;
use crate::temporal::run::Run;
use crate::temporal::table::StateTable;

/// A pair's number is its position among the open pairs, from one, until its component closes.
const UNVISITED: u32 = 0;
const CLOSED: u32 = u32::MAX;
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;
/// The search does this much work for each pair of a growing component before it is examined again.
const WORK_PER_PAIR_EXAMINED: u64 = 32;

pub enum Outcome {
    Empty,
    /// A fair run that violates the formula: a lasso, or a path to a deadlock.
    Accepted(Run),
    /// A path, every continuation of which violates the formula.
    BadPrefix(Vec<Choice>),
}

struct Frame {
    cursor: Cursor,
    state: AutomatonState,
    /// The automaton's edge that the cursor goes round with.
    edge: u32,
    valuation: Valuation,
    /// How many edges of the graph a stubborn set has chosen, if it has.
    chosen: Option<NonZeroU32>,
}

impl Frame {
    #[inline]
    fn rewind(&mut self) {
        match self.chosen {
            Some(count) => self.cursor.rewind_among(count.get()),
            None => self.cursor.rewind_stuttering(),
        }
    }

    #[inline]
    fn chosen_count(&self) -> usize {
        self.chosen.map_or(0, |count| count.get() as usize)
    }
}

/// The first pair of a component that is still open.
struct Root {
    number: u32,
    /// Those of the edge into it.
    entry_marks: Marks,
    marks: Marks,
}

pub struct Couvreur {
    order: Order,
    numbers: IndexVec<AutomatonState, StateTable<u32>>,
    path: Vec<Frame>,
    open: Vec<Pair>,
    roots: Vec<Root>,
    last_examination: u64,
    pub reduction: Option<Reduction>,
    /// The chosen edges of the frames that have any, in the order of the path.
    choices: Vec<Choice>,
}

impl Couvreur {
    pub fn new(product: &Product, order: Order, reduction: Option<Reduction>) -> Self {
        let numbers = index_vec![StateTable::default(); product.automaton.states.len()];
        let (path, open, roots, choices) = Default::default();
        Self { order, numbers, path, open, roots, last_examination: 0, reduction, choices }
    }

    pub fn bytes(&self) -> usize {
        let stacks = size_of_val(&self.path[..]) + size_of_val(&self.open[..]) + size_of_val(&self.roots[..]);
        let reduction = size_of_val(&self.choices[..]) + self.reduction.as_ref().map_or(0, Reduction::bytes);
        stacks + reduction + self.numbers.iter().map(StateTable::bytes).sum::<usize>()
    }

    /// Goes on for about `budget` units of work.
    pub fn resume<S: Semantics>(
        &mut self,
        product: &Product,
        workshop: &mut Workshop,
        budget: u64,
        bytes_elsewhere: usize,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<Outcome>, Stop> {
        let deadline = session.work_done().saturating_add(budget);
        let mut outcome = if self.path.is_empty() {
            self.enter(Pair::INITIAL, 0, product, workshop, graph, session)?
        } else {
            None
        };
        while outcome.is_none() && session.work_done() < deadline && session.is_open(product.question.id) {
            graph.leave_room(bytes_elsewhere + self.bytes(), session)?;
            let pause = deadline.min(session.work_done() + WORK_BETWEEN_CHECKS);
            while outcome.is_none() && session.work_done() < pause {
                outcome = self.step(product, workshop, graph, session)?;
            }
        }
        Ok(outcome)
    }

    /// Follows the edges of the top pair until one leads to a new pair, or none is left.
    #[inline]
    fn step<S: Semantics>(
        &mut self,
        product: &Product,
        workshop: &mut Workshop,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<Outcome>, Stop> {
        let Some(frame) = self.path.last_mut() else { return Ok(Some(Outcome::Empty)) };
        let edges = &product.automaton.states[frame.state].edges;
        let edge = &edges[frame.edge as usize];
        let numbers = &self.numbers[edge.target];
        let chosen = &self.choices[self.choices.len() - frame.chosen_count()..];
        while let Some(marking) = match chosen {
            [] => graph.advance(&mut frame.cursor, session)?,
            _ => graph.advance_among(&mut frame.cursor, chosen),
        } {
            let number = numbers.get(marking);
            if number == UNVISITED {
                return self.enter(
                    Pair { marking, state: edge.target },
                    edge.marks,
                    product,
                    workshop,
                    graph,
                    session,
                );
            }
            if number != CLOSED {
                let mut marks = edge.marks;
                while let Some(merged) = self.roots.pop_if(|root| root.number > number) {
                    marks |= merged.marks | merged.entry_marks;
                }
                let Some(root) = self.roots.last_mut() else { continue };
                root.marks |= marks;
                if root.marks == product.automaton.all_marks {
                    let first = root.number as usize - 1;
                    let patience = (self.open.len() - first) as u64 * WORK_PER_PAIR_EXAMINED;
                    if product.fairness.is_empty() || session.work_done() > self.last_examination + patience {
                        return self.examine(first, product, graph, session);
                    }
                }
            }
        }
        let later =
            (frame.edge + 1..edges.len() as u32).find(|&at| edges[at as usize].guard.holds(frame.valuation));
        let Some(later) = later else { return self.leave(product, graph, session) };
        frame.edge = later;
        frame.rewind();
        session.work(1).map(|()| None)
    }

    #[inline]
    fn enter<S: Semantics>(
        &mut self,
        pair: Pair,
        entry_marks: Marks,
        product: &Product,
        workshop: &mut Workshop,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<Outcome>, Stop> {
        graph.evaluate(pair.marking, session)?;
        let valuation = product.valuation(pair, graph);
        let edges = &product.automaton.states[pair.state].edges;
        let Some(edge) = edges.iter().position(|edge| edge.guard.holds(valuation)) else {
            self.numbers[pair.state].set(pair.marking, CLOSED);
            return session.work(1).map(|()| None);
        };
        if product.is_final(&edges[edge]) {
            let is_goal = |pair: Pair, valuation| {
                product.automaton.edges(pair.state, valuation).any(|edge| product.is_final(edge))
            };
            let shortcut = product.shortcut(is_goal, graph, session)?;
            return Ok(Some(Outcome::BadPrefix(
                shortcut.map_or_else(|| self.way_to(None), |(choices, _)| choices),
            )));
        }
        let cursor = graph.cursor(pair.marking, self.order, session)?;
        let chosen = match &mut self.reduction {
            Some(reduction) => reduction.choose(
                (pair, valuation, &cursor),
                &mut self.choices,
                (product, workshop),
                graph,
                session,
            )?,
            None => None,
        };
        if chosen == Some(0) {
            self.numbers[pair.state].set(pair.marking, CLOSED);
            return Ok(None);
        }
        let chosen = chosen.and_then(NonZeroU32::new);
        let mut frame = Frame { cursor, state: pair.state, edge: edge as u32, valuation, chosen };
        frame.rewind();
        self.path.push(frame);
        self.open.push(pair);
        let number = u32::try_from(self.open.len())
            .ok()
            .filter(|&number| number != CLOSED)
            .ok_or(Stop::OutOfMemory)?;
        self.numbers[pair.state].set(pair.marking, number);
        self.roots.push(Root { number, entry_marks, marks: 0 });
        Ok(None)
    }

    /// Leaves the top pair, and closes its component if it was the first pair in it.
    #[inline]
    fn leave<S: Semantics>(
        &mut self,
        product: &Product,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<Outcome>, Stop> {
        let frame = self.path.pop();
        self.choices.truncate(self.choices.len() - frame.as_ref().map_or(0, Frame::chosen_count));
        let left = frame.map(|frame| Pair { marking: frame.cursor.state, state: frame.state });
        let Some(root) = self.roots.pop_if(|root| Some(self.open[root.number as usize - 1]) == left) else {
            return Ok(None);
        };
        let first = root.number as usize - 1;
        let is_candidate = root.marks == product.automaton.all_marks;
        let outcome = if is_candidate { self.examine(first, product, graph, session)? } else { None };
        self.open.drain(first..).for_each(|pair| self.numbers[pair.state].set(pair.marking, CLOSED));
        Ok(outcome)
    }

    /// Looks for a fair accepting cycle among the open pairs from `first` on.
    #[cold]
    fn examine<S: Semantics>(
        &mut self,
        first: usize,
        product: &Product,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<Outcome>, Stop> {
        let position = |pair: Pair| match self.numbers[pair.state].get(pair.marking) {
            CLOSED => None,
            number => (number as usize).checked_sub(first + 1),
        };
        let found =
            Component::new(&self.open[first..], position, product, graph, session)?.fair_cycle(session)?;
        self.last_examination = session.work_done();
        let Some((lead_in, mut cycle)) = found else { return Ok(None) };

        let steps_to: HashMap<_, _> = cycle.iter().map(|step| step.target).zip(1..).collect();
        let stem = match product.shortcut(|pair, _| steps_to.contains_key(&pair), graph, session)? {
            Some((stem, entry)) => {
                cycle.rotate_left(steps_to[&entry]);
                stem
            }
            None => {
                let within = lead_in.iter().filter_map(|step| step.choice);
                self.way_to(Some(self.open[first])).into_iter().chain(within).collect()
            }
        };
        Ok(Some(Outcome::Accepted(Run {
            stem,
            cycle: cycle.iter().filter_map(|step| step.choice).collect(),
        })))
    }

    /// The choices along the path, up to `end` if that is on it.
    fn way_to(&self, end: Option<Pair>) -> Vec<Choice> {
        let before = |frame: &&Frame| Some(Pair { marking: frame.cursor.state, state: frame.state }) != end;
        self.path.iter().take_while(before).filter_map(|frame| frame.cursor.choice()).collect()
    }
}
