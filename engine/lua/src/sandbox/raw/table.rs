//! Tables on the stack. The parent module numbers the invariants that make them safe.

use std::ffi::{CStr, c_int, c_void};
use std::ops::ControlFlow;

use mlua::{Result, ffi};

use super::layout::{self, RawTable, Slot};
use super::{RegistryRef, Stack, Value};

/// A table in a slot. No method runs a metamethod, and each that succeeds leaves the stack as high
/// as it was.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    stack: Stack<'a>,
    slot: c_int,
}

/// Where a walk over a table has got to. The default is its start.
#[derive(Clone, Copy, Default)]
pub struct Cursor(usize);

// SAFETY, for each block: invariants 1 and 6. `raw` shows that the slot holds a table, which it
// goes on doing by invariant 2. Values are lent from slots above the top, and popped afterwards.
impl<'a> Table<'a> {
    /// # Safety
    /// `slot` must be positive.
    #[inline]
    pub(super) unsafe fn new(stack: Stack<'a>, slot: c_int) -> Self {
        Self { stack, slot }
    }

    /// The table itself, once it is known that the slot holds one: see invariant 4.
    #[inline(always)]
    fn raw(self) -> *mut RawTable {
        let held = unsafe { layout::slot(self.stack.state, self.slot) };
        assert!(held.kind == ffi::LUA_TTABLE, "this table belongs to another function's stack");
        unsafe { held.table() }
    }

    /// What tells it from any other table.
    #[inline]
    pub fn address(self) -> *const c_void {
        self.raw().cast_const().cast()
    }

    /// The address of its metatable, or null.
    #[inline]
    pub fn metatable(self) -> *const c_void {
        unsafe { (*self.raw()).metatable }
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        unsafe { (*self.raw()).frozen != 0 }
    }

    /// As `rawlen` gives it.
    pub fn length(self) -> usize {
        self.raw();
        unsafe { ffi::lua_objlen(self.stack.state, self.slot) }
    }

    pub fn is_empty(self) -> bool {
        self.walk(Cursor::default(), |_, _, _| ControlFlow::Break(())).is_none()
    }

