//! Place/transition nets with weights, capacities, and read, inhibitor and reset arcs.
//!
//! All arcs between one transition and one place are merged into a [`Connection`]. Whatever their kinds,
//! they come down to a [`Window`] of token counts that enable the transition, and a new count after it
//! fires. A technique written against those two supports every kind of arc.

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::token_game::extrapolate_count;
use crate::{
    ClassId, Firing, FiringError, Holding, NetFeature, Overflow, PlaceId, Rejection, Sum, TokenGame,
    Transfer, TransitionId, Units, Value,
};

pub type Tokens = u64;
pub type Marking = IndexVec<PlaceId, Tokens>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PtNet {
    pub places: IndexVec<PlaceId, Place>,
    pub transitions: IndexVec<TransitionId, Transition>,
    pub units: Option<Units>,
    /// For the unfolding of a coloured net, where each place came from.
    pub origins: Option<IndexVec<PlaceId, Origin>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// At most the capacity.
    pub initial: Tokens,
    /// A transition is disabled if firing it would leave more tokens than this.
    pub capacity: Option<Tokens>,
}

/// The coloured place and the colour that an unfolded place stands for: a hint for variable orders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub place: PlaceId,
    /// Each component of the colour: its class, and its position in that class.
    pub colour: Box<[(ClassId, u64)]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Transition {
    /// Sorted by place, one for each place.
    connections: Vec<Connection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArcKind {
    Input,
    Output,
    /// Needs its weight in tokens, and takes none.
    Read,
    /// Needs fewer tokens than its weight.
    Inhibitor,
    /// Empties the place, after inputs are taken and before outputs are put. Its weight is ignored.
    Reset,
}

/// All the arcs between a transition and one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Connection {
    pub place: PlaceId,
    pub take: Tokens,
    pub put: Tokens,
    pub read: Tokens,
    pub inhibit: Option<Tokens>,
    pub reset: bool,
}

/// The token counts `least..=most`; empty if `least > most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub least: Tokens,
    /// `Tokens::MAX` where there is no upper limit.
    pub most: Tokens,
}

impl Window {
    pub const EMPTY: Self = Self { least: 1, most: 0 };

    #[inline]
    pub fn contains(self, tokens: Tokens) -> bool {
        self.least <= tokens && tokens <= self.most
    }

    pub fn is_empty(self) -> bool {
        self.least > self.most
    }
}

impl Connection {
    /// No arc yet.
    pub fn to(place: PlaceId) -> Self {
        Self { place, take: 0, put: 0, read: 0, inhibit: None, reset: false }
    }

    /// A single arc.
    pub fn arc(kind: ArcKind, place: PlaceId, weight: Tokens) -> Self {
        let none = Self::to(place);
        match kind {
            ArcKind::Input => Self { take: weight, ..none },
            ArcKind::Output => Self { put: weight, ..none },
            ArcKind::Read => Self { read: weight, ..none },
            ArcKind::Inhibitor => Self { inhibit: Some(weight), ..none },
            ArcKind::Reset => Self { reset: true, ..none },
        }
    }

    /// The single arcs that it is made of, with their weights.
    pub fn arcs(&self) -> impl Iterator<Item = (ArcKind, Tokens)> + use<> {
        let positive = |weight: Tokens| (weight > 0).then_some(weight);
        let kinds = [
            (ArcKind::Input, positive(self.take)),
            (ArcKind::Output, positive(self.put)),
            (ArcKind::Read, positive(self.read)),
            (ArcKind::Inhibitor, self.inhibit),
            (ArcKind::Reset, self.reset.then_some(1)),
        ];
        kinds.into_iter().filter_map(|(kind, weight)| Some((kind, weight?)))
    }

    /// Parallel input and output arcs add up; of parallel tests, the strictest counts.
    fn merged(self, other: Self) -> Result<Self, Overflow> {
        Ok(Self {
            place: self.place,
            take: self.take.checked_add(other.take).ok_or(Overflow)?,
            put: self.put.checked_add(other.put).ok_or(Overflow)?,
            read: self.read.max(other.read),
            inhibit: self.inhibit.into_iter().chain(other.inhibit).min(),
            reset: self.reset || other.reset,
        })
    }

    /// The fewest tokens with which the transition can fire.
    #[inline]
    pub fn need(&self) -> Tokens {
        self.take.max(self.read)
    }

    /// The change in the place's count. With a reset arc it is only the largest possible change.
    #[inline]
    pub fn effect(&self) -> i128 {
        i128::from(self.put) - i128::from(self.take)
    }

    #[inline]
    pub fn may_raise(&self) -> bool {
        self.effect() > 0
    }

    #[inline]
    pub fn may_lower(&self) -> bool {
        self.reset || self.effect() < 0
    }

    /// Whether firing may change the place's count.
    #[inline]
    pub fn changes(&self) -> bool {
        self.reset || self.take != self.put
    }

    /// The count after firing from `tokens`, which lies in the window; `None` if it overflows.
    #[inline]
    pub fn after(&self, tokens: Tokens) -> Option<Tokens> {
        let kept = if self.reset { 0 } else { tokens.checked_sub(self.take)? };
        kept.checked_add(self.put)
    }
}

