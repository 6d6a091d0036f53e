//! Symmetries of a P/T net and its questions (Starke; Schmidt), found by individualisation and refinement.
//!
//! The search is a heuristic: it compares hashes, and backtracks little, so it may miss a symmetry. It cannot
//! invent one, since each permutation is checked against the net and the questions themselves.

mod graph;
mod permutation;

use graph::{Colouring, Graph, Vertex};
pub use permutation::Permutation;
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, PtNet};

/// How many images of a vertex are tried below the level at which a symmetry is sought.
const MOST_BRANCHES: usize = 2;

/// Generators of a group of symmetries that keep the initial marking and each of the conditions. The search
/// ends with those found so far after `work`.
pub fn generators(
    net: &PtNet,
    conditions: &[Condition],
    work: u64,
    session: &mut Session,
) -> Result<Vec<Permutation>, Stop> {
    let graph = Graph::new(net, conditions);
    let deadline = session.work_done().saturating_add(work);
    let mut search = Search { net, conditions, graph: &graph, chain: Vec::new(), deadline };

    let mut colouring = graph.refined(graph.colours.clone(), session)?;
    while let Some(base) =
        colouring.first_with_a_twin(net.places.len()).filter(|_| session.work_done() < deadline - work / 2)
    {
        let finer = graph.refined(colouring.singling_out(base), session)?;
        search.chain.push((std::mem::replace(&mut colouring, finer), Some(base)));
    }
    search.chain.push((colouring, None));

    // From the smallest subgroup up, so that known symmetries spare the search within their orbits.
    let mut orbits: Vec<Vertex> = (0..net.places.len()).collect();
    let mut found = Vec::new();
    for (level, (colouring, base)) in search.chain.iter().enumerate().rev() {
        let Some(base) = *base else { continue };
        for image in colouring.with_colour(colouring.of(base)).filter(|&image| image < net.places.len()) {
            if representative(&mut orbits, image) != representative(&mut orbits, base)
                && let Some(symmetry) = search.matching(level + 1, colouring.singling_out(image), session)?
            {
                for (place, image) in symmetry.moved_places() {
                    let (one, other) = (
                        representative(&mut orbits, place.index()),
                        representative(&mut orbits, image.index()),
                    );
                    orbits[one] = other;
                }
                found.push(symmetry);
            }
        }
    }
    Ok(found)
}

struct Search<'a> {
    net: &'a PtNet,
    conditions: &'a [Condition],
    graph: &'a Graph,
    /// Ever finer colourings, each with the place that is singled out to get the next.
    chain: Vec<(Colouring, Option<Vertex>)>,
    deadline: u64,
}

impl Search<'_> {
    /// A symmetry that takes the chain's colouring at `level` to this one.
    fn matching(
        &self,
        level: usize,
        target: Colouring,
        session: &mut Session,
    ) -> Result<Option<Permutation>, Stop> {
        if session.work_done() > self.deadline {
            return Ok(None);
        }
        let ((source, base), target) = (&self.chain[level], self.graph.refined(target, session)?);
        let Some(images) = source.nearest_mapping_to(&target) else { return Ok(None) };
        if let Some(symmetry) = Permutation::checked(self.net, self.conditions, &images) {
            return Ok(Some(symmetry));
        }
        let Some(base) = *base else { return Ok(None) };
        let others = target.with_colour(source.of(base)).filter(|&image| image != images[base]);
        for image in std::iter::once(images[base]).chain(others).take(MOST_BRANCHES) {
            if let Some(symmetry) = self.matching(level + 1, target.singling_out(image), session)? {
                return Ok(Some(symmetry));
            }
        }
        Ok(None)
    }
}

fn representative(orbits: &mut [Vertex], mut vertex: Vertex) -> Vertex {
    while orbits[vertex] != vertex {
        orbits[vertex] = orbits[orbits[vertex]];
        vertex = orbits[vertex];
    }
    vertex
}
