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
    /// Living units in one match.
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
    /// Bytes, by a fixed estimate, of the units, statuses, shots, areas, timers and orders that play
    /// adds to a match. Past it, the match ends.
    pub match_bytes: u64,
    /// Work in one tick, of which searching one cell for a path is 1. Past it, the match ends.
    pub work_per_tick: u64,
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
            match_bytes: 128 << 20,
            work_per_tick: 100_000_000,
        }
    }
}

/// A limit that is higher than it is allowed to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RaisedLimit {
    pub name: &'static str,
    pub value: u64,
    pub allowed: u64,
}

impl Limits {
    /// The first of these limits that is above its counterpart in `allowed`.
    #[doc(hidden)]
    pub fn first_above(&self, allowed: &Self) -> Option<RaisedLimit> {
        let pairs = self.by_name().into_iter().zip(allowed.by_name());
        let mut all =
            pairs.map(|((name, value), (_, allowed))| RaisedLimit { name, value, allowed });
        all.find(|limit| limit.value > limit.allowed)
    }

    fn by_name(&self) -> [(&'static str, u64); 14] {
        // The pattern has no `..`, so a new limit cannot be left out.
        macro_rules! list {
            ($($name:ident),*) => {{
                let Self { $($name),* } = *self;
                [$((stringify!($name), $name.into())),*]
            }};
        }
        list![
            file_bytes,
            pack_bytes,
            nesting,
            effects_per_order,
            effects_per_tick,
            map_side,
            units,
            projectiles,
            script_steps,
            script_steps_per_tick,
            state_bytes,
            script_memory,
            match_bytes,
            work_per_tick
        ]
    }
}

#[test]
fn a_limit_may_equal_what_is_allowed_but_not_pass_it() {
    let with = |nesting| Limits { nesting, ..Limits::default() };
    assert_eq!(with(9).first_above(&with(10)), None);
    assert_eq!(with(10).first_above(&with(10)), None);
    let raised = RaisedLimit { name: "nesting", value: 11, allowed: 10 };
    assert_eq!(with(11).first_above(&with(10)), Some(raised));
}
