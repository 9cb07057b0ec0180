//! The line test, and the field of view that follows from it.

mod near;

use crate::distance::CELL;
use crate::topology::{HEX_STEPS, Vector};
use crate::{Blocks, Crossing, Face, Grid, Metric, Point, Ray, Topology};

/// No two cells of a map are more steps apart, even from just outside it.
const MAX_DEPTH: i64 = 8192;

impl Grid {
    /// Whether the exact segment between two centres is free. It is blocked by crossing the inside
    /// of a blocking cell between them, or by running along the edge between two. The two ends and a
    /// touched corner do not block it. It is the same in both directions. A cell also blocks if its
    /// ground is above both ends.
    #[inline]
    pub fn clear(&self, a: Point, b: Point, what: Blocks) -> bool {
        match self.is_flat() {
            true => self.passes(a, b, |cell| self.blocks(cell, what)),
            false => self.passes(a, b, self.barrier(a, b, what)),
        }
    }

    /// Tells which cells block the line through two others.
    #[inline]
    pub fn barrier(&self, a: Point, b: Point, what: Blocks) -> impl Fn(Point) -> bool {
        let height = |end| self.contains(end).then(|| self.height_at(end));
        let level = height(a).max(height(b)).unwrap_or(i32::MAX);
        move |cell| self.blocks(cell, what) || self.height_at(cell) > level
    }

    /// As [`Grid::clear`], where `blocks` tells which cells block. Those off the map must.
    #[inline]
    pub fn passes(&self, a: Point, b: Point, blocks: impl Fn(Point) -> bool) -> bool {
        match self.topology() {
            Topology::Square | Topology::Plane => Self::passes_on_squares(a, b, blocks),
            Topology::Hex => self.passes_on_hexes(a, b, blocks),
        }
    }

    /// Whether a line is stopped before it is inside the cell that it crosses into.
    #[inline(always)]
    pub fn stops(&self, crossing: Crossing, blocks: impl Fn(Point) -> bool) -> bool {
        blocks(crossing.cell) || self.seals(crossing, blocks)
    }

    /// Whether a crossing runs along the edge between two blocking hexes. It is inside neither, but
    /// would pass through an unbroken wall.
    #[inline(always)]
    fn seals(&self, crossing: Crossing, blocks: impl Fn(Point) -> bool) -> bool {
        crossing.face == Face::Corner
            && self.topology() == Topology::Hex
            && hexes_between(crossing.from, crossing.cell)
                .is_some_and(|sides| sides.into_iter().all(blocks))
    }

    /// The first cell that does not block on the way from `inside` to `toward`, within so many steps.
    pub fn way_out(&self, inside: Point, toward: Point, steps: u32, what: Blocks) -> Option<Point> {
        let mut ray = Ray::new(self.topology(), inside, toward)?;
        let length = self.topology().steps(self.topology().vector(inside, toward));
        let limit = length.min(steps.into()).min(MAX_DEPTH) * CELL;
        let mut cells = std::iter::from_fn(|| Some(ray.advance(limit)?.cell));
        cells.find(|&cell| !self.blocks(cell, what))
    }

    /// Replaces `out` with the map's cells in range to which sight from `origin` is
    /// [clear](Grid::clear), row by row. Walls that are seen are among them.
    pub fn field_of_view(
        &self,
        origin: Point,
        metric: Metric,
        range_millionths: i64,
        out: &mut Vec<Point>,
    ) {
        self.view_past_walls(origin, metric, range_millionths, out);
        if !self.is_flat() {
            out.retain(|&cell| self.clear(origin, cell, Blocks::Sight));
        }
    }

