//! FORCE (Aloul, Markov and Sakallah): each variable moves to the mean of the centres of its ties, again and
//! again. It only polishes the sequence that it starts from.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};

use super::hypergraph::{Hypergraph, Sequence, Tie, Variable, positions};

const MOST_ROUNDS: u64 = 200;
const MOST_IDLE_ROUNDS: u64 = 5;
const MOST_WORK: u64 = 1 << 23;

/// The sequence with the least total span among those met.
pub fn force(graph: &Hypergraph, mut sequence: Sequence, session: &mut Session) -> Result<Sequence, Stop> {
    let (mut best, mut best_span, mut best_round) = (sequence.clone(), graph.total_span(&sequence), 0);
    let size = graph.size().max(1);
    for round in 0..(MOST_WORK / size).clamp(MOST_IDLE_ROUNDS, MOST_ROUNDS) {
        session.work(size / 4)?;
        let positions = positions(&sequence);
        let mut pulls: IndexVec<Variable, (f64, f64)> = index_vec![(0.0, 0.0); sequence.len()];
        for Tie { members: tie, weight } in &graph.ties {
            let weight = *weight as f64;
            let centre = tie.iter().map(|&each| f64::from(positions[each])).sum::<f64>() / tie.len() as f64;
            for &variable in tie {
                pulls[variable] = (pulls[variable].0 + weight * centre, pulls[variable].1 + weight);
            }
        }
        let targets: IndexVec<Variable, f64> =
            pulls.iter().map(|&(sum, count)| sum / count.max(1.0)).collect();
        sequence.sort_by(|&one, &other| targets[one].total_cmp(&targets[other]));

        let span = graph.total_span(&sequence);
        if span < best_span {
            (best, best_span, best_round) = (sequence.clone(), span, round);
        } else if round >= best_round + MOST_IDLE_ROUNDS {
            break;
        }
    }
    Ok(best)
}
