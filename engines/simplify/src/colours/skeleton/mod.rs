//! The `skeleton` engine: questions about a coloured net, put to the net with its colours erased.
//!
//! What holds on all the skeleton's runs holds in the coloured net, however many colours it has. The converse
//! fails, so only that side of each answer carries back, and no witness does.

mod questions;

use petrace_contract::{Derivation, DerivedQuestion, Engine, Lift, Role, Session, Stop, Task, Technique};
use petrace_model::{Net, NetFeature, QueryKind, Question};
use petrace_toolbox::skeleton::{Fullness, Skeleton};

use self::questions::Approximation;

pub const ENGINE: Engine = Engine {
    name: "skeleton",
    family: "simplify",
    summary: "erases a coloured net's colours, which over-approximates its runs",
    role: Role::Simplifier,
    questions: &[
        QueryKind::Reachability,
        QueryKind::Deadlock,
        QueryKind::Bound,
        QueryKind::Ctl,
        QueryKind::Ltl,
        QueryKind::FairLtl,
        QueryKind::OneSafe,
        QueryKind::StableMarking,
        QueryKind::QuasiLive,
        QueryKind::Live,
        QueryKind::Bounded,
        QueryKind::Count,
    ],
    accepts: &[NetFeature::Colours],
    requires: &[NetFeature::Colours],
    options: &[],
    cores: 1,
    techniques: &[Technique::Skeleton],
    run,
};

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = super::coloured_net(task)?;
    let skeleton = Skeleton::of(net, session)?;
    let mut approximation = Approximation::new(Fullness::new(net, &skeleton), session);
    let mut questions = Vec::new();
    for &Question { id, ref query } in &task.questions {
        if let Some((query, carry)) = approximation.query(query)? {
            questions.push(DerivedQuestion { question: Question { id, query }, carry });
        }
    }
    if !questions.is_empty() {
        session.derive(Derivation {
            net: Some(Net::Pt(skeleton.net)),
            questions,
            facts: Vec::new(),
            lift: Lift::Impossible,
            techniques: vec![Technique::Skeleton],
        });
    }
    Ok(())
}
