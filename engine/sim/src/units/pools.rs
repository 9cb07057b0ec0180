//! Pools: changing them, their regeneration, and the upkeep of stats.

use crate::teams::shared;
use std::sync::Arc;

use quarrel_rules::{Fixed, HP, Id, Rules, Stage, Stat, UnitHook};
use quarrel_space::prefetch;
use smallvec::SmallVec;

use super::{AHEAD, DerivedStats, Unit, UnitId, Units, life};
use crate::scripts::hooks::{self, News};
use crate::tick::lineup;
use crate::{Cause, Report, Tick};

/// Adds to a unit's hp, within its bounds, and returns the real change. It tells nobody.
#[inline(always)]
pub(crate) fn add_hp(units: &mut Units, id: UnitId, amount: Fixed) -> Fixed {
    let unit = units.get_mut(id);
    unit.set_pool(HP, unit.hp + amount)
}

/// Changes a pool directly. For hp, that is neither damage nor healing.
pub(crate) fn change(
    tick: &mut Tick<'_>,
    id: UnitId,
    stat: Id<Stat>,
    change: Fixed,
    cause: &Cause,
) -> Report {
    if !tick.rules[stat].pool {
        return Report::FAILED;
    } else if tick.rules[stat].is_shared() {
        return Report::done(
            shared::add_to_pool(tick, tick.world[id].team, stat, change, cause).abs(),
        );
    }
    let unit = tick.world.units.get_mut(id);
    let before = unit.stat(stat);
    let moved = unit.set_pool(stat, before + change);
    if moved < Fixed::ZERO && before + moved == Fixed::ZERO {
        emptied(tick, id, stat, -moved, cause);
    }
    Report::done(moved.abs())
}

/// A unit has lost the last of a pool.
#[inline]
pub(crate) fn emptied(tick: &mut Tick<'_>, id: UnitId, stat: Id<Stat>, lost: Fixed, cause: &Cause) {
    if tick.world[id].derived.listens(UnitHook::Emptied) {
        let fields = [("stat", tick.rules.name(stat).into())];
        let news = News { fields: &fields, ..News::to(id, cause, Some(lost)) };
        hooks::notify(tick, id, UnitHook::Emptied, news);
    }
    life::check(tick, id, cause);
}

/// How much of a stat a unit pays upkeep for.
#[inline]
pub(super) fn level(rules: &Rules, unit: &Unit, stat: Id<Stat>) -> Fixed {
    if rules[stat].pool { unit.stat(stat) } else { unit.max(stat) }
}

#[inline(never)]
pub(crate) fn pay_upkeep(tick: &mut Tick<'_>) {
    let rules = tick.rules;
    if rules.upkeeps.is_empty() {
        return;
    }
    let level = |unit: &Unit, stat: Id<Stat>| level(rules, unit, stat);
    let world = &*tick.world;
    let pays = |&id: &UnitId| rules.upkeeps.iter().any(|it| level(&world[id], it.0) != Fixed::ZERO);
    for id in lineup::of_units(world, Stage::Regeneration, world.units.living().filter(pays)) {
        for &(stat, pool, each) in &rules.upkeeps {
            let level = level(&tick.world[id], stat);
            if level != Fixed::ZERO && tick.world[id].alive {
                change(tick, id, pool, -(level.abs() * each), &Cause::default());
                tick.settle();
            }
        }
    }
}

#[inline(never)]
pub(crate) fn regenerate(tick: &mut Tick<'_>) {
    shared::regenerate(tick);
    if !tick.world.units.ever.regenerated {
        return;
    }
    // Only a pool that runs out sets anything off, so the order of the rest cannot matter.
    let mut running_out = Vec::new();
    super::touched::note_the_wounded(tick.world);
    for id in regain_hp(&mut tick.world.units) {
        let (unit, gains) = (&tick.world[id], gains_of(&tick.world[id]));
        let empties = |&(pool, gain): &(Id<Stat>, Fixed)| {
            gain < Fixed::ZERO && unit.stat(pool) > Fixed::ZERO && unit.stat(pool) <= -gain
        };
        match gains.iter().any(empties) {
            true => running_out.push(id),
            false => regenerate_one(tick, id, &gains),
        }
    }
    for id in lineup::of_units(tick.world, Stage::Regeneration, running_out) {
        regenerate_one(tick, id, &gains_of(&tick.world[id]));
    }
}

#[inline]
pub(super) fn gains_of(unit: &Unit) -> SmallVec<[(Id<Stat>, Fixed); 4]> {
    let (hp, others) = unit.derived.regeneration();
    others.iter().copied().chain([(HP, hp)]).collect()
}

#[inline]
fn regenerate_one(tick: &mut Tick<'_>, id: UnitId, gains: &[(Id<Stat>, Fixed)]) {
    for &(pool, gain) in gains {
        if tick.world[id].alive {
            change(tick, id, pool, gain, &Cause::default());
        }
    }
    tick.settle();
}

/// Regenerates the units that only gain hp. Returns the others, whose pools may empty and set off hooks.
fn regain_hp(units: &mut Units) -> SmallVec<[UnitId; 16]> {
    let (list, living, mut others) = (&mut units.list[..], &units.living[..], SmallVec::new());
    let mut rest = living;
    // Units of one type mostly share their stats, and come in runs.
    while let [first, ..] = rest {
        let unit = &list[first.index()];
        let (gain, other_pools) = unit.derived.regeneration();
        if gain >= Fixed::ZERO && other_pools.is_empty() {
            let (shared, most) = (Arc::as_ptr(&unit.derived), unit.max(HP));
            rest = &rest[regain_run(list, rest, shared, gain, most)..];
        } else {
            others.extend(regenerates(unit).then_some(*first));
            rest = &rest[1..];
        }
    }
    others
}

/// Regenerates the leading units that have these stats, and returns how many there were.
#[inline(never)]
fn regain_run(
    list: &mut [Unit],
    ids: &[UnitId],
    shared: *const DerivedStats,
    gain: Fixed,
    most: Fixed,
) -> usize {
    for (place, id) in ids.iter().enumerate() {
        prefetch(list.as_ptr().wrapping_add(id.index() + 2 * AHEAD));
        let unit = &mut list[id.index()];
        if Arc::as_ptr(&unit.derived) != shared {
            return place;
        } else if regenerates(unit) {
            unit.hp = (unit.hp + gain).min(most);
        }
    }
    ids.len()
}

/// Those waiting for the deaths phase are past regenerating.
#[inline(always)]
fn regenerates(unit: &Unit) -> bool {
    unit.alive && unit.hp != Fixed::ZERO
}
