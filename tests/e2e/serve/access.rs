//! Who gets in.

use serde_json::json;

use super::support::*;
use crate::support::{quarrel, write};

#[test]
fn it_serves_the_viewer_and_refuses_other_versions_and_sites() {
    let server = Server::start(".", &["arena/duel", "--paused"]);
    assert!(server.address.starts_with("127.0.0.1:"));
    assert_eq!(server.http("GET /healthz", &[], b""), (200, b"ok".to_vec()));
    let (status, page) = server.http("GET /", &[], b"");
    assert!(status == 200 && page.to_ascii_lowercase().starts_with(b"<!doctype html>"));
    let own = format!("Origin: http://{}", server.address);
    for (request, header, status) in [
        ("GET /ws?protocol=2", &*own, 426),
        ("GET /ws", &own, 426),
        ("GET /ws?protocol=1&token=guess", &own, 401),
        ("GET /ws?protocol=1", "Origin: http://other.example", 403),
        ("GET /ws?protocol=1", "Origin: http://127.0.0.1:1", 403),
        ("GET /ws?protocol=1", "Origin: null", 403),
        ("GET /", "Host: other.example", 403),
        ("GET /../Cargo.toml", &own, 404),
        ("GET /api/scenarios", &own, 401),
    ] {
        assert_eq!(server.http(request, &[header], b"").0, status, "{request} with {header}");
    }
    assert_eq!(server.metric("matches"), 1.0);
}

#[test]
fn only_admins_command_and_only_spectators_see_the_past() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let (mut red, mut spectator) = (server.player("red"), server.viewer(&server.spectator));
    for command in [
        json!({ "type": "play" }),
        json!({ "type": "step" }),
        json!({ "type": "reload" }),
        json!({ "type": "restart" }),
        json!({ "type": "sit", "seat": "blue" }),
        json!({ "type": "give", "unit": "ash", "item": "torch" }),
        json!({ "type": "set", "unit": "ash", "stat": "hp", "value": 999 }),
        json!({ "type": "tune", "path": "rules.sight", "value": "99" }),
    ] {
        assert_eq!(red.refusal(command.clone()), "forbidden", "{command}");
        assert_eq!(spectator.refusal(command), "forbidden");
    }
    for look in ["seek", "why", "watch"] {
        assert_eq!(red.refusal(json!({ "type": look, "tick": 1 })), "forbidden");
    }
    assert_eq!(spectator.refusal(jab("ash")), "forbidden");
    let token = server.token("red");
    for request in ["GET /api/matches/main/replay", "DELETE /api/matches/main", "POST /api/matches"]
    {
        assert_eq!(server.bytes_as(&token, request, b"{}").0, 403, "{request}");
    }
    let listed = server.bytes_as(&token, "GET /api/matches", b"").1;
    assert!(!String::from_utf8(listed).unwrap().contains("tokens"));
    let forged = token.replace("726564", "626c7565");
    assert_eq!(server.bytes_as(&forged, "GET /api/matches", b"").0, 401, "`red` made into `blue`");
    assert_eq!(server.status()["tick"], 0);
}

#[test]
fn a_guest_watches_until_a_seat_is_taken() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO]);
    let mut guest = server.viewer("");
    assert_eq!(guest.heard[0]["role"], "guest");
    let mut red = server.player("red");
    assert_eq!(guest.next("error")["code"], "token_needed");
    let (since, _) = (guest.heard.len(), (red.next("frame"), red.next("frame")));
    assert_eq!(guest.refusal(json!({ "type": "seek", "tick": 1 })), "token_needed");
    assert!(guest.heard[since..].iter().all(|message| message["type"] != "frame"));
    assert_eq!(server.http("GET /api/matches/main/replay", &[], b"").0, 401);
}

#[test]
fn a_server_with_a_public_name_has_no_guests() {
    let folder = camp();
    write(folder.path().join("server.toml"), "hosts = ['game.example']");
    let server = Server::start(&folder, &[SCENARIO, "--config", "server.toml"]);
    assert_eq!(server.http("GET /ws?protocol=1", &[], b"").0, 401);
    let headers = ["Host: game.example", "Origin: https://game.example"];
    assert_eq!(server.http("GET /", &headers, b"").0, 200);
}

#[test]
fn a_missing_bot_stops_the_start() {
    let args = ["serve", "--port", "0", SCENARIO, "--bot", "red=./no-such-bot"];
    let output = quarrel(camp(), &args);
    let reason = "cannot start the bot `./no-such-bot`";
    assert!(output.code == 1 && output.stderr.contains(reason), "{}", output.stderr);
}

#[test]
fn a_bad_start_says_why() {
    let folder = camp();
    write(folder.path().join("server.toml"), "\u{feff}watch = true\r\n\r\nlisen = 1\r\n");
    write(folder.path().join("empty.toml"), "watch = true\n[[match]]\nname = 'cup'");
    for (args, reason) in [
        (&["--config", "server.toml"][..], "server.toml:3: unknown field `lisen`"),
        (&["--config", "empty.toml"], "empty.toml:2: a match has either `scenario` or `rotation`"),
        (&[SCENARIO, "--seat", "pink"], "no seat is named `pink`; there are: red, blue, green"),
        (&[SCENARIO, "--speed", "0"], "`speed` is from 0.01 to 1000"),
        (&[SCENARIO, "--characters", "camp/rules.toml"], "camp/rules.toml: file is not a database"),
    ] {
        let output = quarrel(&folder, &[&["serve", "--port", "0"], args].concat());
        assert!(output.code == 1 && output.stderr.contains(reason), "{}", output.stderr);
    }
}
