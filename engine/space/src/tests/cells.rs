//! Neighbours, distances and terrain.

use serde_json::{from_value, json, to_value};

use super::*;
use crate::Topology::{Hex, Square};
use crate::{Blocks, Diagonals, Dir, MAX_COORD};

#[test]
fn values_are_spelled_as_content_writes_them() {
    assert_eq!(to_value(p(3, -4)).unwrap(), json!([3, -4]));
    assert_eq!(from_value::<Point>(json!([3, -4])).unwrap(), p(3, -4));
    assert!(from_value::<Point>(json!([3, 4, 5])).is_err());
    assert_eq!(p(3, -4).to_string(), "[3, -4]");
    assert_eq!(
        to_value((Hex, Metric::default(), Diagonals::RootTwo)).unwrap(),
        json!(["hex", "chebyshev", "root_two"])
    );
    for &dir in Square.dirs() {
        assert_eq!(to_value(dir).unwrap(), json!(dir.name()));
        assert_eq!(dir.name().parse(), Ok(dir));
    }
    assert!("up".parse::<Dir>().unwrap_err().contains("`up`"));
}

#[test]
fn odd_hex_rows_are_shifted_right() {
    let around = |cell| Hex.dirs().iter().map(|&d| Hex.step(cell, d).unwrap()).collect::<Vec<_>>();
    assert_eq!(around(p(2, 2)), [p(2, 1), p(3, 2), p(2, 3), p(1, 3), p(1, 2), p(1, 1)]);
    assert_eq!(around(p(2, 1)), [p(3, 0), p(3, 1), p(3, 2), p(2, 2), p(1, 1), p(2, 0)]);
    assert_eq!(Hex.step(p(2, -1), Dir::SE), Some(p(3, 0)));
    assert_eq!([Dir::N, Dir::S].map(|dir| Hex.step(p(2, 2), dir)), [None, None]);
    assert_eq!(Square.step(p(2, 2), Dir::NE), Some(p(3, 1)));
}

#[test]
fn direction_changes_halfway_between_two() {
    // 12/29 is just under tan 22.5°, and 5/12 just over.
    for (to, dir) in [(p(29, 12), Dir::E), (p(12, 5), Dir::SE), (p(-12, -29), Dir::N)] {
        assert_eq!(Square.direction(p(0, 0), to, crate::Coin::default), Some(dir), "{to}");
    }
    // [6, 4] is exactly between E and SE.
    for (to, dirs) in
        [(p(7, 4), [Dir::E; 2]), (p(6, 4), [Dir::E, Dir::SE]), (p(5, 4), [Dir::SE; 2])]
    {
        let tossed =
            [0, u32::MAX].map(|bits| Hex.direction(p(0, 0), to, || crate::Coin::new(bits)));
        assert_eq!(tossed, dirs.map(Some), "{to}");
    }
    for topology in TOPOLOGIES {
        assert_eq!(topology.direction(p(1, 1), p(1, 1), crate::Coin::default), None);
        for &dir in topology.dirs() {
            let next = topology.step(p(1, 1), dir).unwrap();
            assert_eq!(topology.direction(p(1, 1), next, crate::Coin::default), Some(dir));
        }
    }
}

#[test]
fn translating_keeps_a_hex_step_between_row_parities() {
    assert_eq!(Hex.translate(p(4, 1), p(0, 0), p(0, 1)), p(5, 2));
    assert_eq!(Square.translate(p(4, 1), p(0, 0), p(0, 1)), p(4, 2));
}

#[test]
fn each_metric_measures_its_own_way() {
    let all = |topology: Topology, to| METRICS.map(|metric| topology.distance(metric, p(0, 0), to));
    assert_eq!(all(Square, p(3, -4)), [4 * CELL, 7 * CELL, 5 * CELL]);
    assert_eq!(all(Square, p(1, 1)), [CELL, 2 * CELL, 1_414_214]);
    assert_eq!(all(Hex, p(3, -4)), [5 * CELL; 3]);
    assert_eq!(all(Square, p(0, 0)), [0; 3]);
}

#[test]
fn terrain_blocks_only_what_it_names_and_outside_blocks_all() {
    let grid = squares(&[".#~", "=*_"]);
    let blocks = |cell| (grid.blocks(cell, Blocks::Shots), grid.blocks(cell, Blocks::Sight));
    assert_eq!(
        [p(0, 1), p(1, 1), p(2, 1)].map(blocks),
        [(true, false), (false, true), (false, false)]
    );
    let stopped =
        |cell| (0..32).filter(|&bit| !grid.passable(cell, Layer(bit))).collect::<Vec<_>>();
    assert_eq!(stopped(p(2, 1)), [0, 5, 6, 31]);
    assert_eq!(
        (grid.cost(p(2, 0), Layer(0)), grid.tile(p(2, 0)), grid.index(p(1, 1))),
        (3, Some(2), Some(4))
    );
    for outside in [p(-1, 0), p(3, 0), p(0, -1), p(0, 2)] {
        assert_eq!((blocks(outside), grid.tile(outside)), ((true, true), None));
        assert_eq!(stopped(outside).len(), 32);
    }
}

#[test]
fn a_diagonal_needs_both_sides_unless_corners_are_cut() {
    for (rows, cut_corners, allowed) in [
        (["..", ".."], false, true),
        ([".#", ".."], false, false),
        (["..", "#."], false, false),
        ([".#", "#."], true, true),
        (["..", ".#"], true, false),
    ] {
        let grid = drawn(Square, &rows, cut_corners);
        assert_eq!(grid.can_step(p(0, 0), p(1, 1), WALK), allowed, "{rows:?}");
    }
    assert!(hexes(&["#.", ".#"]).can_step(p(1, 0), p(0, 1), WALK));
}

#[test]
fn any_range_from_anywhere_covers_just_the_map() {
    for (topology, metric) in TOPOLOGIES.into_iter().flat_map(|t| METRICS.map(|m| (t, m))) {
        let grid = drawn(topology, &["...", "..."], false);
        let far = p(MAX_COORD, -MAX_COORD);
        assert!(grid.disc(metric, far, i64::MAX).eq(cells_of(&grid)));
        assert_eq!(grid.disc(metric, p(0, 0), i64::MIN).count(), 0);
        assert!(topology.within(metric, far, p(-MAX_COORD, MAX_COORD), i64::MAX));
        assert!(!topology.within(metric, far, far, i64::MIN));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn distance_is_the_least_range_that_reaches(
        topology in any_topology(),
        a in any_point(-MAX_COORD..MAX_COORD),
        b in any_point(-MAX_COORD..MAX_COORD),
    ) {
        for metric in METRICS {
            let distance = topology.distance(metric, a, b);
            prop_assert!(topology.within(metric, b, a, distance));
            prop_assert!(!topology.within(metric, b, a, distance - 1));
        }
    }

    #[test]
    fn a_disc_is_the_cells_within_range(
        grid in any_grid(3), centre in any_point(-4..8), halves in -1..12i64, less in 0..2i64,
    ) {
        let (topology, range) = (grid.topology(), halves * CELL / 2 - less);
        for metric in METRICS {
            let within = |cell: &Point| topology.within(metric, centre, *cell, range);
            let everywhere = rectangle(p(-11, -11), p(14, 14));
            prop_assert!(topology.disc(metric, centre, range).eq(everywhere.filter(within)));
            prop_assert!(grid.disc(metric, centre, range).eq(cells_of(&grid).filter(within)));
        }
    }
}
