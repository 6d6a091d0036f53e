//! What stands on transitions, arcs and places, and in a declaration.

use petrace_model::reference::{Expression, InscribedArc, Link, Token, Type};
use petrace_model::{ArcKind, PlaceId, Tokens};

use super::parser::{Class, Parser};
use crate::{Diagnostic, Extension, Result, Source, Span};

const LINKS: &str = "an uplink looks like `:send(x)`, a downlink like `other:send(x)`";

/// An arc as Renew draws it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Take,
    Put,
    Reserve,
    Test,
    Inhibit,
    Clear,
}

impl Kind {
    /// The refusal of the one kind that is left out.
    pub fn flexible(source: &Source, span: Span) -> Diagnostic {
        let help = "move a fixed number of tokens, or keep them all in one list";
        source.error(span, "this is a flexible arc, which cannot be checked", help)
    }

    pub(super) fn arcs(
        self,
        place: PlaceId,
        token: Expression,
        weight: Tokens,
    ) -> impl Iterator<Item = InscribedArc> {
        let kinds: &[ArcKind] = match self {
            Self::Take => &[ArcKind::Input],
            Self::Put => &[ArcKind::Output],
            Self::Reserve => &[ArcKind::Input, ArcKind::Output],
            Self::Test => &[ArcKind::Read],
            Self::Inhibit => &[ArcKind::Inhibitor],
            Self::Clear => &[ArcKind::Reset],
        };
        kinds.iter().map(move |&kind| InscribedArc { kind, place, token: token.clone(), weight })
    }
}

impl Parser<'_, '_, '_> {
    /// Has `read` take each of a drawn inscription's parts, which have semicolons between them.
    pub fn parts(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while self.peek().class != Class::End {
            if !self.eat(";") {
                read(self)?;
                if self.peek().class != Class::End {
                    self.expect(";", "Renew's Java formalism and its P/T nets are read, and no other")?;
                }
            }
        }
        Ok(())
    }

    /// One inscription of the draft's current transition.
    pub fn of_transition(&mut self) -> Result<()> {
        let first = self.peek();
        if matches!(first.text, ":" | "manual" | "guard" | "action") {
            self.at += 1;
        }
        match first.text {
            "manual" => {}
            ":" => {
                let link = self.link()?;
                if self.draft.transition.uplink.replace(link).is_some() {
                    let help = "a transition has one at most: give each its own";
                    return Err(self.error(first.start..self.end(), "this is a second uplink", help));
                }
            }
            "guard" => {
                let guard = self.expression()?;
                self.draft.transition.equations.push((guard, Expression::TRUE));
            }
            _ => {
                let mut left = self.expression()?;
                if self.eat(":") {
                    return self.call(left, first.start);
                } else if self.following() != "=" && self.is_text_form {
                    return Err(self.unexpected("`=` or `:`", "a condition needs the word `guard` before it"));
                } else if self.following() != "=" {
                    // It must have a value, whichever.
                    self.draft.transition.equations.push((left.clone(), left.clone()));
                }
                while self.eat("=") {
                    let right = self.expression()?;
                    self.draft
                        .transition
                        .equations
                        .push((std::mem::replace(&mut left, right.clone()), right));
                }
            }
        }
        Ok(())
    }

    /// What follows `target:`, which began at `start`.
    fn call(&mut self, target: Expression, start: usize) -> Result<()> {
        let link = if self.peek().text == "new" && self.ahead(1).class == Class::Word {
            let (_, name) = (self.take(), self.take());
            let Expression::Variable(variable) = target else {
                return Err(self.error(
                    start..self.end(),
                    "a new instance needs a variable",
                    "write `x:new Net`",
                ));
            };
            let template = self.draft.template_named(name.text, self.snippet, name.span())?;
            self.draft.transition.creations.push((variable, template));
            if self.following() != "(" {
                return Ok(());
            }
            Link { channel: self.draft.channel("new"), arguments: self.list_in("(", ")")? }
        } else {
            self.link()?
        };
        self.draft.calls.push((link.channel, link.arguments.len(), start..self.end()));
        self.draft.transition.downlinks.push((target, link));
        Ok(())
    }

    fn link(&mut self) -> Result<Link> {
        let name = self.word("the name of a channel", LINKS)?;
        if self.following() != "(" {
            return Err(self.unexpected("`(`", LINKS));
        }
        Ok(Link { channel: self.draft.channel(name.text), arguments: self.list_in("(", ")")? })
    }

    /// A token on an arc or in a place.
    pub fn token(&mut self) -> Result<Expression> {
        let token = self.expression()?;
        let at = self.snippet.locate(self.peek().span());
        if self.eat("@") {
            let assumption =
                self.draft.reader.leave_out(Extension::Time, "a delay", self.snippet.source, at)?;
            self.draft.model.assumptions.push(assumption);
            self.expression()?;
        }
        Ok(token)
    }

    /// An initial token, or `None` for the place's type. That only helps Renew to reject a net.
    pub fn of_place(&mut self) -> Result<Option<Token>> {
        let is_name =
            self.peek().class == Class::Word && !["true", "false", "null", "new"].contains(&self.peek().text);
        let is_call = (1..)
            .map(|distance| self.ahead(distance))
            .find(|each| each.class != Class::Word && each.text != ".");
        if is_name && is_call.is_some_and(|after| ["", ";", "["].contains(&after.text)) {
            return self.declared_type().map(|_| None);
        }
        self.constant(Self::token).map(Some)
    }

    /// An import, or a type with its variables.
    pub fn declaration(&mut self) -> Result<()> {
        if self.eat("import") || self.eat("package") {
            while matches!(self.peek().text, "." | "*") || self.peek().class == Class::Word {
                self.at += 1;
            }
            return Ok(());
        }
        let declared = self.declared_type()?;
        loop {
            let name = self.word("a variable", "a declaration looks like `int x, y;`")?;
            self.draft.declared.insert(name.text.to_owned(), declared);
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn declared_type(&mut self) -> Result<Type> {
        const TYPES: &str = "the types are int, boolean, String, Tuple, List, NetInstance and Object";
        let start = self.word("a type", TYPES)?.start;
        while self.eat(".") {
            self.word("a type", TYPES)?;
        }
        while self.eat("[") || self.eat("]") {}
        Ok(match &self.snippet.text[start..self.end()] {
            "int" => Type::Int,
            "boolean" => Type::Boolean,
            "String" | "java.lang.String" => Type::Text,
            "Object" | "java.lang.Object" => Type::Object,
            "Tuple" | "de.renew.unify.Tuple" => Type::Tuple,
            "List" | "de.renew.unify.List" => Type::List,
            "NetInstance" | "de.renew.net.NetInstance" | "de.renew.simulator.NetInstance" => Type::Instance,
            other => {
                let message = format!("the type `{other}` needs Java, and cannot be checked");
                return Err(self.error(start..self.end(), message, TYPES));
            }
        })
    }
}
