//! The structural classes of P/T nets.

use index_vec::{IndexVec, index_vec};
use petrace_config::NetClass;
use petrace_model::{Connection, PlaceId, PtNet, TransitionId};

type Neighbours = IndexVec<PlaceId, Vec<TransitionId>>;

/// `ordinary` says that the net has only input and output arcs, all of weight one, and no capacity.
pub(super) fn of(net: &PtNet, ordinary: bool) -> Vec<NetClass> {
    let mut consumers: Neighbours = index_vec![Vec::new(); net.places.len()];
    let mut producers = consumers.clone();
    for (transition, connection) in net.connections() {
        consumers[connection.place].extend(takes(connection).then_some(transition));
        producers[connection.place].extend(puts(connection).then_some(transition));
    }
    let arcs = |transition: TransitionId, side: fn(&Connection) -> bool| {
        net.transitions[transition].connections().iter().filter(move |each| side(each)).count()
    };

    let state_machine =
        || net.transitions.indices().all(|each| arcs(each, takes) == 1 && arcs(each, puts) == 1);
    let marked_graph = || consumers.iter().chain(&producers).all(|transitions| transitions.len() == 1);
    let free_choice = || {
        consumers.iter().all(|rivals| rivals.len() < 2 || rivals.iter().all(|&each| arcs(each, takes) == 1))
    };
    let conservative = net.transitions.iter().map(|transition| transition.connections()).all(|connections| {
        connections.iter().all(|each| !each.reset)
            && connections.iter().map(Connection::effect).sum::<i128>() == 0
    });
    let workflow =
        all_reached(net, &producers, &consumers, puts) && all_reached(net, &consumers, &producers, takes);
    let classes = [
        (NetClass::Ordinary, ordinary),
        (NetClass::StateMachine, ordinary && state_machine()),
        (NetClass::MarkedGraph, ordinary && marked_graph()),
        (NetClass::FreeChoice, ordinary && free_choice()),
        (NetClass::Conservative, conservative),
        (NetClass::Workflow, workflow),
    ];
    classes.into_iter().filter_map(|(class, belongs)| belongs.then_some(class)).collect()
}

fn takes(connection: &Connection) -> bool {
    connection.take > 0
}

fn puts(connection: &Connection) -> bool {
    connection.put > 0
}

/// Whether exactly one place has no transition `behind` it, and every node lies `ahead` of that place.
fn all_reached(
    net: &PtNet,
    behind: &Neighbours,
    ahead: &Neighbours,
    leads_on: fn(&Connection) -> bool,
) -> bool {
    let mut pending: Vec<PlaceId> = net.places.indices().filter(|&place| behind[place].is_empty()).collect();
    if pending.len() != 1 {
        return false;
    }
    let mut places: IndexVec<PlaceId, bool> = index_vec![false; net.places.len()];
    let mut transitions: IndexVec<TransitionId, bool> = index_vec![false; net.transitions.len()];
    while let Some(place) = pending.pop() {
        if std::mem::replace(&mut places[place], true) {
            continue;
        }
        for &transition in &ahead[place] {
            if !std::mem::replace(&mut transitions[transition], true) {
                let onward = net.transitions[transition].connections().iter().filter(|each| leads_on(each));
                pending.extend(onward.map(|each| each.place));
            }
        }
    }
    places.iter().chain(&transitions).all(|&reached| reached)
}
