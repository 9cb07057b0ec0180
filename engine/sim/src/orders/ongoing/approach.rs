//! Walking a standing order's unit until its target is in reach.

use crate::Cause;
use crate::ability::CheckHooks;
use crate::scripts::inquiry::inquire;
use crate::space::{Fares, roads};
use crate::tick::resources::{self, Work};
use quarrel_rules::{Ability, Fixed, Gait, Id, Sequence};
use quarrel_space::Point;

use crate::ability::{self, Obstacle, RangeProblem, TargetProblem, Unseen, cadence, reach};
use crate::orders::{Pending, Pursuit, Source, refusals};
use crate::space::paths::{self, Advance, Goal, Pathfinder};
use crate::tick::toss::{self, Toss, occasion};
use crate::{Order, Refusal, Target, Tick, UnitId, World, perception, travel};

/// The cells that each of an order's searches may look at on one tick.
pub(in crate::orders) const MOST_CELLS: u64 = 20_000;

const LOST: Refusal = Refusal::NotVisible(Unseen::Target);

/// Queues this tick's step with `walk`, for the standing order at a place in a unit's list.
#[inline]
pub(in crate::orders) fn carry_on(
    tick: &mut Tick<'_>,
    id: UnitId,
    place: usize,
    walk: Id<Ability>,
) {
    let world = &mut *tick.world;
    let order = &world[id].extras().standing[place];
    let (ability, mut pursuit, here) = (order.ability, order.pursuit(), world[id].at);
    let is_lost = is_lost(world, order);
    if let (Target::Unit(target), false, true) = (order.next_target(), is_lost, world.has_fog()) {
        pursuit.last_seen = Some(world[target].at);
    }
    let cause = Cause { source: Some(id), ability: Some(ability), ..Cause::default() };
    let (mut stop, mut searched) = (None, 0);
    let can_walk = cadence::is_ready(world, id, walk);
    if tick.rules[ability::route(world, id, walk)].plan.gait == Some(Gait::Travel) {
        stop = run_errand(world, (id, place), walk, is_lost, &mut pursuit);
    } else if can_walk && !is_out_of_reach(world, order) {
        pursuit = Pursuit { last_seen: pursuit.last_seen, ..Pursuit::default() };
    } else if can_walk {
        let next = inquire(tick, &cause, |world, hooks| {
            advance(
                world,
                &world[id].extras().standing[place],
                (walk, hooks),
                is_lost,
                &mut searched,
            )
        });
        let world = &mut *tick.world;
        match next {
            Ok(to) if hesitates(world, id, walk, pursuit.left, to) => {}
            Ok(to) => {
                pursuit.left = Some(here);
                let step = Pending::new(id, walk, Target::Point(to), Source::Approach);
                world.orders.push_for(&tick.rules[walk], step, None);
            }
            Err(refusal) => stop = Some(refusal),
        }
    }
    tick.world.units.standing_mut(id)[place].set_pursuit(pursuit);
    resources::work(tick, Work::Search(searched), &cause);
    if let Some(refusal) = stop {
        refusals::report_stuck(tick, id, ability, refusal);
    }
}

/// Keeps a body that travels on its way for as long as the target is out of reach. Returns why it can get
/// no further, if it cannot.
fn run_errand(
    world: &mut World,
    (id, place): (UnitId, usize),
    walk: Id<Ability>,
    is_lost: bool,
    pursuit: &mut Pursuit,
) -> Option<Refusal> {
    let order = &world[id].extras().standing[place];
    if !is_out_of_reach(world, order) {
        pursuit.is_stuck = false;
        travel::halt(world, id);
        return None;
    }
    let Some((to, quarry)) = errand_goal(world, order, pursuit.last_seen, is_lost) else {
        return Some(if is_lost { LOST } else { Refusal::NoPath });
    };
    if !travel::journey(&world[id]).is_some_and(|journey| journey.is_errand()) {
        let step = Pending::new(id, walk, Target::Point(to), Source::Approach);
        world.orders.push_for(&world.rules[walk], step, None);
        return None;
    }
    travel::redirect(world, id, to, quarry);
    travel::journey(&world[id])?.ending().map(|ending| match ending {
        _ if is_lost => LOST,
        travel::Ending::Blocked => Refusal::Blocked(Obstacle::Crowd),
        _ => Refusal::NoPath,
    })
}

