//! Areas on the ground, and what they cover.

use quarrel_rules::{Delivery, Filter, Fixed, Tick};
use quarrel_space::{Blocks, Metric, Point, Sweep, Vec2};
use serde::{Deserialize, Serialize};

use super::{HORIZON, TeamId, UnitId, World};
use crate::{Cause, Scope, is_default};

/// An area that spans more cells than this still strikes, but does not list them.
const MOST_LISTED: i64 = 256 * 256;

/// An area that lingers. It is centred on `scope.aim`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Area {
    pub serial: u64,
    pub scope: Scope,
    pub radius: Fixed,
    /// The tick of its next strike, and the ticks between strikes.
    pub strikes_on: Option<Tick>,
    pub interval: Option<Tick>,
    /// Its fuse has run out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub struck: bool,
    /// Its last tick.
    pub until: Tick,
    /// Those that it would hit, as of its last look.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inside: Vec<UnitId>,
    /// It has ended, and goes when the others have had their turn.
    #[serde(skip)]
    pub spent: bool,
}

impl Area {
    /// The ticks on which it will strike, up to the [`HORIZON`].
    pub fn strikes(&self) -> impl Iterator<Item = Tick> + '_ {
        let all = std::iter::successors(self.strikes_on, |tick| tick.checked_add(self.interval?));
        all.take_while(|&tick| tick <= self.until).take(HORIZON as usize)
    }
}

/// The ground that an area covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub centre: Point,
    pub radius: Fixed,
    pub metric: Metric,
    pub shielded: bool,
}

impl World {
    pub(crate) fn footprint(
        &self,
        def: &quarrel_rules::Area,
        centre: Point,
        radius: Fixed,
    ) -> Footprint {
        let metric = def.metric.unwrap_or(self.rules.game.metric);
        Footprint { centre, radius, metric, shielded: def.shielded }
    }

    /// Whether a cell within the radius is open to the area.
    fn exposed(&self, shape: Footprint, cell: Point) -> bool {
        !self.blocks(cell, Blocks::Shots)
            && (!shape.shielded || self.clear(shape.centre, cell, Blocks::Shots))
    }

    pub(crate) fn covers(&self, shape: Footprint, place: Point) -> bool {
        self.within(shape.metric, shape.centre, place, shape.radius) && self.exposed(shape, place)
    }

    /// If a stretch of a shot's flight goes into an area, the last place before it does.
    pub(crate) fn way_in(&self, shape: Footprint, (from, to): (Point, Point)) -> Option<Point> {
        /// Enough metres that rounding leaves a place on its own side of the rim.
        const HAIR: f64 = 1e-3;
        if self.covers(shape, if self.field.is_some() { from } else { to }) {
            return Some(from);
        }
        let way = self.field.as_ref().map(|_| Vec2::from(to) - from.into())?;
        let (toward, distance) = (way.unit()?, way.length());
        let sweep = Sweep { from: from.into(), toward, distance, radius: 0.0 };
        let rim = sweep.meets_circle(shape.centre.into(), shape.radius.to_f64())?.distance;
        let outside = sweep.at((rim - HAIR).max(0.0)).point();
        self.exposed(shape, sweep.at(rim + HAIR).point()).then_some(outside)
    }

    /// Whether the cells within a radius are few enough to list. The plane has none.
    pub(super) fn lists_cells(&self, radius: Fixed) -> bool {
        let span = |side: u32| (radius.floor().saturating_mul(2) + 1).min(side.into());
        self.field.is_none() && span(self.grid.width()) * span(self.grid.height()) <= MOST_LISTED
    }

    pub(crate) fn cells_in(&self, shape: Footprint) -> Vec<Point> {
        if !self.lists_cells(shape.radius) {
            return Vec::new();
        }
        let disc = self.grid.disc(shape.metric, shape.centre, shape.radius.millionths());
        disc.filter(|&cell| self.exposed(shape, cell)).collect()
    }

    /// The units of a sort in an area, in the order that they entered the match.
    pub(crate) fn units_in(&self, shape: Footprint, sort: &Filter, cause: &Cause) -> Vec<UnitId> {
        let mut found = self.units_within(shape.centre, Some(shape.radius), shape.metric);
        found.retain(|&id| self.fits(sort, cause, id) && self.exposed(shape, self[id].at));
        found
    }

    /// The cells that an area covers.
    pub fn cells_of(&self, area: &Area) -> Vec<Point> {
        match area.scope.cause.ability.map(|id| &self.rules[id].delivery) {
            Some(Delivery::Area(def)) => {
                self.cells_in(self.footprint(def, area.scope.aim, area.radius))
            }
            _ => Vec::new(),
        }
    }

    /// Whether a team knows of an area: its own, or one that it sees any part of.
    pub fn sees_area(&self, team: TeamId, area: &Area) -> bool {
        area.scope.cause.team == team
            || self.sees_place(team, area.scope.aim)
            || self.cells_of(area).into_iter().any(|cell| self.sees_place(team, cell))
    }
}
