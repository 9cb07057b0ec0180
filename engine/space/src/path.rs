//! Shortest paths, by A*.

mod frontier;

use std::hint::select_unpredictable;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::frontier::Frontier;
use crate::distance::CELL;
use crate::{Grid, Layer, Point, Topology, Walker, bits};

/// The price of a straight step, and of a diagonal at the root of 2. Their ratio is a convergent
/// of that root, so no fraction this small lies between the two. The dearest path that fits on a
/// map stays below 2^60.
const STRAIGHT: u64 = 38_613_965;
const ROOT_TWO: u64 = 54_608_393;

/// Steps as columns and rows. On squares, diagonal `4 + i` passes between steps `i` and `i + 1`.
pub(crate) const SQUARE_MOVES: [(i32, i32); 8] =
    [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)];
pub(crate) const STRAIGHT_MOVES: [(i32, i32); 4] = *SQUARE_MOVES.first_chunk().unwrap();
pub(crate) const EVEN_ROW_MOVES: [(i32, i32); 6] =
    [(0, -1), (1, 0), (0, 1), (-1, 1), (-1, 0), (-1, -1)];
pub(crate) const ODD_ROW_MOVES: [(i32, i32); 6] =
    [(1, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (0, -1)];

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

impl Walker<'_> {
    /// The cheapest path to `to`, as the cells to enter. It is empty if `from` is already there.
    ///
    /// `occupied` cells cannot be entered, but a diagonal may pass beside them. Each cell that is
    /// expanded takes 1 from `budget`, and the search gives up when it has none to take.
    pub fn path(
        self,
        from: Point,
        to: Point,
        occupied: impl Fn(Point) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        // The search would flood all that it can reach to learn this.
        if from != to && (!self.grid.fits(to, self.mobility) || occupied(to)) {
            return None;
        }
        self.path_to_any(from, to, 0, occupied, |cell| cell == to, budget)
    }

    /// As [`Walker::path`], to whichever cell that satisfies `goal` is the cheapest to reach. All
    /// such cells must lie within the slack of `near`, counted in steps with diagonals. `goal` is
    /// asked once about each cell that the search gets to, the most promising first.
    pub fn path_to_any(
        self,
        from: Point,
        near: Point,
        slack_millionths: i64,
        occupied: impl Fn(Point) -> bool,
        mut goal: impl FnMut(Point) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        let Self { grid, mobility, diagonals, coin } = self;
        let (start, width) = (grid.index(from)?, grid.width() as usize);
        let search =
            Search::new(grid, near, slack_millionths.max(0) / CELL, mobility.layer, diagonals);
        Frontier::with(width * grid.height() as usize, coin, |frontier| {
            frontier.reach(start, from, from, 0, search.estimate(from));
            while let Some((cell, paid)) = frontier.pop(width) {
                if goal(cell) {
                    return Some(frontier.trace(width, from, cell));
                }
                *budget = budget.checked_sub(1)?;
                frontier.with_fair_ties(|frontier| match mobility.is_plain() {
                    true => search.expand(frontier, cell, paid, &occupied),
                    false => search.expand_for(self, frontier, (cell, paid), &occupied),
                });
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
        // Each arm is compiled for its own moves.
        let from = (cell, paid);
        match (self.grid.topology() == Topology::Square, self.diagonals) {
            (true, Diagonals::Never) => self.try_moves(frontier, from, &STRAIGHT_MOVES, occupied),
            (true, _) => self.try_moves(frontier, from, &SQUARE_MOVES, occupied),
            (false, _) => {
                let moves = if cell.y & 1 == 0 { &EVEN_ROW_MOVES } else { &ODD_ROW_MOVES };
                self.try_moves(frontier, from, moves, occupied);
            }
        }
    }

    /// [`Search::expand`] for a walker that is large, or that heights can stop.
    #[inline(never)]
    fn expand_for(
        &self,
        walker: Walker<'_>,
        frontier: &mut Frontier,
        (cell, paid): (Point, u64),
        occupied: &dyn Fn(Point) -> bool,
    ) {
        for to in walker.steps_from(cell) {
            let index = self.grid.rough_index(to);
            let total =
                paid + price(self.diagonals, walker.is_diagonal(cell, to), walker.cost(cell, to));
            if frontier.improves(index, total) && !occupied(to) {
                frontier.reach(index, to, cell, total, self.estimate(to));
            }
        }
    }

    #[inline(always)]
    fn try_moves<const N: usize>(
        &self,
        frontier: &mut Frontier,
        (cell, paid): (Point, u64),
        moves: &[(i32, i32); N],
        occupied: &impl Fn(Point) -> bool,
    ) {
        let (grid, squares) = (self.grid, N == SQUARE_MOVES.len());
        let next = |choice: usize| Point::new(cell.x + moves[choice].0, cell.y + moves[choice].1);
        let total = |choice: usize, index: usize| {
            let diagonal = squares && choice >= 4;
            paid + match grid.even_cost {
                true => select_unpredictable(diagonal, self.least.1, self.least.0),
                false => price(self.diagonals, diagonal, grid.terrain(index).cost.on(self.layer)),
            }
        };
        // Which moves are worth making is hard to guess, so no branch depends on it.
        let (mut open, mut better) = (0_u32, 0_u32);
        let inside = |along: i32, size: u32| along > 0 && along + 1 < size as i32;
        let inner = inside(cell.x, grid.width()) && inside(cell.y, grid.height());
        if inner
            && grid.even_cost
            && let Some((flags, barred)) = grid.flags_for(self.layer)
        {
            let (centre, width) = (grid.rough_index(cell), grid.width() as usize);
            let (flags, prices) = (around(flags, centre, width), frontier.around(centre, width));
            for (choice, &(x, y)) in moves.iter().enumerate() {
                let (column, row) = ((x + 1) as usize, (y + 1) as usize);
                let price = if squares && choice >= 4 { self.least.1 } else { self.least.0 };
                open |= u32::from(flags[row][column] & barred == 0) << choice;
                better |= u32::from(frontier.beats(prices[row][column], paid + price)) << choice;
            }
        } else {
            for (choice, index) in (0..N).filter_map(|it| Some((it, grid.index(next(it))?))) {
                open |= u32::from(grid.passable_at(index, self.layer)) << choice;
                better |= u32::from(frontier.improves(index, total(choice, index))) << choice;
            }
        }
        if squares && !grid.cut_corners {
            let sides = open & 0b1111;
            open &= sides | (sides & (sides >> 1 | sides << 3)) << 4;
        }
        for choice in bits((open & better).into()).map(|bit| bit as usize) {
            let (to, index) = (next(choice), grid.rough_index(next(choice)));
            if !occupied(to) {
                frontier.reach(index, to, cell, total(choice, index), self.estimate(to));
            }
        }
    }
}

/// The three rows of three around a cell that is not on the map's edge.
#[inline(always)]
fn around<T>(cells: &[T], centre: usize, width: usize) -> [&[T; 3]; 3] {
    let row = |middle: usize| cells[middle - 1..].first_chunk().expect("it is not on the edge");
    [row(centre - width), row(centre), row(centre + width)]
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
