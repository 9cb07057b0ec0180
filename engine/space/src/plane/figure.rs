//! The ground that a body takes up: a circle, or a box with its sides along the axes.

use super::{Contact, Sweep, Vec2};
use crate::{Metric, PER_METRE, Point, Topology};

/// Boxes that overlap by less than this only touch, however their sides were rounded.
pub(super) const TOUCH: f64 = 1e-9;

/// A body where it stands. A circle has only a `radius`, and a box only a `half`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figure {
    pub at: Vec2,
    /// Half of its width and height.
    pub half: Vec2,
    pub radius: f64,
}

impl Figure {
    #[inline]
    pub fn circle(at: Vec2, radius: f64) -> Self {
        Self { at, half: Vec2::default(), radius }
    }

    #[inline]
    pub fn rectangle(at: Vec2, half: Vec2) -> Self {
        Self { at, half, radius: 0.0 }
    }

    #[inline]
    pub fn is_box(&self) -> bool {
        self.half.x > 0.0
    }

    /// The corners of the least box that holds it.
    #[inline]
    pub fn bounds(&self) -> (Vec2, Vec2) {
        let half = self.half + Vec2::new(self.radius, self.radius);
        (self.at - half, self.at + half)
    }

    /// How far its edge can be from its centre.
    #[inline]
    pub fn reach(&self) -> f64 {
        if self.is_box() { self.half.length() } else { self.radius }
    }

    /// Whether they share any ground. Touching is not enough.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let (apart, radius) = (self.at - other.at, self.radius + other.radius);
        if !self.is_box() && !other.is_box() {
            return apart.dot(apart) < radius * radius;
        }
        let gap = Vec2::new(apart.x.abs(), apart.y.abs()) - (self.half + other.half);
        gap.x.max(gap.y) < -TOUCH
            || Vec2::new(gap.x.max(0.0), gap.y.max(0.0)).length() < radius - TOUCH
    }

    #[inline]
    pub fn covers(&self, at: Vec2) -> bool {
        self.overlaps(&Self::circle(at, 0.0))
    }

    /// Its part that is nearest to a place, which is that place if it is inside.
    pub fn nearest(&self, to: Vec2) -> Vec2 {
        let core = self.at + clamped(to - self.at, self.half);
        core + (to - core).unit().unwrap_or_default() * self.radius.min((to - core).length())
    }

    /// Where a sweep meets it. One that starts in touch with it meets it at once if it heads inward, and
    /// otherwise not at all.
    #[inline]
    pub fn contact(&self, sweep: &Sweep) -> Option<Contact> {
        match self.is_box() {
            true => self.contact_with_box(sweep),
            false => sweep.meets_circle(self.at, self.radius),
        }
    }

    fn contact_with_box(&self, sweep: &Sweep) -> Option<Contact> {
        let (start, toward, half) = (sweep.from - self.at, sweep.toward, self.half);
        if self.overlaps(&Self::circle(sweep.from, sweep.radius)) {
            let normal = (start - clamped(start, half)).unit().or(start.unit())?;
            return (toward.dot(normal) < -TOUCH).then_some(Contact { distance: 0.0, normal });
        }
        // A point cannot slip along the seam between two boxes.
        let margin = if sweep.radius > 0.0 { sweep.radius } else { TOUCH };
        let (enters_x, leaves_x) = between_sides(start.x, toward.x, half.x + margin)?;
        let (enters_y, leaves_y) = between_sides(start.y, toward.y, half.y + margin)?;
        let distance = enters_x.max(enters_y).max(0.0);
        if distance > sweep.distance || leaves_x.min(leaves_y) <= distance.max(1e-6) {
            return None;
        }
        let entry = start + toward * distance;
        if sweep.radius > 0.0 && entry.x.abs() > half.x && entry.y.abs() > half.y {
            return sweep.meets_circle(self.at + clamped(entry, half), 0.0);
        }
        let normal = match enters_x.total_cmp(&enters_y) {
            std::cmp::Ordering::Greater => Vec2::new(-toward.x.signum(), 0.0),
            std::cmp::Ordering::Less => Vec2::new(0.0, -toward.y.signum()),
            std::cmp::Ordering::Equal => toward * -1.0,
        };
        Some(Contact { distance, normal })
    }
}

fn clamped(offset: Vec2, half: Vec2) -> Vec2 {
    Vec2::new(offset.x.clamp(-half.x, half.x), offset.y.clamp(-half.y, half.y))
}

/// How far along it a line comes within `half` of 0 on one axis, and leaves again.
pub(super) fn between_sides(start: f64, toward: f64, half: f64) -> Option<(f64, f64)> {
    if toward == 0.0 {
        return (start.abs() < half).then_some((f64::NEG_INFINITY, f64::INFINITY));
    }
    let half = half.copysign(toward);
    Some(((-half - start) / toward, (half - start) / toward))
}

/// What distances count from, around a place, in a [`Point`]'s units. By default, the place itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hull {
    /// Half of a box's width and height.
    pub half: Point,
    pub radius: i32,
}

impl Hull {
    const MILLIONTHS: i64 = 1_000_000 / PER_METRE as i64;

    #[inline(always)]
    pub fn is_box(self) -> bool {
        self.half.x != 0
    }

    #[inline(always)]
    pub fn is_point(self) -> bool {
        self.half.x | self.radius == 0
    }

    pub fn figure(self, at: Point) -> Figure {
        let radius = f64::from(self.radius) / f64::from(PER_METRE);
        Figure { at: at.into(), half: self.half.into(), radius }
    }

    /// From its edge to another's, in millionths of a metre, rounded up. It is 0 if they overlap.
    pub fn gap(self, at: Point, other: Self, other_at: Point) -> i64 {
        let apart = |a: i32, b: i32, half: i32| {
            a.abs_diff(b).saturating_sub(half as u32).min(i32::MAX as u32) as i32
        };
        let cores = Point::new(
            apart(at.x, other_at.x, self.half.x + other.half.x),
            apart(at.y, other_at.y, self.half.y + other.half.y),
        );
        let distance = Topology::Plane.distance(Metric::Euclidean, Point::default(), cores);
        (distance - i64::from(self.radius + other.radius) * Self::MILLIONTHS).max(0)
    }

    /// How far its edge can be from its centre, in millionths of a metre.
    pub fn reach(self) -> i64 {
        let corner = Topology::Plane.distance(Metric::Euclidean, Point::default(), self.half);
        corner + i64::from(self.radius) * Self::MILLIONTHS
    }
}
