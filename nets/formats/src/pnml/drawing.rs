//! Where nodes and arcs are drawn. Each page, subprocess or component has coordinates of its own, so these
//! sheets are laid one below the other.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_model::{ArcKind, HashMap};

use super::graph::Graph;
use crate::xml::{Cursor, Element, Text};
use crate::{Drawing, Node, Point, Result};

const BETWEEN_SHEETS: f64 = 120.0;
/// How far apart nodes are put that one symbol of the editor stands for.
const BETWEEN_VARIANTS: f64 = 60.0;
/// A coordinate beyond this is no position.
const FARTHEST: f64 = 1e9;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sheet(usize);

#[derive(Default)]
pub struct Sheets {
    pub current: Sheet,
    last: Sheet,
    /// For editors that give a node's top left corner: how far right and down its centre is.
    pub corner_to_centre: f64,
    /// For editors that save one symbol as several nodes, all at its position.
    pub has_variants: bool,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub sheet: Sheet,
    pub point: Point,
}

impl Sheets {
    /// Starts a new sheet, and gives the one that was current.
    pub fn open(&mut self) -> Sheet {
        self.last.0 += 1;
        std::mem::replace(&mut self.current, self.last)
    }
}

/// A position that makes no sense is no position: it cannot change what the net does.
pub fn coordinates(x: Option<Text>, y: Option<Text>) -> Option<Point> {
    let number = |text: Option<Text>| text?.parse().ok().filter(|number: &f64| number.abs() <= FARTHEST);
    Some(Point { x: number(x)?, y: number(y)? })
}

/// Consumes an element that has a point in two of its attributes.
pub fn point(cursor: &mut Cursor, element: Element, keys: [&str; 2]) -> Result<Option<Point>> {
    let [x, y] = element.attributes_among(keys, |_| true)?;
    cursor.skip().map(|()| coordinates(x, y))
}

/// Consumes a `<graphics>`.
pub fn positions(cursor: &mut Cursor, mut found: impl FnMut(Point)) -> Result<()> {
    while let Some(child) = cursor.child_among_text()? {
        match child.name {
            "position" => point(cursor, child, ["x", "y"])?.into_iter().for_each(&mut found),
            _ => cursor.skip()?,
        }
    }
    Ok(())
}

pub fn assemble(graph: &Graph) -> Drawing {
    let mut spots: Vec<_> = graph.faces().filter_map(|(node, face)| Some((node, face.spot?))).collect();
    // Generators that have no layout put every node at the origin.
    if spots.len() > 1 && spots.iter().map(|(_, spot)| spot.point).all_equal() {
        return Drawing::default();
    }
    let mut variants = HashMap::<_, f64>::default();
    for (_, Spot { sheet, point }) in &mut spots {
        if graph.sheets.has_variants {
            let earlier = variants.entry((*sheet, point.x.to_bits(), point.y.to_bits())).or_default();
            point.y += std::mem::replace(earlier, *earlier + BETWEEN_VARIANTS);
        }
        point.x += graph.sheets.corner_to_centre;
        point.y += graph.sheets.corner_to_centre;
    }
    let bent = || {
        graph.transitions.iter_enumerated().flat_map(|(id, transition)| {
            let arcs = transition.arcs.iter().filter(|arc| !arc.bends.is_empty());
            arcs.filter_map(move |arc| Some((id, transition.face.spot?.sheet, arc)))
        })
    };
    let bends = bent().flat_map(|(_, sheet, arc)| arc.bends.iter().map(move |&point| Spot { sheet, point }));
    let drops = stack(spots.iter().map(|&(_, spot)| spot).chain(bends));
    let lowered = |sheet, point: Point| Point { y: point.y + drops[&sheet], ..point };

    let centres = spots.iter().map(|&(node, spot)| (node, lowered(spot.sheet, spot.point))).collect();
    let mut drawing = Drawing { centres, ..Drawing::default() };
    for (transition, sheet, arc) in bent() {
        let (place, transition) = (Node::Place(arc.place), Node::Transition(transition));
        let ends = if arc.kind == ArcKind::Output { (transition, place) } else { (place, transition) };
        let bends = || arc.bends.iter().map(|&bend| lowered(sheet, bend)).collect();
        drawing.bends.entry(ends).or_insert_with(bends);
    }
    drawing
}

/// How far each sheet must move down to clear those before it. The first stays where it is.
fn stack(spots: impl Iterator<Item = Spot>) -> BTreeMap<Sheet, f64> {
    let mut extents = BTreeMap::new();
    for Spot { sheet, point: Point { y, .. } } in spots {
        let (top, bottom) = extents.entry(sheet).or_insert((y, y));
        (*top, *bottom) = (y.min(*top), y.max(*bottom));
    }
    let mut free_from = None;
    let drops = extents.into_iter().map(|(sheet, (top, bottom))| {
        let drop = free_from.map_or(0.0, |free: f64| free - top);
        free_from = Some(bottom + drop + BETWEEN_SHEETS);
        (sheet, drop)
    });
    drops.collect()
}
