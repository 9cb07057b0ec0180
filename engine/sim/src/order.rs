//! Orders, and the reasons for refusing them.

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

/// Why an order cannot be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The user or its target is dead.
    Dead,
    UnknownAbility,
    Disabled,
    /// A status or an item blocks it.
    InvalidState,
    NotReady,
    /// The unit is winding up, or has used the ability's group on this tick.
    Busy,
    BadArgument,
    Requirement,
    BadTarget,
    OutOfRange,
    Blocked,
    NotVisible,
    CannotPay,
    NotCarried,
    NoSlot,
    NotOffered,
    /// A channel needs its user to be slower.
    Moving,
    /// Another unit's channel has claimed the target.
    Taken,
}

impl Refusal {
    /// As events and content spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Dead => "dead",
            Self::UnknownAbility => "unknown_ability",
            Self::Disabled => "disabled",
            Self::InvalidState => "invalid_state",
            Self::NotReady => "not_ready",
            Self::Busy => "busy",
            Self::BadArgument => "bad_argument",
            Self::Requirement => "requirement",
            Self::BadTarget => "bad_target",
            Self::OutOfRange => "out_of_range",
            Self::Blocked => "blocked",
            Self::NotVisible => "not_visible",
            Self::CannotPay => "cannot_pay",
            Self::NotCarried => "not_carried",
            Self::NoSlot => "no_slot",
            Self::Moving => "moving",
            Self::Taken => "taken",
            Self::NotOffered => "not_offered",
        }
    }

    /// `Ok` if `allowed`, and else this refusal.
    #[inline]
    pub(crate) fn unless(self, allowed: bool) -> Result<(), Self> {
        if allowed { Ok(()) } else { Err(self) }
    }
}
