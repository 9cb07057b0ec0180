//! From an order that has passed its checks to its delivery.

use crate::space::{facing, footprints};
use quarrel_rules::{Ability, AbilityHook, Delivery, Id, Phase};

use super::{CheckOptions, cadence, check_aim, check_user, cost, reach, route, windup};
use crate::effects::Use;
use crate::events::{Extra, emit};
use crate::scripts::hooks;
use crate::{
    Cause, Report, ScriptValue, Target, Tick, UnitId, UseContext, World, delivery, orders,
};

/// Starts a use in a phase: pays for it, and starts its cadence and its wind-up. Returns whether it
/// is to be delivered now.
#[inline(always)]
pub(crate) fn begin(
    tick: &mut Tick<'_>,
    id: Id<Ability>,
    context: &mut UseContext,
    phase: Id<Phase>,
) -> bool {
    let (Some(user), ability) = (context.cause.source, &tick.rules[id]) else { return false };
    context.cause.use_id = tick.world.serials.take();
    if ability.reach.is_none() && matches!(ability.delivery, Delivery::Area(_)) {
        context.aim = context.from;
    }
    emit!(
        tick,
        Some(user),
        Used {
            unit: user,
            ability: tick.rules.reported_name(id).clone(),
            target: context.target.filter(|_| ability.reach.is_some()),
            // A shot from a mount is aimed at no place.
            at: if ability.delivery.mount().is_some() { context.from } else { context.aim },
            r#use: context.cause.use_id,
            args: context.args.as_ref().map_or(Extra::Absent, |args| {
                let args = args.iter().map(|(name, arg)| (name.clone(), arg.into()));
                Extra::Present(ScriptValue::record(args))
            }),
        }
    );
    if ability.plan.conditional && !ability.cost.is_free() {
        cost::pay(tick, user, ability, context);
    }
    cadence::start(tick, user, id, context);
    facing::turn_to_attack(tick.world, user, ability, context);
    if ability.plan.immediate {
        return true;
    }
    hooks::of_ability(tick, ability, AbilityHook::Used, context, &[]);
    let is_at_once = ability.windup.is_none() && ability.cadence.burst.is_none();
    (is_at_once || windup::start(tick, user, ability, context, phase))
        && !orders::hold_for_later_phase(tick.world, ability, context)
}

/// Takes up a use that was held for a later phase, from wherever its user stands by now.
pub(crate) fn take_up(world: &World, mut context: UseContext) -> Option<UseContext> {
    let (user, ability) = (&world[context.cause.source?], &world.rules[context.cause.ability?]);
    let from = footprints::origin_now(world, context.cause.source?, context.from);
    if ability.reach.is_none() || ability.delivery.is_straight() {
        context.aim = world.space.translate(context.aim, context.from, from);
    }
    context.from = from;
    (user.alive && user.team == context.cause.team).then_some(context)
}

/// A unit delivers an ability because an effect or a script says so.
pub(crate) fn use_directly(
    tick: &mut Tick<'_>,
    user: UnitId,
    wanted: Use,
    cause: &Cause,
) -> Report {
    let Use { ability, target, from, args, checked } = wanted;
    let (id, rules) = (route(tick.world, user, ability), tick.rules);
    let (ability, mut context) = (&tick.rules[id], UseContext::new(tick.world, user, id, args));
    context.from = from.unwrap_or(context.from);
    context.cause.depth = cause.depth;
    if checked {
        let (world, options) = (&*tick.world, CheckOptions::USUAL);
        let verdict = check_user(world, user, id, &context)
            .and_then(|()| check_aim(world, user, ability, &mut context, target, options));
        let aimed_at = Target::Point(context.aim);
        if verdict.is_err()
            || super::check_hooks(tick, rules, &mut context, aimed_at, options).is_err()
        {
            return Report::FAILED;
        }
        let phase = ability.plan.slots.first().map(|slot| slot.name).unwrap_or_default();
        if !begin(tick, id, &mut context, phase) {
            return Report::DONE;
        }
    } else {
        if ability.about.disabled
            || reach::point_at(tick.world, ability, &mut context, target).is_err()
        {
            return Report::FAILED;
        }
        tick.world.units.note_unchecked_use(user, id);
        if let Target::Unit(unit) = target {
            context.target = Some(unit);
        }
        facing::turn_to_attack(tick.world, user, ability, &context);
        reach::find_unseen_target(tick.world, ability, &mut context);
        if cause.source == Some(user) {
            context.cause.team = cause.team;
        }
        context.cause.use_id =
            if cause.use_id == 0 { tick.world.serials.take() } else { cause.use_id };
    }
    delivery::deliver(tick, &mut context);
    Report::DONE
}
