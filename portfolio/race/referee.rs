//! Decides whether an answer is confident.
//!
//! A witness is lifted to the user's net, replayed there, and judged against the user's question. Some runs
//! cannot show the verdict there on their own: the formula was simplified by facts about all markings, or
//! the run belongs to an abstraction. Such a run must show the claim on its own task, and the verdict then
//! rests on the derivation's guarantee that it carries back.

use std::sync::Arc;

use petrace_contract::{Answer, Evidence, Proof, Technique};
use petrace_model::{Claim, FiringError, QuestionId, Rejection, Replayed, Witness};

use super::task::Task;

pub(super) const REPLAYED: &str = "a witness was replayed on the net";

/// Who made a claim, and why it is believed.
#[derive(Clone, Debug)]
pub(crate) struct Backing {
    pub engine: &'static str,
    pub techniques: Vec<Technique>,
    pub reason: &'static str,
    /// A run of the user's net, and what its replay found.
    pub run: Option<Arc<(Witness, Replayed)>>,
}

#[derive(Debug, Default)]
pub(crate) struct Ruling {
    /// In the terms of the user's question.
    pub accepted: Option<(Claim, Backing)>,
    /// What was wrong with the run. A proof stands even if its illustration does not.
    pub complaint: Option<String>,
}

/// Why a run does not count.
enum Failure {
    /// It is too long or too large to check: nobody's fault.
    Unverifiable,
    Wrong(String),
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::TooLong | Rejection::Firing(FiringError::Overflow(_) | FiringError::TooLong) => {
                Self::Unverifiable
            }
            other => Self::Wrong(other.to_string()),
        }
    }
}

impl Failure {
    fn complaint(self) -> Option<String> {
        match self {
            Self::Unverifiable => None,
            Self::Wrong(complaint) => Some(complaint),
        }
    }
}

/// May take long, so it is called off the scheduler's thread.
pub(super) fn judge(task: &Task, engine: &'static str, answer: Answer) -> Ruling {
    let Answer { question, claim: own_claim, evidence, techniques } = answer;
    let Some(claim) = task.carry_to_root(question, own_claim.clone()) else { return Ruling::default() };
    let mut techniques = [&techniques[..], &task.techniques].concat();
    let mut complaint = None;
    let (reason, run) = match evidence {
        Evidence::Witness(witness) => match confirm(task, question, &own_claim, &claim, witness) {
            Ok(Confirmed::OnTheUsersNet(run)) => {
                // The replay took nothing on trust.
                techniques.retain(|&technique| technique != Technique::UseNupn);
                (REPLAYED, Some(run))
            }
            Ok(Confirmed::OnItsOwnTask(run)) => {
                ("a witness was replayed on a simplified form of the question", run)
            }
            Err(failure) => return Ruling { accepted: None, complaint: failure.complaint() },
        },
        Evidence::Proof(proof, illustration) => {
            let run = illustration.map_or(Ok(None), |witness| replay_at_root(task, question, witness));
            let run = run.map_err(|failure| complaint = failure.complaint()).ok().flatten();
            if let Some(shown) =
                run.as_ref().and_then(|run| run.1.shows.as_ref()).filter(|shown| !shown.agrees_with(&claim))
            {
                return Ruling {
                    accepted: None,
                    complaint: Some(format!("its own trace shows {shown}, not {claim}")),
                };
            }
            (describe(proof), run)
        }
    };
    Ruling {
        accepted: Some((claim, Backing { engine, techniques, reason, run: run.map(Arc::new) })),
        complaint,
    }
}

enum Confirmed {
    OnTheUsersNet((Witness, Replayed)),
    /// With the lifted run as an illustration, if there is one.
    OnItsOwnTask(Option<(Witness, Replayed)>),
}

fn confirm(
    task: &Task,
    question: QuestionId,
    own_claim: &Claim,
    claim: &Claim,
    witness: Witness,
) -> Result<Confirmed, Failure> {
    let require = |shown: Option<&Claim>, claim: &Claim| match (shown, claim) {
        (Some(Claim::AtLeast(shown)), Claim::AtLeast(claimed)) if shown >= claimed => Ok(()),
        (Some(shown), _) if shown == claim => Ok(()),
        (Some(shown), _) => Err(Failure::Wrong(format!("it shows {shown}, not {claim}"))),
        (None, _) => Err(Failure::Wrong(format!("it does not show {claim}"))),
    };
    let at_root = match replay_at_root(task, question, witness.clone()) {
        Err(Failure::Unverifiable) if task.origin.is_some() => None,
        other => other?,
    };
    match at_root {
        Some(run) if run.1.shows.is_some() => {
            require(run.1.shows.as_ref(), claim)?;
            Ok(Confirmed::OnTheUsersNet(run))
        }
        illustration => {
            require(replay(task, question, &witness)?.shows.as_ref(), own_claim)?;
            Ok(Confirmed::OnItsOwnTask(illustration))
        }
    }
}

