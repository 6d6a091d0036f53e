//! The moves of a walk, and how to make them shorter.

use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, Trace};

use crate::Semantics;

/// The firings that may be spent on shortening one route, besides a few passes over it.
const SHORTENING_EFFORT: usize = 1 << 15;

#[derive(Clone)]
pub struct Move<Label> {
    pub label: Label,
    pub times: u64,
}

impl<Label> Move<Label> {
    #[inline]
    pub fn once(label: Label) -> Self {
        Self { label, times: 1 }
    }

    /// Fires the enabled label up to `times` times, and returns the move that was really made.
    #[inline]
    pub fn make(self, semantics: &mut impl Semantics<Label = Label>) -> Result<Self, Stop> {
        if self.times == 1 {
            semantics.fire(&self.label).map(|()| self)
        } else {
            Ok(Self { times: semantics.fire_repeatedly(&self.label, self.times)?, ..self })
        }
    }
}

pub fn trace<S: Semantics>(semantics: &S, route: &[Move<S::Label>]) -> Trace {
    let mut trace = Trace::default();
    for moves in
        route.chunk_by(|one, next| one.label == next.label && one.times.max(next.times) <= u32::MAX.into())
    {
        let firing = semantics.firing(&moves[0].label);
        match moves.iter().map(|each| each.times).sum() {
            1 => trace.push(firing),
            times => trace.repeat(Trace::from_iter([firing]), times),
        }
    }
    trace
}

/// A route that is no longer, and ends where `arrived` holds, as `route` does. It cuts out cycles, and then
/// drops ever smaller stretches of moves as in delta debugging.
pub fn shorten<S: Semantics>(
    semantics: &mut S,
    route: &[Move<S::Label>],
    arrived: impl Fn(&mut S) -> Result<bool, Stop>,
    session: &mut Session,
) -> Result<Vec<Move<S::Label>>, Stop> {
    let acyclic = without_cycles(semantics, route)?;
    let mut best = attempt(semantics, acyclic.iter(), &arrived)?.unwrap_or_else(|| route.to_vec());
    let mut effort = SHORTENING_EFFORT + 4 * best.len();
    let mut stretch = best.len().div_ceil(2);
    while stretch > 0 {
        let mut start = 0;
        while start < best.len() {
            let Some(left) = effort.checked_sub(best.len()) else { return Ok(best) };
            effort = left;
            session.work(best.len() as u64)?;
            let kept = best[..start].iter().chain(best.iter().skip(start + stretch));
            match attempt(semantics, kept, &arrived)? {
                Some(shorter) => best = shorter,
                None => start += stretch,
            }
        }
        stretch /= 2;
    }
    Ok(best)
}

/// States are told apart by a hash alone, so the result has to be tried.
fn without_cycles<S: Semantics>(
    semantics: &mut S,
    route: &[Move<S::Label>],
) -> Result<Vec<Move<S::Label>>, Stop> {
    let (mut code, mut hashes) = (Vec::new(), Vec::new());
    semantics.restart();
    hashes.push(semantics.fingerprint(&mut code)?);
    for each in route {
        each.clone().make(semantics)?;
        hashes.push(semantics.fingerprint(&mut code)?);
    }
    let last_visit: HashMap<u64, usize> = hashes.iter().copied().zip(0..).collect();
    let leavings =
        std::iter::successors(Some(last_visit[&hashes[0]]), |&at| Some(last_visit[hashes.get(at + 1)?]));
    Ok(leavings.filter_map(|at| route.get(at).cloned()).collect())
}

/// Makes those of the moves that are enabled in their turn, until it has arrived.
fn attempt<'a, S: Semantics<Label: 'a>>(
    semantics: &mut S,
    moves: impl Iterator<Item = &'a Move<S::Label>>,
    arrived: &impl Fn(&mut S) -> Result<bool, Stop>,
) -> Result<Option<Vec<Move<S::Label>>>, Stop> {
    semantics.restart();
    let mut made = Vec::new();
    for each in moves {
        if arrived(semantics)? {
            break;
        } else if semantics.is_enabled(&each.label)? {
            made.push(each.clone().make(semantics)?);
        }
    }
    Ok(arrived(semantics)?.then_some(made))
}
