//! The stack of a running VM. The parent module numbers the invariants that make it safe.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::{ptr, slice};

use mlua::{Error, ffi};

use super::object::OBJECT_TAG;
use super::{RegistryRef, Table};
use crate::sandbox::error::Cause;

/// The slots of the function that is running, counted from 1. Its arguments come first.
#[derive(Clone, Copy)]
pub struct Stack<'a> {
    pub(super) state: *mut ffi::lua_State,
    protected_call: PhantomData<&'a ()>,
}

/// What a slot holds. Reading one never runs a metamethod.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    String(&'a [u8]),
    Table(Table<'a>),
    Function,
    /// One that [`Stack::push_object`] made, and the number in it.
    Object(u64),
    Other,
}

impl Value<'_> {
    #[inline]
    pub fn is_nil(self) -> bool {
        matches!(self, Self::Nil)
    }

    /// An index that Rust has stored as a number, such as the datum of a native function.
    #[inline]
    pub fn as_index(self) -> usize {
        let Self::Number(number) = self else { panic!("an index is a number") };
        number as u32 as usize
    }
}

/// For the other files of this module.
// SAFETY, for each block: invariant 1, and what the caller promises.
impl<'a> Stack<'a> {
    /// # Safety
    /// For all of `'a`, this thread must hold the VM's lock and be in a protected call in `state`.
    #[inline]
    pub(super) unsafe fn new(state: *mut ffi::lua_State) -> Self {
        Self { state, protected_call: PhantomData }
    }

    /// The number of the highest slot that is filled.
    #[inline]
    pub(super) fn top(self) -> c_int {
        unsafe { ffi::lua_gettop(self.state) }
    }

    /// # Safety
    /// `top` must not be below what [`Stack::top`] was when the calling method began.
    #[inline]
    pub(super) unsafe fn pop_to(self, top: c_int) {
        unsafe { ffi::lua_settop(self.state, top) }
    }

    /// # Safety
    /// `slot` must be positive, and must not be popped while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn read(self, slot: c_int) -> Value<'a> {
        unsafe { self.read_as(slot, ffi::lua_type(self.state, slot)) }
    }

    /// # Safety
    /// As for [`Stack::read`], and `kind` must be the type of the value in `slot`.
    #[inline(always)]
    pub(super) unsafe fn read_as(self, slot: c_int, kind: c_int) -> Value<'a> {
        unsafe {
            match kind {
                ffi::LUA_TNIL | ffi::LUA_TNONE => Value::Nil,
                ffi::LUA_TBOOLEAN => Value::Boolean(ffi::lua_toboolean(self.state, slot) != 0),
                ffi::LUA_TNUMBER => Value::Number(ffi::lua_tonumber(self.state, slot)),
                ffi::LUA_TSTRING => self.text_at(slot).map_or(Value::Other, Value::String),
                ffi::LUA_TTABLE => Value::Table(Table::new(self, slot)),
                ffi::LUA_TFUNCTION => Value::Function,
                _ => self.object_at(slot).map_or(Value::Other, Value::Object),
            }
        }
    }

    /// # Safety
    /// As for [`Stack::read`].
    #[inline]
    pub(super) unsafe fn text_at(self, slot: c_int) -> Option<&'a [u8]> {
        let mut length = 0;
        // Unlike `lua_tolstring`, this leaves a number as it is.
        let start =
            unsafe { ffi::lua_tolstringatom(self.state, slot, &mut length, ptr::null_mut()) };
        if start.is_null() {
            return None;
        }
        Some(unsafe { slice::from_raw_parts(start.cast(), length) })
    }

    /// # Safety
    /// `slot` must be positive.
    #[inline]
    pub(super) unsafe fn object_at(self, slot: c_int) -> Option<u64> {
        let data = unsafe { ffi::lua_touserdatatagged(self.state, slot, OBJECT_TAG) };
        if data.is_null() {
            return None;
        }
        Some(unsafe { data.cast::<u64>().read_unaligned() })
    }

    #[cold]
    pub(super) fn raise(self, error: Error) -> ! {
        self.push_text(&Cause::of(&error).message);
        drop(error);
        unsafe { ffi::lua_error(self.state) }
    }
}

