//! A match: its rules, and a store for each mechanic.

pub(crate) mod forget;
mod migrate;
mod rescale;
mod setup;
mod snapshot;
mod state;
#[cfg(test)]
mod tests;

use quarrel_rules::Kind;
use std::cell::Cell;
use std::ops::Index;
use std::sync::Arc;

use quarrel_rules::{Limits, Name, Rules, Scenario, Ticks};

pub(crate) use self::migrate::Survivors;
pub use self::migrate::{Renames, migrate, successor};
pub(crate) use self::rescale::{Fitter, Roundings, number_of};
pub use self::snapshot::{RestoreError, SNAPSHOT_VERSION};
use crate::ability::Channels;
use crate::brains::Brains;
use crate::delivery::{Areas, HomingShots, Projectiles};
use crate::effects::{SimultaneousSteps, Timers};
use crate::orders::Orders;
use crate::perception::Perception;
use crate::scripts::ScriptMemory;
use crate::space::Space;
use crate::teams::Teams;
use crate::tick::chance::Chance;
use crate::tick::{Progress, Serials};
use crate::units::{StatusSchedule, Units};
use crate::{Provenance, Subscription, Unit, UnitId};

/// A match. Each store keeps its own data in step, so other code can only go through its methods.
#[derive(Clone)]
pub struct World {
    pub rules: Arc<Rules>,
    pub scenario: Arc<Scenario>,
    pub limits: Limits,
    pub progress: Progress,
    pub(crate) chance: Chance,
    pub(crate) serials: Serials,
    pub space: Space,
    pub terrain: crate::terrain::TerrainChanges,
    pub units: Units,
    pub teams: Teams,
    pub turns: crate::turns::Turns,
    pub(crate) perception: Perception,
    pub(crate) orders: Orders,
    pub(crate) brains: Brains,
    pub(crate) channels: Channels,
    pub(crate) auras: crate::units::auras::Auras,
    pub(crate) statuses: StatusSchedule,
    pub(crate) travel: crate::travel::Travel,
    pub(crate) steps: SimultaneousSteps,
    pub projectiles: Projectiles,
    pub homing: HomingShots,
    pub areas: Areas,
    pub timers: Timers,
    pub memory: ScriptMemory,
    pub(crate) roundings: Roundings,
    /// How many units the searches for automatic targets have weighed, since that was last charged.
    pub(crate) weighed: Cell<u64>,
    /// The kinds of event that systems listen to.
    pub(crate) hooked: Subscription,
    /// Where content was written. While it is set, hits and refusals are explained.
    pub(crate) provenance: Option<Arc<dyn Provenance>>,
    /// Once time has run out: the world before the `result` hooks changed it, if they did. A match
    /// that is given more ticks goes on from that.
    pub(crate) before_result: Option<Box<World>>,
    /// Whether work that cannot change the result may be skipped.
    pub(crate) takes_shortcuts: bool,
}

impl World {
    /// The tick being played, or between ticks the last one played.
    #[inline(always)]
    pub fn tick(&self) -> Ticks {
        self.progress.tick()
    }

    /// Moves the last tick. A match that only ran out of ticks goes on, if it now has more.
    pub fn set_length(&mut self, length: Ticks) {
        let goes_on = self.progress.result().is_none_or(|it| it.timed_out && length > self.tick());
        if !goes_on {
            return;
        } else if let Some(before) = self.before_result.take() {
            *self = *before;
        }
        self.progress.reopen(length);
    }

    /// Whether there can be anything on the map that a team does not see.
    #[inline(always)]
    pub fn has_fog(&self) -> bool {
        self.rules.landscape.has_fog
    }

    /// A unit's given name, or `type#number`.
    pub fn name_of(&self, id: UnitId) -> Name {
        let kind =
            || self[id].extras().first_type.as_ref().unwrap_or(self.rules.name(self[id].kind));
        let generated = || format!("{}#{}", kind(), self.units.number(id)).into();
        self[id].extras().name.clone().unwrap_or_else(generated)
    }

    /// The unit, living or dead, that [`World::name_of`] calls this.
    pub fn unit_named(&self, name: &str) -> Option<UnitId> {
        self.units.given_name(name).or_else(|| {
            let id = self.units.numbered(name.rsplit_once('#')?.1.parse().ok()?)?;
            (*self.name_of(id) == *name).then_some(id)
        })
    }

    /// Whether this could be the name of a dead unit that has been forgotten.
    pub fn has_forgotten(&self, name: &str) -> bool {
        name.rsplit_once('#').is_some_and(|(kind, number)| {
            self.rules.names.resolve_index(Kind::Unit, kind, None).is_ok()
                && number.parse().is_ok_and(|it| self.units.may_have_had(it, self.has_fog()))
        })
    }

    /// Whether work may be left out where that changes nothing.
    #[inline]
    pub fn takes_shortcuts(&self) -> bool {
        self.takes_shortcuts
    }

    /// From now on, does everything the long way. A match must play just the same, and a sync test
    /// checks that it does.
    pub fn forgo_shortcuts(&mut self) {
        self.takes_shortcuts = false;
        crate::space::nearby::drop_index(&mut self.space);
    }

    /// From now on, gives `damage` and `refused` events their steps, or stops doing so.
    pub fn explain(&mut self, provenance: Option<Arc<dyn Provenance>>) {
        self.provenance = provenance;
    }
}

impl Index<UnitId> for World {
    type Output = Unit;

    #[inline(always)]
    fn index(&self, id: UnitId) -> &Unit {
        &self.units[id]
    }
}
