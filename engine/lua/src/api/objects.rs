//! The objects that scripts hold: `ctx`, units, and the stats of units.
//!
//! None of them holds anything that a script can change. The source and the target of a call get
//! two handles that are made ahead, so `ctx.source.stats` is a chain of table look-ups and only the
//! stat itself comes from Rust.

use std::cell::Cell;

use mlua::{AnyUserData, Function, Lua, Result, Table, UserDataFields, UserDataMethods, Value};
use quarrel_rules::{Id, Stat};
use quarrel_sim::UnitId;

use super::declare::{Access, Body, Method};
use super::env::{Frame, current, glance};
use super::output::Output;
use super::topics::{self, context, unit};
use super::{Env, fail, within};

/// Past this many, the objects made for units are let go when a call ends.
const MAX_KEPT: usize = 1 << 16;

/// The handle of the call's source (0) or target (1).
struct Pinned<const SLOT: usize>;

/// The handle of any other unit.
struct Handle(UnitId);

/// `unit.stats`, `unit.max` or `unit.base`.
struct Stats(Whose, Measure);

#[derive(Clone, Copy)]
enum Whose {
    Pinned(usize),
    Unit(UnitId),
}

/// Which value of a stat is read.
#[derive(Clone, Copy)]
pub enum Measure {
    Current,
    Max,
    Base,
}

/// The objects of one VM.
pub struct Objects {
    /// `ctx`, by whether it has a source and by which handle its target has.
    contexts: Vec<Table>,
    pinned: [Value; 2],
    /// Handles and stats, by unit, made on first use.
    kept: Table,
    kept_count: Cell<usize>,
}

impl Objects {
    pub fn new(lua: &Lua) -> Result<Self> {
        register::<Handle>(lua, "Unit", |handle| {
            handle.add_meta_method("__index", |_, this, key: Value| {
                current(|env| unit::member(env, this.0, &key))
            });
            handle.add_meta_method("__tostring", |_, this, ()| name(Whose::Unit(this.0)));
        })?;
        register::<Stats>(lua, "Stats", |stats| {
            stats.add_meta_method("__index", |_, this, key: Value| {
                glance(|env| read_stat(env, this, &key))
            });
            stats.add_meta_function("__tostring", |_, ()| Ok("stats"));
        })?;
        let pinned = [pin::<0>(lua)?, pin::<1>(lua)?];
        let contexts = contexts(lua, &pinned)?;
        Ok(Self { contexts, pinned, kept: lua.create_table()?, kept_count: Cell::new(0) })
    }

    /// The `ctx` for a call.
    #[inline]
    pub fn context(&self, frame: &Frame) -> &Table {
        let [source, target] = frame.pinned;
        let target = target.map_or(0, |_| if target == source { 1 } else { 2 });
        &self.contexts[usize::from(source.is_some()) * 3 + target]
    }

    /// Keeps a long match from holding a handle for every unit that it has ever had.
    #[inline]
    pub fn trim(&self) {
        if self.kept_count.get() > MAX_KEPT && self.kept.clear().is_ok() {
            self.kept_count.set(0);
        }
    }

    fn keep<T: Send + Sync + 'static>(&self, lua: &Lua, key: usize, object: T) -> Result<Value> {
        let key = key as f64;
        let mut kept = self.kept.raw_get(key)?;
        if kept == Value::Nil {
            kept = Value::UserData(lua.create_any_userdata(object)?);
            self.kept.raw_set(key, &kept)?;
            self.kept_count.set(self.kept_count.get() + 1);
        }
        Ok(kept)
    }
}

impl Env<'_> {
    /// The one handle that a unit has in this call.
    pub fn handle(self, unit: UnitId) -> Result<Value> {
        let objects = &self.runtime.objects;
        match self.frame.pinned.iter().position(|&pinned| pinned == Some(unit)) {
            Some(slot) => Ok(objects.pinned[slot].clone()),
            None => objects.keep(self.lua(), unit.index() * 4, Handle(unit)),
        }
    }

    pub fn stats(self, unit: UnitId, measure: Measure) -> Result<Value> {
        let key = unit.index() * 4 + 1 + measure as usize;
        self.runtime.objects.keep(self.lua(), key, Stats(Whose::Unit(unit), measure))
    }
}

/// The unit that an object is the handle of.
pub fn unit_of(env: Env, object: &AnyUserData) -> Option<UnitId> {
    if let Ok(handle) = object.borrow::<Handle>() {
        Some(handle.0)
    } else if object.is::<Pinned<0>>() {
        env.frame.pinned[0]
    } else {
        env.frame.pinned[1].filter(|_| object.is::<Pinned<1>>())
    }
}

