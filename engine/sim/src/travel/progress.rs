//! How far a traveller has got: whether it is there, or is getting nowhere.

use quarrel_rules::{Fixed, Ticks};
use quarrel_space::Vec2;

use super::bodies::Goals;
use super::journey::{Ending, Journey, Struggle};
use super::planning::bodies_near;
use crate::{UnitId, World};

/// A body this many metres from the end of its way is there.
const THERE: f64 = 2e-3;
/// One that has been held back for so many seconds without getting on plans again.
const SECONDS_TO_STALL: f64 = 1.0;
/// After so many such plans in a row, it gives up.
const MOST_STALLS: u32 = 30;
/// A goal is crowded if bodies cover this share of the circle round it that reaches to the traveller.
const CROWDED: f64 = 0.125;

/// A body's move on this tick.
#[derive(Clone, Copy)]
pub(super) struct Headway {
    pub at: Vec2,
    /// Something has kept it from the move that it wished for.
    pub was_held: bool,
    /// The body that it has run into.
    pub met: Option<UnitId>,
}

/// Moves a journey on. Returns how it has ended, if it has.
#[inline]
pub(super) fn follow(
    world: &World,
    goals: &Goals,
    id: UnitId,
    journey: &mut Journey,
    headway: Headway,
) -> Option<Ending> {
    let way = journey.way.as_ref().filter(|_| journey.is_under_way())?;
    let left = way.length(headway.at, if headway.was_held { f64::MAX } else { THERE });
    let ending = match way.ending {
        Ending::Blocked if left <= THERE => stall(world, goals, id, journey),
        ending if left <= THERE => Some(ending),
        _ if headway.was_held => struggle(world, goals, id, journey, headway, left),
        _ => None,
    }?;
    if ending == Ending::Arrived
        && let Some(next) = journey.later.pop_front()
    {
        (journey.to, journey.way, journey.struggle) = (next, None, Struggle::default());
        return None;
    }
    journey.struggle = Struggle::default();
    Some(ending)
}

fn struggle(
    world: &World,
    goals: &Goals,
    id: UnitId,
    journey: &mut Journey,
    headway: Headway,
    left: f64,
) -> Option<Ending> {
    let (way, radius) = (journey.way.as_ref()?, world[id].derived.build().radius);
    let stands_on_goal = |other: UnitId| {
        let (gap, build) =
            (Vec2::from(world[other].at) - journey.to.into(), world[other].derived.build());
        Some(other) == journey.quarry
            || goals.of(other).is_none() && gap.length() < build.radius + radius / 2.0
    };
    // Many may be making for one waypoint, and none of them needs to stand on it.
    if !journey.later.is_empty() && left < 2.0 + 4.0 * radius && way.ending == Ending::Arrived
        || headway.met.is_some_and(stands_on_goal)
    {
        return Some(Ending::Arrived);
    }
    let own = &mut journey.struggle;
    match own.least_left.map(Fixed::to_f64) {
        Some(least) if left > least - radius / 2.0 => own.ticks = own.ticks.saturating_add(1),
        least => {
            let stalls =
                if least.is_some() && way.ending != Ending::Blocked { 0 } else { own.stalls };
            *own = Struggle { least_left: Fixed::from_f64(left), ticks: 0, stalls };
        }
    }
    if own.ticks < ticks_to_stall(world) { None } else { stall(world, goals, id, journey) }
}

fn ticks_to_stall(world: &World) -> Ticks {
    ((world.rules.game.ticks_per_second.to_f64() * SECONDS_TO_STALL) as Ticks).max(3)
}

/// Sees to a body that can get no further by its way.
fn stall(world: &World, goals: &Goals, id: UnitId, journey: &mut Journey) -> Option<Ending> {
    let way = journey.way.as_ref()?;
    let has_tried = way.ending == Ending::Blocked || journey.struggle.stalls > 1;
    let end = if way.ending == Ending::NoPath { *way.places.first()? } else { journey.to };
    let gap = (Vec2::from(end) - world[id].at.into()).length();
    if (has_tried || way.ending == Ending::NoPath)
        && is_crowded(world, goals, id, journey, end, gap)
    {
        return Some(if way.ending == Ending::NoPath { Ending::NoPath } else { Ending::Arrived });
    } else if journey.struggle.stalls >= MOST_STALLS {
        return Some(if way.ending == Ending::NoPath { Ending::NoPath } else { Ending::Blocked });
    } else if world.tick().wrapping_sub(way.planned_on) >= ticks_to_stall(world) {
        let stalls = journey.struggle.stalls + 1;
        (journey.way, journey.struggle) = (None, Struggle { stalls, ..Struggle::default() });
    }
    None
}

/// Whether those who stand round a goal, or are making for it too, leave no room for one that is `gap` away.
fn is_crowded(
    world: &World,
    goals: &Goals,
    id: UnitId,
    journey: &Journey,
    goal: quarrel_space::Point,
    gap: f64,
) -> bool {
    let radius = |id: UnitId| world[id].derived.build().radius;
    let stays = |&other: &UnitId| {
        goals.of(other).is_none_or(|to| to == journey.to && world[other].team == world[id].team)
    };
    let near = bodies_near(world, id, goal, gap).into_iter().filter(stays);
    let covered: Fixed = near
        .filter_map(|it| Fixed::from_f64(radius(it) * radius(it)))
        .fold(Fixed::ZERO, |a, b| a + b);
    let inner = (gap - radius(id)).max(0.0);
    covered.to_f64() >= CROWDED * inner * inner
}
