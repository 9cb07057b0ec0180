//! The sequence in which a phase's orders are resolved.

use super::Pending;
use crate::tick::toss::Toss;
use crate::units::Units;

/// With fewer turns than this, a plain sort is as quick as dealing them into buckets first.
const WORTH_BUCKETS: usize = 64;

/// One order's turn: its unit's number in the toss, and then its place in the phase's queue. So the
/// coin is tossed between units, and each unit's own orders stay as they were given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn(u64);

impl Turn {
    /// The turn of the order at a place, before any toss.
    #[inline(always)]
    pub fn at(place: usize) -> Self {
        Self(place as u64)
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Turns, earliest first. It keeps its memory from one phase to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    turns: Vec<Turn>,
    spare: Vec<Turn>,
    buckets: Vec<u32>,
}

impl Line {
    #[inline(always)]
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// Lines up the turns that `list` adds, for some of `orders`. Those must be sorted by unit, and
    /// without a toss they stay so.
    #[inline(always)]
    pub fn form(
        &mut self,
        orders: &[Pending],
        toss: Option<Toss>,
        units: &Units,
        list: impl FnOnce(&mut Vec<Turn>),
    ) {
        self.turns.clear();
        list(&mut self.turns);
        if let Some(toss) = toss.filter(|_| !self.turns.is_empty()) {
            for turn in &mut self.turns {
                turn.0 |= u64::from(toss.of_unit(units.lot(orders[turn.place()].unit))) << 32;
            }
            self.sort();
        }
    }

    /// The numbers of a toss are spread evenly, so dealing turns into about as many buckets as there
    /// are turns leaves each within a few places of its own.
    fn sort(&mut self) {
        let count = self.turns.len();
        if count < WORTH_BUCKETS {
            return self.turns.sort_unstable();
        }
        let bucket = |turn: Turn| (((turn.0 >> 32) * count as u64) >> 32) as usize;
        self.buckets.clear();
        self.buckets.resize(count + 1, 0);
        for &turn in &self.turns {
            self.buckets[bucket(turn) + 1] += 1;
        }
        for next in 1..count {
            self.buckets[next] += self.buckets[next - 1];
        }
        self.spare.resize(count, Turn::default());
        for &turn in &self.turns {
            let place = &mut self.buckets[bucket(turn)];
            self.spare[*place as usize] = turn;
            *place += 1;
        }
        std::mem::swap(&mut self.turns, &mut self.spare);
        for next in 1..count {
            let (turn, mut place) = (self.turns[next], next);
            while place > 0 && self.turns[place - 1] > turn {
                self.turns[place] = self.turns[place - 1];
                place -= 1;
            }
            self.turns[place] = turn;
        }
    }
}
