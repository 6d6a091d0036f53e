//! Types the syntax tree, and builds the net from it.
//!
//! Types, functions, places and values each have names of their own, visible from their declaration on.

mod aggregates;
mod arcs;
mod attributes;
mod expressions;
mod functions;
mod inhibitors;
mod iterators;
mod operators;
mod places;
mod terms;
mod transitions;
mod types;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{
    ClassId, ColouredNet, CompositeId, Data, FunctionId, HashMap, HashSet, Label, LocalId, MOST_STEPS, Net,
    PlaceId, Position, Proposition, Sort, Term,
};

use self::terms::Typed;
use self::types::{Bulk, Family};
use super::lexer::Token;
use super::syntax::{self, Declaration, Expression};
use crate::{
    Diagnostic, Listing, MOST_ERRORS, Mention, Model, Node, Reader, Recovered, Source, Span, Spelling,
    suggest,
};

enum Failure {
    Error(Diagnostic),
    /// The expression's type depends on a context that was not given.
    Ambiguous,
    /// It follows from an error that is known already.
    Consequence,
}

type Checked<T> = Result<T, Failure>;

/// What a name in an expression stands for.
#[derive(Clone)]
struct Meaning {
    value: Typed,
    /// How deep its term nests.
    depth: usize,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Fixed,
    Assignable(LocalId),
    /// Only its components can be used.
    Token(PlaceId),
}

#[derive(Default)]
struct Names<'s> {
    types: HashMap<&'s str, Sort>,
    functions: HashMap<&'s str, FunctionId>,
    places: HashMap<&'s str, PlaceId>,
    transitions: HashSet<&'s str>,
    constants: HashMap<&'s str, Meaning>,
    /// A name may be a constant of several enumerations.
    enumerated: HashMap<&'s str, Vec<(ClassId, i64)>>,
    /// The variables in scope, the innermost last.
    variables: Vec<(&'s str, Meaning)>,
    /// Those whose declarations have an error.
    broken: HashSet<&'s str>,
}

struct Checker<'s> {
    source: &'s Source,
    reader: &'s Reader,
    net: ColouredNet,
    /// All but the net itself.
    model: Model,
    listing: Listing,
    names: Names<'s>,
    families: IndexVec<ClassId, Family>,
    bulks: IndexVec<CompositeId, Bulk>,
    /// Those of the function, transition or proposition at hand.
    locals: IndexVec<LocalId, Sort>,
    may_read_marking: bool,
    /// The functions that have no body yet.
    pending: Vec<FunctionId>,
    depth: usize,
    deepest: usize,
    /// The nodes of all terms so far, and the steps left for evaluating them.
    size: usize,
    steps: u64,
    errors: Vec<Diagnostic>,
}

pub fn check<'s>(source: &'s Source, reader: &'s Reader, net: &syntax::Net<'s>) -> Recovered<Model> {
    let mut checker = Checker::new(source, reader);
    checker.model.title = net.name.map(|name| name.text.to_owned());
    for &(name, default) in &net.parameters {
        checker.attempt(name, |this| this.parameter(name, default));
    }
    for (name, declaration) in &net.declarations {
        if checker.errors.len() < MOST_ERRORS {
            checker.attempt(*name, |this| this.declare(*name, declaration));
        }
    }
    checker.finish()
}

/// The refusal of a net that imports functions from C.
pub fn imported(source: &Source, net: &syntax::Net) -> Option<Diagnostic> {
    let is_import =
        |each: &Declaration| matches!(each, Declaration::Function(function) if function.is_imported);
    let imports = net.declarations.iter().filter(|each| is_import(&each.1)).map(|each| each.0).collect_vec();
    let names = imports.iter().map(|name| format!("`{}`", name.text)).join(", ");
    let message = format!("functions imported from C cannot be run: {names}");
    Some(source.error(imports.first()?.span(), message, "write their bodies in Helena's own language"))
}

impl<'s> Checker<'s> {
    fn new(source: &'s Source, reader: &'s Reader) -> Self {
        let mut checker = Self {
            source,
            reader,
            net: ColouredNet { data: Some(Box::default()), ..ColouredNet::default() },
            model: Model::default(),
            listing: Listing::of(source, reader),
            names: Names::default(),
            families: IndexVec::new(),
            bulks: IndexVec::new(),
            locals: IndexVec::new(),
            may_read_marking: false,
            pending: Vec::new(),
            depth: 0,
            deepest: 0,
            size: 0,
            steps: MOST_STEPS,
            errors: Vec::new(),
        };
        checker.predefine();
        checker
    }

    fn attempt(&mut self, name: Token<'s>, declare: impl FnOnce(&mut Self) -> Checked<()>) {
        (self.names.variables, self.locals, self.may_read_marking, self.depth) = Default::default();
        if let Err(failure) = declare(self) {
            self.names.broken.insert(name.text);
            self.report(failure, name.span());
        }
    }

