//! Who goes first, or which way, on a tie.
//!
//! A toss gives each candidate a number of its own, by hashing, and the lowest wins. It moves no
//! sequence of draws on. So leaving out a candidate that could not have mattered
//! changes neither the order of the others nor any later roll, and a search may meet them in any order.

use quarrel_space::{Coin, Point};

use super::chance::{self, Lot, Purpose};
use crate::{Call, World};

/// One occasion on which ties are broken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Toss(u64);

impl Toss {
    /// A toss that differs for each seed, tick and `occasion`.
    #[inline]
    pub fn new(world: &World, occasion: u64) -> Self {
        Self(mix(world.chance.bits(Purpose::Toss), occasion))
    }

    /// A toss that is the same on every tick of a match.
    #[inline]
    pub fn lasting(world: &World) -> Self {
        Self(world.chance.lasting_bits())
    }

    /// One unit's own toss on this occasion.
    #[inline(always)]
    pub fn by(self, lot: Lot) -> Self {
        Self(mix(!self.0, lot.0))
    }

    #[inline(always)]
    pub fn of_unit(self, lot: Lot) -> u32 {
        (mix(self.0, lot.0) >> 32) as u32
    }

    #[inline(always)]
    pub fn of_place(self, at: Point) -> u32 {
        (mix(self.0, u64::from(at.x as u32) << 32 | u64::from(at.y as u32)) >> 32) as u32
    }

    /// One of `0..count`, which must not be empty.
    #[inline(always)]
    pub fn below(self, count: usize) -> usize {
        ((u128::from(self.0) * count as u128) >> 64) as usize
    }

    /// For ties between cells.
    #[inline(always)]
    pub fn coin(self) -> Coin {
        Coin::new((self.0 >> 32) as u32)
    }
}

/// Phases and stages number their occasions from the two ends. These lie between.
pub(crate) mod occasion {
    /// Which way a unit goes, where several are as good.
    pub const WAY: u64 = 1 << 40;
    /// Whether a unit that is getting nowhere waits.
    pub const WAIT: u64 = WAY + 1;
    /// What the `random` brain picks.
    pub const PICK: u64 = WAY + 2;
    /// The order in which simultaneous steps are told of.
    pub const STEPS: u64 = WAY + 3;
    /// Which of the places that are as near a group takes.
    pub const FORMATION: u64 = WAY + 12;
    /// The order of units that are equal in initiative.
    pub const INITIATIVE: u64 = WAY + 16;
    /// Which target an ability chooses. Its index is added.
    pub const TARGET: u64 = 2 << 40;
}

/// Decides which way a unit goes on this tick, where several are as good.
#[inline]
pub(crate) fn way_of(world: &World, unit: Option<crate::UnitId>) -> Coin {
    let lot = unit.map_or_else(Lot::default, |id| world.units.lot(id));
    Toss::new(world, occasion::WAY).by(lot).coin()
}

/// Likewise, for what a script asks. A unit's script is told the way that its unit would go.
pub fn way_for_call(world: &World, call: &Call<'_>) -> Coin {
    Toss::new(world, occasion::WAY).by(chance::lot_of(world, call)).coin()
}

/// The step and the output function of SplitMix64.
#[inline(always)]
pub(super) fn mix(seed: u64, number: u64) -> u64 {
    let bits = seed.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Rng;
    use crate::tick::chance::Chance;

    fn toss(seed: u64, tick: u32) -> Toss {
        Toss(Chance::new(Rng::new(seed), tick, 0).bits(Purpose::Toss))
    }

    /// Each of the 6 orders of three units is expected 1,000 times, with a standard deviation of 29.
    fn assert_even(tosses: impl Iterator<Item = Toss>) {
        let mut counts = BTreeMap::new();
        for toss in tosses.take(6000) {
            let mut units = [1, 2, 3];
            units.sort_by_key(|&number| toss.of_unit(Lot::of_number(number)));
            *counts.entry(units).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 6);
        assert!(counts.values().all(|count| (885..=1115).contains(count)), "{counts:?}");
    }

    #[test]
    fn every_order_of_three_is_equally_likely_over_seeds() {
        assert_even((0..).map(|seed| toss(seed, 1)));
    }

    #[test]
    fn likewise_over_ticks() {
        assert_even((1..).map(|tick| toss(7, tick)));
    }
}
