//! All that a lossy search may do in the race: watch for states that settle a question, and show runs to them.
//!
//! It keeps the session to itself, and has no way to send a proof, a count or a fact.

use petrace_contract::{Session, Stop, Task};
use petrace_model::{Claim, QueryKind, QuestionId, Trace, Witness};

use crate::Semantics;
use crate::agenda::{Agenda, Kind};

const FIRST_ALLOWANCE: isize = 1 << 16;

pub(super) struct Lookout<'a, 'link> {
    pub random: fastrand::Rng,
    session: &'a mut Session<'link>,
    agenda: Agenda,
    revision: u64,
    /// The steps that may yet go into runs to mere records. Each state looked at earns one.
    allowance: isize,
}

/// What a run to the current state would show.
pub(super) struct Sighting(QuestionId, Claim);

impl<'a, 'link> Lookout<'a, 'link> {
    /// Watches the open goals and bounds.
    pub fn new(
        semantics: &mut impl Semantics,
        task: &Task,
        session: &'a mut Session<'link>,
    ) -> Result<Self, Stop> {
        semantics.restart();
        let mut agenda = Agenda::new(semantics, task)?;
        agenda.tidy(semantics, session);
        let is_shown_by_a_run = |kind: &Kind| matches!(kind, Kind::Goal { .. } | Kind::Maximum(_));
        let is_counted = |question| {
            task.questions.iter().any(|each| each.id == question && each.query.kind() == QueryKind::Count)
        };
        let targets = agenda.remaining().filter(|&id| {
            is_shown_by_a_run(&agenda.targets[id].kind) && !is_counted(agenda.targets[id].question)
        });
        let targets = targets.collect();
        agenda.pursue(semantics, targets);
        let random = fastrand::Rng::with_seed(session.settings.seed);
        Ok(Self { random, revision: session.revision(), session, agenda, allowance: FIRST_ALLOWANCE })
    }

    pub fn is_done(&self) -> bool {
        self.agenda.remaining().next().is_none()
    }

    /// The goals that hold at the current state, and the records that it sets.
    pub fn look(&mut self, semantics: &mut impl Semantics) -> Result<Vec<Sighting>, Stop> {
        if std::mem::replace(&mut self.revision, self.session.revision()) != self.revision {
            self.agenda.tidy(semantics, self.session);
        }
        self.allowance += 1;
        let mut sightings = Vec::new();
        while let Some(id) = self.agenda.next_reached(semantics)? {
            let target = &self.agenda.targets[id];
            if let Kind::Goal { verdict, .. } = target.kind {
                sightings.push(Sighting(target.question, Claim::truth(verdict)));
            }
        }
        for target in self.agenda.maxima.iter().map(|&id| &self.agenda.targets[id]) {
            let value = target.value(semantics);
            let is_worth_a_run = self.allowance > 0 || self.session.at_most(target.question) == Some(value);
            if !target.done && self.session.at_least(target.question) < Some(value) && is_worth_a_run {
                sightings.push(Sighting(target.question, Claim::AtLeast(value)));
            }
        }
        Ok(sightings)
    }

    pub fn report(&mut self, sightings: Vec<Sighting>, run: &Trace, steps: usize) {
        self.allowance -= steps as isize;
        for Sighting(question, claim) in sightings {
            self.session.answer(question, claim, Witness::Path(run.clone()));
        }
    }

    pub fn memory(&self) -> usize {
        self.session.settings.memory
    }

    delegate::delegate! {
        to self.session {
            pub fn work(&mut self, units: u64) -> Result<(), Stop>;
            pub fn progress(&mut self, extent: String);
        }
    }
}
