//! The line of a shot, swept one cell at a time.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::distance::CELL;
use crate::topology::{HEX_STEPS, Vector};
use crate::{Dir, Point, Topology};

/// A line from the centre of one cell through the centre of another, and on without end.
///
/// Distance along it is counted on the longer axis on squares and in steps on hexes, so a centre
/// that lies on it `d` steps away is reached at exactly `d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ray {
    topology: Topology,
    origin: Point,
    through: Point,
    cell: Point,
}

/// A ray's passage from one cell into the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crossing {
    /// The last cell whose inside it crossed.
    pub from: Point,
    /// The cell that it entered.
    pub cell: Point,
    /// Where it entered.
    pub face: Face,
}

/// The part of a cell's outline through which a ray came in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    /// A side, crossed in this direction.
    Flat(Dir),
    /// Exactly a corner.
    Corner,
}

/// A moment in a ray's flight, as a fraction of the way from `origin` to `through`.
#[derive(Clone, Copy)]
struct Time {
    part: i64,
    whole: i64,
}

impl Time {
    /// A time with a `whole` of 0 never comes, and is later than any other.
    #[inline]
    fn compare(self, other: Self) -> Ordering {
        let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
        product(self.part, other.whole).cmp(&product(other.part, self.whole))
    }
}

/// The way to the next cell.
struct Hop {
    by: Vector,
    face: Face,
    time: Time,
}

impl Ray {
    /// A ray at the centre of `origin`, or `None` if `through` gives it no direction.
    pub fn new(topology: Topology, origin: Point, through: Point) -> Option<Self> {
        (origin != through).then_some(Self { topology, origin, through, cell: origin })
    }

    /// The cell where it began.
    pub fn origin(&self) -> Point {
        self.origin
    }

    /// The cell that sets its direction.
    pub fn through(&self) -> Point {
        self.through
    }

    /// The cell that it entered last, and at first the origin.
    pub fn cell(&self) -> Point {
        self.cell
    }

    /// Enters the next cell whose inside the line crosses, if it does so strictly before it has
    /// travelled the limit from the origin's centre.
    #[inline(always)]
    pub fn advance(&mut self, limit_millionths: i64) -> Option<Crossing> {
        const FACES: [Face; 9] = {
            let corner = Face::Corner;
            let [north, west, east, south] =
                [Face::Flat(Dir::N), Face::Flat(Dir::W), Face::Flat(Dir::E), Face::Flat(Dir::S)];
            [corner, north, corner, west, corner, east, corner, south, corner]
        };
        let Some((by, steps)) = self.repeated_hop() else {
            return self.advance_anywhere(limit_millionths);
        };
        if steps * CELL + CELL / 2 >= limit_millionths {
            return None;
        }
        let from = self.cell;
        self.cell = Point::new(from.x.checked_add(by.x as i32)?, from.y.checked_add(by.y as i32)?);
        Some(Crossing { from, cell: self.cell, face: FACES[(3 * by.y + by.x + 4) as usize] })
    }

    /// Takes back its last crossing, for a shot that something stops there.
    #[inline(always)]
    pub fn undo(&mut self, crossing: Crossing) {
        self.cell = crossing.from;
    }

    /// Whether another ray leads more than a right angle away from this one.
    pub fn is_against(&self, other: &Self) -> bool {
        let (own, other) = (self.aim(), other.aim());
        match self.topology {
            Topology::Hex => own.hex_dot(other) < 0,
            Topology::Square | Topology::Plane => own.x * other.x + own.y * other.y < 0,
        }
    }

    /// Advances as far as the limit allows, unless `open` refuses its present cell or one that it
    /// would enter. Then it stays, and gives that cell. `open` must refuse a cell that is off the
    /// map. `None` unless the ray is aimed at a neighbouring square.
    #[inline(always)]
    pub fn run(
        &mut self,
        limit_millionths: i64,
        open: impl Fn(Point) -> bool,
    ) -> Option<Result<(), Point>> {
        let ((by, mut steps), mut cell) = (self.repeated_hop()?, self.cell);
        while open(cell) {
            if steps * CELL + CELL / 2 >= limit_millionths {
                self.cell = cell;
                return Some(Ok(()));
            }
            (cell, steps) = (Point::new(cell.x + by.x as i32, cell.y + by.y as i32), steps + 1);
        }
        Some(Err(cell))
    }

    /// The hop that a ray aimed at a neighbouring square makes again and again, and how often it has.
    #[inline(always)]
    fn repeated_hop(&self) -> Option<(Vector, i64)> {
        let from_origin = |to: Point| {
            Vector::new(
                i64::from(to.x) - i64::from(self.origin.x),
                i64::from(to.y) - i64::from(self.origin.y),
            )
        };
        let (by, flown) = (from_origin(self.through), from_origin(self.cell));
        let is_neighbour = ((by.x + 1) as u64) < 3 && ((by.y + 1) as u64) < 3 && by.x | by.y != 0;
        if self.topology != Topology::Square || !is_neighbour {
            return None;
        }
        // Along the line, each of these is the count or 0.
        let steps = (flown.x * by.x) | (flown.y * by.y);
        (steps >= 0 && flown == Vector::new(steps * by.x, steps * by.y)).then_some((by, steps))
    }

