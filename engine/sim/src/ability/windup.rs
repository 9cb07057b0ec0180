//! Wind-ups and bursts: uses that are paid for, and have deliveries to come.

use crate::turns::{self, Time};
use quarrel_rules::{Ability, Adjusted, Fixed, Id, Phase, Ticks};
use serde::{Deserialize, Serialize};

use super::{Disabled, numbers, reach};
use crate::events::emit;
use crate::units::Lapse;
use crate::world::{Fitter, number_of};
use crate::{Refusal, Target, Tick, UnitId, UseContext, World, delivery, orders, perception};

/// A use that has been paid for, and has deliveries to come.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Windup {
    #[serde(rename = "scope")]
    pub context: UseContext,
    phase: Id<Phase>,
    due: Ticks,
    /// How many deliveries are left, and the ticks between them.
    shots: u32,
    interval: Ticks,
    /// Why it cannot go on, since a reload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lapse: Option<Lapse>,
}

impl Windup {
    /// The tick of its next delivery.
    pub fn due(&self) -> Ticks {
        self.due
    }
}

/// Notes the deliveries that come on later ticks. Returns whether one is due now.
pub(super) fn start(
    tick: &mut Tick<'_>,
    user: UnitId,
    ability: &Ability,
    context: &UseContext,
    phase: Id<Phase>,
) -> bool {
    let wait = numbers::try_time(tick, &ability.windup, context).ok().flatten().map(|base| {
        base.with_number(numbers::adjusted(
            tick.world,
            Adjusted::Windup,
            ability,
            context,
            base.number(),
        ))
    });
    let (mut shots, mut between) = (1, Time::Ticks(Fixed::ONE));
    if let Some(burst) = &ability.cadence.burst {
        shots = numbers::read(tick, &burst.count, context).map_or(1, Fixed::count);
        between = numbers::time(tick, &burst.interval, context).unwrap_or(between);
    }
    let wait = wait.filter(|wait| wait.count() > 0);
    let delivers_now = wait.is_none() && shots > 0;
    shots -= u32::from(delivers_now);
    if shots > 0 && tick.world[user].alive {
        let due = wait.unwrap_or(between).after(tick.world, 1);
        let interval = between.in_turns(tick.world).unwrap_or(between.count().max(1));
        let windup = Windup { context: context.clone(), phase, due, shots, interval, lapse: None };
        tick.world.units.set_windup(user, windup.into());
    }
    delivers_now
}

/// At the start of a tick, pauses or breaks a unit's wind-up. If a delivery is due instead, returns
/// its ability and its phase.
#[inline]
pub(crate) fn carry_on(tick: &mut Tick<'_>, id: UnitId) -> Option<(Id<Ability>, Id<Phase>)> {
    if tick.world.has_fog() {
        note_where_target_is(tick.world, id);
    }
    let unit = &tick.world[id];
    let windup = unit.own_extras()?.windup.as_ref()?;
    let ability = windup.context.cause.ability?;
    let (def, tags) = (&tick.rules[ability], unit.derived.tags());
    if def.about.disabled {
        interrupt(tick, id, Refusal::Disabled(Disabled::Ability).name());
    } else if let Some(lapse) = windup.lapse {
        interrupt(tick, id, lapse.refusal().name());
    } else if tags.has_any(&def.broken_by) {
        interrupt(tick, id, Refusal::InvalidState.name());
    } else if tags.has_any(&def.paused_by) {
        let windup = tick.world.units.windup_mut(id)?;
        windup.due = turns::as_tick(windup.due).map_or(windup.due, |due| due.saturating_add(1));
    } else if windup.due <= tick.world.tick() {
        return Some((ability, windup.phase));
    }
    None
}

/// Takes a turn off a unit's wind-up, if that counts them and is not paused.
pub(crate) fn count_turn(world: &mut World, id: UnitId) {
    let (now, unit) = (world.tick(), &world[id]);
    if unit
        .extras()
        .winding_up()
        .is_some_and(|it| !unit.derived.tags().has_any(&world.rules[it].paused_by))
        && let Some(windup) = world.units.windup_mut(id)
    {
        turns::count_down(&mut windup.due, now);
    }
}

