//! Formulas and arithmetic, by precedence climbing. They share one grammar, since a bracket may open either.

use petrace_model::Quantifier;

use super::dialect::Dialect;
use super::scanner::Scanner;
use super::tokens::{Infix, Precedence, Token};
use super::vocabulary::Complaint;
use crate::properties::formula::Formula;
use crate::properties::linear::{Comparison, Linear, TOO_LARGE, TOO_LARGE_HELP};
use crate::{Diagnostic, MAX_DEPTH, Result, Span};

#[derive(Clone)]
pub struct Expression {
    pub meaning: Meaning,
    pub span: Span,
    /// The nodes in it, about.
    pub size: usize,
    /// At least the depth of the formula that it becomes.
    height: usize,
    pub shape: Shape,
}

#[derive(Clone)]
pub enum Meaning {
    Number(Linear),
    Formula(Formula),
}

/// What is needed to tell whether other tools would read an expression differently.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Plain,
    Bracketed,
    /// It opens the formula with a path quantifier and no bracket; the temporal operators end here.
    OpenQuantifier(usize),
}

impl Expression {
    pub fn atom(meaning: Meaning, span: Span, size: usize) -> Self {
        Self { meaning, span, size, height: 1, shape: Shape::Plain }
    }

    pub fn written_as(self, span: Span, shape: Shape) -> Self {
        Self { span, shape, ..self }
    }
}

pub struct Parser<'p, 's, 'v, 'm> {
    pub scanner: &'p mut Scanner<'s, 'v, 'm>,
    /// Whether nothing but opening brackets has been read so far.
    pub at_opening: bool,
    depth: usize,
}

