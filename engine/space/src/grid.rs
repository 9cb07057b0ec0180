//! A map's terrain, and what it lets through.

use crate::Costs;
use crate::{Metric, Point, Topology};

const MAX_SIDE: u32 = 4096;

/// A cell's flags hold a bit for each kind of [`Blocks`], then one for each of the first layers.
const FIRST_LAYER_BIT: u8 = 2;
const FLAGGED_LAYERS: u8 = 8 - FIRST_LAYER_BIT;

/// A kind of ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Terrain {
    /// A bit for each [`Layer`] that cannot enter.
    pub blocks_layers: u32,
    /// Whether shots stop here.
    pub blocks_shots: bool,
    /// Whether it hides what lies behind it.
    pub blocks_sight: bool,
    /// What entering it costs.
    pub cost: Costs,
    /// How high its ground is.
    pub height: i32,
}

impl Terrain {
    fn flags(&self) -> u8 {
        u8::from(self.blocks_sight) << Blocks::Sight as u8
            | u8::from(self.blocks_shots) << Blocks::Shots as u8
            | (self.blocks_layers as u8) << FIRST_LAYER_BIT
    }
}

/// What a line carries, which decides the terrain that stops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blocks {
    /// Stopped by [`Terrain::blocks_sight`].
    Sight,
    /// Stopped by [`Terrain::blocks_shots`].
    Shots,
}

/// A way of moving, as the index of its bit in [`Terrain::blocks_layers`]. Below 32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer(pub u8);

/// A map. Everything outside it is wall.
#[derive(Clone, Debug)]
pub struct Grid {
    topology: Topology,
    width: u32,
    height: u32,
    tiles: Vec<u8>,
    /// Repeats what each cell's terrain blocks, so that the hot questions take one load.
    flags: Vec<u8>,
    kinds: Vec<Terrain>,
    /// How many cells there are of each kind.
    counts: Vec<u32>,
    /// Whether every cell is at the same height.
    is_flat: bool,
    pub(crate) cut_corners: bool,
    /// The least cost of any cell, by which a search may scale its estimate.
    pub(crate) least_cost: u32,
    /// Whether every cell costs just that.
    pub(crate) even_cost: bool,
}

impl Grid {
    /// A map from its `tiles`, row by row, each an index into `kinds`. With `cut_corners`, a
    /// diagonal step may brush past walls.
    ///
    /// # Panics
    ///
    /// If a side exceeds 4096, if `tiles` does not fill the map, or if a tile has no kind. Whoever
    /// reads a map checks those first, since only they can name the file and line.
    pub fn new(
        topology: Topology,
        width: u32,
        height: u32,
        tiles: Vec<u8>,
        kinds: Vec<Terrain>,
        cut_corners: bool,
    ) -> Self {
        assert!(width <= MAX_SIDE && height <= MAX_SIDE, "a map of {width}x{height} is too big");
        assert_eq!(tiles.len(), (width * height) as usize, "the tiles must fill the map");
        let mut counts = vec![0; kinds.len()];
        tiles.iter().for_each(|&tile| counts[usize::from(tile)] += 1);
        let flags = tiles.iter().map(|&tile| kinds[usize::from(tile)].flags()).collect();
        let mut grid = Self {
            topology,
            width,
            height,
            tiles,
            flags,
            kinds,
            counts,
            cut_corners,
            is_flat: true,
            least_cost: 1,
            even_cost: true,
        };
        grid.survey();
        grid
    }

    /// Changes one cell, unless it is off the map or the map has had 256 other kinds. Returns whether
    /// it did.
    pub fn set(&mut self, cell: Point, kind: Terrain) -> bool {
        let place = self.kinds.iter().position(|known| *known == kind).unwrap_or(self.kinds.len());
        let (Some(index), Ok(tile)) = (self.index(cell), u8::try_from(place)) else { return false };
        self.flags[index] = kind.flags();
        if place == self.kinds.len() {
            self.kinds.push(kind);
            self.counts.push(0);
        }
        self.counts[usize::from(std::mem::replace(&mut self.tiles[index], tile))] -= 1;
        self.counts[place] += 1;
        self.survey();
        true
    }

