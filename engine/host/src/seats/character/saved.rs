//! A character as a server stores it, and the edits that play makes to it.

use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Ability, Definition, Fixed, Id, Item, Stat};
use serde::{Deserialize, Serialize};

use super::{Character, FormerNames, full_name};
use crate::Content;

/// It keeps whatever today's content has no place for. This is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedCharacter {
    #[serde(flatten)]
    pub(super) own: Character,
    /// The stats that began under a patch of their start. They are stored without it, and played
    /// with it for as long as it is loaded.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) patched: BTreeSet<String>,
    /// What the rules did not keep when it was made, and play has not changed since.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) unkept: BTreeSet<Part>,
    /// It is just as it was made.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) unplayed: bool,
    /// It was made before a first tick, and has yet to see one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) unentered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    Items,
    Style,
    Selection,
}

/// Goes between stored names and the definitions of some content.
#[derive(Clone, Copy)]
pub(super) struct Glossary<'a> {
    pub content: &'a Content,
    pub former: &'a FormerNames,
}

impl Glossary<'_> {
    pub fn find<T: Definition>(self, name: &str) -> Option<Id<T>> {
        self.former.find(self.content, name)
    }

    /// The keys that stand for a definition, with its present name first.
    fn keys<T: Definition, V>(self, map: &BTreeMap<String, V>, id: Id<T>) -> Vec<String> {
        let present = full_name(self.content, id);
        let mut keys = Vec::from_iter(map.keys().filter(|it| self.find(it) == Some(id)).cloned());
        keys.sort_by_key(|key| *key != present);
        keys
    }
}

impl SavedCharacter {
    /// Whether play or an admin has changed it since it was made.
    pub fn has_progress(&self) -> bool {
        !self.unplayed
    }

    /// Its own value of a stat, and whether that is played with the patches of its start.
    pub(super) fn stat(&self, names: Glossary<'_>, stat: Id<Stat>) -> Option<(Fixed, bool)> {
        let key = names.keys(&self.own.stats, stat).into_iter().next()?;
        Some((self.own.stats[&key], self.patched.contains(&key)))
    }

    pub(super) fn set_stat(
        &mut self,
        names: Glossary<'_>,
        stat: Id<Stat>,
        value: Fixed,
        is_patched: bool,
    ) {
        if let Some(key) = names.keys(&self.own.stats, stat).first() {
            self.own.stats.remove(key);
            self.patched.remove(key);
        }
        let name = full_name(names.content, stat);
        self.patched.extend(is_patched.then(|| name.clone()));
        self.own.stats.insert(name, value);
    }

    pub(super) fn add_items(&mut self, names: Glossary<'_>, item: Id<Item>, change: i64) {
        let (items, present) = (&mut self.own.items, full_name(names.content, item));
        let mut keys = names.keys(items, item);
        // Items that were merged into one stay apart, in case that is rolled back.
        if keys.len() <= 1 {
            let count = keys.pop().and_then(|key| items.remove(&key));
            items.insert(present.clone(), count.unwrap_or(0));
            keys.push(present);
        }
        let mut left = change;
        for key in &keys {
            let count = items.entry(key.clone()).or_default();
            let after = (i64::from(*count) + left).clamp(0, u32::MAX.into());
            left -= after - i64::from(*count);
            *count = after as u32;
        }
        items.retain(|_, count| *count > 0);
        if !keys.iter().any(|key| items.contains_key(key)) {
            self.take_off(names, item);
        }
    }

    pub(super) fn take_off(&mut self, names: Glossary<'_>, item: Id<Item>) {
        self.own.equipped.retain(|_, name| names.find(name) != Some(item));
    }

    pub(super) fn put_on(&mut self, names: Glossary<'_>, slot: &str, item: Id<Item>) {
        self.take_off(names, item);
        self.own.equipped.insert(slot.into(), full_name(names.content, item));
    }

    /// All but its stats, as far as the content knows it, by the content's names. A part that it
    /// has never kept is as `unit` has it.
    pub(super) fn gear(&self, names: Glossary<'_>, unit: &Character) -> Character {
        let source = |part| if self.unkept.contains(&part) { unit } else { &self.own };
        let item = |name: &str| Some(full_name(names.content, names.find::<Item>(name)?));
        let mut gear = Character::default();
        for (name, &count) in &source(Part::Items).items {
            if let Some(name) = item(name) {
                let total = gear.items.entry(name).or_default();
                *total = total.saturating_add(count);
            }
        }
        let worn = source(Part::Items).equipped.iter();
        gear.equipped.extend(worn.filter_map(|(slot, name)| Some((slot.clone(), item(name)?))));
        gear.style.clone_from(&source(Part::Style).style);
        let selected = source(Part::Selection).selected.as_ref();
        let ability = selected.and_then(|name| names.find::<Ability>(name));
        gear.selected = ability.map(|ability| full_name(names.content, ability));
        gear
    }
}
