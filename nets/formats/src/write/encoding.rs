//! Arcs and capacities that a format lacks, expressed by those that it has. Each of these but [`without`]
//! keeps the reachability graph as it is.

use index_vec::IndexVec;
use petrace_model::{Connection, Place, PlaceId, PtNet, Tokens, Transition, TransitionId, Window};

/// The net with other connections in place of each.
fn rewritten<Arcs: IntoIterator<Item = Connection>>(
    net: &PtNet,
    rewrite: impl Fn(&Connection) -> Arcs,
) -> PtNet {
    // No two of a transition's new connections share a place, so nothing is added up, and nothing overflows.
    let transition =
        |old: &Transition| Transition::new(old.connections().iter().flat_map(&rewrite).collect());
    let transitions = net.transitions.iter().map(|old| transition(old).unwrap_or_default()).collect();
    PtNet { places: net.places.clone(), transitions, ..PtNet::default() }
}

/// The net after `remove` has had each connection, and the transitions that lost something.
pub fn without(net: &PtNet, remove: impl Fn(Connection) -> Connection) -> (PtNet, Vec<TransitionId>) {
    let changed =
        net.connections().filter(|&(_, &each)| remove(each) != each).map(|(transition, _)| transition);
    (rewritten(net, |&each| [remove(each)]), changed.collect())
}

/// The capacity of each of `places` becomes an inhibitor arc to every transition that could exceed it.
pub fn capacities_as_inhibitors(net: &PtNet, places: impl Fn(PlaceId) -> bool) -> PtNet {
    let mut encoded = rewritten(net, |&each| {
        let window = net.window(&each);
        let is_limited = places(each.place) && net.places[each.place].capacity.is_some();
        [if window.is_empty() && (is_limited || each.inhibit == Some(0)) {
            // An inhibitor arc of weight zero would do, but not every tool takes one.
            Connection { read: each.read.max(1), inhibit: Some(1), ..each }
        } else if is_limited && each.effect() > 0 {
            Connection { inhibit: window.most.checked_add(1), ..each }
        } else {
            each
        }]
    });
    encoded
        .places
        .iter_mut_enumerated()
        .filter(|(id, _)| places(*id))
        .for_each(|(_, place)| place.capacity = None);
    encoded
}

/// Input and output arcs alone, for a net with no reset arc and with inhibitor arcs only from places that have
/// a capacity. A test takes its tokens and puts them back. Each place with a capacity gets a complement, after
/// the net's own places, which holds its free room: an upper limit on the one is a lower limit on the other.
/// A weight that would overflow stays at the largest number.
pub fn with_plain_arcs(net: &PtNet) -> PtNet {
    let mut places: IndexVec<PlaceId, _> =
        net.places.iter().map(|&place| Place { capacity: None, ..place }).collect();
    let mut complement_of = |place: &Place| {
        let capacity = place.capacity?;
        Some((
            places.push(Place { initial: capacity.saturating_sub(place.initial), capacity: None }),
            capacity,
        ))
    };
    let complements: IndexVec<PlaceId, _> = net.places.iter().map(&mut complement_of).collect();
    let plain = |place, need: Tokens, take: Tokens, put: Tokens| Connection {
        take: need,
        put: put.saturating_add(need - take),
        ..Connection::to(place)
    };
    let encoded = rewritten(net, |each| {
        let window @ Window { most, .. } = net.window(each);
        let room = complements[each.place].map(|(complement, capacity)| {
            let (filled, freed) = (each.put.saturating_sub(each.take), each.take.saturating_sub(each.put));
            let need =
                if window.is_empty() { capacity.saturating_add(1) } else { capacity.saturating_sub(most) };
            plain(complement, need.max(filled), filled, freed)
        });
        [plain(each.place, each.need(), each.take, each.put)].into_iter().chain(room)
    });
    PtNet { places, ..encoded }
}
