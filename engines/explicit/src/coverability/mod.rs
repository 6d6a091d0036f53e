//! Nets that may be unbounded: pumping runs by accelerated walks, in turns with a minimal coverability set.
//!
//! In a P/T net, ω is played by a count so large that no run of ours can use it up. In a coloured net the walk
//! keeps its real counts, and only its search for loops knows of ω.
//!
//! With inhibitor arcs, reset arcs or capacities there is no coverability set. The walks then only look for
//! growth, by loops that stay clear of those arcs in the places that they fill.

mod antichain;
mod branch;
mod concrete;
mod minimal_set;
mod observer;
mod pumping_walk;

use petrace_contract::{Engine, OptionKind, OptionSpec, Role, Session, Stop, Task, Technique};
use petrace_model::{NetFeature, PtNet, QueryKind, TokenGame, Tokens};

use crate::{Procedure, Semantics, dispatch};
use minimal_set::MinimalSet;
use observer::Observer;
use pumping_walk::PumpingWalks;

const OMEGA: Tokens = 1 << 62;
/// Every count from here up means ω.
const FLOODED: Tokens = 1 << 61;
/// The largest weight or initial count with which that holds on the longest walk.
const LARGEST_NUMBER: Tokens = 1 << 40;

const METHOD: OptionSpec = OptionSpec {
    name: "method",
    summary: "accelerated walks, the minimal coverability set, or both in turns",
    kind: OptionKind::Choice(&["both", "walks", "set"]),
};

pub const ENGINE: Engine = Engine {
    name: "coverability",
    family: "explicit",
    summary: "accelerates loops, for nets with infinitely many markings",
    role: Role::Solver,
    questions: &[
        QueryKind::Reachability,
        QueryKind::Bound,
        QueryKind::OneSafe,
        QueryKind::QuasiLive,
        QueryKind::Bounded,
        QueryKind::Count,
    ],
    accepts: NetFeature::ALL_BUT_REFERENCES,
    requires: &[],
    options: &[METHOD],
    cores: 1,
    techniques: &[Technique::Explicit, Technique::Coverability],
    run: dispatch::<Coverability>,
};

struct Coverability;

impl Procedure for Coverability {
    fn run<S: Semantics>(mut semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        if task.net.as_pt().is_some_and(has_huge_numbers) {
            return Err(Stop::Overflow);
        }
        if !task.net.transfers_tell_all() {
            return Err(Stop::declined("with inhibitors or priorities on data, no loop is known to repeat"));
        }
        if task
            .net
            .as_coloured()
            .is_some_and(|net| net.places.indices().all(|place| net.capacity(place).is_some()))
        {
            return Err(Stop::declined("every place has a capacity, so none can grow"));
        }
        let mut observer = Observer::new(&mut semantics, task, session)?;
        let ending = take_turns(&mut semantics, &mut observer, session);
        observer.report(session, true);
        ending
    }
}

fn take_turns<S: Semantics>(
    semantics: &mut S,
    observer: &mut Observer,
    session: &mut Session,
) -> Result<(), Stop> {
    let (net, method) = (&observer.task.net, session.settings.options.choice(&METHOD));
    let mut walks = (method != "set").then(|| PumpingWalks::new(net, session.settings.seed));
    let mut set = (method != "walks" && semantics.game().is_some() && observer.is_monotone)
        .then(|| MinimalSet::new(net));
    let end_of_turn =
        |session: &Session| session.work_done().saturating_add((1 << 12) + session.work_done() / 16);
    while observer.has_work(session) && (walks.is_some() || set.is_some()) {
        let start = session.work_done();
        if let Some(walks) = &mut walks {
            let deadline = end_of_turn(session);
            while session.work_done() < deadline && observer.has_work(session) {
                walks.walk(semantics, observer, session)?;
                observer.agenda.tidy(semantics, session);
            }
            observer.report(session, false);
        }
        let Some(growing) = &mut set else { continue };
        let deadline =
            end_of_turn(session).max(session.work_done().saturating_add(session.work_done() - start));
        match growing.advance(semantics, observer, session, deadline) {
            Ok(true) => {
                growing.facts(net.place_count()).into_iter().for_each(|fact| session.share_fact(fact));
                observer.conclude(session);
                break;
            }
            Ok(false) => observer.report(session, false),
            Err(Stop::OutOfMemory | Stop::Overflow) if walks.is_some() => set = None,
            Err(stop) => return Err(stop),
        }
        observer.agenda.tidy(semantics, session);
    }
    Ok(())
}

fn has_huge_numbers(net: &PtNet) -> bool {
    let weights = net
        .connections()
        .map(|(_, connection)| connection.need().max(connection.put).max(connection.inhibit.unwrap_or(0)));
    net.places
        .iter()
        .map(|place| place.capacity.unwrap_or(place.initial))
        .chain(weights)
        .any(|number| number > LARGEST_NUMBER)
}
