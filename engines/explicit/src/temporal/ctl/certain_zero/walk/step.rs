//! One step of a walk, and what it tells about the nested formulas.

use petrace_contract::Stop;

use super::{Move, Pinned, Walk};
use crate::temporal::ctl::certain_zero::{Checker, Value};
use crate::temporal::ctl::formula::{Node, NodeId};
use crate::temporal::ctl::illustration::Ending;
use crate::{Semantics, StateId};

/// The steps that are tried once the style's retries are used up.
const LAST_ATTEMPTS: u32 = 6;

pub enum Progress {
    Moved,
    Arrived(Ending),
    Stuck,
    /// A count overflowed, and the semantics stands elsewhere.
    Lost,
}

impl<S: Semantics> Checker<'_, '_, '_, S> {
    pub(super) fn step(&mut self, walk: &mut Walk<S::Label>) -> Result<Progress, Stop> {
        for attempt in 0..walk.style.retries + LAST_ATTEMPTS {
            let Some((label, most)) = self.choose(&mut walk.pilot, attempt > 0)? else { break };
            let most = if walk.until.is_reachability() { most } else { 1 };
            let semantics = self.graph.semantics();
            let times = match semantics.fire_tentatively(&label, most, &mut walk.undo) {
                Err(Stop::Overflow) => {
                    semantics.restart();
                    return Ok(Progress::Lost);
                }
                fired => fired?,
            };
            self.session.work(2 + walk.undo.len() as u64 / 4)?;
            let mut made = Move { label, times, landing: None };
            if let Some(progress) = self.judge(walk, &mut made, attempt < walk.style.retries)? {
                walk.pilot.moved(self.graph.transition(&made.label), times);
                walk.moves.push(made);
                return Ok(progress);
            }
        }
        Ok(Progress::Stuck)
    }

    /// Keeps the move just tried, or takes it back. A choosy walk keeps only what needs no nested search.
    fn judge(
        &mut self,
        walk: &mut Walk<S::Label>,
        made: &mut Move<S::Label>,
        is_choosy: bool,
    ) -> Result<Option<Progress>, Stop> {
        let goal = self.glance(walk.until.goal)?;
        let hold = if goal == Some(true) { goal } else { self.glance(walk.until.hold)? };
        let is_due =
            walk.pilot.has_arrived(self.graph.semantics())? || self.session.work_done() >= walk.next_sample;
        let samples = goal.is_none() && is_due;
        let is_worth_a_look = samples
            || goal == Some(true)
            || hold.unwrap_or(!is_choosy) && walk.pilot.approves(self.graph.semantics(), !is_choosy)?;
        if !is_worth_a_look {
            self.graph.semantics().take_back(&walk.undo);
            return Ok(None);
        } else if goal != Some(true) && hold.is_some() && !samples && !walk.is_doubtful {
            return Ok(Some(Progress::Moved));
        }

        let (source, target) = self.pin(walk, made)?;
        let mut ending = (goal == Some(true)).then_some(Ending::Goal(target));
        let known = self.assignment.known(walk.node, target);
        if samples && known.is_none() {
            let before = self.session.work_done();
            ending = (self.nested_check(walk, walk.until.goal, target)? == Some(true))
                .then_some(Ending::Goal(target));
            let now = self.session.work_done();
            walk.next_sample = now.saturating_add((now - before).saturating_mul(walk.style.thrift));
        }
        let ending = ending.or((known == Some(true)).then_some(Ending::Joins(target)));
        let hold = match hold {
            _ if ending.is_some() => Some(true),
            _ if known.is_some() => known,
            None if !walk.style.defers => {
                self.inherit(&walk.nested, source, target)?;
                Some(self.nested_check(walk, walk.until.hold, target)? == Some(true))
            }
            hold => hold,
        };
        if hold == Some(false) {
            self.graph.leave_from(source);
            walk.moves.last_mut().into_iter().for_each(|last| last.landing = Some(source));
            walk.pilot.jumped();
            return Ok(None);
        }
        self.graph.leave_from(target);
        (made.landing, walk.is_doubtful) = (Some(target), hold.is_none());
        walk.pinned.push(Pinned { source, target, is_doubtful: walk.is_doubtful });
        Ok(Some(ending.map_or(Progress::Moved, Progress::Arrived)))
    }

    /// Stores both ends of the move just tried, with what is seen of the nested formulas at its target.
    fn pin(&mut self, walk: &mut Walk<S::Label>, made: &Move<S::Label>) -> Result<(StateId, StateId), Stop> {
        let source = match walk.moves.last().map_or(Some(walk.start), |last| last.landing) {
            Some(source) => source,
            None => {
                self.graph.semantics().take_back(&walk.undo);
                let source = self.graph.store_current(self.session)?;
                self.graph.semantics().fire_tentatively(&made.label, made.times, &mut walk.undo)?;
                source
            }
        };
        let target = self.graph.store_current(self.session)?;
        for &node in &walk.nested {
            if let Some(value) = self.glance(node.into())? {
                self.assignment.values[node].set(target, Value::from(value));
            }
        }
        Ok((source, target))
    }

    /// What one edge shows: a path from its target is one from its source, if that holds; and so where the
    /// source has none, neither has the target.
    pub(super) fn inherit(&mut self, nodes: &[NodeId], source: StateId, target: StateId) -> Result<(), Stop> {
        for &node in nodes {
            match self.formulas.nodes[node] {
                Node::Next(inner) if self.peek(inner, target)? == Some(true) => {
                    self.assignment.values[node].set(source, Value::True);
                }
                Node::Until(until) => {
                    let (state, value) = match [source, target].map(|end| self.assignment.known(node, end)) {
                        [None, Some(true)] => (source, Value::True),
                        [Some(false), None] => (target, Value::False),
                        _ => continue,
                    };
                    if self.peek(until.hold, source)? == Some(true) {
                        self.assignment.values[node].set(state, value);
                    }
                }
                _ => {}
            }
        }
        self.session.work(nodes.len() as u64 / 2)
    }
}
