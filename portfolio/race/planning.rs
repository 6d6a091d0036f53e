//! Entering engines, and moving questions on to derived tasks.
//!
//! When a simplifier derives an equivalent task, the question moves there. A worker that has already put
//! time into the old task keeps it unless the new one pays for the restart. An unfolding or an abstraction
//! races beside its parent instead, since either may be the one that answers. An engine that is spent on the
//! old task gets the new one by the same measure.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use petrace_config::Entry;
use petrace_contract::{Derivation, Fact, News, Role, Technique};
use petrace_model::{NetFeature, QuestionId};
use petrace_strategies::{Features, PlannedEntry};

use super::entrant::{Entrant, EntrantId, State};
use super::restating::restate;
use super::task::Task;
use super::{Message, Race};

/// With this many tasks alive, a derivation must replace its parent, not add to them.
const MOST_LIVE_TASKS: usize = 20;
const LONGEST_CHAIN_OF_DERIVATIONS: usize = 48;
/// A net this much smaller, or more, is worth a restart.
const SHRINKAGE_WORTH_A_RESTART: f64 = 0.8;
/// A worker this many first turns old, or less, has nothing to lose.
const TURNS_NOT_WORTH_KEEPING: u32 = 3;
/// What is left of an engine's share on a coloured net once the unfolding races too.
const SHARE_KEPT_AFTER_UNFOLDING: f64 = 0.125;
/// A simplifier rests this many times as long as it has run.
const REST_PER_WORK: u32 = 3;

/// Who derived a task, in how much time, and with how many questions.
pub(super) struct Author {
    entry: Entry,
    used: Duration,
    questions: usize,
    /// How many facts it started with, if the net is still the same.
    facts: Option<usize>,
}

