//! Definitions, references and symbols.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentHighlight, Location, Position, SymbolInformation, SymbolKind,
};
use itertools::Itertools;
use petrace_formats::Node;

use super::project::{Side, View};
use super::workspace::Workspace;

const MOST_SYMBOLS_FOUND: usize = 500;

pub(super) fn definitions(view: View, at: Position) -> Vec<Location> {
    view.mentions_at(at).iter().filter_map(|mention| view.project.texts.home(mention.node)).collect()
}

/// In the net and in its properties.
pub(super) fn references(view: View, at: Position, with_declarations: bool) -> Vec<Location> {
    let nodes = view.mentions_at(at).iter().map(|mention| mention.node).collect_vec();
    let in_document = |View { project, document, side }| {
        let mentions = project.texts.mentions(side);
        let wanted =
            mentions.filter(|each| nodes.contains(&each.node) && (with_declarations || !each.declares));
        wanted.map(|each| &each.span).unique().map(|span| document.location(span)).collect_vec()
    };
    view.project.views().flat_map(in_document).collect()
}

pub(super) fn highlights(view: View, at: Position) -> Vec<DocumentHighlight> {
    let here = references(view, at, true).into_iter().filter(|location| location.uri == view.document.uri);
    here.map(|Location { range, .. }| DocumentHighlight { range, kind: None }).collect()
}

pub(super) fn symbols(view: View) -> Vec<SymbolInformation> {
    let texts = &view.project.texts;
    let model = &texts.revision.model;
    let nodes = model.nodes().filter(|_| view.side == Side::Net).filter_map(|node| {
        let kind = if matches!(node, Node::Place(_)) { SymbolKind::Variable } else { SymbolKind::Event };
        Some((model.label(node).shown(), kind, texts.home(node)?))
    });
    let properties = view.properties().map(|(_, name, range)| {
        (name, SymbolKind::Property, Location { uri: view.document.uri.clone(), range })
    });
    // Clients refuse the whole list for one blank name.
    let named = nodes.chain(properties).filter(|(name, ..)| !name.trim().is_empty());
    let symbol = |(name, kind, location): (&str, _, _)| {
        let about = BaseSymbolInformation { name: name.to_owned(), kind, tags: None, container_name: None };
        SymbolInformation::new(None, location, about)
    };
    named.map(symbol).collect()
}

pub(super) fn search(workspace: &Workspace, query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let all = workspace.projects().flat_map(|(_, project)| project.views()).flat_map(symbols);
    let found = all.filter(|symbol| symbol.base_symbol_information.name.to_lowercase().contains(&query));
    found.take(MOST_SYMBOLS_FOUND).collect()
}
