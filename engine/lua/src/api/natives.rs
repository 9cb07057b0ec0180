//! `std.program`, through which a pack's libraries reach the update that is running.

use std::fmt::Display;

use mlua::{Lua, LuaString, Result, Value};
use quarrel_sim::{StateKey, UnitId};

use super::env::{current, is_calling};
use super::{Env, fail};
use crate::sandbox::{Budget, NATIVE_MODULES};

/// Adds the modules that are written in Rust.
pub fn add_natives(lua: &Lua, _: &Budget) -> Result<()> {
    let context = lua.create_function(|_, ()| {
        in_update("context", |env, _| Ok(env.runtime.objects.context(env.frame).clone()))
    })?;
    let stored =
        lua.create_function(|_, key| in_update("stored", |env, unit| stored(env, unit, &key)))?;
    let program = lua.create_table_from([("context", context), ("stored", stored)])?;
    lua.globals().raw_set(NATIVE_MODULES, lua.create_table_from([("std.program", program)])?)
}

/// Runs `body` for the unit whose program is updating. `what` is refused at any other time.
pub fn in_update<R>(what: impl Display, body: impl FnOnce(Env, UnitId) -> Result<R>) -> Result<R> {
    let refuse = || fail(format!("`{what}` can be used only while a program's `update` runs"));
    if !is_calling() {
        return refuse();
    }
    current(|env| match env.frame.actor.filter(|_| env.frame.is_program) {
        Some(unit) => body(env, unit),
        None => refuse(),
    })
}

fn stored(env: Env, unit: UnitId, key: &LuaString) -> Result<Value> {
    // An ordinary brain can require any module, and the rules may keep secrets here.
    if env.rules().game.programs.are_brains() {
        return fail("only a library can use `stored`");
    }
    let Some(table) = env.world.script_state(StateKey::Unit(unit, env.frame.pack)) else {
        return Ok(Value::Nil);
    };
    env.charge(1 + table.fields.len() / 16)?;
    let key = key.as_bytes();
    let found = table.named().find(|(name, _)| *name.as_bytes() == *key);
    found.map_or(Ok(Value::Nil), |(_, value)| env.thaw(value))
}
