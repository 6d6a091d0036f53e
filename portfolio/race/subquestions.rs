//! Questions of reachability that a simplifier asks about its own net.
//!
//! They form a task of their own on that net, which is planned and refereed like the user's. Each answer
//! becomes a fact about the net, and never an outcome. All of them together have a modest claim to time, and
//! each is dropped once no question that wanted it is being simplified on that net.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use petrace_contract::{Fact, Role};
use petrace_model::{Condition, Query, QuestionId, Verdict};

use super::Race;
use super::entrant::{Entrant, EntrantId};
use super::standing::Standing;
use super::task::Task;

/// What all subquestions together weigh, beside one question of the user's.
const WEIGHT: f64 = 0.1;
/// A small share keeps an asker from starting early. Once it has asked, it should soon use the answers.
const WEIGHT_OF_AN_ASKER: f64 = 4.0;
/// Most races are over within this many first turns, and need no help.
const TURNS_BEFORE_ASKING: u32 = 6;

struct Subquestion {
    /// Any task on the net that it asks about.
    task: Arc<Task>,
    goal: Condition,
    wanted_by: BTreeSet<QuestionId>,
    asker: &'static str,
}

#[derive(Default)]
pub(super) struct Subquestions {
    waiting: Vec<Subquestion>,
    racing: BTreeMap<QuestionId, Subquestion>,
    /// For each that has ever raced, the user's question that wanted it first.
    sponsors: BTreeMap<QuestionId, QuestionId>,
    /// The age of the race when some were last entered.
    last_entry: Duration,
}

impl Subquestions {
    /// The user's question that this one serves, or is.
    pub fn sponsor(&self, question: QuestionId) -> QuestionId {
        self.sponsors.get(&question).copied().unwrap_or(question)
    }

    pub fn contains(&self, question: QuestionId) -> bool {
        self.sponsors.contains_key(&question)
    }

    pub fn occupy(&self, entrant: &Entrant) -> bool {
        entrant.questions.first().is_some_and(|&question| self.contains(question))
    }
}

impl Subquestion {
    fn is_about_the_net_of(&self, task: &Task) -> bool {
        Arc::ptr_eq(&self.task.subject, &task.subject)
    }
}

impl Race<'_> {
    pub(super) fn receive_subquestions(
        &mut self,
        id: EntrantId,
        question: QuestionId,
        goals: Vec<Condition>,
    ) {
        let asker = self.entrants.get_mut(&id).filter(|asker| asker.task.queries.contains_key(&question));
        let Some(Entrant { task, entry, emphasis, .. }) =
            asker.filter(|_| !self.subquestions.contains(question))
        else {
            return;
        };
        *emphasis = WEIGHT_OF_AN_ASKER;
        let Subquestions { waiting, racing, .. } = &mut self.subquestions;
        let is_known = |goal: &Condition| {
            let known = task.subject.known();
            known.facts.iter().any(|fact| matches!(fact, Fact::Reachable(about, _) if about == goal))
        };
        for goal in goals.into_iter().filter(|goal| !is_known(goal)) {
            let mut all = waiting.iter_mut().chain(racing.values_mut());
            match all.find(|each| each.is_about_the_net_of(task) && each.goal == goal) {
                Some(same) => _ = same.wanted_by.insert(question),
                None => waiting.push(Subquestion {
                    task: task.clone(),
                    goal,
                    wanted_by: [question].into(),
                    asker: entry.engine.name,
                }),
            }
        }
    }

    /// Turns the verdict on a subquestion, if it has one, into a fact.
    pub(super) fn close_subquestion(&mut self, question: QuestionId, verdict: Option<Verdict>) {
        let Some(Subquestion { task, goal, asker, .. }) = self.subquestions.racing.remove(&question) else {
            return;
        };
        if verdict == Some(Verdict::Truth(true)) {
            // That a marking is reachable gives the other simplifiers no reason to run again.
            let others = self.entrants.values_mut().filter(|other| other.entry.engine.name != asker);
            others
                .filter(|other| Arc::ptr_eq(&other.task.subject, &task.subject))
                .for_each(|other| other.started_with.1 += 1);
        }
        match (goal, verdict) {
            (Condition::Deadlock, Some(Verdict::Truth(false))) => {
                self.receive_fact(&task, Fact::DeadlockFree)
            }
            (goal, Some(Verdict::Truth(truth))) => self.receive_fact(&task, Fact::Reachable(goal, truth)),
            _ => {}
        }
    }

    /// Drops those that nobody wants, enters those whose time has come, and keeps them all modest.
    pub(super) fn tend_subquestions(&mut self) {
        if self.subquestions.waiting.is_empty() && self.subquestions.racing.is_empty() {
            return;
        }
        self.drop_unwanted_subquestions();
        // New workers catch up on the old ones' time, so they may start only ever more rarely.
        let (age, last) = (self.terms.started.elapsed(), self.subquestions.last_entry);
        let is_due =
            age >= (last + last / 2).max(self.terms.planner.profile.first_turn * TURNS_BEFORE_ASKING);
        if self.errands == 0 && (is_due || self.lacks_work()) && !self.subquestions.waiting.is_empty() {
            self.subquestions.last_entry = age;
            self.enter_subquestions();
        }

        let open = self.subquestions.racing.len().max(1) as f64;
        for entrant in self.entrants.values_mut().filter(|entrant| self.subquestions.occupy(entrant)) {
            entrant.leads = false;
            entrant.emphasis = WEIGHT * (entrant.questions.len() as f64).sqrt() / open;
            // The user's question is being unfolded too, and will ask again about the unfolding.
            if entrant.entry.engine.role == Role::Translator {
                entrant.dismiss();
            }
        }
    }

    fn drop_unwanted_subquestions(&mut self) {
        let is_simplifier = |entrant: &&Entrant| entrant.entry.engine.role == Role::Simplifier;
        let listeners = self.entrants.values().filter(is_simplifier).collect_vec();
        let is_wanted = |subquestion: &Subquestion| {
            let listens = |question, listener: &Entrant| {
                subquestion.is_about_the_net_of(&listener.task) && listener.questions.contains(question)
            };
            let mut open = subquestion.wanted_by.iter().filter(|&&question| !self.standings[question].closed);
            // While an errand runs, a question may be between two tasks on the same net.
            open.any(|question| self.errands > 0 || listeners.iter().any(|each| listens(question, each)))
        };
        self.subquestions.waiting.retain(is_wanted);
        let unwanted = self.subquestions.racing.iter().filter(|each| !is_wanted(each.1)).map(|each| *each.0);
        for question in unwanted.collect_vec() {
            self.close(question, String::new(), None);
        }
    }

    /// Makes a task of those that wait, for each net.
    fn enter_subquestions(&mut self) {
        let mut waiting = std::mem::take(&mut self.subquestions.waiting);
        while let Some(host) = waiting.first().map(|first| first.task.clone()) {
            let mut queries = BTreeMap::new();
            for subquestion in waiting.extract_if(.., |each| each.is_about_the_net_of(&host)) {
                let question = self.standings.push(Standing::default());
                queries.insert(question, Query::Reachable(subquestion.goal.clone()));
                self.subquestions
                    .sponsors
                    .extend(subquestion.wanted_by.first().map(|&first| (question, first)));
                self.subquestions.racing.insert(question, subquestion);
            }
            tracing::debug!("{} subquestions enter the race", queries.len());
            self.open_task(&host.beside(queries), None);
        }
    }
}
