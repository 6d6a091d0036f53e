//! Finds refutations in the checker's own steps: branch and bound over the state equation.
//!
//! The simplex method finds a rational point within the limits assumed so far. Whatever that point violates gives
//! the next case split: a disjunction, a siphon, a trap, or being whole. Where there is no point, the multipliers
//! close the case. Each refutation tells which assumptions it used, so that a split which one of its cases did not
//! need is cut out, with all its other cases (Gaschnig's backjumping).

mod lemmas;
mod program;

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use petrace_certificate::{Arcs, Formula, Step};
use petrace_contract::{Session, Stop};
use petrace_model::Overflow;
use petrace_toolbox::linear::Status;

use self::lemmas::Lemmas;
use self::program::{Node, Program};

/// The steps of the simplex method in one unit of the session's work.
const STEPS_PER_UNIT: u64 = 8;
const STEPS_PER_SLICE: u64 = 1 << 19;
const BYTES_PER_ELEMENT: u64 = 600;
/// Of nested splits.
const MOST_DEPTH: usize = 20_000;
/// Of nested splits that make a number whole. There may be no end to those.
const MOST_ROUNDINGS: usize = 60;
const MOST_STEPS: usize = 400_000;

/// Numbers the assumptions in force: the capacities, the premises, then the cases from the outside in.
type Level = usize;
type Levels = BTreeSet<Level>;

#[derive(Debug)]
pub enum Halt {
    /// More work will not help.
    Stuck,
    OutOfWork,
    Stopped(Stop),
}

impl From<Overflow> for Halt {
    fn from(_: Overflow) -> Self {
        Self::Stuck
    }
}

pub struct Budget<'a, 'b> {
    deadline: u64,
    session: &'a mut Session<'b>,
}

impl<'a, 'b> Budget<'a, 'b> {
    pub fn of(work: u64, session: &'a mut Session<'b>) -> Self {
        Self { deadline: session.work_done().saturating_add(work), session }
    }

    fn spend(&mut self, steps: u64) -> Result<(), Halt> {
        self.session.work(1 + steps / STEPS_PER_UNIT).map_err(Halt::Stopped)?;
        if self.session.work_done() > self.deadline { Err(Halt::OutOfWork) } else { Ok(()) }
    }
}

pub struct Refutation {
    pub steps: Vec<Step>,
    /// The positions of those that it uses.
    pub premises: Vec<usize>,
}

struct Disjunction {
    operands: Rc<[Node]>,
    level: Level,
    /// Whether one of its operands is the case in hand, or around it.
    is_split: bool,
}

pub struct Refuter<'a> {
    pub arcs: &'a Arcs<'a>,
    /// The number of nodes and arcs.
    size: u64,
    program: Program,
    lemmas: Lemmas,
    disjunctions: Vec<Disjunction>,
    /// That of the next assumption.
    level: Level,
    roundings: usize,
    steps: Vec<Step>,
}

impl<'a> Refuter<'a> {
    pub fn new(arcs: &'a Arcs<'a>, session: &Session) -> Result<Self, Stop> {
        let net = arcs.net;
        let size = (net.places.len() + net.transitions.len() + net.connections().count()) as u64;
        if size * BYTES_PER_ELEMENT > session.settings.memory as u64 {
            return Err(Stop::OutOfMemory);
        }
        let (program, lemmas) = (Program::new(arcs)?, Lemmas::new(net));
        let (disjunctions, steps) = Default::default();
        Ok(Self { arcs, size, program, lemmas, disjunctions, level: 0, roundings: 0, steps })
    }

    /// Enough for most goals that the equation refutes at once.
    pub fn first_budget(&self) -> u64 {
        (1 << 15) + 32 * self.size
    }

    /// Assumes these and nothing else.
    pub fn start_from(&mut self, premises: &[Formula]) -> Result<(), Halt> {
        self.program.reset(self.arcs)?;
        (self.disjunctions, self.level) = Default::default();
        for premise in std::iter::once(&Formula::within_capacities(self.arcs.net)).chain(premises) {
            let node = self.program.compile(premise)?;
            self.assume(&node);
            self.level += 1;
        }
        Ok(())
    }

    pub fn refute(&mut self, goal: &Formula, budget: &mut Budget) -> Result<Refutation, Halt> {
        self.steps.clear();
        let goal = self.program.compile(goal)?;
        let levels = self.refute_case(&goal, budget)?;
        let premises = levels.into_iter().filter(|level| (1..self.level).contains(level));
        let premises = premises.map(|level| level - 1).collect();
        Ok(Refutation { steps: std::mem::take(&mut self.steps), premises })
    }

    fn assume(&mut self, node: &Node) {
        match node {
            Node::Limit(variable, range) => self.program.restrict(*variable, *range, self.level),
            Node::All(operands) => operands.iter().for_each(|operand| self.assume(operand)),
            Node::Any(operands) => self.disjunctions.push(Disjunction {
                operands: operands.clone(),
                level: self.level,
                is_split: false,
            }),
        }
    }

    /// Appends the steps that refute the case, and gives the assumptions that they use.
    fn refute_case(&mut self, case: &Node, budget: &mut Budget) -> Result<Levels, Halt> {
        if self.level > MOST_DEPTH || self.steps.len() > MOST_STEPS {
            return Err(Halt::Stuck);
        }
        let (restrictions, disjunctions) = (self.program.restrictions(), self.disjunctions.len());
        self.assume(case);
        let found = if self.program.contradicts(case) {
            self.steps.push(Step::Clash);
            let mut levels = Levels::from([self.level]);
            self.program.blame(case, &mut levels);
            Ok(levels)
        } else {
            self.level += 1;
            let found = self.close(budget);
            self.level -= 1;
            found
        };
        self.program.retract(restrictions);
        self.disjunctions.truncate(disjunctions);
        found
    }

