//! Building terms: constants are folded, and ranges are checked where a value is stored.

use petrace_model::{ClassId, Comparison, Fault, Operator, Position, Sort, Term, Undefined, Value};

use super::{Checked, Checker, Failure};
use crate::Span;
use crate::helena::syntax::Expression;

/// How many nodes and scalars all terms may have, with each `let` and each `for` of an arc written out.
const LARGEST: usize = 1 << 24;
/// How many steps folding one call may take.
const FOLDING_STEPS: u64 = 1 << 12;

#[derive(Clone)]
pub struct Typed {
    pub term: Term,
    pub sort: Sort,
    /// Whether its value surely lies in its sort. That of `x + 1` may not.
    pub is_exact: bool,
}

impl Typed {
    pub fn exact(term: Term, sort: Sort) -> Self {
        Self { term, sort, is_exact: true }
    }

    pub fn loose(term: Term, sort: Sort) -> Self {
        Self { term, sort, is_exact: false }
    }

    pub fn truth(term: Term) -> Self {
        Self::exact(term, Sort::BOOLEAN)
    }
}

impl<'s> Checker<'s> {
    pub(super) fn grow(&mut self, nodes: usize, span: &Span) -> Checked<()> {
        let was_small = self.size <= LARGEST;
        self.size = self.size.saturating_add(nodes);
        match self.size {
            ..=LARGEST => Ok(()),
            _ if was_small => {
                let help = "each `for` on an arc, each `let` and each constant makes copies: use smaller ranges, or a function";
                Err(self.error(span, "the net grows too large when written out", help))
            }
            _ => Err(Failure::Consequence),
        }
    }

    pub(super) fn copy(&mut self, term: &Term, span: &Span) -> Checked<Term> {
        let mut nodes = 0;
        term.visit(&mut |each| nodes += if let Term::Constant(value) = each { value.weight() } else { 1 });
        self.grow(nodes, span).map(|()| term.clone())
    }

    /// What errs stays as it is, to err if it is ever evaluated.
    pub(super) fn folded(&mut self, term: Term) -> Term {
        let is_constant = |term: &Term| matches!(term, Term::Constant(_));
        let is_closed = match &term {
            Term::Apply(applied) => {
                applied.operands.iter().all(is_constant)
                    && (self.pending.is_empty() || !matches!(applied.operator, Operator::Call(_)))
            }
            Term::Compare(_, left, right) => is_constant(left) && is_constant(right),
            Term::Not(inner) | Term::Successor(_, inner) | Term::Predecessor(_, inner) => is_constant(inner),
            _ => false,
        };
        match &term {
            Term::Apply(applied) if is_closed && !matches!(applied.operator, Operator::Call(_)) => {
                self.net.evaluate(&term, &[] as &[Value]).map_or(term, Term::Constant)
            }
            _ if is_closed => {
                let mut steps = FOLDING_STEPS;
                let value = self.net.evaluate_within(&term, &[] as &[Value], &[], &mut steps);
                self.size += (FOLDING_STEPS - steps) as usize / 16;
                value.map_or(term, Term::Constant)
            }
            _ => term,
        }
    }

    pub(super) fn apply(&mut self, operator: Operator, operands: Vec<Term>, span: &Span) -> Term {
        self.folded(Term::apply(operator, operands, Position(span.start)))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: Term, right: Term) -> Term {
        self.folded(Term::compare(comparison, left, right))
    }

    pub(super) fn negated(&mut self, term: Term) -> Term {
        self.folded(Term::Not(term.into()))
    }

    pub(super) fn equal(&mut self, sort: &Sort, left: Term, right: Term, span: &Span) -> Term {
        match sort {
            Sort::Composite(id) => self.apply(Operator::Equal(*id), vec![left, right], span),
            _ => self.compare(Comparison::Equal, left, right),
        }
    }

