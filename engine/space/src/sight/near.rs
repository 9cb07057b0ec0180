//! Short sight on squares, from a table of the cells that each wall hides.

use std::sync::LazyLock;

use crate::{Blocks, Grid, Metric, Point, Ray, Topology, bits};

/// The table covers a quadrant with this many cells to a side, its corner being the origin.
pub(super) const SIDE: usize = 16;

/// A bit for each column, row by row.
type Quadrant = [u16; SIDE];

/// By a wall's row and column: the cells whose line to the origin crosses it.
static SHADOWS: LazyLock<[[Quadrant; SIDE]; SIDE]> = LazyLock::new(|| {
    let mut shadows = [[[0; SIDE]; SIDE]; SIDE];
    for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
        let end = Point::new(x as i32, y as i32);
        let mut ray = Ray::new(Topology::Square, Point::default(), end);
        let cells = std::iter::from_fn(|| Some(ray.as_mut()?.advance(i64::MAX)?.cell));
        for wall in cells.take_while(|&cell| cell != end) {
            shadows[wall.y as usize][wall.x as usize][y] |= 1 << x;
        }
    }
    shadows
});

impl Grid {
    /// [`Grid::field_of_view`] for an origin on the map, and a `radius` in cells below [`SIDE`].
    pub(super) fn near_view(
        &self,
        origin: Point,
        (metric, range_millionths, radius): (Metric, i64, i32),
        out: &mut Vec<Point>,
    ) {
        // No line between two cells of the map leaves it.
        let [left, right, up, down] = [
            origin.x,
            self.width() as i32 - 1 - origin.x,
            origin.y,
            self.height() as i32 - 1 - origin.y,
        ]
        .map(|room| room.min(radius));
        let mut in_range = [0_u16; SIDE];
        let mut widest = radius;
        for y in 0..radius + 1 {
            let within = |x| {
                Topology::Square.within(metric, <_>::default(), Point::new(x, y), range_millionths)
            };
            while widest > 0 && !within(widest) {
                widest -= 1;
            }
            in_range[y as usize] = u16::MAX >> (SIDE as i32 - 1 - widest);
        }
        let halves = [(-1, up), (1, down)]
            .map(|rows| [(-1, left), (1, right)].map(|columns| self.hidden(origin, columns, rows)));
        for y in -up..down + 1 {
            let ([west, east], row) = (&halves[usize::from(y > 0)], y.unsigned_abs() as usize);
            let seen = |hidden: &Quadrant, most: i32| {
                !hidden[row] & in_range[row] & u16::MAX >> (SIDE as i32 - 1 - most)
            };
            let middle = SIDE as i32 - 1;
            let whole =
                u64::from(seen(west, left).reverse_bits()) | u64::from(seen(east, right)) << middle;
            let cell = |bit| Point::new(origin.x + bit as i32 - middle, origin.y + y);
            out.extend(bits(whole).map(cell));
        }
    }

    /// What the walls of one quadrant hide. Each axis has its sign, and how far it goes.
    #[inline]
    fn hidden(&self, origin: Point, columns: (i32, i32), rows: (i32, i32)) -> Quadrant {
        let (mut hidden, table) = ([0; SIDE], &*SHADOWS);
        for (y, shadows) in (0..rows.1 + 1).zip(table) {
            let start = (origin.y + y * rows.0) * self.width() as i32 + origin.x;
            for (x, shadow) in (0..columns.1 + 1).zip(shadows) {
                // Walls are scattered, so a branch here would be guessed wrong too often.
                let wall = self.blocks_at((start + x * columns.0) as usize, Blocks::Sight);
                let mask = u16::from(wall).wrapping_neg();
                hidden = std::array::from_fn(|row| hidden[row] | shadow[row] & mask);
            }
        }
        hidden
    }
}
