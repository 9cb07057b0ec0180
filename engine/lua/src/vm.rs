//! Runs the simulation's calls in a sandbox.

mod answers;
pub mod profile;

use std::collections::hash_map::Entry;
use std::time::Duration;

use quarrel_rules::{Brain, Function, Id, Limits, Name, Origin, Pack, WHOLE};
use quarrel_sim::brains::tactics::{Options, Tactic};
use quarrel_sim::{
    Call, Callee, Fault, Owner, ScriptValue, Scripts, TeamId, Transaction, UnitId, World,
};
use rustc_hash::FxHashMap;

use self::answers::Answers;
use crate::Compiled;
use crate::api::checks::Checks;
use crate::api::{self, Runtime, tactics};
use crate::player::Player;
use crate::sandbox::raw::RegistryRef;
use crate::sandbox::{self, GUEST, Sandbox, ScriptError};

/// Far more than the default step budget takes, even on a busy machine.
pub(crate) const WATCHDOG: Duration = Duration::from_secs(5);

/// A VM with every script loaded. It is only a cache: a new one gives the same results.
pub struct Vm {
    /// By [`Id<Function>`].
    linked: Vec<Option<Callable>>,
    /// Likewise. It is empty if every call must be run, as for a profile.
    answers: Vec<Answers>,
    /// The functions that scripts have named, once they are first called.
    named: FxHashMap<Name, Callable>,
    /// The VM of each player, made on its first update.
    players: FxHashMap<(TeamId, Id<Brain>), Player>,
    /// What each brain's `data` tells a `std` brain, or what is wrong with it.
    brain_options: FxHashMap<Id<Brain>, Result<Options, String>>,
    pub(crate) runtime: Runtime,
}

/// A function that is ready to call, and its pack.
struct Callable {
    function: RegistryRef,
    pack: Id<Pack>,
    /// The `std` brain that it is, which is played without entering Lua.
    tactic: Option<Tactic>,
}

impl Callable {
    fn new(sandbox: &Sandbox, (function, pack): (mlua::Function, Id<Pack>)) -> Option<Self> {
        let tactic = sandbox.unmetered(|| tactics::tactic_of(sandbox.lua(), &function));
        let function = sandbox.unmetered(|| RegistryRef::new(sandbox.lua(), function)).ok()?;
        Some(Self { function, pack, tactic })
    }
}

impl Vm {
    /// Runs and seals every module, and reports the errors of them all.
    pub fn new(compiled: &Compiled, limits: &Limits) -> Result<Self, Vec<ScriptError>> {
        let sandbox = Sandbox::with_globals(&compiled.program, bounds(limits), api::add_natives)?;
        let names = &compiled.rules.names;
        let find = |function: &Function| {
            let pack = &names.packs[function.pack.index()].name;
            let found = sandbox.function(pack, &function.module, &function.name)?;
            Callable::new(&sandbox, (found, function.pack))
        };
        let linked = names.functions.iter().map(find).collect();
        let runtime = Runtime::new(sandbox, compiled, limits).map_err(|error| vec![error])?;
        let (named, players, brain_options) = Default::default();
        let answers = names.functions.iter().map(|_| Answers::default()).collect();
        Ok(Self { linked, answers, named, players, brain_options, runtime })
    }

    /// Runs `calls` with the VM's lock taken once, which spares each call that much.
    pub fn hold<R>(&mut self, calls: impl FnOnce(&mut Self) -> R) -> R {
        self.runtime.sandbox.lua().clone().exec_raw_lua(|_| calls(self))
    }

