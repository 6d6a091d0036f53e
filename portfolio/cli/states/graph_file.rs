//! A state graph as DOT, JSON or Aldebaran's `.aut`.

use std::fmt;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::explored::Explored;
use crate::InputError;
use crate::cli::json::FORMAT_VERSION;
use crate::cli::prose::harmless;
use crate::graph::{Edge, Graph, StateId};
use crate::narrator::words::Words;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Dot,
    Json,
    Aut,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, InputError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("dot" | "gv") => Ok(Self::Dot),
            Some("json") => Ok(Self::Json),
            Some("aut") => Ok(Self::Aut),
            _ => {
                let message = format!("cannot tell a graph's format from the name {path:?}");
                Err(InputError::usage(message, "end it in .dot, .json or .aut"))
            }
        }
    }
}

pub(super) struct GraphFile<'a> {
    pub words: Words<'a>,
    pub graph: &'a Explored<'a>,
    pub is_complete: bool,
}

impl GraphFile<'_> {
    pub fn text(&self, format: Format) -> String {
        let text = fmt::from_fn(|out| match format {
            Format::Dot => self.dot(out),
            Format::Json => self.json(out),
            Format::Aut => self.aut(out),
        });
        text.to_string()
    }

    fn dot(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let quoted =
            |text: &str| harmless(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        writeln!(out, "digraph {} {{", self.graph.kind())?;
        writeln!(out, "  node [shape=box, style=rounded];")?;
        for state in self.graph.states() {
            let line = |(place, colour, tokens)| {
                let place = quoted(&self.words.cell(place, &colour));
                match tokens {
                    Some(1) => place,
                    Some(tokens) => format!("{place} = {tokens}"),
                    None => format!("{place} = ω"),
                }
            };
            let label = self.graph.tokens(state).into_iter().map(line).join("\\n");
            let initial = if state == Graph::INITIAL { ", penwidth=2" } else { "" };
            let style = match self.graph.edges(state) {
                None => ", style=\"rounded,dashed\"",
                Some([]) => ", style=\"rounded,filled\"",
                Some(_) => "",
            };
            writeln!(out, "  {} [label=\"{label}\"{initial}{style}];", state.index())?;
        }
        for (source, Edge { firing, target }) in self.graph.all_edges() {
            let label = quoted(&self.words.one_firing(firing));
            writeln!(out, "  {} -> {} [label=\"{label}\"];", source.index(), target.index())?;
        }
        writeln!(out, "}}")
    }

    /// A state or an edge on each line, since a tree of the whole would take many times its size.
    fn json(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let model = self.words.model;
        let state = |state: StateId| {
            let entry = |(place, colour, tokens): (_, _, Option<u64>)| {
                let tokens = tokens.map_or_else(|| "unbounded".to_owned(), |tokens| tokens.to_string());
                (self.words.cell(place, &colour), tokens.into())
            };
            let marking: Map<_, _> = self.graph.tokens(state).into_iter().map(entry).collect();
            json!({ "marking": marking, "expanded": self.graph.edges(state).is_some() })
        };
        let edge = |(source, Edge { firing, target }): (StateId, &Edge)| {
            let label = &model.names.transitions[firing.transition];
            let binding: Value = model.net.show_binding(firing).into_iter().collect();
            let mut edge = json!({ "from": source.index(), "to": target.index(), "id": label.id, "name": label.shown(), "binding": binding });
            if let Some(step) = crate::trace::instances::step(model, firing) {
                crate::cli::json::add_instances(&mut edge, &step);
            }
            edge
        };
        let (kind, is_complete) = (self.graph.kind(), self.is_complete);
        writeln!(out, r#"{{"version": {FORMAT_VERSION}, "kind": "{kind}", "complete": {is_complete},"#)?;
        writeln!(out, r#""assumptions": {},"#, json!(model.assumptions))?;
        writeln!(out, "\"states\": [\n{}\n],", self.graph.states().map(state).format(",\n"))?;
        writeln!(out, "\"edges\": [\n{}\n]}}", self.graph.all_edges().map(edge).format(",\n"))
    }

    fn aut(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // The format cannot say that a state's edges are missing, and such a state would pass for a deadlock.
        let unexpanded = self.graph.states().filter(|&state| self.graph.edges(state).is_none()).collect_vec();
        let edges = self.graph.all_edges().count() + unexpanded.len();
        writeln!(out, "des (0, {edges}, {})", self.graph.state_count())?;
        for (source, Edge { firing, target }) in self.graph.all_edges() {
            let label = harmless(&self.words.one_firing(firing)).replace('"', "'");
            writeln!(out, "({}, \"{label}\", {})", source.index(), target.index())?;
        }
        unexpanded.iter().try_for_each(|state| writeln!(out, "({0}, \"[cut]\", {0})", state.index()))
    }
}
