//! Runs each module once, and gives scripts `require`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mlua::chunk::ChunkMode;
use mlua::{Lua, LuaString, Value};

use super::budget::{Budget, Stop};
use super::error::{self, Cause, ScriptError};
use super::program::Program;
use super::trace;

/// Each level takes native stack.
const MAX_REQUIRE_DEPTH: usize = 64;

/// The search for a near name takes time in proportion to the length.
const MAX_NAME_BYTES: usize = 256;

/// What a `require` costs: it reads the stack and searches the modules.
const REQUIRE_STEPS: u64 = 50;

pub(super) struct Loader {
    program: Program,
    budget: Budget,
    progress: Mutex<Progress>,
}

struct Progress {
    /// For each module that has run, how that ended.
    results: Vec<Option<Result<Value, ScriptError>>>,
    /// The modules that are running, outermost first.
    running: Vec<usize>,
}

impl Loader {
    pub fn new(program: &Program, budget: &Budget) -> Arc<Self> {
        let progress = Progress { results: vec![None; program.modules().len()], running: vec![] };
        Arc::new(Self {
            program: program.clone(),
            budget: budget.clone(),
            progress: progress.into(),
        })
    }

    pub fn install(self: &Arc<Self>, lua: &Lua) -> mlua::Result<()> {
        let loader = Arc::clone(self);
        let require =
            lua.create_function(move |lua, name: LuaString| loader.require(lua, &name))?;
        lua.globals().raw_set("require", require)
    }

    /// Returns what each module returned, in the program's order.
    pub fn load_all(&self, lua: &Lua) -> Result<Vec<Value>, Vec<ScriptError>> {
        let mut exports = Vec::new();
        let mut errors = Vec::new();
        for index in 0..self.program.modules().len() {
            self.budget.reset();
            match self.load(lua, index) {
                Ok(value) => exports.push(value),
                // Each further module could take as long again.
                Err(error) if error.machine_dependent => {
                    errors.push(error);
                    break;
                }
                Err(error) => errors.push(error),
            }
        }
        // A module that requires a broken one fails with the same error.
        errors.sort();
        errors.dedup();
        if errors.is_empty() { Ok(exports) } else { Err(errors) }
    }

    fn require(&self, lua: &Lua, name: &LuaString) -> mlua::Result<Value> {
        self.budget.charge(REQUIRE_STEPS)?;
        if name.as_bytes().len() > MAX_NAME_BYTES {
            return Err(mlua::Error::runtime("no module has so long a name"));
        }
        let caller = trace::capture(lua).iter().find_map(|frame| self.program.chunk(&frame.chunk));
        let caller = caller.ok_or_else(|| mlua::Error::runtime("only a script can `require`"))?;
        let pack = &self.program.modules()[caller].source.pack;
        let index = self.program.resolve_index(pack, &name.to_string_lossy());
        let index = index.map_err(mlua::Error::runtime)?;
        self.check_nesting(index).map_err(mlua::Error::runtime)?;
        self.load(lua, index).map_err(mlua::Error::external)
    }

    fn check_nesting(&self, index: usize) -> Result<(), String> {
        let running = &self.progress().running;
        if let Some(start) = running.iter().position(|&other| other == index) {
            let cycle = running[start..].iter().chain([&index]);
            let names: Vec<&str> = cycle.map(|&at| &*self.program.modules()[at].chunk).collect();
            return Err(format!("modules require each other in a cycle: {}", names.join(" -> ")));
        }
        if running.len() >= MAX_REQUIRE_DEPTH {
            return Err(format!("modules require each other more than {MAX_REQUIRE_DEPTH} deep"));
        }
        Ok(())
    }

    fn load(&self, lua: &Lua, index: usize) -> Result<Value, ScriptError> {
        if let Some(result) = &self.progress().results[index] {
            return result.clone();
        }
        let module = &self.program.modules()[index];
        self.progress().running.push(index);
        let chunk = lua.load(&module.code.bytecode[..]).set_mode(ChunkMode::Binary);
        let result = chunk.set_name(format!("={}", module.chunk)).call(()).map_err(|mut error| {
            // The module that required this one must not carry on through `pcall`.
            if Cause::of(&error).out_of_memory {
                error = self.budget.stop(Stop::Memory);
            }
            error::explain(&self.program, &self.budget, &error).or_at(&module.source, None)
        });
        let mut progress = self.progress();
        progress.running.pop();
        progress.results[index].insert(result).clone()
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
