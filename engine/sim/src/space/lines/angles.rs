//! Angles and scatter, which treat the centres of cells as places on a flat drawing of the map.

use quarrel_rules::Fixed;
use quarrel_space::{Metric, Point, Topology, Vec2, rounded};

use crate::Rng;
use crate::space::sites::{middle_of_square, square_of};
use crate::space::{Course, Space};

/// How far apart two rows of hexes are, where two neighbours are 1 apart.
const HEX_ROW: f64 = 0.866_025_403_784_438_6;
/// Degrees by which rounding may miss the very edge of an angle.
const SLACK: f64 = 1e-7;
/// A wider scatter is sampled for a forecast, and not listed.
const WIDEST_LISTED: Fixed = Fixed::whole(8);

/// A part of a circle, whose point is the centre of an area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cone {
    pub toward: Point,
    pub degrees: Fixed,
}

impl Space {
    pub(in crate::space) fn drawn_at(&self, at: Point) -> Vec2 {
        match self.topology() {
            Topology::Plane => at.into(),
            Topology::Square => Vec2::new(at.x.into(), at.y.into()),
            Topology::Hex => {
                Vec2::new(f64::from(at.x) + f64::from(at.y & 1) / 2.0, f64::from(at.y) * HEX_ROW)
            }
        }
    }

    /// A cell or a place that is drawn close to `at`.
    fn drawn_near(&self, at: Vec2) -> Point {
        match self.topology() {
            Topology::Plane => at.point(),
            Topology::Square => Point::new(rounded(at.x), rounded(at.y)),
            Topology::Hex => {
                let row = rounded(at.y / HEX_ROW);
                Point::new(rounded(at.x - f64::from(row & 1) / 2.0), row)
            }
        }
    }

    fn degrees(&self, from: Point, to: Point) -> f64 {
        (self.drawn_at(to) - self.drawn_at(from)).bearing()
    }

    /// Whether a place lies in a cone, whose edges belong to it and whose point does not.
    pub(crate) fn is_in_cone(&self, point: Point, cone: Cone, place: Point) -> bool {
        let off = short_way(self.degrees(point, cone.toward), self.degrees(point, place));
        place != point && off.abs() <= cone.degrees.to_f64() / 2.0 + SLACK
    }

    /// A course from where a shot is, turned toward a place by at most so many degrees. `None` if it has no need to
    /// turn. `goes_left` decides for a place that is straight behind.
    pub(crate) fn veer(
        &self,
        course: &Course,
        to: Point,
        most: Fixed,
        goes_left: impl FnOnce() -> bool,
    ) -> Option<Course> {
        let (at, most) = (course.at(), most.to_f64());
        let heading = self.degrees(course.origin(), course.through());
        let off = short_way(heading, self.degrees(at, to));
        if at == to || most <= 0.0 || off.abs() <= SLACK {
            return None;
        } else if off.abs() <= most + SLACK {
            return Course::new(self, at, to);
        }
        let is_left = if off.abs() >= 180.0 - SLACK { goes_left() } else { off < 0.0 };
        let ahead = Vec2::along(if is_left { heading - most } else { heading + most }) * 1000.0;
        Course::new(self, at, self.drawn_near(self.drawn_at(at) + ahead))
    }

    /// Evenly one of the places within a range that `will_do` accepts, on a map of this size. It is `centre` if many
    /// tries find none.
    pub(crate) fn scatter(
        &self,
        (metric, size): (Metric, [u32; 2]),
        centre: Point,
        range: Fixed,
        rng: &mut Rng,
        will_do: impl Fn(Point) -> bool,
    ) -> Point {
        let unit =
            if self.has_whole_coordinates() { 1 } else { i64::from(quarrel_space::PER_METRE) };
        let reach = (range * Fixed::whole(unit)).floor();
        let mut along = |centre: i32, side: u32| {
            let (centre, last) = (i64::from(centre), i64::from(side) * unit - 1);
            rng.between((centre - reach).clamp(0, last), (centre + reach).clamp(0, last)) as i32
        };
        let mut tries =
            (0..64).map(|_| Point::new(along(centre.x, size[0]), along(centre.y, size[1])));
        tries.find(|&at| self.within(metric, centre, at, range) && will_do(at)).unwrap_or(centre)
    }

    /// The places that [`Space::scatter`] picks among, and whether those are all of them. Otherwise they are spread
    /// evenly over the range.
    pub(crate) fn scatter_places(
        &self,
        metric: Metric,
        centre: Point,
        range: Fixed,
    ) -> (Vec<Point>, bool) {
        /// Turning by this each time spreads places as a sunflower does its seeds.
        const GOLDEN_ANGLE: f64 = 137.507_764;
        if self.has_whole_coordinates() && range <= WIDEST_LISTED {
            return (self.cells_within(metric, centre, range), true);
        }
        let (middle, range) = (self.drawn_at(centre), range.to_f64().min(1e4));
        let place = |index: u32| {
            let out = (f64::from(index) / 48.0).sqrt() * range;
            self.drawn_near(middle + Vec2::along(f64::from(index) * GOLDEN_ANGLE) * out)
        };
        ((0..=48).map(place).collect(), false)
    }

    /// The cells that the line from the cell of one place to that of another enters, in order, whatever their terrain.
    pub fn cells_between(&self, from: Point, to: Point) -> Vec<Point> {
        let between = |topology: Topology, from, to| {
            let Some(mut ray) = quarrel_space::Ray::new(topology, from, to) else {
                return Vec::new();
            };
            let length = topology.distance(Metric::Chebyshev, from, to);
            std::iter::from_fn(|| Some(ray.advance(length)?.cell)).collect()
        };
        match self {
            Self::Grid(_) => between(self.topology(), from, to),
            Self::Plane(_) => {
                let squares = between(Topology::Square, square_of(from), square_of(to));
                squares.into_iter().map(middle_of_square).collect()
            }
        }
    }
}

/// The turn from one bearing to another, from -180 up to 180.
fn short_way(from: f64, to: f64) -> f64 {
    (to - from + 540.0) % 360.0 - 180.0
}
