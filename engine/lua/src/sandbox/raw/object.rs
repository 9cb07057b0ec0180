//! Objects: userdata that hold one number, and have a metatable.

use std::ffi::c_int;

use mlua::{AnyUserData, Lua, Result, ffi};

use super::{RegistryRef, Stack, Value};

/// The tag that Luau stores with an object, and by which we know that it holds a `u64`.
pub(super) const OBJECT_TAG: c_int = 100;

/// mlua gives this tag to userdata that it has destroyed, and 0 to some of its own.
const MLUA_DESTROYED_TAG: c_int = 1;
const _: () = assert!(MLUA_DESTROYED_TAG < OBJECT_TAG && OBJECT_TAG < ffi::LUA_UTAG_LIMIT);

/// A new object that holds a number.
pub fn new_object(lua: &Lua, number: u64, metatable: &RegistryRef) -> Result<AnyUserData> {
    // SAFETY: `exec_raw` locks the VM and protects the closure.
    unsafe { lua.exec_raw((), |state| Stack::new(state).push_object(number, metatable)) }
}

/// The number inside an object. `None` for any other userdata.
pub fn object_number(lua: &Lua, object: &AnyUserData) -> Option<u64> {
    let mut found = None;
    // SAFETY: `exec_raw` locks the VM and protects the closure.
    let read = unsafe {
        lua.exec_raw::<()>(object, |state| {
            Stack::new(state).with_top(|value| {
                if let Value::Object(number) = value {
                    found = Some(number);
                }
            });
        })
    };
    read.ok().and(found)
}
