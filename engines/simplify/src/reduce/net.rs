//! The net while it is being reduced: cheap to edit, and aware of which places deserve another look.
//!
//! Places keep their ids, and so does a transition until it is replaced. Every run of this net, with each
//! transition written out as its recipe, is a run of the parent that leaves the same tokens in the observed
//! places and no fewer in the others. So an upper bound, once known, stays true.

use std::collections::VecDeque;

use index_vec::IndexVec;
use petrace_contract::{Knowledge, Recipe, RecipeId};
use petrace_model::{Connection, PlaceId, PtNet, Tokens, TransitionId, Window};

pub const ANY_COUNT: Window = Window { least: 0, most: Tokens::MAX };
const ARCS_ALWAYS_TO_SPARE: usize = 1 << 20;
const ARCS_TO_SPARE_FOR_EACH: usize = 16;

/// The changes of a place's count that may help to meet some condition.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Interest {
    pub more: bool,
    pub fewer: bool,
}

impl Interest {
    pub const BOTH: Self = Self { more: true, fewer: true };

    /// Of the condition that the count lies in this window.
    pub fn of(window: Window) -> Self {
        Self { more: window.least > 0, fewer: window.most < Tokens::MAX }
    }

    pub fn or(self, other: Self) -> Self {
        Self { more: self.more || other.more, fewer: self.fewer || other.fewer }
    }

    pub fn any(self) -> bool {
        self.more || self.fewer
    }
}

#[derive(Clone)]
pub struct PlaceState {
    /// The counts that it may ever hold.
    pub range: Window,
    /// What the questions look for here.
    pub observed: Interest,
    /// How many transitions need tokens here.
    pub testers: isize,
    /// How many transitions may add tokens.
    pub producers: isize,
    /// How many transitions have an inhibitor or a reset arc here.
    irregular: isize,
    /// Transitions, each with the position of its arc here. Some may have gone, or have dropped the arc.
    touching: Vec<(TransitionId, usize)>,
    removed: bool,
    queued: bool,
}

#[derive(Clone)]
struct TransitionState {
    /// Sorted by place. An arc that has been dropped stays as a connection that does nothing.
    arcs: Vec<Connection>,
    recipe: RecipeId,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Present,
    /// Removed because it is never enabled.
    Dead,
    /// Removed because the questions do not need it.
    Spare,
}

/// A transition, and its arcs with one place.
pub type Link = (TransitionId, Connection);

#[derive(Clone)]
pub struct WorkingNet {
    /// The parent without its transitions, and with this net's initial tokens.
    pub frame: PtNet,
    pub places: IndexVec<PlaceId, PlaceState>,
    transitions: IndexVec<TransitionId, TransitionState>,
    pub place_count: usize,
    pub transition_count: usize,
    pub arc_count: usize,
    /// How many more arcs new transitions may have between them, before only narrow ones are made.
    pub arcs_to_spare: usize,
    pub has_dead_transition: bool,
    pub deadlock_free: bool,
    pub unit_safe: bool,
    pub recipes: IndexVec<RecipeId, Recipe>,
    pub prefix: Vec<(RecipeId, u64)>,
    queue: VecDeque<PlaceId>,
}

fn is_present(arc: &&Connection) -> bool {
    arc.take | arc.put | arc.read != 0 || arc.reset || arc.inhibit.is_some()
}

impl WorkingNet {
    pub fn new(parent: &PtNet, knowledge: &Knowledge) -> Self {
        let state = |place| {
            let most = knowledge.bound(place).into_iter().chain(parent.places[place].capacity).min();
            PlaceState {
                range: Window { least: 0, most: most.unwrap_or(Tokens::MAX) },
                observed: Interest::default(),
                testers: 0,
                producers: 0,
                irregular: 0,
                touching: Vec::new(),
                removed: false,
                queued: false,
            }
        };
        let mut net = Self {
            frame: PtNet {
                places: parent.places.clone(),
                transitions: IndexVec::new(),
                units: parent.units.clone(),
                origins: parent.origins.clone(),
            },
            places: parent.places.indices().map(state).collect(),
            transitions: IndexVec::new(),
            place_count: parent.places.len(),
            transition_count: 0,
            arc_count: 0,
            arcs_to_spare: ARCS_ALWAYS_TO_SPARE + ARCS_TO_SPARE_FOR_EACH * parent.connections().count(),
            has_dead_transition: false,
            deadlock_free: knowledge.deadlock_free,
            unit_safe: knowledge.unit_safe,
            recipes: IndexVec::new(),
            prefix: Vec::new(),
            queue: VecDeque::new(),
        };
        for (id, transition) in parent.transitions.iter_enumerated() {
            net.add_transition(transition.connections().to_vec(), Recipe::Fire(id));
            if knowledge.is_dead(id) {
                net.remove_transition(id, Fate::Dead);
            }
        }
        net
    }

