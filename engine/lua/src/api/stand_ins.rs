//! Large state tables, which cost a call only what it touches.
//!
//! A script gets an empty, frozen table that stands in for the stored one. Its metatable reads single
//! entries, and notes those that are written. Whatever needs the whole table fills it first, and it is
//! an ordinary one from then on. Nothing here outlives a call.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Lua, Result};
use quarrel_sim::{ScriptTable, ScriptValue};

use super::env::current;
use super::{Environment, Pushed, Table, Value};
use crate::sandbox::STAND_IN;
use crate::sandbox::raw::{RegistryRef, native};

/// A smaller table, counted as for `state_bytes`, is as quick to copy.
const LEAST_BYTES: u64 = 2048;

/// Each new or removed key may move all the others when it is stored, so after this many writes it
/// is cheaper to store the whole table.
const MOST_WRITES: usize = 256;

/// The slots in which a metamethod finds its key and its value.
const KEY_SLOT: u32 = 2;
const VALUE_SLOT: u32 = 3;

pub(super) struct StandIn {
    pub stored: Arc<ScriptTable>,
    /// How many tables the stored one lies within.
    pub depth: usize,
    /// What has been written, and the tables that have been handed out.
    pub touched: BTreeMap<Key, RegistryRef>,
    reads: usize,
    writes: usize,
    /// Keeps any other table from getting its address.
    table: RegistryRef,
}

#[derive(Clone, PartialEq)]
pub(super) struct Key(pub ScriptValue);

impl Eq for Key {}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key_order(&other.0)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl StandIn {
    pub fn into_references(self) -> impl Iterator<Item = RegistryRef> {
        self.touched.into_values().chain([self.table])
    }
}

