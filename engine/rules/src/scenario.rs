//! Scenarios: a map, the units on it, their orders, and what a test expects.

use crate::{Obstacle, Position};
use quarrel_space::{Dir, Plane, Point, Rectangle, Shape, Topology, Vec2};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Ability, Brain, Data, Either, Fixed, Id, Item, Literal, Name, Stat, Table, Terrain, Ticks,
    UnitType,
};

/// The most `seeds` that a test may have.
pub const MOST_SEEDS: u32 = 10_000;

/// A match's start. The loader reads `packs`, `patch` and `define`, and the rest is here.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// A sentence for players.
    pub description: Option<String>,
    /// Decides all chance.
    #[serde(default)]
    pub seed: u64,
    /// For `quarrel test`: how many matches to play, on the seeds from `seed` up. At most 10,000.
    pub seeds: Option<u32>,
    /// The match ends after this tick, or sooner by its rules.
    pub ticks: Option<Ticks>,
    /// Rows of terrain symbols, the name of a `.txt` or Tiled map in `maps/`, or the size of an empty map.
    /// Without one, an empty map of `rules.size`. On the plane, each cell is a square metre.
    pub map: Option<Either<String, BlankMap>>,
    /// Fixed shapes on the plane.
    #[serde(default, rename = "obstacle")]
    pub obstacles: Vec<Obstacle>,
    /// Teams that start with no unit, but that scripts can spawn units for. If the scenario places only
    /// one team's units, the match still runs its full length.
    #[serde(default)]
    pub teams: Vec<Name>,
    /// More about teams, by name. A team that is named here and has no unit counts as listed in
    /// `teams`.
    #[serde(default, rename = "team")]
    pub team_setups: Table<Name, TeamSetup>,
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
    /// A number may be a range, `{ min = 1, max = 3 }`. With `seeds`, `rate` is the share of the
    /// matches that must meet it.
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

/// How a team starts.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamSetup {
    /// Teams of one alliance are not enemies, and win together. Without one, the team is its own.
    pub alliance: Option<Name>,
    /// Whether it and its allies share what they see.
    #[serde(default = "crate::yes")]
    pub shares_sight: bool,
    /// What it starts with, of the stats that are `of = "team"`.
    #[serde(default)]
    pub stats: Table<Id<Stat>, Fixed>,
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
    pub at: Position,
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
    pub at: Position,
    /// How many columns and rows of units.
    pub size: (u32, u32),
    /// Cells or metres from one to the next. 1 by default.
    pub spacing: Option<Fixed>,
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
    /// The compass bearing that it faces. 0 by default, where units have headings.
    pub heading: Option<Fixed>,
    /// Replaces base stats.
    #[serde(default)]
    pub stats: Table<Id<Stat>, Fixed>,
    /// What its pools hold.
    #[serde(default)]
    pub pools: Table<Id<Stat>, Fixed>,
    /// Items in its slots. It carries one of each unless `carry` says more. One whose requirement it
    /// does not meet is refused on the first tick, and stays carried.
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
    pub tick: Ticks,
    /// To whom. An order has this or `units`.
    pub unit: Option<Name>,
    /// A group, which spreads out at the place that it walks to.
    #[serde(default)]
    pub units: Vec<Name>,
    /// The ability.
    #[serde(rename = "use")]
    pub ability: Id<Ability>,
    /// A unit's name, or a position.
    pub target: Option<Either<Name, Position>>,
    /// A direction.
    pub dir: Option<Dir>,
    /// Each cell to enter. It stands until the last is reached.
    pub path: Option<Vec<Position>>,
    /// The ability's `params`.
    #[serde(default)]
    pub args: Table<Name, Literal>,
    /// It stands until it is replaced.
    #[serde(default)]
    pub repeat: bool,
    /// It waits until the unit's earlier orders are over, and then until it can be carried out.
    #[serde(default)]
    pub queue: bool,
}

impl Scenario {
    /// How many units it places.
    pub fn placed(&self) -> usize {
        let in_blocks = self.blocks.iter().map(|it| it.size.0 as usize * it.size.1 as usize);
        self.units.len() + in_blocks.sum::<usize>()
    }
}

impl Block {
    /// Each unit's position and team, row by row.
    pub fn places(&self) -> impl Iterator<Item = (Position, &Name)> {
        let (spacing, [left, top]) = (self.spacing.unwrap_or(Fixed::ONE), self.at.0);
        (0..self.size.1).flat_map(move |row| {
            (0..self.size.0).filter_map(move |column| {
                let turn = (row as usize + column as usize).checked_rem(self.teams.len())?;
                Some((
                    Position([left + spacing * column.into(), top + spacing * row.into()]),
                    &self.teams[turn],
                ))
            })
        })
    }
}

impl Ground {
    /// The terrain of a cell, counted row by row.
    pub fn terrain_of(&self, index: usize) -> Option<Id<Terrain>> {
        self.palette.get(usize::from(*self.tiles.get(index)?)).copied()
    }

    /// The cells of this map under `rules`. The plane has none.
    pub fn grid(&self, rules: &crate::Rules) -> quarrel_space::Grid {
        let kinds = self.palette.iter().map(|&id| rules.geometry(id)).collect();
        let (width, height, tiles) = match rules.game.space {
            Topology::Plane => (0, 0, Vec::new()),
            _ => (self.width, self.height, self.tiles.clone()),
        };
        quarrel_space::Grid::new(
            rules.game.space,
            width,
            height,
            tiles,
            kinds,
            rules.game.cut_corners,
        )
    }

    /// The cells that are not floor, as rectangles on the plane.
    pub fn rectangles(&self, rules: &crate::Rules) -> Vec<(Shape, Id<Terrain>)> {
        let floor = rules.names.resolve("std:floor", None).ok();
        if self.palette.iter().all(|&id| Some(id) == floor) {
            return Vec::new();
        }
        let max = Point::new(self.width as i32, self.height as i32);
        let terrain_of = |Point { x, y }| {
            self.terrain_of((y * max.x + x) as usize).filter(|&id| Some(id) != floor)
        };
        let areas = Rectangle { min: Point::default(), max }.split(terrain_of);
        areas.into_iter().map(|(area, id)| (area.shape(), id)).collect()
    }

    /// This map as the plane.
    pub fn plane(&self, obstacles: &[Obstacle], rules: &crate::Rules) -> Plane {
        let palette = Vec::from_iter(self.palette.iter().map(|&id| rules.geometry(id)));
        let shapes =
            obstacles.iter().map(|it| (it.outline.shape(), rules.geometry(it.terrain(rules))));
        let size = Vec2::new(self.width.into(), self.height.into());
        Plane::with_map(size, &self.tiles, &palette, shapes.collect())
    }
}
