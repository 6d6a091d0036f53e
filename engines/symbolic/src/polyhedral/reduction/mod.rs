//! Reductions that keep the set of markings exactly describable (Berthomieu, Le Botlan and Dal Zilio, "Counting
//! Petri net markings from reduction equations").
//!
//! Each rule records an [`Equation`]. A marking was reachable before the rule if and only if the equation
//! relates it to one that is reachable after. A place with an inhibitor arc, a reset arc or a capacity is
//! *rigid*, and no rule touches it.
//!
//! A transition that adds no marking is not deleted, since its edges are still to be counted. It becomes *idle*:
//! it fires no more, but keeps what it asks for. Wherever an original transition is enabled, its image is too.

mod agglomeration;
mod duplicate_places;
mod implicit_places;
mod isolated_places;
mod redundant_transitions;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, Overflow, Place, PlaceId, PtNet, Tokens, Transition, TransitionId};

use super::subnets::Subnets;

/// In the order of application. A place stands for all that has been merged into it so far.
pub enum Equation {
    /// From now on `kept` holds the tokens of both, which may be divided between them in any way.
    Agglomerated { kept: PlaceId, gone: PlaceId },
    /// `gone` holds `surplus` tokens more than `kept`.
    Duplicate { kept: PlaceId, gone: PlaceId, surplus: Tokens },
    /// `gone` holds exactly `tokens`, or if it `drains` any number up to that, whatever the others hold.
    Isolated { gone: PlaceId, tokens: Tokens, drains: bool },
    /// `gone` holds `constant` plus the weighted `terms`, and at most `bound`. Nothing has been merged into it,
    /// and no original transition is ever disabled by it alone.
    Implicit { gone: PlaceId, terms: Vec<(PlaceId, i128)>, constant: i128, bound: Option<Tokens> },
}

pub struct Reduction {
    pub equations: Vec<Equation>,
    /// The small net.
    pub net: PtNet,
    /// Its places, as the equations name them.
    pub remaining: Vec<PlaceId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Rigid,
    /// Nothing has been merged into it.
    Single,
    Merged,
    Gone,
}

struct Reducer<'a> {
    subnets: Subnets<'a>,
    places: IndexVec<PlaceId, Place>,
    status: IndexVec<PlaceId, Status>,
    /// Sorted by place. Except at a rigid place, a read arc is written as taking and putting back.
    arcs: IndexVec<TransitionId, Vec<Connection>>,
    is_idle: IndexVec<TransitionId, bool>,
    equations: Vec<Equation>,
    /// What linear programming may still cost.
    allowance: u64,
}

/// Applies a rule wherever it can at once, and tells whether it did.
type Rule = fn(&mut Reducer, &mut Session) -> Result<bool, Stop>;

const CHEAP_RULES: [(&str, Rule); 7] = [
    ("constant places", isolated_places::constants),
    ("duplicate places", duplicate_places::merge),
    ("duplicate transitions", redundant_transitions::duplicates),
    ("loops", agglomeration::loops),
    ("chains", agglomeration::chains),
    ("source-sink pairs", isolated_places::sources_with_sinks),
    ("shortcuts", redundant_transitions::shortcuts),
];
const DEAR_RULES: [(&str, Rule); 1] = [("implicit places", implicit_places::remove)];