    pub fn size(&self) -> usize {
        self.place_count + self.transition_count + self.arc_count
    }

    pub fn place_ids(&self) -> impl Iterator<Item = PlaceId> {
        self.places.indices().filter(|&place| !self.places[place].removed)
    }

    pub fn transition_ids(&self) -> impl Iterator<Item = TransitionId> {
        self.transitions.indices().filter(|&transition| self.fate(transition) == Fate::Present)
    }

    /// A table with an entry for every place that there ever was.
    pub fn for_places<T: Clone>(&self, entry: T) -> IndexVec<PlaceId, T> {
        index_vec::index_vec![entry; self.places.len()]
    }

    /// A table with an entry for every transition that there has been so far.
    pub fn for_transitions<T: Clone>(&self, entry: T) -> IndexVec<TransitionId, T> {
        index_vec::index_vec![entry; self.transitions.len()]
    }

    pub fn fate(&self, transition: TransitionId) -> Fate {
        self.transitions[transition].fate
    }

    pub fn recipe(&self, transition: TransitionId) -> RecipeId {
        self.transitions[transition].recipe
    }

    pub fn initial(&self, place: PlaceId) -> Tokens {
        self.frame.places[place].initial
    }

    pub fn window(&self, arc: &Connection) -> Window {
        self.frame.window(arc)
    }

    pub fn arcs(&self, transition: TransitionId) -> impl Iterator<Item = &Connection> + Clone {
        self.transitions[transition].arcs.iter().filter(is_present)
    }

    pub fn arc(&self, transition: TransitionId, place: PlaceId) -> Option<&Connection> {
        let arcs = &self.transitions[transition].arcs;
        arcs.get(arcs.binary_search_by_key(&place, |arc| arc.place).ok()?).filter(is_present)
    }

    /// The places on which it depends whether the transition is enabled, and how.
    pub fn guard(&self, transition: TransitionId) -> impl Iterator<Item = (PlaceId, Window)> {
        self.arcs(transition).map(|arc| (arc.place, self.window(arc))).filter(|test| test.1 != ANY_COUNT)
    }

    pub fn links(&self, place: PlaceId) -> impl Iterator<Item = (TransitionId, &Connection)> {
        self.places[place].touching.iter().filter_map(|&(transition, position)| {
            Some((transition, self.transitions[transition].arcs.get(position).filter(is_present)?))
        })
    }

    /// Whether the place has no capacity, inhibitor arc or reset arc.
    pub fn is_plain(&self, place: PlaceId) -> bool {
        self.places[place].irregular == 0 && self.frame.places[place].capacity.is_none()
    }

    /// Whether more tokens here never disable a transition, nor spoil what a question looks for.
    pub fn tolerates_more(&self, place: PlaceId) -> bool {
        self.is_plain(place) && !self.places[place].observed.fewer
    }

    /// Whether the place is plain, and no question looks at it.
    pub fn is_hidden(&self, place: PlaceId) -> bool {
        self.is_plain(place) && !self.places[place].observed.any()
    }

    /// The arcs are sorted by place.
    fn add_transition(&mut self, arcs: Vec<Connection>, recipe: Recipe) {
        let transition = self.transitions.next_idx();
        self.arcs_to_spare = self.arcs_to_spare.saturating_sub(arcs.len());
        for (position, arc) in arcs.iter().enumerate().filter(|each| is_present(&each.1)) {
            self.places[arc.place].touching.push((transition, position));
            self.account(arc, 1);
        }
        let recipe = self.recipes.push(recipe);
        self.transitions.push(TransitionState { arcs, recipe, fate: Fate::Present });
        self.transition_count += 1;
    }

