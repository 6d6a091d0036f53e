//! Work for the cores that nobody wants: copies of entrants whose luck depends on their seed.
//!
//! This is swarm verification (Holzmann, Joshi and Groce): many small searches that differ, where one large
//! search has failed or may fail. A copy weighs next to nothing, so it gives its core back as soon as there is
//! other work. It plans for one core's part of the memory, and is the first to go when that is short.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use petrace_config::Entry;
use petrace_contract::{Stop, Technique};
use petrace_model::QuestionId;

use super::Race;
use super::entrant::{Entrant, EntrantId};
use super::sites::Site;
use super::task::Task;

const WEIGHT_OF_A_COPY: f64 = 0.001;
/// An engine is copied no more once this many copies in a row have filled their memory almost at once.
const MOST_SETBACKS: u32 = 16;

#[derive(Default)]
pub(super) struct Spares {
    /// What engines have left open for lack of memory. These take turns.
    leftovers: VecDeque<Job>,
    setbacks: BTreeMap<&'static str, u32>,
}

#[derive(Clone)]
struct Job {
    task: Arc<Task>,
    entry: Entry,
    questions: BTreeSet<QuestionId>,
}

impl Job {
    fn of(entrant: &Entrant) -> Self {
        Self {
            task: entrant.task.clone(),
            entry: entrant.entry.clone(),
            questions: entrant.questions.clone(),
        }
    }
}

impl Race<'_> {
    /// Enters a copy for one of the pool's cores. There is none while other work may be about to arrive.
    pub(super) fn enter_a_spare(&mut self, pool: Site) -> Option<(EntrantId, Site)> {
        if self.errands > 0 || self.terms.started.elapsed() < self.terms.planner.profile.longest_turn {
            return None;
        }
        let (job, site) = self.next_leftover(pool).or_else(|| self.least_copied(pool))?;
        let mut copy = Entrant::new(job.task, job.entry, job.questions);
        (copy.is_spare, copy.emphasis) = (true, WEIGHT_OF_A_COPY);
        Some((self.admit(copy), site))
    }

    /// Where a copy could start now.
    fn site_for_a_copy(&self, pool: Site, entry: &Entry) -> Option<Site> {
        let name = entry.engine.name;
        let is_promising = self.terms.planner.profile.spares.contains(&name)
            && self.spares.setbacks.get(name).is_none_or(|&count| count < MOST_SETBACKS);
        self.site_in(pool, &entry.engine).filter(|&site| is_promising && self.has_room_for_a_copy(site))
    }

    fn next_leftover(&mut self, pool: Site) -> Option<(Job, Site)> {
        self.spares.leftovers.retain_mut(|job| {
            job.questions.retain(|&question| !self.standings[question].closed);
            !job.questions.is_empty()
        });
        let mut leftovers = self.spares.leftovers.iter().enumerate();
        let (position, site) =
            leftovers.find_map(|(at, job)| Some((at, self.site_for_a_copy(pool, &job.entry)?)))?;
        let job = self.spares.leftovers.remove(position)?;
        self.spares.leftovers.push_back(job.clone());
        Some((job, site))
    }

    /// The racing entrant with the fewest copies for its weight.
    fn least_copied(&self, pool: Site) -> Option<(Job, Site)> {
        let racing = || self.entrants.values().filter(|entrant| entrant.is_racing());
        let crowding = |entrant: &Entrant| {
            let alike = racing().filter(|it| it.is_on(&entrant.task) && it.entry.same_job(&entrant.entry));
            alike.count() as f64 / entrant.weight()
        };
        racing()
            .filter(|entrant| !entrant.is_spare && !self.subquestions.occupy(entrant))
            .filter_map(|entrant| Some((entrant, self.site_for_a_copy(pool, &entrant.entry)?)))
            .min_by(|one, other| crowding(one.0).total_cmp(&crowding(other.0)))
            .map(|(original, site)| (Job::of(original), site))
    }

    /// Learns from an entrant that is leaving in vain. Only a lack of memory may go better with another seed.
    pub(super) fn review_spares(&mut self, id: EntrantId, stop: Option<&Stop>) {
        let Some(entrant) = self.entrants.get(&id) else { return };
        let (engine, profile) = (entrant.entry.engine, &self.terms.planner.profile);
        let lacked_memory = stop == Some(&Stop::OutOfMemory);
        if entrant.is_spare {
            let was_quick = entrant.time_spent(Instant::now()) < profile.longest_turn / 4;
            let setbacks = self.spares.setbacks.entry(engine.name).or_default();
            *setbacks = match *setbacks {
                count if !lacked_memory || count >= MOST_SETBACKS => MOST_SETBACKS,
                count if was_quick => count + 1,
                _ => 0,
            };
        } else if lacked_memory && profile.spares.contains(&engine.name) && !self.subquestions.occupy(entrant)
        {
            let mut job = Job::of(entrant);
            job.questions.retain(|&question| job.task.is_exact(question));
            if engine.techniques.contains(&Technique::DecisionDiagrams) {
                // One diagram serves every question, but a search can give all its memory to one.
                return self.spares.leftovers.push_back(job);
            }
            let alone = job.questions.iter().map(|&one| Job { questions: [one].into(), ..job.clone() });
            self.spares.leftovers.extend(alone);
        }
    }
}
