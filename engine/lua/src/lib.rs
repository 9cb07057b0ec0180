//! The Lua sandbox and script API of the Quarrel engine. Internal to Quarrel: games embed
//! `quarrel-host`.
//!
//! [`Compiled`] holds the scripts of a set of rules. A [`Vm`] runs them for the simulation, and may
//! be thrown away and remade between any two calls.

mod api;
mod audit;
mod compiled;
mod lint;
mod player;
pub mod sandbox;
#[cfg(test)]
mod tests;
mod vm;

pub use api::{reference, stubs};
pub use audit::{Audit, audit};
pub use compiled::Compiled;
pub use sandbox::{ScriptError, Source};
pub use vm::Vm;
pub use vm::profile::{HookCost, Profiler};
