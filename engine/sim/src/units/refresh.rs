//! Bringing a unit in line with a change to its stats, items, style or statuses.

use super::StatChange;
use crate::teams::shared;
use std::sync::Arc;

use quarrel_rules::{Fixed, HP, Id, Name, Rules, Stat, Status, UnitHook};

use super::lapse::{self, Footing};
use super::{DerivedStats, Unit, UnitId, Units, gear, life};
use crate::ability::{cadence, windup};
use crate::events::emit;
use crate::scripts::hooks;
use crate::space::Body;
use crate::{Cause, Report, Tick, World};

/// Works everything out again, and tells the items and styles that began or ended.
pub(crate) fn all(tick: &mut Tick<'_>, id: UnitId, cause: &Cause) {
    slots(tick, id, &[], cause);
}

/// Like [`all`], after a change to what some slots hold.
pub(super) fn slots(tick: &mut Tick<'_>, id: UnitId, changed: &[Name], cause: &Cause) {
    rework(tick, id, changed, cause, |_| {});
}

/// Follows any change in the terrain under a unit. `tell` runs once that counts, before any hook.
#[inline(always)]
pub(crate) fn ground(
    tick: &mut Tick<'_>,
    id: UnitId,
    cause: &Cause,
    tell: impl FnOnce(&mut Tick<'_>),
) {
    if is_on_new_ground(tick.world, id) {
        rework(tick, id, &[], cause, tell);
    } else {
        tell(tick);
    }
}

/// Whether the terrain under a unit grants something else than it has.
#[inline(always)]
pub(crate) fn is_on_new_ground(world: &World, id: UnitId) -> bool {
    world.rules.landscape.has_granting_terrain
        && ground_under(world, id) != world[id].extras().ground
}

fn ground_under(world: &World, id: UnitId) -> Option<Id<quarrel_rules::Terrain>> {
    let terrain = world.chart(None).terrain_at(world[id].at).filter(|_| world[id].alive);
    terrain.filter(|terrain| world.rules.landscape.grants[terrain.index()])
}

/// Notes the terrain under a unit, for [`derive`].
#[inline]
pub(super) fn find_ground(world: &mut World, id: UnitId) {
    if world.rules.landscape.has_granting_terrain {
        let ground = ground_under(world, id);
        if ground != world[id].extras().ground {
            world.units.get_mut(id).extras_mut().ground = ground;
        }
    }
}

#[inline(never)]
fn rework(
    tick: &mut Tick<'_>,
    id: UnitId,
    changed: &[Name],
    cause: &Cause,
    tell: impl FnOnce(&mut Tick<'_>),
) {
    let (before, hp) = (tick.world[id].derived.clone(), tick.world[id].hp);
    let footing = Footing::of(&tick.world[id]);
    silently(tick.world, id);
    let after = tick.world[id].derived.clone();
    tell(tick);
    gear::follow_slots(tick, id, changed);
    lapse::follow(tick, id, &footing);
    windup::break_if_tagged(tick, id);
    let changes = [(&before, &after, UnitHook::Ended), (&after, &before, UnitHook::Added)];
    for (own, others, moment) in changes.into_iter().filter(|(own, _, it)| own.listens(*it)) {
        for grantor in own.gear().filter(|&grantor| others.gear().all(|other| other != grantor)) {
            let cause = cause.taken_over_by(tick.world, id);
            hooks::of_grantor(tick, id, grantor, moment, &cause, &[]);
        }
    }
    if hp > Fixed::ZERO {
        life::check(tick, id, cause);
    }
}

/// Follows some copies of statuses, by their serial numbers, that have begun, ended or been renewed.
pub(super) fn statuses(
    tick: &mut Tick<'_>,
    id: UnitId,
    changed: &[(Id<Status>, u64)],
    cause: &Cause,
) {
    let rules = tick.rules;
    let ground_asks_tags =
        tick.world[id].extras().ground.is_some_and(|it| !rules[it].selective.is_empty());
    let reaches_far = |def: &Status| {
        def.converts
            || !def.grants.styles.is_empty()
            || ground_asks_tags && !def.grants.about.tags.is_empty()
    };
    if changed.iter().any(|&(status, _)| reaches_far(&rules[status])) {
        return all(tick, id, cause);
    }
    let world = &mut *tick.world;
    let (before, hp) = (Presence::of(world, id), world[id].hp);
    let gives_abilities = changed.iter().any(|it| !rules[it.0].grants.abilities.is_empty());
    let footing = gives_abilities.then(|| Footing::of(&world[id]));
    if is_unchanged(&world[id]) {
        derive(&mut world.units, rules, id);
    } else if let Unit { kind, extras: Some(extras), derived, .. } = world.units.get_mut(id) {
        let derived = Arc::make_mut(derived);
        for &(status, serial) in changed {
            derived.update_status(rules, *kind, extras, status, serial);
        }
        note_needs(&mut world.units, id);
    }
    let modified = changed.iter().flat_map(|&(status, _)| rules[status].grants.modifiers.keys());
    clamp_pools(world.units.get_mut(id), modified.copied().filter(|&stat| rules[stat].pool));
    before.update(world);
    cadence::retune_charges(world, id);
    if let Some(footing) = footing {
        lapse::follow(tick, id, &footing);
    }
    windup::break_if_tagged(tick, id);
    if hp > Fixed::ZERO {
        life::check(tick, id, cause);
    }
}

/// Works everything out again, for a unit that is on the map or dead, and calls no hook.
pub(crate) fn silently(world: &mut World, id: UnitId) {
    let before = Presence::of(world, id);
    off_the_map(world, id);
    before.update(world);
}

/// Like [`silently`], but leaves the map as it is.
pub(super) fn off_the_map(world: &mut World, id: UnitId) {
    find_ground(world, id);
    let rules = &*world.rules;
    derive(&mut world.units, rules, id);
    let unit = world.units.get_mut(id);
    clamp_pools(unit, rules.pools.iter().copied().chain([HP]));
    let home = unit.home_team();
    if let Some(extras) = &mut unit.extras {
        extras.style.take_if(|style| !unit.derived.offers(style));
        let converts = |def: &Status| def.converts && !def.grants.about.disabled;
        let converting =
            extras.statuses.iter().rfind(|it| it.active && converts(&rules[it.status]));
        unit.team = converting.map_or(home, |status| status.cause.team);
        extras.home_team = converting.map(|_| home);
    }
    if !rules.shared.is_empty() {
        copy_shared_stats(world, id);
    }
    cadence::retune_charges(world, id);
}

/// Gives a unit the present value of each shared stat that its modifiers may read.
fn copy_shared_stats(world: &mut World, id: UnitId) {
    let rules = world.rules.clone();
    let mut has_changed = false;
    for &stat in rules.shared.iter().filter(|stat| rules.feeds_others[stat.index()]) {
        let value = shared::value(world, world[id].team, stat);
        if world[id].base(&rules, stat) != value {
            world.units.get_mut(id).extras_mut().changes.insert(stat, StatChange::to(value));
            has_changed = true;
        }
    }
    if has_changed {
        derive(&mut world.units, &rules, id);
        clamp_pools(world.units.get_mut(id), rules.pools.iter().copied().chain([HP]));
    }
}

/// Works out what a unit adds up to, and leaves its stored data as it is.
pub(super) fn derive(units: &mut Units, rules: &Rules, id: UnitId) {
    let unit = &mut units.list[id.index()];
    let of_type = units.of_types.entry(unit.kind);
    let of_type = of_type.or_insert_with(|| DerivedStats::of_type(rules, unit.kind).into());
    unit.derived = match is_unchanged(unit) {
        true => of_type.clone(),
        false => DerivedStats::of_unit(of_type, rules, unit.kind, unit.extras()).into(),
    };
    note_needs(units, id);
}

/// Whether a unit has nothing but its type.
fn is_unchanged(unit: &Unit) -> bool {
    unit.own_extras().is_none_or(|extras| {
        extras.changes.is_empty()
            && extras.items.is_empty()
            && extras.statuses.is_empty()
            && extras.style.is_none()
            && extras.ground.is_none()
    })
}

/// Notes the passes over units that this one now needs.
fn note_needs(units: &mut Units, id: UnitId) {
    let (derived, ever) = (&units.list[id.index()].derived, &mut units.ever);
    let (hp_regen, regen) = derived.regeneration();
    ever.looked_around |= derived.sight().is_some() || !derived.automatic().is_empty();
    ever.regenerated |= hp_regen != Fixed::ZERO || !regen.is_empty();
    ever.looked_around |= derived.detects().is_some();
    ever.longest_detection = ever.longest_detection.max(derived.detects());
    ever.longest_sight = ever.longest_sight.max(derived.sight().unwrap_or_default());
    if derived.has_aura() {
        ever.looked_around = true;
        units.radiant.insert(id);
    }
    units.refreshes += 1;
    if units[id].is_busy() {
        units.mark_busy(id);
    }
}

fn clamp_pools(unit: &mut Unit, pools: impl Iterator<Item = Id<Stat>>) {
    for pool in pools {
        unit.set_pool(pool, unit.stat(pool));
    }
}

/// How a unit bears on those around it.
struct Presence {
    body: Body,
    /// How far it sees and detects, and whether it is concealed.
    sight: (Option<Fixed>, Option<Fixed>, bool),
}

impl Presence {
    fn of(world: &World, id: UnitId) -> Self {
        let derived = &world[id].derived;
        Self {
            body: world.units.body(id),
            sight: (derived.sight(), derived.detects(), derived.is_concealed()),
        }
    }

    /// Tells space and the caches of any change since it was taken.
    fn update(self, world: &mut World) {
        let now = Self::of(world, self.body.id);
        if now.body != self.body && world[self.body.id].alive {
            world.space.remove(&self.body);
            world.space.add(&now.body);
        }
        if now.body != self.body || now.sight != self.sight {
            world.units.note_rearranged();
        }
    }
}

/// Leaves a base stat as it is, but as a difference from the type's, so that it follows a reload.
pub fn follow_type(world: &mut World, id: UnitId, stat: Id<Stat>) {
    let base = world[id].base(&world.rules, stat);
    world.units.get_mut(id).extras_mut().changes.remove(&stat);
    let add = base - world[id].base(&world.rules, stat);
    if add != Fixed::ZERO {
        world.units.get_mut(id).extras_mut().changes.entry(stat).or_default().add = add;
    }
}

/// Changes a base stat for good: to `set` if there is one, and then by `add`.
pub(crate) fn set_stat(
    tick: &mut Tick<'_>,
    id: UnitId,
    stat: Id<Stat>,
    set: Option<Fixed>,
    add: Fixed,
    cause: &Cause,
) -> Report {
    if tick.rules[stat].is_shared() {
        let team = tick.world[id].team;
        let before = shared::base(tick.world, team, stat);
        let (base, name) = (set.unwrap_or(before) + add, tick.rules.name(stat));
        if base != before {
            emit!(
                tick,
                Some(id),
                StatChanged { unit: id, stat: name.clone(), base, change: base - before }
            );
        }
        shared::set_base(tick, team, stat, base, cause);
        return Report::done(base - before);
    }
    let (rules, unit) = (tick.rules, tick.world.units.get_mut(id));
    let before = unit.base(rules, stat);
    let change = unit.extras_mut().changes.entry(stat).or_default();
    if set.is_some() {
        (change.set, change.add) = (set, Fixed::ZERO);
    }
    change.add += add;
    let base = unit.base(rules, stat);
    if base == before {
        return Report::DONE;
    }
    let change = base - before;
    emit!(tick, Some(id), StatChanged { unit: id, stat: rules.name(stat).clone(), base, change });
    if rules.feeds_others[stat.index()] {
        all(tick, id, cause);
    } else {
        // Settings such as a throttle change all the time, and this spares them the rest.
        Arc::make_mut(&mut tick.world.units.get_mut(id).derived).update_stat(rules, stat, base);
    }
    Report::done(change)
}

/// A copy of a unit as it would be at another place, with what the terrain there grants as far as a team knows.
pub(crate) fn stand_in(
    world: &World,
    id: UnitId,
    at: quarrel_space::Point,
    team: Option<crate::TeamId>,
) -> Unit {
    let (rules, mut unit) = (&*world.rules, Unit { at, ..world[id].clone() });
    let ground =
        rules.landscape.has_granting_terrain.then(|| world.chart(team).terrain_at(at)).flatten();
    let ground = ground.filter(|terrain| rules.landscape.grants[terrain.index()]);
    if ground != unit.extras().ground
        && let Some(of_type) = world.units.of_types.get(&unit.kind)
    {
        unit.extras_mut().ground = ground;
        unit.derived = DerivedStats::of_unit(of_type, rules, unit.kind, unit.extras()).into();
    }
    unit
}
