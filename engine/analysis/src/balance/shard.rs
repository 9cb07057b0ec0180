//! A share of the seeds, for one of several machines.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Every `count`th seed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1 to `count`.
    pub(super) index: u32,
    pub(super) count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Some schedulers count from 0 and some from 1, so an `index` of 0 stands for `count`. `None`
    /// if `count` is 0 or below `index`.
    pub fn new(index: u32, count: u32) -> Option<Self> {
        let index = if index == 0 { count } else { index };
        (1..=count).contains(&index).then_some(Self { index, count })
    }

    /// How many of `seeds` are its own.
    pub fn size(self, seeds: &Range<u64>) -> u64 {
        let all = seeds.end.saturating_sub(seeds.start);
        all.saturating_sub(u64::from(self.index - 1)).div_ceil(self.count.into())
    }

    /// One of its own, counted from 0.
    pub(super) fn seed(self, seeds: &Range<u64>, number: u64) -> u64 {
        seeds.start + u64::from(self.index - 1) + number * u64::from(self.count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_hold_each_seed_once_whether_counted_from_0_or_1() {
        for (seeds, count, first) in
            [(5..16, 3, 0), (5..16, 3, 1), (0..2, 5, 1), (u64::MAX - 3..u64::MAX, 2, 0)]
        {
            let shards = (first..first + count).map(|i| Shard::new(i, count).unwrap());
            let all = &seeds;
            let mut played: Vec<_> =
                shards.flat_map(|it| (0..it.size(all)).map(move |n| it.seed(all, n))).collect();
            played.sort_unstable();
            assert_eq!(played, Vec::from_iter(seeds));
        }
    }
}
