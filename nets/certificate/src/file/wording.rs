//! A question as text: in full, in ids, and with a bracket wherever one could be in doubt.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use petrace_model::Coefficient;

use super::nodes::{Cell, Colour};
use super::question::{Condition, Fairness, Observed, Question, Sum, Temporal};

/// An id is quoted unless it can only be taken for one.
fn word(id: &str) -> String {
    const KEYWORDS: &str = "true false deadlock fireable bound and or not A E X F G U AX AF AG EX EF EG";
    let is_plain = id.starts_with(|first: char| first.is_ascii_alphabetic())
        && id.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && !KEYWORDS.split(' ').contains(id);
    if is_plain { id.to_owned() } else { format!("{id:?}") }
}

fn words(ids: &[String]) -> String {
    ids.iter().map(|id| word(id)).join(", ")
}

fn junction(operands: &[impl Display], operator: &str, if_none: &str) -> String {
    if operands.is_empty() {
        return if_none.to_owned();
    }
    operands.iter().map(|operand| format!("({operand})")).join(operator)
}

impl Display for Question {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Reachable(condition) => write!(out, "EF ({condition})"),
            Self::Invariant(condition) => write!(out, "AG ({condition})"),
            Self::Bound(sum) => write!(out, "bound({sum})"),
            Self::Ctl(formula) => write!(out, "{formula}, in CTL,"),
            Self::Ltl { formula, fairness } => {
                write!(out, "A ({formula}), in LTL,")?;
                fairness.iter().try_for_each(|assumption| match assumption {
                    Fairness::Weak(ids) => write!(out, " with weak fairness of {{{}}},", words(ids)),
                    Fairness::Strong(ids) => write!(out, " with strong fairness of {{{}}},", words(ids)),
                })
            }
            Self::OneSafe => out.write_str("that no place ever holds two tokens"),
            Self::StableMarking => out.write_str("that some place always holds the same number of tokens"),
            Self::QuasiLive => out.write_str("that every transition can fire"),
            Self::EachFires(ids) => write!(out, "that each of {{{}}} can fire", words(ids)),
            Self::Live => out.write_str("that every transition can always fire again"),
            Self::Reversible => out.write_str("that the initial marking can always be reached again"),
            Self::Bounded => out.write_str("that the net is bounded"),
        }
    }
}

impl Display for Colour {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Word(number) if number.parse::<i64>().is_ok() => out.write_str(number),
            Self::Word(name) => out.write_str(&word(name)),
            Self::Tuple(members) => write!(out, "({})", members.iter().format(", ")),
        }
    }
}

impl Display for Sum {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let tokens = self.tokens.iter().map(|(id, factor)| (word(id), *factor));
        let colours = self.colours.iter().map(|(cell, factor)| match cell {
            Cell::Plain(id) => (word(id), *factor),
            Cell::Coloured(id, colour) => (format!("{}[{colour}]", word(id)), *factor),
        });
        let observers = self.observers.iter().map(|(observed, factor)| match observed {
            Observed::Proposition(name) => (format!("proposition({})", word(name)), *factor),
            Observed::RunTimeError => ("run_time_error()".to_owned(), *factor),
        });
        let term = |(name, factor): (String, Coefficient)| {
            let sign = if factor < 0 { '-' } else { '+' };
            match factor.unsigned_abs() {
                1 => format!("{sign} {name}"),
                size => format!("{sign} {size} * {name}"),
            }
        };
        let text =
            tokens.chain(colours).chain(observers).sorted_by_key(|term| term.1 < 0).map(term).join(" ");
        out.write_str(text.strip_prefix("+ ").unwrap_or(&format!("0 {text}")).trim_end())
    }
}

impl Display for Condition {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Constant(truth) => write!(out, "{truth}"),
            Self::AtMost(sum, limit) => write!(out, "{sum} <= {limit}"),
            Self::Fireable(ids) => write!(out, "fireable({})", words(ids)),
            Self::Deadlock => out.write_str("deadlock"),
            Self::Not(inner) => match &**inner {
                Self::AtMost(sum, limit) => write!(out, "{sum} > {limit}"),
                Self::Deadlock | Self::Fireable(_) => write!(out, "!{inner}"),
                _ => write!(out, "!({inner})"),
            },
            Self::And(operands) => out.write_str(&junction(operands, " and ", "true")),
            Self::Or(operands) => out.write_str(&junction(operands, " or ", "false")),
        }
    }
}

impl Display for Temporal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::State(condition) => condition.fmt(out),
            Self::Not(inner) => write!(out, "!({inner})"),
            Self::And(operands) => out.write_str(&junction(operands, " and ", "true")),
            Self::Or(operands) => out.write_str(&junction(operands, " or ", "false")),
            Self::Next(inner) => write!(out, "X ({inner})"),
            Self::Finally(inner) => write!(out, "F ({inner})"),
            Self::Globally(inner) => write!(out, "G ({inner})"),
            Self::Until(before, goal) => write!(out, "(({before}) U ({goal}))"),
            Self::Exists(path) => write!(out, "E{path}"),
            Self::All(path) => write!(out, "A{path}"),
        }
    }
}
