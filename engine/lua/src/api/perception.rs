//! Keeps from a brain what its team does not perceive. Every other script knows everything.

use quarrel_sim::perception;
use std::fmt::Display;

use mlua::Result;
use quarrel_rules::{Audience, Id, Stat};
use quarrel_sim::{Target, TeamId, UnitId};

use super::{ActiveCall, fail};

/// Units that are looked at for one step.
const UNITS_PER_STEP: usize = 8;

/// What it costs to ask whether a team sees a place. Only units near it are looked at.
const LOOK_STEPS: usize = 4;

impl ActiveCall<'_> {
    /// The team that the function runs for.
    pub fn team(&self) -> Option<TeamId> {
        self.frame
            .side
            .filter(|_| self.frame.premise.is_none())
            .or_else(|| self.frame.actor.map(|unit| self.world[unit].team))
    }

    pub fn refuse_brains(&self, what: impl Display) -> Result<()> {
        match self.frame.side {
            // The rules themselves answer for a forecast, and nothing that they do takes effect.
            Some(_) if self.frame.premise.is_some() => Ok(()),
            Some(_) => {
                fail(format!("a brain cannot use `{what}`: it may only look and give orders"))
            }
            None => Ok(()),
        }
    }

    /// A unit, or what stands in for it while a forecast supposes that it is somewhere else.
    #[inline]
    pub fn unit(&self, id: UnitId) -> &quarrel_sim::Unit {
        match self.frame.premise {
            None => &self.world[id],
            Some(premise) => premise.stand_in(id).unwrap_or(&self.world[id]),
        }
    }

    /// A whole number from `low` to `high`.
    #[inline]
    pub fn draw_between(&self, low: i64, high: i64) -> i64 {
        match self.frame.premise {
            None => self.rng().between(low, high),
            Some(premise) => premise.dice.between(low, high),
        }
    }

    /// Charges for looking at every living unit, this many times.
    pub fn charge_scans(&self, scans: usize) -> Result<()> {
        self.charge(scans.saturating_mul(1 + self.world.teams.population() / UNITS_PER_STEP))
    }

    /// Charges for asking whether a team sees this many places.
    pub fn charge_looks(&self, places: usize) -> Result<()> {
        let limited = self.frame.side.is_some() && self.world.has_fog();
        if limited { self.charge(places.saturating_mul(LOOK_STEPS)) } else { Ok(()) }
    }

    /// Whether the script may know all about a unit, and command it.
    #[inline]
    pub fn controls(&self, unit: UnitId) -> bool {
        self.frame.side.is_none_or(|side| self.world[unit].team == side)
    }

    #[inline]
    pub fn require_control(&self, unit: UnitId) -> Result<()> {
        if self.controls(unit) {
            return Ok(());
        }
        fail(format!("`{}` is not on this brain's team", self.world.name_of(unit)))
    }

    #[inline(always)]
    pub fn sees(&self, unit: UnitId) -> Result<bool> {
        match self.frame.side {
            Some(side) if self.world.has_fog() && !self.controls(unit) => {
                self.side_sees(side, unit)
            }
            _ => Ok(true),
        }
    }

    fn side_sees(&self, side: TeamId, unit: UnitId) -> Result<bool> {
        if let Some(known) = self.work(|work| work.visible.get(&unit).copied()) {
            return Ok(known);
        }
        self.charge_looks(1)?;
        let visible = perception::sees_unit(self.world, side, unit);
        self.work(|work| work.visible.insert(unit, visible));
        Ok(visible)
    }

    /// The team that a unit fights for. Of an unseen one, a brain knows only whose it is by rights.
    pub fn team_of(&self, unit: UnitId) -> Result<TeamId> {
        Ok(if self.sees(unit)? { self.world[unit].team } else { self.world[unit].home_team() })
    }

    /// The number that the script knows a shot or an area by.
    pub fn number_of(&self, serial: u64) -> u64 {
        let Some(side) = self.frame.side else { return serial };
        perception::brains_number(self.world, side, serial, |serial| {
            self.work(|work| work.noticed.insert_full(serial).0)
        })
    }

    /// The unit, unless it is unseen.
    pub fn if_seen(&self, unit: Option<UnitId>) -> Result<Option<UnitId>> {
        Ok(match unit {
            Some(unit) if self.sees(unit)? => Some(unit),
            _ => None,
        })
    }

    /// False only for an unseen unit: anyone may aim at a place.
    #[inline]
    pub fn may_aim_at(&self, target: Target) -> Result<bool> {
        match target {
            Target::Unit(unit) => self.sees(unit),
            _ => Ok(true),
        }
    }

    pub fn knows_stat(&self, unit: UnitId, stat: Id<Stat>) -> Result<bool> {
        let Some(side) = self.frame.side.filter(|_| !self.controls(unit)) else { return Ok(true) };
        match self.rules()[stat].audience {
            // Reading a stat must not cost another look.
            Audience::Seen => return self.sees(unit),
            Audience::Radius(_) => self.charge(LOOK_STEPS)?,
            _ => {}
        }
        Ok(self.sees(unit)? && perception::knows_stat(self.world, side, unit, stat))
    }
}
