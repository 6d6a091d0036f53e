//! Sharing the cores, by least attained service.
//!
//! A free core goes to the entrant that has had the least time for its weight. Everyone's first turn is
//! short, so cheap answers come first; turns then grow with the time already spent. The others are paused
//! by a signal and lose nothing. A threaded engine competes for further cores in the same way, and pays for
//! each, so it gets those that its weight earns and all that nobody else wants.

use std::time::{Duration, Instant};

use itertools::Itertools;
use petrace_contract::{News, Settings};
use petrace_model::Question;

use super::entrant::{Entrant, EntrantId, State};
use super::sites::Site;
use super::{Message, Race};
use crate::worker::{Assignment, Frame, Process, Route};

const MOMENTUM_KEPT_EACH_TURN: f64 = 0.6;

impl Race<'_> {
    /// Ends the turns that are over, and fills the cores.
    pub(super) fn deal_turns(&mut self) {
        let now = Instant::now();
        for entrant in self.entrants.values_mut() {
            if matches!(entrant.state, State::Running { until, .. } if until <= now) {
                entrant.change_state(State::Waiting);
                entrant.momentum *= MOMENTUM_KEPT_EACH_TURN;
            }
        }
        let before = self.entrants.iter().map(|(&id, each)| (id, each.cores, each.state)).collect_vec();
        self.core_pools().into_iter().for_each(|(pool, cores)| self.fill(pool, cores, now));

        for (id, cores, state) in before {
            let Some(entrant) = self.entrants.get(&id) else { continue };
            if entrant.cores != cores {
                entrant.tell(&News::Cores(entrant.cores));
            }
            match (entrant.listener(), state, entrant.state) {
                (Some(process), _, State::Waiting) => process.pause(),
                (Some(process), State::Waiting, _) => process.resume(),
                _ => {}
            }
        }
    }

    fn fill(&mut self, pool: Site, cores: usize, now: Instant) {
        let profile = &self.terms.planner.profile;
        let limit = self.terms.deadline - self.terms.started;
        let (first_turn, longest_turn) = (profile.first_turn, profile.longest_turn_within(limit));
        let running = self.entrants.values().filter(|each| matches!(each.state, State::Running { .. }));
        let busy: usize = running.filter(|each| self.core_pool(each.site) == pool).map(|it| it.cores).sum();
        let mut free_cores = cores.saturating_sub(busy);
        while free_cores > 0
            && let Some((id, site)) = self.least_served(pool, first_turn).or_else(|| self.enter_a_spare(pool))
        {
            if let Err(error) = self.launch(id, site) {
                self.relocate(id, &error.to_string());
                continue;
            }
            let Some(entrant) = self.entrants.get_mut(&id) else { return };
            if let State::Running { until, .. } = entrant.state {
                entrant.change_state(State::Running { since: now, until });
                entrant.cores += 1;
            } else {
                let until = now + (entrant.used / 4).clamp(first_turn, longest_turn);
                entrant.state = State::Running { since: now, until };
                entrant.cores = 1;
            }
            free_cores -= 1;
        }
    }

    /// Who deserves the pool's next core, and where. One that is running already counts as if its turn were
    /// over.
    fn least_served(&self, pool: Site, first_turn: Duration) -> Option<(EntrantId, Site)> {
        let site = |entrant: &Entrant| match entrant.process {
            Some(_) => Some(entrant.site).filter(|&site| self.core_pool(site) == pool),
            None => self.site_in(pool, &entrant.entry.engine),
        };
        let service = |entrant: &Entrant| {
            let time = match entrant.state {
                State::Waiting if entrant.leads && entrant.used.is_zero() => return Some(0.0),
                State::Waiting => entrant.used,
                State::Running { until, .. } if entrant.cores < entrant.entry.engine.cores => {
                    // An outside engine cannot be told to make do with fewer.
                    if self.outside_engine(entrant.entry.engine.name).is_some() {
                        return Some(-1.0);
                    }
                    entrant.time_spent(until)
                }
                _ => return None,
            };
            Some((time + first_turn / 4).as_secs_f64() / entrant.weight())
        };
        let candidates =
            self.entrants.iter().filter_map(|(&id, each)| Some((service(each)?, (id, site(each)?))));
        candidates.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, chosen)| chosen)
    }

    /// When the first of the current turns is over.
    pub(super) fn next_change_of_turns(&self) -> Option<Instant> {
        let end = |entrant: &Entrant| match entrant.state {
            State::Running { until, .. } => Some(until),
            _ => None,
        };
        self.entrants.values().filter_map(end).min()
    }

    /// Lets newcomers in without waiting for a long turn to end.
    pub(super) fn cut_turns_short(&mut self) {
        let first_turn = self.terms.planner.profile.first_turn;
        for entrant in self.entrants.values_mut() {
            if let State::Running { since, until } = &mut entrant.state {
                *until = (*since + first_turn).min(*until);
            }
        }
    }

    /// Starts the entrant's process, unless it has one, and tells it all that is known.
    fn launch(&mut self, id: EntrantId, site: Site) -> std::io::Result<()> {
        let Some(entrant) = self.entrants.get_mut(&id).filter(|each| each.process.is_none()) else {
            return Ok(());
        };
        entrant.site = site;
        let (engine, is_spare, inbox) = (entrant.entry.engine.name, entrant.is_spare, self.inbox.clone());
        let commission = self.commission(engine);
        let route = Route { launcher: self.launcher(site), outside: commission.is_some() };
        let notify = move |event| _ = inbox.send(Message::Worker(id, event));
        let process = Process::spawn(&self.terms.worker, route, engine, notify)?;
        let memory = if is_spare { self.memory_for_a_copy(site) } else { self.memory_for_an_engine(site) };
        let Some(entrant) = self.entrants.get_mut(&id) else { return Ok(()) };
        let process = entrant.process.insert(process);
        tracing::debug!(
            "worker {} starts {} on {} questions",
            id.index(),
            entrant.entry,
            entrant.questions.len()
        );

        let task = &entrant.task;
        let settings = Settings {
            options: entrant.entry.options.clone(),
            // Entrants of one engine should not repeat each other's random choices.
            seed: self.terms.seed.wrapping_add(id.raw().into()),
            memory,
            cores: entrant.cores,
            wants_traces: self.terms.wants_traces,
            work_limit: None,
        };
        let question = |&id| Some(Question { id, query: task.queries.get(&id)?.clone() });
        let questions = entrant.questions.iter().filter_map(question).collect();
        let facts = task.subject.known().facts.clone();
        entrant.started_with = (entrant.questions.len(), facts.len());
        process.send(task.subject.frame.clone());
        process.send(Frame::of(&Assignment {
            engine: engine.to_owned(),
            settings,
            questions,
            facts,
            commission,
        }));

        for &question in &entrant.questions {
            let halves = self.standings[question]
                .claims()
                .filter_map(|(claim, _)| task.carry_from_root(question, claim));
            halves.for_each(|half| entrant.tell(&News::Narrowed(question, half)));
        }
        task.hints().into_iter().for_each(|hint| entrant.tell(&News::Hint(hint)));
        Ok(())
    }
}
