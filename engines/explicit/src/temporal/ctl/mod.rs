//! CTL, on the fly and by labelling a whole graph.

mod certain_zero;
mod formula;
mod illustration;
mod labelling;

use fastrand::Rng;
use petrace_contract::{OptionKind, OptionSpec, Session, Stop, Task};
use petrace_model::{HashMap, QuestionId};

use super::compass::Compass;
use super::graph::Graph;
use super::order::Order;
use super::propositions::{PropositionId, Propositions};
use super::turns::{Searches, Turn, take_turns};
use crate::{Procedure, Semantics};
use certain_zero::{Approach, Assignment, Checker, Guide, Tactic};
pub use formula::Formulas;
pub use labelling::label;

pub const ORDER: OptionSpec = OptionSpec {
    name: "order",
    summary: "how to search; mixed takes another order in each round",
    kind: OptionKind::Choice(&["mixed", "breadth", "depth", "random", "guided"]),
};

/// Both lists go round, and their lengths share no factor.
const MIXED_ORDERS: [&str; 5] = ["breadth", "random", "guided", "depth", "guided"];
const IMPATIENCES: [u64; 3] = [4, 1, 16];

pub struct OnTheFly {
    formulas: Formulas,
    assignment: Assignment,
    guide: Guide,
    random: Rng,
}

impl Procedure for OnTheFly {
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let mut propositions = Propositions::default();
        let formulas = Formulas::new(&task.questions, &mut propositions);
        let questions = formulas.open_questions(session);
        let assignment = Assignment::new(&formulas);
        let mut random = Rng::with_seed(session.settings.seed);
        let guide = Guide { compass: Compass::new(random.fork()), aims: HashMap::default() };
        let mut searches = Self { formulas, assignment, guide, random };
        take_turns(&mut searches, questions, Graph::new(semantics, propositions)?, session)
    }
}

fn tactic<'a>(turn: Turn, guide: &'a mut Guide, random: &mut Rng, session: &Session) -> Tactic<'a> {
    let name = match session.settings.options.choice(&ORDER) {
        "mixed" => MIXED_ORDERS[turn.round % MIXED_ORDERS.len()],
        chosen => chosen,
    };
    guide.compass.vary();
    let (shuffled, approach) = match name {
        "breadth" => (false, Approach::BreadthFirst),
        "guided" => (random.bool(), Approach::Guided(guide)),
        _ => (name == "random", Approach::DepthFirst),
    };
    let order = if shuffled { Order::shuffled(random) } else { Order::steady(random) };
    Tactic { order, approach, impatience: IMPATIENCES[turn.round % IMPATIENCES.len()], budget: turn.budget }
}

impl Searches for OnTheFly {
    fn take_turn<S: Semantics>(
        &mut self,
        turn: Turn,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let tactic = if graph.is_complete() {
            Tactic::EXHAUSTIVE
        } else {
            tactic(turn, &mut self.guide, &mut self.random, session)
        };
        let checker =
            Checker::new(&self.formulas, &mut self.assignment, tactic, turn.question, graph, session);
        let Some(verdict) = checker.decide()? else { return Ok(()) };
        let known = |node, state| self.assignment.known(node, state);
        illustration::answer(&self.formulas, turn.question, verdict, known, graph, session)
    }

    fn keep_only(&mut self, questions: &[QuestionId]) -> Vec<PropositionId> {
        self.guide.aims.clear();
        self.guide.compass.forget_conditions();
        let needed = self.formulas.needed_by(questions);
        self.assignment.keep_only(&needed);
        self.formulas.propositions(&needed)
    }

    fn clear(&mut self) {
        self.assignment = Assignment::new(&self.formulas);
    }
}