impl Race<'_> {
    fn plan(&self, task: &Task, features: &Features, questions: &BTreeSet<QuestionId>) -> Vec<PlannedEntry> {
        let open =
            task.queries.iter().filter(|&(&id, _)| questions.contains(&id) && !self.standings[id].closed);
        let plan = self.terms.planner.plan(features, open.map(|(&id, query)| (id, query.kind())));
        for choice in &plan.choices {
            tracing::debug!("{:?}: rule {}", choice.kind, choice.rule.map_or("none", |rule| &rule.name));
        }
        self.adapt_to_sequels(task, plan.entries)
    }

    /// The simplifier that derived the task, if it races there too, has nothing to add before there is news.
    fn enter(&mut self, task: &Arc<Task>, entries: Vec<PlannedEntry>, author: Option<&Author>) {
        let mut leaders: usize = self.core_pools().iter().map(|pool| pool.1).sum();
        let entries =
            entries.into_iter().flat_map(|each| self.split_by_examination(task, each)).collect_vec();
        for PlannedEntry { entry, questions, after } in
            entries.into_iter().filter(|each| !each.questions.is_empty())
        {
            let mut entrant = Entrant::new(task.clone(), entry, questions);
            if let Some(author) = author.filter(|author| author.entry.same_job(&entrant.entry)) {
                entrant.used = author.used;
                let facts = author.facts.unwrap_or_else(|| task.subject.known().facts.len());
                entrant.started_with = (author.questions, facts);
                entrant.state = State::Resting { until: self.end_of_rest(author.used) };
            } else if let turns @ 1.. = super::sequels::turns_waited(&entrant.entry.engine) {
                let until = Instant::now() + self.terms.planner.profile.first_turn * turns;
                entrant.state = State::Resting { until };
            } else if !after.is_zero() {
                entrant.state = State::Resting { until: self.terms.started + after };
            } else if leaders > 0 {
                entrant.leads = true;
                leaders -= 1;
            }
            self.admit(entrant);
        }
        self.cut_turns_short();
    }

    pub(super) fn admit(&mut self, entrant: Entrant) -> EntrantId {
        let id = self.next_entrant;
        self.entrants.insert(id, entrant);
        self.next_entrant += 1;
        id
    }

    fn end_of_rest(&self, worked: Duration) -> Instant {
        Instant::now() + self.terms.planner.profile.first_turn + worked * REST_PER_WORK
    }

    /// Plans the race on a task that has been classified.
    pub(super) fn open_task(&mut self, task: &Arc<Task>, author: Option<&Author>) {
        let features = task.features();
        let size = features.size;
        tracing::info!(
            "task with {} places, {} transitions, {} questions",
            size.places,
            size.transitions,
            task.queries.len()
        );
        let mut entries = self.plan(task, &features, &task.queries.keys().copied().collect());
        match (author.map(|author| author.entry.engine.role), &task.origin) {
            // The unfolding of data has many places that are never marked, and is often the slower to search.
            (Some(Role::Translator), Some(origin)) if origin.parent.subject.net.has(NetFeature::Data) => {}
            (Some(Role::Translator), Some(origin)) => {
                let direct = self.entrants.values_mut().filter(|entrant| entrant.is_on(&origin.parent));
                for entrant in direct
                    .filter(|entrant| entrant.questions.iter().all(|each| task.queries.contains_key(each)))
                {
                    entrant.entry.share *= SHARE_KEPT_AFTER_UNFOLDING;
                }
            }
            (Some(_), Some(_)) => self.hand_over(task, &mut entries),
            _ => {}
        }
        self.enter(task, entries, author);
    }

    /// For each question that moves to `task`, and each job: the old worker goes on, or the new one starts.
    fn hand_over(&mut self, task: &Arc<Task>, entries: &mut [PlannedEntry]) {
        let now = Instant::now();
        let little = self.terms.planner.profile.first_turn * TURNS_NOT_WORTH_KEEPING;
        for &question in task.queries.keys() {
            let exact = task
                .origins()
                .take_while(|origin| origin.carries.get(&question).is_some_and(|carry| carry.is_exact()));
            let coloured = |task: &Task| task.subject.net.as_pt().is_none();
            let equivalents: Vec<&Arc<Task>> =
                exact.map(|origin| &origin.parent).filter(|old| coloured(old) == coloured(task)).collect();

            let mut withhold_from = |job: &Entry| {
                let same_job = entries.iter_mut().filter(|planned| planned.entry.same_job(job));
                same_job.for_each(|planned| _ = planned.questions.remove(&question));
            };
            for old in &equivalents {
                for (job, questions) in old.spent().iter() {
                    if questions.contains(&question) && !is_easier(task, old, question, job) {
                        withhold_from(job);
                    }
                }
            }
            for entrant in self.entrants.values_mut() {
                if !entrant.questions.contains(&question) || !equivalents.iter().any(|old| entrant.is_on(old))
                {
                    continue;
                }
                let easier = is_easier(task, &entrant.task, question, &entrant.entry);
                // One diagram or graph may be about to answer many questions at once.
                let serves_many_more = entrant.questions.len() > 2 * task.queries.len();
                if entrant.time_spent(now) <= little || easier && !serves_many_more {
                    entrant.release(question);
                } else if !easier {
                    withhold_from(&entrant.entry);
                }
            }
        }
    }

    /// Takes a derivation from a worker, and has it classified off this thread.
    pub(super) fn receive_derivation(&mut self, id: EntrantId, mut derivation: Derivation) {
        let racing = self.entrants.values().filter(|entrant| entrant.is_racing());
        let live_tasks = racing.unique_by(|entrant| Arc::as_ptr(&entrant.task)).count() + self.errands;
        let Some(entrant) = self.entrants.get_mut(&id) else { return };
        // Subquestions leave room for the user's.
        let crowded = live_tasks * (1 + usize::from(self.subquestions.occupy(entrant))) >= MOST_LIVE_TASKS;
        restate(&mut derivation, &entrant.task, &self.terms.planner);
        derivation.questions.retain(|each| entrant.questions.contains(&each.question.id));
        let (parent, role) = (entrant.task.clone(), entrant.entry.engine.role);
        let splits = role != Role::Translator && derivation.questions.len() < entrant.questions.len();
        if derivation.questions.is_empty()
            || crowded && splits
            || parent.origins().count() >= LONGEST_CHAIN_OF_DERIVATIONS
        {
            return;
        }
        let used = entrant.time_spent(Instant::now());
        let facts = derivation.net.is_none().then_some(entrant.started_with.1);
        let author =
            Author { entry: entrant.entry.clone(), used, questions: derivation.questions.len(), facts };
        entrant.derived.extend(derivation.questions.iter().map(|each| each.question.id));

        if role == Role::Simplifier {
            // No other simplifier is to derive these again, and nobody is to start on them here.
            let idle =
                |other: &&mut Entrant| other.process.is_none() || other.entry.engine.role == Role::Simplifier;
            for other in self.entrants.values_mut().filter(|other| other.is_on(&parent)).filter(idle) {
                derivation
                    .questions
                    .iter()
                    .filter(|each| each.carry.is_exact())
                    .for_each(|each| other.release(each.question.id));
            }
        }
        if derivation.net.is_none() {
            std::mem::take(&mut derivation.facts)
                .into_iter()
                .for_each(|fact| self.receive_fact(&parent, fact));
        }
        self.run_errand(move || Message::Classified(Task::derive(parent, derivation), Some(author.into())));
    }

    /// Shares a fact with every worker on the same net, and enters the engines that it now calls for.
    pub(super) fn receive_fact(&mut self, task: &Arc<Task>, fact: Fact) {
        let before = task.features();
        let plans_may_change = {
            let mut known = task.subject.known();
            if known.facts.contains(&fact) {
                return;
            }
            known.facts.push(fact.clone());
            known.features.learn(&fact)
        };
        let news = News::Fact(fact);
        let same_net =
            self.entrants.values().filter(|entrant| Arc::ptr_eq(&entrant.task.subject, &task.subject));
        same_net.for_each(|entrant| entrant.tell(&news));

        if plans_may_change {
            let on_task = self.entrants.values().filter(|entrant| entrant.is_on(task));
            let questions = on_task.flat_map(|entrant| entrant.questions.iter().copied()).collect();
            let entered = self.plan(task, &before, &questions);
            let mut entries = self.plan(task, &task.features(), &questions);
            entries.retain(|new| !entered.iter().any(|old| old.entry.same_job(&new.entry)));
            self.enter(task, entries, None);
        }
    }

    /// Lets a simplifier that has finished wait for news.
    pub(super) fn rest(&mut self, id: EntrantId) {
        let until = self.end_of_rest(
            self.entrants.get(&id).map_or(Duration::ZERO, |each| each.time_spent(Instant::now())),
        );
        let Some(entrant) = self.entrants.get_mut(&id) else { return };
        entrant.change_state(State::Resting { until });
        entrant.process.iter().for_each(|process| process.kill());
        std::mem::take(&mut entrant.derived).into_iter().for_each(|question| entrant.release(question));
    }

    /// As questions close, fewer places matter and reductions go further; facts help them too. With
    /// `impatient`, a core has nothing better to do, so there is no point in resting on.
    pub(super) fn wake_the_resting(&mut self, impatient: bool) {
        let now = Instant::now();
        for entrant in self.entrants.values_mut().filter(|entrant| entrant.process.is_none()) {
            let State::Resting { until } = entrant.state else { continue };
            let has_news =
                entrant.started_with != (entrant.questions.len(), entrant.task.subject.known().facts.len());
            if has_news && (impatient || until <= now) {
                entrant.state = State::Waiting;
            }
        }
    }
}

/// Whether the question is so much easier on the new task that the job should start again there.
fn is_easier(new: &Task, old: &Task, question: QuestionId, job: &Entry) -> bool {
    // A diagram costs the same whatever is asked of it, but a search gains by a shorter formula.
    let searches = !job.engine.techniques.contains(&Technique::DecisionDiagrams);
    new.subject.size as f64 <= old.subject.size as f64 * SHRINKAGE_WORTH_A_RESTART
        || new.queries.get(&question).zip(old.queries.get(&question)).is_some_and(|(new, old)| {
            old.kind() != new.kind() || searches && new.conditions().len() < old.conditions().len()
        })
}
