//! Seats: what they see and order, and what a tick waits for.

use serde_json::{Value, json};

use super::support::*;
use crate::support::write;

const LOCKSTEP: [&str; 5] = [SCENARIO, "--mode", "lockstep", "--deadline", "600000"];

#[test]
fn a_player_is_sent_only_what_its_seat_may_know() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut admin = server.viewer(ADMIN);
    let [mut red, mut green] = ["red", "green"].map(|seat| server.player(seat));
    green.send(json!({ "type": "inspect", "unit": "ash" }));
    red.send(jab("birch"));
    [&mut red, &mut green].into_iter().for_each(Client::settle);
    admin.send(json!({ "type": "give", "unit": "ash", "item": "torch" }));
    admin.send(json!({ "type": "step" }));
    let (near, far) = (red.frame(1), green.frame(1));
    assert_eq!(events(&near, "damage")[0]["amount"], 4);
    assert_eq!(unit(&near, "birch")["stats"], json!({ "hp": 96.0 }));
    assert_eq!(unit(&near, "ash")["stats"]["gold"], 5.0);
    assert_eq!(near["fog"], json!(["111100000000", "111100000000"]));
    assert_eq!((&far["events"], unit(&near, "cedar")), (&json!([]), &Value::Null));
    // The scenario's seats are no secret.
    let wire = green.heard.iter().filter(|message| message["type"] != "status");
    for message in wire.map(Value::to_string) {
        assert!(!message.contains("\"ash\"") && !message.contains("birch"), "{message}");
    }
    assert_eq!(admin.frame(1)["view"]["units"].as_array().unwrap().len(), 3);
}

#[test]
fn a_player_cannot_order_anothers_unit_or_feel_for_a_hidden_one() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = server.player("red");
    let mut answer = |message: Value, name: &str| {
        red.send(message);
        red.next("error").to_string().replace(name, "NAME")
    };
    let [theirs, nobodys] = ["birch", "birck"].map(|name| {
        answer(json!({ "type": "order", "unit": name, "use": "step", "dir": "S" }), name)
    });
    assert!(theirs.contains("forbidden") && theirs == nobodys, "{theirs} {nobodys}");
    let group = json!({ "type": "order", "units": ["ash", "birch"], "use": "step", "dir": "S" });
    assert_eq!(answer(group, "birch"), theirs);
    let [hidden, missing] = ["cedar", "cedat"].map(|name| answer(jab(name), name));
    assert!(hidden.contains("unknown") && hidden == missing, "{hidden} {missing}");
    assert_eq!(red.refusal(json!({ "type": "path", "unit": "birch", "to": [3, 0] })), "forbidden");
    server.viewer(ADMIN).send(json!({ "type": "step" }));
    assert_eq!(unit(&red.frame(1), "birch")["at"], json!([1.0, 0.0]));
}

#[test]
fn lockstep_waits_for_every_seat_and_no_longer_than_its_deadline() {
    let folder = camp();
    let server =
        Server::start(&folder, &[&LOCKSTEP[..], &["--seat", "red", "--seat", "blue"]].concat());
    let mut red = server.player("red");
    eventually(|| server.status()["waiting_for"] == json!(["blue"]));
    let mut blue = server.player("blue");
    red.send(json!({ "type": "ready", "tick": 1 }));
    red.settle();
    assert_eq!(server.status()["tick"], 0);
    blue.send(json!({ "type": "ready" }));
    red.frame(1);
    assert_eq!(red.refusal(json!({ "type": "ready", "tick": 1 })), "late");
    assert_eq!(red.refusal(json!({ "type": "ready", "tick": 3 })), "refused");
    // Answers that a tick has asked for do not count toward the rate limit.
    for tick in 2..=300 {
        [&mut red, &mut blue].into_iter().for_each(|it| it.send(json!({ "type": "ready" })));
        [&mut red, &mut blue].into_iter().for_each(|it| _ = it.frame(tick));
    }

    let server =
        Server::start(&folder, &[SCENARIO, "--mode=lockstep", "--deadline=10", "--seat=red"]);
    let mut silent = server.player("red");
    silent.send(json!({ "type": "ready" }));
    silent.frame(5);
}

#[test]
fn a_game_of_turns_plays_a_whole_turn_and_waits_again() {
    let server = Server::start(".", &["hexwar/skirmish", "--seat", "red", "--speed", "1000"]);
    let mut red = server.player("red");
    let turn =
        red.heard.iter().find(|it| it["type"] == "content").unwrap()["ticks_per_turn"].clone();
    assert_eq!((&server.status()["mode"], &server.status()["tick"]), (&json!("turns"), &json!(0)));
    red.send(json!({ "type": "ready" }));
    let status = red.until(|message| message["state"] == "waiting" && message["tick"] != 0);
    assert_eq!((&status["tick"], &status["waiting_for"]), (&turn, &json!(["red"])));
}

#[test]
fn a_seat_is_kept_through_a_lost_connection_and_given_back_on_leaving() {
    let folder = camp();
    let brained = YARD.replace("at = [0, 0]", "at = [0, 0], brain = 'bully'");
    write(folder.path().join(SCENARIO), &brained);
    write(folder.path().join("camp/bully.toml"), "[brain.bully]\nlua = 'bully.think'");
    let think = "return { think = function(ctx) ctx:order(ctx.unit, 'jab', { target = ctx:unit_named('birch') }) end }";
    write(folder.path().join("camp/scripts/bully.lua"), think);
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut admin = server.viewer(ADMIN);
    let mut hp_after_step = |tick| {
        admin.send(json!({ "type": "step" }));
        unit(&admin.frame(tick), "birch")["stats"]["hp"].clone()
    };
    assert_eq!(hp_after_step(1), 96.0);
    let mut first = server.player("red");
    assert_eq!((first.heard[0]["tick"].clone(), hp_after_step(2)), (json!(1), json!(96.0)));
    assert_eq!(server.connect(&server.token("ash")).last_words(), "unavailable", "within `red`");
    let second = server.player("red");
    assert_eq!(first.last_words(), "replaced");
    drop(second);
    eventually(|| server.status()["seats"][0]["connected"] == false);
    assert_eq!(hp_after_step(3), 96.0);
    let mut third = server.player("red");
    third.send(json!({ "type": "leave" }));
    third.last_words();
    assert_eq!(hp_after_step(4), 92.0);
}

#[test]
fn a_path_is_found_and_walked() {
    let folder = camp();
    let server = Server::start(&folder, &[&LOCKSTEP[..], &["--seat", "cedar"]].concat());
    let mut cedar = server.player("cedar");
    cedar.send(json!({ "type": "path", "to": [9, 1] }));
    let path = cedar.next("path")["path"].take();
    assert_eq!((path.as_array().unwrap().len(), &path[1]), (2, &json!([9.0, 1.0])));
    cedar.send(json!({ "type": "order", "use": "step", "path": path }));
    for (tick, cell) in (1..).zip(path.as_array().unwrap()) {
        cedar.send(json!({ "type": "ready" }));
        assert_eq!(&unit(&cedar.frame(tick), "cedar")["at"], cell);
    }
}
