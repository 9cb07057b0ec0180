//! A Luau VM in which a call has the same result on every machine, whatever ran before it.
//!
//! A [`Program`] holds compiled modules. A [`Sandbox`] is a disposable VM with those modules loaded
//! and sealed. Neither knows anything about the game.

mod budget;
mod calibration;
mod compiler;
mod error;
mod guest;
mod library;
mod loader;
mod program;
pub mod raw;
mod seal;
mod tally;
#[cfg(test)]
mod tests;
mod trace;
mod watchdog;

use std::cell::Cell;
use std::sync::Arc;

use mlua::{
    AnyUserData, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table, Value,
};

pub use budget::{Budget, Limits};
pub(crate) use calibration::check_luau;
pub(crate) use compiler::{Allowance, bytecode::Scanned, habits::advice_on};
pub use error::ScriptError;
pub use guest::{Exports, GUEST, GuestGlobals, NATIVE_MODULES};
use library::LibraryState;
pub(crate) use library::stand_ins::STAND_IN;
use loader::Loader;
pub use program::{Dependencies, Program, Source};
use raw::{LockedVm, RawVm, RegistryRef, Stack};
use tally::LineCosts;
pub use tally::Spent;

/// A VM with every module of a [`Program`] loaded and sealed, so that calls leave nothing behind.
pub struct Sandbox {
    program: Program,
    /// What each module returned, in the program's order.
    exports: Vec<Value>,
    /// Whether each ran to its end.
    loaded: Vec<bool>,
    budget: Budget,
    /// The bytes in use past which a run ends with a full collection.
    collect_at: Cell<usize>,
    host: Arc<LibraryState>,
    raw: RawVm,
    lua: Lua,
}

impl Sandbox {
    /// Loads every module, each with a budget of its own, and seals them all.
    pub fn new(program: &Program, limits: Limits) -> Result<Self, Vec<ScriptError>> {
        Self::with_globals(program, limits, |_, _| Ok(()))
    }

    /// Runs set-up code with the memory limit lifted. Under a limit mlua wraps every table write in
    /// a protected call, which costs several times the write.
    pub fn unmetered<R>(&self, run: impl FnOnce() -> R) -> R {
        let set =
            |bytes| self.lua.set_memory_limit(bytes).expect("it was set when the VM was made");
        let before = set(0);
        let result = run();
        set(before);
        result
    }

    /// Like [`Sandbox::new`], but `add` may first add globals, which are then frozen like the rest.
    pub fn with_globals(
        program: &Program,
        limits: Limits,
        add: impl FnOnce(&Lua, &Budget) -> mlua::Result<()>,
    ) -> Result<Self, Vec<ScriptError>> {
        Self::with_guests(program, limits, add, |_, _| Ok(None))
    }

    /// Like [`Sandbox::with_globals`]. Once the packs' modules are sealed, `guest_globals` says what the
    /// program's guests may reach, and they are loaded and sealed in turn.
    pub fn with_guests(
        program: &Program,
        limits: Limits,
        add: impl FnOnce(&Lua, &Budget) -> mlua::Result<()>,
        guest_globals: impl FnOnce(&Lua, &Exports) -> mlua::Result<Option<GuestGlobals>>,
    ) -> Result<Self, Vec<ScriptError>> {
        let (sandbox, errors) = Self::despite_errors(program, limits, add, guest_globals)?;
        if errors.is_empty() { Ok(sandbox) } else { Err(errors) }
    }

