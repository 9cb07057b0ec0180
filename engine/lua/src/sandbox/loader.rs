//! Runs each module once, and gives scripts `require`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mlua::chunk::ChunkMode;
use mlua::{Lua, LuaString, Table, Value};
use quarrel_rules::nearest;

use super::budget::{Budget, Stop};
use super::error::{self, Cause, ScriptError};
use super::guest::{GUEST, GuestGlobals, NATIVE_MODULES};
use super::program::{Program, is_relative};
use super::trace;

/// Each level takes native stack.
const MAX_REQUIRE_DEPTH: usize = 64;

/// All modules together may take this many times the steps of one.
const MAX_LOAD_BUDGETS: u64 = 100;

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
    /// For each guest that has run, its own globals.
    scopes: Vec<Value>,
    guest_globals: Option<GuestGlobals>,
}

impl Loader {
    pub fn new(program: &Program, budget: &Budget) -> Arc<Self> {
        let count = program.modules().len();
        let results =
            program.modules().iter().map(|module| module.error.clone().map(Err)).collect();
        let scopes = vec![Value::Nil; count];
        let progress = Progress { results, running: vec![], scopes, guest_globals: None };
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

    /// Lets guests load from now on.
    pub fn allow_guests(
        self: &Arc<Self>,
        lua: &Lua,
        guest_globals: &GuestGlobals,
    ) -> mlua::Result<()> {
        let (loader, offered) = (Arc::clone(self), guest_globals.modules.clone());
        let require = move |lua: &Lua, name| loader.require_for_guest(lua, &name, offered.as_ref());
        guest_globals.add_library(lua, lua.create_function(require)?)?;
        self.progress().guest_globals = Some(guest_globals.clone());
        Ok(())
    }

    /// The globals that each guest has defined, in the program's order.
    pub fn scopes(&self) -> Vec<Value> {
        self.progress().scopes.clone()
    }

    /// Whether each module has run to its end, in the program's order.
    pub fn loaded(&self) -> Vec<bool> {
        self.progress().results.iter().map(|result| matches!(result, Some(Ok(_)))).collect()
    }

    /// Returns what each module returned, in the program's order, and the errors of those that
    /// failed. Guests are left out until [`Loader::allow_guests`] is called.
    pub fn load_all(&self, lua: &Lua) -> (Vec<Value>, Vec<ScriptError>) {
        let mut exports = vec![Value::Nil; self.program.modules().len()];
        let mut errors = Vec::new();
        let (mut steps, most) = (0, self.budget.limits().steps.saturating_mul(MAX_LOAD_BUDGETS));
        for (index, export) in exports.iter_mut().enumerate() {
            if self.program.modules()[index].source.pack == GUEST
                && self.progress().guest_globals.is_none()
            {
                continue;
            }
            self.budget.reset();
            match self.load(lua, index) {
                Ok(value) => *export = value,
                // Each further module could take as long again.
                Err(error) if error.machine_dependent => {
                    errors.push(error);
                    break;
                }
                Err(error) => errors.push(error),
            }
            steps += self.budget.used();
            if steps > most {
                let message = format!("the modules took more than {most} steps in all to load");
                errors.push(ScriptError::at(&self.program.modules()[index].source, None, message));
                break;
            }
        }
        // A module that requires a broken one fails with the same error.
        errors.sort();
        errors.dedup();
        (exports, errors)
    }

    fn read_name(&self, name: &LuaString) -> mlua::Result<String> {
        self.budget.charge(REQUIRE_STEPS)?;
        if name.as_bytes().len() > MAX_NAME_BYTES {
            return Err(mlua::Error::runtime("no module has so long a name"));
        }
        Ok(name.to_string_lossy())
    }

    fn require(&self, lua: &Lua, name: &LuaString) -> mlua::Result<Value> {
        let name = self.read_name(name)?;
        let caller = self.caller(lua, |_| true)?;
        if is_relative(&name) {
            return self.require_relative(lua, caller, &name);
        }
        self.require_from(lua, &self.program.modules()[caller].source.pack, &name)
    }

    /// The innermost module that is running, of those in some packs.
    fn caller(&self, lua: &Lua, is_wanted: impl Fn(&str) -> bool) -> mlua::Result<usize> {
        let frames = trace::capture(lua);
        let mut callers = frames.iter().filter_map(|frame| self.program.chunk(&frame.chunk));
        let caller = callers.find(|&index| is_wanted(&self.program.modules()[index].source.pack));
        caller.ok_or_else(|| mlua::Error::runtime("only a script can `require`"))
    }

    fn require_relative(&self, lua: &Lua, caller: usize, path: &str) -> mlua::Result<Value> {
        let index = self.program.resolve_relative(caller, path).map_err(mlua::Error::runtime)?;
        self.load_nested(lua, index)
    }

    /// It never takes a pack for its caller, since a guest may hand it to a pack's function.
    fn require_for_guest(
        &self,
        lua: &Lua,
        name: &LuaString,
        offered: Option<&Table>,
    ) -> mlua::Result<Value> {
        let name = self.read_name(name)?;
        if is_relative(&name) {
            return self.require_relative(lua, self.caller(lua, |pack| pack == GUEST)?, &name);
        }
        if let Some(own) = self.program.locate(GUEST, &name) {
            return self.load_nested(lua, own);
        }
        let Some(offered) = offered else { return self.require_from(lua, GUEST, &name) };
        if let Some(module) = offered.raw_get(&*name)? {
            return Ok(module);
        }
        let own = self.program.sources().filter(|source| source.pack == GUEST);
        let mut known: Vec<_> = own.map(|source| source.module.clone()).collect();
        known.extend(offered.pairs::<String, Value>().flatten().map(|(name, _)| name));
        known.sort();
        let meant = nearest(&name, known.iter().map(String::as_str));
        let help = meant.map(|meant| format!(": did you mean `{meant}`?")).unwrap_or_default();
        Err(mlua::Error::runtime(format!("no library or module is named `{name}`{help}")))
    }

    fn require_from(&self, lua: &Lua, pack: &str, name: &str) -> mlua::Result<Value> {
        if let Some(natives) = lua.globals().raw_get::<Option<Table>>(NATIVE_MODULES)?
            && let Some(module) = natives.raw_get(name)?
        {
            return Ok(module);
        }
        self.load_nested(lua, self.program.resolve_index(pack, name).map_err(mlua::Error::runtime)?)
    }

    fn load_nested(&self, lua: &Lua, index: usize) -> mlua::Result<Value> {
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
        let result = self.run(lua, index).map_err(|mut error| {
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

    /// A guest that returns nothing exports its globals.
    fn run(&self, lua: &Lua, index: usize) -> mlua::Result<Value> {
        let module = &self.program.modules()[index];
        let chunk = lua.load(&module.code.bytecode[..]).set_mode(ChunkMode::Binary);
        let chunk = chunk.set_name(format!("={}", module.chunk));
        let guest_globals =
            self.progress().guest_globals.clone().filter(|_| module.source.pack == GUEST);
        let name = self.program.required_as(index);
        let Some(guest_globals) = guest_globals else { return chunk.call(name) };
        let scope = guest_globals.scope(lua)?;
        self.progress().scopes[index] = Value::Table(scope.clone());
        let returned: Option<Value> = chunk.set_environment(scope.clone()).call(name)?;
        Ok(returned.unwrap_or(Value::Table(scope)))
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
