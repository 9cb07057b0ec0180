//! Orders to walk to a far cell, and walks that run out of points.

use quarrel_rules::{Ability, Id};
use quarrel_space::{Metric, Point};

use super::approach::MOST_CELLS;
use crate::ability::{self};
use crate::orders::{Order, Target};
use crate::scripts::inquiry::inquire;
use crate::space::{Fares, fares};
use crate::tick::resources::{self, Work};
use crate::{Cause, Refusal, Tick, UnitId, World};

/// The cell that an order is for, if that is more than a step away and its ability finds the way there.
/// So is a neighbour that lies round a corner or up a cliff.
#[inline]
pub fn destination(
    world: &World,
    (id, ordered): (UnitId, Id<Ability>),
    target: Target,
) -> Option<Point> {
    let Target::Point(to) = target else { return None };
    let unit = &world[id];
    let is_far = || {
        !is_beside(world, id, to)
            || world.chart(Some(unit.team)).needs_detour(unit.derived.build(), unit.at, to)
    };
    (world.rules[ability::route(world, id, ordered)].plan.finds_way && is_far()).then_some(to)
}

/// Whether a cell touches a unit's own. With no way round to it, an order is then tried as one step.
pub fn is_beside(world: &World, id: UnitId, to: Point) -> bool {
    world.space.within(Metric::Chebyshev, world[id].at, to, 1_u32.into())
}

/// Turns an order for a far cell into one with a path.
#[inline]
pub(in crate::orders) fn plan(tick: &mut Tick<'_>, order: &mut Order) -> Result<(), Refusal> {
    let walker = (order.unit, order.ability);
    let Some(to) = destination(tick.world, walker, order.target) else { return Ok(()) };
    let cause =
        Cause { source: Some(order.unit), ability: Some(order.ability), ..Cause::default() };
    let mut left = if tick.budget.resources.is_spent { 0 } else { MOST_CELLS };
    let found = inquire(tick, &cause, |world, hooks| {
        Fares::new(world, (order.unit, Some(order.ability)), world[order.unit].team, hooks)
            .way_to(to, &mut left)
    });
    resources::work(tick, Work::Search(MOST_CELLS - left), &cause);
    if found.is_none() && is_beside(tick.world, order.unit, to) {
        return Ok(());
    }
    (order.path, order.target) = (found.ok_or(Refusal::NoPath)?.into(), Target::None);
    Ok(())
}

/// Ends the paths that a unit pays its way along, as its turn ends. Its player may want something else
/// of its next points.
pub(crate) fn end_with_turn(world: &mut World, id: UnitId) {
    let is_paid = |order: &&Order| {
        let walk = &world.rules[ability::route(world, id, order.ability)];
        !order.path.is_empty() && !walk.cost.pools.is_empty() && fares::apply_to(world, id, walk)
    };
    let ended =
        Vec::from_iter(world[id].extras().standing.iter().filter(is_paid).map(|it| it.ability));
    if !ended.is_empty() {
        world.units.retain_standing(id, |order| !ended.contains(&order.ability));
    }
}