    /// A VM with the packs' modules that load, and the errors of all. With any errors, it is fit
    /// only for finding more.
    pub(crate) fn despite_errors(
        program: &Program,
        limits: Limits,
        add: impl FnOnce(&Lua, &Budget) -> mlua::Result<()>,
        guest_globals: impl FnOnce(&Lua, &Exports) -> mlua::Result<Option<GuestGlobals>>,
    ) -> Result<(Self, Vec<ScriptError>), Vec<ScriptError>> {
        let _locale = crate::PlainLocale::enter();
        let budget = Budget::new(limits).map_err(|error| {
            let message = format!("the watchdog's thread could not start: {error}");
            vec![ScriptError { message, machine_dependent: true, ..ScriptError::default() }]
        })?;
        let host = Arc::new(LibraryState::default());
        let loader = Loader::new(program, &budget);
        let explain = |error| vec![error::explain(program, &budget, &error)];

        let libraries = StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT;
        let lua = Lua::new_with(libraries, LuaOptions::new()).map_err(explain)?;
        let raw = RawVm::new(&lua, &budget).map_err(explain)?;
        library::install(&lua, &budget, &host).map_err(explain)?;
        loader.install(&lua).map_err(explain)?;
        add(&lua, &budget).map_err(explain)?;
        let mut sealer = seal::Sealer::freeze_globals(&lua).map_err(explain)?;

        // To mlua, a limit of zero means none.
        lua.set_memory_limit(limits.memory.max(1)).map_err(explain)?;
        raw.lock(|vm| vm.count_steps(&budget));
        let has_long_stretch =
            |loading| program.scanned().any(|(_, code)| code.has_long_stretch(loading));
        raw.lock(|vm| vm.watch_each_instruction(has_long_stretch(true)));

        let (mut exports, mut errors) = loader.load_all(&lua);
        if !errors.iter().any(|error| error.machine_dependent) {
            errors.extend(sealer.seal(&lua, program, &exports).err().into_iter().flatten());
        }
        budget.reset();
        if errors.is_empty()
            && let Some(guests) =
                guest_globals(&lua, &Exports { program, values: &exports }).map_err(explain)?
        {
            loader.allow_guests(&lua, &guests).map_err(explain)?;
            sealer.trust(Value::Table(guests.globals.clone())).map_err(explain)?;
            guests.globals.set_readonly(false);
            // While this flag is up, Luau binds any chunk's globals to the VM's own as it loads,
            // which would hand guests the packs' `require`.
            lua.globals().set_safeenv(false);
            (exports, errors) = loader.load_all(&lua);
            if !errors.is_empty() {
                return Err(errors);
            }
            lua.globals().set_safeenv(true);
            sealer.seal(&lua, program, &exports)?;
            sealer.seal(&lua, program, &loader.scopes())?;
        }
        host.end_loading(&lua).map_err(explain)?;
        raw.lock(|vm| vm.watch_each_instruction(has_long_stretch(false)));
        budget.begin_round();
        let (loaded, collect_at) = (loader.loaded(), Cell::new(limits.memory / 2));
        Ok((
            Self { program: program.clone(), exports, loaded, budget, collect_at, host, raw, lua },
            errors,
        ))
    }

    /// The VM, for making the values that calls take. Call into it only inside [`Sandbox::run`].
    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    /// The function `name` in the table that a module returned.
    pub fn function(&self, pack: &str, module: &str, name: &str) -> Option<Function> {
        self.exported_table(pack, module)?.raw_get(name).ok()
    }

    /// The names that [`Sandbox::function`] finds in a module, sorted.
    pub fn function_names(&self, pack: &str, module: &str) -> Vec<String> {
        let Some(table) = self.exported_table(pack, module) else { return Vec::new() };
        let mut names: Vec<String> = table
            .pairs::<Value, Value>()
            .flatten()
            .filter(|(_, value)| value.is_function())
            .filter_map(|(key, _)| Some(key.as_string()?.to_string_lossy()))
            .collect();
        names.sort();
        names
    }

    /// Whether a module ran to its end.
    pub(crate) fn has_loaded(&self, pack: &str, module: &str) -> bool {
        self.program.find(pack, module).is_some_and(|index| self.loaded[index])
    }

    fn exported_table(&self, pack: &str, module: &str) -> Option<&Table> {
        self.exports[self.program.find(pack, module)?].as_table()
    }

    /// Runs `calls` on a fresh budget. Runs must not nest.
    ///
    /// Luau keeps no stack when memory runs out, so that error may have no place: see
    /// [`Sandbox::blame`].
    #[inline]
    pub fn run<R>(&self, calls: impl FnOnce() -> mlua::Result<R>) -> Result<R, ScriptError> {
        self.run_locked(|_| calls())
    }

