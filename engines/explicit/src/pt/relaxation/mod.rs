//! Relaxed plans, as in the planners FF (Hoffmann and Nebel) and YAHSP (Vidal). They only steer walks.
//!
//! Pretend that firing undoes nothing. The cost of moving each place up or down is then a shortest-path problem
//! from the enabled transitions, and the cheapest ways to what a goal lacks form a plan, of which a good part can
//! usually be fired for real. A goal that is out of reach even so is out of reach for good.

mod extraction;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use index_vec::{IndexVec, index_vec};
use petrace_model::{PlaceId, TransitionId};
use petrace_toolbox::firing::{CounterId, Game, Gate, GateId, Quantity};
use rustc_hash::FxBuildHasher;

use super::influence::{Direction, Influence};
use crate::agenda::Aim;

type Cost = u64;
const UNREACHED: Cost = Cost::MAX;

/// A step of a plan: a transition, and how often it should fire.
#[derive(Clone, Copy)]
pub struct Wish {
    pub transition: TransitionId,
    pub times: u64,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The exploration that the other fields belong to.
    stamp: u64,
    /// The violated guards whose places cannot be moved yet.
    unmet: u32,
    cost: Cost,
    planned: bool,
}

/// The cheapest way to move a place one way.
#[derive(Clone, Copy)]
struct Support {
    stamp: u64,
    cost: Cost,
    transition: TransitionId,
}

pub struct Relaxation {
    influence: Influence,
    /// What each transition costs to fire.
    prices: IndexVec<TransitionId, u32>,
    progress: IndexVec<TransitionId, Progress>,
    supports: IndexVec<PlaceId, [Support; 2]>,
    queue: BinaryHeap<Reverse<(Cost, TransitionId)>>,
    stamp: u64,
    /// Chooses the disjuncts that this walk shuns.
    salt: u64,
    /// Whether this walk moves a sum by many transitions at once, rather than by the cheapest many times.
    is_spreading: bool,
    plan: Vec<Wish>,
    work: u64,
}

impl Relaxation {
    pub fn new(game: &Game) -> Self {
        let net = game.net();
        let none = Support { stamp: 0, cost: UNREACHED, transition: TransitionId::new(0) };
        Self {
            influence: Influence::new(net),
            prices: index_vec![1; net.transition_count()],
            progress: index_vec![Progress::default(); net.transition_count()],
            supports: index_vec![[none; 2]; net.place_count()],
            queue: BinaryHeap::new(),
            stamp: 0,
            salt: 0,
            is_spreading: false,
            plan: Vec::new(),
            work: 0,
        }
    }

    /// Draws new prices, so that each walk tries other ways. Transitions that work against the aim cost more.
    pub fn vary(&mut self, game: &Game, aim: Aim, edition: u64, random: &mut fastrand::Rng) {
        self.influence.keep_up_with(edition);
        (self.salt, self.is_spreading) = (random.u64(..), random.bool());
        let spread = [1, 3, 8][random.usize(..3)];
        self.prices.iter_mut().for_each(|price| *price = random.u32(4..8) << random.u32(..spread));
        self.work += self.prices.len() as u64 / 4;
        let penalty = [0, 32, 1 << 12, 1 << 20][random.usize(..4)];
        match aim {
            Aim::Reach(condition) => self.penalise_gate(game, game.monitor().root(condition), penalty),
            Aim::Raise(sum) => self.penalise(game, sum, Direction::Up, penalty << 4),
        }
    }

    /// A plan from the current marking, enablers first. It is empty if the aim is out of reach.
    pub fn plan(&mut self, game: &Game, aim: Aim, plan: &mut Vec<Wish>) {
        self.stamp += 1;
        self.queue.clear();
        game.enabled().iter().for_each(|&transition| self.start(game, transition));
        self.work += game.enabled().len() as u64;
        let mut batch = 16 + game.enabled().len();
        loop {
            let finished = self.explore(game, batch);
            let cost = match aim {
                Aim::Reach(condition) => self.gate_cost(game, game.monitor().root(condition)),
                Aim::Raise(sum) => self.counter_cost(game, sum, Direction::Up, 1),
            };
            if finished || cost <= self.queue.peek().map_or(0, |next| next.0.0.saturating_mul(4)) {
                break;
            }
            batch *= 2;
        }
        match aim {
            Aim::Reach(condition) => self.plan_gate(game, game.monitor().root(condition)),
            Aim::Raise(sum) => self.plan_counter(game, sum, Direction::Up, u128::MAX),
        }
        plan.clear();
        plan.append(&mut self.plan);
    }

