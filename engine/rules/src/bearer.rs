//! Units, and the items, styles and statuses that change them in one shared way.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Ability, Adjustment, Brain, Condition, Data, Effects, Fixed, Hooks, Id, Modifier, Name, Stat,
    Table, Tags, UnitHook, Value,
};

/// What any definition can carry.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct About {
    /// What players call it. Without one, viewers show its name.
    pub display_name: Option<String>,
    /// A sentence for players and designers.
    pub description: Option<String>,
    /// Words to filter and patch by. A unit has those of its type, items, style and statuses.
    pub tags: Tags,
    /// How viewers draw it.
    pub look: Look,
    /// The sound for each kind of event that involves it, such as `used` or `died`.
    pub sounds: crate::Sounds,
    /// Anything that its scripts need. They read it as `ctx.data`.
    pub data: Data,
    /// Keeps the name valid, but refuses its use.
    pub disabled: bool,
}

/// How viewers draw something. It never affects a match.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    /// A CSS colour, such as `#3b82f6`. Without one, it takes its team's.
    pub colour: Option<String>,
    /// The name of a shape, such as `circle`, `square`, `triangle`, `arrow`, `orb` or `ring`.
    pub shape: Option<String>,
    /// Its width, in cells.
    pub size: Option<Fixed>,
    /// How strongly it glows, from 0 to 1.
    pub glow: Option<Fixed>,
    /// A character that stands for it in panels and on maps drawn as text.
    pub icon: Option<String>,
    /// A picture or a sheet, which is drawn in place of its shape. An ability's is that of its shots and
    /// areas. A status's or an item's is drawn over the unit that has it.
    pub sprite: Option<crate::SpriteOrFile>,
    /// On a unit with a sprite: more of them, such as a turret, drawn over it in this order.
    pub layers: Table<Name, crate::SpriteOrFile>,
    /// On an ability: played once where it hits or bursts. On a unit: where it dies.
    pub impact: Option<crate::SpriteOrFile>,
    /// What stands for it in panels. Without one, its sprite does.
    pub portrait: Option<crate::SpriteOrFile>,
    /// The name of a picture, for clients that have their own.
    pub art: Option<String>,
    /// On a status, a stat or an ability: it is for bookkeeping, so views and the terminal's accounts leave it
    /// out. Scripts and events still have it.
    pub hidden: bool,
}

/// What a unit gets from its type, from each item, style and status while that lasts, and from the
/// terrain that it stands on.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grants {
    /// Abilities that it can use.
    #[serde(default)]
    pub abilities: Vec<Id<Ability>>,
    /// Changes to its stats. A modifier that reads a stat gets that stat's base.
    #[serde(default)]
    pub modifiers: Table<Id<Stat>, Modifier>,
    /// Named changes to the numbers of its abilities, and to damage and healing.
    #[serde(default)]
    pub adjust: Table<Name, Adjustment>,
    /// Damage, pushes and statuses with any of these tags do nothing to it.
    #[serde(default)]
    pub immune: Tags,
    /// Its abilities with any of these tags are refused with `invalid_state`.
    #[serde(default)]
    pub blocks: Tags,
    /// Others cannot aim at it, and projectiles and areas pass it by.
    #[serde(default)]
    pub untouchable: bool,
    /// Only its allies perceive it, and those who detect it or walk into it, with or without
    /// `rules.sight`.
    #[serde(default)]
    pub concealed: bool,
    /// It perceives the concealed within this distance, if the line is clear. The greatest counts.
    pub detects: Option<Fixed>,
    /// It hides what is behind it or in its place, as a shut door does. It is itself seen.
    #[serde(default)]
    pub blocks_sight: bool,
    /// It stops shots and shields from areas, as a wall does. It is itself hit, if `hits` allows.
    #[serde(default)]
    pub blocks_shots: bool,
    /// Styles that it can select, by the name under which each is offered.
    #[serde(default)]
    pub styles: Table<Name, Id<Style>>,
    /// Items that its abilities can spend without limit.
    #[serde(default)]
    pub supplies: Vec<Id<Item>>,
    /// A status that the units around it have.
    pub aura: Option<Aura>,
    /// Lua to run when something happens to it.
    #[serde(default)]
    pub hooks: Hooks<UnitHook>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub about: About,
}

