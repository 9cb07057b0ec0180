//! The members of `ctx`.

use quarrel_sim::turns;
use std::sync::LazyLock;

use mlua::Result;
use quarrel_rules::{Data, Name, Tags};
use quarrel_sim::{ScriptValue, StateKey};

use super::{ByName, by_name};
use crate::api::declare::{Member, Topic, members, record};
use crate::api::input::Input;
use crate::api::output::Output;
use crate::api::readings::Reading;
use crate::api::{Env, Pushed, Value, unknown};

pub const TOPIC: Topic = Topic { title: "Context", methods: &[], classes: &[Map::CLASS] };

record! {
    /// The size and the shape of the map.
    struct Map {
        /// Its columns, or metres.
        width: u32,
        /// Its rows, or metres.
        height: u32,
        /// `square`, `hex` or `plane`.
        space: &'static str,
    }
}

/// The value of a member that only some hooks give.
const BY_HOOK: Option<bool> = None;

#[allow(unused_variables, reason = "some members need nothing from the call")]
pub static MEMBERS: &[Member<()>] = members! { |env, ()|
    /// The tick being played. The first is 1.
    tick: "integer" = env.world.tick();
    /// The turn that the tick belongs to. The first is 1.
    turn: "integer" = turns::number_and_round(env.world).0;
    /// The round, in which each side has a turn. The first is 1.
    round: "integer" = turns::number_and_round(env.world).1;
    /// Where sides take turns, the team whose turn it is.
    active_team: "string?" = env.world.turns.latest().map(|turn| turn.team);
    /// By initiative, the unit whose turn it is.
    active_unit: "Unit?" = env.if_seen(env.world.turns.latest().and_then(|turn| turn.unit))?;
    /// The length of a turn.
    ticks_per_turn: "integer" = env.rules().game.ticks_per_turn;
    /// The pace of the match in real time.
    ticks_per_second: "number" = env.rules().game.ticks_per_second;
    /// The last tick that may be played.
    last_tick: "integer" = env.world.progress.length();
    /// Who acts.
    source: "Unit" = env.frame.source;
    /// Who is acted on.
    target: "Unit" = env.frame.target;
    /// The unit that an outcome involves: the one spawned, or the one in the way.
    other: "Unit" = env.frame.other;
    /// The unit that this function runs for: a hook's bearer, an ability's user or a brain's unit.
    unit: "Unit" = env.frame.actor;
    /// The `owner` of `ctx.source`.
    owner: "Unit" = env.if_seen(env.frame.source.map(|unit| env.world.units.owner_of(unit)))?;
    /// A brain's team, or else that of `ctx.unit`.
    team: "string" = env.team();
    /// The number that the hook is about, such as hp lost or cells pushed.
    amount: "number" = env.frame.amount;
    /// The place aimed at or struck.
    at: "Position" = env.frame.at;
    /// Where the hit or the move comes from.
    from: "Position" = env.frame.from;
    /// From `from` to `at`, by the metric of the rules.
    distance: "number" = env.frame.from.zip(env.frame.at).map(|(from, at)| {
        env.world.space.distance(env.rules().game.metric, from, at)
    });
    /// The arguments of the order, with the ability's defaults.
    args: "table<string, any>" = env.once("args", || env.thaw(&arguments(env)))?;
    /// The ability that caused this.
    ability: "string" = env.frame.cause.ability;
    /// The tags of that ability, as a set.
    tags: "table<string, true>" = env.once("tags", || match env.frame.cause.ability {
        Some(ability) => env.rules()[ability].about.tags.write(env),
        None => Tags::default().write(env),
    })?;
    /// A number that one use of an ability shares with all that it causes.
    use_id: "integer" = use_id(env);
    /// How many effects lie between the order and this call.
    depth: "integer" = u32::from(env.frame.cause.depth);
    /// Whether the cause is a projectile that has bounced.
    ricochet: "boolean" = env.frame.cause.ricochet;
    /// The `data` of the definition that this function runs for. It is frozen.
    data: "table<string, any>" = data(env)?;
    /// The size and the shape of the map.
    map: "Map" = env.once("map", || map(env).write(env))?;
    /// A table that lasts between calls. Each owner of a hook, such as one status on one unit, has its
    /// own.
    state: "table" = env.state(env.frame.own_state())?;
    /// What this function's pack remembers. Not for brains.
    pack_state: "table" = {
        env.refuse_brains("ctx.pack_state")?;
        env.state(StateKey::Pack(env.frame.pack))?
    };
    /// What is remembered for this use of an ability. Not for brains.
    use_state: "table" = {
        env.refuse_brains("ctx.use_state")?;
        use_id(env).map(|id| env.state(StateKey::Serial(id))).transpose()?
    };
    /// Why something missed, moved or ended.
    reason: "string" = BY_HOOK;
    /// The status that the hook is about.
    status: "string" = BY_HOOK;
    /// In `emptied`: the pool.
    stat: "string" = BY_HOOK;
    /// In `launched`: whether it will hit.
    hit: "boolean" = BY_HOOK;
    /// In `forecast`: what the engine has worked out.
    odds: "Forecast" = BY_HOOK;
    /// In `result`: the team that would win.
    winner: "string" = BY_HOOK;
    /// In an event hook: the event.
    event: "table<string, any>" = BY_HOOK;
    /// In a dialect's `observe`: the events of the last tick that the seat learns of.
    events: "table<string, any>[]" = BY_HOOK;
    /// In a dialect's `read`: what the client sent.
    message: "table<string, any>" = BY_HOOK;
    /// In what a dialect returns, it stands for JSON's null.
    null: "any" = quarrel_sim::NULL;
    /// In a function that `ctx:after` named: the payload.
    payload: "any" = BY_HOOK;
    /// In a `next` function: `done`, `failed`, `killed`, `wall` or `unit`.
    outcome: "string" = BY_HOOK;
    /// In `step_cost`: the movement points that the unit would have left at `ctx.from`.
    left: "number" = BY_HOOK;
    /// In `moved`: where the unit went. In `step_cost`: where it would go.
    to: "Position" = BY_HOOK;
    /// The cells that the hook is about.
    path: "Position[]" = BY_HOOK;
};

