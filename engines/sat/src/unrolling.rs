//! A run of symbolic steps in one incremental solver, lengthened on demand.

use petrace_contract::{Session, Stop};
use petrace_model::{Condition, Trace, TransitionId};
use petrace_toolbox::sat::{Literal, Solver, UnaryMarking};

use crate::encoding::{Encoding, Firings, Step};

pub struct Unrolling {
    pub solver: Solver,
    firings: Firings,
    /// One more than there are steps.
    markings: Vec<UnaryMarking>,
    fires: Vec<Vec<(TransitionId, Literal)>>,
    /// For each step, whether anything fires in it.
    pub moves: Vec<Literal>,
}

impl Unrolling {
    /// Concurrent steps from the initial marking.
    pub fn from_the_start(encoding: &Encoding) -> Self {
        Self::new(Solver::default(), encoding.initial_marking(), Firings::Concurrent)
    }

    /// Single firings from any marking that might be reachable.
    pub fn from_anywhere(encoding: &Encoding) -> Self {
        let mut solver = Solver::default();
        let first = encoding.any_marking(&mut solver);
        Self::new(solver, first, Firings::Single)
    }

    fn new(solver: Solver, first: UnaryMarking, firings: Firings) -> Self {
        Self { solver, firings, markings: vec![first], fires: Vec::new(), moves: Vec::new() }
    }

    /// A literal for the condition after this many steps; `None` if it cannot be encoded. A step may be idle,
    /// so later steps never restrict earlier ones.
    pub fn holds_after(
        &mut self,
        steps: usize,
        condition: &Condition,
        encoding: &Encoding,
        session: &mut Session,
    ) -> Result<Option<Literal>, Stop> {
        for last in self.fires.len()..steps {
            let Step { fires, moves, mut after } =
                encoding.step(&mut self.solver, &mut self.markings[last], self.firings);
            if self.firings == Firings::Single {
                encoding.restrict_by_facts(&mut self.solver, &mut after);
            }
            self.fires.push(fires);
            self.moves.push(moves);
            self.markings.push(after);
            session.work(encoding.net.transitions.len() as u64)?;
            self.solver.charge(session)?;
            if steps.saturating_mul(encoding.net.places.len() + encoding.net.transitions.len())
                > session.settings.memory / 64
            {
                return Err(Stop::OutOfMemory);
            }
        }
        Ok(self.markings[steps].satisfies(&mut self.solver, encoding.net, condition))
    }

    /// The firings of the first steps in the solver's model.
    pub fn run(&mut self, steps: usize) -> Trace {
        self.fires[..steps]
            .iter()
            .flatten()
            .filter(|each| self.solver.value(each.1))
            .map(|each| each.0)
            .collect()
    }
}
