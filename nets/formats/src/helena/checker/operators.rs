//! Prefix and infix operators, on numbers, truths, lists and sets.

use itertools::Itertools;
use petrace_model::{Comparison, CompositeId, Layout, Operator, Sort, Term};

use super::expressions::Hint;
use super::terms::{Typed, junction};
use super::types::Kind;
use super::{Checked, Checker, Failure};
use crate::Span;
use crate::helena::syntax::{Expression, Form};

type Operands<'a, 's> = [&'a Expression<'s>; 2];

impl<'s> Checker<'s> {
    pub(super) fn unary(
        &mut self,
        operator: &str,
        operand: &Expression<'s>,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        if operator == "not" {
            let truth = self.truth(operand)?;
            return Ok(Typed::truth(self.negated(truth)));
        }
        let value = self.expression(operand, hint)?;
        let family = self.families[self.discrete(&value.sort, &operand.span)?];
        let wraps = family.kind == Kind::Enumeration || family.kind != Kind::Range && value.is_exact;
        let (operator, operands) = match operator {
            "succ" | "pred" if wraps => {
                let step = if operator == "succ" { Term::Successor } else { Term::Predecessor };
                return Ok(Typed::exact(
                    self.folded(step(family.root, value.term.into())),
                    Sort::Class(family.root),
                ));
            }
            "succ" => (Operator::Add, vec![value.term, Term::scalar(1)]),
            "pred" => (Operator::Subtract, vec![value.term, Term::scalar(1)]),
            "+" => return self.check_numeric(&value.sort, &operand.span).map(|()| value),
            _ => (Operator::Subtract, vec![Term::scalar(0), value.term]),
        };
        self.arithmetic(operator, operands, value.sort, span)
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        operands: Vec<Term>,
        sort: Sort,
        span: &Span,
    ) -> Checked<Typed> {
        let term = self.apply(operator, operands, span);
        self.normalised(term, sort, span)
    }

    /// The result of arithmetic, wrapped round if its type is modular.
    pub(super) fn normalised(&mut self, term: Term, sort: Sort, span: &Span) -> Checked<Typed> {
        self.check_numeric(&sort, span)?;
        Ok(match self.family(&sort) {
            Some(family) if let Kind::Modular(modulus) = family.kind => {
                Typed::exact(self.apply(Operator::Wrap(modulus), vec![term], span), Sort::Class(family.root))
            }
            _ => Typed::loose(term, sort),
        })
    }

    pub(super) fn binary(
        &mut self,
        symbol: &str,
        operands: Operands<'_, 's>,
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        if symbol == "in" {
            return self.membership(operands, span);
        }
        let known = [self.inferred(operands[0])?, self.inferred(operands[1])?];
        let operator = match symbol {
            "&" => {
                let Some(list) = self.container_among(&known, hint, false) else {
                    let found = known[0].as_ref().map(|each| &each.sort).or(hint).filter(|_| hint.is_some());
                    return Err(
                        found.map_or(Failure::Ambiguous, |found| self.mismatch(span, "a list", found))
                    );
                };
                return self.combined(Operator::Concatenate, list, operands.into_iter().zip(known), span);
            }
            "-" if let Some(set) = self.container_among(&known, hint, true) => {
                return self.combined(Operator::Difference, set, operands.into_iter().zip(known), span);
            }
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            "%" => Operator::Remainder,
            _ => return self.comparison(symbol, operands, known, span),
        };
        let [left, right] = self.pair(operands, known, hint)?;
        self.arithmetic(operator, vec![left.term, right.term], left.sort, span)
    }

    fn comparison(
        &mut self,
        symbol: &str,
        operands: Operands<'_, 's>,
        mut known: [Option<Typed>; 2],
        span: &Span,
    ) -> Checked<Typed> {
        if known.iter().all(Option::is_none) {
            known[0] = Some(self.guessed(operands[0])?);
        }
        let [Typed { term: left, sort, .. }, Typed { term: right, .. }] = self.pair(operands, known, None)?;
        let comparison = match symbol {
            "=" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            "<" => Comparison::Less,
            "<=" => Comparison::LessOrEqual,
            ">" => Comparison::Greater,
            _ => Comparison::GreaterOrEqual,
        };
        Ok(Typed::truth(match (self.layout(&sort), symbol) {
            (None, _) => self.compare(comparison, left, right),
            (_, "=") => self.equal(&sort, left, right, span),
            (_, "!=") => {
                let equal = self.equal(&sort, left, right, span);
                self.negated(equal)
            }
            (Some((set, Layout::Set { .. })), _) => {
                let sides = if symbol.starts_with('<') { vec![left, right] } else { vec![right, left] };
                let mut parts = Vec::new();
                if !symbol.ends_with('=') {
                    let copies = sides.iter().map(|side| self.copy(side, span)).try_collect()?;
                    let equal = self.apply(Operator::Equal(set), copies, span);
                    parts.push(self.negated(equal));
                }
                parts.push(self.apply(Operator::Subset(set), sides, span));
                junction(parts, true)
            }
            _ => return Err(self.mismatch(span, "values that have an order", &sort)),
        }))
    }

    fn membership(&mut self, [element, container]: Operands<'_, 's>, span: &Span) -> Checked<Typed> {
        // Written out, the container needs no declared type.
        if let Form::Aggregate("|", members) = &*container.form {
            let tests =
                members.iter().map(|member| Ok(self.binary("=", [element, member], None, span)?.term));
            return Ok(Typed::truth(junction(tests.collect::<Checked<Vec<_>>>()?, false)));
        }
        let whole = self.guessed(container)?;
        let (id, sort) = self.container(&whole.sort, &container.span)?;
        let element = self.like(element, &sort)?.term;
        Ok(Typed::truth(self.apply(Operator::Member(id), vec![element, whole.term], span)))
    }

    pub(super) fn junction(
        &mut self,
        word: &str,
        operands: &[Expression<'s>],
        hint: Hint,
        span: &Span,
    ) -> Checked<Typed> {
        let known: Vec<_> = operands.iter().map(|operand| self.inferred(operand)).try_collect()?;
        if let Some(set) = self.container_among(&known, hint, true) {
            self.reach(operands.len(), span)?;
            let operator = if word == "or" { Operator::Union } else { Operator::Intersection };
            return self.combined(operator, set, operands.iter().zip(known), span);
        } else if hint.is_none() && known.iter().any(Option::is_none) {
            return Err(Failure::Ambiguous);
        }
        let truths = operands.iter().zip(known).map(|(operand, known)| match known {
            Some(known) => self.stored(known, &Sort::BOOLEAN, &operand.span),
            None => self.truth(operand),
        });
        Ok(Typed::truth(junction(truths.collect::<Checked<Vec<_>>>()?, word == "and")))
    }

    /// The set or the list that an operator works on. An element is declared before its container.
    fn container_among(&self, known: &[Option<Typed>], hint: Hint, is_set: bool) -> Option<CompositeId> {
        let layouts =
            known.iter().flatten().map(|each| &each.sort).chain(hint).filter_map(|sort| self.layout(sort));
        let fits = |layout: &Layout| layout.is_container() && matches!(layout, Layout::Set { .. }) == is_set;
        layouts.filter(|each| fits(&each.1)).map(|each| each.0).max()
    }

    /// Each operand is such a container, or one element for it.
    fn combined<'a>(
        &mut self,
        operator: fn(CompositeId) -> Operator,
        id: CompositeId,
        operands: impl Iterator<Item = (&'a Expression<'s>, Option<Typed>)>,
        span: &Span,
    ) -> Checked<Typed>
    where
        's: 'a,
    {
        let sort = Sort::Composite(id);
        let (_, element) = self.container(&sort, span)?;
        let mut result = None;
        for (operand, known) in operands {
            let value = match known {
                Some(known) => known,
                None => self.like(operand, &sort).or_else(|_| self.like(operand, &element))?,
            };
            let term = if value.sort == sort {
                value.term
            } else {
                let only = self.stored(value, &element, &operand.span)?;
                self.apply(Operator::Build(id), vec![only], &operand.span)
            };
            result = Some(match result {
                Some(so_far) => self.apply(operator(id), vec![so_far, term], span),
                None => term,
            });
        }
        Ok(Typed::exact(result.ok_or(Failure::Ambiguous)?, sort))
    }

    /// The list or set, and the sort of its elements.
    pub(super) fn container(&self, sort: &Sort, span: &Span) -> Checked<(CompositeId, Sort)> {
        match self.layout(sort) {
            Some((id, Layout::List { element, .. } | Layout::Set { element, .. })) => Ok((id, element)),
            _ => Err(self.mismatch(span, "a list or a set", sort)),
        }
    }
}
