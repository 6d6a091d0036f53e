//! The frames of property-directed reachability, in one solver.
//!
//! Frame 0 is the initial marking. Frame `n` covers all that `n` firings reach: it excludes the cubes filed
//! at level `n` or higher, and the permanent ones. Cubes speak of the net alone, so all goals share them.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, Marking, PlaceId, TransitionId};
use petrace_toolbox::sat::{Literal, Solver, UnaryMarking};

use super::cube::Cube;
use crate::encoding::{Encoding, Firings, Step};

/// Generalising a cube ends after this many limits in a row that could not be dropped.
const MOST_FAILED_DROPS: usize = 12;

/// Why a call ends without a result.
pub enum Halt {
    OutOfWork,
    Stopped(Stop),
}

/// What a call may spend.
pub struct Budget<'a, 'b> {
    pub deadline: u64,
    pub session: &'a mut Session<'b>,
}

pub enum Entry {
    /// By this transition, from a marking of the frame before.
    Through(TransitionId),
    /// Nothing enters this cube, which includes the one asked about.
    Blocked(Cube),
}

struct Level {
    /// Assuming it puts the marking in this level's frame.
    active: Literal,
    cubes: Vec<Cube>,
}

pub struct Frames {
    solver: Solver,
    now: UnaryMarking,
    step: Step,
    levels: Vec<Level>,
    pub permanent: Vec<Cube>,
    /// How often each place has occurred in a blocked cube. Those that often do are dropped last.
    activity: IndexVec<PlaceId, u32>,
}

impl Frames {
    pub fn new(encoding: &Encoding) -> Self {
        let mut solver = Solver::default();
        let mut now = encoding.any_marking(&mut solver);
        let step = encoding.step(&mut solver, &mut now, Firings::Single);
        now.digits.iter().chain(&step.after.digits).flatten().for_each(|&digit| solver.freeze(digit));
        let initially = solver.fresh();
        solver.freeze(initially);
        for (&digit, &value) in
            now.digits.iter().flatten().zip(encoding.initial_marking().digits.iter().flatten())
        {
            solver.clause(&[!initially, if value == Literal::TRUE { digit } else { !digit }]);
        }
        let levels = vec![Level { active: initially, cubes: Vec::new() }];
        let activity = index_vec![0; encoding.net.places.len()];
        Self { solver, now, step, levels, permanent: Vec::new(), activity }
    }

    pub fn encode(&mut self, condition: &Condition, encoding: &Encoding) -> Option<Literal> {
        self.now
            .satisfies(&mut self.solver, encoding.net, condition)
            .inspect(|&literal| self.solver.freeze(literal))
    }

    fn active(&mut self, level: usize) -> Literal {
        while self.levels.len() <= level {
            let active = self.solver.fresh();
            self.solver.freeze(active);
            self.solver.clause(&[!self.levels[self.levels.len() - 1].active, active]);
            self.levels.push(Level { active, cubes: Vec::new() });
        }
        self.levels[level].active
    }

    fn solve(
        &mut self,
        assumptions: &[Literal],
        temporary: &[Literal],
        budget: &mut Budget,
    ) -> Result<bool, Halt> {
        // Each call also pays for reading or resetting the whole assignment.
        budget.session.work(self.activity.len() as u64 / 8).map_err(Halt::Stopped)?;
        self.solver
            .solve(assumptions, temporary, budget.deadline, budget.session)
            .map_err(Halt::Stopped)?
            .ok_or(Halt::OutOfWork)
    }

    /// A marking of the frame in which the literal holds. No level stands for the permanent cubes alone.
    pub fn find(
        &mut self,
        level: Option<usize>,
        goal: Literal,
        budget: &mut Budget,
    ) -> Result<Option<Marking>, Halt> {
        let active = level.map_or(Literal::TRUE, |level| self.active(level));
        Ok(self.solve(&[active, goal], &[], budget)?.then(|| self.now.read(&mut self.solver)))
    }

    pub fn is_excluded(&self, cube: &Cube, level: usize) -> bool {
        self.levels.iter().skip(level).flat_map(|level| &level.cubes).any(|known| known.includes(cube))
    }

