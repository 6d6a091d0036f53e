//! Instances, tokens and firings, as the user reads them.
//!
//! An instance's position changes from marking to marking, so along a run it also has a *name*, such as `Buffer#2`:
//! the least number that no living instance of its template has. A name is an [`InstanceId`] that holds both the
//! template and that number, which is zero for the root.

use itertools::{EitherOrBoth, Itertools};

use super::{Fault, InstanceId, Joint, MOST_TEMPLATES, ReferenceMarking, ReferenceNet, Shape, Token};
use crate::{
    Firing, HashSet, Holding, PlaceId, Rejection, TemplateId, TokenGame, Tokens, Trace, Transfer,
    TransitionId, Value, Window, Witness,
};

/// The tag of a colour that says which instance holds the token.
const HELD: Value = Value::Scalar(-1);

/// One of the transitions that fire together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Participant {
    pub instance: String,
    pub transition: TransitionId,
    pub binding: Vec<(String, String)>,
}

/// A colour in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Located {
    /// `None` where the colour stands for the token in any instance.
    pub holder: Option<String>,
    /// `None` for a black token that has a holder.
    pub token: Option<String>,
    pub referents: Vec<String>,
}

impl ReferenceNet {
    pub fn show(&self, token: &Token) -> String {
        match token {
            Token::Black => "[]".to_owned(),
            Token::Null => "null".to_owned(),
            Token::EmptyList => "{}".to_owned(),
            Token::Boolean(truth) => truth.to_string(),
            Token::Int(number) => number.to_string(),
            Token::Long(number) => format!("{number}L"),
            Token::Text(text) => format!("{text:?}"),
            Token::Instance(name) => self.show_name(*name),
            Token::Compound(tuple) if tuple.shape == Shape::Tuple => {
                format!("[{}]", tuple.parts.iter().map(|part| self.show(part)).format(","))
            }
            Token::Compound(_) => {
                let (mut heads, mut rest) = (Vec::new(), token);
                while let Token::Compound(list) = rest
                    && let (Shape::List, [head, tail]) = (list.shape, &*list.parts)
                {
                    heads.push(self.show(head));
                    rest = tail;
                }
                let tail =
                    if *rest == Token::EmptyList { String::new() } else { format!(":{}", self.show(rest)) };
                format!("{{{}{tail}}}", heads.join(","))
            }
        }
    }

    fn show_name(&self, name: InstanceId) -> String {
        let template = self.templates.get(TemplateId::new(name.index() % MOST_TEMPLATES));
        let template = template.map_or("", |template| &template.name);
        match name.index() / MOST_TEMPLATES {
            0 => template.to_owned(),
            number => format!("{template}#{number}"),
        }
    }

    pub fn locate(&self, colour: &Value) -> Located {
        let (holder, token) = match colour {
            Value::Tuple(parts)
                if let [tag, holder, token] = &**parts
                    && *tag == HELD =>
            {
                (Token::from_value(holder), Token::from_value(token))
            }
            _ => (None, Token::from_value(colour)),
        };
        let mut referents = Vec::new();
        token.iter().for_each(|token| token.references(&mut |name| referents.push(self.show_name(name))));
        let token = token.filter(|token| holder.is_none() || *token != Token::Black);
        Located {
            holder: holder.map(|name| self.show(&name)),
            token: token.map(|token| self.show(&token)),
            referents,
        }
    }

    /// The fault as a clause.
    pub fn describe(&self, fault: Fault) -> String {
        match fault {
            Fault::Endless(transition) => {
                let transition = &self.transitions[transition];
                let channel = transition.uplink.as_ref().map_or("", |link| &self.channels[link.channel]);
                let template = &self.templates[transition.template].name;
                format!(
                    "an endless chain of synchronisations runs through the channel `{channel}` of {template}"
                )
            }
            Fault::TooMuchWork => {
                "a single marking has too many ways to synchronise or to be sorted".to_owned()
            }
            Fault::TooLarge => "a token, a count or the number of instances grows too large".to_owned(),
            Fault::TextOfAnObject => "`+` joins a string with a tuple, a list or a net instance".to_owned(),
        }
    }

    /// The names of the marking's instances, and then of those that the firing creates.
    pub(super) fn names_in(&self, marking: &ReferenceMarking, joint: &Joint) -> Vec<InstanceId> {
        let mut names = marking.names.clone();
        let mut taken = None;
        for template in joint.creations(self) {
            let taken = taken.get_or_insert_with(|| marking.names.iter().copied().collect::<HashSet<_>>());
            let mut candidates =
                (1..).map(|number| InstanceId::new(number * MOST_TEMPLATES + template.index()));
            names.extend(candidates.find(|&name| taken.insert(name)));
        }
        names
    }

