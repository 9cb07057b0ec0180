//! A unit of a match as an entry of a scenario.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Holder, Id, Stat};
use quarrel_sim::{UnitId, World};
use serde_json::{Value, json};

use super::board::plain_name;
use crate::UnitView;

/// It says only what differs from the unit's type.
pub fn entry(world: &World, id: UnitId, view: &UnitView) -> Value {
    let (rules, unit) = (&world.rules, &world[id]);
    let (kind, extras) = (&rules[unit.kind], unit.extras());
    let (mut stats, mut pools) = (BTreeMap::new(), BTreeMap::new());
    let own_stats = (0..rules.definitions.stats.len()).map(Id::<Stat>::new);
    for stat in own_stats.filter(|&stat| matches!(rules[stat].of, Holder::Unit)) {
        let (name, base) = (&**rules.name(stat), unit.base(rules, stat));
        if base != kind.stats.get(&stat).copied().unwrap_or(rules[stat].default) {
            stats.insert(name, base);
        }
        if rules[stat].pool && world.stat(unit, stat) != unit.max(stat) {
            pools.insert(name, world.stat(unit, stat));
        }
    }
    let mut carry = BTreeMap::new();
    for item in extras.items.keys().chain(kind.carry.keys()) {
        let is_worn = extras.equipped.values().any(|worn| worn == item);
        let count = extras.items.get(item).copied().unwrap_or(0);
        if count != kind.carry.get(item).copied().unwrap_or(is_worn.into()) {
            carry.insert(&**rules.name(*item), count);
        }
    }
    let table = |table: BTreeMap<&str, Fixed>| (!table.is_empty()).then(|| json!(table));
    let brain = unit.brain.filter(|_| unit.brain != kind.brain).map(|brain| &**rules.name(brain));
    let mut entry = json!({
        "name": plain_name(&view.name),
        "type": view.kind,
        "team": view.team,
        "at": view.at,
        "heading": view.heading,
        "stats": table(stats),
        "pools": table(pools),
        "equip": (!view.equipped.is_empty()).then(|| Vec::from_iter(view.equipped.values())),
        "carry": (!carry.is_empty()).then_some(carry),
        "style": extras.style.as_deref(),
        "brain": brain,
    });
    if let Some(keys) = entry.as_object_mut() {
        keys.retain(|_, value| !value.is_null());
    }
    entry
}
