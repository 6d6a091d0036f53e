//! A net with data, compiled to closures and join plans.

mod arc;
mod iteration;
mod key;
mod operator;
mod pattern;
mod rule;
mod statement;
mod term;
mod touch;

use index_vec::{IndexVec, index_vec};
use petrace_model::{ColouredNet, FunctionId, PlaceId, PropositionId, Tokens, TransitionId};
use petrace_toolbox::capacities;

use super::Failure;
use super::heap::{self, Heap};
pub use arc::Gathered;
pub use iteration::Values;
pub use pattern::Pattern;
pub use rule::{Rule, Step};
pub use term::Code;
pub use touch::{Role, Touches};

type Compiled<T> = Result<T, Failure>;

pub struct Program<'a> {
    pub net: &'a ColouredNet,
    pub rules: IndexVec<TransitionId, Rule>,
    pub functions: IndexVec<FunctionId, Function>,
    pub propositions: IndexVec<PropositionId, Proposition>,
    /// Only those that might be exceeded.
    pub capacities: IndexVec<PlaceId, Option<Tokens>>,
    /// The transitions whose bindings depend on each place.
    pub readers: IndexVec<PlaceId, Vec<TransitionId>>,
    /// Of any term outside the functions.
    pub most_locals: usize,
}

pub struct Function {
    pub locals: usize,
    pub body: Code,
}

pub struct Proposition {
    pub term: Code,
    pub reads: Vec<PlaceId>,
    pub can_err: bool,
}

pub struct Compiler<'a> {
    net: &'a ColouredNet,
    heap: &'a mut Heap,
    /// How many locals the terms so far use.
    locals: usize,
}

/// The program, and the heap that holds its constants.
pub fn compile(net: &ColouredNet) -> Compiled<(Program<'_>, Heap)> {
    net.classes.iter().try_for_each(|class| heap::scalar(*class.colours().start()).map(drop))?;
    let mut heap = Heap::default();
    let mut compiler = Compiler::new(net, &mut heap);
    let mut functions = IndexVec::new();
    for function in net.data.iter().flat_map(|data| &data.functions) {
        let body = compiler.block(&function.body)?;
        functions.push(Function { locals: std::mem::take(&mut compiler.locals), body });
    }
    let mut propositions = IndexVec::new();
    for (_, proposition) in net.propositions() {
        let (reads, can_err) = (proposition.term.places_read(), proposition.term.can_err());
        propositions.push(Proposition { term: compiler.term(&proposition.term)?, reads, can_err });
    }
    let capacities = capacities::exceedable(net);
    let mut rules = IndexVec::new();
    let mut readers = index_vec![Vec::new(); net.places.len()];
    for (id, transition) in net.transitions.iter_enumerated() {
        let rule = compiler.rule(transition, &capacities)?;
        rule.reads.iter().for_each(|&place| readers[place].push(id));
        rules.push(rule);
    }
    let most_locals = compiler.locals;
    Ok((Program { net, rules, functions, propositions, capacities, readers, most_locals }, heap))
}

impl<'a> Compiler<'a> {
    pub fn new(net: &'a ColouredNet, heap: &'a mut Heap) -> Self {
        Self { net, heap, locals: 0 }
    }
}
