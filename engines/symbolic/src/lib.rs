//! Engines that hold sets of markings in decision diagrams.
//!
//! `order` proposes orders of variables, `trials` builds the reachable markings under the first that works,
//! and `check` answers every question on that one diagram. `diagram` is the kernel beneath them.

mod check;
mod clock;
mod diagram;
mod order;
mod rules;
mod space;
mod trials;

use petrace_contract::{Engine, Role, Session, Stop, Task, Technique};
use petrace_model::{NetFeature, QueryKind};

use crate::check::Checker;
use crate::clock::Clock;
use crate::rules::Rules;

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    vec![SATURATION]
}

const SATURATION: Engine = Engine {
    name: "saturation",
    family: "symbolic",
    summary: "builds a decision diagram of all reachable markings, and answers every question on it",
    role: Role::Solver,
    questions: &QueryKind::ALL,
    accepts: NetFeature::EVERY_ARC,
    requires: &[],
    options: &[order::ORDER, order::GROUPING, order::WIDTH],
    cores: 1,
    techniques: &[Technique::DecisionDiagrams],
    run,
};

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    if net.places.len() > diagram::MOST_LEVELS {
        return Err(Stop::declined("the net has too many places for a decision diagram"));
    }
    let rules = Rules::new(net, session.knowledge());
    let clock = Clock::new(session);
    let space = trials::explore(net, &rules, &clock)?;
    Ok(Checker::new(&task.net, space, &clock).answer_all(&task.questions)?)
}
