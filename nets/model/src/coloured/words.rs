//! Colours in the user's words.

use itertools::Itertools;

use crate::{Class, ColouredNet, Constants, Firing, Layout, Phrase, Sort, Value};

impl Class {
    pub fn show(&self, colour: i64) -> String {
        let constant = match &self.constants {
            Constants::Named(constants) | Constants::Stretch { constants, .. }
                if self.colours().contains(&colour) =>
            {
                constants.get(self.position(colour) as usize)
            }
            _ => None,
        };
        constant.map_or_else(|| colour.to_string(), |constant| constant.name.clone())
    }

    /// The colour with this name, or else this id. A name that several constants share finds none of them.
    pub fn find(&self, word: &str) -> Option<i64> {
        match &self.constants {
            Constants::Named(constants) | Constants::Stretch { constants, .. } => {
                let by_name = constants.iter().positions(|constant| constant.name == word).exactly_one().ok();
                let position = by_name.or_else(|| constants.iter().position(|constant| constant.id == word));
                self.colours().nth(position?)
            }
            Constants::Range { .. } => word.parse().ok().filter(|colour| self.colours().contains(colour)),
        }
    }
}

impl ColouredNet {
    /// A constant's name, or a tuple such as `(3, red)`.
    pub fn show(&self, sort: &Sort, colour: &Value) -> String {
        match (sort, colour) {
            (Sort::Class(class), Value::Scalar(scalar)) => self.classes[*class].show(*scalar),
            (Sort::Product(sorts), Value::Tuple(components)) => {
                format!(
                    "({})",
                    sorts.iter().zip(components).map(|(sort, each)| self.show(sort, each)).join(", ")
                )
            }
            (Sort::Composite(id), Value::Tuple(members)) => {
                self.composite(*id).map(|composite| composite.layout.show(self, members)).unwrap_or_default()
            }
            _ => format!("{colour:?}"),
        }
    }

    /// The modeller's own words for the firing, if its transition has any.
    pub fn describe(&self, firing: &Firing) -> Option<String> {
        let phrases = &self.transitions.get(firing.transition)?.clauses.description;
        let said = |phrase: &Phrase| match phrase {
            Phrase::Text(text) => text.clone(),
            Phrase::Value(term, sort) => {
                self.evaluate(term, &*firing.binding).map_or("?".to_owned(), |value| self.show(sort, &value))
            }
        };
        (!phrases.is_empty()).then(|| phrases.iter().map(said).collect())
    }

    /// The colour written as these words: one for each class and each composite that it is made of.
    pub fn find_colour(&self, sort: &Sort, words: &[&str]) -> Option<Value> {
        let mut words = words.iter().copied();
        self.take_colour(sort, &mut words).filter(|_| words.next().is_none())
    }

    fn take_colour<'a>(&self, sort: &Sort, words: &mut impl Iterator<Item = &'a str>) -> Option<Value> {
        match sort {
            Sort::Product(sorts) => sorts
                .iter()
                .map(|each| self.take_colour(each, words))
                .collect::<Option<_>>()
                .map(Value::Tuple),
            Sort::Class(class) => self.classes[*class].find(words.next()?).map(Value::Scalar),
            Sort::Composite(_) => self.read_value(sort, words.next()?),
        }
    }

    /// The inverse of [`Self::show`] in a net with data, whose names have no punctuation.
    pub fn read_value(&self, sort: &Sort, mut text: &str) -> Option<Value> {
        let value = self.take_value(sort, &mut text)?;
        (text.trim().is_empty() && self.is_colour_of(sort, &value)).then_some(value)
    }

    fn take_value(&self, sort: &Sort, text: &mut &str) -> Option<Value> {
        let eat = |text: &mut &str, word: &str| text.trim_start().strip_prefix(word).map(|rest| *text = rest);
        let layout = match sort {
            Sort::Class(class) => {
                let (word, rest) = text.split_at(text.find([',', ')', '}', ']', '|']).unwrap_or(text.len()));
                *text = rest;
                return self.classes[*class].find(word.trim()).map(Value::Scalar);
            }
            Sort::Product(_) => None,
            Sort::Composite(id) => Some(&self.composite(*id)?.layout),
        };
        let [open, close] = match layout {
            None => ["(", ")"],
            Some(Layout::Structure(_)) => ["{", "}"],
            Some(Layout::Vector { .. }) => ["[", "]"],
            Some(_) if eat(text, "empty").is_some() => return Some(Value::Tuple([].into())),
            Some(_) => ["|", "|"],
        };
        let mut members = Vec::new();
        while eat(text, if members.is_empty() { open } else { "," }).is_some() {
            let member = if let Sort::Product(sorts) = sort {
                sorts.get(members.len())
            } else {
                layout?.member(members.len())
            };
            members.push(self.take_value(member?, text)?);
        }
        eat(text, close).filter(|()| !members.is_empty()).map(|()| Value::Tuple(members.into()))
    }
}
