//! The loop that applies rules and rewrites questions until neither gets any further.

use std::collections::{BTreeMap, BTreeSet};

use petrace_contract::{Proof, Session, Stop, Task, Technique};
use petrace_model::{Claim, Condition, HashSet, Measure, Net, Query, Question, Trace, Witness};

use super::net::WorkingNet;
use super::question::{Guards, OpenQuestion};
use super::rules::{Effort, Lifting, Rule, Scope};
use super::shortening::Shortening;
use super::{Class, constant_conditions};
use crate::rewrite::{Known, Rewritten, evidence, rewrite};

/// How often each rule, by name, fired while a question of each class was open.
pub type Firings = BTreeMap<(&'static str, Class), usize>;

#[derive(Clone)]
pub struct Reducer<'a> {
    pub task: &'a Task,
    pub net: WorkingNet,
    pub questions: Vec<OpenQuestion>,
    /// Those that have achieved something.
    pub techniques: BTreeSet<Technique>,
    /// Whether the parent may have firings left at a deadlock of this net.
    pub may_stop_short: bool,
    /// Whether every rule that has fired preserves deadlocks.
    pub keeps_deadlocks: bool,
    /// The atoms that some temporal formula has had after every review. One that was dropped may come back
    /// as the twin of another, when its transition is no longer enabled in the same markings.
    pub observed_throughout: HashSet<Condition>,
    shortening: Shortening,
    rules: &'a [Rule],
    guards: Guards,
}

fn temporal_atoms(questions: &[OpenQuestion]) -> impl Iterator<Item = &Condition> {
    let temporal = questions.iter().filter(|each| matches!(each.query, Query::Ctl(_) | Query::Ltl(..)));
    temporal.flat_map(|each| each.query.conditions()).flat_map(Condition::atoms)
}

impl<'a> Reducer<'a> {
    /// If it is `one_sided`, it takes just the questions of which one verdict would survive more rules.
    pub fn new(task: &'a Task, session: &Session, rules: &'a [Rule], one_sided: bool) -> Result<Self, Stop> {
        let (parent, mut shortening) = (task.pt_net()?, Shortening::default());
        let open = |Question { id, query }: &Question| {
            let only = if one_sided { Some(shortening.only_verdict(query)?) } else { None };
            let class = Class::of(query, parent.transitions.len());
            Some(OpenQuestion { id: *id, query: query.clone(), class, offset: 0, only })
        };
        let questions: Vec<_> = task.questions.iter().filter_map(open).collect();
        let mut net = WorkingNet::new(parent, session.knowledge());
        let guards = Guards::observe(&mut net, &questions);
        let observed_throughout = temporal_atoms(&questions).cloned().collect();
        let mut techniques = BTreeSet::from([Technique::QueryReduction]);
        techniques.extend(net.has_dead_transition.then_some(Technique::StructuralReduction));
        Ok(Self {
            task,
            net,
            questions,
            techniques,
            may_stop_short: false,
            keeps_deadlocks: true,
            observed_throughout,
            shortening,
            rules,
            guards,
        })
    }

    /// Whether the net is no longer the parent.
    pub fn has_changed(&self) -> bool {
        self.techniques.contains(&Technique::StructuralReduction)
    }

    /// The cheap rules run to their fixed point before each try of the dearer ones.
    pub fn run(&mut self, session: &mut Session, firings: &mut Firings) -> Result<(), Stop> {
        self.review(session)?;
        let mut efforts = Effort::ALL.iter();
        while let Some(&effort) = efforts.next().filter(|_| !self.questions.is_empty()) {
            let ranges: Vec<_> = self.net.places.iter().map(|place| place.range).collect();
            let is_linear = effort == Effort::High;
            let fired = (is_linear && constant_conditions::replace(&self.net, &mut self.questions, session)?)
                || self.round(effort, session, firings)?;
            self.techniques.extend((fired && is_linear).then_some(Technique::LinearProgramming));
            if fired || !self.net.places.iter().map(|place| place.range).eq(ranges) {
                self.review(session)?;
                efforts = Effort::ALL.iter();
            }
        }
        Ok(())
    }

