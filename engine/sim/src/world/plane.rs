//! Bodies on the plane: where they are, what they touch, and what rays and beams find.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Name, Outcome};
use quarrel_space::{
    Blocks, Buckets, Contact, Crowd, Glide, Plane, Point, Stops, Sweep, Topology, Vec2,
};
use serde::{Deserialize, Serialize};

use super::{UnitId, World};
use crate::{Report, is_default};

/// How a body is moving and pointing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Motion {
    pub heading: Fixed,
    /// The speed that it is driving at, which whatever it touches may hold it below.
    pub drive: Fixed,
    /// The speed that it really made on its last tick. Below 0 in reverse.
    pub speed: Fixed,
    /// It met something on its last tick.
    #[serde(skip_serializing_if = "is_default")]
    pub touching: bool,
    /// The bearing of each mount.
    #[serde(skip_serializing_if = "is_default")]
    pub mounts: BTreeMap<Name, Fixed>,
}

/// A body in the broad phase, with all that the narrow phase needs of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    id: UnitId,
    at: Vec2,
    radius: f64,
    solid: bool,
}

/// The plane's obstacles, and its bodies by where their centres are.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub plane: std::sync::Arc<Plane>,
    bodies: Buckets<Disc>,
    /// The largest radius of any type of unit.
    widest: f64,
}

impl Field {
    pub fn new(plane: Plane, rules: &quarrel_rules::Rules) -> Self {
        let widest = rules
            .definitions
            .units
            .iter()
            .map(|unit| unit.body.radius)
            .max()
            .unwrap_or_default()
            .to_f64();
        Self { bodies: Buckets::new(plane.size(), 8.0, 512), plane: plane.into(), widest }
    }

    /// The first body that a sweep meets, of those that `counts` accepts.
    fn first_body(
        &self,
        sweep: &Sweep,
        counts: impl Fn(&Disc) -> bool,
    ) -> Option<(Contact, UnitId)> {
        let test = |disc: &Disc| {
            let contact = sweep.meets_circle(disc.at, disc.radius).filter(|_| counts(disc))?;
            Some((contact.distance, Met(disc.id, contact)))
        };
        self.bodies.first(sweep, self.widest, test).map(|(_, Met(id, contact))| (contact, id))
    }

    fn overlapping(&self, at: Vec2, radius: f64) -> impl Iterator<Item = &Disc> {
        let near = self.bodies.near(at, radius + self.widest);
        near.filter(move |disc| {
            (disc.at - at).dot(disc.at - at) < (disc.radius + radius) * (disc.radius + radius)
        })
    }
}

/// A body that was met. Of two at one distance, the one that entered the match first counts.
struct Met(UnitId, Contact);

impl Ord for Met {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Met {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Met {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Met {}

/// The bodies that are in one body's way.
struct Others<'a, F> {
    field: &'a Field,
    counts: F,
}

impl<F: Fn(&Disc) -> bool> Crowd for Others<'_, F> {
    type Body = UnitId;

    fn first(&self, sweep: &Sweep) -> Option<(Contact, UnitId)> {
        self.field.first_body(sweep, &self.counts)
    }

    fn overlaps(&self, at: Vec2, radius: f64) -> bool {
        self.field.overlapping(at, radius).any(&self.counts)
    }
}

/// What a ray has met.
#[derive(Clone, Copy, Debug)]
pub struct Echo {
    pub distance: f64,
    pub at: Point,
    /// `None` for a wall or an obstacle.
    pub unit: Option<UnitId>,
}

/// An angle from 0 up to 360.
pub fn compass(degrees: Fixed) -> Fixed {
    Fixed::from_millionths(degrees.millionths().rem_euclid(Fixed::whole(360).millionths()))
}

/// The short way round from one bearing to another: from -180 up to 180.
pub(crate) fn turn_between(from: Fixed, to: Fixed) -> Fixed {
    compass(compass(to) - compass(from) + Fixed::whole(180)) - Fixed::whole(180)
}

impl World {
    /// The obstacles, if the match is on the plane.
    #[inline]
    pub fn plane(&self) -> Option<&Plane> {
        self.field.as_ref().map(|field| &*field.plane)
    }

    /// On the plane, the compass bearing from one place to another.
    pub fn bearing(&self, from: Point, to: Point) -> Option<Fixed> {
        self.plane()
            .and_then(|_| Fixed::from_f64((Vec2::from(to) - from.into()).bearing()))
            .map(compass)
    }

    pub fn radius(&self, id: UnitId) -> f64 {
        self.rules[self[id].kind].body.radius.to_f64()
    }

    /// Metres or cells a second, as of the unit's last tick.
    pub fn speed(&self, id: UnitId) -> Fixed {
        let unit = &self[id];
        match &unit.detail().motion {
            Some(motion) if motion.speed != Fixed::ZERO || unit.moved_on != self.tick() => {
                motion.speed
            }
            _ if unit.moved_on != self.tick() || unit.moved_on == 0 => Fixed::ZERO,
            _ => {
                self.distance(self.rules.game.metric, unit.came_from, unit.at)
                    * self.rules.game.ticks_per_second
            }
        }
    }

    /// Where a mount points. One that the unit lacks points along its heading.
    pub fn mount(&self, id: UnitId, mount: &str) -> Fixed {
        let motion = self[id].detail().motion.as_ref();
        motion.map_or(Fixed::ZERO, |motion| {
            motion.mounts.get(mount).copied().unwrap_or(motion.heading)
        })
    }

