//! The labels that nodes and arcs carry, and what may safely be passed over among them.

use petrace_model::{ArcKind, Tokens};

use super::graph::Structure;
use super::notes::Notes;
use super::structure::Tree;
use crate::xml::{Cursor, Element, Text};
use crate::{Extension, Result};

/// Elements that only say how something is drawn or described.
const DECORATION: [&str; 5] = ["graphics", "name", "label", "description", "orientation"];

/// What an element of any tool adds to a net, where its name says that it restricts behaviour.
fn extension(element: &str) -> Option<(Extension, &'static str)> {
    Some(match element {
        "delay" | "interval" | "timed" | "rate" => (Extension::Time, "a timing"),
        "priority" | "priorities" => (Extension::Priorities, "a priority"),
        "guard" => (Extension::Data, "a guard"),
        _ => return None,
    })
}

/// Whether the element belongs to an extension, which is then refused or left out.
pub fn leave_out(notes: &mut Notes, element: Element) -> bool {
    extension(element.name)
        .map(|(extension, what)| notes.leave_out(extension, what, element.span()))
        .is_some()
}

/// Refuses an element in a tool's own section that sounds as if it changed the net.
pub fn check_inert(element: Element, section: Element) -> Result<()> {
    let changes_the_net = matches!(element.name, "capacity" | "inhibitor" | "reset" | "subprocess" | "net");
    if changes_the_net || extension(element.name).is_some() {
        Err(element.unexpected_in(section))
    } else {
        Ok(())
    }
}

/// Consumes a child that its parent has no use for: skips it if it is inert, and refuses it otherwise.
pub fn pass_over<'s>(cursor: &mut Cursor<'s>, element: Element<'s>, parent: Element<'s>) -> Result<()> {
    match element.name {
        name if DECORATION.contains(&name) => cursor.skip(),
        "toolspecific" => cursor.skim(|inner| check_inert(inner, element)),
        _ => Err(element.unexpected_in(parent)),
    }
}

/// The text of a label, unless it is blank.
pub fn text<'s>(cursor: &mut Cursor<'s>, label: Element<'s>) -> Result<Option<Text<'s>>> {
    let [value] = label.attributes(["value"])?;
    content(cursor, label, value)
}

/// Like [`text`], given the attribute `value`.
pub fn content<'s>(
    cursor: &mut Cursor<'s>,
    label: Element<'s>,
    mut text: Option<Text<'s>>,
) -> Result<Option<Text<'s>>> {
    while let Some(child) = cursor.child()? {
        match child.name {
            "text" | "value" => child.once(&mut text, cursor.text()?)?,
            _ => pass_over(cursor, child, label)?,
        }
    }
    Ok(text.filter(|text| !text.is_empty()))
}

pub fn count<'s>(cursor: &mut Cursor<'s>, label: Element<'s>) -> Result<Option<Tokens>> {
    text(cursor, label)?.map(|text| text.number()).transpose()
}

/// A high-level label. Its text is only a comment on its structure, but never a substitute for one.
pub fn structure<'s>(cursor: &mut Cursor<'s>, label: Element<'s>) -> Result<Structure<'s>> {
    label.attributes([])?;
    let (mut tree, mut has_text) = (None, false);
    while let Some(child) = cursor.child()? {
        match child.name {
            "structure" => child.once(&mut tree, Box::new(Tree::read(cursor, child)?))?,
            "text" => has_text |= !cursor.text()?.is_empty(),
            _ => pass_over(cursor, child, label)?,
        }
    }
    if has_text && tree.is_none() {
        let message = format!("<{}> has a text but no <structure>", label.name);
        return Err(label.error(message, "the text is in a tool's own language: export as a symmetric net"));
    }
    Ok(tree)
}

/// `None` for an ordinary arc.
pub fn arc_kind(word: &Text) -> Result<Option<ArcKind>> {
    Ok(match word.to_ascii_lowercase().as_str() {
        "normal" | "ordinary" | "regular" => None,
        "read" | "test" => Some(ArcKind::Read),
        "inhibitor" | "inhibition" => Some(ArcKind::Inhibitor),
        "reset" => Some(ArcKind::Reset),
        _ => {
            let help = "the types of arc are normal, read, inhibitor and reset";
            return Err(word.error(format!("arcs of type `{}` are not supported", &**word), help));
        }
    })
}