    fn report(&mut self, failure: Failure, span: Span) {
        match failure {
            Failure::Error(error) => self.errors.push(error),
            Failure::Ambiguous => self.report(self.ambiguous(&span), span),
            Failure::Consequence => {}
        }
    }

    fn declare(&mut self, name: Token<'s>, declaration: &Declaration<'s>) -> Checked<()> {
        match declaration {
            Declaration::Type(definition) => self.declare_type(name, definition),
            Declaration::Constant(sort, value) => self.declare_constant(name, *sort, value),
            Declaration::Function(function) => self.declare_function(name, function),
            Declaration::Place(place) => self.declare_place(name, place),
            Declaration::Transition(transition) => self.declare_transition(name, transition),
            Declaration::Proposition(claim) => self.declare_proposition(name, claim),
            Declaration::Broken => Err(Failure::Consequence),
        }
    }

    fn parameter(&mut self, name: Token<'s>, default: i64) -> Checked<()> {
        let given = self.reader.parameter(name.text).map_or_else(|| default.to_string(), str::to_owned);
        let value: i32 = given.trim().parse().map_err(|_| {
            let help = format!("set it to a whole number of 32 bits with `-D {}=...`", name.text);
            self.error(&name.span(), format!("the parameter `{}` cannot be `{given}`", name.text), help)
        })?;
        self.define_constant(name, Typed::exact(Term::scalar(value.into()), types::INT))
    }

    fn define_constant(&mut self, name: Token<'s>, value: Typed) -> Checked<()> {
        let names = &self.names;
        self.check_fresh(
            name,
            names.constants.contains_key(name.text) || names.enumerated.contains_key(name.text),
        )?;
        self.names.constants.insert(name.text, Meaning { value, depth: 1, role: Role::Fixed });
        Ok(())
    }

    fn declare_proposition(&mut self, name: Token<'s>, claim: &Expression<'s>) -> Checked<()> {
        self.check_fresh(name, self.net.propositions().any(|(_, each)| each.name == name.text))?;
        let id = self.data().propositions.push(Proposition { name: name.text.to_owned(), term: Term::TRUE });
        self.may_read_marking = true;
        self.data().propositions[id].term = self.truth(claim)?;
        Ok(())
    }

    fn finish(mut self) -> Recovered<Model> {
        self.report_missing_bodies();
        if self.errors.is_empty() && self.names.broken.is_empty() {
            self.settle_initial_marking();
        }
        let Self { net, mut model, mut listing, errors, .. } = self;
        listing.arcs.sort_by_key(|arc| (arc.transition, arc.place));
        model.mentions.sort_by_key(|mention| mention.span.start);
        model.mentions.dedup();
        Recovered { value: Model { net: Net::Coloured(net).into(), listing: Some(listing), ..model }, errors }
    }

    fn data(&mut self) -> &mut Data {
        self.net.data.get_or_insert_default()
    }

    fn error(&self, span: &Span, message: impl Into<String>, help: impl Into<String>) -> Failure {
        Failure::Error(self.source.error(span.clone(), message, help))
    }

    fn ambiguous(&self, span: &Span) -> Failure {
        self.error(
            span,
            "the type of this cannot be told",
            "declare it as a constant or a variable, with its type",
        )
    }

    fn unknown<'a>(
        &self,
        what: &str,
        name: Token,
        known: impl IntoIterator<Item = &'a str>,
        help: &str,
    ) -> Failure {
        if self.names.broken.contains(name.text) {
            return Failure::Consequence;
        }
        self.error(
            &name.span(),
            format!("there is no {what} `{}`", name.text),
            suggest(name.text, known, help),
        )
    }

    fn check_fresh(&self, name: Token, is_taken: bool) -> Checked<()> {
        if is_taken {
            return Err(self.error(
                &name.span(),
                format!("`{}` is declared twice", name.text),
                "rename one of the two",
            ));
        }
        Ok(())
    }

    fn mention(&mut self, node: Node, name: Token, declares: bool) {
        if self.reader.mentions {
            self.model.mentions.push(Mention { node, span: name.span(), spelling: Spelling::Id, declares });
        }
    }

    /// The variables that `inner` declares end with it.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.names.variables.len();
        let checked = inner(self);
        self.names.variables.truncate(outer);
        checked
    }

    fn bind(&mut self, name: Token<'s>, value: Typed, role: Role) {
        self.names.variables.push((name.text, Meaning { value, depth: 1, role }));
    }

    fn meaning(&self, name: &str) -> Option<&Meaning> {
        let variable = self.names.variables.iter().rev().find(|each| each.0 == name);
        variable.map(|each| &each.1).or_else(|| self.names.constants.get(name))
    }

    /// The text as written, on one line.
    fn quoted(&self, span: &Span) -> String {
        self.source.text()[span.clone()].split_whitespace().join(" ")
    }
}

fn label(name: Token) -> Label {
    Label { id: name.text.to_owned(), name: None, position: Position(name.start) }
}
