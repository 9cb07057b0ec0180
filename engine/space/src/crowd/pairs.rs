//! Finding the bodies that are near each other, whatever mix of sizes they have.
//!
//! Bodies are classed by size. Each class is sorted into rows as high as its largest needs, so a giant
//! widens no search but its own.

use crate::Vec2;

/// A circle within which a body minds others.
#[derive(Clone, Copy, Debug)]
struct Entry {
    class: u32,
    row: i32,
    at: Vec2,
    extent: f64,
    index: u32,
}

/// It keeps its memory from one tick to the next.
#[derive(Debug, Default)]
pub(super) struct PairFinder {
    unsorted: Vec<Entry>,
    keys: Vec<u128>,
    entries: Vec<Entry>,
    /// Each class that is in use, with the largest extent in it.
    classes: Vec<(u32, f64)>,
}

/// With fewer bodies, trying every pair is quicker than sorting them.
const WORTH_SORTING: usize = 24;

fn row_of(y: f64, extent: f64) -> i32 {
    (y / (2.0 * extent)) as i32
}

impl PairFinder {
    /// Gives `visit` each pair of circles that overlap, once, by their indices. It gives up, with `None`,
    /// once it has tried `most` pairs.
    #[inline]
    pub fn each_pair(
        &mut self,
        circles: impl Iterator<Item = (Vec2, f64)>,
        mut most: usize,
        mut visit: impl FnMut(usize, usize),
    ) -> Option<()> {
        let mut try_pair = |a: &Entry, b: &Entry| {
            let (line, reach) = (b.at - a.at, a.extent + b.extent);
            if line.dot(line) < reach * reach {
                visit(a.index as usize, b.index as usize);
            }
            most = most.checked_sub(1)?;
            Some(())
        };
        self.unsorted.clear();
        self.unsorted.extend(circles.zip(0..).map(|((at, extent), index)| {
            // The exponent of its size.
            let class = (extent.to_bits() >> 52) as u32;
            Entry { class, row: 0, at, extent, index }
        }));
        if self.unsorted.len() < WORTH_SORTING {
            for (place, a) in self.unsorted.iter().enumerate() {
                self.unsorted[place + 1..].iter().try_for_each(|b| try_pair(a, b))?;
            }
            return Some(());
        }
        self.sort();
        let classes =
            Vec::from_iter(self.entries.chunk_by(|a, b| a.class == b.class).zip(&self.classes));
        for (place, &(entries, &(_, widest))) in classes.iter().enumerate() {
            within_class(entries, widest, &mut try_pair)?;
            for &(smaller, &(_, their_widest)) in &classes[..place] {
                entries
                    .iter()
                    .try_for_each(|it| around(it, smaller, their_widest, &mut try_pair))?;
            }
        }
        Some(())
    }

    fn sort(&mut self) {
        self.classes.clear();
        for entry in &self.unsorted {
            match self.classes.iter_mut().find(|it| it.0 == entry.class) {
                Some((_, widest)) => *widest = widest.max(entry.extent),
                None => self.classes.push((entry.class, entry.extent)),
            }
        }
        self.classes.sort_by_key(|it| it.0);
        self.keys.clear();
        for entry in &mut self.unsorted {
            let widest = self.classes.iter().find(|it| it.0 == entry.class).map_or(1.0, |it| it.1);
            entry.row = row_of(entry.at.y, widest);
            let parts = [entry.class, entry.row as u32, entry.at.point().x as u32, entry.index];
            self.keys.push(parts.into_iter().fold(0, |key, part| key << 32 | u128::from(part)));
        }
        // Bodies mostly lie in runs that are in order already, which this sort makes use of.
        self.keys.sort();
        self.entries.clear();
        self.entries.extend(self.keys.iter().map(|&key| self.unsorted[key as u32 as usize]));
    }
}

/// Pairs each with those after it in its row, and with those in the next.
#[inline]
fn within_class(
    entries: &[Entry],
    widest: f64,
    try_pair: &mut impl FnMut(&Entry, &Entry) -> Option<()>,
) -> Option<()> {
    let mut below = 0;
    for (place, own) in entries.iter().enumerate() {
        let (left, right) = (own.at.x - own.extent - widest, own.at.x + own.extent + widest);
        while entries.get(below).is_some_and(|it| (it.row, it.at.x) < (own.row + 1, left)) {
            below += 1;
        }
        for (first, row) in [(place + 1, own.row), (below, own.row + 1)] {
            let mut near =
                entries[first..].iter().take_while(|it| it.row == row && it.at.x <= right);
            near.try_for_each(|other| try_pair(own, other))?;
        }
    }
    Some(())
}

/// Pairs one with those of a smaller class.
fn around(
    own: &Entry,
    mut entries: &[Entry],
    widest: f64,
    try_pair: &mut impl FnMut(&Entry, &Entry) -> Option<()>,
) -> Option<()> {
    let reach = own.extent + widest;
    let (left, right) = (own.at.x - reach, own.at.x + reach);
    let (mut row, last) = (row_of(own.at.y - reach, widest), row_of(own.at.y + reach, widest));
    loop {
        entries = &entries[entries.partition_point(|it| (it.row, it.at.x) < (row, left))..];
        let Some(first) = entries.first().filter(|it| it.row <= last) else { return Some(()) };
        let mut near = entries.iter().take_while(|it| it.row == row && it.at.x <= right);
        near.try_for_each(|other| try_pair(own, other))?;
        row = first.row.max(row + 1);
    }
}
