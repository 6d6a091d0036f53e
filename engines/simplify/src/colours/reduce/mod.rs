//! Structural reductions on a coloured net, for nets whose unfolding is too large to be reduced afterwards.
//!
//! Each rule does at once what its P/T namesake would do to every colour. None adds a variable to a transition,
//! so the unfolding never gains a binding.

mod free_agglomeration;
mod full_tables;
mod post_agglomeration;
mod pre_agglomeration;
mod slicing;
pub mod with_data;
mod workbench;

use petrace_contract::{Engine, Role, Session, Stop, Task, Technique};
use petrace_model::{Net, NetFeature, QueryKind, Question};

use self::workbench::{Rule, Workbench};

pub const ENGINE: Engine = Engine {
    name: "reduce-coloured",
    family: "simplify",
    summary: "removes places and transitions of a coloured net, without unfolding it",
    role: Role::Simplifier,
    questions: &[QueryKind::Reachability, QueryKind::Deadlock, QueryKind::Bound],
    accepts: &[NetFeature::Colours],
    requires: &[NetFeature::Colours],
    options: &[],
    cores: 1,
    techniques: &[Technique::StructuralReduction],
    run,
};

const RULES: [Rule; 4] =
    [slicing::apply, full_tables::apply, post_agglomeration::apply, free_agglomeration::apply];

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = super::coloured_net(task)?;
    let (deadlocks, mut others): (Vec<&Question>, Vec<_>) =
        task.questions.iter().partition(|question| question.query.kind() == QueryKind::Deadlock);
    // No rule preserves deadlock together with what else holds there.
    others.retain(|question| !question.query.reads_deadlock());
    for questions in [others, deadlocks].into_iter().filter(|questions| !questions.is_empty()) {
        let mut bench = Workbench::new(net, &questions);
        bench.apply(&RULES, session)?;
        let derivation = bench.finish(&questions);
        let nodes = |net: &Net| net.place_count() + net.transition_count();
        if derivation.net.as_ref().is_some_and(|reduced| nodes(reduced) < nodes(&task.net)) {
            session.derive(derivation);
        }
    }
    Ok(())
}
