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
            pursuit: None,
        }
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
