//! The check that comes before any use of an ability. It changes nothing and draws no chance.

use crate::space::fares;
use crate::turns;
use quarrel_rules::{Ability, Effect, EffectKind, Fixed, Id, Rules};
use quarrel_space::Point;

use super::veto::{self, Asker, CheckHooks, Grounds};
use super::{
    ArgumentProblem, Busy, Disabled, Obstacle, RangeProblem, cadence, channel, conditions, cost,
    numbers, reach, targeting,
};
use crate::space::Build;
use crate::units::gear;
use crate::{Args, Refusal, Target, TeamId, UnitId, UseContext, World, perception};

/// What the phase that an order is tried in changes about its check.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CheckOptions {
    /// Steps are simultaneous, so a unit in the way may yet leave.
    pub together: bool,
    /// A unit that came into range on this tick is a fair target.
    pub arrivals: bool,
}

impl CheckOptions {
    pub const USUAL: Self = Self { together: false, arrivals: true };
}

/// Whether an order would be carried out now.
#[inline]
pub fn can_use(
    world: &World,
    (user, ordered): (UnitId, Id<Ability>),
    target: Target,
    args: &Args,
    hooks: &dyn CheckHooks,
) -> Result<(), Grounds> {
    Refusal::NotYourTurn.unless(turns::may_act(world, user) || !world[user].alive)?;
    let mut context = UseContext::new(world, user, route(world, user, ordered), args.clone());
    check_order(world, (user, ordered), &mut context, target, CheckOptions::USUAL)?;
    check_hooks(&mut (world, hooks), &world.rules, &mut context, target, CheckOptions::USUAL)
}

/// Runs the engine's own checks of an order, and aims `context`, which is for the ability that the
/// order is routed to. That may choose its own target.
#[inline(always)]
pub(crate) fn check_order(
    world: &World,
    (user, ordered): (UnitId, Id<Ability>),
    context: &mut UseContext,
    mut target: Target,
    options: CheckOptions,
) -> Result<(), Refusal> {
    let id = context.cause.ability.unwrap_or(ordered);
    Refusal::UnknownAbility.unless(world[user].derived.has_ability(&world.rules, ordered))?;
    check_user(world, user, id, context)?;
    if target == Target::None && world.rules[id].auto.is_some() {
        target = Target::Unit(targeting::choose(world, user, id, context, options)?);
    }
    check_aim(world, user, &world.rules[id], context, target, options)?;
    world.rules[id]
        .turret
        .as_ref()
        .map_or(Ok(()), |it| super::turret::check(world, user, it, context))
}

/// Asks the `check` hooks about a use that has passed [`check_order`]. An ability that has chosen its
/// own target goes on to the next best, for as long as they refuse.
#[inline(always)]
pub(crate) fn check_hooks(
    asker: &mut impl Asker,
    rules: &Rules,
    context: &mut UseContext,
    ordered_at: Target,
    options: CheckOptions,
) -> Result<(), Grounds> {
    let Some(ability) = context.cause.ability.map(|id| &rules[id]) else { return Ok(()) };
    if context.cause.source.is_some_and(|user| fares::apply_to(asker.world(), user, ability)) {
        fares::settle(asker, rules, context)?;
    }
    if ability.hooks.is_empty() {
        return Ok(());
    }
    let Some(objection) = veto::objection(asker, rules, context) else { return Ok(()) };
    let may_choose_again =
        ordered_at == Target::None && ability.auto.is_some() && !objection.is_fault();
    match may_choose_again && targeting::choose_again(asker, rules, context, options) {
        true => Ok(()),
        false => Err(Grounds::Hook(objection)),
    }
}

/// Whether a `check` hook refuses a unit that is in an ability's reach, whether or not it is ready.
pub(crate) fn is_vetoed(
    world: &World,
    (user, ordered): (UnitId, Id<Ability>),
    target: UnitId,
    hooks: &dyn CheckHooks,
) -> bool {
    let id = route(world, user, ordered);
    let mut context = UseContext::new(world, user, id, None);
    reach::aim(world, &world.rules[id], &mut context, Target::Unit(target)).is_ok()
        && veto::objection(&mut (world, hooks), &world.rules, &context).is_some()
}

/// Whether a target is in an ability's reach.
#[inline]
pub fn can_reach(
    world: &World,
    user: UnitId,
    ordered: Id<Ability>,
    target: Target,
) -> Result<(), Refusal> {
    can_reach_from(world, (user, ordered), target, world[user].at, world[user].team)
}

