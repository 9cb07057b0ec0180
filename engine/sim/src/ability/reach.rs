//! Whether an ability can be aimed at something. This serves orders, the check after a wind-up,
//! automatic targeting and previews. It changes nothing and draws no chance.

use crate::space::{Cover, edges, facing, footprints};
use quarrel_rules::{Ability, Adjusted, Delivery, Fixed, Reach};
use quarrel_space::{Blocks, Metric, Point};

use super::{Obstacle, RangeProblem, TargetProblem, Unseen, numbers};
use crate::units::motion;
use crate::{Cause, Refusal, Target, TeamId, UnitId, UseContext, World, perception, teams};

/// Aims `context` at `target` from `context.from`, or says why it cannot be. The answer depends only on
/// what the user's team perceives.
#[inline(always)]
pub(crate) fn aim(
    world: &World,
    ability: &Ability,
    context: &mut UseContext,
    target: Target,
) -> Result<(), Refusal> {
    footprints::choose_origin(world, ability, context, target);
    aim_as_known_to(world, context.cause.team, ability, context, target)
}

/// Like [`aim`], by what any team perceives.
#[inline(always)]
pub(crate) fn aim_as_known_to(
    world: &World,
    team: TeamId,
    ability: &Ability,
    context: &mut UseContext,
    target: Target,
) -> Result<(), Refusal> {
    let (bad, unseen) = (Refusal::BadTarget, Refusal::NotVisible(Unseen::Target));
    if let Target::Unit(unit) = target
        && !knows(world, team, ability, context.cause.source, unit)
    {
        return Err(Refusal::NotVisible(how_unseen(world, ability, context, unit)));
    }
    let along_mount =
        point_as_known_to(world, team, ability, context, target)? == Pointed::AlongMount;
    let (from, aim) = (context.from, context.aim);
    let nowhere =
        if target == Target::None { TargetProblem::Missing } else { TargetProblem::OwnPosition };
    bad(nowhere).unless(!ability.delivery.needs_direction() || aim != from)?;
    let Some(reach) = ability.reach.as_ref().filter(|_| !along_mount) else { return Ok(()) };
    bad(nowhere).unless(target != Target::None && (reach.own_position || aim != from))?;
    if let Target::Unit(unit) = target {
        Refusal::unless_on_map(world, unit)?;
        let is_direct = matches!(ability.delivery, Delivery::Instant | Delivery::Homing(_));
        bad(TargetProblem::Untouchable(unit))
            .unless(!is_direct || is_touchable(world, unit, &context.cause))?;
    }
    if ability.plan.needs_unit {
        let Some(unit) = context.target else {
            let is_known = reach.unseen || perception::sees_place(world, team, aim);
            return Err(if is_known { bad(TargetProblem::Nobody(aim)) } else { unseen });
        };
        if let Some(sort) = &reach.target
            && !teams::is_of_sort(world, sort, &context.cause, unit)
        {
            return Err(match teams::is_related(world, sort.relation, &context.cause, unit) {
                true => bad(TargetProblem::WrongTags(unit)),
                false => bad(TargetProblem::WrongRelation(unit)),
            });
        }
        if let Some(wanted) = reach.target.as_ref().and_then(|sort| sort.side) {
            let own = context.cause.source.map(|user| Cover::of(world, user));
            let place = own.filter(|own| own.contains(&world.space, from)).unwrap_or(from.into());
            let side = facing::side_of(world, unit, place);
            bad(TargetProblem::WrongSide { unit, side }).unless(side == wanted)?;
        }
    }
    let end = edges::end_of(world, ability, context);
    check_range(world, ability, reach, context, end).map_err(Refusal::OutOfRange)?;
    if reach.open | reach.clear_shot | reach.sight | reach.seen {
        check_lines(world, world.chart(Some(team)), ability, team, reach, context)?;
    }
    Ok(())
}

#[cold]
fn how_unseen(world: &World, ability: &Ability, context: &UseContext, unit: UnitId) -> Unseen {
    let is_stopped = |reach: &Reach| {
        reach.clear_shot
            && check_range(
                world,
                ability,
                reach,
                context,
                Cover::of(world, unit).part_at(world[unit].at),
            )
            .is_ok()
            && !world.space.clear(context.from, world[unit].at, Blocks::Shots)
    };
    match world[unit].alive && ability.reach.as_ref().is_some_and(is_stopped) {
        true => Unseen::TargetBehindWall,
        false => Unseen::Target,
    }
}

