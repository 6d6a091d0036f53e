//! The values that places hold.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Fault, InstanceId};
use crate::Value;

/// Whatever handles tokens may recurse on them. A list is as deep as it is long.
pub(super) const DEEPEST: usize = 256;
/// In parts, or in bytes of text. A net that doubles a token must not fill the memory in a few steps.
pub(super) const LARGEST: usize = 1 << 14;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Token {
    /// `[]`, the tuple of nothing.
    Black,
    Null,
    EmptyList,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Instance(InstanceId),
    Text(Arc<String>),
    Compound(Arc<Compound>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Compound {
    pub shape: Shape,
    pub parts: Box<[Token]>,
    size: usize,
    depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// Of one part or more.
    Tuple,
    /// Of two parts: the head and the tail.
    List,
}

/// What a variable may be declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    Int,
    Boolean,
    Text,
    Tuple,
    List,
    Instance,
    /// Anything but a number or a truth value.
    Object,
}

impl Type {
    pub fn admits(self, token: &Token) -> bool {
        let own = match token {
            Token::Int(_) => return self == Self::Int,
            Token::Boolean(_) => return self == Self::Boolean,
            Token::Long(_) => return false,
            Token::Null => return !matches!(self, Self::Int | Self::Boolean),
            Token::Text(_) => Self::Text,
            Token::Instance(_) => Self::Instance,
            Token::Compound(compound) if compound.shape == Shape::Tuple => Self::Tuple,
            Token::Black => Self::Tuple,
            Token::Compound(_) | Token::EmptyList => Self::List,
        };
        self == own || self == Self::Object
    }
}

impl Token {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(Arc::new(text.into()))
    }

    pub fn compound(shape: Shape, parts: Box<[Self]>) -> Result<Self, Fault> {
        let (mut size, mut depth) = (1 + parts.len(), 1);
        for part in &parts {
            if let Self::Compound(inner) = part {
                (size, depth) = (size + inner.size, depth.max(inner.depth + 1));
            }
        }
        if size > LARGEST || depth > DEEPEST {
            return Err(Fault::TooLarge);
        }
        Ok(Self::Compound(Arc::new(Compound { shape, parts, size, depth })))
    }

    /// Shows `visit` each reference, from left to right.
    pub fn references(&self, visit: &mut impl FnMut(InstanceId)) {
        match self {
            Self::Instance(instance) => visit(*instance),
            Self::Compound(compound) => compound.parts.iter().for_each(|part| part.references(visit)),
            _ => {}
        }
    }

    pub fn renamed(&self, rename: &impl Fn(InstanceId) -> InstanceId) -> Self {
        match self {
            Self::Instance(instance) => Self::Instance(rename(*instance)),
            Self::Compound(compound) => {
                let parts = compound.parts.iter().map(|part| part.renamed(rename)).collect();
                Self::Compound(Arc::new(Compound { parts, ..**compound }))
            }
            other => other.clone(),
        }
    }

    /// A hash that knows of each instance only its colour.
    pub(super) fn digest(&self, colour: &impl Fn(InstanceId) -> u64) -> u64 {
        match self {
            Self::Instance(instance) => mix(1, colour(*instance)),
            Self::Compound(compound) => compound
                .parts
                .iter()
                .fold(compound.shape as u64 + 2, |all, part| mix(all, part.digest(colour))),
            other => FxBuildHasher.hash_one(other),
        }
    }

    /// Roughly what it takes on the heap, if it shares nothing.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => 64 + text.len(),
            Self::Compound(compound) => 32 * compound.size,
            _ => 0,
        }
    }

    /// As a colour: a tuple of a tag and the contents.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Black => tagged(0, []),
            Self::Null => tagged(1, []),
            Self::EmptyList => tagged(2, []),
            Self::Boolean(truth) => tagged(3, [Value::from(*truth)]),
            Self::Int(number) => tagged(4, [Value::Scalar((*number).into())]),
            Self::Long(number) => tagged(5, [Value::Scalar(*number)]),
            Self::Instance(instance) => tagged(6, [Value::Scalar(instance.raw().into())]),
            Self::Text(text) => tagged(7, text.bytes().map(|byte| Value::Scalar(byte.into()))),
            Self::Compound(compound) => {
                tagged(8 + compound.shape as i64, compound.parts.iter().map(Self::to_value))
            }
        }
    }

    pub fn from_value(value: &Value) -> Option<Self> {
        let Value::Tuple(all) = value else { return None };
        let (tag, contents) = all.split_first()?;
        let compound =
            |shape| Self::compound(shape, contents.iter().map(Self::from_value).collect::<Option<_>>()?).ok();
        Some(match (tag.as_scalar()?, contents) {
            (0, []) => Self::Black,
            (1, []) => Self::Null,
            (2, []) => Self::EmptyList,
            (3, [truth]) => Self::Boolean(*truth == Value::TRUE),
            (4, [number]) => Self::Int(number.as_scalar()?.try_into().ok()?),
            (5, [number]) => Self::Long(number.as_scalar()?),
            (6, [instance]) => Self::Instance(InstanceId::from_raw(instance.as_scalar()?.try_into().ok()?)),
            (7, bytes) => {
                let bytes = bytes.iter().map(|byte| u8::try_from(byte.as_scalar()?).ok());
                Self::text(String::from_utf8(bytes.collect::<Option<_>>()?).ok()?)
            }
            (8, [_, ..]) => compound(Shape::Tuple)?,
            (9, [_, _]) => compound(Shape::List)?,
            _ => return None,
        })
    }
}

fn tagged(tag: i64, contents: impl IntoIterator<Item = Value>) -> Value {
    Value::Tuple(std::iter::once(Value::Scalar(tag)).chain(contents).collect())
}

/// A hash of a pair that is fit to be added up.
#[inline]
pub(super) fn mix(one: u64, other: u64) -> u64 {
    let fold = |word: u64, factor: u64| {
        let product = u128::from(word) * u128::from(factor);
        product as u64 ^ (product >> 64) as u64
    };
    fold(fold(one ^ 0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15) ^ other, 0xd6e8_feb8_6659_fd93)
}
