//! Tina's time Petri nets. An interval from 0 to infinity constrains nothing; any other is time.

use crate::pnml::document::Document;
use crate::pnml::notes::Notes;
use crate::xml::{Cursor, Element, Text};
use crate::{Extension, Result};

pub fn delay(document: &mut Document, delay: Element) -> Result<()> {
    if is_unconstrained(document.cursor.clone()) != Some(true) {
        document.graph.notes.leave_out(Extension::Time, "a time interval", delay.span());
    }
    document.cursor.skip()
}

/// The interval is in MathML.
fn is_unconstrained(mut cursor: Cursor) -> Option<bool> {
    let interval = cursor.find("interval").ok()??;
    let starts_closed =
        interval.optional("closure").ok()?.is_none_or(|closure| closure.starts_with("closed"));
    let mut bound = || Some((cursor.child().ok()??.name, cursor.text().ok()?));
    let ((_, lower), (kind, upper)) = (bound()?, bound()?);
    Some(starts_closed && &*lower == "0" && (kind == "infinity" || &*upper == "infty"))
}

/// Whether this type of arc only stops a clock, so that the plain net does not have the arc.
pub fn is_timing_arc(notes: &mut Notes, kind: &Text) -> bool {
    let is_stopwatch = kind.starts_with("stopwatch");
    if is_stopwatch {
        notes.leave_out(Extension::Time, "a stopwatch arc", kind.span.clone());
    }
    is_stopwatch
}
