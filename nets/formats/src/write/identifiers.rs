//! Distinct words for the nodes, within what a format allows.

use index_vec::{Idx, IndexVec};
use petrace_model::{HashMap, Label};

use super::losses::Losses;
use crate::printable::printable;

/// The words of one name space.
pub struct Identifiers {
    /// Makes a word legal, and leaves a legal one as it is. A legal word stays so with `_2` after it.
    legal: fn(&str) -> String,
    /// Each word taken, with the last number that was put after it.
    taken: HashMap<String, usize>,
}

impl Identifiers {
    pub fn new(legal: fn(&str) -> String) -> Self {
        Self { legal, taken: HashMap::default() }
    }

    /// A word like `wanted` that nothing else has.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let stem = (self.legal)(wanted);
        let mut word = stem.clone();
        while self.taken.contains_key(&word) {
            let number = self.taken.entry_ref(&stem).or_insert(1);
            *number += 1;
            word = format!("{stem}_{number}");
        }
        self.taken.insert(word.clone(), 1);
        word
    }

    /// A word for each of `wanted`. Those that can stay as they are go first, so that none is taken from them.
    pub fn assign(&mut self, wanted: &[&str], losses: &mut Losses) -> Vec<String> {
        let mut keep = |word: &str| {
            let can_stay = !self.taken.contains_key(word) && (self.legal)(word) == word;
            can_stay.then(|| self.fresh(word))
        };
        let kept: Vec<_> = wanted.iter().map(|word| keep(word)).collect();
        let words: Vec<_> = kept
            .into_iter()
            .zip(wanted)
            .map(|(kept, word)| kept.unwrap_or_else(|| self.fresh(word)))
            .collect();
        let changed = wanted.iter().zip(&words).filter(|(old, new)| *old != new);
        losses.note_each("renamed", changed.map(|(old, new)| format!("`{old}` to `{new}`")));
        words
    }
}

pub fn ids<Id: Idx>(labels: &IndexVec<Id, Label>) -> Vec<&str> {
    labels.iter().map(|label| label.id.as_str()).collect()
}

/// Reports those of `names` that `written` does not leave as they are.
pub fn note_altered<'a>(
    names: impl Iterator<Item = &'a str>,
    written: fn(&str) -> String,
    losses: &mut Losses,
) {
    let altered = names.filter(|name| written(name) != *name).map(|name| format!("`{}`", printable(name)));
    losses.note_each("line ends, control characters or outer spaces are taken out of names", altered);
}
