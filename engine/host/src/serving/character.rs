//! The part of a unit that outlasts a match.

use std::collections::BTreeMap;

use quarrel_rules::{Ability, Definition, Fixed, Id, Item, Kept, Stat};
use quarrel_sim::world::successor;
use quarrel_sim::{Action, UnitId, World};
use serde::{Deserialize, Serialize};

use super::describe::selector;
use crate::order::unit_named;
use crate::{Content, Error, Match};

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
    pub fn game(content: &Content) -> Option<String> {
        let rules = content.rules();
        let keeps = !rules.game.saves.is_empty() || rules.definitions.stats.iter().any(|s| s.saved);
        content.loaded().game_pack().filter(|_| keeps).map(ToString::to_string)
    }

    /// A unit as it is now, with whatever of `before` the present rules have no place for.
    pub fn of(game: &Match, unit: &str, before: Option<&Self>) -> Result<Self, Error> {
        let (world, content) = (&game.world, &game.content);
        let (rules, id) = (world.rules(), unit_named(world, unit)?);
        let (detail, mut now) = (world[id].detail(), before.cloned().unwrap_or_default());
        now.stats.retain(|name, _| find::<Stat>(content, name).is_none_or(|it| !rules[it].saved));
        let saved = saved_stats(content);
        now.stats.extend(saved.map(|stat| (full(content, stat), world.base_stat(id, stat))));
        if rules.game.saves.contains(&Kept::Items) {
            now.items.retain(|name, _| usable(content, name).is_none());
            now.items.extend(detail.items.iter().map(|(&it, &count)| (full(content, it), count)));
            now.equipped.retain(|_, name| usable(content, name).is_none());
            let worn = detail.equipped.iter();
            now.equipped.extend(worn.map(|(slot, &it)| (slot.to_string(), full(content, it))));
        }
        if rules.game.saves.contains(&Kept::Style) {
            now.style = detail.style.as_ref().map(ToString::to_string);
        }
        if rules.game.saves.contains(&Kept::Selection) {
            let absent = now.selected.take().filter(|it| find::<Ability>(content, it).is_none());
            now.selected = detail.selection.as_ref().map(|it| full(content, it.ability)).or(absent);
        }
        Ok(now)
    }

    /// What turns a unit into it.
    pub(super) fn actions(&self, content: &Content, world: &World, id: UnitId) -> Vec<Action> {
        let (rules, unit, mut actions) = (world.rules(), &world[id], Vec::new());
        let stats: BTreeMap<_, _> =
            self.stats.iter().filter_map(|(name, &n)| Some((find(content, name)?, n))).collect();
        for stat in saved_stats(content) {
            let usual = rules[unit.kind].stats.get(&stat).unwrap_or(&rules[stat].default);
            let value = *stats.get(&stat).unwrap_or(usual);
            let change = value - world.base_stat(id, stat);
            if change != Fixed::ZERO {
                actions.push(Action::SetStat { stat, set: Some(value), add: Fixed::ZERO });
            }
            if change > Fixed::ZERO && rules[stat].pool {
                actions.push(Action::Pool { stat, change });
            }
        }
        if rules.game.saves.contains(&Kept::Items) {
            let mut changes: BTreeMap<_, i64> =
                unit.detail().items.iter().map(|(&item, &n)| (item, -i64::from(n))).collect();
            for (name, &count) in &self.items {
                if let Some(item) = usable(content, name) {
                    *changes.entry(item).or_default() += i64::from(count);
                }
            }
            let worn: Vec<_> =
                self.equipped.values().filter_map(|it| usable(content, it)).collect();
            let stale = unit.detail().equipped.values().filter(|item| !worn.contains(item));
            actions.extend(stale.map(|&item| Action::Unequip { item }));
            actions
                .extend(changes.into_iter().map(|(item, change)| Action::Items { item, change }));
            actions.extend(worn.into_iter().map(|item| Action::Equip { item }));
        }
        if rules.game.saves.contains(&Kept::Style) {
            actions.push(Action::Style { style: self.style.as_deref().map(Into::into) });
        }
        if rules.game.saves.contains(&Kept::Selection) {
            let ability = self.selected.as_ref().and_then(|name| find(content, name));
            let by = ability.and_then(|ability| selector(world, id, ability));
            let needs_slots = by.map(|by| by.needs_slots.to_vec()).unwrap_or_default();
            actions.push(Action::Select { ability, needs_slots });
        }
        actions
    }
}

fn saved_stats(content: &Content) -> impl Iterator<Item = Id<Stat>> {
    let rules = content.rules();
    (0..rules.definitions.stats.len()).map(Id::new).filter(|&stat: &Id<Stat>| rules[stat].saved)
}

fn full<T: Definition>(content: &Content, id: Id<T>) -> String {
    content.rules().names.label(id).full.to_string()
}

/// The definition that a stored name stands for now, after `[renamed]`.
fn find<T: Definition>(content: &Content, name: &str) -> Option<Id<T>> {
    let name = successor(content.rules(), content.renames(), T::KIND, &name.into())?;
    content.rules().names.resolve(&name, None).ok()
}

/// A disabled item cannot be given, so it waits in the save like one whose pack is absent.
fn usable(content: &Content, name: &str) -> Option<Id<Item>> {
    find::<Item>(content, name).filter(|&item| !content.rules()[item].grants.about.disabled)
}
