//! Matches that end early or late, and what their files then hold.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{folder, quarrel};

const FIELD: &str = "map = '...'
unit = [
  { name = 'a', type = 'u', team = 'red', at = [0, 0] },
  { name = 'b', type = 'u', team = 'blue', at = [2, 0] },
]";
/// Its `result` hook takes 3 of a's 10 hp.
const TOLL: &str =
    "[rules]\nticks = 10\n[unit.u]\nstats.hp = 10\n[system.s]\nhooks.result = 'm.toll'";

fn game(rules: &str) -> TempDir {
    folder(&[
        ("g/pack.toml", "name = 'g'\nversion = '1.0.0'"),
        ("g/rules.toml", rules),
        ("g/scenarios/s.toml", FIELD),
        (
            "g/scripts/m.lua",
            "return { toll = function(ctx) ctx:damage(ctx:unit_named('a'), 3) end }",
        ),
    ])
}

fn ending(home: &TempDir, line: &str) -> Value {
    quarrel(home, &Vec::from_iter(line.split(' ').chain(["--json"]))).events().pop().unwrap()
}

#[test]
fn a_match_that_goes_on_has_its_result_hooks_only_at_its_real_end() {
    let home = game(TOLL);
    let straight = ending(&home, "run g/s");
    let short = ending(&home, "run g/s --ticks 5 --save a.save --record a.replay");
    assert_eq!([&straight, &short].map(|it| &it["units"]["a"]["stats"]["hp"]), [7, 7]);
    assert_eq!(ending(&home, "resume a.save"), straight);
    assert_eq!(ending(&home, "resume a.replay"), straight);
    assert_eq!(quarrel(&home, &["replay", "a.replay", "--verify"]).code, 0);
}

#[test]
fn rounds_are_all_played_unless_ticks_are_set_too() {
    let rules = "[rules]\nturns = 'teams'\nrounds = 20\n[unit.u]\nstats.hp = 10";
    let turns = |more: &[&str]| {
        let events = quarrel(game(rules), &[&["run", "g/s", "--json"], more].concat()).events();
        events.iter().filter(|event| event["event"] == "turn_ended").count()
    };
    assert_eq!(turns(&[]), 2 * 20);
    assert_eq!(turns(&["--set", "rules.ticks=400"]), 400 / 100);
    let together = game(&rules.replace("teams", "together"));
    assert_eq!(ending(&together, "run g/s")["tick"], json!(20 * 100));
}

#[cfg(unix)]
#[test]
fn a_replay_does_not_name_its_makers_home_and_still_finds_its_packs() {
    let (home, elsewhere) = (game(TOLL), folder(&[]));
    let run = |args: &[&str]| {
        crate::support::command(&elsewhere).env("HOME", home.path()).args(args).output()
    };
    let scenario = home.path().join("g/scenarios/s.toml");
    let recorded = run(&["run", scenario.to_str().unwrap(), "--ticks=5", "--record=r"]).unwrap();
    assert!(recorded.status.success());
    let chunks = super::support::chunks(&std::fs::read(elsewhere.path().join("r")).unwrap());
    let stored = String::from_iter(chunks.iter().map(|it| String::from_utf8_lossy(&it.body)));
    assert!(stored.contains("~/g") && !stored.contains(home.path().to_str().unwrap()));
    assert!(run(&["resume", "r", "--current"]).unwrap().status.success());
}
