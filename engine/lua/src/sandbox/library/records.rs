//! What the library's Lua notes during a call. All of it goes when the call ends, so that no result
//! and no count of steps depends on an earlier call.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use mlua::{Lua, Result, Table, Value};

use super::LibraryState;

/// The name of the `native` table in the registry.
const NATIVE: &str = "quarrel.library";

/// Gives `native` its `records`, `loaded`, `note_records` and `index_itself`.
pub(super) fn install(lua: &Lua, native: &Table, host: &Arc<LibraryState>) -> Result<()> {
    native.set("records", lua.create_table()?)?;
    native.set("loaded", lua.create_table_from([("ranks", false)])?)?;
    let host = Arc::clone(host);
    let note = move |_: &Lua, ()| {
        host.has_records.store(true, Relaxed);
        Ok(())
    };
    native.set("note_records", lua.create_function(note)?)?;
    let index_itself = |_: &Lua, class: Table| set_index(&class, Value::Table(class.clone()));
    native.set("index_itself", lua.create_function(index_itself)?)?;
    lua.set_named_registry_value(NATIVE, native)
}

fn set_index(frozen: &Table, index: Value) -> Result<()> {
    frozen.set_readonly(false);
    let result = frozen.raw_set("__index", index);
    frozen.set_readonly(true);
    result
}

impl LibraryState {
    /// Like [`LibraryState::end_call`], but the tables that modules keep also keep their ranks.
    pub fn end_loading(&self, lua: &Lua) -> Result<()> {
        let native: Table = lua.named_registry_value(NATIVE)?;
        let ranks: Value = native.raw_get::<Table>("records")?.raw_get("ranks")?;
        native.raw_get::<Table>("loaded")?.raw_set("ranks", ranks)?;
        self.end_call(lua)
    }

    #[inline]
    pub fn end_call(&self, lua: &Lua) -> Result<()> {
        if self.has_records.load(Relaxed) { self.forget(lua) } else { Ok(()) }
    }

    #[cold]
    fn forget(&self, lua: &Lua) -> Result<()> {
        let records: Table = lua.named_registry_value::<Table>(NATIVE)?.raw_get("records")?;
        if let Some(classes) = records.raw_get::<Option<Table>>("indexed")? {
            classes.for_each(|class: Table, _: Value| set_index(&class, Value::Nil))?;
        }
        records.clear()?;
        self.has_records.store(false, Relaxed);
        Ok(())
    }
}
