//! Channels: uses that are checked again on every tick, for as long as they last.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Ability, Channel, Fixed, Id, Stage, Ticks};
use serde::{Deserialize, Serialize};

use super::{Disabled, Lack, conditions, numbers, reach, whole_ticks};
use crate::events::emit;
use crate::orders::refusals;
use crate::tick::lineup;
use crate::units::statuses::{self, Span};
use crate::units::{Lapse, motion, pools};
use crate::world::{Fitter, number_of};
use crate::{Refusal, Target, Tick, Unit, UnitId, UseContext, World, delivery, effects};

/// A channel that a unit is keeping up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Channelling {
    serial: u64,
    #[serde(rename = "scope")]
    pub context: UseContext,
    /// Its first and last ticks.
    from: Ticks,
    until: Option<Ticks>,
    /// The tick of its next effects, if its interval counts turns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pulse: Option<Ticks>,
    /// The unit that it has to itself.
    claim: Option<UnitId>,
    /// Why it cannot go on, since a reload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lapse: Option<Lapse>,
}

impl Channelling {
    /// Its last tick, if it has one.
    pub fn until(&self) -> Option<Ticks> {
        self.until
    }
}

/// The units that are keeping up a channel, and who has claimed each unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Channels {
    users: BTreeSet<UnitId>,
    claims: BTreeMap<UnitId, UnitId>,
}

impl Channels {
    /// Enters a unit's channel, if it has one.
    pub fn note(&mut self, id: UnitId, unit: &Unit) {
        if let Some(channel) = &unit.extras().channel {
            self.users.insert(id);
            self.claims.extend(channel.claim.map(|target| (target, id)));
        }
    }
}

pub(super) fn check_speed(world: &World, user: UnitId, def: &Channel) -> Result<(), Refusal> {
    let Some(limit) = def.below_speed else { return Ok(()) };
    let speed = motion::speed(world, user).abs();
    Refusal::Moving { speed }.unless(speed < limit)
}

pub(super) fn check_claim(
    world: &World,
    user: UnitId,
    def: &Channel,
    context: &UseContext,
) -> Result<(), Refusal> {
    match context.target.filter(|_| def.claims).and_then(|it| world.channels.claims.get(&it)) {
        Some(&by) if by != user => Err(Refusal::Taken { by }),
        _ => Ok(()),
    }
}

pub(super) fn check_upkeep(
    world: &World,
    user: UnitId,
    def: &Channel,
    context: &UseContext,
) -> Result<(), Refusal> {
    def.upkeep.iter().try_for_each(|(&stat, amount)| {
        let has = world.stat(&world[user], stat);
        Refusal::CannotPay(Lack::Upkeep { stat, has })
            .unless(has >= numbers::steady(world, amount, context))
    })
}

/// Whether an order only asks for the channel that its unit is keeping up already.
pub(crate) fn is_kept_up(
    world: &World,
    user: UnitId,
    ability: Id<Ability>,
    target: Target,
) -> bool {
    world[user].extras().channel.as_ref().is_some_and(|running| {
        running.context.cause.ability == Some(ability)
            && [Target::None, running.context.lasting_target()].contains(&target)
    })
}

pub(crate) fn start(tick: &mut Tick<'_>, def: &Channel, context: UseContext) {
    let (Some(user), Some(ability)) = (context.cause.source, context.cause.ability) else { return };
    let Ok(length) = numbers::try_time(tick, &def.duration, &context) else { return };
    let pulse = next_pulse(tick, def, &context);
    // A wind-up or a `together` phase may lie between the check and now.
    let check = |world: &World| check_claim(world, user, def, &context);
    if check(tick.world).is_ok() {
        end(tick, user, Some("replaced"));
    }
    // What that set off may have claimed the target, or begun another channel.
    while check(tick.world).is_ok() && close(tick, user, Some("replaced")).is_some() {}
    if let Err(refusal) = check(tick.world) {
        return refusals::report(tick, ability, &context, refusal.into());
    }
    let world = &mut *tick.world;
    if !world[user].alive {
        return;
    }
    let (serial, from, cause) = (world.serials.take(), world.tick(), context.cause);
    let until =
        length.map(|it| it.in_turns(world).unwrap_or(from.saturating_add(it.count().max(1) - 1)));
    let claim = context.target.filter(|_| def.claims);
    *world.units.channel_mut(user) =
        Some(Channelling { serial, context, from, until, pulse, claim, lapse: None }.into());
    world.channels.note(user, &world.units[user]);
    if let Some(status) = def.status {
        statuses::give(tick, user, status, Span::TiedTo(serial), &cause);
    }
}

fn next_pulse(tick: &mut Tick<'_>, def: &Channel, context: &UseContext) -> Option<Ticks> {
    let interval = def.interval.as_ref().map(|it| it.value()).filter(|it| it.is_in_turns())?;
    numbers::time(tick, interval, context)?.in_turns(tick.world)
}

/// Takes a turn off the interval of a unit's channel as its turn starts, or off its duration as that ends.
pub(crate) fn count_turn(world: &mut World, id: UnitId, is_start: bool) {
    let now = world.tick();
    if world[id].extras().channel.is_some()
        && let Some(running) = world.units.channel_mut(id)
        && let Some(due) = if is_start { &mut running.pulse } else { &mut running.until }
    {
        crate::turns::count_down(due, now);
    }
}

