//! Colours in the user's words.

use itertools::Itertools;

use crate::{Class, ColouredNet, Constants, Firing, Phrase, Sort, Value};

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

    /// The colour written as these words, one for each of [`Sort::classes`].
    pub fn find_colour(&self, sort: &Sort, words: &[&str]) -> Option<Value> {
        let classes = Some(sort.classes()).filter(|classes| classes.len() == words.len())?;
        let scalars = classes.into_iter().zip(words).map(|(class, word)| self.classes[class].find(word));
        sort.assemble(&mut scalars.collect::<Option<Vec<_>>>()?.into_iter())
    }
}
