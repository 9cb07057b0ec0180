//! What a unit is to do later: its queue of orders, whether it holds, and its rally point.

use std::collections::VecDeque;

use quarrel_rules::{Ability, Id, Rules, Ticks};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};

use crate::ability::{self, Busy, Grounds, Obstacle, TargetProblem, channel, cost, windup};
use crate::orders::listing::ListedOrder;
use crate::orders::{
    Pending, Source, group, intake, ongoing::approach, ongoing::standing, refusals,
};
use crate::tick::resources::{self, Held};
use crate::world::Survivors;
use crate::{
    Cause, Order, Refusal, Report, Target, Tick, Unit, UnitId, UseContext, World, is_default,
    travel,
};

/// The most orders that may wait in one unit's queue.
pub const MOST_QUEUED: usize = 256;

/// What a unit is to do later. Most have none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Agenda {
    /// The orders whose turn has not come.
    #[serde(skip_serializing_if = "VecDeque::is_empty")]
    pub(in crate::orders) queued: VecDeque<Order>,
    /// How many orders it has queued, which numbers them.
    #[serde(skip_serializing_if = "is_default")]
    counted: u32,
    /// The last queued order that was carried out, which may still be winding up.
    #[serde(skip_serializing_if = "is_default")]
    pub(in crate::orders) begun: Option<Begun>,
    /// The number of the queued order that its journey has come from.
    #[serde(skip_serializing_if = "is_default")]
    pub(in crate::orders) journey: Option<u32>,
    /// The ability with which it was told to hold.
    #[serde(skip_serializing_if = "is_default")]
    pub(in crate::orders) holds: Option<Id<Ability>>,
    /// Where it stood when it set out after an enemy of its own accord.
    #[serde(skip_serializing_if = "is_default")]
    pub(in crate::orders) post: Option<Point>,
    /// What the units that it spawns are ordered to use, and where.
    #[serde(skip_serializing_if = "is_default")]
    pub(in crate::orders) rally: Option<(Id<Ability>, Point)>,
    /// In a world that is drawn from a recording, the orders that the recording lists.
    #[serde(skip_serializing_if = "is_default")]
    pub(in crate::orders) drawn: Option<Vec<ListedOrder>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::orders) struct Begun {
    pub number: u32,
    pub tick: Ticks,
    pub use_id: u64,
}

impl Agenda {
    #[inline]
    pub(crate) fn has_work(&self) -> bool {
        !self.queued.is_empty() || self.post.is_some()
    }

    /// What its queue holds, in the cells of a path that would take as much memory.
    #[inline]
    pub(in crate::orders) fn size(&self) -> usize {
        self.queued.iter().map(|order| 16 + order.path.len()).sum()
    }

    /// Before a reload, drops what needs an ability that has gone.
    pub(crate) fn prune(&mut self, survivors: &Survivors<'_>) {
        self.queued.retain(|order| survivors.has(order.ability));
        self.holds.take_if(|ability| !survivors.has(*ability));
        self.rally.take_if(|(ability, _)| !survivors.has(*ability));
    }
}

#[inline(always)]
pub(in crate::orders) fn of(unit: &Unit) -> Option<&Agenda> {
    unit.own_extras()?.agenda.as_deref()
}

/// Where the units that a unit spawns are sent.
pub fn rally_point(unit: &Unit) -> Option<Point> {
    Some(of(unit)?.rally?.1)
}

/// Whether a unit is on its way to a place, in any space.
pub(in crate::orders) fn is_going(world: &World, id: UnitId) -> bool {
    let mut standing = world[id].extras().standing.iter();
    travel::is_under_way(&world[id]) || standing.any(|order| routed(world, order).goes_far())
}

pub(in crate::orders) fn routed<'a>(world: &'a World, order: &Order) -> &'a Ability {
    &world.rules[ability::route(world, order.unit, order.ability)]
}

