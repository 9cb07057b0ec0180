//! Making many bare moves in a row, with nothing to look up between them.

use std::hint::select_unpredictable;

use quarrel_rules::Ticks;
use quarrel_space::{Point, prefetch};

use super::{Unit, UnitId};
use crate::World;
use crate::ability::LastUse;
use crate::space::CellMover;

/// The units and the cells that they stand in, borrowed together so that they stay in step.
pub(crate) struct Movers<'a> {
    list: &'a mut [Unit],
    pub cells: CellMover<'a>,
    now: Ticks,
}

impl<'a> Movers<'a> {
    /// `None` if a move on this map may do more than change a unit's cell.
    #[inline(always)]
    pub fn new(world: &'a mut World) -> Option<Self> {
        if world.rules.landscape.has_granting_terrain {
            return None;
        }
        let (now, cells) = (world.progress.tick(), CellMover::new(&mut world.space)?);
        if world.units.ever.had_motion {
            return None;
        }
        world.units.note_rearranged();
        Some(Self { list: &mut world.units.list, cells, now })
    }

    /// As [`CellMover::on_plain_squares`].
    #[inline(always)]
    pub fn on_plain_squares(&mut self) -> Option<Movers<'_>> {
        Some(Movers { cells: self.cells.on_plain_squares()?, list: self.list, now: self.now })
    }

    #[inline(always)]
    pub fn unit(&self, id: UnitId) -> &Unit {
        &self.list[id.index()]
    }

    #[inline(always)]
    pub fn fetch(&self, index: usize) {
        prefetch(self.list.as_ptr().wrapping_add(index));
    }

    /// Moves a living, solid unit that has not moved on this tick to a cell of the map, if that has
    /// room, and then notes the use. Returns whether it had room, as its own cell does.
    #[inline(always)]
    pub fn move_if_room(&mut self, id: UnitId, to: Point, used: LastUse) -> bool {
        let unit = &mut self.list[id.index()];
        let from = unit.at;
        let moves = self.cells.move_if_free(from, to, unit.team);
        let (old, new) = (packed(from), packed(to));
        let has_room = moves | (old == new);
        // In a crowd, whether there is room is as good as random, so no branch depends on it.
        unit.moved_on = select_unpredictable(moves, self.now, unit.moved_on);
        unit.came_from = unpacked(select_unpredictable(moves, old, packed(unit.came_from)));
        unit.at = unpacked(select_unpredictable(moves, new, old));
        unit.last_use = select_unpredictable(has_room, used, unit.last_use);
        has_room
    }
}

/// A point as one number, so that one instruction chooses between two.
#[inline(always)]
fn packed(at: Point) -> u64 {
    u64::from(at.x as u32) | u64::from(at.y as u32) << 32
}

#[inline(always)]
fn unpacked(bits: u64) -> Point {
    Point::new(bits as i32, (bits >> 32) as i32)
}
