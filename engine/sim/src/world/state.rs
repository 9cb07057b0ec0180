//! Everything that a snapshot holds, apart from the units' own data.
//!
//! This is a stored format. A new field needs a default, and is left out while it has it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{Audience, Brain, Effect, Id, Name, Named, Tick};
use serde::{Deserialize, Serialize};

use super::{Area, Projectile, Rescaled, Unit, UnitId};
use crate::{Callee, Cause, Order, Owner, Plain, PlainTable, Rng, Scope, StateKey, is_default};

/// The whole of a match in progress.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub tick: Tick,
    /// The last tick that may be played.
    pub length: Tick,
    /// The last tick whose charging has happened.
    pub charged: Tick,
    /// The last tick on which projectiles have flown.
    pub flown: Tick,
    pub rng: Rng,
    /// What the streams of programs start from. 0 if the match began with no program loaded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stream_seed: u64,
    /// The generator of each unit whose program has updated.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub streams: BTreeMap<UnitId, Rng>,
    /// The last serial number given to a use, status, projectile, area or timer.
    pub serial: u64,
    /// It began with more than one team.
    pub contested: bool,
    pub teams: Vec<Team>,
    /// A unit keeps its place after it dies, so a handle never comes to mean another.
    pub units: Vec<Unit>,
    /// Units with no hp that have not left yet, and what struck them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dying: Vec<(UnitId, Cause)>,
    /// Orders that scripts have given for the next tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub orders: Vec<Order>,
    /// Boxed, since every tick closes up the list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projectiles: Vec<Box<Projectile>>,
    /// Homing shots, by the tick that they land on and their serial number.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub homing: BTreeMap<(Tick, u64), Homing>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub areas: Vec<Area>,
    /// By the tick that they are due on and their serial number.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub timers: BTreeMap<(Tick, u64), Timer>,
    /// What scripts remember. Empty tables are left out.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: BTreeMap<StateKey, Arc<PlainTable>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub published: BTreeMap<Name, Published>,
    /// The last tick on which a team sees a unit wherever it is.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub revealed: BTreeMap<(UnitId, TeamId), Tick>,
    /// What the last reloads rounded, by a description of the pool or timer.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rescaled: BTreeMap<Name, Rescaled>,
    /// The seats whose brains have stood down.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub held: BTreeSet<super::Seat>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: Option<MatchResult>,
}

pub type TeamId = Id<Team>;

/// The team of units that have none.
pub const NO_TEAM: TeamId = Id::new(0);

/// A side.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Team {
    pub name: Name,
    /// The brains that think for the whole team.
    pub brains: Vec<Id<Brain>>,
    pub had_vital: bool,
    /// Its own living units, whoever has converted them; and the vital ones among those.
    #[serde(skip)]
    pub alive: u32,
    #[serde(skip)]
    pub vital: u32,
}

impl Named for Team {
    const MARKER: &'static str = "$team";
}

impl Team {
    /// Whether it can still win.
    pub fn is_in(&self) -> bool {
        if self.had_vital { self.vital > 0 } else { self.alive > 0 }
    }
}

/// A shot that follows its target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Homing {
    pub scope: Scope,
    pub launched: Tick,
}

/// Something to do on a later tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timer {
    pub scope: Scope,
    pub task: Task,
}

/// What a timer does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Effect(Id<Effect>),
    Script {
        function: Callee,
        payload: Plain,
        state: Option<StateKey>,
        source: Option<UnitId>,
        #[serde(default)]
        owner: Option<Owner>,
    },
}

impl Task {
    /// The name of the function that it calls, if a script set it.
    pub(crate) fn function(&self) -> Option<&Name> {
        match self {
            Self::Script { function: Callee::Named(name), .. } => Some(name),
            _ => None,
        }
    }
}

/// A value that a script shows to brains and clients.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Published {
    pub value: Plain,
    pub audience: Audience,
    /// The unit that its audience is counted from. Without one, everyone has it.
    pub about: Option<UnitId>,
}

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchResult {
    pub winner: Option<TeamId>,
    /// Only its length ended it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timed_out: bool,
}
