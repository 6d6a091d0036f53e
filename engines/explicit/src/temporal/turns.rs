//! Formulas take turns on one graph, with growing budgets, so that a hard one never starves the rest.

use petrace_contract::{Session, Stop};
use petrace_model::QuestionId;

use super::graph::Graph;
use super::propositions::PropositionId;
use crate::Semantics;

const FIRST_BUDGET: u64 = 1 << 9;
/// Turns shorter than this are not worth a word to the user.
const BUDGET_WORTH_REPORTING: u64 = 1 << 19;

#[derive(Clone, Copy)]
pub struct Turn {
    pub question: QuestionId,
    /// From zero.
    pub round: usize,
    /// The units of work that it should take. It need not keep to them once the graph is complete.
    pub budget: u64,
}

pub trait Searches {
    /// Works on a question, and answers it if it can.
    fn take_turn<S: Semantics>(
        &mut self,
        turn: Turn,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop>;

    /// Frees what the other questions needed. Returns the propositions that these read: the semantics
    /// then forgets every other condition.
    fn keep_only(&mut self, questions: &[QuestionId]) -> Vec<PropositionId>;

    /// Forgets all that it knows about states.
    fn clear(&mut self);
}

/// When memory is full, everything starts afresh. A question that fills it alone is given up.
pub fn take_turns<S: Semantics>(
    searches: &mut impl Searches,
    mut questions: Vec<QuestionId>,
    mut graph: Graph<S>,
    session: &mut Session,
) -> Result<(), Stop> {
    let mut ending = Ok(());
    let mut users_of_graph = Vec::new();
    let mut budget = FIRST_BUDGET;
    for round in 0.. {
        let count = questions.len();
        for question in questions.clone() {
            if !session.is_open(question) {
                continue;
            }
            if !users_of_graph.contains(&question) {
                users_of_graph.push(question);
            }
            match searches.take_turn(Turn { question, round, budget }, &mut graph, session) {
                Err(stop @ (Stop::OutOfMemory | Stop::Overflow)) => {
                    if stop == Stop::Overflow || users_of_graph == [question] {
                        questions.retain(|&other| other != question);
                        ending = Err(stop);
                    }
                    searches.clear();
                    graph = graph.cleared()?;
                    users_of_graph.clear();
                }
                outcome => outcome?,
            }
            if budget >= BUDGET_WORTH_REPORTING {
                session.progress(format!("{} markings", graph.state_count()));
            }
        }
        questions.retain(|&question| session.is_open(question));
        if questions.is_empty() {
            break;
        }
        if questions.len() < count {
            graph.watch_only(searches.keep_only(&questions));
        }
        budget = budget.saturating_add(budget / 2);
    }
    ending
}
