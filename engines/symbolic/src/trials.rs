//! Builds the reachable markings under several orders in turn, since no metric tells for sure which is good.
//!
//! The trials stand on a ladder. Each round doubles the work that every rung allows, and a new order starts
//! at the bottom. A trial climbs past another if it found more markings with the same work. It keeps its
//! diagram between turns.

use petrace_contract::Stop;
use petrace_model::{Marking, PtNet, TokenGame};

use crate::clock::{Clock, Halt, Outcome};
use crate::diagram::{Effect, Exploration, Forest, MOST_LEVELS, Set};
use crate::leaps::leaps;
use crate::order::{Digits, Order, Orders, Structure};
use crate::rules::Rules;
use crate::space::StateSpace;

/// For each rung from the top, how many doublings of work it lags behind.
const LAGS: [usize; 8] = [0, 1, 2, 2, 3, 3, 4, 4];
/// The rounds begin with enough doublings for the lowest rung to have a turn.
const FIRST_ROUND: usize = 4;
const FIRST_PROPOSALS: usize = 3;
/// In rounds.
const LONG_LEAD: usize = 3;
const LEAST_TURN: u64 = 1 << 12;
/// When this many leaders have filled the memory, another is unlikely to fit.
const MOST_FAILURES: usize = 3;

struct Trial<'a> {
    forest: Forest<'a>,
    exploration: Exploration,
    /// How many trials began before it.
    number: usize,
    /// Its progress after each turn. Each turn doubles its work.
    magnitudes: Vec<f64>,
}

impl Trial<'_> {
    fn is_ahead_of(&self, other: &Self) -> bool {
        self.magnitudes.iter().zip(&other.magnitudes).next_back().is_some_and(|(own, others)| own > others)
    }
}

struct Ladder<'a, 'clock, 'link> {
    rules: &'a Rules,
    leaps: Vec<Vec<Effect>>,
    clock: &'a Clock<'clock, 'link>,
    initial: Marking,
    has_colours: bool,
    memory: usize,
    first_turn: u64,
    round: usize,
    /// The round in which the top rung last changed hands.
    led_since: usize,
    failures: usize,
    entered: usize,
    /// The most promising first.
    trials: Vec<Trial<'a>>,
}

type Finished<'a> = Option<(Forest<'a>, Set)>;

pub fn explore<'a>(net: &'a PtNet, rules: &'a Rules, clock: &'a Clock) -> Result<StateSpace<'a>, Stop> {
    check_height(net.places.len())?;
    let structure = Structure::new(net, rules, &clock.session());
    let orders = Orders::new(&structure, None, &clock.session());
    race(net, rules, orders, Vec::new(), clock)
}

/// With the places that hold many tokens split into digits. It declines unless one may hold `many`.
pub fn explore_digits<'a>(
    net: &'a PtNet,
    rules: &'a Rules,
    many: u64,
    clock: &'a Clock,
) -> Result<StateSpace<'a>, Stop> {
    let few = || Stop::declined("no place seems to hold many tokens");
    // Bounds take long to find, and are loose. Tokens seldom pile up where no place and no arc has several.
    let changes = rules.changing().flatten().map(|effect| effect.change);
    if changes.map(|change| change.put.max(net.places[change.place].initial)).fold(0, u64::max) < many / 2 {
        return Err(few());
    }
    let structure = Structure::new(net, rules, &clock.session());
    let digits = Digits::new(&structure, many).ok_or_else(few)?;
    check_height(net.places.len() * digits.count)?;
    let orders = Orders::new(&structure, Some(&digits), &clock.session());
    race(net, rules, orders, leaps(rules, &digits), clock)
}

fn check_height(levels: usize) -> Result<(), Stop> {
    let fits = levels <= MOST_LEVELS;
    fits.then_some(()).ok_or_else(|| Stop::declined("the net has too many places for a decision diagram"))
}

fn race<'a>(
    net: &'a PtNet,
    rules: &'a Rules,
    mut orders: Orders,
    leaps: Vec<Vec<Effect>>,
    clock: &'a Clock,
) -> Result<StateSpace<'a>, Stop> {
    let mut ladder = Ladder {
        rules,
        leaps,
        clock,
        initial: net.initial_marking(),
        has_colours: net.origins.is_some(),
        memory: clock.session().settings.memory,
        first_turn: LEAST_TURN.max((net.places.len() + net.connections().count()) as u64),
        round: FIRST_ROUND,
        led_since: FIRST_ROUND,
        failures: 0,
        entered: 0,
        trials: Vec::new(),
    };
    loop {
        if let Some((mut forest, reachable)) = ladder.play_round(&mut orders)? {
            forest.limit_memory(ladder.memory);
            return Ok(StateSpace::new(net, rules, forest, reachable));
        }
        let Some(leader) = ladder.trials.first() else { return Err(Stop::OutOfMemory) };
        let exponent = leader.exploration.magnitude / std::f64::consts::LN_10;
        clock
            .session()
            .progress(format!("10^{exponent:.0} markings in {} nodes", leader.forest.node_count()));
        ladder.round += 1;
    }
}

