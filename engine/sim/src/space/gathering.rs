//! Ways for units that walk a cell at a time to gather at one place.

use quarrel_rules::{Ability, Id};
use quarrel_space::{Metric, Point};

use super::Fares;
use super::paths::Pathfinder;
use crate::ability::CheckHooks;
use crate::{UnitId, World, perception};

/// A cell near `to` for each of a team's units, which that team knows to be free, or else `to`. Those that
/// will come first go farthest in, so as not to stand in the way of the rest.
pub fn places(world: &World, units: &[UnitId], to: Point) -> Vec<Point> {
    let distance = |a, b| world.space.distance(Metric::Euclidean, a, b);
    let mut by_nearness = Vec::from_iter(0..units.len());
    by_nearness.sort_by_key(|&place| distance(world[units[place]].at, to));
    let mut places = vec![to; units.len()];
    let [first, _, ..] = by_nearness[..] else { return places };
    let (team, start) = (world[units[first]].team, world[units[first]].at);
    let is_free = |id: UnitId, cell| {
        let build = world[id].derived.build();
        let stays = |other| !units.contains(&other) && perception::sees_unit(world, team, other);
        world.chart(Some(team)).passable(build, cell)
            && world.space.in_the_way(build, cell, stays).is_none()
    };
    let radius = units.len().isqrt() as u32 + 2;
    let mut cells = world.space.cells_within(Metric::Chebyshev, to, radius.into());
    cells.retain(|&cell| units.iter().any(|&id| is_free(id, cell)));
    cells.sort_by_key(|&cell| (distance(cell, to), distance(cell, start)));
    let nearest = units.len().min(cells.len());
    cells[..nearest].sort_by_key(|&cell| std::cmp::Reverse(distance(cell, start)));
    for place in by_nearness {
        if let Some(found) = cells.iter().position(|&cell| is_free(units[place], cell)) {
            places[place] = cells.remove(found);
        }
    }
    places
}

/// The cheapest way to a cell, round the units that the walker's team sees, but for those that are leaving.
pub fn way(
    (world, hooks): (&World, &dyn CheckHooks),
    (id, walk): (UnitId, Id<Ability>),
    to: Point,
    is_leaving: impl Fn(UnitId) -> bool,
    budget: &mut u64,
) -> Option<Vec<Point>> {
    let team = world[id].team;
    let fares = || Fares::new(world, (id, Some(walk)), team, hooks);
    let stays = |other| !is_leaving(other) && perception::sees_unit(world, team, other);
    fares().way_to(to, budget).or_else(|| Pathfinder::new(fares(), stays).to_cell(to, budget))
}
