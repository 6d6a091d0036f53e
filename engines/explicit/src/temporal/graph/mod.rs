//! The reachability graph with its edges and propositions remembered, so that many formulas can share it.
//!
//! Everything is found on demand. Even the edges of one state are followed a few at a time, unless most of
//! the states stored so far came to be needed: a depth-first search of a huge net never looks at the rest.

mod chosen;
mod cursor;
mod excursions;

use index_vec::IndexVec;
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, TransitionId};
use petrace_toolbox::huge_pages;

use super::order::Order;
use super::propositions::{PropositionId, Propositions};
use crate::{ConditionId, Edge, Semantics, StateId, StateSpace};
pub use cursor::{Choice, Cursor};

/// The target of an edge that has not been followed.
const UNKNOWN: StateId = StateId::from_raw_unchecked(u32::MAX);
/// What a record has instead of the start of its row: at first, and once its propositions are known.
const UNSEEN: u32 = 0;
const EVALUATED: u32 = 1;
/// A record is the start of a row, the state's degree, and then a bit for each proposition.
const HEADER: usize = 2;
/// Following this many remembered edges is about one unit of work.
const EDGES_PER_WORK: u32 = 4;

pub struct Graph<S: Semantics> {
    space: StateSpace<S>,
    conditions: IndexVec<PropositionId, Condition>,
    /// Sorted.
    watched: Vec<(PropositionId, ConditionId)>,
    records: Vec<u32>,
    record_length: usize,
    /// The targets of each state's edges. A deadlock's row holds the deadlock itself.
    rows: Vec<StateId>,
    evaluated_count: usize,
    row_count: usize,
    unknown_targets: usize,
    bytes_elsewhere: usize,
    /// The labels that `listed` enables.
    labels: Vec<S::Label>,
    listed: Option<StateId>,
    chosen: Vec<usize>,
    edges: Vec<Edge<S::Label>>,
}

impl<S: Semantics> Graph<S> {
    pub fn new(semantics: S, propositions: Propositions, session: &Session) -> Result<Self, Stop> {
        let mut graph = Self::empty(StateSpace::new(semantics, session)?, propositions.into_conditions());
        graph.watch_only(graph.conditions.indices());
        Ok(graph)
    }

    fn empty(space: StateSpace<S>, conditions: IndexVec<PropositionId, Condition>) -> Self {
        let record_length = HEADER + conditions.len().div_ceil(u32::BITS as usize);
        Self {
            space,
            conditions,
            watched: Vec::new(),
            records: vec![UNSEEN; record_length],
            record_length,
            rows: vec![UNKNOWN; EVALUATED as usize + 1],
            evaluated_count: 0,
            row_count: 0,
            unknown_targets: 0,
            bytes_elsewhere: 0,
            labels: Vec::new(),
            listed: None,
            chosen: Vec::new(),
            edges: Vec::new(),
        }
    }

    /// Forgets every state but the initial one.
    pub fn cleared(self) -> Result<Self, Stop> {
        Ok(Self { watched: self.watched, ..Self::empty(self.space.cleared()?, self.conditions) })
    }

    /// Stops evaluating all other propositions, which must never be asked for again.
    pub fn watch_only(&mut self, propositions: impl IntoIterator<Item = PropositionId>) {
        let semantics = self.space.semantics_mut();
        semantics.unwatch_all();
        self.watched =
            propositions.into_iter().map(|each| (each, semantics.watch(&self.conditions[each]))).collect();
        self.watched.sort_unstable();
    }

    /// The semantics, to be moved at will.
    pub fn semantics(&mut self) -> &mut S {
        self.space.semantics_mut()
    }

    pub fn condition(&self, proposition: PropositionId) -> &Condition {
        &self.conditions[proposition]
    }

    pub fn state_count(&self) -> usize {
        self.space.state_count()
    }

    /// Whether every edge of every reachable state is known.
    pub fn is_complete(&self) -> bool {
        self.unknown_targets == 0 && self.row_count == self.state_count()
    }

    /// Says how much memory the procedure's own tables take, and fails if that is too much.
    pub fn leave_room(&mut self, bytes: usize, session: &Session) -> Result<(), Stop> {
        self.bytes_elsewhere = bytes;
        let beside_store = bytes + size_of_val(&self.records[..]) + size_of_val(&self.rows[..]);
        self.space.set_bytes_elsewhere(beside_store);
        if beside_store + self.space.bytes() > session.settings.memory {
            Err(Stop::OutOfMemory)
        } else {
            Ok(())
        }
    }

