//! Pilots that follow a plan: a relaxed one, or the firing counts that another engine suggests.

use fastrand::Rng;
use petrace_model::{HashMap, TransitionId};

use super::pilots::{Choice, Pilot, Uniform};
use super::route::Move;
use crate::Semantics;
use crate::agenda::Aim;
use crate::pt::{Relaxation, Wish};

/// Fires what it can of a relaxed plan, and then plans again.
pub struct Planning<'a> {
    relaxation: &'a mut Relaxation,
    aim: Aim,
    plan: Vec<Wish>,
    next: usize,
    has_fired: bool,
    /// Whether to fire a transition as often as the plan wishes, rather than once a pass.
    in_bulk: bool,
    /// One plan in this many is followed by a random move.
    lapse: u32,
}

impl<'a> Planning<'a> {
    pub fn new(relaxation: &'a mut Relaxation, aim: Aim, random: &mut Rng) -> Self {
        let lapse = [2, 16, u32::MAX][random.usize(..3)];
        Self {
            relaxation,
            aim,
            plan: Vec::new(),
            next: 0,
            has_fired: false,
            in_bulk: random.u8(..4) > 0,
            lapse,
        }
    }

    /// The next wish that is enabled, going round the plan while any is.
    fn follow<S: Semantics>(&mut self, semantics: &mut S, random: &mut Rng) -> Choice<S> {
        loop {
            while let Some(wish) = self.plan.get(self.next) {
                self.next += 1;
                if let Some(label) =
                    semantics.enabled_label(wish.transition, random)?.filter(|_| wish.times > 0)
                {
                    self.has_fired = true;
                    return Ok(Some(Move { label, times: if self.in_bulk { wish.times } else { 1 } }));
                }
            }
            self.next = 0;
            self.plan.retain(|wish| wish.times > 0);
            if !std::mem::take(&mut self.has_fired) {
                return Ok(None);
            }
        }
    }
}

impl Pilot for Planning<'_> {
    fn choose<S: Semantics>(&mut self, semantics: &mut S, random: &mut Rng) -> Choice<S> {
        if let Some(next) = self.follow(semantics, random)? {
            return Ok(Some(next));
        }
        if random.u32(..self.lapse) == 0 {
            self.plan.clear();
            return Uniform.choose(semantics, random);
        }
        let Some(game) = semantics.game() else { return Ok(None) };
        self.relaxation.plan(game, self.aim, &mut self.plan);
        self.follow(semantics, random)
    }

    fn moved(&mut self, transition: TransitionId, times: u64, _: i128) {
        let last = self.next.checked_sub(1).and_then(|last| self.plan.get_mut(last));
        if let Some(wish) = last.filter(|wish| wish.transition == transition) {
            wish.times = wish.times.saturating_sub(times);
        }
    }

    fn take_work(&mut self) -> u64 {
        self.relaxation.take_work()
    }
}

/// Fires each transition as often as a solution of the state equation says, in a random order. When stuck, it
/// borrows a random move now and then.
pub struct Counting {
    left: HashMap<TransitionId, u64>,
    candidates: Vec<TransitionId>,
    /// A move makes up to this fraction of a transition's remaining firings.
    divisor: u64,
    borrowings: u32,
    work: u64,
}

impl Counting {
    pub fn new(counts: &[(TransitionId, u64)], random: &mut Rng) -> Self {
        let left: HashMap<_, _> = counts.iter().copied().filter(|count| count.1 > 0).collect();
        let mut candidates: Vec<_> = left.keys().copied().collect();
        random.shuffle(&mut candidates);
        let (divisor, borrowings) = ([1, 1, 8, u64::MAX][random.usize(..4)], [0, 8, 256][random.usize(..3)]);
        Self { left, candidates, divisor, borrowings, work: counts.len() as u64 }
    }
}

impl Pilot for Counting {
    fn choose<S: Semantics>(&mut self, semantics: &mut S, random: &mut Rng) -> Choice<S> {
        let enabled = semantics.game().map(|game| game.enabled());
        if let Some(enabled) = enabled.filter(|enabled| enabled.len() < self.candidates.len() / 4) {
            self.work += enabled.len() as u64 / 4;
            let wanted = enabled.iter().filter(|&each| self.left.contains_key(each));
            let chosen = wanted.min_by_key(|_| random.u32(..)).copied();
            return self.make(chosen, semantics, random);
        }
        let start = random.usize(..self.candidates.len().max(1));
        for position in (start..self.candidates.len()).chain(0..start) {
            self.work += 1;
            let transition = self.candidates[position];
            if self.left.contains_key(&transition) && semantics.enabled_label(transition, random)?.is_some() {
                return self.make(Some(transition), semantics, random);
            }
        }
        self.make(None, semantics, random)
    }

    fn moved(&mut self, transition: TransitionId, times: u64, _: i128) {
        let Some(left) = self.left.get_mut(&transition) else { return };
        *left = left.saturating_sub(times);
        if *left == 0 {
            self.left.remove(&transition);
            if self.candidates.len() > 2 * self.left.len() {
                self.candidates.retain(|each| self.left.contains_key(each));
            }
        }
    }

    fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }
}

impl Counting {
    fn make<S: Semantics>(
        &mut self,
        wanted: Option<TransitionId>,
        semantics: &mut S,
        random: &mut Rng,
    ) -> Choice<S> {
        if let Some(transition) = wanted {
            let times = self.left[&transition].div_ceil(self.divisor);
            return Ok(semantics.enabled_label(transition, random)?.map(|label| Move { label, times }));
        }
        let Some(borrowings) = self.borrowings.checked_sub(1) else { return Ok(None) };
        self.borrowings = borrowings;
        Uniform.choose(semantics, random)
    }
}
