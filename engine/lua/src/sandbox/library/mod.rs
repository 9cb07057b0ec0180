//! Replaces the parts of Lua's library that are not repeatable, or that escape the budget.
//!
//! The wrappers are written in Lua, where a call is cheap. This file gives them what only Rust can.

mod casts;
mod math;
mod records;
pub(super) mod stand_ins;
mod tables;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use mlua::chunk::ChunkMode;
use mlua::{AnyUserData, Lua, LuaString, Table, Value};

use super::budget::{Budget, Stop};
use super::compiler::bytecode;
use super::error::{Cause, WRITE_TO_FROZEN};
use super::trace;

/// The name of the wrappers' chunks. That of a module always holds a colon.
pub(super) const CHUNK: &str = "library";

/// In this order: each takes what it needs from the globals before the next replaces it.
static WRAPPERS: LazyLock<[Vec<u8>; 5]> = LazyLock::new(|| {
    [
        include_str!("base.lua"),
        include_str!("classes.lua"),
        include_str!("order.lua"),
        include_str!("charged.lua"),
        include_str!("stand_ins.lua"),
    ]
    .map(bytecode::compile_library)
    .map(|code| code.expect("the library's own Lua compiles"))
});

type Draw = dyn Fn(i64, i64) -> mlua::Result<i64> + Send;
type Print = dyn Fn(&str) -> mlua::Result<()> + Send;
type Rank = dyn Fn(&AnyUserData) -> Option<u64> + Send;

/// What the owner of a sandbox has installed.
#[derive(Default)]
pub(super) struct Hooks {
    pub random: Option<Box<Draw>>,
    pub print: Option<Box<Print>>,
    pub key_order: Option<Box<Rank>>,
    /// Whether `pcall` lets the error of a write to a frozen table through.
    pub raises_writes: bool,
}

/// What the library shares with its sandbox.
#[derive(Default)]
pub(super) struct LibraryState {
    hooks: Mutex<Hooks>,
    /// Whether the call in progress has left anything for [`LibraryState::end_call`].
    has_records: AtomicBool,
}

impl LibraryState {
    pub fn hooks(&self) -> MutexGuard<'_, Hooks> {
        self.hooks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn install(lua: &Lua, budget: &Budget, host: &Arc<LibraryState>) -> mlua::Result<()> {
    let native = lua.create_table()?;
    native.set("raw_next", lua.globals().get::<Value>("next")?)?;
    let meter = budget.clone();
    native.set("charge", lua.create_function(move |_, steps: f64| meter.charge(steps as u64))?)?;
    let (meter, shared) = (budget.clone(), Arc::clone(host));
    let catch = move |lua: &Lua, error| match caught(lua, &meter, error)? {
        Value::String(text)
            if text.as_bytes().ends_with(WRITE_TO_FROZEN.as_bytes())
                && shared.hooks().raises_writes =>
        {
            Err(mlua::Error::runtime(WRITE_TO_FROZEN))
        }
        problem => Ok(problem),
    };
    native.set("caught", lua.create_function(catch)?)?;
    let shared = Arc::clone(host);
    native
        .set("sort_handles", lua.create_function(move |_, keys| sort_handles(&shared, &keys))?)?;
    let shared = Arc::clone(host);
    let print = move |_: &Lua, line: LuaString| match &shared.hooks().print {
        Some(print) => print(&line.to_string_lossy()),
        None => Ok(()),
    };
    native.set("print", lua.create_function(print)?)?;

    records::install(lua, &native, host)?;
    tables::install(lua, &native)?;
    casts::install(lua, &native)?;
    math::install(lua, host)?;
    stand_ins::install(lua, &native)?;
    WRAPPERS.iter().try_for_each(|code| {
        let chunk = lua.load(&code[..]).set_mode(ChunkMode::Binary).set_name(format!("={CHUNK}"));
        chunk.call((lua.globals(), &native))
    })
}

/// What `pcall` hands to a script for an error. Running out of memory is raised again.
fn caught(lua: &Lua, budget: &Budget, error: Value) -> mlua::Result<Value> {
    match &error {
        Value::Error(error) => match Cause::of(error) {
            Cause { out_of_memory: true, .. } => Err(budget.stop(Stop::Memory)),
            cause => lua.create_string(cause.message).map(Value::String),
        },
        Value::String(text) if *text == "not enough memory" => Err(budget.stop(Stop::Memory)),
        Value::String(text) if text.as_bytes().starts_with(CHUNK.as_bytes()) => {
            match trace::split_place(&text.to_string_lossy()) {
                Some((CHUNK, _, message)) => lua.create_string(message).map(Value::String),
                _ => Ok(error),
            }
        }
        _ => Ok(error),
    }
}

/// Sorts a list of userdata by the host's order, in place. Returns whether they have one.
fn sort_handles(host: &LibraryState, keys: &Table) -> mlua::Result<bool> {
    let hooks = host.hooks();
    let Some(rank) = &hooks.key_order else { return Ok(false) };
    let mut ranked = Vec::new();
    for key in keys.sequence_values::<Value>() {
        let key = key?;
        let Some(rank) = key.as_userdata().and_then(rank) else { return Ok(false) };
        ranked.push((rank, key));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    if ranked.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return Ok(false);
    }
    for (index, (_, key)) in ranked.into_iter().enumerate() {
        keys.raw_seti(index + 1, key)?;
    }
    Ok(true)
}
