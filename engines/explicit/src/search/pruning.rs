//! Uses stubborn sets while they pay. Expanding a state in full is always sound, so they can rest at any time.

use petrace_contract::{Session, Stop, Technique};

use crate::Semantics;
use crate::agenda::{Agenda, Aim};
use crate::pt::StubbornSets;

/// Stubborn sets are judged after each so many states.
const TRIAL: u64 = 512;
/// They pay if they prune half of the edges, or one for this much work, that of a full expansion included.
const WORTHWHILE: u64 = 12;
const LONGEST_REST: u64 = 64 * TRIAL;

pub struct Pruning {
    sets: StubbornSets,
    aims: Vec<Aim>,
    random: fastrand::Rng,
    record: Record,
}

#[derive(Default)]
struct Record {
    has_pruned: bool,
    tried: u64,
    enabled: u64,
    pruned: u64,
    work: u64,
    /// The states still to expand in full, and how many the last rest was.
    resting: u64,
    last_rest: u64,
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
            record: Record::default(),
        })
    }

    pub fn start_round(&mut self) {
        self.record = Record::default();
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
        let Some(game) = semantics.game().filter(|game| record.resting == 0 && game.enabled().len() > 1)
        else {
            record.resting = record.resting.saturating_sub(1);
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

impl Record {
    fn note(&mut self, enabled: u64, kept: u64) {
        self.has_pruned |= kept < enabled;
        self.tried += 1;
        self.enabled += enabled;
        self.pruned += enabled - kept;
        if self.tried == TRIAL {
            let paid =
                2 * self.pruned >= self.enabled || self.pruned * WORTHWHILE >= self.enabled + self.work;
            let rest = if paid { 0 } else { (4 * self.last_rest).clamp(TRIAL, LONGEST_REST) };
            let last_rest = rest.max(self.last_rest / 2);
            *self = Self { has_pruned: self.has_pruned, resting: rest, last_rest, ..Self::default() };
        }
    }
}
