//! Choosing among cells that are equally good, so that no compass direction is favoured.

use crate::Point;

/// An odd number with no pattern in its bits, and its inverse.
const SCRAMBLE: u32 = 0x9e37_79b1;
const UNSCRAMBLE: u32 = 0x0e8b_2f51;

const _: () = assert!(SCRAMBLE.wrapping_mul(UNSCRAMBLE) == 1);

/// One way to break every tie between cells. Of any two cells, half of all coins prefer each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coin(u32);

impl Coin {
    /// The coin that some random bits stand for.
    #[inline(always)]
    pub const fn new(bits: u32) -> Self {
        Self(bits)
    }

    /// The lowest rank wins. No two cells of a map have the same.
    #[inline(always)]
    pub fn rank(self, cell: Point) -> u32 {
        (((cell.y as u32) << 16 | cell.x as u32 & 0xffff) ^ self.0).wrapping_mul(SCRAMBLE)
    }

    /// The cell of a map that has a rank.
    #[inline(always)]
    pub(crate) fn cell(self, rank: u32) -> Point {
        let packed = rank.wrapping_mul(UNSCRAMBLE) ^ self.0;
        Point::new((packed & 0xffff) as i32, (packed >> 16) as i32)
    }

    /// One of `0..count`, which must not be empty.
    #[inline(always)]
    pub(crate) fn below(self, count: usize) -> usize {
        ((u64::from(self.0) * count as u64) >> 32) as usize
    }
}
