//! Lua tables as a match stores them, with their sizes, and changes to single entries.

use std::ops::{Add, Deref, Sub};
use std::sync::Arc;

use quarrel_rules::Name;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{ScriptValue, StateKey};

/// What an entry counts toward the limit of `state_bytes`, apart from its text. One step pays for as much.
pub const ENTRY_BYTES: u64 = 16;

/// What a position counts when it is a table of `x` and `y`.
const POSITION_BYTES: u64 = 2 * (ENTRY_BYTES + 1);

/// The memory that a key or a value takes, apart from what it points to, and that a table takes.
const SLOT_MEMORY: u64 = 24;
const TABLE_MEMORY: u64 = 64;

/// A Lua table in its one canonical form.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct ScriptTable {
    entries: Entries,
    #[serde(skip)]
    size: Size,
}

/// What a [`ScriptTable`] holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entries {
    /// The values at 1, 2, 3 and on, up to the first gap.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub list: Vec<ScriptValue>,
    /// The rest, sorted by [`ScriptValue::key_order`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<(ScriptValue, ScriptValue)>,
}

/// How large a value is, with all that is inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Roughly the memory that it points to.
    pub(super) memory: u64,
    /// What it counts toward `state_bytes`.
    pub counted: u64,
    /// How many of the engine's own positions it holds.
    points: u64,
}

impl Size {
    #[inline]
    pub fn of(value: &ScriptValue) -> Self {
        let none = Self::default();
        match value {
            ScriptValue::Text(it) => {
                Self { memory: it.len() as u64, counted: it.len() as u64, ..none }
            }
            ScriptValue::Position(..) => Self { counted: POSITION_BYTES, ..none },
            ScriptValue::Point(_) => Self { points: 1, ..none },
            ScriptValue::Table(table) => table.size + Self { memory: TABLE_MEMORY, ..none },
            _ => none,
        }
    }

    #[inline]
    fn of_item(value: &ScriptValue) -> Self {
        Self::of(value) + Self { memory: SLOT_MEMORY, counted: ENTRY_BYTES, points: 0 }
    }

    /// Nothing, if the value is nil.
    #[inline]
    pub fn of_field(key: &ScriptValue, value: &ScriptValue) -> Self {
        match value {
            ScriptValue::Nil => Self::default(),
            _ => {
                Self::of_item(value)
                    + Self::of(key)
                    + Self { memory: SLOT_MEMORY, ..Self::default() }
            }
        }
    }

    /// What it counts where every position is a table, as in a program.
    pub fn with_points(self) -> u64 {
        self.counted + self.points * POSITION_BYTES
    }
}

impl Add for Size {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            memory: self.memory + other.memory,
            counted: self.counted + other.counted,
            points: self.points + other.points,
        }
    }
}

impl Sub for Size {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            memory: self.memory - other.memory,
            counted: self.counted - other.counted,
            points: self.points - other.points,
        }
    }
}

/// A change to one entry of a large `state` table, or of a large table within one.
#[derive(Clone, Debug, PartialEq)]
pub struct StateEdit {
    pub key: StateKey,
    /// The keys that lead to the entry, its own last.
    pub path: Vec<ScriptValue>,
    /// Nil removes it.
    pub value: ScriptValue,
    /// The size of the entry before and after.
    pub old: Size,
    pub new: Size,
}

impl StateEdit {
    pub(super) fn added_bytes(&self) -> u64 {
        self.new.memory.saturating_sub(self.old.memory)
    }
}

impl Deref for ScriptTable {
    type Target = Entries;

    #[inline(always)]
    fn deref(&self) -> &Entries {
        &self.entries
    }
}

impl PartialEq for ScriptTable {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.size == other.size && self.entries == other.entries
    }
}

impl<'de> Deserialize<'de> for ScriptTable {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Entries::deserialize(from).map(|Entries { list, fields }| Self::from_sorted(list, fields))
    }
}

impl ScriptTable {
    /// `fields` may come in any order.
    pub fn new(list: Vec<ScriptValue>, mut fields: Vec<(ScriptValue, ScriptValue)>) -> Self {
        fields.sort_by(|(a, _), (b, _)| a.key_order(b));
        Self::from_sorted(list, fields)
    }

    /// `fields` must be in the order of their keys.
    pub fn from_sorted(list: Vec<ScriptValue>, fields: Vec<(ScriptValue, ScriptValue)>) -> Self {
        let of_fields = fields.iter().map(|(key, value)| Size::of_field(key, value));
        let size = list.iter().map(Size::of_item).chain(of_fields).fold(Size::default(), Add::add);
        Self { entries: Entries { list, fields }, size }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && self.fields.is_empty()
    }

    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Roughly the memory that its entries take.
    #[inline]
    pub(crate) fn bytes(&self) -> u64 {
        self.size.memory
    }

    /// The fields whose keys are words.
    pub fn named(&self) -> impl Iterator<Item = (&Name, &ScriptValue)> {
        self.fields.iter().filter_map(|(key, value)| match key {
            ScriptValue::Text(key) => Some((key, value)),
            _ => None,
        })
    }

