//! The sorts, declarations and labels of a symmetric net in PNML.

mod terms;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{ArcKind, ClassId, ColouredNet, Constants, HashMap, Multiset, Sort, Term, Variable};

use self::terms::Terms;
use super::identifiers::Identifiers;
use super::pnml::{Page, block, escaped};
use crate::Node;

pub struct Symmetric<'n> {
    net: &'n ColouredNet,
    class_ids: IndexVec<ClassId, String>,
    constant_ids: IndexVec<ClassId, Vec<String>>,
    product_ids: HashMap<Sort, String>,
    /// By name and sort, and by how many such variables a transition has before this one.
    variable_ids: HashMap<(&'n str, &'n Sort, usize), String>,
    declarations: Vec<String>,
}

impl<'n> Symmetric<'n> {
    /// Fills the page, and gives the net's declarations.
    pub fn write(net: &'n ColouredNet, page: &mut Page) -> String {
        let mut this = Self::new(net, &mut page.identifiers);
        for (id, place) in net.places.iter_enumerated() {
            this.declare_product(&place.sort, &mut page.identifiers);
            let terms = Terms { symmetric: &this, variables: &[] };
            let initial = Some(&place.initial).filter(|initial| **initial != Multiset::EMPTY);
            let initial =
                initial.map(|initial| label("hlinitialMarking", &terms.multiset(initial, &place.sort)));
            page.node(Node::Place(id), [label("type", &this.sort(&place.sort))].into_iter().chain(initial));
        }
        for (id, transition) in net.transitions.iter_enumerated() {
            let variables = this.declare_variables(&transition.variables.raw, &mut page.identifiers);
            let terms = Terms { symmetric: &this, variables: &variables };
            let guard = Some(&transition.guard).filter(|guard| **guard != Term::TRUE);
            page.node(
                Node::Transition(id),
                guard.map(|guard| label("condition", &terms.term(guard, &Sort::BOOLEAN))),
            );
            for flow in transition.flows() {
                let sides = [(ArcKind::Input, &flow.take), (ArcKind::Output, &flow.put)];
                for (kind, tokens) in sides.into_iter().filter(|(_, tokens)| **tokens != Multiset::EMPTY) {
                    let inscription =
                        label("hlinscription", &terms.multiset(tokens, &net.places[flow.place].sort));
                    page.arc(kind, flow.place, id, Some(inscription));
                }
            }
        }
        label("declaration", &block("declarations", "", &this.declarations, 2))
    }

    fn new(net: &'n ColouredNet, identifiers: &mut Identifiers) -> Self {
        let class_ids = net.classes.iter().map(|class| identifiers.fresh(&class.name)).collect();
        let constant_ids = net.classes.iter_enumerated().map(|(id, class)| match &class.constants {
            Constants::Named(constants) if id > ClassId::BOOLEAN => {
                constants.iter().map(|constant| identifiers.fresh(&constant.id)).collect()
            }
            _ => Vec::new(),
        });
        let (product_ids, variable_ids, declarations) = Default::default();
        let mut this = Self {
            net,
            class_ids,
            constant_ids: constant_ids.collect(),
            product_ids,
            variable_ids,
            declarations,
        };
        this.declarations = net
            .classes
            .indices()
            .filter(|&class| class != ClassId::BOOLEAN)
            .map(|class| this.class(class))
            .collect();
        this
    }

    fn class(&self, id: ClassId) -> String {
        let class = &self.net.classes[id];
        let declared = |tag, content: &str| declaration(tag, &self.class_ids[id], &class.name, content);
        let constants = self.constant_ids[id].iter().zip(class.colours());
        if let Some(partition) = self.net.partitions.iter().find(|partition| partition.parts == id) {
            let colours = self.net.classes[partition.whole].colours().zip(&partition.part_of);
            let members = colours
                .map(|(colour, &part)| (part, self.constant(partition.whole, colour)))
                .into_group_map();
            let mut parts = constants.map(|(id, part)| {
                let members = members.get(&part).map(|members| members.concat()).unwrap_or_default();
                declaration("partitionelement", id, &class.show(part), &members)
            });
            return declared("partition", &(self.sort(&Sort::Class(partition.whole)) + &parts.join("")));
        }
        let definition = match class.constants {
            _ if id == ClassId::DOT => "<dot/>".to_owned(),
            Constants::Range { first, last } => range(first, last),
            // The model does not say which enumerations are cyclic, and one that is allows every term.
            Constants::Named(_) | Constants::Stretch { .. } => {
                let mut constants =
                    constants.map(|(id, colour)| declaration("feconstant", id, &class.show(colour), ""));
                format!("<cyclicenumeration>{}</cyclicenumeration>", constants.join(""))
            }
        };
        declared("namedsort", &definition)
    }

