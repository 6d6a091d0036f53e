//! Builds the reachable markings under several orders in turn, since no metric tells for sure which is good.
//!
//! Each trial keeps its diagram between turns. The budgets double, and the better ranked get larger ones.

use petrace_model::{Marking, PtNet, TokenGame};

use crate::clock::{Clock, Halt, Outcome};
use crate::diagram::{Exploration, Forest, Set};
use crate::order::Order;
use crate::rules::Rules;
use crate::space::StateSpace;

const FIRST_BUDGET: u64 = 1 << 17;

struct Trial<'a> {
    order: Order,
    started: Option<(Forest<'a>, Exploration)>,
}

impl<'a> Trial<'a> {
    fn bytes(&self) -> usize {
        self.started.as_ref().map_or(0, |(forest, _)| forest.bytes())
    }

    fn go_on(&mut self, rules: &Rules, initial: &Marking, clock: &'a Clock, memory: usize) -> Outcome<Set> {
        let (forest, exploration) = match &mut self.started {
            Some(started) => started,
            None => {
                let mut forest = Forest::new(&self.order.variables, clock);
                let exploration = forest.start_exploration(rules.changing())?;
                self.started.insert((forest, exploration))
            }
        };
        forest.limit_memory(memory);
        forest.explore(exploration, initial)
    }
}

/// `orders` are ranked, the best first.
pub fn explore<'a>(
    net: &'a PtNet,
    rules: &'a Rules,
    orders: Vec<Order>,
    clock: &'a Clock,
) -> Outcome<StateSpace<'a>> {
    let (memory, initial) = (clock.session().settings.memory, net.initial_marking());
    let mut trials: Vec<_> = orders.into_iter().map(|order| Trial { order, started: None }).collect();
    let mut budget = FIRST_BUDGET.max(16 * net.connections().count() as u64);
    while !trials.is_empty() {
        let mut rank = 0;
        while rank < trials.len() {
            let mut trial = trials.remove(rank);
            // The others may hold a quarter of the memory. Beyond that, the worst ranked go.
            while trials.iter().map(Trial::bytes).sum::<usize>() > memory / 4 {
                trials.pop();
            }
            let room = memory - trials.iter().map(Trial::bytes).sum::<usize>();
            clock.start_turn(if trials.is_empty() { u64::MAX } else { budget / (rank as u64 + 1) }, None);
            let outcome = trial.go_on(rules, &initial, clock, room);
            tracing::debug!(
                order = trial.order.name,
                work = clock.now(),
                bytes = trial.bytes(),
                "a turn ends"
            );
            match (outcome, trial.started) {
                (Ok(reachable), Some((mut forest, _))) => {
                    forest.limit_memory(memory);
                    return Ok(StateSpace::new(net, rules, forest, reachable));
                }
                (Ok(_) | Err(Halt::TurnOver), started) => {
                    trials.insert(rank.min(trials.len()), Trial { order: trial.order, started });
                    rank += 1;
                }
                (Err(Halt::OutOfMemory), _) => {}
                (Err(halt), _) => return Err(halt),
            }
        }
        let nodes: usize =
            trials.iter().flat_map(|trial| &trial.started).map(|each| each.0.node_count()).sum();
        clock.session().progress(format!("{nodes} nodes"));
        budget = budget.saturating_mul(2);
    }
    Err(Halt::OutOfMemory)
}
