//! A part of the net as its surroundings see it: an automaton over its ports, the transitions that cross its
//! border.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::Tokens;

use crate::diagram::Effect;

index_vec::define_index_type! {
    pub struct State = u32;
}

index_vec::define_index_type! {
    pub struct Port = u8;
}

/// A bit for each port.
pub type Ports = u128;
pub const MOST_PORTS: usize = Ports::BITS as usize;

impl State {
    /// Some place has gone over the limit on tokens. No arc leads out of this state.
    pub const OVER_LIMIT: Self = Self::from_raw_unchecked(0);
    pub const INITIAL: Self = Self::from_raw_unchecked(1);
}

impl Port {
    /// In place of a port, for a transition that lies wholly within the part. It sorts last.
    pub const INNER: Self = Self::from_raw_unchecked(u8::MAX);

    pub fn bit(self) -> Ports {
        Ports::from(1u8).unbounded_shl(self.raw().into())
    }
}

pub type Arc = (Port, State);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Interface {
    /// Those of each state are sorted.
    arcs: Vec<Arc>,
    rows: IndexVec<State, Range<usize>>,
}

/// The interface of one place, with the tokens of each state and how many inner transitions it enables.
pub type Leaf = (Interface, Vec<(Tokens, usize)>);

impl Interface {
    /// With no state but [`State::OVER_LIMIT`] yet.
    pub fn new() -> Self {
        Self { arcs: Vec::new(), rows: index_vec![0..0] }
    }

    pub fn of_place(initial: Tokens, effects: &[(Port, Effect)], limit: Tokens) -> Leaf {
        let (mut interface, mut counts, mut inner) = (Self::new(), vec![initial], Vec::new());
        while let Some(&tokens) = counts.get(inner.len()) {
            let mut state_after = |effect: &Effect| match effect.change.after(tokens) {
                Some(after) if after <= limit.max(initial) => {
                    counts.extend((!counts.contains(&after)).then_some(after));
                    State::INITIAL + counts.iter().take_while(|&&other| other != after).count()
                }
                _ => State::OVER_LIMIT,
            };
            let enabled = effects.iter().filter(|(_, effect)| effect.window.contains(tokens));
            let mut arcs = enabled.map(|(port, effect)| (*port, state_after(effect))).collect_vec();
            inner.push(arcs.iter().filter(|arc| arc.0 == Port::INNER).count());
            interface.add_state(&mut arcs);
        }
        (interface, counts.into_iter().zip(inner).collect())
    }

    /// Gives the next state these arcs, and empties the list.
    pub fn add_state(&mut self, arcs: &mut Vec<Arc>) {
        let (start, idling) = (self.arcs.len(), (Port::INNER, self.rows.next_idx()));
        arcs.sort_unstable();
        self.arcs.extend(arcs.drain(..).dedup().filter(|&arc| arc != idling));
        self.rows.push(start..self.arcs.len());
    }

    pub fn state_count(&self) -> usize {
        self.rows.len()
    }

    pub fn arcs(&self, state: State) -> &[Arc] {
        &self.arcs[self.rows[state].clone()]
    }

    pub fn targets(&self, state: State, port: Port) -> impl Iterator<Item = State> {
        let arcs = self.arcs(state);
        let from_first = arcs[arcs.partition_point(|arc| arc.0 < port)..].iter();
        from_first.take_while(move |arc| arc.0 == port).map(|arc| arc.1)
    }

    /// The ports that the part lets fire in this state.
    pub fn enabled(&self, state: State) -> Ports {
        self.arcs(state).iter().fold(0, |ports, arc| ports | arc.0.bit())
    }

    /// Makes one state of each class. The classes are numbered without gaps.
    pub fn quotient(&self, classes: &IndexVec<State, State>) -> Self {
        let mut arcs = vec![Vec::new(); classes.iter().max().map_or(0, |last| last.index() + 1)];
        for (state, class) in classes.iter_enumerated() {
            arcs[class.index()]
                .extend(self.arcs(state).iter().map(|&(port, target)| (port, classes[target])));
        }
        let mut quotient = Self::new();
        arcs.iter_mut().skip(1).for_each(|arcs| quotient.add_state(arcs));
        quotient
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.arcs[..]) + size_of_val(&self.rows.raw[..])
    }
}
