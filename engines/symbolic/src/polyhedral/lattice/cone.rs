//! What the cone at one vertex adds to the number of points.
//!
//! In the cone, the coordinates outside the basis take any values that are not negative and leave the basic ones
//! whole. Give each point `x` the weight `exp(t c·x)`, for random `c`. The sum over the cone is then a product of
//! geometric series, with a pole at `t = 0`. The poles of all cones cancel, so the constant terms add up to the
//! count (as in Barvinok's algorithm). Each is a polynomial in the weight of the apex.

use itertools::Itertools;
use num_integer::Integer;
use petrace_contract::{Session, Stop};
use petrace_model::HashMap;

use super::modular::Modulus;
use super::tableau::{Columns, Tableau, members};

/// A cone whose index is larger is left to the diagrams.
const LARGEST_INDEX: usize = 1 << 10;

/// One prime, with the series that every cone needs.
pub struct Field {
    pub prime: Modulus,
    /// Of 0, 1, 2 and so on.
    inverses: Vec<u64>,
    /// The derivative of the logarithm of Todd's series `z / (exp(z) - 1)`.
    todd_slope: Vec<u64>,
}

impl Field {
    pub fn new(prime: Modulus, dimension: usize) -> Self {
        let inverses = (0..dimension as u64 + 2).map(|number| prime.inverse(number)).collect();
        let mut field = Self { prime, inverses, todd_slope: Vec::new() };
        // The reciprocal `r` of Todd's series satisfies `r' = -slope * r`, which gives the slope term by term.
        let reciprocal = field.exponential(1, dimension + 2).split_off(1);
        for degree in 1..=dimension {
            let known = prime.last_of_product(&field.todd_slope, &reciprocal[1..degree]);
            let sum = prime.plus(known, prime.times(degree as u64, reciprocal[degree]));
            field.todd_slope.push(prime.reduce(-i128::from(sum)));
        }
        field
    }

    /// So many terms of `exp(rate * t)`.
    fn exponential(&self, rate: u64, terms: usize) -> Vec<u64> {
        let mut series = vec![1];
        for degree in 1..terms {
            series.push(self.prime.times(self.prime.times(series[degree - 1], rate), self.inverses[degree]));
        }
        series
    }

    /// The product of `t / (1 - exp(rate * t))` over the rates, up to the degree of their number.
    fn geometric_product(&self, rates: &[u64]) -> Result<Vec<u64>, Stop> {
        let prime = self.prime;
        let denominator = rates.iter().fold(1, |product, &rate| prime.times(product, prime.0 - rate));
        if denominator == 0 {
            return Err(Stop::declined("the random weights were unlucky"));
        }
        let (mut powers, mut slope) = (rates.to_vec(), Vec::new());
        let mut series = vec![prime.inverse(denominator)];
        for degree in 1..=rates.len() {
            let power_sum = powers.iter().fold(0, |sum, &power| prime.plus(sum, power));
            slope.push(prime.times(power_sum, self.todd_slope[degree - 1]));
            series.push(prime.times(prime.last_of_product(&slope, &series), self.inverses[degree]));
            powers.iter_mut().zip(rates).for_each(|(power, &rate)| *power = prime.times(*power, rate));
        }
        Ok(series)
    }
}

/// For each row of a tableau, a remainder by its divisor.
type Remainders = Vec<i64>;

pub struct Cone {
    pub tableau: Tableau,
    /// By the remainders of the apex and by field, a polynomial's coefficients from the highest down.
    polynomials: HashMap<Remainders, Vec<Vec<u64>>>,
}

