//! Characters that outlast the server.

use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::serve::support::*;
use crate::support::{ROOT, quarrel, write};

const KEPT: [&str; 4] = [SCENARIO, "--characters", "saves.db", "--paused"];

/// Takes the seat of `ash`.
fn ash(server: &Server) -> (Client, Value) {
    let mut client = server.player("ash");
    client.send(json!({ "type": "inspect", "unit": "ash" }));
    let frame = client.until(|message| message["inspected"].is_object());
    (client, frame)
}

fn save(client: &mut Client, name: &str) {
    client.send(json!({ "type": "save" }));
    assert_eq!(client.next("saved")["characters"], json!([name]));
}

fn command(server: &Server, message: Value) {
    let mut admin = server.viewer(ADMIN);
    admin.send(message);
    admin.settle();
}

#[test]
fn every_acknowledged_save_survives_kill_9() {
    let folder = camp();
    let mut expected = 5.0;
    for gold in [11.0, 0.0, 33.5] {
        let server = Server::start(&folder, &KEPT);
        let (mut client, frame) = ash(&server);
        assert_eq!(unit(&frame, "ash")["stats"]["gold"], expected);
        command(&server, json!({ "type": "set", "unit": "ash", "stat": "gold", "value": gold }));
        save(&mut client, "ash");
        // More are under way as it is killed.
        (0..20).for_each(|_| client.send(json!({ "type": "save" })));
        expected = gold;
    }
    let database = Connection::open(folder.path().join("saves.db")).unwrap();
    let text = |sql| database.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(text("PRAGMA integrity_check"), "ok");
    assert!(text("SELECT data FROM characters").contains("33.5"));
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_new_stat_gets_its_default_and_the_items_of_an_absent_pack_are_kept() {
    let folder = camp();
    write(
        folder.path().join("gems/pack.toml"),
        "name = 'gems'\nversion = '1.0.0'\ndepends.camp = '1'",
    );
    write(folder.path().join("gems/items.toml"), "[item.ruby]");
    let with_gems = [&KEPT[..], &["--pack", "gems"]].concat();
    let mut server = Server::start(&folder, &with_gems);
    let _client = ash(&server);
    command(&server, json!({ "type": "give", "unit": "ash", "item": "ruby", "count": 3 }));
    assert_eq!(server.stop(), Some(0), "and it saves as it stops");

    write(folder.path().join("camp/luck.toml"), "[stat.luck]\ndefault = 7\nsaved = true");
    let server = Server::start(&folder, &KEPT);
    let (mut client, frame) = ash(&server);
    assert_eq!(
        (&unit(&frame, "ash")["stats"]["luck"], &frame["inspected"]["items"]),
        (&json!(7.0), &json!({}))
    );
    command(&server, json!({ "type": "give", "unit": "ash", "item": "torch" }));
    save(&mut client, "ash");
    drop(server);

    let server = Server::start(&folder, &with_gems);
    assert_eq!(ash(&server).1["inspected"]["items"], json!({ "torch": 1, "ruby": 3 }));
}

#[test]
fn a_character_plays_one_match_at_a_time_and_its_name_stays_text() {
    let folder = camp();
    let server = Server::start(&folder, &KEPT);
    let _first = ash(&server);
    let odd = "Zoë'); DROP TABLE characters; --";
    for (character, is_free) in [("ash", false), (odd, true)] {
        let spec = json!({ "scenario": SCENARIO, "characters": { "birch": character } });
        let (_, status) = server.api("POST /api/matches", spec.to_string());
        let mut client = server.connect(status["tokens"]["birch"].as_str().unwrap());
        if is_free {
            save(&mut client, odd);
        } else {
            assert_eq!(client.last_words(), "unavailable");
        }
    }
}

#[test]
fn the_sample_databases_open_whole_and_a_newer_one_is_left_alone() {
    ["v1.characters", "v2.characters"].into_iter().for_each(check_sample);
}

fn check_sample(name: &str) {
    let folder = crate::support::folder(&[]);
    let file = folder.path().join("saves.db");
    std::fs::copy(Path::new(ROOT).join("tests/formats").join(name), &file).unwrap();
    let server = Server::start(&folder, &["runes/hunt", "--characters", "saves.db", "--paused"]);
    let mut mage = server.player("mage");
    mage.send(json!({ "type": "inspect", "unit": "mage" }));
    let frame = mage.until(|message| message["inspected"]["selected"] == "water_strike");
    let (inspected, stats) = (&frame["inspected"], &unit(&frame, "mage")["stats"]);
    assert_eq!((&stats["magic"], &stats["magic_xp"]), (&json!(41.0), &json!(42_000.5)));
    assert_eq!(inspected["equipped"], json!({ "weapon": "staff_of_water" }));
    assert_eq!(
        (&inspected["items"]["mind_rune"], &inspected["style"]),
        (&json!(12), &json!("longrange"))
    );
    drop(server);

    Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let output = quarrel(&folder, &["serve", "--port", "0", "--characters", "saves.db"]);
    assert!(output.code == 1 && output.stderr.contains("it has version 99"), "{}", output.stderr);
}
