//! The loop of a search.

use std::cmp::Reverse;

use petrace_contract::{Session, Stop, Task};
use petrace_model::{HashMap, Query, QueryKind};

use super::Search;
use super::census::Census;
use super::frontier::{Frontier, Order};
use super::parents::Parents;
use crate::agenda::{Kind, TargetId};
use crate::{Semantics, StateId, StateSpace};

const STATES_BETWEEN_REPORTS: usize = 1 << 18;

pub(super) struct Round<'a, S: Semantics> {
    pub search: &'a mut Search,
    pub space: &'a mut StateSpace<S>,
    pub task: &'a Task,
    pub census: Census,
    /// The state from which each was found; `None` where no question needs a witness.
    pub parents: Option<Parents>,
    /// For each maximum pursued, the best value and a state that has it.
    pub records: Vec<(TargetId, i128, StateId)>,
    /// The groups touched in this round, by the state that did.
    pub touched: HashMap<StateId, Vec<TargetId>>,
    may_prune: bool,
    /// The target that a best-first search heads for, and how many came before it.
    focus: (Option<TargetId>, u32),
}

/// Whether an open question is about the state space as a whole.
pub fn needs_every_state(task: &Task, session: &Session) -> bool {
    let mut open = task.questions.iter().filter(|question| session.is_open(question.id));
    open.any(|question| matches!(question.query.kind(), QueryKind::Count | QueryKind::Bounded))
}

impl<'a, S: Semantics> Round<'a, S> {
    pub fn new(
        search: &'a mut Search,
        space: &'a mut StateSpace<S>,
        task: &'a Task,
        session: &Session,
    ) -> Self {
        let only_counts =
            task.questions.iter().all(|question| matches!(question.query, Query::Count(_) | Query::Bounded));
        search.pruning.iter_mut().for_each(|pruning| pruning.start_round());
        Self {
            census: Census::new(task.net.transition_count(), search.has_orbits),
            parents: (!only_counts).then(|| Parents::new(search.order)),
            records: search.agenda.maxima.iter().map(|&id| (id, i128::MIN, StateId::INITIAL)).collect(),
            touched: HashMap::default(),
            may_prune: !needs_every_state(task, session),
            focus: (None, 0),
            search,
            space,
            task,
        }
    }

    /// Searches until the space is exhausted, nothing is left to find, or `budget` work is done.
    pub fn explore(mut self, session: &mut Session, budget: u64) -> Result<(), Stop> {
        let ending = self.expand_all(session, session.work_done().saturating_add(budget));
        self.report_tours(session)?;
        if ending == Ok(true) {
            self.conclude(session)?
        } else {
            self.report_records(session, |_| true)?
        }
        ending.map(|_| ())
    }

    /// Returns whether it has exhausted the space.
    fn expand_all(&mut self, session: &mut Session, deadline: u64) -> Result<bool, Stop> {
        // Where every state is needed and no witness, the order that takes no memory is the best.
        let mut frontier =
            Frontier::new(if self.parents.is_some() { self.search.order } else { Order::Breadth });
        let mut edges = Vec::new();
        let mut revision = None;
        let mut next_report = 1 << 10;
        while let Some(state) = frontier.pop() {
            let reached = self.inspect(state, session)?;
            if reached || revision != Some(session.revision()) {
                self.catch_up(session)?;
                revision = Some(session.revision());
                if self.may_prune && self.focus.0.is_none() {
                    return Ok(false);
                }
            }
            let known = self.space.state_count();
            let Search { agenda, pruning, random, .. } = &mut *self.search;
            match pruning.as_mut().filter(|_| self.may_prune) {
                Some(pruning) => {
                    let choose =
                        |semantics: &mut S, labels: &mut _| pruning.choose(semantics, agenda, labels);
                    self.space.chosen_successors(state, choose, &mut edges, session)?;
                    if pruning.objects(state, &edges) {
                        self.space.successors(state, &mut edges, session)?;
                    }
                    pruning.account(session)?;
                }
                None => self.space.successors(state, &mut edges, session)?,
            }
            self.census.count(self.space.visit(state), &edges);

            let count = self.space.state_count();
            let aim = self.focus.0.and_then(|target| agenda.targets[target].aim);
            frontier.extend(known..count, random, |state| {
                session.work(2)?;
                let distance = aim.map_or(Ok(0), |aim| aim.distance(self.space.visit(state)))?;
                Ok((self.focus.1, Reverse(distance.clamp(i64::MIN.into(), i64::MAX.into()) as i64)))
            })?;
            if let Some(parents) = &mut self.parents {
                parents.adopt(count, state);
                self.space.set_bytes_elsewhere(parents.bytes() + frontier.bytes());
            }
            if count >= next_report {
                next_report = count + count.min(STATES_BETWEEN_REPORTS);
                self.report_records(session, |_| true)?;
                if count >= STATES_BETWEEN_REPORTS {
                    session.progress(format!("{count} markings"));
                }
            }
            if session.work_done() > deadline {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Notes what the state reaches. Returns whether that may have settled a target.
    #[inline]
    fn inspect(&mut self, state: StateId, session: &mut Session) -> Result<bool, Stop> {
        let mut reached = false;
        for (id, best, best_state) in &mut self.records {
            let target = &self.search.agenda.targets[*id];
            let value = target.value(self.space.visit(state));
            if value > *best && !target.done {
                (*best, *best_state) = (value, state);
                reached |= session.at_most(target.question) == Some(value);
            }
        }
        while let Some(id) = self.search.agenda.next_reached(self.space.visit(state))? {
            reached = true;
            let target = &self.search.agenda.targets[id];
            if let Kind::Goal { verdict, .. } = target.kind {
                self.report_goal(target.question, verdict, state, session)?;
            } else {
                self.touched.entry(state).or_default().push(id);
                if self.search.agenda.is_all_touched(target.question) {
                    self.report_tours(session)?;
                }
            }
        }
        Ok(reached)
    }

    /// Takes in that targets are done, or that other engines have news.
    fn catch_up(&mut self, session: &mut Session) -> Result<(), Stop> {
        self.report_records(session, |is_proved_most| is_proved_most)?;
        let agenda = &mut self.search.agenda;
        agenda.tidy(self.space.semantics_mut(), session);
        self.records.retain(|&(id, ..)| !agenda.targets[id].done);
        self.may_prune = !needs_every_state(self.task, session);
        if self.focus.0.is_none_or(|target| agenda.targets[target].done) {
            self.focus = (agenda.remaining().next(), self.focus.1 + 1);
        }
        Ok(())
    }
}
