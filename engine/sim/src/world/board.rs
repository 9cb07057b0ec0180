//! Who stands where.

use std::collections::BTreeSet;

use quarrel_rules::{Fixed, Id};
use quarrel_space::{Grid, Metric, Point};

use super::{UnitId, World};

/// The living units by cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Board {
    /// For each cell, one more than the index of the solid unit there, or 0.
    solid: Vec<u32>,
    /// The units that are not solid.
    loose: BTreeSet<(Point, UnitId)>,
}

impl Board {
    pub fn new(grid: &Grid) -> Self {
        Self {
            solid: vec![0; grid.width() as usize * grid.height() as usize],
            loose: BTreeSet::new(),
        }
    }
}

impl World {
    /// The solid unit in a cell, or whose body covers a place on the plane.
    #[inline(always)]
    pub fn occupant(&self, at: Point) -> Option<UnitId> {
        let Some(cell) = self.grid.index(at) else { return self.body_at(at, 0.0, |_| true) };
        self.board.solid[cell].checked_sub(1).map(|index| Id::new(index as usize))
    }

    #[inline]
    pub(crate) fn has_loose_units(&self) -> bool {
        !self.board.loose.is_empty()
    }

    /// The units in a cell that are not solid.
    pub(crate) fn loose_at(&self, at: Point) -> impl Iterator<Item = UnitId> + '_ {
        let from_here = self.board.loose.range((at, Id::new(0))..);
        from_here.take_while(move |(cell, _)| *cell == at).map(|&(_, id)| id)
    }

    /// Every unit in a cell, the solid one first.
    pub fn units_at(&self, at: Point) -> impl Iterator<Item = UnitId> + '_ {
        self.occupant(at).into_iter().chain(self.loose_at(at))
    }

    /// The living units within a distance, or all of them, in the order that they entered.
    pub fn units_within(&self, centre: Point, range: Option<Fixed>, metric: Metric) -> Vec<UnitId> {
        self.units_within_where(centre, range, metric, |_| true)
    }

    /// Like [`World::units_within`], but only those that `counts` accepts. It may be asked about
    /// units out of range too.
    pub(crate) fn units_within_where(
        &self,
        centre: Point,
        range: Option<Fixed>,
        metric: Metric,
        counts: impl Fn(UnitId) -> bool,
    ) -> Vec<UnitId> {
        let Some(range) = range else { return self.living().filter(|&id| counts(id)).collect() };
        let wanted = |&id: &UnitId| counts(id) && self.within(metric, centre, self[id].at, range);
        // On the plane, one list of the broad phase covers many metres.
        let side = range.floor().saturating_mul(2) / if self.field.is_some() { 8 } else { 1 } + 1;
        if side.saturating_mul(side) > self.living.len() as i64 {
            return self.living().filter(wanted).collect();
        }
        let cells = self.grid.disc(metric, centre, range.millionths());
        let mut found: Vec<_> = match self.has_loose_units() {
            _ if self.field.is_some() => {
                self.bodies_near(centre, range.to_f64()).filter(wanted).collect()
            }
            true => cells.flat_map(|cell| self.units_at(cell)).filter(|&id| counts(id)).collect(),
            false => {
                cells.filter_map(|cell| self.occupant(cell)).filter(|&id| counts(id)).collect()
            }
        };
        found.sort_unstable();
        found
    }

    #[inline(always)]
    pub fn within(&self, metric: Metric, a: Point, b: Point, range: Fixed) -> bool {
        self.grid.topology().within(metric, a, b, range.millionths())
    }

    pub fn distance(&self, metric: Metric, a: Point, b: Point) -> Fixed {
        Fixed::from_millionths(self.grid.topology().distance(metric, a, b))
    }

    /// Reads what resolving an order is about to read.
    #[inline(always)]
    pub(crate) fn warm(&self, id: UnitId, target: crate::Target) -> u32 {
        let cell = |at| self.grid.index(at).map_or(0, |cell| self.board.solid[cell]);
        let aimed = match target {
            crate::Target::Point(at) => {
                cell(at) ^ u32::from(self.grid.passable(at, quarrel_space::Layer(0)))
            }
            crate::Target::Unit(other) => self[other].moved_on,
            crate::Target::None | crate::Target::Dir(_) => 0,
        };
        self[id].moved_on ^ aimed
    }

    /// Puts a unit on the board, where it stands.
    #[inline(always)]
    pub(crate) fn set_down(&mut self, id: UnitId) {
        let unit = &self.state.units[id.index()];
        match self.grid.index(unit.at) {
            Some(cell) if unit.profile.solid => self.board.solid[cell] = id.index() as u32 + 1,
            Some(_) => drop(self.board.loose.insert((unit.at, id))),
            None => self.add_body(id),
        }
    }

    /// Takes a unit off the board.
    #[inline(always)]
    pub(crate) fn lift(&mut self, id: UnitId) {
        let unit = &self.state.units[id.index()];
        match self.grid.index(unit.at) {
            Some(cell) if unit.profile.solid => self.board.solid[cell] = 0,
            Some(_) => drop(self.board.loose.remove(&(unit.at, id))),
            None => self.remove_body(id),
        }
    }

    /// Puts a unit that has been lifted down in another cell.
    #[inline(always)]
    pub(crate) fn set_down_at(&mut self, id: UnitId, to: Point) {
        let (tick, unit) = (self.state.tick, &mut self.state.units[id.index()]);
        if unit.moved_on != tick {
            (unit.moved_on, unit.came_from) = (tick, unit.at);
        }
        unit.at = to;
        self.set_down(id);
    }
}
