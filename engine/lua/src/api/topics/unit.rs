//! The members of a unit.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use mlua::Result;
use quarrel_rules::{Id, Name, Stacking, Status};
use quarrel_sim::UnitId;
use quarrel_sim::world::Detail;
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
        /// The ticks that it still covers, this one included. Nil if it has no end.
        ticks_left: Option<u32>,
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
    /// The team that it fights for now, if any.
    team: "string" = env.world[id].team;
    /// Whether the brain's team sees it. For any other script, true.
    visible: "boolean" = env.sees(id)?;
};

pub static MEMBERS: &[Member] = members! { |env, id|
    /// False once it has died or been removed.
    alive: "boolean" = env.world[id].alive;
    /// Where it stands, or last stood.
    at: "Position" = env.world[id].at;
    /// The unit at the top of the line that spawned it, or else itself.
    owner: "Unit" = env.if_seen(Some(env.world.owner_of(id)))?;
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
    tags: "table<string, true>" = &env.world[id].profile.tags;
    /// The statuses in force on it, by name.
    statuses: "table<string, BorneStatus>" = statuses(env, id)?;
    /// How many of each item it carries. A brain gets this for its own team only.
    items: "table<string, integer>" = private(env, id).map(|detail| {
        Map(detail.items.iter().map(|(&item, &count)| (item, count)).collect())
    });
    /// The item in each of its slots.
    equipped: "table<string, string>" = {
        Map(env.world[id].detail().equipped.iter().map(|(slot, &item)| (slot, item)).collect())
    };
    /// The style that it has chosen. A brain gets this for its own team only.
    style: "string?" = private(env, id).and_then(|detail| detail.style.as_ref());
    /// The styles that it is offered.
    styles: "string[]" = Vec::from_iter(env.world[id].profile.styles.iter().map(|(name, _)| name));
    /// The ability that it has selected. A brain gets this for its own team only.
    selected: "string?" = private(env, id).and_then(|it| Some(it.selection.as_ref()?.ability));
    /// The abilities that it has, innate ones last.
    abilities: "string[]" = {
        let own = &env.world[id].profile.abilities;
        let innate = env.rules().innate.iter().filter(|ability| !own.contains(ability));
        Vec::from_iter(own.iter().chain(innate).copied())
    };
    /// The cells that its standing path has still to enter. A brain gets this for its own team
    /// only.
    path: "Position[]" = private(env, id).map(|detail| path(detail, env.world[id].at));
    /// The brain that plays it, unless a player does. A brain gets this for its own team only.
    brain: "string?" = {
        let brain = private(env, id).and(env.world[id].brain).filter(|_| !env.world.is_held(id));
        brain.map(|it| env.rules().name(it))
    };
    /// The ability that it is winding up.
    winding_up: "string?" = {
        env.world[id].detail().windup.as_ref().and_then(|windup| windup.scope.cause.ability)
    };
    /// The ability whose channel it is keeping up.
    channelling: "string?" = {
        env.world[id].detail().channel.as_ref().and_then(|channel| channel.scope.cause.ability)
    };
    /// On the plane, the compass bearing that it faces.
    heading: "number" = env.world[id].detail().motion.as_ref().map(|motion| motion.heading);
    /// Metres or cells a second, as of its last tick. Below 0 in reverse.
    speed: "number" = env.world.speed(id);
    /// On the plane, the radius of its body.
    radius: "number" = env.world.radius(id);
    /// On the plane, the bearing of each of its mounts.
    mounts: "table<string, number>" = {
        let mounts = env.rules()[env.world[id].kind].body.mounts.keys();
        Map(mounts.map(|name| (name, env.world.mount(id, name))).collect())
    };
    /// Whether the effects of others pass it by.
    untouchable: "boolean" = env.world[id].profile.untouchable;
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

fn private(env: Env<'_>, id: UnitId) -> Option<&Detail> {
    env.controls(id).then(|| env.world[id].detail())
}

fn path(detail: &Detail, at: Point) -> Vec<Point> {
    let order = detail.standing.iter().find(|order| !order.path.is_empty());
    order.into_iter().flat_map(|order| &order.path).copied().skip_while(|&it| it == at).collect()
}

fn statuses(env: Env, id: UnitId) -> Result<Map<Id<Status>, BorneStatus>> {
    let borne = &env.world[id].detail().statuses;
    env.charge(borne.len())?;
    let mut all = BTreeMap::new();
    for borne in borne.iter().filter(|borne| borne.active) {
        let left = borne.until.map(|last| last.saturating_add(1).saturating_sub(env.world.tick()));
        let first = BorneStatus { ticks_left: left, stacks: 0, giver: None };
        let entry = all.entry(borne.status).or_insert(first);
        entry.ticks_left = entry.ticks_left.zip(left).map(|(a, b)| a.max(b));
        let stacks = env.rules()[borne.status].stacking == Stacking::Stack;
        entry.stacks = if stacks { entry.stacks + 1 } else { 1 };
        entry.giver = env.if_seen(borne.cause.source)?;
    }
    Ok(Map(all.into_iter().collect()))
}