    #[inline(never)]
    fn advance_anywhere(&mut self, limit_millionths: i64) -> Option<Crossing> {
        // Each arm is compiled for its own topology.
        match self.topology {
            Topology::Square | Topology::Plane => {
                self.advance_on(Topology::Square, limit_millionths)
            }
            Topology::Hex => self.advance_on(Topology::Hex, limit_millionths),
        }
    }

    #[inline(always)]
    fn advance_on(&mut self, topology: Topology, limit_millionths: i64) -> Option<Crossing> {
        let aim = topology.vector(self.origin, self.through);
        let flown = topology.vector(self.origin, self.cell);
        let hop = match topology {
            Topology::Square | Topology::Plane => square_hop(aim, flown),
            Topology::Hex => hex_hop(aim, flown),
        }?;
        let limit = Time { part: limit_millionths, whole: topology.steps(aim) * CELL };
        // Only a damaged ray is behind its origin, and only the end of `i32` stops a hop.
        if hop.time.part <= 0 || hop.time.compare(limit).is_ge() {
            return None;
        }
        let (from, cell) = (self.cell, topology.offset(self.cell, hop.by));
        if topology.vector(from, cell) != hop.by {
            return None;
        }
        self.cell = cell;
        Some(Crossing { from, cell, face: hop.face })
    }

    /// A fresh ray from the centre of `at`, with this one's direction reflected in a side that is
    /// crossed towards `face`. Hexes have no side to the `N` or `S`, so those reflect nothing.
    #[must_use]
    pub fn mirrored(&self, at: Point, face: Dir) -> Self {
        let aim = self.aim();
        let reflected = self.topology.unit(face).map_or(aim, |normal| {
            let twice_along = match self.topology {
                Topology::Hex => aim.hex_dot(normal),
                Topology::Square | Topology::Plane => {
                    2 * (aim.x * normal.x + aim.y * normal.y) / (normal.x.abs() + normal.y.abs())
                }
            };
            aim.plus(-twice_along, normal)
        });
        let through = self.topology.offset(at, reflected);
        Self { topology: self.topology, origin: at, through, cell: at }
    }

    /// Where it is after travelling so far, for display only. A cell's centre is at its column
    /// and row. On hexes the shift of odd rows is taken out, and blended between two rows.
    pub fn position(&self, travelled_millionths: i64) -> (f64, f64) {
        let aim = self.aim();
        let length = (self.topology.steps(aim).max(1) * CELL) as f64;
        let along = |axis: i64| axis as f64 * travelled_millionths as f64 / length;
        let start_y = f64::from(self.origin.y);
        let (x, y) = (f64::from(self.origin.x) + along(aim.x), start_y + along(aim.y));
        let shift = |row: f64| (1.0 - (row.rem_euclid(2.0) - 1.0).abs()) / 2.0;
        match self.topology {
            Topology::Square | Topology::Plane => (x, y),
            Topology::Hex => (x + along(aim.y) / 2.0 + shift(start_y) - shift(y), y),
        }
    }

    #[inline]
    fn aim(&self) -> Vector {
        self.topology.vector(self.origin, self.through)
    }
}

/// Leaves a square by whichever of its two far sides the line meets first.
#[inline]
fn square_hop(aim: Vector, flown: Vector) -> Option<Hop> {
    let side =
        |aim: i64, flown: i64| Time { part: 2 * flown * aim.signum() + 1, whole: 2 * aim.abs() };
    let (across, down) = (side(aim.x, flown.x), side(aim.y, flown.y));
    let (x, y) = (aim.x.signum(), aim.y.signum());
    let flat = |sign, back, forth| Face::Flat(if sign < 0 { back } else { forth });
    let (by, face, time) = match across.compare(down) {
        Ordering::Less => (Vector::new(x, 0), flat(x, Dir::W, Dir::E), across),
        Ordering::Greater => (Vector::new(0, y), flat(y, Dir::N, Dir::S), down),
        Ordering::Equal => (Vector::new(x, y), Face::Corner, across),
    };
    (time.whole > 0).then_some(Hop { by, face, time })
}

/// Leaves a hex by the side that the line meets first. The side towards a neighbour lies where
/// the dot product with that step is 1 more than at the centre.
fn hex_hop(aim: Vector, flown: Vector) -> Option<Hop> {
    let mut first: Option<Hop> = None;
    for (dir, by) in HEX_STEPS {
        let time = Time { part: by.hex_dot(flown) + 1, whole: by.hex_dot(aim) };
        if time.whole <= 0 {
            continue;
        }
        let hop = Hop { by, face: Face::Flat(dir), time };
        first = Some(match first {
            None => hop,
            Some(other) => match time.compare(other.time) {
                Ordering::Less => hop,
                Ordering::Greater => other,
                Ordering::Equal => through_hex_corner(hop, other),
            },
        });
    }
    first
}

/// At the corner between two sides, the line enters the neighbour that it heads for more
/// directly. If it favours neither, it runs along the edge between them to the hex beyond.
fn through_hex_corner(a: Hop, b: Hop) -> Hop {
    let (by, time) = match a.time.whole.cmp(&b.time.whole) {
        Ordering::Greater => (a.by, a.time),
        Ordering::Less => (b.by, b.time),
        Ordering::Equal => (a.by.plus(1, b.by), Time { part: a.time.part + 1, ..a.time }),
    };
    Hop { by, face: Face::Corner, time }
}
