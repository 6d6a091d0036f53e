//! The question that every net with data is asked, and its errors in the user's words.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_formats::{Logic, Model, Node, Property, Site, describe_cause};
use petrace_model::{
    Bag, Cause, ColouredMarking, Condition, Culprit, Holding, Observer, PlaceId, Position, Query, Replayed,
    RunTimeError, Sum, Value, Variable,
};

use super::words::Words;
use crate::{Outcome, Verdict};

pub(crate) const NAME: &str = "no_run_time_error";

/// `None` for a net without data.
pub(crate) fn property(model: &Model) -> Option<Property> {
    let is_sound = match model.net.with_data()?.can_err() {
        true => Condition::at_most(Sum::observing(Observer::RunTimeError), 0),
        false => Condition::Constant(true),
    };
    Some(Property {
        name: NAME.to_owned(),
        query: Query::Invariant(is_sound),
        logic: Logic::Global,
        site: None,
    })
}

/// Makes the question's outcome a finding. `last` is the end of its run.
pub(crate) fn narrate(model: &Model, outcome: &mut Outcome, last: Option<&Replayed>) {
    let account = last.and_then(|last| Account::first_in(&Words::new(model), &last.marking));
    outcome.is_finding = true;
    outcome.summary = match (&outcome.verdict, &account) {
        (Verdict::True, _) => "no run-time error: every expression that is evaluated has a value".to_owned(),
        (Verdict::False, Some(account)) => format!("run-time error: {}", account.cause),
        (Verdict::False, None) => "run-time error: something can err".to_owned(),
        _ => "unknown whether a run-time error can occur".to_owned(),
    };
    if let Some(Account { culprit, spot, site, subjects, .. }) = account {
        let fate = if subjects.is_empty() { "it does not hold there" } else { "it does not fire" };
        outcome.explanation.push(format!("{culprit} errs at {spot}, so {fate}."));
        (outcome.site, outcome.subjects) = (Some(site), subjects);
    }
}

/// The marking that has these tokens.
pub(crate) fn marking_of(model: &Model, holdings: &[Holding]) -> ColouredMarking {
    let mut tokens: IndexVec<PlaceId, _> = index_vec![Vec::new(); model.net.place_count()];
    holdings.iter().for_each(|holding| tokens[holding.place].push((holding.colour.clone(), holding.tokens)));
    tokens.into_iter().map(|tokens| Bag::new(tokens).unwrap_or_default()).collect()
}

pub(crate) struct Account {
    /// As in `a number is divided by zero`.
    pub cause: String,
    /// As in `take(x = 3)`.
    pub culprit: String,
    /// As in `model.lna:12:7`.
    pub spot: String,
    site: Site,
    subjects: Vec<Node>,
}

impl Account {
    pub fn first_in(words: &Words, holdings: &[Holding]) -> Option<Self> {
        let net = words.model.net.with_data()?;
        Self::of(words, &net.run_time_error(&marking_of(words.model, holdings)).ok()??)
    }

    pub fn of(words: &Words, RunTimeError { culprit, fault }: &RunTimeError) -> Option<Self> {
        let (model, Position(at)) = (words.model, fault.position);
        let (net, source) = (model.net.with_data()?, &model.listing.as_ref()?.source);
        let (culprit, mut subjects) = match culprit {
            Culprit::Binding(id, binding) => {
                let assigned = |(variable, value): (&Variable, &Option<Value>)| {
                    Some(format!("{} = {}", variable.name, net.show(&variable.sort, value.as_ref()?)))
                };
                let values =
                    net.transitions[*id].variables.iter().zip(binding).filter_map(assigned).join(", ");
                let values = if values.is_empty() { values } else { format!("({values})") };
                (words.transition(*id) + &values, vec![Node::Transition(*id)])
            }
            Culprit::Proposition(id) => {
                (format!("The proposition {}", model.proposition_names().nth(id.index())?), Vec::new())
            }
        };
        if let Cause::Capacity(place) = fault.cause {
            subjects.push(Node::Place(place));
        }
        let word =
            source.text().get(at..)?.split(|each: char| !each.is_alphanumeric() && each != '_').next()?;
        let span = at..at + word.len().max(1);
        let located = source.error(span.clone(), "", "");
        Some(Self {
            cause: describe_cause(net, &model.names, fault.cause),
            culprit,
            spot: format!("{}:{}:{}", source.name(), located.line()?, located.column()?),
            site: Site::new(source, span),
            subjects,
        })
    }
}
