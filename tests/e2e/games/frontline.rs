//! The `frontline` pack, where a rule needs a client or a whole scenario.

use quarrel_host::internal::Description;
use quarrel_host::{Match, Options};
use serde_json::json;

use crate::support::{ROOT, folder, loader, quarrel};

fn game(scenario: &str) -> Match {
    let content = loader().load(&format!("{ROOT}/content/frontline/scenarios/{scenario}.toml"));
    Match::new(&content.unwrap(), Options::default()).unwrap()
}

#[test]
fn the_armies_of_the_pass_are_mirror_images() {
    let units = game("pass").view().units;
    let army = |team: &str, mirror: fn(f64) -> f64| {
        let own = units.iter().filter(|it| it.team.as_deref() == Some(team));
        let mut army = Vec::from_iter(own.map(|it| (it.kind.clone(), mirror(it.at[0]), it.at[1])));
        army.sort_by(|a, b| a.partial_cmp(b).unwrap());
        army
    };
    assert_eq!(units.len(), 200);
    assert_eq!(army("red", |x| x), army("blue", |x| 140.0 - x));
}

#[test]
fn a_client_is_told_what_each_command_is() {
    let roles = json!(Description::of(&game("duel")))["roles"].take();
    for name in ["move", "attack_move", "attack", "hold", "rally", "board", "unload"] {
        assert_eq!(roles[name], json!({ "role": name }));
    }
    assert_eq!(roles["cancel"], json!({ "role": "stop" }));
    assert_eq!(roles["build_tower"], json!({ "role": "build", "unit": "tower" }));
    assert_eq!(roles["train_tank"], json!({ "role": "produce", "unit": "tank" }));
    assert_eq!(roles["deploy"], json!({ "role": "deploy", "unit": "headquarters" }));
    assert!(roles["cannon"].is_null() && roles["refine"].is_null());
}

#[test]
fn four_brains_build_under_the_sync_test() {
    let args = ["run", "frontline/allies", "--json", "--sync-test", "--ticks", "60"];
    let events = quarrel(folder(&[]), &args).events();
    assert!(events.iter().all(|it| it["event"] != "fault"));
    for team in ["red", "yellow", "blue", "green"] {
        let mut made = events.iter().filter(|it| it["event"] == "spawned" && it["team"] == team);
        assert!(made.any(|it| it["type"] == "factory"), "{team}");
    }
}
