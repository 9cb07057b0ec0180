//! What the rules say of uses, shots and areas, for drawing a recording. Nothing here changes a
//! world or calls a script, so a number that only a formula gives is unknown.

use quarrel_rules::{Ability, Adjusted, Delivery, Fixed, Id, Position, Stage, Stat, Ticks, Value};
use quarrel_space::{Point, round};

use super::area;
use super::projectile::{FlightNumbers, aim_flight};
use crate::ability::{self, cost, numbers, whole_ticks};
use crate::space::{Flight, FlightStep};
use crate::{Cause, UnitId, UseContext, World, tick};

/// What a `launched` event tells of a projectile.
pub struct Launch {
    pub user: Option<UnitId>,
    pub ability: Id<Ability>,
    pub from: Point,
    /// One that leaves along a mount has only its bearing.
    pub to: Option<Point>,
    pub bearing: Option<Fixed>,
}

/// What an area does between its events.
pub struct AreaHabits {
    pub follows: Option<UnitId>,
    pub interval: Option<Ticks>,
    /// Its last tick.
    pub until: Ticks,
}

fn context(world: &World, user: Option<UnitId>, ability: Id<Ability>) -> UseContext {
    let team = user.map(|id| world[id].team).unwrap_or_default();
    let cause = Cause { source: user, team, ability: Some(ability), ..Cause::default() };
    UseContext { cause, ..UseContext::default() }
}

fn peek(world: &World, value: &Option<Value>, context: &UseContext) -> Option<Fixed> {
    numbers::peek(world, value.as_ref()?, context)
}

/// The ability that does the work when a unit uses one that an event names.
pub fn delivered_by(world: &World, user: Option<UnitId>, named: Id<Ability>) -> Id<Ability> {
    user.map_or(named, |id| ability::route(world, id, named))
}

/// That ability, and how long it waits after a use. `None` if that depends on earlier uses.
pub fn wait_after_use(
    world: &World,
    user: UnitId,
    named: Id<Ability>,
) -> Option<(Id<Ability>, Ticks)> {
    let id = delivered_by(world, Some(user), named);
    let (ability, context) = (&world.rules[id], context(world, Some(user), id));
    let cadence = &ability.cadence;
    if let Some(per_turn) = &cadence.per_turn {
        let turn = world.rules.game.ticks_per_turn;
        let uses = per_turn.of_unit(|stat| world[user].max(stat)).count();
        return Some((id, turn.checked_div(uses.min(turn))?));
    } else if cadence.charges.is_some() || cadence.free && cadence.cooldown.is_none() {
        return None;
    }
    let written = cadence
        .cooldown
        .as_ref()
        .map_or(Some(Fixed::ONE), |it| numbers::peek(world, it, &context))?;
    Some((
        id,
        whole_ticks(numbers::adjusted(world, Adjusted::Cooldown, ability, &context, written)),
    ))
}

/// What a use takes from each pool.
pub fn costs(world: &World, user: UnitId, named: Id<Ability>) -> Vec<(Id<Stat>, Fixed)> {
    let id = delivered_by(world, Some(user), named);
    let (ability, context) = (&world.rules[id], context(world, Some(user), id));
    let amount = |written| cost::from_pool(world, ability, &context, written).max(Fixed::ZERO);
    ability.cost.pools.iter().map(|(&pool, written)| (pool, amount(written))).collect()
}

/// A projectile's flight, before its first tick.
pub fn flight(world: &World, launch: &Launch) -> Option<Flight> {
    let ability = &world.rules[launch.ability];
    let Delivery::Projectile(def) = &ability.delivery else { return None };
    let aim = launch.to.or_else(|| world.space.far_along(launch.from, launch.bearing?))?;
    let context =
        UseContext { from: launch.from, aim, ..context(world, launch.user, launch.ability) };
    let numbers = FlightNumbers {
        speed: numbers::peek(world, &def.speed, &context)?,
        range: peek(world, &def.range, &context),
        bounces: peek(world, &def.bounces, &context),
    };
    aim_flight(world, ability, &context, numbers)
}

/// Flies a tick through the terrain alone. Returns whether it has bounced.
pub fn fly(world: &World, flight: &mut Flight) -> bool {
    if !tick::stage_runs(world, Stage::Projectiles) {
        return false;
    }
    let mut next = *flight;
    loop {
        match next.advance(&world.space) {
            FlightStep::To(_) => {}
            // It stays in view until the recording says that it is spent.
            FlightStep::End(_) => return false,
            last => {
                *flight = next;
                return last == FlightStep::Bounce;
            }
        }
    }
}

/// `None` if the ability makes no area.
pub fn habits(
    world: &World,
    user: Option<UnitId>,
    ability: Id<Ability>,
    target: Option<UnitId>,
    until: Ticks,
) -> Option<AreaHabits> {
    let Delivery::Area(def) = &world.rules[ability].delivery else { return None };
    let interval = peek(world, &def.interval, &context(world, user, ability));
    let interval = interval.map(|ticks| whole_ticks(ticks).max(1));
    Some(AreaHabits { follows: target.filter(|_| def.follow), interval, until })
}

/// Of each area on the ground, by its serial number.
pub fn habits_of_areas(world: &World) -> impl Iterator<Item = (u64, AreaHabits)> {
    world.areas.iter().filter_map(|area| {
        let UseContext { cause, target, .. } = area.context;
        Some((area.serial, habits(world, cause.source, cause.ability?, target, area.until)?))
    })
}

/// As [`Area::cells`](super::Area::cells).
pub fn area_cells(
    world: &World,
    ability: Id<Ability>,
    (from, centre): (Point, Point),
    radius: Fixed,
) -> Option<Vec<Point>> {
    let Delivery::Area(def) = &world.rules[ability].delivery else { return None };
    area::shape_around(world, def, from, centre, radius.max(Fixed::ZERO)).cells(&world.space)
}

/// A point from a file, unless it lies beyond every map.
pub fn checked(world: &World, point: Point) -> Option<Point> {
    nearest_point(world, world.space.coordinates(point)).map(|_| point)
}

/// The cell or the place that a shot is drawn in.
pub fn nearest_point(world: &World, at: [f64; 2]) -> Option<Point> {
    let [x, y] = if world.space.has_whole_coordinates() { at.map(round) } else { at };
    world.space.point(Position([Fixed::from_f64(x)?, Fixed::from_f64(y)?])).ok()
}
