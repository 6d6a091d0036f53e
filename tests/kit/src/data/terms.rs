//! Random well-typed terms, which between them use every operator.

use fastrand::Rng;
use petrace_model::{
    Aggregate, Binder, ClassId, ColouredNet, Comparison, CompositeId, Domain, Iteration, LocalId, Operator,
    PlaceId, Position, Sort, Term,
};

use super::sorts::{Sorts, colours};
use super::{Liberties, one_of};

pub(super) struct Terms<'a> {
    pub rng: &'a mut Rng,
    pub net: &'a ColouredNet,
    pub sorts: Sorts,
    pub liberties: Liberties,
    /// The variables and locals that have a value.
    pub scope: Vec<(Term, Sort)>,
    pub locals: Vec<Sort>,
    pub reads_places: bool,
}

pub(super) fn apply<const N: usize>(operator: Operator, operands: [Term; N]) -> Term {
    Term::apply(operator, operands.into(), Position(0))
}

impl<'a> Terms<'a> {
    pub fn new(rng: &'a mut Rng, net: &'a ColouredNet, sorts: Sorts, liberties: Liberties) -> Self {
        Self { rng, net, sorts, liberties, scope: Vec::new(), locals: Vec::new(), reads_places: false }
    }

    pub fn constant(&mut self, sort: &Sort) -> Term {
        Term::Constant(one_of(self.rng, &colours(self.net, sort)))
    }

    pub fn named(&mut self, sort: &Sort) -> Option<Term> {
        let fitting: Vec<_> = self.scope.iter().filter(|each| each.1 == *sort).collect();
        self.rng.choice(fitting).map(|each| each.0.clone())
    }

    /// A term that has a colour of the sort, unless it errs.
    pub fn of(&mut self, sort: &Sort, depth: usize) -> Term {
        if let Sort::Product(components) = sort {
            return Term::Tuple(components.iter().map(|each| self.of(each, depth)).collect());
        }
        if depth == 0 || *sort == Sort::DOT || self.rng.u8(..5) < 2 {
            return self.named(sort).filter(|_| self.rng.u8(..10) > 0).unwrap_or_else(|| self.constant(sort));
        }
        let depth = depth - 1;
        let called = if self.rng.u8(..4) == 0 { self.call(sort, depth) } else { None };
        called.unwrap_or_else(|| match *sort {
            _ if self.rng.u8(..8) == 0 => {
                Term::If([self.truth(depth), self.of(sort, depth), self.of(sort, depth)].into())
            }
            Sort::Class(ClassId::BOOLEAN) => self.truth(depth),
            Sort::Class(class) => self.scalar(class, depth),
            Sort::Composite(composite) => self.composite(composite, depth),
            Sort::Product(_) => unreachable!("it is taken apart above"),
        })
    }

    fn call(&mut self, result: &Sort, depth: usize) -> Option<Term> {
        let functions = self.net.data.as_ref()?.functions.iter_enumerated();
        let (id, function) =
            self.rng.choice(functions.filter(|each| each.1.result == *result).collect::<Vec<_>>())?;
        let arguments = function.locals.iter().take(function.parameters).map(|sort| self.of(sort, depth));
        Some(Term::apply(Operator::Call(id), arguments.collect(), Position(0)))
    }

    fn scalar(&mut self, class: ClassId, depth: usize) -> Term {
        match self.rng.u8(..if self.liberties.errors { 6 } else { 3 }) {
            0 | 1 => Term::Successor(class, self.of(&Sort::Class(class), depth).into()),
            2 => Term::Predecessor(class, self.of(&Sort::Class(class), depth).into()),
            3 if class == self.sorts.ring => {
                apply(Operator::Wrap(self.net.classes[class].size() as i64), [self.integer(depth + 1)])
            }
            _ => apply(Operator::Within(class), [self.integer(depth + 1)]),
        }
    }

    fn number(&mut self, depth: usize) -> Term {
        self.of(&Sort::Class(self.sorts.number), depth)
    }

    fn index(&mut self, depth: usize) -> Term {
        self.of(&Sort::Class(self.sorts.ring), depth)
    }

    fn composite(&mut self, id: CompositeId, depth: usize) -> Term {
        use Operator::*;
        let (Sorts { structure, vector, list, narrow, .. }, sort) = (self.sorts, &Sort::Composite(id));
        let (whole, errors) = (self.of(sort, depth), self.liberties.errors);
        let single = |terms: &mut Self| apply(Build(id), [terms.number(depth)]);
        match self.rng.u8(..8) {
            0 if id == structure && errors => apply(Build(id), [self.number(depth), self.truth(depth)]),
            1..4 if id == structure => apply(ReplaceField(id, 0), [whole, self.number(depth)]),
            _ if id == structure => apply(ReplaceField(id, 1), [whole, self.truth(depth)]),
            _ if !errors && (id == vector || id == list) => self.constant(sort),
            _ if id == vector => {
                apply(Replace(id), [whole, self.index(depth), self.of(&Sort::Class(narrow), depth)])
            }
            0 if id == list => apply(Prefix(id), [whole]),
            1 if id == list => apply(Suffix(id), [whole]),
            2 if id == list => apply(Slice(id), [whole, self.index(0), self.index(0)]),
            3 if id == list => apply(Replace(id), [whole, self.index(0), self.number(depth)]),
            _ if id == list => apply(Concatenate(id), [whole, single(self)]),
            0..4 if errors => apply(Union(id), [whole, single(self)]),
            4 if errors => apply(Build(id), [self.number(depth), self.number(depth)]),
            draw => apply(
                if draw % 2 == 0 { Intersection(id) } else { Difference(id) },
                [whole, self.of(sort, 0)],
            ),
        }
    }

