//! The stack of a running VM. The parent module states why its calls are safe.

use std::ffi::{CStr, c_int, c_void};
use std::marker::PhantomData;
use std::{ptr, slice};

use mlua::{Error, ffi};

use super::{Kept, OBJECT_TAG};
use crate::sandbox::error::Cause;

/// The slots of the function that is running, counted from 1. Its arguments come first.
#[derive(Clone, Copy)]
pub struct Stack<'a>(*mut ffi::lua_State, PhantomData<&'a ()>);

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

/// A table in a slot. What is read from it stays on the stack.
#[derive(Clone, Copy)]
pub struct Table<'a>(Stack<'a>, c_int);

impl Value<'_> {
    #[inline]
    pub fn is_nil(self) -> bool {
        matches!(self, Self::Nil)
    }
}

// SAFETY, for each block: the invariants of the parent module. Slots are positive, or are the top
// straight after a push.
impl<'a> Stack<'a> {
    /// # Safety
    /// A protected call must be running in `state` whenever the result is used.
    #[inline]
    pub(in crate::sandbox) unsafe fn new(state: *mut ffi::lua_State) -> Self {
        Self(state, PhantomData)
    }

    /// How many slots are filled.
    #[inline]
    pub fn height(self) -> u32 {
        unsafe { ffi::lua_gettop(self.0) as u32 }
    }

    /// Drops the slots above a height.
    #[inline]
    pub fn truncate(self, height: u32) {
        unsafe { ffi::lua_settop(self.0, height as c_int) }
    }

    #[inline(always)]
    pub fn get(self, slot: u32) -> Value<'a> {
        self.read(slot as c_int, unsafe { ffi::lua_type(self.0, slot as c_int) })
    }

    /// `index` is a slot, or counts down from the top.
    #[inline(always)]
    fn read(self, index: c_int, kind: c_int) -> Value<'a> {
        unsafe {
            match kind {
                ffi::LUA_TNIL | ffi::LUA_TNONE => Value::Nil,
                ffi::LUA_TBOOLEAN => Value::Boolean(ffi::lua_toboolean(self.0, index) != 0),
                ffi::LUA_TNUMBER => Value::Number(ffi::lua_tonumber(self.0, index)),
                ffi::LUA_TSTRING => self.text_at(index).map_or(Value::Other, Value::String),
                ffi::LUA_TTABLE => Value::Table(Table(self, ffi::lua_absindex(self.0, index))),
                ffi::LUA_TFUNCTION => Value::Function,
                _ => self.object_at(index).map_or(Value::Other, Value::Object),
            }
        }
    }

    /// The string in a slot, if it holds one.
    #[inline]
    pub fn text(self, slot: u32) -> Option<&'a [u8]> {
        self.text_at(slot as c_int)
    }

    #[inline]
    fn text_at(self, index: c_int) -> Option<&'a [u8]> {
        let mut length = 0;
        // Unlike `lua_tolstring`, this leaves a number as it is.
        let start = unsafe { ffi::lua_tolstringatom(self.0, index, &mut length, ptr::null_mut()) };
        (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start.cast(), length) })
    }

    /// The number inside the object in a slot, if it holds one.
    #[inline]
    pub fn object(self, slot: u32) -> Option<u64> {
        self.object_at(slot as c_int)
    }

    #[inline]
    fn object_at(self, index: c_int) -> Option<u64> {
        let data = unsafe { ffi::lua_touserdatatagged(self.0, index, OBJECT_TAG) };
        (!data.is_null()).then(|| unsafe { data.cast::<u64>().read_unaligned() })
    }

    /// An argument that must be a number. It fails as Luau's own functions do.
    #[inline]
    pub fn number(self, slot: u32) -> f64 {
        unsafe { ffi::luaL_checknumber(self.0, slot as c_int) }
    }

    /// What tells the table or function in a slot from any other.
    #[inline]
    pub fn address(self, slot: u32) -> *const c_void {
        unsafe { ffi::lua_topointer(self.0, slot as c_int) }
    }

    /// The count that the running [`super::native`] function was made with.
    #[inline]
    pub fn datum(self) -> usize {
        unsafe { ffi::lua_tonumber(self.0, ffi::lua_upvalueindex(1)) as u32 as usize }
    }

    /// Pushes what the running [`super::native`] function was made with, and reads it.
    #[inline]
    pub fn open_datum(self) -> Value<'a> {
        unsafe { ffi::lua_pushvalue(self.0, ffi::lua_upvalueindex(1)) };
        self.get(self.height())
    }

    #[inline]
    pub fn push_nil(self) {
        unsafe { ffi::lua_pushnil(self.0) }
    }

    #[inline]
    pub fn push_boolean(self, flag: bool) {
        unsafe { ffi::lua_pushboolean(self.0, flag.into()) }
    }

    #[inline]
    pub fn push_number(self, number: f64) {
        unsafe { ffi::lua_pushnumber(self.0, number) }
    }

    #[inline]
    pub fn push_text(self, text: &str) {
        unsafe { ffi::lua_pushlstring_(self.0, text.as_ptr().cast(), text.len()) }
    }

    #[inline]
    pub fn push_copy(self, slot: u32) {
        unsafe { ffi::lua_pushvalue(self.0, slot as c_int) }
    }

    #[inline]
    pub fn push_kept(self, kept: Kept) {
        unsafe { ffi::lua_rawgeti_(self.0, ffi::LUA_REGISTRYINDEX, kept.0) };
    }

    /// Pushes a kept value, and reads it.
    #[inline]
    pub fn open(self, kept: Kept) -> Value<'a> {
        self.read(-1, unsafe { ffi::lua_rawgeti_(self.0, ffi::LUA_REGISTRYINDEX, kept.0) })
    }

    /// Pushes a new table with room for this many items and fields.
    #[inline]
    pub fn push_table(self, items: usize, fields: usize) -> Table<'a> {
        let room = |count| c_int::try_from(count).unwrap_or(0);
        unsafe { ffi::lua_createtable(self.0, room(items), room(fields)) };
        Table(self, self.height() as c_int)
    }

    /// Pushes a copy of a kept table with numbers under some words. That is quicker than a new
    /// table, if the original has those keys.
    #[inline]
    pub fn push_filled<const N: usize>(self, form: Kept, fields: [(&CStr, f64); N]) -> Table<'a> {
        unsafe {
            assert!(ffi::lua_rawgeti_(self.0, ffi::LUA_REGISTRYINDEX, form.0) == ffi::LUA_TTABLE);
            ffi::lua_clonetable(self.0, -1);
            ffi::lua_remove(self.0, -2);
            for (name, number) in fields {
                ffi::lua_pushnumber(self.0, number);
                ffi::lua_rawsetfield(self.0, -2, name.as_ptr());
            }
        }
        Table(self, self.height() as c_int)
    }

    /// Pushes a new object that holds a number.
    pub fn push_object(self, number: u64, metatable: Kept) {
        unsafe {
            let data = ffi::lua_newuserdatatagged(self.0, size_of::<u64>(), OBJECT_TAG);
            data.cast::<u64>().write_unaligned(number);
            assert!(matches!(self.open(metatable), Value::Table(_)));
            ffi::lua_setmetatable(self.0, -2);
        }
    }

    /// Has the VM hold on to the top value, which stays where it is.
    #[inline]
    pub fn keep(self) -> Kept {
        Kept(unsafe { ffi::lua_ref(self.0, self.height() as c_int) })
    }

    /// Calls a function, with one argument or none, and pushes its first result.
    #[inline]
    pub fn call(self, function: Kept, argument: Option<Kept>) {
        self.push_kept(function);
        argument.inspect(|&argument| self.push_kept(argument));
        unsafe { ffi::lua_call(self.0, argument.is_some().into(), 1) }
    }

    #[cold]
    pub(super) fn raise(self, error: Error) -> ! {
        self.push_text(&Cause::of(&error).message);
        drop(error);
        unsafe { ffi::lua_error(self.0) }
    }
}

