//! Generated questions as text properties, for tests that run the binary.

use itertools::Itertools;
use petrace_model::{Condition, Ctl, Ltl, Names, Net, Quantifier, Query, Sum};

/// `None` for a question that no formula can ask. The result is fully bracketed.
pub fn to_formula(query: &Query, names: &Names) -> Option<String> {
    write(query, &Writer(names, None))
}

/// Like [`to_formula`], for a question that may name single colours of the net.
pub fn to_formula_on(net: &Net, query: &Query, names: &Names) -> Option<String> {
    write(query, &Writer(names, Some(net)))
}

fn write(query: &Query, writer: &Writer) -> Option<String> {
    Some(match query {
        Query::Reachable(condition) => format!("EF ({})", writer.condition(condition)),
        Query::Invariant(condition) => format!("AG ({})", writer.condition(condition)),
        Query::Bound(sum) if !sum.is_empty() && writer.terms(sum).all(|term| term.1 > 0) => {
            format!("bound({})", writer.sum(sum))
        }
        Query::Ctl(formula) => writer.ctl(formula),
        // The second operand keeps a formula such as `X p` from being read as CTL.
        Query::Ltl(formula, fairness) if fairness.is_empty() => {
            format!("A (({}) and (F G true))", writer.ltl(formula))
        }
        _ => return None,
    })
}

struct Writer<'a>(&'a Names, Option<&'a Net>);

fn joined<T>(operands: &[T], operator: &str, write: impl Fn(&T) -> String) -> String {
    operands.iter().map(|operand| format!("({})", write(operand))).join(operator)
}

impl Writer<'_> {
    /// Each place or colour as it is written, with its factor.
    fn terms(&self, sum: &Sum) -> impl Iterator<Item = (String, i32)> {
        let places = sum.places.iter().map(|&(place, factor)| (place, None, factor));
        let colours = sum.colours.iter().map(|(place, colour, factor)| {
            (*place, self.1.expect("a net to name colours by").show_colour(*place, colour), *factor)
        });
        places.chain(colours).map(|(place, colour, factor)| {
            let index = colour.map(|colour| format!("[{}]", colour.replace(['(', ')'], "")));
            (format!("\"{}\"{}", self.0.places[place].id, index.unwrap_or_default()), factor)
        })
    }

    fn sum(&self, sum: &Sum) -> String {
        let term = |(name, factor): (String, i32)| {
            format!(" {} {} * {name}", if factor < 0 { '-' } else { '+' }, factor.abs())
        };
        format!("0{}", self.terms(sum).map(term).join(""))
    }

    fn condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::Constant(value) => value.to_string(),
            Condition::AtMost(sum, limit) => format!("{} <= {limit}", self.sum(sum)),
            Condition::Fireable(any_of) => {
                joined(any_of, " or ", |&each| format!("fireable(\"{}\")", self.0.transitions[each].id))
            }
            Condition::Deadlock => "deadlock".to_owned(),
            Condition::Not(inner) => format!("!({})", self.condition(inner)),
            Condition::And(operands) => joined(operands, " and ", |each| self.condition(each)),
            Condition::Or(operands) => joined(operands, " or ", |each| self.condition(each)),
        }
    }

    fn ctl(&self, formula: &Ctl) -> String {
        let letter = |paths: &Quantifier| if *paths == Quantifier::Exists { 'E' } else { 'A' };
        match formula {
            Ctl::State(condition) => self.condition(condition),
            Ctl::Not(inner) => format!("!({})", self.ctl(inner)),
            Ctl::And(operands) => joined(operands, " and ", |each| self.ctl(each)),
            Ctl::Or(operands) => joined(operands, " or ", |each| self.ctl(each)),
            Ctl::Next(paths, inner) => format!("{}X ({})", letter(paths), self.ctl(inner)),
            Ctl::Finally(paths, inner) => format!("{}F ({})", letter(paths), self.ctl(inner)),
            Ctl::Globally(paths, inner) => format!("{}G ({})", letter(paths), self.ctl(inner)),
            Ctl::Until(paths, before, goal) => {
                format!("{} (({}) U ({}))", letter(paths), self.ctl(before), self.ctl(goal))
            }
        }
    }

    fn ltl(&self, formula: &Ltl) -> String {
        match formula {
            Ltl::State(condition) => self.condition(condition),
            Ltl::Not(inner) => format!("!({})", self.ltl(inner)),
            Ltl::And(operands) => joined(operands, " and ", |each| self.ltl(each)),
            Ltl::Or(operands) => joined(operands, " or ", |each| self.ltl(each)),
            Ltl::Next(inner) => format!("X ({})", self.ltl(inner)),
            Ltl::Finally(inner) => format!("F ({})", self.ltl(inner)),
            Ltl::Globally(inner) => format!("G ({})", self.ltl(inner)),
            Ltl::Until(before, goal) => format!("({}) U ({})", self.ltl(before), self.ltl(goal)),
        }
    }
}
