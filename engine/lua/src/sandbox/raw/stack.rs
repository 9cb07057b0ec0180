//! The stack of a running VM. The parent module numbers the invariants that make it safe.

use std::ffi::c_int;
use std::marker::PhantomData;

use mlua::{Error, ffi};

use super::layout::{self, Slot};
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
    #[inline(always)]
    pub(super) fn top(self) -> c_int {
        unsafe { layout::height(self.state) }
    }

    /// # Safety
    /// `top` must not be below what [`Stack::top`] was when the calling method began.
    #[inline(always)]
    pub(super) unsafe fn pop_to(self, top: c_int) {
        unsafe { layout::truncate(self.state, top.min(self.top())) }
    }

    /// # Safety
    /// `slot` must be positive, and must not be popped while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn read(self, slot: c_int) -> Value<'a> {
        unsafe { self.read_as(slot, layout::slot(self.state, slot)) }
    }

    /// # Safety
    /// The VM must hold `value`, and its slot must not be popped while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn push_and_read(self, value: Slot) -> Value<'a> {
        unsafe {
            layout::push(self.state, value);
            self.read_as(self.top(), value)
        }
    }

    /// # Safety
    /// As for [`Stack::read`], and `value` must be what `slot` holds.
    #[inline(always)]
    unsafe fn read_as(self, slot: c_int, value: Slot) -> Value<'a> {
        unsafe {
            match value.kind {
                ffi::LUA_TNIL => Value::Nil,
                ffi::LUA_TBOOLEAN => Value::Boolean(value.boolean()),
                ffi::LUA_TNUMBER => Value::Number(value.number()),
                ffi::LUA_TSTRING => Value::String(value.text()),
                ffi::LUA_TTABLE => Value::Table(Table::new(self, slot)),
                ffi::LUA_TFUNCTION => Value::Function,
                ffi::LUA_TUSERDATA if let Some(data) = value.data_tagged(OBJECT_TAG) => {
                    Value::Object(data.read_unaligned())
                }
                _ => Value::Other,
            }
        }
    }

    /// The value of a reference, which must be of this type.
    #[inline(always)]
    pub(super) fn held(self, reference: &RegistryRef, kind: c_int) -> Slot {
        let value = unsafe { reference.value_in(self.state) };
        assert!(value.kind == kind, "this reference is to a value of another type");
        value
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
        match unsafe { self.read(SLOT) } {
            Value::Number(number) => number,
            _ => unsafe { ffi::luaL_checknumber(self.state, SLOT) },
        }
    }

    /// Lends an argument that must be a table. It fails as Luau's own functions do.
    #[inline]
    pub fn with_table<const SLOT: c_int, R>(self, read: impl FnOnce(Table<'_>) -> R) -> R {
        const { assert!(1 <= SLOT && SLOT <= ffi::LUA_MINSTACK) };
        if !matches!(unsafe { self.read(SLOT) }, Value::Table(_)) {
            unsafe { ffi::luaL_checktype(self.state, SLOT, ffi::LUA_TTABLE) };
        }
        read(unsafe { Table::new(self, SLOT) })
    }

    /// Like [`Stack::number`], for an argument that may be nil or missing.
    #[inline]
    pub fn optional_number<const SLOT: c_int>(self) -> Option<f64> {
        const { assert!(1 <= SLOT && SLOT <= ffi::LUA_MINSTACK) };
        let is_given = !unsafe { self.read(SLOT) }.is_nil();
        is_given.then(|| self.number::<SLOT>())
    }

    #[inline]
    pub fn push_nil(self) {
        unsafe { layout::push(self.state, Slot::NIL) }
    }

    #[inline]
    pub fn push_boolean(self, flag: bool) {
        unsafe { layout::push(self.state, Slot::of_boolean(flag)) }
    }

    #[inline]
    pub fn push_number(self, number: f64) {
        unsafe { layout::push(self.state, Slot::of_number(number)) }
    }

    #[inline]
    pub fn push_text(self, text: &str) {
        unsafe { ffi::lua_pushlstring_(self.state, text.as_ptr().cast(), text.len()) }
    }

    /// Pushes what a slot holds, which must be filled.
    #[inline]
    pub fn push_copy(self, slot: u32) {
        assert!((1..=self.height()).contains(&slot), "that slot is not filled");
        unsafe { layout::push(self.state, layout::slot(self.state, slot as c_int)) }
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

    /// Pushes a copy of a table, with other numbers under some of its names. That is quicker than a
    /// new table.
    #[inline]
    pub fn push_clone<const N: usize>(
        self,
        original: &RegistryRef,
        fields: [(&RegistryRef, f64); N],
        frozen: bool,
    ) {
        unsafe {
            layout::push(self.state, self.held(original, ffi::LUA_TTABLE));
            ffi::lua_clonetable(self.state, -1);
            let (top, copy) = (self.top(), layout::slot(self.state, self.top()));
            self.pop_to(top - 2);
            layout::push(self.state, copy);
            self.renumber(copy, fields);
            if frozen {
                ffi::lua_setreadonly(self.state, -1, 1);
            }
        }
    }

    /// Pushes a table itself, frozen or not, with other numbers under some of its names.
    #[inline]
    pub fn push_renumbered<const N: usize>(
        self,
        table: &RegistryRef,
        fields: [(&RegistryRef, f64); N],
    ) {
        let table = self.held(table, ffi::LUA_TTABLE);
        unsafe {
            self.renumber(table, fields);
            layout::push(self.state, table);
        }
    }

    /// # Safety
    /// `table` must be a table that the VM holds.
    #[inline(always)]
    unsafe fn renumber<const N: usize>(self, table: Slot, fields: [(&RegistryRef, f64); N]) {
        for (name, number) in fields {
            let name = self.held(name, ffi::LUA_TSTRING);
            // The collector need not hear of one number in place of another.
            match unsafe { layout::field(table.table(), name).as_mut() } {
                Some(old) if old.kind == ffi::LUA_TNUMBER => *old = Slot::of_number(number),
                _ => panic!("the table has no number under that name"),
            }
        }
    }

    /// Pushes a new object that holds a number.
    pub fn push_object(self, number: u64, metatable: &RegistryRef) {
        unsafe {
            let data = ffi::lua_newuserdatatagged(self.state, size_of::<u64>(), OBJECT_TAG);
            data.cast::<u64>().write_unaligned(number);
            layout::push(self.state, self.held(metatable, ffi::LUA_TTABLE));
            ffi::lua_setmetatable(self.state, -2);
        }
    }

    /// Pushes the value of a reference.
    #[inline(always)]
    pub fn push_ref(self, reference: &RegistryRef) {
        unsafe { layout::push(self.state, reference.value_in(self.state)) }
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
        let result = read(unsafe { self.push_and_read(reference.value_in(self.state)) });
        unsafe { self.pop_to(top) };
        result
    }

    /// Lends the first value that `push` pushes, and pops it afterwards.
    pub fn with_pushed<R>(self, push: impl FnOnce(), read: impl FnOnce(Value<'_>) -> R) -> R {
        let top = self.top();
        push();
        let result = read(unsafe { self.read(top + 1) });
        unsafe { self.pop_to(top) };
        result
    }

    /// Like [`Stack::with_ref`], and releases the reference.
    #[inline]
    pub fn take_ref<R>(self, reference: RegistryRef, read: impl FnOnce(Value<'_>) -> R) -> R {
        let top = self.top();
        self.push_ref(&reference);
        unsafe { reference.release(self.state) };
        let result = read(unsafe { self.read(top + 1) });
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
        self.push_ref(function);
        if let Some(argument) = argument {
            self.push_ref(argument);
        }
        unsafe { ffi::lua_call(self.state, argument.is_some().into(), 1) };
        read(unsafe { self.read(self.top()) })
    }
}
