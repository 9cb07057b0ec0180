//! Bearings, and what rays and beams along them meet. Only the plane has them.

use quarrel_rules::{Fixed, Stage};
use quarrel_space::{Blocks, Point, Sweep, Vec2};

use crate::space::{Chart, Circle, Cover, Sides, Space, nearby};
use crate::tick::lineup;
use crate::{UnitId, World};

/// What a ray has met.
#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    pub distance: f64,
    pub at: Point,
    /// `None` for a wall or an obstacle.
    pub unit: Option<UnitId>,
}

/// A line from a place along a compass bearing.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    pub from: Point,
    pub bearing: Fixed,
    pub range: Fixed,
}

/// An angle from 0 up to 360.
#[inline]
pub fn compass(degrees: Fixed) -> Fixed {
    let (millionths, turn) = (degrees.millionths(), Fixed::whole(360).millionths());
    if (0..turn).contains(&millionths) {
        degrees
    } else {
        Fixed::from_millionths(millionths.rem_euclid(turn))
    }
}

/// The short way round from one bearing to another: from -180 up to 180.
pub(crate) fn turn_between(from: Fixed, to: Fixed) -> Fixed {
    compass(compass(to) - compass(from) + Fixed::whole(180)) - Fixed::whole(180)
}

impl Space {
    /// Whether things here face and aim along compass bearings.
    #[inline]
    pub fn has_bearings(&self) -> bool {
        matches!(self, Self::Plane(_))
    }

    /// The compass bearing from one place to another, if there are bearings.
    pub fn bearing(&self, from: Point, to: Point) -> Option<Fixed> {
        let Self::Plane(_) = self else { return None };
        Fixed::from_f64((Vec2::from(to) - from.into()).bearing()).map(compass)
    }

    /// A place along a bearing, far enough that rounding it hardly bends the line there.
    pub(crate) fn far_along(&self, from: Point, bearing: Fixed) -> Option<Point> {
        let Self::Plane(_) = self else { return None };
        Some((Vec2::along(bearing.to_f64()) * 1000.0 + from.into()).point())
    }
}

impl Beam {
    fn sweep(&self) -> Sweep {
        let toward = Vec2::along(compass(self.bearing).to_f64());
        Sweep { from: self.from.into(), toward, distance: self.range.to_f64(), radius: 0.0 }
    }

    /// The first terrain, unit or area on it that blocks such lines. It passes the units that `counts` refuses.
    pub fn first_blocker(
        &self,
        chart: Chart<'_>,
        blocks: Blocks,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<RayHit> {
        let sweep = self.sweep();
        let (distance, unit) = chart.first_on(&sweep, blocks, counts)?;
        Some(RayHit { distance, at: sweep.at(distance).point(), unit })
    }

    /// The first thing on it: a [blocker](Beam::first_blocker), or a solid unit that `counts` accepts. It passes
    /// the `ignored` unit.
    pub fn first_hit(
        &self,
        chart: Chart<'_>,
        blocks: Blocks,
        ignored: Option<UnitId>,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<RayHit> {
        let (Space::Plane(plane), mut sweep) = (chart.space, self.sweep()) else { return None };
        let blocker = self.first_blocker(chart, blocks, |id| Some(id) != ignored);
        let counts = |id| Some(id) != ignored && counts(id);
        sweep.distance = blocker.map_or(sweep.distance, |hit| hit.distance);
        let Some((contact, id)) = plane.first_body(&sweep, |body| body.solid && counts(body.id))
        else {
            return blocker;
        };
        let distance = contact.distance;
        Some(RayHit { distance, at: sweep.at(distance).point(), unit: Some(id) })
    }

    /// The units that `counts` accepts whose centres are in range, in sight, and within half of
    /// `width` degrees of it, nearest first. A toss settles a tie.
    pub fn units(
        &self,
        world: &World,
        width: Fixed,
        counts: impl Fn(UnitId) -> bool,
    ) -> Vec<UnitId> {
        let (from, axis, metric) = (self.from, self.sweep().toward, world.rules.game.metric);
        // The cosine of half the width, made a little smaller so that the very edge is inside.
        let least = -Vec2::along(width.min(Fixed::whole(360)).to_f64() / 2.0).y - 1e-12;
        let circle = Circle { centre: from, range: Some(self.range), metric };
        let mut found = nearby::units_within(world, circle, Sides::All, |id| {
            let way = Vec2::from(world[id].at) - from.into();
            // Most are plainly outside, which takes no root to see.
            let ahead = way.dot(axis);
            let outside = least > 0.01
                && (ahead < 0.0 || ahead * ahead < 0.99 * least * least * way.dot(way));
            !outside && counts(id) && way.unit().is_none_or(|toward| toward.dot(axis) >= least)
        });
        found.retain(|&id| Cover::from(from).sees(world, Cover::of(world, id), Fixed::MAX));
        lineup::sort(world, Stage::Projectiles, &mut found, |&id| id);
        found.sort_by_cached_key(|&id| world.space.distance(metric, from, world[id].at));
        found
    }
}