    /// The enabled firing, with the names of the instances and with what it changes.
    pub(super) fn named(&self, marking: &ReferenceMarking, joint: &Joint) -> Firing {
        let Firing { transition, binding } = joint.to_firing();
        let names = self.names_in(marking, joint).into_iter().map(|name| Value::Scalar(name.raw().into()));
        let after = self.after(marking, joint).ok();
        let changes =
            after.map(|after| changes(&Self::named_holdings(marking), &Self::named_holdings(&after)));
        let binding = binding.into_iter().chain([Value::Tuple(names.collect())]).chain(changes);
        Firing { transition, binding: binding.collect() }
    }

    /// The named firing, as an edge to a marking whose instances may have got other names on another way there.
    pub fn redirected(firing: &Firing, from: &[Holding], to: &[Holding]) -> Firing {
        let binding = firing.binding.iter().take(3).cloned().chain([changes(from, to)]);
        Firing { transition: firing.transition, binding: binding.collect() }
    }

    /// The same run, with repeats written out, and with the names that the instances have on it.
    pub fn with_names(&self, witness: &Witness) -> Result<Witness, Rejection> {
        let (mut witness, mut marking) = (witness.clone(), self.initial_marking());
        let is_one_run = matches!(witness, Witness::Path(_) | Witness::Lasso { .. });
        for trace in witness.traces_mut().into_iter().filter(|_| is_one_run) {
            let mut named = Trace::default();
            trace.follow(&mut |firing| {
                named.push(
                    Joint::of(firing).map_or_else(|| firing.clone(), |joint| self.named(&marking, &joint)),
                );
                Ok(self.fire(&mut marking, firing)?)
            })?;
            *trace = named;
        }
        Ok(witness)
    }

    /// The spontaneous one first. None if the firing has no names.
    pub fn participants(&self, firing: &Firing) -> Vec<Participant> {
        let Some(joint) = by_name(firing) else { return Vec::new() };
        let participant = |((name, transition), values): ((InstanceId, TransitionId), &[Token])| {
            let variables = self.transitions[transition].variables.iter().zip(values);
            let binding =
                variables.map(|(variable, value)| (variable.name.clone(), self.show(value))).collect();
            Participant { instance: self.show_name(name), transition, binding }
        };
        joint.bindings(self).map(participant).collect()
    }

    pub(super) fn named_transfers(firing: &Firing) -> Option<Vec<Transfer>> {
        let transfer = |change: &Value| {
            let Value::Tuple(parts) = change else { return None };
            let [Value::Scalar(place), colour, Value::Scalar(before), Value::Scalar(after)] = &**parts else {
                return None;
            };
            let [before, after] = [before, after].map(|count| count.cast_unsigned());
            Some(Transfer {
                place: PlaceId::from_raw((*place).try_into().ok()?),
                colour: colour.clone(),
                window: Window { least: before.saturating_sub(after), most: Tokens::MAX },
                resets: false,
                effect: i128::from(after) - i128::from(before),
            })
        };
        let Value::Tuple(changes) = firing.binding.get(3)? else { return None };
        changes.iter().map(transfer).collect()
    }

    pub(super) fn named_holdings(marking: &ReferenceMarking) -> Vec<Holding> {
        let holdings = marking.instances.iter().zip(&marking.names).flat_map(|(instance, &name)| {
            instance.tokens.iter().map(move |each| {
                let colour = held(name, &each.token.renamed(&|id| marking.names[id.index()]));
                Holding { place: each.place, colour, tokens: each.count }
            })
        });
        holdings.sorted_by(|one, other| (one.place, &one.colour).cmp(&(other.place, &other.colour))).collect()
    }
}

fn held(holder: InstanceId, token: &Token) -> Value {
    Value::Tuple([HELD, Token::Instance(holder).to_value(), token.to_value()].into())
}

/// Each place and colour whose count differs, with its two counts.
fn changes(from: &[Holding], to: &[Holding]) -> Value {
    let pairs = from
        .iter()
        .merge_join_by(to, |one, other| (one.place, &one.colour).cmp(&(other.place, &other.colour)));
    let change = |pair: EitherOrBoth<&Holding>| {
        let (before, after) = pair.clone().map_any(|each| each.tokens, |each| each.tokens).or_default();
        let Holding { place, colour, .. } = pair.into_left();
        let count = |tokens: Tokens| Value::Scalar(tokens.cast_signed());
        let parts = || [Value::Scalar(place.raw().into()), colour.clone(), count(before), count(after)];
        (before != after).then(|| Value::Tuple(parts().into()))
    };
    Value::Tuple(pairs.filter_map(change).collect())
}

/// The firing with names in the place of positions.
fn by_name(firing: &Firing) -> Option<Joint> {
    let (joint, names) = (Joint::of(firing)?, firing.binding.get(2)?.scalars());
    let name = |id: InstanceId| names.get(id.index()).map_or(id, |&name| InstanceId::from_raw(name as u32));
    Some(Joint {
        occurrences: joint.occurrences.iter().map(|&(id, transition)| (name(id), transition)).collect(),
        values: joint.values.iter().map(|value| value.renamed(&name)).collect(),
    })
}
