//! How often an ability can be used.

mod clocks;
mod last_use;
pub(crate) mod migrate;

use crate::orders::ongoing::resting;
use crate::space::fares;
use crate::turns;
use quarrel_rules::{Ability, Adjusted, Fixed, Id, Ticks};

pub(crate) use self::clocks::Clocks;
use self::clocks::{Charge, Clock, ClockKey, Cooldown};
pub(crate) use self::last_use::LastUse;
use super::{Wait, numbers, whole_ticks};
use crate::{Refusal, Report, Tick, UnitId, UseContext, World};

/// How many of its user's turns must start before an ability is ready, if its wait counts those.
pub fn ready_in_turns(world: &World, id: UnitId, ability: Id<Ability>) -> Option<u32> {
    turns::turns_left(world.tick().saturating_add(ready_in(world, id, ability)?))
}

/// [`ready_in`] as scripts and viewers get it, with `ticks_per_turn` for each turn.
pub fn shown_wait(world: &World, id: UnitId, ability: Id<Ability>) -> Option<Ticks> {
    let of_turns = |turns: u32| turns.saturating_mul(world.rules.game.ticks_per_turn);
    ready_in_turns(world, id, ability).map(of_turns).or_else(|| ready_in(world, id, ability))
}

/// Takes a turn off each of a unit's cooldowns that counts them.
pub(crate) fn count_turn(world: &mut World, id: UnitId) {
    let counts = |(_, clock): &(_, Clock)| matches!(clock, Clock::Cooldown(it) if turns::turns_left(it.full_at.count()).is_some());
    if !world[id].extras().clocks.0.iter().any(counts) {
        return;
    }
    let now = world.tick();
    for (_, clock) in &mut world.units.clocks_mut(id).0 {
        let Clock::Cooldown(Cooldown { ready_at, full_at, .. }) = clock else { continue };
        for stored in
            [ready_at, full_at].into_iter().filter(|it| turns::turns_left(it.count()).is_some())
        {
            let mut due = stored.count();
            turns::count_down(&mut due, now);
            *stored = due.into();
        }
    }
}

/// Ticks of cooling or charging that an ability still needs, or `None` if it does not charge. A wait that
/// counts turns is longer than any match.
#[inline(always)]
pub fn ready_in(world: &World, id: UnitId, ability: Id<Ability>) -> Option<Ticks> {
    let (def, now) = (&world.rules[ability], world.tick());
    if world[id].last_use.is(now, ability) {
        return Some(1);
    }
    match world[id].own_extras().and_then(|extras| extras.clocks.of_ability(ability, def)) {
        Some(Clock::Cooldown(cooldown)) if cooldown.ready_at <= now.into() => Some(0),
        Some(Clock::Cooldown(cooldown)) => Some(whole_ticks(cooldown.ready_at - now.into())),
        Some(Clock::Charge(charge)) => {
            let turn = world.rules.game.ticks_per_turn;
            Some(charge.period(turn)?.saturating_sub(charge.at(now, turn)))
        }
        None => def.cadence.per_turn.is_none().then_some(0),
    }
}

#[inline(always)]
pub(crate) fn is_ready(world: &World, id: UnitId, ability: Id<Ability>) -> bool {
    let (def, unit, now) = (&world.rules[ability], &world[id], world.tick());
    match unit.own_extras().and_then(|extras| extras.clocks.of_ability(ability, def)) {
        _ if unit.last_use.is(now, ability) => false,
        Some(Clock::Cooldown(cooldown)) => cooldown.ready_at <= now.into(),
        Some(Clock::Charge(_)) => is_charged(world, id, ability),
        None => def.cadence.per_turn.is_none(),
    }
}

#[inline(never)]
fn is_charged(world: &World, id: UnitId, ability: Id<Ability>) -> bool {
    ready_in(world, id, ability) == Some(0)
}

#[inline(always)]
pub(super) fn check_ready(world: &World, id: UnitId, ability: Id<Ability>) -> Result<(), Refusal> {
    match ready_in(world, id, ability) {
        Some(0) => Ok(()),
        wait => Err(Refusal::NotReady(wait_of(world, wait))),
    }
}

#[inline(never)]
fn wait_of(world: &World, ticks: Option<quarrel_rules::Ticks>) -> Wait {
    let Some(ticks) = ticks else { return Wait::NotCharging };
    turns::turns_left(world.tick().saturating_add(ticks)).map_or(Wait::Ticks(ticks), Wait::Turns)
}

/// Starts the wait that follows a use.
#[inline(always)]
pub(super) fn start(tick: &mut Tick<'_>, user: UnitId, id: Id<Ability>, context: &UseContext) {
    let (ability, world) = (&tick.rules[id], &mut *tick.world);
    let (unit, now) = (&world[user], world.tick());
    let waits_one_tick = ability.plan.once_a_tick
        && ability.group.is_none()
        && !unit.derived.adjusts(Adjusted::Cooldown)
        && fares::delay(world, ability, context) == Fixed::ONE;
    match LastUse::new(now, id) {
        Some(last) if waits_one_tick && unit.last_use.is_free_on(now) => {
            world.units.set_last_use(user, last)
        }
        _ => start_clocks(tick, user, id, context),
    }
}

