//! Characters that outlast a match and its server.

pub(super) mod characters;
pub(super) mod database;
pub(super) mod guild;
pub(super) mod model;
pub(super) mod progress;
