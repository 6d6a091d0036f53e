//! LTL formulas as transition-based generalised Büchi automata.
//!
//! A formula is rewritten (`formula`), expanded by a tableau (`tableau`), and the result is shrunk by its
//! strongly connected components (`acceptance`) and by simulation (`simulation`). What is known of the
//! net may shrink it further (`knowledge`).
//!
//! An edge reads the marking that the net is *leaving*: the first edge of a run reads the initial marking.
//! A run is accepted if it meets every mark infinitely often. Words are infinite, so a product with a net
//! must repeat a deadlock for ever.

mod acceptance;
mod first_markings;
mod formula;
mod guard;
mod implication;
mod knowledge;
mod simulation;
mod stuttering;
mod tableau;
mod tarjan;

use std::collections::VecDeque;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::Stop;
use petrace_model::{Condition, Ltl};

pub use first_markings::FirstMarkings;
use formula::Formulas;
pub use guard::{Cube, Guard, Valuation};
pub use knowledge::Oracle;
pub use stuttering::Stuttering;
pub use tarjan::strongly_connected_components;

index_vec::define_index_type! {
    /// A state of one automaton.
    pub struct AutomatonState = u32;
    DEBUG_FORMAT = "a{}";
}

/// A set of acceptance marks, a bit each.
pub type Marks = u64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub guard: Guard,
    pub target: AutomatonState,
    pub marks: Marks,
}

/// Which cycles of a strongly connected component are accepting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// None, if it has a cycle at all.
    Rejecting,
    /// All of them: the component is one state, which accepts every word.
    Terminal,
    /// All of them.
    Weak,
    /// Those that meet every mark.
    Strong,
}

#[derive(Clone, Debug)]
pub struct State {
    /// Those that lead nearest to acceptance come first.
    pub edges: Vec<Edge>,
    /// The propositions that its guards read.
    pub support: Valuation,
    /// Its strongly connected component. No edge leads to a higher number.
    pub component: u32,
    pub strength: Strength,
    /// The fewest edges that lead to an accepting component.
    pub distance: u32,
}

/// Every state accepts some word, unless the automaton [is empty](Self::is_empty).
#[derive(Clone, Debug)]
pub struct Automaton {
    /// Distinct, and at most 64. Proposition `n` is bit `n` of a [`Valuation`].
    pub propositions: Vec<Condition>,
    pub states: IndexVec<AutomatonState, State>,
    /// The lowest bits, and at least one.
    pub all_marks: Marks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

impl From<TooLarge> for Stop {
    fn from(_: TooLarge) -> Self {
        Self::declined("the formula's automaton is too large")
    }
}

impl Automaton {
    pub const INITIAL: AutomatonState = AutomatonState::from_raw_unchecked(0);
    /// A limit on the translation's steps that keeps it within a fraction of a second.
    pub const USUAL_LIMIT: u64 = 1 << 25;

    /// The automaton of the runs that violate the formula, built in about `limit` steps at most.
    pub fn refuting(formula: &Ltl, limit: u64) -> Result<Self, TooLarge> {
        let mut formulas = Formulas::new(Budget(limit));
        let root = !formulas.import(formula)?;
        let draft = tableau::expand(&mut formulas, root)?;
        let Formulas { propositions, mut budget, .. } = formulas;
        Ok(draft.shrunk(&mut budget).finish(propositions))
    }

    fn draft(&self) -> Draft {
        Draft {
            edges: self.states.iter().map(|state| state.edges.clone()).collect(),
            all_marks: self.all_marks,
        }
    }

    /// Whether it accepts nothing, so that the formula holds on any net.
    pub fn is_empty(&self) -> bool {
        self.states[Self::INITIAL].edges.is_empty()
    }

    /// The greatest strength of any component, which says what an emptiness check has to look for: a
    /// terminal state, any cycle within a weak component, or a cycle that meets every mark.
    pub fn strength(&self) -> Strength {
        self.states.iter().map(|state| state.strength).max().unwrap_or(Strength::Rejecting)
    }

    /// The edges of `state` that a marking with this valuation allows.
    #[inline]
    pub fn edges(&self, state: AutomatonState, valuation: Valuation) -> impl Iterator<Item = &Edge> {
        self.states[state].edges.iter().filter(move |edge| edge.guard.holds(valuation))
    }

    /// The guard, as a condition on markings.
    pub fn condition(&self, guard: &Guard) -> Condition {
        let literals = |cube: &Cube| {
            let read = self.propositions.iter().enumerate().filter(|(bit, _)| cube.support() >> bit & 1 == 1);
            Condition::all(
                read.map(
                    |(bit, each)| if cube.positive >> bit & 1 == 1 { each.clone() } else { !each.clone() },
                ),
            )
        };
        Condition::any(guard.cubes().iter().map(literals))
    }

    /// Whether it accepts the valuations of `stem`, followed by those of `cycle` for ever.
    pub fn accepts(&self, stem: &[Valuation], cycle: &[Valuation]) -> bool {
        let after_stem = stem.iter().fold(vec![Self::INITIAL], |states, &valuation| {
            let edges = states.iter().flat_map(|&state| self.edges(state, valuation));
            edges.map(|edge| edge.target).sorted().dedup().collect()
        });
        self.accepts_repeated(&after_stem, cycle)
    }

