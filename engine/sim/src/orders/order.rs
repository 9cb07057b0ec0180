//! One order.

use std::sync::Arc;

use quarrel_rules::{Ability, Arg, Id, Name};
use quarrel_space::{Dir, Point};
use serde::{Deserialize, Serialize};

use crate::{UnitId, is_default};

/// The arguments of an order. Most have none.
pub type Args = Option<Arc<Vec<(Name, Arg)>>>;

/// Tells a unit to use an ability. Its coordinates lie within `MAX_COORD`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub unit: UnitId,
    pub ability: Id<Ability>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Target,
    /// Each cell still to enter. An order with a path stands until it is walked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: std::collections::VecDeque<Point>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Args,
    /// It stands until it is replaced.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat: bool,
    /// It waits in its unit's queue, or has come from there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub queue: bool,
    /// Its number in that queue, from 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub number: u32,
    /// It is for a group: `unit`, and these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub others: Option<Arc<Vec<UnitId>>>,
    /// The place that its unit's whole group was aimed at.
    #[serde(default, skip_serializing_if = "is_default")]
    pub party: Option<Point>,
    /// How it has gone so far, if it stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pursuit: Option<Box<Pursuit>>,
}

/// What a standing order remembers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pursuit {
    /// In fog, where its team last saw the unit that it is aimed at.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) last_seen: Option<Point>,
    /// Where its unit stood when it last ordered a step toward its target.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) left: Option<Point>,
    /// It has reported that it can get no further.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) is_stuck: bool,
    /// How often its unit has waited for another to walk on.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) waits: u8,
}

impl Order {
    /// An order for one tick, with no arguments.
    #[inline]
    pub fn new(unit: UnitId, ability: Id<Ability>, target: Target) -> Self {
        Self {
            unit,
            ability,
            target,
            path: Default::default(),
            args: None,
            repeat: false,
            queue: false,
            number: 0,
            others: None,
            party: None,
            pursuit: None,
        }
    }

    /// Those that it is for.
    pub fn units(&self) -> impl Iterator<Item = UnitId> + '_ {
        std::iter::once(self.unit).chain(self.others.iter().flat_map(|it| it.iter().copied()))
    }

    /// The same order for a group, unless that is empty.
    pub fn for_group(self, units: impl IntoIterator<Item = UnitId>) -> Option<Self> {
        let mut units = units.into_iter();
        Some(Self { unit: units.next()?, others: Some(Arc::new(units.collect())), ..self })
    }

    /// The same order for the units that `change` gives in place of its own, if it gives any.
    pub(crate) fn for_units(
        self,
        mut change: impl FnMut(UnitId) -> Option<UnitId>,
    ) -> Option<Self> {
        if self.others.is_none() {
            return Some(Self { unit: change(self.unit)?, ..self });
        }
        let units = Vec::from_iter(self.units().filter_map(change));
        self.for_group(units)
    }

    /// How many places and further units it lists.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.path.len() + self.others.as_ref().map_or(0, |others| others.len())
    }

    /// For one that stands: it ends when it has been carried out once.
    #[inline]
    pub(super) fn is_single(&self) -> bool {
        !self.repeat && self.path.is_empty()
    }

    pub(super) fn pursuit(&self) -> Pursuit {
        self.pursuit.as_deref().copied().unwrap_or_default()
    }

    pub(super) fn set_pursuit(&mut self, pursuit: Pursuit) {
        match &mut self.pursuit {
            Some(kept) => **kept = pursuit,
            None if pursuit != Pursuit::default() => self.pursuit = Some(pursuit.into()),
            None => {}
        }
    }

    /// What it is aimed at on this tick: the next cell of its path, or else its target.
    pub(crate) fn next_target(&self) -> Target {
        self.path.front().map_or(self.target, |&next| Target::Point(next))
    }
}

/// What an order is aimed at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    #[default]
    None,
    Unit(UnitId),
    Point(Point),
    Dir(Dir),
}
