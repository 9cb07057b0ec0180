//! Luau's own structures, for the operations that cost far less than a call into its library does.
//!
//! Each function does what the C function of the same purpose does, in the pinned version of Luau.
//! Whatever could allocate, or needs the collector to be told, is left to the C function. [`agrees`]
//! compares the two as each VM is made.
//!
//! # Safety
//! Every `state` must be locked and alive, and every table or string must be held by that VM.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use mlua::ffi::{self, lua_State};

const _: () =
    assert!(cfg!(target_endian = "little"), "the bits of a key are read from the low end");

/// The collector has been through this object, and must hear of whatever is put in it.
const BLACK: u8 = 1 << 2;

/// The low bits of a key's last word are its type, and the rest lead to the next key of its chain.
const KEY_KIND_BITS: u32 = 4;
const KEY_KIND_MASK: c_int = (1 << KEY_KIND_BITS) - 1;

/// Luau's `TValue`. A copy keeps nothing alive.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Slot {
    payload: Payload,
    extra: MaybeUninit<c_int>,
    pub kind: c_int,
}

#[repr(C)]
#[derive(Clone, Copy)]
union Payload {
    object: *mut c_void,
    number: f64,
    flag: c_int,
}

/// `lua_State`.
#[repr(C)]
struct Thread {
    kind: u8,
    marked: u8,
    flags: [u8; 5],
    top: *mut Slot,
    base: *mut Slot,
    global: *mut c_void,
    frame: *mut Frame,
    bounds: [*mut c_void; 4],
    counts: [c_int; 4],
    objects: [*mut c_void; 5],
    data: *mut c_void,
}

/// The start of `CallInfo`.
#[repr(C)]
struct Frame {
    base: *mut Slot,
    function: *mut Slot,
    top: *mut Slot,
}

/// `Closure`, of a function that is not written in Lua.
#[repr(C)]
struct Closure {
    header: [u8; 7],
    pointers: [*mut c_void; 5],
    upvalues: [Slot; 1],
}

/// `TString`.
#[repr(C)]
struct Text {
    header: [u8; 3],
    atom: i16,
    next: *mut c_void,
    hash: u32,
    length: u32,
    bytes: [u8; 0],
}

/// `Udata`.
#[repr(C)]
struct Userdata {
    header: [u8; 3],
    tag: u8,
    length: c_int,
    metatable: *mut c_void,
    data: [u64; 0],
}

/// `LuaTable`.
#[repr(C)]
pub(super) struct RawTable {
    kind: u8,
    marked: u8,
    category: u8,
    absent_metamethods: u8,
    pub frozen: u8,
    safe_environment: u8,
    log_nodes: u8,
    node_mask: u8,
    items: c_int,
    last_free: c_int,
    pub metatable: *const c_void,
    array: *mut Slot,
    nodes: *mut Node,
}

#[repr(C)]
struct Node {
    value: Slot,
    key: Slot,
}

// SAFETY, for each block of this file: the layouts above, and what the caller promises.
impl Slot {
    pub const NIL: Self = Self::new(ffi::LUA_TNIL, Payload { number: 0.0 });

    #[inline(always)]
    const fn new(kind: c_int, payload: Payload) -> Self {
        Self { payload, extra: MaybeUninit::uninit(), kind }
    }

    #[inline(always)]
    pub fn of_number(number: f64) -> Self {
        Self::new(ffi::LUA_TNUMBER, Payload { number })
    }

    #[inline(always)]
    pub fn of_boolean(flag: bool) -> Self {
        Self::new(ffi::LUA_TBOOLEAN, Payload { flag: flag.into() })
    }

    /// It must be a number. Likewise for the next four, each with its own type.
    #[inline(always)]
    pub unsafe fn number(self) -> f64 {
        unsafe { self.payload.number }
    }

    #[inline(always)]
    pub unsafe fn boolean(self) -> bool {
        unsafe { self.payload.flag != 0 }
    }

    #[inline(always)]
    pub unsafe fn text<'a>(self) -> &'a [u8] {
        unsafe {
            let text = self.payload.object.cast::<Text>();
            slice::from_raw_parts((&raw const (*text).bytes).cast(), (*text).length as usize)
        }
    }

