//! State tables: real Lua tables, made on first use in a call and stored if the call succeeds.

use mlua::Result;
use quarrel_sim::{PlainTable, StateKey, UnitId};

use crate::api::declare::{Topic, methods};
use crate::api::output::PushedTable;
use crate::api::{Setting, Value};

pub const TOPIC: Topic = Topic {
    title: "State",
    classes: &[],
    methods: methods! {
        /// What this function's pack remembers about a unit.
        NotBrains fn state_of(env, unit: UnitId) -> PushedTable {
            env.state(StateKey::Unit(unit, env.frame.pack))
        }
    },
};

impl Setting<'_> {
    /// The one table that a key has in this call.
    pub fn state(&self, key: StateKey) -> Result<PushedTable> {
        if let Some(kept) = self.work(|work| work.states.get(&key).copied()) {
            self.stack.push_kept(kept);
            return Ok(PushedTable);
        }
        let empty = PlainTable::default();
        self.build_table(self.world.script_state(key).map_or(&empty, |stored| stored), false)?;
        let kept = self.stack.keep();
        self.work(|work| work.states.insert(key, kept));
        Ok(PushedTable)
    }

    /// Notes the tables that the call leaves different from how it found them.
    #[inline]
    pub fn close_states(&self) -> Result<()> {
        if self.frame.has_work() { self.read_states() } else { Ok(()) }
    }

    fn read_states(&self) -> Result<()> {
        let height = self.stack.height();
        while let Some((key, kept)) = self.work(|work| work.states.pop_first()) {
            let opened = self.stack.open(kept);
            self.runtime.sandbox.release(kept);
            let Value::Table(table) = opened else { unreachable!("a state is a table") };
            let what = match key {
                _ if key == self.frame.own_state() => "`ctx.state`",
                StateKey::Pack(_) => "`ctx.pack_state`",
                StateKey::Program(_, 0) => "`memory`",
                StateKey::Program(..) => "`vars`",
                StateKey::Serial(_) => "`ctx.use_state`",
                _ => "a table from `ctx:state_of`",
            };
            let now = self.to_plain_table(table, what)?;
            if self.world.script_state(key).map_or(!now.is_empty(), |before| **before != now) {
                self.work(|work| work.changed.push((key, now.into())));
            }
            self.stack.truncate(height);
        }
        Ok(())
    }
}
