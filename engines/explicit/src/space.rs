//! The reachability graph, built on demand from a semantics and a store.

use std::ops::Range;

use petrace_contract::{Session, Stop};
use petrace_model::Trace;

use crate::store::{Codes, Labels, Loan, Policy, Store, hash, trimmed};
use crate::{ConditionId, Semantics, StateId};

/// The most words of codes that are made before they are stored, however many labels a state enables.
const BATCH_WORDS: usize = 1 << 14;
/// Copying, hashing and comparing this many words of a code is about one unit of work.
pub(crate) const WORDS_PER_WORK: usize = 16;

#[derive(Clone, Debug)]
pub struct Edge<Label> {
    pub label: Label,
    pub target: StateId,
}

/// States are numbered densely in the order found, from [`StateId::INITIAL`]. Edges are not kept.
///
/// No state is ever mistaken for another, whichever store holds them, and ids survive a change of store. Only
/// once it has run out of memory may the states from [`Self::state_count`] on be gone.
pub struct StateSpace<S: Semantics> {
    semantics: S,
    store: Store,
    policy: Policy,
    stored_labels: Labels<S::Label>,
    /// Where the semantics stands, if that is known.
    current: Option<StateId>,
    bytes_elsewhere: usize,
    labels: Vec<S::Label>,
    codes: Codes,
    targets: Vec<StateId>,
}

impl<S: Semantics> StateSpace<S> {
    /// A space that holds the initial state alone, in the store that the session's options choose.
    pub fn new(semantics: S, session: &Session) -> Result<Self, Stop> {
        let policy = Policy::new(&session.settings.options, semantics.has_orbits());
        Self::with_policy(semantics, policy)
    }

    /// Forgets every state but the initial one.
    pub fn cleared(self) -> Result<Self, Stop> {
        Self::with_policy(self.semantics, self.policy)
    }

    fn with_policy(semantics: S, mut policy: Policy) -> Result<Self, Stop> {
        let mut space = Self {
            semantics,
            store: policy.start(),
            policy,
            stored_labels: Labels::new(),
            current: None,
            bytes_elsewhere: 0,
            labels: Vec::new(),
            codes: Codes::default(),
            targets: Vec::new(),
        };
        space.semantics.restart();
        space.codes.push_with(|code| space.semantics.encode(code))?;
        space.store_codes(None, usize::MAX).map(|()| space)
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
        self.store.bytes() + self.bytes_beside_store()
    }

    #[inline]
    fn bytes_beside_store(&self) -> usize {
        self.semantics.bytes() + self.stored_labels.bytes()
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
            let code =
                self.store.code(state, &mut Loan::new(&mut self.semantics, &mut self.stored_labels, None));
            self.semantics.decode(code);
            self.current = Some(state);
        }
        &mut self.semantics
    }

    /// Stores the state at which the semantics stands, and leaves it there.
    pub fn store_current(&mut self, session: &mut Session) -> Result<StateId, Stop> {
        self.codes.clear();
        self.targets.clear();
        self.codes.push_with(|code| self.semantics.encode(code))?;
        self.store_codes(None, session.settings.memory)?;
        session.work(2 + (self.codes.word_count() / WORDS_PER_WORK) as u64)?;
        Ok(self.targets[0])
    }

    /// Appends the ids of the codes to the targets. `origin` is a state, and which labels led from it to the codes.
    #[inline]
    fn store_codes(&mut self, origin: Option<(StateId, Range<usize>)>, budget: usize) -> Result<(), Stop> {
        let memory = budget.saturating_sub(self.bytes_elsewhere + self.bytes_beside_store());
        let batch = origin.map(|(source, labels)| (source, &self.labels[labels]));
        let codec = &mut Loan::new(&mut self.semantics, &mut self.stored_labels, batch);
        if self.policy.is_due(&self.store) {
            self.policy.review(&mut self.store, codec, memory, budget)?;
        }
        self.store.insert(&self.codes, codec, memory, &mut self.targets)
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
        let mut work = 1 + self.labels.len();
        while self.targets.len() < self.labels.len() {
            self.codes.clear();
            let start = self.targets.len();
            for label in &self.labels[start..] {
                self.codes.push_with(|code| self.semantics.encode_successor(label, code))?;
                if self.codes.word_count() > BATCH_WORDS {
                    break;
                }
            }
            work += self.codes.word_count() / WORDS_PER_WORK;
            self.store_codes(Some((state, start..start + self.codes.count())), session.settings.memory)?;
        }
        edges.clear();
        edges.extend(self.labels.drain(..).zip(&self.targets).map(|(label, &target)| Edge { label, target }));
        session.work(work as u64)
    }

    /// A run of the net from its initial state through `path`, each state of which follows the one before.
    /// The path leaves out the initial state. Under a symmetry the run passes through the same orbits. It
    /// leaves [`Self::semantics_mut`] at the end of the run.
    pub fn trace(&mut self, path: impl IntoIterator<Item = StateId>) -> Result<Trace, Stop> {
        let hashes: Vec<u64> = {
            let codec = &mut Loan::new(&mut self.semantics, &mut self.stored_labels, None);
            path.into_iter().map(|state| hash(self.store.code(state, codec))).collect()
        };
        trace_through(self.semantics_mut(), &hashes)
    }
}

/// As [`StateSpace::trace`], for the states whose codes have these hashes. Each hash has only to tell the
/// successors of one state apart, and the run is real in any case.
pub(crate) fn trace_through<S: Semantics>(semantics: &mut S, hashes: &[u64]) -> Result<Trace, Stop> {
    let (mut trace, mut labels, mut code) = (Trace::default(), Vec::new(), Vec::new());
    semantics.restart();
    'path: for &wanted in hashes {
        labels.clear();
        semantics.enabled(&mut labels)?;
        for label in &labels {
            code.clear();
            semantics.encode_successor(label, &mut code)?;
            if hash(trimmed(&code)) == wanted {
                trace.push(semantics.firing(label));
                semantics.fire(label)?;
                continue 'path;
            }
        }
        return Err(Stop::declined("a path of states cannot be fired"));
    }
    Ok(trace)
}
