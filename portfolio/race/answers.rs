//! From a worker's answer, past the referee, to a closed question.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use itertools::Itertools;
use petrace_contract::{Answer, News};
use petrace_model::{Claim, Measure, Query, QuestionId, Verdict};

use super::docket::Case;
use super::entrant::EntrantId;
use super::referee::{self, Backing, Ruling};
use super::standing::Change;
use super::task::Task;
use super::{Bulletin, Closure, Message, Race};

/// The most that answers can add to an entrant's weight, as a factor.
const MOST_MOMENTUM: f64 = 3.0;

impl Race<'_> {
    pub(super) fn receive_answer(
        &mut self,
        id: EntrantId,
        task: Arc<Task>,
        engine: &'static str,
        answer: Answer,
    ) {
        let question = answer.question;
        if !task.queries.contains_key(&question) {
            return self.disqualify(id, engine, "answered a question that it was not asked");
        }
        if matches!(answer.claim, Claim::Decided(_)) && !task.is_exact(question) {
            // Whether or not it carries back, this abstraction has no more to say.
            let on_task = self.entrants.values_mut().filter(|entrant| entrant.is_on(&task));
            on_task.for_each(|entrant| entrant.release(question));
        }
        let Some(claim) = task.carry_to_root(question, answer.claim.clone()) else { return };
        let case = Case { entrant: id, engine, task, answer, claim };
        if case.length().is_some() {
            self.docket.file(case);
        } else {
            self.apply_ruling(id, engine, question, referee::judge(&case.task, engine, case.answer));
        }
    }

    /// Starts the replays that there is room for.
    pub(super) fn call_cases(&mut self) {
        let at_once = self.terms.planner.cores + 1;
        while let Some(case) =
            self.docket.call(at_once, |case| self.standings[case.answer.question].is_news(&case.claim))
        {
            let Case { entrant: id, engine, task, answer, .. } = case;
            self.run_errand(move || {
                let question = answer.question;
                // A witness that names nodes which do not exist is wrong like any other.
                let ruling = catch_unwind(AssertUnwindSafe(|| referee::judge(&task, engine, answer)));
                let broke_down =
                    |_| Ruling { accepted: None, complaint: Some("it cannot be replayed".to_owned()) };
                Message::Judged { id, engine, question, ruling: ruling.unwrap_or_else(broke_down).into() }
            });
        }
    }

    pub(super) fn apply_ruling(&mut self, id: EntrantId, engine: &str, question: QuestionId, ruling: Ruling) {
        if let Some(complaint) = ruling.complaint {
            self.disqualify(id, engine, &format!("sent a trace that the referee rejected: {complaint}"));
        }
        let Some((claim, backing)) = ruling.accepted else { return };
        if self.retracts(question, backing.engine, &claim)
            || !self.serves_its_purpose(question, &claim, &backing)
        {
            return;
        }
        match self.standings[question].accept(claim.clone(), backing) {
            Change::None => {}
            Change::Contradiction(answers) => {
                let asked = self.sequels.origin(self.subquestions.sponsor(question));
                (self.announce)(Bulletin::Contradiction(asked, answers.clone()));
                self.close(question, format!("engines disagree ({answers})"), None);
            }
            Change::Narrowed => {
                for entrant in self.entrants.values().filter(|entrant| entrant.questions.contains(&question))
                {
                    if let Some(half) = entrant.task.carry_from_root(question, claim.clone()) {
                        entrant.tell(&News::Narrowed(question, half));
                    }
                }
            }
            Change::Decided(verdict, backing) => {
                tracing::info!("{engine} decides question {}", question.index());
                if let Some(entrant) = self.entrants.get_mut(&id) {
                    entrant.momentum = (entrant.momentum + 1.0).min(MOST_MOMENTUM);
                }
                if verdict == Verdict::Unbounded && self.measures.contains_key(&question) {
                    self.close_counts_of_an_unbounded_net(&backing);
                } else {
                    self.close(question, backing.reason.to_owned(), Some((verdict, backing)));
                }
            }
        }
    }

    /// If one count is infinite so are the others, except that of the dead markings, which is left at that.
    fn close_counts_of_an_unbounded_net(&mut self, backing: &Backing) {
        for (question, measure) in std::mem::take(&mut self.measures) {
            if measure == Measure::Deadlocks {
                self.close(question, "dead markings are not counted in an unbounded net".to_owned(), None);
                continue;
            }
            if let Change::Contradiction(answers) =
                self.standings[question].accept(Claim::UNBOUNDED, backing.clone())
            {
                (self.announce)(Bulletin::Contradiction(question, answers));
            }
            self.close(question, backing.reason.to_owned(), Some((Verdict::Unbounded, backing.clone())));
        }
    }

    pub(super) fn close(
        &mut self,
        question: QuestionId,
        reason: String,
        decided: Option<(Verdict, Backing)>,
    ) {
        if !std::mem::replace(&mut self.standings[question].closed, true) {
            self.audit_opinions(question);
            self.entrants.values_mut().for_each(|entrant| entrant.release(question));
            if self.subquestions.contains(question) {
                return self.close_subquestion(question, decided.map(|(verdict, _)| verdict));
            }
            let after = self.terms.started.elapsed();
            let closure = Closure { question, after, reason, decided, assurance: Default::default() };
            if self.sequels.contains(question) {
                return self.close_sequel(closure);
            }
            self.orders.consult(&closure);
            self.assure(closure);
        }
    }

    /// Closes the question as unknown, if it is open. `cutoff` is why, unless it ran out of engines.
    pub(super) fn give_up_on(&mut self, question: QuestionId, cutoff: Option<&str>) {
        if !self.standings[question].closed {
            let standing = &self.standings[question];
            let headline = match cutoff {
                Some(reason) => reason,
                None if standing.excuses.is_empty() => {
                    "no engine in this race takes this question on this net"
                }
                None => "every engine gave up",
            };
            let halves = standing.claims().map(|(half, _)| format!("it is {half}"));
            let working = self.entrants.values().filter(|entrant| entrant.questions.contains(&question));
            let extents = working
                .filter_map(|each| Some(format!("{}: {}", each.entry.engine.name, each.progress.as_ref()?)));
            let details = halves.chain(extents).chain(standing.excuses.iter().cloned()).unique().join("; ");
            self.close(
                question,
                if details.is_empty() { headline.to_owned() } else { format!("{headline} ({details})") },
                None,
            );
        }
    }
}

/// The measure that a question counts, if it is a count.
pub(super) fn measure(query: &Query) -> Option<Measure> {
    match query {
        Query::Count(measure) => Some(*measure),
        _ => None,
    }
}
