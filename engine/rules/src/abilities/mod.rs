//! What content says about an ability, from its reach to its effects.

pub(super) mod ability;
pub(super) mod cadence;
pub(super) mod channel;
pub(super) mod delivery;
pub(super) mod effect;
pub(super) mod plan;
pub(super) mod reach;
pub(super) mod role;
