//! Small P/T nets in several styles, since arcs thrown at random mostly give nets that are dead or unbounded.

use fastrand::Rng;
use petrace_model::{ArcKind, Connection, NetFeature, Place, PlaceId, PtNet, Transition};

use crate::Reference;

/// A net with at most `most_states` markings, and its graph. Few of them are trivial.
pub fn bounded_net(rng: &mut Rng, features: &[NetFeature], most_states: usize) -> (PtNet, Reference) {
    loop {
        let net = net(rng, features);
        match Reference::explore(&net, most_states) {
            Some(graph) if graph.markings.len() > 5 || rng.u8(..16) == 0 => return (net, graph),
            _ => {}
        }
    }
}

/// A net that may be unbounded, and may have any of the given features.
pub fn net(rng: &mut Rng, features: &[NetFeature]) -> PtNet {
    let mut draft = Draft { rng, places: Vec::new(), transitions: Vec::new() };
    match draft.rng.u8(..4) {
        0 => draft.scattered(),
        1 => draft.conservative(),
        _ => draft.processes(),
    }
    draft.add_oddities();
    if draft.rng.bool() {
        features.iter().for_each(|&feature| draft.add(feature));
    }
    let Draft { rng, places, mut transitions } = draft;
    rng.shuffle(&mut transitions);
    let transitions = transitions.into_iter().map(|arcs| Transition::new(arcs).expect("small weights"));
    PtNet { places: places.into(), transitions: transitions.collect(), ..PtNet::default() }
}

struct Draft<'a> {
    rng: &'a mut Rng,
    places: Vec<Place>,
    transitions: Vec<Vec<Connection>>,
}

impl Draft<'_> {
    fn add_place(&mut self, initial: u64) -> PlaceId {
        self.places.push(Place { initial, capacity: None });
        PlaceId::new(self.places.len() - 1)
    }

    fn add_places(&mut self, count: usize) {
        for _ in 0..count {
            let initial = [0, 0, 1, 1, 2, 3][self.rng.usize(..6)];
            self.add_place(initial);
        }
    }

    fn any_place(&mut self) -> PlaceId {
        PlaceId::new(self.rng.usize(..self.places.len()))
    }

    fn arc(&mut self, kind: ArcKind) -> Connection {
        let weight = [1, 1, 1, 1, 2, 3][self.rng.usize(..6)];
        Connection::arc(kind, self.any_place(), weight)
    }

    fn attach(&mut self, arc: Connection) {
        if !self.transitions.is_empty() {
            let transition = self.rng.usize(..self.transitions.len());
            self.transitions[transition].push(arc);
        }
    }

    /// Anything goes: source and sink transitions, isolated places, no transition at all.
    fn scattered(&mut self) {
        let places = self.rng.usize(1..=6);
        self.add_places(places);
        for _ in 0..self.rng.usize(0..=7) {
            let (inputs, outputs) = ([0, 1, 1, 1, 1, 2, 2, 2][self.rng.usize(..8)], self.rng.usize(0..=2));
            let kinds = [vec![ArcKind::Input; inputs], vec![ArcKind::Output; outputs]].concat();
            let arcs = kinds.into_iter().map(|kind| self.arc(kind)).collect();
            self.transitions.push(arcs);
        }
    }

    /// Each transition puts back as many tokens as it takes.
    fn conservative(&mut self) {
        let places = self.rng.usize(2..=7);
        self.add_places(places);
        for _ in 0..self.rng.usize(2..=9) {
            let mut arcs = Vec::new();
            for _ in 0..self.rng.usize(1..=2) {
                let input = self.arc(ArcKind::Input);
                arcs.extend([input, Connection::arc(ArcKind::Output, self.any_place(), input.take)]);
            }
            self.transitions.push(arcs);
        }
    }

    /// Sequential processes, as chains or cycles with choices, that synchronise and pass messages.
    fn processes(&mut self) {
        let step = |from, to| {
            vec![Connection::arc(ArcKind::Input, from, 1), Connection::arc(ArcKind::Output, to, 1)]
        };
        let safe = self.rng.bool();
        for _ in 0..self.rng.usize(1..=4) {
            let tokens = if safe { 1 } else { self.rng.u64(1..=2) };
            let mut states = vec![self.add_place(tokens)];
            states.extend((0..self.rng.usize(1..=4)).map(|_| self.add_place(0)).collect::<Vec<_>>());
            let mut steps: Vec<_> = states.windows(2).map(|pair| step(pair[0], pair[1])).collect();
            if self.rng.u8(..5) > 0 {
                steps.push(step(states[states.len() - 1], states[0]));
            }
            for _ in 0..self.rng.usize(0..=2) {
                steps.push(step(
                    states[self.rng.usize(..states.len())],
                    states[self.rng.usize(..states.len())],
                ));
            }
            let earlier = self.transitions.len();
            for arcs in steps {
                if earlier > 0 && self.rng.u8(..5) == 0 {
                    self.transitions[self.rng.usize(..earlier)].extend(arcs);
                } else {
                    self.transitions.push(arcs);
                }
            }
        }
        for _ in 0..self.rng.usize(0..=2) {
            let tokens = self.rng.u64(0..=1);
            let channel = self.add_place(tokens);
            self.attach(Connection::arc(ArcKind::Input, channel, 1));
            self.attach(Connection::arc(ArcKind::Output, channel, 1));
        }
    }

    /// Self-loops and duplicate transitions.
    fn add_oddities(&mut self) {
        if self.rng.u8(..3) == 0 {
            let input = self.arc(ArcKind::Input);
            self.attach(Connection { put: input.take, ..input });
        }
        if self.rng.u8(..8) == 0 {
            self.transitions.extend(self.transitions.first().cloned());
        }
    }

    fn add(&mut self, feature: NetFeature) {
        for _ in 0..self.rng.usize(0..=2) {
            let kind = match feature {
                NetFeature::ReadArcs => ArcKind::Read,
                NetFeature::InhibitorArcs => ArcKind::Inhibitor,
                NetFeature::ResetArcs => ArcKind::Reset,
                NetFeature::Capacities => {
                    let place = self.any_place().index();
                    self.places[place].capacity =
                        Some((self.places[place].initial + self.rng.u64(0..=2)).max(1));
                    continue;
                }
                NetFeature::Colours | NetFeature::Data | NetFeature::References => return,
            };
            let arc = self.arc(kind);
            self.attach(arc);
        }
    }
}
