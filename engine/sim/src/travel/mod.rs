//! Bodies on the move across the plane.
//!
//! One use of a `travel` effect gives a body a [`Journey`]. On each tick `physics` has it planned if
//! need be, steers it along its way, moves all bodies together, and sees who has arrived.

mod bodies;
mod journey;
mod landmarks;
pub(crate) mod physics;
mod planning;
mod progress;
mod reports;
mod steering;
mod surroundings;

use std::collections::BTreeMap;

use quarrel_rules::{Ability, Id};
use quarrel_space::Point;

pub use self::journey::Journey;
pub(crate) use self::journey::{Ending, Purpose};
pub(crate) use self::landmarks::{Remembered, known_buildings, unseen_buildings};
use crate::space::roads;
use crate::units::motion;
use crate::{Order, Refusal, Report, Unit, UnitId, UseContext, World, ability};

/// What travellers share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Travel {
    pub landmarks: landmarks::Landmarks,
    /// For those ordered as a group on this tick, the place that the group was aimed at.
    parties: BTreeMap<UnitId, Point>,
    scratch: physics::Scratch,
}

impl Travel {
    pub fn close_tick(&mut self) {
        self.parties.clear();
    }
}

/// Where a unit is travelling to, if anywhere.
#[inline]
pub fn journey(unit: &Unit) -> Option<&Journey> {
    unit.own_extras()?.motion.as_ref()?.journey.as_deref()
}

/// Whether a unit has a journey that is neither paused nor waiting at its end.
#[inline]
pub fn is_under_way(unit: &Unit) -> bool {
    journey(unit).is_some_and(Journey::is_under_way)
}

/// Ends a unit's journey, with no event. Its body brakes as hard as it can.
#[inline]
pub(crate) fn halt(world: &mut World, id: UnitId) {
    if journey(&world[id]).is_some() {
        take(world, id);
    }
}

/// Has a journey that a unit begins on this tick share its way with others that are bound for `aim`.
pub(crate) fn join_party(world: &mut World, id: UnitId, aim: Point) {
    world.travel.parties.insert(id, aim);
}

/// Has a unit's journey lead to another place, or after a unit.
pub(crate) fn redirect(world: &mut World, id: UnitId, to: Point, quarry: Option<UnitId>) {
    if let Some(journey) = motion::of_mut(&mut world.units, id).and_then(|it| it.journey.as_mut()) {
        (journey.to, journey.quarry) = (to, quarry);
    }
}

/// Whether a unit's body is one that can travel.
pub(crate) fn check(world: &World, id: UnitId) -> Result<(), Refusal> {
    let body = &world.rules[world[id].kind].body;
    let has_speed = body.top_speed.is_some() || body.speed.is_some();
    Refusal::InvalidState.unless(has_speed || !world.space.has_bearings())
}

/// Sends a body to where a use is aimed. A standing order for that use is taken over by the journey.
pub(crate) fn begin(
    world: &mut World,
    id: UnitId,
    stop_for: Option<Id<Ability>>,
    context: &UseContext,
) -> Report {
    let can_travel = world.space.has_bearings() && check(world, id).is_ok();
    let Some(ability) = context.cause.ability.filter(|_| can_travel) else { return Report::FAILED };
    let leads_here = |ordered| ability::route(world, id, ordered) == ability;
    let standing = &world[id].extras().standing;
    let own = standing.iter().find(|order| leads_here(order.ability)).cloned();
    let is_served = |order: &Order| world.rules[order.ability].approach.is_some_and(leads_here);
    let quarry = context.other.filter(|&it| it != id && !context.exact);
    let purpose = match &own {
        _ if standing.iter().any(is_served) => Purpose::Errand,
        Some(_) if quarry.is_some() => Purpose::Escort,
        _ => Purpose::Trip,
    };
    let to = quarry.map_or(context.aim, |it| roads::near_side(world, it, world[id].at));
    let mut new = Journey::new(ability, stop_for, purpose, to);
    (new.quarry, new.party) = (quarry, world.travel.parties.get(&id).copied());
    if let Some(order) = own {
        world.units.retain_standing(id, |it| it.ability != order.ability);
        new.later.extend(order.path.into_iter().skip(1));
    }
    // A brain may give the same order on every tick.
    let kept = take(world, id).filter(|old| old.goes_as(&new));
    put(world, id, kept.unwrap_or_else(|| new.into()));
    Report::DONE
}

#[inline(always)]
fn take(world: &mut World, id: UnitId) -> Option<Box<Journey>> {
    motion::of_mut(&mut world.units, id)?.journey.take()
}

#[inline(always)]
fn put(world: &mut World, id: UnitId, journey: Box<Journey>) {
    if let Some(motion) = motion::of_mut(&mut world.units, id) {
        motion.journey = Some(journey);
    }
}
