//! CTL on a part of the reachable markings, when the whole is out of reach or infinite (after Bruns and
//! Godefroid's partial Kripke structures).
//!
//! The part is what a restricted net reaches: one that keeps only the transitions nearest to the questions, and
//! lets no place gain more than a few tokens. Its *frontier* is where the real net can do more. A verdict that
//! holds whatever lies beyond the frontier is final; for the other questions the horizon widens.

use std::collections::VecDeque;

use index_vec::index_vec;
use itertools::Itertools;
use petrace_contract::{Engine, OptionKind, OptionSpec, Session, Stop, Task};
use petrace_model::{
    ArcKind, Condition, Connection, PlaceId, PtNet, QueryKind, Question, Tokens, Transition, TransitionId,
    Window,
};

use super::Checker;
use crate::clock::{Clock, Outcome};
use crate::diagram::{Effect, Set};
use crate::rules::Rules;
use crate::space::StateSpace;
use crate::trials;

const TRANSITIONS: OptionSpec = OptionSpec {
    name: "transitions",
    summary: "how many transitions the first part keeps",
    kind: OptionKind::Number { default: 64 },
};

pub const ENGINE: Engine = Engine {
    name: "horizon",
    summary: "checks CTL on diagrams of ever larger parts of the reachable markings",
    questions: &[QueryKind::Ctl],
    options: &[crate::order::ORDER, crate::order::GROUPING, crate::order::WIDTH, TRANSITIONS],
    run,
    ..crate::SATURATION
};

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let rules = Rules::new(net, session.knowledge());
    let mut kept =
        usize::try_from(session.settings.options.number(&TRANSITIONS).max(1)).unwrap_or(usize::MAX);
    let clock = Clock::new(session);
    for radius in (0..Tokens::BITS).map(|doublings| 1 << doublings) {
        let open =
            task.questions.iter().filter(|question| clock.session().is_open(question.id)).collect_vec();
        if open.is_empty() {
            break;
        }
        let part = restricted(net, &nearest_first(net, &open), kept, radius)?;
        let part_rules = Rules::new(&part, clock.session().knowledge());
        let before = clock.now();
        clock.start_turn(u64::MAX, None);
        let StateSpace { forest, reachable, .. } = trials::explore(&part, &part_rules, &clock)?;
        clock.start_turn(u64::MAX, None);
        let mut space = StateSpace::new(net, &rules, forest, reachable);
        let frontier = frontier(&mut space, &rules, &part)?;
        let mut checker = Checker::new(&task.net, space, &clock);
        if frontier.is_empty() {
            return Ok(checker.answer_all(&task.questions)?);
        }
        checker.answer_within(frontier, open, clock.now() - before)?;
        clock.session().progress(format!("markings within {radius} tokens of the first"));
        kept = kept.saturating_mul(2);
    }
    Ok(())
}

/// Those that change what the questions read, then those that change what these read, and so on.
fn nearest_first(net: &PtNet, questions: &[&Question]) -> Vec<TransitionId> {
    let touched =
        |transition: TransitionId| net.transitions[transition].connections().iter().map(|each| each.place);
    let mut pending = VecDeque::new();
    for atom in questions.iter().flat_map(|question| question.query.conditions()).flat_map(Condition::atoms) {
        match atom {
            Condition::AtMost(sum, _) => pending.extend(sum.places.iter().map(|term| term.0)),
            Condition::Fireable(transitions) => pending.extend(transitions.iter().copied().flat_map(touched)),
            _ => {}
        }
    }
    let (by_place, mut order) = (net.connections_by_place(), Vec::new());
    let (mut is_seen, mut is_listed) =
        (index_vec![false; net.places.len()], index_vec![false; net.transitions.len()]);
    while let Some(place) = pending.pop_front() {
        let is_new = !std::mem::replace::<bool>(&mut is_seen[place], true);
        for &(transition, connection) in by_place[place].iter().filter(|_| is_new) {
            if connection.changes() && !std::mem::replace(&mut is_listed[transition], true) {
                order.push(transition);
                pending.extend(touched(transition));
            }
        }
    }
    order.extend(is_listed.indices().filter(|&transition: &TransitionId| !is_listed[transition]));
    order
}

/// The transitions left out keep their numbers, so that the facts about them still apply.
fn restricted(net: &PtNet, order: &[TransitionId], kept: usize, radius: Tokens) -> Result<PtNet, Stop> {
    let mut part = net.clone();
    for place in &mut part.places {
        place.capacity = place.capacity.into_iter().chain(place.initial.checked_add(radius)).min();
    }
    for &transition in order.iter().skip(kept) {
        let never =
            net.places.indices().take(1).map(|place: PlaceId| Connection::arc(ArcKind::Inhibitor, place, 0));
        part.transitions[transition] = Transition::new(never.collect())?;
    }
    Ok(part)
}

/// The markings that enable a transition which the part does not let fire there.
fn frontier(space: &mut StateSpace, rules: &Rules, part: &PtNet) -> Outcome<Set> {
    let mut stopped: Vec<Vec<Effect>> = Vec::new();
    for (id, transition) in space.net.transitions.iter_enumerated() {
        let Some(guards) = rules.guards([id]).next().map(Itertools::collect_vec) else { continue };
        if part.transitions[id] != *transition {
            stopped.push(guards);
            continue;
        }
        for connection in transition.connections().iter().filter(|connection| connection.changes()) {
            let (real, allowed) = (space.net.window(connection), part.window(connection));
            if allowed != real {
                let least = if allowed.is_empty() { real.least } else { allowed.most.saturating_add(1) };
                let beyond =
                    Effect { window: Window { least, ..real }, change: Connection::to(connection.place) };
                let others = guards.iter().filter(|guard| guard.change.place != connection.place);
                stopped.push(others.copied().chain([beyond]).collect());
            }
        }
    }
    let stopped = space.forest.relation(stopped)?;
    let inner = space.forest.disabling(&space.reachable, stopped)?;
    space.forest.difference(&space.reachable, &inner)
}
