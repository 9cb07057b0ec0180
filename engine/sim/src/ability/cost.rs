//! What a use costs, and paying it.

use crate::space::fares;
use quarrel_rules::{Ability, Adjusted, Fixed, Id, Item, Stat, Steady};
use smallvec::SmallVec;

use super::{CostEntry, Lack, numbers};
use crate::units::{gear, pools};
use crate::{Refusal, Tick, UnitId, UseContext, World};

/// What one use costs.
#[derive(Default)]
pub(crate) struct Bill {
    pools: SmallVec<[(Id<Stat>, Fixed); 2]>,
    items: SmallVec<[(Id<Item>, u32); 4]>,
}

/// What a use would cost, if the user can pay all of it.
pub(crate) fn bill(
    world: &World,
    user: UnitId,
    ability: &Ability,
    context: &UseContext,
) -> Result<Bill, Refusal> {
    let (unit, cost, mut bill) = (&world[user], &ability.cost, Bill::default());
    let settled = fares::apply_to(world, user, ability).then(|| ability.step_pool()).flatten();
    for (&stat, amount) in &cost.pools {
        // The cost of such a step is known, and checked, only once its hooks have been asked.
        let amount = match settled {
            Some((pool, _)) if pool == stat => context.amount.unwrap_or_default(),
            _ => from_pool(world, ability, context, amount),
        };
        let has = world.stat(unit, stat);
        Refusal::CannotPay(Lack::Pool { stat, has }).unless(has >= amount)?;
        bill.pools.push((stat, amount.max(Fixed::ZERO)));
    }
    let named =
        (0..).zip(&cost.items).map(|(at, (&item, count))| (CostEntry::Item(at), Some(item), count));
    let slotted = (0..).zip(&cost.slots).map(|(at, (slot, count))| {
        (CostEntry::Slot(at), unit.extras().equipped.get(slot).copied(), count)
    });
    for (entry, item, count) in named.chain(slotted) {
        let item = item.ok_or(Refusal::CannotPay(Lack::EmptySlot(entry)))?;
        let (has, count) = (unit.count(item), numbers::steady(world, count, context).count());
        let lack = Refusal::CannotPay(Lack::Item { entry, item, has });
        lack.unless(!world.rules[item].grants.about.disabled)?;
        if unit.derived.supplies(item) {
            continue;
        }
        let place =
            bill.items.iter().position(|(listed, _)| *listed == item).unwrap_or_else(|| {
                bill.items.push((item, 0));
                bill.items.len() - 1
            });
        let total = &mut bill.items[place].1;
        *total = total.saturating_add(count);
        lack.unless(has >= *total)?;
    }
    Ok(bill)
}

/// What a use takes from a pool, where `written` is that pool's entry in its cost.
#[inline]
pub(crate) fn from_pool(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    written: &Steady,
) -> Fixed {
    // A journey on the plane pays for the ground as it crosses it.
    if ability.plan.travels && written.is_from_terrain() && world.space.has_bearings() {
        return Fixed::ZERO;
    }
    let amount = numbers::steady(world, written, context);
    numbers::adjusted(world, Adjusted::Cost, ability, context, amount)
}

/// Pays for a use that has passed its checks.
pub(super) fn pay(tick: &mut Tick<'_>, user: UnitId, ability: &Ability, context: &UseContext) {
    let bill = bill(tick.world, user, ability, context).unwrap_or_default();
    for (item, count) in bill.items {
        gear::spend(tick, user, item, count, &context.cause);
    }
    for (pool, amount) in bill.pools {
        pools::change(tick, user, pool, -amount, &context.cause);
    }
}

/// Gives back what a use costs from pools.
pub(crate) fn refund(tick: &mut Tick<'_>, user: UnitId, context: &UseContext) {
    let Some(ability) = context.cause.ability.map(|id| &tick.rules[id]) else { return };
    for (&pool, written) in &ability.cost.pools {
        let amount = from_pool(tick.world, ability, context, written).max(Fixed::ZERO);
        pools::change(tick, user, pool, amount, &context.cause);
    }
}
