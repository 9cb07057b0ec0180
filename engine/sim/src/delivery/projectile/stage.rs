//! Flying the projectiles for one tick.

use crate::ability::{numbers, reach};
use crate::tick::resources::{self, Work};
use crate::tick::toss::{Toss, occasion};
use quarrel_rules::{Ability, Delivery, DeliveryHook, Stage};
use quarrel_space::Point;

use super::barrier::{self, Barrier};
use super::{Marks, Projectile};
use crate::delivery::{run_hooks, strike};
use crate::events::{ShotEnd, emit};
use crate::scripts::commands::Steering;
use crate::space::{Course, FlightStep, QuickFlight, Stretch};
use crate::tick::budget::{self, Chain};
use crate::tick::lineup::{self, Lineup};
use crate::{EventKind, Tick, UnitId, World};

type Definition = quarrel_rules::Projectile;

/// Flies every shot, those launched meanwhile included.
#[inline(never)]
pub(crate) fn fly_all(tick: &mut Tick<'_>) {
    let mut shots = std::mem::take(&mut tick.world.projectiles.list);
    let new = &mut shots[tick.world.projectiles.lined_up..];
    lineup::sort(tick.world, Stage::Projectiles, new, |shot| shot.context.cause.source);
    tick.world.projectiles.list = shots;
    let (mut index, barriers) = (0, barrier::all(tick));
    charge_flights(tick);
    while index < tick.world.projectiles.count() && !tick.budget.resources.is_spent {
        let mut hit = None;
        if tick.world.takes_shortcuts && barriers.is_empty() && tick.is_settled() {
            let walls_matter =
                tick.rules.landscape.has_breakable_terrain || tick.world.space.has_screens();
            let may_end = !tick.events.wants(EventKind::Spent) && !walls_matter;
            hit = fly_unobstructed(tick.world, &mut index, may_end);
        }
        // A shot stays in the world as it is until it has flown, so that hooks see all of them.
        let Some(shot) = tick.world.projectiles.list.get(index) else { break };
        let chain = Chain::of(&shot.context.cause, None);
        if let (Some((victim, at)), Some(ability)) = (hit, shot.context.cause.ability) {
            let mut context = shot.here();
            (context.aim, context.target) = (at, Some(victim));
            budget::in_chain(tick, chain, |tick| {
                strike(tick, &tick.rules[ability], &context);
                tick.world.projectiles.list[index].spent = true;
            });
        } else {
            let mut shot = Projectile::clone(shot);
            budget::in_chain(tick, chain, |tick| {
                shot.spent = !fly(tick, &mut shot, &barriers);
                *tick.world.projectiles.list[index] = shot;
            });
        }
        index += 1;
    }
    let now = tick.world.tick();
    tick.world.projectiles.close_up(now);
}

/// Counts the cells that the shots may cross on this tick, if those could be many.
#[inline]
fn charge_flights(tick: &mut Tick<'_>) {
    const NEGLIGIBLE: u64 = 4_000_000;
    let (shots, ground) = (&tick.world.projectiles, &tick.world.scenario.ground);
    let across = u64::from(ground.width.max(ground.height));
    if shots.count() as u64 * across > NEGLIGIBLE {
        let reach = |shot: &Projectile| u64::from(shot.flight.speed.count()).min(across);
        let cause = shots.iter().max_by_key(|shot| reach(shot)).map(|shot| shot.context.cause);
        let cells = shots.iter().map(reach).sum();
        resources::work(tick, Work::Flight(cells), &cause.unwrap_or_default());
    }
}