// SAFETY, for each block: invariants 1 and 6. A negative index names a value that the same block
// has pushed, or whose presence has just been asserted. Lent values follow invariants 2 and 3.
impl Stack<'_> {
    /// How many slots are filled.
    #[inline]
    pub fn height(self) -> u32 {
        self.top() as u32
    }

    /// Lends the top value, which stays where it is.
    #[inline]
    pub fn with_top<R>(self, read: impl FnOnce(Value<'_>) -> R) -> R {
        let top = self.top();
        assert!(top > 0, "the stack is empty");
        read(unsafe { self.read(top) })
    }

    /// An argument that must be a number. It fails as Luau's own functions do.
    #[inline]
    pub fn number<const SLOT: c_int>(self) -> f64 {
        const { assert!(1 <= SLOT && SLOT <= ffi::LUA_MINSTACK) };
        unsafe { ffi::luaL_checknumber(self.state, SLOT) }
    }

    /// Like [`Stack::number`], for an argument that may be nil or missing.
    #[inline]
    pub fn optional_number<const SLOT: c_int>(self) -> Option<f64> {
        const { assert!(1 <= SLOT && SLOT <= ffi::LUA_MINSTACK) };
        let is_given = unsafe { ffi::lua_type(self.state, SLOT) } > ffi::LUA_TNIL;
        is_given.then(|| self.number::<SLOT>())
    }

    #[inline]
    pub fn push_nil(self) {
        unsafe { ffi::lua_pushnil(self.state) }
    }

    #[inline]
    pub fn push_boolean(self, flag: bool) {
        unsafe { ffi::lua_pushboolean(self.state, flag.into()) }
    }

    #[inline]
    pub fn push_number(self, number: f64) {
        unsafe { ffi::lua_pushnumber(self.state, number) }
    }

    #[inline]
    pub fn push_text(self, text: &str) {
        unsafe { ffi::lua_pushlstring_(self.state, text.as_ptr().cast(), text.len()) }
    }

    /// Pushes what a slot holds, which must be filled.
    #[inline]
    pub fn push_copy(self, slot: u32) {
        assert!((1..=self.height()).contains(&slot), "that slot is not filled");
        unsafe { ffi::lua_pushvalue(self.state, slot as c_int) }
    }

    /// Pushes a new table with room for this many items and fields, and lends it to be filled.
    #[inline]
    pub fn push_table<R>(
        self,
        items: usize,
        fields: usize,
        fill: impl FnOnce(Table<'_>) -> R,
    ) -> R {
        let room = |count| c_int::try_from(count).unwrap_or(0);
        unsafe { ffi::lua_createtable(self.state, room(items), room(fields)) };
        fill(unsafe { Table::new(self, self.top()) })
    }

    /// Pushes a copy of a table, with numbers under some keys. That is quicker than a new table, if
    /// the original has those keys.
    #[inline]
    pub fn push_clone<const N: usize>(
        self,
        original: &RegistryRef,
        fields: [(&CStr, f64); N],
        frozen: bool,
    ) {
        assert!(self.push_typed(original) == ffi::LUA_TTABLE, "only a table can be cloned");
        unsafe {
            ffi::lua_clonetable(self.state, -1);
            ffi::lua_remove(self.state, -2);
            for (name, number) in fields {
                ffi::lua_pushnumber(self.state, number);
                ffi::lua_rawsetfield(self.state, -2, name.as_ptr());
            }
            if frozen {
                ffi::lua_setreadonly(self.state, -1, 1);
            }
        }
    }

    /// Pushes a new object that holds a number.
    pub fn push_object(self, number: u64, metatable: &RegistryRef) {
        unsafe {
            let data = ffi::lua_newuserdatatagged(self.state, size_of::<u64>(), OBJECT_TAG);
            data.cast::<u64>().write_unaligned(number);
            assert!(self.push_typed(metatable) == ffi::LUA_TTABLE, "a metatable must be a table");
            ffi::lua_setmetatable(self.state, -2);
        }
    }

    /// Pushes the value of a reference.
    #[inline]
    pub fn push_ref(self, reference: &RegistryRef) {
        self.push_typed(reference);
    }

    /// Like [`Stack::push_ref`], and returns Luau's number for the value's type.
    #[inline]
    fn push_typed(self, reference: &RegistryRef) -> c_int {
        let state = self.state;
        unsafe { ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, reference.index_in(state)) }
    }

    /// A new reference to the top value, which stays where it is.
    #[inline]
    pub fn ref_top(self) -> RegistryRef {
        assert!(self.top() > 0, "the stack is empty");
        unsafe { RegistryRef::of_top(self.state) }
    }

    /// Lends the value of a reference. Whatever `read` pushes is popped afterwards.
    #[inline]
    pub fn with_ref<R>(self, reference: &RegistryRef, read: impl FnOnce(Value<'_>) -> R) -> R {
        let top = self.top();
        let result = read(unsafe { self.read_as(top + 1, self.push_typed(reference)) });
        unsafe { self.pop_to(top) };
        result
    }

    /// Like [`Stack::with_ref`], and releases the reference.
    #[inline]
    pub fn take_ref<R>(self, reference: RegistryRef, read: impl FnOnce(Value<'_>) -> R) -> R {
        let top = self.top();
        let kind = self.push_typed(&reference);
        unsafe { reference.release(self.state) };
        let result = read(unsafe { self.read_as(top + 1, kind) });
        unsafe { self.pop_to(top) };
        result
    }

    /// Calls a function, with one argument or none, and lends its first result, which stays on top.
    #[inline]
    pub fn call<R>(
        self,
        function: &RegistryRef,
        argument: Option<&RegistryRef>,
        read: impl FnOnce(Value<'_>) -> R,
    ) -> R {
        let state = self.state;
        self.push_ref(function);
        unsafe {
            if let Some(argument) = argument {
                ffi::lua_rawgeti_(state, ffi::LUA_REGISTRYINDEX, argument.index_beside(function));
            }
            ffi::lua_call(state, argument.is_some().into(), 1);
        }
        // Most formulas return a number, which can be read without asking for its slot.
        read(match unsafe { ffi::lua_type(state, -1) } {
            ffi::LUA_TNUMBER => Value::Number(unsafe { ffi::lua_tonumber(state, -1) }),
            kind => unsafe { self.read_as(self.top(), kind) },
        })
    }
}
