//! Symmetry of colour classes, as in the symbolic reachability graph of Chiola, Dutheillet, Franceschinis and
//! Haddad.
//!
//! A permutation of colours that keeps the net and the questions maps runs to runs, so one marking may stand for
//! its whole orbit. The representative is exact, and so is the size of the orbit, which recovers every count.
//! The initial marking is kept too: so only the difference from it is looked at, and colours that are as they
//! began cost nothing.

mod constraints;
mod group;
mod labelling;
mod peers;
mod relation;
mod rotation;

use std::cmp::Ordering;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use num_bigint::BigUint;
use petrace_model::{PlaceId, Question};

use super::compile::Program;
use super::difference::Change;
use super::watch::named_colours;
use constraints::Constraints;
use group::{Group, Point};
use labelling::Labeller;
use relation::{Partition, Relation, Row, Vertex};

pub struct Symmetry<'a> {
    program: &'a Program<'a>,
    group: Group,
    /// Scratch: all `None` between pictures.
    vertices: IndexVec<Point, Option<Vertex>>,
}

#[derive(Default)]
pub struct Orbit {
    /// Sorted.
    pub representative: Vec<Change>,
    /// The orbit's size is the product of these, divided by the product of the `ties`.
    choices: Vec<u64>,
    ties: Vec<u64>,
}

/// Changes as a relation between the points that they mention. A row's kind is its cell with those taken out.
struct Picture {
    relation: Relation,
    /// The place of each row.
    places: Vec<PlaceId>,
    points: IndexVec<Vertex, Point>,
    /// Refined, and with the subclasses one after another.
    partition: Partition,
    twins: IndexVec<Vertex, Vertex>,
}

impl Orbit {
    pub fn size(&self) -> BigUint {
        self.choices.iter().product::<BigUint>() / self.ties.iter().product::<BigUint>()
    }
}

impl<'a> Symmetry<'a> {
    /// `None` if the net and the questions leave no symmetry.
    pub fn find(program: &'a Program<'a>, questions: &[Question]) -> Option<Self> {
        let group = Group::new(program.net, &Constraints::of(program, &named_colours(program, questions)))?;
        Some(Self { program, vertices: index_vec![None; group.subclasses.len()], group })
    }

    /// The colours that it may move.
    pub fn point_count(&self) -> usize {
        self.vertices.len()
    }

    pub fn orbit(&mut self, changes: &[Change]) -> Orbit {
        let candidates = self.candidate_turns(changes);
        if candidates.is_empty() {
            return self.orbit_under_permutations(changes);
        }
        let rotations = candidates.iter().map(|turns| turns[0].0.size / turns[0].0.step).collect_vec();
        let (mut least, mut ties) = (None::<Orbit>, 0);
        for turns in candidates.into_iter().multi_cartesian_product() {
            let orbit = self.orbit_under_permutations(&self.rotate(changes, &turns));
            match least.as_ref().map(|least| orbit.representative.cmp(&least.representative)) {
                None | Some(Ordering::Less) => (least, ties) = (Some(orbit), 1),
                Some(Ordering::Equal) => ties += 1,
                Some(Ordering::Greater) => {}
            }
        }
        let mut orbit = least.unwrap_or_default();
        orbit.choices.extend(rotations);
        orbit.ties.push(ties);
        orbit
    }

    /// The colours that the changes mention become the first of their subclasses, in their canonical order.
    fn orbit_under_permutations(&mut self, changes: &[Change]) -> Orbit {
        let Picture { relation, places, points, partition, twins } = self.picture(changes);
        let (group, shapes) = (&self.group, &self.program.shapes);
        let (mut names, mut choices) = (Vec::with_capacity(points.len()), Vec::with_capacity(points.len()));
        let subclasses = partition.line.iter().map(|&vertex| group.subclasses[points[vertex]]);
        for (mentioned, subclass) in subclasses.dedup_with_count() {
            let members = &group.members[subclass];
            names.extend_from_slice(&members[..mentioned]);
            choices.extend((1..=members.len() as u64).rev().take(mentioned));
        }
        let rename = |line: &[Vertex]| {
            let mut name_of = index_vec![0; line.len()];
            line.iter().zip(&names).for_each(|(&vertex, &name): (&Vertex, _)| name_of[vertex] = name);
            let rename_row = |(row, &place): (&Row, &PlaceId)| {
                let digits =
                    shapes[place].digits.iter().filter(|each| group.first_points[each.class].is_some());
                let colour: u64 =
                    digits.zip(&row.vertices).map(|(digit, &each)| name_of[each] * digit.stride).sum();
                Change { cell: row.kind + colour, bits: row.weight }
            };
            let mut renamed = relation.rows.iter().zip(&places).map(rename_row).collect_vec();
            renamed.sort_unstable_by_key(|change| change.cell);
            renamed
        };
        let labelling = Labeller { relation: &relation, twins: &twins, rename }.label(partition);
        Orbit { representative: labelling.least.form, choices, ties: labelling.order }
    }

    fn picture(&mut self, changes: &[Change]) -> Picture {
        let mut points = IndexVec::<Vertex, Point>::with_capacity(changes.len());
        let (mut rows, mut places) = (Vec::with_capacity(changes.len()), Vec::with_capacity(changes.len()));
        for change in changes {
            let (place, colour) = self.program.locate(change.cell);
            let mut row = Row { kind: change.cell, weight: change.bits, vertices: Default::default() };
            for digit in &self.program.shapes[place].digits {
                let position = digit.position(colour);
                if let Some(point) = self.group.point(digit.class, position) {
                    row.kind -= position * digit.stride;
                    row.vertices.push(*self.vertices[point].get_or_insert_with(|| points.push(point)));
                }
            }
            rows.push(row);
            places.push(place);
        }
        points.iter().for_each(|&point| self.vertices[point] = None);
        let relation = Relation::new(points.len(), rows);
        let subclasses = points.iter().map(|&point| self.group.subclasses[point].index() as u64).collect();
        let mut partition = Partition::new(&subclasses, &relation);
        partition.refine(&relation);
        let twins = relation.twins(&partition, usize::MAX);
        Picture { relation, places, points, partition, twins }
    }
}
