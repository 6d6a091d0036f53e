//! One memory budget for the whole tree of processes.
//!
//! When it runs short, a large worker is evicted. One that had most of the memory is spent. One that was only
//! crowded out starts again when there is room for twice what it had, which can happen only a few times.

use std::time::Duration;

use itertools::Itertools;
use nix::unistd::Pid;
use petrace_contract::Stop;

use super::Race;
use super::entrant::{Entrant, EntrantId, State};
use super::sites::Site;

/// Workers grow between two looks, so they are held a little below the budget.
const USABLE_SHARE: f64 = 0.92;
/// A smaller copy is not worth evicting before the others.
const SHARE_OF_A_LARGE_SPARE: f64 = 0.02;
/// What freeing the memory of a killed worker may take.
const DYING_TIME_PER_GIB: Duration = Duration::from_millis(80);

impl Race<'_> {
    /// What one engine may plan to use. They cannot all have it, but most never ask.
    pub(super) fn memory_for_an_engine(&self, site: Site) -> usize {
        usize::try_from(self.memory_at(site) / 4 * 3).unwrap_or(usize::MAX)
    }

    /// What a spare copy may plan to use, so that one on each core would fit.
    pub(super) fn memory_for_a_copy(&self, site: Site) -> usize {
        let cores = self.core_pools().into_iter().find(|pool| pool.0 == self.core_pool(site));
        self.memory_for_an_engine(site) / cores.map_or(1, |pool| pool.1)
    }

    pub(super) fn has_room_for_a_copy(&self, site: Site) -> bool {
        let (pool, needed) = (self.memory_pool(site), self.memory_for_a_copy(site) as u64 / 4);
        self.memory_in(pool, |entrant| entrant.resident) + needed <= self.usable_memory(pool)
    }

    fn usable_memory(&self, pool: Site) -> u64 {
        (self.memory_at(pool) as f64 * USABLE_SHARE) as u64
    }

    /// Measures every process, and evicts one in each pool where they hold too much.
    pub(super) fn enforce_memory(&mut self) {
        let system = self.terms.system;
        self.own_memory = system.resident_memory(Pid::this()).unwrap_or(0);
        for entrant in self.entrants.values_mut() {
            entrant.resident = entrant.process.as_ref().map_or(0, |process| process.resident_memory(system));
        }
        for pool in self.memory_pools() {
            let staying = |entrant: &Entrant| if entrant.is_racing() { entrant.resident } else { 0 };
            if self.memory_in(pool, staying) > self.usable_memory(pool)
                && let Some(id) = self.least_deserving(pool)
            {
                self.evict(id, pool);
            }
        }
    }

    fn memory_in(&self, pool: Site, bytes: impl Fn(&Entrant) -> u64) -> u64 {
        let workers = self.entrants.values().filter(|entrant| self.memory_pool(entrant.site) == pool);
        workers.map(bytes).sum::<u64>() + if pool == Site::Here { self.own_memory } else { 0 }
    }

    /// Of the large workers, the one with the least weight for its size.
    fn least_deserving(&self, pool: Site) -> Option<EntrantId> {
        let workers = self.entrants.iter().filter(|(_, entrant)| {
            entrant.is_racing() && entrant.resident > 0 && self.memory_pool(entrant.site) == pool
        });
        let largest = workers.clone().map(|(_, entrant)| entrant.resident).max()?;
        let large_spare = (self.memory_at(pool) as f64 * SHARE_OF_A_LARGE_SPARE) as u64;
        let is_large = |it: &Entrant| it.resident >= largest / 2 || it.is_spare && it.resident >= large_spare;
        let desert = |entrant: &Entrant| entrant.weight() / entrant.resident as f64;
        let large = workers.filter(|(_, entrant)| is_large(entrant));
        large.min_by(|one, other| desert(one.1).total_cmp(&desert(other.1))).map(|(&id, _)| id)
    }

    fn evict(&mut self, id: EntrantId, pool: Site) {
        let most = self.memory_for_an_engine(pool) as u64;
        let Some(entrant) = self.entrants.get_mut(&id) else { return };
        tracing::debug!("worker {} is evicted with {} MiB", id.index(), entrant.resident >> 20);
        entrant.reserved = entrant.reserved.max(entrant.resident).saturating_mul(2);
        if entrant.reserved > most || entrant.is_spare || !entrant.derived.is_empty() {
            return self.retire(id, Some(Stop::OutOfMemory));
        }
        entrant.change_state(State::Evicted);
        entrant.process.iter().for_each(|process| process.kill());
        self.excuse(id, &Stop::OutOfMemory.to_string());
    }

    /// Lets those back in for whom there is room now.
    pub(super) fn readmit_the_evicted(&mut self) {
        let evicted =
            self.entrants.iter().filter(|(_, it)| it.state == State::Evicted && it.process.is_none());
        for (id, site, needed) in evicted.map(|(&id, it)| (id, it.site, it.reserved)).collect_vec() {
            let pool = self.memory_pool(site);
            let claimed = |entrant: &Entrant| match entrant.is_racing() {
                _ if entrant.is_spare => 0,
                true => entrant.resident.max(entrant.reserved),
                false => entrant.resident,
            };
            if self.memory_in(pool, claimed) + needed <= self.usable_memory(pool) {
                self.entrants.entry(id).and_modify(|entrant| entrant.state = State::Waiting);
            }
        }
    }

    /// How long before the deadline the workers must be killed, so as to be gone by then.
    pub(super) fn dying_time(&self) -> Duration {
        let resident = self.memory_in(Site::Here, |entrant| entrant.resident);
        DYING_TIME_PER_GIB.mul_f64(resident as f64 / f64::from(1 << 30))
    }
}