    /// The field of view as it would be on flat ground.
    fn view_past_walls(
        &self,
        origin: Point,
        metric: Metric,
        range_millionths: i64,
        out: &mut Vec<Point>,
    ) {
        out.clear();
        if range_millionths < 0 {
            return;
        }
        let radius = (range_millionths / CELL).min(MAX_DEPTH) as i32;
        if self.topology() == Topology::Square
            && radius < near::SIDE as i32
            && self.contains(origin)
        {
            return self.near_view(origin, (metric, range_millionths, radius), out);
        }
        let Some(mut seen) = Window::around(self, origin, radius) else { return };
        if self.contains(origin) {
            seen.insert(origin);
        }
        match self.topology() {
            Topology::Square | Topology::Plane => self.cast::<false>(origin, radius, &mut seen),
            Topology::Hex => self.cast::<true>(origin, radius, &mut seen),
        }
        seen.list(out);
        if metric != Metric::Chebyshev {
            out.retain(|&cell| self.topology().within(metric, origin, cell, range_millionths));
        }
    }

    /// Visits the cells of a [`Ray`] by additions alone, since this is the hottest query.
    fn passes_on_squares(a: Point, b: Point, blocks: impl Fn(Point) -> bool) -> bool {
        let line = Topology::Square.vector(a, b);
        let (step_x, step_y) = (line.x.signum() as i32, line.y.signum() as i32);
        let (wide, tall) = (line.x.abs(), line.y.abs());
        // Positive when the next upright side comes before the next level one.
        let mut lead = wide - tall;
        let mut cell = a;
        loop {
            let (across, down) = (lead >= 0, lead <= 0);
            cell.x += step_x * i32::from(across);
            cell.y += step_y * i32::from(down);
            lead += 2 * (wide * i64::from(down) - tall * i64::from(across));
            if cell == b {
                return true;
            }
            if blocks(cell) {
                return false;
            }
        }
    }

    fn passes_on_hexes(&self, a: Point, b: Point, blocks: impl Fn(Point) -> bool) -> bool {
        let Some(mut ray) = Ray::new(Topology::Hex, a, b) else { return true };
        while let Some(crossing) = ray.advance(i64::MAX) {
            if crossing.cell == b {
                return !self.seals(crossing, &blocks);
            } else if self.stops(crossing, &blocks) {
                return false;
            }
        }
        true
    }

    /// Shadowcasting, exact because slopes are fractions and shadows leave out their own edges.
    ///
    /// The plane is cut into wedges, in which a cell is `depth` steps out and `column` steps
    /// sideways. Only a cell of lesser depth can hide another. Every beam ends, at the latest in
    /// the wall around the map.
    fn cast<const HEX: bool>(&self, origin: Point, radius: i32, seen: &mut Window) {
        let topology = if HEX { Topology::Hex } else { Topology::Square };
        let mut beams = Vec::with_capacity(32);
        for wedge in 0..if HEX { 6 } else { 4 } {
            let (outward, sideways, low) = if HEX {
                (HEX_STEPS[wedge].1, HEX_STEPS[(wedge + 2) % 6].1, Slope(0, 1))
            } else {
                let (x, y) = [(1, 0), (0, 1), (-1, 0), (0, -1)][wedge];
                (Vector::new(x, y), Vector::new(y, x), Slope(-1, 1))
            };
            beams.push(Beam { depth: 1, low, high: Slope(1, 1) });
            while let Some(Beam { depth, mut low, high }) = beams.pop() {
                if depth > radius {
                    continue;
                }
                let row = Vector::new(0, 0).plus(depth.into(), outward);
                let ((first, first_lit), (last_lit, last)) = (low.at(depth), high.at(depth));
                let mut last_wall = None;
                for column in first..last + 1 {
                    let cell = topology.offset(origin, row.plus(column.into(), sideways));
                    if let Some(index) = self.index(cell) {
                        if first_lit <= column && column <= last_lit {
                            seen.insert(cell);
                        }
                        if !self.blocks_at(index, Blocks::Sight) {
                            continue;
                        }
                    }
                    let (start, end) =
                        if HEX { hex_shadow(depth, column) } else { square_shadow(depth, column) };
                    let lit_to = if start.at_most(high) { start } else { high };
                    // No line slips between two hexes that lie side by side.
                    let is_sealed = HEX && last_wall.replace(column) == Some(column - 1);
                    if low.at_most(lit_to) && !is_sealed {
                        beams.push(Beam { depth: depth + 1, low, high: lit_to });
                    }
                    if low.at_most(end) {
                        low = end;
                    }
                }
                if low.at_most(high) {
                    beams.push(Beam { depth: depth + 1, low, high });
                }
            }
        }
    }
}