impl<'a> Ladder<'a, '_, '_> {
    fn play_round(&mut self, orders: &mut Orders) -> Result<Finished<'a>, Stop> {
        for rung in 0..LAGS.len() {
            if let Some(finished) = self.climb(rung)? {
                return Ok(Some(finished));
            }
        }
        // The first orders are worth more care than those that only might displace them.
        let (proposals, effort) = match self.round {
            FIRST_ROUND => (FIRST_PROPOSALS, self.work_after(FIRST_ROUND)),
            round => (1, self.work_after(round - self.lag(1))),
        };
        // The colours of an unfolding often give the best order, and cost nothing.
        let wildcard_turn = if self.has_colours { 0 } else { proposals };
        for turn in 0..=proposals {
            let proposed = match turn == wildcard_turn {
                true => orders.wildcard(&mut self.clock.session())?,
                false => orders.propose(effort, &mut self.clock.session())?,
            };
            self.trials.truncate(LAGS.len() - proposed.len());
            for order in proposed {
                self.enter(&order)?;
                if let Some(finished) = self.climb(self.trials.len() - 1)? {
                    return Ok(Some(finished));
                }
            }
        }
        Ok(None)
    }

    /// The longer one trial leads, the less likely the others are to pass it.
    fn lag(&self, rung: usize) -> usize {
        LAGS[rung] + usize::from(rung > 0 && self.round >= self.led_since + LONG_LEAD)
    }

    /// The work of a trial whose first turn was doubled this often.
    fn work_after(&self, doublings: usize) -> u64 {
        self.first_turn.saturating_mul(2u64.saturating_pow(doublings as u32))
    }

    fn enter(&mut self, order: &Order) -> Outcome<()> {
        let mut forest = Forest::new(order, self.clock);
        let exploration = forest.start_exploration(self.rules.changing(), &self.leaps)?;
        self.trials.push(Trial { forest, exploration, number: self.entered, magnitudes: Vec::new() });
        self.entered += 1;
        Ok(())
    }

    /// Gives the trial on this rung, if any, the turns that are due to it there, and on each rung that it earns.
    fn climb(&mut self, mut rung: usize) -> Outcome<Finished<'a>> {
        while let Some(turns) = self.trials.get(rung).map(|trial| trial.magnitudes.len()) {
            if turns + self.lag(rung) > self.round {
                if rung == 0 || !self.trials[rung].is_ahead_of(&self.trials[rung - 1]) {
                    break;
                }
                self.trials.swap(rung, rung - 1);
                rung -= 1;
                if rung == 0 {
                    self.led_since = self.round;
                }
                continue;
            }
            let mut trial = self.trials.remove(rung);
            trial.forest.limit_memory(self.make_room(rung));
            self.clock.start_turn(self.work_after(turns.saturating_sub(1)), None);
            match trial.forest.explore(&mut trial.exploration, &self.initial) {
                Ok(reachable) => {
                    tracing::debug!(
                        trial = trial.number,
                        rung,
                        turns,
                        work = self.clock.now(),
                        nodes = trial.forest.node_count(),
                        "explored"
                    );
                    return Ok(Some((trial.forest, reachable)));
                }
                Err(Halt::TurnOver) => {
                    trial.magnitudes.push(trial.exploration.magnitude);
                    self.trials.insert(rung, trial);
                }
                Err(Halt::OutOfMemory) if rung > 0 => {}
                Err(Halt::OutOfMemory) if self.failures + 1 < MOST_FAILURES => self.failures += 1,
                Err(halt) => return Err(halt),
            }
        }
        Ok(None)
    }

    /// The trials from this rung down may hold a quarter of the memory, and beyond that the lowest go. Gives
    /// what all of them leave.
    fn make_room(&mut self, rung: usize) -> usize {
        let bytes = |trials: &[Trial]| trials.iter().map(|trial| trial.forest.bytes()).sum::<usize>();
        while bytes(&self.trials[rung..]) > self.memory / 4 {
            self.trials.pop();
        }
        self.memory.saturating_sub(bytes(&self.trials))
    }
}
