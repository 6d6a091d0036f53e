//! Formulas written out for reading, in the user's names.
//!
//! The model keeps every comparison as `sum <= limit`. Those that people write are found again here.

use itertools::Itertools;
use petrace_model::{Coefficient, Condition, Ctl, Ltl, Observer, Quantifier, Query, Sum, TemplateId};

use crate::explain::linear;
use crate::narrator::words::Words;

/// A longer text is cut short.
const MOST_LETTERS: usize = 400;

pub(super) struct Writer<'a>(pub &'a Words<'a>);

/// A formula's text, and how tightly it holds together.
pub(super) struct Phrase {
    pub text: String,
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    Junction,
    Comparison,
    /// Tools disagree on how far `AG` reaches, so before an infix operator it gets brackets.
    Temporal,
    Tight,
}

impl Phrase {
    fn new(mut text: String, binding: Binding) -> Self {
        if let Some((end, _)) = text.char_indices().nth(MOST_LETTERS) {
            text.replace_range(end.., "…");
        }
        Self { text, binding }
    }

    fn bracketed_if(self, loose: Binding) -> String {
        if self.binding == Binding::Junction || self.binding == loose {
            format!("({})", self.text)
        } else {
            self.text
        }
    }

    fn after(self, operator: &str) -> Self {
        let binding = if operator == "!" && self.binding != Binding::Temporal {
            Binding::Tight
        } else {
            Binding::Temporal
        };
        Self::new(format!("{operator}{}", self.bracketed_if(Binding::Comparison)), binding)
    }

    fn junction(operands: impl Iterator<Item = Self>, operator: &str) -> Self {
        let operands = operands.take(MOST_LETTERS);
        Self::new(operands.map(|each| each.bracketed_if(Binding::Temporal)).join(operator), Binding::Junction)
    }
}

