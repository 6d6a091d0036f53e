//! Keeps a question within reach of the engines that race.
//!
//! Rewriting turns some temporal formulas into plain reachability. If the user has selected only engines for
//! the formula's own logic, the simpler question is put back into that logic.

use petrace_contract::{Derivation, Role};
use petrace_model::{Ctl, Ltl, Quantifier, Query, QueryKind, QuestionId};
use petrace_strategies::Planner;

use super::task::Task;

/// Leaves the derivation without questions if it then has nothing new.
pub(super) fn restate(derivation: &mut Derivation, parent: &Task, planner: &Planner) {
    let has_solver = |id: QuestionId, kind: QueryKind| {
        let plan = planner.plan(&parent.features(), [(id, kind)]);
        plan.entries.iter().any(|planned| planned.entry.engine.role == Role::Solver)
    };
    let mut any_restated = false;
    for derived in derivation.questions.iter_mut().map(|each| &mut each.question) {
        if let Some(logic) = parent.queries.get(&derived.id).map(Query::kind)
            && let Some(restated) = in_logic(&derived.query, logic)
            && !has_solver(derived.id, derived.query.kind())
            && has_solver(derived.id, restated.kind())
        {
            derived.query = restated;
            any_restated = true;
        }
    }
    let mut questions = derivation.questions.iter().map(|each| &each.question);
    if any_restated
        && derivation.net.is_none()
        && questions.all(|each| parent.queries.get(&each.id) == Some(&each.query))
    {
        derivation.questions.clear();
    }
}

fn in_logic(query: &Query, logic: QueryKind) -> Option<Query> {
    Some(match (query, logic) {
        (Query::Reachable(goal), QueryKind::Ctl) => {
            Query::Ctl(Ctl::Finally(Quantifier::Exists, Ctl::State(goal.clone()).into()))
        }
        (Query::Invariant(always), QueryKind::Ctl) => {
            Query::Ctl(Ctl::Globally(Quantifier::All, Ctl::State(always.clone()).into()))
        }
        (Query::Invariant(always), QueryKind::Ltl | QueryKind::FairLtl) => {
            Query::Ltl(Ltl::Globally(Ltl::State(always.clone()).into()), Vec::new())
        }
        _ => return None,
    })
}
