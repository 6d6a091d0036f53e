//! Conditions and sums on a marking.
//!
//! A place counts its tokens in all instances. A transition is enabled if it takes part in a firing that is
//! enabled, whether it starts it or is called. Under [`Observer::Instances`] both are read on one instance.

use super::instance::System;
use super::{Instance, InstanceId, MarkingId, Occurrence, Shelf, Token};
use crate::{Condition, Observer, Sum};

#[derive(Clone, Copy)]
pub struct Sight<'a> {
    system: System<'a>,
    enabled: &'a [Occurrence],
    /// The one instance that is looked at, if not all.
    only: Option<InstanceId>,
}

/// Whether the condition looks at more than tokens.
pub fn depends_on_enabling(condition: &Condition) -> bool {
    condition.atoms().any(|atom| match atom {
        Condition::AtMost(sum, _) => sum
            .observers
            .iter()
            .any(|each| matches!(&each.0, Observer::Instances(_, inner) if depends_on_enabling(inner))),
        other => matches!(other, Condition::Fireable(_) | Condition::Deadlock),
    })
}

impl<'a> Sight<'a> {
    /// `enabled` are the occurrences of all enabled firings. They may be left out where nothing depends on them.
    pub fn new(shelf: &'a Shelf, markings: &'a [MarkingId], enabled: &'a [Occurrence]) -> Self {
        Self { system: System { shelf, markings }, enabled, only: None }
    }

    pub fn holds(self, condition: &Condition) -> bool {
        let mut enabled = self.enabled.iter().filter(|each| self.only.is_none_or(|only| only == each.0));
        match condition {
            Condition::Constant(value) => *value,
            Condition::AtMost(sum, limit) => self.value(sum) <= *limit,
            Condition::Fireable(transitions) => enabled.any(|each| transitions.contains(&each.1)),
            Condition::Deadlock => enabled.next().is_none(),
            Condition::Not(inner) => !self.holds(inner),
            Condition::And(operands) => operands.iter().all(|operand| self.holds(operand)),
            Condition::Or(operands) => operands.iter().any(|operand| self.holds(operand)),
        }
    }

    pub fn value(self, sum: &Sum) -> i128 {
        let observed = sum.observers.iter().map(|(observer, factor)| {
            let Observer::Instances(template, condition) = observer else { return 0 };
            let instances = self.system.ids().filter(|&id| self.system.instance(id).template == *template);
            instances.filter(|&id| Self { only: Some(id), ..self }.holds(condition)).count() as i128
                * i128::from(*factor)
        });
        let counted: i128 = match self.only {
            Some(id) => tokens(self.system.instance(id), sum),
            None if sum.places.is_empty() && sum.colours.is_empty() => 0,
            None => self.system.ids().map(|id| tokens(self.system.instance(id), sum)).sum(),
        };
        counted + observed.sum::<i128>()
    }
}

fn tokens(instance: &Instance, sum: &Sum) -> i128 {
    let wholes = instance.tokens.iter().map(|held| {
        let term = sum.places.binary_search_by_key(&held.place, |term| term.0);
        term.map_or(0, |at| i128::from(sum.places[at].1) * i128::from(held.count))
    });
    let singles = sum.colours.iter().map(|(place, colour, factor)| {
        i128::from(*factor)
            * i128::from(Token::from_value(colour).map_or(0, |token| instance.count(*place, &token)))
    });
    wholes.chain(singles).sum()
}
