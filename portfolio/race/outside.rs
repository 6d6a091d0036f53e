//! Outside engines in the race. They bring no evidence, so an answer of theirs is an *opinion*: a verdict if
//! the profile trusts the engine, and otherwise a hint that is shown beside "unknown".
//!
//! They get only the user's questions, on tasks from which every answer carries back. So an opinion never
//! becomes a fact or half a bound, on which an answer under another engine's name could rest.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use petrace_config::OutsideEngine;
use petrace_formats::Examination;
use petrace_model::{Claim, QuestionId, Verdict};
use petrace_strategies::PlannedEntry;

use super::entrant::EntrantId;
use super::referee::{Backing, Ruling};
use super::task::Task;
use super::{Bulletin, Race};
use crate::worker::Commission;

/// The reason of a verdict that rests on nothing else.
pub(crate) const ON_TRUST: &str = "an outside engine says so, and the profile trusts it";

#[derive(Default)]
pub(super) struct Opinions {
    /// In the terms of the user's question.
    given: BTreeMap<(QuestionId, &'static str), Claim>,
    /// The engines that have been wrong in this race. They are trusted no more.
    discredited: BTreeSet<&'static str>,
}

impl Race<'_> {
    pub(super) fn outside_engine(&self, name: &str) -> Option<&OutsideEngine> {
        self.terms.planner.profile.outside_engine(name)
    }

    pub(super) fn commission(&self, engine: &str) -> Option<Commission> {
        let time = self.terms.deadline.saturating_duration_since(Instant::now());
        Some(Commission { program: self.outside_engine(engine)?.program.clone(), time })
    }

    /// An outside engine runs once for each examination, so that none waits for another to end.
    pub(super) fn split_by_examination(&mut self, task: &Task, planned: PlannedEntry) -> Vec<PlannedEntry> {
        let engine = planned.entry.engine.name;
        let Some(outside) = self.terms.planner.profile.outside_engine(engine) else { return vec![planned] };
        let mut runs = BTreeMap::<Examination, BTreeSet<QuestionId>>::new();
        for (&question, query) in task.queries.iter().filter(|each| planned.questions.contains(each.0)) {
            if !task.is_exact(question)
                || self.subquestions.contains(question)
                || self.opinions.given.contains_key(&(question, engine))
            {
                continue;
            }
            match Examination::of(query, &task.subject.net).filter(|it| outside.examinations.contains(it)) {
                Some(examination) => _ = runs.entry(examination).or_default().insert(question),
                None => {
                    self.standings[question].excuse(format!("{engine}: none of its examinations asks this"))
                }
            }
        }
        runs.into_values().map(|questions| PlannedEntry { questions, ..planned.clone() }).collect()
    }

    pub(super) fn receive_opinion(&mut self, id: EntrantId, question: QuestionId, verdict: Verdict) {
        let Some(entrant) = self.entrants.get(&id).filter(|it| it.task.queries.contains_key(&question))
        else {
            return;
        };
        let (engine, techniques) = (entrant.entry.engine.name, entrant.task.techniques.clone());
        let Some(claim) = entrant.task.carry_to_root(question, Claim::Decided(verdict)) else { return };
        tracing::info!("{engine} says {claim} to question {}", question.index());
        self.opinions.given.insert((question, engine), claim.clone());
        self.audit_opinions(question);

        let is_trusted = self.outside_engine(engine).is_some_and(|outside| outside.trusted);
        if is_trusted && !self.opinions.discredited.contains(engine) {
            let backing = Backing { engine, techniques, reason: ON_TRUST, run: None };
            self.apply_ruling(
                id,
                engine,
                question,
                Ruling { accepted: Some((claim, backing)), complaint: None },
            );
        } else {
            self.standings[question].excuse(format!("{engine}: it says {claim}, which is only a hint"));
        }
        let own = self.entrants.values_mut().filter(|entrant| entrant.entry.engine.name == engine);
        own.for_each(|entrant| entrant.release(question));
    }

    /// Warns of an engine's first opinion that an accepted answer refutes.
    pub(super) fn audit_opinions(&mut self, question: QuestionId) {
        let opinions = self.opinions.given.iter().filter(|each| each.0.0 == question);
        for (&(_, engine), opinion) in opinions {
            if let Some((claim, by)) = self.standings[question].claims().find(|it| !it.0.agrees_with(opinion))
                && self.opinions.discredited.insert(engine)
            {
                let message = format!("the outside engine {engine} says {opinion}, but {by} finds {claim}");
                (self.announce)(Bulletin::Dissent(question, message));
            }
        }
    }
}
