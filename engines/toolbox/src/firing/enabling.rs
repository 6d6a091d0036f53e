//! Incremental enabling by watched guards, after the watched literals of SAT solvers.
//!
//! A disabled transition waits on one violated guard, and is looked at again only when that guard's place
//! changes. Waiting transitions drift to places that seldom change, so a place that thousands of transitions
//! share costs little.

use index_vec::{IndexVec, index_vec};
use petrace_model::{Marking, PlaceId, Tokens, TransitionId};

use super::{CompiledNet, Guard, Monitor};

const DISABLED: u32 = u32::MAX;
/// Finding an enabled transition's guard on a place costs about this many steps down that place's guards.
const SEARCH_COST: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Enabling {
    pub enabled: Vec<TransitionId>,
    /// Where each transition stands in `enabled`.
    position: IndexVec<TransitionId, u32>,
    /// The guards waited on. Each place uses the start of its span in [`CompiledNet::guards_on`].
    waiting: Vec<Guard>,
    waiting_count: IndexVec<PlaceId, u32>,
}

impl Enabling {
    pub fn new(net: &CompiledNet) -> Self {
        let mut enabling = Self {
            enabled: Vec::new(),
            position: index_vec![DISABLED; net.transition_count()],
            waiting: net.guards_on.items().to_vec(),
            waiting_count: index_vec![0; net.place_count()],
        };
        for transition in net.transitions() {
            enabling.examine(net, &net.initial, transition);
        }
        enabling
    }

    #[inline]
    pub fn is_enabled(&self, transition: TransitionId) -> bool {
        self.position[transition] != DISABLED
    }

    /// Catches up with one place of `marking`, which held `before`.
    #[inline]
    pub fn update(
        &mut self,
        net: &CompiledNet,
        marking: &Marking,
        (place, before): (PlaceId, Tokens),
        monitor: &mut Monitor,
    ) {
        let (now, calm) = (marking[place], net.calm[place]);
        if (now > before && before < calm.least) || (now < before && before > calm.most) {
            self.wake(net, marking, place, monitor);
        }
        if (now < before && now < calm.least) || (now > before && now > calm.most) {
            self.block(net, place, now, monitor);
        }
    }

    #[inline]
    fn wake(&mut self, net: &CompiledNet, marking: &Marking, place: PlaceId, monitor: &mut Monitor) {
        let start = net.guards_on.span(place).start;
        let count = std::mem::take(&mut self.waiting_count[place]) as usize;
        for slot in start..start + count {
            let guard = self.waiting[slot];
            if !guard.is_met(marking) {
                self.wait(net, guard);
            } else if self.examine(net, marking, guard.transition) {
                monitor.enabling_changed(guard.transition, 1);
            }
        }
    }

    #[inline]
    fn block(&mut self, net: &CompiledNet, place: PlaceId, tokens: Tokens, monitor: &mut Monitor) {
        let guards = &net.guards_on[place];
        if guards.len() <= SEARCH_COST * (self.enabled.len() + 1) {
            for guard in guards {
                if self.is_enabled(guard.transition) && !guard.window.contains(tokens) {
                    self.disable(net, *guard, monitor);
                }
            }
        } else {
            for position in (0..self.enabled.len()).rev() {
                let on_place = net.guards[self.enabled[position]].iter().rfind(|guard| guard.place == place);
                if let Some(guard) = on_place.filter(|guard| !guard.window.contains(tokens)) {
                    self.disable(net, *guard, monitor);
                }
            }
        }
    }

    /// Enables a transition that waits on nothing, or else makes it wait. Returns whether it is enabled.
    #[inline]
    fn examine(&mut self, net: &CompiledNet, marking: &Marking, transition: TransitionId) -> bool {
        let violated = net.guards[transition].iter().find(|guard| !guard.is_met(marking));
        if let Some(&guard) = violated {
            self.wait(net, guard);
        } else {
            self.position[transition] = self.enabled.len() as u32;
            self.enabled.push(transition);
        }
        violated.is_none()
    }

    #[inline]
    fn disable(&mut self, net: &CompiledNet, violated: Guard, monitor: &mut Monitor) {
        let position = std::mem::replace(&mut self.position[violated.transition], DISABLED);
        self.enabled.swap_remove(position as usize);
        if let Some(&moved) = self.enabled.get(position as usize) {
            self.position[moved] = position;
        }
        self.wait(net, violated);
        monitor.enabling_changed(violated.transition, -1);
    }

    #[inline]
    fn wait(&mut self, net: &CompiledNet, violated: Guard) {
        let count = &mut self.waiting_count[violated.place];
        self.waiting[net.guards_on.span(violated.place).start + *count as usize] = violated;
        *count += 1;
    }
}
