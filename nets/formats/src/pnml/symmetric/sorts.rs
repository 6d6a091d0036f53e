//! Sorts, their constants, and partitions.

use itertools::Itertools;
use petrace_model::{Class, ClassId, Constant, Constants, Partition, Sort};

use super::declarations::{Declarations, NamedSort, shown_name};
use crate::pnml::structure::Tree;
use crate::xml::Text;
use crate::{MAX_DEPTH, Result};

/// When two integer ranges are one class. The standard goes by their bounds; but classes that are kept apart
/// have more symmetries, so we go by name wherever the net is well typed that way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ranges {
    ByName,
    ByBounds,
}

impl<'t> Declarations<'t> {
    pub fn sort(&mut self, tree: &Tree<'t>) -> Result<Sort> {
        self.define_sort(tree, None)
    }

    pub fn named_sort(&mut self, id: &Text<'t>) -> Result<Sort> {
        let declaration = match self.sorts.get(id)? {
            NamedSort::Resolved(sort) => return Ok(sort.clone()),
            NamedSort::Declared(declaration) => *declaration,
        };
        let name = shown_name(declaration)?;
        let sort = match declaration.name() {
            "partition" => Sort::Class(self.partition(declaration, name)?),
            _ => self.define_sort(&declaration.operands::<1>()?[0], Some(name))?,
        };
        self.sorts.entries.insert(id.value.clone(), NamedSort::Resolved(sort.clone()));
        Ok(sort)
    }

    fn define_sort(&mut self, tree: &Tree<'t>, name: Option<String>) -> Result<Sort> {
        if self.sort_depth == MAX_DEPTH {
            let message = format!("this sort is defined by itself, or nests more than {MAX_DEPTH} deep");
            return Err(tree.error(message, "build it from enumerations and ranges"));
        }
        self.sort_depth += 1;
        let sort = match tree.name() {
            "dot" => Sort::DOT,
            "bool" => Sort::BOOLEAN,
            "usersort" => self.named_sort(&tree.element.required("declaration")?)?,
            "productsort" => self.product(tree)?,
            "finiteintrange" => Sort::Class(self.range(tree, name)?),
            "finiteenumeration" | "cyclicenumeration" => {
                let name = name.unwrap_or_else(|| "enumeration".to_owned());
                let cyclic = tree.name() == "cyclicenumeration";
                Sort::Class(self.enumeration(tree, &tree.children, "feconstant", name, cyclic)?)
            }
            _ => return Err(tree.not_a("a sort")),
        };
        self.sort_depth -= 1;
        Ok(sort)
    }

    fn product(&mut self, tree: &Tree<'t>) -> Result<Sort> {
        tree.first_and_rest()?;
        let sort = product_of(tree.children.iter().map(|component| self.sort(component)).try_collect()?);
        if sort.classes().len() > MAX_DEPTH {
            return Err(tree.error(format!("this product has more than {MAX_DEPTH} components"), "use fewer"));
        }
        Ok(sort)
    }

    fn range(&mut self, tree: &Tree, name: Option<String>) -> Result<ClassId> {
        let (first, last) = bounds(tree)?;
        let constants = Constants::Range { first, last };
        let alike = self.net.classes.position(|class| class.constants == constants);
        let same = alike.filter(|_| name.is_none() || self.ranges == Ranges::ByBounds);
        let name = name.unwrap_or_else(|| format!("{first}..{last}"));
        Ok(same.unwrap_or_else(|| self.net.classes.push(Class { name, constants })))
    }

