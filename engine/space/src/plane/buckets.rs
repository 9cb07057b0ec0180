//! The broad phase: things by the square of the plane that they are in.

use std::ops::RangeInclusive;

use super::{Contact, Sweep, Vec2, around};

/// A uniform grid of lists. Anything beyond the plane's edge falls in the nearest square.
#[derive(Clone, Debug, Default)]
pub struct Buckets<T> {
    side: f64,
    columns: usize,
    lists: Vec<Vec<T>>,
}

impl<T: Clone> Buckets<T> {
    /// Squares of at least `least_side`, and at most `most` of them along each axis.
    pub fn new(size: Vec2, least_side: f64, most: u32) -> Self {
        let side = least_side.max(size.x.max(size.y) / f64::from(most));
        let count = |length: f64| (length / side) as usize + 1;
        Self {
            side,
            columns: count(size.x),
            lists: vec![Vec::new(); count(size.x) * count(size.y)],
        }
    }

    fn square(&self, at: Vec2) -> (usize, usize) {
        let rows = self.lists.len() / self.columns;
        (
            ((at.x / self.side) as usize).min(self.columns - 1),
            ((at.y / self.side) as usize).min(rows - 1),
        )
    }

    /// The places in `lists` of the squares that a box touches, a row at a time.
    fn rows(
        &self,
        (min, max): (Vec2, Vec2),
    ) -> impl Iterator<Item = RangeInclusive<usize>> + use<T> {
        let ((left, top), (right, bottom), columns) =
            (self.square(min), self.square(max), self.columns);
        (top..=bottom).map(move |row| row * columns + left..=row * columns + right.max(left))
    }

    /// The list of the square that holds a place.
    pub fn list_mut(&mut self, at: Vec2) -> &mut Vec<T> {
        let (column, row) = self.square(at);
        &mut self.lists[row * self.columns + column]
    }

    /// Lists something in every square that a box touches.
    pub fn spread(&mut self, bounds: (Vec2, Vec2), item: T) {
        self.rows(bounds).flatten().for_each(|index| self.lists[index].push(item.clone()));
    }

    /// What is listed in the squares within `reach` of a place.
    pub fn near(&self, at: Vec2, reach: f64) -> impl Iterator<Item = &T> {
        self.rows(around(at, at, reach)).flat_map(|row| &self.lists[row]).flatten()
    }

    /// The first contact that `test` gives for anything listed within `reach` of a sweep. `test` also
    /// gives what settles a tie. It may see one thing several times.
    pub fn first<R: Ord>(
        &self,
        sweep: &Sweep,
        reach: f64,
        test: impl Fn(&T) -> Option<(Contact, R)>,
    ) -> Option<(Contact, R)> {
        let mut best: Option<(Contact, R)> = None;
        // No sweep stays on the plane for longer than this.
        let longest = self.side * (self.columns + self.lists.len() / self.columns) as f64;
        let (mut searched, length) = (0.0, sweep.distance.min(longest));
        // A stretch at a time, so that a long sweep looks only along its line, and stops early.
        loop {
            let next = length.min(searched + 2.0 * self.side.max(reach));
            let squares =
                self.rows(around(sweep.at(searched), sweep.at(next), reach + sweep.radius));
            let found = squares.flat_map(|row| &self.lists[row]).flatten().filter_map(&test);
            best = best
                .into_iter()
                .chain(found)
                .min_by(|a, b| a.0.distance.total_cmp(&b.0.distance).then_with(|| a.1.cmp(&b.1)));
            if next >= length || best.as_ref().is_some_and(|(contact, _)| contact.distance < next) {
                return best;
            }
            searched = next;
        }
    }
}
