//! The objects that scripts hold: `ctx`, units, and the stats of units.
//!
//! None of them holds anything that a script can change. The source and the target of a call get
//! two handles that are made ahead, so `ctx.source.stats` is a chain of table look-ups and only the
//! stat itself comes from Rust.

use quarrel_rules::Fixed;
use quarrel_sim::teams::shared;
use std::cell::{Cell, RefCell};

use mlua::{AnyUserData, Lua, Result, Table};
use quarrel_rules::{Id, Stat};
use quarrel_sim::UnitId;

use super::declare::Access;
use super::env::{ActiveCall, Environment, Frame, current, for_reading};
use super::input::Input;
use super::output::{Output, Pushed};
use super::readings::Reading;
use super::rereading::{Holder, Rereading};
use super::topics::{self, context, unit};
use super::{Env, Stack, Value, fail, within};
use crate::sandbox::Sandbox;
use crate::sandbox::raw::{RegistryRef, native, native_index, new_object};

/// Past this many, the objects made for units are let go when a call ends.
const MOST_OBJECTS: usize = 1 << 16;

/// Which value of a stat is read.
#[derive(Clone, Copy)]
pub enum Measure {
    Current = 1,
    Max,
    Base,
}

/// The number inside an object. Its low two bits are a [`Measure`] for `unit.stats` and the like, or
/// 0 for a unit's handle. The rest is 0 for the call's source, 1 for its target, or else 2 more than
/// a unit's index.
#[derive(Clone, Copy)]
struct Code(u64);

impl Code {
    fn new(whose: usize, measure: Option<Measure>) -> Self {
        Self((whose as u64) << 2 | measure.map_or(0, |measure| measure as u64))
    }

    #[inline]
    fn unit(self, call: &ActiveCall) -> UnitId {
        match (self.0 >> 2) as usize {
            slot @ (0 | 1) => call.frame.pinned[slot].expect("no handle outlives its call"),
            number => Id::new(number - 2),
        }
    }

    #[inline]
    fn measure(self) -> Option<Measure> {
        [None, Some(Measure::Current), Some(Measure::Max), Some(Measure::Base)][self.0 as usize & 3]
    }
}

/// The objects of one VM.
pub struct Objects {
    /// `ctx`, by which of the two handles its source, target and unit have.
    contexts: Vec<RegistryRef>,
    /// The address of the metatable that those share.
    context_metatable: usize,
    pub(super) rereading: Rereading,
    pinned: [RegistryRef; 2],
    /// The metatables of a handle and of stats.
    metatables: [RegistryRef; 2],
    /// Handles and each measure of stats, by whose they are. They are made on first use.
    made: RefCell<[Vec<Option<RegistryRef>>; 4]>,
    made_count: Cell<usize>,
}

impl Objects {
    pub fn new(lua: &Lua) -> Result<Self> {
        let member = native_index(lua, |stack, object, key| {
            current(stack, |env| unit::member(env, Code(object).unit(env), key))?;
            Ok(1)
        })?;
        let stat = native_index(lua, |stack, object, key| {
            for_reading(stack, |env| read_stat(env, Code(object), key))
        })?;
        let metatables = [metatable(lua, "Unit", member)?, metatable(lua, "Stats", stat)?];
        let holders = [lua.create_table()?, lua.create_table()?, lua.create_table()?];
        let [first, second] = [0, 1].map(|slot| pin(lua, slot, &holders[slot], &metatables[1]));
        let handles = [first?, second?];
        let shared = context_metatable(lua, &holders[Holder::Context as usize])?;
        Ok(Self {
            contexts: contexts(lua, &handles, &shared)?,
            context_metatable: shared.to_pointer().addr(),
            rereading: Rereading::new(lua, &holders)?,
            pinned: [RegistryRef::new(lua, &handles[0])?, RegistryRef::new(lua, &handles[1])?],
            metatables,
            made: RefCell::default(),
            made_count: Cell::new(0),
        })
    }

