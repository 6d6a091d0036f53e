//! The number of ways in which a group of places holds `n` tokens, as a function of `n`.
//!
//! Each such function is a polynomial from some `n` on, of a degree that is known from how it was built. So a
//! table of its first few values gives all the others, however many tokens there are.

use num_bigint::{BigInt, BigUint};
use petrace_contract::{Session, Stop};
use petrace_model::{Tokens, Window};

const LONGEST_TABLE: u64 = 1 << 16;

#[derive(Clone, Copy)]
struct Shape {
    /// The function is zero below this.
    start: Tokens,
    /// From here on it is a polynomial of at most this degree.
    settled: Tokens,
    degree: u64,
    /// Nobody asks beyond this.
    limit: Tokens,
}

#[derive(Clone)]
pub struct Series {
    shape: Shape,
    /// From the start, until the limit or until the polynomial is determined.
    table: Vec<BigUint>,
    /// Newton's forward differences at `settled`, if the table ends before the limit.
    differences: Vec<BigInt>,
}

impl Series {
    fn tabulate(shape: Shape, mut value: impl FnMut(Tokens) -> Result<BigUint, Stop>) -> Result<Self, Stop> {
        let last = shape.settled.saturating_add(shape.degree).min(shape.limit);
        if last.saturating_sub(shape.start) > LONGEST_TABLE {
            return Err(Stop::declined("an arc's weight is too large to count through"));
        }
        let table: Vec<_> = (shape.start..=last).map(&mut value).collect::<Result<_, _>>()?;
        let mut differences: Vec<BigInt> = Vec::new();
        if last < shape.limit {
            differences
                .extend(table[(shape.settled - shape.start) as usize..].iter().cloned().map(BigInt::from));
            for order in 1..differences.len() {
                for at in (order..differences.len()).rev() {
                    differences[at] = &differences[at] - &differences[at - 1];
                }
            }
        }
        Ok(Self { shape, table, differences })
    }

    /// So many places, at least one, among which tokens are divided freely.
    pub fn of_places(places: u64, limit: Tokens) -> Result<Self, Stop> {
        let mut ways = BigUint::from(1u8);
        Self::tabulate(Shape { start: 0, settled: 0, degree: places - 1, limit }, |tokens| {
            let next = &ways * (tokens + places) / (tokens + 1);
            Ok(std::mem::replace(&mut ways, next))
        })
    }

    /// One place, whose tokens must lie in the window.
    pub fn of_window(Window { least, most }: Window, limit: Tokens) -> Result<Self, Stop> {
        let settled = if most >= limit { least } else { most + 1 };
        let shape = Shape { start: least, settled, degree: 0, limit };
        Self::tabulate(shape, |tokens| Ok(u8::from(tokens <= most).into()))
    }

    pub fn at(&self, tokens: Tokens) -> BigUint {
        let Some(position) = tokens.checked_sub(self.shape.start) else { return BigUint::ZERO };
        if position < self.table.len() as u64 {
            return self.table[position as usize].clone();
        }
        let (distance, mut binomial, mut sum) = (tokens - self.shape.settled, BigInt::from(1), BigInt::ZERO);
        for (order, difference) in (0..).zip(&self.differences) {
            sum += difference * &binomial;
            binomial = binomial * (distance - order) / (order + 1);
        }
        sum.into_parts().1
    }

    pub fn is_zero(&self) -> bool {
        self.table.iter().all(|ways| *ways == BigUint::ZERO)
    }

    /// With so many tokens set aside beforehand.
    pub fn delayed(&self, tokens: Tokens) -> Result<Self, Stop> {
        let (start, settled) = (sum(self.shape.start, tokens)?, sum(self.shape.settled, tokens)?);
        Self::tabulate(Shape { start, settled, ..self.shape }, |total| Ok(self.at(total - tokens)))
    }

    /// Either of two cases.
    pub fn plus(&self, other: &Self) -> Result<Self, Stop> {
        let (own, others) = (self.shape, other.shape);
        let (start, settled) = (own.start.min(others.start), own.settled.max(others.settled));
        let shape = Shape { start, settled, degree: own.degree.max(others.degree), ..own };
        Self::tabulate(shape, |tokens| Ok(self.at(tokens) + other.at(tokens)))
    }

    /// Beside another group that holds `surplus` tokens more, and whose limit is that much higher.
    pub fn times(&self, other: &Self, surplus: Tokens) -> Result<Self, Stop> {
        let (own, others) = (self.shape, other.shape);
        let start = own.start.max(others.start.saturating_sub(surplus));
        let settled = own.settled.max(others.settled.saturating_sub(surplus));
        let shape = Shape { start, settled, degree: own.degree + others.degree, ..own };
        Self::tabulate(shape, |tokens| Ok(self.at(tokens) * other.at(tokens + surplus)))
    }

    /// Sharing the tokens with another group. The generating functions multiply, and the orders of their poles
    /// at 1, which exceed the degrees by one, add up.
    pub fn convolved(&self, other: &Self, session: &mut Session) -> Result<Self, Stop> {
        let (own, others) = (self.shape, other.shape);
        let (start, settled) = (sum(own.start, others.start)?, sum(own.settled, others.settled)?);
        let shape = Shape { start, settled, degree: own.degree + others.degree + 1, ..own };
        let (mut left, mut right) = (Vec::new(), Vec::new());
        Self::tabulate(shape, |tokens| {
            let spare = (tokens - start) as usize;
            left.push(self.at(own.start + spare as u64));
            right.extend(
                Some((spare, other.at(others.start + spare as u64))).filter(|each| each.1 != BigUint::ZERO),
            );
            session.work(1 + right.len() as u64)?;
            Ok(right.iter().map(|(taken, ways)| ways * &left[spare - taken]).sum())
        })
    }
}

pub fn sum(one: Tokens, other: Tokens) -> Result<Tokens, Stop> {
    one.checked_add(other).ok_or(Stop::Overflow)
}
