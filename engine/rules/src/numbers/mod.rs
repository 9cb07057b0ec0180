//! Numbers: how they are stored, written and combined.

pub(super) mod fixed;
pub(super) mod modifier;
pub(super) mod value;
