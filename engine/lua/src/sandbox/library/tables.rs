//! What the library's Lua cannot do to tables, or cannot do quickly.

#![allow(unsafe_code)]

use std::ffi::c_int;

use mlua::{Lua, Result, Table, ffi};

use super::casts::text_at;

/// Gives `native` its `least_key`, `metafield` and two weak metatables, which stay the only ones.
pub(super) fn install(lua: &Lua, native: &Table) -> Result<()> {
    // SAFETY: both functions keep to Luau's protocol.
    unsafe {
        native.set("least_key", lua.create_c_function(least_key)?)?;
        native.set("metafield", lua.create_c_function(metafield)?)?;
    }
    native.set("weak_keys", lua.create_table_from([("__mode", "k")])?)?;
    native.set("weak_values", lua.create_table_from([("__mode", "v")])?)?;
    forget_mode(lua)
}

/// When a weak table loses an entry depends on the collector, and so on the clock. From here on,
/// `__mode` is a field like any other, however and whenever a script sets it.
///
/// The collector knows the field by the address of the string that the VM was made with. This changes
/// that string's text, so the next `"__mode"` is another string. No script can get the old one by its
/// new text either: that has a hash of the other parity, and so is looked for in another bucket.
fn forget_mode(lua: &Lua) -> Result<()> {
    // SAFETY: `exec_raw` protects the closure. The string is in the VM's own heap, is never freed,
    // and nothing in Rust refers to its bytes.
    unsafe {
        lua.exec_raw("__mode", |state| {
            ffi::lua_tostring(state, 1).cast_mut().cast::<u8>().write(b'^');
        })
    }
}

/// The keys that have an order by themselves, in that order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Key<'a> {
    /// Before every key.
    Nil,
    Boolean(bool),
    Number(f64),
    String(&'a [u8]),
}

/// # Safety
/// As for [`text_at`].
unsafe fn key_at<'a>(state: *mut ffi::lua_State, slot: c_int) -> Option<Key<'a>> {
    // SAFETY: the caller's promise.
    unsafe {
        match ffi::lua_type(state, slot) {
            ffi::LUA_TNIL => Some(Key::Nil),
            ffi::LUA_TBOOLEAN => Some(Key::Boolean(ffi::lua_toboolean(state, slot) != 0)),
            ffi::LUA_TNUMBER => Some(Key::Number(ffi::lua_tonumber(state, slot))),
            _ => text_at(state, slot).map(Key::String),
        }
    }
}

/// Takes a table and a key or nil. Returns the least key after that one, and how many it looked at.
/// Returns nothing if some key has no order by itself.
unsafe extern "C-unwind" fn least_key(state: *mut ffi::lua_State) -> c_int {
    const TABLE: c_int = 1;
    const AFTER: c_int = 2;
    const LEAST: c_int = 3;
    // SAFETY: the first slot is checked, and the strings that are read stay in their slots.
    unsafe {
        ffi::luaL_checktype(state, TABLE, ffi::LUA_TTABLE);
        ffi::lua_settop(state, AFTER);
        ffi::lua_pushnil(state);
        let Some(after) = key_at(state, AFTER) else { return 0 };
        let (mut least, mut cursor, mut looked_at) = (None, 0, 0);

        // Luau keeps the items 1 to `#t` first, and only the one that follows `after` can matter.
        let length = ffi::lua_objlen(state, TABLE) as c_int;
        let following = match after {
            Key::Nil | Key::Boolean(_) => 1,
            Key::Number(number) => (number as c_int).max(0).saturating_add(1),
            Key::String(_) => c_int::MAX,
        };
        if following > length {
            cursor = length;
        } else if ffi::lua_rawgeti_(state, TABLE, following) != ffi::LUA_TNIL {
            ffi::lua_pushnumber(state, following.into());
            ffi::lua_replace(state, LEAST);
            (least, cursor) = (Some(Key::Number(following.into())), length);
        }
        loop {
            ffi::lua_settop(state, LEAST);
            cursor = ffi::lua_rawiter(state, TABLE, cursor);
            if cursor < 0 {
                break;
            }
            looked_at += 1;
            let Some(key) = key_at(state, LEAST + 1) else { return 0 };
            if key > after && least.is_none_or(|least| key < least) {
                ffi::lua_settop(state, LEAST + 1);
                ffi::lua_replace(state, LEAST);
                least = Some(key);
            }
        }
        ffi::lua_pushnumber(state, f64::from(looked_at));
    }
    2
}

/// Takes a value and a name. Returns that field of its metatable, even of a protected one.
unsafe extern "C-unwind" fn metafield(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: the name is checked, and Luau pushes the field only if there is one.
    unsafe {
        if ffi::luaL_getmetafield_(state, 1, ffi::luaL_checkstring(state, 2)) == 0 {
            ffi::lua_pushnil(state);
        }
    }
    1
}