    fn close(&mut self, budget: &mut Budget) -> Result<Levels, Halt> {
        if let Some(forced) = self.forced_disjunction() {
            return self.take_cases(forced, budget);
        }
        if let Some(levels) = self.solve(budget)? {
            return Ok(levels);
        }
        if let Some(violated) = self.violated_disjunction() {
            let operands = self.disjunctions[violated].operands.iter();
            let open = operands.filter(|operand| !self.program.contradicts(operand));
            let nearest = open.min_by(|a, b| self.program.distance(a).total_cmp(&self.program.distance(b)));
            return match nearest.filter(|operand| matches!(operand, Node::Limit(..))) {
                // Unlike the disjunction's own cases, these two do not overlap.
                Some(limit) => self.split(self.program.formula(limit), budget),
                None => self.take_cases(violated, budget),
            };
        }
        budget.spend(8 * self.size)?;
        if let Some((step, cases)) = self.lemmas.violated(self.arcs, &self.program) {
            return self.branch_on(step, &cases, budget);
        }
        let rounding = self.program.rounding(self.roundings).filter(|_| self.roundings < MOST_ROUNDINGS);
        let rounding = rounding.ok_or(Halt::Stuck)?;
        self.roundings += 1;
        let found = self.split(rounding, budget);
        self.roundings -= 1;
        found
    }

    /// Closes the case if it has no rational point.
    fn solve(&mut self, budget: &mut Budget) -> Result<Option<Levels>, Halt> {
        let mut fresh_starts = 0;
        loop {
            let status = self.program.solve(STEPS_PER_SLICE);
            budget.spend(self.program.take_work())?;
            match status {
                Status::Feasible => return Ok(None),
                Status::Infeasible(identity) => {
                    let (multipliers, levels) = self.program.multipliers(&identity)?;
                    self.steps.push(Step::Multipliers(multipliers));
                    return Ok(Some(levels));
                }
                Status::OutOfWork => {}
                Status::Inexact if fresh_starts < 2 => {
                    fresh_starts += 1;
                    self.program.restart();
                }
                Status::Inexact | Status::EmptyRange(_) => return Err(Halt::Stuck),
            }
        }
    }

    /// One with no operand left, or else with a single one that does not hold yet.
    fn forced_disjunction(&self) -> Option<usize> {
        let mut forced = None;
        for (position, each) in self.disjunctions.iter().enumerate().rev().filter(|each| !each.1.is_split) {
            match each.operands.iter().filter(|operand| !self.program.contradicts(operand)).at_most_one() {
                Ok(None) => return Some(position),
                Ok(Some(only)) if forced.is_none() && !self.program.entails(only) => forced = Some(position),
                _ => {}
            }
        }
        forced
    }

    /// Of those that the point violates, the one with the fewest operands left.
    fn violated_disjunction(&self) -> Option<usize> {
        let unsplit = self.disjunctions.iter().enumerate().rev().filter(|each| !each.1.is_split);
        let violated =
            unsplit.filter(|each| each.1.operands.iter().all(|it| self.program.distance(it) > 0.0));
        let left =
            |each: &Disjunction| each.operands.iter().filter(|it| !self.program.contradicts(it)).count();
        violated.min_by_key(|each| left(each.1)).map(|each| each.0)
    }

    fn take_cases(&mut self, position: usize, budget: &mut Budget) -> Result<Levels, Halt> {
        let Disjunction { ref operands, level, .. } = self.disjunctions[position];
        let mut cases = operands.to_vec();
        cases.sort_by_cached_key(|case| self.program.distance(case).to_bits());
        let step = |program: &Program| Step::Cases(cases.iter().map(|case| program.formula(case)).collect());
        self.disjunctions[position].is_split = true;
        let found = self.branch(step, &cases, Levels::from([level]), budget);
        self.disjunctions[position].is_split = false;
        found
    }

    fn split(&mut self, limit: Formula, budget: &mut Budget) -> Result<Levels, Halt> {
        let Formula::AtMost(terms, most) = limit.clone() else { return Err(Halt::Stuck) };
        let beyond = limit.negated()?;
        self.branch_on(Step::Split(terms, most), &[limit, beyond], budget)
    }

    fn branch_on(&mut self, step: Step, cases: &[Formula], budget: &mut Budget) -> Result<Levels, Halt> {
        let cases: Vec<_> = cases.iter().map(|case| self.program.compile(case)).try_collect()?;
        self.branch(|_| step, &cases, Levels::new(), budget)
    }

    /// `used` starts with what the step itself rests on.
    fn branch(
        &mut self,
        step: impl FnOnce(&Program) -> Step,
        cases: &[Node],
        mut used: Levels,
        budget: &mut Budget,
    ) -> Result<Levels, Halt> {
        budget.spend(self.program.take_work())?;
        let start = self.steps.len();
        // Most splits are cut out again, so this one is written only at the end.
        self.steps.push(Step::Clash);
        for case in cases {
            let own_start = self.steps.len();
            let mut levels = self.refute_case(case, budget)?;
            if !levels.remove(&self.level) {
                self.steps.drain(start..own_start);
                return Ok(levels);
            }
            used.extend(levels);
        }
        self.steps[start] = step(&self.program);
        Ok(used)
    }
}
