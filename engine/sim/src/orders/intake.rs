//! Taking a tick's orders, from every source, into the queues of their phases.

use crate::turns;
use std::sync::Arc;

use quarrel_rules::{Ability, Either, Id, Position, Role, Rules, ScriptedOrder};

use super::{
    Act, Batch, Pending, Queue, Source, group, ongoing::agenda, ongoing::standing, ongoing::walk,
    refusals,
};
use crate::ability::Wait;
use crate::units::Units;
use crate::{EventKind, Order, Refusal, Target, Tick, UnitId, UseContext, World, brains, tick};

/// The later a standing order comes, the more it can replace, so people outrank scripts.
pub(crate) fn run(tick: &mut Tick<'_>, outside: &Batch) {
    for &phase in &tick.rules.schedule {
        tick.world.orders.queues[phase.index()].is_open = tick::phase_runs(tick.world, phase);
    }
    tick.world.orders.recalled.clear();
    let mut batch = std::mem::take(&mut tick.world.orders.from_scripts);
    batch.extend(tick.world.orders.waiting.drain(..));
    brains::think(tick, &mut batch);
    // Brains have paid for their questions in steps.
    tick.world.weighed.set(0);
    // Hooks that the brains' faults and logs have set off may have given more.
    batch.extend(tick.world.orders.waiting.drain(..));
    if let Some(due) = tick.world.orders.scenario_orders.get(&tick.world.tick()) {
        let written = due.iter().map(|&index| &tick.world.scenario.orders[index]);
        batch.extend(written.filter_map(|order| read(tick.world, order)));
    }
    accept_all(tick, &batch, Refusals::Reported);
    accept_all(tick, outside, Refusals::Reported);
    tick.settle();
    batch.clear();
    brains::random::think(tick.world, &mut batch);
    accept_all(tick, &batch, Refusals::Silent);
    batch.clear();
    tick.world.orders.from_scripts = batch;
    standing::carry_on_all(tick);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Refusals {
    Reported,
    Silent,
}

fn accept_all(tick: &mut Tick<'_>, batch: &Batch, refusals: Refusals) {
    let mut rest = batch.read();
    let is_silent = refusals == Refusals::Silent;
    let tells_refusals = !is_silent && tick.events.wants(EventKind::Refused);
    loop {
        if tick.world.takes_shortcuts && !rest.entries.is_empty() && !turns::are_taken(tick.world) {
            let World { orders, units, .. } = &mut *tick.world;
            let intake = Intake { rules: tick.rules, units, is_silent, tells_refusals };
            rest.entries = intake.queue_plain_orders(rest.entries, &mut orders.queues);
        }
        let Some(order) = rest.next(tick.world, tick.world.tick()) else { return };
        accept(tick, order, refusals);
    }
}

/// What stays the same while a batch is taken.
#[derive(Clone, Copy)]
struct Intake<'a> {
    rules: &'a Rules,
    units: &'a Units,
    is_silent: bool,
    tells_refusals: bool,
}

impl Intake<'_> {
    /// Does what [`accept`] would for the leading orders that simply join the queue of one phase, and
    /// returns the rest.
    #[inline(never)]
    fn queue_plain_orders<'a>(
        self,
        entries: &'a [(UnitId, Act)],
        queues: &mut [Queue],
    ) -> &'a [(UnitId, Act)] {
        let Self { rules, is_silent, tells_refusals, .. } = self;
        let has_passengers = self.units.has_passengers();
        let earlier = queues.iter().filter_map(|queue| queue.orders.last());
        let last_unit = earlier.map(|last| last.unit).max();
        let (abilities, mut rest) = (&rules.definitions.abilities[..], entries);
        while let [(unit, Act { ability, aim: Some(aim) }), later @ ..] = rest {
            let plan = &abilities[ability.index()].plan;
            let Some(queue) = plan.only_phase.map(|phase| &mut queues[phase.index()]) else {
                break;
            };
            // Its phase checks the unit again, so looking now matters only for the event, or if the
            // unit could gain the ability or be set down in between.
            if !queue.is_open
                || (tells_refusals | plan.can_be_gained | has_passengers)
                    && !self.is_able(*unit, *ability)
            {
                break;
            }
            queue
                .orders
                .push(Pending { is_silent, ..Pending::new(*unit, *ability, *aim, Source::Once) });
            rest = later;
        }
        let taken = &entries[..entries.len() - rest.len()];
        if taken.first().is_some_and(|first| last_unit > Some(first.0))
            || !taken.is_sorted_by_key(|it| it.0)
        {
            queues.iter_mut().for_each(|queue| queue.is_mixed |= !queue.orders.is_empty());
        }
        rest
    }

    #[inline(never)]
    fn is_able(&self, id: UnitId, ability: Id<Ability>) -> bool {
        self.units[id].alive && self.units[id].derived.has_ability(self.rules, ability)
    }
}

