//! Members of `ctx`, and of its source and target, that a call reads again and again.
//!
//! The world stands still during a call. So on its second reading, a member is left in the table that Luau
//! looks in first, and later readings stay inside the VM. What is left there follows from the call alone, and
//! so do its steps.

use std::cell::{Cell, RefCell};

use mlua::{Lua, Result};

use super::{Environment, Value};
use crate::sandbox::raw::RegistryRef;

/// The slot of the key, in an `__index`.
const KEY_SLOT: u32 = 2;

/// What a member is read from.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Source,
    Target,
    Context,
}

pub(super) struct Rereading {
    /// By holder: the table that is looked in first, and a bit for each sort of key that has been read.
    tables: [RegistryRef; 3],
    read: [Cell<u64>; 3],
    /// The keys that have been left in those tables.
    left: RefCell<Vec<(Holder, RegistryRef)>>,
    at: RegistryRef,
    has_place: Cell<bool>,
}

impl Rereading {
    pub fn new(lua: &Lua, tables: &[mlua::Table; 3]) -> Result<Self> {
        let [source, target, context] = tables.each_ref().map(|it| RegistryRef::new(lua, it));
        let (tables, at) = ([source?, target?, context?], RegistryRef::new(lua, "at")?);
        let (read, left, has_place) = Default::default();
        Ok(Self { tables, read, left, at, has_place })
    }
}

impl Environment<'_> {
    /// Takes out what the last call has left. A unit's brain is given `ctx.unit.at` ahead, since nearly
    /// all ask for it.
    #[inline(always)]
    pub(super) fn begin_reading(&self) -> Result<()> {
        let (own, frame) = (&self.runtime.objects.rereading, self.frame);
        own.read.iter().for_each(|bits| bits.set(0));
        if !own.left.borrow().is_empty() {
            self.take_out_members()?;
        }
        let is_brain = frame.side.is_some() && frame.program.is_none() && frame.premise.is_none();
        let thinker = frame.pinned[0].filter(|&id| is_brain && self.world[id].alive);
        let place = thinker.filter(|_| !self.runtime.copies.are_given.get());
        if own.has_place.replace(place.is_some()) || place.is_some() {
            self.store(Holder::Source, || {
                self.stack.push_ref(&own.at);
                match place {
                    Some(id) => self.shared_position(self.world[id].at).map(drop),
                    None => {
                        self.stack.push_nil();
                        Ok(())
                    }
                }
            })?;
        }
        Ok(())
    }

    /// From an `__index` that has just pushed the member `key`.
    #[inline(always)]
    pub(super) fn note_read(&self, holder: Holder, key: Value) -> Result<()> {
        let Value::String(key @ &[first, .., last]) = key else { return Ok(()) };
        let bit = 1 << ((usize::from(first) + 3 * usize::from(last) + 7 * key.len()) % 64);
        let read = &self.runtime.objects.rereading.read[holder as usize];
        if read.replace(read.get() | bit) & bit == 0 { Ok(()) } else { self.leave(holder, key) }
    }

    #[inline(never)]
    fn leave(&self, holder: Holder, key: &[u8]) -> Result<()> {
        // Each reading of a list gives a new one, which the script may change.
        let is_shared = self.stack.with_top(|value| match value {
            Value::Table(table) => table.is_frozen() || key.ends_with(b"state"),
            value => !value.is_nil(),
        });
        if !is_shared {
            return Ok(());
        }
        let value = self.stack.height();
        self.store(holder, || {
            self.stack.push_copy(KEY_SLOT);
            self.runtime.objects.rereading.left.borrow_mut().push((holder, self.stack.ref_top()));
            self.stack.push_copy(value);
            Ok(())
        })
    }

    #[inline(never)]
    fn take_out_members(&self) -> Result<()> {
        let left = &mut *self.runtime.objects.rereading.left.borrow_mut();
        while let Some((holder, key)) = left.last() {
            self.store(*holder, || {
                self.stack.push_ref(key);
                self.stack.push_nil();
                Ok(())
            })?;
            left.pop().into_iter().for_each(|(_, key)| self.stack.take_ref(key, |_| ()));
        }
        Ok(())
    }

    /// `push` pushes a key, and then its value.
    #[inline(always)]
    fn store(&self, holder: Holder, push: impl FnOnce() -> Result<()>) -> Result<()> {
        self.stack.with_ref(&self.runtime.objects.rereading.tables[holder as usize], |table| {
            let Value::Table(table) = table else { unreachable!("it is a table") };
            table.set(push)
        })
    }
}
