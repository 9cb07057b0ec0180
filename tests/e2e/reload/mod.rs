//! Changing the rules of a running match.

mod disabled;
pub mod migration;
mod plane;
mod shipped;
mod watch;
