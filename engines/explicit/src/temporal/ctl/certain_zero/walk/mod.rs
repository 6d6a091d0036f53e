//! Walks that look for a path to meet an until, and store only the markings where a nested search is needed.
//!
//! A walk takes back any step that leaves what must hold, and succeeds at a goal or, for a weak until, at a
//! deadlock, a repeated marking or a loop that pumps. Toward an `EF` it takes long strides, since nothing on
//! the way matters. It only ever finds an until true.

mod pilot;
mod pump;
mod step;
mod style;

use itertools::Itertools;
use petrace_contract::{Stop, Technique};
use petrace_model::{HashMap, TransitionId};

use super::{Checker, SMALLEST_SHARE, Shares};
use crate::temporal::ctl::formula::{Formula, Node, NodeId, Until};
use crate::temporal::ctl::illustration::{Ending, Shortcut};
use crate::temporal::run::Leg;
use crate::{Semantics, StateId, Undo};
use pilot::Pilot;
use pump::Pump;
use step::Progress;
use style::{Steering, Style};

/// The work of the shortest walks.
const SHORTEST: u64 = 256;
/// More than a walk ever takes for one step.
const BYTES_PER_STEP: usize = 128;
/// Copying or hashing the counts of this many places is about one unit of work.
const PLACES_PER_WORK: usize = 256;

pub struct Success {
    style: Style,
    steps: Vec<(TransitionId, u64)>,
}

struct Move<Label> {
    label: Label,
    times: u64,
    /// The stored state that the walk went on from, which under a symmetry is another marking of the orbit.
    landing: Option<StateId>,
}

/// A step between two stored states.
struct Pinned {
    source: StateId,
    target: StateId,
    /// Whether the target has yet to be shown to hold.
    is_doubtful: bool,
}

struct Walk<Label> {
    node: NodeId,
    until: Until,
    /// The temporal subformulas of what must hold, operands first.
    nested: Vec<NodeId>,
    start: StateId,
    style: Style,
    pilot: Pilot<Label>,
    deadline: u64,
    moves: Vec<Move<Label>>,
    pinned: Vec<Pinned>,
    /// Whether the current marking has yet to be shown to hold.
    is_doubtful: bool,
    /// When a nested search for the goal is next due.
    next_sample: u64,
    undo: Undo,
}

