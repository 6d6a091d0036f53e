//! Multilevel linear arrangement (Koren and Harel; Safro, Ron and Brandt).
//!
//! Closely tied vertices are merged into clusters, the clusters are arranged in the same way, and then they
//! are opened and sifted. So whole components of the net move as one, which no local search can do.

use fastrand::Rng;
use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};

use super::hypergraph::{Hypergraph, Sequence, Tie, Variable, positions};
use super::sifting::sift;

/// How many members of a large tie are considered as partners, on each side of a vertex.
const PARTNERS: usize = 8;

pub fn arrange(graph: &Hypergraph, rng: &mut Rng, session: &mut Session) -> Result<Sequence, Stop> {
    if graph.ties.is_empty() {
        return Ok(graph.sizes.indices().collect());
    }
    session.work(graph.size() * 4)?;
    let (clusters, sizes) = cluster(graph, rng);
    let coarsen = |tie: &Tie| Tie::new(tie.members.iter().map(|&member| clusters[member]), tie.weight);
    let coarse = positions(&arrange(&Hypergraph::new(sizes, graph.ties.iter().map(coarsen)), rng, session)?);
    sift(graph, graph.sizes.indices().sorted_by_key(|&vertex| coarse[clusters[vertex]]).collect(), session)
}

/// Each vertex joins the neighbour to which it is tied most strongly, for that neighbour's size. Gives the
/// cluster of each vertex, and the size of each cluster.
fn cluster(graph: &Hypergraph, rng: &mut Rng) -> (IndexVec<Variable, Variable>, IndexVec<Variable, i64>) {
    let mut clusters: IndexVec<Variable, Option<Variable>> = index_vec![None; graph.sizes.len()];
    let mut sizes = IndexVec::new();
    let mut strengths: IndexVec<Variable, f64> = index_vec![0.0; graph.sizes.len()];
    let mut neighbours = Vec::new();
    for vertex in graph.sizes.indices().sorted_by_cached_key(|&vertex| (graph.sizes[vertex], rng.u32(..))) {
        if clusters[vertex].is_some() {
            continue;
        }
        for Tie { members, weight } in graph.incident[vertex].iter().map(|&tie| &graph.ties[tie]) {
            let start = members.partition_point(|&member| member < vertex).saturating_sub(PARTNERS);
            for &member in members[start..].iter().take(2 * PARTNERS + 1).filter(|&&member| member != vertex)
            {
                neighbours.extend((strengths[member] == 0.0).then_some(member));
                strengths[member] += *weight as f64 / (members.len() - 1) as f64;
            }
        }
        let attraction = |neighbour: Variable| {
            let size = clusters[neighbour].map_or(graph.sizes[neighbour], |cluster| sizes[cluster]);
            (std::mem::take(&mut strengths[neighbour]) / size as f64, neighbour)
        };
        let partner = neighbours.drain(..).map(attraction).max_by(|one, other| one.0.total_cmp(&other.0));
        let cluster = match partner {
            Some((_, partner)) => *clusters[partner].get_or_insert_with(|| sizes.push(graph.sizes[partner])),
            None => sizes.push(0),
        };
        clusters[vertex] = Some(cluster);
        sizes[cluster] += graph.sizes[vertex];
    }
    (clusters.into_iter().flatten().collect(), sizes)
}
