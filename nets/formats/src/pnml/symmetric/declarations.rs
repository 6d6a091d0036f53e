//! What a symmetric net declares, in any order: sorts, constants, partitions, variables and operators.

use std::borrow::Cow;

use petrace_model::{ClassId, ColouredNet, HashMap, PartitionId, Sort, Variable};

use super::operators::Operators;
use super::sorts::Ranges;
use crate::Result;
use crate::diagnostic::suggest;
use crate::pnml::graph::{Graph, repeated};
use crate::pnml::structure::Tree;
use crate::xml::Text;

pub struct Declarations<'t> {
    /// The net being built, which takes the classes and partitions.
    pub net: ColouredNet,
    pub ranges: Ranges,
    pub sorts: Table<'t, NamedSort<'t>>,
    /// How many sorts are being resolved, one inside the other.
    pub sort_depth: usize,
    /// The enumerations that have no successor function.
    pub acyclic: Vec<ClassId>,
    pub constants: Table<'t, (ClassId, i64)>,
    pub partitions: Table<'t, PartitionId>,
    pub variables: Table<'t, Variable>,
    pub operators: Operators<'t>,
}

#[derive(Clone)]
pub enum NamedSort<'t> {
    Declared(&'t Tree<'t>),
    Resolved(Sort),
}

/// The things of one kind, by id.
pub struct Table<'t, T> {
    kind: &'static str,
    pub entries: HashMap<Cow<'t, str>, T>,
}

impl<'t, T> Table<'t, T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, entries: HashMap::default() }
    }

    pub fn declare(&mut self, declaration: &Tree<'t>, value: T) -> Result<()> {
        let id = declaration.element.required("id")?;
        self.entries.insert(id.value.clone(), value).map_or(Ok(()), |_| Err(repeated(&id)))
    }

    pub fn get(&self, id: &Text) -> Result<&T> {
        self.entries.get(&**id).ok_or_else(|| {
            let help = suggest(id, self.entries.keys().map(|id| &**id), "add it to the net's declarations");
            id.error(format!("no {} has the id `{}`", self.kind, &**id), help)
        })
    }
}

impl<'t> Declarations<'t> {
    pub fn new(graph: &'t Graph<'t>, ranges: Ranges) -> Result<Self> {
        let mut this = Self {
            net: ColouredNet::default(),
            ranges,
            sorts: Table::new("sort"),
            sort_depth: 0,
            acyclic: vec![ClassId::DOT, ClassId::BOOLEAN],
            constants: Table::new("constant or operator"),
            partitions: Table::new("partition"),
            variables: Table::new("variable"),
            operators: Operators::new(),
        };
        let (mut sorts, mut variables) = (Vec::new(), Vec::new());
        for list in &graph.declarations {
            if list.name() != "declarations" {
                return Err(list.not_a("the <declarations>"));
            }
            for declaration in &list.children {
                match declaration.name() {
                    "namedsort" | "partition" => {
                        this.sorts.declare(declaration, NamedSort::Declared(declaration))?;
                        sorts.push(declaration.element.required("id")?);
                    }
                    "variabledecl" => variables.push(declaration),
                    "namedoperator" => this.operators.declare(declaration)?,
                    _ => return Err(declaration.not_a("a declaration")),
                }
            }
        }
        for id in sorts {
            this.named_sort(&id)?;
        }
        // TAPAAL calls the plain token by the id of its sort.
        if let Some(NamedSort::Resolved(Sort::Class(ClassId::DOT))) = this.sorts.entries.get("dot") {
            this.constants.entries.entry("dot".into()).or_insert((ClassId::DOT, 0));
        }
        for declaration in variables {
            let [sort] = declaration.operands()?;
            let variable = Variable { name: shown_name(declaration)?, sort: this.sort(sort)? };
            this.variables.declare(declaration, variable)?;
        }
        Ok(this)
    }
}

/// A declaration's name, or failing that its id.
pub fn shown_name(declaration: &Tree) -> Result<String> {
    let name = declaration.element.optional("name")?.filter(|name| !name.is_empty());
    Ok(name.map_or_else(|| declaration.element.required("id"), Ok)?.to_string())
}
