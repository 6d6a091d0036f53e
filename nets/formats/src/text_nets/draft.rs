//! A P/T net that grows as its text is read, with the errors met on the way.

use index_vec::IndexVec;
use petrace_model::{
    Connection, HashMap, Label, Net, Place, PlaceId, Position, PtNet, Transition, TransitionId,
};

use crate::{
    Diagnostic, MOST_ERRORS, Mention, Model, Node, Reader, Recovered, Source, Span, Spelling, TOO_LARGE_HELP,
};

pub struct Draft<'s> {
    pub source: &'s Source,
    pub reader: &'s Reader,
    /// All but the net itself.
    pub model: Model,
    pub places: IndexVec<PlaceId, Place>,
    pub arcs: IndexVec<TransitionId, Vec<Connection>>,
    pub place_ids: HashMap<String, PlaceId>,
    pub transition_ids: HashMap<String, TransitionId>,
    pub errors: Vec<Diagnostic>,
}

impl<'s> Draft<'s> {
    pub fn new(source: &'s Source, reader: &'s Reader) -> Self {
        let (model, places, arcs, place_ids, transition_ids, errors) = Default::default();
        Self { source, reader, model, places, arcs, place_ids, transition_ids, errors }
    }

    /// Whether there are too many errors to go on.
    pub fn is_hopeless(&self) -> bool {
        self.errors.len() >= MOST_ERRORS
    }

    pub fn add_place(&mut self, id: &str, span: &Span) -> PlaceId {
        let place = self.places.push(Place::default());
        self.model.names.places.push(label(id, span));
        self.place_ids.insert(id.to_owned(), place);
        place
    }

    pub fn add_transition(&mut self, id: &str, span: &Span) -> TransitionId {
        let transition = self.arcs.push(Vec::new());
        self.model.names.transitions.push(label(id, span));
        self.transition_ids.insert(id.to_owned(), transition);
        transition
    }

    pub fn label_mut(&mut self, node: Node) -> &mut Label {
        match node {
            Node::Place(place) => &mut self.model.names.places[place],
            Node::Transition(transition) => &mut self.model.names.transitions[transition],
        }
    }

    pub fn mention(&mut self, node: Node, span: &Span, spelling: Spelling) {
        if self.reader.mentions {
            self.model.mentions.push(Mention { node, span: span.clone(), spelling, declares: false });
        }
    }

    pub fn finish(self) -> Recovered<Model> {
        let Self { source, mut model, places, arcs, mut errors, .. } = self;
        let mut transitions = IndexVec::with_capacity(arcs.len());
        for (arcs, Label { id, position: Position(at), .. }) in arcs.into_iter().zip(&model.names.transitions)
        {
            transitions.push(Transition::new(arcs).unwrap_or_else(|_| {
                let message = format!("the arcs of `{id}` add up to too large a weight");
                errors.push(source.error(*at..*at, message, TOO_LARGE_HELP));
                Transition::default()
            }));
        }
        model.net = Net::Pt(PtNet { places, transitions, ..PtNet::default() }).into();

        let mut mentions = std::mem::take(&mut model.mentions);
        for mention in &mut mentions {
            mention.declares = mention.spelling == Spelling::Name
                || model.label(mention.node).position == Position(mention.span.start);
        }
        mentions.sort_by_key(|mention| mention.span.start);
        errors.sort_by_key(|error| error.span().map(|span| span.start));
        Recovered { value: Model { mentions, ..model }, errors }
    }
}

fn label(id: &str, span: &Span) -> Label {
    Label { id: id.to_owned(), name: None, position: Position(span.start) }
}
