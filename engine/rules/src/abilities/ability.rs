//! Abilities: every action, from a step to a spell.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    AbilityHook, About, Auto, Cadence, Cost, Delivery, Effects, Either, Fixed, Hooks, Id, Literal,
    Name, Phase, Plan, Reach, Stat, Steady, Table, Tags, Value,
};

/// An action. An order is routed, checked and paid for; then the ability winds up, is checked
/// again, is delivered, and lands its effects.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ability {
    /// The arguments that an order may carry.
    #[serde(default)]
    pub params: Table<Name, Param>,
    /// Hands the order to another ability before any check. The first entry that applies wins; if
    /// none does, this ability is used itself.
    #[serde(default)]
    pub route: Table<Name, Route>,
    /// The phase that resolves it (`attack` by default), or a list of phases with conditions.
    pub phase: Option<Either<Id<Phase>, Vec<Slot>>>,
    /// Check and pay in `phase`, but deliver in this one.
    pub deliver_in: Option<Id<Phase>>,
    /// A unit uses at most one ability of a group in a tick, and keeps one standing order for it.
    pub group: Option<Name>,
    /// How often it can be used. Without one, once a tick.
    #[serde(default)]
    pub cadence: Cadence,
    /// What the user must be. Otherwise the order is refused with `requirement`.
    pub requires: Option<Condition>,
    /// What a use costs. All is paid, or nothing is.
    #[serde(default)]
    pub cost: Cost,
    /// What it can be aimed at. Without one, the user is the target.
    pub reach: Option<Reach>,
    /// Uses it without an order, whenever it is ready and has a target.
    pub auto: Option<Auto>,
    /// The ability with which a standing order walks until its target is in reach. If that is lost
    /// from sight, it walks to where it was last seen.
    pub approach: Option<Id<Ability>>,
    /// On the plane: a mount that must turn toward the target first.
    pub turret: Option<crate::Turret>,
    /// For an ability that steps and costs a pool: ends the walk next to an enemy.
    pub zone_of_control: Option<crate::ZoneOfControl>,
    /// For an ability that steps one cell: aimed at a far cell, it walks there by the cheapest way. By
    /// default it does if it pays `{ from = "terrain" }`.
    pub finds_way: Option<bool>,
    /// Reasons for refusal, such as `cannot_pay`, that end a standing order with a `refused` event. For
    /// any other reason, the order waits.
    #[serde(default)]
    pub stop_on: Vec<Name>,
    /// Ticks between paying and delivering. If it ends early the cost is lost, unless `refund` gives it
    /// back. A unit winds up one ability at a time.
    pub windup: Option<Value>,
    /// A wind-up that `cancel` ends gives back its `cost.pools`.
    #[serde(default)]
    pub refund: bool,
    /// Whether the reach is checked again after a wind-up, and before each later shot of a burst.
    #[serde(default = "crate::yes")]
    pub recheck: bool,
    /// A wind-up or burst waits while the user has any of these tags.
    #[serde(default)]
    pub paused_by: Tags,
    /// A wind-up, burst or channel ends if the user has any of these tags.
    #[serde(default)]
    pub broken_by: Tags,
    /// A wind-up, burst or channel ends if what these slots hold changes. It always ends if its user
    /// loses the ability.
    #[serde(default)]
    pub needs_slots: Vec<Name>,
    /// Makes it last, and deliver only at its end.
    pub channel: Option<crate::Channel>,
    /// How the effects get to their targets. Without one, they land at once.
    #[serde(default)]
    pub delivery: Delivery,
    /// The chance to hit, from 0 to 1. Without one, it always hits.
    pub accuracy: Option<Value>,
    /// When the chance and the amounts of damage and healing are read.
    #[serde(default)]
    pub read_at: ReadAt,
    /// What happens to each target, in the order written.
    #[serde(default)]
    pub effects: Effects,
    /// Events give this name in place of the ability's own. So a grenade's blast can be reported as the
    /// grenade.
    pub report_as: Option<Id<Ability>>,
    /// Every unit has it.
    #[serde(default)]
    pub innate: bool,
    /// Lua to run as it is used.
    #[serde(default)]
    pub hooks: Hooks<AbilityHook>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub about: About,
    #[serde(skip)]
    pub plan: Plan,
}

/// A phase that an ability may be used in.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    /// The phase.
    pub name: Id<Phase>,
    /// Only if the user has moved on this tick (`true`), or only if it has not (`false`).
    pub moved: Option<bool>,
    /// Whether it may target a unit that came into range on this tick.
    #[serde(default = "crate::yes")]
    pub arrivals: bool,
}

/// An argument of an order. Anything outside its bounds is refused with `bad_argument`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Param {
    /// What it holds.
    #[serde(rename = "type")]
    pub kind: ParamKind,
    /// The least number allowed.
    pub min: Option<Fixed>,
    /// The greatest number allowed.
    pub max: Option<Fixed>,
    /// The words allowed. Without it, any.
    pub choices: Option<Vec<Name>>,
    /// Stands in when the order leaves it out.
    pub default: Option<Literal>,
    /// The order may leave it out though it has no default.
    #[serde(default)]
    pub optional: bool,
    /// For a number: what gives it when a person plays in the viewer. Without one, it is typed.
    pub input: Option<ParamInput>,
}

/// How a person gives a number without typing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParamInput {
    /// It is `max` while the key for up is held, `min` for down, and else 0. Each change uses the ability.
    Forward,
    /// Likewise, with `max` for right and `min` for left.
    Sideways,
    /// The compass bearing from the unit to the place that is clicked.
    Bearing,
}

/// What an argument holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParamKind {
    Number,
    /// A word, such as the name of an item.
    Text,
}

/// Where an order may be handed on to.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// The ability that takes the order. The unit need not have it.
    pub to: Option<Id<Ability>>,
    /// Hands it to the ability that the unit has selected, if it has selected one.
    #[serde(default)]
    pub selected: bool,
    /// What the user must be for this entry to apply.
    pub when: Option<Condition>,
}

/// What a unit must be.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// It has all of these tags.
    #[serde(default)]
    pub tags: Tags,
    /// It has none of these tags.
    #[serde(default)]
    pub without: Tags,
    /// Each of these stats is at least this.
    #[serde(default)]
    pub stats: Table<Id<Stat>, Steady>,
}

/// When chance and amounts are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReadAt {
    /// As it leaves the user.
    #[default]
    Launch,
    /// As it reaches each target.
    Impact,
}
