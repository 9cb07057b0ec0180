//! Units that play saved characters: their entry into the match, and what a reload may take.

use quarrel_rules::{Id, Rules, SavedPart};
use serde::{Deserialize, Serialize};

use super::{UnitExtras, UnitId, gear, refresh};
use crate::scripts::hooks;
use crate::world::Survivors;
use crate::{Cause, Tick, World};

/// Whether a character has had its `added` hooks in an earlier match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrival {
    New,
    Returning,
}

/// Notes that the host keeps a unit's saved stats and gear.
pub fn mark(world: &mut World, id: UnitId, arrival: Arrival) {
    world.units.get_mut(id).extras_mut().character = Some(arrival);
}

/// Lets go of what the new rules lack, which would otherwise stop the reload. The host still has it.
pub(super) fn prune(extras: &mut UnitExtras, rules: &Rules, survivors: &Survivors<'_>) {
    if extras.character.is_none() {
        return;
    }
    extras.changes.retain(|&id, _| !rules[id].saved || survivors.has(id));
    if rules.game.saves.contains(&SavedPart::Items) {
        extras.items.retain(|&id, _| survivors.has(id));
        extras.equipped.retain(|_, id| survivors.has(*id));
    }
    if rules.game.saves.contains(&SavedPart::Selection) {
        extras.selection.take_if(|selection| !survivors.has(selection.ability));
    }
}

/// Runs the `added` hooks of one of the scenario's units, and checks what it wears. A returning
/// character's items and saved stats are put back afterwards, or each match would add to them.
pub(crate) fn enter(tick: &mut Tick<'_>, id: UnitId) {
    let is_returning = tick.world[id].extras().character == Some(Arrival::Returning);
    let before = is_returning.then(|| tick.world[id].clone());
    hooks::greet(tick, id);
    gear::inspect_equipment(tick, id);
    tick.settle();
    let Some(before) = before.filter(|_| tick.world[id].alive) else { return };
    let (rules, cause) = (tick.rules, &Cause::default());
    if rules.game.saves.contains(&SavedPart::Items) {
        let carried = before.extras().items.keys().chain(tick.world[id].extras().items.keys());
        for item in Vec::from_iter(carried.copied()) {
            let change = i64::from(before.count(item)) - i64::from(tick.world[id].count(item));
            if change != 0 {
                gear::move_items(tick, id, item, change, cause);
            }
        }
    }
    for (index, _) in rules.definitions.stats.iter().enumerate().filter(|(_, stat)| stat.saved) {
        let stat = Id::new(index);
        let (was, is) = (before.base(rules, stat), tick.world[id].base(rules, stat));
        if was != is {
            refresh::set_stat(tick, id, stat, None, was - is, cause);
        }
    }
    tick.settle();
}
