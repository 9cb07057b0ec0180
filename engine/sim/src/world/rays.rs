//! What lines, rays and beams meet on the plane.

use quarrel_rules::Fixed;
use quarrel_space::{Blocks, Point, Stops, Sweep, Vec2};

use super::{UnitId, World, compass};

/// What a ray has met.
#[derive(Clone, Copy, Debug)]
pub struct Echo {
    pub distance: f64,
    pub at: Point,
    /// `None` for a wall or an obstacle.
    pub unit: Option<UnitId>,
}

impl World {
    /// The first body that a line from one place to another enters or begins in, and where.
    #[inline(never)]
    pub(crate) fn first_on_line(
        &self,
        (from, to): (Point, Point),
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<(UnitId, Point)> {
        let (field, start, by) =
            (self.field.as_ref()?, Vec2::from(from), Vec2::from(to) - from.into());
        let Some(toward) = by.unit() else {
            return field
                .overlapping(start, 0.0)
                .map(|disc| disc.id)
                .filter(|&id| counts(id))
                .min()
                .map(|id| (id, from));
        };
        let sweep = Sweep { from: start, toward, distance: by.length(), radius: 0.0 };
        field
            .first_body(&sweep, |disc| counts(disc.id))
            .map(|(contact, id)| (id, sweep.at(contact.distance).point()))
    }

    /// How far along a bearing the first terrain that blocks such lines is, and where.
    pub(crate) fn first_blocker(
        &self,
        from: Point,
        (bearing, range): (f64, f64),
        blocks: Blocks,
    ) -> Option<(f64, Point)> {
        let sweep =
            Sweep { from: from.into(), toward: Vec2::along(bearing), distance: range, radius: 0.0 };
        let contact = self.plane()?.first(&sweep, Stops::Line(blocks))?;
        Some((contact.distance, sweep.at(contact.distance).point()))
    }

    /// The first thing along a bearing: terrain that blocks such lines, or a solid unit that
    /// `counts` accepts.
    pub fn cast(
        &self,
        from: Point,
        (bearing, range): (f64, f64),
        blocks: Blocks,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<Echo> {
        let field = self.field.as_ref()?;
        let sweep =
            Sweep { from: from.into(), toward: Vec2::along(bearing), distance: range, radius: 0.0 };
        let fixed = field.plane.first(&sweep, Stops::Line(blocks)).map(|contact| (contact, None));
        let nearer =
            Sweep { distance: fixed.map_or(range, |(contact, _)| contact.distance), ..sweep };
        let body = field.first_body(&nearer, |disc| disc.solid && counts(disc.id));
        let (contact, unit) = body.map(|(contact, id)| (contact, Some(id))).or(fixed)?;
        Some(Echo { distance: contact.distance, at: sweep.at(contact.distance).point(), unit })
    }

    /// The units whose centres are in range, within half of `width` of a bearing, and in sight,
    /// nearest first, of those that `counts` accepts.
    pub fn beam(
        &self,
        from: Point,
        (bearing, range): (Fixed, Fixed),
        width: Fixed,
        counts: impl Fn(UnitId) -> bool,
    ) -> Vec<UnitId> {
        let (metric, axis) = (self.rules.game.metric, Vec2::along(compass(bearing).to_f64()));
        // The cosine of half the width, less a hair so that the very edge is inside.
        let least = -Vec2::along(width.min(Fixed::whole(360)).to_f64() / 2.0).y - 1e-12;
        let mut found =
            self.units_within_where((from, Some(range), metric), super::Sides::All, |id| {
                let way = Vec2::from(self[id].at) - from.into();
                // Most are plainly outside, which takes no root to see.
                let ahead = way.dot(axis);
                let outside = least > 0.01
                    && (ahead < 0.0 || ahead * ahead < 0.99 * least * least * way.dot(way));
                !outside && counts(id) && way.unit().is_none_or(|toward| toward.dot(axis) >= least)
            });
        found.retain(|&id| self.clear(from, self[id].at, Blocks::Sight));
        found.sort_by_cached_key(|&id| self.distance(metric, from, self[id].at));
        found
    }

    /// Seconds until a shot is nearest to a body, if that is soon enough and near enough with both
    /// keeping their course, and no obstacle stops the shot first.
    pub fn arrival(
        &self,
        shot: &super::Projectile,
        id: UnitId,
        (within, seconds): (f64, f64),
    ) -> Option<f64> {
        let (course, motion) = (&shot.flight.ray, self[id].detail().motion.as_ref()?);
        let (from, toward) = (
            Vec2::from(course.cell()),
            (Vec2::from(course.through()) - course.origin().into()).unit()?,
        );
        let speed = shot.flight.speed.to_f64() * self.rules.game.ticks_per_second.to_f64();
        let closing = toward * speed - Vec2::along(motion.heading.to_f64()) * motion.speed.to_f64();
        let gap = Vec2::from(self[id].at) - from;
        let time = gap.dot(closing) / closing.dot(closing);
        let near = time > 0.0 && time <= seconds && (gap - closing * time).length() <= within;
        let sweep = Sweep {
            from,
            toward,
            distance: (speed * time - self.radius(id)).max(0.0),
            radius: 0.0,
        };
        (near && self.plane()?.first(&sweep, Stops::Line(Blocks::Shots)).is_none()).then_some(time)
    }
}
