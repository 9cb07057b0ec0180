//! One team's own numbers for uses, shots and areas.

use std::collections::BTreeMap;

use quarrel_rules::Ticks;
use serde::{Deserialize, Serialize};

/// A number is kept until at least so many others have been asked for since.
const KEPT: usize = 4096;

/// Numbers things from 1, in the order that a team learns of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Numbering {
    count: u64,
    /// By the match's own serial number.
    recent: BTreeMap<u64, u64>,
    #[serde(skip)]
    older: BTreeMap<u64, u64>,
    #[serde(skip)]
    aged_on: Ticks,
}

impl Numbering {
    /// The number for one of the match's serial numbers. 0, which stands for none, stays 0.
    pub fn of(&mut self, serial: u64) -> u64 {
        if serial == 0 {
            return 0;
        }
        *self.recent.entry(serial).or_insert_with(|| {
            self.older.remove(&serial).unwrap_or_else(|| {
                self.count = self.count.wrapping_add(1);
                self.count
            })
        })
    }

    /// Forgets what has not been asked for in a long while, so that a long match takes no more memory.
    pub fn age(&mut self, tick: Ticks) {
        if self.recent.len() >= KEPT && tick != self.aged_on {
            (self.older, self.aged_on) = (std::mem::take(&mut self.recent), tick);
        }
    }

    pub(super) fn count(&self) -> u64 {
        self.count.min(u64::MAX / 2)
    }

    pub(super) fn get(&self, serial: u64) -> Option<u64> {
        self.recent.get(&serial).copied()
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(u64) -> bool) {
        self.recent.retain(|&serial, _| keeps(serial));
    }

    /// A copy that holds just these, each of which it numbers if it has not yet.
    pub(super) fn only(&mut self, serials: impl Iterator<Item = u64>) -> Self {
        let recent = serials.map(|serial| (serial, self.of(serial))).collect();
        Self { count: self.count, recent, ..Self::default() }
    }
}