static BY_NAME: LazyLock<ByName<()>> = LazyLock::new(|| by_name(MEMBERS));

/// `ctx[key]`, for anything but a method.
pub fn member(env: Env, key: Value) -> Result<Pushed> {
    env.charge(1)?;
    match (key, env.frame.amount) {
        (Value::String(b"data"), _) => {}
        (Value::String(b"amount"), Some(it)) => env.runtime.readings.note(Reading::Amount, it),
        _ => env.runtime.readings.note_other(),
    }
    if let Value::String(key) = key {
        match env.frame.fields.iter().find(|(name, _)| name.as_bytes() == key) {
            Some((name, table @ ScriptValue::Table(_))) => {
                return env.once(name, || env.thaw(table));
            }
            Some((_, value)) => return env.thaw(value),
            None => {}
        }
        if let Some(member) = BY_NAME.get(key) {
            return (member.read)(env, ());
        }
    }
    let members = MEMBERS.iter().map(|member| member.field.name);
    let own = env.frame.fields.iter().map(|(name, _)| *name);
    let known = members.chain(own).chain(super::methods().map(|method| method.name));
    unknown("`ctx` has no member", &Name::read(env, key)?, known)
}

fn use_id(env: Env) -> Option<u64> {
    Some(env.frame.cause.use_id).filter(|&id| id != 0)
}

fn arguments(env: Env) -> ScriptValue {
    let given = env.frame.args.iter().flat_map(|args| args.iter()).map(|(name, arg)| (name, arg));
    let params = env.frame.cause.ability.iter().flat_map(|&ability| &env.rules()[ability].params);
    let defaults = params.filter_map(|(name, param)| Some((name, &param.default.as_ref()?.0)));
    let all: std::collections::BTreeMap<_, _> = defaults.chain(given).collect();
    ScriptValue::record(all.into_iter().map(|(name, arg)| (name.clone(), arg.into())))
}

fn data(env: Env) -> Result<Pushed> {
    static NONE: LazyLock<Data> = LazyLock::new(Data::new);
    let plain =
        |data: &Data| ScriptValue::record(data.iter().map(|(key, it)| (key.as_str(), it.into())));
    env.content(env.frame.data.unwrap_or(&NONE), plain)
}

fn map(env: Env) -> Map {
    let ground = &env.world.scenario.ground;
    Map { width: ground.width, height: ground.height, space: env.rules().game.space.name() }
}
