//! The product of the reachability graph and an automaton. A deadlock repeats for ever.

use petrace_contract::{Knowledge, Session, Stop};
use petrace_model::{Fairness, Question};
use petrace_toolbox::automaton::{Automaton, AutomatonState, Edge, Marks, Strength, Valuation};

use super::{Translated, informed};
use crate::temporal::graph::{Choice, Graph};
use crate::temporal::groups::Groups;
use crate::temporal::propositions::{PropositionId, Propositions};
use crate::temporal::shortest_path::shortest_path;
use crate::{Semantics, StateId};

/// The work that may go into a shorter counterexample, where the user is going to read it.
const WORK_FOR_A_SHORTCUT: u64 = 1 << 18;

/// The automaton has yet to read the marking.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    pub marking: StateId,
    pub state: AutomatonState,
}

impl Pair {
    pub const INITIAL: Self = Self { marking: StateId::INITIAL, state: Automaton::INITIAL };
}

#[derive(Clone, Copy)]
pub struct Step {
    /// None where a deadlock repeats.
    pub choice: Option<Choice>,
    pub marks: Marks,
    pub target: Pair,
}

pub struct Product<'task> {
    pub question: &'task Question,
    pub automaton: Automaton,
    /// As it is without any facts.
    plain: Automaton,
    /// The graph's number for each of the automaton's propositions.
    pub propositions: Vec<PropositionId>,
    pub fairness: &'task [Fairness],
    pub fairness_groups: Groups,
}

impl<'task> Product<'task> {
    pub fn new(
        Translated { question, fairness, automaton, plain }: Translated<'task>,
        shared: &mut Propositions,
    ) -> Self {
        let propositions =
            automaton.propositions.iter().cloned().map(|condition| shared.number(condition)).collect();
        let fairness_groups = Groups::new(fairness.iter().map(|assumption| &assumption.transitions));
        Self { question, automaton, plain, propositions, fairness, fairness_groups }
    }

    /// Takes the facts into account. Returns whether that has made the automaton smaller.
    pub fn learn(&mut self, knowledge: &Knowledge) -> bool {
        let size =
            |automaton: &Automaton| automaton.states.iter().map(|state| state.edges.len()).sum::<usize>();
        let smaller = informed(&self.plain, knowledge).filter(|new| size(new) < size(&self.automaton));
        smaller.map(|smaller| self.automaton = smaller).is_some()
    }

    /// What the pair's automaton state reads of its marking, which has been evaluated.
    #[inline]
    pub fn valuation<S: Semantics>(&self, pair: Pair, graph: &Graph<S>) -> Valuation {
        let (mut unread, mut valuation) = (self.automaton.states[pair.state].support, 0);
        while unread != 0 {
            let bit = unread.trailing_zeros();
            valuation |=
                Valuation::from(graph.is_known_to_hold(pair.marking, self.propositions[bit as usize])) << bit;
            unread &= unread - 1;
        }
        valuation
    }

    /// Whether every run that takes this edge is accepted.
    #[inline]
    pub fn is_final(&self, edge: &Edge) -> bool {
        self.automaton.states[edge.target].strength == Strength::Terminal
    }

    /// The pair's steps along those edges of the graph that have been followed.
    pub fn known_steps<S: Semantics>(&self, pair: Pair, graph: &Graph<S>) -> impl Iterator<Item = Step> {
        let stutter = graph.is_known_deadlock(pair.marking).then_some((None, pair.marking));
        let moves =
            graph.known_edges(pair.marking).map(|(choice, target)| (Some(choice), target)).chain(stutter);
        self.automaton.edges(pair.state, self.valuation(pair, graph)).flat_map(move |edge| {
            let step = |(choice, marking)| Step {
                choice,
                marks: edge.marks,
                target: Pair { marking, state: edge.target },
            };
            moves.clone().map(step)
        })
    }

    /// A shortest way from the initial pair to a goal, if one is wanted and found cheaply.
    pub fn shortcut<S: Semantics>(
        &self,
        is_goal: impl Fn(Pair, Valuation) -> bool,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<Option<(Vec<Choice>, Pair)>, Stop> {
        if !session.settings.wants_traces {
            return Ok(None);
        }
        let deadline = session.work_done() + WORK_FOR_A_SHORTCUT;
        let path = shortest_path(Pair::INITIAL, |pair, steps| {
            if session.work_done() > deadline {
                return Err(Stop::OutOfWork);
            }
            graph.evaluate(pair.marking, session)?;
            if is_goal(pair, self.valuation(pair, graph)) {
                return Ok(true);
            }
            graph.expand(pair.marking, session)?;
            steps.extend(self.known_steps(pair, graph).map(|step| (step.choice, step.target)));
            Ok(false)
        });
        match path {
            Err(Stop::OutOfWork) if session.work_done() > deadline => Ok(None),
            path => Ok(path?.map(|(choices, goal)| (choices.into_iter().flatten().collect(), goal))),
        }
    }
}
