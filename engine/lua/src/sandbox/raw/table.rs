//! Tables on the stack. The parent module numbers the invariants that make them safe.

use std::ffi::{CStr, c_int, c_void};
use std::ops::ControlFlow;

use mlua::{Result, ffi};

use super::{Stack, Value};

/// A table in a slot. No method runs a metamethod, and each that succeeds leaves the stack as high
/// as it was.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    stack: Stack<'a>,
    slot: c_int,
}

/// Where a walk over a table has got to. The default is its start.
#[derive(Clone, Copy, Default)]
pub struct Cursor(c_int);

// SAFETY, for each block: invariants 1 and 6. `checked_top` shows that the slot holds a table, which
// it goes on doing by invariant 2. Values are lent from slots above that top, and popped afterwards.
impl<'a> Table<'a> {
    /// # Safety
    /// `slot` must be positive.
    #[inline]
    pub(super) unsafe fn new(stack: Stack<'a>, slot: c_int) -> Self {
        Self { stack, slot }
    }

    /// The top of the stack, once it is known that the slot holds a table: see invariant 4.
    #[inline]
    fn checked_top(self) -> c_int {
        let top = self.stack.top();
        assert!(
            self.slot <= top
                && unsafe { ffi::lua_type(self.stack.state, self.slot) } == ffi::LUA_TTABLE,
            "this table belongs to another function's stack"
        );
        top
    }

    /// What tells it from any other table.
    #[inline]
    pub fn address(self) -> *const c_void {
        // This and the next take a slot of any type.
        unsafe { ffi::lua_topointer(self.stack.state, self.slot) }
    }

    /// The address of its metatable, or null.
    #[inline]
    pub fn metatable(self) -> *const c_void {
        unsafe { ffi::lua_getmetatablepointer(self.stack.state, self.slot) }
    }

    /// As `rawlen` gives it.
    pub fn length(self) -> usize {
        self.checked_top();
        unsafe { ffi::lua_objlen(self.stack.state, self.slot) }
    }

    pub fn is_empty(self) -> bool {
        self.walk(Cursor::default(), |_, _, _| ControlFlow::Break(())).is_none()
    }

    /// Lends the value that `push` pushes, and whose type it returns.
    #[inline]
    fn lend<R>(self, push: impl FnOnce() -> c_int, read: impl FnOnce(Value<'_>) -> R) -> R {
        let top = self.checked_top();
        let result = read(unsafe { self.stack.read_as(top + 1, push()) });
        unsafe { self.stack.pop_to(top) };
        result
    }

    /// Lends the value at an index.
    #[inline]
    pub fn with_item<R>(self, index: usize, read: impl FnOnce(Value<'_>) -> R) -> R {
        let index = c_int::try_from(index).expect("Luau's lists are shorter than 2^31");
        self.lend(|| unsafe { ffi::lua_rawgeti_(self.stack.state, self.slot, index) }, read)
    }

    /// Lends the value under a name.
    #[inline]
    pub fn with_field<R>(self, name: &CStr, read: impl FnOnce(Value<'_>) -> R) -> R {
        let state = self.stack.state;
        self.lend(|| unsafe { ffi::lua_rawgetfield(state, self.slot, name.as_ptr()) }, read)
    }

    /// Lends the value under the key that a slot holds.
    #[inline]
    pub fn with_value_of<R>(self, key_slot: u32, read: impl FnOnce(Value<'_>) -> R) -> R {
        let push = || {
            self.stack.push_copy(key_slot);
            unsafe { ffi::lua_rawget(self.stack.state, self.slot) }
        };
        self.lend(push, read)
    }

    /// Lends each key and value from `cursor` on, in the order of memory, until `visit` breaks.
    /// `visit` is also given a cursor from which a walk would begin with that entry.
    #[inline(always)]
    pub fn walk<B>(
        self,
        mut cursor: Cursor,
        mut visit: impl FnMut(Cursor, Value<'_>, Value<'_>) -> ControlFlow<B>,
    ) -> Option<B> {
        let (stack, top) = (self.stack, self.checked_top());
        loop {
            let next = unsafe { ffi::lua_rawiter(stack.state, self.slot, cursor.0) };
            if next < 0 {
                return None;
            }
            let (key, value) = unsafe { (stack.read(top + 1), stack.read(top + 2)) };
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
        let (stack, first_top) = (self.stack, self.checked_top());
        let (mut values, mut top, mut cursor) = ([Value::Nil; N], first_top, 0);
        loop {
            cursor = unsafe { ffi::lua_rawiter(stack.state, self.slot, cursor) };
            if cursor < 0 {
                break;
            }
            if let Some(place) = place_of(unsafe { stack.read(top + 1) }) {
                top += 2;
                values[place] = unsafe { stack.read(top) };
            }
            unsafe { stack.pop_to(top) };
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
        let top = self.checked_top();
        for entry in entries {
            push(entry)?;
            assert!(self.stack.top() == top + 2, "a key and a value must be pushed");
            unsafe { ffi::lua_rawset(self.stack.state, self.slot) };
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
        let top = self.checked_top();
        for (index, item) in (1..).zip(items) {
            push(item)?;
            assert!(self.stack.top() == top + 1, "one value must be pushed");
            unsafe { ffi::lua_rawseti_(self.stack.state, self.slot, index) };
        }
        Ok(())
    }

    #[inline]
    pub fn freeze(self) {
        self.checked_top();
        unsafe { ffi::lua_setreadonly(self.stack.state, self.slot, 1) }
    }
}
