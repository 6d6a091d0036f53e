//! Functions and iterators.

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::{ClassId, ColouredNet, CompositeId, LocalId, PlaceId, Position, Sort, Term, Value};

/// Its value depends on its arguments alone. Never to return is a run-time error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// How many of the locals, from the first on, are parameters.
    pub parameters: usize,
    /// Those of its loops and iterators too. Each is assigned before it is read.
    pub locals: IndexVec<LocalId, Sort>,
    pub result: Sort,
    /// To run off its end is a run-time error.
    pub body: Vec<Statement>,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Statement {
    /// `v[i] := x` is `v := Replace(v, i, x)`.
    Assign(LocalId, Term),
    /// Runs the first branch whose condition holds, if any.
    Choose(Vec<(Term, Vec<Statement>)>),
    While(Term, Vec<Statement>, Position),
    /// The domain is evaluated once, and run through in its order.
    For(Binder, Vec<Statement>),
    Return(Term),
    Assert(Term, Position),
}

/// A local that runs through a domain. Outside functions, a local is bound by the iterator around it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Binder {
    pub local: LocalId,
    pub domain: Domain,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Domain {
    /// All its colours, ascending.
    Class(ClassId),
    /// From one bound up to the other. Unless that is empty, it errs if either lies outside the class.
    Range(ClassId, [Term; 2], Position),
    /// The elements of a list or a set, in the order of its tuple.
    Elements(CompositeId, Term),
    /// Each colour that the place holds, once.
    Tokens(PlaceId),
}

/// Combines the values of `body`, over all values of the binders that satisfy `filter`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Iteration {
    pub aggregate: Aggregate,
    /// A domain may use the locals before it.
    pub binders: Vec<Binder>,
    pub filter: Term,
    pub body: Term,
    pub position: Position,
}

/// A round that settles `All` or `Any` does so whether or not another round errs, so that their order does not
/// matter. Otherwise the iteration errs if any round does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Aggregate {
    All,
    Any,
    /// The number of rounds. The body is not evaluated.
    Count,
    Sum,
    Product,
    /// It errs if there is no round, as does `Greatest`.
    Least,
    Greatest,
}

impl Domain {
    pub fn terms(&self) -> &[Term] {
        match self {
            Self::Class(_) | Self::Tokens(_) => &[],
            Self::Range(_, bounds, _) => bounds,
            Self::Elements(_, container) => std::slice::from_ref(container),
        }
    }

    pub fn terms_mut(&mut self) -> &mut [Term] {
        match self {
            Self::Class(_) | Self::Tokens(_) => &mut [],
            Self::Range(_, bounds, _) => bounds,
            Self::Elements(_, container) => std::slice::from_mut(container),
        }
    }

    pub fn place(&self) -> Option<PlaceId> {
        if let Self::Tokens(place) = self { Some(*place) } else { None }
    }

    /// Whether it may err although its terms have values.
    pub(super) fn can_err(&self, net: &ColouredNet) -> bool {
        let Self::Range(class, bounds, _) = self else { return false };
        let inside = |bound: &Term| matches!(bound, Term::Constant(Value::Scalar(at)) if net.classes[*class].colours().contains(at));
        !bounds.iter().all(inside)
    }
}

impl Iteration {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.binders.iter().flat_map(|binder| binder.domain.terms()).chain([&self.filter, &self.body])
    }

    pub fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let domains = self.binders.iter_mut().flat_map(|binder| binder.domain.terms_mut());
        domains.chain([&mut self.filter, &mut self.body])
    }

    pub(super) fn errs_by_itself(&self) -> bool {
        !matches!(self.aggregate, Aggregate::All | Aggregate::Any | Aggregate::Count)
            || self.binders.iter().any(|binder| matches!(binder.domain, Domain::Range(..)))
    }
}
