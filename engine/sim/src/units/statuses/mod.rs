//! Statuses: giving them, and ending them.

mod list;
pub(super) mod migrate;
mod schedule;
#[cfg(test)]
mod tests;

use crate::events::Extra;
use crate::tick::resources::{self, Held};
use crate::turns::{self, Time};
use std::collections::BTreeSet;

use quarrel_rules::{Fixed, Id, Stacking, Stage, Status, Tags, Ticks, UnitHook};
use smallvec::SmallVec;

pub use self::list::{ActiveStatus, Statuses};
pub(crate) use self::schedule::{
    StatusSchedule, count_turn, end_turn, expire_due, pulse_due, pulse_tied_to, reschedule,
    start_due, start_turn,
};
use super::{Grantor, UnitId, Units, refresh};
use crate::ability::numbers;
use crate::events::{StatusEnd, emit};
use crate::scripts::hooks::{self, News};
use crate::tick::lineup;
use crate::{Cause, Report, StateKey, Tick, UseContext, World};

/// A status with no `max_stacks` still has this many at most.
const MOST_STACKS: u32 = 1000;

/// How long a status is given for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Span {
    /// Its own `duration`.
    Usual,
    For(Time),
    /// As long as the area or the channel with this serial number holds it.
    TiedTo(u64),
}

/// Gives a status. The report's amount is how many ticks it was given for.
pub(crate) fn give(
    tick: &mut Tick<'_>,
    id: UnitId,
    status: Id<Status>,
    span: Span,
    cause: &Cause,
) -> Report {
    let Some((new, length)) = prepare(tick, id, status, span, cause) else { return Report::FAILED };
    if !resources::has_room_for(tick, Held::Status, cause) {
        return Report::FAILED;
    }
    let (def, world) = (&tick.rules[status], &mut *tick.world);
    // Only copies that are tied to nothing renew one another, or count as stacks.
    let is_free = |other: &&ActiveStatus| other.tied_to.is_none();
    let is_wanted = |_: &&ActiveStatus| new.tied_to.is_none();
    let statuses = &mut world.units.get_mut(id).extras_mut().statuses;
    let held = statuses.copies(status).take_while(is_wanted).find(is_free).map(|held| held.serial);
    let held = held.filter(|_| def.stacking != Stacking::Stack).and_then(|it| statuses.get_mut(it));
    let is_new = held.is_none();
    let stored = match held {
        Some(_) if def.stacking == Stacking::Ignore => return Report::FAILED,
        Some(held) => {
            held.cause = *cause;
            held.until = held.until.zip(new.until).and_then(|(old, new)| match def.stacking {
                Stacking::Extend
                    if turns::as_tick(old).is_some() == turns::as_tick(new).is_some() =>
                {
                    old.checked_add(length)
                }
                _ => Some(old.max(new)),
            });
            held.clone()
        }
        None => {
            statuses.insert(new.clone());
            new.clone()
        }
    };
    let is_another_copy =
        def.stacking != Stacking::Stack && statuses.copies(status).nth(1).is_some();
    let most = def.max_stacks.unwrap_or(MOST_STACKS).clamp(1, MOST_STACKS) as usize;
    let mut stacks =
        statuses.copies(status).take_while(is_wanted).filter(is_free).map(|stack| stack.serial);
    let surplus = stacks.next().filter(|_| stacks.nth(most - 1).is_some());
    drop(stacks);
    if is_new {
        world.statuses.count += 1;
        tick.budget.resources.add(Held::Status);
    }
    // One that starts at once never waits in the schedule.
    let active = stored.active || !def.next_tick;
    world.statuses.note(tick.rules, id, &ActiveStatus { active, ..stored });
    emit!(
        tick,
        Some(id),
        StatusAdded {
            unit: id,
            status: tick.rules.name(status).clone(),
            source: cause.source,
            until: stored.until.and_then(turns::as_tick),
            turns: stored.until.and_then(turns::turns_left).map_or(Extra::Absent, Extra::Present),
            renewed: !is_new || is_another_copy,
        }
    );
    if let Some(oldest) = surplus {
        // The new stack counts before the old one goes, so that the bearer is never without.
        if active {
            take_effect(tick, id, stored.serial);
        }
        end(tick, id, &[oldest], StatusEnd::Replaced);
    }
    if !is_new {
        // Its giver may have changed, and with that the team that it converts to.
        refresh::statuses(tick, id, &[(status, stored.serial)], cause);
    } else if !def.next_tick {
        activate(tick, id, stored.serial);
    }
    Report::done(length.into())
}