    /// A new class whose constants are `members`, each an element called `tag`.
    fn enumeration(
        &mut self,
        parent: &Tree,
        members: &[Tree<'t>],
        tag: &str,
        name: String,
        cyclic: bool,
    ) -> Result<ClassId> {
        if members.is_empty() {
            return Err(parent.error("this sort has no colour", format!("give it a <{tag}>")));
        }
        let class = self.net.classes.next_idx();
        let mut constants = Vec::new();
        for (colour, member) in (0..).zip(members) {
            if member.name() != tag {
                return Err(member.element.unexpected_in(parent.element));
            }
            self.constants.declare(member, (class, colour))?;
            let id = member.element.required("id")?.to_string();
            constants.push(Constant { id, name: shown_name(member)? });
        }
        // TAPAAL gives every colour the name of its sort.
        if !itertools::Itertools::all_unique(&mut constants.iter().map(|each| &each.name)) {
            constants.iter_mut().for_each(|each| each.name.clone_from(&each.id));
        }
        self.acyclic.extend((!cyclic).then_some(class));
        Ok(self.net.classes.push(Class { name, constants: Constants::Named(constants) }))
    }

    /// Gives the class of the parts.
    fn partition(&mut self, tree: &Tree<'t>, name: String) -> Result<ClassId> {
        let (divided, elements) = tree.first_and_rest()?;
        let Sort::Class(whole) = self.sort(divided)? else {
            return Err(divided.error("a product cannot be partitioned", "partition one of its components"));
        };
        let mut members = Vec::new();
        for (part, element) in (0..).zip(elements) {
            for member in &element.children {
                let (class, colour) = self.constant(member, Some(&Sort::Class(whole)))?;
                self.expect(member, &Sort::Class(class), Some(&Sort::Class(whole)))?;
                members.push((colour, part));
            }
        }
        members.sort_unstable();
        if !members.iter().map(|&(colour, _)| colour).eq(self.net.classes[whole].colours()) {
            let message = format!("this is not a partition of `{}`", self.net.classes[whole].name);
            return Err(tree.error(message, "put each colour in exactly one <partitionelement>"));
        }
        let parts = self.enumeration(tree, elements, "partitionelement", name, false)?;
        let part_of = members.into_iter().map(|(_, part)| part).collect();
        let partition = self.net.partitions.push(Partition { whole, parts, part_of });
        self.partitions.declare(tree, partition)?;
        Ok(parts)
    }

    /// A constant's class and colour. An integer gives its range by bounds alone, so it needs a hint.
    pub fn constant(&mut self, tree: &Tree<'t>, hint: Option<&Sort>) -> Result<(ClassId, i64)> {
        match tree.name() {
            "dotconstant" => Ok((ClassId::DOT, 0)),
            "useroperator" => {
                let &constant = self.constants.get(&tree.element.required("declaration")?)?;
                tree.operands::<0>().map(|_| constant)
            }
            "booleanconstant" => match tree.element.required("value")? {
                value if matches!(&*value, "false" | "0") => Ok((ClassId::BOOLEAN, 0)),
                value if matches!(&*value, "true" | "1") => Ok((ClassId::BOOLEAN, 1)),
                value => Err(value.error("this is not a truth value", "write true or false")),
            },
            "finiteintrangeconstant" => {
                let [range] = tree.operands()?;
                let (first, last) = bounds(range)?;
                let text = tree.element.required("value")?;
                let value = text.number()?;
                if !(first..=last).contains(&value) {
                    let help = format!("it must lie between {first} and {last}");
                    return Err(text.error(format!("{value} is outside its range"), help));
                }
                let fits =
                    |class: ClassId| self.net.classes[class].constants == Constants::Range { first, last };
                match hint {
                    Some(&Sort::Class(class)) if fits(class) => Ok((class, value)),
                    _ => Ok((self.range(range, None)?, value)),
                }
            }
            _ => Err(tree.not_a("a colour")),
        }
    }

    pub fn expect(&self, tree: &Tree, found: &Sort, expected: Option<&Sort>) -> Result<()> {
        match expected {
            Some(expected) if expected != found => Err(tree.error(
                format!("expected the sort `{}`, found `{}`", self.show(expected), self.show(found)),
                "a term must have the sort of its place, or of the term that it is combined with",
            )),
            _ => Ok(()),
        }
    }

    pub fn show(&self, sort: &Sort) -> String {
        match sort {
            Sort::Class(class) => self.net.classes[*class].name.clone(),
            Sort::Composite(id) => format!("{id:?}"),
            Sort::Product(components) => {
                format!("({})", components.iter().map(|each| self.show(each)).join(" x "))
            }
        }
    }
}

/// The product of one sort is that sort.
pub fn product_of(components: Vec<Sort>) -> Sort {
    <[Sort; 1]>::try_from(components).map_or_else(Sort::Product, |[only]| only)
}

fn bounds(range: &Tree) -> Result<(i64, i64)> {
    let first: i64 = range.element.required("start")?.number()?;
    let last: i64 = range.element.required("end")?.number()?;
    if !last.checked_sub(first).is_some_and(|width| (0..i64::MAX).contains(&width)) {
        let help = "`start` must be at most `end`, and their distance must fit in 63 bits";
        return Err(range.error("this range is empty, or too large", help));
    }
    Ok((first, last))
}
