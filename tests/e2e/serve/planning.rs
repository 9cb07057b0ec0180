//! Orders that the server checks at once, and holds until their tick.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::support::*;
use crate::support::write;

/// A jab is ready again 5 ticks after its use.
fn slow_camp() -> TempDir {
    let folder = camp();
    write(folder.path().join("camp/rules.toml"), &format!("{RULES}cadence.cooldown = 5\n"));
    folder
}

/// An admin who has red's seat in a paused match.
fn commander(server: &Server) -> Client {
    let mut red = server.viewer(ADMIN);
    red.send(json!({ "type": "sit", "seat": "red" }));
    red.send(json!({ "type": "command", "unit": "ash" }));
    assert_eq!(red.next("commanded")["unit"]["name"], "ash");
    red
}

fn intend(client: &mut Client, order: Value) -> Value {
    client.send(json!({ "type": "intend", "orders": [order] }));
    client.next("verdict")["findings"].take()
}

fn step_to(client: &mut Client, tick: u32) -> Value {
    client.send(json!({ "type": "step" }));
    client.frame(tick)
}

#[test]
fn an_early_order_waits_for_the_tick_that_it_is_ready_on_unless_it_is_withdrawn() {
    let folder = slow_camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = commander(&server);
    let jab = json!({ "use": "jab", "target": "birch" });
    let hits = |red: &mut Client, ticks: std::ops::RangeInclusive<u32>| {
        Vec::from_iter(ticks.filter(|&tick| !events(&step_to(red, tick), "damage").is_empty()))
    };
    assert_eq!(intend(&mut red, jab.clone()), json!([]));
    assert_eq!(hits(&mut red, 1..=1), [1]);

    let finding = intend(&mut red, jab.clone())[0].take();
    assert_eq!(finding["refused"], false);
    assert_eq!(finding["why"], json!({ "reason": "not_ready", "case": "ticks", "has": 5.0 }));
    assert_eq!(hits(&mut red, 2..=7), [6]);

    intend(&mut red, jab);
    let held = red.next("pending")["orders"][0]["held"].take();
    red.send(json!({ "type": "withdraw", "held": held }));
    assert_eq!(red.next("pending")["orders"], json!([]));
    assert!(hits(&mut red, 8..=12).is_empty());
}

#[test]
fn a_verdict_tells_nothing_of_what_the_seat_does_not_see() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = commander(&server);
    let [hidden, absent] = ["cedar", "nobody"]
        .map(|name| intend(&mut red, json!({ "use": "jab", "target": name }))[0]["why"].take());
    assert_eq!((&hidden, &absent), (&json!({ "reason": "not_visible" }), &hidden));

    // Birch is seen at 1, 0. Cedar, at the end of the other row, is not.
    let along = |row| json!({ "use": "step", "path": Vec::from_iter((1..12).map(|x| [x, row])) });
    assert_eq!(intend(&mut red, along(0))[0]["why"]["unit"], "birch");
    assert_eq!(intend(&mut red, along(1)), json!([]));
    for unit in ["birch", "nobody"] {
        let orders = json!([{ "unit": unit, "use": "step", "dir": "S" }]);
        assert_eq!(red.refusal(json!({ "type": "intend", "orders": orders })), "unknown");
    }
}

#[test]
fn a_path_that_follows_a_cancel_is_walked() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let mut red = commander(&server);
    intend(&mut red, json!({ "use": "step", "path": [[0, 1], [1, 1], [2, 1]] }));
    step_to(&mut red, 1);
    intend(&mut red, json!({ "use": "cancel" }));
    intend(&mut red, json!({ "use": "step", "path": [[0, 0]] }));
    step_to(&mut red, 2);
    assert_eq!(unit(&step_to(&mut red, 3), "ash")["at"], json!([0.0, 0.0]));
}

#[test]
fn a_player_can_ask_for_a_rematch_only_once_the_match_is_over() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    assert_eq!(server.player("red").refusal(json!({ "type": "rematch" })), "refused");
    let mut spectator = server.viewer(&server.spectator);
    assert_eq!(spectator.refusal(json!({ "type": "rematch" })), "forbidden");
}
