//! Questions about the integer points of the polytope. That there is none is proved in exact arithmetic, and a
//! point that the solver proposes is checked.

use std::ops::Range;

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_toolbox::linear::{Literal, Outcome, Solver, Variable};

use super::polytope::{Polytope, dot};
use super::region::{OPEN, Point, Region};

/// In steps of a few nanoseconds, for all questions together.
const ALLOWANCE: u64 = 1 << 28;
const STEPS_IN_A_UNIT: u64 = 16;
const MOST_BRANCHES: usize = 1 << 10;
/// A polytope whose points can have this many times the initial tokens is taken to be unbounded.
const BOUNDLESS: i64 = 1 << 10;

pub struct Points {
    pub solver: Solver,
    variables: Vec<Variable>,
    initial: Point,
    invariants: Vec<Vec<i64>>,
    excluded: Vec<Region>,
}

impl Points {
    pub fn new(polytope: &Polytope, seed: u64) -> Self {
        let mut solver = Solver::new(seed);
        let variables = polytope.pose(&mut solver, polytope.initial.len());
        let (initial, invariants) = (polytope.initial.clone(), polytope.invariants.clone());
        Self { solver, variables, initial, invariants, excluded: Vec::new() }
    }

    pub fn excluded(&self) -> &[Region] {
        &self.excluded
    }

    /// Drops a region for good. The initial marking is not in it.
    pub fn exclude(&mut self, region: Region) {
        let outside = self.literal(&region, false);
        self.solver.require(outside);
        self.excluded.push(region);
    }

    /// That the point is inside the region, or else outside.
    pub fn literal(&mut self, region: &Region, inside: bool) -> Literal {
        let mut atoms = Vec::new();
        for (&variable, &(least, most)) in self.variables.iter().zip(&region.0) {
            atoms.extend((least > 0).then(|| self.solver.at_least(variable, least.into())));
            atoms.extend((most < OPEN).then(|| self.solver.at_most(variable, most.into())));
        }
        let operands = atoms.into_iter().map(|atom| if inside { atom } else { !atom }.into());
        self.solver.join(operands.collect(), inside)
    }

    /// A point of the polytope that is not excluded, and that seems to satisfy the goal; `None` if none does.
    pub fn find(&mut self, goal: Literal, session: &mut Session) -> Result<Option<Point>, Stop> {
        let mut may_restart = true;
        for _ in 0..MOST_BRANCHES {
            let start = self.solver.work_done();
            let outcome = self.solver.solve(goal, ALLOWANCE);
            session.work(1 + (self.solver.work_done() - start) / STEPS_IN_A_UNIT)?;
            match outcome {
                Outcome::Impossible => return Ok(None),
                Outcome::OutOfWork => break,
                Outcome::Solution if self.solver.branch_on_fractions(&self.variables) => continue,
                Outcome::Solution => {
                    let point =
                        self.variables.iter().map(|&each| self.solver.value(each).round() as i64).collect();
                    if self.admits(&point) {
                        return Ok(Some(point));
                    }
                }
                Outcome::Inexact => {}
            }
            if !std::mem::take(&mut may_restart) {
                break;
            }
            self.solver.restart();
        }
        Err(Stop::declined("the polytope is too hard to search"))
    }

    fn admits(&self, point: &Point) -> bool {
        point.iter().all(|value| (0..1 << 50).contains(value))
            && self.invariants.iter().all(|invariant| dot(invariant, point) == dot(invariant, &self.initial))
            && !self.excluded.iter().any(|region| region.contains(point))
    }

    /// False only if every point of `region` lies in one of `avoided`.
    pub fn has_any<'a>(
        &mut self,
        region: &Region,
        avoided: impl Iterator<Item = &'a Region>,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let mut operands = avoided.map(|each| self.literal(each, false)).collect_vec();
        operands.push(self.literal(region, true));
        let goal = self.solver.all(operands);
        Ok(self.find(goal, session)?.is_some())
    }

    /// The largest sum of all coordinates. Fails if it is huge, which it is if the polytope is unbounded.
    pub fn most_tokens(&mut self, session: &mut Session) -> Result<u64, Stop> {
        let everything = [0..self.initial.len(); 1];
        let huge = self.reaching(&everything, BOUNDLESS * (1 + self.initial.iter().sum::<i64>()));
        match self.find(huge, session)? {
            Some(_) => Err(Stop::declined("the invariants do not bound the net")),
            None => self.maximum(&everything, session),
        }
    }

    /// The most that the coordinates of one of the groups add up to.
    pub fn maximum(&mut self, groups: &[Range<usize>], session: &mut Session) -> Result<u64, Stop> {
        let value =
            |point: &Point| groups.iter().map(|each| point[each.clone()].iter().sum()).max().unwrap_or(0);
        let (mut attained, mut stride): (i64, i64) = (value(&self.initial), 1);
        while stride > 0 {
            let goal = self.reaching(groups, attained + stride);
            match self.find(goal, session)?.map(|point| value(&point)) {
                Some(higher) if higher > attained => (attained, stride) = (higher, stride * 2),
                Some(_) => return Err(Stop::Overflow),
                None => stride /= 2,
            }
        }
        Ok(attained.unsigned_abs())
    }

    fn reaching(&mut self, groups: &[Range<usize>], total: i64) -> Literal {
        let cases = groups.iter().map(|group| {
            let terms = self.variables[group.clone()].iter().map(|&variable| (variable, 1));
            self.solver.sum_at_least(terms.collect(), total.into()).into()
        });
        let cases = cases.collect();
        self.solver.any(cases)
    }
}
