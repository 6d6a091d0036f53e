//! Putting a solution's firings in an order in which they can fire.
//!
//! Each transition has a delay, and the enabled one with the least fires next, as often as it can. When that
//! gets stuck, those that took the missing tokens are delayed further, and it starts again. A block of steps
//! that comes round again is repeated in one go, so that counts in the billions are no obstacle.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, HashMap, Marking, PlaceId, PtNet, Trace, TransitionId};
use petrace_toolbox::firing::{CompiledNet, ConditionId, Game};

use super::Run;

const LONGEST_BLOCK: usize = 256;
/// A block is repeated in one go only if it can be this often.
const FEWEST_REPEATS: u64 = 16;

pub type Counts = IndexVec<TransitionId, u64>;

/// Where the best attempt ended.
pub struct Stuck {
    pub marking: Marking,
    pub remaining: Counts,
}

pub struct Ordering<'a> {
    net: &'a PtNet,
    game: Game<'a>,
    delays: IndexVec<TransitionId, f32>,
    /// The transition that last took tokens from each place.
    takers: IndexVec<PlaceId, Option<TransitionId>>,
    random: fastrand::Rng,
}

impl<'a> Ordering<'a> {
    pub fn new(net: &'a PtNet, compiled: &'a CompiledNet, seed: u64) -> Self {
        Self {
            net,
            game: Game::new(compiled),
            delays: index_vec![0.0; net.transitions.len()],
            takers: index_vec![None; net.places.len()],
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// A run to the goal that fires no transition more often than `counts` says.
    pub fn find(
        &mut self,
        goal: &Condition,
        counts: &Counts,
        attempts: usize,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Result<Run, Stuck>, Stop> {
        self.game.unwatch_all();
        let watched = self.game.watch(goal);
        let support: Vec<_> = counts.indices().filter(|&transition| counts[transition] > 0).collect();
        support.iter().for_each(|&transition| self.delays[transition] = self.random.f32());
        let mut best = Stuck { marking: self.game.net().initial.clone(), remaining: counts.clone() };
        let left = |remaining: &Counts| support.iter().map(|&each| u128::from(remaining[each])).sum::<u128>();
        for attempt in 0..attempts {
            let mut remaining = counts.clone();
            session.work(1 + (counts.len() + self.takers.len()) as u64 / 16)?;
            let trace = self.fire_greedily(watched, &mut remaining, attempt % 4 == 3, deadline, session)?;
            if self.game.monitor().holds(watched) {
                return Ok(Ok(Run { trace, marking: self.game.marking().clone() }));
            }
            self.delay_culprits(support.iter().copied().filter(|&transition| remaining[transition] > 0));
            if left(&remaining) < left(&best.remaining) {
                best = Stuck { marking: self.game.marking().clone(), remaining };
            }
            if session.work_done() >= deadline {
                break;
            }
        }
        Ok(Err(best))
    }

    /// If `takes_turns`, each firing delays its transition, so that all advance evenly.
    fn fire_greedily(
        &mut self,
        goal: ConditionId,
        remaining: &mut Counts,
        takes_turns: bool,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Trace, Stop> {
        self.game.restart();
        let mut trace = Trace::default();
        let mut recent: Vec<(TransitionId, u64)> = Vec::new();
        while !self.game.monitor().holds(goal) && session.work_done() < deadline {
            session.work(4 + self.game.enabled().len() as u64 / 8)?;
            let wanted = self.game.enabled().iter().copied().filter(|&transition| remaining[transition] > 0);
            let Some(next) = wanted.min_by(|&one, &other| self.delays[one].total_cmp(&self.delays[other]))
            else {
                break;
            };
            let mut times = remaining[next].min(self.game.most_repeats(next));
            if takes_turns {
                times = times.div_ceil(2);
                self.delays[next] += times as f32 / remaining[next] as f32;
            }
            let may_recur = remaining[next] / times > FEWEST_REPEATS;
            if let Some(start) =
                may_recur.then(|| recent.iter().rposition(|&step| step == (next, times))).flatten()
            {
                self.repeat(&recent[start..], remaining, &mut trace, session)?;
                recent.clear();
                continue;
            }
            if self.game.fire_repeatedly(next, times).is_err() {
                self.game.restart();
                break;
            }
            let lowered = self.game.net().effects[next].iter().filter(|effect| effect.may_lower());
            lowered.for_each(|effect| self.takers[effect.place] = Some(next));
            remaining[next] -= times;
            trace.repeat(Trace::from_iter([next]), times);
            recent.push((next, times));
            if recent.len() > 2 * LONGEST_BLOCK {
                recent.drain(..LONGEST_BLOCK);
            }
        }
        Ok(trace)
    }

    /// Fires the steps again, about as often as the marking and the remaining counts allow.
    fn repeat(
        &mut self,
        steps: &[(TransitionId, u64)],
        remaining: &mut Counts,
        trace: &mut Trace,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let mut block = Trace::default();
        let mut totals = HashMap::<TransitionId, u64>::default();
        for &(transition, times) in steps {
            block.repeat(Trace::from_iter([transition]), times);
            totals
                .entry(transition)
                .and_modify(|total| *total = total.saturating_add(times))
                .or_insert(times);
        }
        let most = totals.iter().map(|(&transition, total)| remaining[transition] / total).min().unwrap_or(0);
        let mut best = None;
        let mut times = FEWEST_REPEATS;
        while times <= most {
            session.work((self.takers.len() / 8 + 16 * steps.len()) as u64)?;
            let (mut repeated, mut marking) = (Trace::default(), self.game.marking().clone());
            repeated.repeat(block.clone(), times);
            if repeated.replay(self.net, &mut marking).is_err() {
                break;
            }
            best = Some((times, repeated, marking));
            times = if times == most { break } else { times.saturating_mul(4).min(most) };
        }
        if let Some((times, repeated, marking)) = best {
            totals.iter().for_each(|(&transition, total)| remaining[transition] -= total * times);
            trace.steps.extend(repeated.steps);
            self.game.jump_to(&marking);
        }
        Ok(())
    }

    /// Lets those that never got their turn go before whatever took their tokens.
    fn delay_culprits(&mut self, waiting: impl Iterator<Item = TransitionId>) {
        for transition in waiting {
            let unmet =
                self.game.net().guards[transition].iter().filter(|each| !each.is_met(self.game.marking()));
            for culprit in unmet.filter_map(|guard| self.takers[guard.place]) {
                self.delays[culprit] = self.delays[culprit].max(self.delays[transition]) + self.random.f32();
            }
        }
    }
}
