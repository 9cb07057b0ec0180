//! Freezes all that modules keep, and refuses what could still change from one call to the next.

use std::collections::HashSet;
use std::ffi::c_void;

use mlua::{Function, Lua, LuaString, Table, Value, ffi};

use super::error::{Cause, ScriptError};
use super::program::{Program, Source};

/// Walks the values that a VM keeps, visiting each once.
#[derive(Default)]
pub(super) struct Sealer {
    seen: HashSet<*const c_void>,
    pending: Vec<Value>,
}

impl Sealer {
    /// Freezes the globals. Modules may keep anything found there.
    pub fn freeze_globals(lua: &Lua) -> mlua::Result<Self> {
        let mut sealer = Self::default();
        sealer.trust(Value::Table(lua.globals()))?;
        sealer.trust(lua.type_metatable::<LuaString>().map_or(Value::Nil, Value::Table))?;
        // Lets Luau look globals up once, and use its fast builtins.
        lua.globals().set_safeenv(true);
        Ok(sealer)
    }

    /// Freezes a value of the engine's own making, and lets modules keep anything in it.
    pub fn trust(&mut self, value: Value) -> mlua::Result<()> {
        self.reach(value);
        while let Some(value) = self.pending.pop() {
            if let Value::Table(table) = value {
                self.freeze(&table)?;
            }
        }
        Ok(())
    }

    /// Seals what each of the program's modules returned.
    pub fn seal(
        &mut self,
        lua: &Lua,
        program: &Program,
        exports: &[Value],
    ) -> Result<(), Vec<ScriptError>> {
        let mut errors = Vec::new();
        for (source, export) in program.sources().zip(exports) {
            self.reach(export.clone());
            while let Some(value) = self.pending.pop() {
                match self.visit(lua, program, source, value) {
                    Ok(refusals) => errors.extend(refusals),
                    Err(error) => errors.push(unsealable(source, &error)),
                }
            }
        }
        // The order of the walk follows addresses.
        errors.sort();
        errors.dedup();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn visit(
        &mut self,
        lua: &Lua,
        program: &Program,
        keeper: &Source,
        value: Value,
    ) -> mlua::Result<Vec<ScriptError>> {
        let refuse = |message: &str| Ok(vec![ScriptError::at(keeper, None, message)]);
        match value {
            Value::Table(table) => self.freeze(&table).map(|()| Vec::new()),
            Value::Function(function) => {
                let Some((module, definition)) = program.definition(&function) else {
                    return refuse(
                        "this module keeps an iterator, such as one from `gmatch` or `pairs`, \
                         which would remember its place between calls: make it inside the hook, \
                         and keep what changes in `ctx.state`",
                    );
                };
                upvalues(lua, function)?.into_iter().for_each(|value| self.reach(value));
                let lines = definition.upvalue_writes.values();
                Ok(lines.map(|&line| kept_variable(&module.source, line)).collect())
            }
            _ => refuse(
                "this module keeps an object that could change between calls: keep what changes \
                 in `ctx.state`",
            ),
        }
    }

    fn reach(&mut self, value: Value) {
        let is_plain = value.is_string() || value.to_pointer().is_null();
        if !is_plain && self.seen.insert(value.to_pointer()) {
            self.pending.push(value);
        }
    }

    fn freeze(&mut self, table: &Table) -> mlua::Result<()> {
        table.set_readonly(true);
        self.reach(table.metatable().map_or(Value::Nil, Value::Table));
        table.for_each(|key, value| {
            self.reach(key);
            self.reach(value);
            Ok(())
        })
    }
}

fn kept_variable(source: &Source, line: u32) -> ScriptError {
    let message = "this line assigns a variable that outlives the call, which saves and replays \
                   would lose: keep what changes in `ctx.state`";
    ScriptError::at(source, Some(line), message)
}

fn unsealable(source: &Source, error: &mlua::Error) -> ScriptError {
    let machine_dependent = Cause::of(error).out_of_memory;
    let error = ScriptError::at(source, None, "this module keeps too many tables and functions");
    ScriptError { machine_dependent, ..error }
}

/// The values that a function has captured, which mlua has no safe way to read.
#[allow(unsafe_code)]
fn upvalues(lua: &Lua, function: Function) -> mlua::Result<mlua::MultiValue> {
    // SAFETY: `exec_raw` runs the closure in a protected call whose stack holds only the function,
    // and returns what is left there. Room is made before each push, and the closure owns nothing
    // that a Lua error could leak.
    unsafe {
        lua.exec_raw(function, |state| {
            for slot in 1.. {
                ffi::luaL_checkstack(state, 1, std::ptr::null());
                if ffi::lua_getupvalue(state, 1, slot).is_null() {
                    break;
                }
            }
            ffi::lua_remove(state, 1);
        })
    }
}
