//! Finds the conditions in formulas whose truth the state equation shows never to change.

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, HashMap};

use super::net::WorkingNet;
use super::prover::with_prover;
use super::question::OpenQuestion;
use crate::rewrite::Known;

/// Replaces such atoms, and such whole conditions, by constants. Returns whether there were any.
pub fn replace(
    net: &WorkingNet,
    questions: &mut [OpenQuestion],
    session: &mut Session,
) -> Result<bool, Stop> {
    let constants: HashMap<Condition, bool> = with_prover(net, session, |prover| {
        let wholes = questions.iter().flat_map(|question| question.query.conditions());
        let varying = wholes
            .clone()
            .flat_map(Condition::atoms)
            .sorted()
            .dedup()
            .chain(wholes.filter(|whole| matches!(whole, Condition::And(_) | Condition::Or(_))));
        let changed = |condition: &Condition| {
            if net.holds_initially(condition) { !condition.clone() } else { condition.clone() }
        };
        let candidates =
            varying.filter(|each| !matches!(each, Condition::Constant(_))).map(|each| (each, changed(each)));
        let mut constants = HashMap::default();
        for condition in prover.unseen(candidates)? {
            if prover.refutes(&changed(condition))? {
                constants.insert(condition.clone(), net.holds_initially(condition));
            }
        }
        Ok(constants)
    })?;
    let constant = |condition: &Condition| constants.get(condition).copied().map(Condition::Constant);
    for question in questions.iter_mut().filter(|_| !constants.is_empty()) {
        let Ok(query) =
            question.query.try_map_conditions::<std::convert::Infallible>(
                &mut |whole| match constant(whole) {
                    Some(constant) => Ok(constant),
                    None => {
                        whole.try_map_atoms(&mut |atom| Ok(constant(atom).unwrap_or_else(|| atom.clone())))
                    }
                },
            );
        question.query = query;
    }
    Ok(!constants.is_empty())
}
