//! P/T nets of the shapes that some technique looks for, and that arcs thrown at random seldom have.

use fastrand::Rng;
use petrace_model::ArcKind::{Inhibitor, Input, Output, Read, Reset};
use petrace_model::{Connection, NetFeature, Place, PlaceId, PtNet, Transition, Unit, UnitId, Units};

use super::bounded_net;
use crate::families;

fn add_transition(net: &mut PtNet, arcs: Vec<Connection>) {
    net.transitions.push(Transition::new(arcs).expect("small weights"));
}

fn step(from: PlaceId, to: PlaceId) -> Vec<Connection> {
    vec![Connection::arc(Input, from, 1), Connection::arc(Output, to, 1)]
}

/// A safe net of automata that move together, each a unit. Now and then its claim to be safe is a lie.
pub fn nested_units(rng: &mut Rng) -> PtNet {
    let mut net = PtNet::default();
    let mut units = Vec::new();
    for _ in 0..rng.usize(2..=4) {
        let state = |index| net.places.push(Place { initial: u64::from(index == 0), capacity: None });
        units.push(Unit { places: (0..rng.usize(2..=4)).map(state).collect(), subunits: Vec::new() });
    }
    let any_place = |rng: &mut Rng, unit: &Unit| unit.places[rng.usize(..unit.places.len())];
    for (own, unit) in units.iter().enumerate() {
        for (index, &from) in unit.places.iter().enumerate() {
            for _ in 0..[1, 1, 2][rng.usize(..3)] {
                let next = unit.places[(index + 1) % unit.places.len()];
                let mut arcs = step(from, if rng.u8(..4) > 0 { next } else { any_place(rng, unit) });
                let other = &units[(own + rng.usize(1..units.len())) % units.len()];
                match rng.u8(..8) {
                    0..=2 => arcs.extend(step(any_place(rng, other), any_place(rng, other))),
                    3 => arcs.push(Connection::arc(Read, any_place(rng, other), 1)),
                    _ => {}
                }
                add_transition(&mut net, arcs);
            }
        }
    }
    if rng.u8(..8) == 0 {
        add_transition(&mut net, step(any_place(rng, &units[0]), any_place(rng, &units[1])));
    }
    let root = UnitId::new(units.len());
    units.push(Unit { places: Vec::new(), subunits: (0..units.len()).map(UnitId::new).collect() });
    PtNet { units: Some(Units { units: units.into(), root, declared_safe: rng.bool() }), ..net }
}

/// Adds a copy of `part`. The places for which `shared` names one of `net` are not copied.
fn graft(net: &mut PtNet, part: &PtNet, shared: &[Option<PlaceId>]) -> Vec<PlaceId> {
    let copy = |(index, place): (usize, &Place)| {
        shared.get(index).copied().flatten().unwrap_or_else(|| net.places.push(*place))
    };
    let places: Vec<PlaceId> = part.places.iter().enumerate().map(copy).collect();
    for transition in &part.transitions {
        let moved = |arc: &Connection| Connection { place: places[arc.place.index()], ..*arc };
        add_transition(net, transition.connections().iter().map(moved).collect());
    }
    places
}

/// Copies of one net that share some places, so that they can be swapped; or nearly.
pub fn replicated(rng: &mut Rng) -> PtNet {
    let (part, _) = bounded_net(rng, NetFeature::EVERY_ARC, 8);
    let mut net = PtNet::default();
    let first = graft(&mut net, &part, &[]);
    let shared: Vec<_> = first.into_iter().map(|place| (rng.u8(..4) == 0).then_some(place)).collect();
    (0..rng.usize(1..=2)).for_each(|_| _ = graft(&mut net, &part, &shared));
    if rng.u8(..4) == 0 {
        let place = rng.usize(..net.places.len());
        net.places[place].initial = net.places[place].initial.saturating_sub(1);
    }
    net
}

/// Few places with many tokens, often just around a power of two.
pub fn crowded(rng: &mut Rng) -> PtNet {
    let mut net = PtNet::default();
    let (count, tokens) = [(2, 127), (2, 63), (2, 31), (3, 15), (4, 7)][rng.usize(..5)];
    let places: Vec<PlaceId> = (0..count).map(|_| net.places.push(Place::default())).collect();
    net.places[places[0]].initial = tokens + rng.u64(0..=2);
    for index in 0..count + rng.usize(..2) {
        let (from, to) = (places[index % count], places[(index + rng.usize(1..count)) % count]);
        let weight = [1, 1, 2, 3, 5][rng.usize(..5)];
        let put = weight - u64::from(rng.u8(..8) == 0);
        let mut arcs = vec![Connection::arc(Input, from, weight), Connection::arc(Output, to, put)];
        match rng.u8(..10) {
            0 => arcs.push(Connection { inhibit: Some(rng.u64(1..=tokens)), ..Connection::to(to) }),
            1 => arcs.push(Connection::arc(Read, from, rng.u64(1..=tokens))),
            _ => {}
        }
        add_transition(&mut net, arcs);
    }
    net
}

