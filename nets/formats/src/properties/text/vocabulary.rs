//! What names mean: the net's nodes, by id or by name, and the user's definitions.

use index_vec::{Idx, IndexVec};
use itertools::Itertools;
use petrace_model::{HashMap, HashSet, Label, PlaceId, TemplateId, TransitionId};

use super::expression::Expression;
use super::tokens::Name;
use crate::Model;
use crate::diagnostic::suggest;

/// How many nodes may be copied in all, since `let` and `<->` can double a formula with every use.
const MAX_COPIED: usize = 1 << 20;

pub struct Vocabulary<'m> {
    pub model: &'m Model,
    places: Nodes<'m, PlaceId>,
    transitions: Nodes<'m, TransitionId>,
    definitions: HashMap<String, Expression>,
    /// The names whose definitions had an error. Their uses need none of their own.
    pub ill_defined: HashSet<String>,
    /// The template of the innermost quantifier that is being read.
    scope: Option<TemplateId>,
    longest_name: usize,
    copied: usize,
}

/// A message and the next step, still without a position.
pub type Complaint = (String, String);

/// The places or the transitions.
struct Nodes<'m, Id: Idx> {
    kind: &'static str,
    labels: &'m IndexVec<Id, Label>,
    /// The nodes that have a word for their id or their name.
    by_word: HashMap<&'m str, Vec<Id>>,
    /// Within a quantifier, those of its template. They hide the others of their names.
    nearest: HashSet<Id>,
}

impl<'m, Id: Idx> Nodes<'m, Id> {
    fn new(kind: &'static str, labels: &'m IndexVec<Id, Label>) -> Self {
        let mut by_word = HashMap::<_, Vec<_>>::default();
        for (node, label) in labels.iter_enumerated() {
            for word in [&label.id, label.shown()].into_iter().dedup() {
                by_word.entry(word).or_default().push(node);
            }
        }
        Self { kind, labels, by_word, nearest: HashSet::default() }
    }

    fn called(&self, name: &Name) -> Vec<Id> {
        let nodes = self.by_word.get(&*name.text).into_iter().flatten().copied();
        let nodes = nodes.filter(|&node| !name.id_only || self.labels[node].id == name.text);
        nodes.max_set_by_key(|node| self.nearest.contains(node))
    }

    fn ambiguous(&self, name: &Name, nodes: &[Id]) -> Complaint {
        let ids = nodes.iter().map(|&node| format!("`{}`", self.labels[node].id)).join(", ");
        let message = format!("`{}` could be any of the {}s with the ids {ids}", name.text, self.kind);
        let example = nodes.first().map_or("", |&node| &self.labels[node].id);
        (message, format!("use one of these ids; @\"{example}\" is never taken for a name"))
    }

    fn unknown<'a>(&'a self, name: &Name, others: impl Iterator<Item = &'a str>) -> Complaint {
        let known = self.by_word.keys().map(|word| &**word).chain(others);
        let help =
            suggest(&name.text, known, "use a name or an id; put it in double quotes if it has spaces");
        (format!("the net has no {} called `{}`", self.kind, name.text), help)
    }
}

impl<'m> Vocabulary<'m> {
    pub fn new(model: &'m Model) -> Self {
        let places = Nodes::new("place", &model.names.places);
        let transitions = Nodes::new("transition", &model.names.transitions);
        let words = places.by_word.keys().chain(transitions.by_word.keys());
        let longest_name = words.copied().chain(model.proposition_names()).map(str::len).max().unwrap_or(0);
        let (definitions, ill_defined) = Default::default();
        Self { model, places, transitions, definitions, ill_defined, scope: None, longest_name, copied: 0 }
    }

    pub fn scope(&self) -> Option<TemplateId> {
        self.scope
    }

    pub fn set_scope(&mut self, scope: Option<TemplateId>) {
        let Some(net) = self.model.net.as_reference() else { return };
        self.scope = scope;
        self.places.nearest =
            net.places.indices().filter(|&each| Some(net.places[each].template) == scope).collect();
        let transitions = net.transitions.iter_enumerated().filter(|each| Some(each.1.template) == scope);
        self.transitions.nearest = transitions.map(|each| each.0).collect();
    }

    /// In bytes.
    pub fn longest_name(&self) -> usize {
        self.longest_name
    }

    pub fn declares(&self, word: &str) -> bool {
        self.is_place(word)
            || self.transitions.by_word.contains_key(word)
            || self.definitions.contains_key(word)
            || self.model.proposition(word).is_some()
    }

    pub fn is_place(&self, word: &str) -> bool {
        self.places.by_word.contains_key(word)
    }

    pub fn is_id(&self, word: &str) -> bool {
        let id = Name { text: word.into(), id_only: true };
        !self.places.called(&id).is_empty() || !self.transitions.called(&id).is_empty()
    }

    /// Whether the name can only be a transition's.
    pub fn is_transition(&self, name: &Name) -> bool {
        let (places, transitions) = (self.places.called(name), self.transitions.called(name));
        let is_nearer = transitions.iter().any(|each| self.transitions.nearest.contains(each))
            && !places.iter().any(|each| self.places.nearest.contains(each));
        is_nearer || places.is_empty() && !transitions.is_empty()
    }

    /// `keywords` could also have been meant.
    pub fn place(
        &self,
        name: &Name,
        keywords: impl Iterator<Item = &'static str>,
    ) -> Result<PlaceId, Complaint> {
        match self.places.called(name)[..] {
            [place] => Ok(place),
            [] => {
                let others = self
                    .definitions
                    .keys()
                    .map(String::as_str)
                    .chain(self.model.proposition_names())
                    .chain(keywords.map(|word| -> &str { word }));
                Err(self.places.unknown(name, others))
            }
            ref several => Err(self.places.ambiguous(name, several)),
        }
    }

    /// All the transitions that share the name.
    pub fn transitions(&self, name: &Name) -> Result<Vec<TransitionId>, Complaint> {
        let Nodes { labels, .. } = self.transitions;
        let nodes = self.transitions.called(name);
        match nodes.len() {
            0 => Err(self.transitions.unknown(name, std::iter::empty())),
            // The word is one transition's id, and another's name.
            2.. if nodes.iter().any(|&node| labels[node].shown() != name.text) => {
                Err(self.transitions.ambiguous(name, &nodes))
            }
            _ => Ok(nodes),
        }
    }

    /// A copy of what the name was defined as, if it was.
    pub fn definition(&mut self, name: &Name) -> Result<Option<Expression>, Complaint> {
        let copy = self.definitions.get(&*name.text).filter(|_| !name.id_only).cloned();
        self.spend(copy.as_ref().map_or(0, |copy| copy.size)).map(|()| copy)
    }

    pub fn is_defined(&self, word: &str) -> bool {
        self.definitions.contains_key(word)
    }

    pub fn define(&mut self, word: &str, expression: Expression) {
        self.longest_name = self.longest_name.max(word.len());
        self.definitions.insert(word.to_owned(), expression);
    }

    /// Accounts for a copy of `size` nodes.
    pub fn spend(&mut self, size: usize) -> Result<(), Complaint> {
        self.copied += size;
        if self.copied > MAX_COPIED {
            let help = "each use of a definition, and each `<->` or `xor`, makes a copy: nest fewer of them";
            return Err(("the formulas grow too large when written out".into(), help.into()));
        }
        Ok(())
    }
}
