//! Sets of cells and remoteness, against looking at every cell.

use std::collections::BTreeSet;

use super::*;
use crate::{CellSets, MAX_COORD, SetMask};

const SPACES: [Topology; 3] = [Topology::Square, Topology::Hex, Topology::Plane];

/// Sets that cells have been put in and taken out of, and the pairs of set and cell that are left.
#[derive(Debug)]
struct Filled {
    sets: CellSets,
    members: BTreeSet<(usize, Point)>,
}

impl Filled {
    fn cells(&self, mask: SetMask) -> BTreeSet<Point> {
        self.members.iter().filter(|(set, _)| mask >> set & 1 == 1).map(|&(_, cell)| cell).collect()
    }
}

/// The sides lie on both sides of each size at which another level is needed.
fn any_filled() -> impl Strategy<Value = (Filled, Point)> {
    let side = || prop::sample::select(&[1, 7, 8, 9, 64, 65, 200, 513][..]);
    (side(), side(), 1..=CellSets::MOST).prop_flat_map(|(width, height, count)| {
        let changes = prop::collection::vec((0..count, 0..width, 0..height, any::<bool>()), 0..120);
        changes.prop_map(move |changes| {
            let mut sets = CellSets::new(width as u32, height as u32, count);
            let mut members = BTreeSet::new();
            for &(set, x, y, _) in &changes {
                sets.insert(set, p(x, y));
                members.insert((set, p(x, y)));
            }
            for &(set, x, y, _) in changes.iter().filter(|(.., goes)| *goes) {
                sets.remove(set, p(x, y));
                members.remove(&(set, p(x, y)));
            }
            (Filled { sets, members }, p(width, height))
        })
    })
}

/// A place on a map of this size or a little off it, from percentages.
fn scaled(percent: Point, size: Point) -> Point {
    p(percent.x * size.x / 100, percent.y * size.y / 100)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn each_member_between_two_corners_is_offered_once(
        (filled, size) in any_filled(),
        mask: SetMask,
        boxes in prop::collection::vec((any_point(-20..110), any_point(-5..120)), 8),
    ) {
        let members = filled.cells(mask);
        let percentages = boxes.into_iter().map(|(min, span)| {
            (scaled(min, size), scaled(p(min.x + span.x, min.y + span.y), size))
        });
        let single_cells = filled.members.iter().take(4).map(|&(_, cell)| (cell, cell));
        let everything = (p(i32::MIN, i32::MIN), p(i32::MAX, i32::MAX));
        for (min, max) in percentages.chain(single_cells).chain([everything]) {
            let is_inside =
                |it: &Point| (min.x..=max.x).contains(&it.x) && (min.y..=max.y).contains(&it.y);
            let expected = Vec::from_iter(members.iter().copied().filter(is_inside));
            let mut offered = Vec::new();
            let mut refuse = |cell| {
                offered.push(cell);
                false
            };
            prop_assert!(!filled.sets.any_between(min, max, mask, &mut refuse));
            offered.sort();
            prop_assert_eq!(&offered, &expected, "from {} to {}", min, max);

            let mut offers = 0;
            let mut accept = |_| {
                offers += 1;
                true
            };
            let found = filled.sets.any_between(min, max, mask, &mut accept);
            prop_assert_eq!((found, offers), (!expected.is_empty(), expected.len().min(1)));
        }
    }

    #[test]
    fn best_first_visits_every_member_of_least_cost(
        (filled, size) in any_filled(),
        mask: SetMask,
        from in any_point(-20..120),
        limit in prop_oneof![Just(u128::MAX), 0..100_u128],
    ) {
        let from = scaled(from, size);
        for (space, metric) in SPACES.into_iter().flat_map(|it| METRICS.map(|metric| (it, metric))) {
            let cost = |cell| u128::from(space.remoteness(metric, from, cell));
            let best_of = |cells: BTreeSet<Point>| {
                let least = cells.iter().map(|&cell| cost(cell)).min().filter(|&it| it <= limit);
                Vec::from_iter(cells.into_iter().filter(|&cell| Some(cost(cell)) == least))
            };
            let least = |min, max| space.least_remoteness(metric, from, min, max).into();
            let (mut highest, mut visited) = (limit, BTreeSet::new());
            filled.sets.best_first(mask, &mut highest, &least, &mut |cell, highest| {
                assert!(visited.insert(cell), "{cell} is visited twice");
                *highest = cost(cell).min(*highest);
            });
            prop_assert!(visited.is_subset(&filled.cells(mask)));
            prop_assert_eq!(best_of(visited), best_of(filled.cells(mask)), "{:?} {:?}", space, metric);
        }
    }

    #[test]
    fn no_cell_between_two_corners_is_below_the_least_remoteness(
        from in any_point(-12..12),
        min in any_point(-12..12),
        span in any_point(0..8),
    ) {
        let max = p(min.x + span.x, min.y + span.y);
        for (space, metric) in SPACES.into_iter().flat_map(|it| METRICS.map(|metric| (it, metric))) {
            let all = rectangle(min, max).map(|cell| space.remoteness(metric, from, cell));
            let (bound, least) = (space.least_remoteness(metric, from, min, max), all.min().unwrap());
            prop_assert!(bound <= least, "{space:?} {metric:?}: {bound} is above {least}");
            prop_assert!(space == Topology::Hex || bound == least);
        }
    }

    #[test]
    fn remoteness_agrees_with_within_on_both_sides_of_the_distance(
        (a, b) in prop::sample::select(&[4, 100, MAX_COORD][..])
            .prop_flat_map(|most| (any_point(-most..most), any_point(-most..most))),
        other in -CELL..200 * CELL,
    ) {
        for (space, metric) in SPACES.into_iter().flat_map(|it| METRICS.map(|metric| (it, metric))) {
            let distance = space.distance(metric, a, b);
            for range in [distance - 1, distance, distance + 1, other, -1, 0, i64::MIN, i64::MAX] {
                let most = space.remoteness_within(metric, range);
                let is_within = most.is_some_and(|most| space.remoteness(metric, a, b) <= most);
                prop_assert_eq!(is_within, range >= distance, "{:?} {:?} {}", space, metric, range);
                prop_assert_eq!(is_within, space.within(metric, a, b, range));
            }
        }
    }
}