/// A status that units have while they are near another.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Aura {
    /// How far it spreads. Terrain does not stop it.
    pub radius: crate::Steady,
    /// What it gives.
    pub status: Id<Status>,
    /// To whom: allies, by default.
    #[serde(default = "crate::Filter::allies")]
    pub hits: crate::Filter,
}

/// A type of unit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnitType {
    /// Base stats. For a pool, its maximum.
    #[serde(default)]
    pub stats: Table<Id<Stat>, Fixed>,
    /// Items that it starts with, and their counts. A scenario's `carry` changes each that it names.
    #[serde(default)]
    pub carry: Table<Id<Item>, u32>,
    /// The slots that it can equip items in.
    #[serde(default)]
    pub slots: Vec<Name>,
    /// What plays it, unless the scenario names another.
    pub brain: Option<Id<Brain>>,
    /// The movement layer that it is on, from `rules.layers`. The first by default.
    pub layer: Option<Name>,
    /// The most that one of its steps may rise or fall, in terrain's `height`. 1 by default.
    pub climb: Option<u32>,
    /// The columns and rows of cells that it covers, at most 8 of each. `at` is its top left cell.
    pub footprint: Option<(u32, u32)>,
    /// Whether it keeps other solid units out of its cell. Pickups and stations do not.
    #[serde(default = "crate::yes")]
    pub solid: bool,
    /// Its shape and motion on the plane.
    #[serde(default)]
    pub body: crate::Body,
    /// A team that has had vital units is out when the last of them is gone.
    #[serde(default)]
    pub vital: bool,
    /// How many passengers it can `load`.
    #[serde(default)]
    pub capacity: u32,
    /// Whether its passengers are set down nearby when it dies. Otherwise they die with it.
    #[serde(default = "crate::yes")]
    pub passengers_survive: bool,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub grants: Grants,
    #[serde(skip)]
    pub layer_index: u8,
    /// Its climb, unless all terrain is level.
    #[serde(skip)]
    pub climb_limit: Option<u16>,
    /// Its footprint, in this game's space.
    #[serde(skip)]
    pub cells: quarrel_space::Footprint,
    /// What distances to it count from, on the plane.
    #[serde(skip)]
    pub hull: quarrel_space::Hull,
}

/// Something carried. One with a slot takes effect while it is equipped, and any other while it is
/// carried.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// The slot that it fills. The whole carried stack goes in.
    pub slot: Option<Name>,
    /// Slots that must be empty while it is equipped. Equipping either side takes off the other.
    #[serde(default)]
    pub excludes: Vec<Name>,
    /// What a unit must be to equip it by an order.
    pub requires: Option<Condition>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub grants: Grants,
}

/// A stance that a unit selects, from those that its type and items offer.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Style {
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub grants: Grants,
}

/// A timed change to a unit. It knows who gave it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// How many ticks it covers, the first included. Without one, it lasts until it is cleansed.
    pub duration: Option<Value>,
    /// It starts on the tick after it is given.
    #[serde(default)]
    pub next_tick: bool,
    /// What giving it again does.
    #[serde(default)]
    pub stacking: Stacking,
    /// With `stacking = "stack"`: beyond this many, the oldest ends.
    pub max_stacks: Option<u32>,
    /// Ticks between runs of its `effects` and its `interval` hook.
    pub interval: Option<Value>,
    /// What its giver does to its bearer at each interval.
    #[serde(default)]
    pub effects: Effects,
    /// The bearer is on the giver's team while it lasts. The latest such status wins.
    #[serde(default)]
    pub converts: bool,
    /// It ends when its giver dies or is removed, and the dead cannot give it.
    #[serde(default)]
    pub ends_with_giver: bool,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub grants: Grants,
}

/// What giving a status again does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stacking {
    /// It lasts its duration from now, unless it already lasts longer.
    #[default]
    Refresh,
    /// The duration is added to what is left.
    Extend,
    /// Each counts, and each has its own time.
    Stack,
    /// Nothing.
    Ignore,
}
