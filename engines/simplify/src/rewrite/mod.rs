//! Formula rewriting: simpler questions about the same net, of any kind.
//!
//! `context` decides atoms, `condition` simplifies their Boolean combinations, `identities` the temporal
//! operators above those, and `query` repeats all that until nothing changes. The engine `ask` adds passes that
//! need more than the net at hand: `opening` and `inquiry`.

pub mod ask;
mod condition;
mod context;
mod formula;
mod identities;
mod implication;
mod inquiry;
mod known;
mod opening;
mod query;
mod sufficient;

use petrace_contract::{Carry, Derivation, DerivedQuestion, Engine, Lift, Role, Session, Stop, Technique};
use petrace_model::{Net, NetFeature, QueryKind, Question, TokenGame, Trace, Witness};

pub use condition::signed;
use known::Facts;
pub use known::Known;
pub use query::{Rewritten, evidence, has_next, is_simpler, rewrite};

pub const ENGINE: Engine = Engine {
    name: "rewrite",
    family: "simplify",
    summary: "simplifies formulas by identities, known facts and the initial marking",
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
    ],
    accepts: NetFeature::ALL_BUT_REFERENCES,
    requires: &[],
    options: &[],
    cores: 1,
    techniques: &[Technique::QueryReduction],
    run: |task, session| match &*task.net {
        Net::Pt(net) => run(net, &task.questions, session),
        Net::Coloured(net) => run(net, &task.questions, session),
        Net::Reference(_) => Err(Stop::declined("it does not know reference nets")),
    },
};

fn run(game: &impl TokenGame, questions: &[Question], session: &mut Session) -> Result<(), Stop> {
    let knowledge = session.knowledge().clone();
    let known = Facts::new(game, &knowledge, questions)?;
    rewrite_all(questions, session, |question, _| rewrite(&known, &question.query))
}

/// Answers the questions that become trivial, and derives a task of the others if any has become simpler.
fn rewrite_all(
    questions: &[Question],
    session: &mut Session,
    mut rewrite: impl FnMut(&Question, &mut Session) -> Rewritten,
) -> Result<(), Stop> {
    let mut open = Vec::new();
    let mut gained = false;
    for question @ Question { id, query: original } in questions {
        session.poll()?;
        match rewrite(question, session) {
            Rewritten::Decided(claim) => {
                let evidence = evidence(original, &claim, || Some(Witness::Path(Trace::default())));
                session.answer(*id, claim, evidence);
            }
            Rewritten::Open { query, offset } => {
                gained |= is_simpler(&query, original);
                open.push(DerivedQuestion { question: Question { id: *id, query }, carry: carry(offset) });
            }
        }
    }
    // The unchanged questions go along, so that one search can still serve them all.
    if gained {
        session.derive(same_net(open));
    }
    Ok(())
}

pub fn carry(offset: i128) -> Carry {
    if offset == 0 { Carry::Exact } else { Carry::Plus(offset) }
}

/// The derivation in which only the questions have changed.
pub fn same_net(questions: Vec<DerivedQuestion>) -> Derivation {
    let techniques = vec![Technique::QueryReduction];
    Derivation { net: None, questions, facts: Vec::new(), lift: Lift::Identity, techniques }
}
