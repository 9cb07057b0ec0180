//! Changing a number, and writing it where it belongs.

use quarrel_host::Replay;

use super::*;
use crate::support::{folder, quarrel, write};

const GAME: &str = "[rules]

[stat.luck]
default = 2

[unit.base]
abstract = true
stats.hp = 10 # for all
abilities = ['jab']

[unit.imp]
extends = 'base'

[unit.orc]
extends = 'base'
stats = { luck = 3 }

[ability.jab]
reach.range = 1
effects.hurt = { type = 'damage', amount = { roll = [1, 3], add = 2 } }

[[patch]]
target = 'unit.orc'
mul.stats.hp = 2
";
const DUEL: &str = "map = '..'
unit = [
  { name = 'a', type = 'imp', team = 'red', at = [0, 0] },
  { name = 'b', type = 'orc', team = 'blue', at = [1, 0] },
]";

fn game() -> TempDir {
    folder(&[
        ("game/pack.toml", "name = 'game'\nversion = '1.0.0'"),
        ("game/rules.toml", GAME),
        ("game/scenarios/duel.toml", DUEL),
        ("mine/pack.toml", "name = 'mine'\nversion = '1.0.0'\ndepends.game = '1'"),
    ])
}

#[test]
fn numbers_come_with_each_line_that_made_them() {
    let folder = game();
    let server = Server::start(&folder, &["game/duel", "--paused"]);
    let lines = |subject: &str| {
        let numbers = server.api(&format!("GET {ROUTE}/numbers/{subject}"), "").1;
        let brief = |number: &Value| {
            let lines = number["steps"].as_array().unwrap().iter().map(|step| step["line"].clone());
            json!([number["path"], number["value"], Value::from_iter(lines)])
        };
        Value::from_iter(numbers.as_array().unwrap().iter().map(brief))
    };
    assert_eq!(
        lines("unit.orc"),
        json!([["unit.orc.stats.hp", 20, [8, 24]], ["unit.orc.stats.luck", 3, [16]]])
    );
    assert_eq!(lines("unit.imp")[1], json!(["unit.imp.stats.luck", 2, [4]]));
    assert_eq!(server.api(&format!("GET {ROUTE}/numbers/unit.elf"), "").0, 422);
}

#[test]
fn a_change_plays_at_once_is_kept_byte_for_byte_and_can_be_undone() {
    let (folder, text) = (camp(), RULES.replace("amount = 4 }", "amount =  4 } # é, as 4 was"));
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    write(folder.path().join("camp/rules.toml"), &saved);
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    let (mut admin, mut red) = (server.viewer(ADMIN), server.player("red"));
    let mut hit = |tick| {
        red.send(jab("birch"));
        red.settle();
        events(&step(&mut admin, tick), "damage")[0]["amount"].as_f64()
    };
    tune(&server, JAB, "9");
    assert_eq!((hit(1), read(&folder, "camp/rules.toml")), (Some(9.0), saved.clone()));
    assert_eq!(
        overview(&server)["changes"],
        json!([{ "path": JAB, "value": "9", "was": 4, "trial": null }])
    );

    assert_eq!(done(&server, "keep", json!({}))["changes"], json!([]));
    assert_eq!(
        (hit(2), read(&folder, "camp/rules.toml")),
        (Some(9.0), saved.replace("=  4", "=  9"))
    );
    assert_eq!(done(&server, "undo", json!({}))["changes"][0]["value"], "9");
    assert_eq!((hit(3), read(&folder, "camp/rules.toml")), (Some(9.0), saved));
    done(&server, "undo", json!({}));
    assert_eq!(hit(4), Some(4.0));
    assert_eq!(refused(&server, "undo", json!({})), "there is nothing to undo");
    let (_, bytes) = server.bytes_as(ADMIN, "GET /api/matches/main/replay", b"");
    Replay::read(&bytes[..]).unwrap().verify().unwrap();
}

#[test]
fn keeping_changes_only_what_was_tuned() {
    let folder = game();
    let server = Server::start(&folder, &["game/duel", "--paused"]);
    let roll = "ability.jab.effects.hurt.amount.roll";
    for (path, value, old, new) in [
        // Its parent's line is the orc's too.
        (
            "unit.imp.stats.hp",
            "7",
            "[unit.imp]\nextends = 'base'",
            "[unit.imp]\nextends = 'base'\nstats.hp = 7",
        ),
        ("unit.orc.stats.hp", "15", "hp = 2\n", "hp = 2\nset.stats.hp = 15\n"),
        ("unit.orc.stats.luck", "0.5", "luck = 3", "luck = 0.5"),
        (roll, "[2, 6]", "[1, 3]", "[2, 6]"),
        ("rules.ticks", "50", "[rules]", "[rules]\nticks = 50"),
    ] {
        tune(&server, path, value);
        done(&server, "keep", json!({ "path": path }));
        assert_eq!(read(&folder, "game/rules.toml"), GAME.replace(old, new), "{path}");
        done(&server, "undo", json!({}));
        done(&server, "discard", json!({}));
    }
    assert_eq!(tune(&server, "unit.orc.stats.luck", "3")["changes"], json!([]));
}

