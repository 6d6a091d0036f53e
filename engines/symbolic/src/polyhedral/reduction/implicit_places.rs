//! Implicit places (Berthelot; Colom and Silva): an invariant gives their tokens, and the state equation shows
//! that they are never all that keeps a transition from firing, idle ones included. Without such a place the net
//! has the same runs, and each marking still tells what the place holds.

use itertools::Itertools;
use petrace_contract::{Knowledge, Session, Stop};
use petrace_model::{Condition, Connection, PlaceId, Sum};
use petrace_toolbox::linear::{PlaceInvariant, StateEquation, place_bounds, place_invariants};

use super::{Equation, Reducer, Status};

/// In steps of a few nanoseconds: for all rounds together, and for one question to the state equation.
pub const ALLOWANCE: u64 = 1 << 23;
const WORK_FOR_A_QUESTION: u64 = 1 << 19;
const STEPS_IN_A_UNIT: u64 = 16;

pub fn remove(reducer: &mut Reducer, session: &mut Session) -> Result<bool, Stop> {
    let mut askers = vec![Vec::new(); reducer.places.len()];
    for (transition, arcs) in reducer.arcs.iter_enumerated() {
        arcs.iter().filter(|arc| arc.take > 0).for_each(|arc| askers[arc.place.index()].push(transition));
    }
    let has_company = |arcs: &[Connection]| arcs.iter().filter(|arc| arc.need() > 0).nth(1).is_some();
    let candidates = reducer.places.indices().filter(|&place| {
        let askers = &askers[place.index()];
        reducer.status[place] == Status::Single && askers.iter().all(|&each| has_company(&reducer.arcs[each]))
    });
    let candidates = candidates.sorted_by_key(|place| askers[place.index()].len()).collect_vec();
    if candidates.is_empty() || reducer.allowance == 0 {
        return Ok(false);
    }

    let (places, net) = reducer.snapshot()?;
    let renumbered = |place: PlaceId| PlaceId::new(places.partition_point(|&other| other < place));
    let mut invariants = place_invariants(&net, reducer.allowance).unwrap_or_default();
    let Ok(mut equation) = StateEquation::new(&net, &Knowledge::default(), session.settings.seed) else {
        return Ok(false);
    };
    let bounds = place_bounds(&net, &invariants);
    equation.learn_invariants(&invariants);
    let before = reducer.equations.len();
    for gone in candidates {
        let (place, start) = (renumbered(gone), equation.solver.work_done());
        if start >= reducer.allowance {
            break;
        }
        let defining = invariants.iter().positions(|each| weight(each, place).abs() == 1);
        let Some(defining) = defining.min_by_key(|&at| invariants[at].weights.len()) else { continue };
        let mut restricts = |arcs: &[Connection]| {
            let tests = arcs.iter().filter(|arc| reducer.status[arc.place] != Status::Gone).map(|arc| {
                let enough = Condition::at_least(Sum::of([renumbered(arc.place)]), arc.need().into());
                if arc.place == gone { !enough } else { enough }
            });
            equation.solver.work_done() >= reducer.allowance
                || equation.can_hold(&Condition::And(tests.collect()), WORK_FOR_A_QUESTION)
        };
        if !askers[gone.index()].iter().any(|&transition| restricts(&reducer.arcs[transition])) {
            let definition = invariants.swap_remove(defining);
            invariants =
                invariants.into_iter().filter_map(|each| without(each, place, &definition)).collect();
            let sign = i128::from(weight(&definition, place));
            let others = definition.weights.iter().filter(|term| term.0 != place);
            let terms = others.map(|term| (places[term.0.index()], -sign * i128::from(term.1))).collect();
            let constant = definition.total.checked_mul(sign).ok_or(Stop::Overflow)?;
            reducer.record(Equation::Implicit { gone, terms, constant, bound: bounds[place] });
        }
        session.work((equation.solver.work_done() - start + invariants.len() as u64) / STEPS_IN_A_UNIT)?;
    }
    reducer.allowance = reducer.allowance.saturating_sub(equation.solver.work_done());
    reducer.drop_arcs_to_gone_places();
    Ok(reducer.equations.len() > before)
}

fn weight(invariant: &PlaceInvariant, place: PlaceId) -> i64 {
    invariant.weights.binary_search_by_key(&place, |term| term.0).map_or(0, |at| invariant.weights[at].1)
}

/// Cancels the place by means of its definition, in which its weight is 1 or -1. `None` on overflow.
fn without(invariant: PlaceInvariant, place: PlaceId, definition: &PlaceInvariant) -> Option<PlaceInvariant> {
    let factor = weight(&invariant, place).checked_mul(weight(definition, place))?;
    if factor == 0 {
        return Some(invariant);
    }
    let places = invariant.weights.iter().merge(&definition.weights).map(|term| term.0).dedup();
    let terms = places.map(|each| {
        let difference =
            weight(&invariant, each).checked_sub(weight(definition, each).checked_mul(factor)?)?;
        (difference != i64::MIN).then_some((each, difference))
    });
    Some(PlaceInvariant {
        weights: terms.filter(|term| term.is_none_or(|term| term.1 != 0)).collect::<Option<_>>()?,
        total: invariant.total.checked_sub(definition.total.checked_mul(factor.into())?)?,
    })
}
