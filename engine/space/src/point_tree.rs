//! A fixed set of points that can be searched from the nearest outward.

use crate::Point;

/// A part with no more points than this is not split.
const LEAF: usize = 8;

/// A k-d tree. Each part is split in half across its longer side.
#[derive(Clone, Debug, Default)]
pub struct PointTree {
    points: Vec<Point>,
    /// The corners of each part. Those of part `n` have their halves at `2n + 1` and `2n + 2`.
    corners: Vec<[Point; 2]>,
}

impl PointTree {
    /// A point that is listed several times is held once.
    pub fn new(mut points: Vec<Point>) -> Self {
        points.sort_unstable();
        points.dedup();
        let mut corners = Vec::new();
        if !points.is_empty() {
            split(&mut points, 0, &mut corners);
        }
        Self { points, corners }
    }

    /// Its points, in no useful order.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// As [`CellSets::best_first`](crate::CellSets::best_first), but `visit` may also be given points
    /// that cost too much.
    pub fn best_first(
        &self,
        highest: &mut u128,
        least: &impl Fn(Point, Point) -> u128,
        visit: &mut impl FnMut(Point, &mut u128),
    ) {
        if self.corners.first().is_some_and(|&[min, max]| least(min, max) <= *highest) {
            self.descend(0, &self.points, highest, least, visit);
        }
    }

    fn descend(
        &self,
        part: usize,
        points: &[Point],
        highest: &mut u128,
        least: &impl Fn(Point, Point) -> u128,
        visit: &mut impl FnMut(Point, &mut u128),
    ) {
        if points.len() <= LEAF {
            return points.iter().for_each(|&point| visit(point, highest));
        }
        let (low, high) = points.split_at(points.len() / 2);
        let mut halves = [(2 * part + 1, low), (2 * part + 2, high)].map(|(half, points)| {
            let [min, max] = self.corners[half];
            (least(min, max), half, points)
        });
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (cost, half, points) in halves {
            if cost <= *highest {
                self.descend(half, points, highest, least, visit);
            }
        }
    }
}

fn split(points: &mut [Point], part: usize, corners: &mut Vec<[Point; 2]>) {
    let [min, max] = points.iter().fold([points[0]; 2], |[min, max], point| {
        let min = Point::new(min.x.min(point.x), min.y.min(point.y));
        [min, Point::new(max.x.max(point.x), max.y.max(point.y))]
    });
    if corners.len() <= part {
        corners.resize(part + 1, [min, max]);
    }
    corners[part] = [min, max];
    if points.len() > LEAF {
        let (middle, is_wide) = (points.len() / 2, max.x.abs_diff(min.x) >= max.y.abs_diff(min.y));
        points.select_nth_unstable_by_key(middle, |point| if is_wide { point.x } else { point.y });
        let (low, high) = points.split_at_mut(middle);
        split(low, 2 * part + 1, corners);
        split(high, 2 * part + 2, corners);
    }
}
