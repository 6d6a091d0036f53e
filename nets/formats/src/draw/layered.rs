//! Layered drawings of directed graphs, from left to right, in bounded time.
//!
//! A graph that a person could read gets Sugiyama's method, with few crossings and with edges that go around
//! the nodes. That takes more than linear time, so a larger one gets its breadth-first layers and straight edges.

use std::collections::VecDeque;

use graphlay::{CycleStrategy, Effort, LayoutOptions, Limits, Margins, RoutingStyle, Size};

use crate::Point;

const LIMITS: Limits = Limits { max_nodes: Some(800), max_edges: Some(1600), max_dummies: Some(5000) };
const MOST_EDGES_WITH_CARE: usize = 150;
/// A long, thin drawing is wrapped into rows that suit a window of this shape.
const SCREEN_ASPECT: f64 = 3.0;
const LAYER_GAP: f64 = 48.0;
const NODE_GAP: f64 = 24.0;

/// The room that a node needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub diameter: f64,
    /// The width and the height of the text below it.
    pub caption: Point,
    /// Whether the flow starts here.
    pub starts: bool,
}

/// In the order of the nodes and edges given.
#[derive(Clone, Debug)]
pub(super) struct Layers {
    pub centres: Vec<Point>,
    /// The corners of each edge, without its two ends.
    pub bends: Vec<Vec<Point>>,
}

/// Each edge is a pair of positions in `cells`.
pub(super) fn layered(cells: &[Cell], edges: &[(usize, usize)]) -> Layers {
    sugiyama(cells, edges).unwrap_or_else(|| Layers {
        centres: in_columns(cells, &depths(cells, edges)),
        bends: vec![Vec::new(); edges.len()],
    })
}

fn sugiyama(cells: &[Cell], edges: &[(usize, usize)]) -> Option<Layers> {
    let node = |cell: &Cell| {
        let beside = ((cell.caption.x - cell.diameter) / 2.0 - LAYER_GAP / 3.0).clamp(0.0, LAYER_GAP);
        let below = cell.caption.y + NODE_GAP;
        let margin = Margins { along_neg: beside, along_pos: beside, cross_neg: 0.0, cross_pos: below };
        graphlay::Node { size: Size::new(cell.diameter, cell.diameter), margin, ..Default::default() }
    };
    let mut graph = graphlay::Graph { nodes: cells.iter().map(node).collect(), edges: Vec::new() };
    for &(from, to) in edges {
        let [source, target] = [from, to].map(|end| u32::try_from(end).ok().map(graphlay::NodeId));
        // Left alone, the library would start a cycle anywhere, rather than where its tokens are.
        let reverse_for_ranking = cells[to].starts && from != to;
        graph.edges.push(graphlay::Edge { reverse_for_ranking, ..graphlay::Edge::new(source?, target?) });
    }

    let mut options = LayoutOptions::layered_default();
    options.effort = if edges.len() <= MOST_EDGES_WITH_CARE { Effort::Balanced } else { Effort::Fast };
    options.limits = LIMITS;
    options.wrap.viewport_aspect = SCREEN_ASPECT;
    options.cycles.strategy = CycleStrategy::FollowFlow;
    options.routing.style = RoutingStyle::Diagonal;
    options.routing.port_sides = graphlay::PortSides::FacingOnly;
    options.spacing.layer_gap = LAYER_GAP;
    options.spacing.node_gap = NODE_GAP;
    options.spacing.dummy_gap = NODE_GAP * 0.75;
    let layout = graphlay::layout(&graph, &options).ok()?;

    let point = |point: &graphlay::Point| Point { x: point.x, y: point.y };
    let centres: Vec<_> = layout.nodes.iter().map(|node| point(&node.center)).collect();
    let bends = layout.edges.iter().zip(edges).map(|(route, &(from, to))| {
        // Our edges aim at the centres, so the library's ports and the stubs at them would only be kinks.
        let is_clear_of =
            |bend: Point, end: usize| (bend - centres[end]).length() > cells[end].diameter * 1.2;
        route
            .points
            .iter()
            .map(point)
            .filter(|&bend| is_clear_of(bend, from) && is_clear_of(bend, to))
            .collect()
    });
    let bends = bends.collect();
    Some(Layers { centres, bends })
}

/// Each node's distance from a start. What no start reaches is measured from its own first node.
fn depths(cells: &[Cell], edges: &[(usize, usize)]) -> Vec<usize> {
    let mut successors = vec![Vec::new(); cells.len()];
    edges.iter().for_each(|&(from, to)| successors[from].push(to));
    let mut depths = vec![None; cells.len()];
    let mut spread = |roots: &[usize]| {
        let mut queue: VecDeque<_> = roots.iter().map(|&root| (root, 0)).collect();
        while let Some((node, depth)) = queue.pop_front() {
            if depths[node].is_none() {
                depths[node] = Some(depth);
                queue.extend(successors[node].iter().map(|&next| (next, depth + 1)));
            }
        }
    };
    spread(&(0..cells.len()).filter(|&node| cells[node].starts).collect::<Vec<_>>());
    (0..cells.len()).for_each(|node| spread(&[node]));
    depths.into_iter().flatten().collect()
}

/// One column for each depth, centred on a common axis.
fn in_columns(cells: &[Cell], depths: &[usize]) -> Vec<Point> {
    let pitch = cells.iter().fold(Point::default(), |most, cell| Point {
        x: most.x.max(cell.diameter.max(cell.caption.x)),
        y: most.y.max(cell.diameter + cell.caption.y),
    });
    let mut widths = vec![0.0; cells.len()];
    let mut take_seat = |&depth: &usize| {
        widths[depth] += 1.0;
        widths[depth]
    };
    let seats: Vec<f64> = depths.iter().map(&mut take_seat).collect();
    let centre = |(&depth, seat): (&usize, f64)| {
        let (along, across) = (depth as f64, seat - widths[depth] / 2.0);
        Point { x: along * (pitch.x + 2.0 * LAYER_GAP), y: across * (pitch.y + NODE_GAP) }
    };
    depths.iter().zip(seats).map(centre).collect()
}
