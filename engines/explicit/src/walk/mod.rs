//! Random and guided walks. They store no states, so they only ever find witnesses.
//!
//! Every walk looks out for all the open questions. Each has its own tactic and length; a guided one heads for
//! one target, and may start from part of the best route to that target so far, which makes it hill climbing.
//! Others set out from a landmark.

mod guided;
mod landmarks;
mod pilots;
mod route;
mod schedule;
mod sightings;
mod stride;

use fastrand::Rng;
use index_vec::{IndexVec, index_vec};
use petrace_contract::{Engine, Hint, Role, Session, Stop, Task, Technique};
use petrace_model::{HashMap, NetFeature, QueryKind, QuestionId, TransitionId};

use crate::agenda::TargetId;
use crate::pt::Relaxation;
use crate::{Procedure, Semantics, dispatch};
pub(crate) use guided::{Counting, Planning};
use landmarks::Landmarks;
use pilots::{Learned, Rarest};
pub(crate) use pilots::{Newest, Pilot, Shuffled, Tournament, Uniform};
use route::Move;
pub(crate) use schedule::relative_length;
use schedule::{Schedule, Tactic};
use sightings::Sightings;
use stride::{Course, Walker};

/// The moves of the shortest walks.
const SHORTEST: u64 = 96;
/// What is learnt is kept for no more than this many targets.
const MOST_REMEMBERED: usize = 32;

pub const ENGINE: Engine = Engine {
    name: "walk",
    family: "explicit",
    summary: "looks for witnesses on random and guided walks",
    role: Role::Solver,
    questions: &[
        QueryKind::Reachability,
        QueryKind::Deadlock,
        QueryKind::Bound,
        QueryKind::OneSafe,
        QueryKind::StableMarking,
        QueryKind::QuasiLive,
        QueryKind::Live,
        QueryKind::Reversible,
        QueryKind::Count,
    ],
    accepts: &NetFeature::ALL,
    requires: &[],
    options: &[],
    cores: 1,
    techniques: &[Technique::Explicit, Technique::RandomWalk],
    run: dispatch::<Walks>,
};

/// What earlier walks have learnt about one target.
struct Lore<Label> {
    nearest: i128,
    route: Vec<Move<Label>>,
    weights: IndexVec<TransitionId, i8>,
}

/// Firing counts from another engine, and how many walks have followed them.
struct Suggestion {
    question: QuestionId,
    counts: Vec<(TransitionId, u64)>,
    walks: u64,
}

struct Walks;

struct Expedition<S: Semantics> {
    walker: Walker<S>,
    schedule: Schedule,
    random: Rng,
    lore: HashMap<TargetId, Lore<S::Label>>,
    landmarks: Landmarks<S::Label>,
    firings: IndexVec<TransitionId, u32>,
    relaxation: Option<Relaxation>,
    suggestions: Vec<Suggestion>,
    /// The work of going back to the initial state.
    restart_work: u64,
}

impl Procedure for Walks {
    fn run<S: Semantics>(mut semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let mut random = Rng::with_seed(session.settings.seed);
        let sightings = Sightings::new(&mut semantics, task, session)?;
        let mut expedition = Expedition {
            walker: Walker::new(semantics, sightings, random.fork(), session),
            schedule: Schedule::default(),
            random,
            lore: HashMap::default(),
            landmarks: Landmarks::new(task.net.transition_count()),
            firings: index_vec![0; task.net.transition_count()],
            relaxation: None,
            suggestions: Vec::new(),
            restart_work: 4 + task.net.place_count() as u64 / 32,
        };
        let ending = expedition.explore(session);
        expedition.walker.sightings.report(&mut expedition.walker.semantics, session, true);
        ending
    }
}

