//! Terms for one colour, guards among them. A sort that is expected is passed down, and checked on the way up.

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{ClassId, Comparison, Multiset, Sort, Term, Variable, VariableId};

use super::declarations::Declarations;
use super::multisets::is_multiset;
use super::sorts::product_of;
use crate::Result;
use crate::pnml::structure::Tree;
use crate::xml::Text;

/// The labels of one transition, which share their variables, or one initial marking.
pub struct Scope<'d, 't> {
    pub declarations: &'d mut Declarations<'t>,
    /// Those met so far.
    pub variables: IndexVec<VariableId, Variable>,
    variable_ids: IndexVec<VariableId, Text<'t>>,
}

impl<'d, 't> Scope<'d, 't> {
    pub fn new(declarations: &'d mut Declarations<'t>) -> Self {
        Self { declarations, variables: IndexVec::new(), variable_ids: IndexVec::new() }
    }

    pub fn guard(&mut self, tree: &Tree<'t>) -> Result<Term> {
        let tree = self.declarations.operators.expand(tree)?;
        self.truth(&tree)
    }

    /// An inscription or a marking.
    pub fn label(&mut self, tree: &Tree<'t>, sort: &Sort) -> Result<Multiset> {
        let tree = self.declarations.operators.expand(tree)?;
        Ok(self.multiset(&tree, Some(sort))?.0)
    }

    pub fn term(&mut self, tree: &Tree<'t>, expected: Option<&Sort>) -> Result<(Term, Sort)> {
        let (term, sort) = match tree.name() {
            "variable" => self.variable(tree)?,
            "tuple" => {
                let (mut terms, sort) = self.tuple(tree, expected, Self::term)?;
                (if terms.len() == 1 { terms.remove(0) } else { Term::Tuple(terms) }, sort)
            }
            "successor" => self.neighbour(tree, expected, Term::Successor)?,
            "predecessor" => self.neighbour(tree, expected, Term::Predecessor)?,
            "partitionelementof" => self.part_of(tree)?,
            _ => match self.proposition(tree)? {
                Some(term) => (term, Sort::BOOLEAN),
                None => {
                    let (class, colour) = self.declarations.constant(tree, expected)?;
                    (Term::scalar(colour), Sort::Class(class))
                }
            },
        };
        self.declarations.expect(tree, &sort, expected)?;
        Ok((term, sort))
    }

