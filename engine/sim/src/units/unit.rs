//! A unit's own data. What every tick touches is inline, and the rest is boxed on first use.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use quarrel_rules::{
    Ability, Brain, Fixed, HP, Id, Item, Name, Named, Rules, Stat, Term, Ticks, UnitType,
};
use quarrel_space::{Point, prefetch};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::characters::Arrival;
use super::{DerivedStats, Grantor, Motion, Statuses, base_stat};
use crate::ability::{Channelling, Clocks, LastUse, Windup};
use crate::{Order, TeamId, is_default};

pub type UnitId = Id<Unit>;

/// A unit, living or dead. It fills one cache line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Unit {
    pub kind: Id<UnitType>,
    /// The team that it fights for now.
    pub team: TeamId,
    /// It is on the map. A passenger is not, though it [is in the match](Unit::is_in_match).
    pub alive: bool,
    pub at: Point,
    pub hp: Fixed,
    /// The last tick that it moved on, and where it stood when that tick began.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved_on: Ticks,
    #[serde(default, skip_serializing_if = "is_default")]
    pub came_from: Point,
    #[serde(default, skip_serializing_if = "is_default")]
    pub brain: Option<Id<Brain>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) last_use: LastUse,
    #[serde(rename = "detail", default, skip_serializing_if = "Option::is_none")]
    pub(super) extras: Option<Box<UnitExtras>>,
    /// What its type, items, style and statuses add up to.
    #[serde(skip, default = "DerivedStats::placeholder")]
    pub derived: Arc<DerivedStats>,
}

const _: () = assert!(size_of::<Unit>() == 64);

impl Named for Unit {
    const MARKER: &'static str = "$live unit";
}

/// The parts of a unit that many never need.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[repr(C)]
pub struct UnitExtras {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    /// The number in its name, if that was drawn so as not to count the units before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) number: Option<std::num::NonZeroU64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<UnitId>,
    /// Its own team, while a status has converted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home_team: Option<TeamId>,
    /// What the scenario and play have done to its base stats.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub changes: BTreeMap<Id<Stat>, StatChange>,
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
    #[serde(skip_serializing_if = "Statuses::is_empty")]
    pub statuses: Statuses,
    /// This and the next two are read on every tick, so they lie together and mostly inline.
    #[serde(skip_serializing_if = "Clocks::is_empty")]
    pub(crate) clocks: Clocks,
    #[serde(skip_serializing_if = "SmallVec::is_empty")]
    pub standing: SmallVec<[Order; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub windup: Option<Box<Windup>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Box<Channelling>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) agenda: Option<Box<crate::orders::ongoing::agenda::Agenda>>,
    /// Every unit on the plane has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motion: Option<Motion>,
    /// The terrain under it, if that grants anything. It follows from where the unit is.
    #[serde(skip)]
    pub(super) ground: Option<Id<quarrel_rules::Terrain>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) found: Option<Box<crate::perception::Found>>,
    /// The unit whose passenger it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carrier: Option<UnitId>,
    /// The type in its name, if it has been transformed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_type: Option<Name>,
    /// It plays a character that the host saves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<Arrival>,
}

impl UnitExtras {
    /// Starts to fetch its clocks, standing orders and wind-up from memory.
    #[inline(always)]
    pub(super) fn fetch_orders(&self) {
        const LINE_BYTES: usize = 64;
        let first = (&raw const self.clocks).cast::<u8>();
        for line in 0..(size_of_val(&self.clocks) + size_of_val(&self.standing)) / LINE_BYTES {
            prefetch(first.wrapping_add(line * LINE_BYTES));
        }
        prefetch(&raw const self.windup);
    }

    /// The ability that it is winding up.
    #[inline]
    pub fn winding_up(&self) -> Option<Id<Ability>> {
        self.windup.as_ref()?.context.cause.ability
    }
}

/// A change to a base stat: `set`, or else the type's own, plus `add`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StatChange {
    pub set: Option<Fixed>,
    pub add: Fixed,
}

impl StatChange {
    pub(super) fn to(value: Fixed) -> Self {
        Self { set: Some(value), add: Fixed::ZERO }
    }
}

/// The ability that routes with `selected` lead to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selection {
    pub ability: Id<Ability>,
    pub needs_slots: Vec<Name>,
}

