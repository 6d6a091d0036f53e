//! The `<structure>` of a high-level label, kept as a tree until the declarations are known.

use crate::xml::{Cursor, Element, too_deep};
use crate::{Diagnostic, MAX_DEPTH, Result};

/// An element with its operands. The `subterm` around each is gone, and so is the nesting with which
/// exporters write a long sum, conjunction or disjunction.
#[derive(Clone)]
pub struct Tree<'s> {
    pub element: Element<'s>,
    pub children: Vec<Tree<'s>>,
    height: usize,
}

impl<'s> Tree<'s> {
    pub fn leaf(element: Element<'s>) -> Self {
        Self { element, children: Vec::new(), height: 0 }
    }

    /// Reads the only element in `structure`.
    pub fn read(cursor: &mut Cursor<'s>, structure: Element<'s>) -> Result<Self> {
        let mut ancestors = Vec::new();
        let mut current = Self::leaf(structure);
        loop {
            if let Some(child) = cursor.child_among_text()? {
                ancestors.push(std::mem::replace(&mut current, Self::leaf(child)));
            } else if let Some(parent) = ancestors.pop() {
                let child = std::mem::replace(&mut current, parent);
                current.adopt(if child.name() == "subterm" { child.into_only_child()? } else { child })?;
            } else {
                return current.into_only_child();
            }
        }
    }

    pub fn adopt(&mut self, mut child: Self) -> Result<()> {
        if child.name() == self.name() && matches!(self.name(), "add" | "and" | "or") {
            self.height = self.height.max(child.height);
            // The order of these operands does not matter, and moving the fewer keeps a chain linear.
            if self.children.len() < child.children.len() {
                std::mem::swap(&mut self.children, &mut child.children);
            }
            self.children.append(&mut child.children);
        } else {
            self.height = self.height.max(child.height + 1);
            self.children.push(child);
        }
        if self.height > MAX_DEPTH { Err(too_deep(self.element)) } else { Ok(()) }
    }

    fn into_only_child(mut self) -> Result<Self> {
        self.operands::<1>()?;
        Ok(self.children.remove(0))
    }

    pub fn name(&self) -> &'s str {
        self.element.name
    }

    pub fn operands<const N: usize>(&self) -> Result<&[Self; N]> {
        self.children.as_slice().try_into().map_err(|_| self.element.wrong_arity(self.children.len(), N))
    }

    pub fn first_and_rest(&self) -> Result<(&Self, &[Self])> {
        let message = || format!("<{}> is empty", self.name());
        self.children.split_first().ok_or_else(|| self.error(message(), "it takes at least one operand"))
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.element.error(message, help)
    }

    /// For an element that is not what may stand here.
    pub fn not_a(&self, expected: &str) -> Diagnostic {
        self.error(
            format!("expected {expected} of a symmetric net, found <{}>", self.name()),
            "symmetric nets have dots, booleans, enumerations, integer ranges, their products and partitions",
        )
    }
}
