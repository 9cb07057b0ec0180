//! Nobody but an admin can foretell a server's rolls.

use serde_json::{Value, json};

use super::support::*;
use crate::support::{quarrel, write};

/// The damage of a jab that rolls one of a million amounts, on each of the first two ticks.
fn rolls(admin: &mut Client) -> Vec<Value> {
    let mut roll = |tick| {
        admin.send(json!({ "type": "step" }));
        events(&admin.frame(tick), "damage")[0]["amount"].clone()
    };
    vec![roll(1), roll(2)]
}

#[test]
fn every_match_rolls_anew_unless_the_admin_gives_a_seed() {
    let folder = camp();
    let rules = RULES.replace("amount = 4", "amount = { roll = [1, 1000000] }");
    write(folder.path().join("camp/rules.toml"), &rules.replace("hp = 100", "hp = 9000000"));
    let order =
        "order = [{ tick = 1, unit = 'ash', use = 'jab', target = 'birch', repeat = true }]";
    write(folder.path().join(SCENARIO), &format!("seed = 31\n{order}\n{YARD}"));
    let offline = quarrel(&folder, &["run", SCENARIO, "--ticks", "2", "--json"]).events();
    let offline: Vec<_> = offline.iter().filter_map(|event| event.get("amount").cloned()).collect();

    let mut seen = vec![offline.clone()];
    for _ in 0..2 {
        let server = Server::start(&folder, &[SCENARIO, "--paused"]);
        let mut admin = server.viewer(ADMIN);
        for _ in 0..2 {
            let rolled = rolls(&mut admin);
            assert!(!seen.contains(&rolled));
            seen.push(rolled);
            admin.send(json!({ "type": "restart" }));
            admin.next("hello");
        }
    }
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--seed", "31"]);
    assert_eq!(rolls(&mut server.viewer(ADMIN)), offline);
}

#[test]
fn a_replay_that_holds_a_secret_seed_is_for_admins_until_it_is_of_no_use() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--ticks", "2"]);
    let download = |name: &Value| {
        let request = format!("GET /api/matches/{}/replay", name.as_str().unwrap());
        let statuses = [&server.spectator, ADMIN].map(|it| server.bytes_as(it, &request, b"").0);
        (server.http(&request, &[], b"").0, statuses[0], statuses[1])
    };
    let (main, mut admin) = (json!("main"), server.viewer(ADMIN));
    admin.send(json!({ "type": "step" }));
    admin.frame(1);
    assert_eq!(download(&main), (403, 403, 200));

    let so_far = server.bytes_as(ADMIN, "GET /api/matches/main/replay", b"").1;
    assert_eq!(download(&server.api("POST /api/replays", so_far).1["match"]), (403, 403, 200));
    let branch = server.api("POST /api/matches/main/branch", r#"{"tick": 1}"#).1["match"].take();
    eventually(|| server.api("GET /api/matches", "").1[2]["state"] == "ended");
    assert_eq!(download(&branch), (403, 403, 200));
    let chosen = json!({ "scenario": SCENARIO, "seed": 5, "paused": true }).to_string();
    assert_eq!(download(&server.api("POST /api/matches", chosen).1["match"]), (200, 200, 200));

    admin.send(json!({ "type": "step" }));
    admin.frame(2);
    assert_eq!(download(&main), (200, 200, 200));
}
