//! What decides where something can walk: its layer, its size, and how well it climbs.

use crate::{Grid, Layer, Point, Topology};

/// What entering a terrain costs on each layer, from 1 to 1000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Costs([u16; 32]);

impl Costs {
    const MOST: u32 = 1000;

    /// The same on every layer. It is clamped to its range.
    pub const fn even(cost: u32) -> Self {
        let cost = if cost > Self::MOST { Self::MOST } else { cost };
        Self([if cost == 0 { 1 } else { cost as u16 }; 32])
    }

    /// For each layer in turn. Layers beyond the list cost as much as the first.
    pub fn by_layer(costs: &[u32]) -> Self {
        let mut all = Self::even(costs.first().copied().unwrap_or(1));
        for (stored, cost) in all.0.iter_mut().zip(costs) {
            *stored = (*cost).clamp(1, Self::MOST) as u16;
        }
        all
    }

    /// The cost on one layer.
    #[inline]
    pub fn on(&self, layer: Layer) -> u32 {
        self.0[usize::from(layer.0 % 32)].into()
    }

    /// The least and the most that it costs on any layer.
    pub fn bounds(&self) -> (u32, u32) {
        let costs = self.0.iter().map(|&cost| u32::from(cost));
        costs.fold((Self::MOST, 1), |(least, most), cost| (least.min(cost), most.max(cost)))
    }
}

/// The columns and rows that something covers, from its top left cell. On hexes it keeps the shape that
/// it has at `[0, 0]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Footprint(pub [u8; 2]);

impl Default for Footprint {
    fn default() -> Self {
        Self::ONE_CELL
    }
}

impl Footprint {
    /// That of most things.
    pub const ONE_CELL: Self = Self([1, 1]);

    /// Whether it covers more than one cell.
    #[inline(always)]
    pub fn is_large(self) -> bool {
        self != Self::ONE_CELL
    }

    /// Its cells when it is at a place, row by row.
    pub fn cells(self, topology: Topology, at: Point) -> impl Iterator<Item = Point> + Clone {
        let [width, height] = self.0.map(i32::from);
        (0..width * height).map(move |n| topology.shift(at, Point::new(n % width, n / width)))
    }

    /// Whether a cell is one of those.
    #[inline]
    pub fn covers(self, topology: Topology, at: Point, cell: Point) -> bool {
        if !self.is_large() {
            return at == cell;
        }
        let Point { x, y } = topology.translate(Point::default(), at, cell);
        (0..self.0[0].into()).contains(&x) && (0..self.0[1].into()).contains(&y)
    }

    /// No two of its cells are further apart than this, by any metric.
    pub fn span(self) -> u32 {
        (u32::from(self.0[0]) + u32::from(self.0[1])).saturating_sub(2)
    }
}

/// How something gets about a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mobility {
    /// Decides the terrain that stops it, and what the rest costs.
    pub layer: Layer,
    /// The cells that it needs.
    pub footprint: Footprint,
    /// The most that a step may rise or fall. `None` where all ground is level.
    pub climb: Option<u16>,
}

impl From<Layer> for Mobility {
    fn from(layer: Layer) -> Self {
        Self { layer, ..Self::default() }
    }
}

impl Mobility {
    /// Whether its layer is all that matters.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        !self.footprint.is_large() && self.climb.is_none()
    }
}

impl Grid {
    /// Whether terrain lets something stand with its top left cell at a place.
    #[inline(always)]
    pub fn fits(&self, at: Point, mobility: Mobility) -> bool {
        self.passable(at, mobility.layer)
            && (!mobility.footprint.is_large() || self.fits_large(at, mobility))
    }

    #[inline(never)]
    fn fits_large(&self, at: Point, Mobility { layer, footprint, .. }: Mobility) -> bool {
        footprint.cells(self.topology(), at).all(|cell| self.passable(cell, layer))
    }

    /// [`Grid::can_step`] for each cell that something covers, within what it can climb.
    #[inline(always)]
    pub fn can_walk(&self, from: Point, to: Point, mobility: Mobility) -> bool {
        self.can_step(from, to, mobility.layer)
            && (mobility.is_plain() || self.can_all_walk(from, to, mobility))
    }

    #[inline(never)]
    fn can_all_walk(&self, from: Point, to: Point, mobility: Mobility) -> bool {
        let Mobility { layer, footprint, climb } = mobility;
        let cells = |at| footprint.cells(self.topology(), at);
        cells(from).zip(cells(to)).all(|(from, to)| {
            let rise = self.height_at(from).abs_diff(self.height_at(to));
            self.can_step(from, to, layer) && climb.is_none_or(|climb| rise <= climb.into())
        })
    }

    /// What a step costs: as much as the dearest cell that it enters.
    #[inline]
    pub fn cost_of_step(&self, from: Point, to: Point, mobility: Mobility) -> u32 {
        let Mobility { layer, footprint, .. } = mobility;
        if !footprint.is_large() {
            return self.cost(to, layer);
        }
        let is_new = |&cell: &Point| !footprint.covers(self.topology(), from, cell);
        let entered = footprint.cells(self.topology(), to).filter(is_new);
        entered.map(|cell| self.cost(cell, layer)).max().unwrap_or(1)
    }
}
