//! How a unit hides, detects and blocks lines.

use std::collections::BTreeSet;

use quarrel_rules::{Fixed, Grants};

use super::{DerivedStats, Rank};

/// How many grantors give each of these, and the distances that they detect within.
#[derive(Clone, Debug, Default)]
pub(super) struct Senses {
    concealed: u32,
    blocks_sight: u32,
    blocks_shots: u32,
    detects: BTreeSet<(Fixed, Rank)>,
}

impl DerivedStats {
    #[inline(always)]
    pub fn is_concealed(&self) -> bool {
        self.senses.concealed > 0
    }

    /// How far off it perceives the concealed, if it does at all.
    #[inline]
    pub fn detects(&self) -> Option<Fixed> {
        self.senses.detects.last().map(|&(distance, _)| distance)
    }

    /// Follows a grantor that has come, or gone.
    pub(super) fn count_senses(&mut self, grants: &Grants, rank: Rank, has_come: bool) {
        let Senses { concealed, blocks_sight, blocks_shots, detects } = &mut self.senses;
        let count = |total: &mut u32, is_given: bool| match has_come {
            true => *total += u32::from(is_given),
            false => *total -= u32::from(is_given),
        };
        count(concealed, grants.concealed);
        count(blocks_sight, grants.blocks_sight);
        count(blocks_shots, grants.blocks_shots);
        match grants.detects {
            Some(distance) if has_come => _ = detects.insert((distance, rank)),
            Some(distance) => _ = detects.remove(&(distance, rank)),
            None => {}
        }
        (self.build.blocks_sight, self.build.blocks_shots) = (*blocks_sight > 0, *blocks_shots > 0);
    }
}
