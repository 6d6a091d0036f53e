//! The labels that nodes and arcs carry, and what may safely be passed over among them.

use petrace_model::{ArcKind, Tokens};

use super::graph::Structure;
use super::structure::Tree;
use crate::Result;
use crate::xml::{Cursor, Element, Text};

/// Elements that only say how something is drawn or described.
const DECORATION: [&str; 5] = ["graphics", "name", "description", "arcpath", "orientation"];

/// What an element adds to a net, where we know that it restricts behaviour in a way that is not modelled.
fn extension(element: &str) -> Option<&'static str> {
    Some(match element {
        "delay" | "interval" | "timed" | "rate" | "infiniteServer" => "time",
        "priority" | "priorities" => "priorities",
        "guard" | "variables" | "readVariable" | "writeVariable" => "data",
        "subprocess" | "net" => "subprocesses",
        _ => return None,
    })
}

fn refuse_extension(element: Element) -> Result<()> {
    extension(element.name).map_or(Ok(()), |extension| {
        Err(element.error(
            format!("<{}> belongs to nets with {extension}, which are not supported", element.name),
            format!("to check the net without {extension}, remove these elements"),
        ))
    })
}

/// Consumes a child that its parent has no use for: skips it if it is inert, and refuses it otherwise.
pub fn pass_over<'s>(cursor: &mut Cursor<'s>, element: Element<'s>, parent: Element<'s>) -> Result<()> {
    match element.name {
        name if DECORATION.contains(&name) => cursor.skip(),
        "toolspecific" => cursor.skim(|inner| match inner.name {
            "capacity" | "inhibitor" | "reset" => Err(inner.unexpected_in(element)),
            _ => refuse_extension(inner),
        }),
        _ => refuse_extension(element).and(Err(element.unexpected_in(parent))),
    }
}

/// The text of a label, unless it is blank.
pub fn text<'s>(cursor: &mut Cursor<'s>, label: Element<'s>) -> Result<Option<Text<'s>>> {
    let [mut text] = label.attributes(["value"])?;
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