    pub(super) fn add_body(&mut self, id: UnitId) {
        let disc = Disc {
            id,
            at: self[id].at.into(),
            radius: self.radius(id),
            solid: self[id].profile.solid,
        };
        self.field.iter_mut().for_each(|field| field.bodies.list_mut(disc.at).push(disc));
    }

    pub(super) fn remove_body(&mut self, id: UnitId) {
        let at = self[id].at.into();
        self.field
            .iter_mut()
            .for_each(|field| field.bodies.list_mut(at).retain(|disc| disc.id != id));
    }

    /// The first solid body that a circle would overlap, of those that `counts` accepts.
    pub(super) fn body_at(
        &self,
        at: Point,
        radius: f64,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<UnitId> {
        let bodies = self.field.as_ref()?.overlapping(at.into(), radius);
        bodies.filter(|disc| disc.solid && counts(disc.id)).map(|disc| disc.id).min()
    }

    /// The bodies whose centres may be within a distance, in no particular order.
    pub(super) fn bodies_near(&self, at: Point, range: f64) -> impl Iterator<Item = UnitId> {
        self.field
            .iter()
            .flat_map(move |field| field.bodies.near(at.into(), range))
            .map(|disc| disc.id)
    }

    /// Where a body would end up, with only the units that `avoid` picks in its way.
    pub(crate) fn glide(
        &self,
        id: UnitId,
        by: Vec2,
        slides: bool,
        avoid: impl Fn(UnitId) -> bool,
    ) -> Glide<UnitId> {
        let unit = &self[id];
        let Some(field) = &self.field else { return Glide { to: unit.at, met: Some(None) } };
        let solid = unit.profile.solid;
        let others = Others {
            field,
            counts: |disc: &Disc| solid && disc.solid && disc.id != id && avoid(disc.id),
        };
        field.plane.glide((unit.at, self.radius(id), unit.profile.layer()), by, slides, &others)
    }

    /// Where a step or a push on the plane would end, and what would stop it.
    pub fn shove(&self, id: UnitId, by: Vec2, avoid: impl Fn(UnitId) -> bool) -> (Point, Report) {
        let Glide { to, met } = self.glide(id, by, false, avoid);
        let outcome = match met {
            None => Outcome::Done,
            Some(None) => Outcome::Wall,
            Some(Some(_)) => Outcome::Unit,
        };
        let amount = self.distance(self.rules.game.metric, self[id].at, to);
        (to, Report { outcome, amount, other: met.flatten() })
    }

    /// The bodies that are not solid, and that a body has just come to touch on its way from `from`.
    pub(crate) fn brushed(&self, id: UnitId, from: Point) -> Vec<UnitId> {
        let (from, to, radius) = (Vec2::from(from), Vec2::from(self[id].at), self.radius(id));
        let (Some(field), Some(toward)) = (&self.field, (to - from).unit()) else {
            return Vec::new();
        };
        let sweep = Sweep { from, toward, distance: (to - from).length(), radius };
        let near = field
            .bodies
            .near(sweep.at(sweep.distance / 2.0), sweep.distance / 2.0 + radius + field.widest);
        let newly = |disc: &&Disc| {
            sweep.meets_circle(disc.at, disc.radius).is_some_and(|met| met.distance > 0.0)
        };
        let mut found: Vec<_> =
            near.filter(|disc| !disc.solid).filter(newly).map(|disc| disc.id).collect();
        found.sort_unstable();
        found
    }

    /// The first body that a line from one place to another enters or begins in, and where.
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
    /// nearest first.
    pub fn beam(&self, from: Point, (bearing, range): (Fixed, Fixed), width: Fixed) -> Vec<UnitId> {
        let (metric, axis) = (self.rules.game.metric, Vec2::along(compass(bearing).to_f64()));
        // The cosine of half the width, less a hair so that the very edge is inside.
        let least = -Vec2::along(width.min(Fixed::whole(360)).to_f64() / 2.0).y - 1e-12;
        let mut found = self.units_within(from, Some(range), metric);
        found.retain(|&id| {
            let toward = (Vec2::from(self[id].at) - from.into()).unit();
            toward.is_none_or(|toward| toward.dot(axis) >= least)
                && self.clear(from, self[id].at, Blocks::Sight)
        });
        found.sort_by_key(|&id| self.distance(metric, from, self[id].at));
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

    /// Whether no terrain blocks the line between two places.
    #[inline]
    pub fn clear(&self, a: Point, b: Point, blocks: Blocks) -> bool {
        self.plane()
            .map_or_else(|| self.grid.clear(a, b, blocks), |plane| plane.clear(a, b, blocks))
    }

    /// Whether a place is itself in terrain that blocks such lines, or off the map.
    pub fn blocks(&self, at: Point, blocks: Blocks) -> bool {
        let on_plane = |plane: &Plane| !plane.fits(at.into(), 0.0, Stops::Line(blocks));
        self.plane().map_or_else(|| self.grid.blocks(at, blocks), on_plane)
    }

    /// A point as content and events write it.
    pub fn coordinates(&self, point: Point) -> [f64; 2] {
        match self.rules.game.space {
            Topology::Plane => [Vec2::from(point).x, Vec2::from(point).y],
            _ => [point.x.into(), point.y.into()],
        }
    }
}
