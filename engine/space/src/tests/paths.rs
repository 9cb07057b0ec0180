//! Shortest paths, against the `pathfinding` crate.

use pathfinding::prelude::dijkstra;

use super::*;
use crate::Diagonals::{self, Never, RootTwo, Same};
use crate::{Coin, MAX_COORD, Walker};

fn on_foot(grid: &Grid, diagonals: Diagonals) -> Walker<'_> {
    Walker::new(grid, WALK, diagonals, Coin::default())
}

fn walk(grid: &Grid, from: Point, to: Point, diagonals: Diagonals) -> Option<Vec<Point>> {
    on_foot(grid, diagonals).path(from, to, |_| false, &mut 10_000)
}

#[test]
fn a_path_lists_the_cells_to_enter() {
    let grid = squares(&["...#."]);
    assert_eq!(walk(&grid, p(0, 0), p(2, 0), Same), Some(vec![p(1, 0), p(2, 0)]));
    assert_eq!(walk(&grid, p(0, 0), p(0, 0), Same), Some(vec![]));
    for unreachable in [p(3, 0), p(4, 0), p(MAX_COORD, -MAX_COORD)] {
        assert_eq!(walk(&grid, p(0, 0), unreachable, Same), None);
    }
    assert_eq!(walk(&grid, p(-1, 0), p(0, 0), Same), None);
}

#[test]
fn a_path_keeps_to_its_layer() {
    let grid = squares(&["._."]);
    let across = |layer| {
        Walker::new(&grid, layer, Same, Coin::default()).path(p(0, 0), p(2, 0), |_| false, &mut 9)
    };
    assert_eq!([across(WALK), across(Layer(1))], [None, Some(vec![p(1, 0), p(2, 0)])]);
}

#[test]
fn mud_is_crossed_only_when_that_is_cheaper() {
    let steps = |rows| walk(&squares(rows), p(0, 0), p(2, 0), Never).unwrap().len();
    assert_eq!(steps(&[".~.", ".#.", "..."]), 2);
    let grid = squares(&[".~.", "..."]);
    assert_eq!(walk(&grid, p(0, 0), p(2, 0), Same), Some(vec![p(1, 1), p(2, 0)]));
}

#[test]
fn equal_costs_prefer_the_straight_path() {
    let path = walk(&squares(&["...."; 3]), p(0, 1), p(3, 1), Same);
    assert_eq!(path, Some(vec![p(1, 1), p(2, 1), p(3, 1)]));
}

#[test]
fn units_block_their_cell_but_not_the_corner() {
    let grid = squares(&["..", ".."]);
    let to = |to| on_foot(&grid, Same).path(p(0, 0), to, |cell| cell != p(1, 1), &mut 9);
    assert_eq!([to(p(1, 1)), to(p(1, 0))], [Some(vec![p(1, 1)]), None]);
}

#[test]
fn each_expanded_cell_takes_one_from_the_budget() {
    for (mut budget, found, left) in [(5, true, 2), (3, true, 0), (2, false, 0), (0, false, 0)] {
        let path =
            on_foot(&squares(&["...."]), Same).path(p(0, 0), p(3, 0), |_| false, &mut budget);
        assert_eq!((path.is_some(), budget), (found, left));
    }
}

#[test]
fn open_ground_expands_only_the_path() {
    let row = ".".repeat(200);
    for topology in TOPOLOGIES {
        let grid = drawn(topology, &[row.as_str(); 200], false);
        for diagonals in [Same, RootTwo, Never] {
            let mut budget = 1000;
            let path = on_foot(&grid, diagonals).path(p(0, 0), p(199, 70), |_| false, &mut budget);
            assert_eq!(path.unwrap().len() as u64, 1000 - budget);
        }
    }
}

/// Each side is expected 500 times of 1,000, with a standard deviation of 16.
#[test]
fn a_pillar_is_passed_on_either_side_equally_often() {
    for (topology, diagonals) in
        [(Topology::Square, Same), (Topology::Square, Never), (Topology::Hex, Same)]
    {
        let grid = drawn(topology, &[".....", ".....", "..#..", ".....", "....."], false);
        for (from, to) in [(p(0, 2), p(4, 2)), (p(4, 2), p(0, 2))] {
            let goes_north = |toss: &u32| {
                let coin = Coin::new(toss.wrapping_mul(0x2545_f491));
                let path =
                    Walker::new(&grid, WALK, diagonals, coin).path(from, to, |_| false, &mut 99);
                path.unwrap().iter().any(|cell| cell.y < 2)
            };
            let north = (0..1000).filter(goes_north).count();
            assert!((436..=564).contains(&north), "{north} on {topology:?} from {from}");
        }
    }
}

#[test]
fn a_goal_may_search_too() {
    let grid = squares(&["....."]);
    let goal = |cell| walk(&grid, cell, p(4, 0), Same).unwrap().len() == 2;
    let path =
        on_foot(&grid, Same).path_to_any(p(0, 0), p(4, 0), i64::MAX, |_| false, goal, &mut 9);
    assert_eq!(path, Some(vec![p(1, 0), p(2, 0)]));
}

/// The price of a step in billionths, or `None` if the rules forbid it.
fn price(grid: &Grid, from: Point, to: Point, diagonals: Diagonals) -> Option<u64> {
    let topology = grid.topology();
    let adjacent = topology.distance(Metric::Chebyshev, from, to) == CELL;
    let diagonal = topology == Topology::Square && from.x != to.x && from.y != to.y;
    let cost = u64::from(grid.cost(to, Layer(0)));
    let price = match (diagonal, diagonals) {
        (false, _) => cost * 1_000_000_000,
        (true, Same) => cost * 1_000_000_000 + 1,
        (true, RootTwo) => cost * 1_414_213_562,
        (true, Never) => return None,
    };
    (adjacent && grid.can_step(from, to, WALK)).then_some(price)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn paths_are_legal_and_as_cheap_as_dijkstras(
        grid in any_grid(12),
        from in any_point(0..12),
        near in any_point(-1..13),
        halves in 0..7i64,
        coin: u32,
        units in prop::collection::vec(any_point(0..12), 0..12),
    ) {
        let (topology, slack) = (grid.topology(), halves * CELL / 2);
        let occupied = |cell| units.contains(&cell);
        let goal = |cell| {
            topology.within(Metric::Chebyshev, cell, near, slack)
                && grid.clear(cell, near, crate::Blocks::Sight)
        };
        for diagonals in [Same, RootTwo, Never] {
            let step = |from, to| price(&grid, from, to, diagonals).filter(|_| !occupied(to));
            let successors = |&cell: &Point| {
                let around = topology.disc(Metric::Chebyshev, cell, CELL);
                around.filter_map(move |next| Some((next, step(cell, next)?)))
            };
            let best = dijkstra(&from, successors, |&cell| goal(cell)).map(|(_, price)| price);
            let path =
                Walker::new(&grid, WALK, diagonals, Coin::new(coin)).path_to_any(from, near, slack, occupied, goal, &mut 999);
            let paid = path.as_ref().map(|path| {
                let starts = std::iter::once(&from).chain(path);
                starts.zip(path).map(|(&a, &b)| step(a, b).expect("a legal step")).sum::<u64>()
            });
            prop_assert_eq!(paid, best, "{:?}", diagonals);
            prop_assert!(path.is_none_or(|path| goal(path.last().copied().unwrap_or(from))));
        }
    }
}
