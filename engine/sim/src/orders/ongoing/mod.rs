//! Orders that last for more than one tick, and what a unit does without any.

pub mod agenda;
pub(super) mod approach;
pub(super) mod chase;
pub(super) mod convoy;
pub mod journey;
pub(crate) mod resting;
pub(crate) mod standing;
pub(crate) mod walk;