    /// Loads every player's program once, and reports the errors of them all.
    pub fn check_programs(&self) -> Result<(), Vec<ScriptError>> {
        let Runtime { compiled, limits, .. } = &self.runtime;
        let failures = compiled.players.values().map(|it| Player::new(compiled, it, limits).err());
        let mut errors: Vec<_> = failures.flatten().flatten().collect();
        errors.sort();
        errors.dedup();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    #[inline]
    fn player(&mut self, team: TeamId, brain: Id<Brain>) -> Result<&mut Player, ScriptError> {
        let Runtime { compiled, limits, .. } = &self.runtime;
        Ok(match self.players.entry((team, brain)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let id = compiled.rules[brain].program.as_ref();
                let program = id.and_then(|id| compiled.players.get(id));
                let program = program.expect("the loader checks that each brain's program exists");
                entry.insert(
                    Player::new(compiled, program, limits).map_err(|mut all| all.remove(0))?,
                )
            }
        })
    }

    /// Whether the scripts have every function that content names. [`crate::audit`] tells which they lack.
    pub fn is_linked(&self) -> bool {
        let wanted = &self.runtime.compiled.rules.names.functions;
        self.linked
            .iter()
            .zip(wanted)
            .all(|(found, wanted)| found.is_some() || &*wanted.name == WHOLE)
    }

    /// Whether a script has this function.
    pub fn has(&self, callee: &Callee) -> bool {
        self.look_up(callee).is_some()
    }

    /// The pack, the module and the name of a function, which need not exist.
    fn name_parts<'a>(&'a self, callee: &'a Callee) -> (&'a str, &'a str, &'a str) {
        let names = &self.runtime.compiled.rules.names;
        match callee {
            Callee::Linked(id) => {
                let function = &names.functions[id.index()];
                (&names.packs[function.pack.index()].name, &function.module, &function.name)
            }
            Callee::Named(full) => {
                let (pack, path) = full.split_once(':').unwrap_or(("", full));
                let (module, name) = path.rsplit_once('.').unwrap_or(("", path));
                (pack, module, name)
            }
        }
    }

    fn look_up(&self, callee: &Callee) -> Option<(mlua::Function, Id<Pack>)> {
        let (pack, module, name) = self.name_parts(callee);
        let function = self.runtime.sandbox.function(pack, module, name)?;
        Some((function, self.runtime.compiled.rules.names.pack(pack)?))
    }

    /// Makes a function that a script has named ready to call, if it exists.
    #[inline]
    fn prepare(&mut self, callee: &Callee) {
        if let Callee::Named(name) = callee
            && !self.named.contains_key(name)
            && let Some(function) = self.look_up(callee)
            && let Some(found) = Callable::new(&self.runtime.sandbox, function)
        {
            self.named.insert(name.clone(), found);
        }
    }

    /// A function that is linked or prepared.
    #[inline]
    fn find(&self, callee: &Callee) -> Option<&Callable> {
        match callee {
            Callee::Linked(id) => self.linked[id.index()].as_ref(),
            Callee::Named(name) => self.named.get(name),
        }
    }

    #[cold]
    fn blame(&self, callee: &Callee, error: ScriptError) -> Box<Fault> {
        fault(match self.look_up(callee) {
            Some((function, _)) => self.runtime.sandbox.blame(&function, error),
            None => error,
        })
    }
}

