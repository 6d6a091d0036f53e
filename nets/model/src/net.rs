//! A net of any kind.

use serde::{Deserialize, Serialize};

use crate::reference::ReferenceMarking;
use crate::{
    ColouredMarking, ColouredNet, Condition, Firing, FiringError, Holding, Marking, PlaceId, PtNet, Query,
    ReferenceNet, Rejection, Replayed, Sort, Sum, TokenGame, Transfer, TransitionId, Value, Witness,
    evidence,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Net {
    Pt(PtNet),
    Coloured(ColouredNet),
    Reference(ReferenceNet),
}

/// What a net may have beyond weighted arcs. Each technique declares those that it is sound for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NetFeature {
    Colours,
    ReadArcs,
    InhibitorArcs,
    ResetArcs,
    Capacities,
    /// Of a coloured net: anything that a symmetric net cannot say, such as functions, lists, inhibitors,
    /// priorities and run-time errors.
    Data,
    /// Tokens may be instances of nets, and transitions synchronise.
    References,
}

impl NetFeature {
    pub const ALL: [Self; 7] = [
        Self::Colours,
        Self::ReadArcs,
        Self::InhibitorArcs,
        Self::ResetArcs,
        Self::Capacities,
        Self::Data,
        Self::References,
    ];
    pub const ALL_BUT_REFERENCES: &[Self] =
        &[Self::Colours, Self::ReadArcs, Self::InhibitorArcs, Self::ResetArcs, Self::Capacities, Self::Data];
    /// Everything that a P/T net can have.
    pub const EVERY_ARC: &[Self] = &[Self::ReadArcs, Self::InhibitorArcs, Self::ResetArcs, Self::Capacities];
}

impl Net {
    pub fn as_pt(&self) -> Option<&PtNet> {
        match self {
            Self::Pt(net) => Some(net),
            Self::Coloured(_) | Self::Reference(_) => None,
        }
    }

    pub fn as_coloured(&self) -> Option<&ColouredNet> {
        match self {
            Self::Pt(_) | Self::Reference(_) => None,
            Self::Coloured(net) => Some(net),
        }
    }

    /// The coloured net, if it has [`NetFeature::Data`].
    pub fn with_data(&self) -> Option<&ColouredNet> {
        self.as_coloured().filter(|net| net.data.is_some())
    }

    pub fn as_reference(&self) -> Option<&ReferenceNet> {
        match self {
            Self::Pt(_) | Self::Coloured(_) => None,
            Self::Reference(net) => Some(net),
        }
    }

    pub fn place_count(&self) -> usize {
        match self {
            Self::Pt(net) => net.places.len(),
            Self::Coloured(net) => net.places.len(),
            Self::Reference(net) => net.places.len(),
        }
    }

    pub fn transition_count(&self) -> usize {
        match self {
            Self::Pt(net) => net.transitions.len(),
            Self::Coloured(net) => net.transitions.len(),
            Self::Reference(net) => net.transitions.len(),
        }
    }

    pub fn has(&self, feature: NetFeature) -> bool {
        match self {
            Self::Pt(net) => net.has(feature),
            Self::Coloured(net) => {
                feature == NetFeature::Colours || feature == NetFeature::Data && net.data.is_some()
            }
            Self::Reference(_) => feature == NetFeature::References,
        }
    }

    /// Replays `witness` from the initial marking, and finds what it shows about `query`.
    pub fn replay(&self, query: &Query, witness: &Witness) -> Result<Replayed, Rejection> {
        match self {
            Self::Pt(net) => evidence::replay(net, query, witness),
            Self::Coloured(net) => evidence::replay(net, query, witness),
            Self::Reference(net) => evidence::replay(net, query, witness),
        }
    }

    /// Whether the transition has firings of its own. One with an uplink only ever takes part in another's.
    pub fn can_start(&self, marking: &NetMarking, transition: TransitionId) -> bool {
        self.as_reference().is_none_or(|net| net.transitions[transition].uplink.is_none())
            && self.is_enabled(marking, transition)
    }

    /// Each variable of the firing with its value, in the user's words.
    pub fn show_binding(&self, firing: &Firing) -> Vec<(String, String)> {
        if let Self::Reference(net) = self {
            return net.participants(firing).into_iter().take(1).flat_map(|first| first.binding).collect();
        }
        let Self::Coloured(net) = self else { return Vec::new() };
        let variables = net.transitions.get(firing.transition).into_iter().flat_map(|each| &each.variables);
        let values = variables.zip(&firing.binding);
        values.map(|(variable, value)| (variable.name.clone(), net.show(&variable.sort, value))).collect()
    }

