//! `std.program`, through which a pack's libraries reach the update that is running.

use std::sync::Arc;

use mlua::{Lua, Result};
use quarrel_rules::{Ability, Arg, Fixed, Id, Name, Param, ParamKind};
use quarrel_sim::{Command, Order, StateKey, UnitId};

use super::env::borrowed;
use super::input::{Input, kind_of};
use super::output::{Output, Pushed};
use super::topics::hazards;
use super::{Env, Stack, Value, fail, tactics};
use crate::sandbox::raw::{native, native_variadic};
use crate::sandbox::{Budget, NATIVE_MODULES};

/// Adds the modules that are written in Rust.
pub fn add_natives(lua: &Lua, _: &Budget) -> Result<()> {
    let program = lua.create_table()?;
    let function = native(lua, c"context", 0, |stack, _, []| in_update(stack, "context", context));
    program.raw_set("context", function?)?;
    let function = native_variadic(lua, c"order", 0, |stack, _, arguments| {
        in_update(stack, "order", |env, unit| order(env, unit, arguments))
    });
    program.raw_set("order", function?)?;
    let function = native(lua, c"stored", 0, |stack, _, [key]| {
        in_update(stack, "stored", |env, unit| stored(env, unit, key))
    });
    program.raw_set("stored", function?)?;
    let function = native(lua, c"incoming", 0, |stack, _, [within, seconds]| {
        in_update(stack, "incoming", |env, unit| incoming(env, unit, within, seconds))
    });
    program.raw_set("incoming", function?)?;
    let modules = [("std.program", program), (tactics::MODULE, tactics::module(lua)?)];
    lua.globals().raw_set(NATIVE_MODULES, lua.create_table_from(modules)?)
}

/// Runs `body` for the unit whose program is updating. `what` is refused at any other time.
#[inline]
pub fn in_update(
    stack: Stack,
    what: &str,
    body: impl FnOnce(Env, UnitId) -> Result<Pushed>,
) -> Result<usize> {
    borrowed(|call| {
        if let Some(call) = call
            && call.frame.program.is_some()
            && let Some(unit) = call.frame.actor
        {
            return body(&call.on(stack), unit).map(|Pushed| 1);
        }
        outside_update(what)
    })
}

#[cold]
pub fn outside_update<T>(what: &str) -> Result<T> {
    fail(format!("`{what}` can be used only while a program's `update` runs"))
}

fn context(env: Env, _: UnitId) -> Result<Pushed> {
    env.stack.push_ref(env.runtime.objects.context(env.frame));
    Ok(Pushed)
}

fn order(env: Env, unit: UnitId, arguments: &[Value]) -> Result<Pushed> {
    let given = |index: usize| arguments.get(index).copied().unwrap_or(Value::Nil);
    let ability: Id<Ability> = env.read("ability", given(0))?;
    let params = &env.rules()[ability].params;
    env.charge(4 + params.len())?;
    if !given(params.len() + 1).is_nil() {
        return fail("too many arguments");
    }
    let mut args = Vec::with_capacity(params.len());
    for (index, (name, param)) in (1..).zip(params) {
        match given(index) {
            Value::Nil if param.optional || param.default.is_some() => {}
            given => args.push((name.clone(), argument(env, (name, param), given)?)),
        }
    }
    let args = (!args.is_empty()).then(|| Arc::new(args));
    env.queue(Command::Order(Order { args, ..Order::new(unit, ability, <_>::default()) }))?;
    None::<bool>.write(env)
}

fn argument(env: Env, (name, param): (&Name, &Param), given: Value) -> Result<Arg> {
    let number = match (param.kind, given) {
        (ParamKind::Text, _) => return env.read(name, given).map(Arg::Text),
        (_, Value::Number(number)) => Fixed::from_f64(number),
        _ => None,
    };
    let Some(number) = number else {
        let given = if let Value::Number(_) = given { "NaN or infinity" } else { kind_of(given) };
        return fail(format!("{name} must be a finite number, not {given}"));
    };
    let number = param.max.map_or(number, |most| number.min(most));
    Ok(Arg::Number(param.min.map_or(number, |least| number.max(least))))
}

/// An ordinary brain can require any module, and must not learn the rules' secrets that way.
fn require_library(env: Env, what: &str) -> Result<()> {
    match env.rules().game.programs.are_brains() {
        true => fail(format!("only a library can use `{what}`")),
        false => Ok(()),
    }
}

fn stored(env: Env, unit: UnitId, key: Value) -> Result<Pushed> {
    require_library(env, "stored")?;
    let Value::String(key) = key else { return Name::read(env, key)?.write(env) };
    let table = env.world.memory.table(StateKey::Unit(unit, env.frame.pack));
    env.charge(1 + table.map_or(0, |table| table.fields.len() / 16))?;
    let found = table.and_then(|table| table.named().find(|(name, _)| name.as_bytes() == key));
    found.map(|(_, value)| value).write(env)
}

fn incoming(env: Env, unit: UnitId, within: Value, seconds: Value) -> Result<Pushed> {
    require_library(env, "incoming")?;
    let bounds = (env.read("within", within)?, env.read("seconds", seconds)?);
    let shots = &env.world.projectiles;
    env.charge(4 + shots.count())?;
    hazards::first_incoming(env, shots.iter(), unit, bounds).write(env)
}
