//! Where things are and where they can go: terrain, who stands where, lines, moves and paths.
//!
//! This is the only part of the simulation that knows whether the map is a grid or the plane.
//! Everywhere else a [`Point`] is an opaque position, and every question about one comes here.

mod area;
pub(crate) mod edges;
pub mod facing;
pub(crate) mod fares;
pub(crate) mod footprints;
pub(crate) mod formation;
pub mod gathering;
mod grid;
mod lines;
mod moves;
pub mod nearby;
pub(crate) mod nearest;
mod occupancy;
pub mod paths;
mod plane;
mod reachable;
mod sites;
#[cfg(test)]
mod tests;
mod together;

use quarrel_rules::{Fixed, Position, Rules, Scenario};
use quarrel_space::{Blocks, Coin, Dir, Grid, MAX_COORD, Metric, Point, Topology, Vec2, round};

pub(crate) use self::area::{AreaEntry, AreaShape, Shielding};
pub use self::fares::Fares;
pub use self::footprints::Cover;
pub(crate) use self::grid::CellMover;
use self::grid::GridSpace;
pub(crate) use self::lines::angles::Cone;
pub use self::lines::chart::Chart;
pub use self::lines::course::Course;
pub(crate) use self::lines::course::Stretch;
pub use self::lines::flight::{Flight, HORIZON};
pub(crate) use self::lines::flight::{FlightStep, QuickFlight};
pub(crate) use self::lines::rays::turn_between;
pub use self::lines::rays::{Beam, RayHit, compass};
pub use self::moves::{Slide, Toward, Way};
pub use self::nearby::{Circle, Sides};
pub use self::occupancy::{Body, Build};
use self::plane::PlaneIndex;
pub(crate) use self::plane::roads::{self, Roads};
pub(crate) use self::together::{Stride, step_together};

/// The map, and the living units on it.
#[derive(Clone, Debug)]
#[expect(private_interfaces, reason = "only this module may look inside")]
pub enum Space {
    Grid(GridSpace),
    Plane(PlaneIndex),
}

impl Space {
    /// A scenario's map, with no units on it.
    pub(crate) fn new(rules: &Rules, scenario: &Scenario) -> Self {
        match rules.game.space {
            Topology::Plane => {
                let plane = scenario.ground.plane(&scenario.obstacles, rules);
                Self::Plane(PlaneIndex::new(plane))
            }
            _ => Self::Grid(GridSpace::new(scenario.ground.grid(rules))),
        }
    }

    #[inline(always)]
    fn topology(&self) -> Topology {
        self.cells().map_or(Topology::Plane, Grid::topology)
    }

    #[inline(always)]
    fn cells(&self) -> Option<&Grid> {
        match self {
            Self::Grid(grid) => Some(grid.terrain()),
            Self::Plane(_) => None,
        }
    }

    #[inline(always)]
    fn plane(&self) -> Option<&PlaneIndex> {
        match self {
            Self::Grid(_) => None,
            Self::Plane(plane) => Some(plane),
        }
    }

    /// A point as content and events write it.
    pub fn coordinates(&self, point: Point) -> [f64; 2] {
        match self {
            Self::Grid(_) => [point.x.into(), point.y.into()],
            Self::Plane(_) => [Vec2::from(point).x, Vec2::from(point).y],
        }
    }

    /// The point that written coordinates stand for, or what is wrong with them.
    pub fn point(&self, position: Position) -> Result<Point, String> {
        position.point(self.topology())
    }

    /// The point nearest to any two numbers, if content could write that.
    pub fn nearest_point(&self, [x, y]: [f64; 2]) -> Option<Point> {
        let near = |along: f64| {
            Fixed::from_f64(if self.has_whole_coordinates() { round(along) } else { along })
        };
        self.point(Position([near(x)?, near(y)?])).ok()
    }

    /// Whether written coordinates must be whole numbers.
    pub fn has_whole_coordinates(&self) -> bool {
        self.cells().is_some()
    }

    #[inline(always)]
    pub fn within(&self, metric: Metric, a: Point, b: Point, range: Fixed) -> bool {
        self.topology().within(metric, a, b, range.millionths())
    }

    #[inline]
    pub fn distance(&self, metric: Metric, a: Point, b: Point) -> Fixed {
        Fixed::from_millionths(self.topology().distance(metric, a, b))
    }

