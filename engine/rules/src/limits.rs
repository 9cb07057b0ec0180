//! The limits past which content, scripts and matches are refused.

use serde::{Deserialize, Serialize};

/// Past a limit comes a quick refusal, or a `fault` that names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one content file.
    pub file_bytes: u64,
    /// Bytes in one pack.
    pub pack_bytes: u64,
    /// Depth of tables, of inheritance and of chained effects.
    pub nesting: u32,
    /// Effects caused by one order, however they branch.
    pub effects_per_order: u32,
    /// Effects in one tick.
    pub effects_per_tick: u64,
    /// The width and the height of a map.
    pub map_side: u32,
    /// Units in one match, living and dead.
    pub units: u32,
    /// Live projectiles; likewise areas, and waiting timers.
    pub projectiles: u32,
    /// Steps in one script call.
    pub script_steps: u64,
    /// Steps in all the script calls of one tick.
    pub script_steps_per_tick: u64,
    /// Bytes in one `state` table.
    pub state_bytes: u64,
    /// Bytes that the Lua VM may hold.
    pub script_memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 16 << 20,
            pack_bytes: 256 << 20,
            nesting: 64,
            effects_per_order: 100_000,
            effects_per_tick: 10_000_000,
            map_side: 4096,
            units: 1_000_000,
            projectiles: 1_000_000,
            script_steps: 1_000_000,
            script_steps_per_tick: 100_000_000,
            state_bytes: 1 << 20,
            script_memory: 256 << 20,
        }
    }
}
