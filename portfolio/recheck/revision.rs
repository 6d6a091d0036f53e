//! One version of a net and its properties, read as far as it can be.

use std::sync::Arc;

use petrace_formats::{
    Diagnostic, Drawing, Model, Node, Properties, Reader, Site, Source, Syntax, recover_properties,
};
use petrace_model::{Label, Position};

use crate::problem::Asking;
use crate::{Input, Request};

pub(crate) struct Revision {
    net: Arc<Source>,
    property_files: Vec<Arc<Source>>,
    pub syntax: Option<Syntax>,
    pub model: Model,
    pub properties: Properties,
    /// The net's, or else the properties': against half a net, theirs would be mostly noise.
    pub errors: Vec<Diagnostic>,
}

/// All that outcomes depend on. Layout, comments and the drawing are no part of it; names are, since
/// findings are put in the user's words.
#[derive(PartialEq)]
pub(crate) struct Meaning(Model, Properties);

impl Revision {
    /// `presumed` is the syntax to go by if the text does not tell.
    pub fn read(
        reader: &Reader,
        net: Arc<Source>,
        presumed: Option<Syntax>,
        property_files: Vec<Arc<Source>>,
    ) -> Self {
        let syntax = Syntax::of(&net).or(presumed);
        let model = syntax.map_or_else(|| reader.recover(&net), |syntax| reader.recover_as(&net, syntax));
        let sources: Vec<Source> = property_files.iter().map(|file| (**file).clone()).collect();
        let properties = recover_properties(&sources, &model.value);
        let errors = if model.errors.is_empty() { properties.errors } else { model.errors };
        Self { net, property_files, syntax, model: model.value, properties: properties.value, errors }
    }

    /// The request for this revision, on the given terms.
    pub fn request(&self, terms: &Request) -> Request {
        let mut request = terms.clone();
        request.net = Input(self.net.clone());
        request.asking = Asking::Properties(self.property_files.iter().cloned().map(Input).collect());
        request
    }

    /// Each property's name, and where it is written. Revisions with one meaning list the same properties.
    pub fn sites(&self) -> impl Iterator<Item = (&str, &Site)> {
        let properties = self.model.embedded.iter().flatten().chain(&self.properties.properties);
        properties.filter_map(|property| Some((property.name.as_str(), property.site.as_ref()?)))
    }

    /// `None` for a node that the health check has added.
    pub fn label(&self, node: Node) -> Option<&Label> {
        match node {
            Node::Place(place) => self.model.names.places.get(place),
            Node::Transition(transition) => self.model.names.transitions.get(transition),
        }
    }

    pub fn meaning(&self) -> Meaning {
        let mut model = Model { drawing: Drawing::default(), mentions: Vec::new(), ..self.model.clone() };
        let mut properties = Properties { mentions: Vec::new(), ..self.properties.clone() };
        let labels = model.names.places.iter_mut().chain(&mut model.names.transitions);
        labels.for_each(|label| label.position = Position::default());
        let asked = model.embedded.iter_mut().flatten().chain(&mut properties.properties);
        asked.for_each(|property| property.site = None);
        Meaning(model, properties)
    }
}
