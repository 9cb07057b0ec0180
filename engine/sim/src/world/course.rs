//! The straight line of a shot, in any space.

use quarrel_rules::Fixed;
use quarrel_space::{Point, Ray, Topology, Vec2};
use serde::{Deserialize, Serialize};

/// A line from one place through another, and how far along it a shot is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Course {
    Grid(Ray),
    Plane { origin: Point, through: Point, at: Point },
}

impl Course {
    /// `None` if `through` gives it no direction.
    pub fn new(space: Topology, origin: Point, through: Point) -> Option<Self> {
        match space {
            Topology::Plane => {
                (origin != through).then_some(Self::Plane { origin, through, at: origin })
            }
            _ => Ray::new(space, origin, through).map(Self::Grid),
        }
    }

    #[inline]
    pub fn origin(&self) -> Point {
        match self {
            Self::Grid(ray) => ray.origin(),
            Self::Plane { origin, .. } => *origin,
        }
    }

    pub fn through(&self) -> Point {
        match self {
            Self::Grid(ray) => ray.through(),
            Self::Plane { through, .. } => *through,
        }
    }

    /// The cell that the shot is in, or its place on the plane.
    #[inline]
    pub fn cell(&self) -> Point {
        match self {
            Self::Grid(ray) => ray.cell(),
            Self::Plane { at, .. } => *at,
        }
    }

    /// On the plane, puts the shot where it has struck.
    pub(crate) fn stop_at(&mut self, place: Point) {
        if let Self::Plane { at, .. } = self {
            *at = place;
        }
    }

    /// Its exact place, for drawing.
    pub(crate) fn position(&self, travelled: Fixed) -> (f64, f64) {
        match self {
            Self::Grid(ray) => ray.position(travelled.millionths()),
            Self::Plane { at, .. } => (Vec2::from(*at).x, Vec2::from(*at).y),
        }
    }
}
