//! LoLA's `.lola`, which has input and output arcs alone, and one word for each node.

use index_vec::{Idx, IndexVec};
use itertools::Itertools;
use petrace_model::{Connection, FairnessKind, HashMap, Label, PlaceId, PtNet, Tokens, TransitionId};

use super::encoding::{with_plain_arcs, without};
use super::identifiers::Identifiers;
use super::losses::Losses;
use crate::printable::printable;
use crate::text_nets::lola_words::{ends_word, spell};
use crate::{Model, Node};

pub fn write(model: &Model, original: &PtNet, losses: &mut Losses) -> String {
    let net = encoded(original, losses);
    let mut place_words = Identifiers::new(legal);
    let mut places = place_words.assign(&words(&model.names.places), losses);
    let limited = original.places.iter().positions(|place| place.capacity.is_some());
    places.extend(limited.map(|place| place_words.fresh(&format!("{}_free", places[place]))).collect_vec());
    let transitions = Identifiers::new(legal).assign(&words(&model.names.transitions), losses);
    let has_two_words = |node: &Node| model.label(*node).shown() != model.label(*node).id;
    losses.note_at(
        "a node keeps only its name, or its id if others share the name",
        model.nodes().filter(has_two_words),
    );
    let fairness = fairness(model, losses);

    let list = |entries: &mut dyn Iterator<Item = (PlaceId, Tokens)>, separator| {
        let entries = entries.filter(|&(_, tokens)| tokens > 0);
        entries.map(|(place, tokens)| format!("{}: {tokens}", places[place.index()])).join(separator)
    };
    let mut marking = net.places.iter_enumerated().map(|(id, place)| (id, place.initial));
    let mut sections =
        losses.warnings().map(|warning| format!("/* {} */", warning.replace("*/", "* /"))).collect_vec();
    sections.push(format!("PLACE\n  {};", places.join(",\n  ")));
    sections.push(format!("MARKING\n  {};", list(&mut marking, ",\n  ")));
    for ((id, transition), word) in net.transitions.iter_enumerated().zip(&transitions) {
        let fair = match fairness.get(&id) {
            Some(FairnessKind::Weak) => " WEAK FAIR",
            Some(FairnessKind::Strong) => " STRONG FAIR",
            None => "",
        };
        let taken = list(&mut transition.connections().iter().map(|each| (each.place, each.take)), ", ");
        let put = list(&mut transition.connections().iter().map(|each| (each.place, each.put)), ", ");
        sections.push(format!("TRANSITION {word}{fair}\n  CONSUME {taken};\n  PRODUCE {put};"));
    }
    sections.join("\n\n") + "\n"
}

fn encoded(net: &PtNet, losses: &mut Losses) -> PtNet {
    let (net, resetting) = without(net, |each| Connection { reset: false, ..each });
    losses
        .warn_at("LoLA has no reset arcs, so they are left out", resetting.into_iter().map(Node::Transition));
    let is_limited = |place: PlaceId| net.places[place].capacity.is_some();
    let (kept, inhibited) =
        without(&net, |each| Connection { inhibit: each.inhibit.filter(|_| is_limited(each.place)), ..each });
    let message = "LoLA has no inhibitor arcs, so those from places without a capacity are left out";
    losses.warn_at(message, inhibited.into_iter().map(Node::Transition));

    let reading = net
        .connections()
        .filter(|(_, each)| each.read > 0)
        .map(|(transition, _)| Node::Transition(transition));
    losses.note_at("read arcs become pairs of arcs", reading);
    let limited = net.places.indices().filter(|&place| is_limited(place)).map(Node::Place);
    losses.note_at("capacities become places that hold the free room, named with `_free`", limited);
    let plain = with_plain_arcs(&kept);

    let is_large = |tokens: Tokens| tokens > u32::MAX.into();
    let heavy = plain.connections().filter(|(_, each)| is_large(each.take.max(each.put)));
    let full =
        net.places.iter_enumerated().filter(|(_, each)| is_large(each.capacity.unwrap_or(each.initial)));
    let large = heavy.map(|(id, _)| Node::Transition(id)).chain(full.map(|(id, _)| Node::Place(id)));
    losses.warn_at("LoLA counts tokens in 32 bits, and there are larger numbers", large);
    plain
}

/// Each node's name, or its id if others share the name.
fn words<Id: Idx>(labels: &IndexVec<Id, Label>) -> Vec<&str> {
    let mut bearers = HashMap::<&str, usize>::default();
    labels.iter().for_each(|label| *bearers.entry(label.shown()).or_default() += 1);
    labels.iter().map(|label| if bearers[label.shown()] == 1 { label.shown() } else { &label.id }).collect()
}

fn legal(word: &str) -> String {
    let word = printable(word).replace(ends_word, "_");
    spell(&word).unwrap_or_else(|| format!("_{word}"))
}

/// Strong fairness implies weak.
fn fairness(model: &Model, losses: &mut Losses) -> HashMap<TransitionId, FairnessKind> {
    let (single, groups): (Vec<_>, Vec<_>) =
        model.fairness.iter().partition(|each| each.transitions.len() == 1);
    let grouped = groups.iter().flat_map(|each| &each.transitions).copied().map(Node::Transition);
    losses.note_at("the fairness of groups of transitions is left out", grouped);
    let weak_first = single.into_iter().sorted_by_key(|each| each.kind == FairnessKind::Strong);
    weak_first.map(|each| (each.transitions[0], each.kind)).collect()
}
