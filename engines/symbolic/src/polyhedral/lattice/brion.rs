//! Counting the integer points of the polytope within a region, by Brion's theorem: the sum of the generating
//! functions of the cones at its vertices is the polytope's own.
//!
//! Each lower bound is relaxed by an infinitesimal, the first by far the most. That lets in no integer point, and
//! makes every vertex a single basis, with as many edges as there are dimensions. The vertices are found by
//! pivoting along those edges. All arithmetic is exact: whole numbers, or residues of enough primes.

use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;
use num_bigint::BigUint;
use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, HashSet};

use super::cone::{Cone, Field};
use super::modular::{Modulus, reconstruct};
use super::polytope::{Polytope, dot};
use super::region::{OPEN, Point, Region};
use super::tableau::{Columns, Tableau, members};

const MOST_VERTICES: usize = 1 << 18;

pub struct Counter {
    initial: Point,
    invariants: Vec<Vec<i64>>,
    /// Groups of coordinates that every invariant weighs alike. Exchanging two of them changes no count.
    alike: Vec<Vec<usize>>,
    /// Random and positive, for each coordinate.
    weights: Vec<i128>,
    fields: Vec<Field>,
    /// By the free coordinates and the basis. Moving the lower bounds moves a cone, but keeps its shape.
    cones: HashMap<(Columns, Columns), Rc<Cone>>,
    bytes: usize,
    counts: HashMap<Region, BigUint>,
}

impl Counter {
    /// The polytope is bounded, and no coordinate exceeds `most_tokens`.
    pub fn new(polytope: &Polytope, most_tokens: u64, seed: u64) -> Self {
        let dimension = polytope.initial.len() - polytope.invariants.len();
        // The coordinates outside one basis determine a point, which bounds the count.
        let bits = dimension as u32 * (u64::BITS - most_tokens.leading_zeros());
        let primes = Modulus::primes().take((bits / Modulus::BITS + 1) as usize);
        let mut rng = Rng::with_seed(seed);
        let column = |&at: &usize| polytope.invariants.iter().map(|row| row[at]).collect_vec();
        let by_column = (0..polytope.initial.len()).sorted_by_key(column).chunk_by(column);
        Self {
            alike: by_column.into_iter().map(|(_, group)| group.collect()).collect(),
            initial: polytope.initial.clone(),
            invariants: polytope.invariants.clone(),
            weights: polytope.initial.iter().map(|_| rng.i128(1..1 << Modulus::BITS)).collect(),
            fields: primes.map(|prime| Field::new(prime, dimension)).collect(),
            cones: HashMap::default(),
            bytes: 0,
            counts: HashMap::default(),
        }
    }

    pub fn count(&mut self, region: &Region, session: &mut Session) -> Result<BigUint, Stop> {
        let region = &self.sorted(region);
        if let Some(known) = self.counts.get(region) {
            return Ok(known.clone());
        }
        let count = match region.0.iter().position(|&(least, most)| least < most && most < OPEN) {
            Some(capped) => {
                let (mut open, mut beyond) = (region.clone(), region.clone());
                open.0[capped].1 = OPEN;
                beyond.0[capped] = (region.0[capped].1 + 1, OPEN);
                self.count(&open, session)? - self.count(&beyond, session)?
            }
            None => self.sum_cones(region, session)?,
        };
        self.counts.insert(region.clone(), count.clone());
        Ok(count)
    }

    fn sorted(&self, region: &Region) -> Region {
        let mut sorted = region.clone();
        for group in &self.alike {
            let ranges = group.iter().map(|&at| region.0[at]).sorted_unstable();
            group.iter().zip(ranges).for_each(|(&at, range)| sorted.0[at] = range);
        }
        sorted
    }