    #[inline]
    fn record(&self, state: StateId) -> usize {
        state.index() * self.record_length
    }

    #[inline]
    pub fn holds(
        &mut self,
        state: StateId,
        proposition: PropositionId,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        self.evaluate(state, session)?;
        Ok(self.is_known_to_hold(state, proposition))
    }

    #[inline]
    pub fn is_evaluated(&self, state: StateId) -> bool {
        self.records[self.record(state)] != UNSEEN
    }

    #[inline]
    pub fn is_known_to_hold(&self, state: StateId, proposition: PropositionId) -> bool {
        let word = self.records[self.record(state) + HEADER + (proposition.raw() / u32::BITS) as usize];
        word >> (proposition.raw() % u32::BITS) & 1 == 1
    }

    /// Finds which propositions hold at the state.
    #[inline]
    pub fn evaluate(&mut self, state: StateId, session: &mut Session) -> Result<(), Stop> {
        if self.is_evaluated(state) { Ok(()) } else { self.evaluate_afresh(state, session) }
    }

    fn evaluate_afresh(&mut self, state: StateId, session: &mut Session) -> Result<(), Stop> {
        let start = self.record(state);
        let record = &mut self.records[start..start + self.record_length];
        let semantics = self.space.visit(state);
        for &(proposition, condition) in &self.watched {
            let bit = u32::from(semantics.holds(condition)?) << (proposition.raw() % u32::BITS);
            record[HEADER + (proposition.raw() / u32::BITS) as usize] |= bit;
        }
        record[0] = EVALUATED;
        self.evaluated_count += 1;
        session.work(4 + self.watched.len() as u64 / 16)
    }

    /// A cursor before the state's first edge.
    #[inline]
    pub fn cursor(&mut self, state: StateId, order: Order, session: &mut Session) -> Result<Cursor, Stop> {
        let record = self.record(state);
        if self.records[record] <= EVALUATED {
            self.add_row(state, session)?;
        }
        let (row, degree) = (self.records[record], self.records[record + 1]);
        session.work(u64::from(1 + degree / EDGES_PER_WORK))?;
        let (position, stride) = order.start_and_stride(state, degree);
        Ok(Cursor { state, row, degree, position, stride, left: degree })
    }

    /// The target of the cursor's next edge.
    #[inline]
    pub fn advance(&mut self, cursor: &mut Cursor, session: &mut Session) -> Result<Option<StateId>, Stop> {
        let Some(left) = cursor.left.checked_sub(1) else { return Ok(None) };
        let before = *cursor;
        cursor.left = left;
        let slot = cursor.row as usize + cursor.step();
        if self.rows[slot] == UNKNOWN {
            let speculative = (2 * self.evaluated_count).saturating_sub(self.state_count());
            self.follow_edges(before, speculative.max(1), session)?;
        }
        Ok(Some(self.rows[slot]))
    }

    /// Makes a fresh cursor start with the label that `choose` picks at its state, if it picks one.
    pub fn aim(
        &mut self,
        cursor: &mut Cursor,
        choose: impl FnOnce(&mut S) -> Result<Option<S::Label>, Stop>,
    ) -> Result<(), Stop> {
        let Some(chosen) = choose(self.space.visit(cursor.state))? else { return Ok(()) };
        self.list_labels(cursor.state)?;
        if let Some(position) = self.labels.iter().position(|label| *label == chosen) {
            cursor.position = (position as u32 + cursor.degree - cursor.stride) % cursor.degree;
        }
        Ok(())
    }

    /// Follows all the state's edges.
    pub fn expand(&mut self, state: StateId, session: &mut Session) -> Result<(), Stop> {
        let cursor = self.cursor(state, Order::FORWARD, session)?;
        if self.targets(state).contains(&UNKNOWN) {
            self.follow_edges(cursor, usize::MAX, session)
        } else {
            Ok(())
        }
    }

    /// The targets of an expanded state.
    #[inline]
    pub fn targets(&self, state: StateId) -> &[StateId] {
        let record = self.record(state);
        &self.rows[self.records[record] as usize..][..self.records[record + 1] as usize]
    }

