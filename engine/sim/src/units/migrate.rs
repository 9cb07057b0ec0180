//! Fitting units to reloaded rules.

use std::collections::BTreeMap;

use quarrel_rules::{Ability, Fixed, HP, Id, Item, Kind, Name, Stat};

use super::{UnitId, characters, lapse, motion, refresh, statuses};
use crate::World;
use crate::ability::{cadence, channel, windup};
use crate::world::{Fitter, Renames, RestoreError, Survivors, successor};

/// Drops what mentions a removed definition without depending on it.
pub(crate) fn prune(world: &mut World, survivors: &Survivors<'_>) {
    let next_tick = world.tick().saturating_add(1);
    for unit in &mut world.units.list {
        let alive = unit.is_in_match();
        unit.brain.take_if(|id| !alive && !survivors.has(*id));
        unit.last_use.prune(survivors);
        let Some(extras) = &mut unit.extras else { continue };
        characters::prune(extras, &world.rules, survivors);
        extras.pools.retain(|&id, _| survivors.has(id));
        // A mount's aim is set from the start, and goes with the mount.
        let mounts = &world.rules[unit.kind].body.mounts;
        let is_aim = |id| mounts.values().any(|mount| mount.aim == id);
        extras.changes.retain(|&id, _| (alive && !is_aim(id)) || survivors.has(id));
        extras.items.retain(|&id, _| alive || survivors.has(id));
        extras.equipped.retain(|_, id| alive || survivors.has(*id));
        extras.selection.take_if(|selection| !alive && !survivors.has(selection.ability));
        extras.statuses.prune(survivors);
        if let Some(agenda) = &mut extras.agenda {
            agenda.prune(survivors);
        }
        if let Some(motion) = &mut extras.motion {
            motion.journey.take_if(|journey| !journey.survives(survivors));
        }
        if let Some(channel) = &mut extras.channel {
            survivors.prune_use(&mut channel.context);
        }
        if let Some(windup) = &mut extras.windup {
            survivors.prune_use(&mut windup.context);
        }
        extras.clocks.prune(survivors, next_tick);
    }
    for (_, cause) in &mut world.units.dying {
        survivors.prune_cause(cause);
    }
}

/// Fits each unit: its pools, gear and mounts, and what it bears or is busy with.
pub(crate) fn fit(
    fitter: &mut Fitter<'_>,
    new: &mut World,
    renames: &Renames,
) -> Result<(), RestoreError> {
    let old = fitter.old;
    let pools = old.rules.pools.iter().chain(&[HP]).filter_map(|&pool| {
        let id = successor(&new.rules, renames, Kind::Stat, &old.rules.names.label(pool).full)?;
        Some((new.rules.names.resolve(&id, None).ok()?, pool))
    });
    let old_pools: BTreeMap<_, _> = pools.collect();
    let abilities = (0..old.rules.definitions.abilities.len()).map(|index| {
        let name = &old.rules.names.label(Id::<Ability>::new(index)).full;
        new.rules.names.resolve(&successor(&new.rules, renames, Kind::Ability, name)?, None).ok()
    });
    let abilities: Vec<Option<Id<Ability>>> = abilities.collect();
    for id in old.units.everyone() {
        fit_pools(fitter, new, id, &old_pools)?;
        if old[id].is_in_match() {
            check_gear(new, id)?;
            cadence::migrate::fit(fitter, new, id);
            statuses::migrate::fit(fitter, new, id);
            windup::fit(fitter, new, id);
            channel::fit(fitter, new, id);
            motion::fit_mounts(old, new, id);
            refresh::silently(new, id);
            lapse::follow_reload(old, new, id, |ability| abilities[ability.index()]);
            cadence::migrate::keep_unchanged_charges(old, new, id);
        }
    }
    Ok(())
}

/// Each pool keeps its fraction. `old_pools` gives the old id of each that was there before.
fn fit_pools(
    fitter: &mut Fitter<'_>,
    new: &mut World,
    id: UnitId,
    old_pools: &BTreeMap<Id<Stat>, Id<Stat>>,
) -> Result<(), RestoreError> {
    let (old, rules, unit) = (fitter.old, &new.rules, new.units.get_mut(id));
    let was = &old[id];
    if let Some(extras) = &mut unit.extras {
        extras.pools.retain(|&pool, _| rules[pool].pool && !rules[pool].is_shared());
    }
    for &pool in rules.pools.iter().chain(&[HP]) {
        let max = unit.max(pool);
        let key = || format!("unit {} {}", old.units.entry(id), rules.names.label(pool).full);
        // A pool that had no size has no fraction to keep, unless a reload took its size away.
        let is_new = |before| {
            was.max(before) <= Fixed::ZERO
                && max > Fixed::ZERO
                && pool != HP
                && !old.roundings.has(&key())
        };
        let value = match old_pools.get(&pool).filter(|&&before| !is_new(before)) {
            Some(&before) => {
                let kept = |it: Fixed| it.max(Fixed::from_millionths(1)).min(max.max(Fixed::ZERO));
                fitter.scale(key, was.stat(before), 0, Some((was.max(before), max)), kept)
            }
            None => {
                rules[pool].start.as_ref().map_or(max, |start| start.of_unit(|it| unit.max(it)))
            }
        };
        unit.set_pool(pool, value);
    }
    if was.is_in_match() && was.hp > Fixed::ZERO && unit.hp == Fixed::ZERO {
        return Err(RestoreError(format!("it would leave {} with no hp", new.name_of(id))));
    }
    Ok(())
}

fn check_gear(new: &World, id: UnitId) -> Result<(), RestoreError> {
    let (rules, unit) = (&new.rules, &new[id]);
    let fits = |slot: &Name, item: Id<Item>| {
        rules[item].slot.as_ref() == Some(slot) && rules[unit.kind].slots.contains(slot)
    };
    match unit.extras().equipped.iter().find(|(slot, item)| !fits(slot, **item)) {
        Some((slot, &item)) => Err(RestoreError(format!(
            "{} has `{}` in the slot `{slot}`, where it would not fit",
            new.name_of(id),
            rules.name(item)
        ))),
        None => Ok(()),
    }
}