impl Cone {
    /// The weights are scaled by the divisor, which changes no constant term.
    pub fn new(
        tableau: Tableau,
        free: Columns,
        weights: &[i128],
        fields: &[Field],
        session: &mut Session,
    ) -> Result<Self, Stop> {
        let Tableau { rows, basis, divisor } = &tableau;
        // An edge leaves the basic coordinates whole after each period of steps.
        let edge = |column: usize| {
            let basic = rows.iter().zip(basis).map(|(row, &basic)| weights[basic] * i128::from(row[column]));
            let period = divisor / rows.iter().fold(*divisor, |common, row| common.gcd(&row[column]));
            (column, weights[column] * i128::from(*divisor) - basic.sum::<i128>(), period)
        };
        let edges = members(free & !tableau.basic()).map(edge).collect_vec();
        let product = |field: &Field| {
            let prime = field.prime;
            let rates = edges.iter().map(|&(_, rate, period)| prime.times(prime.reduce(rate), period as u64));
            field.geometric_product(&rates.collect_vec())
        };
        let effort = (fields.len() * (edges.len() + 4).pow(2) / 8) as u64;
        session.work(effort)?;
        let mut series =
            HashMap::from_iter([(vec![0; rows.len()], fields.iter().map(product).try_collect()?)]);

        for &(column, rate, period) in edges.iter().filter(|edge| edge.2 > 1) {
            if series.len().max(period as usize) > LARGEST_INDEX {
                return Err(Stop::declined("the arcs' weights are too large for a closed form"));
            }
            let mut longer: HashMap<Remainders, Vec<Vec<u64>>> = HashMap::default();
            for ((remainders, terms), steps) in series.iter().cartesian_product(0..period) {
                session.work(effort)?;
                let moved = |(row, &remainder): (&Vec<i64>, &i64)| {
                    (remainder + steps * row[column]).rem_euclid(*divisor)
                };
                let zeros = || vec![vec![0; edges.len() + 1]; fields.len()];
                let sums =
                    longer.entry(rows.iter().zip(remainders).map(moved).collect()).or_insert_with(zeros);
                for ((sum, terms), field) in sums.iter_mut().zip::<&Vec<Vec<u64>>>(terms).zip(fields) {
                    let prime = field.prime;
                    let shift = field.exponential(prime.times(prime.reduce(rate), steps as u64), sum.len());
                    sum.iter_mut()
                        .zip(prime.product(terms, &shift))
                        .for_each(|(sum, term)| *sum = prime.plus(*sum, term));
                }
            }
            series = longer;
        }

        for (terms, field) in series.values_mut().flat_map(|by_field| by_field.iter_mut().zip(fields)) {
            let factors = field.exponential(1, terms.len());
            terms
                .iter_mut()
                .rev()
                .zip(factors)
                .for_each(|(term, factor)| *term = field.prime.times(*term, factor));
        }
        Ok(Self { tableau, polynomials: series })
    }

    /// Adds the constant term in each field. The apex is given by the right-hand sides of the tableau.
    pub fn add_to(&self, sums: &mut [u64], apex: &[i128], weights: &[i128], fields: &[Field]) {
        let Tableau { basis, divisor, .. } = &self.tableau;
        let remainders = apex.iter().map(|side| side.rem_euclid((*divisor).into()) as i64).collect_vec();
        let polynomials = self.polynomials.get(&remainders).into_iter().flatten();
        for ((sum, coefficients), &Field { prime, .. }) in sums.iter_mut().zip(polynomials).zip(fields) {
            let terms = basis
                .iter()
                .zip(apex)
                .map(|(&basic, &side)| prime.times(weights[basic] as u64, prime.reduce(side)));
            let weight = terms.fold(0, |sum, term| prime.plus(sum, term));
            let value =
                coefficients.iter().fold(0, |value, &next| prime.plus(prime.times(value, weight), next));
            *sum = prime.plus(*sum, value);
        }
    }

    pub fn bytes(&self) -> usize {
        let numbers = |rows: &[Vec<u64>]| rows.iter().map(|row| row.len() + 4).sum::<usize>();
        let entries: usize = self.tableau.rows.iter().map(|row| row.len() + 6).sum();
        8 * (32 + entries + self.polynomials.values().map(|each| 16 + numbers(each)).sum::<usize>())
    }
}
