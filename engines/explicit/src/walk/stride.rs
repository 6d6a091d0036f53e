//! The loop of a single walk.

use fastrand::Rng;
use petrace_contract::{Session, Stop};

use super::pilots::Pilot;
use super::route::Move;
use super::sightings::{Sighting, Sightings};
use crate::Semantics;
use crate::agenda::Aim;

/// No route has more moves, however much memory there is.
const LONGEST_ROUTE: usize = 1 << 21;
/// A walk that keeps getting somewhere may go on for up to this many times its planned length, once that is
/// a small part of the work so far: at first, every tactic must have its turn.
const MOST_EXTENSION: usize = 64;
/// A walk may always take this much work, and otherwise a quarter of all the work before it.
const LEAST_ALLOWANCE: u64 = 1 << 14;
/// The most firings in one move, which keeps sources from flooding the counts.
const MOST_TIMES: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub struct Course {
    pub moves: u64,
    /// What to measure the distance to, and at what cost.
    pub focus: Option<Aim>,
    pub measuring_work: u64,
    /// The chance, in 256, that a move fires its transition many times.
    pub bulk: u8,
}

pub struct Walker<S: Semantics> {
    pub semantics: S,
    pub sightings: Sightings<S::Label>,
    /// The moves from the initial state to the current one.
    pub route: Vec<Move<S::Label>>,
    longest_route: usize,
    random: Rng,
}

impl<S: Semantics> Walker<S> {
    pub fn new(semantics: S, sightings: Sightings<S::Label>, random: Rng, session: &Session) -> Self {
        // A route may be remembered for each of dozens of targets.
        let longest_route = (session.settings.memory / 64 / size_of::<Move<S::Label>>()).min(LONGEST_ROUTE);
        Self { semantics, sightings, route: Vec::new(), longest_route, random }
    }

    /// Goes back to the initial state, and on along a route that has been walked before.
    pub fn start(&mut self, known: &[Move<S::Label>], session: &mut Session) -> Result<(), Stop> {
        self.semantics.restart();
        self.route.clear();
        for each in known {
            self.route.push(each.clone().make(&mut self.semantics)?);
            session.work(1)?;
        }
        Ok(())
    }

    /// Walks on. Returns the least distance to the focus, and the length of the route at that point.
    pub fn walk(
        &mut self,
        pilot: impl Pilot,
        course: Course,
        session: &mut Session,
    ) -> Result<Option<(i128, usize)>, Stop> {
        let outcome = self.stride(pilot, course, session);
        self.sightings.end_walk(&self.semantics, &self.route, session);
        outcome
    }

    fn stride(
        &mut self,
        mut pilot: impl Pilot,
        course: Course,
        session: &mut Session,
    ) -> Result<Option<(i128, usize)>, Stop> {
        let start = self.route.len();
        let planned = course.moves.min(self.longest_route as u64) as usize;
        let extension = (session.work_done() as usize / 8).clamp(2 * planned, MOST_EXTENSION * planned);
        let latest = (start + extension).min(self.longest_route);
        let mut end = start + planned;
        let deadline = session.work_done().saturating_add(LEAST_ALLOWANCE.max(session.work_done() / 4));
        let measuring_interval = 1 + course.measuring_work as usize / 64;
        let mut distance = course.focus.map_or(Ok(0), |aim| aim.distance(&mut self.semantics))?;
        let mut nearest = (distance, start);
        loop {
            let length = self.route.len();
            let sighting =
                self.sightings.look(&mut self.semantics, &self.route, &mut self.random, session)?;
            if !matches!(sighting, Sighting::Nothing) || nearest.1 == length {
                end = end.max(length + planned.max((length - start) / 2));
            }
            let mut chosen = match sighting {
                Sighting::Left => break,
                Sighting::ToFire(label) => Move::once(label),
                _ if length >= end.min(latest) || session.work_done() > deadline => break,
                _ => match pilot.choose(&mut self.semantics, &mut self.random)? {
                    Some(chosen) => chosen,
                    None => break,
                },
            };
            if course.bulk > 0 && self.random.u8(..) < course.bulk {
                chosen.times = 1 << self.random.u32(..64).min(MOST_TIMES.ilog2());
            }
            chosen.times = chosen.times.min(self.sightings.most_times).min(MOST_TIMES);
            let made = chosen.make(&mut self.semantics)?;
            let (mut gain, mut work) = (0, 1 + pilot.take_work());
            if let Some(aim) =
                course.focus.filter(|_| measuring_interval == 1 || length.is_multiple_of(measuring_interval))
            {
                let before = std::mem::replace(&mut distance, aim.distance(&mut self.semantics)?);
                nearest = nearest.min((distance, length + 1));
                gain = before.saturating_sub(distance);
                work += course.measuring_work / 8;
            }
            pilot.moved(self.semantics.transition(&made.label), made.times, gain);
            self.route.push(made);
            session.work(work)?;
        }
        session.work(pilot.take_work())?;
        Ok(course.focus.map(|_| nearest))
    }
}