impl Transition {
    /// Merges arcs given in any order, and drops those that do nothing.
    pub fn new(mut arcs: Vec<Connection>) -> Result<Self, Overflow> {
        arcs.retain(|arc| *arc != Connection::to(arc.place));
        arcs.sort_unstable_by_key(|arc| arc.place);
        let mut outcome = Ok(());
        arcs.dedup_by(|arc, kept| {
            let parallel = arc.place == kept.place;
            if parallel {
                outcome = outcome.and(kept.merged(*arc).map(|merged| *kept = merged));
            }
            parallel
        });
        outcome.map(|()| Self { connections: arcs })
    }

    /// One for each place that the transition touches, sorted by place.
    #[inline]
    pub fn connections(&self) -> &[Connection] {
        &self.connections
    }

    pub fn connection(&self, place: PlaceId) -> Option<&Connection> {
        let position = self.connections.binary_search_by_key(&place, |connection| connection.place).ok()?;
        self.connections.get(position)
    }
}

impl PtNet {
    /// The counts of the connection's place that let its transition fire, capacity included.
    #[inline]
    pub fn window(&self, connection: &Connection) -> Window {
        let mut most = match connection.inhibit {
            Some(0) => return Window::EMPTY,
            Some(threshold) => threshold - 1,
            None => Tokens::MAX,
        };
        if let Some(capacity) = self.places[connection.place].capacity {
            let Some(room) = capacity.checked_sub(connection.put) else { return Window::EMPTY };
            if !connection.reset {
                most = most.min(room.saturating_add(connection.take));
            }
        }
        Window { least: connection.need(), most }
    }

    pub fn connections(&self) -> impl Iterator<Item = (TransitionId, &Connection)> {
        self.transitions
            .iter_enumerated()
            .flat_map(|(id, transition)| transition.connections.iter().map(move |each| (id, each)))
    }

    /// For each place, the transitions that touch it, in ascending order.
    pub fn connections_by_place(&self) -> IndexVec<PlaceId, Vec<(TransitionId, &Connection)>> {
        let mut by_place = index_vec::index_vec![Vec::new(); self.places.len()];
        for (transition, connection) in self.connections() {
            by_place[connection.place].push((transition, connection));
        }
        by_place
    }

    pub fn has(&self, feature: NetFeature) -> bool {
        let any = |test: fn(&Connection) -> bool| self.connections().any(|(_, each)| test(each));
        match feature {
            NetFeature::Colours | NetFeature::Data | NetFeature::References => false,
            NetFeature::ReadArcs => any(|connection| connection.read > 0),
            NetFeature::InhibitorArcs => any(|connection| connection.inhibit.is_some()),
            NetFeature::ResetArcs => any(|connection| connection.reset),
            NetFeature::Capacities => self.places.iter().any(|place| place.capacity.is_some()),
        }
    }

    /// Fires `transition`. After an error the marking is unspecified.
    pub fn fire_transition(
        &self,
        marking: &mut Marking,
        transition: TransitionId,
    ) -> Result<(), FiringError> {
        for connection in self.transition(transition)?.connections() {
            let tokens = &mut marking[connection.place];
            if !self.window(connection).contains(*tokens) {
                return Err(FiringError::Disabled(transition));
            }
            *tokens = connection.after(*tokens).ok_or(Overflow)?;
        }
        Ok(())
    }

    fn transition(&self, id: TransitionId) -> Result<&Transition, FiringError> {
        self.transitions.get(id).ok_or(FiringError::Malformed(id))
    }
}

impl TokenGame for PtNet {
    type Marking = Marking;

    fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    fn initial_marking(&self) -> Marking {
        self.places.iter().map(|place| place.initial).collect()
    }

    fn is_enabled(&self, marking: &Marking, transition: TransitionId) -> bool {
        let connections = self.transitions[transition].connections();
        connections.iter().all(|connection| self.window(connection).contains(marking[connection.place]))
    }

    fn firings(&self, marking: &Marking, transition: TransitionId, most: usize) -> Vec<Firing> {
        if most > 0 && self.is_enabled(marking, transition) { vec![transition.into()] } else { Vec::new() }
    }

    fn fire(&self, marking: &mut Marking, firing: &Firing) -> Result<(), FiringError> {
        self.fire_transition(marking, firing.transition)
    }

    fn value(&self, marking: &Marking, sum: &Sum) -> i128 {
        sum.places.iter().map(|&(place, factor)| i128::from(factor) * i128::from(marking[place])).sum()
    }

    fn holdings(&self, marking: &Marking) -> Vec<Holding> {
        let marked = marking.iter_enumerated().filter(|&(_, &tokens)| tokens > 0);
        marked.map(|(place, &tokens)| Holding { place, colour: Value::DOT, tokens }).collect()
    }

    fn is_monotone(&self) -> bool {
        ![NetFeature::InhibitorArcs, NetFeature::ResetArcs, NetFeature::Capacities]
            .into_iter()
            .any(|feature| self.has(feature))
    }

    fn transfers(&self, firing: &Firing) -> Result<Vec<Transfer>, FiringError> {
        let transfer = |connection: &Connection| Transfer {
            place: connection.place,
            colour: Value::DOT,
            window: self.window(connection),
            resets: connection.reset,
            effect: if connection.reset { connection.put.into() } else { connection.effect() },
        };
        Ok(self.transition(firing.transition)?.connections().iter().map(transfer).collect())
    }

    fn extrapolate(&self, from: &Marking, to: &Marking, times: u64) -> Result<Marking, Rejection> {
        from.iter().zip(to).map(|(&from, &to)| extrapolate_count(from, to, times)).collect()
    }
}
