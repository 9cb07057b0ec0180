//! What holds for any driving and any placing. The geometry here is independent of the engine's.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::{Arena, number};

type Place = [f64; 2];

/// Positions are stored to a tenth of a millimetre.
const SLACK: f64 = 2e-3;
const ROCK: (Place, f64) = ([100.0, 75.0], 6.0);
/// Two thin walls that form a corner, a wedge, and a concave outline.
const OUTLINES: [&[Place]; 4] = [
    &[[60.0, 10.0], [60.05, 10.0], [60.05, 75.0], [60.0, 75.0]],
    &[[10.0, 75.0], [60.05, 75.0], [60.05, 75.05], [10.0, 75.05]],
    &[[137.0, 20.0], [143.0, 20.0], [140.0, 130.0]],
    &[[20.0, 100.0], [110.0, 100.0], [110.0, 106.0], [65.0, 101.0], [20.0, 106.0]],
];

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

fn place(value: &Value) -> Place {
    [number(&value[0]), number(&value[1])]
}

/// The distance from a point to a segment.
fn gap([x, y]: Place, (from, to): (Place, Place)) -> f64 {
    let ([px, py], [dx, dy]) = ([x - from[0], y - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let along = ((px * dx + py * dy) / (dx * dx + dy * dy).max(1e-18)).clamp(0.0, 1.0);
    (px - along * dx).hypot(py - along * dy)
}

fn cross((a, b): (Place, Place), (c, d): (Place, Place)) -> bool {
    let side = |p: Place, q: Place, r: Place| {
        (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])
    };
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0
}

/// Every edge of an obstacle or of the arena.
fn edges() -> impl Iterator<Item = (Place, Place)> {
    const BORDER: &[Place] = &[[0.0, 0.0], [200.0, 0.0], [200.0, 150.0], [0.0, 150.0]];
    let around = |corners: &'static [Place]| {
        corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
    };
    OUTLINES.into_iter().chain([BORDER]).flat_map(around)
}

/// Whether a place is inside an outline or outside the arena: a line from there to the rock, which
/// is in neither, crosses an odd number of edges. The thin walls' shared corner is too small to matter.
fn enclosed(at: Place) -> bool {
    edges().filter(|&edge| cross((at, [100.00003, 75.00007]), edge)).count() % 2 == 1
}

/// Twenty rovers that drive and fire at random among the obstacles, and cannot die or run down.
fn scramble(seed: u32, speed: f64, missile: f64) -> (Arena, BTreeMap<String, Place>) {
    let body = "if tick % 9 == 1 then drive.set(math.random() * 3 - 1, math.random() * 2 - 1) end
        missiles.aim(math.random() * 360) missiles.fire()";
    let mut arena = Arena::default().flag(&format!("--seed={seed}")).with(&format!(
        "[[patch]]\ntarget = 'unit.rover'\nset.stats.hp = 100000\n\
         set.body = {{ speed.mul = {speed}, acceleration = {}, turn.mul = 900 }}\n\
         [[patch]]\ntarget = 'ability.fire'\nset = {{ delivery.speed = {missile}, cadence.cooldown = 9 }}\n\
         [[obstacle]]\ntype = 'circle'\nat = {:?}\nradius = {}",
        speed * 10.0, ROCK.0, ROCK.1
    ));
    for corners in OUTLINES {
        arena = arena.with(&format!("[[obstacle]]\ntype = 'polygon'\ncorners = {corners:?}"));
    }
    let mut places = BTreeMap::new();
    for x in [52.0, 57.0, 90.0, 134.0, 196.0] {
        for y in [4.0, 66.0, 71.0, 96.0] {
            let name = format!("rover{}", places.len());
            let heading = format!("heading = {}", (seed as usize + 97 * places.len()) % 360);
            arena = arena.rover(&name, [x, y], &heading).program(&name, body);
            places.insert(name, [x, y]);
        }
    }
    (arena, places)
}

