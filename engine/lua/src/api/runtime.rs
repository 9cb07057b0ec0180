//! What the API keeps for as long as its VM lasts.

use std::cell::RefCell;

use mlua::{LuaString, Value};
use quarrel_rules::Limits;
use quarrel_sim::Plain;
use rustc_hash::FxHashMap;

use super::Env;
use super::env::current;
use super::objects::{self, Objects};
use crate::Compiled;
use crate::sandbox::{Sandbox, ScriptError};

/// A sandbox with the API installed.
pub struct Runtime {
    pub compiled: Compiled,
    pub limits: Limits,
    /// What one call may log.
    pub log_bytes: usize,
    pub objects: Objects,
    /// The keys of a position.
    pub axes: [LuaString; 2],
    /// Frozen copies of parts of the rules, by the address of the original.
    content: RefCell<FxHashMap<usize, Value>>,
    pub sandbox: Sandbox,
}

impl Runtime {
    pub fn new(
        sandbox: Sandbox,
        compiled: &Compiled,
        limits: &Limits,
    ) -> Result<Self, ScriptError> {
        sandbox.set_random(|low, high| {
            Ok(current(|env| env.frame.rng.borrow_mut().between(low, high)))
        });
        sandbox.set_print(|line| current(|env| env.log(line)));
        sandbox.set_key_order(|key| {
            current(|env| objects::unit_of(env, key)).map(|unit| unit.index() as u64)
        });
        let lua = sandbox.lua();
        let (objects, axes) = sandbox
            .run(|| Ok((Objects::new(lua)?, [lua.create_string("x")?, lua.create_string("y")?])))?;
        let (compiled, limits) = (compiled.clone(), limits.clone());
        Ok(Self {
            compiled,
            limits,
            log_bytes: 4096,
            objects,
            axes,
            content: RefCell::default(),
            sandbox,
        })
    }
}

impl Env<'_> {
    /// A frozen copy of `part`, which must lie inside the rules. It is made once for each VM, and
    /// so cannot be charged for.
    pub fn content<T>(self, part: &T, convert: impl FnOnce(&T) -> Plain) -> mlua::Result<Value> {
        let address = std::ptr::from_ref(part).addr();
        if let Some(value) = self.runtime.content.borrow().get(&address) {
            return Ok(value.clone());
        }
        let value = self.frozen(&convert(part))?;
        self.runtime.content.borrow_mut().insert(address, value.clone());
        Ok(value)
    }
}
