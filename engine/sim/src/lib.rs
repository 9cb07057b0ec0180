//! The world, the scheduler and the mechanics. Internal to Quarrel: games embed `quarrel-host`.
//!
//! It knows no Lua, TOML, file, socket or clock, and iterates over nothing unordered.
//!
//! - [`world`] is the match's data, and the questions that can be asked of it. Scripts, previews
//!   and the scheduler all ask the same ones.
//! - `play` is everything that changes the world during a tick.
//! - [`Scripts`] is the one door to Lua.

mod action;
mod event;
mod order;
mod plain;
mod play;
mod rng;
mod scope;
mod script;
mod why;
pub mod world;

pub use action::*;
pub use event::*;
pub use order::*;
pub use plain::*;
pub use rng::Rng;
pub use scope::*;
pub use script::*;
pub use why::{Launched, Provenance, Step, Written};
pub use world::{Team, TeamId, Unit, UnitId, World};

/// Leaves a field out of snapshots while it has its default, so that adding one changes no hash.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
