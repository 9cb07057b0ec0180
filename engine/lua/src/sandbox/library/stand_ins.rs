//! The part of `stand_ins.lua` that must be quick, and the metatable that it knows stand-ins by.

use mlua::{Function, Lua, Result, Table};

use crate::sandbox::raw::{Value, native};

/// The name in the registry of the metatable of stand-ins. It is empty until the owner of the sandbox
/// gives it `__index`, `__newindex`, `__len` and `fill`, which makes such a table an ordinary one.
pub const STAND_IN: &str = "quarrel.stand_in";

/// Gives `library` its `stand_in`, and replaces `ipairs`.
pub(super) fn install(lua: &Lua, library: &Table) -> Result<()> {
    let metatable = lua.create_table()?;
    lua.set_named_registry_value(STAND_IN, &metatable)?;
    library.set("stand_in", &metatable)?;

    let original: Function = lua.globals().get("ipairs")?;
    let iterator: Function = original.call(library)?;
    let parts = lua.create_table()?;
    parts.push(iterator)?;
    parts.push(metatable)?;
    let ipairs = native(lua, c"ipairs", parts, |stack, parts, []| {
        let Value::Table(parts) = parts else { unreachable!("it was made above") };
        stack.with_table::<1, _>(|list| {
            parts.with_item(2, |metatable| {
                if let Value::Table(metatable) = metatable
                    && list.metatable() == metatable.address()
                {
                    metatable.call_field(c"fill", 1);
                }
            });
        });
        parts.push_item(1);
        stack.push_copy(1);
        stack.push_number(0.0);
        Ok(3)
    });
    lua.globals().set("ipairs", ipairs?)
}
