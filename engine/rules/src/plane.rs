//! Positions as content writes them, and what exists only on the plane: bodies and obstacles.

use std::fmt;

use quarrel_space::{Hull, MAX_COORD, PER_METRE, Point, Shape, Topology, Vec2};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Fixed, Id, Name, Steady, Table, Terrain};

/// `[x, y]`, from the top left: a cell on a grid, and metres on the plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Position(pub [Fixed; 2]);

impl Position {
    /// The point that it stands for in a space, or what is wrong with it.
    pub fn point(self, space: Topology) -> Result<Point, String> {
        let (most, scale) = match space {
            Topology::Plane => (MAX_COORD / 20, PER_METRE),
            _ => (MAX_COORD, 1),
        };
        if self.0.iter().any(|along| along.abs() > Fixed::whole(most.into())) {
            return Err(format!("a coordinate must be within {most} of 0"));
        } else if scale == 1 && !self.0.iter().all(|along| along.is_whole()) {
            return Err("a position on a grid is two whole numbers".into());
        }
        let stored =
            |along: Fixed| (along.millionths() * i64::from(scale) + 500_000).div_euclid(1_000_000);
        Ok(Point::new(stored(self.0[0]) as i32, stored(self.0[1]) as i32))
    }

    pub fn metres(self) -> Vec2 {
        Vec2::new(self.0[0].to_f64(), self.0[1].to_f64())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", self.0[0], self.0[1])
    }
}

/// A unit's shape and motion on the plane. Read its numbers from stats, and orders can steer it by
/// setting those. Angles are compass degrees: 0 is up, and 90 is right.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    /// It is a circle with this radius, in metres.
    pub radius: Fixed,
    /// In place of a circle, it is a box of this width and height, centred on `at`: a building. Steps and
    /// pushes do not move it, and distances count from its edge.
    #[serde(rename = "box")]
    pub size: Option<[Fixed; 2]>,
    /// The speed that it accelerates to along its heading, in metres a second. Below 0 it reverses.
    pub speed: Option<Steady>,
    /// How fast its speed can change, in metres a second each second. Without it, at once.
    pub acceleration: Option<Steady>,
    /// How fast it is turning clockwise, in degrees a second.
    pub turn: Option<Steady>,
    /// The most metres a second that it `travel`s at.
    pub top_speed: Option<Steady>,
    /// The most degrees a second that it turns by as it travels. Without it, it turns at once.
    pub turn_rate: Option<Steady>,
    /// When two bodies meet, the one with less mass gives way more. Without one, no other body pushes
    /// it.
    pub mass: Option<Steady>,
    /// Parts that point independently of its heading. Each starts along it.
    pub mounts: Table<Name, Mount>,
}

impl Default for Body {
    fn default() -> Self {
        let radius = Fixed::from_millionths(500_000);
        Self {
            radius,
            size: None,
            speed: None,
            acceleration: None,
            turn: None,
            top_speed: None,
            turn_rate: None,
            mass: None,
            mounts: Table::default(),
        }
    }
}

/// What distances between circles on the plane count from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Gauge {
    /// Their centres.
    #[default]
    Centres,
    /// Their edges, so that two which touch are 0 apart.
    Edges,
}

/// Gives each unit what distances count from. Returns whether that is ever more than its centre.
pub(crate) fn link_hulls(game: &crate::Game, all: &mut crate::Definitions) -> bool {
    let stored = |metres: f64| Vec2::new(metres.clamp(0.0, 4096.0), 0.0).point().x.max(1);
    for unit in all.units.iter_mut().filter(|_| game.space == Topology::Plane) {
        if let Some(size) = unit.body.size {
            let [x, y] = size.map(|side| stored(side.to_f64() / 2.0));
            unit.hull = Hull { half: Point::new(x, y), radius: 0 };
        } else if game.measure == Gauge::Edges {
            unit.hull.radius = stored(unit.body.radius.to_f64());
        }
    }
    all.units.iter().any(|unit| !unit.hull.is_point())
}

/// A part that turns, such as a turret.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mount {
    /// The mount turns toward the bearing in this stat, the short way round. The stat starts at the
    /// unit's heading, unless the scenario sets it.
    pub aim: Id<crate::Stat>,
    /// Degrees a second. Without it, it turns at once.
    pub turn_rate: Option<Steady>,
}

/// Something fixed on the plane.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Obstacle {
    /// Its terrain: what it blocks, costs and grants, and how it looks. `wall` by default.
    pub terrain: Option<Id<Terrain>>,
    #[serde(rename = "*")]
    #[schemars(flatten)]
    pub outline: Outline,
}

impl Obstacle {
    pub fn terrain(&self, rules: &crate::Rules) -> Id<Terrain> {
        self.terrain.unwrap_or_else(|| rules.names.resolve("std:wall", None).unwrap_or_default())
    }
}

/// The shape of an obstacle, in metres.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "type")]
pub enum Outline {
    Circle {
        /// Its centre.
        at: Position,
        /// Its radius.
        radius: Fixed,
    },
    Box {
        /// Its top left corner.
        at: Position,
        /// Its width and height.
        size: Position,
    },
    Polygon {
        /// From 3 to 256 corners, in order. It need not be convex.
        corners: Vec<Position>,
    },
}

impl Outline {
    pub fn shape(&self) -> Shape {
        match self {
            Self::Circle { at, radius } => {
                Shape::Circle { centre: at.metres(), radius: radius.to_f64() }
            }
            Self::Box { at, size } => Shape::between(at.metres(), at.metres() + size.metres()),
            Self::Polygon { corners } => {
                Shape::Polygon(corners.iter().map(|at| at.metres()).collect())
            }
        }
    }
}

/// A beam, such as a radar's. It finds the units whose centres are in it and in sight.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scan {
    /// The compass bearing of its centre line.
    pub bearing: crate::Value,
    /// How far it reaches.
    pub range: crate::Value,
    /// How many degrees wide it is.
    pub width: crate::Value,
    /// The state field that each scan replaces. It holds the `bearing`, the `distance` and `point`
    /// of whatever blocks sight on the centre line, and what `finds` has found.
    pub into: Name,
    /// Sorts of unit, by name. The nearest of each is listed with its `position`, `distance` and
    /// `bearing`.
    #[serde(default)]
    pub finds: Table<Name, crate::Filter>,
    /// Like `finds`, but each has a state field of its own, which lasts until the next sighting. It
    /// also holds the `heading`, the `speed`, and the second that it was `seen_at`.
    #[serde(default)]
    pub tracks: Table<Name, crate::Filter>,
}
