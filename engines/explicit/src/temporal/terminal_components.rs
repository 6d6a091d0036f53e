//! Liveness and reversibility by terminal strongly connected components.
//!
//! In a finite graph every marking leads to a component that nothing leaves. So a transition is live if each
//! such component enables it, and the net is reversible if the initial marking lies in one. Components are
//! found by the path-based algorithm of Dijkstra and Gabow, and judged as they close: a bad one, a deadlock
//! for instance, refutes at once, even where the rest of the graph is infinite.

use fixedbitset::FixedBitSet;
use petrace_contract::{Evidence, OptionKind, OptionSpec, Proof, Session, Stop, Task};
use petrace_model::{Claim, Query, Question};

use super::graph::{Cursor, Graph};
use super::groups::Groups;
use super::order::Order;
use super::propositions::Propositions;
use super::run::Run;
use super::shortest_path::shortest_path;
use super::table::StateTable;
use crate::{Procedure, Semantics, StateId};

pub const SHUFFLE: OptionSpec = OptionSpec {
    name: "shuffle",
    summary: "try each marking's successors in a random order",
    kind: OptionKind::Flag { default: true },
};

/// A state's number is its position among the open states, from one, until its component closes.
const UNVISITED: u32 = 0;
const CLOSED: u32 = u32::MAX;

pub struct OnTheFly;

impl Procedure for OnTheFly {
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let semantics = super::orbits::exploited(semantics, task, session);
        let random = &mut fastrand::Rng::with_seed(session.settings.seed);
        let order =
            if session.settings.options.flag(&SHUFFLE) { Order::shuffled(random) } else { Order::FORWARD };
        decide(&mut Graph::new(semantics, Propositions::default(), session)?, order, &task.questions, session)
    }
}

/// The first state of a component that is still open.
struct Root {
    number: u32,
    /// Whether an edge is known to leave the component.
    leaks: bool,
}

/// Answers those of the questions that ask for liveness or reversibility.
pub fn decide<S: Semantics>(
    graph: &mut Graph<S>,
    order: Order,
    questions: &[Question],
    session: &mut Session,
) -> Result<(), Stop> {
    let mut judges: Vec<_> = questions.iter().filter_map(Judge::new).collect();
    judges.retain(|judge| session.is_open(judge.question.id));
    let mut numbers = StateTable::<u32>::default();
    let (mut path, mut open, mut roots) = (Vec::<Cursor>::new(), Vec::new(), Vec::<Root>::new());
    let mut next = Some(StateId::INITIAL);
    while !judges.is_empty() {
        match next.map(|state| (state, numbers.get(state))) {
            Some((state, UNVISITED)) => {
                let stacks = size_of_val(&path[..]) + size_of_val(&open[..]) + size_of_val(&roots[..]);
                graph.leave_room(numbers.bytes() + stacks, session)?;
                path.push(graph.cursor(state, order, session)?);
                open.push(state);
                numbers.set(state, open.len() as u32);
                roots.push(Root { number: open.len() as u32, leaks: false });
            }
            Some((_, number)) => {
                let mut leaks = number == CLOSED;
                while let Some(merged) = roots.pop_if(|root| root.number > number) {
                    leaks |= merged.leaks;
                }
                roots.last_mut().into_iter().for_each(|root| root.leaks |= leaks);
            }
            None => {
                let number = path.pop().map(|cursor| numbers.get(cursor.state));
                if let Some(root) = roots.pop_if(|root| Some(root.number) == number) {
                    let first = root.number as usize - 1;
                    if !root.leaks {
                        judges.iter().try_for_each(|judge| judge.examine(&open[first..], graph, session))?;
                        judges.retain(|judge| session.is_open(judge.question.id));
                    }
                    open.drain(first..).for_each(|member| numbers.set(member, CLOSED));
                    roots.last_mut().into_iter().for_each(|parent| parent.leaks = true);
                }
            }
        }
        let Some(cursor) = path.last_mut() else { break };
        next = graph.advance(cursor, session)?;
    }
    judges.iter().for_each(|judge| session.answer(judge.question.id, Claim::truth(true), Proof::Exhaustion));
    Ok(())
}

struct Judge<'a> {
    question: &'a Question,
    groups: Groups,
}

impl<'a> Judge<'a> {
    fn new(question: &'a Question) -> Option<Self> {
        match &question.query {
            Query::Live(groups) => Some(Self { question, groups: Groups::new(groups) }),
            Query::Reversible => Some(Self { question, groups: Groups::default() }),
            _ => None,
        }
    }

    /// Refutes the question if this terminal component does. Its first member is the one visited first.
    fn examine<S: Semantics>(
        &self,
        members: &[StateId],
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let is_good = match &self.question.query {
            Query::Live(groups) => self.enables_all(groups.len(), members, graph, session)?,
            _ => members[0] == StateId::INITIAL,
        };
        if !is_good {
            let wanted = session.settings.wants_traces;
            let run = if wanted { way_into(members, graph, session)? } else { None };
            let illustration = run.map(|run| run.witness(graph.semantics())).transpose()?;
            session.answer(
                self.question.id,
                Claim::truth(false),
                Evidence::Proof(Proof::Exhaustion, illustration),
            );
        }
        Ok(())
    }

    fn enables_all<S: Semantics>(
        &self,
        group_count: usize,
        members: &[StateId],
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let mut enabled = FixedBitSet::with_capacity(group_count);
        let mut missing = group_count;
        for &member in members {
            if missing == 0 {
                break;
            }
            let groups = graph.participants(member)?.flat_map(|(_, transition)| self.groups.of(transition));
            missing -= groups.filter(|&group| !enabled.put(group)).count();
            session.work(4)?;
        }
        Ok(missing == 0)
    }
}

fn way_into<S: Semantics>(
    members: &[StateId],
    graph: &Graph<S>,
    session: &mut Session,
) -> Result<Option<Run>, Stop> {
    let mut is_member = FixedBitSet::with_capacity(graph.state_count());
    is_member.extend(members.iter().map(|member| member.index()));
    let path = shortest_path(StateId::INITIAL, |state, edges| {
        edges.extend(graph.known_edges(state));
        session.work(1).map(|()| is_member[state.index()])
    })?;
    Ok(path.map(|(stem, _)| Run { stem, cycle: Vec::new() }))
}
