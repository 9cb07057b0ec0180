//! Walking from cell to cell without a search for each walker: straight at a goal, or down a field
//! that many share.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use crate::path::{EVEN_ROW_MOVES, ODD_ROW_MOVES, SQUARE_MOVES, STRAIGHT_MOVES};
use crate::{Coin, Diagonals, Grid, Metric, Mobility, Point, Topology};

/// A field gives up once it has worked out this many cells.
const MOST_FIELD_CELLS: u32 = 1 << 21;

/// A walker that can reach fewer cells than this finds that out before a field is worked out for it.
const SMALL_ENCLOSURE: usize = 64;

/// What a jammed cell adds to its cost, so that ways spread over the whole of a gap.
const JAM_COST: u32 = 3;

/// How something that moves on one layer gets about a map.
#[derive(Clone, Copy, Debug)]
pub struct Walker<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) mobility: Mobility,
    pub(crate) diagonals: Diagonals,
    /// Chooses among ways that are equally good.
    pub(crate) coin: Coin,
}

/// What comes of heading straight for a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    /// This free cell is the nearest to it.
    Go(Point),
    /// Every nearer cell that terrain allows is taken.
    Crowded,
    /// Terrain allows no nearer cell.
    Walled,
}

impl<'a> Walker<'a> {
    /// A walker on `grid`.
    #[inline]
    pub fn new(
        grid: &'a Grid,
        mobility: impl Into<Mobility>,
        diagonals: Diagonals,
        coin: Coin,
    ) -> Self {
        Self { grid, mobility: mobility.into(), diagonals, coin }
    }

    #[inline(always)]
    fn around(self, from: Point) -> impl Iterator<Item = Point> {
        let moves: &[(i32, i32)] = match (self.grid.topology(), self.diagonals) {
            (Topology::Hex, _) if from.y & 1 == 0 => &EVEN_ROW_MOVES,
            (Topology::Hex, _) => &ODD_ROW_MOVES,
            (_, Diagonals::Never) => &STRAIGHT_MOVES,
            _ => &SQUARE_MOVES,
        };
        moves.iter().map(move |(x, y)| Point::new(from.x + x, from.y + y))
    }

    /// The middle of the block of 7 by 7 cells that a cell lies in. `coin` decides where blocks begin.
    #[inline]
    pub fn middle_of_block(cell: Point, coin: Coin) -> Point {
        let shift = coin.below(49) as i32;
        let middle = |along: i32, shift: i32| (along + shift) / 7 * 7 + 3 - shift;
        Point::new(middle(cell.x, shift % 7), middle(cell.y, shift / 7))
    }

    /// The cells that terrain lets it step to.
    #[inline]
    pub fn steps_from(self, from: Point) -> impl Iterator<Item = Point> {
        self.around(from).filter(move |&to| self.grid.can_walk(from, to, self.mobility))
    }

    /// Whether `to` is one of [`Walker::steps_from`].
    #[inline]
    pub fn is_step(self, from: Point, to: Point) -> bool {
        self.grid.topology().are_neighbours(from, to)
            && (self.diagonals != Diagonals::Never || !self.is_diagonal(from, to))
            && self.grid.can_walk(from, to, self.mobility)
    }

    /// What terrain makes a step cost.
    #[inline]
    pub fn cost(self, from: Point, to: Point) -> u32 {
        self.grid.cost_of_step(from, to, self.mobility)
    }

    /// Whether a step between neighbours leads across the corner of a square.
    #[inline]
    pub fn is_diagonal(self, from: Point, to: Point) -> bool {
        self.grid.topology() == Topology::Square && from.x != to.x && from.y != to.y
    }

    /// A number that grows with the straight distance between two cells.
    #[inline(always)]
    pub fn gap(self, a: Point, b: Point) -> u64 {
        match self.grid.topology() {
            Topology::Hex => Topology::Hex.remoteness(Metric::Euclidean, a, b),
            _ => Topology::Square.remoteness(Metric::Euclidean, a, b),
        }
    }

    /// The nearer a cell is to a place, the lower this is. The coin breaks ties.
    #[inline(always)]
    fn nearness(self, cell: Point, to: Point) -> (u64, u32) {
        (self.gap(cell, to), self.coin.rank(cell))
    }

