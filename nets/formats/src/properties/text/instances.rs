//! What is said of the instances of a reference net: the quantifiers of Willrodt, Moldt and Simon's MoMoC.

use petrace_model::reference::ROOT_TEMPLATE;
use petrace_model::{Condition, HashSet, Observer, PlaceId, Sum, TemplateId, TransitionId, Value};

use super::expression::{Expression, Meaning, Parser, Shape};
use super::markings::exactly;
use super::tokens::{Precedence, Token};
use crate::properties::formula::Formula;
use crate::properties::linear::Linear;
use crate::{Node, Result, Span, reference, suggest};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    All,
    Some,
    /// How many.
    Number,
}

impl Parser<'_, '_, '_, '_> {
    /// `all(..)`, `some(..)`, `instances(..)` or MoMoC's `m(..)`, if the word just taken, at `span`, opens one.
    pub fn about_instances(&mut self, span: &Span) -> Result<Option<Expression>> {
        let opens =
            !self.scanner.at_new_line() && self.scanner.rest_at(self.scanner.start()).starts_with('(');
        let quantity = match self.scanner.text(span.clone()) {
            _ if !opens => return Ok(None),
            "all" => Quantity::All,
            "some" => Quantity::Some,
            "instances" => Quantity::Number,
            "m" => {
                let (sum, size) = self.summed_arguments()?;
                return Ok(Some(Expression::atom(
                    Meaning::Number(sum),
                    span.start..self.scanner.position,
                    size,
                )));
            }
            _ => return Ok(None),
        };
        self.quantified(quantity, span.clone()).map(Some)
    }

    /// `(Net, condition)`, after the quantifier at `span`.
    pub fn quantified(&mut self, quantity: Quantity, span: Span) -> Result<Expression> {
        self.scanner.expect('(')?;
        let template = self.template()?;
        let everyone = Meaning::Formula(Formula::State(Condition::Constant(true)));
        let mut inner = Expression::atom(everyone, span.clone(), 1);
        if quantity != Quantity::Number || self.scanner.peek()?.0 != Token::Punctuation(')') {
            self.scanner.expect(',')?;
            let outer = self.scanner.vocabulary.scope();
            self.scanner.vocabulary.set_scope(template);
            let read = self.expression(Precedence::Whole);
            self.scanner.vocabulary.set_scope(outer);
            inner = read?;
        }
        self.scanner.expect(')')?;
        let whole = span.start..self.scanner.position;
        let condition = self.own_condition(inner.clone(), template)?;
        let state = |condition| Meaning::Formula(Formula::State(condition));
        let observed = |template, condition| Sum::observing(Observer::Instances(template, condition));
        let meaning = match (template, quantity, condition) {
            (Some(net), Quantity::All, each) => state(Condition::at_most(observed(net, !each), 0)),
            (Some(net), Quantity::Some, each) => state(Condition::at_least(observed(net, each), 1)),
            (Some(net), Quantity::Number, each) => {
                Meaning::Number(Linear::observing(Observer::Instances(net, each)))
            }
            (None, Quantity::Number, Condition::Constant(truth)) => {
                Meaning::Number(Linear::constant(truth.into()))
            }
            (None, Quantity::Number, _) => {
                return Err(self.scanner.error(
                    whole,
                    "this net has only one instance",
                    "write the condition alone",
                ));
            }
            (None, _, only) => state(only),
        };
        Ok(self.around(inner, meaning, &whole)?.written_as(whole, Shape::Plain))
    }

    /// `None` for the one instance of a net that is no reference net.
    fn template(&mut self) -> Result<Option<TemplateId>> {
        let ((name, span), model) = (self.scanner.take_name()?, self.scanner.vocabulary.model);
        let known: Vec<&str> = match model.net.as_reference() {
            Some(net) => net.templates.iter().map(|template| &*template.name).collect(),
            None => model.title.as_deref().into_iter().collect(),
        };
        match known.iter().position(|&each| each == name.text) {
            Some(position) => Ok(model.net.as_reference().map(|_| position.into())),
            None => {
                let otherwise = match &known[..] {
                    [] => "quantifiers are for reference nets: write the condition alone".to_owned(),
                    _ => format!("there is `{}`", known.join("`, `")),
                };
                let help = suggest(&name.text, known, &otherwise);
                Err(self.scanner.error(span, format!("there is no net `{}`", name.text), help))
            }
        }
    }

