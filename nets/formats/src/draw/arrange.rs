//! A position for every node: the user's own, or else a layered layout.

use itertools::Itertools;
use petrace_model::{HashMap, HashSet};

use super::arcs::{NetArc, arcs};
use super::geometry::{RADIUS, Rectangle};
use super::labels::Caption;
use super::layered::{Cell, layered};
use super::tokens::initial_tokens;
use crate::{Drawing, Model, Node, Point};

/// Beyond any canvas, and small enough to compute with.
const FARTHEST: f64 = 1e7;
const MARGIN: f64 = 60.0;
/// Finding the nodes that overlap takes quadratic time.
const MOST_NODES_PARTED: usize = 1000;

/// Places every node. The file's own positions are kept, unless many are missing or lie on each other.
pub fn arrange(model: &Model) -> Drawing {
    own_drawing(model).unwrap_or_else(|| lay_out(model, &model.nodes().collect_vec(), &arcs(model)))
}

/// The file's drawing, with the few nodes that it leaves out in a row below.
pub(super) fn own_drawing(model: &Model) -> Option<Drawing> {
    let is_sane = |point: &Point| point.x.abs() < FARTHEST && point.y.abs() < FARTHEST;
    let mut drawing = model.drawing.clone();
    drawing.centres.retain(|_, centre| is_sane(centre));
    drawing.bends.retain(|_, bends| bends.iter().all(is_sane));

    let spots: HashSet<_> = drawing.centres.values().map(|at| (at.x.to_bits(), at.y.to_bits())).collect();
    let nodes = model.nodes().count();
    if spots.len() < nodes.saturating_sub(1 + nodes / 10).max(nodes.min(2)) {
        return None;
    }
    let frame = drawing.centres.values().map(|&at| Rectangle::square(at, 0.0)).reduce(Rectangle::union)?;
    let mut next = frame.centre + Point { x: -frame.reach.x, y: frame.reach.y + 1.5 * MARGIN };
    for node in model.nodes() {
        drawing.centres.entry(node).or_insert_with(|| {
            let here = next;
            next.x += 2.0 * MARGIN;
            here
        });
    }
    Some(drawing)
}

/// Lays out these nodes with these arcs between them, in whole positive coordinates, as editors want them.
pub(super) fn lay_out(model: &Model, nodes: &[Node], arcs: &[NetArc]) -> Drawing {
    let tokens = initial_tokens(&model.net);
    let targets: HashSet<_> = arcs.iter().map(|arc| arc.ends().1).collect();
    let cell = |&node: &Node| Cell {
        diameter: 2.0 * RADIUS,
        caption: Caption::of_node(model, node).size(),
        starts: matches!(node, Node::Place(place) if tokens[place] > 0) || !targets.contains(&node),
    };
    // The arcs between two nodes share one route, whichever way they point.
    let pairs = arcs.iter().dedup_by(|a, b| (a.place, a.transition) == (b.place, b.transition));
    let pairs = pairs.map(NetArc::ends).collect_vec();
    let positions: HashMap<_, _> = nodes.iter().copied().zip(0..).collect();
    let edges = pairs.iter().map(|(from, to)| (positions[from], positions[to])).collect_vec();
    let layers = layered(&nodes.iter().map(cell).collect_vec(), &edges);

    let points = layers.centres.iter().chain(layers.bends.iter().flatten());
    let frame = points.map(|&at| Rectangle::square(at, MARGIN)).reduce(Rectangle::union).unwrap_or_default();
    let shift = |&point: &Point| {
        let Point { x, y } = point - (frame.centre - frame.reach);
        Point { x: x.round(), y: y.round() }
    };
    let routes: HashMap<_, _> = pairs.into_iter().zip(&layers.bends).collect();
    let route = |arc: &NetArc| {
        let (from, to) = arc.ends();
        let bends = match routes.get(&(from, to)) {
            Some(bends) => bends.iter().map(shift).collect_vec(),
            None => routes.get(&(to, from))?.iter().rev().map(shift).collect(),
        };
        (!bends.is_empty()).then_some(((from, to), bends))
    };
    Drawing {
        centres: nodes.iter().copied().zip(layers.centres.iter().map(shift)).collect(),
        bends: arcs.iter().filter_map(route).collect(),
    }
}

/// Editors draw nodes in many sizes. This scales a drawing until ours, with their names, have room in it.
pub(super) fn roomy(model: &Model, mut drawing: Drawing) -> Drawing {
    const SAMPLES: usize = 200;
    let nodes = model.nodes().collect_vec();
    let centres = nodes.iter().map(|node| drawing.centres[node]).collect_vec();
    let wanted_scale = |(&node, &centre): (&Node, &Point)| {
        let distances = centres.iter().map(|&other| (other - centre).length());
        let nearest = distances.filter(|&distance| distance > 1e-3).min_by(f64::total_cmp)?;
        Some((0.8 * Caption::of_node(model, node).size().x).max(3.5 * RADIUS) / nearest)
    };
    let sample = nodes.iter().zip(&centres).step_by(1 + nodes.len() / SAMPLES);
    let scales = sample.filter_map(wanted_scale).sorted_by(f64::total_cmp).collect_vec();
    let percentile = |part: usize| scales.get(scales.len() * part / 100).copied().unwrap_or(1.0);
    // A few nodes that nearly touch must not blow up all the rest.
    let scale = percentile(80).min(2.0 * percentile(50)).max(0.75);
    let points = drawing.centres.values_mut().chain(drawing.bends.values_mut().flatten());
    points.for_each(|point| *point = *point * scale);
    if nodes.len() <= MOST_NODES_PARTED {
        part_overlapping(&nodes, &mut drawing);
    }
    drawing
}

/// Moves each node down until it covers no earlier one.
fn part_overlapping(nodes: &[Node], drawing: &mut Drawing) {
    let mut taken: Vec<Point> = Vec::new();
    for &node in nodes {
        let centre = drawing.centres.entry(node).or_default();
        while let Some(covered) = taken.iter().find(|&&other| (other - *centre).length() < 1.8 * RADIUS) {
            centre.y = covered.y + 3.5 * RADIUS;
        }
        taken.push(*centre);
    }
}
