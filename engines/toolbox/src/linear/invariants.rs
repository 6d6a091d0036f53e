//! Place and transition invariants, and the bounds that follow from them.
//!
//! Read arcs, inhibitor arcs and capacities only forbid firings, so they leave every invariant true. The
//! effect of a reset arc is no constant: its place, or its transition, is in no invariant.

use index_vec::IndexVec;
use petrace_model::{Connection, PlaceId, PtNet, Tokens, TransitionId};

use super::elimination::{Allowance, Vector, combine, entry, null_space};

/// How often bounds are passed on through invariants with negative weights.
const BOUND_ROUNDS: usize = 4;

/// A weighted sum of token counts that no firing changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlaceInvariant {
    /// Sorted by place; none is zero.
    pub weights: Vec<(PlaceId, i64)>,
    pub total: i128,
}

/// A basis of the place invariants, non-negative where that is cheap. `None` if a number overflows, or after
/// `work_limit` steps of a few nanoseconds each.
pub fn place_invariants(net: &PtNet, work_limit: u64) -> Option<Vec<PlaceInvariant>> {
    let equations = net.transitions.iter().map(|transition| {
        effects(transition.connections().iter().map(|connection| (connection.place.index(), connection)))
    });
    let resets = net.connections().filter(|(_, each)| each.reset).map(|(_, each)| each.place.index());
    let invariant = |vector: Vector| {
        let weights: Vec<_> =
            vector.into_iter().map(|(place, weight)| (PlaceId::new(place), weight)).collect();
        let total = weights.iter().try_fold(0_i128, |total, &(place, weight)| {
            total.checked_add(i128::from(weight) * i128::from(net.places[place].initial))
        })?;
        Some(PlaceInvariant { weights, total })
    };
    basis(equations, resets, net.places.len(), work_limit)?.into_iter().map(invariant).collect()
}

/// A basis of the firing counts that change no place, under the same terms as [`place_invariants`].
pub fn transition_invariants(net: &PtNet, work_limit: u64) -> Option<Vec<Vec<(TransitionId, i64)>>> {
    let by_place = net.connections_by_place();
    let equations = by_place
        .iter()
        .map(|each| effects(each.iter().map(|&(transition, each)| (transition.index(), each))));
    let resets = net.connections().filter(|(_, each)| each.reset).map(|(transition, _)| transition.index());
    let typed =
        |vector: Vector| vector.into_iter().map(|(at, count)| (TransitionId::new(at), count)).collect();
    Some(basis(equations, resets, net.transitions.len(), work_limit)?.into_iter().map(typed).collect())
}

/// For each place, a bound that follows from the capacities and from `invariants`.
pub fn place_bounds(net: &PtNet, invariants: &[PlaceInvariant]) -> IndexVec<PlaceId, Option<Tokens>> {
    let mut bounds: IndexVec<PlaceId, _> = net.places.iter().map(|place| place.capacity).collect();
    for _ in 0..BOUND_ROUNDS {
        let before = bounds.clone();
        for invariant in invariants {
            tighten(&mut bounds, invariant, 1);
            tighten(&mut bounds, invariant, -1);
        }
        if bounds == before {
            break;
        }
    }
    bounds
}

/// Bounds the places whose weight has this sign, if all the others are bounded.
fn tighten(
    bounds: &mut IndexVec<PlaceId, Option<Tokens>>,
    invariant: &PlaceInvariant,
    sign: i128,
) -> Option<()> {
    let weights = || invariant.weights.iter().map(|&(place, weight)| (place, sign * i128::from(weight)));
    let mut room = invariant.total.checked_mul(sign)?;
    for (place, weight) in weights().filter(|term| term.1 < 0) {
        room = room.checked_sub(weight * i128::from(bounds[place]?))?;
    }
    for (place, weight) in weights().filter(|term| term.1 > 0) {
        bounds[place] = bounds[place].into_iter().chain(Tokens::try_from(room / weight).ok()).min();
    }
    Some(())
}

fn effects<'a>(connections: impl Iterator<Item = (usize, &'a Connection)>) -> Option<Vector> {
    let changing = connections.filter(|(_, connection)| connection.effect() != 0);
    let narrow = |effect: i128| i64::try_from(effect).ok().filter(|&effect| effect != i64::MIN);
    changing.map(|(index, connection)| Some((index, narrow(connection.effect())?))).collect()
}

fn basis(
    equations: impl Iterator<Item = Option<Vector>>,
    excluded: impl Iterator<Item = usize>,
    unknowns: usize,
    work_limit: u64,
) -> Option<Vec<Vector>> {
    let equations =
        equations.chain(excluded.map(|unknown| Some(vec![(unknown, 1)]))).collect::<Option<_>>()?;
    let mut allowance = Allowance(work_limit);
    let mut basis = null_space(equations, unknowns, &mut allowance)?;
    for vector in basis.iter_mut().filter(|vector| vector.iter().all(|entry| entry.1 < 0)) {
        vector.iter_mut().for_each(|entry| entry.1 = -entry.1);
    }
    cancel_negative_entries(&mut basis, unknowns, &mut allowance);
    basis.sort_unstable();
    Some(basis)
}

/// Adds non-negative vectors to each of the others, where that leaves it non-negative too.
fn cancel_negative_entries(basis: &mut [Vector], unknowns: usize, allowance: &mut Allowance) {
    let is_mixed = |vector: &Vector| vector.iter().any(|entry| entry.1 < 0);
    basis.sort_by_cached_key(|vector| (is_mixed(vector), vector.len()));
    let mut shortest_cover: Vec<Option<usize>> = vec![None; unknowns];
    for index in 0..basis.len() {
        let mut cancel = |mut vector: Vector| {
            while let Some(&(unknown, deficit)) = vector.iter().find(|entry| entry.1 < 0) {
                let cover = &basis[shortest_cover[unknown]?];
                allowance.spend(vector.len() + cover.len())?;
                vector = combine(&vector, entry(cover, unknown)?, cover, -deficit)?;
            }
            Some(vector)
        };
        let negated = || basis[index].iter().map(|&(unknown, value)| (unknown, -value)).collect();
        if let Some(vector) = cancel(basis[index].clone()).or_else(|| cancel(negated())) {
            vector.iter().for_each(|entry| _ = shortest_cover[entry.0].get_or_insert(index));
            basis[index] = vector;
        }
    }
}
