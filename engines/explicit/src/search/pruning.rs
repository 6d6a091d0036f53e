//! Uses stubborn sets while they pay.

use petrace_contract::{Session, Stop, Technique};

use crate::Semantics;
use crate::agenda::{Agenda, Aim};
use crate::pt::{Payoff, StubbornSets};

pub struct Pruning {
    sets: StubbornSets,
    aims: Vec<Aim>,
    random: fastrand::Rng,
    record: Payoff,
}

impl Pruning {
    /// `None` if the semantics has no stubborn sets.
    pub fn new(semantics: &impl Semantics, session: &Session) -> Option<Self> {
        let seed = session.settings.seed;
        let sets = StubbornSets::new(semantics.game()?, session.knowledge(), seed);
        Some(Self {
            sets,
            aims: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
            record: Payoff::default(),
        })
    }

    pub fn start_round(&mut self) {
        self.record = Payoff::default();
    }

    /// Whether any edge has been left out in this round.
    pub fn has_pruned(&self) -> bool {
        self.record.has_pruned
    }

    /// Appends enough enabled labels to preserve every remaining target.
    #[inline]
    pub fn choose<S: Semantics>(
        &mut self,
        semantics: &mut S,
        agenda: &Agenda,
        labels: &mut Vec<S::Label>,
    ) -> Result<(), Stop> {
        let record = &mut self.record;
        let Some(game) = semantics.game().filter(|game| !record.rests() && game.enabled().len() > 1) else {
            return semantics.enabled(labels);
        };
        self.aims.clear();
        self.aims.extend(agenda.remaining().filter_map(|id| agenda.targets[id].aim));
        let members = self.sets.enabled_members(game, &self.aims, agenda.edition);
        record.note(game.enabled().len() as u64, members.len() as u64);
        for &member in members {
            labels.extend(semantics.enabled_label(member, &mut self.random)?);
        }
        Ok(())
    }

    #[inline]
    pub fn account(&mut self, session: &mut Session) -> Result<(), Stop> {
        if self.record.has_pruned {
            session.note_technique(Technique::StubbornSets);
        }
        let work = self.sets.take_work();
        self.record.work += work;
        session.work(work)
    }
}
