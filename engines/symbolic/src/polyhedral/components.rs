//! Independent components. Parts of a net that share only constant places move without regard to each other,
//! so the reachability graph is the product of theirs. Components that are written alike are counted once.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use num_bigint::BigUint;
use petrace_contract::{Session, Stop};
use petrace_model::{Connection, HashMap, Measure, Place, PlaceId, PtNet};
use petrace_toolbox::automaton::strongly_connected_components;

use super::Census;
use super::subnets::Subnets;

pub struct Component {
    pub net: PtNet,
    pub copies: u32,
}

#[derive(Clone, Default)]
struct Members<'a> {
    places: Vec<PlaceId>,
    transitions: Vec<&'a [Connection]>,
}

/// A constant place is a component of its own, and so is a transition that touches no other kind.
pub fn split(net: &PtNet, session: &mut Session) -> Result<Vec<Component>, Stop> {
    session.work((net.places.len() + net.connections().count()) as u64)?;
    let living = net.transitions.iter_enumerated().filter(|each| !session.knowledge().is_dead(each.0));
    let mut transitions = living.map(|each| each.1.connections()).collect_vec();
    let mut changes: IndexVec<PlaceId, bool> = index_vec![false; net.places.len()];
    transitions.iter().copied().flatten().for_each(|arc| changes[arc.place] |= arc.changes());
    let can_pass =
        |arc: &Connection| changes[arc.place] || net.window(arc).contains(net.places[arc.place].initial);
    transitions.retain(|arcs| arcs.iter().all(can_pass));

    let ends = |arcs: &'_ [Connection]| {
        arcs.iter().filter(|arc| changes[arc.place]).map(|arc| arc.place.index()).collect_vec()
    };
    let mut neighbours = vec![Vec::new(); net.places.len()];
    for (one, other) in transitions.iter().flat_map(|arcs| ends(arcs).into_iter().tuple_windows()) {
        neighbours[one].push(other);
        neighbours[other].push(one);
    }
    let count = neighbours.len();
    let labels = strongly_connected_components(count, 0..count, |place| neighbours[place].iter().copied());
    let mut parts = vec![Members::default(); labels.iter().max().map_or(0, |&last| last as usize + 1)];
    net.places.indices().for_each(|place| parts[labels[place.index()] as usize].places.push(place));
    for arcs in transitions {
        match ends(arcs).first() {
            Some(&place) => parts[labels[place] as usize].transitions.push(arcs),
            None => parts.push(Members { places: Vec::new(), transitions: vec![arcs] }),
        }
    }

    let (subnets, mut components, mut positions) = (Subnets::of(net), Vec::new(), HashMap::default());
    for mut part in parts {
        part.transitions.sort_unstable();
        let net = subnets.on(&part.places, |place| net.places[place], part.transitions.into_iter())?;
        let places = net.places.iter().map(|&Place { initial, capacity }| (initial, capacity)).collect_vec();
        let position = *positions.entry((places, net.transitions.clone())).or_insert_with(|| {
            components.push(Component { net, copies: 0 });
            components.len() - 1
        });
        components[position].copies += 1;
    }
    let total: u32 = components.iter().map(|each| each.copies).sum();
    session.progress(format!("{total} components of {} kinds", components.len()));
    Ok(components)
}

/// The census of a net, from those of its components.
#[derive(Default)]
pub struct Product {
    factors: Vec<(Box<dyn Census>, u32)>,
}

impl Product {
    pub fn include(&mut self, census: Box<dyn Census>, copies: u32) {
        self.factors.push((census, copies));
    }
}

impl Census for Product {
    fn measure(&mut self, measure: Measure, session: &mut Session) -> Result<BigUint, Stop> {
        let mut total = BigUint::from(u8::from(matches!(measure, Measure::States | Measure::Deadlocks)));
        let mut states_so_far = BigUint::from(1u8);
        for (census, copies) in &mut self.factors {
            let own = census.measure(measure, session)?;
            match measure {
                Measure::Deadlocks if own == BigUint::ZERO => return Ok(own),
                Measure::States | Measure::Deadlocks => total *= own.pow(*copies),
                Measure::MaxTokensInPlace => total = total.max(own),
                Measure::MaxTokensPerMarking => total += own * *copies,
                Measure::Edges => {
                    let states = census.measure(Measure::States, session)?;
                    let of_other_copies = states.pow(*copies - 1);
                    total = (total * &states + &states_so_far * own * *copies) * &of_other_copies;
                    states_so_far *= states * of_other_copies;
                }
            }
            session.work(1 + total.bits() / 64)?;
        }
        Ok(total)
    }
}
