//! From features, questions and a profile to the engines that race.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use petrace_config::{Entry, Profile, Reinforcement, Rule, selects};
use petrace_contract::{Engine, Role};
use petrace_model::{NetFeature, QueryKind, QuestionId};

use crate::Features;

#[derive(Clone, Debug)]
pub struct Planner {
    pub profile: Profile,
    pub catalogue: Vec<Engine>,
    /// The engines and families that the user selected; empty for all.
    pub selection: Vec<String>,
    pub cores: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Plan<'a> {
    pub choices: Vec<Choice<'a>>,
    /// An engine that several rules enter with the same options appears once, with all their questions.
    pub entries: Vec<PlannedEntry>,
}

/// The rule, if any, that applied to a kind of question.
#[derive(Clone, Copy, Debug)]
pub struct Choice<'a> {
    pub kind: QueryKind,
    pub rule: Option<&'a Rule>,
}

#[derive(Clone, Debug)]
pub struct PlannedEntry {
    pub entry: Entry,
    pub questions: BTreeSet<QuestionId>,
    /// The age of the race at which it joins.
    pub after: Duration,
}

impl Plan<'_> {
    fn add(&mut self, entry: Entry, questions: &BTreeSet<QuestionId>, after: Duration) {
        match self.entries.iter_mut().find(|planned| planned.entry.same_job(&entry)) {
            Some(planned) => {
                planned.entry.share = planned.entry.share.max(entry.share);
                planned.after = planned.after.min(after);
                planned.questions.extend(questions);
            }
            None => self.entries.push(PlannedEntry { entry, questions: questions.clone(), after }),
        }
    }
}

impl Planner {
    pub fn plan(
        &self,
        features: &Features,
        questions: impl IntoIterator<Item = (QuestionId, QueryKind)>,
    ) -> Plan<'_> {
        let mut by_kind = BTreeMap::<QueryKind, BTreeSet<QuestionId>>::new();
        for (question, kind) in questions {
            by_kind.entry(kind).or_default().insert(question);
        }

        let mut plan = Plan::default();
        for (kind, questions) in by_kind {
            let applies = |rule: &Rule| rule.questions.contains(&kind) && features.meet(&rule.when);
            let suits = |engine: &Engine| self.suits(engine, features, kind);
            let rule = self.profile.rules.iter().find(|rule| applies(rule));
            plan.choices.push(Choice { kind, rule });
            self.entries(rule, features, kind)
                .into_iter()
                .for_each(|entry| plan.add(entry, &questions, Duration::ZERO));

            for Reinforcement { rule, after } in &self.profile.reinforcements {
                let joins = |engine: &Engine| applies(rule) && suits(engine) && self.is_selected(engine);
                let entries = rule.entries.iter().filter(|entry| joins(&entry.engine));
                entries.for_each(|entry| plan.add(entry.clone(), &questions, *after));
            }
        }
        plan
    }

    /// The rule's entries, cut down to the user's selection. What is selected races even if the rule does
    /// not enter it, and so does unfolding; but data is unfolded only for engines that cannot fire it.
    fn entries(&self, rule: Option<&Rule>, features: &Features, kind: QueryKind) -> Vec<Entry> {
        let suits = |engine: &Engine| self.suits(engine, features, kind);
        let ruled = rule.iter().flat_map(|rule| &rule.entries);
        let mut entries: Vec<Entry> = ruled.filter(|entry| suits(&entry.engine)).cloned().collect();
        if self.selection.is_empty() {
            return entries;
        }
        let fires_data = |word: &String| {
            self.catalogue.iter().any(|engine| {
                selects(word, engine)
                    && engine.role == Role::Solver
                    && engine.accepts.contains(&NetFeature::Data)
            })
        };
        let unfolds = !features.has.contains(&NetFeature::Data) || !self.selection.iter().all(fires_data);
        let translates = |engine: &Engine| unfolds && engine.role == Role::Translator;
        entries.retain(|entry| translates(&entry.engine) || self.is_selected(&entry.engine));

        let mut ensure = |wanted: &dyn Fn(&Engine) -> bool| {
            if !entries.iter().any(|entry| wanted(&entry.engine)) {
                let missing = self.catalogue.iter().filter(|engine| wanted(engine) && suits(engine));
                entries.extend(missing.map(|&engine| Entry::with_defaults(engine)));
            }
        };
        self.selection.iter().for_each(|word| ensure(&|engine| selects(word, engine)));
        ensure(&translates);
        entries
    }

    fn is_selected(&self, engine: &Engine) -> bool {
        self.selection.is_empty() || self.selection.iter().any(|word| selects(word, engine))
    }

    /// Whether the engine is sound for this net and question.
    fn suits(&self, engine: &Engine, features: &Features, kind: QueryKind) -> bool {
        engine.questions.contains(&kind)
            && engine.requires.iter().all(|feature| features.has.contains(feature))
            && features
                .has
                .iter()
                .all(|feature| engine.accepts.contains(feature) || engine.requires.contains(feature))
    }
}