/// `None` if the run does not carry back.
fn replay_at_root(
    task: &Task,
    question: QuestionId,
    mut witness: Witness,
) -> Result<Option<(Witness, Replayed)>, Failure> {
    for origin in task.origins() {
        let Some(lifted) = origin.lift.apply(&origin.parent.subject.net, witness)? else { return Ok(None) };
        witness = lifted;
    }
    let replayed = replay(task.root_task(), question, &witness)?;
    Ok(Some((witness, replayed)))
}

fn replay(task: &Task, question: QuestionId, witness: &Witness) -> Result<Replayed, Failure> {
    let query = task.queries.get(&question).ok_or_else(|| Failure::Wrong("it was not asked".to_owned()))?;
    Ok(task.subject.net.replay(query, witness)?)
}

fn describe(proof: Proof) -> &'static str {
    match proof {
        Proof::LinearAlgebra => "proved by linear algebra, in exact arithmetic",
        Proof::Exhaustion => "the search was complete",
        Proof::Theorem => "it follows from the structure of the net and the question",
    }
}

#[cfg(test)]
mod tests {
    use petrace_contract::{Carry, Derivation, DerivedQuestion, Lift, Recipe, RecipeId, Reduction};
    use petrace_kit::Sketch;
    use petrace_model::{Condition, Net, Query, Question, Sum, TransitionId};

    use super::*;

    const QUESTION: QuestionId = QuestionId::from_raw_unchecked(0);

    /// `a` needs two firings to reach `c`. The derived task pretends that one is enough.
    fn tasks(carry: Carry, lift: Lift) -> (Arc<Task>, Arc<Task>) {
        let mut net = Sketch::of(&[("a", 1)], &[("first", "a -> b"), ("second", "b -> c")]);
        let question = Question {
            id: QUESTION,
            query: Query::Reachable(Condition::at_least(Sum::of([net.place("c")]), 1)),
        };
        let root = Task::root(Net::Pt(net.net).into(), vec![question.clone()], false);
        let shortcut = Sketch::of(&[("a", 1), ("b", 0)], &[("both", "a -> c")]);
        let questions = vec![DerivedQuestion { question, carry }];
        let derivation = Derivation {
            net: Some(Net::Pt(shortcut.net)),
            questions,
            facts: vec![],
            lift,
            techniques: vec![],
        };
        (root.clone(), Task::derive(root, derivation))
    }

    fn path(transitions: &[usize]) -> Witness {
        Witness::Path(transitions.iter().map(|&index| TransitionId::new(index)).collect())
    }

    /// Whether the answer is accepted, and whether there is a complaint.
    fn ruling(task: &Task, holds: bool, evidence: impl Into<Evidence>) -> (bool, bool) {
        let answer = Answer {
            question: QUESTION,
            claim: Claim::truth(holds),
            evidence: evidence.into(),
            techniques: vec![],
        };
        let ruling = judge(task, "liar", answer);
        (ruling.accepted.is_some(), ruling.complaint.is_some())
    }

    #[test]
    fn a_witness_must_fire_and_show_its_claim() {
        let (root, _) = tasks(Carry::Exact, Lift::Identity);
        assert_eq!(ruling(&root, true, path(&[0, 1])), (true, false));
        assert_eq!(ruling(&root, false, path(&[0, 1])), (false, true));
        for bad in [&[0][..], &[1, 0], &[0, 7]] {
            assert_eq!(ruling(&root, true, path(bad)), (false, true));
        }
    }

    #[test]
    fn a_derived_witness_is_judged_on_the_users_net() {
        let fire = |index| Recipe::Fire(TransitionId::new(index));
        let both = Recipe::Parts(vec![(RecipeId::new(0), 1), (RecipeId::new(1), 1)]);
        let (recipes, transitions) = (vec![fire(0), fire(1), both].into(), vec![RecipeId::new(2)].into());
        let lift =
            Lift::Reduction(Reduction { recipes, prefix: vec![], transitions, fires_on_after: None }.into());
        assert_eq!(ruling(&tasks(Carry::Exact, lift).1, true, path(&[0])), (true, false));
        assert_eq!(ruling(&tasks(Carry::Exact, Lift::Identity).1, true, path(&[0])), (false, true));
    }

    #[test]
    fn only_one_side_of_an_abstraction_carries_back() {
        let (_, abstraction) = tasks(Carry::Only(false), Lift::Impossible);
        assert_eq!(ruling(&abstraction, true, path(&[0])), (false, false));
        assert_eq!(ruling(&abstraction, false, Proof::Exhaustion), (true, false));
    }

    #[test]
    fn a_proof_outlives_a_broken_illustration_but_not_a_refuting_one() {
        let (root, _) = tasks(Carry::Exact, Lift::Identity);
        assert_eq!(ruling(&root, true, Evidence::Proof(Proof::Exhaustion, Some(path(&[1])))), (true, true));
        assert_eq!(
            ruling(&root, false, Evidence::Proof(Proof::Exhaustion, Some(path(&[0, 1])))),
            (false, true)
        );
    }
}
