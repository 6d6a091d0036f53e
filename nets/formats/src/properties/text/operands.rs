//! What stands between operators: numbers, names, atoms and brackets.

use petrace_model::{Condition, PlaceId, TransitionId, Value};

use super::dialect::Dialect;
use super::expression::{Expression, Meaning, Parser, Shape};
use super::instances::Quantity;
use super::statements::GLOBAL_PROPERTIES;
use super::tokens::{Infix, Name, Precedence, Token};
use crate::properties::formula::Formula;
use crate::properties::linear::Linear;
use crate::{Node, Result, Span};

/// What an unknown name may be a misspelling of, besides the global properties.
const ATOMS: [&str; 7] = ["deadlock", "fireable", "marking", "initial", "bound", "true", "false"];

impl Parser<'_, '_, '_, '_> {
    pub fn operand(&mut self) -> Result<Expression> {
        let (token, span) = self.scanner.take()?;
        let opens = self.at_opening;
        self.at_opening &= token == Token::Punctuation('(');
        let (meaning, size) = match token {
            Token::Prefix(operators) => return self.prefixed(operators, span, opens),
            Token::Punctuation(bracket @ ('(' | '[')) => return self.bracketed(bracket, span.start),
            Token::Punctuation('!') => return self.quantified(Quantity::All, span),
            Token::Punctuation('?') => return self.quantified(Quantity::Some, span),
            Token::Name(name) => return self.named(&name, span),
            Token::Number(digits) => {
                (Meaning::Number(Linear::constant(digits.parse().map_err(|_| self.too_large(&span))?)), 1)
            }
            Token::Infix(Infix::Minus) => {
                let operand = self.expression(Precedence::Operand)?;
                let size = operand.size;
                (Meaning::Number(self.number(operand)?.times(-1).ok_or_else(|| self.too_large(&span))?), size)
            }
            Token::Truth(value) => (state(Condition::Constant(value)), 1),
            Token::Deadlock => (state(Condition::Deadlock), 1),
            Token::Fireable => {
                self.scanner.expect('(')?;
                let transitions = self.transition_list()?.concat();
                self.scanner.expect(')')?;
                fireable(transitions)
            }
            Token::TokensCount => {
                let (sum, size) = self.summed_arguments()?;
                (Meaning::Number(sum), size)
            }
            Token::Bound => {
                let help = "`bound(..)` is a property of its own; to limit a place, write `AG p <= 3`";
                return Err(self.scanner.unexpected(span, "a formula", help));
            }
            Token::Infix(_) | Token::Punctuation(_) | Token::End => {
                let help = "formulas look like `AG p + q <= 1` or `EF fireable(t)`";
                return Err(self.scanner.unexpected(span, "a formula or a number", help));
            }
        };
        Ok(Expression::atom(meaning, span.start..self.scanner.position, size))
    }

    fn bracketed(&mut self, bracket: char, start: usize) -> Result<Expression> {
        let inner = self.expression(Precedence::Whole)?;
        self.scanner.expect(if bracket == '(' { ')' } else { ']' })?;
        // Otherwise `G[1] > 0` would be read as a formula about the number 1.
        if bracket == '[' && matches!(inner.meaning, Meaning::Number(_)) {
            return Err(self.scanner.unexpected(inner.span, "a formula", "use round brackets in arithmetic"));
        }
        Ok(inner.written_as(start..self.scanner.position, Shape::Bracketed))
    }

    fn named(&mut self, name: &Name, span: Span) -> Result<Expression> {
        if let Some(applied) = self.about_instances(&span)? {
            return Ok(applied);
        }
        let definition = self.scanner.vocabulary.definition(name);
        if let Some(definition) = definition.map_err(|complaint| self.complain(&span, complaint))? {
            return Ok(definition.written_as(span, Shape::Plain));
        }
        let (meaning, size) = if let Some(marking) = self.marking_atom(&span)? {
            let size = self.scanner.vocabulary.model.names.places.len();
            (state(marking), size)
        } else if let Some(proposition) =
            self.scanner.vocabulary.model.proposition(&name.text).filter(|_| !name.id_only)
        {
            (state(proposition), 1)
        } else if self.scanner.vocabulary.is_transition(&self.preferring_ids(name)) {
            fireable(self.resolve_transitions(name, &span)?)
        } else {
            let (place, colour) = self.counted(name, &span)?;
            (Meaning::Number(Linear::count(place, colour)), 1)
        };
        Ok(Expression::atom(meaning, span.start..self.scanner.position, size))
    }