    /// The neighbour that is nearest to another place, whatever is in it.
    #[inline]
    fn ideal_step(self, from: Point, to: Point) -> Point {
        let (x, y) = (to.x - from.x, to.y - from.y);
        let by = |x: i32, y: i32| Point::new(from.x + x.signum(), from.y + y.signum());
        match (self.grid.topology(), self.diagonals) {
            (Topology::Square, Diagonals::Never) if x.abs() > y.abs() => by(x, 0),
            (Topology::Square, Diagonals::Never) if x.abs() < y.abs() => by(0, y),
            (Topology::Square, Diagonals::Same | Diagonals::RootTwo) => by(x, y),
            _ if from == to => from,
            _ => self.around(from).min_by_key(|&cell| self.nearness(cell, to)).unwrap_or(from),
        }
    }

    /// Whether heading straight for a place meets no wall and no dear ground, so that no way is
    /// cheaper. The place itself need only be got next to.
    pub fn has_straight_way(self, mut from: Point, to: Point) -> bool {
        while from != to {
            if from.y == to.y
                && self.mobility.is_plain()
                && self.grid.even_cost
                && self.grid.contains(to)
            {
                // Along a row the cells lie side by side, on hexes too.
                let (first, last) = (self.grid.rough_index(from), self.grid.rough_index(to));
                let mut between = first.min(last) + 1..first.max(last);
                return between.all(|cell| self.grid.passable_at(cell, self.mobility.layer));
            }
            let next = self.ideal_step(from, to);
            if next == to && !self.grid.fits(to, self.mobility) {
                break;
            }
            let is_cheap = self.grid.even_cost || self.cost(from, next) == self.grid.least_cost;
            if !self.grid.can_walk(from, next, self.mobility) || !is_cheap && next != to {
                return false;
            }
            from = next;
        }
        true
    }

    /// The step that brings it nearest to a place.
    #[inline]
    pub fn head_for(self, from: Point, to: Point, occupied: impl Fn(Point) -> bool) -> Heading {
        let ideal = self.ideal_step(from, to);
        if ideal != from && !occupied(ideal) && self.grid.can_walk(from, ideal, self.mobility) {
            return Heading::Go(ideal);
        }
        let (now, mut heading, mut least) = (self.gap(from, to), Heading::Walled, (u64::MAX, 0));
        let mut consider = |cell: Point| {
            let nearness = self.nearness(cell, to);
            if nearness.0 >= now
                || nearness > least
                || !self.grid.can_walk(from, cell, self.mobility)
            {
                return;
            }
            if !occupied(cell) {
                (heading, least) = (Heading::Go(cell), nearness);
            } else if heading == Heading::Walled {
                heading = Heading::Crowded;
            }
        };
        if self.grid.topology() == Topology::Square && self.diagonals != Diagonals::Never {
            // The steps on either side of the ideal one.
            let (x, y) = (ideal.x - from.x, ideal.y - from.y);
            for (x, y) in
                [(x, y), ((x - y).signum(), (x + y).signum()), ((x + y).signum(), (y - x).signum())]
            {
                consider(Point::new(from.x + x, from.y + y));
            }
        } else {
            self.around(from).for_each(consider);
        }
        heading
    }

    /// The first step of a way of at most `most` steps to a cell that `is_goal` accepts: the
    /// shortest, and of those the one that ends nearest. `may_enter` is given each cell on a way,
    /// and how many steps lead to it.
    pub fn first_step_to(
        self,
        from: Point,
        most: u32,
        mut may_enter: impl FnMut(Point, u32) -> bool,
        mut is_goal: impl FnMut(Point) -> bool,
    ) -> Option<Point> {
        let (mut seen, mut edge) = (BTreeSet::from([from]), vec![(from, None)]);
        for steps in 1..=most {
            let mut next = Vec::new();
            for (cell, first) in edge {
                for to in self.steps_from(cell) {
                    if !seen.contains(&to) && may_enter(to, steps) {
                        seen.insert(to);
                        next.push((to, first.or(Some(to))));
                    }
                }
            }
            next.sort_by_key(|&(cell, _)| self.nearness(cell, from));
            if next.is_empty() {
                break;
            } else if let Some(&(_, first)) = next.iter().find(|(cell, _)| is_goal(*cell)) {
                return first;
            }
            edge = next;
        }
        None
    }

    /// What it costs to enter `to` from a neighbour, in the small units of a field.
    #[inline]
    fn price(self, from: Point, to: Point, is_jammed: bool) -> u32 {
        let is_longer = self.diagonals == Diagonals::RootTwo && self.is_diagonal(from, to);
        (self.cost(from, to) + if is_jammed { JAM_COST } else { 0 }) * if is_longer { 7 } else { 5 }
    }
}

