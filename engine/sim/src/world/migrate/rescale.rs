//! Fitting what is alive to new numbers. Pools and timers keep their fraction, shots and areas take
//! the new speed and size, and whatever a roll or a formula decided stays.

use std::collections::BTreeMap;
use std::mem::discriminant;

use quarrel_rules::{Ability, Adjusted, Delivery, Fixed, HP, Id, Kind, Name, Stat, Tick, Value};
use serde::{Deserialize, Serialize};

use super::{Renames, successor};
use crate::world::{Charge, Clock, ClockKey, Cooldown, UnitId, World};
use crate::{Cause, Scope};

/// What a pool or a timer was before a reload rounded it, so that a typo and its correction lose
/// nothing. It counts for as long as the value is still `stored`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rescaled {
    part: Fixed,
    whole: Fixed,
    stored: Fixed,
    /// For a timer, the tick that `part` was counted from.
    from: Tick,
}

pub(super) struct Fitter<'a> {
    pub old: &'a World,
    memos: BTreeMap<Name, Rescaled>,
}

pub(super) fn fit(old: &World, new: &mut World, renames: &Renames) -> Result<(), String> {
    let mut fitter = Fitter { old, memos: BTreeMap::new() };
    let pools = old.rules.pools.iter().chain(&[HP]).filter_map(|&pool| {
        let id = successor(&new.rules, renames, Kind::Stat, &old.rules.names.label(pool).full)?;
        Some((new.rules.names.resolve(&id, None).ok()?, pool))
    });
    let pools: BTreeMap<_, _> = pools.collect();
    for id in old.everyone() {
        fitter.pools(new, id, &pools)?;
        if old[id].alive {
            fitter.gear(new, id)?;
            fitter.clocks(new, id);
            fitter.statuses(new, id);
            fitter.windup(new, id);
            new.refresh(id);
            fitter.keep_charges(new, id);
        }
    }
    fitter.deliveries(new)?;
    fitter.homing(new);
    fitter.timers(new);
    new.state.rescaled = fitter.memos;
    Ok(())
}

/// One of an ability's numbers in `world`, unless it is a roll or a formula.
pub(super) fn number(
    world: &World,
    scope: &Scope,
    adjusted: Option<Adjusted>,
    of: impl Fn(&Ability) -> Option<&Value>,
) -> Option<Fixed> {
    let ability = &world.rules[scope.cause.ability?];
    let base = world.peek(of(ability)?, scope)?;
    Some(adjusted.map_or(base, |what| world.adjusted(what, ability, scope, base)))
}