    /// Whether one firing enters the cube from outside it, within the frame before `level`. The cube must
    /// not hold initially, and so has a limit.
    pub fn entry(
        &mut self,
        cube: &Cube,
        level: usize,
        encoding: &Encoding,
        budget: &mut Budget,
    ) -> Result<Entry, Halt> {
        let mut assumptions = vec![self.active(level - 1)];
        assumptions.extend(cube.0.iter().map(|limit| limit.on(&self.step.after)));
        let outside: Vec<Literal> = cube.0.iter().map(|limit| !limit.on(&self.now)).collect();
        if self.solve(&assumptions, &outside, budget)? {
            let fired = self.step.fires.iter().find(|each| self.solver.value(each.1));
            return fired
                .map(|each| Entry::Through(each.0))
                .ok_or(Halt::Stopped(Stop::declined("the solver's model has no firing")));
        }

        let mut needed: Vec<bool> =
            assumptions[1..].iter().map(|&each| self.solver.was_needed(each)).collect();
        let excludes_start = |at: &usize| !cube.0[*at].admits(encoding.net.places[cube.0[*at].place].initial);
        if let Some(position) = (0..needed.len()).filter(excludes_start).max_by_key(|&at| needed[at]) {
            needed[position] = true;
        }
        Ok(Entry::Blocked(Cube(
            cube.0.iter().zip(needed).filter(|each| each.1).map(|each| *each.0).collect(),
        )))
    }

    /// Widens a cube that is blocked at `level`, files it as high as it stays blocked, up to `top`, and
    /// returns that level.
    pub fn learn(
        &mut self,
        mut cube: Cube,
        mut level: usize,
        top: usize,
        encoding: &Encoding,
        budget: &mut Budget,
    ) -> Result<usize, Halt> {
        let mut candidates = cube.0.clone();
        candidates.sort_by_key(|limit| self.activity[limit.place]);
        let mut failures = 0;
        for dropped in candidates {
            let wider = Cube(cube.0.iter().copied().filter(|&limit| limit != dropped).collect());
            if failures == MOST_FAILED_DROPS
                || wider.0.len() == cube.0.len()
                || wider.holds_initially(encoding)
            {
                continue;
            }
            match self.entry(&wider, level, encoding, budget)? {
                Entry::Blocked(core) => (cube, failures) = (core, 0),
                Entry::Through(_) => failures += 1,
            }
        }
        while level < top
            && let Entry::Blocked(core) = self.entry(&cube, level + 1, encoding, budget)?
        {
            (cube, level) = (core, level + 1);
        }
        cube.0
            .iter()
            .for_each(|limit| self.activity[limit.place] = self.activity[limit.place].saturating_add(1));
        self.file(cube, level);
        Ok(level)
    }

    fn file(&mut self, cube: Cube, level: usize) {
        let active = self.active(level);
        self.exclude(&cube, active);
        self.levels[..=level].iter_mut().for_each(|lower| lower.cubes.retain(|known| !cube.includes(known)));
        self.levels[level].cubes.push(cube);
    }

    fn exclude(&mut self, cube: &Cube, when: Literal) {
        let clause: Vec<Literal> = cube.0.iter().map(|limit| !limit.on(&self.now)).chain([!when]).collect();
        self.solver.clause(&clause);
    }

    /// Moves each cube up to `top` on by a level if it stays blocked. A level left empty means two equal
    /// frames: that frame is inductive, and its cubes become permanent.
    pub fn propagate(&mut self, top: usize, encoding: &Encoding, budget: &mut Budget) -> Result<(), Halt> {
        self.active(top + 1);
        for level in 1..=top {
            for cube in self.levels[level].cubes.clone() {
                if !self.is_excluded(&cube, level + 1)
                    && let Entry::Blocked(core) = self.entry(&cube, level + 1, encoding, budget)?
                {
                    self.file(core, level + 1);
                }
            }
            if self.levels[level].cubes.is_empty() {
                let permanent: Vec<Cube> =
                    self.levels[level..].iter_mut().flat_map(|higher| higher.cubes.drain(..)).collect();
                permanent.iter().for_each(|cube| self.exclude(cube, Literal::TRUE));
                self.permanent.extend(permanent);
                break;
            }
        }
        Ok(())
    }
}
