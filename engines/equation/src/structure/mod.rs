//! The `structure` engine: theorems about nets whose arcs all have weight one.
//!
//! - The empty places of a deadlock are a siphon that starves every transition, and a marked trap is never
//!   empty. So there is no deadlock if each such siphon contains a marked trap.
//! - A state machine is live if and only if each transition lies in a marked, strongly connected part.
//! - A marked graph is live if and only if each cycle is marked, that is, no siphon is empty.
//! - A free-choice net is live if and only if each siphon that feeds a transition contains a marked trap
//!   (Commoner and Hack). With asymmetric choice, that is still sufficient.

mod classes;
mod siphon_trap;

use petrace_contract::{Fact, Proof, Session, Stop, Task};
use petrace_model::{Claim, HashSet, PtNet, Query, QueryKind, TokenGame, TransitionId};
use petrace_toolbox::automaton::strongly_connected_components;

use self::classes::{Choice, Ordinary};
use self::siphon_trap::Starving;
use crate::effort::size_within_memory;
use crate::traps_and_siphons::Closure;

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    session.work(size_within_memory(net, session)?)?;
    let graph = Ordinary::of(net).ok_or_else(|| Stop::declined("its theorems need arcs of weight one"))?;
    let asks = |kind| task.questions.iter().any(|question| question.query.kind() == kind);

    if asks(QueryKind::Live)
        && let Some(is_live) = is_live(net, &graph, session)?
    {
        for question in &task.questions {
            if let Query::Live(groups) = &question.query
                && carries_over(is_live, groups, net)
            {
                session.answer(question.id, Claim::truth(is_live), Proof::Theorem);
            }
        }
    }
    if asks(QueryKind::Deadlock) && siphon_trap::holds(net, &graph, Starving::All, session)? {
        session.share_fact(Fact::DeadlockFree);
        for question in task.questions.iter().filter(|question| question.query.kind() == QueryKind::Deadlock)
        {
            let verdict = matches!(question.query, Query::Invariant(_));
            session.answer(question.id, Claim::truth(verdict), Proof::Theorem);
        }
    }
    Ok(())
}

/// Whether every single transition is live, if a theorem tells.
fn is_live(net: &PtNet, graph: &Ordinary, session: &mut Session) -> Result<Option<bool>, Stop> {
    if graph.is_state_machine() {
        return Ok(Some(is_live_state_machine(net, graph)));
    } else if graph.is_marked_graph() {
        return Ok(Some(!Closure::siphons(net).starved(&net.initial_marking()).contains(&true)));
    }
    Ok(match graph.choice(session)? {
        Choice::Free => Some(siphon_trap::holds(net, graph, Starving::Some, session)?),
        Choice::Asymmetric => siphon_trap::holds(net, graph, Starving::Some, session)?.then_some(true),
        Choice::General => None,
    })
}

fn is_live_state_machine(net: &PtNet, graph: &Ordinary) -> bool {
    let edges = || graph.inputs.iter().flatten().zip(graph.outputs.iter().flatten());
    let mut successors = vec![Vec::new(); net.places.len()];
    edges().for_each(|(from, to)| successors[from.index()].push(to.index()));
    let components = strongly_connected_components(successors.len(), 0..successors.len(), |place| {
        successors[place].iter().copied()
    });
    let marked_places = net.places.iter().zip(&components).filter(|(place, _)| place.initial > 0);
    let marked: HashSet<_> = marked_places.map(|(_, component)| component).collect();
    edges().all(|(from, to)| {
        components[from.index()] == components[to.index()] && marked.contains(&components[from.index()])
    })
}

/// Whether the verdict on single transitions is also that on these groups.
fn carries_over(is_live: bool, groups: &[Vec<TransitionId>], net: &PtNet) -> bool {
    if is_live {
        return groups.iter().all(|group| !group.is_empty());
    }
    let alone: HashSet<_> = groups.iter().filter(|group| group.len() == 1).flatten().collect();
    alone.len() == net.transitions.len()
}
