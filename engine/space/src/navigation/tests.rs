//! Ways are checked against a brute-force search over finely rounded corners, and for clearance.

use std::f64::consts::PI;

use pathfinding::prelude::dijkstra;

use super::{Ground, Navigator, Outlines, Route, Sketch};
use crate::{Blocks, Costs, Layer, Plane, Shape, Stops, Sweep, Terrain, Vec2};

const WALL: Terrain = Terrain {
    blocks_layers: 1,
    blocks_shots: true,
    blocks_sight: true,
    cost: Costs::even(1),
    height: 0,
};

fn at(x: f64, y: f64) -> Vec2 {
    Vec2::new(x, y)
}

fn slab(x: f64, y: f64, width: f64, height: f64) -> Shape {
    Shape::between(at(x, y), at(x + width, y + height))
}

fn outlines(side: f64, shapes: &[Shape]) -> Outlines {
    let mut sketch = Sketch::default();
    sketch.add_border(at(side, side));
    shapes.iter().for_each(|shape| sketch.add_shape(shape));
    sketch.finish()
}

fn route(outlines: &Outlines, radius: f64, from: Vec2, to: Vec2) -> (Route, u64) {
    let layers = [outlines];
    let navigator = Navigator::new(&layers, radius, true, 30_000_000);
    (navigator.route(from, to), navigator.work())
}

fn legs(from: Vec2, route: &Route) -> impl Iterator<Item = (Vec2, Vec2)> {
    [from].into_iter().chain(route.places.clone()).zip(route.places.clone())
}

fn length(from: Vec2, route: &Route) -> f64 {
    legs(from, route).map(|(a, b)| (b - a).length()).sum()
}

/// By the plane's own sweep, which shares no code with the search.
fn is_free(plane: &Plane, radius: f64, from: Vec2, to: Vec2) -> bool {
    let (toward, distance) = ((to - from).unit().unwrap_or(at(1.0, 0.0)), (to - from).length());
    plane.first(&Sweep { from, toward, distance, radius }, Stops::Movement(Layer(0))).is_none()
}

/// The shortest way through 16 places round every corner. It is never shorter than the true one.
fn brute_force(plane: &Plane, shapes: &[Shape], radius: f64, from: Vec2, to: Vec2) -> Option<f64> {
    let pivots = shapes.iter().flat_map(|shape| match shape {
        &Shape::Circle { centre, radius } => vec![(centre, radius)],
        Shape::Polygon(corners) => corners.iter().map(|&it| (it, 0.0)).collect(),
    });
    let around = |(centre, own): (Vec2, f64)| {
        let out = (own + radius + 0.01) / (PI / 16.0).cos();
        (0..16).map(move |n| centre + Vec2::along(22.5 * f64::from(n)) * out)
    };
    let mut places = vec![from, to];
    places.extend(
        pivots
            .flat_map(around)
            .filter(|&it| plane.fits(it, radius + 0.005, Stops::Movement(Layer(0)))),
    );
    let next = |&a: &usize| {
        let open =
            (0..places.len()).filter(|&b| is_free(plane, radius + 0.005, places[a], places[b]));
        Vec::from_iter(open.map(|b| (b, ((places[b] - places[a]).length() * 1e6) as u64)))
    };
    dijkstra(&0, next, |&it| it == 1).map(|(_, length)| length as f64 / 1e6)
}

#[test]
fn ways_among_generated_obstacles_are_clear_and_no_longer_than_by_brute_force() {
    let mut state = 7_u64;
    let mut draw = |most: f64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / f64::from(1 << 24) * most
    };
    let (mut bent, mut cut_off) = (0, 0);
    for round in 0..60 {
        let shapes = Vec::from_iter((0..7).map(|n| match (n % 3, at(draw(30.0), draw(30.0))) {
            (0, centre) => Shape::Circle { centre, radius: 0.5 + draw(5.0) },
            (1, Vec2 { x, y }) => slab(x.floor(), y.floor(), draw(16.0).ceil(), draw(6.0).ceil()),
            (_, corner) => Shape::Polygon(vec![
                corner,
                corner + at(draw(9.0), draw(9.0)),
                corner + at(-draw(9.0), draw(20.0)),
            ]),
        }));
        let plane =
            Plane::new(at(30.0, 30.0), shapes.iter().map(|it| (it.clone(), WALL)).collect());
        let (radius, outlines) = ([0.1, 0.5, 1.5][round % 3], outlines(30.0, &shapes));
        let mut places = std::iter::repeat_with(|| at(draw(30.0), draw(30.0)))
            .filter(|&it| plane.fits(it, radius + 0.01, Stops::Movement(Layer(0))));
        let (from, to) = (places.next().unwrap(), places.next().unwrap());
        let (found, _) = route(&outlines, radius, from, to);
        assert!(legs(from, &found).all(|(a, b)| is_free(&plane, radius, a, b)), "round {round}");
        assert!(legs(from, &found).all(|(a, b)| plane.clear(a.point(), b.point(), Blocks::Sight)));
        if let Some(shortest) = brute_force(&plane, &shapes, radius, from, to) {
            assert!(found.is_whole && length(from, &found) <= 1.01 * shortest, "round {round}");
        }
        bent += usize::from(found.places.len() > 1);
        cut_off += usize::from(!found.is_whole);
    }
    assert!(bent >= 20 && cut_off >= 1, "{bent} ways were bent, and {cut_off} cut off");
}

