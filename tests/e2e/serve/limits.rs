//! Clients that misbehave lose their own connection, and nothing else.

use std::time::SystemTime;

use serde_json::json;
use tungstenite::Message;

use super::support::*;
use crate::support::write;

#[test]
fn malformed_oversized_and_flooding_clients_are_cut_off_and_the_match_goes_on() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--speed", "0.2"]);
    let padded = |length: usize| format!("{{\"type\":\"ready\"{}}}", " ".repeat(length - 16));
    for (messages, code, close_code) in [
        (vec!["{".into()], "malformed", 1007),
        (vec!["[1]".into()], "malformed", 1007),
        (vec![format!("{{\"a\":{}", "[".repeat(10_000))], "malformed", 1007),
        (vec![padded(65_537)], "too_large", 1009),
        (vec![padded(16); 2000], "too_fast", 1008),
    ] {
        let mut client = server.player("red");
        messages.into_iter().for_each(|text| _ = client.socket.send(Message::text(text)));
        assert_eq!(client.last_words(), code);
        assert_eq!(client.close_code, Some(close_code));
        assert!(server.metric(&format!("clients_cut_off_total{{reason=\"{code}\"}}")) >= 1.0);
    }
    let mut client = server.player("red");
    client.socket.send(Message::text(padded(65_536))).unwrap();
    for message in [
        json!({ "type": "dance" }),
        json!({ "type": "order" }),
        json!({ "type": "order", "use": "jab", "target": {} }),
        json!({ "type": "ready", "tick": -1 }),
        json!({ "type": 7 }),
    ] {
        assert_eq!(client.refusal(message.clone()), "bad_message", "{message}");
    }
    let tick = client.next("frame")["tick"].as_u64().unwrap() as u32;
    client.frame(tick + 1);
}

#[test]
fn timestamps_must_be_fresh_and_rising() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = server.player("red");
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let stamped = |timestamp: u64| json!({ "type": "ready", "timestamp": timestamp });
    assert_eq!(red.refusal(stamped(now - 5001)), "bad_timestamp");
    red.send(stamped(now + 60_000));
    assert_eq!(red.refusal(stamped(now + 60_000)), "bad_timestamp");
    red.send(stamped(now + 60_001));
    red.settle();
}

#[test]
fn orders_do_not_pile_up_without_end() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = server.player("red");
    let long = json!({ "type": "order", "use": "jab", "args": { "word": "x".repeat(60_000) } });
    (0..4).for_each(|_| red.send(long.clone()));
    red.settle();
    assert_eq!(red.refusal(long), "refused", "the fifth passes 256 KiB");
}

#[test]
fn a_client_that_stops_reading_never_stalls_a_tick() {
    let folder = camp();
    // Each frame then takes 50 kB, so 600 of them are more than a socket holds.
    write(folder.path().join(SCENARIO), &YARD.replace("cedar", &"cedar".repeat(10_000)));
    let server =
        Server::start(&folder, &[SCENARIO, "--speed", "1000", "--ticks", "600", "--paused"]);
    let mut stalled = server.viewer(ADMIN);
    stalled.send(json!({ "type": "play" }));
    eventually(|| server.status()["state"] == "ended");
    stalled.frame(600);
    let frames = stalled.heard.iter().filter(|message| message["type"] == "frame").count();
    assert!(frames < 600, "it misses frames, and then gets the newest");
}

#[test]
fn matches_and_clients_are_limited() {
    let folder = camp();
    write(folder.path().join("server.toml"), "limits = { matches = 1, clients = 1 }");
    let server = Server::start(&folder, &[SCENARIO, "--config", "server.toml", "--paused"]);
    assert_eq!(server.api("POST /api/matches", r#"{"scenario": "arena/duel"}"#).0, 422);
    let _first = server.viewer("");
    assert_eq!(server.http("GET /ws?protocol=1", &[], b"").0, 503);
    server.viewer(ADMIN);
}

#[test]
fn a_client_that_answers_no_ping_is_dropped_and_holds_up_no_turn() {
    let folder = camp();
    write(folder.path().join("server.toml"), "limits.silence_seconds = 3");
    let flags = ["--config", "server.toml", "--mode", "turns", "--seat", "red", "--seat", "blue"];
    let server = Server::start(&folder, &[&[SCENARIO][..], &flags].concat());
    let (mut red, mut blue) = (server.player("red"), server.player("blue"));
    red.send(json!({ "type": "ready" }));
    // Reading answers pings, so `red` outlasts the limit without another word.
    red.frame(1);
    red.settle();
    assert_eq!(server.metric("clients_cut_off_total{reason=\"too_slow\"}"), 1.0);
    while blue.read().is_some() {}
}
