//! What scripts leave in a match, and the limit on how much that comes to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{Audience, Brain, Id, Name, Ticks};
use serde::{Deserialize, Serialize};

use super::StateEdit;
use crate::{
    Command, Rng, ScriptTable, ScriptValue, StateKey, TeamId, Transaction, UnitId, World, delivery,
};

/// Ticks between sweeps. A sweep looks at every live thing, so it is not done on every tick.
const SWEEP_INTERVAL: Ticks = 16;

/// A value that a script shows to brains and clients.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Published {
    pub value: ScriptValue,
    pub audience: Audience,
    /// The unit that its audience is counted from. Without one, everyone has it.
    pub about: Option<UnitId>,
}

/// Scripts' `state` tables, published values and generators.
///
/// Every write goes through a method here that keeps the count exact. So a match that was restored,
/// and has counted afresh, refuses the same calls.
#[derive(Clone, Debug, Default)]
pub struct ScriptMemory {
    /// Empty tables are left out.
    tables: BTreeMap<StateKey, Arc<ScriptTable>>,
    published: BTreeMap<Name, Published>,
    /// The generator of each unit whose program has updated.
    streams: BTreeMap<UnitId, Rng>,
    /// What those start from. 0 if the match began with no program loaded.
    stream_seed: u64,
    bytes: ByteCount,
    /// The bytes that this tick's calls may still add.
    room: u64,
    /// The teams whose programs may add nothing on this tick.
    full_teams: Vec<TeamId>,
}

/// What the tables and the published values come to.
#[derive(Clone, Debug, Default)]
struct ByteCount {
    /// The `state` of each brain, which is apart because some brains are players' programs.
    of_brains: BTreeMap<Id<Brain>, u64>,
    /// Programs' `memory` and `vars`.
    of_programs: u64,
    rest: u64,
}

impl ByteCount {
    #[inline]
    fn of(&mut self, key: StateKey) -> &mut u64 {
        match key {
            StateKey::Brain(.., brain) => self.of_brains.entry(brain).or_default(),
            StateKey::Program(..) => &mut self.of_programs,
            _ => &mut self.rest,
        }
    }
}

impl ScriptMemory {
    pub(crate) fn new(stream_seed: u64) -> Self {
        Self { stream_seed, ..Self::default() }
    }

    pub(crate) fn restore(
        tables: BTreeMap<StateKey, Arc<ScriptTable>>,
        published: BTreeMap<Name, Published>,
        streams: BTreeMap<UnitId, Rng>,
        stream_seed: u64,
    ) -> Self {
        let mut bytes = ByteCount::default();
        tables.iter().for_each(|(&key, table)| *bytes.of(key) += table.bytes());
        bytes.rest += published.iter().map(|(name, it)| named_bytes(name, &it.value)).sum::<u64>();
        Self { tables, published, streams, stream_seed, bytes, ..Self::default() }
    }

    /// A `state` table, if it holds anything.
    #[inline]
    pub fn table(&self, key: StateKey) -> Option<&Arc<ScriptTable>> {
        self.tables.get(&key)
    }

    pub fn tables(&self) -> &BTreeMap<StateKey, Arc<ScriptTable>> {
        &self.tables
    }

    pub fn published(&self) -> &BTreeMap<Name, Published> {
        &self.published
    }

    pub(crate) fn streams(&self) -> &BTreeMap<UnitId, Rng> {
        &self.streams
    }

    pub(crate) fn stream_seed(&self) -> u64 {
        self.stream_seed
    }

    /// The generator that a unit's program draws from next.
    pub(crate) fn stream(&self, unit: UnitId, lot: crate::tick::chance::Lot) -> Rng {
        let fresh = || Rng::stream(self.stream_seed, lot.bits());
        self.streams.get(&unit).cloned().unwrap_or_else(fresh)
    }

    pub(crate) fn set_stream(&mut self, unit: UnitId, rng: Rng) {
        self.streams.insert(unit, rng);
    }

    /// Whether there is room for what a call would add. If so, it takes that room.
    #[inline]
    pub(super) fn admit(&mut self, call: &Transaction) -> bool {
        let added = self.growth(call) + call.commands.iter().map(bytes_carried).sum::<u64>();
        let Some(room) = self.room.checked_sub(added) else { return false };
        self.room = room;
        true
    }

    /// Whether there is room for what the update of a team's program would add.
    #[inline]
    pub(crate) fn admits_update(&self, team: TeamId, update: &Transaction) -> bool {
        !self.full_teams.contains(&team) || self.growth(update) == 0
    }

    #[inline]
    fn growth(&self, call: &Transaction) -> u64 {
        if call.states.is_empty() && call.edits.is_empty() {
            return 0;
        }
        let grown = call.states.iter().map(|(key, table)| {
            table.bytes().saturating_sub(self.table(*key).map_or(0, |old| old.bytes()))
        });
        grown.chain(call.edits.iter().map(StateEdit::added_bytes)).sum()
    }

    #[inline]
    pub(crate) fn store(&mut self, call: &mut Transaction) {
        if call.states.is_empty() && call.edits.is_empty() {
            return;
        }
        for (key, table) in call.states.drain(..) {
            self.replace(key, Some(table).filter(|table| !table.is_empty()));
        }
        for StateEdit { key, path, value, .. } in call.edits.drain(..) {
            self.edit(key, &path, value);
        }
    }