/// An ordinary net in which a choice is between transitions with the same inputs, but for a stray arc.
pub fn free_choice(rng: &mut Rng) -> PtNet {
    let mut net = PtNet::default();
    let mut place = |rng: &mut Rng| net.places.push(Place { initial: rng.u64(0..=1), capacity: None });
    let clusters: Vec<Vec<PlaceId>> =
        (0..rng.usize(2..=5)).map(|_| (0..rng.usize(1..=2)).map(|_| place(rng)).collect()).collect();
    for cluster in &clusters {
        for _ in 0..rng.usize(1..=2) {
            let mut inputs = cluster.clone();
            if rng.u8(..12) == 0 {
                inputs[0] = PlaceId::new(rng.usize(..net.places.len()));
            }
            let outputs = rng.choose_multiple(net.places.indices(), cluster.len());
            let arcs = inputs.into_iter().zip(outputs).flat_map(|(from, to)| step(from, to)).collect();
            add_transition(&mut net, arcs);
        }
    }
    net
}

/// Cyclic processes that hold a resource at each stage: an ordinary net with asymmetric choice. Whether it is
/// live hangs on how many tokens it has, which no trap can tell.
pub fn shared_resources(rng: &mut Rng) -> PtNet {
    let mut net = PtNet::default();
    let place = |net: &mut PtNet, initial| net.places.push(Place { initial, capacity: None });
    let resources: Vec<PlaceId> = (0..rng.usize(2..=3)).map(|_| place(&mut net, rng.u64(1..=2))).collect();
    for _ in 0..rng.usize(2..=3) {
        let idle = place(&mut net, [1, 1, 2][rng.usize(..3)]);
        let mut needed = rng.choose_multiple(resources.iter().copied(), 2);
        rng.shuffle(&mut needed);
        let (mut stage, mut release) = (idle, None);
        for resource in needed.into_iter().map(Some).chain([None]) {
            let next = if resource.is_some() { place(&mut net, 0) } else { idle };
            let acquire = resource.map(|resource| Connection::arc(Input, resource, 1));
            add_transition(&mut net, step(stage, next).into_iter().chain(acquire).chain(release).collect());
            (stage, release) = (next, resource.map(|resource| Connection::arc(Output, resource, 1)));
        }
    }
    net
}

/// One token on paths that fork, where it matters at which step a choice is made.
pub fn forking(rng: &mut Rng) -> PtNet {
    let mut net = PtNet::default();
    let start = net.places.push(Place { initial: 1, capacity: None });
    let mut ends = vec![start];
    while net.places.len() < 6 {
        let from = ends.remove(0);
        for _ in 0..rng.usize(1..=2) {
            let to = net.places.push(Place::default());
            add_transition(&mut net, step(from, to));
            ends.push(to);
        }
    }
    ends.into_iter().filter(|_| rng.bool()).for_each(|end| add_transition(&mut net, step(end, start)));
    net
}

/// Transitions that each fire once, and meet in a few places by arcs of any kind, so that their order matters.
pub fn one_shot(rng: &mut Rng) -> PtNet {
    let mut net = PtNet::default();
    let shared: Vec<PlaceId> = (0..rng.usize(1..=2))
        .map(|_| net.places.push(Place { initial: rng.u64(..2), capacity: None }))
        .collect();
    for _ in 0..rng.usize(2..=4) {
        let ready = net.places.push(Place { initial: 1, capacity: None });
        let mut arcs = vec![Connection::arc(Input, ready, 1)];
        for &place in &shared {
            let kind = [Input, Output, Output, Read, Inhibitor, Reset, Reset].get(rng.usize(..8));
            arcs.extend(kind.map(|&kind| Connection::arc(kind, place, 1)));
        }
        add_transition(&mut net, arcs);
    }
    net
}

/// A net with too many markings for the reference checker: a classic, or small nets with some steps joined.
pub fn large(rng: &mut Rng) -> PtNet {
    let mut net = match rng.u8(..8) {
        0 => return families::philosophers(rng.usize(6..=9)).net,
        1 => return families::kanban(rng.u64(2..=3)).net,
        2 => families::mutex(rng.usize(3..=5)).net,
        _ => PtNet::default(),
    };
    for _ in 0..rng.usize(3..=4) {
        graft(&mut net, &bounded_net(rng, NetFeature::EVERY_ARC, 30).0, &[]);
    }
    for _ in 0..rng.usize(..4).min(net.transitions.len() / 2) {
        let mut take = || net.transitions.raw.swap_remove(rng.usize(..net.transitions.len()));
        let arcs = [take().connections(), take().connections()].concat();
        add_transition(&mut net, arcs);
    }
    net
}
