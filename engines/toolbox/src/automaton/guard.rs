//! Boolean functions of the propositions, as disjunctions of cubes.

use smallvec::SmallVec;

/// The propositions that hold, a bit each.
pub type Valuation = u64;

/// Beyond this many cubes, a guard costs more to test than a tighter one saves.
const MOST_CUBES_IN_A_DIFFERENCE: usize = 24;

/// A conjunction of propositions and negated propositions; never contradictory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cube {
    pub positive: Valuation,
    pub negative: Valuation,
}

impl Cube {
    #[inline]
    pub fn holds(self, valuation: Valuation) -> bool {
        self.positive & !valuation | self.negative & valuation == 0
    }

    pub fn support(self) -> Valuation {
        self.positive | self.negative
    }

    pub(super) fn and(self, other: Self) -> Option<Self> {
        let both =
            Self { positive: self.positive | other.positive, negative: self.negative | other.negative };
        (both.positive & both.negative == 0).then_some(both)
    }

    pub(super) fn implies(self, other: Self) -> bool {
        other.positive & !self.positive | other.negative & !self.negative == 0
    }

    /// Disjoint cubes that together make `self` and not `other`.
    fn without(self, other: Self) -> impl Iterator<Item = Self> {
        let disjoint = self.and(other).is_none();
        let mut undecided = if disjoint { 0 } else { other.support() & !self.support() };
        let mut rest = self;
        let pieces = std::iter::from_fn(move || {
            let bit = 1_u64.checked_shl(undecided.trailing_zeros())?;
            undecided ^= bit;
            let (positive, negative) = (other.positive & bit, other.negative & bit);
            let piece = Self { positive: rest.positive | negative, negative: rest.negative | positive };
            rest = Self { positive: rest.positive | positive, negative: rest.negative | negative };
            Some(piece)
        });
        disjoint.then_some(self).into_iter().chain(pieces)
    }

    /// Whether the cubes together cover this one. After `steps` splits it answers no, which is always safe.
    pub(super) fn is_covered_by(self, cubes: &[Self], steps: &mut u32) -> bool {
        if cubes.iter().any(|&cube| self.implies(cube)) {
            return true;
        }
        let Some(first) = cubes.iter().position(|&cube| self.and(cube).is_some()) else { return false };
        *steps = steps.saturating_sub(1);
        *steps > 0 && self.without(cubes[first]).all(|piece| piece.is_covered_by(&cubes[first + 1..], steps))
    }

    /// `self` without a literal that it does not need beside `other`: `a b + !a` is `b + !a`.
    fn widened_by(self, other: Self) -> Option<Self> {
        let clash = self.positive & other.negative | self.negative & other.positive;
        let drop = |cube: Self| Self { positive: cube.positive & !clash, negative: cube.negative & !clash };
        (clash.is_power_of_two() && drop(self).implies(drop(other))).then(|| drop(self))
    }
}

/// A disjunction of cubes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guard(SmallVec<[Cube; 2]>);

impl Guard {
    pub fn cubes(&self) -> &[Cube] {
        &self.0
    }

    #[inline]
    pub fn holds(&self, valuation: Valuation) -> bool {
        self.0.iter().any(|cube| cube.holds(valuation))
    }

    pub fn support(&self) -> Valuation {
        self.0.iter().fold(0, |support, cube| support | cube.support())
    }

    pub(super) fn add(&mut self, mut cube: Cube) {
        while let Some(wider) = self.0.iter().find_map(|&other| cube.widened_by(other)) {
            cube = wider;
        }
        if !self.0.iter().any(|&other| cube.implies(other)) {
            self.0.retain(|other| !other.implies(cube));
            self.0.push(cube);
        }
    }

    /// Takes `cube` away, unless that would make the guard long.
    pub(super) fn try_remove(&mut self, cube: Cube) {
        let rest: Self = self.0.iter().flat_map(|own| own.without(cube)).collect();
        if rest.0.len() <= self.0.len().max(MOST_CUBES_IN_A_DIFFERENCE) {
            *self = rest;
        }
    }
}

impl FromIterator<Cube> for Guard {
    fn from_iter<I: IntoIterator<Item = Cube>>(cubes: I) -> Self {
        let mut guard = Self::default();
        cubes.into_iter().for_each(|cube| guard.add(cube));
        guard
    }
}
