//! Arithmetic modulo primes of 60 bits, on numbers and on truncated power series, and the way back to integers.

use num_bigint::BigUint;

/// Miller and Rabin's test with these bases is exact for 64 bits.
const WITNESSES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

#[derive(Clone, Copy)]
pub struct Modulus(pub u64);

impl Modulus {
    /// Each is larger than two to this power.
    pub const BITS: u32 = 59;

    pub fn primes() -> impl Iterator<Item = Self> {
        (1 << Self::BITS..1 << (Self::BITS + 1))
            .rev()
            .map(Self)
            .filter(|each| each.0 % 2 == 1 && each.is_prime())
    }

    fn is_prime(self) -> bool {
        let (minus_one, twos) = (self.0 - 1, (self.0 - 1).trailing_zeros());
        WITNESSES.iter().all(|&witness| {
            let first = self.power(witness, minus_one >> twos);
            let squares = std::iter::successors(Some(first), |&each| Some(self.times(each, each)));
            first == 1 || squares.take(twos as usize).any(|each| each == minus_one)
        })
    }

    #[inline]
    pub fn reduce(self, number: i128) -> u64 {
        number.rem_euclid(self.0.into()) as u64
    }

    #[inline]
    pub fn plus(self, one: u64, other: u64) -> u64 {
        (one + other).min((one + other).wrapping_sub(self.0))
    }

    #[inline]
    pub fn times(self, one: u64, other: u64) -> u64 {
        (u128::from(one) * u128::from(other) % u128::from(self.0)) as u64
    }

    fn power(self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
            let square = self.times(power, power);
            if exponent >> bit & 1 == 1 { self.times(square, base) } else { square }
        })
    }

    /// Zero for zero.
    pub fn inverse(self, number: u64) -> u64 {
        self.power(number, self.0 - 2)
    }

    /// The coefficient of the highest degree in the product of two series of equal length, at most 256.
    #[inline]
    pub fn last_of_product(self, one: &[u64], other: &[u64]) -> u64 {
        let terms =
            one.iter().zip(other.iter().rev()).map(|(&one, &other)| u128::from(one) * u128::from(other));
        (terms.sum::<u128>() % u128::from(self.0)) as u64
    }

    pub fn product(self, one: &[u64], other: &[u64]) -> Vec<u64> {
        (1..=one.len()).map(|length| self.last_of_product(&one[..length], &other[..length])).collect()
    }
}

/// The least number with these residues, by the Chinese remainder theorem.
pub fn reconstruct(residues: impl Iterator<Item = (Modulus, u64)>) -> BigUint {
    let (mut number, mut period) = (BigUint::ZERO, BigUint::from(1u8));
    for (prime, residue) in residues {
        let reduced = |large: &BigUint| (large % prime.0).iter_u64_digits().next().unwrap_or(0);
        let missing = prime.plus(residue, prime.0 - reduced(&number));
        number += &period * prime.times(missing, prime.inverse(reduced(&period)));
        period *= prime.0;
    }
    number
}
