//! Where workers run: on this machine, or behind one of the profile's launchers.
//!
//! A worker stays where it was started. Sites that state no cores or memory of their own draw on the race's.

use itertools::Itertools;
use petrace_config::Launcher;
use petrace_contract::Engine;

use super::Race;
use super::entrant::{EntrantId, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Site {
    Here,
    /// By its position in the profile.
    Launcher(usize),
}

impl Race<'_> {
    pub(super) fn launcher(&self, site: Site) -> Option<&Launcher> {
        let Site::Launcher(position) = site else { return None };
        self.terms.planner.profile.launchers.get(position)
    }

    fn sites(&self) -> impl Iterator<Item = Site> + use<> {
        [Site::Here].into_iter().chain((0..self.terms.planner.profile.launchers.len()).map(Site::Launcher))
    }

    /// The site whose cores this one draws on.
    pub(super) fn core_pool(&self, site: Site) -> Site {
        self.launcher(site).and_then(|launcher| launcher.cores).map_or(Site::Here, |_| site)
    }

    /// The site whose memory this one draws on.
    pub(super) fn memory_pool(&self, site: Site) -> Site {
        self.launcher(site).and_then(|launcher| launcher.memory).map_or(self.core_pool(site), |_| site)
    }

    /// Each site with cores of its own, and how many.
    pub(super) fn core_pools(&self) -> Vec<(Site, usize)> {
        let cores = |site| self.launcher(site).map_or(Some(self.terms.planner.cores), |it| it.cores);
        self.sites().filter_map(|site| Some((site, cores(site)?))).collect()
    }

    pub(super) fn memory_pools(&self) -> Vec<Site> {
        self.sites().filter(|&site| self.memory_pool(site) == site).collect()
    }

    /// The bytes for all workers of the site's pool.
    pub(super) fn memory_at(&self, site: Site) -> u64 {
        self.launcher(site).and_then(|launcher| launcher.memory).unwrap_or(self.terms.memory)
    }

    /// Where the engine may run. A launcher that has failed is used only if no other takes the engine.
    fn sites_for(&self, engine: &Engine) -> Vec<Site> {
        let takers = self.sites().filter(|&site| self.launcher(site).is_some_and(|it| it.takes(engine)));
        let takers = takers.min_set_by_key(|site| self.failed_sites.contains(site));
        if takers.is_empty() { vec![Site::Here] } else { takers }
    }

    /// The emptiest site for the engine among those that draw on the pool's cores.
    pub(super) fn site_in(&self, pool: Site, engine: &Engine) -> Option<Site> {
        if self.terms.planner.profile.launchers.is_empty() {
            return Some(Site::Here);
        }
        let workers = |&site: &Site| {
            self.entrants.values().filter(|each| each.site == site && each.process.is_some()).count()
        };
        self.sites_for(engine).into_iter().filter(|&site| self.core_pool(site) == pool).min_by_key(workers)
    }

    /// No worker came up at the entrant's site. It tries another, if one takes it.
    pub(super) fn relocate(&mut self, id: EntrantId, why: &str) {
        let Some((site, engine)) = self.entrants.get(&id).map(|each| (each.site, each.entry.engine)) else {
            return;
        };
        if self.failed_sites.insert(site) {
            self.warn(format!("cannot start a worker{}: {why}", self.whereabouts(site)));
        }
        let has_another = self.sites_for(&engine).iter().any(|site| !self.failed_sites.contains(site));
        match self.entrants.get_mut(&id) {
            Some(entrant) if has_another => entrant.change_state(State::Waiting),
            _ => self.drop_out(id, "it could not be started"),
        }
    }

    /// For messages: " through `ssh node1`", or nothing.
    pub(super) fn whereabouts(&self, site: Site) -> String {
        let launcher = self.launcher(site).filter(|launcher| !launcher.command.is_empty());
        launcher.map(|launcher| format!(" through `{}`", launcher.command.join(" "))).unwrap_or_default()
    }
}
