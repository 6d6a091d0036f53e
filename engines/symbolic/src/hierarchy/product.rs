//! Two parts side by side, which fire the transitions that they share together.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::HashMap;
use smallvec::SmallVec;

use super::interface::{Interface, Port, State};

/// Beyond this, the parts are not small or their borders not narrow, and a diagram is the better tool.
const MOST_STATES: usize = 1 << 14;

/// A transition that touches either part: its port in each, and in their union.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Wire {
    pub ends: [Option<Port>; 2],
    pub outer: Port,
}

pub type Wiring = SmallVec<[Wire; 16]>;

pub struct Product {
    pub interface: Interface,
    /// For each state, those of the two parts.
    pub pairs: IndexVec<State, [State; 2]>,
    /// For each state, how many of the transitions that the union encloses it enables.
    pub enclosed: IndexVec<State, usize>,
}

pub fn product(parts: [&Interface; 2], wiring: &[Wire], session: &mut Session) -> Result<Product, Stop> {
    let mut pairs: IndexVec<State, _> = index_vec![[State::OVER_LIMIT; 2], [State::INITIAL; 2]];
    let mut states = HashMap::from_iter([([State::INITIAL; 2], State::INITIAL)]);
    let mut enclosed: IndexVec<State, _> = index_vec![0];
    let (mut interface, mut arcs) = (Interface::new(), Vec::new());
    let alone = [[Some(Port::INNER), None], [None, Some(Port::INNER)]];
    let inner = alone.map(|ends| Wire { ends, outer: Port::INNER });

    while let Some(&pair) = pairs.get(enclosed.next_idx()) {
        let mut follow = |wire: &Wire| {
            let targets = |side: usize| {
                let moved =
                    wire.ends[side].into_iter().flat_map(move |port| parts[side].targets(pair[side], port));
                moved.chain(wire.ends[side].is_none().then_some(pair[side]))
            };
            let before = arcs.len();
            for next in targets(0).flat_map(|one| targets(1).map(move |other| [one, other])) {
                let state = match next.contains(&State::OVER_LIMIT) {
                    true => State::OVER_LIMIT,
                    false => *states.entry(next).or_insert_with(|| pairs.push(next)),
                };
                arcs.push((wire.outer, state));
            }
            arcs.len() > before
        };
        enclosed.push(wiring.iter().filter(|wire| follow(wire) && wire.outer == Port::INNER).count());
        inner.iter().for_each(|wire| _ = follow(wire));
        session.work((wiring.len() + arcs.len()) as u64)?;
        interface.add_state(&mut arcs);
        if pairs.len() > MOST_STATES {
            return Err(Stop::declined("the net's parts have too many states"));
        }
        if interface.bytes() > session.settings.memory / 4 {
            return Err(Stop::OutOfMemory);
        }
    }
    Ok(Product { interface, pairs, enclosed })
}
