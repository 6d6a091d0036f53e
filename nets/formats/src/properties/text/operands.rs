//! What stands between operators: numbers, names, atoms and brackets.

use petrace_model::{Condition, TransitionId};

use super::GLOBAL_PROPERTIES;
use super::expression::{Expression, Meaning, Parser, Shape};
use super::tokens::{Infix, Name, Precedence, Token};
use crate::properties::formula::Formula;
use crate::properties::linear::Linear;
use crate::{Result, Span};

/// What an unknown name may be a misspelling of, besides the global properties.
const ATOMS: [&str; 5] = ["deadlock", "fireable", "bound", "true", "false"];

impl Parser<'_, '_, '_, '_> {
    pub fn operand(&mut self) -> Result<Expression> {
        let (token, span) = self.scanner.take()?;
        let opens = self.at_opening;
        self.at_opening &= token == Token::Punctuation('(');
        let (meaning, size) = match token {
            Token::Prefix(operators) => return self.prefixed(operators, span, opens),
            Token::Punctuation(bracket @ ('(' | '[')) => return self.bracketed(bracket, span.start),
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
        let inner = self.expression(Precedence::Iff)?;
        self.scanner.expect(if bracket == '(' { ')' } else { ']' })?;
        // Otherwise `G[1] > 0` would be read as a formula about the number 1.
        if bracket == '[' && matches!(inner.meaning, Meaning::Number(_)) {
            return Err(self.scanner.unexpected(inner.span, "a formula", "use round brackets in arithmetic"));
        }
        Ok(inner.written_as(start..self.scanner.position, Shape::Bracketed))
    }

    fn named(&mut self, name: &Name, span: Span) -> Result<Expression> {
        let definition = self.scanner.vocabulary.definition(name);
        if let Some(definition) = definition.map_err(|complaint| self.complain(&span, complaint))? {
            return Ok(definition.written_as(span, Shape::Plain));
        }
        let (meaning, size) = if self.scanner.vocabulary.is_transition(name) {
            fireable(self.resolve_transitions(name, &span)?)
        } else {
            (Meaning::Number(self.tokens(name, &span)?), 1)
        };
        Ok(Expression::atom(meaning, span.start..self.scanner.position, size))
    }

    /// The tokens of a place, or of one colour in it.
    fn tokens(&mut self, name: &Name, span: &Span) -> Result<Linear> {
        let keywords: Vec<_> = GLOBAL_PROPERTIES.iter().map(|global| global.0).chain(ATOMS).collect();
        let place = self.scanner.vocabulary.place(name, &keywords);
        let place = place.map_err(|complaint| self.complain(span, complaint))?;
        let Some(words) = self.scanner.take_subscript()? else { return Ok(Linear::tokens([place])) };
        let net = &self.scanner.vocabulary.model.net;
        match net.find_colour(place, &words.iter().map(|word| &**word).collect::<Vec<_>>()) {
            Some(colour) => Ok(Linear::tokens_of_colour(place, colour)),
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
        let mut groups = Vec::new();
        while groups.is_empty() || self.scanner.eat(&Token::Punctuation(','))? {
            let (name, span) = self.scanner.take_name()?;
            groups.push(self.resolve_transitions(&name, &span)?);
        }
        Ok(groups)
    }

    fn resolve_transitions(&self, name: &Name, span: &Span) -> Result<Vec<TransitionId>> {
        self.scanner.vocabulary.transitions(name).map_err(|complaint| self.complain(span, complaint))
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
