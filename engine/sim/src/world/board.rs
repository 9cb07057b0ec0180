//! Who stands where.

use std::collections::BTreeSet;

use quarrel_rules::{Fixed, Id};
use quarrel_space::{Grid, Metric, Point};

use super::nearby::Roster;
use super::{TeamId, UnitId, World};

/// The living units by cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Board {
    /// For each cell, one more than the index of the solid unit there, or 0.
    pub solid: Vec<u32>,
    /// The units that are not solid.
    loose: BTreeSet<(Point, UnitId)>,
    /// Whether a unit has had limited sight or an automatic ability, and the furthest that any has seen.
    pub(super) has_lookouts: bool,
    pub(super) longest_sight: Fixed,
    /// Whether a unit has had a pool that changes by itself.
    pub has_regen: bool,
    pub roster: Option<Roster>,
}

impl Board {
    pub fn new(grid: &Grid) -> Self {
        Self { solid: vec![0; grid.width() as usize * grid.height() as usize], ..Self::default() }
    }

    /// Notes whose solid unit stands in a cell, if any does.
    #[inline(always)]
    pub fn note_team(&mut self, at: Point, team: Option<TeamId>) {
        if let Some(roster) = &mut self.roster {
            roster.note(at, team);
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

    /// The units that are not solid between two corners.
    pub(super) fn loose_between(&self, min: Point, max: Point) -> impl Iterator<Item = UnitId> {
        let columns = self.board.loose.range((min, Id::new(0))..);
        let columns = columns.take_while(move |(at, _)| at.x <= max.x);
        columns.filter(move |(at, _)| (min.y..=max.y).contains(&at.y)).map(|&(_, id)| id)
    }

    #[inline(always)]
    pub fn within(&self, metric: Metric, a: Point, b: Point, range: Fixed) -> bool {
        self.grid.topology().within(metric, a, b, range.millionths())
    }

    #[inline]
    pub fn distance(&self, metric: Metric, a: Point, b: Point) -> Fixed {
        Fixed::from_millionths(self.grid.topology().distance(metric, a, b))
    }

    /// Puts a unit on the board, where it stands.
    #[inline(always)]
    pub(crate) fn set_down(&mut self, id: UnitId) {
        let unit = &self.state.units[id.index()];
        match self.grid.index(unit.at) {
            Some(cell) if unit.profile.solid => {
                self.board.solid[cell] = id.index() as u32 + 1;
                self.board.note_team(unit.at, Some(unit.team));
            }
            Some(_) => drop(self.board.loose.insert((unit.at, id))),
            None => self.add_body(id),
        }
    }

    /// Takes a unit off the board.
    #[inline(always)]
    pub(crate) fn lift(&mut self, id: UnitId) {
        let unit = &self.state.units[id.index()];
        match self.grid.index(unit.at) {
            Some(cell) if unit.profile.solid => {
                self.board.solid[cell] = 0;
                self.board.note_team(unit.at, None);
            }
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