    /// The `ctx` for a call.
    #[inline]
    pub fn context(&self, frame: &Frame) -> &RegistryRef {
        &self.contexts[variant(frame)]
    }

    /// Keeps a long match from holding a handle for every unit that it has ever had.
    #[inline]
    pub fn trim(&self, sandbox: &Sandbox) {
        if self.made_count.get() > MOST_OBJECTS {
            sandbox.release(self.made.take().into_iter().flatten().flatten());
            self.made_count.set(0);
        }
    }

    /// Pushes the one object that has a code.
    #[inline]
    fn push(&self, stack: Stack, code: Code) -> Result<Pushed> {
        let (made, place) =
            (&mut self.made.borrow_mut()[code.0 as usize & 3], code.0 as usize >> 2);
        if let Some(Some(object)) = made.get(place) {
            stack.push_ref(object);
            return Ok(Pushed);
        }
        stack.push_object(code.0, &self.metatables[usize::from(code.measure().is_some())]);
        if made.len() <= place {
            made.resize_with(place + 1, || None);
        }
        made[place] = Some(stack.ref_top());
        self.made_count.set(self.made_count.get() + 1);
        Ok(Pushed)
    }
}

/// The index of a call's `ctx`.
#[inline]
fn variant(frame: &Frame) -> usize {
    let [source, target] = frame.pinned;
    let handle = |unit: Option<UnitId>| match unit {
        Some(_) if unit == source => 1,
        Some(_) if unit == target => 2,
        _ => 0,
    };
    handle(source) * 9 + handle(target) * 3 + handle(frame.actor)
}

impl Environment<'_> {
    /// The one handle that a unit has in this call.
    #[inline]
    pub fn handle(&self, unit: UnitId) -> Result<Pushed> {
        let objects = &self.runtime.objects;
        let Some(slot) = self.frame.pinned.iter().position(|&pinned| pinned == Some(unit)) else {
            return objects.push(self.stack, Code::new(unit.index() + 2, None));
        };
        self.stack.push_ref(&objects.pinned[slot]);
        Ok(Pushed)
    }

    pub fn stats(&self, unit: UnitId, measure: Measure) -> Result<Pushed> {
        self.runtime.objects.push(self.stack, Code::new(unit.index() + 2, Some(measure)))
    }
}

/// The unit that an object is the handle of.
#[inline]
pub fn unit_of(call: &ActiveCall, object: u64) -> Option<UnitId> {
    Code(object).measure().is_none().then(|| Code(object).unit(call))
}

#[inline]
fn read_stat(env: Env, code: Code, key: Value) -> Result<usize> {
    let unit = code.unit(env);
    let stat = Id::<Stat>::read(env, key)?;
    if env.frame.side.is_some() && !env.knows_stat(unit, stat)? {
        return Ok(0);
    }
    let value = match code.measure() {
        Some(Measure::Max) => env.world.max(env.unit(unit), stat).unwrap_or(Fixed::MAX),
        Some(Measure::Base) if env.rules()[stat].is_shared() => {
            shared::base(env.world, env.world[unit].team, stat)
        }
        Some(Measure::Base) => env.world[unit].base(env.rules(), stat),
        _ => env.world.stat(env.unit(unit), stat),
    };
    match code.0 >> 2 {
        0 => env.runtime.readings.note(Reading::SourceStat(stat), value),
        1 => env.runtime.readings.note(Reading::TargetStat(stat), value),
        _ => env.runtime.readings.note_other(),
    }
    env.stack.push_number(value.to_f64());
    Ok(1)
}

