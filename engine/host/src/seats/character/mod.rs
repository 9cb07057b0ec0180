//! The part of a unit that outlasts a match.
//!
//! A [`SavedCharacter`] is never rebuilt from its unit, which can hold only what today's content
//! has a place for. A [`Tracker`] watches the unit, and writes into it just what play changes.

mod names;
mod saved;
mod start;
mod tracker;

use std::collections::BTreeMap;

use quarrel_rules::{Definition, Fixed, Id, Item, SavedPart, Stat};
use quarrel_sim::world::successor;
use quarrel_sim::{Action, UnitId, World};
use serde::{Deserialize, Serialize};

pub use self::names::{FormerNames, Rename};
pub use self::saved::SavedCharacter;
pub use self::tracker::Tracker;
use super::inspect::selector;
use crate::Content;

/// What its pack keeps of a unit. Definitions go by their full names. This is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Character {
    stats: BTreeMap<String, Fixed>,
    items: BTreeMap<String, u32>,
    equipped: BTreeMap<String, String>,
    style: Option<String>,
    selected: Option<String>,
}

impl Character {
    /// The pack that defines the rules, if those keep anything of a unit.
    pub fn owning_pack(content: &Content) -> Option<String> {
        let keeps = !content.rules().game.saves.is_empty() || saved_stats(content).next().is_some();
        content.loaded().game_pack().filter(|_| keeps).map(ToString::to_string)
    }

    /// The actions that make a unit this character.
    pub(super) fn actions(&self, content: &Content, world: &World, id: UnitId) -> Vec<Action> {
        let (saves, extras) = (&world.rules.game.saves, world[id].extras());
        let mut actions = self.stat_actions(content, world, id);
        if saves.contains(&SavedPart::Items) {
            let worn: Vec<_> = self.equipped.values().filter_map(|it| find(content, it)).collect();
            let stale = extras.equipped.values().filter(|item| !worn.contains(item));
            actions.extend(stale.map(|&item| Action::Unequip { item }));
            actions.extend(self.item_actions(content, world, id));
            let missing =
                worn.iter().filter(|item| !extras.equipped.values().any(|it| it == *item));
            actions.extend(missing.map(|&item| Action::Equip { item }));
        }
        // A change of gear may take the style and the selection with it.
        let is_as_it_was = actions.is_empty();
        let has_style = is_as_it_was && extras.style.as_deref() == self.style.as_deref();
        if saves.contains(&SavedPart::Style) && !has_style {
            actions.push(Action::Style { style: self.style.as_deref().map(Into::into) });
        }
        let ability = self.selected.as_ref().and_then(|name| find(content, name));
        let has_selection =
            is_as_it_was && extras.selection.as_ref().map(|it| it.ability) == ability;
        if saves.contains(&SavedPart::Selection) && !has_selection {
            let by = ability.and_then(|ability| selector(world, id, ability));
            let needs_slots = by.map(|by| by.needs_slots.to_vec()).unwrap_or_default();
            actions.push(Action::Select { ability, needs_slots });
        }
        actions
    }

    /// The actions that give a unit just its counts of items and its stats.
    pub(super) fn amounts(&self, content: &Content, world: &World, id: UnitId) -> Vec<Action> {
        let mut actions = Vec::new();
        if world.rules.game.saves.contains(&SavedPart::Items) {
            actions = self.item_actions(content, world, id);
        }
        actions.extend(self.stat_actions(content, world, id));
        actions
    }

    fn stat_actions(&self, content: &Content, world: &World, id: UnitId) -> Vec<Action> {
        let (rules, unit, mut actions) = (&world.rules, &world[id], Vec::new());
        let stats: BTreeMap<_, _> =
            self.stats.iter().filter_map(|(name, &n)| Some((find(content, name)?, n))).collect();
        for stat in saved_stats(content) {
            let value = stats.get(&stat).copied().unwrap_or(start::of_type(rules, unit.kind, stat));
            let change = value - unit.base(rules, stat);
            if change != Fixed::ZERO {
                actions.push(Action::SetStat { stat, set: Some(value), add: Fixed::ZERO });
            }
            if change > Fixed::ZERO && rules[stat].pool {
                actions.push(Action::Pool { stat, change });
            }
        }
        actions
    }

    fn item_actions(&self, content: &Content, world: &World, id: UnitId) -> Vec<Action> {
        let mut changes: BTreeMap<Id<Item>, i64> =
            world[id].extras().items.iter().map(|(&item, &n)| (item, -i64::from(n))).collect();
        for (name, &count) in &self.items {
            if let Some(item) = find(content, name) {
                *changes.entry(item).or_default() += i64::from(count);
            }
        }
        changes.retain(|_, change| *change != 0);
        changes.into_iter().map(|(item, change)| Action::Items { item, change }).collect()
    }
}

fn saved_stats(content: &Content) -> impl Iterator<Item = Id<Stat>> {
    let rules = content.rules();
    (0..rules.definitions.stats.len()).map(Id::new).filter(|&stat: &Id<Stat>| rules[stat].saved)
}

fn full_name<T: Definition>(content: &Content, id: Id<T>) -> String {
    content.rules().names.label(id).full.to_string()
}

/// The definition that a stored name stands for now, after `[renamed]`.
fn find<T: Definition>(content: &Content, name: &str) -> Option<Id<T>> {
    let name = successor(content.rules(), content.renames(), T::KIND, &name.into())?;
    content.rules().names.resolve(&name, None).ok()
}
