//! What an order that is yet to be given will do to its unit's others.

use quarrel_rules::{EffectKind, Rules};

use super::{Order, standing};

/// Whether an order's ability cancels orders.
pub fn cancels(rules: &Rules, order: &Order) -> bool {
    rules[order.ability].effects.values().any(|effect| matches!(effect.kind, EffectKind::Cancel))
}

/// Whether an order stands until it is done or replaced.
pub fn stands(order: &Order) -> bool {
    order.repeat || !order.path.is_empty()
}

/// Whether one order takes the place of an earlier one.
pub fn supersedes(rules: &Rules, new: &Order, old: &Order) -> bool {
    let ability = &rules[new.ability];
    let is_rival = ability.group.is_some() && ability.group == rules[old.ability].group;
    if new.unit != old.unit {
        false
    } else if cancels(rules, new) {
        new.args.is_none() || new == old
    } else if ability.cadence.free && !stands(old) {
        new == old
    } else {
        standing::replaces(rules, new.ability, old.ability)
            || is_rival && (stands(new) || !stands(old))
    }
}
