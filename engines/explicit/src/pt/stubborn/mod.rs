//! Valmari's stubborn sets, grown from the goals as by Schmidt, and by Bønneland, Jensen, Larsen, Muñiz and Srba.
//!
//! The set starts with transitions of which one must fire before any aim is reached. It is then closed: with a
//! disabled member come all that could meet one violated guard of it, and with an enabled member all that it
//! could disable or that it does not commute with. On any run to an aim, the first member to fire is then
//! enabled already and can be moved to the front. So firing members alone preserves the reachability of each
//! goal and the maximum of each sum, for every kind of arc, and needs no proviso on cycles.

mod runs;

use index_vec::{IndexVec, index_vec};
use petrace_contract::Knowledge;
use petrace_model::{PlaceId, TransitionId};
use petrace_toolbox::firing::{CounterId, Effect, Game, Gate, GateId, Guard, Quantity, Rows};

use super::influence::{Direction, Influence};
use crate::agenda::Aim;

/// How many sets are built for one marking, where there is a choice, in search of a small one.
const ATTEMPTS: usize = 3;
/// A longer list of transitions is judged by its length alone.
const LONGEST_INSPECTED: usize = 12;
/// An enabled member is as unwelcome as this many disabled ones.
const ENABLED_COST: usize = 8;
/// The stamp of a transition that never fires, and so counts as a member of every set.
const DEAD: u64 = u64::MAX;

/// The lists of a place that the set holds in full, by the stamp of the set.
#[derive(Clone, Copy, Default)]
struct Included {
    movers: [u64; 2],
    sensitive: [u64; 2],
}

pub struct StubbornSets {
    influence: Influence,
    resetters: Rows<PlaceId, TransitionId>,
    set: Members,
    included: IndexVec<PlaceId, Included>,
    /// The enabled members of the smallest set so far.
    smallest: Vec<TransitionId>,
    attempt: usize,
    had_choice: bool,
    random: fastrand::Rng,
}

struct Members {
    stamp: u64,
    stamps: IndexVec<TransitionId, u64>,
    enabled: Vec<TransitionId>,
    pending_disabled: Vec<TransitionId>,
    work: u64,
}

impl Members {
    #[inline]
    fn contains(&self, transition: TransitionId) -> bool {
        self.stamps[transition] >= self.stamp
    }

    #[inline]
    fn extend(&mut self, game: &Game, transitions: impl IntoIterator<Item = TransitionId>) {
        for transition in transitions {
            self.work += 1;
            if !self.contains(transition) {
                self.stamps[transition] = self.stamp;
                if game.is_enabled(transition) { &mut self.enabled } else { &mut self.pending_disabled }
                    .push(transition);
            }
        }
    }

    /// A guess at the harm of adding these.
    #[inline]
    fn cost(&self, game: &Game, transitions: impl ExactSizeIterator<Item = TransitionId>) -> usize {
        if transitions.len() > LONGEST_INSPECTED {
            return 2 * transitions.len();
        }
        let new = transitions.filter(|&each| !self.contains(each));
        new.map(|each| if game.is_enabled(each) { ENABLED_COST } else { 1 }).sum()
    }
}

