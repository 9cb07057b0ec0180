//! Swept lines.

use serde_json::{from_value, json, to_value};

use super::*;
use crate::Topology::{Hex, Square};
use crate::{Crossing, Dir, Face, MAX_COORD, Ray};

fn ray(topology: Topology, origin: Point, through: Point) -> Ray {
    Ray::new(topology, origin, through).unwrap()
}

fn sweep(ray: &mut Ray, limit: i64) -> Vec<(Point, Face)> {
    std::iter::from_fn(|| ray.advance(limit)).map(|step| (step.cell, step.face)).collect()
}

#[test]
fn a_ray_needs_a_direction() {
    assert_eq!(Ray::new(Square, p(1, 1), p(1, 1)), None);
}

#[test]
fn a_cell_is_entered_strictly_before_the_limit() {
    for topology in TOPOLOGIES {
        let mut shot = ray(topology, p(0, 0), p(-1, 0));
        assert_eq!(shot.advance(CELL / 2), None);
        let entered = Crossing { from: p(0, 0), cell: p(-1, 0), face: Face::Flat(Dir::W) };
        assert_eq!(shot.advance(CELL / 2 + 1), Some(entered));
        assert_eq!(sweep(&mut shot, 5 * CELL).len(), 4);
        assert_eq!((shot.origin(), shot.through(), shot.cell()), (p(0, 0), p(-1, 0), p(-5, 0)));
    }
}

#[test]
fn only_an_exact_corner_is_a_corner() {
    let (east, south) = (Face::Flat(Dir::E), Face::Flat(Dir::S));
    assert_eq!(
        sweep(&mut ray(Square, p(0, 0), p(3, 1)), 3 * CELL),
        [(p(1, 0), east), (p(2, 1), Face::Corner), (p(3, 1), east)]
    );
    assert_eq!(
        sweep(&mut ray(Square, p(0, 0), p(2, 1)), 2 * CELL),
        [(p(1, 0), east), (p(1, 1), south), (p(2, 1), east)]
    );
    assert_eq!(sweep(&mut ray(Hex, p(0, 0), p(0, 2)), 2 * CELL), [(p(0, 2), Face::Corner)]);
}

#[test]
fn a_mirror_reverses_only_the_motion_into_the_side() {
    let shot = ray(Square, p(0, 0), p(3, 1));
    assert_eq!(shot.mirrored(p(5, 2), Dir::E), ray(Square, p(5, 2), p(2, 3)));
    assert_eq!(shot.mirrored(p(5, 2), Dir::S), ray(Square, p(5, 2), p(8, 1)));
    let east = ray(Hex, p(0, 0), p(1, 0));
    for (face, leaves) in [(Dir::E, Dir::W), (Dir::SE, Dir::NE), (Dir::NE, Dir::SE)] {
        let through = Hex.step(p(4, 1), leaves).unwrap();
        assert_eq!(east.mirrored(p(4, 1), face), ray(Hex, p(4, 1), through));
    }
}

#[test]
fn position_passes_through_the_centres() {
    assert_eq!(ray(Square, p(1, 1), p(5, 3)).position(CELL), (2.0, 1.5));
    let shot = ray(Hex, p(0, 1), p(1, 2));
    let centres = [0, 1, 2, 3].map(|steps| shot.position(steps * CELL));
    assert_eq!(centres, [(0.0, 1.0), (1.0, 2.0), (1.0, 3.0), (2.0, 4.0)]);
}

#[test]
fn the_longest_aim_does_not_overflow() {
    for topology in TOPOLOGIES {
        let start = p(-MAX_COORD, -MAX_COORD);
        let mut shot = ray(topology, start, p(MAX_COORD, MAX_COORD));
        assert_eq!(shot.advance(i64::MIN), None);
        assert_eq!(shot.advance(i64::MAX).map(|step| step.from), Some(start));
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_speed_skips_a_cell_or_enters_one_early(
        topology in any_topology(),
        origin in any_point(-5..5),
        through in any_point(-5..5),
        speed in prop_oneof![CELL / 10..40 * CELL, (1..8i64).prop_map(|n| n * CELL / 4)],
    ) {
        prop_assume!(origin != through);
        let end = topology.translate(through, origin, through);
        let length = topology.distance(Metric::Chebyshev, origin, end);
        let crossed = oracle::crossed(topology, origin, end);
        let mut shot = ray(topology, origin, through);
        let mut entered = Vec::new();
        for tick in 1..=length / speed + 1 {
            let limit = (tick * speed).min(length);
            while let Some(Crossing { from, cell, face }) = shot.advance(limit) {
                prop_assert_eq!(from, entered.last().copied().unwrap_or(origin));
                if let Face::Flat(dir) = face {
                    prop_assert_eq!(topology.step(from, dir), Some(cell));
                }
                entered.push(cell);
            }
            let due = crossed.iter().filter(|(_, (part, whole))| part * length < limit * whole);
            prop_assert_eq!(&entered, &due.map(|&(cell, _)| cell).collect::<Vec<_>>());
            shot = from_value(to_value(shot).unwrap()).unwrap();
        }
        prop_assert_eq!(shot.cell(), end);
    }

    #[test]
    fn a_damaged_ray_comes_to_a_stop(
        topology in any_topology(),
        numbers in prop::array::uniform6(prop_oneof![
            -3..3, Just(i32::MIN), Just(i32::MAX), any::<i32>()
        ]),
    ) {
        let [a, b, c, d, e, f] = numbers;
        let saved = json!({
            "topology": topology, "origin": [a, b], "through": [c, d], "cell": [e, f],
        });
        let mut shot: Ray = from_value(saved).unwrap();
        prop_assert!(shot.position(i64::MAX).0.is_finite());
        for &dir in Square.dirs() {
            prop_assert_eq!(shot.mirrored(shot.cell(), dir).origin(), shot.cell());
        }
        prop_assert!((0..100).any(|_| shot.advance(10 * CELL).is_none()));
    }
}