    /// Each coordinate of the region is fixed, or else free above its least value.
    fn sum_cones(&mut self, region: &Region, session: &mut Session) -> Result<BigUint, Stop> {
        let free: Columns =
            region.0.iter().positions(|range| range.1 == OPEN).map(|column| 1 << column).sum();
        let origin = self.initial.iter().zip(&region.0).map(|(tokens, range)| tokens - range.0).collect_vec();
        let Some(first) = self.first_vertex(free, &origin, session)? else { return Ok(BigUint::ZERO) };

        let mut sums = vec![0; self.fields.len()];
        let mut seen = HashSet::from_iter([first.basic()]);
        let mut pending = vec![self.cone(free, first.basic(), || Ok(first), session)?];
        while let Some(cone) = pending.pop() {
            let (tableau, basic) = (&cone.tableau, cone.tableau.basic());
            let apex = tableau.rows.iter().map(|row| dot(row, &origin)).collect_vec();
            cone.add_to(&mut sums, &apex, &self.weights, &self.fields);
            session.work(self.initial.len() as u64)?;
            for column in members(free & !basic) {
                let row = blocking_row(tableau, &apex, free, column).ok_or(Stop::Overflow)?;
                let neighbour = basic ^ (1 << column) ^ (1 << tableau.basis[row]);
                if seen.insert(neighbour) {
                    pending.push(self.cone(free, neighbour, || tableau.pivot(row, column), session)?);
                }
            }
            if seen.len() > MOST_VERTICES {
                return Err(Stop::declined("the polytope has too many vertices"));
            }
        }
        Ok(reconstruct(self.fields.iter().map(|field| field.prime).zip(sums)))
    }

    /// The dual simplex method with Bland's rule, which cannot cycle. `None` if there is no point.
    fn first_vertex(
        &self,
        free: Columns,
        origin: &[i64],
        session: &mut Session,
    ) -> Result<Option<Tableau>, Stop> {
        let (mut tableau, fixed_rows) = Tableau::new(&self.invariants, free)?;
        if fixed_rows.iter().any(|row| dot(row, origin) != 0) {
            return Ok(None);
        }
        loop {
            session.work(self.initial.len() as u64)?;
            let is_negative =
                |row: &Vec<i64>| relaxed(row, dot(row, origin), free).find(|&term| term != 0) < Some(0);
            let negative = tableau.rows.iter().positions(is_negative);
            let Some(row) = negative.min_by_key(|&row| tableau.basis[row]) else { return Ok(Some(tableau)) };
            let Some(column) = members(free).find(|&column| tableau.rows[row][column] < 0) else {
                return Ok(None);
            };
            tableau = tableau.pivot(row, column)?;
        }
    }

    fn cone(
        &mut self,
        free: Columns,
        basic: Columns,
        tableau: impl FnOnce() -> Result<Tableau, Stop>,
        session: &mut Session,
    ) -> Result<Rc<Cone>, Stop> {
        if let Some(known) = self.cones.get(&(free, basic)) {
            return Ok(known.clone());
        }
        let cone = Rc::new(Cone::new(tableau()?, free, &self.weights, &self.fields, session)?);
        self.bytes += cone.bytes();
        if self.bytes > session.settings.memory / 2 {
            return Err(Stop::OutOfMemory);
        }
        self.cones.insert((free, basic), cone.clone());
        Ok(cone)
    }
}

/// A row's right-hand side, and then its multiple of each infinitesimal.
fn relaxed(row: &[i64], side: i128, free: Columns) -> impl Iterator<Item = i128> {
    std::iter::once(side).chain(members(free).map(|column| row[column].into()))
}

/// The row whose basic coordinate comes to its bound first as `column` grows. A bounded polytope has one.
fn blocking_row(tableau: &Tableau, apex: &[i128], free: Columns, column: usize) -> Option<usize> {
    let rows = &tableau.rows;
    let scaled = |row: usize, by: usize| {
        relaxed(&rows[row], apex[row], free).map(move |term| term * i128::from(rows[by][column]))
    };
    let compare = |&one: &usize, &other: &usize| scaled(one, other).cmp(scaled(other, one));
    rows.iter().positions(|row| row[column] > 0).min_by(compare)
}
