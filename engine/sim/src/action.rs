//! Actions: effects with their numbers read. TOML and Lua both come down to these.

use quarrel_rules::{Ability, Fixed, Id, Item, Name, Outcome, Stat, Status, Tags, UnitType};
use quarrel_space::{Dir, Point};

use crate::{Args, Target, TeamId, UnitId};

/// One change to one unit. It does nothing if the unit is dead by then.
#[derive(Clone, Debug)]
pub enum Action {
    Damage {
        amount: Fixed,
        tags: Tags,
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
        duration: Option<Fixed>,
    },
    Cleanse {
        status: Option<Id<Status>>,
        tags: Tags,
    },
    Cooldown {
        ability: Id<Ability>,
        ticks: Fixed,
    },
    Step {
        dir: Dir,
        distance: u32,
    },
    Push {
        dir: Dir,
        distance: u32,
    },
    /// A step or a push on the plane, where it can go any way and any distance.
    Shove {
        by: quarrel_space::Vec2,
        push: bool,
    },
    Teleport {
        to: Point,
    },
    Remove,
    /// The unit delivers an ability, from `from` if that is not where it stands.
    Use {
        ability: Id<Ability>,
        target: Target,
        from: Option<Point>,
        args: Args,
        checked: bool,
    },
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
    Cancel,
}

/// A new unit. Its owner is the source of the effect.
#[derive(Clone, Debug)]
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
