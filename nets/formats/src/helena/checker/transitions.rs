//! Transitions. A `let` is written out where it is used, so it is evaluated only there.

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{
    ArcKind, Clauses, ColouredTransition, Multiset, Phrase, Pick, PlaceId, Sort, Term, TransitionId,
    Variable, VariableId,
};

use super::arcs::Use;
use super::places::components;
use super::terms::Typed;
use super::{Checked, Checker, Meaning, Role, label};
use crate::draw::NetArc;
use crate::helena::lexer::Token;
use crate::helena::syntax::{Arc, Expression, Transition};
use crate::{Extension, Node};

/// The search for bindings recurses once for each.
const MOST_VARIABLES: usize = 200;

type Variables<'s> = IndexVec<VariableId, (Token<'s>, Sort)>;

impl<'s> Checker<'s> {
    pub(super) fn declare_transition(&mut self, name: Token<'s>, written: &Transition<'s>) -> Checked<()> {
        let is_fresh = self.names.transitions.insert(name.text);
        self.check_fresh(name, !is_fresh)?;
        let id = self.net.transitions.push(ColouredTransition::new(IndexVec::new(), Term::TRUE, [], []));
        self.model.names.transitions.push(label(name));
        self.mention(Node::Transition(id), name, true);
        self.list_inscriptions(id, written);
        self.net.transitions[id] = self.transition(written)?;
        Ok(())
    }

    /// For pictures, and for editors, which need each mention of a place even where there are errors.
    fn list_inscriptions(&mut self, transition: TransitionId, written: &Transition<'s>) {
        let sections = [
            (ArcKind::Input, &written.inputs),
            (ArcKind::Output, &written.outputs),
            (ArcKind::Inhibitor, &written.inhibitors),
        ];
        for (kind, arcs) in sections {
            for arc in arcs {
                if let Ok(place) = self.place(arc.place) {
                    let inscription = Some(self.quoted(&arc.label.span)).filter(|label| label != "epsilon");
                    let inscription = inscription.unwrap_or_default();
                    self.listing.arcs.push(NetArc { kind, place, transition, inscription });
                }
            }
        }
        self.listing
            .guards
            .extend(written.guard.as_ref().map(|guard| (transition, self.quoted(&guard.span))));
    }

    fn transition(&mut self, written: &Transition<'s>) -> Checked<ColouredTransition> {
        let mut variables = self.matched_variables(written)?;
        let matched = variables.len();
        let mut picks = Vec::new();
        for pick in &written.picks {
            let (domain, sort) = self.domain(pick)?;
            picks.push(Pick { variable: self.add_variable(&mut variables, pick.name, sort)?, domain });
        }
        let inputs = self.arcs(&written.inputs, Use::Match)?;
        self.check_matched(&variables.raw[..matched], &inputs)?;
        for (variable, value) in &written.lets {
            self.check_fresh(
                variable.name,
                self.names.variables.iter().any(|each| each.0 == variable.name.text),
            )?;
            let sort = self.sort(variable.sort)?;
            self.deepest = 0;
            let value = Typed::exact(self.value(value, &sort)?, sort);
            self.names
                .variables
                .push((variable.name.text, Meaning { value, depth: self.deepest + 1, role: Role::Fixed }));
        }
        let outputs = self.arcs(&written.outputs, Use::Put)?;
        let inhibitor = self.inhibitor(&written.inhibitors)?;
        let guard = written.guard.as_ref().map_or(Ok(Term::TRUE), |guard| self.truth(guard))?;
        let description =
            written.description.as_ref().map(|(format, values)| self.description(*format, values));
        let description = description.transpose()?.unwrap_or_default();
        self.may_read_marking = true;
        let mut priority = written.priority.as_ref().map(|priority| self.number(priority)).transpose()?;
        if self.reader.ignore.contains(&Extension::Priorities) && priority.take().is_some() {
            self.model.assumptions.push(Extension::Priorities.clause().to_owned());
        }

        let variables =
            variables.into_iter().map(|(name, sort)| Variable { name: name.text.to_owned(), sort });
        let mut transition = ColouredTransition::new(variables.collect(), guard, inputs, outputs);
        transition.clauses = Clauses { picks, inhibitor, priority, description };
        Ok(transition)
    }

