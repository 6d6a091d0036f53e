//! What walks come across, and how it is reported.

use fastrand::Rng;
use itertools::Itertools;
use petrace_contract::{Hint, Session, Stop, Task};
use petrace_model::{Claim, HashMap, QueryKind, QuestionId, Witness};

use super::route::{self, Move};
use crate::Semantics;
use crate::agenda::{Agenda, Aim, Kind, TargetId, label_of_any};
use crate::tours::Tours;

/// Records and hints are sent after this much work, and from then on whenever the work has grown by a quarter.
const FIRST_REPORT: u64 = 1 << 12;
/// The referee follows a tour that changes places firing by firing, so its moves must stay small.
const MOST_TIMES_ON_TOUR: u64 = 256;

pub enum Sighting<Label> {
    Nothing,
    Progress,
    /// A tour needs this label to fire next.
    ToFire(Label),
    /// The semantics is no longer at the end of the route.
    Left,
}

/// The best value of a maximum on any walk.
struct Record<Label> {
    best: i128,
    /// Where the walk under way has set it.
    set_at: Option<usize>,
    unreported: Option<Vec<Move<Label>>>,
}

pub struct Sightings<Label> {
    pub agenda: Agenda,
    /// Counts goals, groups and records.
    pub finds: u64,
    /// The most firings in one move.
    pub most_times: u64,
    tours: Tours,
    /// For each question, how much of the walk under way its tour needs.
    toured: HashMap<QuestionId, usize>,
    records: HashMap<TargetId, Record<Label>>,
    /// The maxima still open, with the values to beat.
    bars: Vec<(TargetId, i128)>,
    next_report: u64,
    has_new_touches: bool,
}

impl<Label: Clone> Sightings<Label> {
    pub fn new(semantics: &mut impl Semantics, task: &Task, session: &Session) -> Result<Self, Stop> {
        let agenda = Agenda::new(semantics, task)?;
        let changes_places =
            task.questions.iter().any(|question| question.query.kind() == QueryKind::StableMarking);
        Ok(Self {
            finds: 0,
            most_times: if changes_places { MOST_TIMES_ON_TOUR } else { u64::MAX },
            tours: Tours::new(task, session),
            toured: HashMap::default(),
            records: HashMap::default(),
            bars: agenda.maxima.iter().map(|&id| (id, i128::MIN)).collect(),
            next_report: FIRST_REPORT,
            has_new_touches: true,
            agenda,
        })
    }

    /// Looks at the state at the end of `route`.
    #[inline]
    pub fn look<S: Semantics<Label = Label>>(
        &mut self,
        semantics: &mut S,
        route: &[Move<Label>],
        random: &mut Rng,
        session: &mut Session,
    ) -> Result<Sighting<Label>, Stop> {
        let mut sighting = Sighting::Nothing;
        for (id, bar) in &mut self.bars {
            let value = self.agenda.targets[*id].value(semantics);
            if value > *bar {
                *bar = value;
                self.records.insert(*id, Record { best: value, set_at: Some(route.len()), unreported: None });
                self.finds += 1;
                sighting = Sighting::Progress;
            }
        }
        match self.agenda.next_reached(semantics)? {
            None => Ok(sighting),
            Some(id) => self.reached(id, semantics, route, random, session),
        }
    }

    #[cold]
    fn reached<S: Semantics<Label = Label>>(
        &mut self,
        first: TargetId,
        semantics: &mut S,
        route: &[Move<Label>],
        random: &mut Rng,
        session: &mut Session,
    ) -> Result<Sighting<Label>, Stop> {
        let mut sighting = Sighting::Progress;
        let mut goals = Vec::new();
        let mut next = Some(first);
        while let Some(id) = next {
            self.finds += 1;
            let target = &self.agenda.targets[id];
            if let (Kind::Goal { verdict, .. }, Some(Aim::Reach(condition))) = (&target.kind, target.aim) {
                goals.push((target.question, *verdict, condition));
            } else {
                let label = label_of_any(semantics, target.transitions_to_fire(), random)?;
                self.toured.insert(target.question, route.len() + usize::from(label.is_some()));
                self.has_new_touches = true;
                if let Some(label) = label {
                    // Only one can fire. The other groups will be reached again, if they are still enabled.
                    sighting = Sighting::ToFire(label);
                    break;
                }
            }
            next = self.agenda.next_reached(semantics)?;
        }
        let shortens =
            session.settings.wants_traces && !goals.is_empty() && !matches!(sighting, Sighting::ToFire(_));
        for (question, verdict, condition) in goals {
            let short = shortens
                .then(|| route::shorten(semantics, route, |at| at.holds(condition), session).ok())
                .flatten();
            let trace = route::trace(semantics, short.as_deref().unwrap_or(route));
            session.answer(question, Claim::truth(verdict), Witness::Path(trace));
        }
        Ok(if shortens { self.left(semantics) } else { sighting })
    }

