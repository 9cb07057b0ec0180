//! Distance, terrain and sight. A brain that names an unseen unit here gets nil or false.

use super::effects::NextOptions;
use super::footprints::cover;
use mlua::Result;
use quarrel_rules::{Fixed, Id, Terrain};
use quarrel_sim::Target;
use quarrel_sim::UnitId;
use quarrel_sim::perception;
use quarrel_sim::scripts::Command;
use quarrel_sim::space::Build;
use quarrel_sim::space::Chart;
use quarrel_sim::tick::toss;
use quarrel_space::{Blocks, Dir, Metric, Point};

use crate::api::declare::{Class, Topic, field, methods};
use crate::api::input::Place;
use crate::api::{ActiveCall, Env};

const POSITION: Class = Class {
    name: "Position",
    doc: "A cell, or metres on the plane. It is frozen, equals any other of the same place, and can be a key.",
    fields: &[
        field!(x, ["The column, from 0 at the left."], || "number".into()),
        field!(y, ["The row, from 0 at the top."], || "number".into()),
    ],
};

pub const TOPIC: Topic = Topic {
    title: "Space",
    classes: &[POSITION],
    methods: methods! {
        /// Makes a position from a table of your own, such as `{ x = 1, y = 2 }`, so that it works with
        /// `==` and as a key.
        Anyone fn position(_env, place: Point) -> Point {
            Ok(place)
        }

        /// The cells that the straight line from one place to another enters, in order, walls included.
        Anyone fn cells_between(env, from: Point, to: Point) -> Vec<Point> {
            env.charge(env.world.space.distance(Metric::Chebyshev, from, to).count() as usize)?;
            Ok(env.world.space.cells_between(from, to))
        }

        /// How far apart two places are, by the metric of the rules unless another is given.
        Anyone fn distance_between(env, a: Point, b: Point, metric: Option<Metric>) -> Fixed {
            Ok(env.world.space.distance(metric.unwrap_or(env.rules().game.metric), a, b))
        }

        /// The direction nearest to the line from one place to another. Nil if they are the same. If
        /// two are as near, it gives the one that a step by `ctx.unit` would take on this tick, which a
        /// coin toss decides.
        Anyone fn direction(env, from: Point, to: Point) -> Option<Dir> {
            Ok(env.world.space.direction(from, to, || toss::way_for_call(env.world, env.frame)))
        }

        /// The next cell in a direction, on the map or off it. Nil for `N` and `S` on hexes.
        Anyone fn step_from(env, place: Point, dir: Dir) -> Option<Point> {
            Ok(env.world.space.step(place, dir).filter(|&next| env.world.space.is_writable(next)))
        }

        /// The cells of the map that touch a place, clockwise from the top, walls included. Here and
        /// below, a cell of the plane is the middle of a square metre.
        Anyone fn neighbours(env, place: Point) -> Vec<Point> {
            Ok(env.world.space.neighbours(place).collect())
        }

        /// The cells of the map within a range, row by row, walls included.
        Anyone fn cells_within(
            env, place: Point, range: Fixed, metric: Option<Metric>,
        ) -> Vec<Point> {
            env.charge_disc(range)?;
            let metric = metric.unwrap_or(env.rules().game.metric);
            Ok(env.world.space.cells_within(metric, place, range))
        }

        /// The name of a cell's terrain. Nil off the map. Here and below, a brain is answered from the
        /// terrain that its team last saw.
        Anyone fn terrain_at(env, place: Point) -> Option<Id<Terrain>> {
            Ok(env.chart().terrain_at(place))
        }

        /// The `height` of a cell's terrain. It is 0 off the map.
        Anyone fn height_at(env, place: Point) -> Fixed {
            Ok(Fixed::whole(env.chart().height_at(place).into()))
        }

        /// Changes a cell's terrain, or on the plane that of a square metre or an obstacle. It fails off the map,
        /// and where the new terrain would block a unit that stands there.
        NotBrains fn set_terrain(env, at: Point, terrain: Id<Terrain>, options: NextOptions) -> () {
            env.queue(Command::SetTerrain { at, terrain, then: options.next })
        }

        /// Whether terrain lets a unit stand in a cell. Without a unit, for the first layer.
        Anyone fn passable(env, place: Point, unit: Option<UnitId>) -> bool {
            let build = unit.map_or_else(Build::default, |unit| env.world[unit].derived.build());
            Ok(env.chart().passable(build, place))
        }

        /// Whether terrain and other units let a unit stand in a cell.
        Anyone fn has_room(env, unit: UnitId, place: Point) -> bool {
            let known = |other| other != unit && env.sees(other).unwrap_or(true);
            let build = env.world[unit].derived.build();
            Ok(env.chart().passable(build, place) && env.world.space.in_the_way(build, place, known).is_none())
        }

        /// Whether no terrain, unit or area blocks sight between two places.
        Anyone fn line_of_sight(env, a: Place, b: Place) -> bool {
            clear(env, a, b, Blocks::Sight)
        }

        /// Whether no terrain or unit blocks shots between two places.
        Anyone fn clear_shot(env, a: Place, b: Place) -> bool {
            clear(env, a, b, Blocks::Shots)
        }

        /// The cells in range that have a line of sight to a place, row by row, walls included.
        Anyone fn field_of_view(env, place: Point, range: Fixed) -> Vec<Point> {
            env.charge_disc(range)?;
            if env.chart().tests_each_line() {
                let cells = env.world.space.most_listed_within(range);
                env.charge(cells.saturating_mul(cells.isqrt()) / 16)?;
            }
            Ok(env.chart().field_of_view(env.rules().game.metric, place, range))
        }

        /// Whether a unit sees a place or another unit with its own eyes. False if its sight is a stat
        /// that the brain may not read.
        Anyone fn sees(env, unit: UnitId, place: Place) -> bool {
            let (true, Some(cell)) = (env.sees(unit)?, env.locate(place)?) else {
                return Ok(false);
            };
            env.charge_line(env.world[unit].at, cell)?;
            let is_known = |side| perception::knows_number(env.world, side, unit, env.rules().game.sight.as_ref());
            let is_seen = match Target::from(place) {
                Target::Unit(other) => perception::unit_perceives(env.world, unit, other),
                _ => perception::unit_sees(env.world, unit, cell),
            };
            Ok(env.frame.side.is_none_or(is_known) && is_seen)
        }
    },
};

fn clear(env: Env, a: Place, b: Place, what: Blocks) -> Result<bool> {
    let (Some(a), Some(b)) = (cover(env, a)?, cover(env, b)?) else { return Ok(false) };
    let (mut lines, chart) = (0, env.chart());
    let is_clear = a.has_line_to(b, |from, to| {
        lines += 1;
        chart.clear(from, to, what)
    });
    env.charge(lines * env.world.space.line_work(a.at, b.at))?;
    Ok(is_clear)
}

impl ActiveCall<'_> {
    /// The map as the script may know it.
    pub fn chart(&self) -> Chart<'_> {
        self.world.chart(self.frame.side)
    }

    pub fn charge_disc(&self, range: Fixed) -> Result<()> {
        self.charge(self.world.space.most_listed_within(range) / 2)
    }

    pub fn charge_line(&self, a: Point, b: Point) -> Result<()> {
        self.charge(self.world.space.line_work(a, b))
    }
}