#[inline]
fn check_lines(
    world: &World,
    chart: crate::space::Chart<'_>,
    ability: &Ability,
    team: TeamId,
    reach: &Reach,
    context: &UseContext,
) -> Result<(), Refusal> {
    let (from, aim) = (context.from, context.aim);
    let is_seen = || match context.lasting_target() {
        Target::Unit(unit) => perception::sees_unit(world, team, unit),
        _ => perception::sees_place(world, team, aim),
    };
    // Nothing that flies or spreads gets to a unit inside terrain that blocks shots.
    let must_enter = reach.clear_shot
        && !matches!(ability.delivery, Delivery::Instant | Delivery::Homing(_))
        && (reach.target.is_some() || matches!(context.lasting_target(), Target::Unit(_)));
    Refusal::Blocked(Obstacle::Place)
        .unless(!(reach.open || must_enter) || !chart.blocks(aim, Blocks::Shots))?;
    Refusal::Blocked(Obstacle::Line)
        .unless(!reach.clear_shot || chart.clear(from, aim, Blocks::Shots))?;
    Refusal::NotVisible(Unseen::ByUser)
        .unless(!reach.sight || chart.clear(from, aim, Blocks::Sight))?;
    Refusal::NotVisible(Unseen::ByTeam).unless(!reach.seen || is_seen())
}

/// Why an order that has passed its checks is out of reach after all: terrain has changed, or a unit or
/// an area is in the way, where its team does not see. A shot finds that out by flying.
#[inline]
pub(crate) fn unknown_obstacle(
    world: &World,
    ability: &Ability,
    context: &UseContext,
) -> Option<Refusal> {
    let may_surprise =
        !world.terrain.is_empty() || world.space.has_screens() || world.rules.landscape.has_smoke;
    let reach = ability
        .reach
        .as_ref()
        .filter(|_| may_surprise && context.cause.depth == 0 && !ability.delivery.is_straight())?;
    let team = context.cause.team;
    let check = |known_to| check_lines(world, world.chart(known_to), ability, team, reach, context);
    check(None).err().filter(|_| check(Some(team)).is_ok())
}

/// What has given a use its aim.
#[derive(PartialEq, Eq)]
pub(crate) enum Pointed {
    AtTarget,
    /// A mount of its user, whatever the target was.
    AlongMount,
}

/// Fills in the place and the unit that `target` means, with no check of range or lines. A place means
/// the unit that stands there only if the user's team knows of that.
#[inline(always)]
pub(crate) fn point_at(
    world: &World,
    ability: &Ability,
    context: &mut UseContext,
    target: Target,
) -> Result<Pointed, Refusal> {
    footprints::choose_origin(world, ability, context, target);
    point_as_known_to(world, context.cause.team, ability, context, target)
}

#[inline(always)]
fn point_as_known_to(
    world: &World,
    team: TeamId,
    ability: &Ability,
    context: &mut UseContext,
    target: Target,
) -> Result<Pointed, Refusal> {
    context.exact = matches!(target, Target::Point(_));
    context.aim = match target {
        Target::Point(point) => point,
        Target::Unit(id) => footprints::cell_to_aim_at(world, ability, context, id),
        Target::Dir(dir) => {
            let next = world.space.step(context.from, dir);
            next.ok_or(Refusal::BadTarget(TargetProblem::NotStraight))?
        }
        Target::None => context.from,
    };
    if let (Some(mount), Some(user)) = (ability.delivery.mount(), context.cause.source)
        && let Some(aim) = world.space.far_along(context.from, motion::mount(&world[user], mount))
    {
        let steers =
            matches!(&ability.delivery, Delivery::Projectile(it) if it.turn_rate.is_some());
        let quarry = match target {
            Target::Unit(id) if steers => Some(id),
            _ => None,
        };
        (context.aim, context.exact, context.target) = (aim, false, quarry);
        return Ok(Pointed::AlongMount);
    }
    if let (Target::Unit(id), true) = (target, ability.plan.travels) {
        context.other = Some(id);
    }
    context.target = match target {
        _ if ability.reach.is_none() => context.cause.source,
        Target::Unit(id) => Some(id),
        _ => touchable_occupant(world, context)
            .filter(|&id| knows(world, team, ability, context.cause.source, id)),
    };
    Ok(Pointed::AtTarget)
}

