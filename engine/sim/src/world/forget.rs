//! Forgetting the dead that nothing refers to, so that time and memory follow the living.
//!
//! A sweep finds references by writing the world out, and renumbers the units that are left by reading
//! it back. So no store can hold an id that it misses. Sweeps are so far apart that their cost for each
//! spawned unit stays the same, however large the world is.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use quarrel_rules::mentions;
use serde::Serialize;

use super::snapshot;
use super::state::State;
use crate::teams::Seat;
use crate::{Batch, ScriptTable, ScriptValue, UnitId, World};

/// The fewest and the most units that enter between two sweeps.
const GAP: (usize, usize) = (1024, 1 << 18);
/// One more unit enters between two sweeps for so many bytes of state or cells of the map.
const BYTES_PER_UNIT: usize = 128;

/// Sweeps before a tick, if that is due. Returns the tick's orders by the new ids, if any has changed.
#[inline]
pub(crate) fn sweep_if_due(world: &mut World, orders: &Batch) -> Option<Batch> {
    let is_due = match world.units.entries().sweep_at {
        0 => world.units.count() >= GAP.0 && world.units.count() >= world.scenario.placed() + GAP.0,
        size => world.units.count() >= size as usize,
    };
    is_due.then(|| sweep(world, orders))?
}

#[inline(never)]
fn sweep(world: &mut World, orders: &Batch) -> Option<Batch> {
    // The scenario's units and those that players sit at keep their ids, which others hold.
    let seated = world.teams.held().iter().filter_map(|seat| match seat {
        Seat::Unit(id) => Some(id.index() + 1),
        Seat::Team(_) => None,
    });
    let fixed = seated.fold(world.scenario.placed(), usize::max);
    let Marks { kept, bytes, .. } = Marks::of(world, fixed, orders);
    let mut count = 0;
    let ids = Vec::from_iter(kept.iter().map(|&is_kept| {
        count += usize::from(is_kept);
        is_kept.then(|| UnitId::new(count - 1))
    }));
    let cells = world.scenario.ground.tiles.len();
    let gap = ((bytes + cells) / BYTES_PER_UNIT).clamp(GAP.0, GAP.1);
    let due_at = |size: usize| u32::try_from(size + gap).unwrap_or(u32::MAX);

    let mut state = keeping(world, &kept);
    let remembered = state.units.iter().skip(fixed).filter(|unit| !unit.alive).count() as u32;
    let entries = state.entries.to_mut();
    (entries.remembered, entries.sweep_at) = (remembered, due_at(count));
    let table = ids.iter().map(|id| id.map(UnitId::index).ok_or_else(String::new));
    match snapshot::renumbered(world, &state, table.collect()) {
        Ok(swept) => {
            *world = swept;
            let mut orders = orders.clone();
            orders.renumber(|id| ids[id.index()]);
            Some(orders)
        }
        // Whatever keeps this world from being restored is no reason to stop playing it.
        Err(_) => {
            world.units.put_off_sweep(due_at(world.units.count()));
            None
        }
    }
}

/// The state of a world with only some of its units, and with what is stored about those.
fn keeping<'a>(world: &'a World, kept: &[bool]) -> State<'a> {
    fn only<'c, C, T>(all: &C, keeps: impl FnMut(&T) -> bool) -> Cow<'c, C>
    where
        C: Clone + IntoIterator<Item = T> + FromIterator<T>,
    {
        Cow::Owned(all.clone().into_iter().filter(keeps).collect())
    }
    let (mut state, is_kept) = (State::of(world), |id: UnitId| kept[id.index()]);
    state.units =
        world.units.everyone().filter(|&id| is_kept(id)).map(|id| world[id].clone()).collect();
    state.entries = Cow::Owned(world.units.entries_keeping(kept));
    state.tables = only(&*state.tables, |(key, _)| key.unit().is_none_or(is_kept));
    state.streams = only(&*state.streams, |(id, _)| is_kept(*id));
    state.revealed = only(&*state.revealed, |((id, _), _)| is_kept(*id));
    state.witnesses = only(&*state.witnesses, |(id, _)| is_kept(*id));
    state
}

/// The units that have been found to be in use.
struct Marks<'a> {
    world: &'a World,
    kept: Vec<bool>,
    /// Those whose own references are still to be followed.
    open: Vec<UnitId>,
    /// The size of all that has been written out.
    bytes: usize,
}

impl<'a> Marks<'a> {
    fn of(world: &'a World, fixed: usize, orders: &Batch) -> Self {
        let nobody = vec![false; world.units.count()];
        let mut marks = Self { world, kept: nobody.clone(), open: Vec::new(), bytes: 0 };
        let is_root = |&id: &UnitId| {
            id.index() < fixed || world[id].is_in_match() || world[id].extras().name.is_some()
        };
        world.units.everyone().filter(is_root).for_each(|id| marks.keep(id));
        orders.each_unit(|id| marks.keep(id));
        marks.follow(&keeping(world, &nobody));
        let published = world.memory.published().values().map(|entry| &entry.value);
        published.chain(world.timers.payloads()).for_each(|value| marks.follow_names(value));

        let mut tables: BTreeMap<Option<UnitId>, Vec<&ScriptTable>> = BTreeMap::new();
        for (key, table) in world.memory.tables() {
            tables.entry(key.unit()).or_default().push(table);
        }
        tables.get(&None).into_iter().flatten().for_each(|table| marks.follow_names_in(table));
        while let Some(id) = marks.open.pop() {
            marks.follow(&world[id]);
            for table in tables.get(&Some(id)).into_iter().flatten() {
                marks.follow(table);
                marks.follow_names_in(table);
            }
        }
        marks
    }

    fn keep(&mut self, id: UnitId) {
        if !std::mem::replace(&mut self.kept[id.index()], true) {
            self.open.push(id);
        }
    }

    fn follow(&mut self, value: &impl Serialize) {
        let mut length = Length(0);
        mentions(|| snapshot::write(&mut length, value)).for_each(|id| self.keep(id));
        self.bytes += length.0;
    }

    /// A script that keeps a unit's name can ask for the unit again.
    fn follow_names(&mut self, value: &ScriptValue) {
        match value {
            ScriptValue::Text(name) if name.contains('#') => {
                self.world.unit_named(name).into_iter().for_each(|id| self.keep(id));
            }
            ScriptValue::Table(table) => self.follow_names_in(table),
            _ => {}
        }
    }

    fn follow_names_in(&mut self, table: &ScriptTable) {
        let keyed = table.fields.iter().flat_map(|(key, value)| [key, value]);
        table.list.iter().chain(keyed).for_each(|value| self.follow_names(value));
    }
}

/// Counts the bytes that are written to it.
struct Length(usize);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
