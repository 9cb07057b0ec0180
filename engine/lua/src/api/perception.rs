//! Keeps from a brain what its team does not perceive. Every other script knows everything.

use std::fmt::Display;

use mlua::Result;
use quarrel_rules::{Audience, Id, Stat};
use quarrel_sim::{Target, UnitId};
use quarrel_space::Point;

use super::{Setting, fail};

/// Units that are looked at for one step.
const UNITS_PER_STEP: usize = 8;

impl Setting<'_> {
    pub fn refuse_brains(&self, what: impl Display) -> Result<()> {
        match self.frame.side {
            Some(_) => {
                fail(format!("a brain cannot use `{what}`: it may only look and give orders"))
            }
            None => Ok(()),
        }
    }

    /// Charges for looking at every living unit, this many times.
    pub fn charge_scans(&self, scans: usize) -> Result<()> {
        self.charge(scans.saturating_mul(1 + self.world.population() / UNITS_PER_STEP))
    }

    /// Charges for asking whether a team sees this many places.
    pub fn charge_looks(&self, places: usize) -> Result<()> {
        let limited = self.frame.side.is_some() && self.rules().game.sight.is_some();
        if limited { self.charge_scans(places) } else { Ok(()) }
    }

    /// Whether the script may know all about a unit, and command it.
    pub fn controls(&self, unit: UnitId) -> bool {
        self.frame.side.is_none_or(|side| self.world[unit].team == side)
    }

    pub fn sees(&self, unit: UnitId) -> Result<bool> {
        let limited = |_: &_| self.rules().game.sight.is_some() && !self.controls(unit);
        let Some(side) = self.frame.side.filter(limited) else { return Ok(true) };
        if let Some(known) = self.work(|work| work.visible.get(&unit).copied()) {
            return Ok(known);
        }
        self.charge_looks(1)?;
        let visible = self.world.sees_unit(side, unit);
        self.work(|work| work.visible.insert(unit, visible));
        Ok(visible)
    }

    /// The unit, unless it is unseen.
    pub fn if_seen(&self, unit: Option<UnitId>) -> Result<Option<UnitId>> {
        Ok(match unit {
            Some(unit) if self.sees(unit)? => Some(unit),
            _ => None,
        })
    }

    pub fn sees_place(&self, place: Point) -> Result<bool> {
        self.charge_looks(1)?;
        Ok(self.frame.side.is_none_or(|side| self.world.sees_place(side, place)))
    }

    /// False only for an unseen unit: anyone may aim at a place.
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
            Audience::Radius(_) => self.charge_scans(1)?,
            _ => {}
        }
        Ok(self.sees(unit)? && self.world.knows_stat(side, unit, stat))
    }
}