    /// A small integer, of no class in particular.
    pub fn integer(&mut self, depth: usize) -> Term {
        use Operator::*;
        let Sorts { structure, vector, list, set, .. } = self.sorts;
        let Liberties { errors, composites, .. } = self.liberties;
        if self.reads_places && self.rng.bool() {
            return self.reading(depth);
        }
        let Some(depth) = depth.checked_sub(1) else {
            let class = one_of(self.rng, &[self.sorts.ring, self.sorts.number, self.sorts.narrow]);
            return self.of(&Sort::Class(class), 0);
        };
        let whole = |terms: &mut Self, id| terms.of(&Sort::Composite(id), depth);
        match self.rng.u8(..12) {
            0..4 if errors => {
                let operator = one_of(self.rng, &[Add, Add, Subtract, Subtract, Multiply, Divide, Remainder]);
                apply(operator, [self.integer(depth), self.integer(0)])
            }
            4 if composites => apply(Field(structure, 0), [whole(self, structure)]),
            5 if composites => {
                let id = one_of(self.rng, &[list, set]);
                apply(Size(id), [whole(self, id)])
            }
            6 if composites && errors => {
                let id = one_of(self.rng, &[vector, vector, list]);
                apply(Element(id), [whole(self, id), self.index(0)])
            }
            7 if composites && errors => {
                apply(one_of(self.rng, &[First(list), Last(list)]), [whole(self, list)])
            }
            8 => {
                use Aggregate::*;
                let aggregate =
                    if errors { one_of(self.rng, &[Count, Sum, Product, Least, Greatest]) } else { Count };
                self.iteration(aggregate, depth)
            }
            _ => self.integer(0),
        }
    }

    fn any_place(&mut self) -> PlaceId {
        PlaceId::new(self.rng.usize(..self.net.places.len()))
    }

    fn reading(&mut self, depth: usize) -> Term {
        let (place, net) = (self.any_place(), self.net);
        match self.rng.u8(..4) {
            0 => apply(Operator::Tokens(place), []),
            1 => apply(Operator::Colours(place), []),
            _ => apply(
                Operator::Multiplicity(place),
                [self.of(&net.places[place].sort, depth.saturating_sub(1))],
            ),
        }
    }

    pub fn truth(&mut self, depth: usize) -> Term {
        use Comparison::*;
        let Sorts { structure, list, set, .. } = self.sorts;
        let (composites, inner) = (self.liberties.composites, depth.saturating_sub(1));
        let whole = |terms: &mut Self, id| terms.of(&Sort::Composite(id), inner);
        match self.rng.u8(..if depth == 0 { 6 } else { 16 }) {
            6 => Term::Not(self.truth(inner).into()),
            7 => Term::And(vec![self.truth(inner), self.truth(inner)]),
            8 | 9 => Term::Or(vec![self.truth(inner), self.truth(inner)]),
            10 => self.iteration(Aggregate::All, inner),
            11 => self.iteration(Aggregate::Any, inner),
            12 if composites => apply(Operator::Field(structure, 1), [whole(self, structure)]),
            13 if composites => {
                let id = one_of(self.rng, &[list, set]);
                apply(Operator::Member(id), [self.integer(0), whole(self, id)])
            }
            14 if composites => {
                let operator = one_of(self.rng, &[Operator::Subset(set), Operator::Equal(set)]);
                apply(operator, [whole(self, set), whole(self, set)])
            }
            _ => {
                let comparison = one_of(
                    self.rng,
                    &[Equal, NotEqual, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual],
                );
                let left = self.integer(depth);
                let right = if self.rng.bool() { self.integer(0) } else { Term::scalar(self.rng.i64(0..=1)) };
                Term::compare(comparison, left, right)
            }
        }
    }

    /// With the sort of its values.
    pub fn domain(&mut self) -> (Domain, Sort) {
        let Sorts { ring, number, list, set, .. } = self.sorts;
        match self.rng.u8(..4) {
            0 if self.liberties.errors => {
                (Domain::Range(number, [self.number(0), self.integer(1)], Position(0)), Sort::Class(number))
            }
            1 if self.liberties.composites => {
                let id = one_of(self.rng, &[list, set]);
                (Domain::Elements(id, self.of(&Sort::Composite(id), 1)), Sort::Class(number))
            }
            _ => (Domain::Class(ring), Sort::Class(ring)),
        }
    }

    /// A new local, which is in scope from now on.
    pub fn local(&mut self, sort: Sort) -> LocalId {
        let local = LocalId::new(self.locals.len());
        self.locals.push(sort.clone());
        self.scope.push((Term::Local(local), sort));
        local
    }

    fn iteration(&mut self, aggregate: Aggregate, depth: usize) -> Term {
        let (outer, net) = (self.scope.len(), self.net);
        let binder = if self.reads_places && self.rng.u8(..4) > 0 {
            let place = self.any_place();
            let local = self.local(net.places[place].sort.clone());
            if let Sort::Product(components) = &net.places[place].sort {
                let component = |at| apply(Operator::Component(place, at), [Term::Local(local)]);
                self.scope.extend((0..).map(component).zip(components.iter().cloned()));
            }
            Binder { local, domain: Domain::Tokens(place) }
        } else {
            let (domain, sort) = self.domain();
            Binder { local: self.local(sort), domain }
        };
        let filter = if self.rng.bool() { self.truth(depth) } else { Term::TRUE };
        let is_logical = matches!(aggregate, Aggregate::All | Aggregate::Any);
        let body = if is_logical { self.truth(depth) } else { self.integer(depth) };
        self.scope.truncate(outer);
        Term::Iterate(
            Iteration { aggregate, binders: vec![binder], filter, body, position: Position(0) }.into(),
        )
    }
}
