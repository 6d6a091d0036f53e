//! The reachability graph, built on demand from a semantics and a store.

use petrace_contract::{Session, Stop};
use petrace_model::Trace;

use crate::{Codes, ConditionId, PackedStore, Semantics, StateId, Store};

/// The most words of codes that are made before they are stored, however many labels a state enables.
const BATCH_WORDS: usize = 1 << 14;
/// Copying, hashing and comparing this many words of a code is about one unit of work.
const WORDS_PER_WORK: usize = 16;

#[derive(Clone, Debug)]
pub struct Edge<Label> {
    pub label: Label,
    pub target: StateId,
}

/// States are numbered densely in the order found, from [`StateId::INITIAL`]. Edges are not kept.
pub struct StateSpace<S: Semantics, T: Store = PackedStore> {
    semantics: S,
    store: T,
    /// Where the semantics stands, if that is known.
    current: Option<StateId>,
    bytes_elsewhere: usize,
    labels: Vec<S::Label>,
    codes: Codes,
    targets: Vec<StateId>,
}

impl<S: Semantics, T: Store> StateSpace<S, T> {
    /// A space that holds the initial state alone. The store must be empty.
    pub fn new(mut semantics: S, mut store: T) -> Result<Self, Stop> {
        let (mut codes, mut targets) = (Codes::default(), Vec::new());
        semantics.restart();
        codes.push_with(|code| semantics.encode(code))?;
        store.insert(&codes, usize::MAX, &mut targets)?;
        let current = Some(StateId::INITIAL);
        Ok(Self { semantics, store, current, bytes_elsewhere: 0, labels: Vec::new(), codes, targets })
    }

    /// Frees the states.
    pub fn into_semantics(self) -> S {
        self.semantics
    }

    pub fn semantics(&self) -> &S {
        &self.semantics
    }

    /// The semantics, to be moved at will.
    pub fn semantics_mut(&mut self) -> &mut S {
        self.current = None;
        &mut self.semantics
    }

    /// The states found so far.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.store.state_count()
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes()
    }

    /// Says how much of the session's memory the procedure's own tables take, which the store must leave.
    #[inline]
    pub fn set_bytes_elsewhere(&mut self, bytes: usize) {
        self.bytes_elsewhere = bytes;
    }

    /// The semantics, standing at `state`, where the caller must leave it. Getting there costs about as much
    /// as `state` differs from the state visited last.
    #[inline]
    pub fn visit(&mut self, state: StateId) -> &mut S {
        if self.current != Some(state) {
            self.semantics.decode(self.store.code(state));
            self.current = Some(state);
        }
        &mut self.semantics
    }

    /// Stores the state at which the semantics stands, and leaves it there.
    pub fn store_current(&mut self, session: &mut Session) -> Result<StateId, Stop> {
        self.codes.clear();
        self.targets.clear();
        self.codes.push_with(|code| self.semantics.encode(code))?;
        let memory = session.settings.memory.saturating_sub(self.bytes_elsewhere);
        self.store.insert(&self.codes, memory, &mut self.targets)?;
        session.work(2 + (self.codes.word_count() / WORDS_PER_WORK) as u64)?;
        Ok(self.targets[0])
    }

    #[inline]
    pub fn holds(&mut self, state: StateId, condition: ConditionId) -> Result<bool, Stop> {
        self.visit(state).holds(condition)
    }

    /// Replaces `edges` by those that leave `state`, always in the same order, and stores their targets. It
    /// counts its own work, and fails rather than exceed the session's memory.
    #[inline]
    pub fn successors(
        &mut self,
        state: StateId,
        edges: &mut Vec<Edge<S::Label>>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        self.chosen_successors(state, S::enabled, edges, session)
    }

    /// Like [`Self::successors`], along only the enabled labels that `choose` appends.
    #[inline]
    pub fn chosen_successors(
        &mut self,
        state: StateId,
        choose: impl FnOnce(&mut S, &mut Vec<S::Label>) -> Result<(), Stop>,
        edges: &mut Vec<Edge<S::Label>>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        self.visit(state);
        self.labels.clear();
        self.targets.clear();
        choose(&mut self.semantics, &mut self.labels)?;
        let memory = session.settings.memory.saturating_sub(self.bytes_elsewhere);
        let mut work = 1 + self.labels.len();
        while self.targets.len() < self.labels.len() {
            self.codes.clear();
            for label in &self.labels[self.targets.len()..] {
                self.codes.push_with(|code| self.semantics.encode_successor(label, code))?;
                if self.codes.word_count() > BATCH_WORDS {
                    break;
                }
            }
            work += self.codes.word_count() / WORDS_PER_WORK;
            self.store.insert(&self.codes, memory, &mut self.targets)?;
        }
        edges.clear();
        edges.extend(self.labels.drain(..).zip(&self.targets).map(|(label, &target)| Edge { label, target }));
        session.work(work as u64)
    }

    /// A run of the net from its initial state through `path`, each state of which follows the one before.
    /// The path leaves out the initial state. Under a symmetry the run passes through the same orbits. It
    /// leaves [`Self::semantics_mut`] at the end of the run.
    pub fn trace(&mut self, path: impl IntoIterator<Item = StateId>) -> Result<Trace, Stop> {
        self.semantics_mut().restart();
        let mut trace = Trace::default();
        for state in path {
            let label = self.label_to(state)?;
            trace.push(self.semantics.firing(&label));
            self.semantics.fire(&label)?;
        }
        Ok(trace)
    }

    fn label_to(&mut self, state: StateId) -> Result<S::Label, Stop> {
        self.labels.clear();
        self.semantics.enabled(&mut self.labels)?;
        for label in &self.labels {
            self.codes.clear();
            self.codes.push_with(|code| self.semantics.encode_successor(label, code))?;
            if self.codes.iter().eq([self.store.code(state)]) {
                return Ok(label.clone());
            }
        }
        Err(Stop::declined("a path of states cannot be fired"))
    }
}
