//! The radar and the warning sensor.

use serde_json::{Value, json};

use super::{Arena, ada, assert_near};

/// `ada` at [20, 75] scans east once, and then shows what it read.
fn scanner(read: &str) -> Arena {
    let body = format!("if tick == 4 then radar.scan(90) elseif tick == 7 then show({read}) end");
    Arena::default().rover("ada", [20.0, 75.0], "").program("ada", &body)
}

fn reading(arena: Arena) -> Value {
    arena.play(7).shown("ada")[0].clone()
}

/// The place at a bearing and distance from the scanner.
fn towards(bearing: f64, distance: f64) -> [f64; 2] {
    let (sin, cos) = bearing.to_radians().sin_cos();
    [20.0 + distance * sin, 75.0 - distance * cos].map(|along| (along * 1e4).round() / 1e4)
}

#[test]
fn a_contact_is_readable_from_the_next_update_and_stays_as_it_was_seen() {
    let body = "if tick == 4 then radar.scan(90) elseif tick == 7 then radar.scan(270) end
        show(radar.contact(), radar.echo() and radar.echo().bearing)";
    let arena = ada("", body).rover("bo", [130.0, 75.0], "heading = 90");
    let played = arena.order(1, "bo", "drive", "args.throttle = 1").flag("--sync-test").play(10);
    // By the scan, `bo` has had three ticks of gaining speed.
    let gone = 8.0 * (1.0 + 2.0 + 3.0) / 900.0;
    let contact = json!({
        "position": { "x": 130.0 + gone, "y": 75 }, "distance": 30.0 + gone, "bearing": 90,
        "heading": 90, "speed": 0.8, "seen_at": 0.1,
    });
    assert_near(
        &played.shown("ada"),
        json!([[null, null], [null, null], [contact, 90], [contact, 270]]),
    );
}

#[test]
fn the_beam_is_20_degrees_wide_and_120_m_long() {
    let cases = [
        (80.1, 60.0, true),
        (79.9, 60.0, false),
        (99.9, 60.0, true),
        (100.1, 60.0, false),
        (90.0, 120.0, true),
        (90.0, 120.1, false),
        (270.0, 10.0, false),
    ];
    for (bearing, distance, seen) in cases {
        let arena = scanner("radar.contact() ~= nil").rover("bo", towards(bearing, distance), "");
        assert_eq!(reading(arena), json!([seen]), "{bearing} degrees, {distance} m");
    }
}

#[test]
fn a_beam_reaches_across_north() {
    let body = "radar.scan(355) if tick == 4 then show(radar.contact().position) end";
    let played = ada("", body).rover("bo", [102.0, 25.0], "").play(4);
    assert_eq!(played.shown("ada"), json!([[{ "x": 102, "y": 25 }]]));
}

#[test]
fn an_obstacle_hides_what_is_behind_it_and_no_more() {
    for (y, seen) in [(75.0, false), (82.0, true)] {
        let arena = scanner("radar.contact() ~= nil, radar.echo().charger ~= nil");
        let arena = arena.wall([50.0, 73.0], [1.0, 4.0]).station("charger", [70.0, y]);
        assert_eq!(reading(arena.rover("bo", [80.0, y], "")), json!([seen, seen]));
    }
}

#[test]
fn the_echo_is_the_first_blocker_on_the_centre_line() {
    let echo =
        |x: f64| json!([{ "bearing": 90, "distance": x - 20.0, "point": { "x": x, "y": 75 } }]);
    let arena = || scanner("radar.echo()").wall([30.0, 75.1], [1.0, 5.0]);
    let two = arena().wall([60.0, 70.0], [1.0, 9.0]).wall([50.0, 70.0], [1.0, 9.0]);
    assert_near(&reading(two), echo(50.0));
    assert_near(&reading(arena().wall([139.9, 70.0], [1.0, 9.0])), echo(139.9));
    assert_near(&reading(arena().wall([140.1, 70.0], [1.0, 9.0])), json!([{ "bearing": 90 }]));
    let edge = ada("", "radar.scan(180) if tick == 7 then show(radar.echo().point) end");
    assert_near(&reading(edge), json!([{ "x": 100, "y": 150 }]));
}

#[test]
fn a_vehicle_is_a_contact_and_not_a_blocker() {
    let arena = scanner("radar.contact().distance, radar.echo().distance");
    let arena = arena.rover("bo", [50.0, 75.0], "").wall([70.0, 70.0], [1.0, 9.0]);
    assert_near(&reading(arena), json!([30, 50]));
}

