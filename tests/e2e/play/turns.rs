//! Turns and alliances, as `check` and `balance` show them. Their rules are tested in `tests/packs/turns`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{ROOT, folder, quarrel};

#[test]
fn balance_reports_by_alliance_and_in_rounds() {
    let packs = Path::new(ROOT).join("tests/packs");
    let report = |test: &str, more: &[&str]| {
        let file = format!("turns/tests/{test}.toml");
        quarrel(&packs, &[&["balance", &file, "--seeds", "0..2"], more].concat()).stdout
    };
    let allied: Value = serde_json::from_str(&report("allies_win_together", &["--json"])).unwrap();
    assert_eq!(allied["wins"], json!({ "west": 2, "blue": 0 }));
    let timed: Value = serde_json::from_str(&report("the_last_round", &["--json"])).unwrap();
    assert_eq!((&timed["time_unit"], &timed["length"]["max"]), (&json!("rounds"), &json!(2.0)));
    assert!(report("the_last_round", &[]).contains("Length of a match, in rounds"));
}

#[test]
fn a_mistake_in_turns_or_teams_names_its_line() {
    let unit = "unit = [{ type = 'pawn', team = 'red', at = [0, 0] }, { type = 'pawn', team = 'blue', at = [1, 0] }]";
    for (rules, scenario, place, words) in [
        (
            "[ability.bolt]\nreach.range = 3\ndelivery = { type = 'projectile', speed = { turns = 2 } }",
            "",
            "rules.toml:5",
            "not a time",
        ),
        (
            "[stat.gold]\nof = 'team'\n[unit.rich]\nstats.gold = 3",
            "",
            "rules.toml:6",
            "belongs to the team",
        ),
        ("[stat.gold]", "team.red.stats.gold = 3", "it.toml:3", "not a stat of teams"),
        ("", "team.rde.alliance = 'west'", "it.toml:3", "did you mean `red`"),
        (
            "",
            "team.red.alliance = 'west'\nteam.blue.alliance = 'wset'",
            "it.toml:4",
            "no other team is in the alliance",
        ),
    ] {
        let root = folder(&[
            ("game/pack.toml", "name = 'game'\nversion = '1.0.0'"),
            ("game/rules.toml", &format!("rules.turns = 'teams'\n[unit.pawn]\n{rules}")),
            ("game/scenarios/it.toml", &format!("map = '..'\n{unit}\n{scenario}")),
        ]);
        let checked = quarrel(root.path(), &["check", "game"]);
        let said = checked.stdout + &checked.stderr;
        assert!(said.contains(place) && said.contains(words), "{place}, {words}:\n{said}");
    }
}