pub fn reduce(net: &PtNet, session: &mut Session) -> Result<Reduction, Stop> {
    let mut reducer = Reducer::new(net)?;
    let size = (net.places.len() + net.connections().count()) as u64;
    let mut applied = Vec::new();
    let mut apply = |rules: &[(&'static str, Rule)]| {
        let before = applied.len();
        for (name, rule) in rules {
            session.work(1 + size / 4)?;
            applied.extend(rule(&mut reducer, session)?.then_some(*name));
        }
        Ok::<_, Stop>(applied.len() > before)
    };
    while apply(&CHEAP_RULES)? || apply(&DEAR_RULES)? {}

    let (remaining, small) = reducer.snapshot()?;
    if !applied.is_empty() && !net.transitions.is_empty() {
        let (left, rules) = (remaining.len(), applied.iter().unique().join(", "));
        let summary = format!("{left} of {} places left by {rules}", net.places.len());
        tracing::debug!("{summary}");
        session.progress(summary);
    }
    Ok(Reduction { equations: reducer.equations, net: small, remaining })
}

impl<'a> Reducer<'a> {
    fn new(net: &'a PtNet) -> Result<Self, Overflow> {
        let is_capped = |place: &Place| place.capacity.is_some() && !net.transitions.is_empty();
        let mut status: IndexVec<PlaceId, _> = net
            .places
            .iter()
            .map(|place| if is_capped(place) { Status::Rigid } else { Status::Single })
            .collect();
        for (_, arc) in net.connections().filter(|(_, arc)| arc.reset || arc.inhibit.is_some()) {
            status[arc.place] = Status::Rigid;
        }
        let plain = |arc: &Connection| match status[arc.place] {
            Status::Rigid => Ok(*arc),
            _ => needing(arc, arc.need()),
        };
        let arcs = net.transitions.iter().map(|each| each.connections().iter().map(plain).collect());
        Ok(Self {
            subnets: Subnets::of(net),
            places: net.places.clone(),
            arcs: arcs.collect::<Result<_, _>>()?,
            status,
            is_idle: index_vec![false; net.transitions.len()],
            equations: Vec::new(),
            allowance: implicit_places::ALLOWANCE,
        })
    }

    /// The places that are left, and the net on them.
    fn snapshot(&self) -> Result<(Vec<PlaceId>, PtNet), Overflow> {
        let places = self.places.indices().filter(|&place| self.status[place] != Status::Gone).collect_vec();
        let net = self.subnets.on(&places, |place| self.places[place], self.firing().map(|each| each.1))?;
        Ok((places, net))
    }

    fn firing(&self) -> impl Iterator<Item = (TransitionId, &[Connection])> {
        self.arcs.iter_enumerated().filter(|each| !self.is_idle[each.0]).map(|(id, arcs)| (id, &arcs[..]))
    }

    /// Whether a rule may touch the place.
    fn is_pliable(&self, place: PlaceId) -> bool {
        matches!(self.status[place], Status::Single | Status::Merged)
    }

    fn record(&mut self, equation: Equation) {
        match equation {
            Equation::Agglomerated { kept, gone } | Equation::Duplicate { kept, gone, .. } => {
                (self.status[kept], self.status[gone]) = (Status::Merged, Status::Gone);
            }
            Equation::Isolated { gone, .. } | Equation::Implicit { gone, .. } => {
                self.status[gone] = Status::Gone
            }
        }
        self.equations.push(equation);
    }

    fn drop_arcs_to_gone_places(&mut self) {
        self.arcs.iter_mut().for_each(|arcs| arcs.retain(|arc| self.status[arc.place] != Status::Gone));
    }

    /// Moves each arc to the place that has taken the tokens of its own.
    fn redirect_arcs(&mut self, heir: impl Fn(PlaceId) -> PlaceId) -> Result<(), Overflow> {
        for arcs in self.arcs.iter_mut().filter(|arcs| arcs.iter().any(|arc| heir(arc.place) != arc.place)) {
            let moved = arcs.iter().map(|arc| Connection { place: heir(arc.place), ..*arc });
            *arcs = Transition::new(moved.collect())?.connections().to_vec();
        }
        Ok(())
    }
}

/// The arc with the same effect that takes `need` tokens, which is no fewer than it took.
fn needing(arc: &Connection, need: Tokens) -> Result<Connection, Overflow> {
    let put = arc.put.checked_add(need - arc.take).ok_or(Overflow)?;
    Ok(Connection { take: need, put, ..Connection::to(arc.place) })
}