    /// Whether any of the states accepts the valuations of `cycle`, repeated for ever.
    pub fn accepts_repeated(&self, states: &[AutomatonState], cycle: &[Valuation]) -> bool {
        if cycle.is_empty() {
            return false;
        }
        let width = self.states.len();
        let steps = |node: usize| {
            let position = node / width;
            let next = (position + 1) % cycle.len();
            let edges = self.edges(AutomatonState::new(node % width), cycle[position]);
            edges.map(move |edge| (next * width + edge.target.index(), edge.marks))
        };
        let roots = states.iter().map(|state| state.index());
        let components =
            strongly_connected_components(cycle.len() * width, roots, |node| steps(node).map(|step| step.0));
        let mut met = vec![0; components.len()];
        for (node, &component) in components.iter().enumerate().filter(|each| *each.1 != u32::MAX) {
            for (_, marks) in steps(node).filter(|step| components[step.0] == component) {
                met[component as usize] |= marks;
            }
        }
        met.contains(&self.all_marks)
    }
}

/// The steps that a translation may still take.
struct Budget(u64);

impl Budget {
    fn spend(&mut self, steps: usize) -> Result<(), TooLarge> {
        let left = self.0.checked_sub(steps as u64);
        self.0 = left.unwrap_or(0);
        left.map(|_| ()).ok_or(TooLarge)
    }
}

/// An automaton while it is being built and shrunk.
struct Draft {
    edges: IndexVec<AutomatonState, Vec<Edge>>,
    all_marks: Marks,
}

impl Draft {
    fn shrunk(mut self, budget: &mut Budget) -> Self {
        self.prune();
        // Simulation only improves the automaton, so running out of steps there is no failure.
        while let Ok(mut reduced) = simulation::reduce(&self, budget) {
            reduced.prune();
            let shrank = reduced.size() < self.size();
            self = reduced;
            if !shrank {
                break;
            }
        }
        self
    }

    fn size(&self) -> (usize, usize) {
        (self.edges.len(), self.edges.iter().map(Vec::len).sum())
    }

    /// Redirects each edge to the state that stands for its target, or drops it if there is none. Keeps
    /// what is then reachable, and merges parallel edges.
    fn redirect(&mut self, stand_in: impl Fn(AutomatonState) -> Option<AutomatonState>) {
        let mut renamed = index_vec![None; self.edges.len()];
        let mut kept: Vec<_> = stand_in(Automaton::INITIAL).into_iter().collect();
        kept.iter().for_each(|&initial| renamed[initial] = Some(Automaton::INITIAL));
        let mut rebuilt = IndexVec::new();
        while let Some(&state) = kept.get(rebuilt.len()) {
            let mut edges = std::mem::take(&mut self.edges[state]);
            edges.retain_mut(|edge| {
                let Some(target) = stand_in(edge.target) else { return false };
                edge.target = *renamed[target].get_or_insert_with(|| {
                    kept.push(target);
                    AutomatonState::new(kept.len() - 1)
                });
                true
            });
            edges.sort_by_key(|edge| (edge.target, edge.marks));
            edges.dedup_by(|edge, first| {
                let parallel = (edge.target, edge.marks) == (first.target, first.marks);
                if parallel {
                    edge.guard.cubes().iter().for_each(|&cube| first.guard.add(cube));
                }
                parallel
            });
            rebuilt.push(edges);
        }
        self.edges = if rebuilt.is_empty() { index_vec![Vec::new()] } else { rebuilt };
    }

    /// The fewest edges from each state to one of the goals, or `u32::MAX`.
    fn distances(&self, is_goal: impl Fn(AutomatonState) -> bool) -> IndexVec<AutomatonState, u32> {
        let mut sources = index_vec![Vec::new(); self.edges.len()];
        for (state, edges) in self.edges.iter_enumerated() {
            edges.iter().for_each(|edge| sources[edge.target].push(state));
        }
        let mut distances = index_vec![u32::MAX; self.edges.len()];
        let mut pending: VecDeque<_> = self.edges.indices().filter(|&state| is_goal(state)).collect();
        pending.iter().for_each(|&goal| distances[goal] = 0);
        while let Some(state) = pending.pop_front() {
            for &source in &sources[state] {
                if distances[source] == u32::MAX {
                    distances[source] = distances[state] + 1;
                    pending.push_back(source);
                }
            }
        }
        distances
    }

    fn finish(self, propositions: Vec<Condition>) -> Automaton {
        let components = self.components();
        let strengths = self.strengths(&components);
        let strength = |state: AutomatonState| strengths[components[state] as usize];
        let distances = self.distances(|state| strength(state) != Strength::Rejecting);
        let describe = |(state, mut edges): (AutomatonState, Vec<Edge>)| {
            edges.sort_by_key(|edge| {
                let missing = (self.all_marks & !edge.marks).count_ones();
                (strength(edge.target) != Strength::Terminal, distances[edge.target], missing)
            });
            State {
                support: edges.iter().fold(0, |support, edge| support | edge.guard.support()),
                edges,
                component: components[state],
                strength: strength(state),
                distance: distances[state],
            }
        };
        let states = self.edges.into_iter_enumerated().map(describe).collect();
        Automaton { propositions, states, all_marks: self.all_marks }
    }
}