/// Whether it would be with its user at any place, as far as any team can tell.
pub fn can_reach_from(
    world: &World,
    (user, ordered): (UnitId, Id<Ability>),
    target: Target,
    from: Point,
    asker: TeamId,
) -> Result<(), Refusal> {
    let id = route(world, user, ordered);
    let mut context = UseContext { from, ..UseContext::new(world, user, id, None) };
    if world.rules.has_footprints {
        let own = crate::space::Cover::of(world, user).moved_to(from);
        context.from =
            crate::space::footprints::origin(world, &world.rules[id], &context, own, target);
    }
    reach::aim_as_known_to(world, asker, &world.rules[id], &mut context, target)
}

/// Why a unit cannot use an ability, whatever the target and however long it waits.
pub fn hindrance(world: &World, user: UnitId, ordered: Id<Ability>) -> Result<(), Refusal> {
    let id = route(world, user, ordered);
    let (unit, ability) = (&world[user], &world.rules[id]);
    Refusal::unless_on_map(world, user)?;
    Refusal::NotYourTurn.unless(turns::may_act(world, user))?;
    Refusal::Disabled(Disabled::Ability).unless(!ability.about.disabled)?;
    conditions::check_requirement(world, unit, ability)?;
    Refusal::InvalidState.unless(!unit.derived.blocks().has_any(&ability.about.tags))?;
    cost::bill(world, user, ability, &UseContext::new(world, user, id, None)).map(drop)
}

/// The range of an ability for this unit, after routes and adjustments, if it has one.
pub fn range_of(world: &World, user: UnitId, ordered: Id<Ability>) -> Option<Fixed> {
    let id = route(world, user, ordered);
    reach::range(world, &world.rules[id], &UseContext::new(world, user, id, None))
}

/// The ability that an order for `ordered` comes to.
#[inline(always)]
pub fn route(world: &World, user: UnitId, ordered: Id<Ability>) -> Id<Ability> {
    if world.rules[ordered].route.is_empty() {
        ordered
    } else {
        follow_routes(world, user, ordered)
    }
}

fn follow_routes(world: &World, user: UnitId, mut ability: Id<Ability>) -> Id<Ability> {
    let unit = &world[user];
    let selected = unit.extras().selection.as_ref().map(|selection| selection.ability);
    // A selection can close a loop that the loader cannot see.
    for _ in 0..world.limits.nesting {
        let def = &world.rules[ability];
        let next = (def.route.values().filter(|_| !def.about.disabled))
            .filter(|route| {
                route.when.as_ref().is_none_or(|it| conditions::unmet(world, unit, it).is_none())
            })
            .find_map(|route| if route.selected { selected } else { route.to });
        let Some(next) = next else { break };
        ability = next;
    }
    ability
}

/// The checks that do not depend on the target.
#[inline(always)]
pub(crate) fn check_user(
    world: &World,
    user: UnitId,
    id: Id<Ability>,
    context: &UseContext,
) -> Result<(), Refusal> {
    let (unit, ability) = (&world[user], &world.rules[id]);
    Refusal::unless_on_map(world, user)?;
    Refusal::InvalidState.unless(!unit.derived.blocks().has_any(&ability.about.tags))?;
    if ability.plan.conditional || context.args.is_some() {
        return check_conditions(world, user, id, context);
    }
    cadence::check_ready(world, user, id)
}

#[inline(never)]
fn check_conditions(
    world: &World,
    user: UnitId,
    id: Id<Ability>,
    context: &UseContext,
) -> Result<(), Refusal> {
    let (unit, ability) = (&world[user], &world.rules[id]);
    Refusal::Disabled(Disabled::Ability).unless(!ability.about.disabled)?;
    cadence::check_ready(world, user, id)?;
    if let Some(group) = &ability.group {
        Refusal::Busy(Busy::Group)
            .unless(unit.extras().clocks.is_group_free(group, world.tick()))?;
    }
    if let Some(other) = unit.extras().winding_up() {
        Refusal::Busy(Busy::WindingUp(other))
            .unless(!conditions::clashes_with_windup(world, ability, other))?;
    }
    if let Some(def) = &ability.channel {
        channel::check_speed(world, user, def)?;
    }
    conditions::check_arguments(world, ability, context)?;
    conditions::check_requirement(world, unit, ability)
}

