//! Proving conditions unreachable in the working net, by its state equation.
//!
//! Most conditions that the rules wonder about are reachable, and a short walk shows that far sooner than a
//! linear program can.

use petrace_contract::{OptionKind, OptionSpec, Session, Stop, Technique};
use petrace_model::{Condition, PtNet};
use petrace_toolbox::firing::{CompiledNet, Game};
use petrace_toolbox::linear::StateEquation;

use super::net::WorkingNet;
use super::numbering::Numbering;

pub const LINEAR: OptionSpec = OptionSpec {
    name: "linear",
    summary: "millions of steps to spend on the state equation; 0 for none",
    kind: OptionKind::Number { default: 0 },
};

/// One proof, or the walk, may take this share of a search's steps.
const SHARES: u64 = 4;
/// Setting a search up takes about this many steps for each node and arc.
const STEPS_TO_SET_UP: u64 = 32;
/// The solver's steps in a unit of a session's work.
const STEPS_PER_UNIT: u64 = 8;
/// A walk takes at most this many firings for each node of the net.
const FIRINGS_PER_NODE: usize = 64;

pub struct Prover<'a, 'race> {
    session: &'a mut Session<'race>,
    numbering: &'a Numbering<'a>,
    net: &'a PtNet,
    equation: StateEquation<'a>,
    budget: u64,
}

/// What `search` finds with a prover for this net; nothing, if there are too few steps left for one.
///
/// Each search gets half of what is left, so the later ones are not starved.
pub fn with_prover<T: Default>(
    working: &WorkingNet,
    session: &mut Session,
    search: impl FnOnce(&mut Prover) -> Result<T, Stop>,
) -> Result<T, Stop> {
    let total = session.settings.options.number(&LINEAR).saturating_mul(1_000_000);
    let budget = total.saturating_sub(session.work_done().saturating_mul(STEPS_PER_UNIT)) / 2;
    let setting_up = working.size() as u64 * STEPS_TO_SET_UP;
    if budget <= setting_up {
        return Ok(T::default());
    }
    session.work(setting_up / STEPS_PER_UNIT)?;
    let numbering = &Numbering::new(working);
    let net = &numbering.net()?;
    match StateEquation::new(net, &numbering.facts().iter().collect(), session.settings.seed) {
        Ok(equation) => search(&mut Prover { session, numbering, net, equation, budget }),
        Err(_) => Ok(T::default()),
    }
}

impl Prover<'_, '_> {
    /// The candidates whose condition no marking of a random walk satisfies.
    pub fn unseen<T>(&mut self, candidates: impl Iterator<Item = (T, Condition)>) -> Result<Vec<T>, Stop> {
        let compiled = CompiledNet::new(self.net);
        let mut game = Game::new(&compiled);
        let mut unseen = Vec::new();
        for (candidate, condition) in candidates {
            if let Some(condition) = self.numbering.condition(&condition) {
                game.watch(&condition);
                unseen.push(Some(candidate));
            }
        }
        let degrees = self.net.connections_by_place();
        let mut random = fastrand::Rng::with_seed(self.session.settings.seed);
        let nodes = self.net.places.len() + self.net.transitions.len();
        let (mut effort, mut left) = (0, unseen.len());
        for step in 1..=FIRINGS_PER_NODE * nodes {
            while let Some(reached) = game.next_reached() {
                unseen[reached.index()] = None;
                left -= 1;
            }
            if left == 0 || effort > self.budget / SHARES {
                break;
            }
            self.session.work(1)?;
            match game.random_enabled(&mut random).filter(|_| step % (4 * nodes) != 0) {
                Some(transition) if game.fire(transition).is_ok() => {
                    let arcs = self.net.transitions[transition].connections();
                    effort += arcs.iter().map(|arc| degrees[arc.place].len() as u64).sum::<u64>();
                }
                _ => {
                    game.restart();
                    effort += self.net.places.len() as u64;
                }
            }
        }
        self.budget = self.budget.saturating_sub(effort);
        self.session.work(effort / STEPS_PER_UNIT)?;
        Ok(unseen.into_iter().flatten().collect())
    }

    /// True only if no reachable marking satisfies the condition.
    pub fn refutes(&mut self, condition: &Condition) -> Result<bool, Stop> {
        let before = self.equation.solver.work_done();
        let limit = self.budget.saturating_sub(before).min(self.budget / SHARES);
        let refuted = limit > 0
            && self.numbering.condition(condition).is_some_and(|goal| !self.equation.can_hold(&goal, limit));
        if refuted {
            self.session.note_technique(Technique::LinearProgramming);
        }
        self.session.work((self.equation.solver.work_done() - before) / STEPS_PER_UNIT)?;
        Ok(refuted)
    }
}
