//! Who is keeping up a channel, and on whom.

use quarrel_rules::{Channel, Tick};
use serde::{Deserialize, Serialize};

use super::{UnitId, World};
use crate::Scope;

/// A channel that a unit is keeping up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Channelling {
    pub serial: u64,
    pub scope: Scope,
    /// Its first and last ticks.
    pub from: Tick,
    pub until: Option<Tick>,
    /// The unit that it has to itself.
    pub claim: Option<UnitId>,
}

impl World {
    /// Whether someone other than `user` has claimed a unit.
    pub fn is_taken(&self, target: UnitId, user: UnitId) -> bool {
        self.claims.get(&target).is_some_and(|&claimant| claimant != user)
    }

    pub(crate) fn is_still_enough(&self, user: UnitId, channel: &Channel) -> bool {
        channel.below_speed.is_none_or(|limit| self.speed(user).abs() < limit)
    }

    pub(crate) fn can_keep_up(&self, user: UnitId, channel: &Channel, scope: &Scope) -> bool {
        channel
            .upkeep
            .iter()
            .all(|(&pool, amount)| self[user].stat(pool) >= self.steady(amount, scope))
    }

    /// Enters a unit's channel in the indexes.
    pub(crate) fn note_channel(&mut self, user: UnitId) {
        if let Some(claim) = self[user].detail().channel.as_ref().map(|channel| channel.claim) {
            self.channellers.insert(user);
            self.claims.extend(claim.map(|target| (target, user)));
        }
    }

    pub(crate) fn take_channel(&mut self, user: UnitId) -> Option<Channelling> {
        let channel = *self[user].detail.as_mut()?.channel.take()?;
        self.channellers.remove(&user);
        channel.claim.and_then(|target| self.claims.remove(&target));
        Some(channel)
    }
}
