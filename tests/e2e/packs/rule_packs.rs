//! Curating: options, bans, settings and locks.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{folder, quarrel, write};

pub const GAME: [(&str, &str); 3] = [
    ("game/pack.toml", "name = 'game'\nversion = '1.0.0'\n"),
    (
        "game/a.toml",
        "[rules]
ticks = 2
[option.reach]
type = 'whole'
default = 1
max = 5
[unit.boxer]
stats.hp = 20
abilities = ['jab', 'hook']
[ability.jab]
tags = ['punch']
cadence.cooldown = 2
reach.range = { option = 'reach' }
effects.hit = { type = 'damage', amount = 4 }
[ability.hook]
extends = 'jab'
cadence.cooldown = 5
",
    ),
    (
        "game/scenarios/bout.toml",
        "map = '...'
unit = [
  { name = 'ada', type = 'boxer', team = 'red', at = [0, 0] },
  { name = 'bo', type = 'boxer', team = 'blue', at = [1, 0] },
]
order = [{ tick = 1, unit = 'ada', use = 'jab', target = 'bo' }, { tick = 2, unit = 'bo', use = 'hook', target = 'ada' }]
",
    ),
];

/// `game`, and packs that depend on it, each by its name and its `a.toml`.
pub fn with_mods(mods: &[(&str, &str)]) -> TempDir {
    let home = folder(&GAME);
    for (name, text) in mods {
        let manifest = format!("name = '{name}'\nversion = '1.0.0'\n[depends]\ngame = '1'\n");
        write(home.path().join(name).join("pack.toml"), &manifest);
        write(home.path().join(name).join("a.toml"), text);
    }
    home
}

/// The stdout of a command line.
#[track_caller]
pub fn succeeds(home: impl AsRef<Path>, line: &str) -> String {
    let output = quarrel(home, &line.split(' ').collect::<Vec<_>>());
    assert_eq!(output.code, 0, "{line}\n{}{}", output.stdout, output.stderr);
    output.stdout
}

/// The stderr of a command line, which has all of `parts`.
#[track_caller]
pub fn fails(home: impl AsRef<Path>, line: &str, parts: &[&str]) -> String {
    let output = quarrel(home, &line.split(' ').collect::<Vec<_>>());
    let says_all = parts.iter().all(|part| output.stderr.contains(part));
    assert!(
        output.code == 1 && says_all,
        "{line}: {}, not {parts:?}\n{}",
        output.code,
        output.stderr
    );
    output.stderr
}

fn value(home: &TempDir, rest: &str) -> Value {
    let explained: Value =
        serde_json::from_str(&succeeds(home, &format!("explain --json {rest}"))).unwrap();
    explained["value"].clone()
}

/// The abilities that `game/bout` finds disabled.
fn refused(home: &TempDir, rest: &str) -> Vec<Value> {
    let lines = succeeds(home, &format!("run game/bout --json {rest}"));
    let events = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|it| it["reason"] == "disabled").map(|it| it["ability"].clone()).collect()
}

#[test]
fn an_option_is_chosen_by_a_later_pack_and_then_by_set() {
    let home = with_mods(&[("long", "option.reach = 3")]);
    for (rest, range) in [("game", 1), ("long", 3), ("long --set option.reach=5", 5)] {
        assert_eq!(value(&home, &format!("ability.hook.reach.range --pack {rest}")), range);
    }
    assert!(
        succeeds(&home, "list long").contains("option.reach = 3  (a whole number of at most 5)")
    );
}

#[test]
fn a_bad_option_is_an_error_at_its_line() {
    for (text, message) in [
        ("option.reach = 6", "must be a whole number of at most 5"),
        ("option.reach = 1.5", "must be a whole number"),
        ("option.reach = '2'", "the text \"2\""),
        ("option.raech = 2", "did you mean `reach`"),
        ("option.own = { type = 'bool', default = 0 }", "`true` or `false`"),
        ("ban = [{ target = 'ability.jab', when.reach = true }]", "must be a whole number"),
    ] {
        fails(with_mods(&[("bad", &format!("\n{text}"))]), "check bad", &["bad/a.toml:2", message]);
    }
    fails(with_mods(&[]), "run game/bout --set option.reach=6", &["--set", "at most 5"]);
    fails(with_mods(&[]), "run game/bout --set unit.boxr.stats.hp=6", &["did you mean `boxer`"]);
}

#[test]
fn a_ban_takes_what_it_names_and_no_patch_lifts_it() {
    let lift = "[[patch]]\ntarget = 'ability.*'\nset.disabled = false";
    for (ban, rest, banned) in [
        ("'ability.jab'", "", json!(["jab"])),
        ("'ability.h*'", "", json!(["hook"])),
        ("{ target = 'ability.*', tag = 'punch' }", " --pack lift", json!(["jab", "hook"])),
        ("{ target = 'ability.jab', when.reach = 2 }", "", json!([])),
        ("{ target = 'ability.jab', when.reach = 2 }", " --set option.reach=2", json!(["jab"])),
        ("'ability.jab'", " --set ability.jab.disabled=false", json!([])),
    ] {
        let home = with_mods(&[("rules", &format!("ban = [{ban}]")), ("lift", lift)]);
        assert_eq!(json!(refused(&home, &format!("--pack rules{rest}"))), banned, "{ban}{rest}");
    }
    let home = with_mods(&[("bad", "ban = ['ability.jba']")]);
    fails(home, "check bad", &["bad/a.toml:1", "did you mean `jab`"]);
}

