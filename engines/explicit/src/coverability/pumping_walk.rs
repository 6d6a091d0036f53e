//! Accelerated walks, which find pumping runs long before a coverability set is complete.

use fastrand::Rng;
use petrace_contract::{Session, Stop};
use petrace_model::Net;

use super::OMEGA;
use super::branch::Branch;
use super::observer::Observer;
use crate::Semantics;
use crate::pt::Relaxation;
use crate::walk::{Newest, Pilot, Planning, Shuffled, Tournament, Uniform, relative_length};

const SHORTEST: u64 = 128;
/// With the limit on weights, this keeps ω apart from every finite count.
const LONGEST: usize = 1 << 18;

pub struct PumpingWalks<Label> {
    branch: Branch<Label>,
    relaxation: Option<Relaxation>,
    random: Rng,
    walks: u64,
}

impl<Label> PumpingWalks<Label> {
    pub fn new(net: &Net, seed: u64) -> Self {
        Self { branch: Branch::new(net), relaxation: None, random: Rng::with_seed(seed), walks: 0 }
    }

    /// One walk. A loop closes only if all else stands still, so the pilots that starve most transitions do best.
    pub fn walk<S: Semantics<Label = Label>>(
        &mut self,
        semantics: &mut S,
        observer: &mut Observer,
        session: &mut Session,
    ) -> Result<(), Stop> {
        self.walks += 1;
        semantics.restart();
        self.branch.truncate(0);
        session.work(4 + observer.task.net.place_count() as u64 / 32)?;
        let (agenda, random) = (&observer.agenda, &mut self.random);
        let aim = agenda.random_remaining(random).and_then(|target| agenda.targets[target].aim);
        let length = SHORTEST.saturating_mul(relative_length(self.walks)).min(LONGEST as u64) as usize;
        let mut walk = Walk { branch: &mut self.branch, length, random: random.fork() };
        match (random.u8(..5), semantics.game().zip(aim)) {
            (0, _) => walk.go(Uniform, semantics, observer, session),
            (1, Some(_)) => walk.go(Newest { lapse: 4 << random.u32(..6) }, semantics, observer, session),
            (2, Some((game, aim))) => {
                let relaxation = self.relaxation.get_or_insert_with(|| Relaxation::new(game));
                relaxation.vary(game, aim, agenda.edition, random);
                walk.go(Planning::new(relaxation, aim, random), semantics, observer, session)
            }
            _ => {
                let pilot = Tournament { entrants: 2 << random.u32(..5), ranking: Shuffled(random.u64(..)) };
                walk.go(pilot, semantics, observer, session)
            }
        }
    }
}

struct Walk<'a, Label> {
    branch: &'a mut Branch<Label>,
    /// How many steps it takes after the last that found something.
    length: usize,
    random: Rng,
}

impl<Label> Walk<'_, Label> {
    fn go<S: Semantics<Label = Label>>(
        &mut self,
        mut pilot: impl Pilot,
        semantics: &mut S,
        observer: &mut Observer,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let deadline = session.work_done().saturating_add((1 << 17).max(session.work_done() / 4));
        let mut end = self.length;
        while self.branch.labels.len() < end
            && session.work_done() < deadline
            && self.branch.bytes() < session.settings.memory / 4
        {
            let Some(chosen) = pilot.choose(semantics, &mut self.random)? else { break };
            let transition = semantics.transition(&chosen.label);
            if semantics.game().is_some_and(|game| self.branch.would_lose_omega(game.net(), transition)) {
                break;
            }
            semantics.fire(&chosen.label)?;
            pilot.moved(transition, 1, 0);
            let known = self.branch.loops.len();
            let work =
                self.branch.push(semantics, &observer.task.net, chosen.label)? + self.branch.accelerate();
            if self.branch.loops.len() > known {
                semantics.set_tokens(self.branch.filled_since(known).map(|place| (place, OMEGA)));
            }
            if observer.look(semantics, self.branch, session)? {
                end = (self.branch.labels.len() + self.length).min(LONGEST);
            }
            session.work(work + pilot.take_work())?;
        }
        session.work(pilot.take_work())
    }
}
