//! An order for several units, or through several waypoints, as an order for each.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::Fixed;
use quarrel_space::{Metric, Point};

use super::ongoing::agenda::{self, MOST_QUEUED};
use crate::space::formation;
use crate::tick::resources::{self, Work};
use crate::{Cause, Order, Target, TeamId, Tick, UnitId, World, ability, perception};

/// Whether an order stands for several.
#[inline]
pub(super) fn has_parts(world: &World, order: &Order) -> bool {
    let has_gaps = || {
        let mut steps = order.path.iter().zip(order.path.iter().skip(1));
        steps.any(|(&a, &b)| !world.space.within(Metric::Chebyshev, a, b, Fixed::ONE))
    };
    order.others.is_some()
        || order.path.len() > 1 && routed(world, order, order.unit).plan.walks && has_gaps()
}

fn routed<'a>(world: &'a World, order: &Order, id: UnitId) -> &'a quarrel_rules::Ability {
    &world.rules[ability::route(world, id, order.ability)]
}

/// Hands each unit's share of an order to `accept`. Those that walk to a place get places of their
/// own, and each waypoint after the first is a queued order.
#[inline(never)]
pub(super) fn split(
    tick: &mut Tick<'_>,
    mut order: Order,
    mut accept: impl FnMut(&mut Tick<'_>, Order),
) {
    let members = BTreeSet::from_iter(order.units());
    let is_group = order.others.take().is_some();
    let mut walkers: BTreeMap<TeamId, Vec<UnitId>> = BTreeMap::new();
    for id in members {
        let (unit, ability) = (&tick.world[id], routed(tick.world, &order, id));
        let goes_to_a_place = match order.target {
            Target::Point(_) => ability.goes_far() || ability.plan.finds_way,
            _ => ability.goes_far() && !order.path.is_empty(),
        };
        if goes_to_a_place && unit.alive && unit.derived.has_ability(tick.rules, order.ability) {
            walkers.entry(unit.team).or_default().push(id);
        } else if resources::work(tick, Work::Try(1 + order.path.len() as u64), &cause(&order)) {
            accept(tick, Order { unit: id, ..order.clone() });
        }
    }
    let aims = match order.target {
        Target::Point(aim) => vec![aim],
        // One too many is enough to be refused.
        _ => Vec::from_iter(order.path.drain(..).take(MOST_QUEUED + 2)),
    };
    for (team, units) in walkers {
        for (leg, &aim) in aims.iter().enumerate() {
            let places = match is_group {
                true => places_for(tick, team, &units, aim, &cause(&order)),
                false => vec![aim],
            };
            for (&unit, place) in units.iter().zip(places) {
                let (target, party) = (Target::Point(place), is_group.then_some(aim));
                let queue = order.queue || leg > 0;
                accept(tick, Order { unit, target, party, queue, repeat: false, ..order.clone() });
            }
        }
    }
}

fn cause(order: &Order) -> Cause {
    Cause { source: Some(order.unit), ability: Some(order.ability), ..Cause::default() }
}

/// A place around `aim` for each of a team's units, which are sorted. None, if the tick is spent.
pub(super) fn places_for(
    tick: &mut Tick<'_>,
    team: TeamId,
    units: &[UnitId],
    aim: Point,
    cause: &Cause,
) -> Vec<Point> {
    if tick.budget.resources.is_spent {
        return Vec::new();
    }
    let world = &*tick.world;
    let stays = |other: UnitId| {
        units.binary_search(&other).is_err()
            && perception::sees_unit(world, team, other)
            && !(world[other].team == team && agenda::is_going(world, other))
    };
    let (places, searched) = formation::spread(world, team, units, aim, &stays);
    resources::work(tick, Work::Search(searched), cause);
    places
}
