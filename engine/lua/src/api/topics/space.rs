//! Distance, terrain and sight. A brain that names an unseen unit here gets nil or false.

use mlua::Result;
use quarrel_rules::{Fixed, Id, Terrain};
use quarrel_sim::UnitId;
use quarrel_space::{Blocks, Dir, Layer, MAX_COORD, Metric, Point};
use quarrel_space::{Plane, Stops};

use crate::api::declare::{Class, Topic, field, methods};
use crate::api::input::Place;
use crate::api::{Env, Setting};

const POSITION: Class = Class {
    name: "Position",
    doc: "A cell, or metres on the plane. Each one that a script is given is its own copy.",
    fields: &[
        field!(x, ["The column, from 0 at the left."], || "number".into()),
        field!(y, ["The row, from 0 at the top."], || "number".into()),
    ],
};

pub const TOPIC: Topic = Topic {
    title: "Space",
    classes: &[POSITION],
    methods: methods! {
        /// How far apart two places are, by the metric of the rules unless another is given.
        Anyone fn distance_between(env, a: Point, b: Point, metric: Option<Metric>) -> Fixed {
            Ok(env.world.distance(metric.unwrap_or(env.rules().game.metric), a, b))
        }

        /// The direction nearest to the line from one place to another. Nil if they are the same.
        Anyone fn direction(env, from: Point, to: Point) -> Option<Dir> {
            Ok(env.world.grid().topology().direction(from, to))
        }

        /// The next cell in a direction, on the map or off it. Nil for `N` and `S` on hexes.
        Anyone fn step_from(env, place: Point, dir: Dir) -> Option<Point> {
            let next = env.world.grid().topology().step(place, dir);
            let bounded = |cell: &Point| cell.x.abs().max(cell.y.abs()) <= MAX_COORD;
            Ok(next.filter(|cell| env.world.plane().is_some() || bounded(cell)))
        }

        /// The cells of the map that touch a place, clockwise from the top, walls included.
        Anyone fn neighbours(env, place: Point) -> Vec<Point> {
            let (grid, topology) = (env.world.grid(), env.world.grid().topology());
            let cells = topology.dirs().iter().filter_map(|&dir| topology.step(place, dir));
            Ok(cells.filter(|&cell| grid.contains(cell)).collect())
        }

        /// The cells of the map within a range, row by row, walls included.
        Anyone fn cells_within(
            env, place: Point, range: Fixed, metric: Option<Metric>,
        ) -> Vec<Point> {
            env.charge_disc(range)?;
            let metric = metric.unwrap_or(env.rules().game.metric);
            Ok(env.world.grid().disc(metric, place, range.millionths()).collect())
        }

        /// The name of a cell's terrain. Nil off the map.
        Anyone fn terrain_at(env, place: Point) -> Option<Id<Terrain>> {
            let palette = &env.world.scenario().ground.palette;
            let tile = env.world.grid().tile(place);
            Ok(tile.and_then(|tile| palette.get(usize::from(tile)).copied()))
        }

        /// Whether terrain lets a unit stand in a cell. Without a unit, for the first layer.
        Anyone fn passable(env, place: Point, unit: Option<UnitId>) -> bool {
            let layer = unit.map_or(Layer(0), |unit| env.world[unit].profile.layer());
            let radius = unit.map_or(0.0, |unit| env.world.radius(unit));
            let on_plane = |plane: &Plane| plane.fits(place.into(), radius, Stops::Movement(layer));
            Ok(env.world.plane().map_or_else(|| env.world.grid().passable(place, layer), on_plane))
        }

        /// Whether terrain and other units let a unit stand in a cell.
        Anyone fn has_room(env, unit: UnitId, place: Point) -> bool {
            if env.world.plane().is_some() {
                let known = |other| other != unit && env.sees(other).unwrap_or(true);
                return Ok(env.world.has_room_on_plane(env.world[unit].kind, place, known));
            }
            let passable = env.world.grid().passable(place, env.world[unit].profile.layer());
            Ok(passable && env.obstacle(unit, place)?.is_none())
        }

        /// Whether no terrain blocks sight between two places.
        Anyone fn line_of_sight(env, a: Place, b: Place) -> bool {
            clear(env, a, b, Blocks::Sight)
        }

        /// Whether no terrain blocks shots between two places.
        Anyone fn clear_shot(env, a: Place, b: Place) -> bool {
            clear(env, a, b, Blocks::Shots)
        }

        /// The cells in range that have a line of sight to a place, row by row, walls included.
        Anyone fn field_of_view(env, place: Point, range: Fixed) -> Vec<Point> {
            env.charge_disc(range)?;
            let (metric, mut cells) = (env.rules().game.metric, Vec::new());
            env.world.grid().field_of_view(place, metric, range.millionths(), &mut cells);
            Ok(cells)
        }

        /// Whether a unit sees a place or another unit with its own eyes.
        Anyone fn sees(env, unit: UnitId, place: Place) -> bool {
            let (true, Some(cell)) = (env.sees(unit)?, env.locate(place)?) else {
                return Ok(false);
            };
            env.charge_line(env.world[unit].at, cell)?;
            Ok(env.world.unit_sees(unit, cell))
        }
    },
};

fn clear(env: Env, a: Place, b: Place, what: Blocks) -> Result<bool> {
    let (Some(a), Some(b)) = (env.locate(a)?, env.locate(b)?) else { return Ok(false) };
    env.charge_line(a, b)?;
    Ok(env.world.clear(a, b, what))
}

impl Setting<'_> {
    /// The unit that keeps another out of a cell, as far as the script may know.
    pub fn obstacle(&self, unit: UnitId, cell: Point) -> Result<Option<UnitId>> {
        let solid = self.world[unit].profile.solid;
        self.if_seen(self.world.occupant(cell).filter(|&other| solid && other != unit))
    }

    /// How many cells of the map a range can cover at most.
    pub fn cells_in_square(&self, range: Fixed) -> usize {
        let (side, grid) = (range.count().saturating_mul(2).saturating_add(1), self.world.grid());
        side.min(grid.width()) as usize * side.min(grid.height()) as usize
    }

    pub fn charge_disc(&self, range: Fixed) -> Result<()> {
        self.charge(self.cells_in_square(range) / 2)
    }

    pub fn charge_line(&self, a: Point, b: Point) -> Result<()> {
        if self.world.plane().is_some() {
            return self.charge(10);
        }
        let (cells, grid) = (a.x.abs_diff(b.x) + a.y.abs_diff(b.y), self.world.grid());
        self.charge(cells.min(grid.width() + grid.height()) as usize / 8)
    }
}