    /// The value under a key.
    pub fn get(&self, key: &ScriptValue) -> Option<&ScriptValue> {
        match list_index(key).and_then(|index| self.list.get(index)) {
            None => Some(&self.fields[self.find_field(key).ok()?].1),
            item => item,
        }
    }

    fn find_field(&self, key: &ScriptValue) -> Result<usize, usize> {
        self.fields.binary_search_by(|(own, _)| own.key_order(key))
    }

    /// Sets the entry that some keys lead to, through tables that exist. Nil removes it.
    pub(super) fn set_within(&mut self, path: &[ScriptValue], value: ScriptValue) {
        let [key, further @ ..] = path else { return };
        if further.is_empty() {
            return self.set(key, value);
        }
        let inner = match (list_index(key).filter(|&it| it < self.list.len()), self.find_field(key))
        {
            (Some(index), _) => &mut self.entries.list[index],
            (None, Ok(place)) => &mut self.entries.fields[place].1,
            (None, Err(_)) => return,
        };
        if let ScriptValue::Table(inner) = inner {
            let before = inner.size;
            Arc::make_mut(inner).set_within(further, value);
            self.size = self.size + inner.size - before;
        }
    }

    pub(crate) fn set(&mut self, key: &ScriptValue, value: ScriptValue) {
        let is_nil = value == ScriptValue::Nil;
        match list_index(key).filter(|&index| index <= self.list.len()) {
            Some(index) if is_nil => self.end_list_at(index),
            Some(index) if index == self.list.len() => self.extend_list(value),
            Some(index) => {
                self.size = self.size + Size::of(&value) - Size::of(&self.list[index]);
                self.entries.list[index] = value;
            }
            None => {
                self.size = self.size + Size::of_field(key, &value);
                let old = match self.find_field(key) {
                    Ok(place) if is_nil => self.entries.fields.remove(place).1,
                    Ok(place) => std::mem::replace(&mut self.entries.fields[place].1, value),
                    Err(_) if is_nil => return,
                    Err(place) => return self.entries.fields.insert(place, (key.clone(), value)),
                };
                self.size = self.size - Size::of_field(key, &old);
            }
        }
    }

    /// Removes an item. Those after the gap become fields.
    fn end_list_at(&mut self, index: usize) {
        let mut later = self.entries.list.split_off(index).into_iter();
        let Some(removed) = later.next() else { return };
        self.size = self.size - Size::of_item(&removed);
        if later.len() > 0 {
            self.size.memory += SLOT_MEMORY * later.len() as u64;
            let keys = (index + 2..).map(|key| ScriptValue::Number(key as f64));
            self.entries.fields.extend(keys.zip(later));
            self.entries.fields.sort_by(|(a, _), (b, _)| a.key_order(b));
        }
    }

    /// Adds an item, and after it the fields that it has closed the gap to.
    fn extend_list(&mut self, value: ScriptValue) {
        self.size = self.size + Size::of_item(&value);
        self.entries.list.push(value);
        if self.find_field(&ScriptValue::Number((self.list.len() + 1) as f64)).is_err() {
            return;
        }
        let Entries { list, fields } = &mut self.entries;
        for (key, value) in std::mem::take(fields) {
            if list_index(&key) == Some(list.len()) {
                list.push(value);
                self.size.memory -= SLOT_MEMORY;
            } else {
                fields.push((key, value));
            }
        }
    }
}

/// Where a list that was long enough would have a key, counted from 0.
#[inline]
fn list_index(key: &ScriptValue) -> Option<usize> {
    match *key {
        ScriptValue::Number(key) if key >= 1.0 && key as u32 as f64 == key => {
            Some(key as usize - 1)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn key(number: u32) -> ScriptValue {
        if number < 8 { number.into() } else { format!("key{number}").as_str().into() }
    }

    /// The canonical form of some entries, worked out afresh.
    fn table_of(entries: &BTreeMap<u32, u32>) -> ScriptTable {
        let value = |number: u32| ScriptValue::from("v".repeat(number as usize).as_str());
        let listed = (1..8).take_while(|index| entries.contains_key(index)).count() as u32;
        let fields = entries.iter().filter(|(key, _)| !(1..=listed).contains(key));
        ScriptTable::new(
            (1..=listed).map(|index| value(entries[&index])).collect(),
            fields.map(|(&number, &it)| (key(number), value(it))).collect(),
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_table_that_is_edited_equals_one_made_whole(
            edits in prop::collection::vec((0..10u32, prop::option::of(0..4u32)), 0..40),
        ) {
            let within = |inner: ScriptTable| ScriptTable::new(vec![inner.into()], Vec::new());
            let (mut entries, mut edited) = (BTreeMap::new(), within(ScriptTable::default()));
            for (number, value) in edits {
                entries.remove(&number);
                entries.extend(value.map(|value| (number, value)));
                let text = value.map(|length| "v".repeat(length as usize));
                edited.set_within(&[key(1), key(number)], text.as_deref().into());
                prop_assert_eq!(&edited, &within(table_of(&entries)));
            }
        }
    }
}
