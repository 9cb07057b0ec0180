//! Scenarios: a map, the units on it, their orders, and what a test expects.

use quarrel_space::{Dir, Point};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Ability, Brain, Data, Either, Fixed, Id, Item, Literal, Name, Stat, Table, Terrain, Tick,
    UnitType,
};

/// A match's start. The loader reads `packs`, `patch` and `define`, and the rest is here.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// A sentence for players.
    pub description: Option<String>,
    /// Decides all chance.
    #[serde(default)]
    pub seed: u64,
    /// The match ends after this tick, or sooner by its rules.
    pub ticks: Option<Tick>,
    /// Rows of terrain symbols, the name of a file in `maps/`, or the size of an empty map.
    pub map: Either<String, BlankMap>,
    /// Units placed one by one.
    #[serde(default, rename = "unit")]
    pub units: Vec<Placed>,
    /// Units placed by the block, after those.
    #[serde(default, rename = "block")]
    pub blocks: Vec<Block>,
    /// Orders given on set ticks.
    #[serde(default, rename = "order")]
    pub orders: Vec<ScriptedOrder>,
    /// For `quarrel test`: fields that some event must have. With `count`, exactly that many match.
    #[serde(default, rename = "expect")]
    pub expectations: Vec<Data>,
    /// The map, as the loader read it.
    #[serde(skip)]
    pub ground: Ground,
    /// The brains that players have chosen, by the name of a unit or a team. The last counts.
    #[serde(skip)]
    pub players: Vec<(Name, Id<Brain>)>,
    /// Where each expectation was written.
    #[serde(skip)]
    pub expectation_origins: Vec<crate::Origin>,
}

/// A map of floor.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BlankMap {
    /// Its width and height.
    pub size: (u32, u32),
    /// Terrain for its outermost cells.
    pub border: Option<Id<Terrain>>,
}

/// A map's terrain.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    pub width: u32,
    pub height: u32,
    /// The kinds of terrain that it uses, at most 256.
    pub palette: Vec<Id<Terrain>>,
    /// Indices into `palette`, row by row.
    pub tiles: Vec<u8>,
}

/// One unit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Placed {
    /// What orders and events call it.
    pub name: Name,
    /// Its side. A unit with none is nobody's enemy.
    pub team: Option<Name>,
    /// Where it starts.
    pub at: Point,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub outfit: Outfit,
}

/// A rectangle of like units, named `type#number`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// Their sides, which alternate along rows and columns.
    pub teams: Vec<Name>,
    /// Where the top left one stands.
    pub at: Point,
    /// How many columns and rows of units.
    pub size: (u32, u32),
    /// Cells from one to the next. 1 by default.
    pub spacing: Option<u32>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub outfit: Outfit,
}

/// What a unit starts as.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Outfit {
    /// Its type.
    #[serde(rename = "type")]
    pub kind: Id<UnitType>,
    /// Replaces base stats.
    #[serde(default)]
    pub stats: Table<Id<Stat>, Fixed>,
    /// What its pools hold.
    #[serde(default)]
    pub pools: Table<Id<Stat>, Fixed>,
    /// Items in its slots, whatever they require. It carries one of each unless `carry` says more.
    #[serde(default)]
    pub equip: Vec<Id<Item>>,
    /// Items that it carries, with their counts.
    #[serde(default)]
    pub carry: Table<Id<Item>, u32>,
    /// The style that it has selected, by its offered name.
    pub style: Option<Name>,
    /// What plays it.
    pub brain: Option<Id<Brain>>,
}

/// An order on a set tick.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScriptedOrder {
    /// When it is given.
    pub tick: Tick,
    /// To whom.
    pub unit: Name,
    /// The ability.
    #[serde(rename = "use")]
    pub ability: Id<Ability>,
    /// A unit's name, or a position.
    pub target: Option<Either<Name, Point>>,
    /// A direction.
    pub dir: Option<Dir>,
    /// Each cell to enter. It stands until the last is reached.
    pub path: Option<Vec<Point>>,
    /// The ability's `params`.
    #[serde(default)]
    pub args: Table<Name, Literal>,
    /// It stands until it is replaced.
    #[serde(default)]
    pub repeat: bool,
}

impl Block {
    /// Each unit's position and team, row by row. Positions past `i32` saturate.
    pub fn places(&self) -> impl Iterator<Item = (Point, &Name)> {
        let spacing = self.spacing.unwrap_or(1);
        let along =
            move |start: i32, i: u32| start.saturating_add_unsigned(i.saturating_mul(spacing));
        (0..self.size.1).flat_map(move |row| {
            (0..self.size.0).filter_map(move |column| {
                let turn = (row as usize + column as usize).checked_rem(self.teams.len())?;
                Some((
                    Point::new(along(self.at.x, column), along(self.at.y, row)),
                    &self.teams[turn],
                ))
            })
        })
    }
}

impl Ground {
    /// The geometry of this map under `rules`.
    pub fn grid(&self, rules: &crate::Rules) -> quarrel_space::Grid {
        let kinds = self.palette.iter().map(|&id| rules.geometry(id)).collect();
        let game = &rules.game;
        let tiles = self.tiles.clone();
        quarrel_space::Grid::new(
            game.space,
            self.width,
            self.height,
            tiles,
            kinds,
            game.cut_corners,
        )
    }
}
