//! One memory budget for the whole tree of processes.

use std::time::Duration;

use nix::unistd::Pid;
use petrace_contract::Stop;

use super::Race;
use super::entrant::State;
use super::sites::Site;

/// Workers grow between two looks, so they are held a little below the budget.
const USABLE_SHARE: f64 = 0.92;
/// What freeing the memory of a killed worker may take.
const DYING_TIME_PER_GIB: Duration = Duration::from_millis(80);

impl Race<'_> {
    /// What one engine may plan to use. They cannot all have it, but most never ask.
    pub(super) fn memory_for_an_engine(&self, site: Site) -> usize {
        usize::try_from(self.memory_at(site) / 4 * 3).unwrap_or(usize::MAX)
    }

    /// Measures every process, and evicts one if they hold too much: the largest for its promise.
    pub(super) fn enforce_memory(&mut self) {
        self.memory_pools().into_iter().rev().for_each(|pool| self.enforce_memory_in(pool));
    }

    fn enforce_memory_in(&mut self, pool: Site) {
        let system = self.terms.system;
        let own = system.resident_memory(Pid::this()).filter(|_| pool == Site::Here).unwrap_or(0);
        let mut staying = Vec::new();
        let mut resident = own;
        for (&id, entrant) in self.entrants.iter().filter(|each| self.memory_pool(each.1.site) == pool) {
            let bytes = entrant.process.as_ref().map_or(0, |process| process.resident_memory(system));
            resident += bytes;
            if entrant.state != State::Out && bytes > 0 {
                staying.push((id, bytes, entrant.weight()));
            }
        }

        self.resident = resident;
        let total = own + staying.iter().map(|worker| worker.1).sum::<u64>();
        if total as f64 > self.memory_at(pool) as f64 * USABLE_SHARE {
            let largest = staying.iter().map(|worker| worker.1).max().unwrap_or(0);
            let large = staying.into_iter().filter(|worker| worker.1 >= largest / 2);
            if let Some((id, ..)) =
                large.min_by(|one, other| (one.2 / one.1 as f64).total_cmp(&(other.2 / other.1 as f64)))
            {
                self.drop_out(id, &Stop::OutOfMemory.to_string());
            }
        }
    }

    /// How long before the deadline the workers must be killed, so as to be gone by then.
    pub(super) fn dying_time(&self) -> Duration {
        DYING_TIME_PER_GIB.mul_f64(self.resident as f64 / f64::from(1 << 30))
    }
}