/// Flies the shots from `index` on in place, for as long as there is nothing to tell of them, and
/// leaves `index` at the first that needs more. If that one only has to strike a unit and end,
/// returns the unit and the place. `may_end` is whether a shot may end with no event.
#[inline(never)]
fn fly_unobstructed(
    world: &mut World,
    index: &mut usize,
    may_end: bool,
) -> Option<(UnitId, Point)> {
    let mut shots = std::mem::take(&mut world.projectiles.list);
    let (mut last, mut place) = (None, *index);
    let hit = loop {
        let Some(shot) = shots.get_mut(place) else { break None };
        let Projectile { context, flight, struck, spent, pierce, .. } = &mut **shot;
        let hits = match last {
            Some((ability, hits)) if context.cause.ability == Some(ability) => hits,
            _ => match context.cause.ability.map(|id| (id, &world.rules[id].delivery)) {
                Some((id, Delivery::Projectile(def))) if def.is_plain() => {
                    last.insert((id, &def.hits)).1
                }
                _ => break None,
            },
        };
        let origin = flight.course.origin();
        let marks = || Marks::new(context, origin, hits, struck);
        let (sides, counts) = (|| marks().sides(world), |id| marks().include(world, id));
        match flight.fly_unobstructed(&world.space, may_end, sides, counts) {
            QuickFlight::Flown => {}
            QuickFlight::Ended => *spent = true,
            QuickFlight::Meets(unit, at) if may_end && *pierce == 0 => break Some((unit, at)),
            QuickFlight::Meets(..) | QuickFlight::Obstructed => break None,
        }
        place += 1;
    };
    world.projectiles.list = shots;
    *index = place;
    hit
}

/// Flies one shot for a tick. Returns whether it goes on.
fn fly(tick: &mut Tick<'_>, shot: &mut Projectile, barriers: &[Barrier<'_>]) -> bool {
    let Some(ability) = shot.context.cause.ability.map(|id| &tick.rules[id]) else { return false };
    let Delivery::Projectile(def) = &ability.delivery else { return false };
    let mut step = FlightStep::To(shot.flight.course.at());
    if !def.hooks.is_empty() {
        match run_hooks(tick, &def.hooks, DeliveryHook::Tick, shot.serial, &shot.here(), &[]) {
            Some(Steering::Toward(to)) => steer(tick.world, shot, to),
            Some(Steering::Finish) => step = FlightStep::End(ShotEnd::Script),
            None => {}
        }
    }
    if let Some(rate) = &def.turn_rate {
        veer(tick.world, shot, ability, rate);
    }
    let mut stopper = None;
    if def.lobbed {
        step = arc_over(tick, shot, ability, def, step, &mut stopper);
    }
    let mut last = shot.flight.course.at();
    while let FlightStep::To(to) = step {
        let stretch = Stretch { from: std::mem::replace(&mut last, to), to };
        let cut_short = cross(tick, shot, ability, def, stretch, barriers, &mut stopper);
        step = cut_short.unwrap_or_else(|| shot.flight.advance(&tick.world.space));
    }
    let (cause, at, id) = (shot.context.cause, shot.flight.course.at(), shot.serial);
    let (source, rules) = (cause.source, tick.rules);
    if step == FlightStep::Bounce {
        shot.context.cause.ricochet = true;
        shot.forget();
        emit!(tick, source, at: at, Bounced { source, ability: cause.ability_name(rules), at, id });
    }
    let FlightStep::End(reason) = step else { return true };
    let at =
        if reason == ShotEnd::Wall { shot.flight.course.impact(&tick.world.space) } else { at };
    if reason == ShotEnd::Wall {
        strike_wall(tick, shot, ability, def, at);
    }
    emit!(tick, source, at: at, Spent { source, ability: cause.ability_name(rules), at, id, reason });
    if !def.on_end.is_empty() {
        let aim = super::resting_place(&tick.world.space, &shot.flight);
        crate::effects::run_all(
            tick,
            &def.on_end,
            &crate::UseContext { aim, target: stopper, ..shot.here() },
        );
    }
    if !def.hooks.is_empty() {
        let fields = [("reason", reason.name().into())];
        run_hooks(tick, &def.hooks, DeliveryHook::Ended, id, &shot.here(), &fields);
    }
    false
}

/// Strikes the unit or the terrain that has stopped a shot at a place.
fn strike_wall(
    tick: &mut Tick<'_>,
    shot: &Projectile,
    ability: &Ability,
    def: &Definition,
    at: Point,
) {
    let (world, course) = (&*tick.world, &shot.flight.course);
    let marks = Marks::new(&shot.context, course.origin(), &def.hits, &shot.struck);
    if let Some(door) = course.screen_struck(&world.space).filter(|&id| marks.include(world, id)) {
        strike(tick, ability, &crate::UseContext { target: Some(door), aim: at, ..shot.here() });
    }
    if tick.rules.landscape.has_breakable_terrain
        && let Some(wall) = course.terrain_struck(&tick.world.space)
    {
        crate::terrain::hits::strike(tick, ability, &shot.here(), &[wall], None);
    }
}