    /// Sets one entry of a table, or of a table within it. Nothing is copied, unless it is shared.
    pub(crate) fn edit(&mut self, key: StateKey, path: &[ScriptValue], value: ScriptValue) {
        let table = Arc::make_mut(self.tables.entry(key).or_default());
        let before = table.bytes();
        table.set_within(path, value);
        let bytes = self.bytes.of(key);
        *bytes = *bytes + table.bytes() - before;
        if table.is_empty() {
            self.tables.remove(&key);
        }
    }

    #[inline]
    fn replace(
        &mut self,
        key: StateKey,
        new: Option<Arc<ScriptTable>>,
    ) -> Option<Arc<ScriptTable>> {
        let added = new.as_ref().map_or(0, |table| table.bytes());
        let old = match new {
            Some(table) => self.tables.insert(key, table),
            None => self.tables.remove(&key),
        };
        let bytes = self.bytes.of(key);
        *bytes = *bytes + added - old.as_ref().map_or(0, |table| table.bytes());
        old
    }

    /// Sets one field of a table, for the engine itself.
    pub(crate) fn set_field(&mut self, key: StateKey, name: &Name, value: ScriptValue) {
        self.edit(key, &[name.into()], value);
    }

    /// Gives a table to another owner, in place of any that it had.
    pub(crate) fn move_table(&mut self, from: StateKey, to: StateKey) {
        if let Some(table) = self.replace(from, None) {
            self.replace(to, Some(table));
        }
    }

    pub(super) fn publish(&mut self, name: Name, entry: Published) {
        self.withdraw(&name);
        self.bytes.rest += named_bytes(&name, &entry.value);
        self.published.insert(name, entry);
    }

    pub(super) fn withdraw(&mut self, name: &Name) {
        if let Some(old) = self.published.remove(name) {
            self.bytes.rest -= named_bytes(name, &old.value);
        }
    }

    pub(crate) fn retain_tables(&mut self, keeps: impl Fn(&StateKey) -> bool) {
        for (key, table) in self.tables.extract_if(.., |key, _| !keeps(key)) {
            *self.bytes.of(key) -= table.bytes();
        }
    }
}

fn named_bytes(name: &Name, value: &ScriptValue) -> u64 {
    name.len() as u64 + value.bytes()
}

#[inline]
fn bytes_carried(command: &Command) -> u64 {
    match command {
        Command::After { payload, .. } => payload.bytes(),
        Command::Publish { value: ScriptValue::Nil, .. } => 0,
        Command::Publish { name, value, .. } => named_bytes(name, value),
        Command::Emit { fields, .. } => fields.bytes(),
        _ => 0,
    }
}

/// Works out what the calls of a tick, or of some work between ticks, may add.
pub(crate) fn begin_round(world: &mut World) {
    let limit = world.limits.script_memory;
    let (of_packs, of_programs) = total_bytes(world);
    world.memory.room = if of_packs <= limit { limit } else { 0 };
    world.memory.full_teams = if of_programs <= limit { Vec::new() } else { full_teams(world) };
}

/// What packs' scripts hold, and what players' programs do. Each team's programs have room of their
/// own, so that a player can use up neither the packs' nor another's.
pub(crate) fn total_bytes(world: &World) -> (u64, u64) {
    let ByteCount { of_brains, of_programs, rest } = &world.memory.bytes;
    let (mut of_packs, mut of_programs) = (rest + world.timers.payload_bytes(), *of_programs);
    for (&brain, bytes) in of_brains {
        match world.rules[brain].program {
            Some(_) => of_programs += bytes,
            None => of_packs += bytes,
        }
    }
    (of_packs, of_programs)
}

#[cold]
fn full_teams(world: &World) -> Vec<TeamId> {
    let mut held = BTreeMap::<TeamId, u64>::new();
    for (&key, table) in &world.memory.tables {
        let team = match key {
            StateKey::Program(unit, _) => world[unit].team,
            StateKey::Brain(team, _, brain) if world.rules[brain].program.is_some() => team,
            _ => continue,
        };
        *held.entry(team).or_default() += table.bytes();
    }
    held.retain(|_, bytes| *bytes > world.limits.script_memory);
    held.into_keys().collect()
}

/// Drops the `state` of uses, statuses, projectiles and areas that nothing refers to any more.
pub(crate) fn sweep(world: &mut World) {
    if !world.tick().is_multiple_of(SWEEP_INTERVAL)
        || world.memory.tables.range(StateKey::Serial(0)..).next().is_none()
    {
        return;
    }
    let mut live: BTreeSet<u64> = delivery::serials(world).chain(world.timers.serials()).collect();
    for extras in world.units.in_match().filter_map(|id| world[id].own_extras()) {
        live.extend(extras.statuses.iter().flat_map(|it| [it.serial, it.cause.use_id]));
        live.extend(extras.channel.as_ref().map(|channel| channel.context.cause.use_id));
        live.extend(extras.windup.as_ref().map(|windup| windup.context.cause.use_id));
    }
    world.memory.retain_tables(|key| !matches!(key, StateKey::Serial(it) if !live.contains(it)));
}