    /// A place, and the colour in square brackets after it.
    pub fn counted(&mut self, name: &Name, span: &Span) -> Result<(PlaceId, Option<Value>)> {
        let place = self.resolve_place(name, span)?;
        if let Some(token) = self.token_subscript()? {
            return Ok((place, Some(token)));
        }
        let Some(words) = self.scanner.take_subscript()? else { return Ok((place, None)) };
        let net = &self.scanner.vocabulary.model.net;
        match net.find_colour(place, &words.iter().map(|word| &**word).collect::<Vec<_>>()) {
            Some(colour) => Ok((place, Some(colour))),
            None => {
                let help = match net.as_coloured() {
                    Some(_) => {
                        "give one constant of the place's sort for each of its components, with commas"
                    }
                    None => "this net has no colours: leave out the square brackets",
                };
                let message = format!("`{}` has no colour `{}`", name.text, words.join(", "));
                Err(self.scanner.error(span.end..self.scanner.position, message, help))
            }
        }
    }

    /// `(a, b + c)`: the sum of all, and its size.
    pub fn summed_arguments(&mut self) -> Result<(Linear, usize)> {
        self.scanner.expect('(')?;
        let (mut sum, mut size) = (Linear::default(), 0);
        while size == 0 || self.scanner.eat(&Token::Punctuation(','))? {
            let argument = self.expression(Precedence::Sum)?;
            let span = argument.span.clone();
            size += argument.size;
            sum = sum.plus(self.number(argument)?).ok_or_else(|| self.too_large(&span))?;
        }
        self.scanner.expect(')').map(|()| (sum, size))
    }

    /// `t, u`: for each name, the transitions that share it.
    pub fn transition_list(&mut self) -> Result<Vec<Vec<TransitionId>>> {
        self.name_list(Self::resolve_transitions)
    }

    /// One name or more, with commas between. `item` reads whatever belongs to each.
    pub fn name_list<T>(&mut self, item: impl Fn(&mut Self, &Name, &Span) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while items.is_empty() || self.scanner.eat(&Token::Punctuation(','))? {
            let (name, span) = self.scanner.take_name()?;
            items.push(item(self, &name, &span)?);
        }
        Ok(items)
    }

    pub fn resolve_place(&mut self, name: &Name, span: &Span) -> Result<PlaceId> {
        if name.text == "oo" && !self.scanner.vocabulary.declares("oo") {
            let help = "`bound(p)` tells whether a place is bounded, and `bounded` whether all are";
            return Err(self.scanner.error(span.clone(), "a formula cannot compare with `oo`", help));
        }
        let keywords = GLOBAL_PROPERTIES.iter().map(|global| global.0).chain(ATOMS);
        let place = self.scanner.vocabulary.place(&self.preferring_ids(name), keywords);
        let place = place.map_err(|complaint| self.complain(span, complaint))?;
        self.scanner.mention(Node::Place(place), name, span);
        Ok(place)
    }

    fn resolve_transitions(&mut self, name: &Name, span: &Span) -> Result<Vec<TransitionId>> {
        let transitions = self.scanner.vocabulary.transitions(&self.preferring_ids(name));
        let transitions = transitions.map_err(|complaint| self.complain(span, complaint))?;
        transitions.iter().for_each(|&each| self.scanner.mention(Node::Transition(each), name, span));
        Ok(transitions)
    }

    /// TAPAAL means one node by `Component.node`, whatever the other nodes are called.
    fn preferring_ids<'n>(&self, name: &'n Name) -> Name<'n> {
        let is_id = self.scanner.dialect == Dialect::Tapaal && self.scanner.vocabulary.is_id(&name.text);
        Name { text: name.text.as_ref().into(), id_only: name.id_only || is_id }
    }
}

fn state(condition: Condition) -> Meaning {
    Meaning::Formula(Formula::State(condition))
}

/// The atom, and its size.
fn fireable(transitions: Vec<TransitionId>) -> (Meaning, usize) {
    let size = transitions.len();
    (state(Condition::fireable(transitions)), size)
}
