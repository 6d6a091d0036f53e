//! Writing a small net down by names.

use std::collections::BTreeMap;

use petrace_model::{
    ArcKind, Condition, Connection, Label, Names, Place, PlaceId, PtNet, Sum, Tokens, Transition,
    TransitionId,
};

#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub net: PtNet,
    pub names: Names,
    places: BTreeMap<String, PlaceId>,
}

impl Sketch {
    /// The place of this name, made empty if it is new.
    pub fn place(&mut self, name: &str) -> PlaceId {
        *self.places.entry(name.to_owned()).or_insert_with(|| {
            self.names.places.push(Label { id: name.to_owned(), ..Label::default() });
            self.net.places.push(Place::default())
        })
    }

    pub fn mark(&mut self, name: &str, tokens: Tokens) -> PlaceId {
        let place = self.place(name);
        self.net.places[place].initial = tokens;
        place
    }

    /// That the place holds at least so many tokens.
    pub fn holds(&mut self, name: &str, tokens: i128) -> Condition {
        Condition::at_least(Sum::of([self.place(name)]), tokens)
    }

    /// Adds a transition written as `"a b*2 c?1 d?-3 e! -> f"`: inputs, one with a weight, a read arc, an
    /// inhibitor arc, a reset arc, and an output.
    pub fn transition(&mut self, name: &str, arcs: &str) -> TransitionId {
        let (inputs, outputs) = arcs.split_once("->").expect("an arrow");
        let mut connections = Vec::new();
        for (side, plain) in [(inputs, ArcKind::Input), (outputs, ArcKind::Output)] {
            for word in side.split_whitespace() {
                let marks =
                    [("?-", ArcKind::Inhibitor), ("?", ArcKind::Read), ("!", ArcKind::Reset), ("*", plain)];
                let marked = marks.into_iter().find_map(|(mark, kind)| Some((word.split_once(mark)?, kind)));
                let ((place, weight), kind) = marked.unwrap_or(((word, ""), plain));
                let weight = if weight.is_empty() { 1 } else { weight.parse().expect("a weight") };
                connections.push(Connection::arc(kind, self.place(place), weight));
            }
        }
        self.names.transitions.push(Label { id: name.to_owned(), ..Label::default() });
        self.net.transitions.push(Transition::new(connections).expect("small weights"))
    }

    /// A whole net: its marked places, and its transitions by name.
    pub fn of(marked: &[(&str, Tokens)], transitions: &[(&str, &str)]) -> Self {
        let mut sketch = Self::default();
        marked.iter().for_each(|&(name, tokens)| _ = sketch.mark(name, tokens));
        transitions.iter().for_each(|&(name, arcs)| _ = sketch.transition(name, arcs));
        sketch
    }
}

impl From<PtNet> for Sketch {
    /// Names the nodes `p0`, `p1`, ... and `t0`, `t1`, ...
    fn from(net: PtNet) -> Self {
        let label = |id: String| Label { id, ..Label::default() };
        let places: BTreeMap<String, PlaceId> =
            net.places.indices().map(|place| (format!("{place:?}"), place)).collect();
        let names = Names {
            places: net.places.indices().map(|place| label(format!("{place:?}"))).collect(),
            transitions: net
                .transitions
                .indices()
                .map(|transition| label(format!("{transition:?}")))
                .collect(),
        };
        Self { net, names, places }
    }
}
