//! Nets on which the rules fire, or only just do not: random nets, grown by undoing reductions and then
//! spoilt by stray arcs.

use fastrand::Rng;
use petrace_model::ArcKind::{self, Inhibitor, Input, Output, Read, Reset};
use petrace_model::{Connection, NetFeature, Place, PlaceId, PtNet, Transition};

use crate::{Reference, random};

const MOST_STATES: usize = 80;

pub fn reducible(rng: &mut Rng) -> (PtNet, Reference) {
    loop {
        let (seed, _) = random::bounded_net(rng, NetFeature::EVERY_ARC, 20);
        let transitions: Vec<_> = seed.transitions.iter().map(|each| each.connections().to_vec()).collect();
        if transitions.is_empty() {
            continue;
        }
        let mut draft = Draft { rng, places: seed.places.raw, transitions };
        for _ in 0..draft.rng.usize(1..=5) {
            match draft.rng.u8(..14) {
                0..=2 => draft.split_transition(),
                3..=5 => draft.split_place(),
                6 | 7 => draft.add_combined_place(),
                8 | 9 => draft.add_combined_transition(),
                10 => draft.add_drain(),
                11 | 12 => draft.add_merge(),
                _ => draft.add_stray_arc(),
            }
        }
        if draft.rng.u8(..3) == 0 {
            draft.add_stray_arc();
        }
        let net = draft.shuffled();
        if let Some(graph) = Reference::explore(&net, MOST_STATES) {
            return (net, graph);
        }
    }
}

/// With a transition that is always enabled, and does nothing.
pub fn restless(rng: &mut Rng) -> (PtNet, Reference) {
    let (mut net, _) = reducible(rng);
    net.transitions.push(Transition::default());
    let graph = Reference::explore(&net, MOST_STATES).unwrap();
    (net, graph)
}

struct Draft<'a> {
    rng: &'a mut Rng,
    places: Vec<Place>,
    transitions: Vec<Vec<Connection>>,
}

