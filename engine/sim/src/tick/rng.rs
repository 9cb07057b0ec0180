//! The generator that numbers are drawn from.

use quarrel_rules::Fixed;
use rand_core::{Rng as _, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

/// A seeded generator. The ways of drawing are our own, because `rand` may change its results in
/// any release, and a replay must not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rng(Pcg32);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// For bits that are well mixed already.
    #[inline(always)]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self(Pcg32::new(bits, bits.rotate_left(32)))
    }

    /// One of many generators for a seed, unrelated to each other and to that of [`Rng::new`].
    pub fn stream(seed: u64, number: u64) -> Self {
        let hash = blake3::hash([seed.to_le_bytes(), number.to_le_bytes()].as_flattened());
        Self(Pcg32::from_seed(std::array::from_fn(|index| hash.as_bytes()[index])))
    }

    /// Evenly one of `0..count`, by Lemire's method.
    #[inline]
    pub fn below(&mut self, count: u32) -> u32 {
        loop {
            let product = u64::from(self.0.next_u32()) * u64::from(count);
            if product as u32 >= count || product as u32 >= count.wrapping_neg() % count {
                return (product >> 32) as u32;
            }
        }
    }

    /// Evenly one of `low..=high`, or `low` if there are none.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        let span = if high > low { high.abs_diff(low) } else { return low };
        if span < u32::MAX.into() {
            return low + i64::from(self.below(span as u32 + 1));
        }
        loop {
            let drawn = self.0.next_u64() >> span.leading_zeros();
            if drawn <= span {
                return low.wrapping_add_unsigned(drawn);
            }
        }
    }

    /// True with the given chance.
    pub fn chance(&mut self, chance: Fixed) -> bool {
        i64::from(self.below(Fixed::ONE.millionths() as u32)) < chance.millionths()
    }

    /// The next bits that it would draw. It stays as it is.
    #[inline]
    pub(super) fn peek(&self) -> u64 {
        self.0.clone().next_u64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_are_drawn_and_nothing_beyond() {
        let mut rng = Rng::new(1);
        let drawn: std::collections::BTreeSet<_> = (0..200).map(|_| rng.between(-1, 2)).collect();
        assert_eq!(Vec::from_iter(drawn), [-1, 0, 1, 2]);
        assert!((0..200).any(|_| rng.between(i64::MIN, i64::MAX) < 0));
        assert!((0..200).all(|_| rng.chance(Fixed::ONE) && !rng.chance(Fixed::ZERO)));
    }
}
