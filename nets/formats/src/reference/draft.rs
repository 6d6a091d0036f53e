//! A system of templates that grows as it is read.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::reference::{
    ChannelId, Expression, Fault, MOST_TEMPLATES, Place, ROOT_TEMPLATE, Stepper, Token, Transition, Type,
    Variable,
};
use petrace_model::{
    HashMap, Label, Net, PlaceId, Position, ReferenceNet, TemplateId, Tokens, TransitionId, VariableId,
};

use super::inscriptions::Kind;
use super::parser::Snippet;
use super::plain;
use crate::{Diagnostic, Model, Reader, Recovered, Result, Source, Span};

/// For the look at the initial marking: a few hundredths of a second.
const WORK_ON_CHAINS: u64 = 1 << 22;

pub struct Draft<'r> {
    pub reader: &'r Reader,
    /// All but the net itself.
    pub model: Model,
    pub errors: Vec<Diagnostic>,
    pub templates: IndexVec<TemplateId, Template>,
    pub places: IndexVec<PlaceId, Place>,
    pub transitions: IndexVec<TransitionId, Transition>,
    channels: HashMap<String, ChannelId>,
    /// The one being read. Its template is the current one.
    pub transition: Transition,
    variables: HashMap<String, VariableId>,
    /// The variables of the current template that have a type.
    pub declared: HashMap<String, Type>,
    /// What a name means, where that is not the variable of that name.
    pub definitions: HashMap<String, Expression>,
    /// Each downlink's channel, its number of arguments, and where it is in its snippet.
    pub calls: Vec<(ChannelId, usize, Span)>,
}

pub struct Template {
    pub name: String,
    /// The error for where it is first created, as long as it is not defined.
    pub missing: Option<Diagnostic>,
    /// The transition that first creates it.
    pub creator: TransitionId,
}

impl<'r> Draft<'r> {
    pub fn new(reader: &'r Reader) -> Self {
        let (
            model,
            errors,
            templates,
            places,
            transitions,
            channels,
            variables,
            declared,
            definitions,
            calls,
        ) = Default::default();
        let transition = Transition::of(ROOT_TEMPLATE);
        Self {
            reader,
            model,
            errors,
            templates,
            places,
            transitions,
            channels,
            transition,
            variables,
            declared,
            definitions,
            calls,
        }
    }

    /// The template that is named at `part` of the snippet. It may be defined later.
    pub fn template_named(&mut self, name: &str, snippet: &Snippet, part: Span) -> Result<TemplateId> {
        let error = |message: String, help: String| snippet.source.error(snippet.locate(part), message, help);
        match self.templates.position(|template| template.name == name) {
            Some(known) => Ok(known),
            None if self.templates.len() == MOST_TEMPLATES => {
                Err(error(format!("there are more than {MOST_TEMPLATES} nets"), "merge some".to_owned()))
            }
            None => {
                let help =
                    format!("write `net {name} {{ .. }}`; for a drawing, put {name}.rnw beside this file");
                let missing = Some(error(format!("there is no net `{name}`"), help));
                Ok(self.templates.push(Template {
                    name: name.to_owned(),
                    missing,
                    creator: self.transitions.next_idx(),
                }))
            }
        }
    }

    /// Makes it the current template.
    pub fn define(&mut self, name: &str, snippet: &Snippet, part: Span) -> Result<()> {
        let template = self.template_named(name, snippet, part.clone())?;
        if self.templates[template].missing.take().is_none() {
            let message = format!("there is already a net `{name}`");
            return Err(snippet.source.error(
                snippet.locate(part),
                message,
                "give each net a name of its own",
            ));
        }
        self.declared.clear();
        self.transition.template = template;
        Ok(())
    }

    pub fn channel(&mut self, name: &str) -> ChannelId {
        let fresh = ChannelId::new(self.channels.len());
        *self.channels.entry_ref(name).or_insert(fresh)
    }

    pub fn meaning(&mut self, name: &str) -> Expression {
        self.definitions.get(name).cloned().unwrap_or_else(|| Expression::Variable(self.variable(name)))
    }

    pub fn variable(&mut self, name: &str) -> VariableId {
        *self.variables.entry_ref(name).or_insert_with(|| {
            self.transition
                .variables
                .push(Variable { name: name.to_owned(), declared: self.declared.get(name).copied() })
        })
    }

