//! Structural reduction of P/T nets: a smaller net with the same answers.
//!
//! Each rule in `rules` declares the classes of question that it preserves. The `reducer` applies those that
//! suit all its questions to a working `net`, rewriting the questions as it goes. Fewer questions observe
//! fewer places and allow more rules, so some may be worth a net of their own.

mod arcs;
mod class;
mod constant_conditions;
mod export;
mod net;
mod numbering;
mod prover;
mod question;
mod reducer;
mod rules;
mod shortening;

use itertools::Itertools;
use petrace_contract::{Engine, OptionKind, OptionSpec, Role, Session, Stop, Task, Technique};
use petrace_model::{NetFeature, QueryKind};

pub use class::Class;
use question::OpenQuestion;
pub use reducer::Firings;
use reducer::Reducer;
pub use rules::{RULES, Rule};

/// Questions get a net of their own if it is at most this many percent of the joint one.
const NOTABLY_SMALLER: usize = 75;

const EACH: OptionSpec = OptionSpec {
    name: "each",
    summary: "give each question a net of its own, if that is notably smaller",
    kind: OptionKind::Flag { default: false },
};

const ONE_SIDED: OptionSpec = OptionSpec {
    name: "one-sided",
    summary: "take only the LTL formulas of which just one verdict survives the rules that shorten runs",
    kind: OptionKind::Flag { default: false },
};

pub const ENGINE: Engine = Engine {
    name: "reduce",
    family: "simplify",
    summary: "shrinks the net by structural rules, and rewrites the questions",
    role: Role::Simplifier,
    questions: &QueryKind::ALL,
    accepts: NetFeature::EVERY_ARC,
    requires: &[],
    options: &[EACH, ONE_SIDED, prover::LINEAR],
    cores: 1,
    techniques: &[Technique::QueryReduction],
    run: |task, session| reduce_by(RULES, task, session, &mut Firings::new()),
};

/// Runs the engine `reduce` with the given rules only, and counts their firings.
pub fn reduce_by(
    rules: &[Rule],
    task: &Task,
    session: &mut Session,
    firings: &mut Firings,
) -> Result<(), Stop> {
    let one_sided = session.settings.options.flag(&ONE_SIDED);
    let mut joint = Reducer::new(task, session, rules, one_sided)?;
    let size_at_first = joint.net.size();
    joint.run(session, firings)?;

    let parties = parties(&joint.questions, session.settings.options.flag(&EACH));
    if parties.len() > 1 {
        joint.questions.clear();
        let mut staying = Vec::new();
        for party in parties {
            let mut apart = joint.clone();
            apart.questions.clone_from(&party);
            apart.run(session, firings)?;
            if apart.net.size() * 100 <= joint.net.size() * NOTABLY_SMALLER {
                send(&apart, session)?;
            } else {
                staying.extend(party);
            }
        }
        staying.sort_by_key(|question| question.id);
        joint.questions = staying;
        joint.run(session, firings)?;
    }
    // A one-sided net races beside its parent, so it has to be worth the time.
    if one_sided && joint.net.size() * 100 > size_at_first * NOTABLY_SMALLER {
        return Ok(());
    }
    send(&joint, session)
}

/// The sets of questions that may leave the others: each one alone, or those that the same rules suit.
fn parties(questions: &[OpenQuestion], each: bool) -> Vec<Vec<OpenQuestion>> {
    let key = |question: &OpenQuestion| {
        let suited: Vec<bool> = RULES.iter().map(|rule| rule.preserves.contains(&question.class)).collect();
        (suited, each.then_some(question.id))
    };
    let sorted = questions.iter().cloned().sorted_by_cached_key(key);
    sorted.chunk_by(key).into_iter().map(|(_, party)| party.collect()).collect()
}

fn send(reducer: &Reducer, session: &mut Session) -> Result<(), Stop> {
    if let Some(derivation) = reducer.derivation(session.knowledge())? {
        session.derive(derivation);
    }
    Ok(())
}
