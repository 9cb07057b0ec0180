//! Sets of cells that can be searched without looking at the empty parts of the map.

use crate::{Point, bits};

/// Each node covers 8 by 8 nodes of the level below, so a side shrinks by this many bits a level.
const SHIFT: u32 = 3;

/// Which of the sets in a [`CellSets`] a search looks at: a bit for each.
pub type SetMask = u16;

/// Up to 16 sets of cells on one map. Each is a pyramid of bitmaps: the lowest level has a bit for
/// each cell, and each level above has a bit for each word below that is not empty.
#[derive(Clone, Debug)]
pub struct CellSets {
    sets: usize,
    last: Point,
    levels: Vec<Level>,
}

#[derive(Clone, Debug)]
struct Level {
    columns: usize,
    /// By row, then column, then set.
    words: Vec<u64>,
}

/// A square part of one word, as its bits. Its corner and half of its side are counted in those.
struct Square {
    level: u32,
    corner: Point,
    half: i32,
    word: u64,
}

impl CellSets {
    /// The most sets that there can be.
    pub const MOST: usize = SetMask::BITS as usize;

    /// Empty sets on a map of this size.
    pub fn new(width: u32, height: u32, sets: usize) -> Self {
        let sets = sets.clamp(1, Self::MOST);
        let (mut columns, mut rows) = (width.max(1) as usize, height.max(1) as usize);
        let mut levels = Vec::new();
        while levels.is_empty() || columns > 1 || rows > 1 {
            (columns, rows) = (columns.div_ceil(8), rows.div_ceil(8));
            levels.push(Level { columns, words: vec![0; columns * rows * sets] });
        }
        Self { sets, last: Point::new(width as i32 - 1, height as i32 - 1), levels }
    }

    /// Adds a cell of the map to a set.
    #[inline]
    pub fn insert(&mut self, set: usize, cell: Point) {
        let (mut x, mut y) = (cell.x as usize, cell.y as usize);
        for level in &mut self.levels {
            let word = &mut level.words[(y / 8 * level.columns + x / 8) * self.sets + set];
            let was_empty = *word == 0;
            *word |= 1 << (y % 8 * 8 + x % 8);
            if !was_empty {
                return;
            }
            (x, y) = (x / 8, y / 8);
        }
    }

    /// Takes a cell of the map out of a set.
    #[inline]
    pub fn remove(&mut self, set: usize, cell: Point) {
        let (mut x, mut y) = (cell.x as usize, cell.y as usize);
        for level in &mut self.levels {
            let word = &mut level.words[(y / 8 * level.columns + x / 8) * self.sets + set];
            *word &= !(1 << (y % 8 * 8 + x % 8));
            if *word != 0 {
                return;
            }
            (x, y) = (x / 8, y / 8);
        }
    }

