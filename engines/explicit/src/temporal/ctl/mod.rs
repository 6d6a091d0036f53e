//! CTL, on the fly and by labelling a whole graph.

mod certain_zero;
mod formula;
mod illustration;
mod labelling;

use fastrand::Rng;
use petrace_contract::{OptionKind, OptionSpec, Session, Stop, Task};
use petrace_model::QuestionId;

use super::graph::Graph;
use super::order::Order;
use super::propositions::{PropositionId, Propositions};
use super::turns::{Searches, Turn, take_turns};
use crate::{Procedure, Semantics};
use certain_zero::{Assignment, Checker, Tactic};
pub use formula::Formulas;
pub use labelling::label;

pub const ORDER: OptionSpec = OptionSpec {
    name: "order",
    summary: "How to search; mixed takes another order in each round",
    kind: OptionKind::Choice(&["mixed", "breadth", "depth", "random"]),
};

/// Both lists go round, and their lengths share no factor.
const MIXED_ORDERS: [&str; 4] = ["breadth", "random", "depth", "random"];
const IMPATIENCES: [u64; 3] = [4, 1, 16];

pub struct OnTheFly {
    formulas: Formulas,
    assignment: Assignment,
    random: Rng,
}

impl Procedure for OnTheFly {
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let mut propositions = Propositions::default();
        let formulas = Formulas::new(&task.questions, &mut propositions);
        let questions = formulas.open_questions(session);
        let assignment = Assignment::new(&formulas);
        let mut searches = Self { formulas, assignment, random: Rng::with_seed(session.settings.seed) };
        take_turns(&mut searches, questions, Graph::new(semantics, propositions)?, session)
    }
}

impl OnTheFly {
    fn tactic(&mut self, turn: Turn, session: &Session) -> Tactic {
        let name = match session.settings.options.choice(&ORDER) {
            "mixed" => MIXED_ORDERS[turn.round % MIXED_ORDERS.len()],
            chosen => chosen,
        };
        Tactic {
            order: if name == "random" {
                Order::shuffled(&mut self.random)
            } else {
                Order::steady(&mut self.random)
            },
            breadth_first: name == "breadth",
            impatience: IMPATIENCES[turn.round % IMPATIENCES.len()],
            budget: turn.budget,
        }
    }
}

impl Searches for OnTheFly {
    fn take_turn<S: Semantics>(
        &mut self,
        turn: Turn,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let tactic = if graph.is_complete() { Tactic::EXHAUSTIVE } else { self.tactic(turn, session) };
        let checker =
            Checker::new(&self.formulas, &mut self.assignment, tactic, turn.question, graph, session);
        let Some(verdict) = checker.decide()? else { return Ok(()) };
        let known = |node, state| self.assignment.known(node, state);
        illustration::answer(&self.formulas, turn.question, verdict, known, graph, session)
    }

    fn keep_only(&mut self, questions: &[QuestionId]) -> Vec<PropositionId> {
        let needed = self.formulas.needed_by(questions);
        self.assignment.keep_only(&needed);
        self.formulas.propositions(&needed)
    }

    fn clear(&mut self) {
        self.assignment = Assignment::new(&self.formulas);
    }
}
