//! Workflow nets, after van der Aalst: one source place, one sink place, and every node on a path between them.

use petrace_model::{PlaceId, PtNet};

use super::classes::Breach;
use super::flow::{Direction, Flow, Nodes};

/// Of more sources or sinks than this, only the first are candidates for the real one.
const MOST_CANDIDATES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workflow {
    pub source: PlaceId,
    pub sink: PlaceId,
}

/// Why a net is no workflow net.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misfit {
    pub breaches: Vec<Breach>,
    /// Whether it was probably meant as one: most of it leads from some start to some end.
    pub is_near: bool,
}

impl Flow {
    pub fn workflow(&self, net: &PtNet) -> Result<Workflow, Misfit> {
        let (starts, ends) = (self.dead_ends(Direction::Backwards), self.dead_ends(Direction::Forwards));
        let only = |place| Nodes { places: vec![place], transitions: Vec::new() };
        let strays = |starts: &Nodes, ends: &Nodes| self.off_every_path(starts, ends).count();
        // Of several, the real one leaves the fewest nodes off its paths; of such sources, it is marked.
        let candidates =
            |nodes: &Nodes| nodes.places.iter().copied().take(MOST_CANDIDATES).collect::<Vec<_>>();
        let source = candidates(&starts)
            .into_iter()
            .min_by_key(|&each| (strays(&only(each), &ends), net.places[each].initial == 0));
        let from = source.map_or_else(|| starts.clone(), only);
        let sink = candidates(&ends).into_iter().min_by_key(|&each| strays(&from, &only(each)));
        let mut astray = self.off_every_path(&from, &sink.map_or_else(|| ends.clone(), only));
        if let (Some(source), Some(sink), 0) = (source, sink, astray.count()) {
            return Ok(Workflow { source, sink });
        }

        let extra = |nodes: &Nodes, real: Option<PlaceId>| Nodes {
            places: nodes.places.iter().copied().filter(|&each| Some(each) != real).collect(),
            transitions: nodes.transitions.clone(),
        };
        let missing =
            |fault, real: Option<PlaceId>| real.is_none().then(|| Breach { fault, nodes: Nodes::default() });
        let has_ends = starts.count() > 0 && ends.count() > 0;
        for ends in [&starts, &ends] {
            astray.places.retain(|each| has_ends && ends.places.binary_search(each).is_err());
            astray.transitions.retain(|each| has_ends && ends.transitions.binary_search(each).is_err());
        }
        let breaches = [
            missing("no source place, which no arc enters", source),
            missing("no sink place, which no arc leaves", sink),
            Breach::by("extra sources, which no arc enters", extra(&starts, source)),
            Breach::by("extra sinks, which no arc leaves", extra(&ends, sink)),
            Breach::by("nodes on no path from the source to the sink", astray),
        ];
        // A node with no arc at all is a path of its own, and no sign of a workflow.
        let alone = starts.places.iter().filter(|&&each| self.consumers[each].is_empty()).count()
            + starts.transitions.iter().filter(|&&each| self.outputs[each].is_empty()).count();
        let is_near = source.or(sink).is_some()
            && 2 * (strays(&starts, &ends) + alone) < net.places.len() + net.transitions.len();
        Err(Misfit { breaches: breaches.into_iter().flatten().collect(), is_near })
    }
}