/// A new copy of a status and its length, unless the unit is immune or a hook cancels it.
fn prepare(
    tick: &mut Tick<'_>,
    id: UnitId,
    status: Id<Status>,
    span: Span,
    cause: &Cause,
) -> Option<(ActiveStatus, Ticks)> {
    let (def, world) = (&tick.rules[status], &mut *tick.world);
    if def.grants.about.disabled
        || world[id].derived.immune().has_any(&def.grants.about.tags)
        || (def.ends_with_giver && cause.source.is_some_and(|giver| !world[giver].alive))
    {
        return None;
    }
    let from = world.tick().saturating_add(def.next_tick.into());
    let mut new = ActiveStatus {
        serial: world.serials.take(),
        status,
        cause: *cause,
        active: false,
        from,
        until: None,
        pulse: None,
        tied_to: if let Span::TiedTo(serial) = span { Some(serial) } else { None },
    };
    let context = context_of(world, id, &new);
    let duration = match (span, &def.duration) {
        (Span::Usual, Some(usual)) => numbers::time(tick, usual, &context)?,
        (Span::For(duration), _) => duration,
        _ => Time::Ticks(Fixed::MAX),
    };
    let fields = [("status", tick.rules.name(status).into())];
    let news = News { fields: &fields, ..News::to(id, cause, Some(duration.number())) };
    let duration =
        duration.with_number(hooks::amend(tick, id, UnitHook::BeforeStatus, news, &mut ())?);
    let length = duration.count();
    let last = from.checked_add(length.checked_sub(1)?).filter(|_| length < Ticks::MAX);
    new.until = duration.in_turns(tick.world).or(last);
    if let Some(interval) = &def.interval {
        let interval = numbers::time(tick, interval, &context)?;
        new.pulse = interval
            .in_turns(tick.world)
            .or(Some(from.saturating_add(interval.count().max(1) - 1)));
    }
    tick.world[id].alive.then_some((new, length))
}

fn activate(tick: &mut Tick<'_>, id: UnitId, serial: u64) {
    let Some(status) = tick.world[id].extras().statuses.get(serial) else { return };
    let (grantor, cause) = (Grantor::Status(status.status, serial), status.cause);
    let is_echo = stands_behind(tick.world, id, status);
    take_effect(tick, id, serial);
    if !is_echo {
        hooks::of_grantor(tick, id, grantor, UnitHook::Added, &cause, &[]);
    }
}

fn take_effect(tick: &mut Tick<'_>, id: UnitId, serial: u64) {
    let waiting = status_mut(&mut tick.world.units, id, serial).filter(|status| !status.active);
    let Some(status) = waiting else { return };
    status.active = true;
    let (status, cause) = (status.status, status.cause);
    refresh::statuses(tick, id, &[(status, serial)], &cause);
}

/// Whether an older copy counts in this one's place. Each area or channel gives a copy of its own,
/// but to its bearer a status that does not stack is one: it starts, pulses and ends once.
fn stands_behind(world: &World, id: UnitId, copy: &ActiveStatus) -> bool {
    let mut copies = world[id].extras().statuses.copies(copy.status);
    world.rules[copy.status].stacking != Stacking::Stack
        && copies.find(|it| it.active).is_some_and(|first| first.serial < copy.serial)
}

/// Passes the rhythm and the `state` of a copy that has ended to the one that counts in its place.
/// Returns whether the bearer still has the status.
fn hand_over(world: &mut World, id: UnitId, ended: &ActiveStatus) -> bool {
    let mut copies = world[id].extras().statuses.copies(ended.status);
    let heir = copies.find(|it| it.active || !ended.active).map(|it| it.serial);
    drop(copies);
    let stacks = world.rules[ended.status].stacking == Stacking::Stack;
    let Some(heir) = heir.filter(|_| !stacks) else { return false };
    if ended.active
        && ended.serial < heir
        && let Some(status) = status_mut(&mut world.units, id, heir)
    {
        status.pulse = ended.pulse;
        world.statuses.note(&world.rules, id, status);
        world.memory.move_table(StateKey::Serial(ended.serial), StateKey::Serial(heir));
    }
    true
}

/// Starts the statuses that are due by now, in a copy of a world that will not be played.
pub(crate) fn start_silently(world: &mut World) {
    let now = world.tick();
    for id in Vec::from_iter(world.units.living()) {
        let waiting = world[id].extras().statuses.iter().filter(|status| !status.active);
        let waiting = Vec::from_iter(waiting.map(|status| status.serial));
        for &serial in &waiting {
            if let Some(status) = status_mut(&mut world.units, id, serial) {
                status.active = status.from <= now;
            }
        }
        if !waiting.is_empty() {
            refresh::silently(world, id);
        }
    }
}

