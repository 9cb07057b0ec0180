//! Stepping in, editing, looking back, and stopping.

use serde_json::{Value, json};

use super::support::*;
use crate::support::{quarrel, write};

fn step(admin: &mut Client, tick: u32) -> Value {
    admin.send(json!({ "type": "step" }));
    admin.frame(tick)
}

fn mark(client: &mut Client, event: &str) -> Value {
    let find = |message: &Value| {
        message["marks"].as_array()?.iter().find(|mark| mark["event"] == event).cloned()
    };
    find(&client.until(|message| find(message).is_some())).unwrap()
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn all_that_an_admin_does_is_in_the_replay_that_sigterm_finishes() {
    let folder = camp();
    let mut server = Server::start(&folder, &[SCENARIO, "--paused", "--record", "replays"]);
    let (mut admin, mut red) = (server.viewer(ADMIN), server.player("red"));
    admin.send(json!({ "type": "give", "unit": "ash", "item": "torch", "count": 2 }));
    admin.send(json!({ "type": "set", "unit": "birch", "stat": "hp", "value": 50 }));
    admin.send(json!({ "type": "tune", "path": "ability.jab.effects.hurt.amount", "value": "9" }));
    assert_eq!(
        mark(&mut red, "reloaded")["changes"],
        json!(["ability.jab.effects.hurt.amount 4 -> 9"])
    );
    let misspelt = json!({ "type": "tune", "path": "ability.jab.reach.rnge", "value": "2" });
    assert_eq!(admin.refusal(misspelt), "bad_content");
    assert_eq!(admin.refusal(json!({ "type": "give", "unit": "ash", "item": "tors" })), "unknown");
    red.send(jab("birch"));
    red.settle();
    let frame = step(&mut admin, 1);
    assert_eq!(unit(&frame, "birch")["stats"]["hp"], 41.0);
    assert_eq!(unit(&red.frame(1), "ash")["items"], json!({ "torch": 2 }));

    assert_eq!(server.stop(), Some(0));
    assert_eq!(red.last_words(), "closed");
    let file =
        std::fs::read_dir(folder.path().join("replays")).unwrap().next().unwrap().unwrap().path();
    let verified = quarrel(&folder, &["replay", file.to_str().unwrap(), "--verify"]);
    assert_eq!((verified.code, &*verified.stderr), (0, ""));
    let events = quarrel(&folder, &["replay", file.to_str().unwrap(), "--json"]).events();
    let actions: Vec<_> = events.iter().filter_map(|event| event["action"].as_str()).collect();
    assert_eq!(actions, ["give", "set", "tune", "step"]);
}

#[test]
fn a_saved_file_reloads_and_a_broken_one_leaves_the_rules_as_they_were() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let (mut admin, rules) = (server.viewer(ADMIN), folder.path().join("camp/rules.toml"));
    let before = server.status()["content_hash"].take();
    write(&rules, &RULES.replace("amount = 4", "amount = 6"));
    let content = admin.next("content");
    assert_eq!(content["definitions"]["ability"]["jab"]["effects"]["hurt"]["amount"], 6);
    assert_ne!(content["hash"], before);
    write(&rules, &RULES.replace("amount = 4", "amuont = 8"));
    assert!(mark(&mut admin, "reload_failed")["message"].as_str().unwrap().contains("rules.toml:"));
    assert_eq!(admin.refusal(json!({ "type": "reload" })), "bad_content");
    admin.send(json!({ "type": "sit", "seat": "red" }));
    admin.send(jab("birch"));
    assert_eq!(unit(&step(&mut admin, 1), "birch")["stats"]["hp"], 94.0);
}

#[test]
fn the_past_can_be_seen_explained_and_played_on_from() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let (mut admin, mut red) = (server.viewer(ADMIN), server.player("red"));
    red.send(json!({ "type": "order", "use": "jab", "target": "birch", "repeat": true }));
    red.settle();
    (1..=5).for_each(|tick| _ = step(&mut admin, tick));
    admin.send(json!({ "type": "tune", "path": "unit.scout.stats.gold", "value": "7" }));
    mark(&mut admin, "reloaded");
    let hp = |frame: &Value| unit(frame, "birch")["stats"]["hp"].as_f64().unwrap();
    for tick in [2, 4, 0, 5, 1] {
        admin.send(json!({ "type": "seek", "tick": tick }));
        let frame = admin.until(|message| message["past"] == true);
        assert_eq!((&frame["tick"], hp(&frame)), (&json!(tick), f64::from(100 - 4 * tick)));
    }
    admin.send(json!({ "type": "why", "tick": 3 }));
    let why = admin.next("why")["events"][0]["why"].take();
    assert_eq!(why.as_array().unwrap().last().unwrap()["value"].as_f64(), Some(4.0));
    admin.send(json!({ "type": "seek", "tick": null }));
    assert_eq!(admin.next("content")["hash"], server.status()["content_hash"]);
    assert_eq!(admin.next("frame")["past"], false);

    let (_, branch) = server.api("POST /api/matches/main/branch", r#"{"tick": 2}"#);
    assert_eq!((&branch["first_tick"], &branch["seats"][0]["held"]), (&json!(2), &json!(false)));
    assert_eq!(branch["content_hash"], server.status()["content_hash"]);
    let name = branch["match"].as_str().unwrap();
    assert_eq!(hp(&server.viewer(&format!("{ADMIN}&match={name}")).next("frame")), 92.0);

    let file = server.bytes_as(ADMIN, "GET /api/matches/main/replay", b"").1;
    let (_, opened) = server.api("POST /api/replays", &file);
    assert_eq!((&opened["state"], &opened["tick"]), (&json!("ended"), &json!(5)));
    let mut viewer = server.viewer(&format!("{ADMIN}&match={}", opened["match"].as_str().unwrap()));
    viewer.send(json!({ "type": "seek", "tick": 3 }));
    assert_eq!(hp(&viewer.frame(3)), 88.0);
    assert_eq!(server.api("POST /api/replays", &file[..40]).0, 422);
}

#[test]
fn matches_are_started_restarted_and_ended_apart_from_one_another() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let second = json!({ "name": "second", "scenario": "arena/duel", "paused": true }).to_string();
    assert_eq!(server.api("POST /api/matches", &second).0, 200);
    for (body, status) in [
        (&*second, 422),
        (r#"{"scenario": "arena/dual"}"#, 422),
        (r#"{"scenario": "arena/duel", "name": "../up"}"#, 400),
        (r#"{"scenario": "arena/duel", "bots": {"red": "true"}}"#, 403),
    ] {
        assert_eq!(server.api("POST /api/matches", body).0, status, "{body}");
    }
    let elsewhere = format!("GET /ws?protocol=1&match=second&token={}", server.token("red"));
    assert_eq!(server.http(&elsewhere, &[], b"").0, 403);
    let (mut admin, mut red) = (server.viewer(ADMIN), server.player("red"));
    let mut other = server.viewer(&format!("{ADMIN}&match=second"));
    assert_eq!(server.api("DELETE /api/matches/second", "").0, 200);
    assert_eq!(other.last_words(), "closed");
    step(&mut admin, 1);
    admin.send(json!({ "type": "restart" }));
    let hello = red.next("hello");
    assert_eq!((&hello["seat"], &hello["tick"]), (&json!("red"), &json!(0)));
    assert_eq!(red.next("status")["round"], 2);
}
