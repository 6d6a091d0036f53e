//! Reference nets, after Kummer, as Renew runs them: tokens may be instances of nets, and transitions fire
//! together through channels.
//!
//! Places and transitions are numbered across all templates. A marking lists its instances in a canonical order
//! (see [`canonical`]), and a firing speaks of them by their positions in it. So markings that differ only in the
//! identity of instances are equal, and a cycle closes up to that identity.

mod canonical;
mod effects;
mod expression;
mod garbage;
mod inscriptions;
mod instance;
mod sight;
mod stepper;
mod synchronisation;
mod token;
mod token_game;
mod unification;
mod words;

use std::sync::Arc;

pub use effects::Effects;
pub use expression::{Expression, Operator};
use index_vec::IndexVec;
pub use instance::{Held, Instance, MarkingId, Shelf};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
pub use sight::{Sight, depends_on_enabling};
pub use stepper::Stepper;
pub use synchronisation::{Joint, Occurrence};
pub use token::{Compound, Shape, Token, Type};
pub use token_game::ReferenceMarking;
pub use words::{Located, Participant};

use crate::{ArcKind, PlaceId, TemplateId, Tokens, TransitionId, VariableId};

index_vec::define_index_type! {
    /// An instance, by its position in one marking.
    pub struct InstanceId = u32;
    DEBUG_FORMAT = "i{}";
}

index_vec::define_index_type! {
    /// The name of a channel.
    pub struct ChannelId = u32;
    DEBUG_FORMAT = "channel{}";
}

/// The instance that is there from the start. It keeps its position, and is never dropped.
pub const ROOT: InstanceId = InstanceId::from_raw_unchecked(0);
pub const ROOT_TEMPLATE: TemplateId = TemplateId::from_raw_unchecked(0);
/// No system may have more, so that an instance's template and serial number fit in one id.
pub const MOST_TEMPLATES: usize = 1 << 12;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReferenceNet {
    /// The first is the root's.
    pub templates: IndexVec<TemplateId, Template>,
    pub places: IndexVec<PlaceId, Place>,
    pub transitions: IndexVec<TransitionId, Transition>,
    pub channels: IndexVec<ChannelId, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    pub name: String,
    transitions: Vec<TransitionId>,
    /// A new instance has no tokens during the firing that creates it, and its initial ones afterwards.
    blank: Arc<Instance>,
    initial: Arc<Instance>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub template: TemplateId,
    /// Each token once, with a count above zero. None refers to an instance.
    pub initial: Vec<(Token, Tokens)>,
}

/// One with an uplink fires only when it is called. One without is *spontaneous*.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transition {
    pub template: TemplateId,
    pub variables: IndexVec<VariableId, Variable>,
    pub arcs: Vec<InscribedArc>,
    pub uplink: Option<Link>,
    /// Each with the instance that it calls.
    pub downlinks: Vec<(Expression, Link)>,
    pub creations: Vec<(VariableId, TemplateId)>,
    /// The two sides are unified. A guard is an equation with `true`.
    pub equations: Vec<(Expression, Expression)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub declared: Option<Type>,
}

/// Unlike in a P/T net, a token that a firing takes cannot also serve its tests. Tests may share one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InscribedArc {
    pub kind: ArcKind,
    pub place: PlaceId,
    pub token: Expression,
    /// Above zero.
    pub weight: Tokens,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub channel: ChannelId,
    pub arguments: Vec<Expression>,
}

/// Why it cannot be said what a marking enables, or what follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// This transition is called by a chain of synchronisations that shows no sign of ending.
    Endless(TransitionId),
    TooMuchWork,
    /// A token, a count, or the number of instances.
    TooLarge,
    /// Java would spell out an identity that the marking does not have.
    TextOfAnObject,
}

impl ReferenceNet {
    /// There is at least one template, and at most [`MOST_TEMPLATES`]. No arc leaves its template.
    pub fn new(
        names: IndexVec<TemplateId, String>,
        places: IndexVec<PlaceId, Place>,
        transitions: IndexVec<TransitionId, Transition>,
        channels: IndexVec<ChannelId, String>,
    ) -> Self {
        let mut own_places = places.indices().into_group_map_by(|&place| places[place].template);
        let mut own_transitions = transitions.indices().into_group_map_by(|&each| transitions[each].template);
        let template = |(id, name): (TemplateId, String)| {
            let own = own_transitions.remove(&id).unwrap_or_default();
            let tokens = own_places.remove(&id).into_iter().flatten().flat_map(|place| {
                places[place].initial.iter().cloned().map(move |(token, count)| Held { place, token, count })
            });
            let instance = |tokens| {
                Arc::new(Instance::new(id, tokens, own.iter().map(|&each| (each, &transitions[each]))))
            };
            let (blank, initial) = (instance(Box::default()), instance(tokens.sorted().collect()));
            Template { name, blank, initial, transitions: own }
        };
        let templates = names.into_iter_enumerated().map(template).collect();
        Self { templates, places, transitions, channels }
    }

    pub fn arcs(&self) -> impl Iterator<Item = (TransitionId, &InscribedArc)> {
        self.transitions.iter_enumerated().flat_map(|(id, each)| each.arcs.iter().map(move |arc| (id, arc)))
    }

    /// The places of the root, with what they hold at first.
    pub fn initial_tokens(&self) -> impl Iterator<Item = &Held> {
        self.templates[ROOT_TEMPLATE].initial.tokens.iter()
    }

    /// What the place of a new instance holds.
    pub fn initial_count(&self, place: PlaceId) -> u128 {
        self.places[place].initial.iter().map(|each| u128::from(each.1)).sum()
    }
}

impl Transition {
    /// With no arc and no inscription.
    pub fn of(template: TemplateId) -> Self {
        let (variables, arcs, uplink, downlinks, creations, equations) = Default::default();
        Self { template, variables, arcs, uplink, downlinks, creations, equations }
    }

    /// Its input and test arcs.
    pub fn needs(&self) -> impl Iterator<Item = &InscribedArc> {
        self.arcs.iter().filter(|arc| matches!(arc.kind, ArcKind::Input | ArcKind::Read))
    }
}
