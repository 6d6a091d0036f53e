//! Layered drawings of directed graphs, in bounded time.
//!
//! A graph that a person could read gets Sugiyama's method, with few crossings and with edges that go around
//! the nodes. That takes more than linear time, so a larger one gets its breadth-first layers and straight edges.

use std::collections::VecDeque;

use graphlay::{CycleStrategy, Direction, Effort, LayoutOptions, Limits, Margins, RoutingStyle, Size};

use crate::Point;

const LIMITS: Limits = Limits { max_nodes: Some(800), max_edges: Some(1600), max_dummies: Some(5000) };
const MOST_EDGES_WITH_CARE: usize = 150;
const LAYER_GAP: f64 = 48.0;
const NODE_GAP: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Rightwards,
    Downwards,
}

/// The room that a node needs.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub diameter: f64,
    /// The width and the height of the text below it.
    pub caption: Point,
    /// Whether the flow starts here.
    pub starts: bool,
}

/// In the order of the nodes and edges given.
#[derive(Clone, Debug)]
pub struct Layers {
    pub centres: Vec<Point>,
    /// The corners of each edge, without its two ends.
    pub bends: Vec<Vec<Point>>,
}

/// Each edge is a pair of positions in `cells`.
pub fn layered(cells: &[Cell], edges: &[(usize, usize)], flow: Flow) -> Layers {
    sugiyama(cells, edges, flow).unwrap_or_else(|| Layers {
        centres: in_rows(cells, &depths(cells, edges), flow),
        bends: vec![Vec::new(); edges.len()],
    })
}

fn sugiyama(cells: &[Cell], edges: &[(usize, usize)], flow: Flow) -> Option<Layers> {
    let node = |cell: &Cell| {
        let (beside, below) = ((cell.caption.x - cell.diameter).max(0.0) / 2.0, cell.caption.y + NODE_GAP);
        let margin = match flow {
            Flow::Rightwards => {
                let beside = (beside - LAYER_GAP / 3.0).clamp(0.0, LAYER_GAP / 2.0);
                Margins { along_neg: beside, along_pos: beside, cross_neg: 0.0, cross_pos: below }
            }
            Flow::Downwards => {
                Margins { along_neg: 0.0, along_pos: below, cross_neg: beside, cross_pos: beside }
            }
        };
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
    options.direction = if flow == Flow::Rightwards { Direction::LeftRight } else { Direction::TopBottom };
    options.effort = if edges.len() <= MOST_EDGES_WITH_CARE { Effort::Balanced } else { Effort::Fast };
    options.limits = LIMITS;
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

/// One row for each depth, centred on a common axis.
fn in_rows(cells: &[Cell], depths: &[usize], flow: Flow) -> Vec<Point> {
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
        match flow {
            Flow::Rightwards => {
                Point { x: along * (pitch.x + 2.0 * LAYER_GAP), y: across * (pitch.y + NODE_GAP) }
            }
            Flow::Downwards => {
                Point { x: across * (pitch.x + NODE_GAP), y: along * (pitch.y + 2.0 * LAYER_GAP) }
            }
        }
    };
    depths.iter().zip(seats).map(centre).collect()
}
