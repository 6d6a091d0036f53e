//! Questions in the contest's XML, with only the elements that its own files use: other tools read no more.

use itertools::Itertools;
use petrace_model::{
    Condition, Ctl, Ltl, Net, PlaceId, PtNet, Quantifier, Query, Sum, TokenGame, Tokens, TransitionId,
};

use super::tallies::Tallies;

/// Each method gives `None` for what the contest cannot say.
pub struct Formulas<'n> {
    net: &'n Net,
    /// A coloured net has none.
    tallies: Option<Tallies>,
}

pub fn property(label: &str, formula: &str) -> String {
    let parts =
        [element("id", label), element("description", "Asked by petrace"), element("formula", formula)];
    element("property", &format!("\n{}\n", parts.join("\n")))
}

pub fn property_set(properties: &[String]) -> String {
    let properties = properties.join("\n");
    format!(
        "<?xml version=\"1.0\"?>\n<property-set xmlns=\"http://mcc.lip6.fr/\">\n{properties}\n</property-set>\n"
    )
}

impl<'n> Formulas<'n> {
    /// `plain` is the net as it will be written, unless it is coloured.
    pub fn new(plain: Option<PtNet>, net: &'n Net) -> Self {
        Self { net, tallies: plain.map(Tallies::new) }
    }

    /// The net that the formulas speak of.
    pub fn finish(self) -> Option<Net> {
        self.tallies.map_or_else(|| Some(self.net.clone()), |tallies| tallies.finish().map(Net::Pt))
    }

    pub fn of(&mut self, query: &Query) -> Option<String> {
        let sometime = |goal| Ctl::Finally(Quantifier::Exists, Ctl::State(goal).into());
        let always = |inner: Ctl| Ctl::Globally(Quantifier::All, inner.into());
        let can_fire = |group: &Vec<TransitionId>| sometime(Condition::fireable(group.iter().copied()));
        let formula = match query {
            Query::Bound(sum) => {
                let (positive, negative) = signs(sum)?;
                let places = self.places(positive, 0).filter(|_| negative.is_empty())?;
                return Some(element("place-bound", &places));
            }
            Query::Ltl(formula, _) => return Some(element("all-paths", &self.ltl(formula)?)),
            Query::Ctl(formula) => return self.ctl(formula),
            Query::Reachable(goal) => sometime(goal.clone()),
            Query::Invariant(_) | Query::OneSafe(_) => always(Ctl::State(!query.goal()?.0)),
            Query::QuasiLive(groups) => Ctl::And(groups.iter().map(can_fire).collect()),
            Query::Live(groups) => Ctl::And(groups.iter().map(can_fire).map(always).collect()),
            Query::StableMarking(groups) => {
                let initial = self.net.initial_marking();
                let is_stable = |sum: Sum| {
                    let tokens = self.net.value(&initial, &sum);
                    always(Ctl::State(Condition::equals(sum, tokens)))
                };
                Ctl::Or(groups.iter().map(|group| is_stable(Sum::of(group.iter().copied()))).collect())
            }
            Query::Reversible | Query::Bounded | Query::Count(_) => return None,
        };
        self.ctl(&formula)
    }

    fn ctl(&mut self, formula: &Ctl) -> Option<String> {
        let (paths, path) = match formula {
            Ctl::State(condition) => return self.condition(condition),
            Ctl::Not(inner) => return Some(element("negation", &self.ctl(inner)?)),
            Ctl::And(operands) => return self.junction(true, operands, Self::ctl),
            Ctl::Or(operands) => return self.junction(false, operands, Self::ctl),
            Ctl::Next(paths, inner) => (paths, element("next", &self.ctl(inner)?)),
            Ctl::Finally(paths, inner) => (paths, element("finally", &self.ctl(inner)?)),
            Ctl::Globally(paths, inner) => (paths, element("globally", &self.ctl(inner)?)),
            Ctl::Until(paths, before, goal) => (paths, until(&self.ctl(before)?, &self.ctl(goal)?)),
        };
        Some(element(if *paths == Quantifier::All { "all-paths" } else { "exists-path" }, &path))
    }

