//! Why an order cannot be carried out. Each refusal carries what the check found, so that whoever
//! explains it has nothing to work out again.

use quarrel_rules::{Ability, Effect, Fixed, Id, Item, Stat, Tag, Ticks};
use quarrel_space::Point;

use crate::UnitId;

/// Why an order cannot be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The user or its target is dead.
    Dead {
        unit: UnitId,
    },
    UnknownAbility,
    NotYourTurn,
    /// The user or its target is a passenger.
    Carried {
        unit: UnitId,
    },
    /// The one unit cannot take the other as a passenger.
    NoCapacity {
        carrier: UnitId,
        passenger: UnitId,
    },
    NoPassenger,
    /// The user has changed sides since it was given the order.
    ChangedSides,
    Disabled(Disabled),
    /// The user has something that blocks one of the ability's tags, or that breaks its channel.
    InvalidState,
    NotReady(Wait),
    Busy(Busy),
    BadArgument(ArgumentProblem),
    /// The user does not meet the ability's `requires`.
    Requirement(Unmet),
    /// It does not meet that of the item or the ability which the order names.
    RequirementOfNamed,
    BadTarget(TargetProblem),
    OutOfRange(RangeProblem),
    Blocked(Obstacle),
    /// An approach has come as near as terrain allows.
    NoPath,
    NotVisible(Unseen),
    CannotPay(Lack),
    NotCarried,
    NoSlot,
    NotOffered,
    /// A channel needs its user to be slower.
    Moving {
        speed: Fixed,
    },
    /// Another unit's channel has claimed the target.
    Taken {
        by: UnitId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disabled {
    Ability,
    /// A definition that its effects or the order name.
    WhatItNames,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Ticks(Ticks),
    Turns(u32),
    /// It has `per_turn`, and that is 0.
    NotCharging,
    /// None of its phases runs on this tick.
    NoPhase,
    /// Its turret has this far to turn.
    Turning {
        degrees: Fixed,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Busy {
    WindingUp(Id<Ability>),
    /// The user has used the ability's group on this tick.
    Group,
    /// Its queue of orders is full.
    QueueFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentProblem {
    /// By its place among the order's arguments.
    Unknown(usize),
    /// By its place among the ability's `params`.
    Missing(usize),
    /// Likewise: of the wrong type, or out of bounds.
    Invalid(usize),
    /// It should name a definition that fits, and does not.
    NamesNothing,
}

/// The part of a condition or a filter that a unit fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmet {
    LacksTag(Id<Tag>),
    HasTag(Id<Tag>),
    Stat { stat: Id<Stat>, least: Fixed, has: Fixed },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetProblem {
    Missing,
    /// The ability chooses for itself, and no unit will do.
    NoneInReach,
    OwnPosition,
    Untouchable(UnitId),
    /// It does not stand to the user as `reach.target` asks.
    WrongRelation(UnitId),
    WrongTags(UnitId),
    /// The user stands on this side of it, and `reach.target` asks for another.
    WrongSide {
        unit: UnitId,
        side: quarrel_rules::Side,
    },
    /// It needs a unit, and none stands there.
    Nobody(Point),
    /// No direction or step leads straight there.
    NotStraight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RangeProblem {
    TooFar {
        distance: Fixed,
        range: Fixed,
    },
    TooNear {
        distance: Fixed,
        least: Fixed,
    },
    /// The target came into range on this tick, which the ability's slot does not allow.
    JustArrived,
    BeyondStep {
        distance: Fixed,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The place aimed at blocks shots.
    Place,
    /// Terrain on the way does.
    Line,
    /// A `step_cost` hook bars the step into a cell.
    Barred { at: Point, hook: Id<quarrel_rules::Function> },
    /// An approach finds no way round this unit.
    Unit(UnitId),
    /// Other bodies have kept a traveller from getting any further.
    Crowd,
    /// An effect finds no room at a place, for terrain or for this unit.
    NoRoom { effect: Id<Effect>, at: Point, unit: Option<UnitId> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unseen {
    /// Terrain blocks sight between the user and the target.
    ByUser,
    /// The team does not see the place, as `reach.seen` asks.
    ByTeam,
    /// The team does not see the unit, or whether there is one.
    Target,
    /// Likewise, and terrain would stop the shot. The team itself is told no more than for `Target`.
    TargetBehindWall,
}

/// The part of a cost that cannot be paid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    Pool {
        stat: Id<Stat>,
        has: Fixed,
    },
    /// A step costs this much, after terrain and hooks.
    Step {
        stat: Id<Stat>,
        cost: Fixed,
        has: Fixed,
    },
    Upkeep {
        stat: Id<Stat>,
        has: Fixed,
    },
    /// The user has too few of an item, or it is disabled.
    Item {
        entry: CostEntry,
        item: Id<Item>,
        has: u32,
    },
    EmptySlot(CostEntry),
}

/// An entry of `cost.items` or `cost.slots`, by its place there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostEntry {
    Item(u32),
    Slot(u32),
}

impl Refusal {
    /// As events and content spell it.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Dead { .. } => "dead",
            Self::UnknownAbility => "unknown_ability",
            Self::NotYourTurn => "not_your_turn",
            Self::Carried { .. } => "carried",
            Self::NoCapacity { .. } => "no_capacity",
            Self::NoPassenger => "no_passenger",
            Self::ChangedSides => "changed_sides",
            Self::Disabled(_) => "disabled",
            Self::InvalidState => "invalid_state",
            Self::NotReady(_) => "not_ready",
            Self::Busy(_) => "busy",
            Self::BadArgument(_) => "bad_argument",
            Self::Requirement(_) | Self::RequirementOfNamed => "requirement",
            Self::BadTarget(_) => "bad_target",
            Self::OutOfRange(_) => "out_of_range",
            Self::Blocked(_) => "blocked",
            Self::NoPath => "no_path",
            Self::NotVisible(_) => "not_visible",
            Self::CannotPay(_) => "cannot_pay",
            Self::NotCarried => "not_carried",
            Self::NoSlot => "no_slot",
            Self::NotOffered => "not_offered",
            Self::Moving { .. } => "moving",
            Self::Taken { .. } => "taken",
        }
    }

    /// `Ok` if a unit is on the map, and else the refusal that says why it is not.
    #[inline(always)]
    pub(crate) fn unless_on_map(world: &crate::World, unit: UnitId) -> Result<(), Self> {
        if world[unit].alive {
            return Ok(());
        }
        std::hint::cold_path();
        Err(if world[unit].is_carried() { Self::Carried { unit } } else { Self::Dead { unit } })
    }

    /// `Ok` if `allowed`, and else this refusal.
    #[inline(always)]
    pub(crate) fn unless(self, allowed: bool) -> Result<(), Self> {
        if allowed { Ok(()) } else { Err(self) }
    }
}
