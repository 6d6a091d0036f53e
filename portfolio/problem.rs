//! A net and its questions, parsed, with the user's words for them.

use std::sync::Arc;
use std::time::Duration;

use index_vec::IndexVec;
use petrace_formats::{
    Diagnostic, Logic, Model, Properties, Property, Source, read_contest_properties, read_properties,
};
use petrace_model::{Condition, Measure, Query, Question, QuestionId};

use crate::health::{Checkup, Steward};
use crate::narrator::assurance::Wishes;
use crate::narrator::run_time_errors;
use crate::race::{Brief, Demands, Order};
use crate::request::COUNT_NAMES;
use crate::{Input, InputError, Request, Trace};

/// How long the counts, once decided, wait to hear whether the net can err.
const GRACE_AFTER_COUNTS: Duration = Duration::from_secs(1);

/// What a request asks of its net.
#[derive(Clone)]
pub(crate) enum Asking {
    /// The properties in these files; if there are none, the net's own, or else the health check.
    Properties(Vec<Input>),
    /// One of the contest's formula files, in the logic of its examination.
    ContestFormulas(Input, Logic),
    /// Questions that need no formula, each with its name.
    Named(Vec<(&'static str, BuiltIn)>),
    /// The size of the state space.
    Counts,
}

#[derive(Clone, Copy)]
pub(crate) enum BuiltIn {
    Deadlock,
    Global(petrace_model::GlobalProperty),
    Count(Measure),
}

pub(crate) struct Problem {
    /// The net's file.
    pub source: Arc<Source>,
    /// The files of properties.
    pub property_sources: Vec<Arc<Source>>,
    /// As it is checked: the health check may have added a token, or a place after the file's own.
    pub model: Model,
    /// The markings that are proper ends, if the health check knows of any.
    pub proper_end: Option<Condition>,
    pub properties: IndexVec<QuestionId, Property>,
    /// For a net with data, the last of them: that it has no run-time error.
    pub error_question: Option<QuestionId>,
    /// Whether the others are counts, to which that one is only a footnote.
    is_counting: bool,
    /// The queries in the net's file that are asked, but cannot be read. They stay unknown.
    pub unreadable: Vec<Diagnostic>,
    /// Its questions follow the properties.
    pub checkup: Option<Checkup>,
    /// Whether the user's properties came with fairness assumptions.
    pub assumes_fairness: bool,
    pub wishes: Wishes,
    pub demands: Demands,
}

impl Problem {
    pub fn read(request: &Request) -> Result<Self, InputError> {
        let Request { net, asking, reader, .. } = request;
        let mut model = reader.read(&net.0)?;
        let (mut declared, mut property_sources, mut unreadable) =
            (Properties::default(), Vec::new(), Vec::new());
        let mut wants_health = request.health;
        match asking {
            Asking::Properties(files) => {
                property_sources.extend(files.iter().map(|file| file.0.clone()));
                let sources: Vec<_> = files.iter().map(|file| (*file.0).clone()).collect();
                declared = read_properties(&sources, &model)?;
                if request.also_embedded || declared.properties.is_empty() {
                    for embedded in model.embedded.iter().cloned() {
                        match embedded {
                            Ok(property) => declared.properties.push(property),
                            Err(error) => unreadable.push(error),
                        }
                    }
                }
                wants_health |= declared.properties.is_empty() && unreadable.is_empty();
            }
            Asking::ContestFormulas(file, logic) => {
                declared.properties = read_contest_properties(&file.0, &model, Some(*logic))?
            }
            Asking::Named(questions) => declared
                .properties
                .extend(questions.iter().map(|&(name, asked)| asked.property(name, &model))),
            Asking::Counts => {
                let counts = COUNT_NAMES.into_iter().zip(Measure::ALL);
                declared
                    .properties
                    .extend(counts.map(|(name, each)| BuiltIn::Count(each).property(name, &model)))
            }
        }
        let is_counting = matches!(asking, Asking::Counts);
        // The contest's protocol has no room for a further answer.
        let no_error = run_time_errors::property(&model)
            .filter(|_| is_counting || matches!(asking, Asking::Properties(_)));
        let error_question = no_error.is_some().then(|| declared.properties.len().into());
        declared.properties.extend(no_error);
        let as_read = request.wishes.certificates.then(|| model.net.clone());
        let checkup =
            wants_health.then(|| Checkup::new(&mut model, &declared, declared.properties.len().into()));
        let properties = declared.properties.iter().enumerate().map(|(id, it)| (id.into(), it.query.clone()));
        let assured = properties.chain(checkup.iter().flat_map(Checkup::headlines));
        Ok(Self {
            wishes: request.wishes,
            demands: request.wishes.demands(as_read.filter(|net| *net == model.net), assured),
            source: net.0.clone(),
            property_sources,
            model,
            proper_end: checkup.as_ref().and_then(Checkup::proper_end),
            assumes_fairness: !declared.fairness.is_empty(),
            properties: declared.properties.into(),
            error_question,
            is_counting,
            unreadable,
            checkup,
        })
    }

    pub fn questions(&self) -> Vec<Question> {
        let properties =
            self.properties.iter_enumerated().map(|(id, each)| Question { id, query: each.query.clone() });
        properties.chain(self.checkup.iter().flat_map(|checkup| checkup.questions.clone())).collect()
    }

    /// The `suspects` are replayed now, which may take long.
    pub fn brief(self: &Arc<Self>, suspects: &[Trace]) -> Brief {
        let (problem, mut steward) = (self.clone(), self.checkup.as_ref().map(Steward::new));
        let mut open_counts = COUNT_NAMES.len();
        let mut brief = Brief {
            net: self.model.net.clone(),
            questions: self.questions(),
            dormant: self.checkup.iter().flat_map(Checkup::dormant).collect(),
            shown: Vec::new(),
            demands: self.demands.clone(),
            steward: Box::new(move |closure| {
                if let Some(footnote) =
                    problem.error_question.filter(|&id| problem.is_counting && id != closure.question)
                {
                    open_counts = open_counts.saturating_sub(1);
                    let reason = "it was given one second more than the counts";
                    return Vec::from_iter(
                        (open_counts == 0)
                            .then(|| Order::Withdraw(vec![footnote], GRACE_AFTER_COUNTS, reason)),
                    );
                }
                let health = steward.as_mut().zip(problem.checkup.as_ref());
                health.map(|(steward, checkup)| steward.orders(checkup, closure)).unwrap_or_default()
            }),
        };
        brief.try_first(
            &suspects.iter().filter_map(|trace| trace.witness(&self.model).ok()).collect::<Vec<_>>(),
        );
        brief
    }
}

impl BuiltIn {
    fn property(self, name: &str, model: &Model) -> Property {
        let query = match self {
            Self::Deadlock => Query::Reachable(Condition::Deadlock),
            Self::Global(property) => property.of(&model.net),
            Self::Count(measure) => Query::Count(measure),
        };
        Property { name: name.to_owned(), query, logic: Logic::Global, site: None }
    }
}
