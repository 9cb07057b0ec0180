//! Which shots and areas a team knows of, and the numbers that it knows them by.

use std::collections::BTreeSet;

use quarrel_rules::{Ability, Delivery, Id};
use quarrel_space::Point;

use super::{Numbering, sees_place, sees_unit};
use crate::delivery::area::shape_of;
use crate::delivery::{Area, HomingShot, Projectile};
use crate::{Cause, TeamId, World};

pub(super) fn is_revealed_own(world: &World, team: TeamId, owner: TeamId) -> bool {
    owner == team && world.rules.game.reveal.own_shots
}

/// A team's own shots are no exception, since one that ends in the fog has found something there.
pub fn sees_projectile(world: &World, team: TeamId, shot: &Projectile) -> bool {
    is_revealed_own(world, team, shot.context.cause.team)
        || sees_place(world, team, shot.flight.course.at())
}

/// Two places on the line of a projectile that a team sees: where that began if the team may know, or
/// else where the shot is, and one that lies ahead of the first.
pub fn known_line(world: &World, team: TeamId, shot: &Projectile) -> (Point, Point) {
    let (course, is_own) = (&shot.flight.course, shot.context.cause.team == team);
    if is_own || world.rules.game.reveal.shot_origins || sees_place(world, team, course.origin()) {
        return (course.origin(), course.through());
    }
    (course.at(), world.space.translate(course.through(), course.origin(), course.at()))
}

/// The place of a homing shot gives away both of its ends.
pub fn sees_homing_shot(world: &World, team: TeamId, shot: &HomingShot<'_>) -> bool {
    let context = shot.context;
    context.target.is_some_and(|target| sees_unit(world, team, target))
        && (is_placed_by(team, &context.cause) || sees_place(world, team, context.from))
}

/// A team knows the whole of an area that it has placed or sees any part of, unless that follows a
/// unit which it does not see.
pub fn sees_area(world: &World, team: TeamId, area: &Area) -> bool {
    let context = &area.context;
    let follows =
        |id: Id<Ability>| matches!(&world.rules[id].delivery, Delivery::Area(def) if def.follow);
    let followed = context.target.filter(|_| context.cause.ability.is_some_and(follows));
    is_revealed_own(world, team, context.cause.team)
        || followed.is_none_or(|id| sees_unit(world, team, id))
            && (is_placed_by(team, &context.cause)
                || sees_place(world, team, context.aim)
                || sees_rim(world, team, area)
                || area.blocks_sight(world) && sees_smoke(world, team, area)
                || area
                    .cells(world, None)
                    .into_iter()
                    .flatten()
                    .any(|cell| sees_place(world, team, cell)))
}

/// Whether any unit of a team sees the part of an area on the plane that is nearest to it.
fn sees_rim(world: &World, team: TeamId, area: &Area) -> bool {
    let Some(shape) = world.space.has_bearings().then(|| shape_of(world, area)).flatten() else {
        return false;
    };
    let (chart, metric, is_smoke) =
        (world.chart(None), world.rules.game.metric, area.blocks_sight(world));
    let looks = |id: crate::UnitId| {
        let (eye, sight) = (world[id].at, world[id].derived.sight().unwrap_or_default());
        shape.part_nearest(&world.space, eye).is_some_and(|part| match is_smoke {
            true => world.space.within(metric, eye, part, sight) && chart.shows_smoke(eye, part),
            false => super::unit_sees(world, id, part),
        })
    };
    let range = world.units.longest_sight() + area.extent(world);
    let mut teams = world.teams.sharing_sight(team);
    teams.any(|team| super::any_member_near(world, team, shape.centre, range, looks))
}

/// Whether a team sees some part of an area that blocks sight.
fn sees_smoke(world: &World, team: TeamId, area: &Area) -> bool {
    let (chart, metric) = (world.chart(None), world.rules.game.metric);
    let sees = |place: Point| {
        let looks = |id: crate::UnitId| {
            world[id]
                .derived
                .sight()
                .is_none_or(|sight| world.space.within(metric, world[id].at, place, sight))
                && chart.shows_smoke(world[id].at, place)
        };
        let range = world.units.longest_sight();
        world
            .teams
            .sharing_sight(team)
            .any(|team| super::any_member_near(world, team, place, range, looks))
    };
    sees(area.context.aim) || area.cells(world, None).into_iter().flatten().any(sees)
}

/// Whether a team's own order chose the place. What follows from a hit lies where that happened.
fn is_placed_by(team: TeamId, cause: &Cause) -> bool {
    cause.team == team && cause.depth == 0
}

/// The number that a team's brains know a shot or an area by. In fog, the match's own numbers would
/// count what happened unseen. `noticed` lists those that the present call has been the first to ask
/// about, and gives this one's place among them if it is new.
pub fn brains_number(
    world: &World,
    team: TeamId,
    serial: u64,
    noticed: impl FnOnce(u64) -> usize,
) -> u64 {
    if !world.has_fog() {
        return serial;
    }
    let numbering = world.perception.numberings.get(&team);
    let next = || numbering.map_or(0, Numbering::count) + 1 + noticed(serial) as u64;
    numbering.and_then(|it| it.get(serial)).unwrap_or_else(next)
}

/// Keeps the numbers that a brain's call was given.
#[inline]
pub(crate) fn note_noticed(world: &mut World, team: TeamId, noticed: &[u64]) {
    if noticed.is_empty() {
        return;
    }
    let mut numbering = world.perception.numberings.remove(&team).unwrap_or_default();
    // Looking through those in flight costs no more than the call that listed them did.
    let lasting = BTreeSet::from_iter(in_flight(world));
    numbering.retain(|serial| lasting.contains(&serial));
    noticed.iter().for_each(|&serial| _ = numbering.of(serial));
    world.perception.numberings.insert(team, numbering);
}

/// In a copy of a world, has scripts that look for a team use the numbers of its events.
pub fn share_numbering(world: &mut World, team: TeamId, numbering: &mut Numbering) {
    let shots = world.projectiles.iter().filter(|it| sees_projectile(world, team, it));
    let areas = world.areas.iter().filter(|it| sees_area(world, team, it));
    let known = numbering.only(shots.map(|it| it.serial).chain(areas.map(|it| it.serial)));
    world.perception.numberings.insert(team, known);
}

fn in_flight(world: &World) -> impl Iterator<Item = u64> {
    world.projectiles.iter().map(|it| it.serial).chain(world.areas.iter().map(|it| it.serial))
}
