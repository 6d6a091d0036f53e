//! The readers, through their public behaviour. In the text of a bad file, `»` marks where the error must point.

mod containers;
mod contest;
mod dialects;
mod helena;
mod instances;
mod pictures;
mod projects;
mod pt;
mod recovery;
mod reference;
mod sources;
mod statements;
mod symmetric;
mod text;
mod text_nets;
mod writers;

use std::fmt::Debug;

use itertools::Itertools;
use petrace_formats::{Diagnostic, Model, Reader, Source, read_net};
use petrace_model::{Connection, PlaceId};

/// A file in each of the formats that are XML.
const SAMPLES: [&str; 5] = [
    include_str!("../fixtures/cafe.pnml"),
    include_str!("../fixtures/woped.pnml"),
    include_str!("../fixtures/yasper.pnml"),
    include_str!("../fixtures/components.tapn"),
    include_str!("../fixtures/pool.PNPRO"),
];

fn pnml(page: &str) -> String {
    format!("<pnml><net id='net'><page id='page'>\n{page}\n</page></net></pnml>")
}

fn model(page: &str) -> Model {
    read_net(&Source::from_text("net", pnml(page))).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn read_with(reader: Reader, text: &str) -> Model {
    reader.read(&Source::from_text("net", text)).unwrap_or_else(|error| panic!("{error}"))
}

/// A P/T net's marking, and then its transitions, all by id: `t: p*2 inhibitor<1 -> q`.
fn outline(model: &Model) -> Vec<String> {
    let (net, names) = (model.net.as_pt().unwrap(), &model.names);
    let weighted = |place: PlaceId, weight| match weight {
        0 => String::new(),
        1 => format!(" {}", names.places[place].id),
        _ => format!(" {}*{weight}", names.places[place].id),
    };
    let input = |arc: &Connection| {
        let id = &names.places[arc.place].id;
        let inhibitor = arc.inhibit.map_or(String::new(), |limit| format!(" {id}<{limit}"));
        let reset = if arc.reset { format!(" {id}:reset") } else { String::new() };
        format!("{}{inhibitor}{reset}", weighted(arc.place, arc.take))
    };
    let transitions = net.transitions.iter().zip(&names.transitions).map(|(transition, label)| {
        let arcs = transition.connections();
        let outputs = arcs.iter().map(|arc| weighted(arc.place, arc.put)).join("");
        format!("{}:{} ->{outputs}", label.id, arcs.iter().map(input).join(""))
    });
    let tokens =
        net.places.iter().zip(&names.places).map(|(place, label)| format!("{}={}", label.id, place.initial));
    [tokens.collect_vec().join(" ")].into_iter().chain(transitions).collect()
}

/// Checks that `read` refuses the text at its mark, with `words` in the message or the help.
#[track_caller]
fn assert_refused<T: Debug>(marked: &str, words: &str, read: impl Fn(&Source) -> Result<T, Diagnostic>) {
    let error = read(&Source::from_text("file", marked.replace('»', ""))).expect_err(marked);
    assert!(error.message().contains(words) || error.help().contains(words), "no `{words}` in\n{error}");
    assert!(!error.help().is_empty());
    if let Some(at) = marked.find('»') {
        assert_eq!(error.span().map(|span| span.start), Some(at), "{marked}\n{error}");
    }
}
