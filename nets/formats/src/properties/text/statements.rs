//! The statements: properties, definitions, fairness, proper ends and allowances.

use itertools::Itertools;
use petrace_model::{Condition, Fairness, FairnessKind, GlobalProperty, Query};

use super::expression::Parser;
use super::tokens::{Infix, Precedence, Token, keyword};
use crate::Result;
use crate::properties::formula::{Formula, NEITHER_LOGIC};
use crate::properties::linear::Comparison;
use crate::properties::{Allowance, Logic, Properties, Property, Site};

const VERSION: &str = "1";

/// By our names, and by the contest's. `None` asks for a deadlock.
pub const GLOBAL_PROPERTIES: [(&str, Option<GlobalProperty>); 11] = [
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

impl Parser<'_, '_, '_, '_> {
    pub fn statement(&mut self, all: &mut Properties) -> Result<()> {
        let start = self.scanner.start();
        if self.scanner.dialect.is_lola() {
            all.properties.push(self.property(None, start)?);
        } else if let Some((name, end)) = self.scanner.label() {
            self.scanner.position = end;
            all.properties.push(self.property(Some(name.into_owned()), start)?);
        } else if self.scanner.eat_words(&["let"]) {
            self.definition()?;
        } else if self.eat_opening("final")? {
            all.finals.push(self.proper_end()?);
        } else if self.eat_opening("allow")? {
            all.allowances.extend(self.allowances()?);
        } else if let Some(kind) = self.fairness_kind() {
            let groups = self.transition_list()?;
            all.fairness.extend(groups.into_iter().map(|transitions| Fairness { kind, transitions }));
        } else if !self.version()? {
            all.properties.push(self.property(None, start)?);
        }
        Ok(())
    }

    /// Takes a word that opens a statement, unless it is a node's name at the start of a formula.
    fn eat_opening(&mut self, word: &str) -> Result<bool> {
        let (before, span) = (self.scanner.position, self.scanner.peek()?.1);
        if self.scanner.eat_words(&[word]) && self.scanner.position == span.end {
            let is_node = self.scanner.vocabulary.declares(self.scanner.text(span))
                && (self.at_statement_end()?
                    || self.infix()?.is_some()
                    || self.scanner.rest_at(self.scanner.position).starts_with('['));
            if !is_node {
                return Ok(true);
            }
        }
        self.scanner.position = before;
        Ok(false)
    }

    pub fn at_statement_end(&mut self) -> Result<bool> {
        Ok(self.scanner.at_new_line()
            || matches!(self.scanner.peek()?.0, Token::End | Token::Punctuation(';')))
    }

    fn proper_end(&mut self) -> Result<Condition> {
        let expression = self.expression(Precedence::Whole)?;
        let span = expression.span.clone();
        match self.formula(expression)? {
            Formula::State(condition) => Ok(condition),
            _ => {
                let help = "leave out the temporal operators, as in `final marking(done = 1)`";
                Err(self.scanner.error(span, "`final` takes a condition on one marking", help))
            }
        }
    }

    fn allowances(&mut self) -> Result<Vec<Allowance>> {
        let (finding, span) = self.scanner.take_word();
        let of_place = match finding.to_lowercase().as_str() {
            "dead" => {
                return Ok(self.transition_list()?.into_iter().flatten().map(Allowance::Dead).collect());
            }
            "unbounded" => Allowance::Unbounded,
            "deadlock" => Allowance::Deadlock,
            "leftover" => Allowance::Leftover,
            _ => {
                let help = "write `allow dead t` for a transition, or `allow unbounded p` for a place";
                let expected = "`dead`, `unbounded`, `deadlock` or `leftover`";
                return Err(self.scanner.unexpected(span, expected, help));
            }
        };
        self.name_list(|parser, name, span| parser.resolve_place(name, span).map(of_place))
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
        let expression = self.expression(Precedence::Whole);
        let expression =
            expression.inspect_err(|_| _ = self.scanner.vocabulary.ill_defined.insert(word.into()))?;
        self.scanner.vocabulary.define(word, expression);
        Ok(())
    }

    fn property(&mut self, name: Option<String>, statement_start: usize) -> Result<Property> {
        // LoLA's task files open with this word.
        if !self.scanner.vocabulary.declares("formula") {
            self.scanner.eat_words(&["formula"]);
        }
        let start = self.scanner.start();
        let (query, logic) = if let Some(query) = self.global()? {
            (query, Logic::Global)
        } else if self.scanner.eat(&Token::Bound)? {
            (self.bound(start)?, Logic::Bound)
        } else if self.scanner.dialect.is_lola() && self.scanner.eat_words(&["analyse"]) {
            self.lola_analysis()?
        } else {
            // Fairness applies only to LTL, and whoever wrote it into the net expects it to count.
            let is_fair =
                self.scanner.dialect.is_lola() && !self.scanner.vocabulary.model.fairness.is_empty();
            self.temporal(if is_fair { Logic::Ltl } else { Logic::Ctl })?
        };
        let own_text = || self.scanner.text(start..self.scanner.position).lines().map(str::trim).join(" ");
        let site = Some(Site::new(self.scanner.source, statement_start..self.scanner.position));
        Ok(Property { name: name.unwrap_or_else(own_text), query, logic, site })
    }

    /// These words are keywords only when they are the whole property.
    fn global(&mut self) -> Result<Option<Query>> {
        let before = self.scanner.position;
        let (word, _) = self.scanner.take_word();
        if let Some((_, global)) = GLOBAL_PROPERTIES.iter().find(|global| global.0 == word)
            && self.at_statement_end()?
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

    /// A formula that is both CTL and LTL is read in the `preferred` logic.
    pub fn temporal(&mut self, preferred: Logic) -> Result<(Query, Logic)> {
        let expression = self.expression(Precedence::Whole)?;
        let span = expression.span.clone();
        let formula = self.formula(expression)?;
        let ctl = || formula.ctl_query().map(|query| (query, Logic::Ctl));
        let ltl = || formula.ltl_query().map(|query| (query, Logic::Ltl));
        let read = if preferred == Logic::Ltl { ltl().or_else(ctl) } else { ctl().or_else(ltl) };
        read.ok_or_else(|| {
            self.scanner.error(
                span,
                "this formula is neither CTL nor LTL, and CTL* is not supported",
                NEITHER_LOGIC,
            )
        })
    }
}
