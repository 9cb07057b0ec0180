//! Distances, and the cells within one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::topology::Vector;
use crate::{MAX_COORD, Point, Topology};

/// The length of one cell, in millionths.
pub(crate) const CELL: i64 = 1_000_000;

/// No two allowed points are this far apart, so a longer range changes nothing.
const MAX_RANGE: i64 = 8 * MAX_COORD as i64 * CELL;

/// How distance is measured on squares. On hexes every metric counts steps, and on the plane
/// every one is the straight line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    /// The longer axis: a diagonal step counts as 1.
    #[default]
    Chebyshev,
    /// The sum of both axes: a diagonal step counts as 2.
    Manhattan,
    /// The straight line between the centres.
    Euclidean,
}

impl Topology {
    /// The distance in millionths of a cell. It is rounded up, which makes it the least range for
    /// which [`Topology::within`] holds.
    #[inline]
    pub fn distance(self, metric: Metric, a: Point, b: Point) -> i64 {
        let line = self.vector(a, b);
        match (self, metric) {
            (Self::Plane, _) => root_rounded_up(squared_on_plane(line)),
            (Self::Hex, _) | (_, Metric::Chebyshev) => self.steps(line) * CELL,
            (_, Metric::Manhattan) => (line.x.abs() + line.y.abs()) * CELL,
            (_, Metric::Euclidean) => root_rounded_up(squared_length(line)),
        }
    }

    /// Whether `a` and `b` are at most the range apart.
    #[inline(always)]
    pub fn within(self, metric: Metric, a: Point, b: Point, range_millionths: i64) -> bool {
        if (self, metric) == (Self::Square, Metric::Chebyshev) {
            self.steps(self.vector(a, b)) * CELL <= range_millionths
        } else if (self, metric) == (Self::Square, Metric::Manhattan) {
            self.remoteness(metric, a, b) as i64 * CELL <= range_millionths
        } else if (self, metric) == (Self::Square, Metric::Euclidean) {
            range_millionths >= 0 && squared_length(self.vector(a, b)) <= square(range_millionths)
        } else if self == Self::Plane {
            range_millionths >= 0 && squared_on_plane(self.vector(a, b)) <= square(range_millionths)
        } else {
            self.distance(metric, a, b) <= range_millionths
        }
    }

    /// A whole number that grows with the distance, and takes no root to work out.
    #[inline(always)]
    pub fn remoteness(self, metric: Metric, a: Point, b: Point) -> u64 {
        let line = self.vector(a, b);
        let (x, y) = (line.x.unsigned_abs(), line.y.unsigned_abs());
        match (self, metric) {
            (Self::Hex, _) => self.steps(line) as u64,
            (Self::Plane, _) | (_, Metric::Euclidean) => (x * x).saturating_add(y * y),
            (_, Metric::Chebyshev) => x.max(y),
            (_, Metric::Manhattan) => x + y,
        }
    }

    /// A [remoteness](Self::remoteness) from `a` that no point between two corners is below.
    #[inline(always)]
    pub fn least_remoteness(self, metric: Metric, a: Point, min: Point, max: Point) -> u64 {
        let nearest = Point::new(a.x.max(min.x).min(max.x), a.y.max(min.y).min(max.y));
        if self != Self::Hex {
            return self.remoteness(metric, a, nearest);
        }
        // Another row may be shifted half a column nearer.
        let (columns, rows) = (a.x.abs_diff(nearest.x), a.y.abs_diff(nearest.y));
        u64::from(rows).max(u64::from(columns) + u64::from(rows / 2))
    }

    /// The greatest [remoteness](Self::remoteness) within a range, or `None` if that is below 0.
    #[inline]
    pub fn remoteness_within(self, metric: Metric, range_millionths: i64) -> Option<u64> {
        let range = u64::try_from(range_millionths.min(MAX_RANGE)).ok()?;
        let squared = |unit: i64| match range.checked_mul(range) {
            Some(squared) => squared / (unit * unit) as u64,
            None => (square(range as i64) / square(unit)).try_into().unwrap_or(u64::MAX),
        };
        Some(match (self, metric) {
            (Self::Plane, _) => squared(CELL / i64::from(crate::PER_METRE)),
            (Self::Square, Metric::Euclidean) => squared(CELL),
            _ => range / CELL as u64,
        })
    }

    /// Every cell within the range of `centre`, row by row. The caller bounds the range.
    pub fn disc(
        self,
        metric: Metric,
        centre: Point,
        range_millionths: i64,
    ) -> impl Iterator<Item = Point> + use<> {
        let (min, max) = (Point::new(i32::MIN, i32::MIN), Point::new(i32::MAX, i32::MAX));
        self.clipped_disc(metric, centre, range_millionths, min, max)
    }

    /// The part of a disc from corner `min` to corner `max`, both included.
    pub(crate) fn clipped_disc(
        self,
        metric: Metric,
        centre: Point,
        range_millionths: i64,
        min: Point,
        max: Point,
    ) -> impl Iterator<Item = Point> + use<> {
        let range = range_millionths.clamp(-1, MAX_RANGE);
        let radius = range.div_euclid(CELL);
        let squared_radius = match metric {
            Metric::Euclidean => (square(range) / square(CELL)) as i64,
            Metric::Chebyshev | Metric::Manhattan => 0,
        };
        let (x, y) = (i64::from(centre.x), i64::from(centre.y));
        ((y - radius).max(min.y.into())..(y + radius).min(max.y.into()) + 1).flat_map(move |row| {
            let down = row - y;
            let both_ways = |reach: i64| (reach, reach);
            let (left, right) = match (self, metric) {
                (Self::Hex, _) => (radius + down.min(0), radius - down.max(0)),
                (_, Metric::Chebyshev) => both_ways(radius),
                (_, Metric::Manhattan) => both_ways(radius - down.abs()),
                (_, Metric::Euclidean) => both_ways((squared_radius - down * down).isqrt()),
            };
            let middle = x + self.shear(y, row);
            ((middle - left).max(min.x.into())..(middle + right).min(max.x.into()) + 1)
                .map(move |column| Point::new(column as i32, row as i32))
        })
    }
}

fn root_rounded_up(square: u128) -> i64 {
    let Some(below) = square.checked_sub(1) else { return 0 };
    u64::try_from(below).map_or_else(|_| below.isqrt() as i64, |it| it.isqrt() as i64) + 1
}

#[inline]
fn square(value: i64) -> u128 {
    let size = u128::from(value.unsigned_abs());
    size * size
}

/// In millionths, squared.
#[inline]
fn squared_length(line: Vector) -> u128 {
    square(line.x * CELL) + square(line.y * CELL)
}

/// In millionths of a metre, squared.
#[inline]
fn squared_on_plane(line: Vector) -> u128 {
    let scale = CELL / i64::from(crate::PER_METRE);
    square(line.x * scale) + square(line.y * scale)
}
