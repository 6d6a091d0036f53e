//! The names of nodes and propositions, spelt for the document's language, and its keywords.

use gen_lsp_types::{CompletionItem, CompletionItemKind, CompletionList, Position, TextEdit};
use itertools::Itertools;
use petrace_formats::write::{Language, keywords, spell};
use petrace_formats::{Node, Syntax};

use super::project::{Side, View};
use crate::narrator::words::Words;

/// With more, the client is told to ask again as the word grows.
const MOST_ITEMS: usize = 500;

pub(super) fn at(view: View, position: Position) -> CompletionList {
    let (texts, language) = (&view.project.texts, view.language());
    let (text, end) = (view.document.text(), view.document.offset(position));
    let before = text[..end].trim_end_matches(|each: char| each.is_alphanumeric() || "_'.".contains(each));
    let typed = text[before.len()..end].to_lowercase();
    // A quote or a brace that has been opened, and perhaps closed by the editor, is part of what is replaced.
    let (opening, closing) = match language {
        Language::Properties => ("\"", "\""),
        Language::Net(Syntax::Tina) => ("{", "}"),
        Language::Net(_) | Language::HelenaProperties => ("", ""),
    };
    let opened = before.strip_suffix(opening).map(|_| opening);
    let closed = opened.filter(|_| text[end..].starts_with(closing)).map_or(0, |_| closing.len());
    let range = view.document.range(&(before.len() - opened.map_or(0, str::len)..end + closed));
    let item = |label: &str, new_text: String, kind, detail: &str| CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        detail: Some(detail.to_owned()),
        filter_text: Some(format!("{}{label}", opened.unwrap_or_default())),
        text_edit: Some(TextEdit { range, new_text }.into()),
        ..CompletionItem::default()
    };

    // Where using a name declares it, the half-typed word is itself a node.
    let half_typed = view.mentions_at(position).first().map(|mention| mention.node).filter(|&node| {
        view.side == Side::Net && texts.mentions(Side::Net).filter(|each| each.node == node).count() == 1
    });
    let model = &texts.revision.model;
    let words = Words::new(model);
    let can_be_named = |&node: &Node| Some(node) != half_typed && language != Language::HelenaProperties;
    let nodes = model.nodes().filter(can_be_named).filter_map(|node| {
        let word = match (view.side, node) {
            (Side::Net, _) if language == Language::Net(Syntax::Refnet) => model.label(node).shown(),
            (Side::Net, _) => &model.label(node).id,
            (Side::Properties, Node::Place(place)) => words.place(place),
            (Side::Properties, Node::Transition(_)) => model.label(node).shown(),
        };
        let (kind, detail) = match node {
            Node::Place(_) => (CompletionItemKind::Variable, "place"),
            Node::Transition(_) => (CompletionItemKind::Event, "transition"),
        };
        Some(item(word, spell(word, language)?, kind, detail))
    });
    let propositions = model.proposition_names().filter(|_| view.side == Side::Properties);
    let propositions = propositions.filter_map(|name| {
        Some(item(name, spell(name, language)?, CompletionItemKind::Constant, "proposition"))
    });
    let keywords = keywords(language)
        .iter()
        .map(|&word| item(word, word.to_owned(), CompletionItemKind::Keyword, "keyword"));

    let matching =
        keywords.chain(propositions).chain(nodes).filter(|item| item.label.to_lowercase().contains(&typed));
    let items = matching.unique_by(|item| (item.label.clone(), item.kind)).take(MOST_ITEMS).collect_vec();
    CompletionList { is_incomplete: items.len() == MOST_ITEMS, items, ..CompletionList::default() }
}
