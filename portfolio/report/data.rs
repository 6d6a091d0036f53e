//! All that the page knows about one net.

use itertools::Itertools;
use petrace_formats::draw::svg_of_states;
use petrace_model::{Net, TokenGame};
use serde_json::{Value, json};

use super::pictures::Pictures;
use super::vocabulary::Vocabulary;
use super::{Layout, colourings, findings, game, race};
use crate::Checked;
use crate::graph::{Edge, Graph};

const MOST_STATES_DRAWN: usize = 300;
const MOST_EDGES_DRAWN: usize = 1500;
/// The token game of a coloured net is played on the explored graph, so that goes further.
const MOST_STATES_PLAYED: usize = 2000;
const MOST_EDGES_PLAYED: usize = 10_000;

pub(super) fn net(checked: &Checked, layout: Layout) -> Value {
    let problem = &*checked.problem;
    let net = &*problem.model.net;
    let outcomes = findings::worst_first(checked);
    let mut vocabulary = Vocabulary::new(&problem.model);
    let mut pictures = Pictures::new(&problem.model, &mut vocabulary);

    let game = game::rules(problem, &mut vocabulary);
    let graph = match net {
        _ if game.is_none() => Graph::new(net),
        Net::Coloured(_) => explore(net, MOST_STATES_PLAYED, MOST_EDGES_PLAYED),
        Net::Pt(_) if layout == Layout::Full => explore(net, MOST_STATES_DRAWN, MOST_EDGES_DRAWN),
        Net::Pt(_) => Graph::new(net),
    };
    let expanded = graph.states().map_while(|state| graph.edges(state)).collect_vec();
    let is_drawn = layout == Layout::Full
        && graph.is_complete()
        && graph.state_count() <= MOST_STATES_DRAWN
        && expanded.iter().map(|edges| edges.len()).sum::<usize>() <= MOST_EDGES_DRAWN;
    let drawn = is_drawn.then(|| {
        let edge = |edge: &Edge| (vocabulary.words.one_firing(&edge.firing), edge.target.index());
        let states = expanded.iter().map(|edges| edges.iter().map(edge).collect()).collect_vec();
        json!({ "svg": svg_of_states(&states), "colourings": colourings::all(problem, &graph, &outcomes) })
    });
    let mut edge = |edge: &Edge| json!([vocabulary.move_of(&edge.firing).index(), edge.target.index()]);
    let needed = expanded.iter().filter(|_| is_drawn || net.as_coloured().is_some());
    let edges = needed.map(|edges| edges.iter().map(&mut edge).collect_vec()).collect_vec();

    let findings =
        outcomes.iter().map(|each| findings::finding(each, &mut vocabulary, &mut pictures)).collect_vec();
    let mut data = json!({
        "file": problem.source.name(),
        "title": problem.model.title,
        "size": { "places": net.place_count(), "transitions": net.transition_count() },
        "initial": vocabulary.tokens(&net.initial_marking()),
        "pictures": pictures.finish(),
        "findings": findings,
        "game": game,
        "edges": edges,
        "graph": drawn,
        "race": race::lanes(&checked.timeline),
    });
    vocabulary.write_into(&mut data);
    data
}

fn explore(net: &Net, most_states: usize, most_edges: usize) -> Graph {
    let (mut graph, mut edges) = (Graph::new(net), 0);
    for state in 0..most_states {
        if edges > most_edges || !graph.expand(net) {
            break;
        }
        edges += graph.edges(state.into()).map_or(0, <[Edge]>::len);
    }
    graph
}