/// Where a body heads for to get an order's target into reach, and the unit that stands there.
fn errand_goal(
    world: &World,
    order: &Order,
    last_seen: Option<Point>,
    is_lost: bool,
) -> Option<(Point, Option<UnitId>)> {
    let (here, target) = (world[order.unit].at, order.next_target());
    let (at, quarry) = match target {
        _ if is_lost => return Some((last_seen?, None)),
        Target::Unit(unit) => (roads::near_side(world, unit, here), Some(unit)),
        Target::Point(at) => (at, None),
        Target::None | Target::Dir(_) => return None,
    };
    // Going at the target does not help one that is too near, or on its wrong side.
    let shortfall = match ability::can_reach(world, order.unit, order.ability, target) {
        Err(Refusal::OutOfRange(RangeProblem::TooNear { distance, least })) => least - distance,
        Err(Refusal::BadTarget(TargetProblem::WrongSide { .. })) => Fixed::ZERO,
        _ => return Some((at, quarry)),
    };
    Some(
        paths::place_in_reach(world, (order.unit, order.ability), target, at, shortfall)
            .map_or((at, quarry), |it| (it, None)),
    )
}

/// Whether an order is aimed at a unit that its team does not see.
#[inline]
pub(in crate::orders) fn is_lost(world: &World, order: &Order) -> bool {
    let Target::Unit(target) = order.next_target() else { return false };
    let ability = || &world.rules[ability::route(world, order.unit, order.ability)];
    world.has_fog()
        && !reach::knows(world, world[order.unit].team, ability(), Some(order.unit), target)
}

/// What to aim a step at, or why it can get no further.
fn advance(
    world: &World,
    order: &Order,
    (walk, hooks): (Id<Ability>, &dyn CheckHooks),
    is_lost: bool,
    searched: &mut u64,
) -> Result<Point, Refusal> {
    let (id, team) = (order.unit, world[order.unit].team);
    let avoid = |other| perception::sees_unit_with(world, team, Some(id), other);
    // Two that chase each other round a pillar would never meet, if each kept to one side.
    let finder = Pathfinder::new(Fares::new(world, (id, Some(walk)), team, hooks), avoid)
        .tossing(toss::way_of(world, Some(id)));
    let advance = if is_lost {
        let near = order.pursuit().last_seen.ok_or(LOST)?;
        finder.advance(
            &Goal { near, slack: Fixed::ZERO, accepts: |cell| cell == near },
            MOST_CELLS,
            searched,
        )
    } else {
        let goal = paths::into_reach(world, (id, order.ability), order.next_target(), team);
        finder.advance(&goal.ok_or(Refusal::NoPath)?, MOST_CELLS, searched)
    };
    match advance {
        Advance::Step(to) => Ok(to),
        Advance::Behind(other) => Err(Refusal::Blocked(Obstacle::Unit(other))),
        Advance::Arrived | Advance::NoWay => Err(if is_lost { LOST } else { Refusal::NoPath }),
    }
}

/// Two units that move in step can want one cell, or dance round each other, for ever. So one that is
/// getting nowhere waits on half of its tries.
fn hesitates(world: &World, id: UnitId, walk: Id<Ability>, left: Option<Point>, to: Point) -> bool {
    let mut phases = world.rules[walk].plan.slots.iter().map(|slot| &world.rules[slot.name]);
    let was_stopped = left == Some(world[id].at) && phases.any(|it| it.order == Sequence::Together);
    (was_stopped || left == Some(to))
        && Toss::new(world, occasion::WAIT).by(world.units.lot(id)).below(2) == 0
}

/// Whether only the place where its unit stands keeps an order's target out of reach.
fn is_out_of_reach(world: &World, order: &Order) -> bool {
    let verdict = ability::can_reach(world, order.unit, order.ability, order.next_target());
    matches!(
        verdict,
        Err(Refusal::BadTarget(TargetProblem::WrongSide { .. })
            | Refusal::OutOfRange(_)
            | Refusal::NotVisible(_)
            | Refusal::Blocked(_))
    )
}

/// The standing order that a step is for, if it still needs one. An earlier phase may have lengthened
/// the unit's reach.
pub(in crate::orders) fn order_of<'a>(world: &'a World, step: &Pending) -> Option<&'a Order> {
    world[step.unit].extras().standing.iter().find(|order| {
        world.rules[order.ability].approach == Some(step.ability) && is_out_of_reach(world, order)
    })
}
