//! Terrain that changes, high ground and boxes, against looking at many places along the way.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::tests::{Nobody, WALL, place};
use super::*;

const SIDE: usize = 40;
const SIZE: Vec2 = Vec2::new(SIDE as f64, SIDE as f64);

/// Floor, a wall, and ground of height 1 and 2.
fn palette() -> [Terrain; 4] {
    let open = |height| Terrain {
        blocks_layers: 0,
        blocks_shots: false,
        blocks_sight: false,
        height,
        ..WALL
    };
    [open(0), WALL, open(1), open(2)]
}

fn tiles() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(prop_oneof![12 => Just(0), 2 => 1..4_u8], SIDE * SIDE)
}

fn hills() -> impl Strategy<Value = Vec<(Shape, Terrain)>> {
    let round =
        (place(), 0.5..6.0).prop_map(|(at, radius)| Shape::Circle { centre: at * 0.4, radius });
    let corner = place().prop_map(|at| at * 0.4);
    let shape = prop_oneof![round, prop::collection::vec(corner, 3).prop_map(Shape::Polygon)];
    prop::collection::vec((shape, (2..4_usize).prop_map(|kind| palette()[kind])), 0..4)
}

fn along(a: Vec2, b: Vec2) -> impl Iterator<Item = Vec2> {
    (0..=2000).map(move |part| a + (b - a) * (f64::from(part) / 2000.0))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_plane_that_has_changed_is_as_one_that_began_so(
        mut tiles in tiles(), changes in prop::collection::vec((0..SIDE, 0..SIDE, 0..4_u8), 60),
        moves in prop::collection::vec((place(), place()), 20),
    ) {
        let (mut changed, walker) = (Plane::with_map(SIZE, &tiles, &palette(), Vec::new()), Some(1));
        for (x, y, tile) in changes {
            // What has been worked out must be forgotten.
            changed.cliffs(walker).count();
            prop_assert!(changed.set(Point::new(x as i32, y as i32), palette()[usize::from(tile)]));
            tiles[y * SIDE + x] = tile;
        }
        let fresh = Plane::with_map(SIZE, &tiles, &palette(), Vec::new());
        prop_assert!(changed.cliffs(walker).eq(fresh.cliffs(walker)));
        prop_assert!(changed.shapes_that_stop(Layer(0)).eq(fresh.shapes_that_stop(Layer(0))));
        let area = |(min, max): (Vec2, Vec2)| (max.x - min.x) * (max.y - min.y);
        let walled: f64 = fresh.shapes_that_stop(Layer(0)).map(|it| area(it.bounds())).sum();
        prop_assert_eq!(walled as usize, tiles.iter().filter(|&&tile| tile == 1).count());
        for (from, to) in moves.into_iter().map(|(a, b)| (a * 0.4, b * 0.4)) {
            let ends = [&changed, &fresh].map(|it| it.glide((from.point(), 0.3, Layer(0)), to - from, true, &Nobody).to);
            prop_assert_eq!(ends[0], ends[1]);
        }
    }

    #[test]
    fn high_ground_blocks_lines_and_no_body_goes_over_a_cliff(
        tiles in tiles(), hills in hills(), moves in prop::collection::vec((place(), 0.0..360.0), 12),
    ) {
        let tiles = Vec::from_iter(tiles.into_iter().map(|tile| if tile == 1 { 0 } else { tile }));
        let plane = Plane::with_map(SIZE, &tiles, &palette(), hills);
        let height = |at| plane.height_at(at).unwrap();
        for (from, bearing) in moves {
            let a = Vec2::from((from * 0.2 + SIZE * 0.25).point());
            let b = Vec2::from((a + Vec2::along(bearing) * 6.0).point());
            let is_hidden = along(a, b).any(|at| height(at) > height(a).max(height(b)));
            prop_assert_eq!(plane.clear(a.point(), b.point(), Blocks::Sight), !is_hidden);
            let walker = Mobility { climb: Some(1), ..Mobility::default() };
            let glide = plane.glide((a.point(), 0.1, walker), b - a, false, &Nobody);
            let heights = Vec::from_iter(along(a, glide.to.into()).map(height));
            prop_assert!(heights.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1));
            let around = Vec::from_iter((0..720).map(|n| height(Vec2::along(f64::from(n) / 2.0) * 0.13 + glide.to.into())));
            prop_assert!(glide.met.is_none() || around.contains(&0) && around.contains(&2));
        }
    }

    #[test]
    fn the_index_finds_what_looking_at_every_body_does_whatever_their_sizes(
        bodies in prop::collection::vec((place(), -2..6, any::<bool>(), place()), 1..40),
        sweeps in prop::collection::vec((place(), 0.0..360.0, 0.0..2.0), 8),
    ) {
        let (mut index, mut all) = (Tiers::new(Vec2::new(100.0, 100.0)), Vec::new());
        for (key, &(at, power, is_box, _)) in bodies.iter().enumerate() {
            let size = 2_f64.powi(power);
            all.push(if is_box { Figure::rectangle(at, Vec2::new(size, size / 3.0)) } else { Figure::circle(at, size) });
            index.insert(key, all[key], key);
        }
        for (key, &(at, .., other)) in bodies.iter().enumerate() {
            let to = at + (other - at) * 0.05;
            if !index.nudge(key, &all[key], to) {
                prop_assert_eq!(index.remove(key, &all[key]).map(|it| it.0), Some(key));
                index.insert(key, Figure { at: to, ..all[key] }, key);
            }
            all[key].at = to;
        }
        for (from, bearing, radius) in sweeps {
            let own = Figure::circle(from, radius);
            let mut found = Vec::from_iter(index.overlapping(own).map(|it| it.item));
            found.sort_unstable();
            prop_assert_eq!(&found, &Vec::from_iter((0..all.len()).filter(|&it| all[it].overlaps(&own))));
            let sweep = Sweep { from, toward: Vec2::along(bearing), distance: 30.0, radius };
            let first = index.first(&sweep, |it| Some(it.item).filter(|it| !found.contains(it)));
            let is_free = |gone: f64| {
                let moved = Figure::circle(sweep.at(gone.max(0.0)), radius);
                (0..all.len()).all(|it| found.contains(&it) || !all[it].overlaps(&moved))
            };
            let gone = first.map_or(sweep.distance, |(contact, _)| contact.distance);
            prop_assert!((0..=100).all(|part| is_free((gone - 1e-6) * f64::from(part) / 100.0)));
            prop_assert!(first.is_none() || !is_free(gone + 1e-4));
        }
    }
}

