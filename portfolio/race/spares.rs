//! Work for the cores that nobody wants: copies of entrants whose luck depends on their seed.
//!
//! This is swarm verification (Holzmann, Joshi and Groce). A copy weighs next to nothing, so it gives its core
//! back as soon as there is other work, and it is the first to go when memory is short.

use super::Race;
use super::entrant::{Entrant, EntrantId};
use super::sites::Site;

const WEIGHT_OF_A_COPY: f64 = 0.001;

impl Race<'_> {
    /// Enters a copy for one of the pool's cores. There is none while other work may be about to arrive.
    pub(super) fn enter_a_spare(&mut self, pool: Site) -> Option<(EntrantId, Site)> {
        let profile = &self.terms.planner.profile;
        if self.errands > 0 || self.terms.started.elapsed() < profile.longest_turn {
            return None;
        }
        let racing = || self.entrants.values().filter(|entrant| entrant.is_racing());
        let may_be_copied = |entrant: &&Entrant| {
            profile.spares.contains(&entrant.entry.engine.name)
                && !entrant.is_spare
                && !self.subquestions.occupy(entrant)
                && !self.no_more_spares.contains(entrant.entry.engine.name)
        };
        let crowding = |entrant: &Entrant| {
            let alike = racing().filter(|it| it.is_on(&entrant.task) && it.entry.same_job(&entrant.entry));
            alike.count() as f64 / entrant.weight()
        };
        let candidates = racing().filter(may_be_copied);
        let (original, site) = candidates
            .filter_map(|entrant| Some((entrant, self.site_in(pool, &entrant.entry.engine)?)))
            .min_by(|one, other| crowding(one.0).total_cmp(&crowding(other.0)))?;

        let mut copy =
            Entrant::new(original.task.clone(), original.entry.clone(), original.questions.clone());
        (copy.is_spare, copy.emphasis) = (true, WEIGHT_OF_A_COPY);
        Some((self.admit(copy), site))
    }
}
