//! The P/T net that linear arguments speak of.
//!
//! A P/T net is its own. A symmetric net gives a transition for every binding that its firing rule allows, and
//! a place for every colour that is marked at first or touched by one of those. Nothing is left out or merged.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{
    Coefficient, ColouredNet, Condition, Connection, Firing, FiringError, HashMap, Net, NetFeature, Overflow,
    Place, PlaceId, PtNet, Sum, TokenGame, Tokens, Transfer, Transition, TransitionId, Value,
};

use crate::Refusal;

/// The most bindings that are tried, and the most arcs that are made.
const MOST_UNFOLDED: usize = 2_000_000;
const TOO_LARGE: Refusal = Refusal::Beyond("the net's full unfolding is too large");
const NOT_LINEAR: Refusal = Refusal::Beyond("linear arguments are for P/T nets and symmetric nets");

#[derive(Default)]
pub struct Ground {
    pub net: PtNet,
    /// The user's place and colour for each place here.
    pub(crate) cells: IndexVec<PlaceId, (PlaceId, Value)>,
    /// The user's transition and binding for each transition here.
    pub(crate) firings: IndexVec<TransitionId, Firing>,
    /// What each of the user's nodes became.
    places_of: IndexVec<PlaceId, Vec<PlaceId>>,
    transitions_of: IndexVec<TransitionId, Vec<TransitionId>>,
}

impl Ground {
    pub fn of(net: &Net) -> Result<Self, Refusal> {
        let mut ground = match (net.as_pt(), net.as_coloured()) {
            (Some(plain), _) => Self {
                net: plain.clone(),
                cells: plain.places.indices().map(|place| (place, Value::DOT)).collect(),
                firings: plain.transitions.indices().map(Firing::from).collect(),
                ..Self::default()
            },
            (_, Some(coloured)) if !net.has(NetFeature::Data) => Self::unfold(coloured)?,
            _ => return Err(NOT_LINEAR),
        };
        ground.places_of = index_vec![Vec::new(); net.place_count()];
        for (place, cell) in ground.cells.iter_enumerated() {
            ground.places_of[cell.0].push(place);
        }
        ground.transitions_of = index_vec![Vec::new(); net.transition_count()];
        for (transition, firing) in ground.firings.iter_enumerated() {
            ground.transitions_of[firing.transition].push(transition);
        }
        Ok(ground)
    }

    fn unfold(net: &ColouredNet) -> Result<Self, Refusal> {
        let bindings = net.transitions.iter().map(|transition| {
            transition.variables.iter().map(|each| net.sort_size(&each.sort)).fold(1, u128::saturating_mul)
        });
        if bindings.fold(0, u128::saturating_add) > MOST_UNFOLDED as u128 {
            return Err(TOO_LARGE);
        }
        let (mut ground, mut known, mut arc_count) = (Self::default(), HashMap::default(), 0);
        let mut place_for = |ground: &mut Self, cell: (PlaceId, Value), initial| {
            *known.entry(cell).or_insert_with_key(|cell| {
                ground.cells.push(cell.clone());
                ground.net.places.push(Place { initial, capacity: None })
            })
        };
        for holding in net.holdings(&net.initial_marking()) {
            place_for(&mut ground, (holding.place, holding.colour), holding.tokens);
        }
        for (transition, each) in net.transitions.iter_enumerated() {
            let values = each.variables.iter().map(|variable| net.colours(&variable.sort).collect_vec());
            for binding in values.multi_cartesian_product() {
                let firing = Firing { transition, binding: binding.into() };
                let transfers = match net.transfers(&firing) {
                    Ok(transfers) => transfers,
                    Err(FiringError::Disabled(_)) => continue,
                    Err(_) => return Err(Refusal::Beyond("a binding cannot be evaluated")),
                };
                let mut arcs = Vec::new();
                for Transfer { place, colour, window, effect, .. } in transfers {
                    let put = Tokens::try_from(i128::from(window.least) + effect).map_err(|_| Overflow)?;
                    let place = place_for(&mut ground, (place, colour), 0);
                    arcs.push(Connection { take: window.least, put, ..Connection::to(place) });
                }
                arc_count += arcs.len();
                if arc_count > MOST_UNFOLDED {
                    return Err(TOO_LARGE);
                }
                ground.net.transitions.push(Transition::new(arcs)?);
                ground.firings.push(firing);
            }
        }
        Ok(ground)
    }

    /// A condition on the user's net, as one on this net.
    pub fn condition(&self, condition: &Condition) -> Result<Condition, Refusal> {
        condition.try_map_atoms(&mut |atom| match atom {
            Condition::AtMost(sum, _) if !sum.observers.is_empty() => Err(NOT_LINEAR),
            Condition::AtMost(sum, limit) => {
                let named = sum.places.iter().map(|term| term.0).chain(sum.colours.iter().map(|term| term.0));
                let terms = named.unique().flat_map(|place| &self.places_of[place]).map(|&place| {
                    let (whole, colour) = &self.cells[place];
                    Coefficient::try_from(sum.weight(*whole, colour)).map(|factor| (place, factor))
                });
                let terms: Vec<_> = terms.try_collect().map_err(|_| Overflow)?;
                Ok(Condition::at_most(Sum::new(terms)?, *limit))
            }
            Condition::Fireable(any_of) => {
                Ok(Condition::fireable(any_of.iter().flat_map(|&each| &self.transitions_of[each]).copied()))
            }
            other => Ok(other.clone()),
        })
    }
}
