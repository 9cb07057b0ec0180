//! Times sight and paths on a map that `run.py` has written, and prints one line of JSON.

use std::error::Error;
use std::f64::consts::SQRT_2;
use std::hint::black_box;
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use cpu_time::ProcessTime;
use quarrel_space::{
    Coin, Costs, Diagonals, Grid, Layer, Metric, Point, Terrain, Topology, Walker,
};
use serde::Deserialize;

/// The queries repeat for at least this long.
const LEAST_CPU_SECONDS: f64 = 0.2;

#[derive(Parser)]
struct Arguments {
    inputs: PathBuf,
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// Quarrel's field of view, within a circle
    Sight { radius: i64 },
    /// Quarrel's shortest paths
    Paths,
    /// Those of the `pathfinding` crate's A*
    PeerPaths,
}

#[derive(Deserialize)]
struct Inputs {
    /// `#` is a wall.
    rows: Vec<String>,
    origins: Vec<Cell>,
    routes: Vec<(Cell, Cell)>,
}

type Cell = (i32, i32);

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { inputs, job } = Arguments::parse();
    let Inputs { rows, origins, routes } = serde_json::from_slice(&std::fs::read(inputs)?)?;
    let grid = grid(&rows);
    match job {
        Job::Sight { radius } => {
            let mut seen = Vec::new();
            let look = |&(x, y): &Cell| {
                let range = radius * 1_000_000;
                grid.field_of_view(Point::new(x, y), Metric::Euclidean, range, &mut seen);
                black_box(&seen).len()
            };
            time(&origins, look, |_, count| count as f64);
        }
        Job::Paths => {
            let find = |&((x, y), (to_x, to_y)): &(Cell, Cell)| {
                let (from, to, mut budget) = (Point::new(x, y), Point::new(to_x, to_y), u64::MAX);
                Walker::new(&grid, Layer(0), Diagonals::RootTwo, Coin::default()).path(
                    from,
                    to,
                    |_| false,
                    &mut budget,
                )
            };
            time(&routes, find, |&(from, _), path| {
                let entered = path.expect("the ends are connected").into_iter();
                length(&Vec::from_iter([from].into_iter().chain(entered.map(|it| (it.x, it.y)))))
            });
        }
        Job::PeerPaths => {
            let open: Vec<_> = rows.concat().bytes().map(|symbol| symbol != b'#').collect();
            let size = (grid.width() as i32, grid.height() as i32);
            let find = |&route: &(Cell, Cell)| peer_path(&open, size, route);
            time(&routes, find, |_, path| length(&path.expect("the ends are connected")));
        }
    }
    Ok(())
}

fn grid(rows: &[String]) -> Grid {
    let tiles = rows.concat().bytes().map(|symbol| u8::from(symbol == b'#')).collect();
    let floor = Terrain {
        blocks_layers: 0,
        blocks_shots: false,
        blocks_sight: false,
        cost: Costs::even(1),
        height: 0,
    };
    let kinds = vec![floor, Terrain { blocks_layers: 1, blocks_sight: true, ..floor }];
    let width = rows.first().map_or(0, String::len);
    Grid::new(Topology::Square, width as u32, rows.len() as u32, tiles, kinds, false)
}

/// Prints the rate of the queries, and the mean of what `measure` makes of their answers.
fn time<Q, A>(queries: &[Q], mut answer: impl FnMut(&Q) -> A, measure: impl Fn(&Q, A) -> f64) {
    let sum: f64 = queries.iter().map(|query| measure(query, answer(query))).sum();
    let (started, mut count, mut cpu_seconds) = (ProcessTime::now(), 0, 0.0);
    while cpu_seconds < LEAST_CPU_SECONDS {
        queries.iter().for_each(|query| drop(black_box(answer(query))));
        (count, cpu_seconds) = (count + queries.len(), started.elapsed().as_secs_f64());
    }
    let mean = sum / queries.len() as f64;
    let report = serde_json::json!({ "queries": count, "cpu_seconds": cpu_seconds, "mean": mean });
    println!("{report}");
}

fn length(cells: &[Cell]) -> f64 {
    let diagonal = |step: &[Cell]| step[0].0 != step[1].0 && step[0].1 != step[1].1;
    cells.windows(2).map(|step| if diagonal(step) { SQRT_2 } else { 1.0 }).sum()
}

/// The crate at its best: whole-number costs, the exact estimate for open ground, and no allocation
/// for a cell's neighbours.
fn peer_path(open: &[bool], (width, height): Cell, (from, to): (Cell, Cell)) -> Option<Vec<Cell>> {
    const STRAIGHT: u32 = 13_860;
    const DIAGONAL: u32 = 19_601;
    const STEPS: [Cell; 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
    let is_open = |x: i32, y: i32| {
        (0..width).contains(&x) && (0..height).contains(&y) && open[(y * width + x) as usize]
    };
    let neighbours = |&(x, y): &Cell| {
        STEPS.iter().filter_map(move |&(dx, dy)| {
            let straight = dx == 0 || dy == 0;
            let fits =
                is_open(x + dx, y + dy) && (straight || is_open(x + dx, y) && is_open(x, y + dy));
            fits.then_some(((x + dx, y + dy), if straight { STRAIGHT } else { DIAGONAL }))
        })
    };
    let estimate = |&(x, y): &Cell| {
        let (across, down) = (x.abs_diff(to.0), y.abs_diff(to.1));
        across.abs_diff(down) * STRAIGHT + across.min(down) * DIAGONAL
    };
    pathfinding::prelude::astar(&from, neighbours, estimate, |&cell| cell == to).map(|it| it.0)
}
