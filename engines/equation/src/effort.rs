//! Passing the solver's work on to the session, in slices short enough to hear the news in time.

use petrace_contract::{Session, Stop};
use petrace_model::PtNet;
use petrace_toolbox::linear::{Outcome, Solver, StateEquation};

/// The solver's steps in one unit of the session's work.
pub const STEPS_PER_UNIT: u64 = 8;
pub const STEPS_PER_SLICE: u64 = 1 << 19;
/// The memory that the solver and its first refinements take, for each node and arc.
const BYTES_PER_ELEMENT: u64 = 400;

/// The number of nodes and arcs, by which budgets are scaled.
pub fn size_of(net: &PtNet) -> u64 {
    (net.places.len() + net.transitions.len() + net.connections().count()) as u64
}

/// As [`size_of`], unless the net is too large for the session's memory.
pub fn size_within_memory(net: &PtNet, session: &Session) -> Result<u64, Stop> {
    let fits = |size: &u64| size * BYTES_PER_ELEMENT <= session.settings.memory as u64;
    Some(size_of(net)).filter(fits).ok_or(Stop::OutOfMemory)
}

/// Runs a resumable `solve` to its end, or until the session's work reaches `deadline`. It is told how far
/// the solver's own work may go.
pub fn in_slices(
    equation: &mut StateEquation,
    session: &mut Session,
    deadline: u64,
    mut solve: impl FnMut(&mut StateEquation, u64) -> Outcome,
) -> Result<Outcome, Stop> {
    loop {
        let left = deadline.saturating_sub(session.work_done()).saturating_mul(STEPS_PER_UNIT);
        let outcome = charged(equation, session, |equation| {
            solve(equation, equation.solver.work_done() + left.min(STEPS_PER_SLICE))
        })?;
        if outcome != Outcome::OutOfWork || session.work_done() >= deadline {
            return Ok(outcome);
        }
    }
}

/// Does something, and counts the solver's work on it.
pub fn charged<T>(
    equation: &mut StateEquation,
    session: &mut Session,
    action: impl FnOnce(&mut StateEquation) -> T,
) -> Result<T, Stop> {
    let before = equation.solver.work_done();
    let result = action(equation);
    charge(&equation.solver, before, session)?;
    Ok(result)
}

/// Counts the solver's work since `before`, and checks that there is memory for it and for a copy.
pub fn charge(solver: &Solver, before: u64, session: &mut Session) -> Result<(), Stop> {
    session.work(1 + (solver.work_done() - before) / STEPS_PER_UNIT)?;
    if solver.bytes() > session.settings.memory / 2 { Err(Stop::OutOfMemory) } else { Ok(()) }
}
