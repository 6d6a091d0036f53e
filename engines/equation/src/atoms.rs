//! The `atoms` engine: the parts of temporal formulas that have one value in every reachable marking.
//!
//! Replacing such a part by its value changes no run's reading, so it preserves every logic, under fairness
//! too. A short walk sees most parts both ways; only the others are put to the state equation.

use petrace_contract::{
    Carry, Derivation, DerivedQuestion, Lift, OptionKind, OptionSpec, Session, Stop, Task, Technique,
};
use petrace_model::{Condition, HashMap, Question};
use petrace_toolbox::firing::{CompiledNet, Game};

use crate::prover::{Prover, Reach, Refinements};

pub const EFFORT: OptionSpec = OptionSpec {
    name: "effort",
    summary: "the work allowed for each part of a formula, in multiples of the net's size",
    kind: OptionKind::Number { default: 8 },
};

/// Added to the net's size, so that small nets get a fair try.
const BASE_SIZE: u64 = 2000;
const WALKS: usize = 8;
const STEPS_PER_WALK: usize = 500;

pub fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let compiled = CompiledNet::new(net);
    let conditions = task.questions.iter().flat_map(|question| question.query.conditions());
    let values = seen_both_ways(conditions.collect(), &compiled, session)?;
    let prover = Prover::new(net, &compiled, Refinements::FOR_PROOFS, session)?;
    let budget = session.settings.options.number(&EFFORT).saturating_mul(prover.size + BASE_SIZE);
    let mut folder = Folder { prover, values, budget };

    let (mut questions, mut any_changed) = (Vec::new(), false);
    for Question { id, query } in &task.questions {
        if !session.is_open(*id) {
            continue;
        }
        let folded = query.try_map_conditions(&mut |condition| folder.fold(condition, session))?;
        any_changed |= folded != *query;
        questions
            .push(DerivedQuestion { question: Question { id: *id, query: folded }, carry: Carry::Exact });
    }
    folder.prover.exchange_facts(session);
    if any_changed {
        let techniques = vec![Technique::LinearProgramming, Technique::QueryReduction];
        session.derive(Derivation {
            net: None,
            questions,
            facts: Vec::new(),
            lift: Lift::Identity,
            techniques,
        });
    }
    Ok(())
}

/// For each part that has been looked into, its value if it is known to be constant.
type Values = HashMap<Condition, Option<bool>>;

fn seen_both_ways(
    mut pending: Vec<&Condition>,
    net: &CompiledNet,
    session: &mut Session,
) -> Result<Values, Stop> {
    let mut game = Game::new(net);
    // Each part is watched as it is, and negated.
    let mut parts = Vec::new();
    while let Some(part) = pending.pop() {
        match part {
            Condition::Not(inner) => pending.push(inner),
            Condition::And(operands) | Condition::Or(operands) => pending.extend(operands),
            _ => {}
        }
        game.watch(part);
        game.watch(&!part.clone());
        parts.push((part, 0));
    }
    let mut random = fastrand::Rng::with_seed(session.settings.seed);
    for _ in 0..WALKS {
        game.restart();
        for _ in 0..STEPS_PER_WALK {
            session.work(4)?;
            std::iter::from_fn(|| game.next_reached()).for_each(|watched| parts[watched.index() / 2].1 += 1);
            if game.random_enabled(&mut random).is_none_or(|transition| game.fire(transition).is_err()) {
                break;
            }
        }
    }
    Ok(parts.into_iter().filter(|part| part.1 == 2).map(|part| (part.0.clone(), None)).collect())
}

struct Folder<'a> {
    prover: Prover<'a>,
    values: Values,
    budget: u64,
}

impl Folder<'_> {
    fn fold(&mut self, part: &Condition, session: &mut Session) -> Result<Condition, Stop> {
        let mut fold_all = |operands: &[Condition]| -> Result<Vec<_>, Stop> {
            operands.iter().map(|operand| self.fold(operand, session)).collect()
        };
        let folded = match part {
            Condition::Not(inner) => return Ok(!self.fold(inner, session)?),
            Condition::And(operands) => Condition::all(fold_all(operands)?),
            Condition::Or(operands) => Condition::any(fold_all(operands)?),
            atom => atom.clone(),
        };
        let value = match self.values.get(part) {
            Some(&value) => value,
            None => {
                let at_first = folded.holds(self.prover.equation.net, &self.prover.compiled.initial);
                let otherwise = if at_first { !folded.clone() } else { folded.clone() };
                let value = matches!(self.prover.decide(&otherwise, self.budget, session)?, Reach::Never)
                    .then_some(at_first);
                self.values.insert(part.clone(), value);
                value
            }
        };
        Ok(value.map_or(folded, Condition::Constant))
    }
}
