//! Relations between colours, and the ordered partitions that tell their colours apart.

use std::cell::OnceCell;

use index_vec::{IndexVec, index_vec};
use petrace_model::HashSet;
use petrace_toolbox::firing::Rows;
use smallvec::SmallVec;

use crate::coloured::scramble;

index_vec::define_index_type! {
    /// A colour that a permutation may move, within one relation.
    pub struct Vertex = u32;
}

/// A statement about some vertices. No permutation changes its kind or its weight.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    pub kind: u64,
    pub weight: u64,
    pub vertices: SmallVec<[Vertex; 4]>,
}

/// A set of rows.
pub struct Relation {
    pub rows: Vec<Row>,
    /// The rows that mention each vertex.
    mentions: Rows<Vertex, usize>,
    /// The rows with several vertices.
    links: Vec<usize>,
    index: OnceCell<HashSet<Row>>,
}

/// The vertices in a line, cut into blocks. Blocks only ever split, in ways that do not depend on how the
/// vertices are numbered.
#[derive(Clone)]
pub struct Partition {
    pub line: Vec<Vertex>,
    /// Where each vertex's block starts in the line.
    starts: IndexVec<Vertex, u32>,
}

impl Relation {
    pub fn new(vertices: usize, rows: Vec<Row>) -> Self {
        let mut mentions = Vec::with_capacity(2 * rows.len());
        for (position, row) in rows.iter().enumerate() {
            mentions.extend(row.vertices.iter().map(|&vertex| (vertex, position)));
        }
        let links = (0..rows.len()).filter(|&position| rows[position].vertices.len() > 1).collect();
        Self { mentions: Rows::new(vertices, mentions), links, rows, index: OnceCell::new() }
    }

    /// Whether exchanging the two leaves the relation as it is. This is an equivalence.
    fn are_twins(&self, one: Vertex, other: Vertex) -> bool {
        let exchange = |&vertex: &Vertex| match vertex {
            _ if vertex == one => other,
            _ if vertex == other => one,
            _ => vertex,
        };
        let (ones, others) = (&self.mentions[one], &self.mentions[other]);
        ones.len() == others.len()
            && ones.iter().zip(others).all(|(&row, &opposite)| {
                let (row, opposite) = (&self.rows[row], &self.rows[opposite]);
                let image = row.vertices.iter().map(exchange);
                // Twins are mostly mentioned in the same order, which spares the index.
                (row.kind, row.weight) == (opposite.kind, opposite.weight)
                    && image.clone().eq(opposite.vertices.iter().copied())
                    || (self.index.get_or_init(|| self.rows.iter().cloned().collect()))
                        .contains(&Row { vertices: image.collect(), ..*row })
            })
    }

    /// A leader for each vertex, which is its twin and in its block. A vertex is compared with no more than
    /// `most_tries` leaders; without that limit, all twins in a block have the same one.
    pub fn twins(&self, partition: &Partition, most_tries: usize) -> IndexVec<Vertex, Vertex> {
        let mut twins: IndexVec<Vertex, Vertex> = partition.starts.indices().collect();
        let mut leaders = Vec::new();
        for block in partition.blocks() {
            leaders.clear();
            for &vertex in block {
                match leaders.iter().rev().take(most_tries).find(|&&leader| self.are_twins(leader, vertex)) {
                    Some(&leader) => twins[vertex] = leader,
                    None => leaders.push(vertex),
                }
            }
        }
        twins
    }
}

impl Partition {
    /// Blocks in the order of the vertices' ranks, split by the rows that mention them.
    pub fn new(ranks: &IndexVec<Vertex, u64>, relation: &Relation) -> Self {
        let mut partition = Self { line: ranks.indices().collect(), starts: index_vec![0; ranks.len()] };
        partition.split_by(ranks);
        partition.split_by_rows(relation.rows.iter());
        partition
    }

    pub fn blocks(&self) -> impl Iterator<Item = &[Vertex]> {
        self.line.chunk_by(|&one, &next| self.starts[one] == self.starts[next])
    }

    /// Splits blocks until the vertices of each are linked alike to every block.
    pub fn refine(&mut self, relation: &Relation) {
        let links = relation.links.iter().map(|&position| &relation.rows[position]);
        while !relation.links.is_empty() && self.split_by_rows(links.clone()) {}
    }

    /// The refined partition in which the vertex stands alone, before the rest of its block.
    pub fn single_out(&self, vertex: Vertex, relation: &Relation) -> Self {
        let mut finer = self.clone();
        finer.split_by(&self.starts.indices().map(|each| u64::from(each != vertex)).collect());
        finer.refine(relation);
        finer
    }

    /// Vertices are told apart by hashes. A collision leaves a block whole, which costs time alone.
    fn split_by_rows<'a>(&mut self, rows: impl Iterator<Item = &'a Row>) -> bool {
        let mut hashes = index_vec![0_u64; self.line.len()];
        for row in rows {
            let blocks = row.vertices.iter().map(|&vertex| self.starts[vertex]);
            let whole = blocks.fold(scramble((row.kind, row.weight)), |hash, block| scramble((hash, block)));
            for (position, &vertex) in row.vertices.iter().enumerate() {
                let first = row.vertices.iter().position(|&each| each == vertex);
                hashes[vertex] = hashes[vertex].wrapping_add(scramble((whole, position, first)));
            }
        }
        self.split_by(&hashes)
    }

    /// Returns whether any block has split.
    fn split_by(&mut self, keys: &IndexVec<Vertex, u64>) -> bool {
        let (mut start, mut has_split) = (0, false);
        while start < self.line.len() {
            let rest = &mut self.line[start..];
            let length = rest.iter().take_while(|&&each| self.starts[each] as usize == start).count();
            rest[..length].sort_unstable_by_key(|&each| keys[each]);
            for block in rest[..length].chunk_by(|&one, &next| keys[one] == keys[next]) {
                has_split |= block.len() < length;
                block.iter().for_each(|&each| self.starts[each] = start as u32);
                start += block.len();
            }
        }
        has_split
    }
}
