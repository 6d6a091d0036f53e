//! A solver for Boolean combinations of linear constraints over the integers.
//!
//! It is lazy. The simplex method finds a rational point within the bounds assumed so far, and only a
//! disjunction that this point violates is split into cases. Where there is no point, the few bounds that the
//! proof uses are learnt as a clause. Whatever is learnt holds regardless of the goal, and serves later goals.
//!
//! "Impossible" rests on exact arithmetic alone. A solution is only a floating-point proposal, and is
//! fractional unless the caller branches until it is not.

mod bounds;
mod exclusion;
mod formulas;
mod integers;
mod splitting;
mod trail;

use index_vec::IndexVec;
use petrace_model::HashMap;

use self::bounds::Domain;
use self::formulas::Meaning;
pub use self::trail::{Atom, Literal};
use self::trail::{Proposition, Trail};
use super::simplex::{Simplex, Status};
use super::{Range, Variable};

const CONFLICTS_BEFORE_FIRST_RESTART: u64 = 100;
const MOST_LEARNT_CLAUSES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No integer point satisfies the goal.
    Impossible,
    /// [`Solver::value`] gives a rational point that seems to satisfy it.
    Solution,
    /// Asking again goes on from here.
    OutOfWork,
    /// Rounding errors got in the way. A [`Solver::restart`] may help.
    Inexact,
}

#[derive(Clone)]
pub struct Solver {
    simplex: Simplex,
    trail: Trail,
    domains: IndexVec<Variable, Domain>,
    meanings: IndexVec<Proposition, Meaning>,
    sums: HashMap<Vec<(Variable, i64)>, Variable>,
    junctions: HashMap<Meaning, Literal>,
    /// The bounds passed to the simplex: the position on the trail, the variable, the atom that it replaced.
    imposed: Vec<(usize, Literal, Option<Literal>)>,
    /// The disjunctions that are true on the trail, with their positions there.
    disjunctions: Vec<(usize, Literal)>,
    /// Where the search for a violated disjunction goes on.
    cursor: usize,
    /// The first decision.
    goal: Literal,
    /// Part of the goal in a careful search.
    careful: Literal,
    branches: u64,
    cuts: u64,
    conflicts: u64,
    next_restart: u64,
}

impl Solver {
    pub fn new(seed: u64) -> Self {
        let mut trail = Trail::new();
        Self {
            careful: trail.add_proposition(),
            simplex: Simplex::new(seed),
            trail,
            domains: IndexVec::new(),
            meanings: index_vec::index_vec![Meaning::Auxiliary; 2],
            sums: HashMap::default(),
            junctions: HashMap::default(),
            imposed: Vec::new(),
            disjunctions: Vec::new(),
            cursor: 0,
            goal: Literal::TRUE,
            branches: 0,
            cuts: 0,
            conflicts: 0,
            next_restart: CONFLICTS_BEFORE_FIRST_RESTART,
        }
    }

    /// A new unknown, which solutions try to keep small.
    pub fn variable(&mut self, range: Range) -> Variable {
        let variable = self.simplex.add_variable();
        self.domains.push(Domain::default());
        self.restrict(variable, range);
        variable
    }

    /// The work so far, in steps of a few nanoseconds.
    pub fn work_done(&self) -> u64 {
        self.simplex.work + self.trail.work
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        64 * self.simplex.term_count + 256 * (self.domains.len() + self.meanings.len()) + self.trail.bytes
    }

    /// Its value in the last solution.
    #[inline]
    pub fn value(&self, variable: Variable) -> f64 {
        self.simplex.value(variable)
    }

    /// How far a value may be from an integer and still count as one.
    pub fn tolerance(&self) -> f64 {
        (10.0 * self.simplex.tolerance()).min(0.25)
    }

    /// Adds a constraint for good. It must hold at every point of interest, whatever the goal.
    pub fn require(&mut self, literal: Literal) {
        self.trail.add_clause(vec![literal]);
    }

    /// The same goal, to be searched for carefully: with the simplex method after every single case, and
    /// with the linear relaxations of disjunctions. That is slow, but strong where the argument is one of
    /// counting. Otherwise all the violated disjunctions get a case before the next point is sought.
    pub fn carefully(&mut self, goal: Literal) -> Literal {
        self.all(vec![goal, self.careful])
    }

    fn is_careful(&self) -> bool {
        self.trail.is_true(self.careful)
    }

    /// Looks first among the points where `case` holds. False if that is settled already.
    fn branch(&mut self, case: Literal) -> bool {
        let is_open = !self.trail.is_true(case) && !self.trail.is_false(case);
        if is_open && self.trail.level() > 0 {
            self.trail.decide(case);
        }
        is_open
    }

    /// Drops the cases in hand and the basis, and keeps what was learnt. The next solution is a small one.
    pub fn restart(&mut self) {
        self.trail.restart(MOST_LEARNT_CLAUSES);
        self.simplex.restart();
    }

    /// Looks for a point that satisfies `goal`, until [`Self::work_done`] reaches `deadline`.
    pub fn solve(&mut self, goal: Literal, deadline: u64) -> Outcome {
        if std::mem::replace(&mut self.goal, goal) != goal {
            self.trail.restart(MOST_LEARNT_CLAUSES);
        }
        let mut is_splitting = false;
        loop {
            // The caller's constraints admit some point, so a contradiction is no reason to refute anything.
            if self.trail.is_contradictory {
                return Outcome::Inexact;
            } else if let Some(conflict) = self.trail.propagate() {
                self.learn(&conflict);
                continue;
            } else if self.trail.level() == 0 {
                if self.trail.is_false(goal) {
                    return Outcome::Impossible;
                }
                self.trail.decide(goal);
                continue;
            } else if self.work_done() >= deadline {
                return Outcome::OutOfWork;
            }
            self.follow_trail();
            if is_splitting {
                is_splitting = self.split().is_none();
                continue;
            }
            match self.simplex.solve(deadline.saturating_sub(self.trail.work)) {
                Status::Feasible => match self.split() {
                    Some(outcome) => return outcome,
                    None => is_splitting = !self.is_careful(),
                },
                Status::EmptyRange(variable) => self.learn(&self.explain_empty_range(variable)),
                Status::Infeasible(identity) => {
                    let conflict = self.explain(&identity);
                    self.tighten_by(&identity);
                    self.learn(&conflict);
                    if conflict.len() == 2 {
                        self.note_at_most(&identity, 0);
                    }
                }
                Status::OutOfWork => return Outcome::OutOfWork,
                Status::Inexact => return Outcome::Inexact,
            }
        }
    }

    fn learn(&mut self, conflict: &[Literal]) {
        self.trail.learn(conflict);
        self.conflicts += 1;
        if self.conflicts >= self.next_restart {
            self.next_restart += CONFLICTS_BEFORE_FIRST_RESTART + self.conflicts / 16;
            self.trail.restart(MOST_LEARNT_CLAUSES);
        }
    }
}
