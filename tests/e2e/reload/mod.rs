//! Changing the rules of a running match.

mod disabled;
mod migration;
mod plane;
mod shipped;
mod watch;
