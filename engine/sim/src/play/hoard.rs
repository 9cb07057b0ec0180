//! The limit on what scripts leave in a match. Each value has one of its own, but they add up.

use crate::world::Task;
use crate::{Command, Plain, StateKey, Transaction, World};

/// Whether a call is refused depends only on the exact total when its tick began, so a match that
/// was restored, and knows no bound yet, refuses the same calls.
#[derive(Clone, Default)]
pub(super) struct Hoard {
    /// The total is no more than this, which spares counting it on most ticks.
    at_most: Option<u64>,
    /// What this tick's calls may still add.
    room: u64,
}

impl Hoard {
    pub fn begin_tick(&mut self, world: &World) {
        let limit = world.limits.script_memory;
        let total = self.at_most.filter(|&bytes| bytes <= limit).unwrap_or_else(|| total(world));
        *self = Self { at_most: Some(total), room: if total <= limit { limit } else { 0 } };
    }

    /// Whether there is room for what a call would add.
    #[inline]
    pub fn admits(&mut self, world: &World, call: &Transaction) -> bool {
        let grown = call.states.iter().map(|(key, table)| {
            table.bytes().saturating_sub(world.script_state(*key).map_or(0, |old| old.bytes()))
        });
        let added: u64 = grown.chain(call.commands.iter().map(carried)).sum();
        let Some(room) = self.room.checked_sub(added) else { return false };
        *self = Self { at_most: self.at_most.map(|bytes| bytes + added), room };
        true
    }
}

fn carried(command: &Command) -> u64 {
    match command {
        Command::After { payload, .. } => payload.bytes(),
        Command::Publish { value: Plain::Nil, .. } => 0,
        Command::Publish { name, value, .. } => name.len() as u64 + value.bytes(),
        Command::Emit { fields, .. } => fields.bytes(),
        _ => 0,
    }
}

/// Players' programs are left out, so that one cannot use up another's room.
fn total(world: &World) -> u64 {
    let state = &world.state;
    let is_program = |key: &StateKey| matches!(key, StateKey::Brain(_, _, brain) if world.rules[*brain].program.is_some());
    let tables = state.tables.iter().filter(|(key, _)| !is_program(key)).map(|(_, t)| t.bytes());
    let payloads = state.timers.values().map(|timer| match &timer.task {
        Task::Script { payload, .. } => payload.bytes(),
        Task::Effect(_) => 0,
    });
    let published = state.published.iter().map(|(name, it)| name.len() as u64 + it.value.bytes());
    tables.chain(payloads).chain(published).sum()
}