    /// The term, checked to lie in the class unless it surely does.
    pub(super) fn within(&mut self, value: Typed, class: ClassId, span: &Span) -> Term {
        let colours = self.net.classes[class].colours();
        let is_inside = value.is_exact
            && matches!(value.sort, Sort::Class(own)
                if <[i64; 2]>::from(self.net.classes[own].colours().into_inner()).iter().all(|end| colours.contains(end)));
        if is_inside { value.term } else { self.apply(Operator::Within(class), vec![value.term], span) }
    }

    /// For a value that is to be stored in something of this sort.
    pub(super) fn stored(&mut self, value: Typed, sort: &Sort, span: &Span) -> Checked<Term> {
        self.check_mixes(&value.sort, sort, span)?;
        Ok(if let Sort::Class(class) = sort { self.within(value, *class, span) } else { value.term })
    }

    /// The value of a term that must have one as the net is read.
    pub(super) fn settle(&mut self, term: &Term, span: &Span) -> Checked<Value> {
        let mut calls = false;
        term.visit(&mut |each| {
            calls |= matches!(each, Term::Apply(it) if matches!(it.operator, Operator::Call(_)))
        });
        let value = match calls && !self.pending.is_empty() {
            true => Err(Undefined::Unbound),
            false => self.net.evaluate_within(term, &[] as &[Value], &[], &mut self.steps),
        };
        value.map_err(|reason| self.undefined(reason, span))
    }

    pub(super) fn undefined(&self, reason: Undefined, span: &Span) -> Failure {
        match reason {
            _ if !self.names.broken.is_empty() => Failure::Consequence,
            Undefined::Fault(Fault { cause, position: Position(at) }) => {
                let message = crate::describe_cause(&self.net, &self.model.names, cause);
                let span = if at == span.start { span.clone() } else { at..at };
                self.error(
                    &span,
                    message,
                    "this is evaluated as the net is read: correct it, or the value that leads to it",
                )
            }
            Undefined::TooLong => {
                self.error(span, "evaluating this takes too many steps", "see that its functions return")
            }
            Undefined::Overflow(_) => self.error(span, "this is too large", crate::TOO_LARGE_HELP),
            Undefined::Unbound | Undefined::IllTyped => self.error(
                span,
                "this must be known as the net is read",
                "use only numbers, constants and parameters",
            ),
        }
    }

    pub(super) fn static_number(&mut self, expression: &Expression<'s>) -> Checked<i64> {
        let number = self.number(expression)?;
        self.static_scalar(&number, &expression.span)
    }

    pub(super) fn static_colour(&mut self, expression: &Expression<'s>, class: ClassId) -> Checked<i64> {
        let value = self.expression(expression, Some(&Sort::Class(class)))?;
        if !(self.is_numeric(&value.sort) && self.is_numeric(&Sort::Class(class))) {
            self.check_mixes(&value.sort, &Sort::Class(class), &expression.span)?;
        }
        let term = self.within(value, class, &expression.span);
        self.static_scalar(&term, &expression.span)
    }

    fn static_scalar(&mut self, term: &Term, span: &Span) -> Checked<i64> {
        self.settle(term, span)?.as_scalar().ok_or_else(|| self.undefined(Undefined::IllTyped, span))
    }
}

/// `and` if `neutral` is true, and `or` if not. What follows a constant that settles it is left out.
pub fn junction(operands: impl IntoIterator<Item = Term>, neutral: bool) -> Term {
    let mut kept = Vec::new();
    for operand in operands.into_iter().filter(|each| *each != Term::Constant(neutral.into())) {
        kept.push(operand);
        if matches!(kept.last(), Some(Term::Constant(_))) {
            break;
        }
    }
    match kept.len() {
        0 | 1 => kept.pop().unwrap_or(Term::Constant(neutral.into())),
        _ if neutral => Term::And(kept),
        _ => Term::Or(kept),
    }
}

pub fn conditional(condition: Term, then: Term, otherwise: Term) -> Term {
    match condition {
        Term::Constant(truth) if truth == Value::TRUE => then,
        Term::Constant(_) => otherwise,
        condition => Term::If([condition, then, otherwise].into()),
    }
}
