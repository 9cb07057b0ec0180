//! Areas that have a say about the projectiles which enter them.

use quarrel_rules::{Delivery, DeliveryHook, Fixed, Position, Tags};
use quarrel_space::{Metric, Point};

use super::Projectile;
use crate::delivery::{area, forecast};
use crate::effects::damage;
use crate::events::ShotEnd;
use crate::scripts::invoke;
use crate::space::{AreaEntry, AreaShape, Course, FlightStep, Space, Stretch};
use crate::{Call, ScriptValue, StateKey, Tick, UseContext, World};

/// An area with a `before_shot` hook, as it stands while this tick's projectiles fly.
pub(super) struct Barrier<'a> {
    serial: u64,
    context: UseContext,
    shape: AreaShape,
    def: &'a quarrel_rules::Area,
}

pub(super) fn all<'a>(tick: &Tick<'a>) -> Vec<Barrier<'a>> {
    let barriers = tick.world.areas.iter().filter_map(|area| {
        let Delivery::Area(def) = &tick.rules[area.context.cause.ability?].delivery else {
            return None;
        };
        def.hooks.at(DeliveryHook::BeforeShot).next()?;
        let shape = area::shape(tick.world, def, &area.context, area.radius);
        Some(Barrier { serial: area.serial, context: area.context.clone(), shape, def })
    });
    barriers.collect()
}

/// The first barrier that a shot enters on a stretch. It leaves freely from one that its line began in.
#[inline]
pub(super) fn next<'b, 'a>(
    space: &Space,
    barriers: &'b [Barrier<'a>],
    shot: &Projectile,
    stretch: Stretch,
) -> Option<(&'b Barrier<'a>, AreaEntry)> {
    let origin = shot.flight.course.origin();
    (barriers.iter())
        .filter_map(|barrier| {
            Some((barrier, barrier.shape.entry(space, stretch.from, stretch.to)?))
        })
        .filter(|(it, _)| !shot.met.contains(&it.serial) && !it.shape.covers(space, origin))
        .min_by_key(|(_, entry)| space.distance(Metric::Chebyshev, stretch.from, entry.edge))
}

/// Asks a barrier's hooks about a shot at its `edge`. Returns what cuts the flight short.
pub(super) fn challenge(
    tick: &mut Tick<'_>,
    barrier: &Barrier<'_>,
    edge: Point,
    shot: &mut Projectile,
) -> Option<FlightStep> {
    shot.met.push(barrier.serial);
    let tags = damage::tags_of(tick.rules, &shot.context.cause, &Tags::default());
    let fields = [("tags", damage::tag_set(tick.rules, &tags))];
    for function in barrier.def.hooks.at(DeliveryHook::BeforeShot) {
        let call = Call {
            state: Some(StateKey::Serial(barrier.serial)),
            other: shot.context.cause.source,
            amount: Some(forecast::threat(tick.world, &shot.context)),
            from: Some(edge),
            fields: &fields,
            ..Call::for_use(tick.rules, function, &barrier.context)
        };
        let toward = match invoke::call(tick, &call, barrier.context.cause) {
            None | Some(ScriptValue::Nil | ScriptValue::Bool(true)) => continue,
            Some(ScriptValue::Bool(false)) => Ok(edge),
            Some(answer) => place_in(tick.world, &answer),
        };
        match toward {
            Ok(toward) => return Some(turn_away(&tick.world.space, shot, edge, toward, barrier)),
            Err(message) => invoke::misbehaved(tick, &call, message),
        }
    }
    None
}

fn place_in(world: &World, answer: &ScriptValue) -> Result<Point, String> {
    let number = |along| Fixed::from_f64(along).unwrap_or(Fixed::MAX);
    match *answer {
        ScriptValue::Unit(id) => Ok(world[id].at),
        ScriptValue::Point(at) => Ok(at),
        ScriptValue::Position(x, y) => world.space.point(Position([x, y].map(number))),
        _ => Err("`before_shot` must return nil, false, a unit or `{ x = 1, y = 2 }`".into()),
    }
}

/// Sends a shot from `edge` toward a place, or stops it there if that gives it no direction.
fn turn_away(
    space: &Space,
    shot: &mut Projectile,
    edge: Point,
    toward: Point,
    barrier: &Barrier<'_>,
) -> FlightStep {
    let Some(course) = Course::new(space, edge, toward) else {
        // It may be beyond the edge by now, and a new line from there brings it back.
        if let Some(course) = Course::new(space, edge, shot.flight.course.at()) {
            shot.flight.turn(space, course);
        }
        return FlightStep::End(ShotEnd::Area);
    };
    shot.flight.turn(space, course);
    let (cause, guard) = (&mut shot.context.cause, barrier.context.cause);
    (cause.source, cause.team) = (guard.source, guard.team);
    FlightStep::Bounce
}
