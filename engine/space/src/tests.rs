//! Maps and seeded generators that the tests share.

mod cells;
mod indexes;
mod oracle;
mod paths;
mod rays;
mod sight;

use crate::Costs;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{Grid, Layer, Metric, Point, Terrain, Topology};

const CELL: i64 = 1_000_000;
const WALK: Layer = Layer(0);
const METRICS: [Metric; 3] = [Metric::Chebyshev, Metric::Manhattan, Metric::Euclidean];
const TOPOLOGIES: [Topology; 2] = [Topology::Square, Topology::Hex];

/// Floor, wall, mud, glass, smoke, and a pit that stops layers 0, 5, 6 and 31.
const SYMBOLS: &str = ".#~=*_";

fn kinds() -> Vec<Terrain> {
    let floor = Terrain {
        blocks_layers: 0,
        blocks_shots: false,
        blocks_sight: false,
        cost: Costs::even(1),
        height: 0,
    };
    vec![
        floor,
        Terrain {
            blocks_layers: u32::MAX,
            blocks_shots: true,
            blocks_sight: true,
            cost: Costs::even(1),
            height: 0,
        },
        Terrain { cost: Costs::even(3), ..floor },
        Terrain { blocks_shots: true, ..floor },
        Terrain { blocks_sight: true, ..floor },
        Terrain { blocks_layers: 1 | 1 << 5 | 1 << 6 | 1 << 31, ..floor },
    ]
}

fn p(x: i32, y: i32) -> Point {
    Point::new(x, y)
}

fn drawn(topology: Topology, rows: &[&str], cut_corners: bool) -> Grid {
    let tiles = rows.concat().chars().map(|symbol| SYMBOLS.find(symbol).unwrap() as u8).collect();
    Grid::new(topology, rows[0].len() as u32, rows.len() as u32, tiles, kinds(), cut_corners)
}

fn squares(rows: &[&str]) -> Grid {
    drawn(Topology::Square, rows, false)
}

fn hexes(rows: &[&str]) -> Grid {
    drawn(Topology::Hex, rows, false)
}

/// The cells from `min` to `max`, row by row.
fn rectangle(min: Point, max: Point) -> impl Iterator<Item = Point> {
    (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| p(x, y)))
}

fn cells_of(grid: &Grid) -> impl Iterator<Item = Point> {
    rectangle(p(0, 0), p(grid.width() as i32 - 1, grid.height() as i32 - 1))
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn any_topology() -> impl Strategy<Value = Topology> {
    prop::sample::select(&TOPOLOGIES[..])
}

fn any_point(range: std::ops::Range<i32>) -> impl Strategy<Value = Point> {
    (range.clone(), range).prop_map(|(x, y)| p(x, y))
}

/// A map of at least `side` cells each way, from bare to crowded with walls and mud.
fn any_grid(side: u32) -> impl Strategy<Value = Grid> {
    let rolls = prop::collection::vec(0..100u8, (side as usize + 3).pow(2));
    (any_topology(), side..side + 4, side..side + 4, 0..35u8, 0..130u8, any::<bool>(), rolls)
        .prop_map(|(topology, width, height, walls, mud, cut_corners, rolls)| {
            let tile = |&roll: &u8| if roll < walls { 1 } else { 2 * u8::from(roll < mud) };
            let tiles = rolls.iter().take((width * height) as usize).map(tile).collect();
            Grid::new(topology, width, height, tiles, kinds(), cut_corners)
        })
}