impl<'p, 's, 'v, 'm> Parser<'p, 's, 'v, 'm> {
    pub fn new(scanner: &'p mut Scanner<'s, 'v, 'm>) -> Self {
        Self { scanner, at_opening: true, depth: 0 }
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub fn expression(&mut self, loosest: Precedence) -> Result<Expression> {
        let start = self.scanner.start();
        self.depth = self.limit_depth(self.depth + 1, &(start..start + 1))?;
        let mut left = self.operand()?;
        let dialect = self.scanner.dialect;
        while let Some((operator, span)) = self.infix()?
            && let (precedence, of_operands) = operator.precedence(dialect)
            && precedence >= loosest
        {
            self.scanner.position = span.end;
            let mut right = self.expression(of_operands)?;
            let mut between = Vec::new();
            // A long conjunction or disjunction stays flat.
            while matches!(operator, Infix::And | Infix::Or) && self.scanner.eat(&Token::Infix(operator))? {
                between.push(std::mem::replace(&mut right, self.expression(of_operands)?));
            }
            left = self.combine(operator, left, between, right)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    /// The operator that comes next, if one does.
    pub fn infix(&mut self) -> Result<Option<(Infix, Span)>> {
        let (token, span) = self.scanner.peek()?;
        let operator = match (token, self.scanner.text(span.clone())) {
            (Token::Infix(operator), _) => operator,
            // The two below could also open the next statement.
            _ if self.scanner.at_new_line() => return Ok(None),
            (_, "<>") => Infix::Compare(Comparison::Unequal),
            (_, "R") => Infix::Release,
            _ => return Ok(None),
        };
        Ok(Some((operator, span)))
    }

    /// Applies a run of prefix operators to what follows. The first was just read, at `span`.
    pub fn prefixed(&mut self, first: &str, span: Span, opens: bool) -> Result<Expression> {
        let mut operators = first.to_owned();
        let (mut last, mut temporal_end) = (span.clone(), span.end);
        let covers_all =
            |scanner: &Scanner, last: &Span| scanner.dialect.covers_all(scanner.text(last.clone()));
        while !covers_all(self.scanner, &last)
            && let (Token::Prefix(more), at) = self.scanner.peek()?
        {
            operators.push_str(more);
            temporal_end = if more == "!" { temporal_end } else { at.end };
            self.scanner.position = at.end;
            last = at;
        }
        // With a place called F, `F - p > 0` would make sense, but not the user's.
        if let (Token::Infix(Infix::Minus), at) = self.scanner.peek()?
            && self.scanner.vocabulary.is_place(self.scanner.text(last.clone()))
        {
            return Err(self.scanner.unexpected(at, "a formula", ""));
        }
        let reach = if covers_all(self.scanner, &last) { Precedence::Iff } else { Precedence::Comparison };
        let operand = self.expression(reach)?;
        let bracketed = operand.shape == Shape::Bracketed && last.end == temporal_end;
        let is_open = opens
            && self.scanner.dialect.is_open_to_doubt()
            && operators.starts_with(['A', 'E'])
            && !bracketed;
        let shape = if is_open { Shape::OpenQuantifier(temporal_end) } else { Shape::Plain };

        let (span, size) = (span.start..operand.span.end, operand.size + operators.len());
        let height = self.limit_depth(operand.height + operators.len(), &span)?;
        let formula =
            operators.chars().rev().fold(self.formula(operand)?, |inner, operator| match operator {
                'A' => Formula::Paths(Quantifier::All, inner.into()),
                'E' => Formula::Paths(Quantifier::Exists, inner.into()),
                'X' => Formula::Next(inner.into()),
                'F' => Formula::Finally(inner.into()),
                'G' => Formula::Globally(inner.into()),
                _ => !inner,
            });
        Ok(Expression { meaning: Meaning::Formula(formula), span, size, height, shape })
    }

    /// Only a conjunction or disjunction has operands `between` its first and its last.
    fn combine(
        &mut self,
        operator: Infix,
        left: Expression,
        between: Vec<Expression>,
        right: Expression,
    ) -> Result<Expression> {
        let span = left.span.start..right.span.end;
        let later = || between.iter().chain([&right]);
        if operator.precedence(Dialect::Own).0 < Precedence::Until {
            later().try_for_each(|operand| self.refuse_unclear_scope(&left, operand))?;
        }
        let shape = if left.shape == Shape::Bracketed { Shape::Plain } else { left.shape };
        let tallest = later().map(|operand| operand.height).fold(left.height, usize::max);
        let height = self.limit_depth(tallest + operator.levels(), &span)?;
        let mut size = 1 + left.size + later().map(|operand| operand.size).sum::<usize>();
        if matches!(operator, Infix::Iff | Infix::Xor) {
            self.scanner.vocabulary.spend(size).map_err(|complaint| self.complain(&span, complaint))?;
            size *= 2;
        }

        let formula = match operator {
            Infix::Plus | Infix::Minus | Infix::Times => {
                let number = self.arithmetic(operator, self.number(left)?, self.number(right)?, &span)?;
                return Ok(Expression { height, ..Expression::atom(Meaning::Number(number), span, size) });
            }
            Infix::Compare(comparison) => {
                let condition = self.number(left)?.compare(comparison, self.number(right)?);
                Formula::State(condition.ok_or_else(|| self.too_large(&span))?)
            }
            Infix::And | Infix::Or => {
                let operands = [left].into_iter().chain(between).chain([right]);
                let operands = operands.map(|operand| self.formula(operand)).collect::<Result<_>>()?;
                if operator == Infix::And { Formula::all(operands) } else { Formula::any(operands) }
            }
            Infix::Implies => Formula::any(vec![!self.formula(left)?, self.formula(right)?]),
            Infix::Iff => self.formula(left)?.iff(self.formula(right)?),
            Infix::Xor => !self.formula(left)?.iff(self.formula(right)?),
            Infix::Until => Formula::Until(self.formula(left)?.into(), self.formula(right)?.into()),
            Infix::Release => Formula::Release(self.formula(left)?.into(), self.formula(right)?.into()),
        };
        Ok(Expression { meaning: Meaning::Formula(formula), span, size, height, shape })
    }

    /// An atom that has `inner` within it.
    pub fn around(&self, inner: Expression, meaning: Meaning, span: &Span) -> Result<Expression> {
        let height = self.limit_depth(inner.height + 4, span)?;
        Ok(Expression { meaning, size: inner.size + 1, height, ..inner })
    }

    fn arithmetic(&self, operator: Infix, left: Linear, right: Linear, span: &Span) -> Result<Linear> {
        let result = match (operator, left.as_constant(), right.as_constant()) {
            (Infix::Plus, ..) => left.plus(right),
            (Infix::Minus, ..) => left.minus(right),
            (_, Some(factor), _) => right.times(factor),
            (_, _, Some(factor)) => left.times(factor),
            _ => {
                let help = "only linear arithmetic is supported: one factor must be a constant";
                return Err(self.scanner.error(span.clone(), "this multiplies two token counts", help));
            }
        };
        result.ok_or_else(|| self.too_large(span))
    }

    /// In `AG a or b`, some tools' quantifier covers `b`, and others' does not.
    fn refuse_unclear_scope(&self, left: &Expression, right: &Expression) -> Result<()> {
        let (Shape::OpenQuantifier(end), Meaning::Formula(Formula::State(_))) = (left.shape, &right.meaning)
        else {
            return Ok(());
        };
        let text = |span| self.scanner.text(span);
        let narrow = format!("({}){}", text(left.span.clone()), text(left.span.end..right.span.end));
        let wide = format!("{} ({})", text(left.span.start..end), text(end..right.span.end).trim_start());
        Err(self.scanner.error(
            left.span.start..right.span.end,
            "tools disagree on how far this path quantifier reaches",
            format!("write either `{wide}` or `{narrow}`"),
        ))
    }

    pub fn formula(&self, expression: Expression) -> Result<Formula> {
        match expression.meaning {
            Meaning::Formula(formula) => Ok(formula),
            Meaning::Number(_) => {
                let help = format!(
                    "compare this number, as in `{} >= 1`",
                    self.scanner.text(expression.span.clone())
                );
                Err(self.scanner.unexpected(expression.span, "a condition", &help))
            }
        }
    }

    pub fn number(&self, expression: Expression) -> Result<Linear> {
        match expression.meaning {
            Meaning::Number(number) => Ok(number),
            Meaning::Formula(_) => {
                let help = "this is a condition: join conditions with `and` or `or`, and count only places";
                Err(self.scanner.unexpected(expression.span, "a number", help))
            }
        }
    }

    fn limit_depth(&self, depth: usize, span: &Span) -> Result<usize> {
        if depth > MAX_DEPTH {
            let message = format!("this formula nests more than {MAX_DEPTH} deep");
            return Err(self.scanner.error(span.clone(), message, "flatten it, or split it into several"));
        }
        Ok(depth)
    }

    pub fn too_large(&self, span: &Span) -> Diagnostic {
        self.scanner.error(span.clone(), TOO_LARGE, TOO_LARGE_HELP)
    }

    pub fn complain(&self, span: &Span, (message, help): Complaint) -> Diagnostic {
        self.scanner.error(span.clone(), message, help)
    }
}
