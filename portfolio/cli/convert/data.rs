//! `--unfold` for a net with data, whose run-time errors become a token in the place `run_time_error`.

use itertools::Itertools;
use petrace_formats::Model;
use petrace_formats::write::Loss;
use petrace_model::{ColouredNet, Label, Names, Net, Sort, TransitionId, Value};
use petrace_simplify::{Export, unfold_for_export};

use super::unfolding::WHAT_NEVER_OCCURS;
use crate::InputError;

/// So many take about a gigabyte.
const MOST_NODES: u64 = 500_000;
const ALARM_PLACES: [&str; 2] = ["no_run_time_error", "run_time_error"];

pub(super) fn unfolded(model: &Model, net: &ColouredNet) -> Result<(Model, Vec<Loss>), InputError> {
    let Export { net: plain, places, firings, errors } =
        unfold_for_export(net, MOST_NODES).map_err(|reason| {
            let help = match net.has_priorities() {
                true => "`--ignore priorities` writes the plain net, which may do more than this one can",
                false => "make its parameters smaller with -D, or its types",
            };
            InputError::usage(format!("cannot unfold this net: {reason}"), help)
        })?;
    let cells = places.iter().map(|(place, colour)| {
        let colour = colour.iter().map(|colour| (&net.places[*place].sort, colour));
        suffixed(&model.names.places[*place], net, colour, "")
    });
    let alarms = ALARM_PLACES.iter().filter(|_| !errors.is_empty());
    let places = cells.chain(alarms.map(|&id| Label { id: id.to_owned(), ..Label::default() }));
    let bound = |(id, binding): &(TransitionId, Vec<Option<Value>>), ending| {
        let values = net.transitions[*id].variables.iter().zip(binding);
        let values = values.filter_map(|(variable, value)| Some((&variable.sort, value.as_ref()?)));
        suffixed(&model.names.transitions[*id], net, values, ending)
    };
    let transitions =
        firings.iter().map(|each| bound(each, "")).chain(errors.iter().map(|each| bound(each, "_errs")));
    let names = Names { places: places.collect(), transitions: transitions.collect() };

    let notes = [
        (true, WHAT_NEVER_OCCURS),
        (
            !errors.is_empty(),
            "where a binding errs, a transition that ends in `_errs` can put a token in `run_time_error`: check that none ever does",
        ),
        (net.propositions().next().is_some(), "propositions are left out, and so are their run-time errors"),
    ];
    let notes = notes.into_iter().filter(|note| note.0);
    let losses =
        notes.map(|(_, message)| Loss { message: message.to_owned(), changes_behaviour: false }).collect();
    let (title, assumptions) = (model.title.clone(), model.assumptions.clone());
    Ok((Model { title, assumptions, ..Model::new(Net::Pt(plain), names) }, losses))
}

/// The label with each word of the values after it, as in `towers_1_3_2`.
fn suffixed<'a>(
    label: &Label,
    net: &ColouredNet,
    values: impl Iterator<Item = (&'a Sort, &'a Value)>,
    ending: &str,
) -> Label {
    let shown =
        values.filter(|(sort, _)| **sort != Sort::DOT).map(|(sort, value)| net.show(sort, value)).join(" ");
    let words = shown.split(|each: char| "(){}[]|, ".contains(each)).filter(|word| !word.is_empty());
    Label { id: [&*label.id].into_iter().chain(words).join("_") + ending, ..label.clone() }
}
