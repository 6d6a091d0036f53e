//! Sifting on the hypergraph: each vertex in turn moves to where the total span of the ties is least.
//!
//! With the ties that begin and end at each vertex tallied, passing one neighbour costs a few additions.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};

use super::hypergraph::{Hypergraph, Positions, Sequence, Variable, positions};

/// How far a vertex may move at once.
const REACH: usize = 128;
const MOST_PASSES: usize = 8;

/// The weights of the ties whose lowest, and whose highest, member is one vertex.
type Tally = IndexVec<Variable, [i64; 2]>;

struct Sifter<'a> {
    graph: &'a Hypergraph,
    sequence: Sequence,
    positions: Positions,
    /// The lowest and the highest member of each tie, the moving vertex aside.
    ends: Vec<[Variable; 2]>,
    /// Of the ties that the moving vertex is not in.
    others: Tally,
    /// Of the ties that it is in.
    own: Tally,
}

pub fn sift(graph: &Hypergraph, sequence: Sequence, session: &mut Session) -> Result<Sequence, Stop> {
    let (positions, tally) = (positions(&sequence), index_vec![[0; 2]; sequence.len()]);
    let mut sifter =
        Sifter { graph, sequence, positions, ends: Vec::new(), others: tally.clone(), own: tally };
    for tie in 0..graph.ties.len() {
        sifter.ends.push(sifter.find_ends(tie, None));
        count(&mut sifter.others, sifter.ends[tie], graph.ties[tie].weight);
    }
    let mut total = graph.total_span(&sifter.sequence);
    for _ in 0..MOST_PASSES {
        session.work((graph.size() + (graph.sizes.len() * REACH.min(graph.sizes.len()) / 8) as u64) / 2)?;
        let gain: i64 = sifter.sequence.clone().into_iter().map(|vertex| sifter.settle(vertex)).sum();
        total -= gain;
        if gain <= total.max(0) / 200 {
            break;
        }
    }
    Ok(sifter.sequence)
}

fn count(tally: &mut Tally, [lowest, highest]: [Variable; 2], weight: i64) {
    tally[lowest][0] += weight;
    tally[highest][1] += weight;
}

impl Sifter<'_> {
    fn find_ends(&self, tie: usize, except: Option<Variable>) -> [Variable; 2] {
        let members = self.graph.ties[tie].members.iter().filter(|&&member| Some(member) != except);
        let positions = members.map(|&member| self.positions[member] as usize);
        let (low, high) =
            positions.fold((usize::MAX, 0), |(low, high), each| (low.min(each), high.max(each)));
        [self.sequence[low], self.sequence[high]]
    }

    /// Moves the vertex to its best position, and returns the gain.
    fn settle(&mut self, vertex: Variable) -> i64 {
        let (graph, from) = (self.graph, self.positions[vertex]);
        // The weights of its ties whose other members all lie above it, and all below it.
        let mut pulls = [0; 2];
        for &tie in &graph.incident[vertex] {
            let weight = graph.ties[tie].weight;
            count(&mut self.others, self.ends[tie], -weight);
            if self.ends[tie].contains(&vertex) {
                self.ends[tie] = self.find_ends(tie, Some(vertex));
            }
            count(&mut self.own, self.ends[tie], weight);
            pulls[0] += weight * i64::from(self.positions[self.ends[tie][0]] > from);
            pulls[1] += weight * i64::from(self.positions[self.ends[tie][1]] < from);
        }

        let from = from as usize;
        let upwards = self.best_move(vertex, (from + 1..self.sequence.len()).take(REACH), 0, pulls);
        let downwards = self.best_move(vertex, (0..from).rev().take(REACH), 1, pulls);
        let (change, to) = upwards.min(downwards);
        let moved = from.min(to)..=from.max(to);
        match to > from {
            true => self.sequence[moved.clone()].rotate_left(1),
            false => self.sequence[moved.clone()].rotate_right(1),
        }
        moved.for_each(|position| self.positions[self.sequence[position]] = position as u32);

        for &tie in &graph.incident[vertex] {
            let [lowest, highest] = self.ends[tie];
            count(&mut self.own, [lowest, highest], -graph.ties[tie].weight);
            let position = |member: &Variable| self.positions[*member];
            self.ends[tie] = [
                std::cmp::min_by_key(lowest, vertex, position),
                std::cmp::max_by_key(highest, vertex, position),
            ];
            count(&mut self.others, self.ends[tie], graph.ties[tie].weight);
        }
        -change
    }

    /// The least change in the total span along a way, and where. `near` is the end of a tie that is met first.
    fn best_move(
        &self,
        vertex: Variable,
        way: impl Iterator<Item = usize>,
        near: usize,
        pulls: [i64; 2],
    ) -> (i64, usize) {
        let (sizes, far) = (&self.graph.sizes, 1 - near);
        let (mut ahead, mut behind) = (pulls[near], pulls[far]);
        let (mut change, mut best) = (0, (0, self.positions[vertex] as usize));
        for position in way {
            let passed = self.sequence[position];
            ahead -= self.own[passed][near];
            change += sizes[vertex] * (self.others[passed][near] - self.others[passed][far]);
            change += sizes[passed] * (behind - ahead);
            behind += self.own[passed][far];
            if change < best.0 {
                best = (change, position);
            }
        }
        best
    }
}