impl<S: Semantics> Expedition<S> {
    fn explore(&mut self, session: &mut Session) -> Result<(), Stop> {
        loop {
            let Walker { semantics, sightings, .. } = &mut self.walker;
            sightings.report(semantics, session, false);
            sightings.agenda.tidy(semantics, session);
            let Some(target) = sightings.agenda.random_remaining(&mut self.random) else { return Ok(()) };
            let has_game = semantics.game().is_some();
            for hint in session.take_hints() {
                if let Hint::FiringCounts(question, mut counts) = hint {
                    counts.retain(|count| count.0 < self.firings.len());
                    self.suggestions.push(Suggestion { question, counts, walks: 0 });
                }
            }
            self.suggestions.retain(|suggestion| session.is_open(suggestion.question));

            let (tactic, length) = self.schedule.next(|tactic| match tactic {
                Tactic::Newest | Tactic::Planning => has_game,
                Tactic::Counting => !self.suggestions.is_empty(),
                _ => true,
            });
            let (work, finds) = (session.work_done(), sightings.finds);
            session.work(self.restart_work)?;
            match self.walk(
                tactic,
                target,
                length.saturating_mul(SHORTEST.max(4 * self.restart_work)),
                session,
            ) {
                Ok(()) | Err(Stop::Overflow) => {}
                stopped => return stopped,
            }
            self.landmarks.note(&self.walker.semantics, &self.walker.route);
            let has_found = self.walker.sightings.finds > finds;
            if has_found {
                tracing::trace!(?tactic, length, work, "a walk has found something");
            }
            self.schedule.charge(tactic, session.work_done() - work, has_found);
        }
    }

    fn walk(
        &mut self,
        tactic: Tactic,
        target: TargetId,
        moves: u64,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let (walker, random) = (&mut self.walker, &mut self.random);
        let agenda = &walker.sightings.agenda;
        let (aim, edition) = (agenda.targets[target].aim, agenda.edition);
        let is_guided = match tactic {
            Tactic::Learned | Tactic::Planning => true,
            Tactic::Counting => false,
            _ => random.u8(..3) == 0,
        };
        let focus = aim.filter(|_| is_guided);
        let mut course = Course { moves, focus, measuring_work: agenda.targets[target].size(), bulk: 0 };
        if !matches!(tactic, Tactic::Planning | Tactic::Counting) {
            course.bulk = [0, 0, 0, 16, 128, 255][random.usize(..6)];
        }
        if self.lore.len() >= MOST_REMEMBERED && !self.lore.contains_key(&target) {
            self.lore.clear();
        }
        let lore = self.lore.entry(target).or_insert_with(|| Lore {
            nearest: i128::MAX,
            route: Vec::new(),
            weights: index_vec![0; self.firings.len()],
        });
        let known = if focus.is_some() { lore.route.len() } else { 0 };
        let kept =
            [0, 0, known, random.usize(..=known), random.usize(known - known / 8..=known)][random.usize(..5)];
        let from_landmark = kept == 0 && tactic != Tactic::Counting && random.bool();
        let known = if from_landmark { self.landmarks.draw(random) } else { &lore.route[..kept] };
        course.moves = course.moves.max(known.len() as u64 / 2);
        walker.start(known, session)?;

        let entrants = [2, 4, 8, 24][random.usize(..4)];
        let nearest = match (tactic, focus) {
            (Tactic::Newest, _) => walker.walk(Newest { lapse: 4 << random.u32(..8) }, course, session),
            (Tactic::Shuffled, _) => {
                walker.walk(Tournament { entrants, ranking: Shuffled(random.u64(..)) }, course, session)
            }
            (Tactic::Rarest, _) => {
                walker.walk(Tournament { entrants, ranking: Rarest(&mut self.firings) }, course, session)
            }
            (Tactic::Learned, _) => {
                let ranking = Learned {
                    weights: &mut lore.weights,
                    ties: random.bool().then(|| Shuffled(random.u64(..))),
                };
                walker.walk(Tournament { entrants, ranking }, course, session)
            }
            (Tactic::Planning, Some(aim)) => {
                let Some(game) = walker.semantics.game() else { return Ok(()) };
                let relaxation = self.relaxation.get_or_insert_with(|| Relaxation::new(game));
                relaxation.vary(game, aim, edition, random);
                walker.walk(Planning::new(relaxation, aim, random), course, session)
            }
            (Tactic::Counting, _) => {
                let least_tried = self.suggestions.iter_mut().min_by_key(|suggestion| suggestion.walks);
                let Some(Suggestion { counts, walks, .. }) = least_tried else { return Ok(()) };
                *walks += 1;
                let firings = counts.iter().fold(0, |total: u64, count| total.saturating_add(count.1));
                walker.walk(
                    Counting::new(counts, random),
                    Course { moves: moves.saturating_add(firings), ..course },
                    session,
                )
            }
            _ => walker.walk(Uniform, course, session),
        };
        if let Some((distance, length)) = nearest?
            && (distance < lore.nearest
                || (distance == lore.nearest && length < 2 * lore.route.len().min(1 << 10)))
        {
            lore.nearest = distance;
            lore.route = walker.route[..length].to_vec();
        }
        Ok(())
    }
}