    /// The expression as a condition on one instance of the template.
    fn own_condition(&self, expression: Expression, template: Option<TemplateId>) -> Result<Condition> {
        let (span, model) = (expression.span.clone(), self.scanner.vocabulary.model);
        let Formula::State(condition) = self.formula(expression)? else {
            let help =
                "instances have no identity over time: put the temporal operators around the quantifier";
            return Err(self.scanner.error(span, "a quantifier takes a condition on one marking", help));
        };
        let Some((net, template)) = model.net.as_reference().zip(template) else { return Ok(condition) };
        let mut nodes = condition.atoms().flat_map(|atom| match atom {
            Condition::AtMost(sum, _) => {
                let places =
                    sum.places.iter().map(|term| term.0).chain(sum.colours.iter().map(|term| term.0));
                places.map(|each| (Node::Place(each), net.places[each].template)).collect()
            }
            Condition::Fireable(any_of) => {
                // A name that several templates share means this one's, as it may in a definition.
                let name = |&each: &TransitionId| model.names.transitions[each].shown();
                let own = any_of.iter().filter(|&&each| net.transitions[each].template == template);
                let own: HashSet<_> = own.map(name).collect();
                let strangers = any_of.iter().filter(|each| !own.contains(name(each)));
                strangers.map(|&each| (Node::Transition(each), net.transitions[each].template)).collect()
            }
            _ => Vec::new(),
        });
        if let Some((stranger, _)) = nodes.find(|node| node.1 != template) {
            let message =
                format!("`{}` is no part of {}", model.label(stranger).id, net.templates[template].name);
            return Err(self.scanner.error(
                span,
                message,
                "ask for it outside this quantifier, or in one of its own",
            ));
        }
        drop(nodes);
        Ok(condition)
    }

    /// All, or within a quantifier those of its template.
    pub fn places_in_scope(&self) -> Vec<PlaceId> {
        let (model, scope) = (self.scanner.vocabulary.model, self.scanner.vocabulary.scope());
        let scope = model.net.as_reference().zip(scope);
        let is_in =
            |&place: &PlaceId| scope.is_none_or(|(net, template)| net.places[place].template == template);
        model.names.places.indices().filter(is_in).collect()
    }

    /// In a reference net: the root alone with its first tokens, or within a quantifier an instance with its own.
    pub fn initial_of_instances(&self) -> Option<Condition> {
        let (net, scope) =
            (self.scanner.vocabulary.model.net.as_reference()?, self.scanner.vocabulary.scope());
        let own =
            net.places.iter_enumerated().filter(|each| each.1.template == scope.unwrap_or(ROOT_TEMPLATE));
        let entries = own.flat_map(|(id, place)| {
            place.initial.iter().map(move |(token, count)| (id, Some(token.to_value()), *count))
        });
        let instances =
            net.templates.indices().map(|each| (Observer::Instances(each, Condition::Constant(true)), 1));
        let is_alone = Condition::at_most(Sum { observers: instances.collect(), ..Sum::default() }, 1);
        let has_tokens = exactly(self.places_in_scope(), entries.collect());
        Some(if scope.is_some() { has_tokens } else { Condition::all([has_tokens, is_alone]) })
    }

    /// In a reference net, the token in the square brackets that come next with no space before them.
    pub fn token_subscript(&mut self) -> Result<Option<Value>> {
        let start = self.scanner.position;
        if self.scanner.vocabulary.model.net.as_reference().is_none()
            || !self.scanner.rest_at(start).starts_with('[')
        {
            return Ok(None);
        }
        let token;
        (token, self.scanner.position) = reference::subscript(self.scanner.source, start)?;
        Ok(Some(token.to_value()))
    }
}
