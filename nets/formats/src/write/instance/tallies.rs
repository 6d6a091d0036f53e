//! Places that hold a weighted sum of others, since the contest's formulas have no arithmetic.
//!
//! A transition takes from a tally the weighted sum of what it takes from the places summed, which hold at
//! least that. So a tally never disables anything, and the net keeps its runs.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use petrace_model::{Connection, HashMap, Place, PlaceId, PtNet, Tokens, Transition, TransitionId};

/// Places with their weights, and a constant.
pub type Total = (Vec<(PlaceId, Tokens)>, Tokens);

pub struct Tallies {
    /// Of input and output arcs alone.
    net: PtNet,
    arcs_by_place: IndexVec<PlaceId, Vec<(TransitionId, Connection)>>,
    places: HashMap<Total, PlaceId>,
    new_arcs: BTreeMap<TransitionId, Vec<Connection>>,
}

impl Tallies {
    pub fn new(net: PtNet) -> Self {
        let mut arcs_by_place: IndexVec<PlaceId, Vec<_>> = net.places.iter().map(|_| Vec::new()).collect();
        net.connections().for_each(|(transition, &arc)| arcs_by_place[arc.place].push((transition, arc)));
        Self { net, arcs_by_place, places: HashMap::default(), new_arcs: BTreeMap::new() }
    }

    /// The place that always holds the total; `None` if a number overflows.
    pub fn place_for(&mut self, total: Total) -> Option<PlaceId> {
        if let Some(&known) = self.places.get(&total) {
            return Some(known);
        }
        let (tally, mut initial) = (self.net.places.next_idx(), total.1);
        let mut arcs = BTreeMap::new();
        for &(place, weight) in &total.0 {
            let add = |sum: Tokens, tokens: Tokens| sum.checked_add(tokens.checked_mul(weight)?);
            initial = add(initial, self.net.places[place].initial)?;
            for &(transition, arc) in &self.arcs_by_place[place] {
                let sum = arcs.entry(transition).or_insert(Connection::to(tally));
                (sum.take, sum.put) = (add(sum.take, arc.take)?, add(sum.put, arc.put)?);
            }
        }
        arcs.into_iter().for_each(|(transition, arc)| self.new_arcs.entry(transition).or_default().push(arc));
        self.places.insert(total, tally);
        // A tally is in no unit, and seldom safe.
        (self.net.units, self.net.origins) = (None, None);
        Some(self.net.places.push(Place { initial, capacity: None }))
    }

    pub fn finish(mut self) -> Option<PtNet> {
        for (id, mut arcs) in self.new_arcs {
            arcs.extend(self.net.transitions[id].connections());
            self.net.transitions[id] = Transition::new(arcs).ok()?;
        }
        Some(self.net)
    }
}