#[test]
fn a_line_from_inside_a_wall_does_not_leave_through_the_rectangle_beside_it() {
    // A row of wall that crosses from one block of squares into the next, at 16 m.
    let is_wall = |square: usize| square / SIDE == 5 && (10..20).contains(&(square % SIDE));
    let tiles = Vec::from_iter((0..SIDE * SIDE).map(|square| u8::from(is_wall(square))));
    let plane = Plane::with_map(SIZE, &tiles, &palette(), Vec::new());
    let sees =
        |x, y| plane.clear(Vec2::new(15.5, 5.5).point(), Vec2::new(x, y).point(), Blocks::Sight);
    assert!(sees(18.5, 5.5));
    assert!(!sees(25.5, 5.5) && !sees(19.5, 6.5));
}

#[test]
fn a_wall_between_two_woods_hides_one_from_the_other() {
    let wood = Terrain { blocks_layers: 0, ..WALL };
    let tiles = Vec::from_iter((0..SIDE * SIDE).map(|square| u8::from(square % SIDE == 5)));
    let plane = Plane::with_map(SIZE, &tiles, &[wood, WALL], Vec::new());
    let sees =
        |x| plane.clear(Vec2::new(3.5, 5.5).point(), Vec2::new(x, 6.5).point(), Blocks::Sight);
    assert!(sees(4.5) && !sees(7.5));
}