/// Runs every channel for a tick.
pub(crate) fn run_all(tick: &mut Tick<'_>) {
    if tick.world.channels.users.is_empty() {
        return;
    }
    for user in
        lineup::of_units(tick.world, Stage::Timers, tick.world.channels.users.iter().copied())
    {
        let Some(running) = tick.world[user].extras().channel.as_deref().cloned() else { continue };
        let Some(ability) = running.context.cause.ability.map(|id| &tick.rules[id]) else {
            continue;
        };
        match &ability.channel {
            Some(def) => keep_up(tick, user, ability, def, running),
            None => end(tick, user, Some(Refusal::Disabled(Disabled::Ability).name())),
        }
        tick.settle();
    }
}

fn keep_up(
    tick: &mut Tick<'_>,
    user: UnitId,
    ability: &Ability,
    def: &Channel,
    running: Channelling,
) {
    let Channelling { serial, mut context, from, until, pulse, lapse, .. } = running;
    let verdict = match lapse {
        Some(lapse) => Err(lapse.refusal()),
        None => check_again(tick.world, user, ability, def, &mut context),
    };
    if let Err(refusal) = verdict {
        return end(tick, user, Some(refusal.name()));
    }
    for (&pool, amount) in &def.upkeep {
        let amount = numbers::steady(tick.world, amount, &context).max(Fixed::ZERO);
        pools::change(tick, user, pool, -amount, &context.cause);
    }
    let interval = def.interval.as_ref().map(|it| numbers::steady(tick.world, it, &context));
    let now = tick.world.tick();
    let age = now.saturating_sub(from).saturating_add(1);
    let is_due = match def.interval.as_ref().filter(|it| it.value().is_in_turns()) {
        Some(_) => pulse.is_none_or(|due| due <= now),
        None => age.is_multiple_of(interval.map_or(1, whole_ticks).max(1)),
    };
    if is_due {
        if let Some(next) = next_pulse(tick, def, &context)
            && let Some(running) = tick.world.units.channel_mut(user)
        {
            running.pulse = Some(next);
        }
        reach::find_unseen_target(tick.world, ability, &mut context);
        effects::run_all(tick, &def.effects, &context);
    }
    if until.is_some_and(|last| last <= now) {
        statuses::pulse_tied_to(tick, user, serial);
        if tick.world[user].extras().channel.as_ref().is_some_and(|it| it.serial == serial) {
            end(tick, user, None);
        }
    }
}

fn check_again(
    world: &World,
    user: UnitId,
    ability: &Ability,
    def: &Channel,
    context: &mut UseContext,
) -> Result<(), Refusal> {
    let unit = &world[user];
    let is_hindered = unit.derived.blocks().has_any(&ability.about.tags)
        || unit.derived.tags().has_any(&ability.broken_by);
    Refusal::Disabled(Disabled::Ability).unless(!ability.about.disabled)?;
    Refusal::InvalidState.unless(!is_hindered)?;
    conditions::check_requirement(world, unit, ability)?;
    check_speed(world, user, def)?;
    context.from = unit.at;
    reach::aim(world, ability, context, context.lasting_target())?;
    check_upkeep(world, user, def, context)
}

/// Ends a unit's channel, if it has one: broken for a reason, or else finished.
#[inline]
pub(crate) fn end(tick: &mut Tick<'_>, user: UnitId, broken: Option<&'static str>) {
    let Some(context) = close(tick, user, broken) else { return };
    if broken.is_none() {
        delivery::deliver_channelled(tick, &mut context.clone());
    }
    if let Some(def) = context.cause.ability.and_then(|id| tick.rules[id].channel.as_ref()) {
        effects::run_all(tick, &def.finally, &context);
    }
}

/// Ends a channel, but neither delivers it nor runs its `finally`.
fn close(tick: &mut Tick<'_>, user: UnitId, broken: Option<&'static str>) -> Option<UseContext> {
    let world = &mut *tick.world;
    world[user].own_extras()?.channel.as_ref()?;
    let Channelling { serial, mut context, claim, .. } = *world.units.channel_mut(user).take()?;
    world.channels.users.remove(&user);
    if let Some(target) = claim {
        world.channels.claims.remove(&target);
    }
    statuses::end_tied_to(tick, user, serial);
    context.from = tick.world[user].at;
    if let Target::Unit(target) = context.lasting_target() {
        context.aim = tick.world[target].at;
    }
    emit!(
        tick,
        Some(user),
        ChannelEnded {
            unit: user,
            ability: context.cause.ability_name(tick.rules),
            target: context.target,
            reason: broken.unwrap_or("finished"),
        }
    );
    Some(context)
}

/// After a reload, a channel keeps its fraction of a duration that changes.
pub(crate) fn fit(fitter: &mut Fitter<'_>, new: &mut World, id: UnitId) {
    let length = |world: &World| {
        let context = &world[id].extras().channel.as_ref()?.context;
        number_of(world, context, None, |ability| ability.channel.as_ref()?.duration.as_ref())
    };
    if new[id].extras().channel.is_none() {
        return;
    }
    let (before, after) = (length(fitter.old), length(new));
    let Some(running) = new.units.channel_mut(id) else { return };
    let def = running.context.cause.ability.and_then(|it| new.rules[it].channel.as_ref());
    running.until = match running.until {
        _ if def.is_none_or(|def| def.duration.is_none()) => None,
        Some(until) => Some(fitter.deadline(
            || format!("channel {}", running.serial),
            until,
            before.zip(after),
        )),
        None => after.map(|duration| fitter.end_from_now(duration)),
    };
}
