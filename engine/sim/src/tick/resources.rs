//! A match's budget for what it holds, and for its work in a tick. Past either, the match ends.
//!
//! Both are counted by fixed prices, which do not depend on the machine, on who is listening or on any
//! shortcut. `docs/limits.md` lists them.

use quarrel_rules::Rules;

use super::budget;
use crate::{Cause, Tick, World};

/// What each unit that the scenario places adds to the two budgets, besides its own bytes.
const BYTES_PER_PLACED: u64 = 2048;
const WORK_PER_PLACED: u64 = 2000;
/// An effect comes with its events, which take far more than it does.
pub(super) const WORK_PER_EFFECT: u64 = 200;

/// Something that a match holds.
#[derive(Clone, Copy)]
pub(crate) enum Held {
    Unit,
    Status,
    Projectile,
    HomingShot,
    /// With the cells of the square around it.
    Area(usize),
    Timer,
    /// An order that waits or stands, with the cells of its path.
    Order(usize),
    Published,
}

impl Held {
    /// As a fault names many of them.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Unit => "units",
            Self::Status => "statuses",
            Self::Projectile => "projectiles",
            Self::HomingShot => "homing shots",
            Self::Area(_) => "areas",
            Self::Timer => "waiting timers",
            Self::Order(_) => "waiting orders",
            Self::Published => "published values",
        }
    }
}

/// Something that a tick does, and how many times.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// Cells that a search looks at.
    Search(u64),
    /// Pairs of bodies that are near each other as they move.
    Jostle(u64),
    /// Cells that shots may cross.
    Flight(u64),
    /// Units that are looked for, or weighed as targets.
    Look(u64),
    /// Orders that are tried.
    Try(u64),
    /// Orders from scripts, units struck, and faults, each of which may give an event.
    Report(u64),
    /// Bytes of content's own events and of logs.
    Text(u64),
    /// Cells that an area strikes.
    Strike(u64),
}

impl Work {
    #[inline(always)]
    pub(super) fn price(self) -> u64 {
        let (count, each) = match self {
            Self::Search(cells) | Self::Flight(cells) | Self::Jostle(cells) => (cells, 1),
            Self::Text(bytes) => (bytes, 4),
            Self::Look(units) => (units, 8),
            Self::Try(orders) => (orders, 10),
            Self::Strike(cells) => (cells, 20),
            Self::Report(events) => (events, 100),
        };
        count.saturating_mul(each)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Search(_) => "searching the map",
            Self::Jostle(_) => "moving bodies",
            Self::Flight(_) => "flying shots",
            Self::Look(_) => "looking for units",
            Self::Try(_) => "trying orders",
            Self::Report(_) | Self::Text(_) => "events",
            Self::Strike(_) => "striking cells",
        }
    }
}

/// What a match may have, and what it has used.
pub(crate) struct Resources {
    /// What it held as the tick began, and all that it has taken since.
    held: u64,
    most_held: u64,
    unit_bytes: u64,
    /// The work of this tick, apart from its effects.
    pub(super) worked: u64,
    pub(super) most_work: u64,
    /// One of the two has run out.
    pub is_spent: bool,
}

impl Resources {
    pub(super) fn new(world: &World) -> Self {
        let (placed, unit_bytes) = (world.scenario.placed() as u64, unit_bytes(&world.rules));
        let mut resources = Self {
            held: u64::from(world.units.entries().remembered) * 512,
            most_held: world
                .limits
                .match_bytes
                .saturating_add(placed * (unit_bytes + BYTES_PER_PLACED)),
            unit_bytes,
            worked: 0,
            most_work: world.limits.work_per_tick.saturating_add(placed * WORK_PER_PLACED),
            is_spent: false,
        };
        for (what, count) in [
            (Held::Unit, world.teams.population()),
            (Held::Status, world.statuses.count),
            (Held::Projectile, world.projectiles.count()),
            (Held::HomingShot, world.homing.count()),
            (Held::Timer, world.timers.count()),
            (Held::Published, world.memory.published().len()),
        ] {
            resources.held += resources.bytes(what) * count as u64;
        }
        let areas = world.areas.iter().map(|area| Held::Area(area.listed_cells(world)));
        let orders = world.orders.waiting().iter().map(|order| Held::Order(order.size()));
        areas.chain(orders).for_each(|what| resources.add(what));
        resources
    }

    #[inline(always)]
    fn bytes(&self, what: Held) -> u64 {
        match what {
            Held::Unit => self.unit_bytes,
            Held::Status | Held::Projectile | Held::HomingShot | Held::Timer => 512,
            Held::Area(cells) => 1024 + 32 * cells as u64,
            Held::Order(cells) => 128 + 8 * cells as u64,
            Held::Published => 128,
        }
    }

    /// Counts something that [`has_room_for`] has allowed.
    #[inline(always)]
    pub fn add(&mut self, what: Held) {
        self.held += self.bytes(what);
    }
}

/// A unit may come to have a value of its own for every stat, item and ability.
fn unit_bytes(rules: &Rules) -> u64 {
    let all = &rules.definitions;
    (1024 + 64 * all.stats.len() + 16 * (all.items.len() + all.abilities.len())) as u64
}

/// Whether the match may hold one more thing. If not, it ends after this tick.
#[inline(always)]
pub(crate) fn has_room_for(tick: &mut Tick<'_>, what: Held, cause: &Cause) -> bool {
    let resources = &tick.budget.resources;
    if resources.held + resources.bytes(what) > resources.most_held {
        out_of_room(tick, what, cause);
    }
    !tick.budget.resources.is_spent
}

/// Like [`has_room_for`], and counts it.
#[inline(always)]
pub(crate) fn hold(tick: &mut Tick<'_>, what: Held, cause: &Cause) -> bool {
    let has_room = has_room_for(tick, what, cause);
    tick.budget.resources.add(what);
    has_room
}

/// Counts work, and returns whether the tick may go on. If not, the match ends after it.
#[inline(always)]
pub(crate) fn work(tick: &mut Tick<'_>, work: Work, cause: &Cause) -> bool {
    if !tick.budget.spend_work(work.price()) {
        out_of_work(tick, work.name(), cause);
    }
    !tick.budget.resources.is_spent
}

#[cold]
fn out_of_room(tick: &mut Tick<'_>, what: Held, cause: &Cause) {
    let (most, what) = (tick.budget.resources.most_held, what.name());
    let message = format!("more {what} would pass its budget of {most} bytes");
    budget::end_match(tick, cause, &message);
}

#[cold]
pub(super) fn out_of_work(tick: &mut Tick<'_>, what: &str, cause: &Cause) {
    let most = tick.budget.resources.most_work;
    budget::end_match(tick, cause, &format!("{what} took one tick past its budget of {most} work"));
}
