//! How cells neighbour each other, and the vectors between them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Coin, Dir, Point, Vec2};

/// The shape of a map's cells, if it has any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topology {
    /// Squares, each with eight neighbours.
    Square,
    /// Pointy-topped hexes, each with six neighbours. Odd rows are shifted right.
    Hex,
    /// No cells: continuous space, in metres. Every distance is a straight line.
    Plane,
}

/// A displacement that means the same wherever it starts. On hexes that takes axial coordinates:
/// `x` counts steps east and `y` steps south-east.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vector {
    pub x: i64,
    pub y: i64,
}

impl Vector {
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// This vector with `other` added `times` times.
    #[inline]
    pub const fn plus(self, times: i64, other: Self) -> Self {
        Self::new(self.x + times * other.x, self.y + times * other.y)
    }

    /// The dot product of two hex vectors, scaled so that one step with itself gives 2.
    #[inline]
    pub const fn hex_dot(self, other: Self) -> i64 {
        self.x * other.x + self.y * other.y + (self.x + self.y) * (other.x + other.y)
    }
}

/// The six steps between hexes, clockwise.
pub(crate) const HEX_STEPS: [(Dir, Vector); 6] = [
    (Dir::NE, Vector::new(1, -1)),
    (Dir::E, Vector::new(1, 0)),
    (Dir::SE, Vector::new(0, 1)),
    (Dir::SW, Vector::new(-1, 1)),
    (Dir::W, Vector::new(-1, 0)),
    (Dir::NW, Vector::new(0, -1)),
];

/// The eight steps between squares, in the order of [`Dir`].
const SQUARE_STEPS: [(i64, i64); 8] =
    [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

impl Topology {
    /// As content spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Square => "square",
            Self::Hex => "hex",
            Self::Plane => "plane",
        }
    }

    /// The directions in which a cell has neighbours, clockwise from the top.
    #[inline]
    pub fn dirs(self) -> &'static [Dir] {
        match self {
            Self::Square | Self::Plane => &Dir::ALL,
            Self::Hex => &[Dir::NE, Dir::E, Dir::SE, Dir::SW, Dir::W, Dir::NW],
        }
    }

    /// The neighbour of `from`, or `None` for `N` and `S` on hexes. On the plane, a metre on.
    #[inline]
    pub fn step(self, from: Point, dir: Dir) -> Option<Point> {
        let unit = self.unit(dir)?;
        if self == Self::Plane {
            return Some(
                (Vec2::from(from) + Vec2::new(unit.x as f64, unit.y as f64).unit()?).point(),
            );
        }
        Some(self.offset(from, unit))
    }

    /// Whether one step leads from one cell to the other.
    #[inline]
    pub fn are_neighbours(self, a: Point, b: Point) -> bool {
        self.steps(self.vector(a, b)) == 1
    }

    /// The direction nearest in angle to the line from `from` to `to`, or `None` if they are
    /// equal. Only hexes have ties, which a coin breaks. It is tossed only then.
    pub fn direction(self, from: Point, to: Point, coin: impl FnOnce() -> Coin) -> Option<Dir> {
        if from == to {
            return None;
        }
        let line = self.vector(from, to);
        if self == Self::Hex {
            let most = HEX_STEPS.iter().map(|(_, step)| step.hex_dot(line)).max()?;
            let mut nearest = HEX_STEPS.iter().filter(|(_, step)| step.hex_dot(line) == most);
            let (first, _) = *nearest.next()?;
            return Some(
                nearest.next().map_or(first, |&(second, _)| [first, second][coin().below(2)]),
            );
        }
        if self.steps(line) == 1 {
            const AROUND: [Dir; 9] =
                [Dir::NW, Dir::N, Dir::NE, Dir::W, Dir::N, Dir::E, Dir::SW, Dir::S, Dir::SE];
            return Some(AROUND[(3 * line.y + line.x + 4) as usize]);
        }
        // An axis counts when it exceeds tan 22.5° = √2 - 1 of the other. Squaring keeps it exact.
        let sum = i128::from(line.x.abs() + line.y.abs()).pow(2);
        let sign = |axis: i64, other: i64| {
            if sum > 2 * i128::from(other).pow(2) { axis.signum() } else { 0 }
        };
        let step = (sign(line.x, line.y), sign(line.y, line.x));
        Dir::ALL.into_iter().find(|&dir| SQUARE_STEPS[dir as usize] == step)
    }

    /// `point` moved by the vector from `from` to `to`.
    #[inline]
    pub fn translate(self, point: Point, from: Point, to: Point) -> Point {
        let along = |point: i32, from: i32, to: i32| point.saturating_add(to.saturating_sub(from));
        match self {
            Self::Square | Self::Plane => {
                Point::new(along(point.x, from.x, to.x), along(point.y, from.y, to.y))
            }
            Self::Hex => self.offset(point, self.vector(from, to)),
        }
    }

    /// A place of the map, moved as far and in the same way as `by` lies from `[0, 0]`. That is no
    /// further than a map's side can be.
    #[inline(always)]
    pub fn shift(self, at: Point, by: Point) -> Point {
        match self {
            Self::Hex => self.translate(at, Point::default(), by),
            Self::Square | Self::Plane => {
                Point::new(at.x.wrapping_add(by.x), at.y.wrapping_add(by.y))
            }
        }
    }

    /// One step in `dir`, where there is such a step.
    #[inline]
    pub(crate) fn unit(self, dir: Dir) -> Option<Vector> {
        let (x, y) = SQUARE_STEPS[dir as usize];
        match (self, dir) {
            (Self::Hex, Dir::N | Dir::S) => None,
            (Self::Hex, Dir::SE | Dir::NW) => Some(Vector::new(0, y)),
            _ => Some(Vector::new(x, y)),
        }
    }

    #[inline]
    pub(crate) fn vector(self, from: Point, to: Point) -> Vector {
        let (from_y, to_y) = (i64::from(from.y), i64::from(to.y));
        let columns = i64::from(to.x) - i64::from(from.x);
        Vector::new(columns - self.shear(from_y, to_y), to_y - from_y)
    }

    /// Saturates, so that points far beyond `MAX_COORD` give a wrong answer and no panic.
    #[inline]
    pub(crate) fn offset(self, from: Point, by: Vector) -> Point {
        let narrow = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let y = i64::from(from.y) + by.y;
        Point::new(narrow(i64::from(from.x) + by.x + self.shear(from.y.into(), y)), narrow(y))
    }

    /// The fewest steps between neighbours that add up to `vector`.
    #[inline]
    pub(crate) fn steps(self, vector: Vector) -> i64 {
        let longer = vector.x.abs().max(vector.y.abs());
        match self {
            Self::Square | Self::Plane => longer,
            Self::Hex => longer.max((vector.x + vector.y).abs()),
        }
    }

    /// How many columns the `y` axis of a [`Vector`] drifts between two rows.
    #[inline]
    pub(crate) fn shear(self, from_row: i64, to_row: i64) -> i64 {
        match self {
            Self::Square | Self::Plane => 0,
            Self::Hex => (to_row >> 1) - (from_row >> 1),
        }
    }
}
