//! The search for a siphon that contains no marked trap.
//!
//! The solver proposes a siphon. If it contains a marked trap, every set around that trap is ruled out, and the
//! solver is asked again.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{PlaceId, PtNet};
use petrace_toolbox::linear::{Atom, Literal, Outcome, Range, Solver, Variable};

use super::classes::Ordinary;
use crate::effort::{STEPS_PER_SLICE, charge, size_of};
use crate::traps_and_siphons::{Closure, PlaceSet};

/// Which transitions must have an input place in the siphon.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Starving {
    Some,
    All,
}

/// Whether every siphon that starves these transitions contains a marked trap.
pub fn holds(net: &PtNet, graph: &Ordinary, starving: Starving, session: &mut Session) -> Result<bool, Stop> {
    let mut solver = Solver::new(session.settings.seed);
    let bit = Range { least: Some(0), most: Some(1) };
    let variables: IndexVec<PlaceId, Variable> = net.places.iter().map(|_| solver.variable(bit)).collect();
    let is_member: IndexVec<PlaceId, Atom> = variables.iter().map(|&each| solver.at_least(each, 1)).collect();
    let mut starved = Vec::new();
    for (inputs, outputs) in graph.inputs.iter().zip(&graph.outputs) {
        let inputs: Vec<Literal> = inputs.iter().map(|&input| is_member[input].into()).collect();
        let feeds_none = solver.all(outputs.iter().map(|&output| (!is_member[output]).into()).collect());
        let keeps_it_empty = solver.any([&inputs[..], &[feeds_none]].concat());
        solver.require(keeps_it_empty);
        starved.push(solver.any(inputs));
    }
    let goal = solver.join(starved, starving == Starving::All);

    let (traps, zeros, size) = (Closure::traps(net), index_vec![0; net.places.len()], size_of(net));
    loop {
        let before = solver.work_done();
        let outcome = solver.solve(goal, before + STEPS_PER_SLICE);
        charge(&solver, before, session)?;
        session.work(size / 8)?;
        match outcome {
            Outcome::Impossible => return Ok(true),
            Outcome::Inexact => return Err(Stop::declined("rounding errors got in the way")),
            Outcome::OutOfWork => continue,
            Outcome::Solution => {}
        }
        let siphon: PlaceSet = variables.iter().map(|&variable| solver.value(variable) > 0.75).collect();
        let largest = traps.largest(siphon.clone(), &zeros, |_| true);
        let Some(seed) = largest.indices().find(|&place| largest[place] && net.places[place].initial > 0)
        else {
            // The proposal was made in floating point.
            let is_sound = starves(&siphon, graph, starving);
            return if is_sound { Ok(false) } else { Err(Stop::declined("rounding errors got in the way")) };
        };
        let trap = traps.grow(seed, &largest, &zeros, |_| true);
        let leaves_one_out = solver.any(trap.into_iter().map(|place| (!is_member[place]).into()).collect());
        solver.require(leaves_one_out);
    }
}

/// Whether the set is a siphon that starves these transitions.
fn starves(set: &PlaceSet, graph: &Ordinary, starving: Starving) -> bool {
    let meets = |places: &Vec<PlaceId>| places.iter().any(|&place| set[place]);
    let is_siphon =
        graph.inputs.iter().zip(&graph.outputs).all(|(inputs, outputs)| meets(inputs) || !meets(outputs));
    is_siphon
        && if starving == Starving::All {
            graph.inputs.iter().all(meets)
        } else {
            graph.inputs.iter().any(meets)
        }
}
