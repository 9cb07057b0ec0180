//! The Lua sandbox and script API of the Quarrel engine. Internal to Quarrel: games embed
//! `quarrel-host`.
//!
//! [`Compiled`] holds the scripts of a set of rules. A [`Vm`] runs them for the simulation, and may
//! be thrown away and remade between any two calls.

#[cfg(panic = "abort")]
compile_error!(
    "Quarrel needs `panic = \"unwind\"`. A script's error unwinds through Rust, so with \
     `panic = \"abort\"` it would end the process. Take that line out of your Cargo profile."
);

mod api;
mod audit;
mod compiled;
mod lint;
mod locale;
mod player;
pub mod sandbox;
#[cfg(test)]
mod tests;
mod vm;

pub use api::{reference, stubs};
pub use audit::{Audit, audit};
pub use compiled::Compiled;
pub use locale::PlainLocale;
pub use sandbox::{ScriptError, Source};
pub use vm::Vm;
pub use vm::profile::{HookCost, Profiler};
