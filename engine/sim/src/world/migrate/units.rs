//! Fitting each unit: its pools, gear and mounts, and what it bears or is busy with.

use std::collections::BTreeMap;

use quarrel_rules::{Adjusted, Fixed, HP, Id, Kind, Name, Stat, Value};

use super::scale::{Fitter, number};
use super::{Renames, successor};
use crate::world::{Change, UnitId, World};
use crate::{Cause, Scope};

impl Fitter<'_> {
    pub(super) fn units(&mut self, new: &mut World, renames: &Renames) -> Result<(), String> {
        let old = self.old;
        let pools = old.rules.pools.iter().chain(&[HP]).filter_map(|&pool| {
            let id = successor(&new.rules, renames, Kind::Stat, &old.rules.names.label(pool).full)?;
            Some((new.rules.names.resolve(&id, None).ok()?, pool))
        });
        let pools: BTreeMap<_, _> = pools.collect();
        for id in old.everyone() {
            self.pools(new, id, &pools)?;
            if old[id].alive {
                self.gear(new, id)?;
                self.clocks(new, id);
                self.statuses(new, id);
                self.windup(new, id);
                self.channel(new, id);
                self.mounts(new, id);
                new.refresh(id);
                self.keep_charges(new, id);
            }
        }
        Ok(())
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

    fn channel(&mut self, new: &mut World, id: UnitId) {
        let length = |world: &World| {
            let scope = &world[id].detail().channel.as_ref()?.scope;
            number(world, scope, None, |ability| ability.channel.as_ref()?.duration.as_ref())
        };
        let (before, after, rules) = (length(self.old), length(new), new.rules.clone());
        let running = new[id].detail.as_mut().and_then(|detail| detail.channel.as_mut());
        let Some(running) = running else { return };
        let channel = running.scope.cause.ability.and_then(|id| rules[id].channel.as_ref());
        running.until = match running.until {
            _ if channel.is_none_or(|channel| channel.duration.is_none()) => None,
            Some(until) => {
                let key = || format!("channel {}", running.serial);
                Some(self.deadline(key, until, before.zip(after)))
            }
            // One that had no end, and has gained a duration, lasts that long from now.
            None => after.map(|ticks| self.old.tick().saturating_add(ticks.count().max(1))),
        };
    }

    /// A new mount starts along the heading, and one with a new `aim` stat stays where it points.
    fn mounts(&self, new: &mut World, id: UnitId) {
        let (old, rules) = (&self.old.rules, new.rules.clone());
        let (before, after) =
            (&old[self.old[id].kind].body.mounts, &rules[new[id].kind].body.mounts);
        let Some(detail) = &mut new[id].detail else { return };
        let Some(motion) = &mut detail.motion else { return };
        motion.mounts.retain(|name, _| after.contains_key(name));
        for (name, mount) in after {
            let bearing = *motion.mounts.entry(name.clone()).or_insert(motion.heading);
            let aim = &rules.names.label(mount.aim).full;
            if before.get(name).is_none_or(|was| old.names.label(was.aim).full != *aim) {
                let steady = Change { set: Some(bearing), add: Fixed::ZERO };
                detail.changes.entry(mount.aim).or_insert(steady);
            }
        }
    }
}
