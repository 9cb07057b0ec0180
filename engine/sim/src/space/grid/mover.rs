//! Moving solid units from cell to cell, where that is all that a move does.

use std::hint::select_unpredictable;

use quarrel_rules::{BareMove, ShortHops};
use quarrel_space::{Grid, Layer, Point, Topology, prefetch};

use crate::orders::Aim;
use crate::space::Space;
use crate::space::nearby::TeamIndex;
use crate::{TeamId, UnitId};

/// A grid on which no unit has a `touched` hook. It holds copies of what each move reads.
pub(crate) struct CellMover<'a> {
    terrain: &'a Grid,
    topology: Topology,
    size: (u32, u32),
    /// Each cell's flags, and the bit in them that bars the present layer.
    flags: (&'a [u8], u8),
    layer: Layer,
    solid: &'a mut [Option<UnitId>],
    index: Option<&'a mut TeamIndex>,
}

impl<'a> CellMover<'a> {
    #[inline(always)]
    pub fn new(space: &'a mut Space) -> Option<Self> {
        let Space::Grid(grid) = space else { return None };
        if grid.anyone_feels_touch() {
            return None;
        }
        let (terrain, layer) = (&*grid.terrain, Layer::default());
        Some(Self {
            terrain,
            topology: terrain.topology(),
            size: (terrain.width(), terrain.height()),
            flags: terrain.flags_for(layer)?,
            layer,
            solid: &mut grid.solid,
            index: grid.index.as_mut().map(|[solid, _]| solid),
        })
    }

    /// Itself, in a form for which code is much shorter, if it is on squares and keeps no index.
    #[inline(always)]
    pub fn on_plain_squares(&mut self) -> Option<CellMover<'_>> {
        let Self { terrain, topology: Topology::Square, size, flags, layer, index: None, .. } =
            *self
        else {
            return None;
        };
        let flags = (&flags.0[..self.solid.len()], flags.1);
        Some(CellMover {
            terrain,
            topology: Topology::Square,
            size,
            flags,
            layer,
            solid: self.solid,
            index: None,
        })
    }

    /// The cell that a short jump on squares ends in, if that is all that it is.
    #[inline(always)]
    pub fn short_hop(&self, allowed: ShortHops, from: Point, aim: Aim) -> Option<Point> {
        let by = match aim {
            Aim::Offset(by) => by,
            Aim::Point(to) => Point::new(to.x.wrapping_sub(from.x), to.y.wrapping_sub(from.y)),
            _ => return None,
        };
        let to = Topology::Square.shift(from, by);
        (allowed.contains(by) && (to.x as u32) < self.size.0 && (to.y as u32) < self.size.1)
            .then_some(to)
    }

    /// Sets the layer of the units that follow. Returns whether it can move those.
    #[inline(always)]
    pub fn set_layer(&mut self, layer: Layer) -> bool {
        let Some((_, barred)) = self.terrain.flags_for(layer) else { return false };
        (self.layer, self.flags.1) = (layer, barred);
        true
    }

    /// The cell of the map that a bare move is aimed at, from where its unit began the tick, if only room there is left to check, and
    /// entering it takes the usual one tick. Anything else is for the full check to judge.
    #[inline(always)]
    pub fn destination(&self, how: BareMove, from: Point, aim: Aim) -> Option<Point> {
        let (grid, topology) = (self.terrain, self.topology);
        let to = match aim {
            Aim::Offset(by) => topology.shift(from, by),
            Aim::Point(to) => to,
            Aim::Dir(dir) => topology.step(from, dir)?,
            Aim::None | Aim::Unit(_) => return None,
        };
        let is_allowed = (to.x as u32) < self.size.0
            && (to.y as u32) < self.size.1
            && match how {
                BareMove::Jump { metric, least, most, .. } => {
                    (least..=most).contains(&topology.remoteness(metric, from, to))
                }
                BareMove::Step => {
                    topology.are_neighbours(from, to)
                        && grid.can_step(from, to, self.layer)
                        && grid.cost(to, self.layer) == 1
                }
            };
        is_allowed.then_some(to)
    }

    #[inline(always)]
    fn place_of(&self, cell: Point) -> usize {
        (cell.y as u32).wrapping_mul(self.size.0).wrapping_add(cell.x as u32) as usize
    }

    /// Starts to fetch from memory what a move between two cells of the map reads.
    #[inline(always)]
    pub fn fetch(&self, from: Point, to: Point) {
        prefetch(self.solid.as_ptr().wrapping_add(self.place_of(from)));
        prefetch(self.solid.as_ptr().wrapping_add(self.place_of(to)));
        prefetch(self.flags.0.as_ptr().wrapping_add(self.place_of(to)));
    }

    /// Whether a cell of the map lets a solid unit in.
    #[inline(always)]
    pub fn is_free(&self, cell: Point) -> bool {
        let place = self.place_of(cell);
        (self.flags.0[place] & self.flags.1 == 0) & self.solid[place].is_none()
    }

    /// Moves the solid unit in one cell of the map to another, if that is free. Returns whether it did.
    #[inline(always)]
    pub fn move_if_free(&mut self, from: Point, to: Point, team: TeamId) -> bool {
        let (old, new, moves) = (self.place_of(from), self.place_of(to), self.is_free(to));
        let unit = std::mem::take(&mut self.solid[old]);
        self.solid[select_unpredictable(moves, new, old)] = unit;
        if let Some(index) = &mut self.index
            && moves
        {
            index.insert(team, to);
            index.remove(team, from, []);
        }
        moves
    }
}
