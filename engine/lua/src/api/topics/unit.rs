//! The members of a unit.

use quarrel_sim::teams::seats;
use quarrel_sim::turns;
use quarrel_sim::units::motion;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use mlua::Result;
use quarrel_rules::{Id, Name, Stacking, Status};
use quarrel_sim::UnitId;
use quarrel_sim::units::UnitExtras;
use quarrel_space::Point;

use super::{ByName, by_name};
use crate::api::declare::{Member, Topic, members, record};
use crate::api::input::Input;
use crate::api::objects::Measure;
use crate::api::output::{Map, Output};
use crate::api::{Env, Pushed, Value, unknown};

pub const TOPIC: Topic = Topic { title: "Unit", methods: &[], classes: &[BorneStatus::CLASS] };

record! {
    /// A status on a unit.
    struct BorneStatus {
        /// The ticks that it still covers, this one included. Nil if it has no end, or counts turns.
        ticks_left: Option<u32>,
        /// The turns of its bearer that it still covers, if it counts those.
        turns_left: Option<u32>,
        /// How many times it counts.
        stacks: u32,
        /// Who gave it last.
        giver: Option<UnitId>,
    }
}

/// What a brain can read of a unit that it does not see.
pub static IDENTITY: &[Member] = members! { |env, id|
    /// Its given name, or `type#number`.
    name: "string" = env.world.name_of(id);
    /// The name of its definition.
    r#type: "string" = env.world[id].kind;
    /// The team that it fights for now, if any. A brain learns of no capture that it does not see.
    team: "string" = env.team_of(id)?;
    /// Whether the brain's team sees it. For any other script, true.
    visible: "boolean" = env.sees(id)?;
};

pub static MEMBERS: &[Member] = members! { |env, id|
    /// False once it has died or been removed.
    alive: "boolean" = env.world[id].is_in_match();
    /// Where it stands, or last stood. For a passenger, where its carrier does.
    at: "Position" = match env.world[id].alive {
        true => env.unit(id).at,
        false => env.world[env.if_seen(env.world[id].extras().carrier)?.unwrap_or(id)].at,
    };
    /// The unit whose passenger it is. A passenger is alive, but off the map.
    carrier: "Unit?" = env.if_seen(env.world[id].extras().carrier)?;
    /// The units that it carries. A brain gets this for its own team only.
    passengers: "Unit[]" = private(env, id).map(|_| Vec::from_iter(env.world.units.passengers(id)));
    /// The unit that spawned it. If that was spawned too, it is the first unit of that chain. A unit
    /// that nobody spawned is its own owner.
    owner: "Unit" = env.if_seen(Some(env.world.units.owner_of(id)))?;
    /// Whether it has moved on this tick.
    moved: "boolean" = env.world[id].moved_on == env.world.tick().max(1);
    /// Its stats after modifiers, by name. A pool gives its current value. A brain gets nil for a
    /// stat whose audience leaves its team out.
    stats: "table<string, number>" = env.stats(id, Measure::Current)?;
    /// Like `stats`, but a pool gives its maximum.
    max: "table<string, number>" = env.stats(id, Measure::Max)?;
    /// Its stats before modifiers.
    base: "table<string, number>" = env.stats(id, Measure::Base)?;
    /// The tags of its type, items, style and statuses, as a set.
    tags: "table<string, true>" = env.unit(id).derived.tags();
    /// The statuses in force on it, by name.
    statuses: "table<string, BorneStatus>" = statuses(env, id)?;
    /// How many of each item it carries. A brain gets this for its own team only.
    items: "table<string, integer>" = private(env, id).map(|extras| {
        Map(extras.items.iter().map(|(&item, &count)| (item, count)).collect())
    });
    /// The item in each of its slots.
    equipped: "table<string, string>" = {
        Map(env.world[id].extras().equipped.iter().map(|(slot, &item)| (slot, item)).collect())
    };
    /// The style that it has chosen. A brain gets this for its own team only.
    style: "string?" = private(env, id).and_then(|extras| extras.style.as_ref());
    /// The styles that it is offered.
    styles: "string[]" = Vec::from_iter(env.world[id].derived.styles().iter().map(|(name, _)| name));
    /// The ability that it has selected. A brain gets this for its own team only.
    selected: "string?" = private(env, id).and_then(|it| Some(it.selection.as_ref()?.ability));
    /// The abilities that it has, innate ones last.
    abilities: "string[]" = {
        let own = env.world[id].derived.abilities();
        let innate = env.rules().innate.iter().filter(|ability| !own.contains(ability));
        Vec::from_iter(own.iter().chain(innate).copied())
    };
    /// The cells that its standing path has still to enter. A brain gets this for its own team
    /// only.
    path: "Position[]" = private(env, id).map(|extras| path(extras, env.world[id].at));
    /// Its [orders](orders.md#seeing-orders) that travel, hold or were queued, with the present one
    /// first. A brain gets this for its own team only.
    orders: "ListedOrder[]" = private(env, id).map(|_| super::orders::listed(env, id)).transpose()?;
    /// Where the units that it spawns are sent. A brain gets this for its own team only.
    rally: "Position?" = private(env, id).and(quarrel_sim::orders::ongoing::agenda::rally_point(&env.world[id]));
    /// The brain that plays it, unless a player does. A brain gets this for its own team only.
    brain: "string?" = {
        let brain = private(env, id).and(env.world[id].brain).filter(|_| !seats::is_held(env.world, id));
        brain.map(|it| env.rules().name(it))
    };
    /// The ability that it is winding up.
    winding_up: "string?" = {
        env.world[id].extras().windup.as_ref().and_then(|windup| windup.context.cause.ability)
    };
    /// The ability whose channel it is keeping up.
    channelling: "string?" = {
        env.world[id].extras().channel.as_ref().and_then(|channel| channel.context.cause.ability)
    };
    /// The compass bearing that it faces, where it has one.
    heading: "number" = env.world[id].extras().motion.as_ref().map(|motion| motion.heading);
    /// Metres or cells a second, as of its last tick. Below 0 in reverse.
    speed: "number" = motion::speed(env.world, id);
    /// On the plane, the radius of its body. For a box, that of the circle round it.
    radius: "number" = env.world[id].derived.build().radius;
    /// If its body is a box, the width and height of that.
    r#box: "{ x: number, y: number }?" = env.world[id].derived.build().half.map(|half| half * 2.0);
    /// On the plane, the bearing of each of its mounts.
    mounts: "table<string, number>" = {
        let mounts = env.rules()[env.world[id].kind].body.mounts.keys();
        Map(mounts.map(|name| (name, motion::mount(&env.world[id], name))).collect())
    };
    /// Whether the effects of others pass it by.
    untouchable: "boolean" = env.world[id].derived.is_untouchable();
};

