//! The working memory of a search, reused so that a short search on a big map stays cheap.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Coin, Point};

/// Below this, a node's mark holds the step that entered it and whether it was expanded.
const STAMP: u64 = 32;
const EXPANDED: u64 = 16;

thread_local! {
    static SPARE: Cell<Option<Frontier>> = const { Cell::new(None) };
}

/// The cells that a search has reached, and those that it has yet to expand.
#[derive(Default)]
pub(super) struct Frontier {
    /// For each cell, the price paid to reach it and its mark. Plain zeroed integers let the
    /// system put off providing a page until a search touches it.
    nodes: Vec<[u64; 2]>,
    /// Marks below this belong to earlier searches, which saves clearing them.
    stamp: u64,
    /// Keys hold the estimated total, then the estimate left, then the cell's rank, so none tie.
    queue: BinaryHeap<Reverse<u128>>,
    /// Cells whose total equals `total`. Nothing can beat them, so they skip the queue.
    ready: Vec<Point>,
    /// The estimated total of the cell being expanded.
    total: u64,
    coin: Coin,
}

impl Frontier {
    /// Lends out an empty frontier. A search begun inside `search` gets one of its own.
    pub fn with<T>(cells: usize, coin: Coin, search: impl FnOnce(&mut Self) -> T) -> T {
        let mut frontier = SPARE.take().unwrap_or_default();
        if frontier.nodes.len() < cells {
            frontier.nodes = vec![[0; 2]; cells];
        }
        frontier.stamp += STAMP;
        frontier.queue.clear();
        frontier.ready.clear();
        (frontier.total, frontier.coin) = (0, coin);
        let found = search(&mut frontier);
        SPARE.set(Some(frontier));
        found
    }

    /// Whether `paid` is the lowest price yet for the cell at `index`.
    #[inline]
    pub fn improves(&self, index: usize, paid: u64) -> bool {
        self.beats(self.nodes[index], paid)
    }

    /// [`Frontier::improves`], for a node from [`Frontier::around`].
    #[inline]
    pub fn beats(&self, [best, mark]: [u64; 2], paid: u64) -> bool {
        (mark < self.stamp) | (paid < best)
    }

    #[inline(always)]
    pub fn around(&self, centre: usize, width: usize) -> [&[[u64; 2]; 3]; 3] {
        super::around(&self.nodes, centre, width)
    }

    /// Records that `cell`, at `index`, is best entered from its neighbour `from`.
    #[inline]
    pub fn reach(&mut self, index: usize, cell: Point, from: Point, paid: u64, estimate: u64) {
        let step = (cell.x - from.x + 1) | (cell.y - from.y + 1) << 2;
        self.nodes[index] = [paid, self.stamp | step as u64];
        let total = paid + estimate;
        if total == self.total {
            self.ready.push(cell);
        } else {
            let rest = (estimate >> 26) << 32 | u64::from(self.coin.rank(cell));
            self.queue.push(Reverse(u128::from(total) << 64 | u128::from(rest)));
        }
    }

    /// Of the cells that `expand` makes ready, the coin decides which comes first, and not the order
    /// in which it tried its moves.
    #[inline(always)]
    pub fn with_fair_ties(&mut self, expand: impl FnOnce(&mut Self)) {
        let before = self.ready.len();
        expand(self);
        if let tied @ [_, _, ..] = &mut self.ready[before..] {
            tied.sort_unstable_by_key(|&cell| self.coin.rank(cell));
        }
    }

    /// The most promising cell that is not yet expanded, and the price paid to reach it.
    #[inline]
    pub fn pop(&mut self, width: usize) -> Option<(Point, u64)> {
        loop {
            let cell = match self.ready.pop() {
                Some(cell) => cell,
                None => {
                    let Reverse(key) = self.queue.pop()?;
                    self.total = (key >> 64) as u64;
                    self.coin.cell(key as u32)
                }
            };
            let [paid, mark] = &mut self.nodes[cell.y as usize * width + cell.x as usize];
            if *mark & EXPANDED == 0 {
                *mark |= EXPANDED;
                return Some((cell, *paid));
            }
        }
    }

    /// The cells entered on the way from `start` to `end`.
    pub fn trace(&self, width: usize, start: Point, end: Point) -> Vec<Point> {
        let mut path = Vec::new();
        let mut cell = end;
        while cell != start {
            path.push(cell);
            let [_, mark] = self.nodes[cell.y as usize * width + cell.x as usize];
            cell = Point::new(cell.x + 1 - (mark & 3) as i32, cell.y + 1 - (mark >> 2 & 3) as i32);
        }
        path.reverse();
        path
    }
}