/// The checks that follow: reach, cost, and effects that could not take place.
#[inline(always)]
pub(crate) fn check_aim(
    world: &World,
    user: UnitId,
    ability: &Ability,
    context: &mut UseContext,
    target: Target,
    options: CheckOptions,
) -> Result<(), Refusal> {
    reach::aim(world, ability, context, target)?;
    if !options.arrivals && reach::has_just_arrived(world, ability, context) {
        return Err(Refusal::OutOfRange(RangeProblem::JustArrived));
    }
    if ability.plan.conditional {
        if !ability.cost.is_free() {
            cost::bill(world, user, ability, context)?;
        }
        if let Some(def) = &ability.channel {
            channel::check_claim(world, user, def, context)?;
            channel::check_upkeep(world, user, def, context)?;
        }
    }
    if ability.plan.gated {
        for effect in ability.effects.values().filter(|effect| effect.gates()) {
            check_effect(world, user, effect, context, options)?;
        }
    }
    Ok(())
}

/// Whether an effect that can refuse its order could take place, as far as the user's team can tell. One
/// that then meets an unseen unit fails, and has been paid for.
#[inline(never)]
fn check_effect(
    world: &World,
    user: UnitId,
    effect: &Effect,
    context: &UseContext,
    options: CheckOptions,
) -> Result<(), Refusal> {
    let no_room = |at, unit| Refusal::Blocked(Obstacle::NoRoom { effect: effect.id, at, unit });
    let is_known = |other| perception::sees_unit_with(world, context.cause.team, Some(user), other);
    let check_room = |build: Build, mover: Option<UnitId>| {
        let unit = world
            .space
            .in_the_way(build, context.aim, |other| Some(other) != mover && is_known(other));
        no_room(context.aim, unit).unless(
            unit.is_none() && world.chart(Some(context.cause.team)).passable(build, context.aim),
        )
    };
    match &effect.kind {
        EffectKind::Teleport => check_room(world[user].derived.build(), Some(user)),
        EffectKind::Step { distance } => {
            let most = numbers::peek(world, distance, context).unwrap_or(Fixed::MAX);
            let way = world.space.way_of_step(context, most, world)?;
            let body = world.units.body(user);
            let hindrance = world.space.can_set_out(
                world.chart(Some(context.cause.team)),
                &body,
                context.from,
                way,
                options.together,
                is_known,
            );
            hindrance.map_err(|(at, unit)| no_room(at, unit))
        }
        EffectKind::Spawn { unit, within } => {
            let kind = &world.rules[conditions::pick_required(world, unit, context)?];
            Refusal::Disabled(Disabled::WhatItNames).unless(!kind.grants.about.disabled)?;
            if within.is_some() { Ok(()) } else { check_room(Build::of(kind), None) }
        }
        EffectKind::Travel { .. } => crate::travel::check(world, user),
        EffectKind::Load => crate::units::cargo::check_load(world, effect, context),
        EffectKind::Unload { within, .. } => {
            let within = within.as_ref().map(|it| numbers::steady(world, it, context));
            Refusal::NoPassenger.unless(world.units.passengers(user).next().is_some())?;
            no_room(context.aim, None).unless(crate::units::cargo::has_room_to_unload(
                world,
                user,
                context.aim,
                within,
                is_known,
            ))
        }
        gear => check_gear(world, context.target.unwrap_or(user), gear, context),
    }
}

/// Whether an effect that equips or selects something could take place.
fn check_gear(
    world: &World,
    id: UnitId,
    effect: &EffectKind,
    context: &UseContext,
) -> Result<(), Refusal> {
    let (rules, unit) = (&*world.rules, &world[id]);
    let meets = |needs: &Option<_>| {
        needs.as_ref().is_none_or(|it| conditions::unmet(world, unit, it).is_none())
    };
    match effect {
        EffectKind::Equip { item } => {
            let item = conditions::pick_required(world, item, context)?;
            gear::slot_for(world, id, item)?;
            Refusal::RequirementOfNamed.unless(meets(&rules[item].requires))
        }
        EffectKind::Unequip { item } => {
            let item = conditions::pick_required(world, item, context)?;
            Refusal::NotCarried.unless(unit.extras().equipped.values().any(|&held| held == item))
        }
        EffectKind::Style { style } => {
            let style = conditions::pick_style(world, style, context)?;
            Refusal::NotOffered.unless(style.is_none_or(|style| unit.derived.offers(&style)))
        }
        EffectKind::Select { ability, tags, .. } => {
            let Some(ability) = conditions::pick(world, ability, context)? else { return Ok(()) };
            let def = &rules[ability];
            let fits = unit.derived.has_ability(rules, ability) && def.about.tags.has_all(tags);
            Refusal::BadArgument(ArgumentProblem::NamesNothing).unless(fits)?;
            Refusal::Disabled(Disabled::WhatItNames).unless(!def.about.disabled)?;
            Refusal::RequirementOfNamed.unless(meets(&def.requires))
        }
        _ => Ok(()),
    }
}