static IDENTITY_BY_NAME: LazyLock<ByName<UnitId>> = LazyLock::new(|| by_name(IDENTITY));
static BY_NAME: LazyLock<ByName<UnitId>> = LazyLock::new(|| by_name(MEMBERS));

/// `unit[key]`.
pub fn member(env: Env, id: UnitId, key: Value) -> Result<Pushed> {
    env.charge(1)?;
    if let Value::String(key) = key {
        if let Some(member) = BY_NAME.get(key) {
            return if env.sees(id)? { (member.read)(env, id) } else { None::<bool>.write(env) };
        } else if let Some(member) = IDENTITY_BY_NAME.get(key) {
            return (member.read)(env, id);
        }
    }
    let key = Name::read(env, key)?;
    let as_stat = format!("stats.{key}");
    if env.runtime.compiled.stats.contains_key(key.as_bytes()) {
        return crate::api::fail(format!(
            "a unit has no member `{key}`; did you mean `{as_stat}`?"
        ));
    }
    let known = IDENTITY.iter().chain(MEMBERS).map(|member| member.field.name);
    unknown("a unit has no member", &key, known)
}

fn private(env: Env<'_>, id: UnitId) -> Option<&UnitExtras> {
    env.controls(id).then(|| env.world[id].extras())
}

fn path(extras: &UnitExtras, at: Point) -> Vec<Point> {
    let order = extras.standing.iter().find(|order| !order.path.is_empty());
    order.into_iter().flat_map(|order| &order.path).copied().skip_while(|&it| it == at).collect()
}

fn statuses(env: Env, id: UnitId) -> Result<Map<Id<Status>, BorneStatus>> {
    let statuses = &env.world[id].extras().statuses;
    env.charge(statuses.len())?;
    let mut all = BTreeMap::new();
    for status in statuses.iter().filter(|status| status.active) {
        let left = status
            .until
            .and_then(turns::as_tick)
            .map(|last| last.saturating_add(1).saturating_sub(env.world.tick()));
        let first = BorneStatus { ticks_left: left, turns_left: None, stacks: 0, giver: None };
        let entry = all.entry(status.status).or_insert(first);
        entry.ticks_left = entry.ticks_left.zip(left).map(|(a, b)| a.max(b));
        entry.turns_left = entry.turns_left.max(status.until.and_then(turns::turns_left));
        let stacks = env.rules()[status.status].stacking == Stacking::Stack;
        entry.stacks = if stacks { entry.stacks + 1 } else { 1 };
        entry.giver = env.if_seen(status.cause.source)?;
    }
    Ok(Map(all.into_iter().collect()))
}