impl Fitter<'_> {
    /// `stored - from` keeps its share of a whole that changes. `round` makes it storable.
    fn scale(
        &mut self,
        key: impl Fn() -> String,
        (stored, from): (Fixed, Tick),
        wholes: Option<(Fixed, Fixed)>,
        round: impl Fn(Fixed) -> Fixed,
    ) -> Fixed {
        let memos = &self.old.state.rescaled;
        let memo = (!memos.is_empty())
            .then(|| memos.get(&*key()))
            .flatten()
            .filter(|m| m.stored == stored);
        let Some((old, new)) = wholes.filter(|(old, new)| old != new) else {
            self.memos.extend(memo.map(|memo| (key().into(), *memo)));
            return stored;
        };
        let (part, whole) = match memo {
            Some(memo) if memo.from == from => (memo.part, memo.whole),
            Some(memo) => {
                let elapsed = Fixed::from(from) - memo.from.into();
                (memo.part.scaled(old, memo.whole).unwrap_or_default() - elapsed, old)
            }
            None => (stored - from.into(), old),
        };
        let Some(scaled) = part.scaled(new, whole).filter(|_| part > Fixed::ZERO) else {
            return stored;
        };
        let stored = round(scaled.max(Fixed::ZERO)) + from.into();
        self.memos.insert(key().into(), Rescaled { part, whole, stored, from });
        stored
    }

    /// A deadline in whole ticks, which stays after the present one.
    pub(super) fn deadline(
        &mut self,
        key: impl Fn() -> String,
        deadline: Tick,
        wholes: Option<(Fixed, Fixed)>,
    ) -> Tick {
        let whole_ticks = |left: Fixed| Fixed::whole(left.ceil().max(1));
        self.scale(key, (deadline.into(), self.old.tick()), wholes, whole_ticks).count()
    }

    fn pools(
        &mut self,
        new: &mut World,
        id: UnitId,
        before: &BTreeMap<Id<Stat>, Id<Stat>>,
    ) -> Result<(), String> {
        let (rules, was) = (new.rules.clone(), &self.old[id]);
        if let Some(detail) = &mut new[id].detail {
            detail.pools.retain(|&pool, _| rules[pool].pool);
        }
        for &pool in rules.pools.iter().chain(&[HP]) {
            let max = new[id].max(pool);
            let start = || {
                rules[pool].start.as_ref().map_or(max, |start| start.of_unit(|s| new[id].max(s)))
            };
            let key = || format!("unit {} {}", id.index(), rules.names.label(pool).full);
            // A pool that had no size has no fraction to keep, unless a reload took its size away.
            let is_new = |old| {
                was.max(old) <= Fixed::ZERO
                    && max > Fixed::ZERO
                    && pool != HP
                    && !self.old.state.rescaled.contains_key(&*key())
            };
            let value = match before.get(&pool).filter(|&&old| !is_new(old)) {
                Some(&old) => {
                    let kept = |value: Fixed| {
                        value.max(Fixed::from_millionths(1)).min(max.max(Fixed::ZERO))
                    };
                    self.scale(key, (was.stat(old), 0), Some((was.max(old), max)), kept)
                }
                None => start(),
            };
            new[id].set_pool(pool, value);
        }
        match was.alive && was.hp > Fixed::ZERO && new[id].hp == Fixed::ZERO {
            true => Err(format!("it would leave {} with no hp", new.name_of(id))),
            false => Ok(()),
        }
    }

    fn gear(&self, new: &World, id: UnitId) -> Result<(), String> {
        let (rules, unit) = (&new.rules, &new[id]);
        let fits = |slot: &Name, item: Id<quarrel_rules::Item>| {
            rules[item].slot.as_ref() == Some(slot) && rules[unit.kind].slots.contains(slot)
        };
        match unit.detail().equipped.iter().find(|(slot, item)| !fits(slot, **item)) {
            Some((slot, &item)) => Err(format!(
                "{} has `{}` in the slot `{slot}`, where it would not fit",
                new.name_of(id),
                rules.name(item)
            )),
            None => Ok(()),
        }
    }

    fn clocks(&mut self, new: &mut World, id: UnitId) {
        let (old, now) = (self.old, self.old.tick());
        let turns = (old.rules.game.ticks_per_turn, new.rules.game.ticks_per_turn);
        // Settle each charge by the old clock, before the new rates are read.
        for (index, (_, clock)) in old[id].detail().clocks.iter().enumerate() {
            if let Clock::Charge(charge) = clock {
                let settled = Charge { held: charge.at(now, turns.0), since: now, ..*charge };
                new[id].detail_mut().clocks[index].1 = Clock::Charge(settled);
            }
        }
        new.retune_charges(id);
        for (index, (_, before)) in old[id].detail().clocks.iter().enumerate() {
            let key = || format!("unit {} clock {index}", id.index());
            let (owner, clock) = new[id].detail().clocks[index].clone();
            let charges =
                matches!(owner, ClockKey::Ability(a) if new.rules[a].cadence.per_turn.is_some());
            new[id].detail_mut().clocks[index].1 = match (*before, clock) {
                (Clock::Charge(_), _) if !charges => Clock::Cooldown(Cooldown::default()),
                (Clock::Charge(was), Clock::Charge(charge)) => {
                    let periods = was
                        .period(turns.0)
                        .zip(charge.period(turns.1))
                        .map(|(a, b)| (a.into(), b.into()));
                    let held = self
                        .scale(key, (charge.held.into(), 0), periods, |held| held.count().into());
                    Clock::Charge(Charge { held: held.count(), ..charge })
                }
                (Clock::Cooldown(was), Clock::Cooldown(cooldown)) => {
                    let length = |world: &World, cooldown: Cooldown| {
                        let scope = world.scope(id, cooldown.started_by?, None);
                        number(world, &scope, Some(Adjusted::Cooldown), |ability| {
                            match &ability.cadence.magazine {
                                Some(magazine) if cooldown.spent == 0 => Some(&magazine.reload),
                                _ => ability.cadence.cooldown.as_ref(),
                            }
                        })
                    };
                    let lengths = length(old, was).zip(length(new, cooldown));
                    let mut fit = |part: &str, at| {
                        self.scale(|| key() + part, (at, now), lengths, |left| left)
                    };
                    let (ready_at, full_at) =
                        (fit(" ready", cooldown.ready_at), fit(" full", cooldown.full_at));
                    Clock::Cooldown(Cooldown { ready_at, full_at, ..cooldown })
                }
                (_, clock) => clock,
            };
        }
    }

    /// Puts back each charge whose rate is the same, so that a reload leaves no trace on it.
    fn keep_charges(&self, new: &mut World, id: UnitId) {
        if self.old.rules.game.ticks_per_turn != new.rules.game.ticks_per_turn {
            return;
        }
        let clocks = new[id].detail.iter_mut().flat_map(|detail| &mut detail.clocks);
        for ((_, before), (_, after)) in self.old[id].detail().clocks.iter().zip(clocks) {
            if matches!((before, &*after), (Clock::Charge(a), Clock::Charge(b)) if a.per_turn == b.per_turn)
            {
                *after = *before;
            }
        }
    }

    fn statuses(&mut self, new: &mut World, id: UnitId) {
        let (old, next) = (self.old, self.old.tick().saturating_add(1));
        for (index, was) in old[id].detail().statuses.iter().enumerate() {
            let mut borne = new[id].detail().statuses[index].clone();
            let (before, after) = (&old.rules[was.status], &new.rules[borne.status]);
            let read = |world: &World, cause: Cause, value: &Option<Value>| {
                world.peek(value.as_ref()?, &Scope { cause, target: Some(id), ..Scope::default() })
            };
            let (serial, cause) = (borne.serial, borne.cause);
            let durations =
                read(old, was.cause, &before.duration).zip(read(new, cause, &after.duration));
            let interval = read(new, cause, &after.interval);
            let intervals = read(old, was.cause, &before.interval).zip(interval);
            borne.until = match borne.until {
                Some(until) => Some(self.deadline(|| format!("status {serial}"), until, durations)),
                // One that had no end, and has gained a duration, lasts that long from now.
                None => read(new, cause, &after.duration)
                    .filter(|_| before.duration.is_none() && borne.area.is_none())
                    .map(|ticks| old.tick().saturating_add(ticks.count().max(1))),
            };
            borne.pulse = match borne.pulse {
                _ if after.interval.is_none() => None,
                Some(pulse) => {
                    Some(self.deadline(|| format!("status {serial} interval"), pulse, intervals))
                }
                None => {
                    Some(next.saturating_add(
                        interval.map_or(0, |ticks| ticks.count().saturating_sub(1)),
                    ))
                }
            };
            new[id].detail_mut().statuses[index] = borne;
        }
    }

    fn windup(&mut self, new: &mut World, id: UnitId) {
        let length = |world: &World| {
            let scope = &world[id].detail().windup.as_ref()?.scope;
            number(world, scope, Some(Adjusted::Windup), |ability| ability.windup.as_ref())
        };
        let (lengths, rules) = (length(self.old).zip(length(new)), new.rules.clone());
        if let Some(windup) = new[id].detail.as_mut().and_then(|detail| detail.windup.as_mut()) {
            windup.due =
                self.deadline(|| format!("unit {} wind-up", id.index()), windup.due, lengths);
            let slots =
                windup.scope.cause.ability.map_or(&[][..], |ability| &rules[ability].plan.slots);
            if let (false, Some(first)) = (rules.schedule.contains(&windup.phase), slots.first()) {
                windup.phase = first.name;
            }
        }
    }

    fn deliveries(&mut self, new: &mut World) -> Result<(), String> {
        let old = self.old;
        for (was, now) in in_flight(old).zip(in_flight(new)) {
            if discriminant(&old.rules[was].delivery) != discriminant(&new.rules[now].delivery) {
                let name = new.rules.name(now);
                return Err(format!(
                    "`{name}` has a shot or an area in play, so its delivery cannot change type"
                ));
            }
        }
        for (index, was) in old.state.projectiles.iter().enumerate() {
            let speed = |world: &World| {
                number(world, &world.state.projectiles[index].scope, Some(Adjusted::Speed), |a| {
                    match &a.delivery {
                        Delivery::Projectile(projectile) => Some(&projectile.speed),
                        _ => None,
                    }
                })
            };
            let changed = speed(new).filter(|&speed_now| speed(old) != Some(speed_now));
            new.state.projectiles[index].flight.speed =
                changed.unwrap_or(was.flight.speed).max(Fixed::ZERO);
        }
        for (index, was) in old.state.areas.iter().enumerate() {
            let both = |adjusted, of: fn(&quarrel_rules::Area) -> Option<&Value>| {
                let [before, after] = [old, &*new].map(|world| {
                    number(world, &world.state.areas[index].scope, adjusted, |ability| {
                        match &ability.delivery {
                            Delivery::Area(area) => of(area),
                            _ => None,
                        }
                    })
                });
                before.zip(after)
            };
            let radii = both(Some(Adjusted::Radius), |area| Some(&area.radius));
            let (fuses, intervals) =
                (both(None, |a| a.fuse.as_ref()), both(None, |a| a.interval.as_ref()));
            let durations = both(None, |area| area.duration.as_ref());
            let changed =
                |pair: Option<(Fixed, Fixed)>| pair.filter(|(a, b)| a != b).map(|(_, after)| after);
            let (area, key) =
                (&mut new.state.areas[index], |part| format!("area {} {part}", was.serial));
            area.radius = changed(radii).unwrap_or(was.radius).max(Fixed::ZERO);
            area.interval = changed(intervals).map(|ticks| ticks.count().max(1)).or(was.interval);
            let waits = if was.struck { intervals } else { fuses };
            area.strikes_on =
                was.strikes_on.map(|tick| self.deadline(|| key("strike"), tick, waits));
            area.until = match (was.struck, area.strikes_on.zip(was.strikes_on)) {
                (false, Some((first, first_was))) => {
                    let lasts = changed(durations).map(|ticks| ticks.count().saturating_sub(1));
                    first.saturating_add(lasts.unwrap_or(was.until.saturating_sub(first_was)))
                }
                _ => self.deadline(|| key("end"), was.until, durations),
            };
        }
        Ok(())
    }
}

/// The ability behind each shot and area.
fn in_flight(world: &World) -> impl Iterator<Item = Id<Ability>> + '_ {
    let state = &world.state;
    let scopes = (state.projectiles.iter().map(|shot| &shot.scope))
        .chain(state.homing.values().map(|shot| &shot.scope))
        .chain(state.areas.iter().map(|area| &area.scope));
    scopes.filter_map(|scope| scope.cause.ability)
}
