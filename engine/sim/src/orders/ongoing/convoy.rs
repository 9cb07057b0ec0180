//! The way that a group shares on a grid. A search that was dear for one member is not made again by the
//! others: they walk up to its way, and leave that for their own places near the end.

use std::collections::{BTreeMap, VecDeque};

use quarrel_rules::{Ability, Fixed, Id};
use quarrel_space::{Metric, Mobility, Point};

use crate::space::paths::{Goal, Pathfinder};
use crate::{Order, TeamId, UnitId, World};

/// A search of fewer cells is not worth sharing, and own ways let a group walk abreast.
const WORTH_SHARING: u64 = 2_000;
/// A member looks at so many cells to get onto the way.
const JOINING_CELLS: u64 = 500;
/// It leaves the way so many cells before its end, and one more for each between that and its own place.
const PARTING_CELLS: usize = 4;

/// Those that can take one way: a team's units that walk alike, and were aimed at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::orders) struct Convoy(TeamId, Point, Id<Ability>, Mobility);

/// The ways that have been found on this tick.
pub(in crate::orders) type SharedWays = BTreeMap<Convoy, Vec<Point>>;

impl Convoy {
    pub fn of(world: &World, order: &Order) -> Option<Self> {
        let unit = &world[order.unit];
        Some(Self(unit.team, order.party?, order.ability, unit.derived.build().mobility()))
    }

    /// Keeps a way for the others, if finding it took so many cells that that is worth it.
    pub fn offer(self, world: &mut World, way: &VecDeque<Point>, searched: u64) {
        if searched >= WORTH_SHARING {
            world.orders.shared_ways.entry(self).or_insert_with(|| way.iter().copied().collect());
        }
    }
}

/// A way along that of another of an order's group, to near `goal`.
pub(in crate::orders) fn join(
    world: &World,
    order: &Order,
    finder: &Pathfinder<'_, impl Fn(UnitId) -> bool>,
    goal: Point,
    searched: &mut u64,
) -> Option<Vec<Point>> {
    let way = world.orders.shared_ways.get(&Convoy::of(world, order)?)?;
    let apart = |a, b| world.space.distance(Metric::Chebyshev, a, b).count() as usize;
    let way = &way[..way.len().checked_sub(apart(*way.last()?, goal) + PARTING_CELLS)?];
    // It joins where the leader will be by the time that it has caught up.
    let first = apart(world[order.unit].at, *way.first()?);
    let (near, mut left) = (*way.get(first)?, JOINING_CELLS);
    let onto =
        finder.to_goal(Goal { near, slack: Fixed::ZERO, accepts: |cell| cell == near }, &mut left);
    *searched += JOINING_CELLS - left;
    Some([&onto?, &way[first + 1..]].concat()).filter(|it| !it.is_empty())
}
