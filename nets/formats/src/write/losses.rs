//! What a written file says differently from the model, or not at all.

use itertools::Itertools;

use crate::printable::printable;
use crate::reader::NO_PRIORITY_OF_IMMEDIATES;
use crate::{Extension, Model, Node};

/// How many nodes a message names.
const EXAMPLES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub message: String,
    /// Whether the written net has other runs, so that its verdicts do not carry back.
    pub changes_behaviour: bool,
}

/// What a model may have besides its net and its names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    Fairness,
    FinalMarkings,
    Queries,
    Cases,
    Units,
    Positions,
    Title,
}

pub struct Losses<'m> {
    model: &'m Model,
    list: Vec<Loss>,
}

impl<'m> Losses<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut losses = Self { model, list: Vec::new() };
        for assumption in &model.assumptions {
            let message = printable(&format!("the net is written as it was read: {assumption}"));
            let mut restraints =
                [Extension::Time, Extension::Priorities, Extension::Data].map(Extension::clause).into_iter();
            let changes_behaviour =
                assumption == NO_PRIORITY_OF_IMMEDIATES || restraints.any(|clause| clause == assumption);
            losses.list.push(Loss { message, changes_behaviour });
        }
        losses
    }

    pub fn note(&mut self, message: &str) {
        self.list.push(Loss { message: printable(message), changes_behaviour: false });
    }

    /// Notes the message with some of its examples, if there are any.
    pub fn note_each(&mut self, message: &str, examples: impl IntoIterator<Item = String>) {
        if let Some(examples) = abridged(examples) {
            self.note(&format!("{message}: {examples}"));
        }
    }

    pub fn note_at(&mut self, message: &str, nodes: impl IntoIterator<Item = Node>) {
        let model = self.model;
        self.note_each(
            message,
            nodes.into_iter().unique().map(|node| format!("`{}`", model.label(node).shown())),
        );
    }

    /// As [`Self::note_at`], for a change in behaviour.
    pub fn warn_at(&mut self, message: &str, nodes: impl IntoIterator<Item = Node>) {
        let before = self.list.len();
        self.note_at(message, nodes);
        self.list[before..].iter_mut().for_each(|loss| loss.changes_behaviour = true);
    }

    /// The changes in behaviour so far, for the head of the file: it outlives the terminal.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let grave = self.list.iter().filter(|loss| loss.changes_behaviour);
        grave.map(|loss| format!("This net does not behave like its original: {}", loss.message))
    }

    pub fn note_extras_but(&mut self, kept: &[Extra]) {
        let Model { net, title, drawing, final_markings, fairness, embedded, cases, .. } = self.model;
        let extras = [
            (Extra::Fairness, !fairness.is_empty(), "fairness is left out: declare it in a .props file"),
            (
                Extra::FinalMarkings,
                !final_markings.is_empty(),
                "final markings are left out: declare them in a .props file",
            ),
            (Extra::Queries, !embedded.is_empty(), "the file's queries are left out"),
            (Extra::Cases, cases.is_some(), "emitors and collectors become ordinary transitions"),
            (Extra::Units, net.as_pt().is_some_and(|net| net.units.is_some()), "nested units are left out"),
            (Extra::Positions, !drawing.centres.is_empty(), "positions are left out"),
            (Extra::Title, title.is_some(), "the net's own name is left out"),
        ];
        for (extra, is_there, message) in extras {
            if is_there && !kept.contains(&extra) {
                self.note(message);
            }
        }
    }

    pub fn finish(mut self) -> Vec<Loss> {
        self.list.sort_by_key(|loss| !loss.changes_behaviour);
        self.list
    }
}

/// `a, b, c and 4 more`; `None` if there is nothing to list.
fn abridged(items: impl IntoIterator<Item = String>) -> Option<String> {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(EXAMPLES).join(", ");
    match items.count() {
        0 => (!shown.is_empty()).then_some(shown),
        more => Some(format!("{shown} and {more} more")),
    }
}
