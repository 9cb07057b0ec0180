//! Getting a use to its targets: reading its chance and amounts, launching it, and landing it.

mod accuracy;
pub(crate) mod area;
pub mod forecast;
pub(crate) mod homing;
pub mod odds;
pub(crate) mod projectile;
mod ray;
pub mod sketch;
#[cfg(test)]
mod tests;

use crate::events::Extra;
use crate::tick::resources::{self, Work};
use std::mem::{discriminant, take};

use quarrel_rules::{
    Ability, AbilityHook, Delivery, DeliveryHook, EffectKind, Fixed, Hooks, Input, ReadAt,
};
use quarrel_space::Point;

pub use self::area::{Area, Areas};
pub use self::homing::{HomingShot, HomingShots};
pub use self::projectile::{Projectile, Projectiles};
use crate::ability::{channel, numbers, reach};
use crate::effects::{self, damage};
use crate::events::emit;
use crate::scripts::commands::Steering;
use crate::scripts::hooks::{self, HookFields};
use crate::scripts::invoke;
use crate::world::{Fitter, RestoreError};
use crate::{Call, StateKey, Tick, UnitId, UseContext, World};

/// A use that is about to land, with its targets fixed.
pub(crate) struct Landing {
    context: UseContext,
    /// For an area or a ray: whom it hits, and where each stood.
    victims: Option<Vec<(UnitId, Point)>>,
    /// And the cells whose terrain it may change.
    ground: Vec<Point>,
    falloff: Option<area::Falloff>,
}

/// Takes a use out of `context`, launches it, and lands it if it arrives at once.
#[inline(always)]
pub(crate) fn deliver(tick: &mut Tick<'_>, context: &mut UseContext) {
    let Some(ability) = context.cause.ability.map(|id| &tick.rules[id]) else { return };
    if ability.plan.immediate {
        if meets_the_unknown(tick, ability, context) {
            return;
        }
        reach::find_unseen_target(tick.world, ability, context);
        // Launch and impact are one moment, so nothing needs reading ahead.
        effects::run(tick, &ability.effects[0], context);
    } else if let Some(landing) = launch(tick, context) {
        land(tick, landing);
    }
}

/// Like [`deliver`], for a use that has come to the end of its channel.
pub(crate) fn deliver_channelled(tick: &mut Tick<'_>, context: &mut UseContext) {
    if let Some(landing) = send(tick, context) {
        land(tick, landing);
    }
}

/// Takes a use out of `context`, and sends it on its way. If it arrives at once, returns its landing.
#[inline(always)]
pub(crate) fn launch(tick: &mut Tick<'_>, context: &mut UseContext) -> Option<Landing> {
    let Some(def) = &tick.rules[context.cause.ability?].channel else { return send(tick, context) };
    channel::start(tick, def, take(context));
    None
}

#[inline(never)]
fn send(tick: &mut Tick<'_>, context: &mut UseContext) -> Option<Landing> {
    let ability = &tick.rules[context.cause.ability?];
    if meets_the_unknown(tick, ability, context) {
        return None;
    } else if matches!(ability.delivery, Delivery::Instant) {
        reach::find_unseen_target(tick.world, ability, context);
    }
    let strikes_at_once = matches!(&ability.delivery, Delivery::Area(area) if !area.lingers());
    if ability.read_at == ReadAt::Launch && !strikes_at_once {
        // Each unit in an area has its own chance.
        if !matches!(ability.delivery, Delivery::Area(_)) {
            accuracy::roll_ahead(tick, ability, context);
        }
        read_amounts(tick, ability, context);
    }
    if !ability.hooks.is_empty() {
        let amount = context.rolled.first().and_then(|(_, amount)| *amount);
        let fields = [("hit", context.hits.unwrap_or(true).into())];
        let rolled = UseContext { amount, ..context.clone() };
        hooks::of_ability(tick, ability, AbilityHook::Launched, &rolled, &fields);
    }
    if let Some(range) = ability.delivery.scatter() {
        accuracy::scatter(tick, ability, range, context);
    }
    match &ability.delivery {
        Delivery::Instant => {
            return Some(Landing {
                context: take(context),
                victims: None,
                ground: Vec::new(),
                falloff: None,
            });
        }
        Delivery::Ray(def) => return ray::launch(tick, ability, def, take(context)),
        Delivery::Area(def) => return area::launch(tick, ability, def, take(context)),
        Delivery::Projectile(def) => projectile::launch(tick, ability, def, context),
        Delivery::Homing(def) => homing::launch(tick, def, take(context)),
    }
    None
}

/// Has a use miss if its line is blocked by something that its team did not know of, and returns
/// whether it has.
#[inline(always)]
fn meets_the_unknown(tick: &mut Tick<'_>, ability: &Ability, context: &UseContext) -> bool {
    let refusal = tick
        .world
        .has_fog()
        .then(|| reach::unknown_obstacle(tick.world, ability, context))
        .flatten();
    refusal.inspect(|refusal| miss(tick, ability, context, refusal.name())).is_some()
}

/// Reads the amounts of damage and healing, apart from those that depend on a target yet to be found.
fn read_amounts(tick: &mut Tick<'_>, ability: &Ability, context: &mut UseContext) {
    let finds_targets = !matches!(ability.delivery, Delivery::Instant | Delivery::Homing(_));
    for effect in ability.effects.values() {
        let read = match &effect.kind {
            EffectKind::Damage { amount, .. } | EffectKind::Heal { amount }
                if finds_targets && matches!(amount.input(), Some(Input::TargetStat(_))) =>
            {
                continue;
            }
            EffectKind::Damage { amount, tags } => damage::read_ahead(
                tick,
                damage::Written { effect: effect.id, amount, tags },
                context,
            ),
            EffectKind::Heal { amount } => numbers::read(tick, amount, context),
            _ => continue,
        };
        context.rolled.push((effect.id, read));
    }
}

