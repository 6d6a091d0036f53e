//! The `ask` engine: rewrites temporal formulas by the answers to subquestions, and asks the next ones.

use petrace_contract::{Engine, Knowledge, Session, Stop};
use petrace_model::{Claim, Condition, Net, Query, QueryKind, Question, TokenGame};
use petrace_toolbox::automaton::{Automaton, FirstMarkings};

use super::inquiry::Inquiry;
use super::known::Facts;
use super::query::rewrite_with;
use super::{Known, Rewritten, has_next, opening, rewrite_all};

const MOST_SUBQUESTIONS_EACH: usize = 24;
/// A large automaton is left to the engines that search with it.
const TRANSLATION_LIMIT: u64 = 1 << 20;

pub const ENGINE: Engine = Engine {
    name: "ask",
    summary: "simplifies temporal formulas by asking the other engines what is reachable",
    questions: &[QueryKind::Ctl, QueryKind::Ltl, QueryKind::FairLtl],
    run: |task, session| match &*task.net {
        Net::Pt(net) if task.questions.iter().any(|question| has_next(&question.query)) => {
            run(net, &FirstMarkings::of(net), &task.questions, session)
        }
        Net::Pt(net) => run(net, &FirstMarkings::default(), &task.questions, session),
        Net::Coloured(net) => run(net, &FirstMarkings::default(), &task.questions, session),
        Net::Reference(_) => Err(Stop::declined("it does not know reference nets")),
    },
    ..super::ENGINE
};

fn run(
    game: &impl TokenGame,
    first: &FirstMarkings,
    questions: &[Question],
    session: &mut Session,
) -> Result<(), Stop> {
    let knowledge = session.knowledge().clone();
    let known = Facts::new(game, &knowledge, questions)?;
    rewrite_all(questions, session, |question, session| {
        let (rewritten, doubts) = inquire(&known, &knowledge, first, &question.query);
        session.ask(question.id, doubts);
        rewritten
    })
}

/// The query as far as the facts simplify it, and the goals that it would help to know about.
fn inquire(
    known: &dyn Known,
    knowledge: &Knowledge,
    first: &FirstMarkings,
    query: &Query,
) -> (Rewritten, Vec<Condition>) {
    let mut inquiry = Inquiry::new(known, knowledge);
    let is_ltl = matches!(query, Query::Ltl(..));
    let rewritten = rewrite_with(known, query, &mut |formula| {
        inquiry.rewrite(&opening::after(0, first, &formula), is_ltl)
    });
    match &rewritten {
        Rewritten::Open { query: Query::Ctl(_), .. } => {}
        Rewritten::Open { query: Query::Ltl(formula, _), .. } => {
            let automaton = Automaton::refuting(formula, TRANSLATION_LIMIT).ok();
            if automaton.is_some_and(|plain| plain.given(first, &mut inquiry).unwrap_or(plain).is_empty()) {
                return (Rewritten::Decided(Claim::truth(true)), Vec::new());
            }
        }
        _ => inquiry.doubts.clear(),
    }
    inquiry.doubts.truncate(MOST_SUBQUESTIONS_EACH);
    (rewritten, inquiry.doubts)
}