    pub fn remove_transition(&mut self, transition: TransitionId, fate: Fate) {
        if self.fate(transition) == Fate::Present {
            let arcs = std::mem::take(&mut self.transitions[transition].arcs);
            arcs.iter().filter(is_present).for_each(|arc| self.account(arc, -1));
            self.transitions[transition].fate = fate;
            self.transition_count -= 1;
            self.has_dead_transition |= fate == Fate::Dead;
        }
    }

    pub fn replace_transitions(
        &mut self,
        old: impl IntoIterator<Item = TransitionId>,
        new: Vec<(Vec<Connection>, Recipe)>,
    ) {
        old.into_iter().for_each(|transition| self.remove_transition(transition, Fate::Spare));
        new.into_iter().for_each(|(arcs, recipe)| self.add_transition(arcs, recipe));
    }

    /// Removes each transition that is `doomed`, in order, and returns how many those were.
    pub fn remove_transitions(
        &mut self,
        mut doomed: impl FnMut(&Self, TransitionId) -> bool,
        fate: Fate,
    ) -> usize {
        let doomed: Vec<_> = self.transition_ids().filter(|&transition| doomed(self, transition)).collect();
        doomed.iter().for_each(|&transition| self.remove_transition(transition, fate));
        doomed.len()
    }

    /// Moves the initial marking on by firing a transition with plain places; or not, if a count overflows.
    pub fn fire_initially(&mut self, transition: TransitionId, times: u64) -> bool {
        let moved = |arc: &Connection| {
            let tokens =
                arc.effect().checked_mul(times.into())?.checked_add(self.initial(arc.place).into())?;
            Some((arc.place, Tokens::try_from(tokens).ok()?))
        };
        let Some(counts) = self.arcs(transition).map(moved).collect::<Option<Vec<_>>>() else { return false };
        for (place, tokens) in counts {
            self.frame.places[place].initial = tokens;
            self.enqueue(place);
        }
        self.prefix.push((self.recipe(transition), times));
        true
    }

    pub fn set_recipe(&mut self, transition: TransitionId, recipe: Recipe) {
        self.transitions[transition].recipe = self.recipes.push(recipe);
    }

    /// Changes the transition's arcs with a place that it touches.
    pub fn set_arc(&mut self, transition: TransitionId, arc: Connection) {
        let arcs = &mut self.transitions[transition].arcs;
        if let Ok(position) = arcs.binary_search_by_key(&arc.place, |old| old.place) {
            let old = std::mem::replace(&mut arcs[position], arc);
            for (arc, change) in [(&old, -1), (&arc, 1)].into_iter().filter(|each| is_present(&each.0)) {
                self.account(arc, change);
            }
        }
    }

    /// Removes the place with all its arcs.
    pub fn remove_place(&mut self, place: PlaceId) {
        for (transition, _) in std::mem::take(&mut self.places[place].touching) {
            self.set_arc(transition, Connection::to(place));
        }
        self.places[place].removed = true;
        self.place_count -= 1;
    }

    fn account(&mut self, arc: &Connection, change: isize) {
        let state = &mut self.places[arc.place];
        state.testers += change * isize::from(arc.need() > 0);
        state.producers += change * isize::from(arc.may_raise());
        state.irregular += change * isize::from(arc.reset || arc.inhibit.is_some());
        self.arc_count = self.arc_count.saturating_add_signed(change);
        self.enqueue(arc.place);
    }

    pub fn enqueue(&mut self, place: PlaceId) {
        if !std::mem::replace(&mut self.places[place].queued, true) {
            self.queue.push_back(place);
        }
    }

    /// The next place whose surroundings have changed. Its links are put into `links`.
    pub fn dequeue(&mut self, links: &mut Vec<Link>) -> Option<PlaceId> {
        loop {
            let place = self.queue.pop_front()?;
            self.places[place].queued = false;
            if !self.places[place].removed {
                links.clear();
                self.places[place].touching.retain(|&(transition, position)| {
                    let arc = self.transitions[transition].arcs.get(position).filter(is_present);
                    links.extend(arc.map(|arc| (transition, *arc)));
                    arc.is_some()
                });
                return Some(place);
            }
        }
    }
}
