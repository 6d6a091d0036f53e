//! Where a net starts and where it properly ends, for the health check.
//!
//! A workflow net is often saved with no token, and Yasper's cases come from transitions. Both get one case to
//! run here, and the model's assumptions say so.

use std::convert::Infallible;
use std::sync::Arc;

use itertools::Itertools;
use petrace_formats::{Cases, Model};
use petrace_model::{
    ArcKind, Condition, Connection, Label, Net, Place, PlaceId, PtNet, Sum, Tokens, Transition, TransitionId,
};
use petrace_strategies::{Flow, Misfit, Workflow};

use crate::narrator::words::{Words, tokens_in};

pub(super) struct Ends {
    pub proper: Option<Condition>,
    /// The proper ends in words, as in `with one token in done`.
    pub described: String,
    pub shape: Shape,
}

pub(super) enum Shape {
    Workflow {
        /// That every case has reached the sink.
        finished: Condition,
        sink: PlaceId,
        /// The one proper end, by its marked places, unless others were declared.
        exact_end: Option<Vec<(PlaceId, Tokens)>>,
    },
    NearlyWorkflow(Misfit),
    Other,
}

/// `declared` are the user's own ends.
pub(super) fn prepare(model: &mut Model, declared: &[Condition]) -> Ends {
    let end_of_cases = model.cases.clone().and_then(|cases| start_cases(model, &cases));
    let workflow = model.net.as_pt().map(|net| Flow::of(net).workflow(net));
    // ProM writes an empty final marking where the user has set none.
    let in_file =
        model.final_markings.iter().filter(|end| !end.is_empty() || !matches!(workflow, Some(Ok(_))));
    let mut markings = in_file.map(|end| end.iter().copied().sorted().collect_vec()).collect_vec();
    let conditions = declared.iter().cloned().chain(end_of_cases).collect_vec();

    let shape = match workflow {
        Some(Ok(workflow)) => {
            let (in_sink, natural_end) =
                start_workflow(model, workflow, markings.is_empty() && conditions.is_empty());
            if markings.is_empty() && conditions.is_empty() {
                markings.push(natural_end.clone());
            }
            Shape::Workflow {
                finished: Condition::at_least(Sum::of([workflow.sink]), in_sink.into()),
                sink: workflow.sink,
                exact_end: Some(natural_end).filter(|end| conditions.is_empty() && markings == [end.clone()]),
            }
        }
        Some(Err(misfit)) if misfit.is_near && model.cases.is_none() => Shape::NearlyWorkflow(misfit),
        _ => Shape::Other,
    };

    let words = Words::new(model);
    let in_words = |end: &Vec<(PlaceId, Tokens)>| {
        format!(
            "with {}",
            tokens_in(
                &end.iter().map(|&(place, tokens)| (words.place(place).to_owned(), tokens)).collect_vec()
            )
        )
    };
    let others = [
        (!declared.is_empty(), "as `final` declares"),
        (conditions.len() > declared.len(), "with its case collected and no token of it left"),
    ];
    let others = others.into_iter().filter(|other| other.0).map(|other| other.1.to_owned());
    let described = markings.iter().map(in_words).chain(others).join(", or ");
    let ends = markings.iter().map(|end| exactly(model, end)).chain(conditions).collect_vec();
    Ends { proper: (!ends.is_empty()).then(|| Condition::any(ends)), described, shape }
}

fn exactly(model: &Model, marking: &[(PlaceId, Tokens)]) -> Condition {
    let is_unlisted = |place: &PlaceId| marking.binary_search_by_key(place, |each| each.0).is_err();
    let empty = Sum::of(model.names.places.indices().filter(is_unlisted));
    let marked = marking.iter().map(|&(place, tokens)| Condition::equals(Sum::of([place]), tokens.into()));
    Condition::all(marked.chain([Condition::at_most(empty, 0)]))
}