#[test]
fn a_way_round_a_circle_is_two_tangents_and_an_arc() {
    let rock = outlines(100.0, &[Shape::Circle { centre: at(50.0, 50.0), radius: 19.0 }]);
    let (found, _) = route(&rock, 1.0, at(10.0, 50.0), at(90.0, 50.0));
    let shortest = 2.0 * (40.0_f64 * 40.0 - 20.0 * 20.0).sqrt() + 20.0 * PI / 3.0;
    assert!((1.0..1.005).contains(&(length(at(10.0, 50.0), &found) / shortest)));
}

#[test]
fn a_gap_lets_through_only_what_is_narrower() {
    let straight = [slab(20.0, 0.0, 2.0, 19.0), slab(20.0, 21.0, 2.0, 19.0)];
    // Their corners are 2 apart: 1.2 across and 1.6 down.
    let slanting = [slab(10.0, 0.0, 10.0, 19.0), slab(21.2, 20.6, 10.0, 19.4)];
    for walls in [straight, slanting] {
        let is_whole = |radius| {
            route(&outlines(40.0, &walls), radius, at(5.0, 30.0), at(35.0, 5.0)).0.is_whole
        };
        assert_eq!([0.995, 1.001].map(is_whole), [true, false]);
    }
}

#[test]
fn a_way_to_a_walled_goal_ends_at_the_nearest_place_outside() {
    let pen = [
        slab(20.0, 20.0, 10.0, 1.0),
        slab(20.0, 29.0, 10.0, 1.0),
        slab(20.0, 20.0, 1.0, 10.0),
        slab(29.0, 20.0, 1.0, 10.0),
    ];
    let (found, _) = route(&outlines(40.0, &pen), 0.5, at(5.0, 25.0), at(28.0, 25.0));
    assert!(!found.is_whole);
    assert!((*found.places.last().unwrap() - at(30.5, 25.0)).length() < 0.01);
}

#[test]
fn a_goal_beside_a_wall_counts_as_reached_once_the_body_is_over_it() {
    let wall = outlines(40.0, &[slab(20.0, 10.0, 5.0, 20.0)]);
    let is_whole = |x| route(&wall, 1.0, at(5.0, 20.0), at(x, 20.0)).0.is_whole;
    assert_eq!([19.5, 20.5].map(is_whole), [true, false]);
}

#[test]
fn a_wall_across_the_largest_map_is_found_out_without_searching_the_map() {
    let rock = |n: u32| {
        slab(
            f64::from(n % 63) * 64.0 + 20.0,
            f64::from(n / 63) * 64.0 + f64::from(n * 7 % 40),
            9.0,
            9.0,
        )
    };
    let shapes = Vec::from_iter((0..63 * 63).map(rock).chain([slab(2048.0, 0.0, 2.0, 4096.0)]));
    let (found, work) = route(&outlines(4096.0, &shapes), 0.5, at(5.0, 5.0), at(4000.0, 4000.0));
    assert!(!found.is_whole);
    assert!((*found.places.last().unwrap() - at(2047.5, 4000.0)).length() < 0.01);
    assert!(work < 10_000_000, "{work}");
}

#[test]
fn slow_ground_is_gone_round_only_if_that_is_quicker() {
    let (open, from) = (outlines(60.0, &[]), at(10.0, 30.0));
    let layers = [&open];
    let navigator = Navigator::new(&layers, 0.5, true, u64::MAX);
    let straight = navigator.route(from, at(50.0, 30.0));
    let quicker = |width: f64| {
        let is_mud =
            move |it: Vec2| (it.x - 30.0).abs() < width / 2.0 && (it.y - 30.0).abs() < 10.0;
        let ground = Ground { cost_at: |it| if is_mud(it) { 3 } else { 1 }, least: 1 };
        navigator.quicker_route(from, &straight, &ground).map(|it| length(from, &it))
    };
    // Through 2 m of it takes 44, and round it 2 + 2 x the root of 461, which is 44.9.
    assert_eq!(quicker(2.0), None);
    let round = 10.0 + 2.0 * 325.0_f64.sqrt();
    assert!((0.99..1.02).contains(&(quicker(10.0).unwrap() / round)));
}
