//! Named operators. They are abbreviations, so they are written out before a term is typed.

use std::borrow::Cow;

use super::declarations::Table;
use crate::pnml::structure::Tree;
use crate::xml::Text;
use crate::{MAX_DEPTH, Result};

/// How many elements a net's operators may add, since their expansion can be exponential.
const MAX_EXPANSION: usize = 1 << 21;

pub struct Operators<'t> {
    definitions: Table<'t, Definition<'t>>,
    expansion: usize,
}

#[derive(Clone)]
struct Definition<'t> {
    parameters: Vec<Text<'t>>,
    body: &'t Tree<'t>,
}

/// The use of an operator whose body is being written out.
struct Call<'c, 't> {
    parameters: &'c [Text<'t>],
    arguments: &'c [Tree<'t>],
    /// The call in which the arguments were written.
    caller: Option<&'c Call<'c, 't>>,
}

impl<'t> Operators<'t> {
    pub fn new() -> Self {
        Self { definitions: Table::new("operator"), expansion: 0 }
    }

    pub fn declare(&mut self, declaration: &'t Tree<'t>) -> Result<()> {
        let (mut parameters, mut body) = (Vec::new(), None);
        for part in &declaration.children {
            match part.name() {
                "def" => part.element.once(&mut body, &part.operands::<1>()?[0])?,
                "parameter" => {
                    for variable in &part.children {
                        parameters.push(variable.element.required("id")?);
                    }
                }
                _ => return Err(part.element.unexpected_in(declaration.element)),
            }
        }
        let body = body.ok_or_else(|| declaration.error("this operator has no body", "give it a <def>"))?;
        self.definitions.declare(declaration, Definition { parameters, body })
    }

    pub fn expand<'a>(&mut self, tree: &'a Tree<'t>) -> Result<Cow<'a, Tree<'t>>> {
        if self.definitions.entries.is_empty() {
            return Ok(Cow::Borrowed(tree));
        }
        self.write_out(tree, None, 0).map(Cow::Owned)
    }

    fn write_out(&mut self, tree: &Tree<'t>, call: Option<&Call<'_, 't>>, depth: usize) -> Result<Tree<'t>> {
        self.expansion += usize::from(call.is_some());
        if depth > MAX_DEPTH || self.expansion > MAX_EXPANSION {
            let message = "this operator is defined by itself, or grows too large when written out";
            return Err(tree.error(message, "simplify its definition"));
        }
        match (tree.name(), call) {
            ("variable", Some(call)) => {
                let id = tree.element.required("refvariable")?;
                if let Some(index) = call.parameters.iter().position(|parameter| parameter.value == id.value)
                {
                    self.expansion += size(&call.arguments[index]);
                    return self.write_out(&call.arguments[index], call.caller, depth + 1);
                }
            }
            ("useroperator", _) => {
                let id = tree.element.required("declaration")?;
                if let Some(Definition { parameters, body }) = self.definitions.entries.get(&*id).cloned() {
                    if parameters.len() != tree.children.len() {
                        return Err(tree.element.wrong_arity(tree.children.len(), parameters.len()));
                    }
                    let inner = Call { parameters: &parameters, arguments: &tree.children, caller: call };
                    return self.write_out(body, Some(&inner), depth + 1);
                }
            }
            _ => {}
        }
        let mut copy = Tree::leaf(tree.element);
        for child in &tree.children {
            copy.adopt(self.write_out(child, call, depth + 1)?)?;
        }
        Ok(copy)
    }
}

fn size(tree: &Tree) -> usize {
    1 + tree.children.iter().map(size).sum::<usize>()
}
