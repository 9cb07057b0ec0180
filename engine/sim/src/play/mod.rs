//! Everything that changes the world during a tick.

/// Buffers that a tick reuses.
#[derive(Clone, Default)]
pub(crate) struct Scratch;
