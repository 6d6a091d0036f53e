//! All that the page knows about one net.

use itertools::Itertools;
use petrace_formats::draw::svg_of_states;
use petrace_model::{ReferenceNet, TokenGame, Witness};
use serde_json::{Value, json};

use super::pictures::Pictures;
use super::vocabulary::Vocabulary;
use super::{Layout, colourings, findings, game, race};
use crate::Checked;
use crate::explain::Explorer;
use crate::graph::{Edge, Graph};

const MOST_STATES_DRAWN: usize = 300;
const MOST_EDGES_DRAWN: usize = 1500;
/// The token game of a coloured net is played on the explored graph, so that goes further.
const MOST_STATES_PLAYED: usize = 2000;
const MOST_EDGES_PLAYED: usize = 10_000;
/// In the explorer's steps: a few tenths of a second.
const WORK: usize = 30_000_000;

pub(super) fn net(checked: &Checked, layout: Layout) -> Value {
    let problem = &*checked.problem;
    let net = &*problem.model.net;
    let outcomes = findings::worst_first(checked);
    let mut vocabulary = Vocabulary::new(&problem.model);
    let mut pictures = Pictures::new(&problem.model, &mut vocabulary);

    let explorer = Explorer::new(&problem.model.net, WORK);
    let mut game = explorer.as_ref().and_then(|_| game::rules(problem, &mut vocabulary));
    let is_wanted = game.is_some() && (layout == Layout::Full || net.as_pt().is_none());
    let graph = explorer.filter(|_| is_wanted).map(|mut explorer| {
        let most = if net.as_pt().is_some() { MOST_STATES_DRAWN } else { MOST_STATES_PLAYED };
        explorer.scan(|_, state| state.index() == most);
        explorer.graph
    });
    let mut edge_count = 0;
    let expanded = graph.iter().flat_map(|graph| graph.states().map_while(|state| graph.edges(state)));
    let expanded = expanded.take_while(|edges| {
        edge_count += edges.len();
        edge_count <= MOST_EDGES_PLAYED
    });
    let expanded = expanded.collect_vec();
    let is_small = |graph: &&Graph| {
        graph.is_complete() && graph.state_count() <= MOST_STATES_DRAWN && edge_count <= MOST_EDGES_DRAWN
    };
    let drawn = graph.as_ref().filter(is_small).filter(|_| layout == Layout::Full).map(|graph| {
        let edge = |edge: &Edge| (vocabulary.words.one_firing(&edge.firing), edge.target.index());
        let states = expanded.iter().map(|edges| edges.iter().map(edge).collect()).collect_vec();
        json!({ "svg": svg_of_states(&states), "colourings": colourings::all(problem, graph, &outcomes) })
    });
    let mut edge = |source: usize, Edge { firing, target }: &Edge| {
        let between = graph.as_ref().filter(|_| net.as_reference().is_some()).map(|graph| {
            let [from, to] = [source.into(), *target].map(|state| net.holdings(graph.marking(state)));
            ReferenceNet::redirected(firing, &from, &to)
        });
        json!([vocabulary.move_of(between.as_ref().unwrap_or(firing)).index(), target.index()])
    };
    let needed = expanded.iter().enumerate().filter(|_| drawn.is_some() || net.as_pt().is_none());
    let edges =
        needed.map(|(source, all)| all.iter().map(|each| edge(source, each)).collect_vec()).collect_vec();
    if let (Some(game), Some(graph), Some(_)) = (&mut game, &graph, net.as_reference()) {
        game::name_proper_ends(game, problem, graph, expanded.len());
    }

    let explored = graph.iter().flat_map(|graph| graph.states().map(|state| graph.marking(state).clone()));
    let reached = outcomes.iter().flat_map(|outcome| &outcome.witnesses).filter_map(|witness| {
        let (Witness::Path(run), mut marking) = (witness, net.initial_marking()) else { return None };
        run.replay(net, &mut marking).ok().map(|()| marking)
    });
    if let Some(game) = game.as_mut().filter(|_| net.as_reference().is_none())
        && let Some(ends) = game::listed_ends(problem, explored.chain(reached), &mut vocabulary)
    {
        game["properEnd"] = ends;
    }

    let findings =
        outcomes.iter().map(|each| findings::finding(each, &mut vocabulary, &mut pictures)).collect_vec();
    let mut data = json!({
        "file": problem.source.name(),
        "title": problem.model.title,
        "size": { "places": net.place_count(), "transitions": net.transition_count() },
        "initial": vocabulary.initial_tokens(),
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
