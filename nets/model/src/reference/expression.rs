//! Inscriptions, with the operators of Java.

use serde::{Deserialize, Serialize};

use super::token::LARGEST;
use super::{Fault, InstanceId, Shape, Token};
use crate::VariableId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expression {
    Constant(Token),
    Variable(VariableId),
    This,
    /// Unification takes it apart as well as it builds it.
    Compound(Shape, Vec<Expression>),
    /// It is never computed backwards.
    Apply(Operator, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    /// Of one operand or two, as is `Minus`.
    Plus,
    Minus,
    Times,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    /// The method `equals`.
    Equals,
    And,
    Xor,
    Or,
    /// Renew evaluates both operands of these two.
    LogicalAnd,
    LogicalOr,
    Not,
    Complement,
}

impl Expression {
    pub const BLACK: Self = Self::Constant(Token::Black);
    pub const TRUE: Self = Self::Constant(Token::Boolean(true));

    /// `None` if a variable has no value, or an operator is undefined.
    pub fn evaluate(&self, this: Option<InstanceId>, values: &[Token]) -> Result<Option<Token>, Fault> {
        let all = |parts: &[Self]| -> Result<Option<Box<[Token]>>, Fault> {
            parts.iter().map(|part| part.evaluate(this, values)).collect()
        };
        match self {
            Self::Constant(token) => Ok(Some(token.clone())),
            Self::Variable(variable) => Ok(values.get(variable.index()).cloned()),
            Self::This => Ok(this.map(Token::Instance)),
            Self::Compound(shape, parts) => {
                all(parts)?.map(|parts| Token::compound(*shape, parts)).transpose()
            }
            Self::Apply(operator, operands) => all(operands)?.map_or(Ok(None), |all| operator.apply(&all)),
        }
    }
}

/// Java's arithmetic in one width: it wraps, and a shift looks only at the low bits of its distance.
macro_rules! arithmetic {
    ($operator:expr, $left:expr, $right:expr, $variant:path, $unsigned:ty) => {{
        let (left, right) = ($left, $right);
        match $operator {
            Operator::Plus => Some($variant(left.wrapping_add(right))),
            Operator::Minus => Some($variant(left.wrapping_sub(right))),
            Operator::Times => Some($variant(left.wrapping_mul(right))),
            Operator::Divide if right != 0 => Some($variant(left.wrapping_div(right))),
            Operator::Remainder if right != 0 => Some($variant(left.wrapping_rem(right))),
            Operator::ShiftLeft => Some($variant(left.wrapping_shl(right as u32))),
            Operator::ShiftRight => Some($variant(left.wrapping_shr(right as u32))),
            Operator::ShiftRightUnsigned => {
                Some($variant((left as $unsigned).wrapping_shr(right as u32) as _))
            }
            Operator::And => Some($variant(left & right)),
            Operator::Xor => Some($variant(left ^ right)),
            Operator::Or => Some($variant(left | right)),
            Operator::Less => Some(Token::Boolean(left < right)),
            Operator::AtMost => Some(Token::Boolean(left <= right)),
            Operator::Greater => Some(Token::Boolean(left > right)),
            Operator::AtLeast => Some(Token::Boolean(left >= right)),
            Operator::Equal => Some(Token::Boolean(left == right)),
            Operator::Unequal => Some(Token::Boolean(left != right)),
            _ => None,
        }
    }};
}

impl Operator {
    /// Those of two operands that stand between them, from the loosest to the tightest.
    pub const INFIX: [&[Self]; 10] = [
        &[Self::LogicalOr],
        &[Self::LogicalAnd],
        &[Self::Or],
        &[Self::Xor],
        &[Self::And],
        &[Self::Equal, Self::Unequal],
        &[Self::Less, Self::AtMost, Self::Greater, Self::AtLeast],
        &[Self::ShiftLeft, Self::ShiftRight, Self::ShiftRightUnsigned],
        &[Self::Plus, Self::Minus],
        &[Self::Times, Self::Divide, Self::Remainder],
    ];
    pub const PREFIX: [Self; 4] = [Self::Plus, Self::Minus, Self::Not, Self::Complement];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Times => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::ShiftRightUnsigned => ">>>",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Equals => "equals",
            Self::And => "&",
            Self::Xor => "^",
            Self::Or => "|",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }

    /// `None` where Java would throw an exception or reject the types. As in Renew, that disables the binding.
    pub fn apply(self, operands: &[Token]) -> Result<Option<Token>, Fault> {
        use Token::{Boolean, Int, Long, Null, Text};
        let is_object = |token: &Token| !matches!(token, Int(_) | Long(_) | Boolean(_));
        let shifts = matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned);
        Ok(match (self, operands) {
            (_, [Int(left), Int(right)]) => arithmetic!(self, *left, *right, Int, u32),
            (_, [Int(left), Long(right)]) if shifts => arithmetic!(self, *left, *right as i32, Int, u32),
            (_, [Int(left), Long(right)]) => arithmetic!(self, i64::from(*left), *right, Long, u64),
            (_, [Long(left), Int(right)]) => arithmetic!(self, *left, i64::from(*right), Long, u64),
            (_, [Long(left), Long(right)]) => arithmetic!(self, *left, *right, Long, u64),
            (_, [Boolean(left), Boolean(right)]) => self.on_truths(*left, *right).map(Boolean),
            (Self::Plus, [left @ Text(_), right] | [left, right @ Text(_)]) => {
                let text = spelt(left)? + &spelt(right)?;
                if text.len() > LARGEST {
                    return Err(Fault::TooLarge);
                }
                Some(Token::text(text))
            }
            (Self::Equal | Self::Unequal, [left, right]) if is_object(left) && is_object(right) => {
                Some(Boolean((left == right) == (self == Self::Equal)))
            }
            (Self::Equals, [left, right]) if is_object(left) && *left != Null => Some(Boolean(left == right)),
            (Self::Not, [Boolean(truth)]) => Some(Boolean(!truth)),
            (Self::Plus | Self::Minus, [number @ (Int(_) | Long(_))]) => {
                self.apply(&[Int(0), number.clone()])?
            }
            (Self::Complement, [number @ (Int(_) | Long(_))]) => {
                Self::Xor.apply(&[Int(-1), number.clone()])?
            }
            _ => None,
        })
    }

    fn on_truths(self, left: bool, right: bool) -> Option<bool> {
        match self {
            Self::And | Self::LogicalAnd => Some(left && right),
            Self::Or | Self::LogicalOr => Some(left || right),
            Self::Xor | Self::Unequal => Some(left != right),
            Self::Equal => Some(left == right),
            _ => None,
        }
    }
}

fn spelt(token: &Token) -> Result<String, Fault> {
    Ok(match token {
        Token::Text(text) => text.to_string(),
        Token::Int(number) => number.to_string(),
        Token::Long(number) => number.to_string(),
        Token::Boolean(truth) => truth.to_string(),
        Token::Null => "null".to_owned(),
        _ => return Err(Fault::TextOfAnObject),
    })
}
