//! What a unit does with no new order: its wind-up, its standing orders and its automatic abilities.

use crate::Cause;
use crate::tick::resources::{self, Held, Work};
use quarrel_rules::{Ability, Id, Rules};
use smallvec::SmallVec;

use super::resting;
use crate::ability::windup;
use crate::orders::{
    Pending, Source, ongoing::agenda, ongoing::approach, ongoing::chase, ongoing::walk,
};
use crate::{Order, Target, Tick, UnitId, World};

/// Gives a standing order, in place of those that it replaces.
pub(in crate::orders) fn give(world: &mut World, mut order: Order) {
    // A brain may give the same order on every tick.
    let is_same =
        |old: &&Order| (old.ability, old.next_target()) == (order.ability, order.next_target());
    order.pursuit = world[order.unit]
        .extras()
        .standing
        .iter()
        .find(is_same)
        .and_then(|old| old.pursuit.clone());
    let (rules, new) = (&*world.rules, order.ability);
    let is_rival =
        |old: Id<Ability>| rules[old].group.is_some() && rules[old].group == rules[new].group;
    world.units.retain_standing(order.unit, |old| {
        !replaces(rules, new, old.ability) && !is_rival(old.ability)
    });
    // An empty path only ends the one before it.
    let leads_nowhere =
        order.path.is_empty() && order.target == Target::None && rules[new].plan.steps;
    if !leads_nowhere {
        world.units.add_standing(order.unit, order);
    }
}

/// Ends the standing orders that an order for one tick replaces.
#[inline(always)]
pub(in crate::orders) fn end_replaced(world: &mut World, id: UnitId, new: Id<Ability>) {
    if world[id].own_extras().is_some_and(|extras| !extras.standing.is_empty()) {
        world.units.retain_standing(id, |old| !replaces(&world.rules, new, old.ability));
    }
}

/// An order replaces one for the same ability, one that walks with it, and one that it walks with.
pub(in crate::orders) fn replaces(rules: &Rules, new: Id<Ability>, old: Id<Ability>) -> bool {
    old == new || rules[old].approach == Some(new) || rules[new].approach == Some(old)
}

/// Ends all of a unit's standing and queued orders, with their share of this tick. Those that were given
/// for this tick alone are still tried.
pub(crate) fn cancel_all(world: &mut World, id: UnitId) {
    world.units.retain_standing(id, |order| order.is_single() && !order.queue);
    agenda::clear(world, id);
    crate::travel::halt(world, id);
    let stands = |pending: &Pending| matches!(pending.source, Source::Standing | Source::Approach);
    for queue in &mut world.orders.queues {
        queue.orders.retain(|pending| pending.unit != id || !stands(pending));
    }
}

/// Queues this tick's share of what each unit is going on with.
pub(in crate::orders) fn carry_on_all(tick: &mut Tick<'_>) {
    let mut busy = std::mem::take(&mut tick.world.orders.busy_units);
    tick.world.units.list_busy(&mut busy);
    for (place, &id) in busy.iter().enumerate() {
        tick.world.units.fetch_with_orders(|ahead| busy.get(place + ahead).copied());
        if tick.world[id].alive && charge(tick, id) {
            carry_on(tick, id);
        }
        tick.world.units.release_if_idle(id);
    }
    tick.world.orders.busy_units = busy;
}

/// Counts what a unit goes on with, and returns whether the tick may go on.
#[inline(always)]
fn charge(tick: &mut Tick<'_>, id: UnitId) -> bool {
    let unit = &tick.world[id];
    let (automatic, standing) =
        (unit.derived.automatic(), unit.own_extras().map_or(&[][..], |it| &it.standing));
    let cells = standing.iter().map(|order| order.path.len()).sum::<usize>()
        + agenda::of(unit).map_or(0, agenda::Agenda::size);
    let ability = standing.first().map(|order| order.ability).or(automatic.first().copied());
    let (tries, cause) =
        (automatic.len() + standing.len(), Cause { source: Some(id), ability, ..Cause::default() });
    (cells == 0 || resources::hold(tick, Held::Order(cells), &cause))
        && resources::work(tick, Work::Try(tries as u64), &cause)
}