/// Flies a lobbed shot for a tick. It meets nothing until it lands.
fn arc_over(
    tick: &mut Tick<'_>,
    shot: &mut Projectile,
    ability: &Ability,
    def: &Definition,
    mut step: FlightStep,
    stopper: &mut Option<UnitId>,
) -> FlightStep {
    while let FlightStep::To(_) = step {
        step = shot.flight.advance(&tick.world.space);
    }
    if step == FlightStep::End(ShotEnd::Range) {
        let at = shot.flight.course.at();
        *stopper = hit_units(tick, shot, ability, def, Stretch { from: at, to: at });
    }
    if stopper.is_some() { FlightStep::End(ShotEnd::Hit) } else { step }
}

/// Turns a shot toward the unit that it was aimed at, if its team knows where that is.
fn veer(
    world: &World,
    shot: &mut Projectile,
    ability: &Ability,
    rate: &quarrel_rules::Steady,
) -> Option<()> {
    let (context, old) = (&shot.context, shot.flight.course);
    let crate::Target::Unit(id) = context.lasting_target() else { return None };
    let crate::Cause { team, source, .. } = context.cause;
    let is_sought = world[id].alive && source != Some(id) && !shot.struck.contains(&id);
    (is_sought && reach::knows(world, team, ability, source, id)).then_some(())?;
    let lot = source.map(|id| world.units.lot(id)).unwrap_or_default();
    let goes_left = || Toss::new(world, occasion::WAY).by(lot).below(2) == 0;
    let course =
        world.space.veer(&old, world[id].at, numbers::steady(world, rate, context), goes_left)?;
    shot.flight.veer(&world.space, course);
    Some(())
}

/// Meets the areas and the units on one stretch, in order. Returns what cuts the flight short. If that is a unit,
/// `stopper` is set to it.
#[inline]
fn cross(
    tick: &mut Tick<'_>,
    shot: &mut Projectile,
    ability: &Ability,
    def: &Definition,
    mut stretch: Stretch,
    barriers: &[Barrier<'_>],
    stopper: &mut Option<UnitId>,
) -> Option<FlightStep> {
    const HIT: FlightStep = FlightStep::End(ShotEnd::Hit);
    while let Some((barrier, entry)) = barrier::next(&tick.world.space, barriers, shot, stretch) {
        if entry.has_run_up
            && let Some(unit) =
                hit_units(tick, shot, ability, def, Stretch { to: entry.edge, ..stretch })
        {
            *stopper = Some(unit);
            return Some(HIT);
        }
        if let Some(step) = barrier::challenge(tick, barrier, entry.edge, shot) {
            return Some(step);
        }
        stretch.from = entry.edge;
    }
    *stopper = hit_units(tick, shot, ability, def, stretch);
    stopper.map(|_| HIT)
}

/// Hits whoever a shot meets on a stretch. Returns the unit that stops it, if one does.
fn hit_units(
    tick: &mut Tick<'_>,
    shot: &mut Projectile,
    ability: &Ability,
    def: &Definition,
    stretch: Stretch,
) -> Option<UnitId> {
    let (world, most) = (&*tick.world, shot.pierce.saturating_add(1));
    let marks = Marks::new(&shot.context, shot.flight.course.origin(), &def.hits, &shot.struck);
    let ties = |id| Lineup::of(world, Stage::Projectiles).rank(&world.units, id);
    for (victim, at) in stretch
        .units_met(&world.space, ties, marks.sides(world), most, |id| marks.include(world, id))
    {
        shot.flight.course.stop_at(at);
        let mut context = shot.here();
        context.target = Some(victim);
        strike(tick, ability, &context);
        let Some(pierce) = shot.pierce.checked_sub(1) else { return Some(victim) };
        shot.pierce = pierce;
        shot.struck.push(victim);
    }
    shot.flight.course.stop_at(stretch.to);
    None
}

fn steer(world: &World, shot: &mut Projectile, to: Point) {
    let old = shot.flight.course;
    let Some(course) = Course::new(&world.space, old.at(), to).filter(|_| to != old.through())
    else {
        return;
    };
    if old.turns_back_on(&course) {
        shot.forget();
    }
    shot.flight.turn(&world.space, course);
}
