//! Inscriptions, written out as Renew has them.

use itertools::Itertools;

use super::{Expression, InscribedArc, Link, Operator, ReferenceNet, Shape, Transition};
use crate::{PlaceId, Tokens, TransitionId};

impl ReferenceNet {
    /// What a new instance has in the place. Empty if those are black tokens.
    pub fn place_inscription(&self, place: PlaceId) -> String {
        let tokens = self.places[place].initial.iter();
        let coloured = tokens.filter(|each| each.0 != super::Token::Black);
        coloured.map(|(token, count)| several(*count, self.show(token))).join(", ")
    }

    /// Empty for one black token.
    pub fn arc_inscription(&self, transition: TransitionId, arc: &InscribedArc) -> String {
        if arc.token == Expression::BLACK && arc.weight == 1 {
            return String::new();
        }
        several(arc.weight, self.written(&self.transitions[transition], &arc.token))
    }

    pub fn transition_inscriptions(&self, transition: TransitionId) -> Vec<String> {
        let transition = &self.transitions[transition];
        let written = |expression| self.written(transition, expression);
        let call = |link: &Link| {
            let arguments = link.arguments.iter().map(|each| self.written(transition, each));
            format!(":{}({})", self.channels[link.channel], arguments.format(","))
        };
        let creations = transition.creations.iter().map(|&(variable, template)| {
            format!("{}:new {}", transition.variables[variable].name, self.templates[template].name)
        });
        let downlinks = transition.downlinks.iter().map(|(target, link)| written(target) + &call(link));
        let equations = transition.equations.iter().map(|(left, right)| match *right == Expression::TRUE {
            true => format!("guard {}", written(left)),
            false => format!("{}={}", written(left), written(right)),
        });
        transition.uplink.iter().map(call).chain(creations).chain(downlinks).chain(equations).collect()
    }

    fn written(&self, transition: &Transition, expression: &Expression) -> String {
        let operand = |each: &Expression| match each {
            Expression::Apply(..) => format!("({})", self.written(transition, each)),
            _ => self.written(transition, each),
        };
        match expression {
            Expression::Constant(token) => self.show(token),
            Expression::Variable(variable) => transition.variables[*variable].name.clone(),
            Expression::This => "this".to_owned(),
            Expression::Compound(shape, parts) => {
                let mut parts = parts.iter().map(|part| self.written(transition, part));
                match shape {
                    Shape::Tuple => format!("[{}]", parts.join(",")),
                    Shape::List => format!("{{{}}}", parts.join(":")),
                }
            }
            Expression::Apply(operator, operands) => match (operator, &operands[..]) {
                (_, [only]) => format!("{}{}", operator.symbol(), operand(only)),
                (Operator::Equals, _) => operands.iter().map(operand).join(".equals(") + ")",
                _ => operands.iter().map(operand).join(operator.symbol()),
            },
        }
    }
}

fn several(count: Tokens, token: String) -> String {
    if count == 1 { token } else { format!("{count} of {token}") }
}
