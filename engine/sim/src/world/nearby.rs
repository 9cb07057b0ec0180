//! Finding the units around a place, without looking at every unit or at every cell.

use quarrel_rules::Fixed;
use quarrel_space::{Grid, Metric, Point, bits};

use super::{NO_TEAM, TeamId, UnitId, World};

/// Teams share this many sets of bits, by their index.
const LANES: usize = 4;
/// With fewer units, looking at them all is as quick.
const WORTH_A_ROSTER: usize = 48;

/// Whose units a search is after. It may be offered others too.
#[derive(Clone, Copy)]
pub enum Sides {
    All,
    Only(TeamId),
    Against(TeamId),
}

/// Where each team's solid units stand: a bit for each cell, in blocks of 8 by 8.
#[derive(Clone, Debug)]
pub(crate) struct Roster {
    columns: usize,
    blocks: Vec<[u64; LANES]>,
}

impl Roster {
    fn new(grid: &Grid) -> Self {
        let [columns, rows] = [grid.width(), grid.height()].map(|side| side.div_ceil(8) as usize);
        Self { columns, blocks: vec![[0; LANES]; columns * rows] }
    }

    /// Notes whose unit stands in a cell of the map, if any does.
    #[inline]
    pub fn note(&mut self, at: Point, team: Option<TeamId>) {
        let (x, y) = (at.x as usize, at.y as usize);
        let (block, bit) =
            (&mut self.blocks[y / 8 * self.columns + x / 8], 1 << (y % 8 * 8 + x % 8));
        *block = block.map(|lane| lane & !bit);
        if let Some(team) = team {
            block[team.index() % LANES] |= bit;
        }
    }

    /// Offers each taken cell between two corners on the map, until one is accepted.
    #[inline]
    fn any(
        &self,
        (min, max): (Point, Point),
        lanes: [u64; LANES],
        mut accept: impl FnMut(Point) -> bool,
    ) -> bool {
        // Most searches find nobody, which the whole blocks show at little cost.
        let (mut all, across) = ([0; LANES], min.x as usize / 8..max.x as usize / 8 + 1);
        for row in min.y as usize / 8..max.y as usize / 8 + 1 {
            for block in &self.blocks[row * self.columns..][across.clone()] {
                all = std::array::from_fn(|lane| all[lane] | block[lane]);
            }
        }
        if (0..LANES).fold(0, |taken, lane| taken | all[lane] & lanes[lane]) == 0 {
            return false;
        }
        for top in (min.y & !7..max.y + 1).step_by(8) {
            let (above, below) = ((min.y - top).max(0), (top + 7 - max.y).max(0));
            let rows = u64::MAX << (8 * above) & u64::MAX >> (8 * below);
            for left in (min.x & !7..max.x + 1).step_by(8) {
                let block = &self.blocks[top as usize / 8 * self.columns + left as usize / 8];
                let taken = (0..LANES).fold(0, |taken, lane| taken | block[lane] & lanes[lane]);
                if taken == 0 {
                    continue;
                }
                let (before, after) = ((min.x - left).max(0), (left + 7 - max.x).max(0));
                let columns = u64::from(u8::MAX << before & u8::MAX >> after) * (u64::MAX / 0xff);
                for bit in bits(taken & rows & columns) {
                    if accept(Point::new(left + bit as i32 % 8, top + bit as i32 / 8)) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

impl World {
    /// Starts to keep a roster, once many units look around them. It only makes searches faster.
    pub(crate) fn keep_roster(&mut self) {
        let wanted = self.board.has_lookouts && self.living.len() >= WORTH_A_ROSTER;
        if wanted && self.board.roster.is_none() && self.field.is_none() {
            let mut roster = Roster::new(&self.grid);
            for unit in self.living().map(|id| &self[id]).filter(|unit| unit.profile.solid) {
                roster.note(unit.at, Some(unit.team));
            }
            self.board.roster = Some(roster);
        }
    }

    /// The living units within a distance, or all of them, in the order that they entered.
    pub fn units_within(&self, centre: Point, range: Option<Fixed>, metric: Metric) -> Vec<UnitId> {
        self.units_within_where((centre, range, metric), Sides::All, |_| true)
    }

    /// Like [`World::units_within`], but only those that `counts` accepts, which must all be on
    /// `sides`. It may be asked about units out of range too.
    pub fn units_within_where(
        &self,
        circle @ (centre, range, metric): (Point, Option<Fixed>, Metric),
        sides: Sides,
        counts: impl Fn(UnitId) -> bool,
    ) -> Vec<UnitId> {
        let mut found = Vec::new();
        self.any_near(circle, sides, |id| {
            if counts(id) && range.is_none_or(|it| self.within(metric, centre, self[id].at, it)) {
                found.push(id);
            }
            false
        });
        found.sort_unstable();
        found
    }

    /// Offers the living units in a circle, and perhaps others, in no set order, until one is accepted.
    #[inline]
    pub(crate) fn any_near(
        &self,
        (centre, range, metric): (Point, Option<Fixed>, Metric),
        sides: Sides,
        mut accept: impl FnMut(UnitId) -> bool,
    ) -> bool {
        let radius = range.map_or(i64::MAX, Fixed::floor).clamp(0, 1 << 24);
        // One block of the roster, or one list of the plane's broad phase, is 8 by 8.
        let coarse = self.field.is_some() || self.board.roster.is_some();
        let side = if coarse { radius / 4 } else { 2 * radius } + 1;
        let Some(range) = range.filter(|_| side * side <= self.living.len() as i64) else {
            return self.living().any(accept);
        };
        let Some(roster) = &self.board.roster else {
            return self.any_in_disc((centre, range, metric), &mut accept);
        };
        let (radius, grid) = (radius as i32, &self.grid);
        let min = Point::new((centre.x - radius).max(0), (centre.y - radius).max(0));
        let last = |middle: i32, cells: u32| (middle + radius).min(cells as i32 - 1);
        let max = Point::new(last(centre.x, grid.width()), last(centre.y, grid.height()));
        min.x <= max.x
            && min.y <= max.y
            && (roster.any((min, max), self.lanes(sides), |at| {
                self.occupant(at).is_some_and(&mut accept)
            }) || self.has_loose_units() && self.loose_between(min, max).any(accept))
    }

    #[inline(never)]
    fn any_in_disc(
        &self,
        (centre, range, metric): (Point, Fixed, Metric),
        accept: &mut dyn FnMut(UnitId) -> bool,
    ) -> bool {
        let mut cells = self.grid.disc(metric, centre, range.millionths());
        match self.has_loose_units() {
            _ if self.field.is_some() => self.bodies_near(centre, range.to_f64()).any(accept),
            true => cells.any(|cell| self.units_at(cell).any(&mut *accept)),
            false => cells.any(|cell| self.occupant(cell).is_some_and(&mut *accept)),
        }
    }

    /// All ones for each lane that may hold units of these sides.
    #[inline]
    fn lanes(&self, sides: Sides) -> [u64; LANES] {
        let shared = self.state.teams.len() > LANES;
        std::array::from_fn(|lane| {
            let wanted = match sides {
                Sides::All => true,
                Sides::Only(team) => lane == team.index() % LANES,
                Sides::Against(team) => shared || lane != team.index() && lane != NO_TEAM.index(),
            };
            if wanted { u64::MAX } else { 0 }
        })
    }
}
