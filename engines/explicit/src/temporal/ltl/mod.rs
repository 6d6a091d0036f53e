//! LTL: the search for a run that the automaton of a formula's violations accepts.

mod couvreur;
mod fair_cycle;
mod homing;
mod manner;
mod prefix;
mod product;
mod random_lassos;

use fastrand::Rng;
use itertools::Itertools;
use petrace_contract::{OptionKind, OptionSpec, Proof, Session, Stop, Task};
use petrace_model::{Claim, Fairness, HashMap, Net, Query, Question, QuestionId};
use petrace_toolbox::automaton::Automaton;

use super::graph::Graph;
use super::order::Order;
use super::propositions::{PropositionId, Propositions};
use super::run;
use super::turns::{Searches, Turn, take_turns};
use crate::{Procedure, Semantics};
use couvreur::{Couvreur, Outcome};
use product::Product;
pub use random_lassos::RandomLassos;

pub const RESTARTS: OptionSpec = OptionSpec {
    name: "restarts",
    summary: "how many rounds start each search afresh in a random order, before one is kept to the end",
    kind: OptionKind::Number { default: 8 },
};

/// An open question, with the automaton of the runs that violate its formula.
struct Translated<'task> {
    question: &'task Question,
    fairness: &'task [Fairness],
    automaton: Automaton,
}

/// Answers the questions that no run could violate, and returns the others. The second result says whether
/// any had to be left out.
fn translate<'task>(task: &'task Task, session: &mut Session) -> (Vec<Translated<'task>>, Result<(), Stop>) {
    let (mut translated, mut ending) = (Vec::new(), Ok(()));
    for question in &task.questions {
        let Query::Ltl(formula, fairness) = &question.query else { continue };
        match Automaton::refuting(formula, Automaton::USUAL_LIMIT) {
            Ok(automaton) if automaton.is_empty() => {
                session.answer(question.id, Claim::truth(true), Proof::Theorem)
            }
            Ok(automaton) => translated.push(Translated { question, fairness, automaton }),
            Err(too_large) => ending = Err(too_large.into()),
        }
    }
    (translated, ending)
}

pub struct Emptiness;

impl Procedure for Emptiness {
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let (translated, ending) = translate(task, session);
        let questions = translated.iter().map(|each| each.question.id).collect();
        let mut propositions = Propositions::default();
        let products =
            translated.into_iter().map(|each| (each.question.id, Product::new(each, &mut propositions)));
        let random = Rng::with_seed(session.settings.seed);
        let mut checks =
            Checks { net: &task.net, products: products.collect(), searches: HashMap::default(), random };
        take_turns(&mut checks, questions, Graph::new(semantics, propositions)?, session).and(ending)
    }
}

struct Checks<'task> {
    net: &'task Net,
    products: HashMap<QuestionId, Product<'task>>,
    /// Those that go on in their next turn.
    searches: HashMap<QuestionId, Couvreur>,
    random: Rng,
}

impl Searches for Checks<'_> {
    fn take_turn<S: Semantics>(
        &mut self,
        turn: Turn,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let product = &self.products[&turn.question];
        let is_kept = turn.round as u64 >= session.settings.options.number(&RESTARTS);
        let mut search = self.searches.remove(&turn.question).unwrap_or_else(|| {
            let order = match turn.round % 2 {
                1 if !is_kept => Order::shuffled(&mut self.random),
                _ => Order::steady(&mut self.random),
            };
            Couvreur::new(product, order)
        });
        let budget = if graph.is_complete() { u64::MAX } else { turn.budget };
        let bytes_elsewhere = self.searches.values().map(Couvreur::bytes).sum();
        match search.resume(product, budget, bytes_elsewhere, graph, session)? {
            None => self.searches.extend(is_kept.then_some((turn.question, search))),
            Some(Outcome::Empty) => session.answer(turn.question, Claim::truth(true), Proof::Exhaustion),
            Some(Outcome::Accepted(run)) => {
                session.answer(turn.question, Claim::truth(false), run.witness(graph.semantics())?);
            }
            Some(Outcome::BadPrefix(choices)) => {
                let semantics = graph.semantics();
                semantics.restart();
                let trace = run::fire(semantics, &choices)?;
                prefix::refute(self.net, product.question, trace, semantics, session);
            }
        }
        Ok(())
    }

    fn keep_only(&mut self, questions: &[QuestionId]) -> Vec<PropositionId> {
        self.searches.retain(|question, _| questions.contains(question));
        questions
            .iter()
            .flat_map(|question| &self.products[question].propositions)
            .copied()
            .sorted()
            .dedup()
            .collect()
    }

    fn clear(&mut self) {
        self.searches.clear();
    }
}