    /// A colour of the place in the user's words; `None` where the place has plain tokens.
    pub fn show_colour(&self, place: PlaceId, colour: &Value) -> Option<String> {
        if let Self::Reference(net) = self {
            return net.locate(colour).token;
        }
        let net = self.as_coloured()?;
        let sort = &net.places.get(place)?.sort;
        (*sort != Sort::DOT).then(|| net.show(sort, colour))
    }

    /// The colour of the place that the user writes as these words: `fork[3]`, or `link[a, b]`.
    pub fn find_colour(&self, place: PlaceId, words: &[&str]) -> Option<Value> {
        let net = self.as_coloured()?;
        net.find_colour(&net.places.get(place)?.sort, words)
    }
}

/// A marking of a net of any kind. The parts for the other kinds are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NetMarking {
    plain: Marking,
    coloured: ColouredMarking,
    reference: ReferenceMarking,
}

impl NetMarking {
    pub fn coloured(&self) -> &ColouredMarking {
        &self.coloured
    }
}

/// Evaluates `$body` on the net of its own kind, and on that kind's part of the marking.
macro_rules! on_either_kind {
    ($net:ident = $any:expr, $marking:ident => $body:expr) => {
        match $any {
            Net::Pt($net) => {
                let NetMarking { plain: $marking, .. } = $marking;
                $body
            }
            Net::Coloured($net) => {
                let NetMarking { coloured: $marking, .. } = $marking;
                $body
            }
            Net::Reference($net) => {
                let NetMarking { reference: $marking, .. } = $marking;
                $body
            }
        }
    };
}

/// For those who step through a net of any kind, and can spare a branch for each call.
impl TokenGame for Net {
    type Marking = NetMarking;

    fn transition_count(&self) -> usize {
        Self::transition_count(self)
    }

    fn initial_marking(&self) -> NetMarking {
        NetMarking {
            plain: self.as_pt().map(PtNet::initial_marking).unwrap_or_default(),
            coloured: self.as_coloured().map(ColouredNet::initial_marking).unwrap_or_default(),
            reference: self.as_reference().map(ReferenceNet::initial_marking).unwrap_or_default(),
        }
    }

    fn is_enabled(&self, marking: &NetMarking, transition: TransitionId) -> bool {
        on_either_kind!(net = self, marking => net.is_enabled(marking, transition))
    }

    fn firings(&self, marking: &NetMarking, transition: TransitionId, most: usize) -> Vec<Firing> {
        on_either_kind!(net = self, marking => net.firings(marking, transition, most))
    }

    fn fire(&self, marking: &mut NetMarking, firing: &Firing) -> Result<(), FiringError> {
        on_either_kind!(net = self, marking => net.fire(marking, firing))
    }

    fn value(&self, marking: &NetMarking, sum: &Sum) -> i128 {
        on_either_kind!(net = self, marking => net.value(marking, sum))
    }

    fn holdings(&self, marking: &NetMarking) -> Vec<Holding> {
        on_either_kind!(net = self, marking => net.holdings(marking))
    }

    fn is_monotone(&self) -> bool {
        match self {
            Self::Pt(net) => net.is_monotone(),
            Self::Coloured(net) => net.is_monotone(),
            Self::Reference(net) => net.is_monotone(),
        }
    }

    fn transfers_tell_all(&self) -> bool {
        self.as_reference().is_none() && self.as_coloured().is_none_or(ColouredNet::transfers_tell_all)
    }

    fn fired(&self, firing: &Firing) -> Vec<TransitionId> {
        self.as_reference().map_or_else(|| vec![firing.transition], |net| net.fired(firing))
    }

    fn is_deadlock(&self, marking: &NetMarking) -> bool {
        on_either_kind!(net = self, marking => net.is_deadlock(marking))
    }

    fn can_evaluate(&self, marking: &NetMarking, condition: &Condition) -> bool {
        on_either_kind!(net = self, marking => net.can_evaluate(marking, condition))
    }

    fn transfers(&self, firing: &Firing) -> Result<Vec<Transfer>, FiringError> {
        match self {
            Self::Pt(net) => net.transfers(firing),
            Self::Coloured(net) => net.transfers(firing),
            Self::Reference(net) => net.transfers(firing),
        }
    }

    fn extrapolate(&self, from: &NetMarking, to: &NetMarking, times: u64) -> Result<NetMarking, Rejection> {
        let mut further = NetMarking::default();
        match self {
            Self::Pt(net) => further.plain = net.extrapolate(&from.plain, &to.plain, times)?,
            Self::Coloured(net) => further.coloured = net.extrapolate(&from.coloured, &to.coloured, times)?,
            Self::Reference(_) => return Err(Rejection::TooLong),
        }
        Ok(further)
    }
}
