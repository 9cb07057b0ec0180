//! Effects: what abilities and statuses do to the world.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Ability, Data, Filter, FromArg, Function, Id, Item, Name, Named, Pick, Stat, Status, Table,
    Tags, UnitType, Value,
};

/// Effects by name, which run in the order written.
pub type Effects = Table<Name, Arc<Effect>>;

/// One change to the world. It checks its target afresh when it runs.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Effect {
    /// Whom it acts on. The default is the user for `step`, `travel`, `teleport` and `unload`, and else the target.
    pub to: Option<Who>,
    /// It is skipped for any other sort of unit.
    pub only: Option<Filter>,
    /// The chance that it happens, from 0 to 1.
    pub chance: Option<Value>,
    /// Ticks to wait first.
    pub delay: Option<Value>,
    /// Further effects, by how this one turned out.
    #[serde(default)]
    #[schemars(with = "crate::Keyed<Outcome, Effects>")]
    pub on: Table<Outcome, Effects>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub kind: EffectKind,
    #[serde(skip)]
    pub id: Id<Effect>,
}

impl Named for Effect {
    const MARKER: &'static str = "$effect";
}

/// A unit that an effect can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Who {
    /// The unit that was hit.
    Target,
    /// The user.
    Source,
    /// The unit that spawned the user, or the user itself.
    Owner,
    /// The unit in the outcome that this effect follows: the one spawned, or the one in the way.
    Other,
}

/// How an effect turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It took place. This holds along with `killed`, `wall` and `unit`.
    Done,
    /// It did not: the target was gone or immune, or there was no room.
    Failed,
    /// The damage left its target with no hp.
    Killed,
    /// Terrain stopped the step or push.
    Wall,
    /// A unit stopped the step or push.
    Unit,
}

impl Outcome {
    /// As content spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Killed => "killed",
            Self::Wall => "wall",
            Self::Unit => "unit",
        }
    }
}