/// `None` if it names a unit that is not in the match.
fn read(world: &World, order: &ScriptedOrder) -> Option<Order> {
    let point = |position: &Position| world.space.point(*position).ok();
    let target = match &order.target {
        Some(Either::Short(name)) => Target::Unit(world.unit_named(name)?),
        Some(Either::Long(position)) => Target::Point(point(position)?),
        None => order.dir.map_or(Target::None, Target::Dir),
    };
    let args = order.args.iter().map(|(name, value)| (name.clone(), value.0.clone()));
    let mut units = order.unit.iter().chain(&order.units).filter_map(|name| world.unit_named(name));
    let one = Order {
        path: order.path.iter().flatten().filter_map(point).collect(),
        args: (!order.args.is_empty()).then(|| Arc::new(args.collect())),
        repeat: order.repeat || order.path.is_some(),
        queue: order.queue,
        ..Order::new(units.clone().next()?, order.ability, target)
    };
    if order.units.is_empty() { Some(one) } else { one.for_group(&mut units) }
}

fn accept(tick: &mut Tick<'_>, order: Order, refusals: Refusals) {
    if group::has_parts(tick.world, &order) {
        group::split(tick, order, |tick, part| accept_for_one(tick, part, refusals));
    } else {
        accept_for_one(tick, order, refusals);
    }
}

fn accept_for_one(tick: &mut Tick<'_>, mut order: Order, refusals: Refusals) {
    let is_silent = refusals == Refusals::Silent;
    let (world, ability) = (&mut *tick.world, &tick.rules[order.ability]);
    let (unit, stands) =
        (&world[order.unit], order.repeat || order.queue || !order.path.is_empty());
    let has_phase =
        ability.plan.slots.iter().any(|slot| world.orders.queues[slot.name.index()].is_open);
    let verdict = Refusal::unless_on_map(world, order.unit)
        .and(Refusal::UnknownAbility.unless(unit.derived.has_ability(tick.rules, order.ability)))
        .and(Refusal::NotYourTurn.unless(turns::may_act(world, order.unit)))
        .and(Refusal::NotReady(Wait::NoPhase).unless(stands || has_phase));
    let verdict = verdict.and_then(|()| match order.queue {
        true => agenda::enqueue(tick, &order),
        false => plan(tick, &mut order),
    });
    match verdict {
        Err(refusal) if !is_silent => report(tick, order, refusal),
        Ok(()) if !order.queue => start(tick, order, is_silent),
        _ => {}
    }
}

/// Works out the way of an order that walks.
#[inline]
fn plan(tick: &mut Tick<'_>, order: &mut Order) -> Result<(), Refusal> {
    match agenda::routed(tick.world, order).plan.walks {
        true => walk::prepare(tick.world, order),
        false => super::ongoing::journey::plan(tick, order),
    }
}

fn report(tick: &mut Tick<'_>, order: Order, refusal: Refusal) {
    let context = UseContext::new(tick.world, order.unit, order.ability, order.args);
    refusals::report(tick, order.ability, &context, refusal.into());
}

/// Starts an order that has not been queued.
fn start(tick: &mut Tick<'_>, order: Order, is_silent: bool) {
    let (world, ability) = (&mut *tick.world, &tick.rules[order.ability]);
    if agenda::directs(world, &order) {
        agenda::make_way_for(world, &order);
    } else if world[order.unit].extras().standing.iter().any(Order::is_single)
        && order.args.is_none()
        && matches!(ability.role(), Some((Role::Stop, _)))
    {
        world.units.retain_standing(order.unit, |old| !old.is_single());
    }
    // These stand until their phase, so that a later order can replace them, or queue behind them.
    let plan = &agenda::routed(world, &order).plan;
    if order.repeat || !order.path.is_empty() || (plan.travels || plan.holds) && !is_silent {
        standing::give(world, order);
    } else {
        let pending = Pending::new(order.unit, order.ability, order.target, Source::Once);
        world.orders.push_for(ability, Pending { is_silent, ..pending }, order.args);
    }
}

/// Starts an order whose turn in its unit's queue has come.
pub(super) fn start_queued(tick: &mut Tick<'_>, mut order: Order) {
    let is_able = tick.world[order.unit].derived.has_ability(tick.rules, order.ability);
    match Refusal::UnknownAbility.unless(is_able).and_then(|()| plan(tick, &mut order)) {
        Ok(()) => {
            if agenda::routed(tick.world, &order).plan.travels {
                tick.world.units.agenda_mut(order.unit).journey =
                    Some(order.number).filter(|&it| it > 0);
            }
            standing::give(tick.world, order);
        }
        Err(refusal) => report(tick, order, refusal),
    }
}
