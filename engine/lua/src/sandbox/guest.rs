//! Guests: modules that nobody vouches for, which see only the globals that they are given.

use mlua::{Lua, Table, Value};

use super::program::Program;

/// The pack of a guest's modules. No real pack's name has a dot.
pub const GUEST: &str = ".program";

/// The global that holds the modules written in Rust, by name. No script can spell it.
pub const NATIVE_MODULES: &str = "__quarrel_modules";

/// What guests may reach.
#[derive(Clone)]
pub struct GuestGlobals {
    /// Their globals, to which the safe library is added. Whatever it holds is frozen and trusted
    /// to keep nothing. The table itself stays writable for its maker, and no guest can reach it.
    pub globals: Table,
    /// What they may `require` besides each other, by name. `None` opens every pack to them.
    pub modules: Option<Table>,
}

/// What the packs' modules returned.
pub struct Exports<'a> {
    pub(super) program: &'a Program,
    pub(super) values: &'a [Value],
}

impl Exports<'_> {
    /// The table that a module returned.
    pub fn table(&self, pack: &str, module: &str) -> Option<&Table> {
        self.values[self.program.find(pack, module)?].as_table()
    }
}

impl GuestGlobals {
    /// Adds the safe library, with `require` in place of the packs' own.
    pub(super) fn add_library(&self, lua: &Lua, require: mlua::Function) -> mlua::Result<()> {
        lua.globals().for_each(|name: Value, value: Value| self.globals.raw_set(name, value))?;
        self.globals.raw_set("require", require)
    }

    /// The globals of one module, which it may add to while it loads.
    pub(super) fn scope(&self, lua: &Lua) -> mlua::Result<Table> {
        let metatable = lua.create_table_from([("__index", &self.globals)])?;
        metatable.raw_set("__metatable", false)?;
        let scope = lua.create_table()?;
        scope.set_metatable(Some(metatable))?;
        scope.set_safeenv(true);
        Ok(scope)
    }
}
