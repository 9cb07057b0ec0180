//! The broad phase: things by the square of the plane that they are in.

use std::ops::Range;

use super::{Contact, Sweep, Vec2, around};
use crate::Point;

/// A uniform grid of lists. Anything beyond the plane's edge falls in the nearest square.
#[derive(Clone, Debug, Default)]
pub struct Buckets<T> {
    side: f64,
    /// Squares to the metre.
    scale: f64,
    columns: usize,
    rows: usize,
    lists: Vec<Vec<T>>,
}

impl<T: Clone> Buckets<T> {
    /// Squares of at least `least_side`, and at most `most` of them along each axis.
    pub fn new(size: Vec2, least_side: f64, most: u32) -> Self {
        let side = least_side.max(size.x.max(size.y) / f64::from(most));
        let count = |length: f64| (length / side) as usize + 1;
        Self {
            side,
            scale: side.recip(),
            columns: count(size.x),
            rows: count(size.y),
            lists: vec![Vec::new(); count(size.x) * count(size.y)],
        }
    }

    #[inline]
    fn square(&self, at: Vec2) -> (usize, usize) {
        let along = |metres: f64, count: usize| {
            (((metres * self.scale) as i32).max(0) as usize).min(count - 1)
        };
        (along(at.x, self.columns), along(at.y, self.rows))
    }

    /// The places in `lists` of the squares that a box touches, a row at a time.
    #[inline]
    fn rows(&self, (min, max): (Vec2, Vec2)) -> impl Iterator<Item = Range<usize>> + use<T> {
        let ((left, top), (right, bottom), columns) =
            (self.square(min), self.square(max), self.columns);
        (top..bottom + 1).map(move |row| row * columns + left..row * columns + right.max(left) + 1)
    }

    /// The list of the square that holds a place.
    #[inline]
    pub fn list_mut(&mut self, at: Vec2) -> &mut Vec<T> {
        let (column, row) = self.square(at);
        &mut self.lists[row * self.columns + column]
    }

    /// The column and row of the square that holds a place.
    #[inline]
    pub fn square_of(&self, at: Vec2) -> Point {
        let (column, row) = self.square(at);
        Point::new(column as i32, row as i32)
    }

    /// How many columns and rows of squares there are, and the length of their sides.
    pub fn layout(&self) -> (u32, u32, f64) {
        (self.columns as u32, self.rows as u32, self.side)
    }

    /// The list of the square in a column and row.
    #[inline]
    pub fn list(&self, square: Point) -> &[T] {
        &self.lists[square.y as usize * self.columns + square.x as usize]
    }

    /// Lists something in every square that a box touches.
    pub fn spread(&mut self, bounds: (Vec2, Vec2), item: T) {
        self.rows(bounds).flatten().for_each(|index| self.lists[index].push(item.clone()));
    }

    /// Undoes [`Buckets::spread`].
    pub fn withdraw(&mut self, bounds: (Vec2, Vec2), item: &T)
    where
        T: PartialEq,
    {
        self.rows(bounds).flatten().for_each(|index| self.lists[index].retain(|it| it != item));
    }

    /// What is listed in the squares within `reach` of a place.
    pub fn near(&self, at: Vec2, reach: f64) -> impl Iterator<Item = &T> {
        self.rows(around(at, at, reach)).flat_map(|row| &self.lists[row]).flatten()
    }

    /// Whether `test` accepts any of what [`Buckets::near`] lists.
    #[inline]
    pub fn any_near(&self, at: Vec2, reach: f64, test: impl Fn(&T) -> bool) -> bool {
        let mut rows = self.rows(around(at, at, reach));
        rows.any(|row| self.lists[row].iter().any(|list| list.iter().any(&test)))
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
        let longest = self.side * f64::from((self.columns + self.rows) as u32);
        let (mut searched, length) = (0.0, sweep.distance.min(longest));
        // A stretch at a time, so that a long sweep looks only along its line, and stops early.
        loop {
            let next = length.min(searched + 2.0 * self.side.max(reach));
            let squares =
                self.rows(around(sweep.at(searched), sweep.at(next), reach + sweep.radius));
            for row in squares {
                for list in &self.lists[row] {
                    for new in list.iter().filter_map(&test) {
                        let beats = |old: &(Contact, R)| {
                            let by_distance = new.0.distance.total_cmp(&old.0.distance);
                            by_distance.then_with(|| new.1.cmp(&old.1)).is_lt()
                        };
                        if best.as_ref().is_none_or(beats) {
                            best = Some(new);
                        }
                    }
                }
            }
            if next >= length || best.as_ref().is_some_and(|(contact, _)| contact.distance < next) {
                return best;
            }
            searched = next;
        }
    }
}
