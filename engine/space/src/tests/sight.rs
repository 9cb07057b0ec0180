//! The line test and the field of view.

use super::*;
use crate::Blocks::{Shots, Sight};
use crate::MAX_COORD;

fn view(grid: &Grid, origin: Point, metric: Metric, range: i64) -> Vec<Point> {
    let mut seen = vec![p(-9, -9)];
    grid.field_of_view(origin, metric, range, &mut seen);
    seen
}

#[test]
fn a_touched_corner_does_not_block_but_a_clipped_one_does() {
    assert!(squares(&[".#", "#."]).clear(p(0, 0), p(1, 1), Sight));
    let grid = squares(&["..#..", "....."]);
    assert!(grid.clear(p(0, 0), p(3, 1), Sight));
    assert!(!grid.clear(p(0, 0), p(4, 1), Sight));
}

#[test]
fn the_end_cells_never_block() {
    for topology in TOPOLOGIES {
        let grid = drawn(topology, &["#.#."], false);
        assert!(grid.clear(p(0, 0), p(0, 0), Sight));
        assert!(grid.clear(p(0, 0), p(2, 0), Sight));
        assert!(!grid.clear(p(0, 0), p(3, 0), Sight));
        assert!(grid.clear(p(3, 0), p(4, 0), Sight));
        assert!(!grid.clear(p(3, 0), p(5, 0), Sight));
    }
}

#[test]
fn sight_and_shots_have_their_own_obstacles() {
    let grid = squares(&[".=.", ".*."]);
    let passes = |y| [Sight, Shots].map(|what| grid.clear(p(0, y), p(2, y), what));
    assert_eq!([passes(0), passes(1)], [[true, false], [false, true]]);
}

#[test]
fn a_hex_edge_blocks_only_between_two_walls() {
    for (row, is_clear) in [("##.", false), ("#..", true), (".#.", true), ("#=.", true)] {
        assert_eq!(hexes(&["...", row, "..."]).clear(p(1, 0), p(1, 2), Sight), is_clear, "{row}");
    }
    // Outside the map is wall.
    for (row, is_clear) in [("#.", false), (".#", true)] {
        assert_eq!(hexes(&["..", row, ".."]).clear(p(0, 0), p(0, 2), Sight), is_clear, "{row}");
    }
}

#[test]
fn the_farthest_points_and_ranges_are_answered() {
    let far = p(MAX_COORD, -MAX_COORD);
    for topology in TOPOLOGIES {
        let grid = drawn(topology, &["..", ".."], false);
        assert!(!grid.clear(far, p(-MAX_COORD, MAX_COORD), Sight));
        assert_eq!(view(&grid, far, Metric::Euclidean, i64::MAX), []);
        assert_eq!(view(&grid, p(0, 0), Metric::Euclidean, i64::MAX).len(), 4);
        assert_eq!(view(&grid, p(0, 0), Metric::Euclidean, 0), [p(0, 0)]);
        assert_eq!(view(&grid, p(0, 0), Metric::Chebyshev, -1), []);
    }
}

#[test]
fn a_view_spans_the_widest_map() {
    let (open, pillar) = (".".repeat(4096), ".".repeat(4000) + "#" + &".".repeat(95));
    for topology in TOPOLOGIES {
        let grid = drawn(topology, &[&pillar, &open], false);
        let seen = view(&grid, p(0, 0), Metric::Chebyshev, i64::MAX);
        assert!(seen.contains(&p(4000, 0)) && !seen.contains(&p(4001, 0)));
        assert!(seen.contains(&p(4095, 1)));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_line_test_is_exact_and_symmetric(grid in any_grid(7), a in any_point(-1..9)) {
        for b in rectangle(p(-1, -1), p(8, 8)) {
            let crossed = oracle::crossed(grid.topology(), a, b);
            let blocks = |&cell: &Point| grid.blocks(cell, Sight);
            let clear = crossed.iter().all(|(cell, _)| *cell == b || !blocks(cell))
                && !oracle::seams(grid.topology(), a, b).iter().any(|pair| pair.iter().all(blocks));
            prop_assert_eq!(grid.clear(a, b, Sight), clear, "to {}", b);
            prop_assert_eq!(grid.clear(b, a, Sight), clear, "from {}", b);
        }
    }

    #[test]
    fn the_field_of_view_is_the_line_test(
        grid in any_grid(22), origin in any_point(-2..26), halves in 0..70i64,
    ) {
        let range = halves * CELL / 2;
        for metric in METRICS {
            let clear = |cell: &Point| grid.clear(origin, *cell, Sight);
            let expected: Vec<_> = grid.disc(metric, origin, range).filter(clear).collect();
            prop_assert_eq!(view(&grid, origin, metric, range), expected);
        }
    }
}