#[inline(never)]
fn start_clocks(tick: &mut Tick<'_>, user: UnitId, id: Id<Ability>, context: &UseContext) {
    let ability = &tick.rules[id];
    let (now, cadence, key) = (tick.world.tick(), &ability.cadence, ClockKey::of(id, ability));
    if let Some(group) = &ability.group {
        let mut one_tick = Cooldown::default();
        one_tick.start(now, Fixed::ONE, 1);
        let clocks = tick.world.units.clocks_mut(user);
        clocks.set(ClockKey::Group(group.clone()), Clock::Cooldown(one_tick));
    }
    let clocks = &tick.world[user].extras().clocks;
    if let (Some(Clock::Charge(charge)), Some(_)) = (clocks.get(&key), &cadence.per_turn) {
        let emptied = Clock::Charge(Charge { held: 0, since: now, ..charge });
        return tick.world.units.clocks_mut(user).set(key, emptied);
    } else if cadence.free && !cadence.is_timed() {
        return;
    }
    let mut cooldown = Cooldown { started_by: Some(id), ..clocks.cooldown(&key) };
    let mut wait = cadence.cooldown.as_ref();
    if let Some(magazine) = &cadence.magazine {
        cooldown.spent = cooldown.spent.saturating_add(1);
        if cooldown.spent >= numbers::steady(tick.world, &magazine.size, context).count() {
            (cooldown.spent, wait) = (0, Some(&magazine.reload));
        }
    }
    let base = wait.and_then(|wait| numbers::read(tick, wait, context)).unwrap_or(Fixed::ONE);
    let world = &mut *tick.world;
    let length = numbers::adjusted(world, Adjusted::Cooldown, ability, context, base);
    let ground = fares::delay(world, ability, context);
    let charges =
        cadence.charges.as_ref().map_or(1, |it| numbers::steady(world, it, context).count());
    match wait.filter(|wait| wait.is_in_turns() && length > Fixed::ZERO) {
        Some(_) => cooldown.start_in_turns(world, whole_ticks(length), charges),
        None => cooldown.start(now, length.max(Fixed::ZERO) * ground, charges),
    }
    world.units.clocks_mut(user).set(key, Clock::Cooldown(cooldown));
}

/// Sets how long an ability has left to wait.
pub(crate) fn set_wait(world: &mut World, id: UnitId, ability: Id<Ability>, wait: Fixed) -> Report {
    resting::wake(world, id, |world| set_clock(world, id, ability, wait));
    Report::DONE
}

fn set_clock(world: &mut World, id: UnitId, ability: Id<Ability>, wait: Fixed) {
    let (key, now) = (ClockKey::of(ability, &world.rules[ability]), world.tick());
    if world[id].last_use.is(now, ability) {
        world.units.set_last_use(id, LastUse::default());
    }
    let clocks = world.units.clocks_mut(id);
    let clock = match clocks.get(&key) {
        Some(Clock::Charge(charge)) => {
            let period = charge.period(world.rules.game.ticks_per_turn).unwrap_or(0);
            Clock::Charge(Charge {
                held: period.saturating_sub(whole_ticks(wait)),
                since: now,
                ..charge
            })
        }
        _ => {
            let at = Fixed::from(now) + wait.max(Fixed::ZERO);
            Clock::Cooldown(Cooldown { ready_at: at, full_at: at, ..clocks.cooldown(&key) })
        }
    };
    clocks.set(key, clock);
}

/// Settles a unit's charges at their old rates, and goes on at the rates that it has now.
pub(crate) fn retune_charges(world: &mut World, id: UnitId) {
    let (rules, charged) = (&*world.rules, world.progress.charged());
    let turn = rules.game.ticks_per_turn;
    if !world.units[id].extras().clocks.is_empty() {
        for (_, clock) in &mut world.units.clocks_mut(id).0 {
            if let Clock::Charge(charge) = clock {
                let (held, since) = (charge.at(charged, turn), charge.since.max(charged));
                *charge = Charge { held, since, per_turn: 0 };
            }
        }
    }
    for place in 0..world.units[id].derived.charging().len() {
        let derived = &world.units[id].derived;
        let ability = derived.charging()[place];
        let Some(per_turn) = &rules[ability].cadence.per_turn else { continue };
        let per_turn = per_turn.of_unit(|stat| derived.stat(stat));
        let per_turn =
            derived.adjust(rules, Adjusted::PerTurn, &rules[ability].about.tags, per_turn);
        let (key, per_turn) = (ClockKey::Ability(ability), per_turn.count().min(turn));
        let clocks = world.units.clocks_mut(id);
        let charge = match clocks.get(&key) {
            Some(Clock::Charge(charge)) => Charge { per_turn, ..charge },
            _ => Charge { held: 0, since: charged, per_turn },
        };
        clocks.set(key, Clock::Charge(charge));
    }
}