/// Whether nothing that a unit was ordered to do is under way.
pub(in crate::orders) fn is_free(world: &World, id: UnitId) -> bool {
    let extras = world[id].extras();
    let uses = [
        extras.windup.as_ref().map(|it| &it.context),
        extras.channel.as_ref().map(|it| &it.context),
    ];
    let was_ordered = |context: &UseContext| {
        let auto = context.cause.ability.and_then(|it| world.rules[it].auto.as_ref());
        auto.is_none_or(|auto| auto.when_ordered) || begun_as(&world[id], context).is_some()
    };
    extras.standing.is_empty()
        && travel::journey(&world[id]).is_none()
        && !uses.into_iter().flatten().any(was_ordered)
}

/// The queued order that a use has come from, if it has.
pub(in crate::orders) fn begun_as(unit: &Unit, context: &UseContext) -> Option<Begun> {
    of(unit)?.begun.filter(|begun| begun.use_id == context.cause.use_id)
}

/// Whether an order says where its unit is to be, so that it takes the place of others that do.
#[inline]
pub(in crate::orders) fn directs(world: &World, order: &Order) -> bool {
    let ability = routed(world, order);
    let walks = || ability.plan.steps || world.rules[order.ability].approach.is_some();
    ability.goes_far()
        || ability.plan.holds
        || (order.repeat || order.queue || !order.path.is_empty()) && walks()
}

/// Drops all that an order which [`directs`] its unit replaces: the queue, a hold, a chase, and any
/// other way that it is going.
pub(in crate::orders) fn make_way_for(world: &mut World, new: &Order) {
    let (id, ability) = (new.unit, routed(world, new));
    let (goes_far, holds) = (ability.goes_far(), ability.plan.holds);
    let is_same = |old: &Order| (old.ability, old.target) == (new.ability, new.target);
    let is_replaced = |old: &&Order| {
        let walk = world.rules[old.ability].approach.map(|walk| &world.rules[walk]);
        let is_far = routed(world, old).goes_far() || walk.is_some_and(Ability::goes_far);
        let is_rival = (goes_far || holds) && directs(world, old) || routed(world, old).plan.holds;
        // A brain may give the same order on every tick.
        old.queue || (is_far || is_rival) && !is_same(old)
    };
    let standing = &world[id].extras().standing;
    let goes_on = goes_far || standing.iter().any(is_same);
    let replaced = Vec::from_iter(standing.iter().filter(is_replaced).map(|old| old.ability));
    if !replaced.is_empty() {
        world.units.retain_standing(id, |old| !replaced.contains(&old.ability));
    }
    if !goes_on {
        travel::halt(world, id);
    }
    clear(world, id);
}

/// Drops a unit's queue, hold and chase. Its rally point stays.
pub(crate) fn clear(world: &mut World, id: UnitId) {
    if of(&world[id]).is_some_and(|it| it.has_work() || it.holds.is_some() || it.journey.is_some())
    {
        let agenda = world.units.agenda_mut(id);
        (agenda.queued, agenda.holds, agenda.post, agenda.journey) = Default::default();
    }
}

/// Ends a unit's hold, if it has lost the ability for that.
pub(in crate::orders) fn lose(
    world: &mut World,
    id: UnitId,
    is_lost: impl Fn(Id<Ability>) -> bool,
) {
    if of(&world[id]).and_then(|it| it.holds).is_some_and(is_lost) {
        world.units.agenda_mut(id).holds = None;
    }
}

/// Drops its rally point too.
pub(in crate::orders) fn forget(world: &mut World, id: UnitId) {
    if of(&world[id]).is_some() {
        clear(world, id);
        world.units.agenda_mut(id).rally = None;
    }
}

