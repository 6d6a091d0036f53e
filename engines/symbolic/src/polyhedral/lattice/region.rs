//! Boxes of points: a range for each coordinate.

use petrace_contract::Stop;

/// As an upper end, no end. Coordinates stay far below it.
pub const OPEN: i64 = i64::MAX;

/// The tokens of each place, and then the value of each counter.
pub type Point = Vec<i64>;

/// The least and the most of each coordinate. The least is never negative.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region(pub Vec<(i64, i64)>);

impl Region {
    pub fn everything(coordinates: usize) -> Self {
        Self(vec![(0, OPEN); coordinates])
    }

    pub fn contains(&self, point: &[i64]) -> bool {
        self.0.iter().zip(point).all(|(&(least, most), value)| (least..=most).contains(value))
    }

    /// `None` if they share no point.
    pub fn meet(&self, other: &Self) -> Option<Self> {
        Self::unless_empty(
            self.0.iter().zip(&other.0).map(|(one, other)| (one.0.max(other.0), one.1.min(other.1))),
        )
    }

    /// The points that a step with this effect leads to from the region; `None` if there are none.
    pub fn after(&self, effect: &[i64]) -> Option<Self> {
        let shift = |(&(least, most), &change): (&(i64, i64), &i64)| {
            ((least + change).max(0), if most == OPEN { OPEN } else { most + change })
        };
        Self::unless_empty(self.0.iter().zip(effect).map(shift))
    }

    /// Disjoint regions that hold what `guard`, which is open above and meets this region, does not.
    pub fn minus(&self, guard: &Self) -> Vec<Self> {
        let (mut parts, mut rest) = (Vec::new(), self.clone());
        for (coordinate, &(need, _)) in
            guard.0.iter().enumerate().filter(|&(at, range)| range.0 > self.0[at].0)
        {
            let mut failing = rest.clone();
            failing.0[coordinate].1 = need - 1;
            parts.push(failing);
            rest.0[coordinate].0 = need;
        }
        parts
    }

    fn unless_empty(ranges: impl Iterator<Item = (i64, i64)>) -> Option<Self> {
        ranges.map(|range| (range.0 <= range.1).then_some(range)).collect::<Option<_>>().map(Self)
    }
}

/// A number of the net, if it is small enough that no run or sum of the lengths used here overflows.
pub fn modest(number: impl TryInto<i64>) -> Result<i64, Stop> {
    number.try_into().ok().filter(|number| number.unsigned_abs() < 1 << 32).ok_or(Stop::Overflow)
}