#[test]
fn what_is_not_the_designers_is_patched_in_their_mod() {
    let folder = game();
    let server = Server::start(&folder, &["game/duel", "--pack", "mine", "--paused"]);
    tune(&server, "unit.orc.stats.hp", "15");
    tune(&server, "unit.orc.stats.luck", "1");
    assert_eq!(done(&server, "keep", json!({}))["packs"], json!(["mine"]));
    tune(&server, "unit.orc.stats.hp", "16");
    done(&server, "keep", json!({}));
    let patch = "[[patch]]\ntarget = \"unit.orc\"\nset.stats.hp = 16\nset.stats.luck = 1\n";
    assert_eq!(
        [read(&folder, "mine/patches.toml"), read(&folder, "game/rules.toml")],
        [patch, GAME]
    );
    let explained = quarrel(&folder, &["explain", "unit.orc.stats.hp", "--pack", "mine"]);
    assert!(explained.stdout.starts_with("unit.orc.stats.hp = 16\n"));
    (0..3).for_each(|_| _ = done(&server, "undo", json!({})));
    assert!(!folder.path().join("mine/patches.toml").exists());

    let shipped = Server::start(&folder, &["arena/duel", "--paused"]);
    tune(&shipped, "rules.ticks", "50");
    assert!(refused(&shipped, "keep", json!({})).contains("quarrel new pack mine --on arena"));
}

#[test]
fn a_file_that_changed_meanwhile_is_never_overwritten() {
    let folder = camp();
    let config = format!("write_packs = true\n[[match]]\nscenario = '{SCENARIO}'\npaused = true");
    write(folder.path().join("server.toml"), &config);
    let (server, rules) = (Server::start(&folder, &["--config", "server.toml"]), "camp/rules.toml");
    let save = |text: &str| write(folder.path().join(rules), text);
    tune(&server, JAB, "9");
    for (text, why) in [
        (format!("{RULES}# a thought\n"), "has changed since it was loaded"),
        (RULES.replace("amount = 4", "amount = 6"), "from 4 to 6"),
    ] {
        save(&text);
        assert!(refused(&server, "keep", json!({})).contains(why));
        assert_eq!(read(&folder, rules), text);
    }
    tune(&server, JAB, "9");
    done(&server, "keep", json!({}));
    let later = read(&folder, rules) + "# another\n";
    assert!(later.contains("amount = 9"));
    save(&later);
    assert!(refused(&server, "undo", json!({})).contains("has changed meanwhile"));
    assert_eq!(read(&folder, rules), later);
}

#[test]
fn a_stat_and_an_item_are_undone_and_reach_a_branch() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused", "--speed", "2", "--ticks", "77"]);
    let mut admin = server.viewer(ADMIN);
    step(&mut admin, 1);
    for value in [400, 40] {
        admin.send(json!({ "type": "set", "unit": "ash", "stat": "hp", "value": value }));
    }
    admin.send(json!({ "type": "give", "unit": "ash", "item": "torch" }));
    admin.settle();
    let ash = |name: &str| {
        let frame = server.connect(&format!("{ADMIN}&match={name}")).next("frame");
        let ash = unit(&frame, "ash");
        json!([ash["stats"]["hp"], ash["max"]["hp"], ash["items"]])
    };
    let branch = server.api("POST /api/matches/main/branch", r#"{"tick": 1, "paused": true}"#).1;
    let name = branch["match"].as_str().unwrap();
    assert_eq!(ash(name), json!([40.0, 400.0, { "torch": 1 }]));
    let mut other = server.viewer(&format!("{ADMIN}&match={name}"));
    other.send(json!({ "type": "restart" }));
    let status = other.until(|it| it["type"] == "status" && it["round"] == 2);
    assert_eq!((&status["speed"], &status["last_tick"]), (&json!(2.0), &json!(77)));

    (0..3).for_each(|_| _ = done(&server, "undo", json!({})));
    assert_eq!(ash("main"), json!([100.0, 100.0, null]));
    tune(&server, "unit.scout.stats.hp", "200");
    assert_eq!(ash("main"), json!([200.0, 200.0, null]));
}
