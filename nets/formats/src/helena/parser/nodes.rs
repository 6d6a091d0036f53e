//! Places, transitions and arcs.

use super::Parser;
use crate::Result;
use crate::helena::lexer::Kind;
use crate::helena::syntax::{Arc, Label, Place, Transition, Tuple};

/// Hints for Helena's own reductions. They are not checked, so nothing here relies on them.
const PLACE_TYPES: [&str; 6] = ["process", "local", "shared", "protected", "buffer", "ack"];

impl<'s> Parser<'s> {
    pub(super) fn place(&mut self) -> Result<Place<'s>> {
        let mut place = Place::default();
        self.sections(&["dom", "init", "capacity", "type"], &["dom"], |this, section| {
            this.between(":", ";", |this| {
                match section {
                    "dom" if this.eat("epsilon") => {}
                    "dom" => place.domain = this.separated("*", Self::name)?,
                    "init" => place.initial = Some(this.label()?),
                    "capacity" => place.capacity = Some(this.expression()?),
                    _ if PLACE_TYPES.iter().any(|each| this.eat(each)) => {}
                    _ => return Err(this.unexpected(&format!("one of `{}`", PLACE_TYPES.join("`, `")))),
                }
                Ok(())
            })
        })?;
        Ok(place)
    }

    pub(super) fn transition(&mut self) -> Result<Transition<'s>> {
        let mut read = Transition::default();
        let sections = ["in", "out", "inhibit", "pick", "let", "guard", "priority", "description", "safe"];
        self.sections(&sections, &["in", "out"], |this, section| {
            match section {
                "in" => read.inputs = this.braced(Self::arc)?,
                "out" => read.outputs = this.braced(Self::arc)?,
                "inhibit" => read.inhibitors = this.braced(Self::arc)?,
                "pick" => {
                    read.picks =
                        this.braced(|this| this.binder().and_then(|pick| this.expect(";").map(|()| pick)))?
                }
                "let" => {
                    read.lets =
                        this.braced(|this| Ok((this.typed()?, this.between(":=", ";", Self::expression)?)))?
                }
                "guard" => read.guard = Some(this.between(":", ";", Self::expression)?),
                "priority" => read.priority = Some(this.between(":", ";", Self::expression)?),
                "description" => {
                    read.description = Some(this.between(":", ";", |this| {
                        if this.peek().kind != Kind::String {
                            return Err(this.unexpected("a string"));
                        }
                        Ok((this.take(), if this.eat(",") { this.expressions()? } else { Vec::new() }))
                    })?);
                }
                _ => this.expect(";")?,
            }
            Ok(())
        })?;
        Ok(read)
    }

    /// In braces, each at most once.
    fn sections(
        &mut self,
        known: &[&str],
        needed: &[&str],
        mut read: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        self.expect("{")?;
        let mut seen = Vec::new();
        while known.contains(&self.peek().text) {
            let section = self.take();
            if seen.contains(&section.text) {
                let message = format!("`{}` is given twice", section.text);
                return Err(self.source.error(section.span(), message, "merge the two"));
            }
            seen.push(section.text);
            read(self, section.text)?;
        }
        match needed.iter().find(|each| !seen.contains(each)) {
            Some(missing) => Err(self.unexpected(&format!("`{missing}`"))),
            None if self.eat("}") => Ok(()),
            None => Err(self.unexpected(&format!("`}}` or one of `{}`", known.join("`, `")))),
        }
    }

    fn arc(&mut self) -> Result<Arc<'s>> {
        Ok(Arc { place: self.name()?, label: self.between(":", ";", Self::label)? })
    }

    fn label(&mut self) -> Result<Label<'s>> {
        let start = self.peek().start;
        Ok(Label { tuples: self.separated("+", Self::tuple)?, span: self.since(start) })
    }

    fn tuple(&mut self) -> Result<Tuple<'s>> {
        let binders = if self.eat("for") { self.between("(", ")", Self::binders)? } else { Vec::new() };
        let condition = self.eat("if").then(|| self.between("(", ")", Self::expression)).transpose()?;
        let factor = (!self.opens_tuple(0)).then(|| self.expression()).transpose()?;
        if factor.is_some() && !self.eat("*") {
            return Err(self.unexpected("`*` and a token such as `<(x)>` or `epsilon`"));
        }
        let start = self.peek().start;
        let components = match self.eat("epsilon") {
            true => Vec::new(),
            false => self.between("<", ">", |this| this.between("(", ")", Self::expressions))?,
        };
        Ok(Tuple { binders, condition, factor, components, span: self.since(start) })
    }

    pub(super) fn opens_tuple(&self, ahead: usize) -> bool {
        ["<", "epsilon"].contains(&self.ahead(ahead).text)
    }
}
