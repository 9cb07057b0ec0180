//! Which way units face, and which side of them something is on.

use quarrel_rules::{Fixed, Side};
use quarrel_space::{Point, Vec2};

use super::{Cover, Space, compass, turn_between};
use crate::units::motion;
use crate::{UnitId, World};

impl Space {
    /// The compass bearing from the middle of one thing to that of another, as the map is drawn.
    pub fn bearing_between(&self, from: impl Into<Cover>, to: impl Into<Cover>) -> Option<Fixed> {
        let line = self.middle(to.into()) - self.middle(from.into());
        Fixed::from_f64(line.bearing()).map(compass).filter(|_| line.dot(line) > 0.0)
    }

    fn middle(&self, cover: Cover) -> Vec2 {
        let drawn = |cell: Point| self.drawn_at(cell);
        (drawn(cover.at) + drawn(cover.cells(self).last().unwrap_or(cover.at))) * 0.5
    }
}

/// The side of a unit that something is on. What is in the same place is in front.
pub fn side_of(world: &World, id: UnitId, other: impl Into<Cover>) -> Side {
    side_at(world, id, Cover::of(world, id), other)
}

/// Like [`side_of`], with the unit at any place.
pub(crate) fn side_at(world: &World, id: UnitId, own: Cover, other: impl Into<Cover>) -> Side {
    let heading = motion::heading(&world[id]).unwrap_or_default();
    let bearing = world.space.bearing_between(own, other).unwrap_or(heading);
    match turn_between(heading, bearing).abs() {
        turn if turn <= Fixed::whole(45) => Side::Front,
        turn if turn >= Fixed::whole(135) => Side::Rear,
        _ => Side::Side,
    }
}

/// The side of a target on which its attacker stands, if there are both and anything asks.
#[inline(always)]
pub(crate) fn side_attacked(
    world: &World,
    source: Option<UnitId>,
    target: Option<UnitId>,
) -> Option<Side> {
    let (source, target) = source.zip(target).filter(|_| world.rules.has_headings)?;
    Some(side_of(world, target, Cover::of(world, source)))
}

/// Turns a unit on a grid that has a heading, to face along a line. On the plane its body turns it.
#[inline(always)]
pub(crate) fn turn(world: &mut World, id: UnitId, line: impl FnOnce(&World) -> (Cover, Cover)) {
    if !world.space.has_bearings() && motion::heading(&world[id]).is_some() {
        let (from, to) = line(world);
        if let Some(bearing) = world.space.bearing_between(from, to) {
            motion::set_heading(&mut world.units, id, bearing);
        }
    }
}

/// Turns the user of an attack to what it aims at, unless the attack comes from elsewhere.
#[inline(always)]
pub(crate) fn turn_to_attack(
    world: &mut World,
    id: UnitId,
    ability: &quarrel_rules::Ability,
    context: &crate::UseContext,
) {
    if ability.plan.attacks && motion::are_any(&world.units) && context.aim != context.from {
        turn(world, id, |world| match Cover::of(world, id) {
            own if !own.contains(&world.space, context.from) => (own, own),
            own => (
                own,
                context
                    .target
                    .filter(|&it| it != id && !context.exact)
                    .map_or(context.aim.into(), |it| Cover::of(world, it)),
            ),
        });
    }
}
