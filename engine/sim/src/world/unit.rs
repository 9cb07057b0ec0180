//! A unit's own data. What every tick touches is inline, and the rest is boxed on first use.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use quarrel_rules::{
    Ability, Brain, Fixed, HP, Id, Item, Name, Named, Phase, Stat, Status, Tick, UnitType,
};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Clock, ClockKey, Profile, TeamId};
use crate::{Cause, Order, Scope, is_default};

pub type UnitId = Id<Unit>;

/// A unit, living or dead. It fills one cache line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Unit {
    pub kind: Id<UnitType>,
    /// The team that it fights for now.
    pub team: TeamId,
    pub alive: bool,
    pub at: Point,
    pub hp: Fixed,
    /// The last tick that it moved on, and where it stood when that tick began.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved_on: Tick,
    #[serde(default, skip_serializing_if = "is_default")]
    pub came_from: Point,
    #[serde(default, skip_serializing_if = "is_default")]
    pub brain: Option<Id<Brain>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) detail: Option<Box<Detail>>,
    /// What its type, items, style and statuses add up to.
    #[serde(skip, default = "Profile::placeholder")]
    pub profile: Arc<Profile>,
}

const _: () = assert!(size_of::<Unit>() == 64);

impl Named for Unit {
    const MARKER: &'static str = "$live unit";
}

/// The parts of a unit that many never need.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[repr(C)]
pub struct Detail {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<UnitId>,
    /// Its own team, while a status has converted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home_team: Option<TeamId>,
    /// What the scenario and play have done to its base stats.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub changes: BTreeMap<Id<Stat>, Change>,
    /// The current values of its pools, apart from hp.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pools: BTreeMap<Id<Stat>, Fixed>,
    /// What it carries, equipped or not.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub items: BTreeMap<Id<Item>, u32>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub equipped: BTreeMap<Name, Id<Item>>,
    /// The name under which its style is offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statuses: Vec<Borne>,
    /// This and the next two are read on every tick, so they lie together and mostly inline.
    #[serde(skip_serializing_if = "SmallVec::is_empty")]
    pub(crate) clocks: SmallVec<[(ClockKey, Clock); 2]>,
    #[serde(skip_serializing_if = "SmallVec::is_empty")]
    pub standing: SmallVec<[Order; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub windup: Option<Box<Windup>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Box<super::Channelling>>,
    /// Every unit on the plane has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motion: Option<super::Motion>,
}

/// A change to a base stat: `set`, or else the type's own, plus `add`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Change {
    pub set: Option<Fixed>,
    pub add: Fixed,
}

/// The ability that routes with `selected` lead to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selection {
    pub ability: Id<Ability>,
    pub needs_slots: Vec<Name>,
}

/// A status on a unit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Borne {
    pub serial: u64,
    pub status: Id<Status>,
    /// Who gave it.
    pub cause: Cause,
    /// False until its first tick.
    pub active: bool,
    /// The first and last ticks that it covers.
    pub from: Tick,
    pub until: Option<Tick>,
    /// The next tick of its interval.
    pub pulse: Option<Tick>,
    /// The area that it lasts inside, or the channel that it lasts along with.
    pub area: Option<u64>,
}

/// A use that has been paid for, and has deliveries to come.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Windup {
    pub scope: Scope,
    pub phase: Id<Phase>,
    pub due: Tick,
    /// How many deliveries are left, and the ticks between them.
    pub shots: u32,
    pub interval: Tick,
}

static NO_DETAIL: LazyLock<Detail> = LazyLock::new(Detail::default);

impl Unit {
    #[inline]
    pub fn detail(&self) -> &Detail {
        self.detail.as_deref().unwrap_or_else(|| &NO_DETAIL)
    }

    #[inline]
    pub(crate) fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    /// A stat after modifiers. For a pool, its current value.
    #[inline]
    pub fn stat(&self, stat: Id<Stat>) -> Fixed {
        if stat == HP {
            return self.hp;
        } else if self.profile.no_pools.unbounded_shr(stat.index() as u32) & 1 == 1 {
            return self.max(stat);
        }
        let pool = self.detail.as_ref().and_then(|detail| detail.pools.get(&stat));
        pool.copied().unwrap_or_else(|| self.max(stat))
    }

    /// A stat after modifiers. For a pool, its maximum.
    #[inline]
    pub fn max(&self, stat: Id<Stat>) -> Fixed {
        self.profile.stats[stat.index()]
    }

    /// Stores a pool's value, kept between 0 and its maximum, and returns the change.
    #[inline]
    pub(crate) fn set_pool(&mut self, stat: Id<Stat>, value: Fixed) -> Fixed {
        let most = self.max(stat);
        let value = value.min(most).max(Fixed::ZERO);
        let stored = if stat == HP {
            &mut self.hp
        } else {
            self.detail_mut().pools.entry(stat).or_insert(most)
        };
        value - std::mem::replace(stored, value)
    }

    pub(crate) fn borne(&self, serial: u64) -> Option<&Borne> {
        self.detail().statuses.iter().find(|borne| borne.serial == serial)
    }

    pub(crate) fn borne_mut(&mut self, serial: u64) -> Option<&mut Borne> {
        self.detail.as_mut()?.statuses.iter_mut().find(|borne| borne.serial == serial)
    }

    /// How many of an item it carries, equipped or not.
    pub fn count(&self, item: Id<Item>) -> u32 {
        self.detail().items.get(&item).copied().unwrap_or(0)
    }

    /// The team that it counts for, whoever has converted it.
    pub fn home_team(&self) -> TeamId {
        self.detail().home_team.unwrap_or(self.team)
    }
}
