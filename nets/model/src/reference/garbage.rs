//! Which instances can still matter.
//!
//! As in Renew, an instance does not vanish because nothing refers to it. These are kept:
//! 1. the root, and every instance that can start a firing;
//! 2. every instance that a kept one refers to;
//! 3. every instance that *waits*, having a spontaneous transition with a downlink and tokens in all its input
//!    places, if a chain of references leads from it to a kept one.
//!
//! No kept instance can ever reach one of the rest. And none of the rest can be the first of them to fire: it
//! cannot now, and all that its firings depend on stays as it is.

use std::ops::ControlFlow;

use super::instance::System;
use super::synchronisation::Search;
use super::{Fault, InstanceId, ROOT, ReferenceNet};

#[derive(Default)]
pub(super) struct Collector {
    is_kept: Vec<bool>,
    pending: Vec<InstanceId>,
}

impl Collector {
    /// Overwrites `kept`, in ascending order.
    pub fn survivors(
        &mut self,
        net: &ReferenceNet,
        system: System,
        search: &mut Search,
        kept: &mut Vec<InstanceId>,
    ) -> Result<(), Fault> {
        self.is_kept.clear();
        self.is_kept.resize(system.markings.len(), false);
        self.keep(system, ROOT);
        if self.is_kept.contains(&false) {
            for id in system.ids() {
                if !self.is_kept[id.index()] && can_start(system, id, search)? {
                    self.keep(system, id);
                }
            }
            self.keep_those_that_wait(net, system);
        }
        kept.clear();
        kept.extend(system.ids().filter(|id| self.is_kept[id.index()]));
        Ok(())
    }

    /// Keeps the instance, and all that it leads to.
    fn keep(&mut self, system: System, first: InstanceId) {
        self.is_kept[first.index()] = true;
        self.pending.push(first);
        while let Some(id) = self.pending.pop() {
            for &(referent, _) in &system.instance(id).roles {
                if !std::mem::replace(&mut self.is_kept[referent.index()], true) {
                    self.pending.push(referent);
                }
            }
        }
    }

    fn keep_those_that_wait(&mut self, net: &ReferenceNet, system: System) {
        let waits =
            |id| system.instance(id).ready.iter().any(|&each| !net.transitions[each].downlinks.is_empty());
        let mut leads_to_kept = self.is_kept.clone();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for id in system.ids() {
                let leads = |other: InstanceId| leads_to_kept[other.index()] || self.is_kept[other.index()];
                if !leads(id) && system.instance(id).roles.iter().any(|each| leads(each.0)) {
                    (leads_to_kept[id.index()], has_grown) = (true, true);
                    if waits(id) {
                        self.keep(system, id);
                    }
                }
            }
        }
    }
}

fn can_start(system: System, id: InstanceId, search: &mut Search) -> Result<bool, Fault> {
    for &transition in &system.instance(id).ready {
        if search.run(system, (id, transition), &mut |_| ControlFlow::Break(()))?.is_break() {
            return Ok(true);
        }
    }
    Ok(false)
}
