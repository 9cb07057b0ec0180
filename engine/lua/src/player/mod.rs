//! The VM of one player, which runs a program's sections as one call.

mod globals;

use mlua::Function;
use quarrel_rules::{Id, Limits, Name, Pack, Rules};
use quarrel_sim::{Call, StateKey, Transaction, UnitId, World};

use self::globals::Globals;
pub(crate) use self::globals::STATE_NAMES;
use crate::Compiled;
use crate::api::{self, Env, Runtime};
use crate::sandbox::raw::RegistryRef;
use crate::sandbox::{self, GUEST, Program, Sandbox, ScriptError};
use crate::vm::WATCHDOG;

/// A VM with the packs' modules and one program loaded. Like the main VM, it is only a cache.
pub(crate) struct Player {
    sections: Vec<Section>,
    globals: Globals,
    /// The pack in which the names that its calls use are resolved.
    pack: Id<Pack>,
    runtime: Runtime,
}

/// A section that a program has.
struct Section {
    /// Counted from 1.
    place: u8,
    update: Function,
    reference: RegistryRef,
}

impl Player {
    pub fn new(
        compiled: &Compiled,
        program: &Program,
        limits: &Limits,
    ) -> Result<Self, Vec<ScriptError>> {
        let rules = &*compiled.rules;
        Self::load(compiled, program, limits)
            .map_err(|errors| errors.into_iter().map(|error| reword(error, rules)).collect())
    }

    fn load(
        compiled: &Compiled,
        program: &Program,
        limits: &Limits,
    ) -> Result<Self, Vec<ScriptError>> {
        let (rules, mut limits) = (&*compiled.rules, limits.clone());
        let own = &rules.game.programs;
        let lower = |limit: &mut u64, to: Option<u32>| {
            *limit = to.map_or(*limit, |to| u64::from(to).min(*limit));
        };
        lower(&mut limits.script_steps, own.steps.map(Into::into));
        lower(&mut limits.state_bytes, own.state_bytes);
        lower(&mut limits.script_memory, Some(own.vm_bytes.get()));
        let memory = limits.script_memory.try_into().unwrap_or(usize::MAX);
        let bounds = sandbox::Limits { steps: limits.script_steps, memory, watchdog: WATCHDOG };

        let mut globals = None;
        let sandbox = Sandbox::with_guests(program, bounds, api::add_natives, |lua, exports| {
            let (made, for_guests) = Globals::new(lua, rules, exports)?;
            globals = Some(made);
            Ok(Some(for_guests))
        })?;
        let globals = globals.expect("a sandbox that has loaded has asked for the globals");
        let sections = sections(&sandbox, program, rules)?;
        let mut runtime = Runtime::new(sandbox, compiled, &limits).map_err(|error| vec![error])?;
        runtime.log_bytes = own.log_bytes.into();
        Ok(Self { sections, globals, pack: naming_pack(rules), runtime })
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Runs the sections that `unit` has earned.
    pub fn update(
        &mut self,
        world: &World,
        call: &Call<'_>,
        unit: UnitId,
        transaction: &mut Transaction,
    ) -> Result<(), ScriptError> {
        let Self { sections, globals, pack, runtime } = self;
        let (own, sandbox) = (&world.rules.game.programs, &runtime.sandbox);
        let earned = own.earned.map_or(i64::MAX, |stat| world.stat(&world[unit], stat).floor());
        let mut running = &sections[0].update;
        let result = runtime.enter(world, call, *pack, transaction, |env| {
            globals.offer_libraries(world[unit].derived.tags())?;
            let context = own.are_brains().then(|| runtime.objects.context(env.frame));
            for section in sections.iter().filter(|section| i64::from(section.place) <= earned) {
                running = &section.update;
                globals.in_section(env.stack, section.place, || {
                    env.stack.call(&section.reference, context, |_| ())
                })?;
            }
            // `pcall` must not hide a flood.
            env.check_log()?;
            env.close_states()?;
            check_size(env, unit)
        });
        result.map_err(|error| reword(sandbox.blame(running, error), &world.rules))
    }
}

/// The pack of the first library, or else the last pack, which sees the most.
fn naming_pack(rules: &Rules) -> Id<Pack> {
    let mut offers = rules.game.programs.libraries.values();
    let first = offers.find_map(|it| it.module.map(Id::index).or(it.value.map(Id::index)));
    first.map_or(Id::new(rules.names.packs.len() - 1), |index| rules.names.functions[index].pack)
}

/// At least one, since the loader refuses a program with none.
fn sections(
    sandbox: &Sandbox,
    program: &Program,
    rules: &Rules,
) -> Result<Vec<Section>, Vec<ScriptError>> {
    let own = &rules.game.programs;
    let source = |name: &Name| program.sources().find(|s| s.pack == GUEST && s.module == **name);
    let written =
        (1..=u8::MAX).zip(&own.sections).filter_map(|(at, name)| Some((at, source(name)?)));
    let find = |(place, source): (u8, &sandbox::Source)| {
        let function = |name| sandbox.function(GUEST, &source.module, name);
        let found = function("update").or_else(|| function("think").filter(|_| own.are_brains()));
        let message = "this file has no function `update`: write `function update() ... end`, or \
                       return a table that holds one";
        let update = found.ok_or_else(|| vec![ScriptError::at(source, Some(1), message)])?;
        let reference = sandbox
            .run(|| RegistryRef::new(sandbox.lua(), &update))
            .map_err(|error| vec![error])?;
        Ok(Section { place, update, reference })
    };
    written.map(find).collect()
}

/// Holds `memory` and every `vars` together to the limit of one state table.
fn check_size(env: Env, unit: UnitId) -> mlua::Result<()> {
    let bytes = env.work(|work| {
        let table = |key: StateKey| {
            let new = work.changed.iter().find(|(own, _)| *own == key).map(|(_, table)| table);
            new.or_else(|| env.world.memory.table(key))
        };
        let slots = (0..=env.rules().game.programs.sections.len() as u8)
            .take_while(|_| !work.changed.is_empty() || !work.edits.is_empty());
        let tables = slots.filter_map(|slot| table(StateKey::Program(unit, slot)));
        let edits = work.edits.iter().filter(|edit| matches!(edit.key, StateKey::Program(..)));
        let whole = tables.map(|table| table.size().with_points()).sum::<u64>();
        edits.fold(whole, |bytes, edit| bytes + edit.new.with_points() - edit.old.with_points())
    });
    let most = env.limits().state_bytes;
    if bytes <= most {
        return Ok(());
    }
    let message = format!("`memory` and `vars` together are larger than the limit of {most} bytes");
    Err(mlua::Error::runtime(message))
}

/// A program with libraries has no `ctx`, so advice about it would mislead.
fn reword(mut error: ScriptError, rules: &Rules) -> ScriptError {
    if !rules.game.programs.are_brains() {
        error.message = error.message.replace("in `ctx.state`", "in `vars` or `memory`");
    }
    error
}