/// Keeps the aim of a wind-up on its target, for as long as its team sees that.
#[inline]
fn note_where_target_is(world: &mut World, id: UnitId) -> Option<()> {
    let Target::Unit(target) = world[id].own_extras()?.windup.as_ref()?.context.lasting_target()
    else {
        return None;
    };
    let at = perception::sees_unit_with(world, world[id].team, Some(id), target)
        .then(|| world[target].at)?;
    world.units.windup_mut(id).map(|windup| windup.context.aim = at)
}

/// Takes the delivery that is due from a wind-up, and checks it again. Returns it if it is to be
/// delivered now.
pub(crate) fn take_due(tick: &mut Tick<'_>, user: UnitId) -> Option<UseContext> {
    let (now, world) = (tick.world.tick(), &mut *tick.world);
    // The one that was queued may have been ended since, and another begun.
    let windup = world.units.windup_mut(user).filter(|windup| windup.due <= now)?;
    let mut context = windup.context.clone();
    if windup.shots > 1 {
        (windup.shots, windup.due) = (
            windup.shots - 1,
            turns::as_tick(windup.interval).map_or(windup.interval, |it| now.saturating_add(it)),
        );
    } else {
        world.units.take_windup(user);
    }
    let (ability, exact) = (&tick.rules[context.cause.ability?], context.exact);
    let from = crate::space::footprints::origin_now(world, user, context.from);
    let target = match context.target {
        _ if exact => Target::Point(context.aim),
        Some(unit) if ability.reach.is_some() => Target::Unit(unit),
        // It was aimed in a direction, or at its user, so the aim goes where the user has gone.
        _ => Target::Point(world.space.translate(context.aim, context.from, from)),
    };
    let target = reach::or_last_seen(world, ability, &context, target, |_| context.aim);
    context.from = from;
    let verdict = match ability.recheck {
        true => reach::aim(world, ability, &mut context, target),
        false => {
            let target = reach::unchecked_target(world, ability, &context, target);
            reach::point_at(world, ability, &mut context, target).map(drop)
        }
    };
    context.exact = exact;
    if let Err(refusal) = verdict {
        delivery::miss(tick, ability, &context, refusal.name());
        return None;
    }
    (!orders::hold_for_later_phase(tick.world, ability, &context)).then_some(context)
}

/// Ends a unit's wind-up or burst if it now has a tag that breaks it.
pub(crate) fn break_if_tagged(tick: &mut Tick<'_>, id: UnitId) {
    let unit = &tick.world[id];
    if let Some(ability) = unit.extras().winding_up()
        && unit.derived.tags().has_any(&tick.rules[ability].broken_by)
    {
        interrupt(tick, id, Refusal::InvalidState.name());
    }
}

/// Ends a unit's wind-up or burst, if it has one.
pub(crate) fn interrupt(tick: &mut Tick<'_>, unit: UnitId, reason: &'static str) {
    if let Some(windup) = tick.world.units.take_windup(unit) {
        report_interrupted(tick, unit, &windup.context, reason);
    }
}

/// Tells of a use that was paid for, and will not be delivered.
pub(crate) fn report_interrupted(
    tick: &mut Tick<'_>,
    unit: UnitId,
    context: &UseContext,
    reason: &'static str,
) {
    let cause = &context.cause;
    emit!(tick, Some(unit), Interrupted { unit, ability: cause.ability_name(tick.rules), reason });
}

/// After a reload, a wind-up keeps its fraction, and moves to a phase that still runs.
pub(crate) fn fit(fitter: &mut Fitter<'_>, new: &mut World, id: UnitId) {
    let length = |world: &World| {
        let context = &world[id].extras().windup.as_ref()?.context;
        number_of(world, context, Some(Adjusted::Windup), |ability| ability.windup.as_ref())
    };
    let lengths = length(fitter.old).zip(length(new));
    let Some(windup) = new.units.windup_mut(id) else { return };
    let entry = fitter.old.units.entry(id);
    windup.due = fitter.deadline(|| format!("unit {entry} wind-up"), windup.due, lengths);
    let first_slot = windup.context.cause.ability.and_then(|it| new.rules[it].plan.slots.first());
    if let Some(slot) = first_slot.filter(|_| !new.rules.schedule.contains(&windup.phase)) {
        windup.phase = slot.name;
    }
}