    #[inline(always)]
    pub unsafe fn table(self) -> *mut RawTable {
        unsafe { self.payload.object.cast() }
    }

    /// The data of userdata, if it has this tag.
    #[inline(always)]
    pub unsafe fn data_tagged(self, tag: c_int) -> Option<*const u64> {
        unsafe {
            let object = self.payload.object.cast::<Userdata>();
            (c_int::from((*object).tag) == tag).then(|| (&raw const (*object).data).cast())
        }
    }
}

/// As `lua_gettop`.
#[inline(always)]
pub(super) unsafe fn height(state: *mut lua_State) -> c_int {
    let thread = state.cast::<Thread>();
    unsafe { (*thread).top.offset_from((*thread).base) as c_int }
}

/// As `lua_settop`, to a height that is neither negative nor above the present one.
#[inline(always)]
pub(super) unsafe fn truncate(state: *mut lua_State, height: c_int) {
    let thread = state.cast::<Thread>();
    unsafe { (*thread).top = (*thread).base.add(height as usize) }
}

/// What a slot holds, counted from 1. Any other is nil.
#[inline(always)]
pub(super) unsafe fn slot(state: *mut lua_State, slot: c_int) -> Slot {
    unsafe {
        match (slot.wrapping_sub(1) as u32) < height(state) as u32 {
            true => *(*state.cast::<Thread>()).base.add(slot as usize - 1),
            false => Slot::NIL,
        }
    }
}

/// Pushes a value, in a protected call. It collects nothing.
#[inline(always)]
pub(super) unsafe fn push(state: *mut lua_State, value: Slot) {
    let thread = state.cast::<Thread>();
    unsafe {
        if (*thread).top < (*(*thread).frame).top && (*thread).marked & BLACK == 0 {
            (*thread).top = (*thread).top.add(1);
        } else {
            std::hint::cold_path();
            // This makes room and tells the collector.
            ffi::lua_pushvalue(state, ffi::LUA_REGISTRYINDEX);
        }
        *(*thread).top.sub(1) = value;
    }
}

/// The first upvalue of the running function, which must be written in Rust and have one.
#[inline(always)]
pub(super) unsafe fn first_upvalue(state: *mut lua_State) -> Slot {
    unsafe {
        let function = *(*(*state.cast::<Thread>()).frame).function;
        (*function.payload.object.cast::<Closure>()).upvalues[0]
    }
}

/// As `lua_getthreaddata`.
#[inline(always)]
pub(super) unsafe fn thread_data(state: *mut lua_State) -> *mut c_void {
    unsafe { (*state.cast::<Thread>()).data }
}

/// The node at which the chain of a string begins.
#[inline(always)]
unsafe fn first_node(table: *mut RawTable, key: Slot) -> *mut Node {
    unsafe {
        let hash = (*key.payload.object.cast::<Text>()).hash as usize;
        (*table).nodes.add(hash & ((1 << (*table).log_nodes) - 1))
    }
}

/// Where a table keeps the value under a key, which must be a string. Null if it has no such key.
#[inline(always)]
pub(super) unsafe fn field(table: *mut RawTable, key: Slot) -> *mut Slot {
    unsafe {
        let mut node = first_node(table, key);
        loop {
            let own = &(*node).key;
            if own.kind & KEY_KIND_MASK == ffi::LUA_TSTRING
                && own.payload.object == key.payload.object
            {
                return &raw mut (*node).value;
            }
            match own.kind >> KEY_KIND_BITS {
                0 => return ptr::null_mut(),
                next => node = node.offset(next as isize),
            }
        }
    }
}

/// Where a table's array keeps an index, counted from 1. Null if it lies outside the array.
#[inline(always)]
pub(super) unsafe fn item(table: *mut RawTable, index: c_int) -> *mut Slot {
    unsafe {
        match (index.wrapping_sub(1) as u32) < (*table).items as u32 {
            true => (*table).array.add(index as usize - 1),
            false => ptr::null_mut(),
        }
    }
}