    /// Offers each member between two corners, both included, until one is accepted.
    #[inline]
    pub fn any_between(
        &self,
        min: Point,
        max: Point,
        sets: SetMask,
        accept: &mut impl FnMut(Point) -> bool,
    ) -> bool {
        let min = Point::new(min.x.max(0), min.y.max(0));
        let max = Point::new(max.x.min(self.last.x), max.y.min(self.last.y));
        if min.x > max.x || min.y > max.y {
            return false;
        }
        // It starts at the lowest level on which the box most likely lies within one word.
        let side = (max.x - min.x).max(max.y - min.y) as u32;
        let level = ((side * 3 / 2).max(1).ilog2() / SHIFT).min(self.levels.len() as u32 - 1);
        let shift = SHIFT * (level + 1);
        for y in min.y >> shift..(max.y >> shift) + 1 {
            for x in min.x >> shift..(max.x >> shift) + 1 {
                let word = self.word(level, Point::new(x, y), sets);
                if word != 0 && self.any_in(level, Point::new(x, y), word, [min, max], sets, accept)
                {
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn any_in(
        &self,
        level: u32,
        node: Point,
        word: u64,
        corners: [Point; 2],
        sets: SetMask,
        accept: &mut impl FnMut(Point) -> bool,
    ) -> bool {
        let members = word & within(level, node, corners);
        members != 0 && self.any_of(level, node, members, corners, sets, accept)
    }

    fn any_of(
        &self,
        level: u32,
        node: Point,
        members: u64,
        corners: [Point; 2],
        sets: SetMask,
        accept: &mut impl FnMut(Point) -> bool,
    ) -> bool {
        bits(members).map(|bit| child(node, bit)).any(|child| match level {
            0 => accept(child),
            _ => {
                let word = self.word(level - 1, child, sets);
                self.any_in(level - 1, child, word, corners, sets, accept)
            }
        })
    }

    /// Visits members from the most promising on, for a search that wants the one of least cost.
    ///
    /// `least` gives a cost that no cell between two corners is below. `visit` is given a cell and
    /// the highest cost that is still of interest, which it may lower.
    pub fn best_first(
        &self,
        sets: SetMask,
        highest: &mut u128,
        least: &impl Fn(Point, Point) -> u128,
        visit: &mut impl FnMut(Point, &mut u128),
    ) {
        let level = self.levels.len() as u32 - 1;
        let top = Square {
            level,
            corner: Point::default(),
            half: 4,
            word: self.word(level, Point::default(), sets),
        };
        self.descend(top, sets, highest, least, visit);
    }

    /// Searches the quarters of a square, the most promising first.
    fn descend(
        &self,
        Square { level, corner, half, word }: Square,
        sets: SetMask,
        highest: &mut u128,
        least: &impl Fn(Point, Point) -> u128,
        visit: &mut impl FnMut(Point, &mut u128),
    ) {
        let (shift, rows) = (SHIFT * level, u64::MAX >> (64 - 8 * half));
        let first_quarter = rows & (((1 << half) - 1) * (u64::MAX / 0xff));
        let (mut quarters, mut count) = ([(0, Point::default(), 0); 4], 0);
        for (right, down) in [(0, 0), (half, 0), (0, half), (half, half)] {
            let Point { x, y } = Point::new(corner.x + right, corner.y + down);
            let members = word & first_quarter << ((y & 7) * 8 + (x & 7));
            if members != 0 {
                let last = Point::new(((x + half) << shift) - 1, ((y + half) << shift) - 1);
                let cost = least(Point::new(x << shift, y << shift), last);
                let mut place = count;
                while place > 0 && quarters[place - 1].0 > cost {
                    (quarters[place], place) = (quarters[place - 1], place - 1);
                }
                (quarters[place], count) = ((cost, Point::new(x, y), members), count + 1);
            }
        }
        for &(cost, corner, word) in &quarters[..count] {
            let inner = match (level, half) {
                _ if cost > *highest => return,
                (0, 1) => {
                    visit(corner, highest);
                    continue;
                }
                (_, 1) => {
                    let word = self.word(level - 1, corner, sets);
                    Square { level: level - 1, corner: child(corner, 0), half: 4, word }
                }
                _ => Square { level, corner, half: half / 2, word },
            };
            self.descend(inner, sets, highest, least, visit);
        }
    }

    #[inline(always)]
    fn word(&self, level: u32, node: Point, sets: SetMask) -> u64 {
        let level = &self.levels[level as usize];
        let first = (node.y as usize * level.columns + node.x as usize) * self.sets;
        let wanted = u64::from(sets) & ((1 << self.sets) - 1);
        bits(wanted).fold(0, |word, set| word | level.words[first + set as usize])
    }
}

/// The bits of a node that lie between two corners.
#[inline(always)]
fn within(level: u32, node: Point, [min, max]: [Point; 2]) -> u64 {
    let along = |cell: i32, node: i32| ((cell >> (SHIFT * level)) - node * 8).clamp(0, 7);
    let (left, right) = (along(min.x, node.x), along(max.x, node.x));
    let rows =
        u64::MAX << (8 * along(min.y, node.y)) & u64::MAX >> (8 * (7 - along(max.y, node.y)));
    rows & (u64::from(u8::MAX << left & u8::MAX >> (7 - right)) * (u64::MAX / 0xff))
}

#[inline(always)]
fn child(node: Point, bit: u32) -> Point {
    Point::new(node.x * 8 + bit as i32 % 8, node.y * 8 + bit as i32 / 8)
}
