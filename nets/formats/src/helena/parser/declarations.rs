//! The net as a whole, its types, constants and functions.

use super::Parser;
use crate::Result;
use crate::helena::lexer::{Kind, Token};
use crate::helena::syntax::{Bounds, Declaration, Function, Net, Type, Typed};

pub const DECLARATIONS: [&str; 8] =
    ["type", "subtype", "constant", "function", "import", "place", "transition", "proposition"];

const NET: &str = "a net looks like `name (N := 3) { declarations }`";

impl<'s> Parser<'s> {
    pub fn net(&mut self) -> Net<'s> {
        let mut net = Net::default();
        if let Err(error) = self.heading(&mut net) {
            self.errors.push(error);
            return net;
        }
        let mut is_lost = false;
        while self.has_more() && self.peek().text != "}" {
            let (start, mut name) = (self.at, None);
            let declaration = self.declaration(&mut name).unwrap_or_else(|error| {
                self.errors.push(error);
                self.skip_declaration(start);
                is_lost = !self.has_more();
                Declaration::Broken
            });
            net.declarations.extend(name.map(|name| (name, declaration)));
        }
        self.example = NET;
        if !is_lost && let Err(error) = self.expect("}") {
            self.errors.push(error);
        } else if self.has_more() {
            self.errors.push(self.unexpected("nothing after the net's closing brace"));
        }
        net
    }

    fn heading(&mut self, net: &mut Net<'s>) -> Result<()> {
        self.example = NET;
        net.name = Some(self.name()?);
        if self.peek().text == "(" {
            net.parameters = self.listed(|this| {
                let name = this.name()?;
                this.expect(":=")?;
                Ok((name, if this.eat("-") { -this.number()? } else { this.number()? }))
            })?;
        }
        self.expect("{")
    }

    /// Goes to the next word that opens a declaration of the net, whatever the braces say.
    fn skip_declaration(&mut self, start: usize) {
        self.at = start;
        let mut braces = 0;
        loop {
            match self.take().text {
                "import" => continue,
                "{" => braces += 1,
                "}" => braces -= 1,
                _ => {}
            }
            let next = self.peek();
            let is_inner = next.text == "constant" && braces > 0 || self.ahead(1).kind != Kind::Word;
            if next.kind == Kind::End || DECLARATIONS.contains(&next.text) && !is_inner {
                return;
            }
        }
    }

    /// Tells the name as soon as it is known.
    fn declaration(&mut self, declared: &mut Option<Token<'s>>) -> Result<Declaration<'s>> {
        let mut named = |this: &mut Self, example| {
            this.example = example;
            this.name().map(|name| *declared = Some(name))
        };
        if !DECLARATIONS.contains(&self.peek().text) {
            self.example = "declare a type, subtype, constant, function, place, transition or proposition";
            return Err(self.unexpected("a declaration"));
        }
        Ok(match self.take().text {
            "type" => {
                named(
                    self,
                    "a type looks like `type t: range 1 .. 3;`, or has mod, enum, struct, vector, list or set",
                )?;
                Declaration::Type(self.between(":", ";", Self::definition)?)
            }
            "subtype" => {
                named(self, "a subtype looks like `subtype small: int range 0 .. 9;`")?;
                Declaration::Type(
                    self.between(":", ";", |this| Ok(Type::Subtype(this.name()?, this.bounds()?)))?,
                )
            }
            "constant" => {
                self.example = "a constant looks like `constant int N := 3;`";
                let sort = self.name()?;
                named(self, self.example)?;
                Declaration::Constant(sort, self.between(":=", ";", Self::expression)?)
            }
            "place" => {
                named(
                    self,
                    "a place looks like `place p { dom: int * bool; init: <(1, true)>; capacity: 1; }`",
                )?;
                Declaration::Place(self.place()?)
            }
            "transition" => {
                named(
                    self,
                    "a transition looks like `transition t { in { p: <(x)>; } out { q: <(x)>; } guard: x > 0; }`",
                )?;
                Declaration::Transition(self.transition()?.into())
            }
            "proposition" => {
                named(self, "a proposition looks like `proposition crowded: p'card > 1;`")?;
                Declaration::Proposition(self.between(":", ";", Self::expression)?)
            }
            keyword => {
                let is_imported = keyword == "import";
                if is_imported {
                    self.expect("function")?;
                }
                named(
                    self,
                    "a function looks like `function f (int x) -> int { int y := x + 1; return y; }`",
                )?;
                Declaration::Function(self.function(is_imported)?)
            }
        })
    }

    fn definition(&mut self) -> Result<Type<'s>> {
        let element = |this: &mut Self| this.expect("of").and_then(|()| this.name());
        let container = |this: &mut Self, index| {
            let element = element(this)?;
            this.expect("with").and_then(|()| this.expect("capacity"))?;
            Ok(Type::Container { index, element, capacity: this.expression()? })
        };
        if let Some(bounds) = self.bounds()? {
            Ok(Type::Range(bounds))
        } else if self.eat("mod") {
            self.expression().map(Type::Modular)
        } else if self.eat("enum") {
            self.between("(", ")", |this| this.separated(",", Self::name)).map(Type::Enumeration)
        } else if self.eat("struct") {
            self.braced(|this| this.typed().and_then(|field| this.expect(";").map(|()| field)))
                .map(Type::Structure)
        } else if self.eat("vector") {
            let indices = self.between("[", "]", |this| this.separated(",", Self::name))?;
            Ok(Type::Vector { indices, element: element(self)? })
        } else if self.eat("list") {
            let index = self.between("[", "]", Self::name)?;
            container(self, Some(index))
        } else if self.eat("set") {
            container(self, None)
        } else {
            Err(self.unexpected("a kind of type"))
        }
    }

    pub(super) fn bounds(&mut self) -> Result<Option<Bounds<'s>>> {
        if self.peek().text != "range" {
            return Ok(None);
        }
        Ok(Some([self.between("range", "..", Self::expression)?, self.expression()?]))
    }

    pub(super) fn typed(&mut self) -> Result<Typed<'s>> {
        Ok(Typed { sort: self.name()?, name: self.name()? })
    }

    fn function(&mut self, is_imported: bool) -> Result<Function<'s>> {
        let parameters = self.listed(Self::typed)?;
        self.expect("->")?;
        let result = self.name()?;
        let body = if self.eat(";") { None } else { Some(self.statement()?) };
        Ok(Function { parameters, result, body, is_imported })
    }
}