/// The cost of the way from each cell to the nearest of some goals. It is worked out only as far as
/// it is asked about, and its answers do not depend on what was asked before.
#[derive(Debug)]
pub struct FlowField {
    /// By cell: one more than the cheapest cost so far, or 0 if no way is known.
    costs: Vec<u32>,
    frontier: BinaryHeap<Reverse<(u32, i32, i32)>>,
    cells_done: u32,
}

impl FlowField {
    /// A field that leads to `goals`. Those that the walker cannot stand in are walked up to.
    pub fn new(walker: Walker<'_>, goals: impl IntoIterator<Item = Point>) -> Self {
        let grid = walker.grid;
        let costs = vec![0; grid.width() as usize * grid.height() as usize];
        let mut field = Self { costs, frontier: BinaryHeap::new(), cells_done: 0 };
        for goal in goals {
            if grid.fits(goal, walker.mobility) {
                field.offer(grid, goal, 1);
            } else {
                let beside = walker.around(goal).filter(|&cell| grid.fits(cell, walker.mobility));
                beside.for_each(|cell| field.offer(grid, cell, 1));
            }
        }
        field
    }

    /// How many cells it has worked out.
    pub fn cells_done(&self) -> u32 {
        self.cells_done
    }

    #[inline]
    fn cost(&self, grid: &Grid, cell: Point) -> Option<u32> {
        grid.index(cell).map(|index| self.costs[index]).filter(|&cost| cost != 0)
    }

    #[inline]
    fn offer(&mut self, grid: &Grid, cell: Point, cost: u32) {
        if let Some(index) = grid.index(cell)
            && (self.costs[index] == 0 || cost < self.costs[index])
        {
            self.costs[index] = cost;
            self.frontier.push(Reverse((cost, cell.x, cell.y)));
        }
    }

    /// Whether a cell lies in a small enclosure that holds no goal.
    fn is_shut_out(&self, walker: Walker<'_>, from: Point) -> bool {
        let (mut inside, mut done) = (vec![from], 0);
        while let Some(&cell) = inside.get(done) {
            if inside.len() >= SMALL_ENCLOSURE || self.cost(walker.grid, cell).is_some() {
                return false;
            }
            for next in walker.steps_from(cell) {
                if !inside.contains(&next) {
                    inside.push(next);
                }
            }
            done += 1;
        }
        true
    }

    /// Works on until a cell's cost is final, and returns it.
    fn settle(
        &mut self,
        walker: Walker<'_>,
        wanted: Point,
        is_jammed: &impl Fn(Point) -> bool,
    ) -> Option<u32> {
        let grid = walker.grid;
        while let Some(&Reverse((cost, x, y))) = self.frontier.peek() {
            if self.cost(grid, wanted).is_some_and(|known| known <= cost) {
                break;
            } else if self.cells_done >= MOST_FIELD_CELLS {
                return None;
            }
            self.frontier.pop();
            let cell = Point::new(x, y);
            if self.cost(grid, cell) == Some(cost) {
                self.cells_done += 1;
                let is_jammed = is_jammed(cell);
                for from in walker.steps_from(cell) {
                    self.offer(
                        grid,
                        from,
                        cost.saturating_add(walker.price(from, cell, is_jammed)),
                    );
                }
            }
        }
        self.cost(grid, wanted)
    }

    /// The first cells to enter on the cheapest way to a goal, at most `most` of them. Of equal
    /// steps, each is the one that brings it nearest to `toward`. `None` if there is no way.
    /// `is_jammed` must give the same answers each time that this field is asked.
    pub fn way(
        &mut self,
        walker: Walker<'_>,
        mut from: Point,
        toward: Point,
        most: usize,
        is_jammed: impl Fn(Point) -> bool,
    ) -> Option<Vec<Point>> {
        if self.is_shut_out(walker, from) {
            return None;
        }
        let (mut left, mut cells) = (self.settle(walker, from, &is_jammed)?, Vec::new());
        while cells.len() < most {
            let leads_on = |to: Point| {
                let cost = self.cost(walker.grid, to)?;
                (cost.checked_add(walker.price(from, to, is_jammed(to))) == Some(left))
                    .then_some((to, cost))
            };
            let steps = walker.steps_from(from).filter_map(leads_on);
            let Some(next) = steps.min_by_key(|&(to, _)| walker.nearness(to, toward)) else {
                break;
            };
            (from, left) = next;
            cells.push(from);
        }
        Some(cells)
    }
}