/// Puts an order at the end of its unit's queue.
pub(in crate::orders) fn enqueue(tick: &mut Tick<'_>, order: &Order) -> Result<(), Refusal> {
    let (id, agenda) = (order.unit, of(&tick.world[order.unit]));
    Refusal::Busy(Busy::QueueFull).unless(agenda.is_none_or(|it| it.queued.len() < MOST_QUEUED))?;
    if agenda.is_some_and(|it| it.post.is_some()) {
        super::chase::give_up(tick.world, id);
    }
    let cause = Cause { source: Some(id), ability: Some(order.ability), ..Cause::default() };
    if resources::hold(tick, Held::Order(order.path.len()), &cause) {
        let agenda = tick.world.units.agenda_mut(id);
        agenda.counted = agenda.counted.saturating_add(1);
        agenda.queued.push_back(Order { number: agenda.counted, queue: true, ..order.clone() });
    }
    Ok(())
}

/// Starts a unit's next queued order, if all before it are over.
#[inline(never)]
pub(in crate::orders) fn advance(tick: &mut Tick<'_>, id: UnitId) {
    while of(&tick.world[id]).is_some_and(|it| !it.queued.is_empty())
        && tick.world[id].alive
        && is_free(tick.world, id)
        && let Some(order) = tick.world.units.agenda_mut(id).queued.pop_front()
    {
        let world = &mut *tick.world;
        if matches!(order.target, Target::Unit(it) if !world[it].alive && !approach::is_lost(world, &order))
        {
            continue;
        } else if directs(world, &order) {
            world.units.agenda_mut(id).holds = None;
        }
        intake::start_queued(tick, order);
    }
}

/// Whether the order that `pending` is for still stands.
pub(in crate::orders) fn has_single(world: &World, pending: &Pending) -> bool {
    let mut standing = world[pending.unit].extras().standing.iter();
    standing.any(|order| order.ability == pending.ability && order.is_single())
}

/// Takes out the standing order that is carried out only once, for which `pending` was tried.
fn take_single(world: &mut World, pending: &Pending) -> Option<u32> {
    let mut number = None;
    world.units.retain_standing(pending.unit, |order| {
        let is_it = order.ability == pending.ability && order.is_single();
        number = number.or(is_it.then_some(order.number));
        !is_it
    });
    number
}

/// Ends such an order, as it is about to be carried out. Returns its number in the queue, or 0.
pub(in crate::orders) fn finish_single(world: &mut World, pending: &Pending) -> u32 {
    let number = take_single(world, pending).unwrap_or(0);
    let ability = &world.rules[pending.ability];
    if ability.approach.is_some()
        && travel::journey(&world[pending.unit]).is_some_and(travel::Journey::is_errand)
    {
        travel::halt(world, pending.unit);
    }
    number
}

/// Notes the use that a queued order has led to.
pub(in crate::orders) fn note_begun(
    world: &mut World,
    id: UnitId,
    number: u32,
    context: &UseContext,
) {
    let begun = Begun { number, tick: world.tick(), use_id: context.cause.use_id };
    world.units.agenda_mut(id).begun = Some(begun);
}

/// A queued order waits for what time or walking can mend. Any other refusal ends it.
pub(in crate::orders) fn refuse_single(
    tick: &mut Tick<'_>,
    pending: &Pending,
    context: &UseContext,
    grounds: Grounds,
) {
    let ordered = &tick.rules[pending.ability];
    let mut standing = tick.world[pending.unit].extras().standing.iter();
    let Some(order) = standing.find(|it| it.ability == pending.ability) else { return };
    let can_mend = match grounds {
        Grounds::Check(
            Refusal::NotReady(_)
            | Refusal::Busy(_)
            | Refusal::CannotPay(_)
            | Refusal::InvalidState
            | Refusal::Moving { .. },
        ) => true,
        Grounds::Check(
            Refusal::OutOfRange(_)
            | Refusal::NotVisible(_)
            | Refusal::Blocked(Obstacle::Line)
            | Refusal::BadTarget(TargetProblem::WrongSide { .. }),
        ) => ordered.approach.is_some(),
        _ => false,
    };
    if order.queue && can_mend {
        refusals::stop_or_wait(tick, pending.ability, context, grounds, false);
    } else if take_single(tick.world, pending).is_some() {
        refusals::report(tick, pending.ability, context, grounds);
    }
}