    /// Tries each rule of that effort that suits all the questions. Returns whether any fired.
    fn round(&mut self, effort: Effort, session: &mut Session, firings: &mut Firings) -> Result<bool, Stop> {
        let classes: BTreeSet<Class> = self.questions.iter().map(|question| question.class).collect();
        let suits = |rule: &&Rule| {
            rule.effort == effort && classes.iter().all(|class| rule.preserves.contains(class))
        };
        let rules: Vec<&Rule> = self.rules.iter().filter(suits).collect();
        let mut counts = vec![0; rules.len()];
        for (rule, count) in rules.iter().zip(&mut counts) {
            if let Scope::Net(apply) = rule.scope {
                session.work(self.net.size() as u64)?;
                *count += apply(&mut self.net, session)?;
            }
        }
        if rules.iter().any(|rule| matches!(rule.scope, Scope::Place(_))) {
            self.net.places.indices().for_each(|place| self.net.enqueue(place));
        }
        let mut links = Vec::new();
        while let Some(place) = self.net.dequeue(&mut links) {
            session.work(1 + links.len() as u64)?;
            let fires = |rule: &&Rule| matches!(rule.scope, Scope::Place(apply) if apply(&mut self.net, place, &links));
            if let Some(position) = rules.iter().position(fires) {
                counts[position] += 1;
                self.net.enqueue(place);
            }
        }

        for (rule, &count) in rules.iter().zip(&counts).filter(|fired| *fired.1 > 0) {
            session.note_technique(Technique::StructuralReduction);
            self.techniques.insert(Technique::StructuralReduction);
            self.may_stop_short |= rule.lifting == Lifting::ThenFiresOn;
            self.keeps_deadlocks &= rule.preserves.contains(&Class::Deadlock);
            self.net.deadlock_free &= rule.preserves.contains(&Class::Deadlock);
            classes.iter().for_each(|&class| *firings.entry((rule.name, class)).or_default() += count);
        }
        Ok(counts.iter().any(|&count| count > 0))
    }

    /// Brings the questions up to date with the net, answers those that have become trivial, and observes
    /// what the others need.
    fn review(&mut self, session: &mut Session) -> Result<(), Stop> {
        let always_enabled = self.net.transition_ids().any(|each| self.net.guard(each).next().is_none());
        self.net.deadlock_free |= always_enabled;
        self.guards.restate(&self.net, &mut self.questions);
        for question in std::mem::take(&mut self.questions) {
            session.poll()?;
            if session.is_open(question.id) {
                let still_open = self.review_question(question, session);
                self.questions.extend(still_open);
            }
        }
        self.guards = Guards::observe(&mut self.net, &self.questions);
        let atoms: HashSet<_> = temporal_atoms(&self.questions).collect();
        self.observed_throughout.retain(|atom| atoms.contains(atom));
        Ok(())
    }

    fn review_question(&mut self, question: OpenQuestion, session: &mut Session) -> Option<OpenQuestion> {
        if let Some(claim) = self.by_structure(&question) {
            session.answer(question.id, claim, Proof::Theorem);
            return None;
        } else if matches!(question.class, Class::Live | Class::QuasiLive) {
            return Some(question);
        }
        match rewrite(&self.net, &question.query) {
            Rewritten::Open { query, offset } => {
                // Liveness of groups stays in its class, even once the groups have become single transitions.
                let is_grouped = matches!(query, Query::Live(_) | Query::QuasiLive(_));
                let class = match is_grouped {
                    true => question.class,
                    false => self.shortening.class(&query, self.net.transition_count, question.only),
                };
                Some(OpenQuestion { query, class, offset: question.offset + offset, ..question })
            }
            Rewritten::Decided(claim) => {
                let claim = question.carry().to_parent(claim)?;
                let asked = self.task.questions.iter().find(|asked| asked.id == question.id)?;
                let evidence =
                    evidence(&asked.query, &claim, || self.run_to_start(&self.task.net, question.class));
                session.answer(question.id, claim, evidence);
                None
            }
        }
    }

    /// The verdicts that need no formula.
    fn by_structure(&self, question: &OpenQuestion) -> Option<Claim> {
        let tokens = || self.net.frame.places.iter().map(|place| place.initial);
        match (question.class, &question.query) {
            (Class::Live | Class::QuasiLive, _) if self.net.has_dead_transition => Some(Claim::truth(false)),
            _ if self.net.transition_count > 0 => None,
            (Class::Live | Class::QuasiLive | Class::Reversible | Class::Bounded, _) => {
                Some(Claim::truth(true))
            }
            (_, Query::Count(Measure::States | Measure::Deadlocks)) => Some(Claim::number(1)),
            (_, Query::Count(Measure::Edges)) => Some(Claim::number(0)),
            (_, Query::Count(Measure::MaxTokensInPlace)) => Some(Claim::number(tokens().max().unwrap_or(0))),
            (_, Query::Count(Measure::MaxTokensPerMarking)) => {
                Some(Claim::number(tokens().map(u128::from).sum::<u128>()))
            }
            _ => None,
        }
    }

    /// The parent's run to this net's initial marking, and on to a deadlock if that is one.
    fn run_to_start(&self, parent: &Net, class: Class) -> Option<Witness> {
        let stops_short =
            self.may_stop_short && class.sees_deadlocks() && self.net.holds_initially(&Condition::Deadlock);
        let lift = self.net.lift(Vec::new(), stops_short.then(Default::default));
        lift.apply(parent, Witness::Path(Trace::default())).ok().flatten()
    }
}