/// Ends a unit's statuses that have all of `tags`: every one, or only the copies of `only`.
pub(crate) fn cleanse(
    tick: &mut Tick<'_>,
    id: UnitId,
    only: Option<Id<Status>>,
    tags: &Tags,
) -> Report {
    let statuses = &tick.world[id].extras().statuses;
    let pick = |it: &ActiveStatus| {
        tick.rules[it.status].grants.about.tags.has_all(tags).then_some(it.serial)
    };
    let serials: Vec<_> = match only {
        Some(status) => statuses.copies(status).filter_map(pick).collect(),
        None => statuses.iter().filter_map(pick).collect(),
    };
    match end(tick, id, &serials, StatusEnd::Cleansed) {
        0 => Report::FAILED,
        ended => Report::done(ended.into()),
    }
}

/// Ends the statuses that a unit has from the area or the channel with this serial number.
pub(crate) fn end_tied_to(tick: &mut Tick<'_>, id: UnitId, serial: u64) {
    let tied = tick.world[id].extras().statuses.tied_to(serial);
    let serials: SmallVec<[u64; 2]> = tied.map(|status| status.serial).collect();
    end(tick, id, &serials, StatusEnd::Left);
}

/// Ends the statuses that last only as long as a giver who has now gone.
#[inline]
pub(super) fn end_bonds_with(tick: &mut Tick<'_>, giver: UnitId) {
    let rules = tick.rules;
    let bound = |world: &World, id: UnitId| -> Vec<u64> {
        let given = world[id].extras().statuses.iter().filter(|it| it.cause.source == Some(giver));
        given.filter(|it| rules[it.status].ends_with_giver).map(|it| it.serial).collect()
    };
    let mut bearers = tick.world.statuses.take_bonds(giver);
    bearers.retain(|&id| !bound(tick.world, id).is_empty());
    for id in lineup::of_units(tick.world, Stage::Expiry, bearers) {
        // The end of one may kill its bearer, who may be a giver too.
        tick.nested(&Cause::default(), |tick| {
            end(tick, id, &bound(tick.world, id), StatusEnd::GiverGone)
        });
    }
}

/// Ends those of these statuses that a unit still has, and returns how many.
fn end(tick: &mut Tick<'_>, id: UnitId, serials: &[u64], reason: StatusEnd) -> u32 {
    let Some(extras) = &mut tick.world.units.get_mut(id).extras else { return 0 };
    let ended: SmallVec<[_; 2]> =
        serials.iter().filter_map(|&it| extras.statuses.remove(it)).collect();
    tick.world.statuses.count -= ended.len();
    let (mut gone, mut seen) = (SmallVec::<[&ActiveStatus; 2]>::new(), BTreeSet::new());
    for status in &ended {
        let stacks = tick.rules[status.status].stacking == Stacking::Stack;
        // Of several copies that end together, the oldest speaks for all.
        if stacks || (seen.insert(status.status) && !hand_over(tick.world, id, status)) {
            gone.push(status);
        }
    }
    if !ended.is_empty() {
        let changed: SmallVec<[_; 2]> = ended.iter().map(|it| (it.status, it.serial)).collect();
        refresh::statuses(tick, id, &changed, &Cause::default());
    }
    for status in gone {
        let name = tick.rules.name(status.status);
        emit!(tick, Some(id), StatusEnded { unit: id, status: name.clone(), reason });
        if status.active && !tick.rules[status.status].grants.hooks.is_empty() {
            let grantor = Grantor::Status(status.status, status.serial);
            let (cause, fields) =
                (Cause { depth: 0, ..status.cause }, [("reason", reason.name().into())]);
            hooks::of_grantor(tick, id, grantor, UnitHook::Ended, &cause, &fields);
        }
    }
    ended.len() as u32
}

fn status_mut(units: &mut Units, id: UnitId, serial: u64) -> Option<&mut ActiveStatus> {
    units.get_mut(id).extras.as_mut()?.statuses.get_mut(serial)
}

/// The giver of a status, acting on its bearer.
fn context_of(world: &World, id: UnitId, status: &ActiveStatus) -> UseContext {
    let aim = world[id].at;
    UseContext {
        cause: status.cause,
        target: Some(id),
        from: status.cause.source.map_or(aim, |giver| world[giver].at),
        aim,
        status: Some((status.status, status.serial)),
        ..UseContext::default()
    }
}
