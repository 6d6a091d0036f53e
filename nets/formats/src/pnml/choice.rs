//! Which net to read, in a file that holds several.

use itertools::Itertools;

use super::notes::Notes;
use crate::xml::Element;

/// `-D net=ID` chooses.
pub const PARAMETER: &str = "net";

#[derive(Default)]
pub struct Choice<'s> {
    offered: Vec<(Element<'s>, String)>,
    is_made: bool,
}

impl<'s> Choice<'s> {
    /// Whether to read this net. Without a choice by the user, an editor gets the first.
    pub fn offer(&mut self, net: Element<'s>, id: &str, notes: &Notes) -> bool {
        self.offered.push((net, id.to_owned()));
        let wanted = !self.is_made && notes.reader.parameter(PARAMETER).is_none_or(|chosen| chosen == id);
        self.is_made |= wanted;
        wanted
    }

    pub fn finish(self, root: Element, notes: &mut Notes) {
        let ids = self.offered.iter().map(|(_, id)| format!("`{id}`")).join(", ");
        let help = format!("choose one of {ids} with `-D {PARAMETER}=...`");
        let chosen = notes.reader.parameter(PARAMETER);
        notes.parameters.extend(chosen.map(|_| PARAMETER.to_owned()));
        let error = match (&self.offered[..], chosen) {
            ([], _) => root.error("the file holds no net", "export the net again"),
            ([_, (second, _), ..], None) => second.error("the file holds several nets", help),
            (_, Some(id)) if !self.is_made => root.error(format!("the file holds no net `{id}`"), help),
            _ => return,
        };
        // The others may be in a net that the user does not mean.
        notes.errors.insert(0, error);
    }
}
