//! State tables: made on first use in a call and stored if the call succeeds.

use mlua::Result;
use quarrel_sim::{StateKey, UnitId};

use crate::api::declare::{Topic, methods};
use crate::api::output::PushedTable;
use crate::api::{Environment, Value};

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

impl Environment<'_> {
    /// The one table that a key has in this call.
    pub fn state(&self, key: StateKey) -> Result<PushedTable> {
        if let Some(table) = self.runtime.work.borrow().states.get(&key) {
            self.stack.push_ref(table);
            return Ok(PushedTable);
        }
        match self.world.memory.table(key) {
            Some(stored) => self.open_table(stored, 0)?,
            None => self.table(0, 0, |_| Ok(()))?,
        };
        let table = self.stack.ref_top();
        self.work(|work| work.states.insert(key, table));
        Ok(PushedTable)
    }

    /// Notes the tables that the call leaves different from how it found them.
    #[inline]
    pub fn close_states(&self) -> Result<()> {
        let has_any = self.frame.has_work() && !self.runtime.work.borrow().states.is_empty();
        if has_any { self.read_states() } else { Ok(()) }
    }

    fn read_states(&self) -> Result<()> {
        while let Some((key, reference)) = self.work(|work| work.states.pop_first()) {
            let what = match key {
                _ if key == self.frame.own_state() => "`ctx.state`",
                StateKey::Pack(_) => "`ctx.pack_state`",
                StateKey::Program(_, 0) => "`memory`",
                StateKey::Program(..) => "`vars`",
                StateKey::Serial(_) => "`ctx.use_state`",
                _ => "a table from `ctx:state_of`",
            };
            let now = self.stack.take_ref(reference, |state| {
                let Value::Table(table) = state else { unreachable!("a state is a table") };
                self.to_state(table, what, key)
            })?;
            if self.world.memory.table(key).map_or(!now.is_empty(), |before| *before != now) {
                self.work(|work| work.changed.push((key, now)));
            }
        }
        Ok(())
    }
}
