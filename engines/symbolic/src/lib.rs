//! Engines that hold sets of markings in decision diagrams.
//!
//! `order` proposes orders of variables, `trials` builds the reachable markings under the first that works,
//! and `check` answers every question on that one diagram. `diagram` is the kernel beneath them. `hierarchy`
//! stands apart: it only counts, on a tree of the net's parts. `polyhedral` counts too, through reductions.

mod check;
mod clock;
mod diagram;
mod hierarchy;
mod leaps;
mod order;
mod polyhedral;
mod rules;
mod space;
mod trials;

use petrace_contract::{Engine, OptionKind, OptionSpec, Role, Session, Stop, Task, Technique};
use petrace_model::{NetFeature, PtNet, QueryKind};

use crate::check::Checker;
use crate::clock::Clock;
use crate::rules::Rules;
use crate::space::StateSpace;

/// The engines of this family.
pub fn engines() -> Vec<Engine> {
    vec![SATURATION, DIGITS, HIERARCHY, polyhedral::ENGINE, check::horizon::ENGINE]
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
    run: |task, session| run(task, session, trials::explore),
};

const MANY: OptionSpec = OptionSpec {
    name: "many",
    summary: "it declines unless some place may hold this many tokens",
    kind: OptionKind::Number { default: 32 },
};

const DIGITS: Engine = Engine {
    name: "digits",
    summary: "the same, with token counts in binary and many firings at once: for nets with many tokens",
    options: &[order::ORDER, order::GROUPING, order::DIGIT_WIDTH, MANY],
    run: |task, session| {
        let many = session.settings.options.number(&MANY);
        run(task, session, |net, rules, clock| trials::explore_digits(net, rules, many, clock))
    },
    ..SATURATION
};

const HIERARCHY: Engine = Engine {
    name: "hierarchy",
    summary: "counts the markings of a net of small parts, and builds repeated parts once",
    questions: &[QueryKind::Count, QueryKind::Bounded],
    options: &[],
    run: hierarchy::run,
    ..SATURATION
};

fn run(
    task: &Task,
    session: &mut Session,
    explore: impl for<'a> FnOnce(&'a PtNet, &'a Rules, &'a Clock) -> Result<StateSpace<'a>, Stop>,
) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let rules = Rules::new(net, session.knowledge());
    let clock = Clock::new(session);
    let space = explore(net, &rules, &clock)?;
    Ok(Checker::new(&task.net, space, &clock).answer_all(&task.questions)?)
}
