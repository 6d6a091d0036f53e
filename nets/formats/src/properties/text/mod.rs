//! The property language of `.props` files and `-q`, as docs/properties.md describes it: its statements.

mod expression;
mod operands;
mod scanner;
mod tokens;
mod vocabulary;

use itertools::Itertools;
use petrace_model::{Condition, Fairness, FairnessKind, GlobalProperty, Query};

use self::expression::Parser;
use self::scanner::Scanner;
use self::tokens::{Infix, Precedence, Token, keyword};
pub use self::vocabulary::Vocabulary;
use super::formula::NEITHER_LOGIC;
use super::linear::Comparison;
use super::{Logic, Properties, Property};
use crate::{Result, Source};

const VERSION: &str = "1";

/// By our names, and by the contest's. `None` asks for a deadlock.
const GLOBAL_PROPERTIES: [(&str, Option<GlobalProperty>); 11] = [
    ("one_safe", Some(GlobalProperty::OneSafe)),
    ("stable_marking", Some(GlobalProperty::StableMarking)),
    ("quasi_live", Some(GlobalProperty::QuasiLive)),
    ("live", Some(GlobalProperty::Live)),
    ("reversible", Some(GlobalProperty::Reversible)),
    ("bounded", Some(GlobalProperty::Bounded)),
    ("OneSafe", Some(GlobalProperty::OneSafe)),
    ("StableMarking", Some(GlobalProperty::StableMarking)),
    ("QuasiLiveness", Some(GlobalProperty::QuasiLive)),
    ("Liveness", Some(GlobalProperty::Live)),
    ("ReachabilityDeadlock", None),
];

/// Adds the source's properties and assumptions to `all`, and its definitions to `vocabulary`.
pub fn read(source: &Source, vocabulary: &mut Vocabulary, all: &mut Properties) -> Result<()> {
    let mut scanner = Scanner::new(source, vocabulary);
    while scanner.start() < source.text().len() {
        scanner.position = scanner.start();
        scanner.shadowed = None;
        Parser::new(&mut scanner).statement(all)?;
        let (token, span) = scanner.peek()?;
        if !scanner.eat(&Token::Punctuation(';'))? && token != Token::End && !scanner.at_new_line() {
            let help = "join the two with an operator, or start a new line";
            return Err(scanner.unexpected(span, "an operator or the end of the statement", help));
        }
    }
    Ok(())
}

impl Parser<'_, '_, '_, '_> {
    fn statement(&mut self, all: &mut Properties) -> Result<()> {
        if let Some((name, end)) = self.scanner.label() {
            self.scanner.position = end;
            all.properties.push(self.property(Some(name.into_owned()))?);
        } else if self.scanner.eat_words(&["let"]) {
            self.definition()?;
        } else if let Some(kind) = self.fairness_kind() {
            let groups = self.transition_list()?;
            all.fairness.extend(groups.into_iter().map(|transitions| Fairness { kind, transitions }));
        } else if !self.version()? {
            all.properties.push(self.property(None)?);
        }
        Ok(())
    }

    fn fairness_kind(&mut self) -> Option<FairnessKind> {
        let kinds = [("weak", FairnessKind::Weak), ("strong", FairnessKind::Strong)];
        kinds.into_iter().find(|(word, _)| self.scanner.eat_words(&[word, "fair"])).map(|(_, kind)| kind)
    }

    /// Takes a version line, if one comes next.
    fn version(&mut self) -> Result<bool> {
        let before = self.scanner.position;
        match self.scanner.eat_words(&["version"]).then(|| self.scanner.take_word()) {
            Some((VERSION, _)) => Ok(true),
            Some((version, span)) if version.starts_with(|first: char| first.is_ascii_digit()) => {
                let message = format!("this file is in version {version} of the property language");
                Err(self.scanner.error(
                    span,
                    message,
                    format!("this petrace reads version {VERSION}: upgrade it"),
                ))
            }
            _ => {
                self.scanner.position = before;
                Ok(false)
            }
        }
    }

    fn definition(&mut self) -> Result<()> {
        let (word, span) = self.scanner.take_word();
        let help = "a definition looks like `let both = p + q >= 2`";
        if word.is_empty() || word.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(self.scanner.error(span, "expected a name to define", help));
        }
        let vocabulary = &self.scanner.vocabulary;
        let taken = [
            (keyword(word).is_some() || GLOBAL_PROPERTIES.iter().any(|global| global.0 == word), "a keyword"),
            (vocabulary.is_place(word), "a place"),
            (vocabulary.is_defined(word), "defined"),
        ];
        if let Some((_, already)) = taken.into_iter().find(|(taken, _)| *taken) {
            return Err(self.scanner.error(
                span,
                format!("`{word}` is already {already}"),
                "choose another name",
            ));
        }
        match self.scanner.take()? {
            (Token::Infix(Infix::Compare(Comparison::Equal)), _) => {}
            (_, span) => return Err(self.scanner.unexpected(span, "`=`", help)),
        }
        let expression = self.expression(Precedence::Iff)?;
        self.scanner.vocabulary.define(word, expression);
        Ok(())
    }

    fn property(&mut self, name: Option<String>) -> Result<Property> {
        // LoLA's task files open with this word.
        if !self.scanner.vocabulary.declares("formula") {
            self.scanner.eat_words(&["formula"]);
        }
        let start = self.scanner.start();
        let (query, logic) = if let Some(query) = self.global()? {
            (query, Logic::Global)
        } else if self.scanner.eat(&Token::Bound)? {
            (self.bound(start)?, Logic::Bound)
        } else {
            self.temporal()?
        };
        let own_text = || self.scanner.text(start..self.scanner.position).lines().map(str::trim).join(" ");
        Ok(Property { name: name.unwrap_or_else(own_text), query, logic, site: None })
    }

    /// These words are keywords only when they are the whole property.
    fn global(&mut self) -> Result<Option<Query>> {
        let before = self.scanner.position;
        let (word, _) = self.scanner.take_word();
        if let Some((_, global)) = GLOBAL_PROPERTIES.iter().find(|global| global.0 == word)
            && (self.scanner.at_new_line()
                || matches!(self.scanner.peek()?.0, Token::End | Token::Punctuation(';')))
        {
            let net = &self.scanner.vocabulary.model.net;
            return Ok(Some(global.map_or(Query::Reachable(Condition::Deadlock), |global| global.of(net))));
        }
        self.scanner.position = before;
        Ok(None)
    }

    fn bound(&mut self, start: usize) -> Result<Query> {
        let (total, _) = self.summed_arguments()?;
        let span = start..self.scanner.position;
        if !total.counts_tokens() || self.infix()?.is_some() {
            let help = "write it alone, with no constant or subtraction; to limit a place, write `AG p <= 3`";
            return Err(self.scanner.error(
                span,
                "`bound` asks for the most tokens in a sum of places",
                help,
            ));
        }
        total.sum().map(Query::Bound).ok_or_else(|| self.too_large(&span))
    }

    fn temporal(&mut self) -> Result<(Query, Logic)> {
        let expression = self.expression(Precedence::Iff)?;
        let span = expression.span.clone();
        let formula = self.formula(expression)?;
        let ctl = formula.ctl_query().map(|query| (query, Logic::Ctl));
        ctl.or_else(|| formula.ltl_query().map(|query| (query, Logic::Ltl))).ok_or_else(|| {
            self.scanner.error(
                span,
                "this formula is neither CTL nor LTL, and CTL* is not supported",
                NEITHER_LOGIC,
            )
        })
    }
}
