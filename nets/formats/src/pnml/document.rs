//! A document that is being read, and how to go on after an error in it.

use super::dialects::Dialects;
use super::graph::Graph;
use super::notes::Notes;
use crate::xml::{Cursor, Element, Text};
use crate::{Reader, Result, Source};

pub struct Document<'s> {
    pub cursor: Cursor<'s>,
    pub graph: Graph<'s>,
    pub dialects: Dialects<'s>,
}

impl<'s> Document<'s> {
    pub fn new(source: &'s Source, reader: &'s Reader) -> Self {
        let graph = Graph::new(Notes::new(source, reader));
        Self { cursor: Cursor::new(source), graph, dialects: Dialects::default() }
    }

    /// Has `read` consume each child of the current element. A child at fault is noted and left behind: this
    /// fails only when reading cannot go on.
    pub fn children(&mut self, read: impl FnMut(&mut Self, Element<'s>) -> Result<()>) -> Result<()> {
        self.each(Cursor::child, read)
    }

    /// Like [`Self::children`], for where text can mean nothing.
    pub fn children_among_text(
        &mut self,
        read: impl FnMut(&mut Self, Element<'s>) -> Result<()>,
    ) -> Result<()> {
        self.each(Cursor::child_among_text, read)
    }

    /// Shows `read` the children of the current element ahead of time. It need not consume them.
    pub fn preview(&mut self, mut read: impl FnMut(&mut Self, Element<'s>) -> Result<()>) {
        let (start, depth) = (self.cursor.clone(), self.cursor.depth());
        // Whatever stops the preview will stop the reading proper, which reports it.
        let _ = self.children_among_text(|this, child| read(this, child).and(this.cursor.return_to(depth)));
        self.cursor = start;
    }

    /// The attributes `wanted`. Any other that is not `harmless` is a fault, but does not lose the element.
    pub fn attributes<const N: usize>(
        &mut self,
        element: Element<'s>,
        wanted: [&str; N],
        harmless: impl Fn(&str) -> bool,
    ) -> Result<[Option<Text<'s>>; N]> {
        element.attributes_among(wanted, harmless).or_else(|error| {
            if self.graph.notes.is_full() {
                return Err(error);
            }
            self.graph.notes.fault(error);
            element.attributes_among(wanted, |_| true)
        })
    }

    fn each(
        &mut self,
        next: impl Fn(&mut Cursor<'s>) -> Result<Option<Element<'s>>>,
        mut read: impl FnMut(&mut Self, Element<'s>) -> Result<()>,
    ) -> Result<()> {
        let depth = self.cursor.depth();
        while let Some(child) = next(&mut self.cursor).transpose() {
            if let Err(error) = child.and_then(|child| read(self, child)) {
                if self.cursor.is_broken() || self.graph.notes.is_full() {
                    return Err(error);
                }
                self.graph.notes.fault(error);
                self.cursor.return_to(depth)?;
            }
        }
        Ok(())
    }
}
