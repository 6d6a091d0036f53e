//! Points, boxes and curves.

use std::fmt::{self, Write};
use std::ops::{Add, Mul, Sub};

use itertools::Itertools;

use crate::Point;

/// Of a place's circle. A transition's square is slightly smaller, so that both look alike in size.
pub(super) const RADIUS: f64 = 17.0;
pub(super) const HALF_SIDE: f64 = 15.0;
/// Between the middles of arcs that would otherwise lie on each other.
pub(super) const FAN: f64 = 20.0;
/// How far before a corner a curve starts to turn.
const ROUNDING: f64 = 28.0;

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// As SVG writes a pair of coordinates.
impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.1},{:.1}", self.x, self.y)
    }
}

impl Point {
    pub(super) fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    /// The unit vector towards `other`; to the right, if that is the same point.
    pub(super) fn heading(self, other: Self) -> Self {
        let length = (other - self).length();
        if length < 1e-6 { Self { x: 1.0, y: 0.0 } } else { (other - self) * length.recip() }
    }

    /// Turned by a right angle.
    pub(super) fn normal(self) -> Self {
        Self { x: self.y, y: -self.x }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rectangle {
    pub centre: Point,
    /// Half the width and half the height.
    pub reach: Point,
}

impl Rectangle {
    pub fn square(centre: Point, reach: f64) -> Self {
        Self { centre, reach: Point { x: reach, y: reach } }
    }

    pub fn union(self, other: Self) -> Self {
        let (a, b) = (self.centre - self.reach, other.centre - other.reach);
        let least = Point { x: a.x.min(b.x), y: a.y.min(b.y) };
        let (a, b) = (self.centre + self.reach, other.centre + other.reach);
        let most = Point { x: a.x.max(b.x), y: a.y.max(b.y) };
        Self { centre: (least + most) * 0.5, reach: (most - least) * 0.5 }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let (apart, reach) = (self.centre - other.centre, self.reach + other.reach);
        apart.x.abs() < reach.x && apart.y.abs() < reach.y
    }

    /// They meet unless one of the two axes, or the segment's normal, separates them.
    pub fn is_crossed_by(self, from: Point, to: Point) -> bool {
        let (normal, apart) = ((to - from).normal(), from - self.centre);
        self.overlaps(Self::square(from, 0.0).union(Self::square(to, 0.0)))
            && (normal.x * apart.x + normal.y * apart.y).abs()
                <= normal.x.abs() * self.reach.x + normal.y.abs() * self.reach.y
    }
}

/// The data of an SVG path through these points, with its corners rounded.
pub(super) fn curve(points: &[Point]) -> String {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return String::new() };
    let mut path = format!("M{first}");
    for (&before, &corner, &after) in points.iter().tuple_windows() {
        let towards = |other| corner + corner.heading(other) * ROUNDING.min((other - corner).length() / 2.0);
        let _ = write!(path, "L{}Q{corner} {}", towards(before), towards(after));
    }
    format!("{path}L{last}")
}

/// The same ends, with all between them moved sideways.
pub(super) fn bowed(points: &[Point], sideways: f64) -> Vec<Point> {
    match *points {
        _ if sideways == 0.0 => points.to_vec(),
        [start, end] => bowed(&[start, (start + end) * 0.5, end], sideways),
        _ => {
            let moved = points.windows(3).map(|near| near[1] + near[0].heading(near[2]).normal() * sideways);
            points.first().copied().into_iter().chain(moved).chain(points.last().copied()).collect()
        }
    }
}