fn metatable(lua: &Lua, name: &str, index: impl mlua::IntoLua) -> Result<RegistryRef> {
    let refuse = native(lua, c"__newindex", 0, |_, _, []| {
        fail("a unit is read-only: change it with a command, such as `ctx:set_stat`")
    })?;
    let describe = native(lua, c"__tostring", 0, |stack, _, [object]| {
        let Value::Object(object) = object else {
            unreachable!("no script can reach this metatable")
        };
        current(stack, |env| match Code(object) {
            code if code.measure().is_some() => "stats".write(env),
            code => env.world.name_of(code.unit(env)).write(env),
        })?;
        Ok(1)
    })?;
    let metatable = lua.create_table_from([("__newindex", refuse), ("__tostring", describe)])?;
    metatable.raw_set("__index", index)?;
    metatable.raw_set("__type", name)?;
    metatable.raw_set("__metatable", false)?;
    RegistryRef::new(lua, metatable)
}

/// The handle of the call's source (0) or target (1), which first looks a key up in `members`.
fn pin(lua: &Lua, slot: usize, members: &Table, of_stats: &RegistryRef) -> Result<AnyUserData> {
    members
        .raw_set("stats", new_object(lua, Code::new(slot, Some(Measure::Current)).0, of_stats)?)?;
    let index = native(lua, c"__index", slot, |stack, slot, [_, key]| {
        current(stack, |env| {
            unit::member(env, Code::new(slot.as_index(), None).unit(env), key)?;
            env.note_read([Holder::Source, Holder::Target][slot.as_index()], key)
        })?;
        Ok(1)
    })?;
    members.set_metatable(Some(lua.create_table_from([("__index", index)])?))?;
    new_object(lua, Code::new(slot, None).0, &metatable(lua, "Unit", members)?)
}

/// Fills `methods`, in which every `ctx` first looks a key up.
fn context_metatable(lua: &Lua, methods: &Table) -> Result<Table> {
    for method in topics::methods() {
        methods.raw_set(method.name, (method.make)(lua)?)?;
    }
    let index = native(lua, c"__index", 0, |stack, _, [_, key]| {
        for_reading(stack, |env| {
            context::member(env, key)?;
            env.note_read(Holder::Context, key)
        })?;
        Ok(1)
    })?;
    methods.set_metatable(Some(lua.create_table_from([("__index", index)])?))?;
    let refuse = native(lua, c"__newindex", 0, |_, _, []| {
        fail("`ctx` is read-only: keep things inside `ctx.state`")
    })?;
    let metatable = lua.create_table_from([("__index", methods)])?;
    metatable.raw_set("__newindex", refuse)?;
    metatable.raw_set("__metatable", false)?;
    Ok(metatable)
}

fn contexts(
    lua: &Lua,
    [first, second]: &[AnyUserData; 2],
    metatable: &Table,
) -> Result<Vec<RegistryRef>> {
    let handles = [None, Some(first), Some(second)];
    let context = |variant: usize| {
        let members = [("source", variant / 9), ("target", variant / 3), ("unit", variant)];
        let context = lua.create_table_from(members.map(|(name, at)| (name, handles[at % 3])))?;
        context.set_metatable(Some(metatable.clone()))?;
        context.set_readonly(true);
        RegistryRef::new(lua, &context)
    };
    (0..2 * 9).map(context).collect()
}

/// Runs the body of a method of `ctx`, whose first argument was `context`.
#[inline(always)]
pub fn run_method(
    stack: Stack,
    context: Value,
    (name, access): (&'static str, Access),
    body: impl FnOnce(Env) -> Result<usize>,
) -> Result<usize> {
    current(
        stack,
        #[inline(always)]
        |env| {
            let metatable = env.runtime.objects.context_metatable;
            if !matches!(context, Value::Table(it) if it.metatable().addr() == metatable) {
                return fail(format_args!("call `ctx:{name}(...)` with a colon"));
            } else if access == Access::NotBrains && env.frame.side.is_some() {
                env.refuse_brains(format_args!("ctx:{name}"))?;
            }
            env.charge(4)?;
            body(env).map_err(|error| within(format_args!("ctx:{name}"), error))
        },
    )
}
