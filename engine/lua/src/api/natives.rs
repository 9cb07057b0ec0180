//! `std.program`, through which a pack's libraries reach the update that is running.

use std::sync::Arc;

use mlua::{Lua, Result};
use quarrel_rules::{Ability, Arg, Fixed, Id, Name, Param, ParamKind};
use quarrel_sim::{Command, Order, StateKey, UnitId};

use super::env::borrowed;
use super::input::{Input, kind_of};
use super::output::{Output, Pushed};
use super::topics::hazards;
use super::{Env, Value, fail};
use crate::sandbox::raw::native;
use crate::sandbox::{Budget, NATIVE_MODULES};

/// Adds the modules that are written in Rust.
pub fn add_natives(lua: &Lua, _: &Budget) -> Result<()> {
    let program = lua.create_table_from([
        ("context", native(lua, c"context", 0, |_| in_update("context", context))?),
        ("order", native(lua, c"order", 0, |_| in_update("order", order))?),
        ("stored", native(lua, c"stored", 0, |_| in_update("stored", stored))?),
        ("incoming", native(lua, c"incoming", 0, |_| in_update("incoming", incoming))?),
    ])?;
    lua.globals().raw_set(NATIVE_MODULES, lua.create_table_from([("std.program", program)])?)
}

/// Runs `body` for the unit whose program is updating. `what` is refused at any other time.
#[inline]
pub fn in_update(what: &str, body: impl FnOnce(Env, UnitId) -> Result<Pushed>) -> Result<usize> {
    borrowed(|env| match env.and_then(|env| Some((env, env.frame.program.and(env.frame.actor)?))) {
        Some((env, unit)) => body(env, unit).map(|Pushed| 1),
        None => outside_update(what),
    })
}

#[cold]
pub fn outside_update<T>(what: &str) -> Result<T> {
    fail(format!("`{what}` can be used only while a program's `update` runs"))
}

fn context(env: Env, _: UnitId) -> Result<Pushed> {
    env.stack.push_kept(env.runtime.objects.context(env.frame));
    Ok(Pushed)
}

fn order(env: Env, unit: UnitId) -> Result<Pushed> {
    let ability: Id<Ability> = env.read("ability", env.stack.get(1))?;
    let params = &env.rules()[ability].params;
    env.charge(4 + params.len())?;
    // An ability may have more parameters than the stack has slots.
    let height = env.stack.height();
    let given = |slot| if slot <= height { env.stack.get(slot) } else { Value::Nil };
    if !given(params.len() as u32 + 2).is_nil() {
        return fail("too many arguments");
    }
    let mut args = Vec::with_capacity(params.len());
    for (slot, (name, param)) in (2..).zip(params) {
        match given(slot) {
            Value::Nil if param.optional || param.default.is_some() => {}
            given => args.push((name.clone(), argument(env, (name, param), given)?)),
        }
    }
    let (args, target, path) =
        ((!args.is_empty()).then(|| Arc::new(args)), <_>::default(), <_>::default());
    env.queue(Command::Order(Order { unit, ability, target, path, args, repeat: false }))?;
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

fn stored(env: Env, unit: UnitId) -> Result<Pushed> {
    require_library(env, "stored")?;
    let Some(key) = env.stack.text(1) else { return Name::read(env, env.stack.get(1))?.write(env) };
    let table = env.world.script_state(StateKey::Unit(unit, env.frame.pack));
    env.charge(1 + table.map_or(0, |table| table.fields.len() / 16))?;
    let found = table.and_then(|table| table.named().find(|(name, _)| name.as_bytes() == key));
    found.map(|(_, value)| value).write(env)
}

fn incoming(env: Env, unit: UnitId) -> Result<Pushed> {
    require_library(env, "incoming")?;
    let bounds = (env.read("within", env.stack.get(1))?, env.read("seconds", env.stack.get(2))?);
    let shots = &env.world.state().projectiles;
    env.charge(4 + shots.len())?;
    hazards::first_incoming(env, shots.iter().map(Box::as_ref), unit, bounds).write(env)
}