impl Vm {
    #[inline(never)]
    fn update_program(
        &mut self,
        world: &World,
        call: &Call<'_>,
        (brain, unit): (Id<Brain>, UnitId),
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>> {
        let player = self.player(world[unit].team, brain);
        let updated = player.and_then(|it| it.update(world, call, unit, transaction));
        updated.map(|()| ScriptValue::Nil).map_err(|mut error| {
            if error.pack == GUEST {
                let names = &world.rules.names;
                error.pack = names.packs[names.label(brain).pack.index()].name.to_string();
            }
            fault(error)
        })
    }

    #[inline(never)]
    fn play_std_brain(
        &mut self,
        world: &World,
        call: &Call<'_>,
        (brain, tactic): (Id<Brain>, Tactic),
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>> {
        let read = || tactics::options_in(world, call.data);
        match self.brain_options.entry(brain).or_insert_with(read) {
            Ok(options) => {
                let checks = Checks::new(&self.runtime, call);
                tactics::play(world, call, (tactic, options), &checks, transaction);
                transaction.steps =
                    transaction.steps.saturating_add(checks.finish().map_err(fault)?);
                Ok(ScriptValue::Nil)
            }
            Err(message) => {
                let message =
                    format!("in the `data` of brain `{}`, {message}", world.rules.name(brain));
                let origin = self.locate(&call.function);
                Err(Box::new(Fault { origin, message, ..Fault::default() }))
            }
        }
    }

    /// Runs a function that is linked or prepared.
    #[inline(never)]
    fn run(
        &self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>> {
        let Some(Callable { function, pack, .. }) = self.find(&call.function) else {
            transaction.steps = 0;
            let (pack, module, name) = self.name_parts(&call.function);
            let message = format!("`{pack}` has no function `{module}.{name}`");
            let origin = self.locate(&call.function);
            return Err(Box::new(Fault { origin, message, ..Fault::default() }));
        };
        let result = self.runtime.enter(world, call, *pack, transaction, |env| {
            let context = env.runtime.objects.context(env.frame);
            let returned = env
                .stack
                .call(function, Some(context), |value| env.to_plain(value, "the returned value"))?;
            env.close_states().map(|()| returned)
        });
        result.map_err(|error| self.blame(&call.function, error))
    }
}

impl Scripts for Vm {
    fn call(
        &mut self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>> {
        if let Some(program) = call.program.zip(call.actor) {
            return self.update_program(world, call, program, transaction);
        }
        self.prepare(&call.function);
        if let Some(Owner::Brain(brain)) = call.owner
            && let Some(tactic) = self.find(&call.function).and_then(|it| it.tactic)
        {
            return self.play_std_brain(world, call, (brain, tactic), transaction);
        }
        let (&Callee::Linked(id), Some(occasion), false) =
            (&call.function, answers::occasion(world, call), self.answers.is_empty())
        else {
            return self.run(world, call, transaction);
        };
        if let Some((value, steps)) = self.answers[id.index()].find(occasion, world, call) {
            transaction.steps = steps;
            return Ok(value);
        }
        self.runtime.readings.begin();
        let value = self.run(world, call, transaction)?;
        self.runtime.readings.finish(|readings| {
            self.answers[id.index()].keep(occasion, readings, (&value, transaction.steps));
        });
        Ok(value)
    }

    fn begin_round(&mut self) {
        let players = self.players.values().map(Player::runtime);
        players.chain([&self.runtime]).for_each(Runtime::begin_round);
    }

    fn locate(&self, callee: &Callee) -> Origin {
        let Runtime { compiled, sandbox, .. } = &self.runtime;
        let defined = self.look_up(callee).map(|(found, _)| sandbox.blame(&found, <_>::default()));
        defined.filter(|place| !place.file.is_empty()).as_ref().map(origin).unwrap_or_else(|| {
            let (pack, module, _) = self.name_parts(callee);
            let source = compiled.program.sources().find(|s| s.pack == pack && s.module == module);
            let file = source.map_or("", |source| &source.file).into();
            Origin { pack: pack.into(), file, line: source.is_some().into() }
        })
    }
}

pub(crate) fn bounds(limits: &Limits) -> sandbox::Limits {
    let memory = limits.script_memory.try_into().unwrap_or(usize::MAX);
    sandbox::Limits { steps: limits.script_steps, memory, watchdog: WATCHDOG }
}

fn origin(error: &ScriptError) -> Origin {
    let (pack, file) = (error.pack.as_str().into(), error.file.as_str().into());
    Origin { pack, file, line: error.line.unwrap_or(0) }
}

#[cold]
fn fault(error: ScriptError) -> Box<Fault> {
    let origin = origin(&error);
    let ScriptError { message, traceback, machine_dependent, .. } = error;
    Box::new(Fault { origin, message, traceback, machine_dependent })
}