    /// Shortening passes states for which no route is kept, so the fullest place among them sets no record.
    fn left(&mut self, semantics: &impl Semantics) -> Sighting<Label> {
        for (id, bar) in &mut self.bars {
            if matches!(self.agenda.targets[*id].kind, Kind::FullestPlace) {
                *bar = semantics.most_tokens_seen().into();
            }
        }
        Sighting::Left
    }

    /// Keeps the parts of the route that have set a record or touched a group.
    pub fn end_walk<S: Semantics<Label = Label>>(
        &mut self,
        semantics: &S,
        route: &[Move<Label>],
        session: &mut Session,
    ) {
        for record in self.records.values_mut() {
            if let Some(length) = record.set_at.take() {
                record.unreported = Some(route[..length].to_vec());
            }
        }
        for (question, length) in self.toured.drain() {
            match route.get(..length) {
                Some(moves) => self.tours.add(question, route::trace(semantics, moves)),
                None => self.tours.abandon(question),
            }
        }
        self.tours.answer_complete(&self.agenda, session);
    }

    /// Between walks: sends what settles a question at once, and the rest now and then.
    pub fn report<S: Semantics<Label = Label>>(
        &mut self,
        semantics: &mut S,
        session: &mut Session,
        is_last: bool,
    ) {
        self.tours.answer_complete(&self.agenda, session);
        let is_due = is_last || session.work_done() >= self.next_report;
        for (id, _) in self.bars.clone() {
            let target = &self.agenda.targets[id];
            let Some(Record { best, unreported, .. }) = self.records.get_mut(&id) else { continue };
            let (question, best) = (target.question, *best);
            let is_proved_most = session.at_most(question) == Some(best);
            let moves = unreported.take_if(|_| is_due || is_proved_most);
            let Some(mut moves) =
                moves.filter(|_| session.is_open(question) && session.at_least(question) < Some(best))
            else {
                continue;
            };
            // Shortening is quadratic, and a record may soon be broken.
            let is_worth_it = is_proved_most || (moves.len() as u64).pow(2) <= session.work_done();
            if let Some(Aim::Raise(sum)) = target.aim.filter(|_| session.settings.wants_traces && is_worth_it)
            {
                moves = route::shorten(semantics, &moves, |at| Ok(at.value(sum) == best), session)
                    .unwrap_or(moves);
                self.left(semantics);
            }
            session.answer(question, Claim::AtLeast(best), Witness::Path(route::trace(semantics, &moves)));
        }
        self.bars.retain(|&(id, _)| session.is_open(self.agenda.targets[id].question));
        if is_due {
            self.next_report = session.work_done().saturating_add(FIRST_REPORT.max(session.work_done() / 4));
            if std::mem::take(&mut self.has_new_touches) {
                self.share_untouched(session);
            }
        }
    }

    fn share_untouched(&self, session: &mut Session) {
        let untouched = self.agenda.remaining().map(|id| &self.agenda.targets[id]).filter_map(|target| {
            match target.kind {
                Kind::Group { position, .. } => Some((target.question, position)),
                _ => None,
            }
        });
        for (question, groups) in &untouched.chunk_by(|group| group.0) {
            session.share_hint(Hint::UntouchedGroups(question, groups.map(|group| group.1).collect()));
        }
    }
}
