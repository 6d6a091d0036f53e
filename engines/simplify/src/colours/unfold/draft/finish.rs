//! From the draft to a P/T net.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Bindings, Session, Stop};
use petrace_model::{ClassId, Connection, Origin, Place, PlaceId, PtNet, Transition, TransitionId};

use super::{Arc, CellId, Code, Draft};

pub struct Unfolded {
    pub net: PtNet,
    /// For each coloured place, its first P/T place and the colours from there on, in ascending order.
    pub places: IndexVec<PlaceId, (PlaceId, Vec<Code>)>,
    pub bindings: IndexVec<TransitionId, Bindings>,
    pub spare_bytes: usize,
}

impl Draft<'_> {
    /// Orders the places by coloured place and colour, and the transitions by coloured transition.
    pub fn finish(mut self, session: &mut Session) -> Result<Unfolded, Stop> {
        // A place that is never marked still gets a cell, so that no group of places is empty.
        for place in self.net.layouts.indices() {
            if self.codes(place).is_empty() {
                self.cell(place, 0);
            }
        }
        let mut net = PtNet::default();
        let (mut places, mut origins) = (IndexVec::new(), IndexVec::with_capacity(self.cells.len()));
        let mut unfolded: IndexVec<CellId, _> = index_vec![PlaceId::new(0); self.cells.len()];
        for (place, colours) in self.colours.into_iter_enumerated() {
            session.work(colours.codes.len() as u64)?;
            let cells = colours.cells.into_iter().sorted_unstable().collect_vec();
            places.push((net.places.next_idx(), cells.iter().map(|&(code, _)| code).collect()));
            for (code, cell) in cells {
                unfolded[cell] = net.places.push(Place { initial: self.cells[cell].initial, capacity: None });
                let components =
                    self.net.layouts[place].components.iter().filter(|each| each.class != ClassId::DOT);
                origins.push(Origin {
                    place,
                    colour: components.map(|each| (each.class, each.position(code))).collect(),
                });
            }
        }
        net.origins = Some(origins);

        let mut bindings = IndexVec::new();
        net.transitions.reserve(self.instances.iter().map(|instances| instances.bindings.count).sum());
        for instances in self.instances {
            for arcs in instances.arcs() {
                session.work(1)?;
                let connection = |arc: &Arc| Connection {
                    take: arc.take,
                    put: arc.put,
                    ..Connection::to(unfolded[arc.cell])
                };
                net.transitions.push(Transition::new(arcs.iter().map(connection).collect())?);
            }
            bindings.push(instances.bindings);
        }
        Ok(Unfolded { net, places, bindings, spare_bytes: self.budget.saturating_sub(self.bytes) })
    }
}
