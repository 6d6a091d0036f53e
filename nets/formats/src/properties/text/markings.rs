//! Conditions that hold in exactly one marking.

use std::collections::BTreeMap;

use itertools::Itertools;
use petrace_model::{Condition, PlaceId, Query, Sum, TokenGame, Tokens, Value};

use super::expression::Parser;
use super::tokens::{Infix, Name, Token};
use crate::properties::Logic;
use crate::properties::linear::Comparison;
use crate::{Result, Span};

/// The tokens of a place, or of one colour in it.
pub type Entry = (PlaceId, Option<Value>, Tokens);

impl Parser<'_, '_, '_, '_> {
    /// `marking(..)` or `initial`, if the word just taken, at `span`, opens one.
    pub fn marking_atom(&mut self, span: &Span) -> Result<Option<Condition>> {
        let word = self.scanner.text(span.clone());
        let entries = match word {
            "initial" | "INITIAL" if !self.scanner.vocabulary.declares(word) => {
                if let Some(initial) = self.initial_of_instances() {
                    return Ok(Some(initial));
                }
                self.initial_entries()
            }
            "marking" | "MARKING"
                if !self.scanner.at_new_line() && self.scanner.eat(&Token::Punctuation('('))? =>
            {
                let is_empty = self.scanner.peek()?.0 == Token::Punctuation(')');
                let equals = Token::Infix(Infix::Compare(Comparison::Equal));
                let entries = if is_empty { Vec::new() } else { self.entries(&equals)? };
                self.scanner.expect(')')?;
                entries
            }
            _ => return Ok(None),
        };
        Ok(Some(exactly(self.places_in_scope(), entries)))
    }

    /// What follows `ANALYSE` in a task for the first LoLA, as the manual of the second translates it.
    pub fn lola_analysis(&mut self) -> Result<(Query, Logic)> {
        if self.scanner.eat_words(&["place"]) {
            let (name, span) = self.scanner.take_name()?;
            Ok((Query::Bound(Sum::of([self.resolve_place(&name, &span)?])), Logic::Bound))
        } else if self.scanner.eat_words(&["transition"]) {
            Ok((Query::Invariant(!Condition::fireable(self.transition_list()?.concat())), Logic::Ctl))
        } else if self.scanner.eat_words(&["marking"]) {
            let entries =
                if self.at_statement_end()? { Vec::new() } else { self.entries(&Token::Punctuation(':'))? };
            Ok((Query::Reachable(exactly(self.places_in_scope(), entries)), Logic::Ctl))
        } else {
            let (_, span) = self.scanner.peek()?;
            Err(self.scanner.unexpected(span, "`PLACE`, `TRANSITION` or `MARKING`", "or write a `FORMULA`"))
        }
    }

    fn initial_entries(&self) -> Vec<Entry> {
        let net = &*self.scanner.vocabulary.model.net;
        let is_coloured = net.as_coloured().is_some();
        let holdings = net.holdings(&net.initial_marking()).into_iter();
        holdings.map(|held| (held.place, is_coloured.then_some(held.colour), held.tokens)).collect()
    }

    /// `p = 2, q`, where `separator` is the `=`.
    fn entries(&mut self, separator: &Token) -> Result<Vec<Entry>> {
        let mut listed =
            self.name_list(|parser, name, span| Ok((parser.entry(name, span, separator)?, span.clone())))?;
        listed.sort_by(|(one, _), (other, _)| (one.0, &one.1).cmp(&(other.0, &other.1)));
        for ((one, one_span), (other, other_span)) in listed.iter().tuple_windows() {
            if one.0 == other.0 && (one.1.is_none() || one.1 == other.1) {
                let later = std::cmp::max_by_key(one_span, other_span, |span| span.start).clone();
                return Err(self.scanner.error(later, "this place is listed twice", "give its count once"));
            }
        }
        Ok(listed.into_iter().map(|(entry, _)| entry).collect())
    }

    fn entry(&mut self, name: &Name, span: &Span, separator: &Token) -> Result<Entry> {
        let (place, colour) = self.counted(name, span)?;
        if !self.scanner.eat(separator)? {
            return Ok((place, colour, 1));
        }
        match self.scanner.take()? {
            (Token::Number(digits), span) => {
                Ok((place, colour, digits.parse().map_err(|_| self.too_large(&span))?))
            }
            (_, span) => Err(self.scanner.unexpected(span, "a number", "write `marking(done = 1, p = 2)`")),
        }
    }
}

/// The places hold these tokens and no others. No two entries count the same token.
pub fn exactly(places: Vec<PlaceId>, entries: Vec<Entry>) -> Condition {
    let mut totals = BTreeMap::<PlaceId, i128>::new();
    let mut conditions = Vec::new();
    for (place, colour, tokens) in entries.into_iter().filter(|&(_, _, tokens)| tokens > 0) {
        *totals.entry(place).or_default() += i128::from(tokens);
        let sum = match colour {
            Some(colour) => Sum { colours: vec![(place, colour, 1)], ..Sum::default() },
            None => Sum::of([place]),
        };
        conditions.push(Condition::at_least(sum, tokens.into()));
    }
    conditions.extend(totals.iter().map(|(&place, &total)| Condition::at_most(Sum::of([place]), total)));
    let empty = places.into_iter().filter(|place| !totals.contains_key(place));
    conditions.push(Condition::at_most(Sum::of(empty), 0));
    Condition::all(conditions)
}
