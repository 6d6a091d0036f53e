//! The Model Checking Contest's XML formula files, which refer to nodes by id alone.

use index_vec::{Idx, IndexVec};
use petrace_model::{Condition, HashMap, Label, PlaceId, Quantifier, Query, Sum, TransitionId};

use super::formula::{Formula, NEITHER_LOGIC};
use super::linear::{Comparison, Linear, TOO_LARGE, TOO_LARGE_HELP};
use super::{Logic, Property, Site};
use crate::diagnostic::suggest;
use crate::xml::{Cursor, Element};
use crate::{Model, Result, Source};

/// Reads a contest file whose formulas are all in one `logic`. The choice matters: `all-paths next p` is both
/// CTL and LTL, and they differ at a deadlock. If it is not given, it is CTL unless some formula is not.
pub fn read_contest_properties(
    source: &Source,
    model: &Model,
    logic: Option<Logic>,
) -> Result<Vec<Property>> {
    let mut reader = Reader::new(Cursor::new(source), model);
    let root = reader.cursor.root()?;
    if root.name != "property-set" {
        let message = format!("this is not a file of properties: its root element is <{}>", root.name);
        return Err(root.error(message, "a contest formula file starts with <property-set>"));
    }
    let entries = reader.children(root, Reader::entry)?;
    reader.cursor.finish()?;

    let read_as = |logic| entries.iter().map(|entry| entry.property(source, logic)).collect::<Result<_>>();
    match logic {
        Some(logic) => read_as(logic),
        None => read_as(Logic::Ctl).or_else(|_| read_as(Logic::Ltl)),
    }
}

/// Reads a `<formula>` in a net's own file, which the cursor has just entered.
pub(crate) fn read_embedded_formula<'s>(
    name: &str,
    logic: Logic,
    (source, cursor, element): (&Source, Cursor<'s>, Element<'s>),
    model: &Model,
) -> Result<Property> {
    let [body] = Reader::new(cursor, model).operands(element, Reader::body)?;
    Entry { element, id: name.to_owned(), body }.property(source, logic)
}

struct Entry<'s> {
    element: Element<'s>,
    id: String,
    body: Body,
}

enum Body {
    Bound(Sum),
    Formula(Formula),
}

impl Entry<'_> {
    fn property(&self, source: &Source, logic: Logic) -> Result<Property> {
        let (query, logic, expected) = match &self.body {
            Body::Bound(sum) => (Some(Query::Bound(sum.clone())), Logic::Bound, "a bound"),
            Body::Formula(formula) if logic == Logic::Ltl => (formula.ltl_query(), Logic::Ltl, "LTL"),
            Body::Formula(formula) => (formula.ctl_query(), Logic::Ctl, "CTL"),
        };
        let message = || format!("the file is read as {expected}, but `{}` is not {expected}", self.id);
        let query = query.ok_or_else(|| self.element.error(message(), NEITHER_LOGIC))?;
        Ok(Property {
            name: self.id.clone(),
            query,
            logic,
            site: Some(Site::new(source, self.element.span())),
        })
    }
}

/// The places or the transitions.
struct Ids<'m, Id> {
    kind: &'static str,
    by_id: HashMap<&'m str, Id>,
}

impl<'m, Id: Idx> Ids<'m, Id> {
    fn new(kind: &'static str, labels: &'m IndexVec<Id, Label>) -> Self {
        Self { kind, by_id: labels.iter_enumerated().map(|(node, label)| (&*label.id, node)).collect() }
    }

    fn list(&self, cursor: &mut Cursor, list: Element) -> Result<Vec<Id>> {
        let mut nodes = Vec::new();
        while let Some(child) = cursor.child()? {
            if child.name != self.kind {
                return Err(child.unexpected_in(list));
            }
            let id = cursor.text()?;
            nodes.push(*self.by_id.get(&*id).ok_or_else(|| {
                let help = suggest(&id, self.by_id.keys().copied(), "check that the file is for this net");
                id.error(format!("the net has no {} with the id `{}`", self.kind, &*id), help)
            })?);
        }
        Ok(nodes)
    }
}

struct Reader<'s, 'm> {
    cursor: Cursor<'s>,
    places: Ids<'m, PlaceId>,
    transitions: Ids<'m, TransitionId>,
}

/// Reads an element, given it and its parent.
type Rule<'s, R, T> = fn(&mut R, Element<'s>, Element<'s>) -> Result<T>;

impl<'s, 'm> Reader<'s, 'm> {
    fn new(cursor: Cursor<'s>, model: &'m Model) -> Self {
        let names = &model.names;
        Self {
            cursor,
            places: Ids::new("place", &names.places),
            transitions: Ids::new("transition", &names.transitions),
        }
    }

    fn children<T>(&mut self, parent: Element<'s>, rule: Rule<'s, Self, T>) -> Result<Vec<T>> {
        self.cursor.limit_depth(parent)?;
        let mut children = Vec::new();
        while let Some(child) = self.cursor.child()? {
            children.push(rule(self, child, parent)?);
        }
        Ok(children)
    }

