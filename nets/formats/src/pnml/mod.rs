//! Nets in XML: PNML (ISO/IEC 15909-2), and what editors have made of it. One pass over the stream gathers a
//! [`Graph`](graph::Graph), since anything may be used before it is declared; the net is then built from that.

mod arcs;
mod choice;
mod dialects;
mod document;
mod drawing;
mod graph;
mod iso;
mod labels;
mod notes;
mod parameters;
mod pt;
mod references;
pub mod refnet;
mod structure;
mod symmetric;
mod units;

use petrace_model::{Names, Net};

use self::dialects::Dialects;
use self::document::Document;
use self::graph::Graph;
use crate::{Model, Reader, Recovered, Source};

pub fn read(source: &Source, reader: &Reader) -> Recovered<Model> {
    let mut document = Document::new(source, reader);
    let outcome = dialects::read(&mut document);
    let Document { mut graph, mut dialects, .. } = document;
    let is_whole = graph.notes.accept(outcome).is_some();
    let found_in_reading = graph.notes.errors.len();

    graph.connect();
    let mut model = Model::default();
    dialects.rewrite(&mut graph, &mut model);
    model.net = build(&mut graph, &dialects).into();
    model.drawing = drawing::assemble(&graph);
    model.mentions = graph.mentions();
    let Graph { places, transitions, title, notes, .. } = graph;
    model.names = Names {
        places: places.into_iter().map(|place| place.face.label).collect(),
        transitions: transitions.into_iter().map(|transition| transition.face.label).collect(),
    };
    model.title = title;
    model.assumptions = notes.assumptions;
    model.embedded = dialects.embedded(source, &model);

    let mut errors = notes.errors;
    if is_whole {
        // A misspelt parameter is the likely cause of what else is wrong.
        errors.splice(..0, reader.unknown_parameter(source, &notes.parameters));
    } else {
        // What seems to be missing may be in the part that was not read.
        errors.truncate(found_in_reading);
    }
    Recovered { value: model, errors }
}

/// Colours that are at fault are left out, so that an editor still has the nodes and arcs.
fn build(graph: &mut Graph, dialects: &Dialects) -> Net {
    let coloured = if graph.is_coloured() { Some(symmetric::build(graph)) } else { dialects.coloured(graph) };
    let coloured = coloured.and_then(|outcome| graph.notes.accept(outcome));
    coloured.map_or_else(|| Net::Pt(pt::build(graph)), Net::Coloured)
}
