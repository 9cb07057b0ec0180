//! The line test from its definition: clip the line against each cell's outline. It shares no
//! code or coordinates with the crate.

use super::{p, rectangle};
use crate::{Point, Topology};

/// A fraction of the way from one centre to the other, with a positive denominator.
pub type Fraction = (i64, i64);

/// The centre on a stretched drawing in which every corner has whole coordinates.
fn centre(topology: Topology, cell: Point) -> (i64, i64) {
    let (x, y) = (i64::from(cell.x), i64::from(cell.y));
    match topology {
        Topology::Square | Topology::Plane => (2 * x, 2 * y),
        Topology::Hex => (2 * x + y.rem_euclid(2), 3 * y),
    }
}

fn corners(topology: Topology) -> &'static [(i64, i64)] {
    match topology {
        Topology::Square | Topology::Plane => &[(1, -1), (1, 1), (-1, 1), (-1, -1)],
        Topology::Hex => &[(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)],
    }
}

fn less(a: Fraction, b: Fraction) -> bool {
    a.0 * b.1 < b.0 * a.1
}

/// When the segment from `a` to `b` enters the inside of `cell`, if it does.
fn entry(topology: Topology, a: Point, b: Point, cell: Point) -> Option<Fraction> {
    let [a, b, cell] = [a, b, cell].map(|point| centre(topology, point));
    let outline = corners(topology);
    let (mut enters, mut leaves) = ((0, 1), (1, 1));
    for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let depth = |(x, y): (i64, i64)| {
            (to.0 - from.0) * (y - cell.1 - from.1) - (to.1 - from.1) * (x - cell.0 - from.0)
        };
        let (start, gain) = (depth(a), depth(b) - depth(a));
        if gain > 0 && less(enters, (-start, gain)) {
            enters = (-start, gain);
        } else if gain < 0 && less((start, -gain), leaves) {
            leaves = (start, -gain);
        } else if gain == 0 && start <= 0 {
            return None;
        }
    }
    less(enters, leaves).then_some(enters)
}

/// The cells after `a` whose inside the segment to `b` crosses, in order, with the time of entry.
pub fn crossed(topology: Topology, a: Point, b: Point) -> Vec<(Point, Fraction)> {
    let around =
        rectangle(p(a.x.min(b.x) - 1, a.y.min(b.y) - 1), p(a.x.max(b.x) + 1, a.y.max(b.y) + 1));
    let mut cells: Vec<_> = around
        .filter(|&cell| cell != a)
        .filter_map(|cell| Some((cell, entry(topology, a, b, cell)?)))
        .collect();
    cells.sort_by(|(_, a), (_, b)| (a.0 * b.1).cmp(&(b.0 * a.1)));
    cells
}

/// The pairs of cells along whose shared edge the segment from `a` to `b` runs.
pub fn seams(topology: Topology, a: Point, b: Point) -> Vec<[Point; 2]> {
    let ((ax, ay), (bx, by)) = (centre(topology, a), centre(topology, b));
    let is_on_it = |&(x, y): &(i64, i64)| {
        (x - ax) * (by - ay) == (y - ay) * (bx - ax)
            && (x - ax) * (x - bx) + (y - ay) * (y - by) < 0
    };
    let around =
        rectangle(p(a.x.min(b.x) - 1, a.y.min(b.y) - 1), p(a.x.max(b.x) + 1, a.y.max(b.y) + 1));
    let (mut pairs, mut edges) = (Vec::new(), std::collections::BTreeMap::new());
    for cell in around {
        let (x, y) = centre(topology, cell);
        let outline = Vec::from_iter(corners(topology).iter().map(|it| (x + it.0, y + it.1)));
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            if is_on_it(&from) && is_on_it(&to) {
                let other = edges.insert((from.min(to), from.max(to)), cell);
                pairs.extend(other.map(|other| [other, cell]));
            }
        }
    }
    pairs
}
