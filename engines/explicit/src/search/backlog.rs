//! The states that a lossy search has yet to expand, with the ways to them. No store has these, so they are kept whole.

use std::collections::VecDeque;

use index_vec::IndexVec;

use super::frontier::Order;
use crate::Word;
use crate::store::hash;

index_vec::define_index_type! {
    struct WaypointId = u32;
}

/// The parent of the initial state, which is never freed.
const ORIGIN: WaypointId = WaypointId::from_raw_unchecked(0);

/// An expanded state, for as long as it is on the way to a waiting one.
struct Waypoint {
    hash: u64,
    parent: WaypointId,
    users: u32,
}

pub(super) struct Backlog {
    order: Order,
    /// The length of each waiting state's code, and its parent.
    waiting: VecDeque<(u32, WaypointId)>,
    words: VecDeque<Word>,
    waypoints: IndexVec<WaypointId, Waypoint>,
    free: Vec<WaypointId>,
    /// The state taken last.
    current: WaypointId,
}

impl Backlog {
    /// Any order but breadth-first is depth-first.
    pub fn new(order: Order) -> Self {
        Self {
            order,
            waiting: VecDeque::new(),
            words: VecDeque::new(),
            waypoints: index_vec::index_vec![Waypoint { hash: 0, parent: ORIGIN, users: 2 }],
            free: Vec::new(),
            current: ORIGIN,
        }
    }

    /// More than any budget, well before the numbers run out.
    pub fn bytes(&self) -> usize {
        if self.waiting.len() + self.waypoints.len() > WaypointId::MAX_INDEX / 2 {
            return usize::MAX / 8;
        }
        self.waiting.capacity() * size_of::<(u32, WaypointId)>()
            + self.words.capacity() * size_of::<Word>()
            + size_of_val(&self.waypoints.raw[..])
            + size_of_val(&self.free[..])
    }

    /// Adds a successor of the state taken last, or else the initial state.
    pub fn push(&mut self, code: &[Word]) {
        self.waypoints[self.current].users += 1;
        self.waiting.push_back((code.len() as u32, self.current));
        self.words.extend(code);
    }

    /// Overwrites `code` with the next state's. Returns false if there is none.
    pub fn take(&mut self, code: &mut Vec<Word>) -> bool {
        let is_queue = self.order == Order::Breadth;
        let next = if is_queue { self.waiting.pop_front() } else { self.waiting.pop_back() };
        let Some((length, parent)) = next else { return false };
        let start = if is_queue { 0 } else { self.words.len() - length as usize };
        code.clear();
        code.extend(self.words.drain(start..start + length as usize));

        self.release(self.current);
        let waypoint = Waypoint { hash: hash(code), parent, users: 1 };
        self.current = match self.free.pop() {
            Some(id) => {
                self.waypoints[id] = waypoint;
                id
            }
            None => self.waypoints.push(waypoint),
        };
        true
    }

    fn release(&mut self, mut id: WaypointId) {
        self.waypoints[id].users -= 1;
        while self.waypoints[id].users == 0 {
            self.free.push(id);
            id = self.waypoints[id].parent;
            self.waypoints[id].users -= 1;
        }
    }

    /// The hashes of the states after the initial one, up to the one taken last.
    pub fn path(&self) -> Vec<u64> {
        let waypoints = std::iter::successors(Some(&self.waypoints[self.current]), |waypoint| {
            Some(&self.waypoints[waypoint.parent])
        });
        let mut hashes: Vec<u64> = waypoints
            .take_while(|waypoint| waypoint.parent != ORIGIN)
            .map(|waypoint| waypoint.hash)
            .collect();
        hashes.reverse();
        hashes
    }
}