    fn operands<T, const N: usize>(
        &mut self,
        parent: Element<'s>,
        rule: Rule<'s, Self, T>,
    ) -> Result<[T; N]> {
        self.children(parent, rule)?.try_into().map_err(|found: Vec<T>| parent.wrong_arity(found.len(), N))
    }

    fn operand(&mut self, parent: Element<'s>) -> Result<Box<Formula>> {
        self.operands(parent, Self::formula).map(|[only]| Box::new(only))
    }

    fn entry(&mut self, element: Element<'s>, parent: Element<'s>) -> Result<Entry<'s>> {
        if element.name != "property" {
            return Err(element.unexpected_in(parent));
        }
        let (mut id, mut body) = (None, None);
        while let Some(child) = self.cursor.child()? {
            match child.name {
                "id" => child.once(&mut id, self.cursor.text()?.to_string())?,
                "formula" => child.once(&mut body, self.operands(child, Self::body)?)?,
                "description" | "tags" | "expected-result" => self.cursor.skip()?,
                _ => return Err(child.unexpected_in(element)),
            }
        }
        match (id, body) {
            (Some(id), Some([body])) => Ok(Entry { element, id, body }),
            _ => Err(element.error("this property is incomplete", "it needs an <id> and a <formula>")),
        }
    }

    fn body(&mut self, element: Element<'s>, parent: Element<'s>) -> Result<Body> {
        match element.name {
            "place-bound" => Ok(Body::Bound(Sum::of(self.places.list(&mut self.cursor, element)?))),
            _ => self.formula(element, parent).map(Body::Formula),
        }
    }

    fn formula(&mut self, element: Element<'s>, parent: Element<'s>) -> Result<Formula> {
        element.attributes([])?;
        Ok(match element.name {
            "all-paths" => Formula::Paths(Quantifier::All, self.operand(element)?),
            "exists-path" => Formula::Paths(Quantifier::Exists, self.operand(element)?),
            "next" => Formula::Next(self.operand(element)?),
            "finally" => Formula::Finally(self.operand(element)?),
            "globally" => Formula::Globally(self.operand(element)?),
            "until" => self.until(element)?,
            "negation" => !*self.operand(element)?,
            "conjunction" => Formula::all(self.children(element, Self::formula)?),
            "disjunction" => Formula::any(self.children(element, Self::formula)?),
            _ => Formula::State(self.atom(element, parent)?),
        })
    }

    fn until(&mut self, until: Element<'s>) -> Result<Formula> {
        let (mut before, mut reach) = (None, None);
        while let Some(child) = self.cursor.child()? {
            match child.name {
                "before" => child.once(&mut before, self.operand(child)?)?,
                "reach" => child.once(&mut reach, self.operand(child)?)?,
                _ => return Err(child.unexpected_in(until)),
            }
        }
        let formula = before.zip(reach).map(|(before, reach)| Formula::Until(before, reach));
        formula.ok_or_else(|| until.error("this <until> is incomplete", "it needs a <before> and a <reach>"))
    }

    fn atom(&mut self, element: Element<'s>, parent: Element<'s>) -> Result<Condition> {
        let comparison = match element.name {
            "is-fireable" => {
                return self.transitions.list(&mut self.cursor, element).map(Condition::fireable);
            }
            "deadlock" => return self.cursor.end(element).map(|()| Condition::Deadlock),
            "true" | "false" => {
                return self.cursor.end(element).map(|()| Condition::Constant(element.name == "true"));
            }
            "integer-lt" => Comparison::Less,
            "integer-le" => Comparison::AtMost,
            "integer-eq" => Comparison::Equal,
            "integer-ne" => Comparison::Unequal,
            "integer-ge" => Comparison::AtLeast,
            "integer-gt" => Comparison::Greater,
            _ => return Err(element.unexpected_in(parent)),
        };
        let [left, right] = self.operands(element, Self::integer)?;
        left.compare(comparison, right).ok_or_else(|| element.error(TOO_LARGE, TOO_LARGE_HELP))
    }

    fn integer(&mut self, element: Element<'s>, parent: Element<'s>) -> Result<Linear> {
        let value = match element.name {
            "integer-constant" => Some(Linear::constant(self.cursor.text()?.number()?)),
            "tokens-count" => Some(Linear::tokens(self.places.list(&mut self.cursor, element)?)),
            "integer-sum" => {
                self.children(element, Self::integer)?.into_iter().try_fold(Linear::default(), Linear::plus)
            }
            "integer-product" => {
                let [left, right] = self.operands(element, Self::integer)?;
                match (left.as_constant(), right.as_constant()) {
                    (Some(factor), _) => right.times(factor),
                    (_, Some(factor)) => left.times(factor),
                    _ => {
                        return Err(
                            element.error("this multiplies two token counts", "make one factor a constant")
                        );
                    }
                }
            }
            "integer-difference" => {
                let [left, right] = self.operands(element, Self::integer)?;
                left.minus(right)
            }
            _ => return Err(element.unexpected_in(parent)),
        };
        value.ok_or_else(|| element.error(TOO_LARGE, TOO_LARGE_HELP))
    }
}
