//! Soundness of a workflow net, after van der Aalst: a case can always finish, leaves nothing behind when it
//! does, and every transition can fire.
//!
//! A deadlock shows that a case cannot finish. Unlimited growth is unsound too, where more tokens never disable
//! anything: a run that ends the case from the smaller marking leaves the surplus behind from the larger.

use itertools::Itertools;
use petrace_formats::Node;
use petrace_model::{Replayed, TokenGame};

use super::Shape;
use super::findings::{Desk, Finding, allowed};
use crate::narrator::words::{nodes_of, tokens_in};
use crate::{Outcome, Severity, Verdict};

pub(super) fn finding(desk: &mut Desk) -> Outcome {
    let (checkup, made) = (desk.checkup, desk.made);
    let (Some(questions), Shape::Workflow { exact_end, .. }) = (checkup.workflow, &checkup.ends.shape) else {
        return misfit(desk);
    };
    // Each condition, with what to say if it fails.
    let mut conditions = Vec::new();

    let stuck = &made[&Finding::Deadlock];
    if stuck.verdict == Verdict::False {
        conditions.push((
            stuck.clone(),
            "a case cannot always finish (option to complete), since it can get stuck".to_owned(),
        ));
    }
    if stuck.severity != Severity::Failure {
        let (outcome, last) = desk.answer(questions.can_finish);
        let marking = last.iter().flat_map(|last| &last.marking);
        let subjects = marking.map(|holding| Node::Place(holding.place)).collect();
        let from = last.iter().map(|last| {
            format!(": there is no way to the end with {}", tokens_in(&desk.words.marking(&last.marking)))
        });
        conditions.push((
            Outcome { subjects, ..outcome },
            format!("a case cannot always finish (option to complete){}", from.format("")),
        ));
    }
    if stuck.verdict == Verdict::Unknown && checkup.never_stuck.allowed.is_some() {
        conditions.push((stuck.clone(), String::new()));
    }
    let (mut untidy, last) = desk.tolerant_answer(questions.finishes_cleanly);
    let left = last.map(|last| leftovers(desk, &mut untidy, last)).unwrap_or("tokens".to_owned());
    conditions.push((untidy, format!("a case can finish with {left} left behind (proper completion)")));
    conditions.push((
        made[&Finding::DeadTransitions].clone(),
        "not every transition can fire (no dead transitions)".to_owned(),
    ));
    let growth = &made[&Finding::Growth];
    if growth.verdict == Verdict::False && exact_end.is_some() && desk.words.model.net.is_monotone() {
        conditions.push((growth.clone(), "tokens can pile up without limit (boundedness)".to_owned()));
    }

    let worst = conditions.iter().map(|each| each.0.severity).min().unwrap_or(Severity::Fine);
    conditions.sort_by_key(|(outcome, _)| (outcome.verdict != Verdict::False, outcome.severity));
    let mut failed = conditions.iter().filter(|each| each.0.verdict == Verdict::False).map(|each| &each.1);
    let mut outcome = Outcome { severity: worst, explanation: Vec::new(), ..conditions[0].0.clone() };
    outcome.summary = match failed.next() {
        Some(first) => format!("unsound{}: {first}", allowed(&conditions[0].0)),
        None if outcome.verdict == Verdict::True => {
            "sound: a case can always finish, with nothing left behind, and every transition can fire"
                .to_owned()
        }
        None => "unknown whether the workflow is sound".to_owned(),
    };
    outcome.explanation.extend(failed.map(|other| format!("Also, {other}.")));
    if outcome.verdict != Verdict::False {
        outcome.drop_traces();
    }
    Outcome { query: Some(checkup.query(questions.can_finish).clone()), ..outcome }
}

/// What the marking has beyond the proper end.
fn leftovers(desk: &Desk, outcome: &mut Outcome, Replayed { mut marking, .. }: Replayed) -> String {
    if let Shape::Workflow { sink, exact_end, .. } = &desk.checkup.ends.shape {
        for &(place, tokens) in exact_end.as_deref().unwrap_or(&[(*sink, 1)]) {
            let held = marking.iter_mut().filter(|holding| holding.place == place);
            held.for_each(|holding| holding.tokens = holding.tokens.saturating_sub(tokens));
        }
    }
    marking.retain(|holding| holding.tokens > 0);
    outcome.subjects = marking.iter().map(|holding| Node::Place(holding.place)).collect();
    if marking.is_empty() { "the wrong tokens".to_owned() } else { tokens_in(&desk.words.marking(&marking)) }
}

/// Why a net that looks like a workflow net is none.
pub(super) fn misfit(desk: &Desk) -> Outcome {
    let reason = "it follows from the structure of the net".to_owned();
    let mut outcome = Outcome { verdict: Verdict::False, reason, ..Outcome::about(&desk.explainer.problem) };
    outcome.summary = "nearly a workflow net, but not quite, so soundness was not checked".to_owned();
    if let Shape::NearlyWorkflow(misfit) = &desk.checkup.ends.shape {
        outcome.explanation =
            misfit.breaches.iter().map(|breach| format!("It has {}.", desk.words.breach(breach))).collect();
        outcome.subjects = misfit.breaches.iter().flat_map(nodes_of).collect();
    }
    outcome
}
