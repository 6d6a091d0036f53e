//! Renaming a node, in the net and in its properties.
//!
//! The renamed texts are read before they are offered. If they describe another net or ask other questions,
//! say because two places have merged, the new name is refused.

use std::sync::Arc;

use gen_lsp_types::{Position, PrepareRenamePlaceholder, TextEdit, WorkspaceEdit};
use itertools::Itertools;
use petrace_formats::write::spell;
use petrace_formats::{Mention, Model, Reader, Source, Span, Spelling};
use petrace_model::Query;

use super::project::{Side, View};
use crate::recheck::Revision;

pub(super) fn prepare(view: View, at: Position) -> Option<PrepareRenamePlaceholder> {
    let mention = *view.mentions_at(at).first()?;
    let placeholder = word(&view.project.texts.revision.model, mention).to_owned();
    Some(PrepareRenamePlaceholder { range: view.document.range(&mention.span), placeholder })
}

pub(super) fn edit(
    view: View,
    at: Position,
    new_name: &str,
    reader: &Reader,
) -> Result<WorkspaceEdit, String> {
    let texts = &view.project.texts;
    let old = &texts.revision;
    let chosen = *view.mentions_at(at).first().ok_or("there is no place or transition here")?;
    if !old.errors.is_empty() {
        return Err("correct the errors first: they may hide a use of this name".to_owned());
    }
    let old_name = word(&old.model, chosen);
    let namesakes = texts.mentions(Side::Properties).filter(|each| word(&old.model, each) == old_name);
    // A name in a property stands for all the transitions that share it, so they keep sharing it.
    let sharing = namesakes.into_group_map_by(|each| &each.span).into_values();
    let sharing = sharing.filter(|all| all.iter().any(|each| each.node == chosen.node)).flatten();
    let nodes = sharing.map(|each| each.node).chain([chosen.node]).collect_vec();

    let (mut changes, mut renamed) = (Vec::new(), Vec::new());
    for view in view.project.views() {
        let mentions = texts
            .mentions(view.side)
            .filter(|each| nodes.contains(&each.node) && word(&old.model, each) == old_name);
        let spans = mentions.map(|each| &each.span).sorted_by_key(|span| span.start).dedup().collect_vec();
        let spelt = spell(new_name, view.language()).filter(|_| !new_name.trim().is_empty());
        let spelt =
            spelt.ok_or_else(|| format!("{new_name:?} cannot be a name in {}", view.document.name()))?;
        let replace = |&span: &&Span| TextEdit { range: view.document.range(span), new_text: spelt.clone() };
        if !spans.is_empty() {
            changes.push((view.document.uri.clone(), spans.iter().map(replace).collect()));
        }
        renamed.push(Arc::new(Source::from_text(
            view.document.name(),
            replaced(view.document.text(), &spans, &spelt),
        )));
    }

    let new = Revision::read(reader, renamed.remove(0), old.syntax, renamed);
    let is_same_net = match old.model.listing {
        // A net with data holds positions, which move. Its reader refuses a name that is declared twice.
        Some(_) => new.model.mentions.iter().map(|each| each.node).eq(old
            .model
            .mentions
            .iter()
            .map(|each| each.node)),
        None => new.model.net == old.model.net,
    };
    if let Some(error) = new.errors.first() {
        Err(format!("with that name, {}", error.message()))
    } else if !is_same_net || !queries(&new).eq(queries(old)) {
        Err(format!("{new_name:?} is taken: the net or its properties would change"))
    } else {
        Ok(WorkspaceEdit { changes: Some(changes.into_iter().collect()), ..WorkspaceEdit::default() })
    }
}

fn word<'a>(model: &'a Model, mention: &Mention) -> &'a str {
    let label = model.label(mention.node);
    if mention.spelling == Spelling::Id { &label.id } else { label.shown() }
}

/// The spans are in order.
fn replaced(text: &str, spans: &[&Span], replacement: &str) -> String {
    let starts = [0].into_iter().chain(spans.iter().map(|span| span.end));
    let ends = spans.iter().map(|span| span.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| text.get(start..end).unwrap_or_default()).join(replacement)
}

fn queries(revision: &Revision) -> impl Iterator<Item = &Query> {
    revision
        .model
        .embedded
        .iter()
        .flatten()
        .chain(&revision.properties.properties)
        .map(|property| &property.query)
}
