//! A state graph as SVG. States and edges carry their numbers as `data-state` and `data-from`.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_model::ArcKind;

use super::geometry::{FAN, RADIUS, Rectangle, bowed};
use super::labels::{Caption, Obstacles};
use super::layered::{Cell, layered};
use super::markup::{FAINT_INK, INK, arrow, document, inscription};
use crate::Point;

/// More labels than these would hide the graph, so they become tooltips.
const MOST_EDGES_LABELLED: usize = 80;

/// For each state, its edges: a label and a target. The first state is the initial one.
pub fn svg_of_states(states: &[Vec<(String, usize)>]) -> String {
    let mut labels = BTreeMap::<(usize, usize), Vec<&str>>::new();
    for (from, edges) in states.iter().enumerate() {
        edges.iter().for_each(|(label, to)| labels.entry((from, *to)).or_default().push(label));
    }
    let is_labelled = labels.len() <= MOST_EDGES_LABELLED;
    let caption = |label: &str| if is_labelled { Caption::of_edge(label) } else { Caption::default() };
    let cell = |(state, edges): (usize, &Vec<(String, usize)>)| {
        let sizes = edges.iter().map(|(label, _)| caption(label).size());
        let largest = sizes.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
        let caption = Point { x: largest.x + 4.0 * RADIUS, y: 1.5 * largest.y };
        Cell { diameter: 2.0 * RADIUS, caption, starts: state == 0 }
    };
    // An edge and its opposite share one route.
    let is_laid_out =
        |&(from, to): &(usize, usize)| from < to || from > to && !labels.contains_key(&(to, from));
    let pairs = labels.keys().copied().filter(is_laid_out).collect_vec();
    let layers = layered(&states.iter().enumerate().map(cell).collect_vec(), &pairs);
    let bends: BTreeMap<_, _> = pairs.into_iter().zip(layers.bends).collect();

    let route = |&(from, to): &(usize, usize)| {
        let (start, end) = (layers.centres[from], layers.centres[to]);
        let between = match (bends.get(&(from, to)), bends.get(&(to, from))) {
            (Some(bends), _) => bends.clone(),
            (_, Some(bends)) => bends.iter().rev().copied().collect(),
            _ => [-1.0, 1.0].map(|side| start + Point { x: side, y: -2.2 } * RADIUS).to_vec(),
        };
        let is_two_way = from != to && labels.contains_key(&(to, from));
        let mut route =
            bowed(&[vec![start], between, vec![end]].concat(), if is_two_way { FAN / 2.0 } else { 0.0 });
        let last = route.len() - 1;
        for (end, next) in [(0, 1), (last, last - 1)] {
            route[end] = route[end] + route[end].heading(route[next]) * (RADIUS + 1.0);
        }
        route
    };
    let routes = labels.keys().map(route).collect_vec();
    let mut obstacles = Obstacles::default();
    layers.centres.iter().for_each(|&centre| obstacles.add_box(Rectangle::square(centre, RADIUS)));
    routes.iter().for_each(|route| obstacles.add_line(route));

    let mut body = String::new();
    if let Some(&initial) = layers.centres.first() {
        let entry = [-2.6, -1.05].map(|x| initial + Point { x, y: 0.0 } * RADIUS);
        obstacles.add_line(&entry);
        body += &format!("<g class=\"arc\" fill=\"{FAINT_INK}\">{}</g>\n", arrow(&entry, ArcKind::Input));
    }
    for (((from, _), labels), route) in labels.iter().zip(&routes) {
        let label = labels.join(", ");
        let (arrow, label) =
            (arrow(route, ArcKind::Input), inscription(&label, &caption(&label), route, &mut obstacles));
        body += &format!("<g class=\"arc\" data-from=\"{from}\" fill=\"{FAINT_INK}\">{arrow}{label}</g>\n");
    }
    for (state, centre) in layers.centres.iter().enumerate() {
        body += &format!(
            "<g class=\"node state\" data-state=\"{state}\" transform=\"translate({centre})\">\
             <circle class=\"shape\" r=\"{RADIUS}\" fill=\"#fff\" stroke=\"{INK}\"/><text y=\"4.3\">{state}</text></g>\n"
        );
    }
    document(None, obstacles.frame(), &body)
}
