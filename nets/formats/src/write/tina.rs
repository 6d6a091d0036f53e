//! Tina's `.net`. An id is the node's name there, and a name is its label.

use itertools::Itertools;
use petrace_model::{Connection, Label, PtNet};

use super::encoding::{capacities_as_inhibitors, without};
use super::identifiers::{Identifiers, ids, note_altered};
use super::losses::Losses;
use crate::printable::printable;
use crate::text_nets::tina_words::spell;
use crate::{Model, Node};

pub fn write(model: &Model, net: &PtNet, losses: &mut Losses) -> String {
    let (net, resetting) = without(net, |each| Connection { reset: false, ..each });
    losses
        .warn_at("Tina has no reset arcs, so they are left out", resetting.into_iter().map(Node::Transition));
    let limited = net.places.indices().filter(|&place| net.places[place].capacity.is_some());
    losses.note_at("capacities become inhibitor arcs", limited.map(Node::Place));
    let net = capacities_as_inhibitors(&net, |_| true);

    let names = &model.names;
    let [places, transitions] = [ids(&names.places), ids(&names.transitions)]
        .map(|ids| Identifiers::new(printable).assign(&ids, losses).iter().map(|id| word(id)).collect_vec());
    let labels = model.nodes().filter_map(|node| model.label(node).name.as_deref());
    note_altered(labels.chain(model.title.as_deref()), printable, losses);

    let mut lines = losses.warnings().map(|warning| format!("# {warning}")).collect_vec();
    // Without a declaration, a file would not be known for a net.
    if model.title.is_some() || model.nodes().next().is_none() {
        lines.push(format!("net {}", word(model.title.as_deref().unwrap_or_default())));
    }
    for ((id, label), place) in places.iter().zip(&names.places).zip(&net.places) {
        let marking = if place.initial > 0 { format!(" ({})", place.initial) } else { String::new() };
        lines.push(format!("pl {id}{}{marking}", labelled(label)));
    }
    for ((id, label), transition) in transitions.iter().zip(&names.transitions).zip(&net.transitions) {
        let (mut inputs, mut outputs) = (String::new(), String::new());
        for each in transition.connections() {
            let arc = |mark, weight| match (mark, weight) {
                (_, 0) => String::new(),
                ("*", 1) => format!(" {}", places[each.place.index()]),
                _ => format!(" {}{mark}{weight}", places[each.place.index()]),
            };
            inputs.extend([arc("*", each.take), arc("?", each.read), arc("?-", each.inhibit.unwrap_or(0))]);
            outputs += &arc("*", each.put);
        }
        lines.push(format!("tr {id}{}{inputs} ->{outputs}", labelled(label)));
    }
    lines.join("\n") + "\n"
}

fn word(text: &str) -> String {
    spell(&printable(text)).unwrap_or_default()
}

fn labelled(label: &Label) -> String {
    let name = label.name.as_deref().filter(|name| *name != label.id);
    name.map(|name| format!(" : {}", word(name))).unwrap_or_default()
}
