//! Removes the transitions that the state equation shows never to be enabled.

use petrace_contract::{Session, Stop};
use petrace_model::Condition;

use super::{Class, Effort, Lifting, Rule, Scope, WorkingNet};
use crate::reduce::net::Fate;
use crate::reduce::prover::with_prover;

pub const RULE: Rule = Rule {
    name: "refuted transitions",
    preserves: &Class::ALL,
    lifting: Lifting::AsItIs,
    effort: Effort::High,
    scope: Scope::Net(apply),
};

fn apply(net: &mut WorkingNet, session: &mut Session) -> Result<usize, Stop> {
    let mut is_dead = net.for_transitions(false);
    with_prover(net, session, |prover| {
        for transition in
            prover.unseen(net.transition_ids().map(|each| (each, Condition::fireable([each]))))?
        {
            is_dead[transition] = prover.refutes(&Condition::fireable([transition]))?;
        }
        Ok(())
    })?;
    Ok(net.remove_transitions(|_, each| is_dead[each], Fate::Dead))
}
