//! Reloading on the plane: obstacles, bodies, mounts and channels.

use quarrel_host::{Content, Match, Options, Order};
use serde_json::json;

use super::migration::{edited, next};

const RULES: &str = r#"
[rules]
space = "plane"
size = [100, 100]
ticks_per_second = 10
[stat.pace]
[unit.cart]
stats.hp = 100
abilities = ["drill", "hum", "shoot"]
body.radius = 1
body.speed = { stat = "pace" }
[ability.drill]
channel.duration = 10
[ability.hum]
channel = { interval = 1 }
[ability.shoot]
reach = {}
delivery = { type = "projectile", speed = 4 }
"#;
const SCENARIO: &str = r#"
obstacle = [
  { type = "circle", at = [10, 80], radius = 2 },
  { type = "box", at = [20, 80], size = [5, 5] },
]
unit = [
  { name = "ash", type = "cart", at = [10, 10], heading = 90, stats.pace = 10 },
  { name = "birch", type = "cart", at = [50, 50], heading = 135 },
  { name = "cedar", type = "cart", at = [50, 54] },
]"#;
const MOUNT: (&str, &str) =
    ("[ability.drill]", "body.mounts.gun = { aim = 'gun' }\n[stat.gun]\n[ability.drill]");

fn content(edits: &[(&str, &str)]) -> Content {
    edited([RULES, "return {}", SCENARIO], edits)
}

/// A match after tick 6, in which ash has driven east to [16, 10].
fn after_six(order: Option<Order>) -> Match {
    let mut game = Match::new(&content(&[]), Options::default().with_ticks(90)).unwrap();
    order.into_iter().for_each(|order| game.order(order).unwrap());
    (0..6).for_each(|_| _ = game.step());
    game
}

#[test]
fn a_channel_keeps_its_fraction_through_a_typo() {
    let mut game = after_six(Some(Order::new("birch", "drill")));
    for duration in ["duration = 1", "duration = 30"] {
        game.reload(&content(&[("duration = 10", duration)])).unwrap();
    }
    let ended = next(&mut game, "channel_ended");
    assert_eq!((ended.tick(), &ended["reason"]), (6 + 3 * 4, &json!("finished")));
}

#[test]
fn a_channel_may_gain_or_lose_its_duration() {
    let mut game = after_six(Some(Order::new("birch", "hum")));
    game.reload(&content(&[("interval = 1", "duration = 5")])).unwrap();
    assert_eq!(next(&mut game, "channel_ended").tick(), 6 + 5);
    let mut game = after_six(Some(Order::new("birch", "drill")));
    game.reload(&content(&[("duration = 10", "interval = 1")])).unwrap();
    assert!((0..20).flat_map(|_| game.step()).all(|event| event.name() != "channel_ended"));
}

#[test]
fn obstacles_the_size_and_a_radius_apply_at_once() {
    let fence = ("[5, 5] },", "[5, 5] },\n{ type = 'box', at = [30, 0], size = [1, 20] },");
    for (edits, stops_at) in [
        (&[fence][..], 30.0 - 1.0),
        (&[fence, ("body.radius = 1", "body.radius = 1.5")], 30.0 - 1.5),
        (&[("[100, 100]", "[60, 100]")], 60.0 - 1.0),
    ] {
        let mut game = after_six(None);
        game.reload(&content(edits)).unwrap();
        let x = next(&mut game, "stopped")["at"][0].as_f64().unwrap();
        assert!((x - stops_at).abs() < 0.01, "{x} for {edits:?}");
    }
}

#[test]
fn an_edit_that_leaves_a_body_no_room_is_refused() {
    // The scenario's own units are moved aside, so that it loads.
    let aside = ("at = [50, 5", "at = [30, 3");
    for (edits, reason) in [
        (&[("at = [10, 80]", "at = [17, 10]")][..], "ash would have no room at [16, 10]"),
        (&[("[100, 100]", "[50, 100]"), aside], "birch would have no room at [50, 50]"),
        (
            &[("body.radius = 1", "body.radius = 3"), ("[50, 54]", "[50, 64]")],
            "cedar would have no room at [50, 54]",
        ),
    ] {
        let mut game = after_six(None);
        let hash = game.hash();
        let error = game.reload(&content(edits)).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert_eq!(game.hash(), hash);
    }
}

#[test]
fn a_shot_that_meets_a_new_obstacle_or_is_left_off_the_map_ends() {
    // It has flown from [50, 50] to [74, 50].
    for edit in [("[100, 100]", "[60, 100]"), ("at = [10, 80]", "at = [77, 50]")] {
        let mut game = after_six(Some(Order::new("birch", "shoot").at([90.0, 50.0])));
        assert_eq!(game.view().projectiles.len(), 1);
        game.reload(&content(&[edit])).unwrap();
        game.step_checked().unwrap();
        assert_eq!(game.view().projectiles.len(), 0, "{edit:?}");
    }
}

#[test]
fn a_new_mount_starts_along_the_heading_and_can_be_taken_away() {
    let mut game = after_six(None);
    let hash = game.hash();
    game.reload(&content(&[MOUNT])).unwrap();
    game.reload(&content(&[])).unwrap();
    assert_eq!(game.hash(), hash);
    game.reload(&content(&[MOUNT])).unwrap();
    game.step_checked().unwrap();
    let bearings: Vec<_> = game.view().units.iter().map(|unit| unit.mounts["gun"]).collect();
    assert_eq!(bearings, [90.0, 135.0, 0.0]);
}

#[test]
fn each_edit_to_an_obstacle_is_one_change() {
    let circle = r#"{ type = "circle", at = [10, 80], radius = 2 },"#;
    for (edit, change) in [
        (("radius = 2", "radius = 3"), "scenario.obstacle[1].radius 2 -> 3"),
        ((circle, ""), "scenario.obstacle[1] removed"),
        (("[5, 5] },", &format!("[5, 5] }}, {circle}")), "scenario.obstacle[3] added"),
    ] {
        assert_eq!(content(&[edit]).changes_since(&content(&[])), [change]);
    }
}