#[inline(always)]
unsafe fn takes_writes(table: *mut RawTable) -> bool {
    unsafe { (*table).frozen == 0 && (*table).marked & BLACK == 0 }
}

/// As `lua_rawseti`, if that would only copy the value. Returns whether it did.
#[inline(always)]
pub(super) unsafe fn try_set_item(table: *mut RawTable, index: c_int, value: Slot) -> bool {
    unsafe {
        let place = item(table, index);
        let can = !place.is_null() && takes_writes(table);
        if can {
            *place = value;
        }
        can
    }
}

/// As `lua_rawset`, if the key is a string that the table has, or whose node is free. Returns whether it did.
#[inline(always)]
pub(super) unsafe fn try_set_field(table: *mut RawTable, key: Slot, value: Slot) -> bool {
    unsafe {
        // Tables with no nodes share one, which must stay empty.
        if key.kind != ffi::LUA_TSTRING || !takes_writes(table) || (*table).log_nodes == 0 {
            return false;
        }
        let mut place = field(table, key);
        if place.is_null() {
            let node = first_node(table, key);
            if (*node).value.kind != ffi::LUA_TNIL {
                return false;
            }
            (*node).key = Slot { kind: (*node).key.kind & !KEY_KIND_MASK | key.kind, ..key };
            place = &raw mut (*node).value;
        }
        (*table).absent_metamethods = 0;
        *place = value;
        true
    }
}

/// As `lua_rawiter`: the first key and value from `cursor` on, and the cursor after them.
#[inline(always)]
pub(super) unsafe fn next(table: *mut RawTable, cursor: usize) -> Option<(Slot, Slot, usize)> {
    unsafe {
        let items = (*table).items as usize;
        for at in cursor..items {
            let value = *(*table).array.add(at);
            if value.kind != ffi::LUA_TNIL {
                return Some((Slot::of_number((at + 1) as f64), value, at + 1));
            }
        }
        for at in cursor.saturating_sub(items)..1 << (*table).log_nodes {
            let Node { key, value } = (*table).nodes.add(at).read();
            if value.kind != ffi::LUA_TNIL {
                return Some((
                    Slot { kind: key.kind & KEY_KIND_MASK, ..key },
                    value,
                    items + at + 1,
                ));
            }
        }
        None
    }
}

/// Whether these functions read what Luau's own have written. It needs a protected call.
pub(super) unsafe fn agrees(state: *mut lua_State) -> bool {
    unsafe extern "C-unwind" fn give_upvalue(state: *mut lua_State) -> c_int {
        unsafe { push(state, first_upvalue(state)) };
        1
    }
    unsafe {
        let below = ffi::lua_gettop(state);
        if thread_data(state) != ffi::lua_getthreaddata(state) || height(state) != below {
            return false;
        }
        let data = ffi::lua_newuserdatatagged(state, size_of::<u64>(), 7);
        ffi::lua_pushstring(state, c"key".as_ptr());
        ffi::lua_createtable(state, 1, 2);
        ffi::lua_pushnumber(state, 1.5);
        ffi::lua_rawsetfield(state, -2, c"key".as_ptr());
        ffi::lua_pushboolean(state, 1);
        ffi::lua_rawseti_(state, -2, 1);
        ffi::lua_setreadonly(state, -1, 1);
        ffi::lua_pushnumber(state, 2.5);
        ffi::lua_pushcclosurek(state, give_upvalue, ptr::null(), 1, None);
        ffi::lua_call(state, 0, 1);
        let [object, key, table] = [1, 2, 3].map(|above| slot(state, below + above));
        let agrees = [object.kind, key.kind, table.kind]
            == [ffi::LUA_TUSERDATA, ffi::LUA_TSTRING, ffi::LUA_TTABLE]
            && object.data_tagged(7) == Some(data.cast_const().cast())
            && ffi::lua_tonumber(state, -1) == 2.5
            && key.text() == b"key"
            && ((*table.table()).frozen, (*table.table()).items) == (1, 1)
            && field(table.table(), key).as_ref().is_some_and(|it| it.number() == 1.5)
            && item(table.table(), 1).as_ref().is_some_and(|it| it.boolean());
        ffi::lua_settop(state, below);
        agrees
    }
}
