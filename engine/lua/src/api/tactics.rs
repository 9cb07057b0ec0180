//! `std.tactics`'s native half, which plays the `std` brains and their blocks.

use mlua::{Function, Lua, Result, Table};
use quarrel_rules::{Ability, Data, Fixed, Id, Kind};
use quarrel_sim::ability::CheckHooks;
use quarrel_sim::brains::tactics::{Hiding, Memory, Mind, Options, Tactic};
use quarrel_sim::{Call, Transaction, UnitId, World, teams};

use super::env::current;
use super::output::{Output, Pushed};
use super::{Env, Value, fail};
use crate::sandbox::NATIVE_MODULES;
use crate::sandbox::raw::native;

/// The name that `require` finds it under.
pub const MODULE: &str = "std.tactics.native";

const TACTICS: [(&str, Tactic); 4] = [
    ("chase", Tactic::Chase),
    ("kite", Tactic::Kite),
    ("cover", Tactic::Cover),
    ("dodge", Tactic::Dodge),
];

/// A `think` for each brain, and `block`.
pub fn module(lua: &Lua) -> Result<Table> {
    let module = lua.create_table()?;
    for (place, (name, _)) in TACTICS.into_iter().enumerate() {
        let think = native(lua, c"think", place, |stack, place, []| {
            current(stack, |env| think(env, TACTICS[place.as_index()].1).map(|()| 0))
        });
        module.raw_set(name, think?)?;
    }
    let block =
        native(lua, c"block", 0, |stack, _, arguments| current(stack, |env| block(env, arguments)));
    module.raw_set("block", block?)?;
    Ok(module)
}

/// The brain that a function plays, if it is one of the module's own.
pub fn tactic_of(lua: &Lua, function: &Function) -> Option<Tactic> {
    let module: Table =
        lua.globals().raw_get::<Table>(NATIVE_MODULES).ok()?.raw_get(MODULE).ok()?;
    let is_it = |name: &str| module.raw_get::<Function>(name).is_ok_and(|own| own == *function);
    TACTICS.into_iter().find(|(name, _)| is_it(name)).map(|(_, tactic)| tactic)
}

/// Plays a brain's unit or team without entering Lua.
#[inline]
pub fn play(
    world: &World,
    call: &Call<'_>,
    (tactic, options): (Tactic, &Options),
    hooks: &dyn CheckHooks,
    transaction: &mut Transaction,
) {
    let Transaction { rng, commands, memories, steps, .. } = transaction;
    let rng = rng.get_or_insert_with(|| call.generator(world));
    *steps = 0;
    let mut play = |id| {
        let memory = &mut memories.push_mut((id, Memory::of(world, id, call.state))).1;
        let mut mind = Mind::new(world, id, options, hooks, memory, rng, commands);
        mind.play(tactic);
        *steps += mind.steps();
    };
    match (call.actor, call.side) {
        (Some(unit), _) => play(unit),
        (None, Some(team)) => teams::members(world, team).for_each(play),
        (None, None) => {}
    }
}

/// What a brain's `data` tells it, or what is wrong with that. Other keys are its pack's own affair.
pub fn options_in(world: &World, data: Option<&Data>) -> std::result::Result<Options, String> {
    let given = |key: &str| data?.get(key).filter(|value| **value != false);
    let ability = |key: &str, name: &serde_json::Value| {
        let name = name.as_str().ok_or_else(|| format!("`{key}` must name an ability"))?;
        let found = world.rules.names.resolve_index(Kind::Ability, name, None);
        found
            .map(Id::<Ability>::new)
            .map_err(|error| format!("`{key}`: {}", error.message(Kind::Ability, name)))
    };
    let number = |key: &str| {
        let read = |it: &serde_json::Value| {
            it.as_f64().and_then(Fixed::from_f64).ok_or(format!("`{key}` must be a number"))
        };
        given(key).map(read).transpose()
    };
    let attacks = given("attack")
        .map(|given| given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice));
    Ok(Options {
        walk: given("walk").map(|name| ability("walk", name)).transpose()?,
        attack: attacks
            .map(|names| names.iter().map(|name| ability("attack", name)).collect())
            .transpose()?,
        target: None,
        keep: number("keep")?,
        within: number("within")?.map(Fixed::count),
        careful: given("careful").is_some(),
    })
}

/// A `think` that a script calls itself.
fn think(env: Env, tactic: Tactic) -> Result<()> {
    let options = options_in(env.world, env.frame.data).or_else(fail)?;
    let units = match (env.frame.actor, env.team()) {
        (Some(unit), _) => vec![unit],
        (None, team) => team.into_iter().flat_map(|team| teams::members(env.world, team)).collect(),
    };
    units.into_iter().try_for_each(|unit| with_mind(env, unit, &options, |mind| mind.play(tactic)))
}

/// Runs the block of a name, with each option as an argument. Returns whether it gave an order, and
/// whether the unit is hidden.
fn block(env: Env, arguments: [Value; 8]) -> Result<usize> {
    // As in `{ target = is_angry and enemy }`.
    let or_unset = |value| if let Value::Boolean(false) = value { Value::Nil } else { value };
    let [name, unit, walk, attack, target, keep, within, careful] = arguments.map(or_unset);
    let attack = match attack {
        Value::Nil => None,
        Value::Table(_) => Some(env.read::<Vec<Id<Ability>>>("attack", attack)?.into()),
        _ => Some([env.read("attack", attack)?].into_iter().collect()),
    };
    let options = Options {
        walk: env.read("walk", walk)?,
        attack,
        target: env.read("target", target)?,
        keep: env.read("keep", bounded(keep))?,
        within: env.read::<Option<Fixed>>("within", bounded(within))?.map(Fixed::count),
        careful: !careful.is_nil(),
    };
    let run: fn(&mut Mind<'_>) -> (bool, bool) = match name {
        Value::String(b"attack") => |mind| (mind.attack(), false),
        Value::String(b"approach") => |mind| (mind.approach(), false),
        Value::String(b"retreat") => |mind| (mind.retreat(), false),
        Value::String(b"evade") => |mind| (mind.evade(), false),
        Value::String(b"hide") => |mind| {
            let hiding = mind.hide();
            (hiding == Hiding::Ordered, hiding == Hiding::Hidden)
        },
        _ => return fail("there is no such block"),
    };
    let (ordered, hidden) = with_mind(env, env.read("unit", unit)?, &options, run)?;
    let (Pushed, Pushed) = (ordered.write(env)?, hidden.write(env)?);
    Ok(2)
}

/// A distance of `math.huge` means one beyond any map.
fn bounded(value: Value) -> Value {
    if let Value::Number(number) = value { Value::Number(number.clamp(-1e9, 1e9)) } else { value }
}

fn with_mind<R: Default>(
    env: Env,
    unit: UnitId,
    options: &Options,
    run: impl FnOnce(&mut Mind<'_>) -> R,
) -> Result<R> {
    env.require_control(unit)?;
    if !env.world[unit].alive {
        return Ok(R::default());
    }
    let kept = env.work(|work| work.memories.remove(&unit));
    let mut memory = kept.unwrap_or_else(|| Memory::of(env.world, unit, env.frame.state));
    let (rng, mut commands) = (&mut *env.rng(), Vec::new());
    let (result, steps) = env.with_checks(|hooks| {
        let mut mind = Mind::new(env.world, unit, options, hooks, &mut memory, rng, &mut commands);
        (run(&mut mind), mind.steps())
    })?;
    env.work(|work| work.memories.insert(unit, memory));
    env.charge(steps as usize)?;
    commands.into_iter().try_for_each(|command| env.queue(command)).map(|()| result)
}
