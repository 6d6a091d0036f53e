//! The group of a net's symmetries: a product of one group for each class.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{ClassId, ColouredNet, HashMap};
use petrace_toolbox::firing::Rows;

use super::constraints::{Colours, Constraints, Freedom};
use super::relation::{Partition, Relation, Row, Vertex};
use crate::coloured::compile::turn;

/// A colour is tried against this many subclasses before it gets its own, which can only shrink the group.
const MOST_TRIES: usize = 64;

index_vec::define_index_type! {
    /// A colour of a permuted class, numbered through all those classes.
    pub struct Point = u32;
}

index_vec::define_index_type! {
    /// A static subclass: colours that may be permuted in every way.
    pub struct Subclass = u32;
}

/// The rotations of a class by the multiples of `step`, which divides its size.
#[derive(Clone, Copy)]
pub struct Ring {
    pub class: ClassId,
    pub size: u64,
    pub step: u64,
}

pub struct Group {
    pub rings: Vec<Ring>,
    /// For each class that is permuted, the point of its first colour.
    pub first_points: IndexVec<ClassId, Option<Point>>,
    pub subclasses: IndexVec<Point, Subclass>,
    /// The colours of each subclass, as positions in their class.
    pub members: Rows<Subclass, u64>,
}

impl Group {
    /// `None` if only the identity meets the constraints.
    pub fn new(net: &ColouredNet, constraints: &Constraints) -> Option<Self> {
        let with =
            |freedom| net.classes.indices().filter(move |&class| constraints.freedom[class] == freedom);
        let rings =
            with(Freedom::Rotations).filter_map(|class| ring(class, net.classes[class].size(), constraints));

        let mut first_points = index_vec![None; net.classes.len()];
        let mut colours = IndexVec::<Point, (ClassId, u64)>::new();
        for class in with(Freedom::Permutations) {
            first_points[class] = Some(colours.next_idx());
            colours.extend((0..net.classes[class].size()).map(|position| (class, position)));
        }
        let relation = Relation::new(colours.len(), rows(constraints, &first_points));
        let classes = colours.iter().map(|colour| colour.0.index() as u64).collect();
        let twins = relation.twins(&Partition::new(&classes, &relation), MOST_TRIES);
        let subclasses: IndexVec<Point, _> =
            twins.iter().map(|leader| Subclass::new(leader.index())).collect();
        let members =
            Rows::new(colours.len(), subclasses.iter().zip(&colours).map(|(&id, colour)| (id, colour.1)));

        let moving = subclasses.iter().zip(&colours).filter(|each| members[*each.0].len() > 1);
        let moving = moving.map(|(_, colour)| colour.0).dedup().collect_vec();
        with(Freedom::Permutations)
            .filter(|class| !moving.contains(class))
            .for_each(|class| first_points[class] = None);
        let rings = rings.collect_vec();
        (!rings.is_empty() || !moving.is_empty()).then_some(Self { rings, first_points, subclasses, members })
    }

    #[inline]
    pub fn point(&self, class: ClassId, position: u64) -> Option<Point> {
        self.first_points[class].map(|first| first + position as usize)
    }
}

/// The finest rotations of the class that keep every statement.
fn ring(class: ClassId, size: u64, constraints: &Constraints) -> Option<Ring> {
    let keeps = |step: u64| {
        constraints.statements.iter().all(|((kind, colours), count)| {
            let rotate =
                |&(each, at): &(ClassId, u64)| (each, if each == class { turn(at, step, size) } else { at });
            constraints.statements.get(&(*kind, colours.iter().map(rotate).collect::<Colours>()))
                == Some(count)
        })
    };
    (1..size).find(|&step| size.is_multiple_of(step) && keeps(step)).map(|step| Ring { class, size, step })
}

/// The statements as a relation between points. Their other colours become part of their kinds.
fn rows(constraints: &Constraints, first_points: &IndexVec<ClassId, Option<Point>>) -> Vec<Row> {
    let mut kinds = HashMap::default();
    let vertex = |&(class, at): &(ClassId, u64)| {
        first_points[class].map(|first| Vertex::new(first.index() + at as usize))
    };
    let row = |((kind, colours), &weight): (&(usize, Colours), _)| {
        let fixed = colours.iter().map(|colour| vertex(colour).is_none().then_some(*colour)).collect_vec();
        let next = kinds.len() as u64;
        let kind = *kinds.entry((*kind, fixed)).or_insert(next);
        Row { kind, weight, vertices: colours.iter().filter_map(vertex).collect() }
    };
    constraints.statements.iter().map(row).collect()
}