/// The metatable that they share, and its address.
pub(super) fn metatable(lua: &Lua) -> Result<(RegistryRef, usize)> {
    fn table(value: Value<'_>) -> Table<'_> {
        let Value::Table(table) = value else { unreachable!("no script can reach this metatable") };
        table
    }
    let metatable: mlua::Table = lua.named_registry_value(STAND_IN)?;
    let index = native(lua, c"__index", 0, |stack, _, [own, key]| {
        current(stack, |env| env.read_through(table(own), key)).map(|Pushed| 1)
    });
    metatable.raw_set("__index", index?)?;
    let new_index = native(lua, c"__newindex", 0, |stack, _, [own, key]| {
        current(stack, |env| env.write_through(table(own), key)).map(|()| 0)
    });
    metatable.raw_set("__newindex", new_index?)?;
    let length = native(lua, c"__len", 0, |stack, _, [own]| {
        stack.push_number(current(stack, |env| env.length_through(table(own))) as f64);
        Ok(1)
    });
    metatable.raw_set("__len", length?)?;
    let fill = native(lua, c"fill", 0, |stack, _, [own]| {
        current(stack, |env| env.fill(table(own))).map(|()| 0)
    });
    metatable.raw_set("fill", fill?)?;
    Ok((RegistryRef::new(lua, &metatable)?, metatable.to_pointer().addr()))
}

impl Environment<'_> {
    /// Pushes a stored table that a script may change, which lies within so many others.
    pub(super) fn open_table(&self, stored: &Arc<ScriptTable>, depth: usize) -> Result<Pushed> {
        if stored.size().counted < LEAST_BYTES {
            return self.build_table(stored, false);
        }
        self.charge(1)?;
        let address = self.stack.push_table(0, 0, |table| {
            table.set_guard(Some(&self.runtime.stand_in.0));
            table.address().addr()
        });
        let (stored, touched, table) = (stored.clone(), BTreeMap::new(), self.stack.ref_top());
        let stand_in = StandIn { stored, depth, touched, reads: 0, writes: 0, table };
        self.work(|work| work.stand_ins.insert(address, stand_in));
        Ok(Pushed)
    }

    fn open_value(&self, stored: &ScriptValue, depth: usize) -> Result<Pushed> {
        match stored {
            ScriptValue::Table(table) => self.open_table(table, depth),
            other => self.thaw(other),
        }
    }

    #[inline]
    pub(super) fn is_stand_in(&self, table: Table) -> bool {
        table.metatable().addr() == self.runtime.stand_in.1
    }

    /// `change` must not come back to the call's work.
    pub(super) fn with_stand_in<R>(
        &self,
        table: Table,
        change: impl FnOnce(&mut StandIn) -> R,
    ) -> R {
        let address = table.address().addr();
        self.work(|work| change(work.stand_ins.get_mut(&address).expect("none outlives its call")))
    }

    /// Makes a table an ordinary one, if it is a stand-in.
    #[inline]
    pub(super) fn fill(&self, table: Table) -> Result<()> {
        if self.is_stand_in(table) { self.fill_stand_in(table) } else { Ok(()) }
    }

    /// It fails only by passing a limit, which ends the call.
    #[cold]
    fn fill_stand_in(&self, table: Table) -> Result<()> {
        let (stored, depth) = self.with_stand_in(table, |it| (it.stored.clone(), it.depth));
        self.charge(stored.list.len() + stored.fields.len())?;
        let push = |key: &ScriptValue, value: &ScriptValue| {
            if !self.push_touched(table, &Key(key.clone())) {
                self.open_value(value, depth + 1)?;
            }
            Ok(())
        };
        table.set_guard(None);
        table.set_items((1..).zip(&stored.list), |(at, item): (u32, _)| push(&at.into(), item))?;
        table.set_entries(&stored.fields, |(key, value)| {
            self.key(key).and_then(|Pushed| push(key, value))
        })?;
        let added = self.with_stand_in(table, |it| {
            Vec::from_iter(it.touched.keys().filter(|key| stored.get(&key.0).is_none()).cloned())
        });
        table.set_entries(&added, |key| {
            self.key(&key.0).map(|Pushed| _ = self.push_touched(table, key))
        })
    }

    /// Pushes the value under a key if that has been touched, and returns whether it has.
    pub(super) fn push_touched(&self, table: Table, key: &Key) -> bool {
        self.with_stand_in(table, |it| {
            it.touched.get(key).map(|it| self.stack.push_ref(it)).is_some()
        })
    }

    fn read_through(&self, table: Table, key: Value) -> Result<Pushed> {
        let key = Key(self.to_key(key).unwrap_or_default());
        let (stored, depth, is_worn) = self.with_stand_in(table, |it| {
            it.reads += 1;
            let stored = it.stored.get(&key.0).filter(|_| key.0 != ScriptValue::Nil).cloned();
            (
                stored.unwrap_or_default(),
                it.depth,
                it.reads > 16 + it.stored.list.len() + it.stored.fields.len(),
            )
        });
        if key.0 == ScriptValue::Nil || !self.push_touched(table, &key) {
            self.open_value(&stored, depth + 1)?;
            if matches!(
                stored,
                ScriptValue::Table(_) | ScriptValue::Position(..) | ScriptValue::Point(_)
            ) {
                let made = self.stack.ref_top();
                self.with_stand_in(table, |it| it.touched.insert(key, made));
            }
        }
        // By now, a real table would have been quicker.
        if is_worn {
            self.fill(table)?;
        }
        Ok(Pushed)
    }

    fn write_through(&self, table: Table, key: Value) -> Result<()> {
        let has_room = self.with_stand_in(table, |it| it.writes < MOST_WRITES);
        let Some(key) = self.to_key(key).filter(|_| has_room) else {
            self.fill(table)?;
            return table.set(|| {
                self.stack.push_copy(KEY_SLOT);
                self.stack.push_copy(VALUE_SLOT);
                Ok(())
            });
        };
        self.stack.push_copy(VALUE_SLOT);
        let value = self.stack.ref_top();
        let old = self.with_stand_in(table, |it| {
            it.writes += 1;
            it.touched.insert(Key(key), value)
        });
        old.into_iter().for_each(|old| self.stack.take_ref(old, |_| ()));
        Ok(())
    }

    /// An index that has a value, or 0, and after which there is none.
    fn length_through(&self, table: Table) -> usize {
        self.with_stand_in(table, |it| {
            let has = |index: usize| {
                let key = Key(ScriptValue::Number(index as f64));
                match it.touched.get(&key) {
                    Some(value) => self.stack.with_ref(value, |value| !value.is_nil()),
                    None => it.stored.get(&key.0).is_some(),
                }
            };
            let listed = (1..=it.stored.list.len()).rev().find(|&index| has(index)).unwrap_or(0);
            let length = listed + (listed + 1..).take_while(|&index| has(index)).count();
            self.runtime
                .sandbox
                .budget()
                .charge((length.abs_diff(it.stored.list.len()) / 16) as u64)
                .ok();
            length
        })
    }
}