impl Whose {
    #[inline]
    fn unit(self, env: Env) -> UnitId {
        match self {
            Self::Pinned(slot) => env.frame.pinned[slot].expect("no handle outlives its call"),
            Self::Unit(unit) => unit,
        }
    }
}

fn name(whose: Whose) -> Result<Value> {
    current(|env| env.world.name_of(whose.unit(env)).write(env))
}

#[inline]
fn read_stat(env: Env, &Stats(whose, measure): &Stats, key: &Value) -> Result<Option<f64>> {
    let unit = whose.unit(env);
    let shared = |name: &mlua::LuaString| env.runtime.compiled.stats.get(&*name.as_bytes());
    let stat: Id<Stat> = match key.as_string().and_then(shared) {
        Some(&stat) => stat,
        None => super::input::Input::read(env, key.clone())?,
    };
    if env.frame.side.is_some() && !env.knows_stat(unit, stat)? {
        return Ok(None);
    }
    let value = match measure {
        Measure::Current => env.world[unit].stat(stat),
        Measure::Max => env.world[unit].max(stat),
        Measure::Base => env.world.base_stat(unit, stat),
    };
    Ok(Some(value.to_f64()))
}

fn register<T: 'static>(
    lua: &Lua,
    name: &'static str,
    add: impl FnOnce(&mut mlua::UserDataRegistry<T>),
) -> Result<()> {
    lua.register_userdata_type::<T>(|registry| {
        registry.add_meta_field("__type", name);
        registry.add_meta_function("__newindex", |_, ()| {
            fail::<()>("a unit is read-only: change it with a command, such as `ctx:set_stat`")
        });
        add(registry);
    })
}

fn pin<const SLOT: usize>(lua: &Lua) -> Result<Value> {
    let whose = Whose::Pinned(SLOT);
    let stats = lua.create_any_userdata(Stats(whose, Measure::Current))?;
    let members = lua.create_table_from([("stats", stats)])?;
    let index = move |_: &Lua, (_, key): (Value, Value)| {
        current(|env| unit::member(env, whose.unit(env), &key))
    };
    members
        .set_metatable(Some(lua.create_table_from([("__index", lua.create_function(index)?)])?))?;
    register::<Pinned<SLOT>>(lua, "Unit", |handle| {
        handle.add_meta_field("__index", members);
        handle.add_meta_function("__tostring", move |_, ()| name(whose));
    })?;
    lua.create_any_userdata(Pinned::<SLOT>).map(Value::UserData)
}

fn contexts(lua: &Lua, [first, second]: &[Value; 2]) -> Result<Vec<Table>> {
    let methods = lua.create_table()?;
    for method in topics::methods() {
        methods.raw_set(method.name, bind(lua, method)?)?;
    }
    let index = |_: &Lua, (_, key): (Value, Value)| current(|env| context::member(env, &key));
    methods
        .set_metatable(Some(lua.create_table_from([("__index", lua.create_function(index)?)])?))?;
    let refuse = |_: &Lua, ()| fail::<()>("`ctx` is read-only: keep things inside `ctx.state`");
    let metatable = lua.create_table_from([("__index", methods)])?;
    metatable.raw_set("__newindex", lua.create_function(refuse)?)?;
    metatable.raw_set("__metatable", false)?;
    let mut all = Vec::new();
    for source in [&Value::Nil, first] {
        for target in [&Value::Nil, first, second] {
            let context = lua.create_table_from([("source", source), ("target", target)])?;
            context.set_metatable(Some(metatable.clone()))?;
            context.set_readonly(true);
            all.push(context);
        }
    }
    Ok(all)
}

fn bind(lua: &Lua, method: &'static Method) -> Result<Function> {
    let run = match method.body {
        Body::Rust(run) => run,
        Body::Lua(make) => return make(lua),
    };
    // A fixed number, because mlua panics when it holds as many values as a script can pass.
    lua.create_function(move |_, (this, a, b, c, d, e, f): (Value, _, _, _, _, _, _)| {
        current(|env| {
            let name = method.name;
            if this.to_pointer() != env.runtime.objects.context(env.frame).to_pointer() {
                return fail(format!("call `ctx:{name}(...)` with a colon"));
            }
            if method.access == Access::NotBrains {
                env.refuse_brains(format_args!("ctx:{name}"))?;
            }
            env.charge(4)?;
            run(env, [a, b, c, d, e, f]).map_err(|error| within(format_args!("ctx:{name}"), error))
        })
    })
}
