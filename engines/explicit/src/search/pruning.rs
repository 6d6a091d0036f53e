//! Uses stubborn sets while they pay.

use petrace_contract::{Session, Stop, Technique};

use super::proviso::Proviso;
use crate::agenda::{Agenda, Aim};
use crate::pt::StubbornSets;
use crate::stubborn::Payoff;
use crate::{Edge, Purpose, Semantics, StateId, StubbornSet};

pub struct Pruning {
    /// `None` if the semantics builds its own.
    sets: Option<StubbornSets>,
    own_set: StubbornSet,
    proviso: Proviso,
    aims: Vec<Aim>,
    random: fastrand::Rng,
    record: Payoff,
}

impl Pruning {
    /// `None` if the semantics has no stubborn sets.
    pub fn new(semantics: &impl Semantics, session: &Session) -> Option<Self> {
        let seed = session.settings.seed;
        let sets = semantics.game().map(|game| StubbornSets::new(game, session.knowledge(), seed));
        let (own_set, proviso, aims, record) = Default::default();
        let random = fastrand::Rng::with_seed(seed);
        (sets.is_some() || semantics.builds_stubborn_sets()).then_some(Self {
            sets,
            own_set,
            proviso,
            aims,
            random,
            record,
        })
    }

    pub fn start_round(&mut self) {
        (self.record, self.proviso) = Default::default();
    }

    /// Whether any edge has been left out in this round.
    pub fn has_pruned(&self) -> bool {
        self.record.has_pruned
    }

    /// Appends enough enabled labels to preserve every remaining target, unless [`Self::objects`].
    #[inline]
    pub fn choose<S: Semantics>(
        &mut self,
        semantics: &mut S,
        agenda: &Agenda,
        labels: &mut Vec<S::Label>,
    ) -> Result<(), Stop> {
        self.own_set.postpones = false;
        if self.record.rests() || semantics.game().is_some_and(|game| game.enabled().len() < 2) {
            return semantics.enabled(labels);
        }
        self.aims.clear();
        self.aims.extend(agenda.remaining().filter_map(|id| agenda.targets[id].aim));
        let Some((sets, game)) = self.sets.as_mut().zip(semantics.game()) else {
            let set = &mut self.own_set;
            semantics.stubborn_set(Purpose::ReachInTheEnd(&self.aims), set)?;
            self.record.note(set.enabled as u64, set.members.len() as u64);
            return semantics.enabled(labels).map(|()| set.select(labels));
        };
        let members = sets.enabled_members(game, &self.aims, agenda.edition);
        self.record.note(game.enabled().len() as u64, members.len() as u64);
        for &member in members {
            labels.extend(semantics.enabled_label(member, &mut self.random)?);
        }
        Ok(())
    }

    /// Hears of the edges that were chosen. Returns whether the state needs all the others too.
    #[inline]
    pub fn objects<Label>(&mut self, state: StateId, edges: &[Edge<Label>]) -> bool {
        self.sets.is_none() && self.proviso.objects(state, self.own_set.postpones, edges)
    }

    #[inline]
    pub fn account(&mut self, session: &mut Session) -> Result<(), Stop> {
        if self.record.has_pruned {
            session.note_technique(Technique::StubbornSets);
        }
        let work = self.sets.as_mut().map_or(std::mem::take(&mut self.own_set.work), StubbornSets::take_work);
        self.record.work += work;
        session.work(work)
    }
}