impl StubbornSets {
    pub fn new(game: &Game, knowledge: &Knowledge, seed: u64) -> Self {
        let net = game.net();
        let stamps = net.transitions().map(|each| if knowledge.is_dead(each) { DEAD } else { 0 }).collect();
        Self {
            influence: Influence::new(net),
            resetters: net.transitions_by_effect(Effect::resets),
            set: Members { stamp: 0, stamps, enabled: Vec::new(), pending_disabled: Vec::new(), work: 0 },
            included: index_vec![Included::default(); net.place_count()],
            smallest: Vec::new(),
            attempt: 0,
            had_choice: false,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// The enabled members of a stubborn set. No condition among the aims may hold.
    pub fn enabled_members(&mut self, game: &Game, aims: &[Aim], edition: u64) -> &[TransitionId] {
        self.smallest_of(game, edition, |sets| sets.close(game, aims, |_| true))
    }

    /// The enabled members of the smallest set that `build` completes, or else all that are enabled.
    fn smallest_of(
        &mut self,
        game: &Game,
        edition: u64,
        build: impl Fn(&mut Self) -> bool,
    ) -> &[TransitionId] {
        self.influence.keep_up_with(edition);
        self.smallest.clear();
        self.smallest.extend(game.enabled());
        for attempt in 0..ATTEMPTS {
            (self.attempt, self.had_choice) = (attempt, false);
            self.set.stamp += 1;
            self.set.enabled.clear();
            self.set.pending_disabled.clear();
            if build(self) {
                std::mem::swap(&mut self.smallest, &mut self.set.enabled);
            }
            if !self.had_choice || self.smallest.len() <= 1 {
                break;
            }
        }
        &self.smallest
    }

    /// The work done since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.set.work) / 4
    }

    /// Completes the set, unless it turns out no smaller than the smallest, or an enabled member is not allowed.
    fn close(&mut self, game: &Game, aims: &[Aim], is_allowed: impl Fn(TransitionId) -> bool) -> bool {
        let mut closed = 0;
        let mut aims = aims.iter();
        while self.set.enabled.len() < self.smallest.len() {
            if let Some(&transition) = self.set.enabled.get(closed) {
                if !is_allowed(transition) {
                    return false;
                }
                closed += 1;
                self.add_conflicting(game, transition);
            } else if let Some(transition) = self.set.pending_disabled.pop() {
                self.add_enabling(game, transition);
            } else {
                match aims.next() {
                    Some(&Aim::Reach(condition)) => self.add_necessary(game, game.monitor().root(condition)),
                    Some(&Aim::Raise(sum)) => self.add_moving(game, sum, Direction::Up),
                    None => return true,
                }
            }
        }
        false
    }

    /// Adds transitions of which one must fire before the gate, which does not hold, can.
    fn add_necessary(&mut self, game: &Game, gate: GateId) {
        let monitor = game.monitor();
        match *monitor.gate(gate) {
            Gate::Any(ref operands) => operands.iter().for_each(|&operand| self.add_necessary(game, operand)),
            Gate::All(ref operands) => {
                let failing = operands.iter().copied().filter(|&operand| !monitor.gate_holds(operand));
                if let Some(operand) = self.choose(failing, |sets, operand| sets.gate_cost(game, operand)) {
                    self.add_necessary(game, operand);
                }
            }
            Gate::Above(counter, _) => self.add_moving(game, counter, Direction::Up),
            Gate::AtMost(counter, _) => self.add_moving(game, counter, Direction::Down),
        }
    }

    /// Adds transitions of which one must fire before a sum moves, or before some of a list of transitions
    /// become enabled or all become disabled.
    fn add_moving(&mut self, game: &Game, counter: CounterId, direction: Direction) {
        match game.monitor().quantity(counter) {
            Quantity::Tokens(sum) => {
                let movers = self.influence.on_sum(game.net(), counter, sum, direction);
                self.set.extend(game, movers.iter().map(|mover| mover.transition));
            }
            Quantity::Enabled(transitions) if direction == Direction::Up => {
                self.set.extend(game, transitions.iter().copied());
            }
            Quantity::Enabled(transitions) => {
                let is_deadlock = transitions.len() == game.net().transition_count();
                let candidates = if is_deadlock { game.enabled() } else { transitions };
                self.set.work += candidates.len() as u64;
                let enabled = candidates.iter().copied().filter(|&each| game.is_enabled(each));
                self.add_disabling_one(game, enabled);
            }
        }
    }

    /// Chooses one of the transitions, and adds all that could disable it.
    fn add_disabling_one(
        &mut self,
        game: &Game,
        enabled: impl Iterator<Item = TransitionId>,
    ) -> Option<TransitionId> {
        let key = self.choose(enabled, |sets, each| sets.disabling_cost(game, each))?;
        for guard in &game.net().guards[key] {
            Direction::to_violate(guard).for_each(|direction| self.add_movers(game, guard.place, direction));
        }
        Some(key)
    }

    /// The cheapest at the first attempt, and any at the later ones.
    fn choose<T: Copy>(
        &mut self,
        options: impl Iterator<Item = T>,
        mut cost: impl FnMut(&mut Self, T) -> usize,
    ) -> Option<T> {
        let mut count = 0;
        let chosen = options.min_by_key(|&option| {
            count += 1;
            if self.attempt == 0 { cost(self, option) } else { self.random.usize(..) }
        });
        self.had_choice |= count > 1;
        chosen
    }

    fn gate_cost(&mut self, game: &Game, gate: GateId) -> usize {
        let monitor = game.monitor();
        self.set.work += 1;
        let (counter, direction) = match *monitor.gate(gate) {
            Gate::Any(ref operands) => return operands.iter().map(|&each| self.gate_cost(game, each)).sum(),
            Gate::All(ref operands) => {
                let failing = operands.iter().filter(|&&operand| !monitor.gate_holds(operand));
                return failing.map(|&each| self.gate_cost(game, each)).min().unwrap_or(0);
            }
            Gate::Above(counter, _) => (counter, Direction::Up),
            Gate::AtMost(counter, _) => (counter, Direction::Down),
        };
        match monitor.quantity(counter) {
            Quantity::Tokens(sum) => {
                let movers = self.influence.on_sum(game.net(), counter, sum, direction);
                self.set.cost(game, movers.iter().map(|mover| mover.transition))
            }
            Quantity::Enabled(transitions) if direction == Direction::Up => {
                self.set.cost(game, transitions.iter().copied())
            }
            Quantity::Enabled(_) => ENABLED_COST,
        }
    }

    fn disabling_cost(&self, game: &Game, transition: TransitionId) -> usize {
        let cost = |guard: &Guard| -> usize {
            Direction::to_violate(guard).map(|direction| self.movers_cost(game, guard.place, direction)).sum()
        };
        game.net().guards[transition].iter().map(cost).sum()
    }

    #[inline]
    fn movers_cost(&self, game: &Game, place: PlaceId, direction: Direction) -> usize {
        if self.included[place].movers[direction as usize] == self.set.stamp {
            return 0;
        }
        self.set.cost(game, self.influence.on_place(place, direction).iter().copied())
    }

    /// Adds all that could meet one violated guard of a disabled transition: its *scapegoat*.
    #[inline]
    fn add_enabling(&mut self, game: &Game, transition: TransitionId) {
        let mut scapegoat = None;
        for guard in game.net().guards[transition].iter().filter(|guard| !guard.is_met(game.marking())) {
            self.set.work += 2;
            let direction = Direction::to_meet(guard, game.marking()[guard.place]);
            match self.movers_cost(game, guard.place, direction) {
                0 => return,
                cost if scapegoat.is_none_or(|(least, _, _)| cost < least) => {
                    scapegoat = Some((cost, guard.place, direction));
                }
                _ => {}
            }
        }
        if let Some((_, place, direction)) = scapegoat {
            self.add_movers(game, place, direction);
        }
    }

    /// Adds all that an enabled transition could disable, or does not commute with.
    #[inline]
    fn add_conflicting(&mut self, game: &Game, transition: TransitionId) {
        for effect in &game.net().effects[transition] {
            let place = effect.place;
            self.set.extend(game, self.resetters[place].iter().copied());
            for (direction, moves) in
                [(Direction::Up, effect.may_raise()), (Direction::Down, effect.may_lower())]
            {
                if effect.resets() {
                    self.add_movers(game, place, direction);
                }
                let stamp = &mut self.included[place].sensitive[direction as usize];
                if moves && std::mem::replace(stamp, self.set.stamp) != self.set.stamp {
                    let guards = game.net().guards_on[place].iter();
                    let sensitive =
                        guards.filter(|guard| Direction::to_violate(guard).any(|each| each == direction));
                    self.set.extend(game, sensitive.map(|guard| guard.transition));
                }
            }
        }
    }

    #[inline]
    fn add_movers(&mut self, game: &Game, place: PlaceId, direction: Direction) {
        let stamp = &mut self.included[place].movers[direction as usize];
        if std::mem::replace(stamp, self.set.stamp) != self.set.stamp {
            self.set.extend(game, self.influence.on_place(place, direction).iter().copied());
        }
    }
}
