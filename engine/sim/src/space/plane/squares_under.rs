//! The square metres that shots and bodies pass over, by which brains look up danger.

use quarrel_space::{Point, Vec2};

use crate::space::{Build, Space};

/// A larger body minds only so many metres round its centre, and a shot's line only so many of a tick.
const WIDEST: f64 = 8.0;
const LONGEST: f64 = 256.0;

fn square(at: Vec2) -> Point {
    Point::new(at.x as i32, at.y as i32)
}

impl Space {
    /// The cells or square metres that a shot enters between two places of its forecast.
    pub(crate) fn squares_crossed(
        &self,
        from: Point,
        to: Point,
    ) -> impl Iterator<Item = Point> + use<> {
        let (has_cells, line) = (self.cells().is_some(), Vec2::from(to) - from.into());
        let samples = if has_cells { 0 } else { (4.0 * line.length().min(LONGEST)) as u32 + 1 };
        let place = move |n| square(Vec2::from(from) + line * (f64::from(n) / f64::from(samples)));
        (1..=samples).map(place).chain(has_cells.then_some(to))
    }

    /// The cell of a unit at a place, or the square metres round its body.
    pub(crate) fn squares_under(
        &self,
        build: Build,
        at: Point,
    ) -> impl Iterator<Item = Point> + use<> {
        let corner =
            |sign: f64| square(Vec2::from(at) + Vec2::new(sign, sign) * build.radius.min(WIDEST));
        let (min, max) =
            if self.cells().is_some() { (at, at) } else { (corner(-1.0), corner(1.0)) };
        (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| Point::new(x, y)))
    }
}