impl Draft<'_> {
    fn any_place(&mut self) -> PlaceId {
        PlaceId::new(self.rng.usize(..self.places.len()))
    }

    fn any_transition(&mut self) -> usize {
        self.rng.usize(..self.transitions.len())
    }

    fn add_place(&mut self, initial: u64) -> PlaceId {
        self.places.push(Place { initial, capacity: None });
        PlaceId::new(self.places.len() - 1)
    }

    fn mostly(&mut self, usual: u64) -> u64 {
        usual + u64::from(self.rng.u8(..5) == 0)
    }

    fn add_move(&mut self, from: PlaceId, to: PlaceId) {
        self.transitions.push(vec![Connection::arc(Input, from, 1), Connection::arc(Output, to, 1)]);
    }

    fn attach(&mut self, kind: ArcKind, place: PlaceId) {
        let (transition, weight) = (self.any_transition(), self.mostly(1));
        self.transitions[transition].push(Connection::arc(kind, place, weight));
    }

    /// Into two halves with a place between them. Outputs mostly go to the second, and inputs to either.
    fn split_transition(&mut self) {
        let (whole, tokens, weight) = (self.any_transition(), self.mostly(0), self.mostly(1));
        let between = self.add_place(tokens);
        let is_late = |arc: &Connection| self.rng.u8(..4) < if arc.put > 0 { 3 } else { 1 };
        let (mut late, mut early): (Vec<_>, Vec<_>) =
            self.transitions[whole].iter().copied().partition(is_late);
        early.push(Connection::arc(Output, between, weight * self.mostly(1)));
        late.push(Connection::arc(Input, between, weight));
        self.transitions[whole] = early;
        self.transitions.push(late);
    }

    /// Into two, with a move between them and maybe one back. Each arc stays or goes to the new one.
    fn split_place(&mut self) {
        let (old, tokens) = (self.any_place(), self.mostly(0));
        let (new, both_ways) = (self.add_place(tokens), self.rng.u8(..3) == 0);
        for arc in self.transitions.iter_mut().flatten().filter(|arc| arc.place == old) {
            if if both_ways || self.rng.u8(..4) == 0 { self.rng.bool() } else { arc.take > 0 } {
                arc.place = new;
            }
        }
        self.add_move(old, new);
        if both_ways {
            self.add_move(new, old);
        }
    }

    /// The sum of one or two places, with about as many tokens, and needing about as many.
    fn add_combined_place(&mut self) {
        let parts: Vec<PlaceId> = (0..self.rng.usize(1..=2)).map(|_| self.any_place()).collect();
        let tokens = parts.iter().map(|part| self.places[part.index()].initial).sum();
        let tokens = self.mostly(tokens).saturating_sub(self.mostly(0));
        let sum = self.add_place(tokens);
        for arcs in &mut self.transitions {
            let of_parts = parts.iter().flat_map(|&part| arcs.iter().filter(move |arc| arc.place == part));
            let (take, put) = of_parts.fold((0, 0), |(take, put), arc| (take + arc.take, put + arc.put));
            let looped = if self.rng.u8(..4) == 0 { 0 } else { take.min(put) };
            arcs.push(Connection { take: take - looped, put: put - looped, ..Connection::to(sum) });
        }
    }

    /// Does the work of two transitions, or of one with a further test, or of none.
    fn add_combined_transition(&mut self) {
        let (first, second, place) = (self.any_transition(), self.any_transition(), self.any_place());
        let test = vec![Connection::arc([Read, Read, Inhibitor][self.rng.usize(..3)], place, 1)];
        let arcs = match self.rng.u8(..5) {
            0 => test,
            1 => [test, self.transitions[first].clone()].concat(),
            2 => self.transitions[first].clone(),
            _ => [&self.transitions[first][..], &self.transitions[second]].concat(),
        };
        let merged = Transition::new(arcs).unwrap();
        let without_loop = |arc: &Connection| {
            let looped = if self.rng.bool() { arc.take.min(arc.put) } else { 0 };
            Connection { take: arc.take - looped, put: arc.put - looped, ..*arc }
        };
        let arcs = merged.connections().iter().map(without_loop).collect();
        self.transitions.push(arcs);
    }

    /// A short chain that runs out, fed by the net or by tokens of its own.
    fn add_drain(&mut self) {
        let tokens = self.rng.u64(0..=2);
        let (start, end) = (self.add_place(tokens), self.add_place(0));
        self.add_move(start, end);
        let (kind, place) = [(Output, start), (Input, end), (Read, end)][self.rng.usize(..3)];
        self.attach(kind, place);
    }

    /// Two places that move their tokens to a third, which the net takes them from and may give back to.
    fn add_merge(&mut self) {
        let (merged, transition) = (self.add_place(0), self.any_transition());
        self.transitions[transition].push(Connection::arc(Input, merged, 1));
        for refilled in [self.rng.bool(), false] {
            let tokens = self.rng.u64(0..=1);
            let source = self.add_place(tokens);
            self.add_move(source, merged);
            self.transitions[transition].push(Connection::arc(Output, source, refilled.into()));
        }
    }

    fn add_stray_arc(&mut self) {
        let place = self.any_place();
        match self
            .rng
            .choice([Some(Input), Some(Output), Some(Read), Some(Inhibitor), Some(Reset), None])
            .flatten()
        {
            Some(kind) => self.attach(kind, place),
            None => {
                self.places[place.index()].capacity =
                    Some(self.mostly(self.places[place.index()].initial.max(1)))
            }
        }
    }

    /// The questions look at the first nodes, so any node must be able to come first.
    fn shuffled(mut self) -> PtNet {
        let mut order: Vec<usize> = (0..self.places.len()).collect();
        self.rng.shuffle(&mut order);
        self.rng.shuffle(&mut self.transitions);
        let moved = |arc: &Connection| Connection {
            place: order.iter().position(|&old| arc.place == old).unwrap().into(),
            ..*arc
        };
        let transitions =
            self.transitions.iter().map(|arcs| Transition::new(arcs.iter().map(moved).collect()).unwrap());
        let places = order.iter().map(|&old| self.places[old]).collect();
        PtNet { places, transitions: transitions.collect(), ..PtNet::default() }
    }
}