    /// Lends a value that the table holds.
    #[inline(always)]
    fn lend<R>(self, value: Slot, read: impl FnOnce(Value<'_>) -> R) -> R {
        let top = self.stack.top();
        let result = read(unsafe { self.stack.push_and_read(value) });
        unsafe { self.stack.pop_to(top) };
        result
    }

    /// The value under the key on top of the stack, which it pops.
    #[inline]
    fn look_up_top(self) -> Slot {
        self.raw();
        unsafe {
            ffi::lua_rawget(self.stack.state, self.slot);
            let (top, state) = (self.stack.top(), self.stack.state);
            let value = layout::slot(state, top);
            self.stack.pop_to(top - 1);
            value
        }
    }

    #[inline]
    fn item(self, index: usize) -> Slot {
        let index = c_int::try_from(index).expect("Luau's lists are shorter than 2^31");
        unsafe { layout::item(self.raw(), index).as_ref() }.copied().unwrap_or_else(|| {
            self.stack.push_number(index.into());
            self.look_up_top()
        })
    }

    /// Lends the value at an index.
    #[inline]
    pub fn with_item<R>(self, index: usize, read: impl FnOnce(Value<'_>) -> R) -> R {
        self.lend(self.item(index), read)
    }

    /// Pushes the value at an index, and leaves it there.
    #[inline]
    pub fn push_item(self, index: usize) {
        unsafe { layout::push(self.stack.state, self.item(index)) }
    }

    /// Calls the function under a name, with what a slot holds.
    pub fn call_field(self, name: &CStr, argument_slot: u32) {
        self.raw();
        unsafe { ffi::lua_rawgetfield(self.stack.state, self.slot, name.as_ptr()) };
        self.stack.push_copy(argument_slot);
        unsafe { ffi::lua_call(self.stack.state, 1, 0) };
    }

    /// Lends the value under a name, which must be a string.
    #[inline(always)]
    pub fn with_field<R>(self, name: &RegistryRef, read: impl FnOnce(Value<'_>) -> R) -> R {
        let name = self.stack.held(name, ffi::LUA_TSTRING);
        self.lend(
            unsafe { layout::field(self.raw(), name).as_ref() }.map_or(Slot::NIL, |it| *it),
            read,
        )
    }

    /// The number under a name, or else at an index of its array if it has no such name.
    #[inline(always)]
    pub fn number(self, name: &RegistryRef, index: c_int) -> Option<f64> {
        let (table, name) = (self.raw(), self.stack.held(name, ffi::LUA_TSTRING));
        unsafe {
            let named = layout::field(table, name).as_ref().filter(|it| it.kind != ffi::LUA_TNIL);
            let value = named.or_else(|| layout::item(table, index).as_ref())?;
            (value.kind == ffi::LUA_TNUMBER).then(|| value.number())
        }
    }

    /// Lends the value under the key that a slot holds.
    #[inline]
    pub fn with_value_of<R>(self, key_slot: u32, read: impl FnOnce(Value<'_>) -> R) -> R {
        self.stack.push_copy(key_slot);
        self.lend(self.look_up_top(), read)
    }

    /// Lends each key and value from `cursor` on, in the order of memory, until `visit` breaks.
    /// `visit` is also given a cursor from which a walk would begin with that entry.
    #[inline(always)]
    pub fn walk<B>(
        self,
        mut cursor: Cursor,
        mut visit: impl FnMut(Cursor, Value<'_>, Value<'_>) -> ControlFlow<B>,
    ) -> Option<B> {
        let (stack, table, top) = (self.stack, self.raw(), self.stack.top());
        loop {
            let (key, value, next) = unsafe { layout::next(table, cursor.0) }?;
            let (key, value) = unsafe { (stack.push_and_read(key), stack.push_and_read(value)) };
            let flow = visit(cursor, key, value);
            unsafe { stack.pop_to(top) };
            if let ControlFlow::Break(result) = flow {
                return Some(result);
            }
            cursor = Cursor(next);
        }
    }

    /// Lends several values at once. `place_of` sees every key, and says where in the array its
    /// value goes, if anywhere. The other places hold nil.
    #[inline]
    pub fn with_selected<const N: usize, R>(
        self,
        mut place_of: impl FnMut(Value<'_>) -> Option<usize>,
        read: impl FnOnce([Value<'_>; N]) -> R,
    ) -> R {
        let (stack, table, first_top) = (self.stack, self.raw(), self.stack.top());
        let (mut values, mut top, mut cursor) = ([Value::Nil; N], first_top, 0);
        while let Some((key, value, next)) = unsafe { layout::next(table, cursor) } {
            let (key, value) = unsafe { (stack.push_and_read(key), stack.push_and_read(value)) };
            if let Some(place) = place_of(key) {
                (values[place], top) = (value, top + 2);
            }
            unsafe { stack.pop_to(top) };
            cursor = next;
        }
        let result = read(values);
        unsafe { stack.pop_to(first_top) };
        result
    }

    /// Stores one value. `push` must push just its key, and then the value.
    #[inline]
    pub fn set(self, push: impl FnOnce() -> Result<()>) -> Result<()> {
        self.set_entries([push], |push| push())
    }

    /// Stores a value for each of `entries`. `push` must push just its key, and then its value.
    #[inline]
    pub fn set_entries<T>(
        self,
        entries: impl IntoIterator<Item = T>,
        mut push: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (state, table, top) = (self.stack.state, self.raw(), self.stack.top());
        for entry in entries {
            push(entry)?;
            assert!(self.stack.top() == top + 2, "a key and a value must be pushed");
            unsafe {
                let (key, value) = (layout::slot(state, top + 1), layout::slot(state, top + 2));
                match layout::try_set_field(table, key, value) {
                    true => self.stack.pop_to(top),
                    false => ffi::lua_rawset(state, self.slot),
                }
            }
        }
        Ok(())
    }

    /// Stores a value for each of `items`, from index 1 on. `push` must push just that value.
    #[inline]
    pub fn set_items<T>(
        self,
        items: impl IntoIterator<Item = T>,
        mut push: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (state, table, top) = (self.stack.state, self.raw(), self.stack.top());
        for (index, item) in (1..).zip(items) {
            push(item)?;
            assert!(self.stack.top() == top + 1, "one value must be pushed");
            unsafe {
                match layout::try_set_item(table, index, layout::slot(state, top + 1)) {
                    true => self.stack.pop_to(top),
                    false => ffi::lua_rawseti_(state, self.slot, index),
                }
            }
        }
        Ok(())
    }

    /// Freezes it behind a metatable, or takes both away.
    pub fn set_guard(self, metatable: Option<&RegistryRef>) {
        let (state, _) = (self.stack.state, self.raw());
        unsafe {
            ffi::lua_setreadonly(state, self.slot, 0);
            layout::push(
                state,
                metatable.map_or(Slot::NIL, |it| self.stack.held(it, ffi::LUA_TTABLE)),
            );
            ffi::lua_setmetatable(state, self.slot);
            ffi::lua_setreadonly(state, self.slot, metatable.is_some().into());
        }
    }

    #[inline]
    pub fn freeze(self) {
        self.raw();
        unsafe { ffi::lua_setreadonly(self.stack.state, self.slot, 1) }
    }
}