impl Writer<'_> {
    /// `None` for a question that has no formula.
    pub fn query(&self, query: &Query) -> Option<String> {
        let phrase = match query {
            Query::Ltl(formula, _) => self.ltl(formula).after("A "),
            Query::Bound(sum) => Phrase::new(format!("bound({})", self.difference(sum)), Binding::Tight),
            _ => self.ctl(&as_ctl(query)?),
        };
        Some(phrase.text)
    }

    pub fn ctl(&self, formula: &Ctl) -> Phrase {
        let letter = |paths: &Quantifier| if *paths == Quantifier::Exists { 'E' } else { 'A' };
        match formula {
            Ctl::State(condition) => self.condition(condition),
            Ctl::Not(inner) => self.ctl(inner).after("!"),
            Ctl::And(operands) => Phrase::junction(operands.iter().map(|each| self.ctl(each)), " and "),
            Ctl::Or(operands) => Phrase::junction(operands.iter().map(|each| self.ctl(each)), " or "),
            Ctl::Next(paths, inner) => self.ctl(inner).after(&format!("{}X ", letter(paths))),
            Ctl::Finally(paths, inner) => self.ctl(inner).after(&format!("{}F ", letter(paths))),
            Ctl::Globally(paths, inner) => self.ctl(inner).after(&format!("{}G ", letter(paths))),
            Ctl::Until(paths, before, goal) => {
                let sides = [before, goal].into_iter().map(|side| self.ctl(side));
                Phrase::junction(sides, " U ").after(&format!("{} ", letter(paths)))
            }
        }
    }

    fn ltl(&self, formula: &Ltl) -> Phrase {
        match formula {
            Ltl::State(condition) => self.condition(condition),
            Ltl::Not(inner) => self.ltl(inner).after("!"),
            Ltl::And(operands) => Phrase::junction(operands.iter().map(|each| self.ltl(each)), " and "),
            Ltl::Or(operands) => Phrase::junction(operands.iter().map(|each| self.ltl(each)), " or "),
            Ltl::Next(inner) => self.ltl(inner).after("X "),
            Ltl::Finally(inner) => self.ltl(inner).after("F "),
            Ltl::Globally(inner) => self.ltl(inner).after("G "),
            Ltl::Until(before, goal) => {
                Phrase::junction([before, goal].into_iter().map(|side| self.ltl(side)), " U ")
            }
        }
    }

    fn condition(&self, condition: &Condition) -> Phrase {
        if let Some(quantified) = self.quantified(condition) {
            return Phrase::new(quantified, Binding::Tight);
        }
        if let Some((sum, relation, limit)) = comparison(condition) {
            if let ([], [], [(Observer::Proposition(id), 1)]) =
                (&sum.places[..], &sum.colours[..], &sum.observers[..])
                && let (Relation::AtLeast, 1) | (Relation::AtMost, 0) = (relation, limit)
                && let Some(name) = self.0.model.proposition_names().nth(id.index())
            {
                return Phrase::new(format!("{}{name}", if limit == 0 { "!" } else { "" }), Binding::Tight);
            }
            return Phrase::new(self.compare(sum, relation, limit), Binding::Comparison);
        }
        let word = |text: String| Phrase::new(text, Binding::Tight);
        match condition {
            Condition::Not(inner) => self.condition(inner).after("!"),
            Condition::And(operands) => {
                Phrase::junction(conjuncts(operands).map(|each| self.condition(&each)), " and ")
            }
            Condition::Or(operands) => {
                Phrase::junction(operands.iter().map(|each| self.condition(each)), " or ")
            }
            Condition::Fireable(transitions) => {
                let names = transitions.iter().map(|&each| self.0.model.names.transitions[each].shown());
                word(format!("fireable({})", names.unique().join(", ")))
            }
            Condition::Constant(value) => word(value.to_string()),
            Condition::Deadlock | Condition::AtMost(..) => word("deadlock".to_owned()),
        }
    }

    /// As in `all(Buffer, stored = 0)`, if the condition says that no instance is so, or that one is.
    fn quantified(&self, condition: &Condition) -> Option<String> {
        let (sum, relation, limit) = comparison(condition)?;
        let ([(Observer::Instances(template, inner), 1)], [], []) =
            (&*sum.observers, &*sum.places, &*sum.colours)
        else {
            return None;
        };
        match (relation, limit) {
            (Relation::AtMost, 0) => self.about("all", *template, &!inner.clone()),
            (Relation::AtLeast, 1) => self.about("some", *template, inner),
            _ => None,
        }
    }

    fn about(&self, quantifier: &str, template: TemplateId, condition: &Condition) -> Option<String> {
        let template = &self.0.model.net.as_reference()?.templates[template].name;
        Some(format!("{quantifier}({template}, {})", self.condition(condition).text))
    }

    /// With no negative term on either side, where that can be done.
    fn compare(&self, sum: &Sum, relation: Relation, limit: i128) -> String {
        let (left, right) = (self.terms(sum, 1), self.terms(sum, -1));
        let [symbol, mirrored] = match relation {
            Relation::AtMost => ["≤", "≥"],
            Relation::AtLeast => ["≥", "≤"],
            Relation::Equal => ["=", "="],
            Relation::Unequal => ["≠", "≠"],
        };
        match limit {
            _ if right.is_empty() => format!("{left} {symbol} {limit}"),
            _ if left.is_empty() => format!("{right} {mirrored} {}", limit.saturating_neg()),
            0 => format!("{left} {symbol} {right}"),
            1.. => format!("{left} {symbol} {right} + {limit}"),
            _ => format!("{left} + {} {symbol} {right}", limit.unsigned_abs()),
        }
    }

    fn difference(&self, sum: &Sum) -> String {
        let (added, subtracted) = (self.terms(sum, 1), self.terms(sum, -1));
        if subtracted.is_empty() { added } else { format!("{added} - ({subtracted})") }
    }

    /// The terms of one sign, without it.
    fn terms(&self, sum: &Sum, sign: Coefficient) -> String {
        let wholes = sum.places.iter().map(|&(place, factor)| (self.0.place(place).to_owned(), factor));
        let colours =
            sum.colours.iter().map(|(place, colour, factor)| (self.0.cell(*place, colour), *factor));
        let instances = sum.observers.iter().filter_map(|(observer, factor)| match observer {
            Observer::Instances(template, inner) => {
                Some((self.about("instances", *template, inner)?, *factor))
            }
            _ => None,
        });
        let terms =
            wholes.chain(colours).chain(instances).filter(|term| term.1.signum() == sign).take(MOST_LETTERS);
        linear(terms.map(|(name, factor)| (name, i64::from(factor).abs())))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Relation {
    AtMost,
    AtLeast,
    Equal,
    Unequal,
}

/// The condition as one comparison of a sum with a number, if it is one.
pub(super) fn comparison(condition: &Condition) -> Option<(&Sum, Relation, i128)> {
    match condition {
        Condition::AtMost(sum, limit) => Some((sum, Relation::AtMost, *limit)),
        Condition::Not(inner) => match comparison(inner)? {
            (sum, Relation::AtMost, limit) => Some((sum, Relation::AtLeast, limit.saturating_add(1))),
            (sum, Relation::Equal, limit) => Some((sum, Relation::Unequal, limit)),
            _ => None,
        },
        Condition::And(operands) => equation(operands),
        _ => None,
    }
}

fn equation(operands: &[Condition]) -> Option<(&Sum, Relation, i128)> {
    let [Condition::AtMost(sum, limit), other] = operands else { return None };
    let (same, Relation::AtLeast, least) = comparison(other)? else { return None };
    (same == sum && least == *limit).then_some((sum, Relation::Equal, least))
}

/// The operands of a conjunction, with the two halves of each equation together again.
pub(super) fn conjuncts(mut operands: &[Condition]) -> impl Iterator<Item = Condition> {
    std::iter::from_fn(move || {
        let length = if operands.get(..2).and_then(equation).is_some() { 2 } else { 1 };
        Some(Condition::all(operands.split_off(..length)?.iter().cloned()))
    })
}

pub(super) fn as_ctl(query: &Query) -> Option<Ctl> {
    let state = |condition: &Condition| Box::new(Ctl::State(condition.clone()));
    match query {
        Query::Reachable(condition) => Some(Ctl::Finally(Quantifier::Exists, state(condition))),
        Query::Invariant(condition) => Some(Ctl::Globally(Quantifier::All, state(condition))),
        Query::Ctl(formula) => Some(formula.clone()),
        _ => None,
    }
}
