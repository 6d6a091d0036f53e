//! Terms for multisets. Wherever one is expected, a single colour stands for one token.

use itertools::Itertools;
use petrace_model::{ClassId, Multiset, Sort, Term};

use super::terms::Scope;
use crate::Result;
use crate::pnml::structure::Tree;

/// Equality repeats both its sides, so nested equalities could grow exponentially.
const MAX_COMPARED_TERMS: usize = 1 << 16;
/// Whoever fires a transition or replays a run lists the colours of each multiset.
const MOST_COLOURS_AT_ONCE: u128 = 1 << 24;

pub fn is_multiset(tree: &Tree) -> bool {
    match tree.name() {
        "all" | "empty" | "add" | "subtract" | "numberof" | "scalarproduct" => true,
        "tuple" => tree.children.iter().any(is_multiset),
        _ => false,
    }
}

impl<'t> Scope<'_, 't> {
    pub fn multiset(&mut self, tree: &Tree<'t>, expected: Option<&Sort>) -> Result<(Multiset, Sort)> {
        let (multiset, sort) = match tree.name() {
            "all" | "empty" => {
                let sort = self.declarations.sort(&tree.operands::<1>()?[0])?;
                (if tree.name() == "all" { Multiset::All(sort.clone()) } else { Multiset::EMPTY }, sort)
            }
            "add" | "subtract" => self.sum_or_difference(tree, expected)?,
            "numberof" | "scalarproduct" => self.multiple(tree, expected)?,
            "tuple" => {
                let (components, sort) = self.tuple(tree, expected, Self::multiset)?;
                (product(components), sort)
            }
            "useroperator" if let Some(&Sort::Class(whole)) = expected => {
                self.constant_or_part(tree, whole)?
            }
            _ => self.term(tree, expected).map(|(term, sort)| (Multiset::One(term), sort))?,
        };
        self.declarations.expect(tree, &sort, expected)?;
        if self.declarations.net.most_colours(&multiset) > MOST_COLOURS_AT_ONCE {
            let message = format!("this holds more than {MOST_COLOURS_AT_ONCE} colours at once");
            return Err(tree.error(message, "make its sorts smaller, or name only the colours that it needs"));
        }
        Ok((multiset, sort))
    }

    fn sum_or_difference(&mut self, tree: &Tree<'t>, expected: Option<&Sort>) -> Result<(Multiset, Sort)> {
        let (first, rest) = tree.first_and_rest()?;
        let (first, sort) = self.multiset(first, expected)?;
        let rest = rest.iter().map(|operand| self.multiset(operand, Some(&sort)).map(|typed| typed.0));
        let rest = Multiset::sum(rest.collect::<Result<Vec<_>>>()?);
        Ok((if tree.name() == "add" { Multiset::sum([first, rest]) } else { first.minus(rest) }, sort))
    }

    fn multiple(&mut self, tree: &Tree<'t>, expected: Option<&Sort>) -> Result<(Multiset, Sort)> {
        // Some exporters leave out a factor of one.
        if let [only] = &tree.children[..] {
            return self.multiset(only, expected);
        }
        let [factor, operand] = tree.operands()?;
        if factor.name() != "numberconstant" {
            return Err(
                factor.error("the number of tokens must be a constant", "write a <numberconstant> here")
            );
        }
        let factor = factor.element.required("value")?.number()?;
        self.multiset(operand, expected).map(|(multiset, sort)| (multiset.times(factor), sort))
    }

    /// Among the colours of `whole`, a part of one of its partitions stands for all the colours in it.
    fn constant_or_part(&mut self, tree: &Tree<'t>, whole: ClassId) -> Result<(Multiset, Sort)> {
        let (class, constant) = self.declarations.constant(tree, None)?;
        let net = &self.declarations.net;
        let one = |colour| Multiset::One(Term::scalar(colour));
        Ok(match net.partitions.iter().find(|each| each.whole == whole && each.parts == class) {
            Some(partition) => {
                let colours = net.classes[whole].colours().zip(&partition.part_of);
                let members = colours.filter(|&(_, &part)| part == constant).map(|(colour, _)| one(colour));
                (Multiset::sum(members), Sort::Class(whole))
            }
            None => (one(constant), Sort::Class(class)),
        })
    }

    /// The two operands of `tree`, which have one sort.
    pub fn two_multisets(&mut self, tree: &Tree<'t>) -> Result<(Multiset, Multiset)> {
        let [left, right] = tree.operands()?;
        let (left, sort) = self.multiset(left, None)?;
        Ok((left, self.multiset(right, Some(&sort))?.0))
    }

    pub fn equal_multisets(&mut self, tree: &Tree<'t>) -> Result<Term> {
        let (left, right) = self.two_multisets(tree)?;
        let contains = Term::Contains(left.clone().into(), right.clone().into());
        let mut size = 0;
        contains.visit(&mut |_| size += 1);
        if size > MAX_COMPARED_TERMS {
            return Err(tree.error("these multisets are too large to compare", "simplify them"));
        }
        Ok(Term::And(vec![contains, Term::Contains(right.into(), left.into())]))
    }
}

/// A tuple of single colours is a single colour, which a join can match against tokens.
fn product(mut components: Vec<Multiset>) -> Multiset {
    if components.len() == 1 {
        return components.remove(0);
    }
    if !components.iter().all(|component| matches!(component, Multiset::One(_))) {
        return Multiset::Product(components);
    }
    Multiset::One(Term::Tuple(components.iter().flat_map(Multiset::patterns).cloned().collect_vec()))
}
