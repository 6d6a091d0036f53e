//! An incremental SAT solver that works in slices, with gates that fold their constants.

use std::ops::Not;

use cadical_sys::{CaDiCal, Status};
use petrace_contract::{Session, Stop};

/// The conflicts between two looks at the news and the budget.
const CONFLICTS_IN_A_SLICE: i32 = 500;
/// About what CaDiCaL needs for each variable and each literal of a clause, learned clauses included.
const BYTES_A_VARIABLE: usize = 400;
const BYTES_A_LITERAL: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(i32);

impl Literal {
    pub const TRUE: Self = Self(1);
    pub const FALSE: Self = Self(-1);

    pub fn constant(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(-self.0)
    }
}

pub struct Solver {
    cadical: CaDiCal,
    variables: i32,
    literals: usize,
    /// The literals and propagations that the session has been told of.
    charged: u64,
}

impl Default for Solver {
    fn default() -> Self {
        let mut cadical = CaDiCal::new();
        // Without bounded variable addition, the variables are ours alone to number.
        cadical.set("factor", 0);
        // Few places are marked and few transitions fire, so false is the better first guess.
        cadical.set("phase", 0);
        // These pay on one hard call, and would run again on each of thousands of easy ones.
        ["lucky", "inprocessing"].into_iter().for_each(|name| _ = cadical.set(name, 0));
        cadical.clause1(Literal::TRUE.0);
        Self { cadical, variables: 1, literals: 0, charged: 0 }
    }
}

impl Solver {
    pub fn fresh(&mut self) -> Literal {
        self.variables += 1;
        Literal(self.variables)
    }

    pub fn clause(&mut self, literals: &[Literal]) {
        if !literals.contains(&Literal::TRUE) {
            literals.iter().filter(|&&each| each != Literal::FALSE).for_each(|each| self.cadical.add(each.0));
            self.cadical.add(0);
            self.literals += literals.len();
        }
    }

    /// Keeps the solver from eliminating a variable that later calls will use.
    pub fn freeze(&mut self, literal: Literal) {
        self.cadical.freeze(literal.0);
    }

    /// A literal that is true exactly when all the operands are.
    pub fn all(&mut self, operands: impl IntoIterator<Item = Literal>) -> Literal {
        !self.any(operands.into_iter().map(Not::not))
    }

    /// A literal that is true exactly when some operand is.
    pub fn any(&mut self, operands: impl IntoIterator<Item = Literal>) -> Literal {
        let mut operands: Vec<Literal> =
            operands.into_iter().filter(|&each| each != Literal::FALSE).collect();
        operands.dedup();
        match operands[..] {
            [] => return Literal::FALSE,
            [only] => return only,
            _ if operands.contains(&Literal::TRUE) => return Literal::TRUE,
            _ => {}
        }
        let gate = self.fresh();
        operands.iter().for_each(|&operand| self.clause(&[!operand, gate]));
        operands.push(!gate);
        self.clause(&operands);
        gate
    }

    /// Allows at most one of the literals, and returns their disjunction. Long lists are split into small
    /// groups with a commander each (Klieber and Kwon).
    pub fn at_most_one(&mut self, literals: &[Literal]) -> Literal {
        const GROUP: usize = 4;
        if literals.len() > GROUP {
            let commanders: Vec<Literal> =
                literals.chunks(GROUP).map(|group| self.at_most_one(group)).collect();
            return self.at_most_one(&commanders);
        }
        for (position, &one) in literals.iter().enumerate() {
            literals[..position].iter().for_each(|&other| self.clause(&[!one, !other]));
        }
        self.any(literals.iter().copied())
    }

    /// Counts the work done since the last call, and gives up if the formula has outgrown the memory.
    pub fn charge(&mut self, session: &mut Session) -> Result<(), Stop> {
        let bytes = self.variables as usize * BYTES_A_VARIABLE + self.literals * BYTES_A_LITERAL;
        if bytes > session.settings.memory || self.variables > i32::MAX / 2 {
            return Err(Stop::OutOfMemory);
        }
        let total = self.literals as u64 + self.cadical.get_statistic_value("propagations").unsigned_abs();
        session.work(1 + total.saturating_sub(std::mem::replace(&mut self.charged, total)))
    }

    /// Whether the clauses can be satisfied under the assumptions; `None` once the session's work has passed
    /// `deadline`. A `temporary` clause, if not empty, holds for this call alone.
    pub fn solve(
        &mut self,
        assumptions: &[Literal],
        temporary: &[Literal],
        deadline: u64,
        session: &mut Session,
    ) -> Result<Option<bool>, Stop> {
        self.charge(session)?;
        while session.work_done() < deadline {
            if self.cadical.vars() < self.variables {
                self.cadical.resize(self.variables);
            }
            assumptions.iter().for_each(|each| self.cadical.assume(each.0));
            if !temporary.is_empty() {
                temporary.iter().map(|each| each.0).chain([0]).for_each(|each| self.cadical.constrain(each));
            }
            self.cadical.limit("conflicts", CONFLICTS_IN_A_SLICE);
            let status = self.cadical.solve();
            self.charge(session)?;
            match status {
                Status::SATISFIABLE => return Ok(Some(true)),
                Status::UNSATISFIABLE => return Ok(Some(false)),
                Status::UNKNOWN => {}
            }
        }
        Ok(None)
    }

    /// The literal's value in the model. Only straight after a satisfiable call.
    pub fn value(&mut self, literal: Literal) -> bool {
        (self.cadical.val(literal.0.abs()) > 0) == (literal.0 > 0)
    }

    /// Whether the refutation used this assumption. Only straight after an unsatisfiable call.
    pub fn was_needed(&mut self, assumption: Literal) -> bool {
        self.cadical.failed(assumption.0)
    }
}
