//! A net as SVG.
//!
//! The picture is styled by attributes alone, which any style sheet overrides. Each node and arc carries its
//! kind as a class, and its position in the net as `data-place` or `data-transition`, so a page can animate it.

use itertools::Itertools;
use petrace_model::{ArcKind, HashSet};

use super::arcs::{NetArc, arcs, arcs_of};
use super::arrange::{lay_out, own_drawing, roomy};
use super::geometry::{FAN, HALF_SIDE, RADIUS, Rectangle, bowed};
use super::labels::{Caption, Obstacles, notes};
use super::markup::{FAINT_INK, INK, arrow, document, escape, inscription, text};
use super::tokens::initial_tokens;
use crate::{Drawing, Model, Node, Point};

/// The whole net with its initial marking, as a document of its own.
pub fn svg(model: &Model) -> String {
    let (nodes, arcs) = (model.nodes().collect_vec(), arcs(model));
    let drawing = own_drawing(model).map_or_else(|| lay_out(model, &nodes, &arcs), |own| roomy(model, own));
    picture(model, &nodes, &arcs, &drawing)
}

/// Only these nodes, which are sorted, and the arcs between them, laid out afresh.
pub fn svg_of_part(model: &Model, nodes: &[Node]) -> String {
    let shown: HashSet<_> = nodes.iter().copied().collect();
    let arcs = nodes.iter().flat_map(|node| match *node {
        Node::Place(_) => Vec::new(),
        Node::Transition(transition) => arcs_of(model, transition),
    });
    let arcs = arcs.filter(|arc| shown.contains(&Node::Place(arc.place))).collect_vec();
    picture(model, nodes, &arcs, &lay_out(model, nodes, &arcs))
}

fn picture(model: &Model, nodes: &[Node], arcs: &[NetArc], drawing: &Drawing) -> String {
    let routes = routes(arcs, drawing);
    let mut obstacles = Obstacles::default();
    nodes.iter().for_each(|node| obstacles.add_box(Rectangle::square(drawing.centres[node], RADIUS)));
    routes.iter().for_each(|route| obstacles.add_line(route));

    let tokens = initial_tokens(&model.net);
    let draw_node = |&node: &Node| {
        let tokens = if let Node::Place(place) = node { tokens[place] } else { 0 };
        node_element(model, node, drawing.centres[&node], tokens, &mut obstacles)
    };
    let nodes: String = nodes.iter().map(draw_node).collect();
    let arcs: String =
        arcs.iter().zip(&routes).map(|(arc, route)| arc_element(arc, route, &mut obstacles)).collect();

    document(model.title.as_deref(), obstacles.frame(), &(arcs + &nodes))
}

/// Each arc's points, from the border of its source to that of its target.
fn routes(arcs: &[NetArc], drawing: &Drawing) -> Vec<Vec<Point>> {
    // From the place to the transition, whichever way the arc points, so that equal routes compare equal.
    let spine = |arc: &NetArc| {
        let (from, to) = arc.ends();
        let (start, end) = (drawing.centres[&from], drawing.centres[&to]);
        let bends = drawing.bends.get(&(from, to)).into_iter().flatten().copied();
        let bends = bends.filter(|&bend| (bend - start).length().min((bend - end).length()) > 1.5 * RADIUS);
        let mut points = [start].into_iter().chain(bends).chain([end]).collect_vec();
        if arc.kind == ArcKind::Output {
            points.reverse();
        }
        points
    };
    let mut routes = Vec::new();
    for parallel in arcs.chunk_by(|a, b| (a.place, a.transition) == (b.place, b.transition)) {
        let spines = parallel.iter().map(spine).collect_vec();
        for (at, (arc, spine)) in parallel.iter().zip(&spines).enumerate() {
            let alike = |others: &[Vec<Point>]| others.iter().filter(|other| *other == spine).count() as f64;
            let mut route = bowed(spine, FAN * (alike(&spines[..at]) - alike(&spines[at + 1..])) / 2.0);
            let last = route.len() - 1;
            let (outwards, inwards) = (route[0].heading(route[1]), route[last].heading(route[last - 1]));
            route[0] = route[0] + outwards * (RADIUS + 1.0);
            route[last] = route[last] + inwards * ((HALF_SIDE + 1.0) / inwards.x.abs().max(inwards.y.abs()));
            if arc.kind == ArcKind::Output {
                route.reverse();
            }
            routes.push(route);
        }
    }
    routes
}

fn arc_element(arc: &NetArc, route: &[Point], obstacles: &mut Obstacles) -> String {
    let class = match arc.kind {
        ArcKind::Input => "input",
        ArcKind::Output => "output",
        ArcKind::Read => "read",
        ArcKind::Inhibitor => "inhibitor",
        ArcKind::Reset => "reset",
    };
    format!(
        "<g class=\"arc {class}\" data-place=\"{}\" data-transition=\"{}\" fill=\"{FAINT_INK}\">{}{}</g>\n",
        arc.place.index(),
        arc.transition.index(),
        arrow(route, arc.kind),
        inscription(&arc.inscription, &Caption::of_arc(&arc.inscription), route, obstacles)
    )
}

fn node_element(model: &Model, node: Node, centre: Point, tokens: u128, obstacles: &mut Obstacles) -> String {
    const SIDES: [(f64, f64); 8] = [
        (0.0, 1.0),
        (0.0, -1.0),
        (1.0, 0.0),
        (-1.0, 0.0),
        (0.7, 0.7),
        (-0.7, 0.7),
        (0.7, -0.7),
        (-0.7, -0.7),
    ];
    let caption = Caption::of_node(model, node);
    let spots = SIDES.map(|(x, y)| Point { x, y }).map(|away| (centre + away * (RADIUS + 4.0), away));
    let seat = obstacles.seat(&caption, &spots);
    let caption = text(&caption, Rectangle { centre: seat.centre - centre, ..seat });
    let title = [vec![model.label(node).shown().to_owned()], notes(model, node)].concat().join(": ");
    let (kind, index, shape) = match node {
        Node::Place(place) => {
            let hidden = if tokens == 1 { "" } else { " visibility=\"hidden\"" };
            let count = if tokens > 1 { abridged(tokens) } else { String::new() };
            let shape = format!(
                "<circle class=\"shape\" r=\"{RADIUS}\" fill=\"#fff\" stroke=\"{INK}\"/>\
                 <circle class=\"token\" r=\"5\"{hidden}/>\
                 <text class=\"count\" y=\"4.3\" font-weight=\"600\">{count}</text>"
            );
            ("place", place.index(), shape)
        }
        Node::Transition(transition) => {
            let side = 2.0 * HALF_SIDE;
            let shape = format!(
                "<rect class=\"shape\" x=\"-{HALF_SIDE}\" y=\"-{HALF_SIDE}\" width=\"{side}\" height=\"{side}\" \
                 rx=\"3\" fill=\"#e6eaef\" stroke=\"{INK}\"/>"
            );
            ("transition", transition.index(), shape)
        }
    };
    format!(
        "<g class=\"node {kind}\" data-{kind}=\"{index}\" transform=\"translate({centre})\">\
         <title>{}</title>{shape}{caption}</g>\n",
        escape(&title)
    )
}

/// Short enough to fit in a place.
fn abridged(tokens: u128) -> String {
    if tokens < 10_000 { tokens.to_string() } else { format!("{tokens:.0e}") }
}
