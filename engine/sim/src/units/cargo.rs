//! Passengers. One is off the map, so its `alive` is false and nothing finds it. But it counts for its team, and keeps
//! all that it has.

use quarrel_rules::{Effect, Fixed, Stage, Who};
use quarrel_space::{Blocks, Point};

use super::{UnitId, auras, life, refresh};
use crate::ability::{TargetProblem, channel, windup};
use crate::effects::movement;
use crate::events::emit;
use crate::space::{Chart, Circle, Cover};
use crate::tick::lineup;
use crate::tick::resources::{self, Work};
use crate::tick::toss::{Toss, occasion};
use crate::{Cause, Refusal, Report, Tick, UseContext, World};

/// How far from a carrier that has died its passengers may come out.
const FURTHEST_ESCAPE: Fixed = Fixed::whole(8);

/// A carrier sets passengers down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unload {
    pub at: Point,
    /// How far from there to look for room, if not just beside it.
    pub within: Option<Fixed>,
    /// How many.
    pub most: u32,
    /// Which, if not the first.
    pub only: Option<UnitId>,
}

/// The other unit of a use whose `load` effect acts on `passenger`.
pub(crate) fn carrier_for(passenger: UnitId, context: &UseContext) -> Option<UnitId> {
    [context.cause.source, context.target].into_iter().flatten().find(|&id| id != passenger)
}

/// Whether a `load` effect could take place.
pub(crate) fn check_load(
    world: &World,
    effect: &Effect,
    context: &UseContext,
) -> Result<(), Refusal> {
    let passenger = if effect.who() == Who::Source { context.cause.source } else { context.target };
    let pair = passenger.and_then(|id| Some((carrier_for(id, context)?, id)));
    let (carrier, passenger) =
        pair.ok_or(Refusal::BadTarget(TargetProblem::Nobody(context.aim)))?;
    Refusal::NoCapacity { carrier, passenger }.unless(has_place(world, carrier, passenger))
}

/// A unit with passengers cannot be one, so nothing is carried at second hand.
fn has_place(world: &World, carrier: UnitId, passenger: UnitId) -> bool {
    let capacity = world.rules[world[carrier].kind].capacity as usize;
    world.units.passengers(carrier).count() < capacity
        && world.units.passengers(passenger).next().is_none()
}

pub(crate) fn load(tick: &mut Tick<'_>, carrier: UnitId, id: UnitId) -> Report {
    let world = &*tick.world;
    let is_fit = carrier != id && world[carrier].alive && world[id].hp > Fixed::ZERO;
    if !is_fit || !has_place(world, carrier, id) {
        return Report::FAILED;
    }
    emit!(tick, Some(id), Loaded { unit: id, carrier });
    let world = &mut *tick.world;
    world.space.remove(&world.units.body(id));
    let unit = world.units.get_mut(id);
    (unit.alive, unit.extras_mut().carrier) = (false, Some(carrier));
    world.units.carried.insert((carrier, id));
    world.units.departed.push(id);
    world.units.note_rearranged();
    world.units.retain_standing(id, |_| false);
    crate::orders::ongoing::agenda::clear(world, id);
    crate::travel::halt(world, id);
    super::motion::take_untold(&mut world.units, id);
    world.brains.memories.forget(id);
    let reason = Refusal::Carried { unit: id }.name();
    windup::interrupt(tick, id, reason);
    channel::end(tick, id, Some(reason));
    auras::end_all_of(tick, id);
    refresh::ground(tick, id, &Cause::default(), |_| {});
    Report { other: Some(carrier), ..Report::DONE }
}

/// The nearest place to `at` with room for a passenger, and no wall in between.
fn landing(
    world: &World,
    chart: Chart<'_>,
    (carrier, id): (UnitId, UnitId),
    at: Point,
    within: Option<Fixed>,
    counts: impl Fn(UnitId) -> bool,
) -> Option<Point> {
    let (space, build) = (&world.space, world[id].derived.build());
    let beside = || match space.has_whole_coordinates() {
        true => {
            (1 + world[carrier].derived.build().footprint.span() + build.footprint.span()).into()
        }
        false => Fixed::from_f64(world[carrier].derived.build().radius + build.radius + 0.5)
            .unwrap_or_default(),
    };
    let circle = Circle {
        centre: at,
        range: Some(within.unwrap_or_else(beside)),
        metric: world.rules.game.metric,
    };
    let toss = Toss::new(world, occasion::WAY).by(world.units.lot(id));
    let is_open = |place| place == at || chart.clear(at, place, Blocks::Shots);
    space.nearest_around(Some(Cover::of(world, carrier)), circle, toss, |place| {
        chart.passable(build, place)
            && space.in_the_way(build, place, &counts).is_none()
            && is_open(place)
    })
}

