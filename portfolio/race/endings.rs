//! How an entrant leaves the race: it finishes, gives up, crashes, falls silent, or is lost.

use std::time::{Duration, Instant};

use itertools::Itertools;
use petrace_contract::{Role, Stop};

use super::entrant::{EntrantId, State};
use super::{Bulletin, Race};
use crate::worker::{Ending, Exit};

impl Race<'_> {
    pub(super) fn receive_ending(&mut self, id: EntrantId, ending: Ending) {
        let Some(entrant) = self.entrants.get(&id) else { return };
        let engine = entrant.entry.engine;
        tracing::debug!(
            "worker {} ends {} after {:.0?}: {ending:?}",
            id.index(),
            engine.name,
            entrant.time_spent(Instant::now())
        );
        match ending {
            Ending::Panicked(panic) => self.disqualify(id, engine.name, &panic),
            _ if !entrant.is_racing() => {}
            Ending::Failed(how) => {
                self.warn(format!("the outside engine {} failed: {how}", engine.name));
                self.retire(id, Some(Stop::declined("it failed")));
            }
            Ending::Returned(Ok(()) | Err(Stop::AllClosed)) if engine.role == Role::Simplifier => {
                self.rest(id)
            }
            Ending::Returned(Ok(()) | Err(Stop::AllClosed)) => self.retire(id, None),
            Ending::Returned(Err(stop)) => self.retire(id, Some(stop)),
        }
    }

    pub(super) fn receive_exit(&mut self, id: EntrantId, exit: Exit) {
        let Some(entrant) = self.entrants.get_mut(&id) else { return };
        (entrant.process, entrant.resident) = (None, 0);
        let engine = entrant.entry.engine.name;
        match exit {
            _ if !entrant.is_racing() => {}
            Exit::Crashed(how) => self.disqualify(id, engine, &format!("crashed: {how}")),
            Exit::OutOfMemory => self.retire(id, Some(Stop::OutOfMemory)),
            Exit::Killed => self.lose(id, "it was killed from outside, perhaps for lack of memory"),
            Exit::Lost(how) => self.lose(id, &how),
            Exit::Unreachable(why) => self.relocate(id, &why),
        }
    }

    /// Takes the core from each worker that has had it for too long without a sign of life. The time is
    /// added up look by look, so that none passes while petrace itself is suspended.
    pub(super) fn drop_the_silent(&mut self, since_last_look: Duration) {
        let patience = self.terms.planner.profile.patience;
        let silent = self.entrants.iter().filter(|(_, entrant)| {
            matches!(entrant.state, State::Running { .. })
                && entrant.process.as_ref().is_some_and(|it| it.silence_after(since_last_look) > patience)
        });
        for id in silent.map(|(&id, _)| id).collect_vec() {
            self.lose(id, &format!("it gave no sign of life for {}", humantime::format_duration(patience)));
        }
    }

    /// The worker is gone through no fault of petrace's.
    fn lose(&mut self, id: EntrantId, how: &str) {
        let Some(entrant) = self.entrants.get(&id) else { return };
        let (engine, whereabouts) = (entrant.entry.engine.name, self.whereabouts(entrant.site));
        self.warn(format!("the worker for {engine}{whereabouts} was lost: {how}"));
        self.drop_out(id, "its worker was lost");
    }

    pub(super) fn warn(&mut self, message: String) {
        if self.warnings.insert(message.clone()) {
            (self.announce)(Bulletin::Warning(message));
        }
    }

    /// The engine has done what it can. Unless that cost little, it is spent, and will not do the same again.
    pub(super) fn retire(&mut self, id: EntrantId, stop: Option<Stop>) {
        let Some(entrant) = self.entrants.get(&id) else { return };
        let was_costly = stop == Some(Stop::OutOfMemory)
            || entrant.time_spent(Instant::now()) > self.terms.planner.profile.longest_turn;
        if was_costly && !entrant.is_spare {
            entrant.task.spent().push((entrant.entry.clone(), entrant.questions.clone()));
        }
        self.review_spares(id, stop.as_ref());
        self.see_off(id, &stop.map_or("it could not decide this".to_owned(), |stop| stop.to_string()));
    }

    pub(super) fn disqualify(&mut self, id: EntrantId, engine: &str, offence: &str) {
        (self.announce)(Bulletin::EngineFault(format!("{engine} {offence}")));
        self.drop_out(id, "it failed");
        self.entrants.entry(id).and_modify(|entrant| entrant.is_discredited = true);
    }

    /// The entrant leaves by some accident.
    pub(super) fn drop_out(&mut self, id: EntrantId, why: &str) {
        self.review_spares(id, None);
        self.see_off(id, why);
    }

    fn see_off(&mut self, id: EntrantId, why: &str) {
        self.excuse(id, why);
        self.entrants.entry(id).and_modify(|entrant| entrant.dismiss());
    }

    /// Notes why the entrant leaves its questions open, in case they stay so.
    pub(super) fn excuse(&mut self, id: EntrantId, why: &str) {
        let Some(entrant) = self.entrants.get(&id).filter(|entrant| !entrant.is_spare) else { return };
        let excuse = format!("{}: {why}", entrant.entry.engine.name);
        for &question in entrant.questions.difference(&entrant.derived) {
            self.standings[question].excuse(excuse.clone());
        }
    }
}