#[test]
fn the_echo_has_the_nearest_station_of_each_kind_in_the_beam() {
    let arena = scanner("radar.echo()")
        .station("charger", [90.0, 75.0])
        .station("charger", [60.0, 75.0])
        .station("supply_crate", [70.0, 75.0])
        .station("repair_depot", towards(101.0, 30.0))
        .station("repair_depot", [80.0, 75.0]);
    let at = |x: u32| json!({ "position": { "x": x, "y": 75 }, "distance": x - 20, "bearing": 90 });
    let echo = json!({ "bearing": 90, "charger": at(60), "supply": at(70), "repair": at(80) });
    assert_near(&reading(arena), json!([echo]));
}

#[test]
fn the_echo_leaves_out_empty_crates_and_depots_but_not_a_taken_charger() {
    let body = "radar.scan(90) local echo = radar.echo()
        if tick == 4 or tick == 76 then show(echo.supply ~= nil, echo.repair ~= nil, echo.charger ~= nil) end";
    let arena = ["supply_crate", "repair_depot", "charger"]
        .iter()
        .fold(ada("", body), |arena, kind| arena.station(kind, [130.0, 75.0]))
        .rover("bo", [133.0, 75.0], "")
        .order(1, "bo", "reload", "")
        .order(61, "bo", "repair", "")
        .order(70, "bo", "charge", "");
    assert_eq!(arena.play(76).shown("ada"), json!([[true, true, true], [false, false, true]]));
}

const WATCH: &str = "local threat = warning.threat() if threat then show(tick, threat) end";

/// `bo` fires east from a place on tick 1.
fn under_fire(arena: Arena, from: [f64; 2]) -> Arena {
    arena.rover("bo", from, "heading = 90").order(1, "bo", "fire", "")
}

fn warned_on(arena: Arena) -> Value {
    arena.play(50).each("log", "tick")
}

#[test]
fn a_warning_gives_position_direction_and_time() {
    let played = under_fire(ada("", WATCH), [89.0, 75.0]).flag("--sync-test").play(13);
    let threat = |x: f64| json!({ "position": { "x": x, "y": 75 }, "direction": 90, "time": (100.0 - x) / 40.0 });
    assert_near(&played.shown("ada"), json!([[4, threat(93.0)], [7, threat(97.0)]]));
}

#[test]
fn a_warning_looks_one_second_ahead() {
    // By the update on tick 4, the missile has flown 4 m.
    assert_eq!(warned_on(under_fire(ada("", WATCH), [56.1, 75.0]))[0], 4);
    assert_eq!(warned_on(under_fire(ada("", WATCH), [55.9, 75.0]))[0], 7);
}

#[test]
fn a_near_miss_is_within_6_m_and_ends_as_it_passes() {
    assert_eq!(warned_on(under_fire(ada("", WATCH), [86.0, 80.9])), json!([4, 7, 10]));
    assert_eq!(warned_on(under_fire(ada("", WATCH), [86.0, 81.1])), json!([]));
}

#[test]
fn a_warning_allows_for_the_vehicles_own_motion() {
    // At tick 49 it is at y = 64.6 and doing 12 m/s, and the missile is 0.9 s from x = 100.
    for (y, warned) in [(54.0, true), (64.6, false)] {
        let arena =
            ada("", &format!("drive.set(1) {WATCH}")).rover("bo", [60.0, y], "heading = 90");
        assert_eq!(warned_on(arena.order(46, "bo", "fire", "")) == json!([49]), warned);
    }
}

#[test]
fn harmless_missiles_give_no_warning() {
    let own = ada("", &format!("drive.set(1) missiles.fire() {WATCH}"));
    let slow = own.with("[[patch]]\ntarget = 'ability.fire'\nset.delivery.speed = 0.1");
    assert_eq!(warned_on(slow), json!([]));
    assert_eq!(warned_on(under_fire(ada("", WATCH), [105.0, 75.0])), json!([]));
    let covered = ada("", WATCH).wall([96.0, 70.0], [1.0, 10.0]);
    assert_eq!(warned_on(under_fire(covered, [70.0, 75.0])), json!([]));
}

#[test]
fn a_vehicle_in_the_way_does_not_silence_a_warning() {
    let arena = under_fire(ada("", WATCH), [70.0, 75.0]).rover("cy", [90.0, 75.0], "");
    assert_eq!(warned_on(arena)[0], 4);
}

#[test]
fn the_missile_that_arrives_first_is_the_threat() {
    let arena = under_fire(ada("", WATCH), [70.0, 75.0]).rover("cy", [100.0, 95.0], "");
    let played = arena.order(2, "cy", "fire", "").play(4);
    assert_near(&played.shown("ada")[0][1]["direction"], json!(0));
}

#[test]
fn a_warning_needs_the_sensor() {
    let blind =
        under_fire(ada("carry.sensor = 0", "show(require('warning').threat())"), [80.0, 75.0]);
    let played = blind.play_with_faults(7);
    assert_eq!((played.each("fault", "tick"), played.shown("ada")), (json!([1, 4, 7]), json!([])));
}
