//! Making a unit another type.

use quarrel_rules::{Fixed, HP, Id, UnitType};

use super::lapse::{self, Footing};
use super::{StatChange, UnitId, gear, life, refresh};
use crate::ability::windup;
use crate::events::emit;
use crate::space::Build;
use crate::{Cause, Report, Tick, World};

pub(crate) fn run(tick: &mut Tick<'_>, id: UnitId, kind: Id<UnitType>, cause: &Cause) -> Report {
    let (rules, world) = (tick.rules, &mut *tick.world);
    let (before, had_hp) = (world[id].kind, world[id].hp > Fixed::ZERO);
    let has_room = world.space.has_room(Build::of(&rules[kind]), world[id].at, |other| other != id);
    if before == kind || !has_room || rules[kind].grants.about.disabled {
        return Report::FAILED;
    }
    let footing = Footing::of(&world[id]);
    change_type(world, id, kind);
    emit!(
        tick,
        Some(id),
        Transformed { unit: id, from: rules.name(before).clone(), to: rules.name(kind).clone() }
    );
    lapse::follow(tick, id, &footing);
    windup::break_if_tagged(tick, id);
    let misfits = tick.world[id]
        .extras()
        .equipped
        .iter()
        .filter(|(slot, _)| !rules[kind].slots.contains(slot));
    for item in Vec::from_iter(misfits.map(|(_, &item)| item)) {
        gear::unequip(tick, id, item, cause);
    }
    if had_hp {
        life::check(tick, id, cause);
    }
    Report::DONE
}

/// Changes all that follows from the type alone, and calls no hook.
fn change_type(world: &mut World, id: UnitId, kind: Id<UnitType>) {
    let (rules, unit) = (world.rules.clone(), &world[id]);
    let (old, new, team) = (&rules[unit.kind], &rules[kind], unit.home_team());
    let pools = Vec::from_iter(
        rules.pools.iter().chain(&[HP]).map(|&it| (it, unit.stat(it), unit.max(it))),
    );
    if let Some(brain) = new.brain.filter(|_| unit.brain == old.brain) {
        world.units.set_brain(id, Some(brain));
        if rules[brain].team {
            world.teams.add_brain(team, brain);
        }
    }
    world.teams.count_out(team, old.vital);
    world.teams.count_in(team, new.vital);
    let unit = world.units.get_mut(id);
    unit.set_kind(&rules, kind);
    if let Some(extras) = &mut unit.extras
        && let Some(motion) = &mut extras.motion
    {
        motion.mounts.retain(|name, _| new.body.mounts.contains_key(name));
        for (name, mount) in &new.body.mounts {
            let bearing = *motion.mounts.entry(name.clone()).or_insert(motion.heading);
            extras.changes.entry(mount.aim).or_insert(StatChange::to(bearing));
        }
    }
    refresh::silently(world, id);
    let unit = world.units.get_mut(id);
    for (pool, had, most) in pools {
        let max = unit.max(pool);
        // A pool that had no size has no fraction to keep, so it starts as a new unit's would.
        let fresh =
            || rules[pool].start.as_ref().map_or(max, |start| start.of_unit(|it| unit.max(it)));
        let kept = had.scaled(max, most).map(|it| it.max(had.min(Fixed::from_millionths(1))));
        unit.set_pool(pool, kept.unwrap_or_else(fresh));
    }
}
