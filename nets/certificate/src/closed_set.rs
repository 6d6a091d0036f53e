//! A list of markings that holds the initial one, and all that follow from it.

use indexmap::IndexSet;
use petrace_model::{HashMap, HashSet, Holding, Net, PlaceId, TokenGame, Tokens, Value};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::{Graph, Refusal};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClosedSet {
    /// Places, each with a colour.
    pub cells: Vec<(PlaceId, Value)>,
    /// For each marking, the positions of its marked cells in ascending order, with their tokens.
    pub markings: Vec<Vec<(usize, Tokens)>>,
}

impl ClosedSet {
    pub fn of(net: &Net, graph: &Graph) -> Self {
        let mut cells = IndexSet::<_, FxBuildHasher>::default();
        let mut position = |cell| Some(cells.insert_full(cell).0);
        let markings = graph.markings.iter().filter_map(|each| listing(net.holdings(each), &mut position));
        Self { markings: markings.collect(), cells: cells.into_iter().collect() }
    }

    /// The net's graph, if it stays within this set.
    pub(crate) fn graph(&self, net: &Net) -> Result<Graph, Refusal> {
        let positions: HashMap<_, _> = self.cells.iter().zip(0..).collect();
        let mut unvisited: HashSet<_> = self.markings.iter().cloned().collect();
        Graph::explore(net, |marking| {
            let listed = listing(net.holdings(marking), |cell| positions.get(&cell).copied());
            if listed.is_some_and(|listed| unvisited.remove(&listed)) {
                Ok(())
            } else {
                Err(Refusal::NotClosed)
            }
        })
    }
}

fn listing(
    holdings: Vec<Holding>,
    mut position: impl FnMut((PlaceId, Value)) -> Option<usize>,
) -> Option<Vec<(usize, Tokens)>> {
    let entry = |each: Holding| Some((position((each.place, each.colour))?, each.tokens));
    let mut listed: Vec<_> = holdings.into_iter().map(entry).collect::<Option<_>>()?;
    listed.sort_unstable();
    Some(listed)
}
