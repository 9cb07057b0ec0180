//! Taking back a unit's orders, when the reason for them has gone.

use quarrel_rules::{Ability, Id};

use crate::{UnitId, UseContext, World};

/// Voids every order that a unit has been given so far: standing, waiting, or queued on this tick.
pub(crate) fn all(world: &mut World, id: UnitId) {
    world.units.retain_standing(id, |_| false);
    crate::travel::halt(world, id);
    super::ongoing::agenda::forget(world, id);
    let waiting = std::mem::take(&mut world.orders.waiting).into_iter();
    world.orders.waiting =
        waiting.filter_map(|it| it.for_units(|unit| (unit != id).then_some(unit))).collect();
    // The phase that is running has taken its queue, so each order is refused as its turn comes.
    world.orders.recalled.insert(id);
}

/// Ends a unit's standing orders for some abilities. One that is queued is refused by its check.
pub(crate) fn of_abilities(world: &mut World, id: UnitId, is_lost: impl Fn(Id<Ability>) -> bool) {
    world.units.retain_standing(id, |order| !is_lost(order.ability));
    super::ongoing::agenda::lose(world, id, &is_lost);
    if crate::travel::journey(&world[id]).is_some_and(|journey| is_lost(journey.ability)) {
        crate::travel::halt(world, id);
    }
}

/// Takes out the uses that are paid for and held for a later phase, of those that `ends` accepts.
pub(crate) fn held(world: &mut World, ends: impl Fn(&UseContext) -> bool) -> Vec<UseContext> {
    let mut taken = Vec::new();
    for queue in &mut world.orders.queues {
        taken.extend(queue.held.extract_if(.., |context| ends(context)));
    }
    taken
}
