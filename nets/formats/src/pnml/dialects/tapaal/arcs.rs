//! TAPAAL's arcs. The attribute `inscription` is a time interval on an arc into a transition. A transport arc keeps
//! its tokens' ages, and so is an input and an output arc in a net without time.

use petrace_model::ArcKind;

use super::{Network, compact};
use crate::pnml::arcs::DrawnArc;
use crate::pnml::document::Document;
use crate::pnml::{drawing, labels};
use crate::xml::{Element, Text};
use crate::{Extension, Result};

impl<'s> Network<'s> {
    pub(super) fn arc(&mut self, document: &mut Document<'s>, element: Element<'s>) -> Result<()> {
        let keys = ["source", "target", "transition", "type", "inscription", "weight"];
        let is_harmless = |key: &str| matches!(key, "id" | "nameOffsetX" | "nameOffsetY" | "transportID");
        let [source, target, through, kind, inscription, weight] =
            document.attributes(element, keys, is_harmless)?;
        let (mut written_out, mut colours, mut path) = (None, None, Vec::new());
        document.children_among_text(|document, label| match label.name {
            "inscription" => label.once(&mut written_out, labels::text(&mut document.cursor, label)?),
            "hlinscription" => label.once(&mut colours, self.structure(document, label)?),
            "arcpath" => drawing::point(&mut document.cursor, label, ["xCoord", "yCoord"])
                .map(|point| path.extend(point)),
            "colorinterval" => {
                document.graph.notes.leave_out(Extension::Time, "a time interval", label.span());
                document.cursor.skip()
            }
            _ => labels::pass_over(&mut document.cursor, label, element),
        })?;

        let graph = &mut document.graph;
        let (interval, count) = match inscription {
            Some(interval) if interval.starts_with(['[', '(']) => (Some(interval), None),
            count => (None, count),
        };
        // What follows a colon pairs the two halves of a transport arc.
        if let Some(interval) =
            interval.filter(|interval| compact(interval).split(':').next() != Some("[0,inf)"))
        {
            graph.notes.leave_out(Extension::Time, "a time interval", interval.span);
        }
        let colours = colours.flatten();
        let weight = weight.or(written_out.flatten()).or(count).filter(|_| colours.is_none());
        let weight = weight.map(|weight| self.constants.count(&weight, &mut graph.notes)).transpose()?;
        let kind = arc_kind(element, kind)?;
        let legs = match (element.name, through) {
            ("transportArc", None) => return Err(element.lacks("transition")),
            (_, None) => vec![(source, target)],
            (_, through) => vec![(source, through.clone()), (through, target)],
        };
        legs.into_iter().try_for_each(|(source, target)| {
            let mut arc = DrawnArc::new(element, source, target)?;
            (arc.kind, arc.weight, arc.inscription) = (kind, weight, colours.clone());
            arc.follow(&path);
            graph.add_arc(arc)
        })
    }
}

fn arc_kind(element: Element, word: Option<Text>) -> Result<Option<ArcKind>> {
    match (element.name, word) {
        ("inhibitorArc", _) => Ok(Some(ArcKind::Inhibitor)),
        (_, None) => Ok(None),
        (_, Some(word)) => match &*word {
            "timed" | "transport" => Ok(None),
            "tapnInhibitor" => Ok(Some(ArcKind::Inhibitor)),
            _ => labels::arc_kind(&word),
        },
    }
}
