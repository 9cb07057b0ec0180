//! Scripts: how they are called, what they may ask for, and what they remember.

mod call;
pub(crate) mod commands;
pub(crate) mod hooks;
pub mod inquiry;
pub(crate) mod invoke;
pub(crate) mod memory;
mod premise;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub use self::call::*;
pub use self::memory::{Published, ScriptMemory};
pub use self::premise::{LoadedDice, Premise};
pub use self::table::*;
pub use self::value::*;
