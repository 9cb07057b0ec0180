//! What proxies, probes and other people's clients rely on.

use serde_json::{Value, json};

use super::support::*;
use crate::support::{quarrel, write};

#[test]
fn probes_may_ask_by_any_name_and_hosts_may_have_a_port() {
    let folder = camp();
    write(folder.path().join("server.toml"), "hosts = ['Game.example:8443', 'any.example']");
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--config", "server.toml"]);
    for (request, headers, status) in [
        ("GET /healthz", &["Host: quarrel.games.svc:7878"][..], 200),
        ("GET /metrics", &["Host: quarrel"], 200),
        ("GET /metrics", &["Host: quarrel", "Origin: http://other.example"], 403),
        ("GET /", &["Host: quarrel"], 403),
        ("GET /", &["Host: game.example:8443", "Origin: https://game.example:8443"], 200),
        ("GET /", &["Host: game.example", "Origin: https://game.example:8443"], 200),
        ("GET /", &["Host: game.example:8444"], 403),
        ("GET /", &["Host: game.example:8443", "Origin: https://game.example"], 403),
        ("GET /", &["Host: any.example:1", "Origin: https://any.example"], 200),
    ] {
        assert_eq!(server.http(request, headers, b"").0, status, "{request} {headers:?}");
    }
    for host in ["https://game.example", "game.example:http", "me@game.example", ""] {
        write(folder.path().join("bad.toml"), &format!("\nhosts = ['{host}']"));
        let output = quarrel(&folder, &["serve", "--port", "0", "--config", "bad.toml"]);
        assert!(output.stderr.contains(&format!("bad.toml:2: `{host}` is no host")), "{host}");
    }
}

#[test]
fn the_scheme_of_a_token_may_be_in_any_case() {
    let server = Server::start(".", &[]);
    for (scheme, status) in [("bearer", 200), ("BEARER ", 200), ("Basic", 401)] {
        let header = format!("Authorization: {scheme} {ADMIN}");
        assert_eq!(server.http("GET /api/scenarios", &[&header], b"").0, status, "{scheme}");
    }
}

#[test]
fn every_error_is_json_with_a_code_and_a_message() {
    let folder = camp();
    write(folder.path().join("server.toml"), "limits.upload_bytes = 10");
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--config", "server.toml"]);
    for (request, body, status, code) in [
        ("GET /api/nothing", "", 404, "unknown"),
        ("POST /api/nothing", "", 404, "unknown"),
        ("PUT /api/matches", "", 405, "bad_message"),
        ("POST /healthz", "", 405, "bad_message"),
        ("DELETE /", "", 405, "bad_message"),
        ("POST /api/replays", "eleven long", 413, "too_large"),
        ("POST /api/matches/main/rollback?apply=soon", "", 400, "bad_message"),
        ("DELETE /api/matches/%FF", "", 400, "bad_message"),
        ("GET /ws?protocol=1&protocol=1", "", 400, "bad_message"),
        ("GET /ws?protocol=1", "", 400, "bad_message"),
    ] {
        let (got, error): (_, Value) = server.api(request, body);
        assert_eq!((got, &error["code"]), (status, &json!(code)), "{request}");
        assert!(!error["message"].as_str().unwrap().is_empty());
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_close_frame_says_why() {
    let folder = camp();
    let mut server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let (replaced, mut leaving) = (server.player("red"), server.player("red"));
    let overlapping = server.connect(&server.token("ash"));
    let closes = |mut client: Client, code| {
        while client.read().is_some() {}
        assert_eq!(client.close_code, Some(code));
    };
    closes(overlapping, 1013);
    leaving.send(json!({ "type": "leave" }));
    closes(replaced, 4000);
    closes(leaving, 1000);
    let staying = server.player("blue");
    server.stop();
    closes(staying, 1001);
}
