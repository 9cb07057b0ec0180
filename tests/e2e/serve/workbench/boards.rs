//! Editing a board, and saving scenarios and tests.

use super::*;
use crate::support::{folder, quarrel, write};

/// Chance and a brain, so that only the same seed and the same seats play the same.
const BRAWL: &str = "[rules]
[item.club]
slot = 'hand'
[unit.thug]
stats.hp = 500
abilities = ['step', 'jab']
slots = ['hand']
brain = 'random'
[ability.step]
effects.move = { type = 'step' }
[ability.jab]
reach.range = 2
effects.hurt = { type = 'damage', amount.roll = [1, 9] }";
const ALLEY: &str = "map = { size = [3, 2] }
unit = [{ name = 'ash', type = 'thug', team = 'red', at = [0, 0] }]
block = [{ type = 'thug', teams = ['blue'], at = [2, 0], size = [1, 2] }]";

fn brawl() -> TempDir {
    folder(&[
        ("brawl/pack.toml", "name = 'brawl'\nversion = '1.0.0'"),
        ("brawl/rules.toml", BRAWL),
        ("brawl/scenarios/alley.toml", ALLEY),
    ])
}

#[test]
fn an_edited_board_is_played_and_saved_as_a_scenario() {
    let folder = brawl();
    let server = Server::start(&folder, &["brawl/alley"]);
    let edit = |edit: Value| done(&server, "board", edit);
    done(&server, "open_board", json!({}));
    edit(json!({ "type": "paint", "terrain": "wall", "cells": [[1, 0]] }));
    let blocked = refused(&server, "board", json!({ "type": "move", "unit": "ash", "to": [1, 0] }));
    assert!(blocked.contains("wall") && !blocked.contains("--set"), "{blocked}");
    refused(&server, "board", json!({ "type": "paint", "terrain": "wall", "cells": [[3, 0]] }));
    edit(json!({ "type": "move", "unit": "ash", "to": [0, 1] }));
    edit(json!({ "type": "equip", "unit": "ash", "item": "club" }));
    edit(json!({ "type": "place", "unit_type": "thug", "team": "green", "at": [0, 0] }));
    edit(json!({ "type": "remove", "unit": "ash" }));
    done(&server, "undo", json!({}));
    done(&server, "save_scenario", json!({ "name": "mine" }));

    let saved = Server::start(&folder, &["brawl/mine", "--paused"]);
    for server in [&server, &saved] {
        let mut admin = server.connect(ADMIN);
        assert_eq!(admin.next("content")["map"]["rows"], json!([".#.", "..."]));
        let frame = admin.next("frame");
        let units = frame["view"]["units"].as_array().unwrap().iter();
        assert_eq!(
            Value::from_iter(units.map(|it| json!([it["team"], it["at"], it["equipped"]]))),
            json!([
                ["red", [0.0, 1.0], { "hand": "club" }],
                ["blue", [2.0, 0.0], null],
                ["blue", [2.0, 1.0], null],
                ["green", [0.0, 0.0], null],
            ])
        );
    }
    assert_eq!(read(&folder, "brawl/scenarios/alley.toml"), ALLEY);
    assert_eq!(done(&server, "discard_board", json!({}))["board_edited"], false);
}

#[test]
fn a_stretch_of_play_is_a_test_that_passes_until_the_rules_change() {
    let folder = brawl();
    let server = Server::start(&folder, &["brawl/alley", "--paused"]);
    let (mut admin, mut red) = (server.viewer(ADMIN), server.player("red"));
    red.send(json!({ "type": "order", "use": "jab", "target": [2, 0], "repeat": true }));
    red.settle();
    let frames = Vec::from_iter((1..=8).map(|tick| step(&mut admin, tick)));
    let saved = done(&server, "save_test", json!({ "name": "same", "from": 1, "to": 6 }));
    assert_eq!(saved["done"], "saved brawl/tests/same.toml");
    let test: toml::Table = read(&folder, "brawl/tests/same.toml").parse().unwrap();
    let hits = frames[..6].iter().flat_map(|frame| events(frame, "damage"));
    let expected =
        test["expect"].as_array().unwrap().iter().filter_map(|it| it.get("amount")?.as_integer());
    let hits = Vec::from_iter(hits.map(|hit| hit["amount"].as_f64().unwrap() as i64));
    assert!(!hits.is_empty() && expected.eq(hits));

    admin.send(json!({ "type": "set", "unit": "ash", "stat": "hp", "value": 300 }));
    tune(&server, "ability.jab.effects.hurt.amount.roll", "[20, 30]");
    (9..=14).for_each(|tick| _ = step(&mut admin, tick));
    done(&server, "save_test", json!({ "name": "later", "from": 10 }));
    assert!(refused(&server, "save_test", json!({ "name": "far", "to": 15 })).contains("1 to 14"));
    assert!(quarrel(&folder, &["test", "brawl"]).stdout.ends_with("2 passed, 0 failed\n"));
    // The later one carries its own roll.
    write(folder.path().join("brawl/rules.toml"), &BRAWL.replace("[1, 9]", "[11, 19]"));
    assert!(quarrel(&folder, &["test", "brawl"]).stdout.ends_with("1 passed, 1 failed\n"));
}
