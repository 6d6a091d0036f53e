//! LTL: the search for a run that the automaton of a formula's violations accepts.

mod couvreur;
mod fair_cycle;
mod prefix;
mod product;
mod random_lassos;
mod stubborn;

use fastrand::Rng;
use itertools::Itertools;
use petrace_contract::{Knowledge, OptionKind, OptionSpec, Proof, Session, Stop, Task};
use petrace_model::{Claim, Fairness, HashMap, Net, Query, Question, QuestionId};
use petrace_toolbox::automaton::{Automaton, FirstMarkings, Stuttering};

use super::graph::Graph;
use super::order::Order;
use super::propositions::{PropositionId, Propositions};
use super::run;
use super::turns::{Searches, Turn, take_turns};
use crate::{Procedure, Semantics};
use couvreur::{Couvreur, Outcome};
use product::Product;
pub use random_lassos::RandomLassos;
use stubborn::{Method, Reduction, Workshop};

pub const RESTARTS: OptionSpec = OptionSpec {
    name: "restarts",
    summary: "how many rounds start each search afresh in a random order, before one is kept to the end",
    kind: OptionKind::Number { default: 8 },
};

pub const STUBBORN: OptionSpec = OptionSpec {
    name: "stubborn",
    summary: "which stubborn sets prune the search, where they are sound and while they pay",
    kind: OptionKind::Choice(&["auto", "automaton", "classic", "none"]),
};

/// A search that is kept has this many rounds before the classic method gets one, to do better.
const ROUNDS_BEFORE_CLASSIC: u64 = 6;

/// An open question, with the automaton of the runs that violate its formula.
struct Translated<'task> {
    question: &'task Question,
    fairness: &'task [Fairness],
    automaton: Automaton,
    /// As it is without any facts.
    plain: Automaton,
}

fn informed(plain: &Automaton, mut knowledge: &Knowledge) -> Option<Automaton> {
    // A search sees the first markings soon enough.
    plain.given(&FirstMarkings::default(), &mut knowledge)
}

/// Answers the questions that no run could violate, and returns the others. The second result says whether
/// any had to be left out.
fn translate<'task>(task: &'task Task, session: &mut Session) -> (Vec<Translated<'task>>, Result<(), Stop>) {
    let (mut translated, mut ending) = (Vec::new(), Ok(()));
    for question in &task.questions {
        let Query::Ltl(formula, fairness) = &question.query else { continue };
        let plain = Automaton::refuting(formula, Automaton::USUAL_LIMIT);
        match plain
            .map(|plain| (informed(&plain, session.knowledge()).unwrap_or_else(|| plain.clone()), plain))
        {
            Ok((automaton, _)) if automaton.is_empty() => {
                session.answer(question.id, Claim::truth(true), Proof::Theorem)
            }
            Ok((automaton, plain)) => translated.push(Translated { question, fairness, automaton, plain }),
            Err(too_large) => ending = Err(too_large.into()),
        }
    }
    (translated, ending)
}

pub struct Emptiness;

impl Procedure for Emptiness {
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let semantics = super::orbits::exploited(semantics, task, session);
        let (translated, ending) = translate(task, session);
        let questions = translated.iter().map(|each| each.question.id).collect();
        let mut propositions = Propositions::default();
        let products =
            translated.into_iter().map(|each| (each.question.id, Product::new(each, &mut propositions)));
        let random = Rng::with_seed(session.settings.seed);
        let (searches, workshop) = Default::default();
        let mut checks = Checks { net: &task.net, products: products.collect(), searches, workshop, random };
        take_turns(&mut checks, questions, Graph::new(semantics, propositions, session)?, session).and(ending)
    }
}

struct Checks<'task> {
    net: &'task Net,
    products: HashMap<QuestionId, Product<'task>>,
    /// Those that go on in their next turn.
    searches: HashMap<QuestionId, Couvreur>,
    workshop: Workshop,
    random: Rng,
}

fn ignores_stuttering(product: &Product) -> bool {
    matches!(&product.question.query, Query::Ltl(formula, fairness)
        if fairness.is_empty() && Stuttering::of(formula).is_harmless())
}

/// The stubborn sets of a new search, which may be one that is kept to the end.
fn first_method(product: &Product, is_kept: bool, session: &Session) -> Option<Method> {
    match session.settings.options.choice(&STUBBORN) {
        "auto" => is_kept.then_some(Method::ByAutomaton),
        "automaton" => Some(Method::ByAutomaton),
        "classic" => ignores_stuttering(product).then_some(Method::Classic),
        _ => None,
    }
}

impl Searches for Checks<'_> {
    fn take_turn<S: Semantics>(
        &mut self,
        turn: Turn,
        graph: &mut Graph<S>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let Some(product) = self.products.get_mut(&turn.question) else { return Ok(()) };
        let restarts = session.settings.options.number(&RESTARTS);
        let is_kept = turn.round as u64 >= restarts;
        if is_kept && product.learn(session.knowledge()) {
            self.searches.remove(&turn.question);
        }
        let has_sets = graph.has_stubborn_sets();
        let mut search = self.searches.remove(&turn.question).unwrap_or_else(|| {
            let order = match turn.round % 2 {
                1 if !is_kept => Order::shuffled(&mut self.random),
                _ => Order::steady(&mut self.random),
            };
            Couvreur::new(
                product,
                order,
                first_method(product, is_kept, session).filter(|_| has_sets).map(Reduction::new),
            )
        });
        let budget = if graph.is_complete() { u64::MAX } else { turn.budget };
        let bytes_elsewhere = self.searches.values().map(Couvreur::bytes).sum();
        let mut outcome =
            search.resume(product, &mut self.workshop, budget, bytes_elsewhere, graph, session)?;

        let percent_kept = |search: &Couvreur| search.reduction.as_ref().map_or(100, Reduction::percent_kept);
        let is_time_for_classic = turn.round as u64 == restarts.saturating_add(ROUNDS_BEFORE_CLASSIC)
            && session.settings.options.choice(&STUBBORN) == "auto";
        if outcome.is_none() && has_sets && is_time_for_classic && ignores_stuttering(product) {
            let order = Order::steady(&mut self.random);
            let mut rival = Couvreur::new(product, order, Some(Reduction::new(Method::Classic)));
            outcome = rival.resume(
                product,
                &mut self.workshop,
                budget,
                bytes_elsewhere + search.bytes(),
                graph,
                session,
            )?;
            if 3 * percent_kept(&rival) < 2 * percent_kept(&search) {
                search = rival;
            }
        }
        match outcome {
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
        self.workshop.edition += 1;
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
