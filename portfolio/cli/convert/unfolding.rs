//! `--unfold`: the P/T net that the `unfold` engine makes, with names such as `fork_3`.

use petrace_contract::{Derivation, Finding, Lift, Options, Settings, Task, Unfolding};
use petrace_formats::Model;
use petrace_formats::write::Loss;
use petrace_model::{ClassId, ColouredNet, Label, Measure, Names, Net, Origin, Query, Question};

use crate::system::System;
use crate::{InputError, catalogue};

pub(super) const WHAT_NEVER_OCCURS: &str =
    "the unfolding leaves out colours that never occur in a place, and bindings that never fire";

/// A P/T net stays as it is.
pub(super) fn unfolded(model: Model) -> Result<(Model, Vec<Loss>), InputError> {
    if let Some(net) = model.net.with_data() {
        return super::data::unfolded(&model, net);
    }
    let Some(coloured) = model.net.as_coloured() else { return Ok((model, Vec::new())) };
    let (net, unfolding) = unfold(&model).map_err(|reason| {
        InputError::usage(
            format!("cannot unfold this net: {reason}"),
            "make its sorts smaller, or leave out --unfold",
        )
    })?;
    let origins = net.as_pt().and_then(|net| net.origins.as_ref()).into_iter().flatten();
    let places = origins.map(|Origin { place, colour }| {
        suffixed(&model.names.places[*place], coloured, colour.iter().copied())
    });
    let transitions = unfolding.bindings.iter_enumerated().flat_map(|(id, bindings)| {
        let classes: Vec<_> =
            coloured.transitions[id].variables.iter().flat_map(|each| each.sort.classes()).collect();
        let label = &model.names.transitions[id];
        let positions = (0..bindings.count).filter_map(|index| bindings.get(index));
        positions.map(move |positions| {
            suffixed(label, coloured, classes.iter().copied().zip(positions.iter().copied()))
        })
    });
    let names = Names { places: places.collect(), transitions: transitions.collect() };

    let left_out = [
        (true, WHAT_NEVER_OCCURS),
        (!model.drawing.centres.is_empty(), "positions are left out"),
        (!model.final_markings.is_empty(), "final markings are left out"),
    ];
    let losses = left_out.into_iter().filter(|&(applies, _)| applies);
    let losses =
        losses.map(|(_, message)| Loss { message: message.to_owned(), changes_behaviour: false }).collect();
    let Model { title, assumptions, embedded, cases, .. } = model;
    Ok((Model { title, assumptions, embedded, cases, ..Model::new(net, names) }, losses))
}

fn unfold(model: &Model) -> Result<(Net, Unfolding), String> {
    let engine = catalogue::engines().into_iter().find(|engine| engine.name == "unfold");
    // To count edges, the engine must keep every colour and every binding apart.
    let question = Question { id: 0.into(), query: Query::Count(Measure::Edges) };
    let task = Task { net: model.net.clone(), questions: vec![question], facts: Vec::new() };
    let memory = usize::try_from(System::current().available_memory() / 2).unwrap_or(usize::MAX);
    let settings =
        Settings { options: Options::default().with("merge", false), memory, ..Settings::default() };
    let solo = engine.ok_or("there is no engine for it")?.run_solo(&task, settings);
    let unfolding = solo.findings.into_iter().find_map(|finding| {
        let Finding::Derived(derivation) = finding else { return None };
        let Derivation { net: Some(net), lift: Lift::Unfolding(unfolding), .. } = *derivation else {
            return None;
        };
        Some((net, unfolding))
    });
    unfolding.ok_or_else(|| {
        solo.ending.map_or_else(|stop| stop.to_string(), |()| "the engine made no net".to_owned())
    })
}

/// The label with each component of a colour after it. A component is a class and a position in it.
fn suffixed(label: &Label, net: &ColouredNet, colour: impl Iterator<Item = (ClassId, u64)>) -> Label {
    let word = |(class, position): (ClassId, u64)| {
        let class = &net.classes[class];
        format!("_{}", class.show(class.colours().start().saturating_add_unsigned(position)))
    };
    let suffix: String = colour.filter(|&(class, _)| class != ClassId::DOT).map(word).collect();
    let name = label.name.as_ref().map(|name| format!("{name}{suffix}"));
    Label { id: format!("{}{suffix}", label.id), name, position: label.position }
}
