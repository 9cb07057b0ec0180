//! Shortest paths, by A*.

mod frontier;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::frontier::Frontier;
use crate::distance::CELL;
use crate::{Grid, Layer, Point, Topology};

/// The price of a straight step, and of a diagonal at the root of 2. Their ratio is a convergent
/// of that root, so no fraction this small lies between the two. The dearest path that fits on a
/// map stays below 2^60.
const STRAIGHT: u64 = 38_613_965;
const ROOT_TWO: u64 = 54_608_393;

/// Steps as columns and rows. On squares, diagonal `4 + i` passes between steps `i` and `i + 1`.
const SQUARE_MOVES: [(i32, i32); 8] =
    [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)];
const EVEN_ROW_MOVES: [(i32, i32); 6] = [(0, -1), (1, 0), (0, 1), (-1, 1), (-1, 0), (-1, -1)];
const ODD_ROW_MOVES: [(i32, i32); 6] = [(1, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (0, -1)];

/// What a diagonal step costs a path on squares. Hexes have no diagonals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Diagonals {
    /// As much as a straight step. Of equally cheap paths, one with the fewest diagonals wins.
    #[default]
    Same,
    /// The root of 2 times a straight step.
    RootTwo,
    /// Paths take no diagonal steps.
    Never,
}

impl Grid {
    /// The cheapest path to `to`, as the cells to enter. It is empty if `from` is already there.
    ///
    /// `occupied` cells cannot be entered, but a diagonal may pass beside them. Each cell that is
    /// expanded takes 1 from `budget`, and the search gives up when it has none to take.
    pub fn path(
        &self,
        from: Point,
        to: Point,
        layer: Layer,
        diagonals: Diagonals,
        occupied: impl Fn(Point) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        // The search would flood all that it can reach to learn this.
        if from != to && (!self.passable(to, layer) || occupied(to)) {
            return None;
        }
        self.path_to_any(from, to, 0, layer, diagonals, occupied, |cell| cell == to, budget)
    }

    /// As [`Grid::path`], to whichever cell that satisfies `goal` is the cheapest to reach. All
    /// such cells must lie within the slack of `near`, counted in steps with diagonals.
    #[expect(clippy::too_many_arguments, reason = "callers vary each of them")]
    pub fn path_to_any(
        &self,
        from: Point,
        near: Point,
        slack_millionths: i64,
        layer: Layer,
        diagonals: Diagonals,
        occupied: impl Fn(Point) -> bool,
        goal: impl Fn(Point) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        let start = self.index(from)?;
        let slack = slack_millionths.max(0) / CELL;
        let search = Search::new(self, near, slack, layer, diagonals);
        Frontier::with(self.width() as usize * self.height() as usize, |frontier| {
            frontier.reach(start, from, from, 0, search.estimate(from));
            while let Some((cell, paid)) = frontier.pop(self.width() as usize) {
                if goal(cell) {
                    return Some(frontier.trace(self.width() as usize, from, cell));
                }
                *budget = budget.checked_sub(1)?;
                search.expand(frontier, cell, paid, &occupied);
            }
            None
        })
    }
}

/// What stays the same throughout one search.
struct Search<'a> {
    grid: &'a Grid,
    near: Point,
    slack: i64,
    layer: Layer,
    diagonals: Diagonals,
    /// The least that a straight and a diagonal move can cost on this map.
    least: (u64, u64),
}

impl<'a> Search<'a> {
    fn new(grid: &'a Grid, near: Point, slack: i64, layer: Layer, diagonals: Diagonals) -> Self {
        let least = |diagonal| price(diagonals, diagonal, grid.least_cost);
        Self { grid, near, slack, layer, diagonals, least: (least(false), least(true)) }
    }

    /// The price of reaching the goal's surroundings over the cheapest ground with no walls. It
    /// never drops by more than a step costs, so no cell needs expanding twice.
    #[inline]
    fn estimate(&self, cell: Point) -> u64 {
        let (straight, diagonal) = self.least;
        // The cap keeps a far-off `near` from overflowing, and only lowers the estimate.
        let beyond = |steps: i64| (steps - self.slack).clamp(0, 1 << 22) as u64;
        let topology = self.grid.topology();
        let line = topology.vector(cell, self.near);
        if topology == Topology::Hex {
            return beyond(topology.steps(line)) * straight;
        }
        let (x, y) = (beyond(line.x.abs()), beyond(line.y.abs()));
        x.abs_diff(y) * straight + x.min(y) * diagonal
    }

    #[inline]
    fn expand(
        &self,
        frontier: &mut Frontier,
        cell: Point,
        paid: u64,
        occupied: &impl Fn(Point) -> bool,
    ) {
        let grid = self.grid;
        let square = grid.topology() == Topology::Square;
        let moves: &[(i32, i32)] = match (square, self.diagonals) {
            (true, Diagonals::Never) => &SQUARE_MOVES[..4],
            (true, _) => &SQUARE_MOVES,
            (false, _) if cell.y & 1 == 0 => &EVEN_ROW_MOVES,
            (false, _) => &ODD_ROW_MOVES,
        };
        let mut open = open_moves(grid, cell, moves, self.layer);
        if square && !grid.cut_corners {
            let sides = open & 0b1111;
            open &= sides | (sides & (sides >> 1 | sides << 3)) << 4;
        }
        while open != 0 {
            let choice = open.trailing_zeros() as usize;
            open &= open - 1;
            let next = Point::new(cell.x + moves[choice].0, cell.y + moves[choice].1);
            let index = next.y as usize * grid.width() as usize + next.x as usize;
            let cost = grid.terrain(index).cost;
            let paid = paid + price(self.diagonals, square && choice >= 4, cost);
            if frontier.improves(index, paid) && !occupied(next) {
                frontier.reach(index, next, cell, paid, self.estimate(next));
            }
        }
    }
}

/// A bit for each of `moves` that ends on passable ground.
#[inline]
fn open_moves(grid: &Grid, from: Point, moves: &[(i32, i32)], layer: Layer) -> u32 {
    moves.iter().enumerate().fold(0, |open, (bit, (x, y))| {
        open | u32::from(grid.passable(Point::new(from.x + x, from.y + y), layer)) << bit
    })
}

#[inline]
fn price(diagonals: Diagonals, diagonal: bool, cost: u32) -> u64 {
    let cost = u64::from(cost);
    let diagonal_price = match diagonals {
        // A map has fewer cells than `STRAIGHT`, so these ones only ever break ties.
        Diagonals::Same => cost * STRAIGHT + 1,
        Diagonals::RootTwo => cost * ROOT_TWO,
        Diagonals::Never => cost * STRAIGHT * 2,
    };
    if diagonal { diagonal_price } else { cost * STRAIGHT }
}
