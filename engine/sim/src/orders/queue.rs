//! The orders that wait for one phase.

use quarrel_rules::{Ability, Id};

use super::Aim;
use crate::{Target, UnitId, UseContext, World};

/// An order waiting for its phase.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub unit: UnitId,
    pub ability: Id<Ability>,
    pub aim: Aim,
    /// Its place in this tick's list of arguments, counted from 1, or 0 if it has none.
    pub args: u32,
    pub source: Source,
    /// Nobody is told if it is refused.
    pub is_silent: bool,
    /// The conditions of its slot in this phase.
    pub moved: Option<bool>,
    pub arrivals: bool,
}

impl Pending {
    #[inline(always)]
    pub fn target(&self, world: &World) -> Target {
        self.aim.target(world, self.unit, world.tick())
    }

    #[inline(always)]
    pub fn new(unit: UnitId, ability: Id<Ability>, aim: impl Into<Aim>, source: Source) -> Self {
        Self {
            unit,
            ability,
            aim: aim.into(),
            args: 0,
            source,
            is_silent: false,
            moved: None,
            arrivals: true,
        }
    }
}

/// Where a pending order comes from. One unit's orders are tried in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// A wind-up that is due.
    Windup,
    /// An order for this tick. Only this sort is told of any refusal.
    Once,
    /// An order that stands until it is carried out once.
    Single,
    Standing,
    /// A step toward the target of a standing order.
    Approach,
    Auto,
}

/// What one phase has to resolve.
#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    /// The phase runs on this tick, and has not begun.
    pub is_open: bool,
    pub orders: Vec<Pending>,
    /// It may hold more than orders for this tick with no conditions, or be out of the units' order.
    pub is_mixed: bool,
    /// Some ability of the phase needs a unit at the place that it is aimed at.
    pub may_need_occupants: bool,
    /// Uses that are paid for, and that this phase delivers.
    pub held: Vec<UseContext>,
}
