//! What an order that is yet to be given will do to its unit's others.

use quarrel_rules::{Ability, Id, Role};

use super::{Order, ongoing::agenda, ongoing::standing};
use crate::{UnitId, World};

/// Whether an order's ability cancels orders.
pub fn cancels(world: &World, order: &Order) -> bool {
    is_stop(&world.rules[order.ability])
}

/// The ability with which a unit cancels its orders.
pub fn stop_of(world: &World, id: UnitId) -> Option<Id<Ability>> {
    let mut all = world.rules.innate.iter().chain(world[id].derived.abilities()).copied();
    all.find(|&it| is_stop(&world.rules[it]) && !world.rules[it].about.disabled)
}

fn is_stop(ability: &Ability) -> bool {
    matches!(ability.role(), Some((Role::Stop, _)))
}

/// Whether an order lasts until it is done or replaced, rather than for one tick.
pub fn stands(world: &World, order: &Order) -> bool {
    order.repeat || order.queue || !order.path.is_empty() || agenda::directs(world, order)
}

/// Whether an order takes the place of an earlier one for the same unit.
pub fn supersedes(world: &World, new: &Order, old: &Order) -> bool {
    let (rules, ability) = (&world.rules, &world.rules[new.ability]);
    let is_same = (new.ability, new.target, &new.args) == (old.ability, old.target, &old.args);
    let is_rival = ability.group.is_some() && ability.group == rules[old.ability].group;
    let goes_far = |order| agenda::routed(world, order).goes_far();
    if new.queue {
        false
    } else if cancels(world, new) {
        new.args.is_none() || is_same
    } else if old.queue {
        agenda::directs(world, new)
    } else if ability.cadence.free && !stands(world, old) {
        is_same
    } else {
        standing::replaces(rules, new.ability, old.ability)
            || is_rival && (stands(world, new) || !stands(world, old))
            || (goes_far(new) || goes_far(old))
                && agenda::directs(world, new)
                && agenda::directs(world, old)
    }
}

/// Whether an order takes its unit to its target, or into reach of it.
pub fn walks(world: &World, order: &Order) -> bool {
    world.rules[order.ability].approach.is_some() || agenda::routed(world, order).goes_far()
}
