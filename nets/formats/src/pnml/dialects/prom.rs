//! ProM and pm4py: final markings, nets with data, and stochastic nets.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_model::{PlaceId, Tokens, TransitionId};

use crate::pnml::document::Document;
use crate::pnml::graph::Graph;
use crate::pnml::labels;
use crate::pnml::notes::Notes;
use crate::xml::{Element, Text};
use crate::{Extension, Node, Result};

#[derive(Default)]
pub struct FinalMarkings<'s> {
    listed: Vec<Vec<(Text<'s>, Tokens)>>,
    /// The one that is written on the places themselves.
    on_places: BTreeMap<PlaceId, Tokens>,
}

pub fn final_markings<'s>(document: &mut Document<'s>, list: Element<'s>) -> Result<()> {
    document.children(|document, marking| {
        if marking.name != "marking" {
            return Err(marking.unexpected_in(list));
        }
        let mut counts = Vec::new();
        document.children(|document, place| {
            if place.name != "place" {
                return Err(place.unexpected_in(marking));
            }
            let [id, written] = place.attributes(["idref", "value"])?;
            let text = labels::content(&mut document.cursor, place, written)?;
            let count = text.ok_or_else(|| place.error("this place has no count", "give it a <text>"))?;
            counts.push((id.ok_or_else(|| place.lacks("idref"))?, count.number()?));
            Ok(())
        })?;
        document.dialects.prom.listed.push(counts);
        Ok(())
    })
}

pub fn final_tokens<'s>(document: &mut Document<'s>, label: Element<'s>, place: PlaceId) -> Result<()> {
    let count = labels::count(&mut document.cursor, label)?;
    document.dialects.prom.on_places.extend(count.map(|count| (place, count)));
    Ok(())
}

/// Variables restrict nothing by themselves: only a guard on them does.
pub fn variables(document: &mut Document) -> Result<()> {
    let is_empty = document.cursor.clone().text().is_ok_and(|text| text.is_empty());
    if !is_empty {
        document.graph.notes.assume(Extension::Data.clause());
    }
    document.cursor.skip()
}

pub fn data_guard(notes: &mut Notes, guard: Option<Text>) {
    if let Some(guard) = guard.filter(|guard| !guard.is_empty() && !guard.eq_ignore_ascii_case("true")) {
        notes.leave_out(Extension::Data, "a guard", guard.span);
    }
}

pub fn timing(document: &mut Document, transition: TransitionId) -> Result<()> {
    document.children_among_text(|document, property| {
        let (key, value) = (property.required("key")?, document.cursor.text()?);
        let timing = document.dialects.stochastic.of(transition);
        match &*key {
            "distributionType" => timing.is_timed = Some(&*value != "IMMEDIATE"),
            "priority" => timing.priority = Some(value),
            "weight" => timing.rate = Some(value),
            _ => {}
        }
        Ok(())
    })
}

impl FinalMarkings<'_> {
    /// A marking without tokens is what these tools write when the user gave none.
    pub fn resolve(&self, graph: &mut Graph) -> Vec<Vec<(PlaceId, Tokens)>> {
        let listed = self.listed.iter().map(|counts| {
            let mut marking = BTreeMap::new();
            graph.each_of(counts, |graph, (id, count)| match graph.node(id)? {
                Node::Place(place) if marking.insert(place, *count).is_none() => Ok(()),
                Node::Place(_) => Err(id.error(format!("`{}` is given twice", &**id), "keep one of the two")),
                Node::Transition(_) => {
                    Err(id.error(format!("`{}` is not a place", &**id), "remove it from the final marking"))
                }
            });
            marking
        });
        let marked =
            |marking: BTreeMap<_, _>| marking.into_iter().filter(|&(_, count)| count > 0).collect_vec();
        listed
            .chain([self.on_places.clone()])
            .map(marked)
            .filter(|marking| !marking.is_empty())
            .unique()
            .collect()
    }
}