    /// The edges of the state that have been followed.
    pub fn known_edges(&self, state: StateId) -> impl Iterator<Item = (Choice, StateId)> + Clone {
        let edges = self.targets(state).iter().enumerate().map(|(at, &target)| (Choice::new(at), target));
        edges.filter(|edge| edge.1 != UNKNOWN)
    }

    pub fn is_known_deadlock(&self, state: StateId) -> bool {
        self.has_row(state) && self.targets(state).is_empty()
    }

    /// The transition of each of the state's edges.
    pub fn transitions(&mut self, state: StateId) -> Result<impl Iterator<Item = TransitionId>, Stop> {
        self.list_labels(state)?;
        Ok(self.labels.iter().map(|label| self.space.semantics().transition(label)))
    }

    /// Every transition that takes part in one of the state's edges, with that edge. Sorted by edge.
    pub fn participants(
        &mut self,
        state: StateId,
    ) -> Result<impl Iterator<Item = (Choice, TransitionId)>, Stop> {
        self.list_labels(state)?;
        let semantics = self.space.semantics();
        Ok(self.labels.iter().enumerate().flat_map(move |(at, label)| {
            let all =
                std::iter::once(semantics.transition(label)).chain(semantics.partners(label).iter().copied());
            all.map(move |transition| (Choice::new(at), transition))
        }))
    }

    fn list_labels(&mut self, state: StateId) -> Result<(), Stop> {
        if self.listed.take() != Some(state) {
            self.labels.clear();
            self.space.visit(state).enabled(&mut self.labels)?;
        }
        self.listed = Some(state);
        Ok(())
    }

    fn add_row(&mut self, state: StateId, session: &mut Session) -> Result<(), Stop> {
        self.evaluate(state, session)?;
        self.list_labels(state)?;
        let (record, start, degree) = (self.record(state), self.rows.len(), self.labels.len());
        let end = start + degree.max(1);
        if end > i32::MAX as usize {
            return Err(Stop::OutOfMemory);
        }
        grow(&mut self.rows, end, if degree == 0 { state } else { UNKNOWN })?;
        self.records[record..record + HEADER].copy_from_slice(&[start as u32, degree as u32]);
        self.row_count += 1;
        self.unknown_targets += degree;
        session.work(degree as u64 / 4 + self.space.semantics().listing_work())?;
        self.leave_room(self.bytes_elsewhere, session)
    }

    /// Follows at least `wanted` of the unknown edges after the cursor, and more each time that it returns.
    #[inline(never)]
    fn follow_edges(&mut self, mut cursor: Cursor, wanted: usize, session: &mut Session) -> Result<(), Stop> {
        self.list_labels(cursor.state)?;
        let row = &self.rows[cursor.row as usize..][..cursor.degree as usize];
        self.chosen.clear();
        self.chosen
            .extend((0..row.len()).map(|_| cursor.step()).filter(|&position| row[position] == UNKNOWN));
        self.chosen.truncate(wanted.max(3 * (row.len() - self.chosen.len())));
        self.follow_chosen(&cursor, session)
    }

    /// Follows the unknown edges at the positions in `chosen`. The state's labels have been listed.
    fn follow_chosen(&mut self, cursor: &Cursor, session: &mut Session) -> Result<(), Stop> {
        let row = &mut self.rows[cursor.row as usize..][..cursor.degree as usize];
        let choose = |_: &mut S, labels: &mut Vec<S::Label>| {
            labels.extend(self.chosen.iter().map(|&position| self.labels[position].clone()));
            Ok(())
        };
        self.space.chosen_successors(cursor.state, choose, &mut self.edges, session)?;
        self.chosen.iter().zip(&self.edges).for_each(|(&position, edge)| row[position] = edge.target);
        self.unknown_targets -= self.chosen.len();
        self.add_records()
    }
}

#[inline]
fn grow<T: Clone>(table: &mut Vec<T>, length: usize, filler: T) -> Result<(), Stop> {
    if length > table.capacity() {
        table.try_reserve_exact(length + length / 2 - table.len()).map_err(|_| Stop::OutOfMemory)?;
        huge_pages::advise(table);
    }
    table.resize(length, filler);
    Ok(())
}