/// What an effect does.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "type")]
pub enum EffectKind {
    /// Takes hp. Its outcome is the amount really lost.
    Damage {
        /// How much, before modifiers.
        amount: Value,
        /// Tags that the damage has besides its ability's.
        #[serde(default)]
        tags: Tags,
    },
    /// Restores hp, up to the maximum. Its outcome is the amount restored.
    Heal {
        /// How much, before modifiers.
        amount: Value,
    },
    /// Adds to a pool, or hands over items.
    Give(Goods),
    /// Takes from a pool, or takes items away. Its outcome is the amount really taken.
    Take(Goods),
    /// Changes a base stat for good. For a pool, that is its maximum.
    SetStat {
        /// Which.
        stat: Id<Stat>,
        /// Its new base.
        set: Option<Value>,
        /// Is added to its base.
        add: Option<Value>,
    },
    /// Gives a status.
    Status {
        /// Which.
        status: Id<Status>,
        /// For how many ticks, if not the status's own duration.
        duration: Option<Value>,
    },
    /// Ends statuses. With neither key, it ends them all.
    Cleanse {
        /// Only this one.
        status: Option<Id<Status>>,
        /// Only those with all of these tags.
        #[serde(default)]
        tags: Tags,
    },
    /// Sets how long an ability has left to cool down.
    Cooldown {
        /// Which.
        ability: Id<Ability>,
        /// Ticks until it is ready. 0 makes it ready now.
        ticks: Value,
    },
    /// Moves toward the place aimed at, a cell at a time, until something is in the way. The order
    /// is refused if the first cell is `blocked`.
    Step {
        /// How many cells, at most.
        #[serde(default = "Value::one")]
        distance: Value,
    },
    /// The user goes to the place or unit aimed at by a shortest way, for as long as that takes. It
    /// gives `arrived`, or `refused` with `no_path` after going as near as it can. Its `on.done`
    /// effects happen as it sets out, and not when it arrives.
    Travel {
        /// It halts while this ability has a target, and then goes on.
        stop_for: Option<Id<Ability>>,
    },
    /// Drives the target straight away from where the hit came from, a cell at a time.
    Push {
        /// How many cells. Below 0, it pulls.
        distance: Value,
    },
    /// Jumps to the place aimed at. The order is refused if that is `blocked`.
    Teleport,
    /// Puts a new unit, on the user's team, at the place aimed at.
    Spawn {
        /// Its type.
        unit: Pick<UnitType>,
        /// If the place is taken, how far to look for the nearest free one. Without it, the order
        /// is refused as `blocked`.
        within: Option<Value>,
    },
    /// Changes the cell aimed at, or each cell and wall that an area reaches. With `to`, it is that
    /// unit's cell. It fails where the new terrain would block a unit that stands there. On the plane,
    /// it changes square metres and whole obstacles.
    SetTerrain {
        /// What it becomes.
        terrain: Id<crate::Terrain>,
    },
    /// Takes a unit out of the match. It does not count as killed.
    Remove,
    /// Makes a unit another type. It keeps its name, statuses, items, orders and the fraction of each pool. It fails
    /// if the new type has no room there.
    Transform {
        /// The new type.
        unit: Pick<UnitType>,
    },
    /// The target leaves the map as a passenger of the user. With `to = "source"`, the user boards the target. The
    /// order is refused with `no_capacity` if there is no place for it.
    Load,
    /// The user sets its passengers down, at the place aimed at or as near as there is room. Its outcome is how many
    /// it set down. The order is refused with `no_passenger`, or as `blocked`.
    Unload {
        /// How many at most, in the order that they entered the match. Without it, all.
        count: Option<crate::Steady>,
        /// How far from that place to look for room. By default, just beside it.
        within: Option<crate::Steady>,
    },
    /// The user delivers another ability at the target.
    Use {
        /// Which.
        ability: Id<Ability>,
        /// Whether that ability's cadence, reach and cost apply.
        #[serde(default)]
        checked: bool,
    },
    /// Adds an event with `source`, `target` and `ability`.
    Emit {
        /// The event's name.
        event: Name,
        /// Further fields.
        #[serde(default)]
        fields: Data,
    },
    /// On the plane: sweeps a beam from the target, and stores what it meets in that unit's
    /// `ctx:state_of` for this pack. Its outcome's unit is the nearest in the beam.
    Scan(Box<crate::Scan>),
    /// Calls a Lua function.
    Script {
        /// Which, as `module.function`.
        lua: Id<Function>,
    },
    /// Puts a carried item in its slot.
    Equip {
        /// Which.
        item: Pick<Item>,
    },
    /// Takes an item out of its slot. The unit goes on carrying it.
    Unequip {
        /// Which.
        item: Pick<Item>,
    },
    /// Selects a style that the unit or its equipment offers, or none if the argument is left out.
    Style {
        /// Its offered name.
        style: crate::Either<Name, FromArg>,
    },
    /// Selects an ability for routes with `selected`, or none if the argument is left out.
    Select {
        /// Which. The unit must have it, and meet its requirement.
        ability: Pick<Ability>,
        /// It must have all of these tags.
        #[serde(default)]
        tags: Tags,
        /// The selection is cleared when what these slots hold changes.
        #[serde(default)]
        needs_slots: Vec<Name>,
    },
    /// Ends the unit's standing and queued orders, and its wind-up.
    Cancel {
        /// If the order has this argument, only the queued order with that `id` ends.
        order: Option<FromArg>,
    },
    /// The unit stops where it is, and does not `chase` until an order sends it somewhere.
    Hold,
    /// From now on, each unit that this one spawns is sent to the place aimed at.
    Rally {
        /// The ability that the new unit is ordered to use.
        #[serde(rename = "use")]
        ability: Id<Ability>,
    },
    /// Ends the unit's turn, if it is its turn, once its side's paths, wind-ups and shots are done.
    EndTurn,
}

/// Some of a pool, or a number of items.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Goods {
    /// The pool.
    pub pool: Option<Id<Stat>>,
    /// The item.
    pub item: Option<Id<Item>>,
    /// How much. 1 by default.
    #[serde(default = "Value::one")]
    pub amount: Value,
}

impl Effect {
    /// Whom it acts on.
    #[inline]
    pub fn who(&self) -> Who {
        let moves_user = matches!(
            self.kind,
            EffectKind::Step { .. }
                | EffectKind::Travel { .. }
                | EffectKind::Teleport
                | EffectKind::Unload { .. }
        );
        self.to.unwrap_or(if moves_user { Who::Source } else { Who::Target })
    }

    /// Whether an order is refused when this effect of an instant ability could not take place.
    pub fn gates(&self) -> bool {
        use EffectKind::*;
        self.delay.is_none()
            && match self.kind {
                Step { .. } | Travel { .. } | Teleport | Unload { .. } => self.who() == Who::Source,
                Load => matches!(self.who(), Who::Source | Who::Target),
                Spawn { .. } | Equip { .. } | Unequip { .. } | Style { .. } | Select { .. } => true,
                _ => false,
            }
    }
}
