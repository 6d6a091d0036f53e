//! PNML (ISO/IEC 15909-2). One pass over the stream gathers a [`Graph`](graph::Graph), since anything may be
//! used before it is declared; the net is then built from that.

mod document;
mod graph;
mod labels;
mod pt;
mod structure;
mod symmetric;
mod units;

use petrace_model::Net;

use crate::{Model, Result, Source};

pub fn read(source: &Source) -> Result<Model> {
    let graph = document::read(source)?;
    let net = if graph.is_coloured() {
        Net::Coloured(symmetric::build(&graph)?)
    } else {
        Net::Pt(pt::build(&graph)?)
    };
    Ok(Model::new(net, graph.names))
}
