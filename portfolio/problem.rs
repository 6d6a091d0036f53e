//! A net and its questions, parsed, with the user's words for them.

use std::sync::Arc;

use index_vec::IndexVec;
use petrace_formats::{Logic, Model, Property, Source, read_contest_properties, read_properties};
use petrace_model::{Condition, Measure, Query, Question, QuestionId};

use crate::{Input, InputError, Request};

/// What a request asks of its net.
#[derive(Clone)]
pub(crate) enum Asking {
    /// The properties in these files; if there are none, freedom from deadlock.
    Properties(Vec<Input>),
    /// One of the contest's formula files, in the logic of its examination.
    ContestFormulas(Input, Logic),
    /// Questions that need no formula, each with its name.
    Named(Vec<(&'static str, BuiltIn)>),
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
    /// The markings that are proper ends, if the net has any.
    pub proper_end: Option<Condition>,
    pub properties: IndexVec<QuestionId, Property>,
    /// Whether the user's properties came with fairness assumptions.
    pub assumes_fairness: bool,
}

impl Problem {
    pub fn read(request: &Request) -> Result<Self, InputError> {
        let Request { net, asking, reader, .. } = request;
        let model = reader.read(&net.0)?;
        let mut property_sources = Vec::new();
        let mut assumes_fairness = false;
        let properties = match asking {
            Asking::Properties(files) => {
                let sources: Vec<_> = files.iter().map(|file| (*file.0).clone()).collect();
                property_sources.extend(files.iter().map(|file| file.0.clone()));
                let read = read_properties(&sources, &model)?;
                assumes_fairness = !read.fairness.is_empty();
                if read.properties.is_empty() { vec![no_deadlock()] } else { read.properties }
            }
            Asking::ContestFormulas(file, logic) => read_contest_properties(&file.0, &model, Some(*logic))?,
            Asking::Named(questions) => {
                questions.iter().map(|&(name, asked)| asked.property(name, &model)).collect()
            }
        };
        Ok(Self {
            source: net.0.clone(),
            property_sources,
            model,
            proper_end: None,
            properties: properties.into(),
            assumes_fairness,
        })
    }

    pub fn questions(&self) -> Vec<Question> {
        self.properties
            .iter_enumerated()
            .map(|(id, each)| Question { id, query: each.query.clone() })
            .collect()
    }
}

fn no_deadlock() -> Property {
    Property {
        name: "no_deadlock".to_owned(),
        query: Query::Invariant(!Condition::Deadlock),
        logic: Logic::Ctl,
        site: None,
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