static NO_EXTRAS: LazyLock<UnitExtras> = LazyLock::new(UnitExtras::default);

impl Unit {
    #[inline]
    pub fn extras(&self) -> &UnitExtras {
        self.extras.as_deref().unwrap_or_else(|| &NO_EXTRAS)
    }

    /// Like [`Unit::extras`], for code that has nothing to do without any.
    #[inline(always)]
    pub(crate) fn own_extras(&self) -> Option<&UnitExtras> {
        self.extras.as_deref()
    }

    #[inline]
    pub(super) fn extras_mut(&mut self) -> &mut UnitExtras {
        self.extras.get_or_insert_default()
    }

    /// A stat after modifiers. For a pool, its current value.
    #[inline]
    pub fn stat(&self, stat: Id<Stat>) -> Fixed {
        if stat == HP {
            return self.hp;
        } else if self.derived.is_surely_no_pool(stat) {
            return self.max(stat);
        }
        let pool = self.extras.as_ref().and_then(|extras| extras.pools.get(&stat));
        pool.copied().unwrap_or_else(|| self.max(stat))
    }

    /// A stat after modifiers. For a pool, its maximum.
    #[inline]
    pub fn max(&self, stat: Id<Stat>) -> Fixed {
        self.derived.stat(stat)
    }

    /// A stat before modifiers.
    pub fn base(&self, rules: &Rules, stat: Id<Stat>) -> Fixed {
        base_stat(rules, self.kind, self.extras(), stat)
    }

    /// Each modifier of a stat, with what gives it.
    pub fn modifiers(&self, rules: &Rules, stat: Id<Stat>) -> Vec<(Grantor, Term)> {
        let term = |grantor: Grantor| {
            let modifier = grantor.grants(rules).modifiers.get(&stat)?;
            Some((grantor, modifier.term(|stat| self.base(rules, stat))))
        };
        self.derived.grantors().filter_map(term).collect()
    }

    /// Stores a pool's value, kept between 0 and its maximum, and returns the change.
    #[inline]
    pub(super) fn set_pool(&mut self, stat: Id<Stat>, value: Fixed) -> Fixed {
        let most = self.max(stat);
        let value = value.min(most).max(Fixed::ZERO);
        let stored = match stat {
            _ if stat == HP => &mut self.hp,
            _ => self.extras_mut().pools.entry(stat).or_insert(most),
        };
        value - std::mem::replace(stored, value)
    }

    #[inline(always)]
    pub(super) fn note_move(&mut self, to: Point, tick: Ticks) {
        (self.came_from, self.moved_on, self.at) = (self.at_start_of(tick), tick, to);
    }

    /// Where it stood when the present tick began.
    #[inline(always)]
    pub(crate) fn at_start_of(&self, tick: Ticks) -> Point {
        if self.moved_on == tick { self.came_from } else { self.at }
    }

    /// Whether it does anything without a new order.
    #[inline]
    pub(super) fn is_busy(&self) -> bool {
        let has_orders = |it: &UnitExtras| {
            it.windup.is_some()
                || !it.standing.is_empty()
                || it.agenda.as_ref().is_some_and(|it| it.has_work())
        };
        self.alive
            && (!self.derived.automatic().is_empty() || self.own_extras().is_some_and(has_orders))
    }

    #[inline]
    pub fn is_carried(&self) -> bool {
        self.own_extras().is_some_and(|extras| extras.carrier.is_some())
    }

    /// Whether it has neither died nor been removed.
    #[inline]
    pub fn is_in_match(&self) -> bool {
        self.alive || self.is_carried()
    }

    /// Changes its type, and keeps its name.
    pub(super) fn set_kind(&mut self, rules: &Rules, kind: Id<UnitType>) {
        let before = std::mem::replace(&mut self.kind, kind);
        if before != kind && self.extras().name.is_none() {
            self.extras_mut().first_type.get_or_insert_with(|| rules.name(before).clone());
        }
    }

    /// How many of an item it carries, equipped or not.
    pub fn count(&self, item: Id<Item>) -> u32 {
        self.extras().items.get(&item).copied().unwrap_or(0)
    }

    /// The team that it counts for, whoever has converted it.
    pub fn home_team(&self) -> TeamId {
        self.extras().home_team.unwrap_or(self.team)
    }
}
