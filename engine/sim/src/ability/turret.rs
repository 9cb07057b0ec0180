//! Weapons that wait for a mount to turn toward their target.

use quarrel_rules::{Fixed, Id, Stat, Turret};

use super::Wait;
use crate::space::turn_between;
use crate::units::{motion, refresh};
use crate::{Refusal, Tick, UnitId, UseContext, World};

/// The stat that a user's mount turns by, and the bearing of what a use is aimed at.
fn wanted(
    world: &World,
    user: UnitId,
    turret: &Turret,
    context: &UseContext,
) -> Option<(Id<Stat>, Fixed)> {
    let (unit, aim) = (&world[user], context.aim);
    let mount = world.rules[unit.kind].body.mounts.get(&turret.mount)?;
    Some((mount.aim, world.space.bearing(unit.at, aim).filter(|_| aim != unit.at)?))
}

/// Whether the mount bears on what a use is aimed at.
#[inline(never)]
pub(super) fn check(
    world: &World,
    user: UnitId,
    turret: &Turret,
    context: &UseContext,
) -> Result<(), Refusal> {
    let Some((_, bearing)) = wanted(world, user, turret, context) else { return Ok(()) };
    let degrees = turn_between(motion::mount(&world[user], &turret.mount), bearing).abs();
    Refusal::NotReady(Wait::Turning { degrees }).unless(degrees <= turret.within)
}

/// Starts to turn the mount toward what a use is aimed at. The first order of a tick to want it has it.
#[inline(never)]
pub(crate) fn turn(tick: &mut Tick<'_>, user: UnitId, context: &UseContext) {
    let turret = context.cause.ability.and_then(|ability| tick.rules[ability].turret.as_ref());
    if let Some((stat, bearing)) = turret.and_then(|it| wanted(tick.world, user, it, context))
        && tick.world.orders.claim_mount(user, stat)
    {
        refresh::set_stat(tick, user, stat, Some(bearing), Fixed::ZERO, &context.cause);
    }
}