pub(crate) fn land(tick: &mut Tick<'_>, Landing { context, victims, ground, falloff }: Landing) {
    let Some(ability) = context.cause.ability.map(|id| &tick.rules[id]) else { return };
    let Some(victims) = victims else { return strike(tick, ability, &context) };
    if !resources::work(tick, Work::Report(victims.len() as u64), &context.cause) {
        return;
    }
    for (victim, at) in victims {
        if tick.world[victim].alive {
            let struck = || crate::space::Cover::of(tick.world, victim).part_at(at);
            let hit = UseContext {
                fallen_off: falloff.map_or(0, |it| it.loss_at(&tick.world.space, struck())),
                target: Some(victim),
                from: context.aim,
                aim: at,
                ..context.clone()
            };
            strike(tick, ability, &hit);
        }
    }
    if !ground.is_empty() {
        crate::terrain::hits::strike(tick, ability, &context, &ground, falloff);
    }
}

/// A use reaches its target.
fn strike(tick: &mut Tick<'_>, ability: &Ability, context: &UseContext) {
    if let Some(roll) = accuracy::at_impact(tick, ability, context) {
        return report_miss(tick, ability, context, "roll", Some(roll));
    }
    let hp = |tick: &Tick<'_>| context.target.map(|id| tick.world[id].hp);
    let before = hp(tick);
    effects::run_all(tick, &ability.effects, context);
    if !ability.hooks.is_empty() {
        let amount = before.zip(hp(tick)).map(|(before, after)| (before - after).max(Fixed::ZERO));
        hooks::of_ability(
            tick,
            ability,
            AbilityHook::Hit,
            &UseContext { amount, ..context.clone() },
            &[],
        );
    }
}

pub(crate) fn miss(
    tick: &mut Tick<'_>,
    ability: &Ability,
    context: &UseContext,
    reason: &'static str,
) {
    report_miss(tick, ability, context, reason, None);
}

fn report_miss(
    tick: &mut Tick<'_>,
    ability: &Ability,
    context: &UseContext,
    reason: &'static str,
    roll: Option<accuracy::Miss>,
) {
    let cause = &context.cause;
    emit!(
        tick,
        cause.source,
        Missed {
            source: cause.source,
            target: context.target,
            ability: cause.ability_name(tick.rules),
            reason,
            r#use: cause.use_id,
            chance: roll.as_ref().map_or(Extra::Absent, |roll| Extra::Present(roll.chance)),
        }
    );
    if let Some(roll) = roll {
        tick.events.explain_last(crate::EventKind::Missed, roll.steps);
    }
    if !ability.hooks.is_empty() {
        hooks::of_ability(
            tick,
            ability,
            AbilityHook::Missed,
            context,
            &[("reason", reason.into())],
        );
    }
}

/// Runs the hooks of the projectile or the area with a serial number, and returns what they ask of it.
#[inline]
fn run_hooks(
    tick: &mut Tick<'_>,
    hooks: &Hooks<DeliveryHook>,
    moment: DeliveryHook,
    serial: u64,
    context: &UseContext,
    fields: HookFields<'_>,
) -> Option<Steering> {
    let mut steering = None;
    for function in hooks.at(moment) {
        let state = Some(StateKey::Serial(serial));
        let call = Call { state, fields, ..Call::for_use(tick.rules, function, context) };
        let answer = invoke::for_answer(tick, &call, context.cause);
        steering = answer.and_then(|answer| answer.steering).or(steering);
    }
    steering
}

/// The use behind each shot and area, by that one's serial number.
fn in_flight(world: &World) -> impl Iterator<Item = (u64, &UseContext)> {
    (world.projectiles.iter().map(|shot| (shot.serial, &shot.context)))
        .chain(world.homing.iter().map(|shot| (shot.serial, shot.context)))
        .chain(world.areas.iter().map(|area| (area.serial, &area.context)))
}

/// Likewise, with the delayed effects after them.
pub(crate) fn in_flight_mut(world: &mut World) -> impl Iterator<Item = (u64, &mut UseContext)> {
    (world.projectiles.uses_mut())
        .chain(world.homing.uses_mut())
        .chain(world.areas.uses_mut())
        .chain(world.timers.delayed_uses_mut())
}

/// The serial numbers whose `state` the shots and areas may still need.
pub(crate) fn serials(world: &World) -> impl Iterator<Item = u64> {
    in_flight(world).flat_map(|(serial, context)| [serial, context.cause.use_id])
}

/// After a reload, shots and areas take the new speed and size, and waits keep their fraction.
pub(crate) fn fit(fitter: &mut Fitter<'_>, new: &mut World) -> Result<(), RestoreError> {
    let old = fitter.old;
    for ((_, was), (_, now)) in in_flight(old).zip(in_flight(new)) {
        if let (Some(was), Some(now)) = (was.cause.ability, now.cause.ability)
            && discriminant(&old.rules[was].delivery) != discriminant(&new.rules[now].delivery)
        {
            let name = new.rules.name(now);
            return Err(RestoreError(format!(
                "`{name}` has a shot or an area in play, so its delivery cannot change type"
            )));
        }
    }
    projectile::fit(old, new);
    area::fit(fitter, new);
    homing::fit(fitter, new);
    Ok(())
}