/// The two hexes whose shared edge leads straight from one hex to another, if any does.
fn hexes_between(from: Point, to: Point) -> Option<[Point; 2]> {
    let way = Topology::Hex.vector(from, to);
    let mut pairs = (0..6).map(|side| [side, (side + 1) % 6].map(|side| HEX_STEPS[side].1));
    let steps = pairs.find(|&[left, right]| left.plus(1, right) == way)?;
    Some(steps.map(|step| Topology::Hex.offset(from, step)))
}

/// The slopes from `low` to `high` that are still lit at `depth`. Both ends are included, so a
/// beam may be a single line that slips between two corners.
struct Beam {
    depth: i32,
    low: Slope,
    high: Slope,
}

/// Columns over depth. The depth is positive, and `MAX_DEPTH` keeps products within `i32`.
#[derive(Clone, Copy)]
struct Slope(i32, i32);

impl Slope {
    #[inline]
    fn at_most(self, other: Self) -> bool {
        self.0 * other.1 <= other.0 * self.1
    }

    /// The column that this slope reaches at `depth`, rounded down and rounded up.
    #[inline]
    fn at(self, depth: i32) -> (i32, i32) {
        let (column, rest) = (self.0 * depth / self.1, self.0 * depth % self.1);
        (column - i32::from(rest < 0), column + i32::from(rest > 0))
    }
}

/// The slopes of a square's two outermost corners, which lie at halves.
#[inline]
fn square_shadow(depth: i32, column: i32) -> (Slope, Slope) {
    let (near, far) = (2 * depth - 1, 2 * depth + 1);
    (
        Slope(2 * column - 1, if column > 0 { far } else { near }),
        Slope(2 * column + 1, if column < 0 { far } else { near }),
    )
}

/// The slopes of a hex's two outermost corners, which lie at thirds. Which corners those are
/// changes at the middle of the wedge.
#[inline]
fn hex_shadow(depth: i32, column: i32) -> (Slope, Slope) {
    let corner = |sideways: i32, outward: i32| Slope(3 * column + sideways, 3 * depth + outward);
    let (start, other_start) = (corner(-2, -1), corner(-1, 1));
    let (end, other_end) = (corner(2, 1), corner(1, -1));
    (
        if start.at_most(other_start) { start } else { other_start },
        if other_end.at_most(end) { end } else { other_end },
    )
}

/// A bit for each cell in a rectangle of the map, which sorts them and drops repeats for free.
struct Window {
    corner: Point,
    words_per_row: usize,
    bits: Vec<u64>,
}

impl Window {
    /// The map's cells within `radius` columns and rows of `centre`, if there are any.
    fn around(grid: &Grid, centre: Point, radius: i32) -> Option<Self> {
        let span = |middle: i32, size: u32| {
            let first = middle.saturating_sub(radius).max(0);
            let last = middle.saturating_add(radius).min(size as i32 - 1);
            (first <= last).then(|| (first, (last - first + 1) as usize))
        };
        let ((x, columns), (y, rows)) =
            (span(centre.x, grid.width())?, span(centre.y, grid.height())?);
        let words_per_row = columns.div_ceil(64);
        Some(Self { corner: Point::new(x, y), words_per_row, bits: vec![0; words_per_row * rows] })
    }

    #[inline]
    fn insert(&mut self, cell: Point) {
        let (x, y) = ((cell.x - self.corner.x) as usize, (cell.y - self.corner.y) as usize);
        self.bits[y * self.words_per_row + x / 64] |= 1 << (x % 64);
    }

    fn list(&self, out: &mut Vec<Point>) {
        for (y, row) in (self.corner.y..).zip(self.bits.chunks(self.words_per_row)) {
            for (word, mut bits) in (0..).zip(row.iter().copied()) {
                while bits != 0 {
                    let x = self.corner.x + 64 * word + bits.trailing_zeros() as i32;
                    out.push(Point::new(x, y));
                    bits &= bits - 1;
                }
            }
        }
    }
}