#[test]
fn a_replay_keeps_its_settings() {
    let home = with_mods(&[]);
    succeeds(&home, "run game/bout --set ability.jab.effects.hit.amount=7 --record bout.replay");
    assert!(succeeds(&home, "replay bout.replay --verify --json").contains(r#""amount":7"#));
}

#[test]
fn a_locked_dependency_that_was_edited_is_refused_by_name() {
    let home = with_mods(&[("rules", ""), ("other", "")]);
    let run = "run game/bout --pack rules --locked";
    fails(&home, run, &["quarrel.lock", "`quarrel lock` writes"]);
    assert_eq!(succeeds(&home, "lock rules"), "quarrel.lock: game 1.0.0, rules 1.0.0\n");
    succeeds(&home, run);
    fails(&home, &format!("{run} --pack other"), &["the pack `other`", "not in the lock"]);

    // Neither line endings nor a file that is not loaded are drift.
    write(home.path().join(GAME[1].0), &GAME[1].1.replace('\n', "\r\n"));
    write(home.path().join("game/README.md"), "A game.");
    succeeds(&home, run);

    write(home.path().join(GAME[1].0), &GAME[1].1.replace("20", "21"));
    for line in [
        run,
        "check rules --locked",
        "test rules --locked",
        "diff rules --locked",
        "bench game/bout --locked",
        "balance game/bout --seeds 0..2 --locked",
        "bundle rules --out rules.zip --locked",
    ] {
        let said = fails(&home, line, &["the pack `game`", "has changed", "quarrel.lock:6"]);
        assert!(!said.contains("the pack `rules`"), "{said}");
    }
    write(home.path().join(GAME[0].0), &GAME[0].1.replace("1.0.0", "1.1.0"));
    fails(&home, run, &["the pack `game`", "is 1.1.0, but is locked at 1.0.0"]);
    succeeds(&home, "lock rules");
    succeeds(&home, run);
}

#[test]
fn a_damaged_or_newer_lock_is_refused_and_no_other_file_is_replaced() {
    let home = with_mods(&[]);
    for (text, message) in [
        ("format = 3", "has format 3"),
        ("format = 1\n[pack.game]\nversion = '1.0.0'", "quarrel.lock:2"),
        ("<<<<<<< HEAD", "quarrel.lock:1"),
    ] {
        write(home.path().join("quarrel.lock"), text);
        fails(&home, "check game --locked", &[message]);
    }
    fails(&home, "lock game --out game/a.toml", &["cannot write game/a.toml"]);
    assert_eq!(fs::read_to_string(home.path().join(GAME[1].0)).unwrap(), GAME[1].1);
}

#[test]
fn a_pin_refuses_another_version() {
    let home = with_mods(&[]);
    write(
        home.path().join("pin/pack.toml"),
        "name = 'pin'\nversion = '1.0.0'\ndepends.game = '=1.0.1'",
    );
    fails(&home, "check pin", &["pin/pack.toml:3", "=1.0.1", "1.0.0"]);
}

#[test]
fn the_shipped_rule_packs_play_their_games_without_a_warning_or_a_fault() {
    for line in ["arena/duel --pack arena-tournament", "runes/hunt --pack runes-hardcore"] {
        let args: Vec<_> =
            ["run", "--json", "--ticks", "60"].into_iter().chain(line.split(' ')).collect();
        let output = quarrel(folder(&[]), &args);
        assert_eq!(output.stderr, "");
        assert!(
            output.events().iter().all(|it| it["event"] != "fault" && it["reason"] != "disabled")
        );
    }
}

#[test]
fn a_lock_of_either_version_refuses_a_map_that_is_added_as_json() {
    let home = crate::support::folder(&[
        ("g/pack.toml", "name = 'g'\nversion = '1.0.0'"),
        ("g/rules.toml", "[rules]"),
        ("g/scenarios/s.toml", "map = '..'\nticks = 1"),
    ]);
    let run = || quarrel(&home, &["run", "g/s", "--locked"]);
    assert_eq!(quarrel(&home, &["lock", "g"]).code, 0);
    let lock = std::fs::read_to_string(home.path().join("quarrel.lock")).unwrap();
    for version in ["format = 1", "format = 2"] {
        write(home.path().join("quarrel.lock"), &lock.replace("format = 2", version));
        assert_eq!(run().code, 0);
        write(home.path().join("g/maps/m.tmj"), "{}");
        assert!(run().stderr.contains("has changed since it was locked"));
        std::fs::remove_dir_all(home.path().join("g/maps")).unwrap();
    }
}