/// The end, or what would be the end if these places were empty.
pub(super) fn apart_from(end: &Condition, leftovers: &[PlaceId]) -> Condition {
    let Ok(emptied) = end.try_map_atoms(&mut |atom| {
        let Condition::AtMost(sum, limit) = atom else { return Ok::<_, Infallible>(atom.clone()) };
        let mut sum = sum.clone();
        sum.places.retain(|term| !leftovers.contains(&term.0));
        sum.colours.retain(|term| !leftovers.contains(&term.0));
        Ok(Condition::at_most(sum, *limit))
    });
    Condition::any([end.clone(), emptied].into_iter().dedup())
}

/// Marks the source if it is empty. Gives the tokens in the sink once all cases have ended, and that whole marking.
fn start_workflow(
    model: &mut Model,
    Workflow { source, sink }: Workflow,
    is_assumed: bool,
) -> (Tokens, Vec<(PlaceId, Tokens)>) {
    let Net::Pt(net) = Arc::make_mut(&mut model.net) else { return (1, Vec::new()) };
    let cases = net.places[source].initial.max(1);
    let was_empty = std::mem::replace(&mut net.places[source].initial, cases) == 0;
    let at_the_end = net
        .places
        .iter_enumerated()
        .filter(|&(id, _)| id != source)
        .map(|(id, place)| (id, place.initial.saturating_add(if id == sink { cases } else { 0 })));
    let end = at_the_end.filter(|each| each.1 > 0).collect_vec();

    let words = Words::new(model);
    let resources = end.iter().map(|each| each.0).filter(|&place| place != sink).collect_vec();
    let assumptions = [
        was_empty.then(|| {
            format!("the source place {} is empty in the file, and was given one token", words.place(source))
        }),
        (is_assumed && cases > 1)
            .then(|| format!("the tokens in {} are {cases} cases that run together", words.place(source))),
        (is_assumed && !resources.is_empty()).then(|| {
            format!("the tokens in {} are resources, which must be back at the end", words.places(&resources))
        }),
    ];
    model.assumptions.extend(assumptions.into_iter().flatten());
    (end.iter().filter(|each| each.0 == sink).map(|each| each.1).sum(), end)
}

/// Lets each emitor fire once, and gives the condition that nothing of those cases is left.
fn start_cases(model: &mut Model, cases: &Cases) -> Option<Condition> {
    let Model { net, names, assumptions, .. } = model;
    let Net::Pt(net) = Arc::make_mut(net) else { return None };
    let mut add_place = |net: &mut PtNet, initial, name: String, beside: TransitionId| {
        names.places.push(Label { id: name, name: None, position: names.transitions[beside].position });
        net.places.push(Place { initial, capacity: None })
    };
    let attach = |net: &mut PtNet, transition: TransitionId, kind, place| {
        let arcs = [net.transitions[transition].connections(), &[Connection::arc(kind, place, 1)]].concat();
        // An arc to a new place has none to add up with, and so cannot overflow.
        net.transitions[transition] = Transition::new(arcs).unwrap_or_default();
    };
    let mut emptied = cases.places.clone();
    for (number, &emitor) in (1..).zip(&cases.emitors) {
        let name =
            if cases.emitors.len() == 1 { "(new case)".to_owned() } else { format!("(new case {number})") };
        let start = add_place(net, 1, name, emitor);
        attach(net, emitor, ArcKind::Input, start);
        emptied.push(start);
    }
    cases.emitors.first()?;
    let collected = cases.collectors.first().map(|&first| {
        let end = add_place(net, 0, "(case collected)".to_owned(), first);
        cases.collectors.iter().for_each(|&collector| attach(net, collector, ArcKind::Output, end));
        Condition::at_least(Sum::of([end]), 1)
    });
    assumptions.push("each emitor starts one case".to_owned());
    Some(Condition::all(collected.into_iter().chain([Condition::at_most(Sum::of(emptied), 0)])))
}
