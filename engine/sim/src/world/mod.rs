//! The match's data, and the questions that can be asked of it.

mod ahead;
mod area;
mod board;
mod cadence;
mod channel;
mod check;
mod course;
mod field;
mod flight;
mod gear;
mod migrate;
mod nearby;
mod numbers;
mod paths;
mod perception;
mod plane;
mod profile;
mod rays;
mod reach;
mod seat;
mod setup;
mod snapshot;
mod state;
mod targeting;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use quarrel_rules::{Ability, Id, Limits, Name, Rules, Scenario, Tick};
use quarrel_space::Grid;

pub(crate) use self::ahead::{AHEAD, fetch_unit};
pub use self::area::*;
use self::board::Board;
pub(crate) use self::cadence::*;
pub use self::channel::Channelling;
pub(crate) use self::check::Attempt;
pub use self::course::Course;
use self::field::Field;
pub use self::flight::*;
pub use self::migrate::{Renames, Rescaled, successor};
pub use self::nearby::Sides;
pub use self::plane::*;
pub use self::profile::*;
pub use self::rays::Echo;
pub use self::seat::Seat;
pub use self::snapshot::*;
pub use self::state::*;
pub use self::unit::*;
use crate::{Cause, PlainTable, StateKey, Subscription};

/// A match: its rules, its stored [`State`], and indexes that follow from those two.
#[derive(Clone)]
pub struct World {
    pub(crate) rules: Arc<Rules>,
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) limits: Limits,
    pub(crate) grid: Arc<Grid>,
    pub(crate) state: State,
    pub(crate) board: Board,
    /// On the plane, this takes the place of the grid and the board, which are then empty.
    pub(crate) field: Option<Field>,
    /// The units that are keeping up a channel, and who has claimed each unit.
    pub(crate) channellers: BTreeSet<UnitId>,
    pub(crate) claims: BTreeMap<UnitId, UnitId>,
    /// In the order that they entered. Those that died on this tick may still be listed.
    pub(crate) living: Vec<UnitId>,
    /// Those that are still listed.
    pub(crate) departed: Vec<UnitId>,
    pub(crate) by_name: BTreeMap<Name, UnitId>,
    /// The profile that unchanged units of each type share.
    pub(crate) type_profiles: Vec<Option<Arc<Profile>>>,
    /// When each unit's statuses next need looking at. Stale entries are harmless.
    pub(crate) wakes: BTreeSet<(Wake, Tick, UnitId)>,
    /// Indices of the scenario's orders, by tick.
    pub(crate) script: Arc<BTreeMap<Tick, Vec<usize>>>,
    /// The kinds of event that systems listen to.
    pub(crate) hooked: Subscription,
    pub(crate) scratch: crate::play::Scratch,
}

/// Why a unit's statuses need looking at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wake {
    Start,
    Interval,
    End,
}

impl World {
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Everything that a snapshot holds.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The tick being played, or between ticks the last one played.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.state.tick
    }

    /// Moves the last tick. A match that only ran out of ticks goes on, if it now has more.
    pub fn set_length(&mut self, length: Tick) {
        let state = &mut self.state;
        if state.result.is_none_or(|result| result.timed_out && length > state.tick) {
            (state.length, state.result) = (length, None);
        }
    }

    /// The turn that the tick belongs to. The first is 1.
    pub fn turn(&self) -> u32 {
        self.tick().saturating_sub(1) / self.rules.game.ticks_per_turn.max(1) + 1
    }

    #[inline]
    pub(crate) fn starts_turn(&self) -> bool {
        self.tick().saturating_sub(1).is_multiple_of(self.rules.game.ticks_per_turn)
    }

    /// Every unit that has been in the match, in the order that they entered.
    pub fn everyone(&self) -> impl Iterator<Item = UnitId> + use<> {
        (0..self.state.units.len()).map(Id::new)
    }

    /// The living units, in the order that they entered.
    pub fn living(&self) -> impl Iterator<Item = UnitId> + '_ {
        self.living.iter().copied().filter(|&id| self[id].alive)
    }

    /// How many units are alive.
    pub fn population(&self) -> usize {
        self.state.teams.iter().map(|team| team.alive as usize).sum()
    }

    /// A unit's given name, or `type#number`.
    pub fn name_of(&self, id: UnitId) -> Name {
        let generated = || format!("{}#{}", self.rules.name(self[id].kind), id.index() + 1).into();
        self[id].detail().name.clone().unwrap_or_else(generated)
    }

    pub fn unit_named(&self, name: &str) -> Option<UnitId> {
        self.by_name.get(name).copied().or_else(|| {
            let index = name.rsplit_once('#')?.1.parse::<usize>().ok()?.checked_sub(1)?;
            let id = (index < self.state.units.len()).then(|| Id::new(index))?;
            (*self.name_of(id) == *name).then_some(id)
        })
    }

    /// `None` for [`NO_TEAM`].
    pub fn team_name(&self, team: TeamId) -> Option<&Name> {
        (team != NO_TEAM).then(|| &self.state.teams[team.index()].name)
    }

    pub fn team_named(&self, name: &str) -> Option<TeamId> {
        self.teams().find(|team| *self.state.teams[team.index()].name == *name)
    }

    /// Every team, without [`NO_TEAM`].
    pub fn teams(&self) -> impl Iterator<Item = TeamId> + use<> {
        (1..self.state.teams.len()).map(Id::new)
    }

    /// The unit at the top of the line that spawned this one, or else itself.
    pub fn owner_of(&self, id: UnitId) -> UnitId {
        self[id].detail().owner.unwrap_or(id)
    }

    /// What events call an ability.
    pub fn ability_name(&self, ability: Id<Ability>) -> &Name {
        self.rules.name(self.rules[ability].report_as.unwrap_or(ability))
    }

    pub(crate) fn cause_name(&self, cause: &Cause) -> Option<&Name> {
        cause.ability.map(|ability| self.ability_name(ability))
    }

    /// A `state` table, if it holds anything.
    #[inline]
    pub fn script_state(&self, key: StateKey) -> Option<&Arc<PlainTable>> {
        self.state.tables.get(&key)
    }

    #[inline]
    pub(crate) fn next_serial(&mut self) -> u64 {
        self.state.serial = self.state.serial.wrapping_add(1);
        self.state.serial
    }
}

impl Index<UnitId> for World {
    type Output = Unit;

    #[inline]
    fn index(&self, id: UnitId) -> &Unit {
        &self.state.units[id.index()]
    }
}

impl IndexMut<UnitId> for World {
    #[inline]
    fn index_mut(&mut self, id: UnitId) -> &mut Unit {
        &mut self.state.units[id.index()]
    }
}