    /// The directions in which there is a next place, clockwise from the top.
    #[inline]
    pub fn dirs(&self) -> &'static [Dir] {
        self.topology().dirs()
    }

    /// The place one cell or one metre on, on the map or off it.
    #[inline]
    pub fn step(&self, from: Point, dir: Dir) -> Option<Point> {
        self.topology().step(from, dir)
    }

    /// Whether content could write this point, so that no arithmetic on it overflows.
    pub fn is_writable(&self, point: Point) -> bool {
        self.cells().is_none() || point.x.abs().max(point.y.abs()) <= MAX_COORD
    }

    /// The direction nearest to the line from one place to another, if they differ. `coin` is tossed
    /// if two are as near.
    #[inline]
    pub fn direction(&self, from: Point, to: Point, coin: impl FnOnce() -> Coin) -> Option<Dir> {
        self.topology().direction(from, to, coin)
    }

    /// `point`, moved as far and in the same way as it is from `from` to `to`.
    #[inline(always)]
    pub fn translate(&self, point: Point, from: Point, to: Point) -> Point {
        self.topology().translate(point, from, to)
    }

    /// [`Topology::shift`], for many places in a row.
    #[inline(always)]
    pub(crate) fn shifter(&self) -> impl Fn(Point, Point) -> Point + Copy + use<> {
        let topology = self.topology();
        move |at, by| topology.shift(at, by)
    }

    /// Whether no terrain or unit blocks the line between two places. A [`Chart`] also knows of areas.
    #[inline]
    pub(crate) fn clear(&self, a: Point, b: Point, blocks: Blocks) -> bool {
        self.chart().clear(a, b, blocks)
    }

    /// About how much work [`Chart::clear`] is, in the steps that scripts are charged.
    pub fn line_work(&self, a: Point, b: Point) -> usize {
        let Some(grid) = self.cells() else { return 10 };
        let cells = a.x.abs_diff(b.x) + a.y.abs_diff(b.y);
        cells.min(grid.width() + grid.height()) as usize / 8
    }

    /// Whether a place is itself in terrain that blocks such lines, or off the map.
    pub fn blocks(&self, at: Point, blocks: Blocks) -> bool {
        self.chart().blocks(at, blocks)
    }

    /// Changes a site, if there is such a one. Only the store of terrain calls this.
    pub(crate) fn set_terrain(&mut self, site: Point, terrain: quarrel_space::Terrain) -> bool {
        match self {
            Self::Grid(grid) => grid.set_terrain(site, terrain),
            Self::Plane(plane) => plane.set_terrain(site, terrain),
        }
    }

    /// How high the ground is at a place.
    #[inline]
    pub fn height_at(&self, at: Point) -> i32 {
        self.chart().height_at(at)
    }

    /// The cells of the map that touch a place's own, clockwise from the top. On the plane, a cell is the
    /// middle of a square metre.
    pub fn neighbours(&self, at: Point) -> impl Iterator<Item = Point> + '_ {
        self.dirs().iter().filter_map(move |&dir| match self {
            Self::Grid(grid) => self.step(at, dir).filter(|&cell| grid.terrain().contains(cell)),
            Self::Plane(plane) => (Topology::Square.step(sites::square_of(at), dir))
                .map(sites::middle_of_square)
                .filter(|&middle| plane.terrain().site_at(middle.into()).is_some()),
        })
    }

    /// The cells of the map within a range, row by row.
    pub fn cells_within(&self, metric: Metric, centre: Point, range: Fixed) -> Vec<Point> {
        match self {
            Self::Grid(grid) => grid.terrain().disc(metric, centre, range.millionths()).collect(),
            Self::Plane(plane) => sites::squares_within(plane.terrain(), centre, range),
        }
    }

    /// How many cells [`Space::cells_within`] can give at most.
    pub fn most_listed_within(&self, range: Fixed) -> usize {
        let Some(size) = self.plane().map(|plane| plane.terrain().size()) else {
            return self.most_cells_within(range);
        };
        let side = (range.to_f64() * 2.0 + 1.0).max(0.0);
        side.min(size.x) as usize * side.min(size.y) as usize
    }

    /// Where the cells from `least` to `most` away from `[0, 0]` lie, row by row, on a map with no
    /// edges. `None` where there are no cells.
    pub(crate) fn offsets_between(
        &self,
        metric: Metric,
        least: Fixed,
        most: Fixed,
    ) -> Option<Vec<Point>> {
        let disc = self.cells()?.topology().disc(metric, Point::default(), most.millionths());
        Some(disc.filter(|&cell| self.distance(metric, Point::default(), cell) >= least).collect())
    }

    /// How many cells of a grid a range can cover at most.
    pub fn most_cells_within(&self, range: Fixed) -> usize {
        let side = range.count().saturating_mul(2).saturating_add(1);
        let cells =
            |grid: &Grid| side.min(grid.width()) as usize * side.min(grid.height()) as usize;
        self.cells().map_or(0, cells)
    }

    /// What a viewer draws of a scenario's map: rows of tiles, or else shapes.
    pub fn drawing<'a>(&self, rules: &Rules, scenario: &'a Scenario) -> Drawing<'a> {
        let ground = &scenario.ground;
        match self {
            Self::Grid(_) => {
                let rows = ground.tiles.chunks(ground.width.max(1) as usize).collect();
                Drawing { rows, shapes: Vec::new() }
            }
            Self::Plane(_) => {
                let mut shapes = ground.rectangles(rules);
                shapes.extend(
                    scenario.obstacles.iter().map(|it| (it.outline.shape(), it.terrain(rules))),
                );
                Drawing { rows: Vec::new(), shapes }
            }
        }
    }
}

/// A map's terrain, for drawing.
pub struct Drawing<'a> {
    /// Indices into the map's palette, from the top.
    pub rows: Vec<&'a [u8]>,
    pub shapes: Vec<(quarrel_space::Shape, quarrel_rules::Id<quarrel_rules::Terrain>)>,
}
