//! Measuring each call that a match makes of its scripts.

use std::collections::BTreeMap;
use std::time::Instant;

use quarrel_rules::{Function, Id, Name, Origin};
use quarrel_sim::{Call, Callee, Fault, Owner, ScriptValue, Scripts, Transaction, World};

use super::Vm;
use crate::sandbox::{GUEST, Sandbox, Source, Spent};

/// A function as it runs for one definition, or a player's program.
#[derive(Default)]
pub struct HookCost {
    /// `None` for a program.
    pub pack: Option<String>,
    pub function: String,
    pub owner: Option<Owner>,
    pub calls: u64,
    pub faults: u64,
    pub most_steps: u64,
    pub spent: Spent,
    /// By file, and then by line.
    pub files: BTreeMap<String, FileCost>,
}

/// The lines of one script that a hook ran.
pub struct FileCost {
    pub source: Source,
    pub lines: BTreeMap<u32, Spent>,
}

impl FileCost {
    /// `None` for a file of a program.
    pub fn pack(&self) -> Option<&str> {
        Some(&*self.source.pack).filter(|pack| *pack != GUEST)
    }
}

/// Tells hooks apart without spelling their names on each call.
pub type HookKey = (Result<Id<Function>, Name>, Option<Owner>);

/// Wraps a VM, and measures each call that the world makes of it.
pub struct Profiler {
    vm: Vm,
    by_line: bool,
    pub hooks: BTreeMap<HookKey, HookCost>,
}

impl Profiler {
    /// Measuring `by_line` slows each step many times over, though it changes no result.
    pub fn new(mut vm: Vm, by_line: bool) -> Self {
        if by_line {
            vm.answers.clear();
        }
        Self { vm, by_line, hooks: BTreeMap::new() }
    }
}

impl Vm {
    /// Where a call runs. A player's VM is loaded here, so that its first call does not pay for that.
    fn sandbox_of(&mut self, world: &World, call: &Call<'_>) -> Option<&Sandbox> {
        match call.program.zip(call.actor) {
            Some((brain, unit)) => {
                Some(&self.player(world[unit].team, brain).ok()?.runtime().sandbox)
            }
            None => Some(&self.runtime.sandbox),
        }
    }

    fn describe(&self, call: &Call<'_>) -> HookCost {
        let (pack, function) = match (&call.function, self.name_parts(&call.function)) {
            (Callee::Named(brain), _) if call.program.is_some() => (None, brain.to_string()),
            (_, (pack, module, name)) => (Some(pack.into()), format!("{module}.{name}")),
        };
        HookCost { pack, function, owner: call.owner, ..HookCost::default() }
    }
}

impl Scripts for Profiler {
    fn call(
        &mut self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>> {
        let Self { vm, by_line, hooks } = self;
        let tallied = vm.sandbox_of(world, call).filter(|_| *by_line).map(Sandbox::tally_lines);
        let started = Instant::now();
        let result = vm.call(world, call, transaction);
        let spent = Spent { time: started.elapsed(), steps: transaction.steps };

        let function = match &call.function {
            Callee::Linked(id) => Ok(*id),
            Callee::Named(name) => Err(name.clone()),
        };
        let hook = hooks.entry((function, call.owner)).or_insert_with(|| vm.describe(call));
        hook.calls += 1;
        hook.faults += u64::from(result.is_err());
        hook.most_steps = hook.most_steps.max(spent.steps);
        hook.spent += spent;
        if let Some(budget) = tallied {
            budget.drain_lines(|source, line, spent| {
                let new = || FileCost { source: source.clone(), lines: BTreeMap::new() };
                let file = hook.files.entry(source.file.clone()).or_insert_with(new);
                *file.lines.entry(line).or_default() += spent;
            });
        }
        result
    }

    fn begin_round(&mut self) {
        self.vm.begin_round();
    }

    fn locate(&self, function: &Callee) -> Origin {
        self.vm.locate(function)
    }
}
