//! Everything that a snapshot holds, gathered from the stores.
//!
//! This is a stored format. A new field needs a default, and is left out while it has it.

use crate::units::Entries;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{Name, Ticks};
use serde::{Deserialize, Serialize};

use super::{RestoreError, Roundings, World};
use crate::brains::tactics::Memories;
use crate::delivery::{Areas, HomingShots, Projectile, Projectiles};
use crate::effects::Timers;
use crate::perception::{Numberings, Perception, Revealed, Witnesses};
use crate::scripts::{Published, ScriptMemory};
use crate::teams::{Seat, Team, Teams};
use crate::tick::chance::Chance;
use crate::tick::{MatchResult, Progress, Serials};
use crate::{Cause, Order, Rng, ScriptTable, StateKey, Unit, UnitId, is_default, units};

/// It borrows from a world to be written, and owns what is read.
#[derive(Serialize, Deserialize)]
pub(super) struct State<'a> {
    tick: Ticks,
    length: Ticks,
    charged: Ticks,
    flown: Ticks,
    rng: Rng,
    #[serde(default, skip_serializing_if = "is_default")]
    interludes: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    stream_seed: u64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub streams: Cow<'a, BTreeMap<UnitId, Rng>>,
    serial: Serials,
    contested: bool,
    pub teams: Cow<'a, [Team]>,
    #[serde(default, skip_serializing_if = "is_default")]
    turns: Cow<'a, crate::turns::Turns>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    terrain: Cow<'a, crate::terrain::Ledger>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    landmarks: Cow<'a, crate::travel::Remembered>,
    pub units: Cow<'a, [Unit]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub entries: Cow<'a, Entries>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    dying: Cow<'a, [(UnitId, Cause)]>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    orders: Cow<'a, [Order]>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    projectiles: Cow<'a, [Box<Projectile>]>,
    #[serde(default, skip_serializing_if = "HomingShots::is_empty")]
    homing: Cow<'a, HomingShots>,
    #[serde(default, skip_serializing_if = "Areas::is_empty")]
    areas: Cow<'a, Areas>,
    #[serde(default, skip_serializing_if = "is_default")]
    auras: Cow<'a, units::auras::Auras>,
    #[serde(default, skip_serializing_if = "Timers::is_empty")]
    timers: Cow<'a, Timers>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: Cow<'a, BTreeMap<StateKey, Arc<ScriptTable>>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    published: Cow<'a, BTreeMap<Name, Published>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub revealed: Cow<'a, Revealed>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub witnesses: Cow<'a, Witnesses>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    numberings: Cow<'a, Numberings>,
    #[serde(default, skip_serializing_if = "Memories::is_empty")]
    tactics: Cow<'a, Memories>,
    #[serde(default, skip_serializing_if = "Roundings::is_empty")]
    rescaled: Cow<'a, Roundings>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    held: Cow<'a, BTreeSet<Seat>>,
    #[serde(default, skip_serializing_if = "is_default")]
    result: Option<MatchResult>,
}

impl<'a> State<'a> {
    pub fn of(world: &'a World) -> Self {
        let (rng, interludes) = world.chance.stored();
        let (revealed, witnesses, numberings) = world.perception.stored();
        Self {
            tick: world.tick(),
            length: world.progress.length(),
            charged: world.progress.charged(),
            flown: world.projectiles.flown(),
            rng,
            interludes,
            stream_seed: world.memory.stream_seed(),
            streams: Cow::Borrowed(world.memory.streams()),
            serial: world.serials,
            contested: world.teams.is_contested(),
            teams: world.teams.stored().into(),
            turns: Cow::Borrowed(&world.turns),
            terrain: Cow::Borrowed(world.terrain.ledger()),
            landmarks: Cow::Borrowed(world.travel.landmarks.remembered()),
            units: world.units.stored().into(),
            entries: Cow::Borrowed(world.units.entries()),
            dying: world.units.dying().into(),
            orders: world.orders.waiting().into(),
            projectiles: world.projectiles.stored().into(),
            homing: Cow::Borrowed(&world.homing),
            areas: Cow::Borrowed(&world.areas),
            auras: Cow::Borrowed(&world.auras),
            timers: Cow::Borrowed(&world.timers),
            tables: Cow::Borrowed(world.memory.tables()),
            published: Cow::Borrowed(world.memory.published()),
            revealed: Cow::Borrowed(revealed),
            witnesses: Cow::Borrowed(witnesses),
            numberings: Cow::Borrowed(numberings),
            tactics: Cow::Borrowed(&world.brains.memories),
            rescaled: Cow::Borrowed(&world.roundings),
            held: Cow::Borrowed(world.teams.held()),
            result: world.progress.result(),
        }
    }

    /// Fills an empty world, and rebuilds its indexes.
    pub fn fill(self, world: &mut World) -> Result<(), RestoreError> {
        world.progress = Progress::restore(self.tick, self.length, self.charged, self.result);
        (world.chance, world.serials) =
            (Chance::new(self.rng, self.tick, self.interludes), self.serial);
        world.teams =
            Teams::restore(self.teams.into_owned(), self.contested, self.held.into_owned());
        world.turns = self.turns.into_owned();
        crate::terrain::restore(world, &self.terrain)?;
        world.travel.landmarks.restore(self.landmarks.into_owned());
        world.orders.restore(self.orders.into_owned());
        world.projectiles = Projectiles::restore(self.projectiles.into_owned(), self.flown);
        world.homing = self.homing.into_owned();
        world.areas = self.areas.into_owned();
        world.auras = self.auras.into_owned();
        world.timers = self.timers.into_owned();
        world.memory = ScriptMemory::restore(
            self.tables.into_owned(),
            self.published.into_owned(),
            self.streams.into_owned(),
            self.stream_seed,
        );
        world.perception = Perception::restore(
            self.revealed.into_owned(),
            self.witnesses.into_owned(),
            self.numberings.into_owned(),
        );
        if !self.tactics.fit(world) {
            return Err(RestoreError(
                "a brain remembers a place that lies beyond every map".into(),
            ));
        }
        world.brains.memories = self.tactics.into_owned();
        world.roundings = self.rescaled.into_owned();
        units::life::restore(
            world,
            self.units.into_owned(),
            self.dying.into_owned(),
            self.entries.into_owned(),
        )
    }
}
