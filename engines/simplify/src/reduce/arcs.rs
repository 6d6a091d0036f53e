//! Combining and comparing the arcs of transitions.

use itertools::{EitherOrBoth, Itertools};
use petrace_model::{Connection, PlaceId, TransitionId};

use super::net::{ANY_COUNT, WorkingNet};

/// `None` if a weight overflows.
pub fn plain_arc(place: PlaceId, need: i128, effect: i128) -> Option<Connection> {
    let (take, put) = (need.try_into().ok()?, need.checked_add(effect)?.try_into().ok()?);
    Some(Connection { take, put, ..Connection::to(place) })
}

/// The arc of a transition that fires `times` times in a row.
fn repeated(arc: &Connection, times: u64) -> Option<Connection> {
    if times == 1 {
        return Some(*arc);
    }
    let effect = arc.effect().checked_mul(times.into())?;
    plain_arc(arc.place, i128::from(arc.need()).checked_sub((effect - arc.effect()).min(0))?, effect)
}

/// The arcs of `first` followed by `second`, `times` times. `None` if a weight overflows.
///
/// Only needs and effects are combined, so a place that is touched more than once must be plain.
pub fn composed(
    net: &WorkingNet,
    first: TransitionId,
    second: TransitionId,
    times: u64,
) -> Option<Vec<Connection>> {
    let pairs = net.arcs(first).merge_join_by(net.arcs(second), |one, other| one.place.cmp(&other.place));
    let combine = |pair: EitherOrBoth<&Connection>| match pair {
        EitherOrBoth::Left(early) => Some(*early),
        EitherOrBoth::Right(late) => repeated(late, times),
        EitherOrBoth::Both(early, late) => {
            let late = repeated(late, times)?;
            let need = i128::from(early.need()).max(i128::from(late.need()) - early.effect());
            plain_arc(early.place, need, early.effect() + late.effect())
        }
    };
    pairs.map(combine).filter(|arc| arc.is_none_or(|arc| arc != Connection::to(arc.place))).collect()
}

/// The weight of an ordinary input arc that stands alone.
pub fn only_takes(arc: &Connection) -> Option<u64> {
    (arc.take > 0 && arc.read <= arc.take && arc.put == 0 && !arc.reset && arc.inhibit.is_none())
        .then_some(arc.take)
}

/// The weight of an ordinary output arc that stands alone.
pub fn only_puts(arc: &Connection) -> Option<u64> {
    (*arc == Connection { put: arc.put, ..Connection::to(arc.place) }).then_some(arc.put)
}

/// Whether a transition with the `other` arcs is enabled whenever this one is, and has the same effect.
pub fn does_at_most<'a>(
    net: &WorkingNet,
    transition: TransitionId,
    other: impl Iterator<Item = &'a Connection>,
) -> bool {
    let effect = |arc: &Connection| (arc.reset, if arc.reset { arc.put.into() } else { arc.effect() });
    net.arcs(transition).merge_join_by(other, |own, other| own.place.cmp(&other.place)).all(|pair| {
        let (own, other) = pair.left_and_right();
        let (strict, lax) =
            (own.map_or(ANY_COUNT, |arc| net.window(arc)), other.map_or(ANY_COUNT, |arc| net.window(arc)));
        lax.least <= strict.least
            && strict.most <= lax.most
            && own.map_or((false, 0), effect) == other.map_or((false, 0), effect)
    })
}

/// A hash of the transition's effect, such that the hash of two firings is the sum of theirs.
pub fn fingerprint(net: &WorkingNet, transition: TransitionId) -> u64 {
    let term = |arc: &Connection| {
        let weight = fastrand::Rng::with_seed(arc.place.raw().into()).u64(..);
        weight.wrapping_mul(arc.put.wrapping_sub(arc.take))
    };
    net.arcs(transition).map(term).fold(0, u64::wrapping_add)
}
