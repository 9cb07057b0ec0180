//! People who take turns.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::support::*;
use crate::support::write;

const SEATED: [&str; 5] = [SCENARIO, "--seat", "red", "--seat", "blue"];

/// Green has no player, so its turns last their 3 ticks.
fn camp_of_turns() -> TempDir {
    let folder = camp();
    let rules = RULES.replace("[rules]", "[rules]\nturns = 'teams'\nticks_per_turn = 3");
    write(folder.path().join("camp/rules.toml"), &rules);
    folder
}

fn turn_of(client: &mut Client, team: &str) -> Value {
    client.until(|it| {
        it["type"] == "frame" && events(it, "turn_started").iter().any(|turn| turn["team"] == team)
    })
}

#[test]
fn no_tick_passes_while_a_person_thinks_and_ready_ends_the_turn() {
    let folder = camp_of_turns();
    let server = Server::start(&folder, &SEATED);
    let [mut red, mut blue] = ["red", "blue"].map(|seat| server.player(seat));
    assert_eq!(turn_of(&mut red, "red")["view"]["turn"]["team"], "red");
    blue.send(jab("ash"));
    blue.send(json!({ "type": "ready" }));
    blue.settle();
    eventually(|| server.status()["waiting_for"] == json!(["red"]));
    assert_eq!(server.status()["tick"], 1);
    // More orders than `ticks_per_turn`, a tick for each.
    for tick in 2..=6 {
        red.send(jab("birch"));
        assert_eq!(events(&red.frame(tick), "damage").len(), 1);
    }
    assert_eq!(events(&blue.frame(2), "refused")[0]["reason"], "not_your_turn");
    red.send(json!({ "type": "ready" }));
    assert_eq!(turn_of(&mut blue, "blue")["tick"], 8);
    eventually(|| server.status()["waiting_for"] == json!(["blue"]));
    blue.send(json!({ "type": "order", "use": "end_turn" }));
    let frame = turn_of(&mut red, "red");
    assert_eq!((&frame["tick"], &frame["view"]["turn"]["round"]), (&json!(13), &json!(2)));
}

#[test]
fn a_deadline_ends_the_turn_of_a_person_who_does_not() {
    let folder = camp_of_turns();
    let server = Server::start(&folder, &[&SEATED[..], &["--deadline", "50"]].concat());
    let [_red, mut blue] = ["red", "blue"].map(|seat| server.player(seat));
    assert_eq!(turn_of(&mut blue, "blue")["tick"], 3);
}

#[test]
fn in_real_time_a_person_has_as_many_ticks_as_a_brain() {
    let folder = camp_of_turns();
    let server = Server::start(&folder, &[&SEATED[..], &["--mode", "real-time"]].concat());
    let [_red, mut blue] = ["red", "blue"].map(|seat| server.player(seat));
    assert_eq!(turn_of(&mut blue, "blue")["tick"], 4);
}

#[test]
fn a_player_is_not_told_that_an_unseen_target_is_behind_a_wall() {
    let folder = camp();
    let bolt =
        "[ability.bolt]\ninnate = true\nreach = { range = 3, clear_shot = true, target = 'enemy' }";
    write(folder.path().join("camp/bolt.toml"), bolt);
    let yard = "map = '.#.'\norder = [{ tick = 1, unit = 'ash', use = 'bolt', target = 'birch' }]
        unit = [{ name = 'ash', type = 'scout', team = 'red', at = [0, 0] },
                { name = 'birch', type = 'scout', team = 'blue', at = [2, 0] }]";
    write(folder.path().join(SCENARIO), yard);
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = server.player("red");
    server.viewer(ADMIN).send(json!({ "type": "step" }));
    let frame = red.frame(1);
    let told = json!({ "tick": 1, "event": "refused", "unit": "ash", "ability": "bolt", "reason": "not_visible" });
    assert_eq!(events(&frame, "refused"), [&told]);
}