    /// The components of a tuple, each read by `read`, and the sort of the whole.
    pub fn tuple<T>(
        &mut self,
        tree: &Tree<'t>,
        expected: Option<&Sort>,
        read: impl Fn(&mut Self, &Tree<'t>, Option<&Sort>) -> Result<(T, Sort)>,
    ) -> Result<(Vec<T>, Sort)> {
        let (_, rest) = tree.first_and_rest()?;
        let component = |index: usize| match expected {
            _ if rest.is_empty() => expected,
            Some(Sort::Product(sorts)) if sorts.len() == tree.children.len() => sorts.get(index),
            _ => None,
        };
        let components =
            tree.children.iter().enumerate().map(|(index, child)| read(self, child, component(index)));
        let (components, sorts) = components.try_collect::<_, (Vec<_>, Vec<_>), _>()?;
        Ok((components, product_of(sorts)))
    }

    fn variable(&mut self, tree: &Tree<'t>) -> Result<(Term, Sort)> {
        let id = tree.element.required("refvariable")?;
        let declared = self.declarations.variables.get(&id)?;
        let variable = self.variable_ids.position(|known| known.value == id.value).unwrap_or_else(|| {
            self.variable_ids.push(id);
            self.variables.push(declared.clone())
        });
        Ok((Term::Variable(variable), declared.sort.clone()))
    }

    fn neighbour(
        &mut self,
        tree: &Tree<'t>,
        expected: Option<&Sort>,
        step: fn(ClassId, Box<Term>) -> Term,
    ) -> Result<(Term, Sort)> {
        let [operand] = tree.operands()?;
        match self.term(operand, expected)? {
            (term, sort @ Sort::Class(class)) if !self.declarations.acyclic.contains(&class) => {
                Ok((step(class, term.into()), sort))
            }
            (_, sort) => Err(tree.error(
                format!("the sort `{}` has no {}", self.declarations.show(&sort), tree.name()),
                "only cyclic enumerations and integer ranges have one",
            )),
        }
    }

    fn part_of(&mut self, tree: &Tree<'t>) -> Result<(Term, Sort)> {
        let &id = self.declarations.partitions.get(&tree.element.required("refpartition")?)?;
        let partition = &self.declarations.net.partitions[id];
        let (whole, parts) = (Sort::Class(partition.whole), Sort::Class(partition.parts));
        let [operand] = tree.operands()?;
        Ok((Term::PartOf(id, self.term(operand, Some(&whole))?.0.into()), parts))
    }

    fn truth(&mut self, tree: &Tree<'t>) -> Result<Term> {
        Ok(self.term(tree, Some(&Sort::BOOLEAN))?.0)
    }

    /// `None` if the element is not an operator that gives a truth value.
    fn proposition(&mut self, tree: &Tree<'t>) -> Result<Option<Term>> {
        Ok(Some(match tree.name() {
            "not" => Term::Not(self.truth(&tree.operands::<1>()?[0])?.into()),
            "and" => Term::And(tree.children.iter().map(|operand| self.truth(operand)).try_collect()?),
            "or" => Term::Or(tree.children.iter().map(|operand| self.truth(operand)).try_collect()?),
            "imply" => {
                let [premise, conclusion] = tree.operands()?;
                self.truth(premise)?.implies(self.truth(conclusion)?)
            }
            "contains" => {
                let (whole, part) = self.two_multisets(tree)?;
                Term::Contains(whole.into(), part.into())
            }
            "equality" => self.comparison(tree, Comparison::Equal)?,
            "inequality" => self.comparison(tree, Comparison::NotEqual)?,
            "lessthan" | "lt" | "ltp" => self.comparison(tree, Comparison::Less)?,
            "lessthanorequal" | "leq" => self.comparison(tree, Comparison::LessOrEqual)?,
            "greaterthan" | "gt" | "gtp" => self.comparison(tree, Comparison::Greater)?,
            "greaterthanorequal" | "geq" => self.comparison(tree, Comparison::GreaterOrEqual)?,
            _ => return Ok(None),
        }))
    }

    fn comparison(&mut self, tree: &Tree<'t>, comparison: Comparison) -> Result<Term> {
        let [left, right] = tree.operands()?;
        if is_number(left) || is_number(right) {
            return Ok(Term::compare(comparison, self.number(left)?, self.number(right)?));
        }
        let ordering = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if !ordering && (is_multiset(left) || is_multiset(right)) {
            let equal = self.equal_multisets(tree)?;
            return Ok(if comparison == Comparison::Equal { equal } else { Term::Not(equal.into()) });
        }
        // An integer takes its class from the other side.
        let swap = left.name() == "finiteintrangeconstant";
        let (first, sort) = self.term(if swap { right } else { left }, None)?;
        let (second, _) = self.term(if swap { left } else { right }, Some(&sort))?;
        if ordering && matches!(sort, Sort::Product(_)) {
            return Err(tree.error("tuples have no order", "compare their components"));
        }
        let (left, right) = if swap { (second, first) } else { (first, second) };
        Ok(Term::compare(comparison, left, right))
    }

    fn number(&mut self, tree: &Tree<'t>) -> Result<Term> {
        Ok(match tree.name() {
            "numberconstant" => Term::scalar(tree.element.required("value")?.number()?),
            "cardinality" => Term::Cardinality(self.multiset(&tree.operands::<1>()?[0], None)?.0.into()),
            "cardinalityof" => {
                let [multiset, colour] = tree.operands()?;
                let (multiset, sort) = self.multiset(multiset, None)?;
                Term::CardinalityOf(multiset.into(), self.term(colour, Some(&sort))?.0.into())
            }
            _ => return Err(tree.not_a("a number")),
        })
    }
}

fn is_number(tree: &Tree) -> bool {
    matches!(tree.name(), "numberconstant" | "cardinality" | "cardinalityof")
}
