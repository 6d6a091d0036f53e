//! The searches for a path that meets an until.

use petrace_contract::Stop;

use super::tools::Target;
use super::{Approach, Checker, Shares, Value};
use crate::temporal::compass::Course;
use crate::temporal::ctl::formula::{NodeId, Until};
use crate::temporal::graph::Cursor;
use crate::{Semantics, StateId};

/// Most nested searches end within this many steps, and are not worth a plan.
const STEPS_BEFORE_PLANNING: u32 = 2;

impl<S: Semantics> Checker<'_, '_, '_, S> {
    /// Gives a state the value that its own operands allow. It is open if its successors have to decide.
    #[inline]
    pub(super) fn visit(
        &mut self,
        node: NodeId,
        until: Until,
        state: StateId,
        shares: &mut Shares,
    ) -> Result<Value, Stop> {
        let value = match self.check(until.goal, state, shares)? {
            Some(true) => Value::True,
            goal => match (goal, self.check(until.hold, state, shares)?) {
                (_, Some(true)) => Value::Open,
                (Some(false), Some(false)) => Value::False,
                _ => Value::Doubtful,
            },
        };
        self.assignment.values[node].set(state, value);
        match value {
            Value::Open => self.open.push(state),
            Value::Doubtful => self.doubtful.push(state),
            _ => {}
        }
        Ok(value)
    }

    /// Settles the open states from `first` on, and forgets the doubtful ones from `first_doubtful` on.
    pub(super) fn conclude(
        &mut self,
        node: NodeId,
        (first, first_doubtful): (usize, usize),
        verdict: Option<bool>,
    ) {
        let values = &mut self.assignment.values[node];
        let value = verdict.map_or(Value::Unvisited, Value::from);
        self.open.drain(first..).for_each(|state| values.set(state, value));
        self.doubtful.drain(first_doubtful..).for_each(|state| values.set(state, Value::Unvisited));
    }

    /// Finds components by the path-based algorithm: an open state's link is its own position.
    pub(super) fn depth_first(
        &mut self,
        node: NodeId,
        until: Until,
        start: StateId,
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        let depth = self.formulas.depths[node].untils;
        let (path_base, roots_base) = (self.path.len(), self.roots.len());
        let bases = (self.open.len(), self.doubtful.len());
        let mut course = None;
        let mut next = Some(start);
        let verdict = loop {
            match next.map(|state| (state, self.assignment.values[node].get(state))) {
                Some((_, Value::True)) => break Some(true),
                Some((_, Value::Open)) if until.weak => break Some(true),
                Some((state, Value::Open)) => {
                    let position = self.assignment.links[depth].get(state);
                    while self.roots.pop_if(|root| *root > position).is_some() {}
                }
                Some((_, Value::False | Value::Doubtful)) => {}
                Some((state, Value::Unvisited)) => {
                    let value = self.visit(node, until, state, shares)?;
                    if value == Value::True {
                        break Some(true);
                    }
                    if value == Value::Open {
                        let mut cursor = self.graph.cursor(state, self.tactic.order, self.session)?;
                        if !until.weak {
                            self.steer(&mut cursor, until, &mut course)?;
                        } else if cursor.is_at_deadlock() {
                            break Some(true);
                        }
                        let position = u32::try_from(self.open.len() - 1).map_err(|_| Stop::OutOfMemory)?;
                        self.assignment.links[depth].set(state, position);
                        self.roots.push(position);
                        self.path.push(cursor);
                    }
                    if self.path.len() > path_base && self.is_late(shares.deadline)? {
                        break None;
                    }
                }
                None => {
                    self.backtrack(node, shares.in_doubt);
                    self.cut_dead_end(node, path_base)?;
                }
            }
            let Some(cursor) = self.path[path_base..].last_mut() else {
                break (!shares.in_doubt).then_some(false);
            };
            next = self.graph.advance(cursor, self.session)?;
        };
        self.path.truncate(path_base);
        self.roots.truncate(roots_base);
        // Every open state leads to the top of the path.
        self.conclude(node, bases, verdict);
        Ok(verdict)
    }

    /// Points a fresh cursor toward the goal, if the search is guided.
    #[inline]
    fn steer(&mut self, cursor: &mut Cursor, until: Until, course: &mut Option<Course>) -> Result<(), Stop> {
        if self.tactic.approach == Approach::Guided && course.is_none() {
            let aim = self.tools.aim(Target::Sketch(until.goal), self.formulas, self.graph);
            *course = aim.map(|aim| Course::new(aim, STEPS_BEFORE_PLANNING));
        }
        let Some(course) = course else { return Ok(()) };
        self.graph.aim(cursor, |semantics| self.tools.compass.steer(course, semantics, self.session))
    }

    /// A search that has to back up may have been in a dead end for long: the outlook from there can tell.
    #[inline]
    fn cut_dead_end(&mut self, node: NodeId, path_base: usize) -> Result<(), Stop> {
        if let Some(&top) = self.path[path_base..].last().filter(|top| top.has_edges_left())
            && self.is_dead_end(node, top.state)?
        {
            self.path.last_mut().into_iter().for_each(Cursor::skip_rest);
        }
        Ok(())
    }

    /// Leaves the top of the path, and closes its component if it was the first state in it.
    #[inline]
    fn backtrack(&mut self, node: NodeId, in_doubt: bool) {
        let left = self.path.pop().map(|cursor| cursor.state);
        if let Some(root) = self.roots.pop_if(|root| Some(self.open[*root as usize]) == left) {
            if in_doubt {
                self.doubtful.extend(&self.open[root as usize..]);
            }
            let value = if in_doubt { Value::Doubtful } else { Value::False };
            self.open.drain(root as usize..).for_each(|state| self.assignment.values[node].set(state, value));
        }
    }

    /// For a strong until. The open states are the queue, and each links to the one that it was reached from.
    pub(super) fn breadth_first(
        &mut self,
        node: NodeId,
        until: Until,
        start: StateId,
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        let depth = self.formulas.depths[node].untils;
        let bases @ (first, _) = (self.open.len(), self.doubtful.len());
        let mut found = self.visit(node, until, start, shares)? == Value::True;
        let mut position = first;
        'search: while let Some(&state) = self.open.get(position) {
            let link = u32::try_from(position).map_err(|_| Stop::OutOfMemory)?;
            let mut cursor = self.graph.cursor(state, self.tactic.order, self.session)?;
            while let Some(target) = self.graph.advance(&mut cursor, self.session)? {
                let mut value = self.assignment.values[node].get(target);
                if value == Value::Unvisited {
                    if self.is_late(shares.deadline)? {
                        shares.in_doubt = true;
                        break 'search;
                    }
                    value = self.visit(node, until, target, shares)?;
                    self.assignment.links[depth].set(target, link);
                }
                if value == Value::True {
                    found = true;
                    break 'search;
                }
            }
            position += 1;
        }
        let parent =
            |&at: &usize| (at > first).then(|| self.assignment.links[depth].get(self.open[at]) as usize);
        let last = (found && position < self.open.len()).then_some(position);
        let path: Vec<_> = std::iter::successors(last, parent).map(|at| self.open[at]).collect();
        let exhausted = (!found && !shares.in_doubt).then_some(false);
        self.conclude(node, bases, exhausted);
        path.into_iter().for_each(|state| self.assignment.values[node].set(state, Value::True));
        Ok(if found { Some(true) } else { exhausted })
    }
}