// SAFETY, for each block: as above, and `slot` checks that the table is still there.
impl<'a> Table<'a> {
    #[inline]
    fn slot(self) -> (*mut ffi::lua_State, c_int) {
        assert!(unsafe { ffi::lua_type(self.0.0, self.1) } == ffi::LUA_TTABLE);
        (self.0.0, self.1)
    }

    #[inline]
    pub fn address(self) -> *const c_void {
        self.0.address(self.1 as u32)
    }

    /// As `rawlen` gives it.
    pub fn length(self) -> usize {
        let (state, slot) = self.slot();
        unsafe { ffi::lua_objlen(state, slot) }
    }

    #[inline]
    pub fn has_metatable(self) -> bool {
        !unsafe { ffi::lua_getmetatablepointer(self.0.0, self.1) }.is_null()
    }

    /// Pushes the value at an index, and reads it.
    #[inline]
    pub fn item(self, index: usize) -> Value<'a> {
        let (state, slot) = self.slot();
        self.0.read(-1, unsafe { ffi::lua_rawgeti_(state, slot, index as c_int) })
    }

    /// Pushes the value under a word, and reads it.
    #[inline]
    pub fn field(self, name: &CStr) -> Value<'a> {
        let (state, slot) = self.slot();
        self.0.read(-1, unsafe { ffi::lua_rawgetfield(state, slot, name.as_ptr()) })
    }

    /// Pushes the value under the key that a slot holds, and reads it.
    #[inline]
    pub fn under(self, key: u32) -> Value<'a> {
        let (state, slot) = self.slot();
        self.0.push_copy(key);
        self.0.read(-1, unsafe { ffi::lua_rawget(state, slot) })
    }

    /// Pushes the key and the value of the first entry from `cursor` on, in the order of memory, and
    /// moves `cursor` past it. A walk starts from 0.
    #[inline(always)]
    pub fn next(self, cursor: &mut u32) -> Option<(Value<'a>, Value<'a>)> {
        let (state, slot) = self.slot();
        let from = c_int::try_from(*cursor).ok()?;
        *cursor = unsafe { ffi::lua_rawiter(state, slot, from) }.try_into().ok()?;
        let kinds = unsafe { (ffi::lua_type(state, -2), ffi::lua_type(state, -1)) };
        Some((self.0.read(-2, kinds.0), self.0.read(-1, kinds.1)))
    }

    /// Pops a value and then a key, which lie above the table, and stores one under the other.
    #[inline]
    pub fn set(self) {
        let (state, slot) = self.slot();
        assert!(self.0.height() as c_int >= slot + 2);
        unsafe { ffi::lua_rawset(state, slot) }
    }

    /// Pops a value, and stores it at an index.
    #[inline]
    pub fn set_item(self, index: usize) {
        let (state, slot) = self.slot();
        unsafe { ffi::lua_rawseti_(state, slot, index as c_int) }
    }

    #[inline]
    pub fn freeze(self) {
        let (state, slot) = self.slot();
        unsafe { ffi::lua_setreadonly(state, slot, 1) }
    }
}
