//! The Lua sandbox and script API of the Quarrel engine.

pub mod sandbox;
