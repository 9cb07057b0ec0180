//! Actions: effects with their numbers read. TOML and Lua both come down to these.

use crate::turns::Time;
use quarrel_rules::{Ability, Fixed, Id, Item, Name, Outcome, Stat, Status, Tags, UnitType};
use quarrel_space::Point;

use crate::space::Way;
use crate::{Args, Target, TeamId, UnitId};

/// One change to one unit. It does nothing if the unit is dead by then.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Damage {
        amount: Fixed,
        tags: Tags,
        /// Who gets the credit, if not whoever causes it.
        source: Option<UnitId>,
    },
    Heal {
        amount: Fixed,
    },
    /// Adds to a pool, or takes from it.
    Pool {
        stat: Id<Stat>,
        change: Fixed,
    },
    /// Gives items, or takes them.
    Items {
        item: Id<Item>,
        change: i64,
    },
    SetStat {
        stat: Id<Stat>,
        set: Option<Fixed>,
        add: Fixed,
    },
    Status {
        status: Id<Status>,
        duration: Option<Time>,
    },
    Cleanse {
        status: Option<Id<Status>>,
        tags: Tags,
    },
    Cooldown {
        ability: Id<Ability>,
        wait: Time,
    },
    Move(Move),
    Remove,
    Use(Use),
    Transform {
        kind: Id<UnitType>,
    },
    /// The unit becomes a passenger.
    Board {
        carrier: UnitId,
    },
    Unload(crate::units::cargo::Unload),
    Equip {
        item: Id<Item>,
    },
    Unequip {
        item: Id<Item>,
    },
    Style {
        style: Option<Name>,
    },
    Select {
        ability: Option<Id<Ability>>,
        needs_slots: Vec<Name>,
    },
    /// All of its orders, or the queued one with this number.
    Cancel {
        order: Option<u32>,
    },
    Hold,
    Rally {
        ability: Id<Ability>,
        at: Point,
    },
    EndTurn,
}

/// A change of place, in any space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// The unit walks until something is in the way.
    Step(Way),
    /// It is driven until something is in the way. Its immunities and hooks have a say.
    Push(Way),
    /// It appears there, if there is room.
    Teleport(Point),
}

/// The unit delivers an ability because an effect or a script says so, rather than an order.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub ability: Id<Ability>,
    pub target: Target,
    /// Where it comes from, if not where the unit stands.
    pub from: Option<Point>,
    pub args: Args,
    /// The ability's cadence, reach and cost apply.
    pub checked: bool,
}

/// A new unit. Its owner is the source of the effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    pub kind: Id<UnitType>,
    pub at: Point,
    pub team: TeamId,
    /// How far to look for a free cell.
    pub within: Fixed,
}

/// How an action turned out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    pub outcome: Outcome,
    /// Hp lost or restored, items moved, cells travelled.
    pub amount: Fixed,
    /// The unit spawned, or the one in the way.
    pub other: Option<UnitId>,
}

impl Report {
    pub(crate) const FAILED: Self = Self { outcome: Outcome::Failed, ..Self::DONE };
    pub(crate) const DONE: Self = Self::done(Fixed::ZERO);

    pub(crate) const fn done(amount: Fixed) -> Self {
        Self { outcome: Outcome::Done, amount, other: None }
    }

    /// Whether effects listed under `outcome` follow.
    pub fn is(&self, outcome: Outcome) -> bool {
        self.outcome == outcome || (outcome == Outcome::Done && self.outcome != Outcome::Failed)
    }
}
