//! Running `check` hooks for a script or a `std` brain that asks what an order would do.
//!
//! A VM runs one call at a time, so the hooks run in a second one, which is made when it is first
//! needed. A VM is only a cache, so they give there what they would give in the first.

use std::cell::{Cell, RefCell};

use quarrel_sim::ability::CheckHooks;
use quarrel_sim::{Call, Fault, ScriptValue, Scripts, Transaction, World};

use super::Runtime;
use crate::Vm;
use crate::sandbox::ScriptError;

/// The hooks, for the length of one call.
pub struct Checks<'a> {
    runtime: &'a Runtime,
    /// The call is a `check` hook itself, and could otherwise set off no end of them.
    are_skipped: bool,
    steps: Cell<u64>,
    /// A hook ran out of time or memory. The call must fail with that, so that a replay records it.
    failure: RefCell<Option<ScriptError>>,
}

impl<'a> Checks<'a> {
    #[inline]
    pub fn new(runtime: &'a Runtime, call: &Call<'_>) -> Self {
        let may_nest = call.premise.is_some_and(|premise| premise.allows_nesting());
        Self {
            are_skipped: call.is_check && !may_nest,
            runtime,
            steps: Cell::new(0),
            failure: RefCell::new(None),
        }
    }

    /// The steps that the hooks have taken.
    #[inline]
    pub fn finish(self) -> Result<u64, ScriptError> {
        self.failure.into_inner().map_or(Ok(self.steps.get()), Err)
    }

    fn run(&self, world: &World, call: &Call<'_>) -> Result<Option<ScriptValue>, ScriptError> {
        let Runtime { compiled, limits, checker, .. } = self.runtime;
        let mut checker = checker.borrow_mut();
        let vm = match &mut *checker {
            Some(vm) => vm,
            None => {
                checker.insert(Vm::new(compiled, limits).map_err(|mut all| all.remove(0))?.into())
            }
        };
        let mut transaction = Transaction::default();
        let answer = vm.call(world, call, &mut transaction);
        self.steps.set(self.steps.get().saturating_add(transaction.steps));
        match answer.map_err(|fault| *fault) {
            Err(Fault { origin, message, traceback, machine_dependent: true }) => {
                Err(ScriptError {
                    pack: origin.pack.to_string(),
                    file: origin.file.to_string(),
                    line: Some(origin.line),
                    message,
                    traceback,
                    machine_dependent: true,
                })
            }
            answer => Ok(answer.ok()),
        }
    }
}

impl CheckHooks for Checks<'_> {
    fn ask(&self, world: &World, call: &Call<'_>) -> Option<ScriptValue> {
        if self.are_skipped {
            // A use is taken to pass its checks, but a forecast cannot do without its scripts.
            return call.premise.is_none().then_some(ScriptValue::Nil);
        } else if self.failure.borrow().is_some()
            || self.steps.get() > self.runtime.limits.script_steps_per_tick
        {
            return None;
        }
        self.run(world, call).unwrap_or_else(|error| self.failure.replace(Some(error)).and(None))
    }
}

impl super::ActiveCall<'_> {
    /// Lends out the hooks, and charges this call for their steps.
    pub fn with_checks<R>(&self, ask: impl FnOnce(&dyn CheckHooks) -> R) -> mlua::Result<R> {
        let checks = Checks::new(self.runtime, self.frame);
        let answer = ask(&checks);
        let steps = checks.finish().map_err(mlua::Error::external)?;
        self.runtime.sandbox.budget().charge(steps).map(|()| answer)
    }
}
