//! Fetching what a pass over units or orders will need a few turns from now. None of it changes
//! a result.

use quarrel_space::{Point, prefetch};

use super::{Unit, UnitId, World};

/// How many turns ahead a pass fetches. What that points to is fetched half as far ahead.
pub(crate) const AHEAD: usize = 24;
const LINE_BYTES: usize = 64;

#[inline(always)]
pub(crate) fn fetch_unit(units: &[Unit], id: Option<&UnitId>) {
    if let Some(id) = id {
        prefetch(units.as_ptr().wrapping_add(id.index()));
    }
}

impl World {
    /// Whether fetching is worth more than its few instructions.
    #[inline(always)]
    pub(crate) fn outgrows_cache(&self) -> bool {
        self.state.units.len() > 4096
    }

    #[inline(always)]
    pub(crate) fn fetch_cell(&self, at: Point) {
        prefetch(self.board.solid.as_ptr().wrapping_add(self.grid.rough_index(at)));
    }

    /// For a pass that reads units' clocks and orders. `later` gives the unit so many turns ahead.
    #[inline(always)]
    pub(crate) fn fetch_busy_units(&self, later: impl Fn(usize) -> Option<UnitId>) {
        if !self.outgrows_cache() {
            return;
        }
        fetch_unit(&self.state.units, later(AHEAD).as_ref());
        if let Some(detail) = later(AHEAD / 2).and_then(|id| self[id].detail.as_deref()) {
            // These three fields lie in a row.
            let first = (&raw const detail.clocks).cast::<u8>();
            let bytes = size_of_val(&detail.clocks) + size_of_val(&detail.standing);
            for line in 0..bytes / LINE_BYTES {
                prefetch(first.wrapping_add(line * LINE_BYTES));
            }
            prefetch(&raw const detail.windup);
        }
    }

    /// Fetches the next cell of a unit's path.
    #[inline(always)]
    pub(crate) fn fetch_path(&self, id: UnitId) {
        if let Some(order) = self[id].detail.as_ref().and_then(|detail| detail.standing.first()) {
            prefetch(order.path.as_slices().0.as_ptr());
        }
    }
}
