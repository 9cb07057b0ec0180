//! Bodies on the plane: where they are, how they move and what they touch.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Name, Outcome};
use quarrel_space::{Blocks, Glide, Plane, Point, Stops, Sweep, Topology, Vec2};
use serde::{Deserialize, Serialize};

use super::field::{Disc, Others};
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