/// The `cancel` effect: ends all of a unit's orders, or the queued one with a number.
pub(crate) fn cancel(tick: &mut Tick<'_>, id: UnitId, number: Option<u32>) -> Report {
    let Some(number) = number else {
        standing::cancel_all(tick.world, id);
        end_use(tick, id);
        return Report::DONE;
    };
    let (unit, extras) = (&tick.world[id], tick.world[id].extras());
    let Some(agenda) = of(unit).filter(|_| number > 0) else { return Report::FAILED };
    let is_it =
        |context: &UseContext| begun_as(unit, context).is_some_and(|it| it.number == number);
    if let Some(place) = agenda.queued.iter().position(|it| it.number == number) {
        tick.world.units.agenda_mut(id).queued.remove(place);
    } else if let Some(order) = extras.standing.iter().find(|it| it.number == number) {
        let (ability, directed) = (order.ability, directs(tick.world, order));
        tick.world.units.retain_standing(id, |order| order.number != number);
        for queue in &mut tick.world.orders.queues {
            queue.orders.retain(|it| match it.source {
                Source::Single | Source::Standing => (it.unit, it.ability) != (id, ability),
                Source::Approach => it.unit != id,
                _ => true,
            });
        }
        if directed {
            travel::halt(tick.world, id);
        }
    } else if agenda.journey == Some(number)
        && travel::journey(unit).is_some_and(|it| !it.is_errand())
    {
        travel::halt(tick.world, id);
    } else if extras.windup.as_ref().is_some_and(|it| is_it(&it.context))
        || extras.channel.as_ref().is_some_and(|it| is_it(&it.context))
    {
        end_use(tick, id);
    } else {
        return Report::FAILED;
    }
    Report::DONE
}

fn end_use(tick: &mut Tick<'_>, id: UnitId) {
    let unspent = tick.world[id].extras().windup.as_ref().map(|it| &it.context);
    let paid = unspent.filter(|it| is_refunded(tick.rules, it)).cloned();
    windup::interrupt(tick, id, "cancelled");
    channel::end(tick, id, Some("cancelled"));
    if let Some(context) = paid {
        cost::refund(tick, id, &context);
    }
}

fn is_refunded(rules: &Rules, context: &UseContext) -> bool {
    context.cause.ability.is_some_and(|ability| rules[ability].refund)
}

/// The `hold` effect.
pub(crate) fn hold(world: &mut World, id: UnitId, ability: Option<Id<Ability>>) -> Report {
    let standing = world[id].extras().standing.iter();
    let ended = Vec::from_iter(standing.filter(|it| directs(world, it)).map(|it| it.ability));
    world.units.retain_standing(id, |order| !ended.contains(&order.ability));
    travel::halt(world, id);
    let agenda = world.units.agenda_mut(id);
    (agenda.holds, agenda.post) = (ability, None);
    Report::DONE
}

/// The `rally` effect.
pub(crate) fn set_rally(world: &mut World, id: UnitId, rally: (Id<Ability>, Point)) -> Report {
    world.units.agenda_mut(id).rally = Some(rally);
    Report::DONE
}

/// Sends a new unit to the rally point of the unit that has spawned it.
pub(crate) fn send_to_rally(tick: &mut Tick<'_>, id: UnitId, cause: &Cause) {
    let (world, team) = (&*tick.world, tick.world[id].team);
    let maker = cause.source.map(|source| &world[source]).filter(|maker| maker.team == team);
    let Some((ability, aim)) = maker.and_then(|maker| of(maker)?.rally) else { return };
    if world[id].alive
        && world[id].derived.has_ability(tick.rules, ability)
        && let [place] = group::places_for(tick, team, &[id], aim, cause)[..]
    {
        let order = Order { party: Some(aim), ..Order::new(id, ability, Target::Point(place)) };
        // The queue of a new unit has room.
        _ = enqueue(tick, &order);
    }
}