    /// Many tools take a product only by its name.
    fn declare_product(&mut self, sort: &Sort, identifiers: &mut Identifiers) {
        if let Sort::Product(components) = sort
            && !self.product_ids.contains_key(sort)
        {
            components.iter().for_each(|component| self.declare_product(component, identifiers));
            let id =
                identifiers.fresh(&sort.classes().into_iter().map(|class| &self.class_ids[class]).join("_"));
            self.declarations.push(declaration("namedsort", &id, &id, &self.sort(sort)));
            self.product_ids.insert(sort.clone(), id);
        }
    }

    /// The id and the sort of each.
    fn declare_variables(
        &mut self,
        variables: &'n [Variable],
        identifiers: &mut Identifiers,
    ) -> Vec<(String, &'n Sort)> {
        let declare = |(index, variable @ Variable { name, sort }): (usize, &'n Variable)| {
            let key =
                (name.as_str(), sort, variables[..index].iter().filter(|other| *other == variable).count());
            if !self.variable_ids.contains_key(&key) {
                self.declare_product(sort, identifiers);
                let id = identifiers.fresh(name);
                self.declarations.push(declaration("variabledecl", &id, name, &self.sort(sort)));
                self.variable_ids.insert(key, id);
            }
            (self.variable_ids[&key].clone(), sort)
        };
        variables.iter().enumerate().map(declare).collect()
    }

    /// Stands for the class of constants that are only compared with each other, which the model forgets.
    /// They are written as integers.
    fn any_class(&self) -> Sort {
        Sort::Class(self.net.classes.next_idx())
    }

    /// A range that holds the colours of every class.
    fn widest_range(&self) -> String {
        let ends = self.net.classes.iter().flat_map(|class| <[i64; 2]>::from(class.colours().into_inner()));
        let (first, last) = ends.minmax().into_option().unwrap_or_default();
        range(first, last)
    }

    fn sort(&self, sort: &Sort) -> String {
        let named = |id| format!("<usersort declaration=\"{id}\"/>");
        match sort {
            &Sort::Class(ClassId::BOOLEAN) => "<bool/>".to_owned(),
            Sort::Class(class) => self.class_ids.get(*class).map_or_else(|| self.widest_range(), named),
            Sort::Composite(_) => self.widest_range(),
            Sort::Product(components) => self.product_ids.get(sort).map(named).unwrap_or_else(|| {
                format!(
                    "<productsort>{}</productsort>",
                    components.iter().map(|each| self.sort(each)).join("")
                )
            }),
        }
    }

    fn constant(&self, class: ClassId, colour: i64) -> String {
        let integer =
            |range| format!("<finiteintrangeconstant value=\"{colour}\">{range}</finiteintrangeconstant>");
        match self.net.classes.get(class) {
            _ if class == ClassId::DOT => "<dotconstant/>".to_owned(),
            _ if class == ClassId::BOOLEAN => format!("<booleanconstant value=\"{}\"/>", colour != 0),
            Some(declared) => match self.constant_ids[class].get(declared.position(colour) as usize) {
                Some(id) => format!("<useroperator declaration=\"{id}\"/>"),
                None => integer(range(*declared.colours().start(), *declared.colours().end())),
            },
            None => integer(self.widest_range()),
        }
    }
}

fn label(tag: &str, structure: &str) -> String {
    format!("<{tag}><structure>{structure}</structure></{tag}>")
}

fn declaration(tag: &str, id: &str, name: &str, content: &str) -> String {
    let start = format!("<{tag} id=\"{id}\" name=\"{}\"", escaped(name));
    if content.is_empty() { format!("{start}/>") } else { format!("{start}>{content}</{tag}>") }
}

fn range(first: i64, last: i64) -> String {
    format!("<finiteintrange start=\"{first}\" end=\"{last}\"/>")
}