    /// False if a count overflows. The place is added all the same.
    pub fn add_place(&mut self, label: Label, tokens: Vec<(Token, Tokens)>) -> bool {
        let (mut counts, mut fits) = (BTreeMap::<Token, Tokens>::new(), true);
        for (token, count) in tokens.into_iter().filter(|each| each.1 > 0) {
            let total = counts.entry(token).or_default();
            fits &= total.checked_add(count).map(|sum| *total = sum).is_some();
        }
        self.places.push(Place { template: self.transition.template, initial: counts.into_iter().collect() });
        self.model.names.places.push(label);
        fits
    }

    /// Starts afresh, and gives the transition so far.
    pub fn take_transition(&mut self) -> Transition {
        self.variables.clear();
        let blank = Transition::of(self.transition.template);
        std::mem::replace(&mut self.transition, blank)
    }

    /// Goes on with a transition that was taken.
    pub fn resume(&mut self, transition: Transition) {
        self.variables =
            transition.variables.iter_enumerated().map(|(id, each)| (each.name.clone(), id)).collect();
        self.transition = transition;
    }

    pub fn add_arc(&mut self, kind: Kind, place: PlaceId, token: Expression, weight: Tokens) {
        if weight > 0 {
            self.transition.arcs.extend(kind.arcs(place, token, weight));
        } else if kind == Kind::Inhibit {
            // No place has fewer than no tokens.
            self.transition.equations.push((Expression::Constant(Token::Boolean(false)), Expression::TRUE));
        }
    }

    pub fn add_transition(&mut self, label: Label) {
        let transition = self.take_transition();
        self.transitions.push(transition);
        self.model.names.transitions.push(label);
    }

    /// `source` is the root's file, and `parameters` are those that the user may set.
    pub fn finish(self, source: &Source, parameters: &[String]) -> Recovered<Model> {
        let Self { reader, mut model, mut errors, templates, places, transitions, channels, .. } = self;
        errors.splice(..0, reader.unknown_parameter(source, parameters));
        let (names, missing): (IndexVec<_, _>, Vec<_>) =
            templates.into_iter().map(|template| (template.name, template.missing)).unzip();
        errors.extend(missing.into_iter().flatten());
        if names.len() > 1 {
            qualify(&mut model.names.places.raw, places.iter().map(|place| &*names[place.template]));
            qualify(&mut model.names.transitions.raw, transitions.iter().map(|each| &*names[each.template]));
        }
        model.title = names.first().cloned();
        if model.title.is_some() {
            let channels = channels.into_iter().sorted_by_key(|each| each.1).map(|each| each.0).collect();
            let net = ReferenceNet::new(names, places, transitions, channels);
            if let Some(fault @ Fault::Endless(transition)) = first_fault(&net).filter(|_| errors.is_empty())
            {
                let Position(at) = model.names.transitions[transition].position;
                let help = "make each round take a token, or end the chain with a guard";
                errors.push(source.error(at..at, net.describe(fault), help));
            }
            model.net = plain::net(&net).map_or(Net::Reference(net), Net::Pt).into();
        }
        Recovered { value: model, errors }
    }
}

fn first_fault(net: &ReferenceNet) -> Option<Fault> {
    let mut stepper = Stepper::new(net);
    stepper.allowance = WORK_ON_CHAINS;
    let initial = stepper.initial();
    stepper.all_firings(&initial, |_| true, &mut |_| ControlFlow::Continue(())).err()
}

/// Gives each node an id such as `Buffer.stored`: with its name if no other in its template has that.
fn qualify<'a>(labels: &mut [Label], templates: impl Iterator<Item = &'a str> + Clone) {
    let words = labels.iter().zip(templates.clone()).flat_map(|(label, template)| {
        [&*label.id, label.shown()].into_iter().dedup().map(move |word| (template, word.to_owned()))
    });
    let uses = words.counts();
    for (label, template) in labels.iter_mut().zip(templates) {
        let name = label.shown().to_owned();
        let word = if uses[&(template, name.clone())] == 1 { &name } else { &label.id };
        (label.id, label.name) = (format!("{template}.{word}"), Some(name));
    }
}
