//! Relaxed plans, as in the planners FF (Hoffmann and Nebel) and YAHSP (Vidal). They only steer walks.
//!
//! Pretend that firing undoes nothing. The cost of moving each place up or down is then a shortest-path problem
//! from the enabled transitions, and the cheapest ways to what a goal lacks form a plan, of which a good part can
//! usually be fired for real. A goal that is out of reach even so is out of reach for good.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use index_vec::{IndexVec, index_vec};
use petrace_model::{PlaceId, TransitionId};
use petrace_toolbox::firing::{CounterId, Game, Gate, GateId, Guard, Quantity};
use rustc_hash::FxBuildHasher;

use super::influence::{Direction, Influence, Mover};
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
            plan: Vec::new(),
            work: 0,
        }
    }

    /// Draws new prices, so that each walk tries other ways. Transitions that work against the aim cost more.
    pub fn vary(&mut self, game: &Game, aim: Aim, edition: u64, random: &mut fastrand::Rng) {
        self.influence.keep_up_with(edition);
        self.salt = random.u64(..);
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
        if let Quantity::Tokens(sum) = game.monitor().quantity(counter) {
            for mover in self.influence.on_sum(game.net(), counter, sum, wanted.opposite()).iter() {
                self.prices[mover.transition] = self.prices[mover.transition].saturating_add(penalty);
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

    fn firing_cost(&self, transition: TransitionId) -> Cost {
        let progress = self.progress[transition];
        if progress.stamp == self.stamp && progress.unmet == 0 { progress.cost } else { UNREACHED }
    }

    fn support(&self, place: PlaceId, direction: Direction) -> Option<Support> {
        Some(self.supports[place][direction as usize]).filter(|support| support.stamp == self.stamp)
    }

    /// The cheapest way to disable a transition.
    fn disabler(&self, game: &Game, transition: TransitionId) -> Option<(Support, Guard, Direction)> {
        let ways = game.net().guards[transition].iter().flat_map(|guard| {
            Direction::to_violate(guard)
                .filter_map(|way| Some((self.support(guard.place, way)?, *guard, way)))
        });
        ways.min_by_key(|way| way.0.cost)
    }

    fn cheapest_mover(&mut self, game: &Game, counter: CounterId, direction: Direction) -> Option<Mover> {
        let cheapest = match game.monitor().quantity(counter) {
            Quantity::Tokens(sum) => {
                let movers = self.influence.on_sum(game.net(), counter, sum, direction);
                self.work += movers.len() as u64;
                movers.iter().copied().min_by_key(|mover| self.firing_cost(mover.transition))
            }
            Quantity::Enabled(transitions) => {
                self.work += transitions.len() as u64;
                let cheapest = transitions.iter().min_by_key(|&&each| self.firing_cost(each));
                cheapest.map(|&transition| Mover { transition, step: 1 })
            }
        };
        cheapest.filter(|mover| self.firing_cost(mover.transition) != UNREACHED)
    }

    fn counter_cost(&mut self, game: &Game, counter: CounterId, direction: Direction, gap: u128) -> Cost {
        if let (Quantity::Enabled(transitions), Direction::Down) =
            (game.monitor().quantity(counter), direction)
        {
            self.work += transitions.len() as u64;
            let enabled = transitions.iter().filter(|&&each| game.is_enabled(each));
            return enabled
                .map(|&each| self.disabler(game, each).map_or(UNREACHED, |way| way.0.cost))
                .fold(0, add);
        }
        self.cheapest_mover(game, counter, direction).map_or(UNREACHED, |mover| {
            scale(self.firing_cost(mover.transition), 1 + Cost::from(gap.div_ceil(mover.step).ilog2()))
        })
    }

    fn gate_cost(&mut self, game: &Game, gate: GateId) -> Cost {
        self.work += 1;
        match *game.monitor().gate(gate) {
            _ if game.monitor().gate_holds(gate) => 0,
            Gate::All(ref operands) => operands.iter().map(|&each| self.gate_cost(game, each)).fold(0, add),
            Gate::Any(ref operands) => {
                self.cheapest_operand(game, operands).map_or(UNREACHED, |cheapest| cheapest.0)
            }
            Gate::Above(counter, limit) => {
                self.counter_cost(game, counter, Direction::Up, gap(game, counter, limit).saturating_add(1))
            }
            Gate::AtMost(counter, limit) => {
                self.counter_cost(game, counter, Direction::Down, gap(game, counter, limit))
            }
        }
    }

    fn cheapest_operand(&mut self, game: &Game, operands: &[GateId]) -> Option<(Cost, GateId)> {
        let costs =
            operands.iter().map(|&each| (scale(self.gate_cost(game, each), self.aversion(each)), each));
        costs.min().filter(|cheapest| cheapest.0 != UNREACHED)
    }

    fn plan_gate(&mut self, game: &Game, gate: GateId) {
        match *game.monitor().gate(gate) {
            _ if game.monitor().gate_holds(gate) => {}
            Gate::All(ref operands) => {
                if self.gate_cost(game, gate) != UNREACHED {
                    let first = (self.salt >> 8) as usize % operands.len();
                    operands[first..]
                        .iter()
                        .chain(&operands[..first])
                        .for_each(|&each| self.plan_gate(game, each));
                }
            }
            Gate::Any(ref operands) => {
                if let Some((_, operand)) = self.cheapest_operand(game, operands) {
                    self.plan_gate(game, operand);
                }
            }
            Gate::Above(counter, limit) => {
                self.plan_counter(game, counter, Direction::Up, gap(game, counter, limit).saturating_add(1))
            }
            Gate::AtMost(counter, limit) => {
                self.plan_counter(game, counter, Direction::Down, gap(game, counter, limit))
            }
        }
    }

    fn plan_counter(&mut self, game: &Game, counter: CounterId, direction: Direction, gap: u128) {
        let quantity = game.monitor().quantity(counter);
        if let (Quantity::Enabled(transitions), Direction::Down) = (quantity, direction) {
            for &transition in transitions.iter().filter(|&&each| game.is_enabled(each)) {
                if let Some((_, guard, direction)) = self.disabler(game, transition) {
                    let limit =
                        if direction == Direction::Up { guard.window.most } else { guard.window.least };
                    self.plan_place(
                        game,
                        guard.place,
                        direction,
                        game.marking()[guard.place].abs_diff(limit).saturating_add(1),
                    );
                }
            }
        } else if let Some(Mover { transition, step }) = self.cheapest_mover(game, counter, direction) {
            match quantity {
                Quantity::Tokens(_) => {
                    self.plan_firing(game, transition, gap.div_ceil(step).try_into().unwrap_or(u64::MAX))
                }
                Quantity::Enabled(_) => self.plan_enabling(game, transition, 1),
            }
        }
    }

    fn plan_place(&mut self, game: &Game, place: PlaceId, direction: Direction, tokens: u64) {
        if let Some(Support { transition, .. }) = self.support(place, direction) {
            let step =
                game.net().effect(transition, place).map_or(1, |effect| effect.put.abs_diff(effect.take));
            self.plan_firing(game, transition, tokens.div_ceil(step.max(1)));
        }
    }

    fn plan_firing(&mut self, game: &Game, transition: TransitionId, times: u64) {
        if !std::mem::replace(&mut self.progress[transition].planned, true) {
            self.plan_enabling(game, transition, times);
            self.plan.push(Wish { transition, times });
        }
    }

    fn plan_enabling(&mut self, game: &Game, transition: TransitionId, times: u64) {
        for guard in game.net().guards[transition].iter().filter(|guard| !guard.is_met(game.marking())) {
            let direction = Direction::to_meet(guard, game.marking()[guard.place]);
            let used_up = game
                .net()
                .effect(transition, guard.place)
                .map_or(0, |effect| effect.take.saturating_sub(effect.put));
            let tokens = guard.distance(game.marking()).saturating_add(used_up.saturating_mul(times - 1));
            self.plan_place(game, guard.place, direction, tokens);
        }
    }
}

fn gap(game: &Game, counter: CounterId, limit: i128) -> u128 {
    game.monitor().value(counter).abs_diff(limit)
}

fn add(one: Cost, other: Cost) -> Cost {
    if one.max(other) == UNREACHED { UNREACHED } else { one.saturating_add(other).min(UNREACHED - 1) }
}

fn scale(cost: Cost, factor: Cost) -> Cost {
    if cost == UNREACHED { UNREACHED } else { cost.saturating_mul(factor).min(UNREACHED - 1) }
}