    /// Like [`Sandbox::run`], for code that works on the VM's stack.
    #[inline]
    pub fn run_raw<R>(
        &self,
        calls: impl FnOnce(Stack<'_>) -> mlua::Result<R>,
    ) -> Result<R, ScriptError> {
        self.run_locked(|vm| vm.protect(calls))
    }

    #[inline]
    fn run_locked<R>(
        &self,
        calls: impl FnOnce(LockedVm<'_>) -> mlua::Result<R>,
    ) -> Result<R, ScriptError> {
        self.raw.lock(|vm| {
            self.budget.reset();
            let result = calls(vm);
            let result = self.host.end_call(&self.lua).and(result);
            if vm.used_memory() > self.collect_at.get() {
                self.collect();
            }
            let result = result.and_then(|value| self.budget.check().map(|()| value));
            result.map_err(|error| self.fail(&error))
        })
    }

    /// Lets go of values.
    #[inline]
    pub fn release(&self, references: impl IntoIterator<Item = RegistryRef>) {
        for reference in references {
            self.raw.lock(|vm| vm.release(reference));
        }
    }

    /// Runs one function on a fresh budget, and blames it for an error that has no place.
    #[inline]
    pub fn call<R: FromLuaMulti>(
        &self,
        function: &Function,
        arguments: impl IntoLuaMulti,
    ) -> Result<R, ScriptError> {
        self.run(|| function.call(arguments)).map_err(|error| self.blame(function, error))
    }

    /// Places an error at the first line of `function`, unless it has a place already.
    pub fn blame(&self, function: &Function, error: ScriptError) -> ScriptError {
        match self.program.definition(function) {
            Some((module, found)) => error.or_at(&module.source, Some(found.line)),
            None => error,
        }
    }

    #[cold]
    fn fail(&self, error: &mlua::Error) -> ScriptError {
        let error = error::explain(&self.program, &self.budget, error);
        if error.machine_dependent && !self.budget.timed_out() {
            // Luau does not collect when an allocation fails, so the next call would fail too.
            self.collect();
            self.host.end_call(&self.lua).ok();
            // That time is the script's.
            self.budget.check().ok();
        }
        error
    }

    /// Luau's collector does a little for each allocation, so a few large ones outrun it. This is
    /// due again when half of the memory that is left has gone.
    #[cold]
    fn collect(&self) {
        self.lua.gc_collect().ok();
        let used = self.raw.lock(|vm| vm.used_memory());
        self.collect_at.set(used.midpoint(self.budget.limits().memory));
    }

    /// The steps that the current or last run has used.
    pub fn steps_used(&self) -> u64 {
        self.budget.used()
    }

    /// The handle through which Rust functions charge for their work.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Divides every later run among its lines, for [`Budget::drain_lines`] to report.
    pub(crate) fn tally_lines(&self) -> Budget {
        self.budget.keep_tally(|| LineCosts::new(&self.lua, &self.program));
        self.budget.clone()
    }

    /// Sets what `math.random` draws from: a whole number from `low` to `high`, both included.
    /// `low` is never above `high`, and both are within 2^53 of zero.
    pub fn set_random(&self, draw: impl Fn(i64, i64) -> mlua::Result<i64> + Send + 'static) {
        self.host.hooks().random = Some(Box::new(draw));
    }

    /// Sets where the lines from `print` go. Until then, and so while modules load, they are dropped.
    pub fn set_print(&self, print: impl Fn(&str) -> mlua::Result<()> + Send + 'static) {
        self.host.hooks().print = Some(Box::new(print));
    }

    /// Sets whether a write to a frozen table ends a call even within `pcall`. At first it does not.
    pub(crate) fn set_raises_writes(&self, raises: bool) {
        self.host.hooks().raises_writes = raises;
    }

    /// Sets the order of userdata keys in `pairs` and `next`, where they follow all other keys.
    /// A table is refused if such a key has no rank, or shares its rank with another.
    pub fn set_key_order(&self, rank: impl Fn(&AnyUserData) -> Option<u64> + Send + 'static) {
        self.host.hooks().key_order = Some(Box::new(rank));
    }
}