fn nothing_overlaps_or_tunnels(seed: u32, speed: f64, missile: f64) {
    let (arena, mut places) = scramble(seed, speed, missile);
    let played = arena.play(75);
    let mut launches = BTreeMap::new();
    for (number, event) in played.0.iter().enumerate() {
        match event["event"].as_str().unwrap() {
            "moved" => {
                let (name, from, to) =
                    (event["unit"].as_str().unwrap(), place(&event["from"]), place(&event["to"]));
                // Bodies move at once, so those that are told of later have moved too.
                let later = played.0[number..].iter().take_while(|it| it["tick"] == event["tick"]);
                for moved in later.filter(|it| it["event"] == "moved") {
                    places.insert(moved["unit"].as_str().unwrap().into(), place(&moved["to"]));
                }
                places.remove(name);
                assert!(
                    !enclosed(to) && edges().all(|edge| gap(to, edge) > 2.0 - SLACK),
                    "{event}"
                );
                assert!(gap(to, (ROCK.0, ROCK.0)) > ROCK.1 + 2.0 - SLACK, "{event}");
                assert!(places.values().all(|&at| gap(to, (at, at)) > 4.0 - SLACK), "{event}");
                // A long stride may slide round a corner, so only a short one is a straight line.
                let short = gap(to, (from, from)) < 6.0;
                assert!(!short || edges().all(|edge| !cross((from, to), edge)), "{event}");
                places.insert(name.into(), to);
            }
            "launched" => _ = launches.insert(event["id"].to_string(), event),
            "spent" => {
                let launch = launches[&event["id"].to_string()];
                let path = (place(&launch["from"]), place(&event["at"]));
                let crossed = |&edge: &(Place, Place)| {
                    cross(path, edge) && gap(edge.0, path).min(gap(edge.1, path)) > SLACK
                };
                assert_eq!(edges().find(crossed), None, "{event}");
                assert!(gap(ROCK.0, path) > ROCK.1 - SLACK, "{event}");
                // A flight of one tick met everyone where they are now.
                let mut others = places.iter().filter(|(name, _)| event["source"] != **name);
                let (instant, moved) = (
                    launch["tick"] == event["tick"],
                    others.clone().any(|(_, &at)| gap(at, (path.0, path.0)) < 2.0),
                );
                assert!(
                    !instant || moved || others.all(|(_, &at)| gap(at, path) > 2.0 - SLACK),
                    "{event}"
                );
            }
            _ => {}
        }
    }
    for kind in ["stopped", "spent", "damage"] {
        assert!(played.all(kind).next().is_some(), "nothing was {kind}");
    }
}

/// All that a program can read, while it drives, fires and scans only to the west.
fn diary(opponent: Option<(Place, u32)>) -> Value {
    let body = "drive.set(0.3, math.random() - 0.5) missiles.aim(270) radar.scan(230 + tick)
        if tick == 28 then missiles.fire() end
        drive.charge() missiles.reload() hull.repair()
        show(state, radar.contact(), radar.echo(), warning.threat(), missiles.turret(),
          missiles.ammo(), missiles.ready(), math.random(), vars, memory)";
    let arena = Arena::default().wall([70.0, 20.0], [1.0, 110.0]).station("charger", [80.0, 75.0]);
    let arena = arena.rover("ada", [100.0, 75.0], "").program("ada", body);
    let arena = match opponent {
        Some(([x, y], heading)) => arena
            .rover("bo", [x, y], &format!("heading = {heading}"))
            .program("bo", "drive.set(0, math.random()) radar.scan(tick * 7) shield.set_level(1)"),
        None => arena,
    };
    arena.play(60).shown("ada")
}

proptest! {
    #![proptest_config(config(2))]

    #[test]
    fn nothing_overlaps_at_the_usual_speeds(seed: u32) {
        nothing_overlaps_or_tunnels(seed, 12.0, 1.333333);
    }

    #[test]
    fn nothing_overlaps_at_high_speeds(seed: u32, speed in 60..180u32, missile in 5..50u32) {
        nothing_overlaps_or_tunnels(seed, speed.into(), missile.into());
    }

    #[test]
    fn nothing_overlaps_at_absurd_speeds(seed: u32, speed in 1000..100_000u32) {
        nothing_overlaps_or_tunnels(seed, speed.into(), speed.into());
    }
}

proptest! {
    #![proptest_config(config(5))]

    /// It stands behind the program's back, or in the beam but behind the wall.
    #[test]
    fn an_unscanned_opponent_leaves_no_trace(east in 110..198u32, west in 40..68u32, y in 50..100u32, heading in 0..360u32) {
        let alone = diary(None);
        prop_assert_eq!(alone.as_array().unwrap().len(), 20);
        for x in [east, west] {
            prop_assert_eq!(&diary(Some(([x.into(), y.into()], heading))), &alone);
        }
    }
}

#[test]
fn a_scanned_opponent_does_leave_a_trace() {
    assert_ne!(diary(Some(([85.0, 80.0], 0))), diary(None));
}

#[test]
fn no_speed_takes_a_vehicle_through_a_wall_or_another() {
    for speed in [12, 300, 1_000_000] {
        let patch = format!(
            "[[patch]]\ntarget = 'unit.rover'\nset.body = {{ speed.mul = {speed}, acceleration = 100000000 }}"
        );
        let mut arena = Arena::default().with(&patch).wall([30.0, 0.0], [0.01, 150.0]).rover(
            "parked",
            [120.0, 20.0],
            "",
        );
        for (name, at, heading) in [
            ("straight", [20.0, 20.0], 90),
            ("slanting", [20.0, 90.0], 100),
            ("rammer", [110.0, 20.0], 90),
        ] {
            arena = arena.rover(name, at, &format!("heading = {heading}")).order(
                1,
                name,
                "drive",
                "args.throttle = 1",
            );
        }
        let ended = &arena.play(40).each("ended", "units")[0];
        for (name, x) in [("straight", 28.0), ("slanting", 28.0), ("rammer", 116.0)] {
            assert!((place(&ended[name]["at"])[0] - x).abs() < 0.01, "{speed}: {}", ended[name]);
        }
    }
}