    fn ltl(&mut self, formula: &Ltl) -> Option<String> {
        Some(match formula {
            Ltl::State(condition) => self.condition(condition)?,
            Ltl::Not(inner) => element("negation", &self.ltl(inner)?),
            Ltl::And(operands) => self.junction(true, operands, Self::ltl)?,
            Ltl::Or(operands) => self.junction(false, operands, Self::ltl)?,
            Ltl::Next(inner) => element("next", &self.ltl(inner)?),
            Ltl::Finally(inner) => element("finally", &self.ltl(inner)?),
            Ltl::Globally(inner) => element("globally", &self.ltl(inner)?),
            Ltl::Until(before, goal) => until(&self.ltl(before)?, &self.ltl(goal)?),
        })
    }

    fn condition(&mut self, condition: &Condition) -> Option<String> {
        Some(match condition {
            Condition::Constant(value) => constant(*value),
            Condition::AtMost(sum, limit) => self.comparison(sum, *limit)?,
            Condition::Fireable(transitions) if transitions.is_empty() => constant(false),
            Condition::Fireable(transitions) => fireable(transitions.iter().map(|each| each.index())),
            Condition::Deadlock => element("negation", &fireable(0..self.net.transition_count())),
            Condition::Not(inner) => element("negation", &self.condition(inner)?),
            Condition::And(operands) => self.junction(true, operands, Self::condition)?,
            Condition::Or(operands) => self.junction(false, operands, Self::condition)?,
        })
    }

    /// A balanced tree, since a junction has two operands.
    fn junction<T>(
        &mut self,
        is_conjunction: bool,
        operands: &[T],
        write: fn(&mut Self, &T) -> Option<String>,
    ) -> Option<String> {
        let (left, right) = match operands {
            [] => return Some(constant(is_conjunction)),
            [only] => return write(self, only),
            _ => operands.split_at(operands.len() / 2),
        };
        let both =
            self.junction(is_conjunction, left, write)? + &self.junction(is_conjunction, right, write)?;
        Some(element(if is_conjunction { "conjunction" } else { "disjunction" }, &both))
    }

    fn comparison(&mut self, sum: &Sum, limit: i128) -> Option<String> {
        let (left, right) = signs(sum)?;
        if limit == -1 {
            return Some(element("negation", &at_most(&self.side(right, 0)?, &self.side(left, 0)?)));
        }
        let size = Tokens::try_from(limit.unsigned_abs()).ok()?;
        let (left_constant, right_constant) = if limit < 0 { (size, 0) } else { (0, size) };
        Some(at_most(&self.side(left, left_constant)?, &self.side(right, right_constant)?))
    }

    fn side(&mut self, terms: Terms, constant: Tokens) -> Option<String> {
        Some(if terms.is_empty() {
            integer(constant)
        } else {
            element("tokens-count", &self.places(terms, constant)?)
        })
    }

    /// A list of places whose tokens add up to the terms and the constant.
    fn places(&mut self, terms: Terms, constant: Tokens) -> Option<String> {
        let place = |place: PlaceId| element("place", &format!("p{}", place.index()));
        if constant == 0 && !terms.is_empty() && terms.iter().all(|term| term.1 == 1) {
            return Some(terms.iter().map(|term| place(term.0)).join(""));
        }
        self.tallies.as_mut()?.place_for((terms, constant)).map(place)
    }
}

type Terms = Vec<(PlaceId, Tokens)>;

/// The terms that are added, and those that are subtracted.
fn signs(sum: &Sum) -> Option<(Terms, Terms)> {
    let with_sign = |sign: i32| {
        let terms = sum.places.iter().filter(|term| term.1.signum() == sign);
        terms.map(|&(place, factor)| (place, factor.unsigned_abs().into())).collect()
    };
    (sum.colours.is_empty() && sum.observers.is_empty()).then(|| (with_sign(1), with_sign(-1)))
}

fn element(tag: &str, content: &str) -> String {
    format!("<{tag}>{content}</{tag}>")
}

fn until(before: &str, goal: &str) -> String {
    element("until", &(element("before", before) + &element("reach", goal)))
}

fn fireable(transitions: impl Iterator<Item = usize>) -> String {
    element("is-fireable", &transitions.map(|each| element("transition", &format!("t{each}"))).join(""))
}

fn at_most(left: &str, right: &str) -> String {
    element("integer-le", &format!("{left}{right}"))
}

fn integer(value: Tokens) -> String {
    element("integer-constant", &value.to_string())
}

fn constant(value: bool) -> String {
    at_most(&integer(1), &integer(if value { 2 } else { 0 }))
}
