//! Parts without their names. Sharing is by structural hashing, twice over: parts that are built alike are one
//! kind, and kinds that behave alike have one interface, whose joins are worked out once.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, Tokens};

use super::census::Census;
use super::histories::classes;
use super::interface::{Interface, Port, State};
use super::product::{Product, Wiring, product};
use crate::diagram::Effect;

index_vec::define_index_type! {
    pub struct Kind = u32;
}

index_vec::define_index_type! {
    struct InterfaceId = u32;
}

/// A place's initial tokens, and what its transitions do to it. The effects name no particular place.
pub type PlacePlan = (Tokens, Vec<(Port, Effect)>);

struct Summary {
    interface: InterfaceId,
    censuses: IndexVec<State, Census>,
}

/// A state of each of two parts, and what it is in their union.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    class: State,
    pair: [State; 2],
    enclosed: usize,
}

struct Union {
    interface: InterfaceId,
    /// Sorted.
    members: Vec<Member>,
}

#[derive(Default)]
pub struct Kinds {
    limit: Tokens,
    /// The work that may still go into new interfaces.
    allowance: u64,
    summaries: IndexVec<Kind, Summary>,
    places: HashMap<PlacePlan, Kind>,
    joins: HashMap<([Kind; 2], Wiring), Kind>,
    interfaces: IndexVec<InterfaceId, Interface>,
    interface_ids: HashMap<Interface, InterfaceId>,
    unions: HashMap<([InterfaceId; 2], Wiring), Union>,
    bytes: usize,
}

impl Kinds {
    /// No place may gain more than `limit` tokens.
    pub fn new(limit: Tokens, allowance: u64) -> Self {
        Self { limit, allowance, ..Self::default() }
    }

    pub fn place(&mut self, plan: &PlacePlan) -> Kind {
        if let Some(&known) = self.places.get(plan) {
            return known;
        }
        let (interface, states) = Interface::of_place(plan.0, &plan.1, self.limit);
        let mut censuses = index_vec![Census::default(); interface.state_count()];
        for (census, (tokens, enabled)) in censuses.iter_mut().skip(1).zip(states) {
            census.add(&Census::of(tokens), enabled);
        }
        let interface = self.intern(interface);
        let kind = self.add(Summary { interface, censuses });
        self.places.insert(plan.clone(), kind);
        kind
    }

    pub fn join(&mut self, kinds: [Kind; 2], wiring: Wiring, session: &mut Session) -> Result<Kind, Stop> {
        let key = (kinds, wiring);
        if let Some(&known) = self.joins.get(&key) {
            return Ok(known);
        }
        let behaviour = (kinds.map(|kind| self.summaries[kind].interface), key.1.clone());
        if !self.unions.contains_key(&behaviour) {
            let start = session.work_done();
            let union = self.unite(behaviour.0, &behaviour.1, session)?;
            let left = self.allowance.checked_sub(session.work_done() - start);
            self.allowance =
                left.ok_or_else(|| Stop::declined("the net's parts are too large, or too varied"))?;
            self.unions.insert(behaviour.clone(), union);
        }
        let Union { interface, members } = &self.unions[&behaviour];
        let [first, second] = kinds.map(|kind| &self.summaries[kind].censuses);
        let mut censuses = index_vec![Census::default(); self.interfaces[*interface].state_count()];
        // Sums first, since it is the products of long numbers that cost.
        for alike in members.chunk_by(|one, other| (one.class, one.pair[0]) == (other.class, other.pair[0])) {
            let mut partners = Census::default();
            alike.iter().for_each(|member| partners.add(&second[member.pair[1]], member.enclosed));
            session.work(((alike.len() + 8) * partners.bytes() / 64) as u64)?;
            censuses[alike[0].class].add(&first[alike[0].pair[0]].beside(&partners), 0);
        }
        let kind = self.add(Summary { interface: *interface, censuses });
        self.joins.insert(key, kind);
        if self.bytes > session.settings.memory / 2 { Err(Stop::OutOfMemory) } else { Ok(kind) }
    }

    /// Of a kind without ports, all of whose states are therefore reachable.
    pub fn census_within_limit(&self, kind: Kind) -> Option<Census> {
        let Summary { interface, censuses } = &self.summaries[kind];
        let mut whole = Census::default();
        censuses.iter().for_each(|census| whole.add(census, 0));
        let mut arcs = censuses.indices().flat_map(|state| self.interfaces[*interface].arcs(state));
        arcs.all(|arc| arc.1 != State::OVER_LIMIT).then_some(whole)
    }

    /// How many kinds and how many interfaces there are.
    pub fn variety(&self) -> (usize, usize) {
        (self.summaries.len(), self.interfaces.len())
    }

    fn unite(
        &mut self,
        parts: [InterfaceId; 2],
        wiring: &Wiring,
        session: &mut Session,
    ) -> Result<Union, Stop> {
        let Product { interface, pairs, enclosed } =
            product(parts.map(|part| &self.interfaces[part]), wiring, session)?;
        let classes = classes(&interface, session)?;
        let member = |state| Member { class: classes[state], pair: pairs[state], enclosed: enclosed[state] };
        let members = pairs.indices().skip(1).map(member).sorted_unstable().collect_vec();
        self.bytes += size_of_val(&members[..]);
        Ok(Union { interface: self.intern(interface.quotient(&classes)), members })
    }

    fn intern(&mut self, interface: Interface) -> InterfaceId {
        *self.interface_ids.entry(interface).or_insert_with_key(|interface| {
            self.bytes += 2 * interface.bytes();
            self.interfaces.push(interface.clone())
        })
    }

    fn add(&mut self, summary: Summary) -> Kind {
        self.bytes += summary.censuses.iter().map(Census::bytes).sum::<usize>() + 4 * size_of::<Wiring>();
        self.summaries.push(summary)
    }
}