    /// Works out what holds for all cells, from the kinds that are in use.
    fn survey(&mut self) {
        let used = || self.kinds.iter().zip(&self.counts).filter(|it| *it.1 > 0).map(|it| it.0);
        self.is_flat = used().map(|kind| kind.height).min() == used().map(|kind| kind.height).max();
        self.least_cost = used().map(|kind| kind.cost.bounds().0).min().unwrap_or(1);
        self.even_cost = used().all(|kind| kind.cost.bounds().1 == self.least_cost);
    }

    /// Whether every cell is at the same height.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.is_flat
    }

    /// The shape of the cells.
    #[inline]
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Whether `cell` is on the map.
    #[inline]
    pub fn contains(&self, cell: Point) -> bool {
        (cell.x as u32) < self.width && (cell.y as u32) < self.height
    }

    /// The place of `cell` when the map is counted row by row.
    #[inline]
    pub fn index(&self, cell: Point) -> Option<usize> {
        self.contains(cell).then(|| cell.y as usize * self.width as usize + cell.x as usize)
    }

    /// [`Grid::index`] without the check, which is good enough for a prefetch.
    #[inline(always)]
    pub fn rough_index(&self, cell: Point) -> usize {
        (cell.y as usize).wrapping_mul(self.width as usize).wrapping_add(cell.x as usize)
    }

    /// The index of the cell's kind of terrain.
    #[inline]
    pub fn tile(&self, cell: Point) -> Option<u8> {
        self.index(cell).map(|index| self.tiles[index])
    }

    /// What entering `cell` costs. It is 1 off the map, where nothing can enter.
    #[inline]
    pub fn cost(&self, cell: Point, layer: Layer) -> u32 {
        self.index(cell).map_or(1, |index| self.terrain(index).cost.on(layer))
    }

    /// How high the ground of `cell` is. It is 0 off the map.
    #[inline]
    pub fn height_at(&self, cell: Point) -> i32 {
        self.index(cell).map_or(0, |index| self.terrain(index).height)
    }

    /// Whether `cell` stops sight or shots.
    #[inline]
    pub fn blocks(&self, cell: Point, what: Blocks) -> bool {
        self.index(cell).is_none_or(|index| self.blocks_at(index, what))
    }

    /// Whether something that moves on `layer` can stand in `cell`.
    #[inline]
    pub fn passable(&self, cell: Point, layer: Layer) -> bool {
        self.index(cell).is_some_and(|index| self.passable_at(index, layer))
    }

    /// As [`Grid::passable`], for the cell that has an [index](Grid::index).
    #[inline]
    pub fn passable_at(&self, index: usize, layer: Layer) -> bool {
        if layer.0 < FLAGGED_LAYERS {
            self.flags[index] & (1 << FIRST_LAYER_BIT << layer.0) == 0
        } else {
            self.terrain(index).blocks_layers.unbounded_shr(layer.0.into()) & 1 == 0
        }
    }

    /// Whether terrain allows the step from `from` to its neighbour `to`. Unless the map cuts
    /// corners, a diagonal between squares needs the cells on both sides passable too.
    #[inline(always)]
    pub fn can_step(&self, from: Point, to: Point, layer: Layer) -> bool {
        let diagonal = self.topology == Topology::Square && from.x != to.x && from.y != to.y;
        self.passable(to, layer)
            && (!diagonal
                || self.cut_corners
                || self.passable(Point::new(from.x, to.y), layer)
                    && self.passable(Point::new(to.x, from.y), layer))
    }

    /// The map's cells within the range of `centre`, row by row. The range may be of any size.
    pub fn disc(
        &self,
        metric: Metric,
        centre: Point,
        range_millionths: i64,
    ) -> impl Iterator<Item = Point> + use<> {
        let last = Point::new(self.width as i32 - 1, self.height as i32 - 1);
        self.topology.clipped_disc(metric, centre, range_millionths, Point::new(0, 0), last)
    }

    /// Every cell's flags, and the bit in them that bars a layer, if it has one.
    #[inline]
    pub fn flags_for(&self, layer: Layer) -> Option<(&[u8], u8)> {
        (layer.0 < FLAGGED_LAYERS).then(|| (&self.flags[..], 1 << FIRST_LAYER_BIT << layer.0))
    }

    /// As [`Grid::blocks`], for the cell that has an [index](Grid::index).
    #[inline]
    pub fn blocks_at(&self, index: usize, what: Blocks) -> bool {
        self.flags[index] & (1 << what as u8) != 0
    }

    #[inline]
    pub(crate) fn terrain(&self, index: usize) -> &Terrain {
        &self.kinds[usize::from(self.tiles[index])]
    }
}