#[inline]
fn carry_on(tick: &mut Tick<'_>, id: UnitId) {
    if let Some((ability, phase)) = windup::carry_on(tick, id) {
        tick.world.orders.push(phase, Pending::new(id, ability, Target::None, Source::Windup));
    }
    let rules = tick.rules;
    if rules.has_chasers || agenda::of(&tick.world[id]).is_some() {
        take_up_more(tick, id);
    }
    let world = &mut *tick.world;
    let has_orders = world[id].own_extras().is_some_and(|extras| !extras.standing.is_empty());
    if has_orders && crate::turns::may_act(world, id) {
        drop_finished(world, id);
        match world[id].extras().standing.len() {
            0 => {}
            1 => carry_on_order(tick, id, 0),
            _ => carry_on_orders(tick, id),
        }
    }
    let world = &mut *tick.world;
    for place in 0..world.units[id].derived.automatic().len() {
        let ability = world.units[id].derived.automatic()[place];
        if !resting::has_ability(world, id, ability) {
            let pending = Pending::new(id, ability, Target::None, Source::Auto);
            world.orders.push_for(&rules[ability], pending, None);
        }
    }
}

/// A report may end an order, so several are gone through by ability.
#[inline(never)]
fn carry_on_orders(tick: &mut Tick<'_>, id: UnitId) {
    let standing = tick.world[id].extras().standing.iter();
    for ability in SmallVec::<[_; 4]>::from_iter(standing.map(|it| it.ability)) {
        let mut standing = tick.world[id].extras().standing.iter();
        if let Some(place) = standing.position(|it| it.ability == ability) {
            carry_on_order(tick, id, place);
        }
    }
}

/// Queues this tick's share of the standing order at a place in a unit's list.
#[inline(always)]
fn carry_on_order(tick: &mut Tick<'_>, id: UnitId, place: usize) {
    let order = &tick.world[id].extras().standing[place];
    if resting::has_order(tick.world, order) {
        return;
    }
    let (ability, def) = (order.ability, &tick.rules[order.ability]);
    let source = if order.is_single() { Source::Single } else { Source::Standing };
    let (mut target, args) = (order.next_target(), order.args.clone());
    if matches!(order.target, Target::Point(_)) && agenda::routed(tick.world, order).plan.walks {
        let Some(cell) = walk::next_cell(tick, id, place) else { return };
        target = Target::Point(cell);
    } else if let Some(aim) = order.party {
        crate::travel::join_party(tick.world, id, aim);
    }
    tick.world.orders.push_for(def, Pending::new(id, ability, target, source), args);
    if let Some(walk) = def.approach {
        approach::carry_on(tick, id, place, walk);
    }
}

/// Finds a unit more to do when its orders are over: the next in its queue, or an enemy to chase.
#[inline(never)]
fn take_up_more(tick: &mut Tick<'_>, id: UnitId) {
    if !crate::turns::may_act(tick.world, id) {
        return;
    } else if !tick.world[id].extras().standing.is_empty() {
        drop_finished(tick.world, id);
    }
    agenda::advance(tick, id);
    chase::carry_on(tick, id);
}

/// Moves each path on, and ends the orders whose path is walked or whose target is known to be dead.
#[inline(always)]
fn drop_finished(world: &mut World, id: UnitId) {
    let is_over =
        |order: &Order| order.path.front() == Some(&world[id].at) || targets_the_dead(world, order);
    if world[id].extras().standing.iter().any(is_over) {
        move_on(world, id);
    }
}

#[inline(always)]
fn targets_the_dead(world: &World, order: &Order) -> bool {
    matches!(order.next_target(), Target::Unit(it) if !world[it].alive && !approach::is_lost(world, order))
}

#[inline(never)]
fn move_on(world: &mut World, id: UnitId) {
    let standing = world[id].extras().standing.iter();
    let mut are_lost =
        SmallVec::<[bool; 4]>::from_iter(standing.map(|it| targets_the_dead(world, it)))
            .into_iter();
    let at = world[id].at;
    world.units.retain_standing(id, |order| {
        let had_path = !order.path.is_empty();
        while order.path.pop_front_if(|cell| *cell == at).is_some() {
            order.pursuit = None;
        }
        are_lost.next() == Some(false)
            && (!had_path || !order.path.is_empty() || order.target != Target::None)
    });
}
