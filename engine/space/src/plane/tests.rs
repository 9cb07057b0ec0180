use crate::Costs;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

pub(super) const WALL: Terrain = Terrain {
    blocks_layers: u32::MAX,
    blocks_shots: true,
    blocks_sight: true,
    cost: Costs::even(1),
    height: 0,
};
const GROUND: Layer = Layer(0);

pub(super) struct Nobody;

impl Crowd for Nobody {
    type Body = ();

    fn first(&self, _: &Sweep) -> Option<(Contact, ())> {
        None
    }

    fn overlaps(&self, _: Vec2, _: f64) -> bool {
        false
    }
}

fn plane(shapes: Vec<Shape>) -> Plane {
    Plane::new(Vec2::new(100.0, 100.0), shapes.into_iter().map(|shape| (shape, WALL)).collect())
}

fn at(x: f64, y: f64) -> Point {
    Vec2::new(x, y).point()
}

#[test]
fn bearings_run_clockwise_from_the_top() {
    for (degrees, x, y) in
        [(0.0, 0.0, -1.0), (90.0, 1.0, 0.0), (180.0, 0.0, 1.0), (270.0, -1.0, 0.0)]
    {
        assert_eq!(Vec2::along(degrees).point(), at(x, y));
        assert_eq!(Vec2::new(x, y).bearing(), degrees);
    }
}

#[test]
fn a_move_slides_along_a_wall_and_a_push_stops_at_it() {
    let plane = plane(vec![Shape::between(Vec2::new(20.0, 0.0), Vec2::new(21.0, 100.0))]);
    for (slides, y) in [(true, 30.0), (false, 18.0)] {
        let moved =
            plane.glide((at(10.0, 10.0), 2.0, GROUND), Vec2::new(20.0, 20.0), slides, &Nobody);
        assert!((Vec2::from(moved.to) - Vec2::new(18.0, y)).length() < 0.003, "{moved:?}");
        assert_eq!(moved.met, Some(None));
    }
}

#[test]
fn a_line_is_blocked_by_crossing_a_circle_and_not_by_passing_it() {
    let plane = plane(vec![Shape::Circle { centre: Vec2::new(50.0, 50.0), radius: 5.0 }]);
    assert!(!plane.clear(at(10.0, 45.01), at(90.0, 45.01), Blocks::Sight));
    assert!(plane.clear(at(10.0, 44.99), at(90.0, 44.99), Blocks::Sight));
    assert!(plane.clear(at(10.0, 50.0), at(45.0, 50.0), Blocks::Sight));
}

#[test]
fn from_inside_a_circle_its_outline_blocks_in_every_direction() {
    let plane = plane(vec![Shape::Circle { centre: Vec2::new(50.0, 50.0), radius: 5.0 }]);
    for way in (0..8).map(|eighth| Vec2::along(f64::from(eighth) * 45.0)) {
        let out = |metres| (Vec2::new(50.0, 50.0) + way * metres).point();
        assert!(!plane.clear(out(2.0), out(9.0), Blocks::Sight), "{way:?}");
        assert!(plane.clear(out(2.0), out(-4.0), Blocks::Sight), "{way:?}");
    }
}

pub(super) fn place() -> impl Strategy<Value = Vec2> + Clone {
    (0.0..100.0, 0.0..100.0).prop_map(|(x, y)| Vec2::new(x, y).point().into())
}

fn shapes() -> impl Strategy<Value = Vec<Shape>> {
    let circle = (place(), 0.01..9.0).prop_map(|(centre, radius)| Shape::Circle { centre, radius });
    let slab = (place(), 0.001..30.0, 0.001..3.0)
        .prop_map(|(min, x, y)| Shape::between(min, min + Vec2::new(x, y)));
    let shard = (place(), prop::collection::vec(place(), 3..6)).prop_map(|(at, corners)| {
        Shape::Polygon(corners.into_iter().map(|c| at + c * 0.2).collect())
    });
    prop::collection::vec(prop_oneof![circle, slab, shard], 0..14)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn nothing_tunnels_or_ends_inside_an_obstacle_at_any_speed(
        shapes in shapes(), start in place(), radius in 0.01..3.0,
        moves in prop::collection::vec((0.0..360.0, -3..7, any::<bool>()), 1..30),
    ) {
        // A fence a millimetre thick divides the plane from top to bottom.
        let fence = Shape::between(Vec2::new(50.0, -1.0), Vec2::new(50.001, 101.0));
        let (all, stops) = ([shapes, vec![fence]].concat(), Stops::Movement(GROUND));
        let (plane, mut from) = (plane(all.clone()), start.point());
        let fitted = plane.fits(start, radius, stops);
        for (bearing, power, slides) in moves.into_iter().filter(|_| fitted) {
            let to = plane.glide((from, radius, GROUND), Vec2::along(bearing) * 10f64.powi(power), slides, &Nobody).to;
            let (a, b) = (Vec2::from(from), Vec2::from(to));
            prop_assert_eq!(b.x < 50.0, start.x < 50.0);
            prop_assert!(all.iter().all(|shape| !shape.overlaps(b, radius)));
            prop_assert!([b.x, b.y].iter().all(|along| (radius..=100.0 - radius).contains(along)));
            // A move that does not slide is straight, so every place along it is free too.
            for part in (0..200).filter(|_| !slides) {
                let between = a + (b - a) * (f64::from(part) / 200.0);
                prop_assert!(all.iter().all(|shape| !shape.overlaps(between, radius - 0.001)));
            }
            from = to;
        }
    }

    #[test]
    fn sight_is_symmetric_and_agrees_with_testing_every_obstacle(shapes in shapes(), a in place(), b in place()) {
        let plane = plane(shapes.clone());
        let seen = plane.clear(a.point(), b.point(), Blocks::Sight);
        prop_assert_eq!(seen, plane.clear(b.point(), a.point(), Blocks::Sight));
        let outside = |at| shapes.iter().all(|shape| !shape.overlaps(at, 0.01));
        if let (Some(toward), true) = ((b - a).unit(), outside(a) && outside(b)) {
            let sweep = Sweep { from: a, toward, distance: (b - a).length(), radius: 0.0 };
            prop_assert_eq!(seen, shapes.iter().all(|shape| shape.contact(&sweep).is_none()));
        }
    }
}
