//! Who is told that an order cannot be carried out.

use crate::ability::Unseen;
use quarrel_rules::{Ability, Id};

use super::{Pending, Pursuit, Source, ongoing::approach};
use crate::ability::{self, Grounds, Obstacle, RangeProblem, TargetProblem};
use crate::events::{Extra, emit};
use crate::why::{self, Explanation};
use crate::{EventKind, Refusal, Tick, UnitId, UseContext};

/// Sees to a pending order that has been refused. `context` is the use as far as it was checked.
#[inline]
pub(super) fn refuse(
    tick: &mut Tick<'_>,
    pending: &Pending,
    context: &UseContext,
    grounds: Grounds,
) {
    if let Grounds::Check(Refusal::NotReady(ability::Wait::Turning { .. })) = grounds {
        ability::turret::turn(tick, pending.unit, context);
    }
    match pending.source {
        Source::Single => super::ongoing::agenda::refuse_single(tick, pending, context, grounds),
        Source::Once if pending.is_silent => {}
        Source::Once => report(tick, pending.ability, context, grounds),
        Source::Standing => refuse_standing(tick, pending, context, grounds),
        Source::Approach => refuse_approach(tick, pending, grounds),
        Source::Windup | Source::Auto => {}
    }
}

/// A standing order waits in silence, unless its ability stops on this refusal, or its path leads where
/// no step can go.
fn refuse_standing(tick: &mut Tick<'_>, pending: &Pending, context: &UseContext, grounds: Grounds) {
    let is_dead_end = matches!(
        grounds,
        Grounds::Check(
            Refusal::Blocked(Obstacle::NoRoom { unit: None, .. } | Obstacle::Barred { .. })
                | Refusal::OutOfRange(
                    RangeProblem::TooFar { .. } | RangeProblem::BeyondStep { .. }
                )
                | Refusal::BadTarget(TargetProblem::NotStraight)
        )
    );
    let has_path = |tick: &Tick<'_>| {
        let mut standing = tick.world[pending.unit].extras().standing.iter();
        standing.any(|order| order.ability == pending.ability && !order.path.is_empty())
    };
    let is_spent =
        matches!(grounds, Grounds::Check(Refusal::CannotPay(crate::ability::Lack::Step { .. })));
    if is_spent && crate::turns::are_taken(tick.world) && has_path(tick) {
        tick.world.units.retain_standing(pending.unit, |order| order.ability != pending.ability);
        return report(tick, pending.ability, context, grounds);
    }
    let is_stuck = is_dead_end && has_path(tick);
    stop_or_wait(tick, pending.ability, context, grounds, is_stuck);
}

/// Where there are no paths, an approach finds out that it is stuck by trying.
fn refuse_approach(tick: &mut Tick<'_>, step: &Pending, grounds: Grounds) {
    if let Grounds::Check(Refusal::Blocked(Obstacle::NoRoom { unit: None, .. })) = grounds
        && let Some(order) = approach::order_of(tick.world, step)
    {
        report_stuck(tick, step.unit, order.ability, Refusal::NoPath);
    }
}

/// Sees to a standing order that has gone as far as it can.
pub(super) fn report_stuck(
    tick: &mut Tick<'_>,
    id: UnitId,
    ordered: Id<Ability>,
    refusal: Refusal,
) {
    let context = UseContext::new(tick.world, id, ability::route(tick.world, id, ordered), None);
    stop_or_wait(tick, ordered, &context, refusal.into(), true);
}

/// Ends a standing order and reports that, if it stops on these grounds. Otherwise it stands, and says
/// once that it is stuck.
#[inline]
pub(super) fn stop_or_wait(
    tick: &mut Tick<'_>,
    ordered: Id<Ability>,
    context: &UseContext,
    grounds: Grounds,
    is_stuck: bool,
) {
    let Some(id) = context.cause.source.filter(|&id| tick.world[id].alive) else { return };
    let mut stops =
        [ordered].into_iter().chain(context.cause.ability).flat_map(|it| &tick.rules[it].stop_on);
    if stops.any(|stop| **stop == *grounds.reason()) {
        if tick.world[id].extras().standing.iter().any(|order| order.ability == ordered) {
            tick.world.units.retain_standing(id, |order| order.ability != ordered);
            report(tick, ordered, context, grounds);
        }
    } else if is_stuck
        && let Some(order) =
            tick.world.units.standing_mut(id).iter_mut().find(|it| it.ability == ordered)
        && !order.pursuit().is_stuck
    {
        order.set_pursuit(Pursuit { is_stuck: true, ..order.pursuit() });
        report(tick, ordered, context, grounds);
    }
}

/// Reports the refusal of an order for `ordered`, which was routed to the ability of `context`.
#[inline]
pub(crate) fn report(
    tick: &mut Tick<'_>,
    ordered: Id<Ability>,
    context: &UseContext,
    grounds: Grounds,
) {
    if tick.events.wants(EventKind::Refused) {
        tell(tick, ordered, context, grounds);
    }
}

#[inline(never)]
fn tell(tick: &mut Tick<'_>, ordered: Id<Ability>, context: &UseContext, grounds: Grounds) {
    let (Some(unit), Some(ability)) = (context.cause.source, context.cause.ability) else { return };
    let is_behind_wall =
        matches!(grounds, Grounds::Check(Refusal::NotVisible(Unseen::TargetBehindWall)));
    emit!(
        tick,
        Some(unit),
        often at: None,
        Refused {
            unit,
            ability: tick.rules.reported_name(ability).clone(),
            reason: match &grounds {
                _ if is_behind_wall => "blocked".into(),
                Grounds::Check(refusal) => refusal.name().into(),
                Grounds::Hook(_) => grounds.reason().to_owned().into(),
            },
            item: Extra::Absent,
            unseen: if is_behind_wall { Extra::Present(true) } else { Extra::Absent },
        }
    );
    if let Some(mut why) = Explanation::begin(tick.world) {
        why::refusal(&mut why, tick, ordered, context, &grounds);
        tick.events.explain_last(EventKind::Refused, why.finish());
    }
}