#[inline(always)]
fn touchable_occupant(world: &World, context: &UseContext) -> Option<UnitId> {
    world.space.occupant(context.aim).filter(|&id| is_touchable(world, id, &context.cause))
}

/// Whether an ability may take a unit into account.
#[inline(always)]
pub(crate) fn knows(
    world: &World,
    team: TeamId,
    ability: &Ability,
    user: Option<UnitId>,
    unit: UnitId,
) -> bool {
    perception::sees_unit_with(world, team, user, unit)
        // A unit with no team has no player to keep a secret from.
        || team == teams::NO_TEAM
        || ability.reach.as_ref().is_some_and(|it| it.unseen)
}

/// What a use that is not checked goes to. A shot or an area does not follow a unit that has left
/// sight, and goes where `context` is aimed.
pub(crate) fn unchecked_target(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    target: Target,
) -> Target {
    let Cause { team, source, .. } = context.cause;
    let goes_to_a_place = !matches!(ability.delivery, Delivery::Instant | Delivery::Homing(_));
    match target {
        Target::Unit(id)
            if goes_to_a_place
                && context.target == Some(id)
                && world[id].at != context.aim
                && !knows(world, team, ability, source, id) =>
        {
            Target::Point(context.aim)
        }
        _ => target,
    }
}

/// A blow at a place lands on whoever stands there, seen or not.
#[inline(always)]
pub(crate) fn find_unseen_target(world: &World, ability: &Ability, context: &mut UseContext) {
    if context.target.is_none() && world.has_fog() && ability.reach.is_some() {
        context.target = touchable_occupant(world, context);
    }
}

/// What a use is aimed at now. If its unit has been lost from sight and a place will do, that is where
/// the unit was last seen.
#[inline(always)]
pub(crate) fn or_last_seen(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    target: Target,
    last_seen: impl FnOnce(UnitId) -> Point,
) -> Target {
    let Cause { team, source, .. } = context.cause;
    match target {
        Target::Unit(id)
            if ability.plan.aims_at_places && !knows(world, team, ability, source, id) =>
        {
            Target::Point(last_seen(id))
        }
        _ => target,
    }
}

#[inline(always)]
pub(crate) fn check_range(
    world: &World,
    ability: &Ability,
    reach: &Reach,
    context: &UseContext,
    to: Cover,
) -> Result<(), RangeProblem> {
    let (space, metric) = (&world.space, metric_of(world, reach));
    let from = edges::start_of(world, context);
    let distance = || from.distance(space, metric, to);
    if let Some(range) = range(world, ability, context)
        && !from.is_within(space, metric, to, range)
    {
        return Err(RangeProblem::TooFar { distance: distance(), range });
    }
    if let Some(least) = &reach.min_range {
        let least = numbers::steady(world, least, context);
        if from.is_within(space, metric, to, least - Fixed::from_millionths(1)) {
            return Err(RangeProblem::TooNear { distance: distance(), least });
        }
    }
    Ok(())
}

/// An ability's range after adjustments, if it has one.
#[inline(always)]
pub(crate) fn range(world: &World, ability: &Ability, context: &UseContext) -> Option<Fixed> {
    let base = numbers::steady(world, ability.reach.as_ref()?.range.as_ref()?, context);
    Some(numbers::adjusted(world, Adjusted::Range, ability, context, base))
}

#[inline(always)]
pub(crate) fn metric_of(world: &World, reach: &Reach) -> Metric {
    reach.metric.unwrap_or(world.rules.game.metric)
}

/// Whether the target was out of range where it stood when this tick began.
pub(super) fn has_just_arrived(world: &World, ability: &Ability, context: &UseContext) -> bool {
    let (Some(reach), Some(target)) = (&ability.reach, context.target) else { return false };
    let target = &world[target];
    let was_at = || match target.derived.build().footprint.is_large() {
        true => world.space.translate(context.aim, target.at, target.came_from),
        false => target.came_from,
    };
    target.moved_on == world.tick()
        && check_range(
            world,
            ability,
            reach,
            context,
            edges::end_of(world, ability, context).moved_to(was_at()),
        )
        .is_err()
}

/// Whether the source of `cause` can act on a unit at all.
#[inline(always)]
pub(crate) fn is_touchable(world: &World, id: UnitId, cause: &Cause) -> bool {
    !world[id].derived.is_untouchable() || cause.source == Some(id)
}