impl<S: Semantics> Checker<'_, '_, '_, S> {
    /// Whether the last walk that succeeded for the node does from here too.
    pub(super) fn replay(
        &mut self,
        node: NodeId,
        until: Until,
        start: StateId,
        deadline: u64,
    ) -> Result<bool, Stop> {
        let Some(success) = self.tools.successes.get(&node) else { return Ok(false) };
        let style = Style { steering: Steering::Replay, length: u64::MAX, ..success.style };
        Ok(self.may_set_out(until, start, deadline)? && self.walk(node, until, start, style, deadline)?)
    }

    /// Whether some walk succeeds before the deadline.
    pub(super) fn walks(
        &mut self,
        node: NodeId,
        until: Until,
        start: StateId,
        deadline: u64,
    ) -> Result<bool, Stop> {
        if !self.may_set_out(until, start, deadline)? {
            return Ok(false);
        }
        while !self.is_late(deadline)? {
            let tools = &mut *self.tools;
            let drawn = Style::draw(until.weak, self.graph.game().is_some(), &mut tools.random);
            let proven = tools.successes.get(&node).filter(|_| tools.random.bool());
            let style = proven.map_or(drawn, |success| success.style);
            if self.walk(node, until, start, style, deadline)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the start holds, and is not known to be a goal itself.
    fn may_set_out(&mut self, until: Until, start: StateId, deadline: u64) -> Result<bool, Stop> {
        let shares = &mut Shares { deadline, parts: 2, in_doubt: false };
        Ok(self.peek(until.goal, start)? != Some(true)
            && self.check(until.hold, start, shares)? == Some(true))
    }

    fn walk(
        &mut self,
        node: NodeId,
        until: Until,
        start: StateId,
        style: Style,
        deadline: u64,
    ) -> Result<bool, Stop> {
        let is_temporal =
            |&node: &NodeId| matches!(self.formulas.nodes[node], Node::Next(_) | Node::Until(_));
        let nested = self.formulas.below(until.hold).into_iter().filter(is_temporal).collect();
        let (pilot, (moves, pinned, undo)) = (self.pilot(node, until, style), Default::default());
        let mut walk = Walk {
            node,
            until,
            nested,
            start,
            style,
            pilot,
            deadline,
            moves,
            pinned,
            is_doubtful: false,
            next_sample: 0,
            undo,
        };
        let Some(ending) = self.wander(&mut walk)? else { return Ok(false) };
        if !self.confirm(&walk)? {
            return Ok(false);
        }
        self.session.note_technique(Technique::RandomWalk);
        if self.session.settings.wants_traces && self.tools.shortcuts.has_room() {
            let mut legs = Vec::new();
            self.retrace(&walk, walk.moves.len(), |semantics, each| {
                Leg::new(semantics, &each.label, each.times).map(|leg| legs.push(leg))
            })?;
            self.tools.shortcuts.insert(node, start, Shortcut { legs, ending });
        }
        self.note_path(node, start, walk.pinned.iter().map(|pinned| pinned.source));
        if style.steering != Steering::Replay {
            let semantics = self.graph.semantics();
            let steps = walk.moves.iter().map(|each| (semantics.transition(&each.label), each.times));
            let merge = |one: (_, u64), next: (_, u64)| {
                if one.0 == next.0 { Ok((one.0, one.1.saturating_add(next.1))) } else { Err((one, next)) }
            };
            self.tools.successes.insert(node, Success { style, steps: steps.coalesce(merge).collect() });
        }
        Ok(true)
    }

    /// How the path ends, if one is found. Its doubtful markings are yet to be confirmed.
    fn wander(&mut self, walk: &mut Walk<S::Label>) -> Result<Option<Ending>, Stop> {
        let upkeep = self.graph.game().map_or(0, |game| game.marking().len() / PLACES_PER_WORK) as u64;
        self.session.work(16 + 4 * upkeep)?;
        let now = self.session.work_done();
        // Some of the work is left for the marking at the end.
        let latest = now + walk.deadline.saturating_sub(now) / 4 * 3;
        let end = now.saturating_add(walk.style.length.saturating_mul(SHORTEST + 32 * upkeep)).min(latest);
        let most_moves = self.session.settings.memory / 8 / BYTES_PER_STEP;
        let (mut visits, mut scratch, mut pump) = (HashMap::default(), Vec::new(), None);
        self.graph.leave_from(walk.start);
        loop {
            if walk.until.weak {
                self.session.work(1 + upkeep / 2)?;
                if let Some(earlier) =
                    visits.insert(self.graph.semantics().fingerprint(&mut scratch)?, walk.moves.len())
                {
                    return self.close_cycle(walk, earlier);
                } else if walk.style.pumps
                    && let Some(pumps) = self.follow_pump(walk, &mut pump)?
                {
                    return Ok(pumps.then_some(Ending::Open));
                }
            }
            if !walk.moves.is_empty() && self.is_late(end)? || walk.moves.len() > most_moves {
                break;
            }
            match self.step(walk)? {
                Progress::Moved => {}
                Progress::Arrived(ending) => return Ok(Some(ending)),
                Progress::Stuck => break,
                Progress::Lost => return Ok(None),
            }
        }
        if walk.until.weak && self.graph.semantics().random_enabled(&mut self.tools.random)?.is_none() {
            return Ok(Some(Ending::Open));
        } else if self.glance(walk.until.goal)? == Some(false) {
            return Ok(None);
        }
        let state = self.graph.store_current(self.session)?;
        let is_goal = self.nested_check(walk, walk.until.goal, state)? == Some(true);
        Ok(is_goal.then_some(Ending::Goal(state)))
    }

    /// The marking has the fingerprint of an earlier one, and is compared with it exactly.
    fn close_cycle(&mut self, walk: &Walk<S::Label>, earlier: usize) -> Result<Option<Ending>, Stop> {
        let last = self.graph.store_current(self.session)?;
        self.retrace(walk, earlier, |_, _| Ok(()))?;
        Ok((self.graph.store_current(self.session)? == last).then_some(Ending::Cycle(earlier)))
    }

    /// Once the marking covers an earlier one: whether the loop between them pumps within what must hold.
    fn follow_pump(&mut self, walk: &Walk<S::Label>, pump: &mut Option<Pump>) -> Result<Option<bool>, Stop> {
        let Some(game) = self.graph.game() else { return Ok(None) };
        let transitions = walk.moves.iter().map(|each| self.graph.transition(&each.label));
        if let (Some(pump), Some(last)) = (pump.as_mut(), transitions.clone().next_back())
            && pump.covers_after(game, last)
        {
            let condition = |node: NodeId| match self.formulas.nodes[node] {
                Node::Proposition(proposition) => Some((node, self.graph.condition(proposition))),
                _ => None,
            };
            let conditions =
                self.formulas.below(walk.until.hold).into_iter().filter_map(condition).collect_vec();
            let rays = pump.rays(game, transitions.skip(pump.position), &conditions);
            let pumps = rays.is_some_and(|rays| rays.keep(walk.until.hold, self.formulas));
            let work = game.marking().len() + (walk.moves.len() - pump.position) * (2 + 4 * conditions.len());
            if pumps {
                self.session.note_technique(Technique::Coverability);
            }
            return self.session.work(work as u64).map(|()| Some(pumps));
        }
        if pump.as_ref().is_none_or(|pump| walk.moves.len() > 2 * pump.position + 4) {
            *pump = Some(Pump::new(game, walk.moves.len()));
        }
        Ok(None)
    }

    /// Shows the doubtful markings to hold, from the last to the first, so that each can inherit from the next.
    fn confirm(&mut self, walk: &Walk<S::Label>) -> Result<bool, Stop> {
        for &Pinned { source, target, is_doubtful } in walk.pinned.iter().rev().filter(|_| walk.style.defers)
        {
            if is_doubtful && self.nested_check(walk, walk.until.hold, target)? != Some(true) {
                return Ok(false);
            }
            self.inherit(&walk.nested, source, target)?;
        }
        Ok(true)
    }

    fn nested_check(
        &mut self,
        walk: &Walk<S::Label>,
        formula: Formula,
        state: StateId,
    ) -> Result<Option<bool>, Stop> {
        let allowance = walk.style.patience.saturating_mul(
            4 * SMALLEST_SHARE + self.graph.game().map_or(0, |game| 2 * game.enabled().len() as u64),
        );
        let deadline = self.session.work_done().saturating_add(allowance).min(walk.deadline);
        self.session.work(2)?;
        self.check(formula, state, &mut Shares { deadline, parts: 1, in_doubt: false })
    }

    /// Makes the first moves again, and shows each to `before` first.
    fn retrace(
        &mut self,
        walk: &Walk<S::Label>,
        count: usize,
        mut before: impl FnMut(&mut S, &Move<S::Label>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.graph.leave_from(walk.start);
        let mut undo = Undo::new();
        for each in &walk.moves[..count] {
            before(self.graph.semantics(), each)?;
            match each.landing {
                Some(state) => _ = self.graph.leave_from(state),
                None => _ = self.graph.semantics().fire_tentatively(&each.label, each.times, &mut undo)?,
            }
        }
        self.session.work(count as u64)
    }
}
