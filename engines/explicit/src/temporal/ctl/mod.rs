//! CTL, on the fly and by labelling a whole graph.

mod certain_zero;
mod conditions;
mod foresight;
mod formula;
mod illustration;
mod labelling;

use fastrand::Rng;
use petrace_contract::{OptionKind, OptionSpec, Session, Stop, Task};
use petrace_model::QuestionId;

use super::graph::Graph;
use super::orbits;
use super::order::Order;
use super::propositions::{PropositionId, Propositions};
use super::turns::{Searches, Turn, take_turns};
use crate::{Procedure, Semantics};
use certain_zero::{Approach, Assignment, Checker, Tactic, Tools};
use foresight::Foresight;
pub use formula::Formulas;
use illustration::Shortcuts;
pub use labelling::label;

pub const ORDER: OptionSpec = OptionSpec {
    name: "order",
    summary: "how to search; mixed takes another order in each round, and walks too",
    kind: OptionKind::Choice(&["mixed", "breadth", "depth", "random", "guided", "walk"]),
};
pub const STUBBORN: OptionSpec = OptionSpec {
    name: "stubborn",
    summary: "when to search for an EF with stubborn sets",
    kind: OptionKind::Choice(Frequency::NAMES),
};
pub const FORESIGHT: OptionSpec = OptionSpec {
    name: "foresight",
    summary: "when to try to settle a subformula from the net's structure",
    kind: OptionKind::Choice(Frequency::NAMES),
};

/// Both lists go round, and their lengths share no factor.
const MIXED_ORDERS: [&str; 5] = ["breadth", "random", "guided", "depth", "guided"];
const IMPATIENCES: [u64; 3] = [4, 1, 16];
/// The rounds before the first walks and stubborn sets, in which most formulas fall.
const PLAIN_ROUNDS: usize = 2;
/// From this budget on, a turn is long enough to pay for dropping the aims that it had watched.
const BUDGET_WORTH_TIDYING: u64 = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Frequency {
    Sometimes,
    Always,
    Never,
}

impl Frequency {
    const NAMES: &[&str] = &["sometimes", "always", "never"];

    fn of(option: &OptionSpec, session: &Session) -> Self {
        match session.settings.options.choice(option) {
            "always" => Self::Always,
            "never" => Self::Never,
            _ => Self::Sometimes,
        }
    }
}

pub struct OnTheFly;

struct Checks<'net> {
    formulas: Formulas,
    assignment: Assignment,
    tools: Tools<'net>,
}

impl Procedure for OnTheFly {
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let semantics = orbits::exploited(semantics, task, session);
        let mut propositions = Propositions::default();
        let formulas = Formulas::new(&task.questions, &mut propositions);
        let questions = formulas.open_questions(session);
        let frequency = Frequency::of(&FORESIGHT, session);
        let foresight = Foresight::new(&task.net, &formulas, propositions.conditions().to_vec(), frequency);
        let tools = Tools::new(foresight, Rng::with_seed(session.settings.seed));
        let mut checks = Checks { assignment: Assignment::new(&formulas), formulas, tools };
        take_turns(&mut checks, questions, Graph::new(semantics, propositions, session)?, session)
    }
}

impl Checks<'_> {
    /// What to try in this turn, each with the turn's whole budget.
    fn tactics(&mut self, turn: Turn, has_structure: bool, session: &Session) -> Vec<Tactic> {
        let chosen = session.settings.options.choice(&ORDER);
        let (is_plain, pays, random) =
            (turn.round < PLAIN_ROUNDS, self.tools.pruning.pays(), &mut self.tools.random);
        let mut tactic = |name: &str, walks: Frequency| {
            let (is_shuffled, approach) = match name {
                "breadth" => (false, Approach::BreadthFirst),
                "guided" => (random.bool(), Approach::Guided),
                _ => (name == "random", Approach::DepthFirst),
            };
            let is_stubborn = match Frequency::of(&STUBBORN, session) {
                Frequency::Sometimes => !is_plain && random.u8(..if pays { 3 } else { 12 }) == 0,
                other => other == Frequency::Always,
            };
            let order = if is_shuffled { Order::shuffled(random) } else { Order::steady(random) };
            let impatience = IMPATIENCES[turn.round % IMPATIENCES.len()];
            Tactic {
                order,
                approach,
                walks,
                is_stubborn: is_stubborn && has_structure,
                impatience,
                budget: turn.budget,
            }
        };
        let mixed = |round: usize| MIXED_ORDERS[round % MIXED_ORDERS.len()];
        match chosen {
            "mixed" if is_plain => vec![tactic(mixed(turn.round), Frequency::Never)],
            "mixed" => {
                vec![
                    tactic(mixed(turn.round), Frequency::Never),
                    tactic(mixed(turn.round + 2), Frequency::Sometimes),
                ]
            }
            "walk" => vec![tactic("depth", Frequency::Always)],
            name => vec![tactic(name, Frequency::Never)],
        }
    }
}

impl Searches for Checks<'_> {
    fn take_turn<S: Semantics>(
        &mut self,
        turn: Turn,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        if self.formulas.depths[self.formulas.roots[&turn.question].node].untils > 1 {
            self.tools.foresight.seek_home(session)?;
        }
        for tactic in self.tactics(turn, graph.has_stubborn_sets(), session) {
            let tactic = if graph.is_complete() { Tactic::EXHAUSTIVE } else { tactic };
            let Self { formulas, assignment, tools } = self;
            tools.compass.vary();
            let verdict =
                Checker::new(formulas, assignment, tools, tactic, turn.question, graph, session).decide()?;
            if turn.budget >= BUDGET_WORTH_TIDYING && tools.forget_aims() {
                graph.watch_afresh();
            }
            if let Some(verdict) = verdict {
                let known = |node, state| tools.foresight.constant(node).or(assignment.known(node, state));
                illustration::answer(
                    formulas,
                    (turn.question, verdict),
                    known,
                    &tools.shortcuts,
                    graph,
                    session,
                )?;
                break;
            }
        }
        Ok(())
    }

    fn keep_only(&mut self, questions: &[QuestionId]) -> Vec<PropositionId> {
        self.tools.forget_aims();
        let needed = self.formulas.needed_by(questions);
        self.assignment.keep_only(&needed);
        self.tools.shortcuts.keep_only(&needed);
        self.formulas.propositions(&needed)
    }

    fn clear(&mut self) {
        self.assignment = Assignment::new(&self.formulas);
        self.tools.shortcuts = Shortcuts::default();
        self.tools.foresight.forget_states();
    }
}
