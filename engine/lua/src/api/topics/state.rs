//! State tables: real Lua tables, made on first use in a call and stored if the call succeeds.

use mlua::{Result, Table};
use quarrel_sim::{Plain, StateKey, UnitId};

use crate::api::Env;
use crate::api::declare::{Topic, methods};
use crate::api::env::States;

pub const TOPIC: Topic = Topic {
    title: "State",
    classes: &[],
    methods: methods! {
        /// What this function's pack remembers about a unit.
        NotBrains fn state_of(env, unit: UnitId) -> Table {
            env.state(StateKey::Unit(unit, env.frame.pack))
        }
    },
};

/// mlua can hold only so many values at once.
const MAX_OPEN: usize = 250_000;

impl Env<'_> {
    /// The one table that a key has in this call.
    pub fn state(self, key: StateKey) -> Result<Table> {
        match self.frame.work(|work| (work.states.get(&key).cloned(), work.states.len())) {
            (Some(table), _) => return Ok(table),
            (None, MAX_OPEN..) => {
                return crate::api::fail(format!("one call may open {MAX_OPEN} state tables"));
            }
            _ => {}
        }
        let stored = self.world.script_state(key).cloned().unwrap_or_default();
        let table: Table = self.lua().unpack(self.thaw(&Plain::Table(stored))?)?;
        self.frame.work(|work| work.states.insert(key, table.clone()));
        Ok(table)
    }

    /// The tables that the call leaves different from how it found them.
    #[inline]
    pub fn changed_states(self) -> Result<States> {
        if self.frame.has_work() {
            self.runtime.sandbox.unmetered(|| self.read_states())
        } else {
            Ok(Vec::new())
        }
    }

    fn read_states(self) -> Result<States> {
        let mut changed = Vec::new();
        for (key, table) in self.frame.work(|work| std::mem::take(&mut work.states)) {
            let what = match key {
                _ if key == self.frame.state => "`ctx.state`",
                StateKey::Pack(_) => "`ctx.pack_state`",
                StateKey::Program(_, 0) => "`memory`",
                StateKey::Program(..) => "`vars`",
                StateKey::Serial(_) => "`ctx.use_state`",
                _ => "a table from `ctx:state_of`",
            };
            let now = self.to_plain_table(&table, what)?;
            if self.world.script_state(key).map_or(!now.is_empty(), |before| **before != now) {
                changed.push((key, now.into()));
            }
        }
        Ok(changed)
    }
}
