//! What an explored relaxation says that a goal costs, and the plan that reaches it.

use petrace_model::{PlaceId, TransitionId};
use petrace_toolbox::firing::{CounterId, Game, Gate, GateId, Guard, Quantity};

use super::{Cost, Relaxation, Support, UNREACHED, Wish};
use crate::pt::influence::{Direction, Mover};

impl Relaxation {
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

    pub(super) fn counter_cost(
        &mut self,
        game: &Game,
        counter: CounterId,
        direction: Direction,
        gap: u128,
    ) -> Cost {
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

    pub(super) fn gate_cost(&mut self, game: &Game, gate: GateId) -> Cost {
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

    pub(super) fn plan_gate(&mut self, game: &Game, gate: GateId) {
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

    pub(super) fn plan_counter(&mut self, game: &Game, counter: CounterId, direction: Direction, gap: u128) {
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
                Quantity::Tokens(sum) if self.is_spreading && gap > step => {
                    let movers = self.influence.on_sum(game.net(), counter, sum, direction);
                    self.plan_spread(game, &movers, gap);
                }
                Quantity::Tokens(_) => {
                    self.plan_firing(game, transition, gap.div_ceil(step).try_into().unwrap_or(u64::MAX))
                }
                Quantity::Enabled(_) => self.plan_enabling(game, transition, 1),
            }
        }
    }

    /// Closes a gap by an equal share from each of the cheapest movers, as a sum over many processes needs.
    fn plan_spread(&mut self, game: &Game, movers: &[Mover], mut gap: u128) {
        let mut priced =
            movers.iter().map(|mover| (self.firing_cost(mover.transition), mover)).collect::<Vec<_>>();
        priced.sort_unstable_by_key(|each| each.0);
        let dearest = priced.first().map_or(0, |cheapest| scale(cheapest.0, 8));
        priced.retain(|each| each.0 <= dearest);
        let share = gap.div_ceil(priced.len().max(1) as u128);
        for (_, mover) in priced {
            if gap == 0 {
                break;
            }
            self.plan_firing(
                game,
                mover.transition,
                share.div_ceil(mover.step).try_into().unwrap_or(u64::MAX),
            );
            gap = gap.saturating_sub(share.max(mover.step));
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