    fn matched_variables(&mut self, written: &Transition<'s>) -> Checked<Variables<'s>> {
        let mut variables = Variables::new();
        for arc in &written.inputs {
            let place = self.place(arc.place)?;
            for tuple in &arc.label.tuples {
                for (at, name) in self.new_names(place, tuple)? {
                    if !written.picks.iter().any(|pick| pick.name.text == name.text) {
                        self.add_variable(
                            &mut variables,
                            name,
                            components(&self.net.places[place].sort)[at].clone(),
                        )?;
                    }
                }
            }
        }
        Ok(variables)
    }

    fn add_variable(
        &mut self,
        variables: &mut Variables<'s>,
        name: Token<'s>,
        sort: Sort,
    ) -> Checked<VariableId> {
        self.check_fresh(name, variables.iter().any(|each| each.0.text == name.text))?;
        if variables.len() == MOST_VARIABLES {
            let message = format!("a transition has at most {MOST_VARIABLES} variables");
            return Err(self.error(&name.span(), message, "gather some in a structure or a vector"));
        }
        let id = variables.push((name, sort.clone()));
        self.bind(name, Typed::exact(Term::Variable(id), sort), Role::Fixed);
        Ok(id)
    }

    /// A variable may have been seen only under a `for` that is empty, or a factor of zero.
    fn check_matched(&self, variables: &[(Token, Sort)], inputs: &[(PlaceId, Multiset)]) -> Checked<()> {
        let parts = inputs.iter().flat_map(|(_, taken)| taken.patterns()).flat_map(|pattern| match pattern {
            Term::Tuple(components) => components,
            only => std::slice::from_ref(only),
        });
        let alone =
            parts.filter_map(|part| if let Term::Variable(id) = part { Some(id.index()) } else { None });
        let alone = alone.unique().collect_vec();
        match variables.iter().enumerate().find(|(at, _)| !alone.contains(at)) {
            Some((_, (name, _))) => {
                let message = format!("no token gives `{}` a value", name.text);
                Err(self.error(&name.span(), message, "take at least one such token, or `pick` the variable"))
            }
            None => Ok(()),
        }
    }

    fn arcs(&mut self, arcs: &[Arc<'s>], purpose: Use) -> Checked<Vec<(PlaceId, Multiset)>> {
        let arc = |arc: &Arc<'s>| {
            let place = self.place(arc.place)?;
            Ok((place, self.multiset(place, &arc.label, purpose)?))
        };
        arcs.iter().map(arc).try_collect()
    }

    /// The format is C's. Each conversion shows the next value, whatever its letter and its width.
    fn description(&mut self, format: Token<'s>, values: &[Expression<'s>]) -> Checked<Vec<Phrase>> {
        let mut texts = vec![String::new()];
        let mut characters = format.text[1..format.text.len() - 1].chars().peekable();
        while let Some(character) = characters.next() {
            let plain = match character {
                '%' if characters.next_if_eq(&'%').is_none() => {
                    characters.find(char::is_ascii_alphabetic);
                    texts.push(String::new());
                    continue;
                }
                '\\' => characters.next().map_or(' ', |next| if next.is_alphabetic() { ' ' } else { next }),
                other => other,
            };
            let plain = if plain.is_whitespace() || plain.is_control() { ' ' } else { plain };
            texts
                .last_mut()
                .into_iter()
                .filter(|text| plain != ' ' || !text.ends_with(' '))
                .for_each(|text| text.push(plain));
        }
        self.check_count(texts.len() - 1, values.len(), "conversions such as `%d`", &format.span())?;
        let values =
            values.iter().map(|value| self.guessed(value).map(|typed| Phrase::Value(typed.term, typed.sort)));
        Ok(texts.into_iter().map(Phrase::Text).interleave(values.collect::<Checked<Vec<_>>>()?).collect())
    }
}
