//! Runs the simulation's calls in a sandbox.

use std::time::Duration;

use mlua::Value;
use quarrel_rules::{Function, Id, Limits, Origin, Pack, nearest};
use quarrel_sim::{Call, Callee, Fault, Plain, Scripts, Transaction, World};

use crate::Compiled;
use crate::api::{self, Env, Frame, Runtime};
use crate::sandbox::{self, Sandbox, ScriptError};

/// Far more than the default step budget takes, even on a busy machine.
const WATCHDOG: Duration = Duration::from_secs(5);

/// A VM with every script loaded. It is only a cache: a new one gives the same results.
pub struct Vm {
    /// By [`Id<Function>`].
    linked: Vec<Option<mlua::Function>>,
    runtime: Runtime,
}

impl Vm {
    /// Runs and seals every module, and reports the errors of them all.
    pub fn new(compiled: &Compiled, limits: &Limits) -> Result<Self, Vec<ScriptError>> {
        let memory = limits.script_memory.try_into().unwrap_or(usize::MAX);
        let bounds = sandbox::Limits { steps: limits.script_steps, memory, watchdog: WATCHDOG };
        let sandbox = Sandbox::new(&compiled.program, bounds)?;
        let names = &compiled.rules.names;
        let find = |function: &Function| {
            let pack = &names.packs[function.pack.index()].name;
            sandbox.function(pack, &function.module, &function.name)
        };
        let linked = names.functions.iter().map(find).collect();
        let runtime = Runtime::new(sandbox, compiled, limits).map_err(|error| vec![error])?;
        Ok(Self { linked, runtime })
    }

    /// The functions that content names and no script has, each with the `module.function` that
    /// was most likely meant.
    pub fn missing(&self) -> Vec<(Id<Function>, Option<String>)> {
        let Runtime { compiled, sandbox, .. } = &self.runtime;
        let names = &compiled.rules.names;
        let suggest = |function: &Function| {
            let pack = &*names.packs[function.pack.index()].name;
            let modules = compiled.program.sources().filter(|source| source.pack == pack);
            let module = nearest(&function.module, modules.map(|source| &*source.module))?;
            let exported = sandbox.function_names(pack, module);
            let name = nearest(&function.name, exported.iter().map(String::as_str))?;
            Some(format!("{module}.{name}"))
        };
        let absent = (0..self.linked.len()).filter(|&index| self.linked[index].is_none());
        absent.map(|index| (Id::new(index), suggest(&names.functions[index]))).collect()
    }

    /// The pack, the module and the name of a function, which need not exist.
    fn spell<'a>(&'a self, callee: &'a Callee) -> (&'a str, &'a str, &'a str) {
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
        let (pack, module, name) = self.spell(callee);
        let function = self.runtime.sandbox.function(pack, module, name)?;
        Some((function, self.runtime.compiled.rules.names.pack(pack)?))
    }

    #[inline]
    fn run(
        &self,
        (function, pack): (&mlua::Function, Id<Pack>),
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<Plain, Box<Fault>> {
        let (runtime, sandbox) = (&self.runtime, &self.runtime.sandbox);
        let frame = Frame::new(call, pack, &transaction.rng);
        let env = Env { world, runtime, frame: &frame };
        let result = api::enter(env, call.data, || {
            sandbox.run(|| {
                let returned = function.call::<Value>(runtime.objects.context(&frame))?;
                let returned = env.to_plain(&returned, "the returned value")?;
                Ok((returned, env.changed_states()?))
            })
        });
        transaction.steps = sandbox.steps_used();
        runtime.objects.trim();
        let (returned, states) = result.map_err(|error| fault(sandbox.blame(function, error)))?;
        frame.commit(states, transaction);
        Ok(returned)
    }
}

impl Scripts for Vm {
    fn call(
        &mut self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<Plain, Box<Fault>> {
        if let Callee::Linked(id) = call.function
            && let Some(function) = &self.linked[id.index()]
        {
            let pack = self.runtime.compiled.rules.names.functions[id.index()].pack;
            return self.run((function, pack), world, call, transaction);
        }
        let Some((function, pack)) = self.look_up(&call.function) else {
            transaction.steps = 0;
            let (pack, module, name) = self.spell(&call.function);
            let message = format!("`{pack}` has no function `{module}.{name}`");
            let origin = self.locate(&call.function);
            return Err(Box::new(Fault { origin, message, ..Fault::default() }));
        };
        self.run((&function, pack), world, call, transaction)
    }

    fn locate(&self, callee: &Callee) -> Origin {
        let Runtime { compiled, sandbox, .. } = &self.runtime;
        let defined = self.look_up(callee).map(|(found, _)| sandbox.blame(&found, <_>::default()));
        defined.filter(|place| !place.file.is_empty()).as_ref().map(origin).unwrap_or_else(|| {
            let (pack, module, _) = self.spell(callee);
            let source = compiled.program.sources().find(|s| s.pack == pack && s.module == module);
            let file = source.map_or("", |source| &source.file).into();
            Origin { pack: pack.into(), file, line: source.is_some().into() }
        })
    }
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
