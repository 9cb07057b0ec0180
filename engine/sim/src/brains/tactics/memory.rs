//! What the `std` brains remember for each unit. It is part of a snapshot.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_rules::{Fixed, Position, Ticks};
use quarrel_space::Point;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ScriptTable, ScriptValue, StateKey, TeamId, UnitId, World, is_default};

/// One unit's memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The team whose knowledge it is.
    team: TeamId,
    /// The nearest enemy at its last look.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) quarry: Option<UnitId>,
    /// Where it last saw an enemy.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) last_seen: Option<Point>,
    /// Where it is searching, with no enemy to go after.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) goal: Option<Point>,
    /// On the plane, the place that it last fled to.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) refuge: Option<Point>,
    /// The tick of its next look.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) looks_on: Ticks,
    /// No terrain lay between it and where it is going.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) goes_straight: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) route: Option<Arc<Route>>,
    /// How many cells of the route lie behind it.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) walked: u32,
    /// Where it stood when it last ordered a step.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) left: Option<Point>,
    /// For how many tries in a row it has found no step.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) stuck: u16,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) wounds: Option<Arc<Wounds>>,
    /// Enemies that `check` hooks have not let it attack, the latest last.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) shunned: Box<[UnitId]>,
}

/// A way that a unit has planned.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Route {
    pub cells: Vec<Point>,
    /// The enemy that it leads to, if it leads to one in particular.
    pub quarry: Option<UnitId>,
    /// Where the unit was going when it planned it, and how far off that was.
    pub toward: Point,
    pub distance: Fixed,
}

/// How a fight from cover has gone.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wounds {
    pub hp: Fixed,
    pub enemy_hp: Option<Fixed>,
    /// The last tick on which either fell.
    pub hurt_on: Ticks,
}

impl Memory {
    /// A copy of what a unit remembers. It forgets all when it changes sides. `state` is the table of
    /// the script that asks.
    #[inline]
    pub fn of(world: &World, id: UnitId, state: Option<StateKey>) -> Self {
        match world.brains.memories.0.get(id.index()) {
            Some(Some(memory)) if memory.team == world[id].team => memory.clone(),
            _ => Self::first(world, id, state),
        }
    }

    /// Matches stored by simulation 1 have these memories in `ctx.state.std`, by unit.
    #[cold]
    fn first(world: &World, id: UnitId, state: Option<StateKey>) -> Self {
        fn table_at(table: &ScriptTable, key: ScriptValue) -> Option<&ScriptTable> {
            let place = table.fields.binary_search_by(|(other, _)| other.key_order(&key)).ok()?;
            if let ScriptValue::Table(found) = &table.fields[place].1 { Some(found) } else { None }
        }
        let state = state.and_then(|key| world.memory.table(key));
        let stored =
            state.and_then(|state| table_at(table_at(state, "std".into())?, ScriptValue::Unit(id)));
        let place = |name: &str| match stored?.named().find(|(key, _)| &***key == name)?.1 {
            ScriptValue::Position(x, y) => {
                world.space.point(Position([Fixed::from_f64(*x)?, Fixed::from_f64(*y)?])).ok()
            }
            _ => None,
        };
        Self {
            team: world[id].team,
            last_seen: place("last_seen"),
            goal: place("goal"),
            ..Self::default()
        }
    }

    pub(super) fn shun(&mut self, enemy: UnitId) {
        const MOST_SHUNNED: usize = 32;
        if !self.shunned.contains(&enemy) {
            let kept = &self.shunned[self.shunned.len().saturating_sub(MOST_SHUNNED - 1)..];
            (self.shunned, self.looks_on) = ([kept, &[enemy]].concat().into(), 0);
        }
    }

    /// Whether every place in it is one that content could write.
    fn is_writable(&self, world: &World) -> bool {
        let route = self.route.iter().flat_map(|route| route.cells.iter().chain([&route.toward]));
        self.last_seen.iter().chain(&self.goal).chain(route).all(|&at| world.space.is_writable(at))
    }
}

/// The memories of the living, by unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memories(Vec<Option<Memory>>);

impl Memories {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// Takes what a call has left to be remembered.
    #[inline]
    pub fn keep_all(&mut self, memories: &mut Vec<(UnitId, Memory)>) {
        if !memories.is_empty() {
            memories.drain(..).for_each(|(id, memory)| self.keep(id, memory));
        }
    }

    #[inline]
    fn keep(&mut self, id: UnitId, memory: Memory) {
        if self.0.len() <= id.index() {
            self.0.resize(id.index() + 1, None);
        }
        self.0[id.index()] = Some(memory);
    }

    #[inline]
    pub fn forget(&mut self, id: UnitId) {
        self.0.get_mut(id.index()).map(Option::take);
    }

    /// Makes a unit look and plan afresh. It keeps what it has seen.
    pub fn drop_plan(&mut self, id: UnitId) {
        if let Some(Some(memory)) = self.0.get_mut(id.index()) {
            let Memory { team, last_seen, goal, wounds, .. } = std::mem::take(memory);
            *memory = Memory { team, last_seen, goal, wounds, ..Memory::default() };
        }
    }

    /// Whether a snapshot could rightly have held them.
    pub fn fit(&self, world: &World) -> bool {
        self.0.iter().flatten().all(|memory| memory.is_writable(world))
    }
}

impl Serialize for Memories {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let kept = self
            .0
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((UnitId::new(index), it.as_ref()?)));
        serializer.collect_map(Vec::from_iter(kept))
    }
}

impl<'de> Deserialize<'de> for Memories {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut memories = Self::default();
        for (id, memory) in BTreeMap::deserialize(deserializer)? {
            memories.keep(id, memory);
        }
        Ok(memories)
    }
}
