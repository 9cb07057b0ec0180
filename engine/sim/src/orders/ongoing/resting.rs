//! Standing orders and automatic abilities that would only wait in silence for a cooldown. They are
//! not queued, unless something ends that cooldown before their phase.

use quarrel_rules::{Ability, Id};

use crate::ability::cadence;
use crate::orders::{Pending, Source};
use crate::{Order, Target, UnitId, World};

/// Whether one of a unit's abilities rests.
#[inline(always)]
pub(super) fn has_ability(world: &World, id: UnitId, ability: Id<Ability>) -> bool {
    world.rules[ability].plan.can_rest && !cadence::is_ready(world, id, ability)
}

/// Whether a standing order does. One that finds its own way has more to see to than being tried.
#[inline(always)]
pub(super) fn has_order(world: &World, order: &Order) -> bool {
    let ability = &world.rules[order.ability];
    let finds_way = ability.approach.is_some()
        || order.party.is_some()
        || ability.plan.walks && matches!(order.target, Target::Point(_));
    !finds_way && !order.is_single() && has_ability(world, order.unit, order.ability)
}

/// Runs `change`, which may end a unit's cooldowns, and queues whatever was resting on them.
pub(crate) fn wake(world: &mut World, id: UnitId, change: impl FnOnce(&mut World)) {
    if !world.orders.has_begun {
        return change(world);
    }
    let (unit, may_act) = (&world[id], crate::turns::may_act(world, id));
    let mut resting = Vec::new();
    for order in unit.extras().standing.iter().filter(|it| may_act && has_order(world, it)) {
        let pending = Pending::new(id, order.ability, order.next_target(), Source::Standing);
        resting.push((pending, order.args.clone()));
    }
    for &ability in unit.derived.automatic().iter().filter(|&&it| has_ability(world, id, it)) {
        resting.push((Pending::new(id, ability, Target::None, Source::Auto), None));
    }
    change(world);
    for (pending, args) in resting {
        if !has_ability(world, id, pending.ability) {
            world.orders.push_for(&world.rules[pending.ability], pending, args);
            world.orders.has_woken = true;
        }
    }
}

/// Drops each woken order that was queued already.
#[cold]
pub(in crate::orders) fn drop_repeats(orders: &mut Vec<Pending>) {
    let mut seen = std::collections::BTreeSet::new();
    orders.retain(|it| {
        !matches!(it.source, Source::Standing | Source::Auto)
            || seen.insert((it.unit, it.source, it.ability, it.moved, it.arrivals))
    });
}
