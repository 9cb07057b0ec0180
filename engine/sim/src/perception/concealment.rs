//! Units that hide, those that detect them, and those that are found by walking into them.

use quarrel_rules::{Fixed, Ticks};
use quarrel_space::{Blocks, Point};
use serde::{Deserialize, Serialize};

use super::{any_member_near, sees_unit};
use crate::space::Cover;
use crate::teams::{NO_TEAM, TeamId};
use crate::{UnitId, World};

/// The teams that have walked into a unit. They perceive it until it next moves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Found {
    at: Point,
    moved_on: Ticks,
    teams: Vec<TeamId>,
}

/// The teams that have walked into a unit where it stands.
#[inline]
fn finders(world: &World, id: UnitId) -> &[TeamId] {
    let is_current = |it: &&Found| (it.at, it.moved_on) == (world[id].at, world[id].moved_on);
    world.units.found(id).filter(is_current).map_or(&[], |found| &found.teams)
}

#[inline]
pub(super) fn has_found(world: &World, team: TeamId, id: UnitId) -> bool {
    finders(world, id).iter().any(|&finder| world.teams.share_sight(finder, team))
}

/// A unit has walked into another, or a wall. Returns whether that reveals a unit to its team.
#[inline]
pub(crate) fn bump(world: &mut World, walker: UnitId, other: Option<UnitId>) -> bool {
    let team = world[walker].team;
    let is_unseen =
        |&id: &UnitId| team != NO_TEAM && world[id].alive && !sees_unit(world, team, id);
    let Some(id) = other.filter(is_unseen) else { return false };
    let teams = [finders(world, id), &[team]].concat();
    world.units.set_found(id, Found { at: world[id].at, moved_on: world[id].moved_on, teams });
    true
}

/// Whether a unit that detects within a distance would detect one at a place.
pub(super) fn detects_from(
    world: &World,
    eye: Cover,
    distance: Option<Fixed>,
    place: Cover,
) -> bool {
    distance.is_some_and(|distance| eye.sees(world, place, distance))
}

/// Whether a unit would detect a concealed one at a place, from any of its cells.
pub(super) fn unit_detects(world: &World, id: UnitId, place: Cover) -> bool {
    let detects = |eye| detects_from(world, eye, world[id].derived.detects(), place);
    Cover::of(world, id).any_part(&world.space, detects)
}

/// Whether a team, or an ally that shares its sight, would detect a concealed unit at a place.
pub(super) fn detects(world: &World, team: TeamId, place: Cover) -> bool {
    let Some(range) = world.units.longest_detection() else { return false };
    let senses = |id: UnitId| unit_detects(world, id, place);
    world
        .teams
        .sharing_sight(team)
        .any(|team| any_member_near(world, team, place.at, range + place.span(), senses))
}

/// Whether a unit at a place is inside another that blocks sight.
#[inline]
pub(super) fn is_enclosed(world: &World, id: UnitId, at: Point) -> bool {
    world.space.screen_at(at, Blocks::Sight).is_some()
        && world.rules.game.sight.is_some()
        && !world[id].derived.build().blocks_sight
}
