//! What the ground of the plane costs to cross.

use super::{Plane, Vec2};
use crate::{Costs, Layer};

/// The costs of the map's square metres. It is empty if all of them are 1.
#[derive(Clone, Debug, Default)]
pub(super) struct Tiles {
    /// Indices into `kinds`, row by row.
    tiles: Vec<u8>,
    kinds: Vec<Costs>,
}

impl Plane {
    /// With a cost for each square metre: an index into `kinds`, row by row.
    pub fn with_costs(self, tiles: &[u8], kinds: Vec<Costs>) -> Self {
        match kinds.iter().all(|kind| kind.bounds() == (1, 1)) {
            true => self,
            false => Self { tiles: Tiles { tiles: tiles.into(), kinds }, ..self },
        }
    }

    /// How many times longer than usual it takes to cross a place.
    #[inline]
    pub fn cost_at(&self, at: Vec2, layer: Layer) -> u32 {
        let tile = self.tiles.tiles.get(at.y as usize * self.size.x as usize + at.x as usize);
        tile.map_or(1, |&kind| self.tiles.kinds[usize::from(kind)].on(layer))
    }

    /// No place costs less than the first, or more than the second.
    pub fn cost_bounds(&self, layer: Layer) -> (u32, u32) {
        let costs = || self.tiles.kinds.iter().map(|kind| kind.on(layer));
        (costs().min().unwrap_or(1), costs().max().unwrap_or(1))
    }
}