/// Whether any passenger could be set down, with only the units that `counts` accepts in the way.
pub(crate) fn has_room_to_unload(
    world: &World,
    carrier: UnitId,
    at: Point,
    within: Option<Fixed>,
    counts: impl Fn(UnitId) -> bool,
) -> bool {
    world.units.passengers(carrier).any(|id| {
        landing(world, world.chart(Some(world[carrier].team)), (carrier, id), at, within, &counts)
            .is_some()
    })
}

pub(crate) fn unload(tick: &mut Tick<'_>, carrier: UnitId, how: Unload, cause: &Cause) -> Report {
    let (mut count, mut last) = (0, None);
    for id in Vec::from_iter(
        tick.world.units.passengers(carrier).filter(|&id| how.only.is_none_or(|it| it == id)),
    ) {
        if count < how.most && set_down(tick, (carrier, id), how.at, how.within, cause) {
            (count, last) = (count + 1, Some(id));
        }
    }
    if count == 0 { Report::FAILED } else { Report { other: last, ..Report::done(count.into()) } }
}

/// Returns whether the unit was still aboard, and there was room for it.
fn set_down(
    tick: &mut Tick<'_>,
    (carrier, id): (UnitId, UnitId),
    near: Point,
    within: Option<Fixed>,
    cause: &Cause,
) -> bool {
    let searched =
        tick.world.space.most_cells_within(within.unwrap_or(Fixed::ONE).min(Fixed::whole(64)));
    let may_go_on = resources::work(tick, Work::Search(searched as u64), cause);
    let world = &mut *tick.world;
    let is_aboard = may_go_on && world[id].extras().carrier == Some(carrier);
    let Some(at) = is_aboard
        .then(|| landing(world, world.chart(None), (carrier, id), near, within, |_| true))
        .flatten()
    else {
        return false;
    };
    disembark(world, id);
    let unit = world.units.get_mut(id);
    (unit.alive, unit.at) = (true, at);
    world.units.departed.retain(|&other| other != id);
    if let Err(place) = world.units.living.binary_search(&id) {
        world.units.living.insert(place, id);
    }
    world.space.add(&world.units.body(id));
    // It counts as a move, for whatever follows from where a unit stands.
    super::place(world, id, at);
    refresh::ground(tick, id, cause, |tick| {
        emit!(tick, Some(id), Unloaded { unit: id, carrier, at })
    });
    refresh::silently(tick.world, id);
    let touched = tick.world.space.touched_on_landing(tick.world[id].derived.build(), at);
    movement::tell_touched(tick, id, touched, cause);
    life::check(tick, id, cause);
    true
}

/// A passenger stops being one, where its carrier is. It is still off the map.
pub(super) fn disembark(world: &mut World, id: UnitId) {
    if let Some(carrier) = world.units.get_mut(id).extras_mut().carrier.take() {
        world.units.carried.remove(&(carrier, id));
        world.units.get_mut(id).at = world[carrier].at;
    }
}

/// Sees to the passengers of a unit that has left the match: killed by a cause, or else removed.
#[inline]
pub(super) fn follow_carrier(tick: &mut Tick<'_>, carrier: UnitId, killed_by: Option<&Cause>) {
    if tick.world.units.carried.is_empty() {
        return;
    }
    let (at, survive) =
        (tick.world[carrier].at, tick.rules[tick.world[carrier].kind].passengers_survive);
    for id in lineup::of_units(tick.world, Stage::Deaths, tick.world.units.passengers(carrier)) {
        match killed_by {
            _ if tick.world[id].extras().carrier != Some(carrier) => {}
            Some(cause)
                if survive && set_down(tick, (carrier, id), at, Some(FURTHEST_ESCAPE), cause) => {}
            Some(cause) => life::perish(tick, id, cause),
            None => _ = life::remove(tick, id),
        }
    }
}