    /// The work done since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work) / 3
    }

    fn penalise_gate(&mut self, game: &Game, gate: GateId, penalty: u32) {
        match *game.monitor().gate(gate) {
            Gate::All(ref operands) => {
                operands.iter().for_each(|&each| self.penalise_gate(game, each, penalty))
            }
            Gate::Any(ref operands) => {
                if let Some(&favourite) = operands.iter().min_by_key(|&&each| self.aversion(each)) {
                    self.penalise_gate(game, favourite, penalty);
                }
            }
            Gate::Above(counter, _) => self.penalise(game, counter, Direction::Up, penalty),
            Gate::AtMost(counter, _) => self.penalise(game, counter, Direction::Down, penalty),
        }
    }

    fn penalise(&mut self, game: &Game, counter: CounterId, wanted: Direction, penalty: u32) {
        let mut charge = |each: TransitionId| self.prices[each] = self.prices[each].saturating_add(penalty);
        match game.monitor().quantity(counter) {
            Quantity::Tokens(sum) => {
                let movers = self.influence.on_sum(game.net(), counter, sum, wanted.opposite());
                movers.iter().for_each(|mover| charge(mover.transition));
            }
            Quantity::Enabled(transitions) => {
                let (&[only], Direction::Up) = (&transitions[..], wanted) else { return };
                for guard in &game.net().guards[only] {
                    let harmful = Direction::to_violate(guard)
                        .flat_map(|way| self.influence.on_place(guard.place, way));
                    harmful.copied().for_each(&mut charge);
                }
            }
        }
    }

    /// The factor on the cost of a disjunct.
    fn aversion(&self, gate: GateId) -> Cost {
        let spread = [1, 4, 16, 24][self.salt as usize % 4];
        1 << (FxBuildHasher.hash_one((self.salt, gate, self.salt)) % spread)
    }

    #[inline]
    fn start(&mut self, game: &Game, transition: TransitionId) {
        let guards = &game.net().guards[transition];
        let unmet = guards.iter().filter(|guard| !guard.is_met(game.marking())).count() as u32;
        let cost = self.prices[transition].into();
        self.progress[transition] = Progress { stamp: self.stamp, unmet, cost, planned: false };
        self.work += guards.len() as u64;
        if unmet == 0 {
            self.queue.push(Reverse((cost, transition)));
        }
    }

    /// Dijkstra's algorithm, for so many transitions. Returns whether none is left.
    fn explore(&mut self, game: &Game, transitions: usize) -> bool {
        for _ in 0..transitions {
            let Some(Reverse((cost, transition))) = self.queue.pop() else { return true };
            self.work += 4;
            for effect in &game.net().effects[transition] {
                let support = Support { stamp: self.stamp, cost, transition };
                if effect.may_raise() {
                    self.reach(game, effect.place, Direction::Up, support);
                }
                if effect.may_lower() {
                    self.reach(game, effect.place, Direction::Down, support);
                }
            }
        }
        self.queue.is_empty()
    }

    #[inline]
    fn reach(&mut self, game: &Game, place: PlaceId, direction: Direction, support: Support) {
        let known = &mut self.supports[place][direction as usize];
        if known.stamp == self.stamp {
            return;
        }
        *known = support;
        if direction == Direction::Down && !game.net().has_ceiling(place) {
            return;
        }
        let tokens = game.marking()[place];
        self.work += game.net().guards_on[place].len() as u64;
        for guard in &game.net().guards_on[place] {
            if !guard.window.contains(tokens) && Direction::to_meet(guard, tokens) == direction {
                if self.progress[guard.transition].stamp != self.stamp {
                    self.start(game, guard.transition);
                }
                let progress = &mut self.progress[guard.transition];
                progress.cost = progress.cost.saturating_add(support.cost).min(UNREACHED - 1);
                progress.unmet -= 1;
                if progress.unmet == 0 {
                    self.queue.push(Reverse((progress.cost, guard.transition)));
                }
            }
        }
    }
}
