//! Places, transitions and colours, to and from the user's words.

use petrace_model::{HashMap, Names, Net, PlaceId, Sort, TransitionId, Value};
use serde::{Deserialize, Serialize};

use crate::Refusal;

/// A constant's name, or the members of a tuple.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Colour {
    Word(String),
    Tuple(Vec<Colour>),
}

/// One colour of a place. Plain tokens have none.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Cell {
    Plain(String),
    Coloured(String, Colour),
}

/// Finds nodes by their words. A word that two of them share finds neither.
pub(super) struct Index<Id> {
    kind: &'static str,
    ids: HashMap<String, Option<Id>>,
}

impl<Id: Copy + From<usize>> Index<Id> {
    pub fn new(kind: &'static str, words: impl Iterator<Item = String>) -> Self {
        let mut ids = HashMap::default();
        for (position, word) in words.enumerate() {
            ids.entry(word).and_modify(|shared| *shared = None).or_insert(Some(position.into()));
        }
        Self { kind, ids }
    }

    pub fn find(&self, word: &str) -> Result<Id, Refusal> {
        self.ids.get(word).copied().flatten().ok_or_else(|| Refusal::Unknown(self.kind, word.to_owned()))
    }
}

pub(super) struct Nodes<'a> {
    pub net: &'a Net,
    names: &'a Names,
    pub places: Index<PlaceId>,
    pub transitions: Index<TransitionId>,
}

impl<'a> Nodes<'a> {
    pub fn new(net: &'a Net, names: &'a Names) -> Self {
        let places = Index::new("place", names.places.iter().map(|label| label.id.clone()));
        let transitions = Index::new("transition", names.transitions.iter().map(|label| label.id.clone()));
        Self { net, names, places, transitions }
    }

    pub fn place_id(&self, place: PlaceId) -> String {
        self.names.places[place].id.clone()
    }

    pub fn transition_id(&self, transition: TransitionId) -> String {
        self.names.transitions[transition].id.clone()
    }

    fn sort_of(&self, place: PlaceId) -> Option<&Sort> {
        Some(&self.net.as_coloured()?.places[place].sort).filter(|&sort| *sort != Sort::DOT)
    }

    pub fn write_cell(&self, place: PlaceId, colour: &Value) -> Cell {
        match self.sort_of(place) {
            Some(sort) => Cell::Coloured(self.place_id(place), self.write_colour(Some(sort), colour)),
            None => Cell::Plain(self.place_id(place)),
        }
    }

    pub fn read_cell(&self, cell: &Cell) -> Result<(PlaceId, Value), Refusal> {
        let (Cell::Plain(id) | Cell::Coloured(id, _)) = cell;
        let place = self.places.find(id)?;
        match (cell, self.sort_of(place)) {
            (Cell::Plain(_), None) => Ok((place, Value::DOT)),
            (Cell::Plain(_), Some(_)) => Err(Refusal::Unknown("uncoloured place", id.clone())),
            (Cell::Coloured(_, colour), sort) => Ok((place, self.read_colour(sort, colour)?)),
        }
    }

    fn member<'s>(&'s self, sort: Option<&'s Sort>, at: usize) -> Option<&'s Sort> {
        match sort? {
            Sort::Product(sorts) => sorts.get(at),
            Sort::Composite(id) => self.net.as_coloured()?.composite(*id)?.layout.member(at),
            _ => None,
        }
    }

    pub fn write_colour(&self, sort: Option<&Sort>, colour: &Value) -> Colour {
        if let Value::Tuple(members) = colour {
            let member = |(at, each)| self.write_colour(self.member(sort, at), each);
            return Colour::Tuple(members.iter().enumerate().map(member).collect());
        }
        let shown = self.net.as_coloured().zip(sort).map(|(net, sort)| net.show(sort, colour));
        Colour::Word(shown.unwrap_or_default())
    }

    pub fn read_colour(&self, sort: Option<&Sort>, colour: &Colour) -> Result<Value, Refusal> {
        let unknown = || Refusal::Unknown("colour", colour.to_string());
        let (net, sort) = self.net.as_coloured().zip(sort).ok_or_else(unknown)?;
        let value = match colour {
            Colour::Word(word) => net.find_colour(sort, &[word]).ok_or_else(unknown)?,
            Colour::Tuple(members) => {
                let member = |(at, each)| self.read_colour(self.member(Some(sort), at), each);
                Value::Tuple(members.iter().enumerate().map(member).collect::<Result<_, _>>()?)
            }
        };
        if net.is_colour_of(sort, &value) { Ok(value) } else { Err(unknown()) }
    }
}
