//! The armoury's weapons are short, and none of them minds a snapshot or a reload.

use std::fs;

use quarrel_host::{Event, Match, Options};
use serde_json::Value;

use crate::support::{ROOT, copy_of, folder, loader, quarrel, write};

#[test]
fn no_script_is_longer_than_40_lines() {
    for script in fs::read_dir(format!("{ROOT}/content/armoury/scripts")).unwrap() {
        let script = script.unwrap().path();
        assert!(fs::read_to_string(&script).unwrap().lines().count() <= 40, "{script:?}");
    }
}

/// What each weapon does in the showcase, as an event and one of its fields.
const FEATS: [[&str; 3]; 12] = [
    ["damage", "ability", "arc"],
    ["damage", "ability", "boomerang_back"],
    ["damage", "source", "mesmer_foe1"],
    ["status_ended", "status", "captive"],
    ["damage", "ability", "ramping_beam"],
    ["damage", "ability", "dispersion"],
    ["bounced", "source", "warden"],
    ["damage", "ability", "charged_burst"],
    ["spawned", "type", "risen"],
    ["moved", "unit", "angler_foe1"],
    ["damage", "ability", "rupture"],
    ["used", "ability", "rewind"],
];

#[test]
fn the_showcase_plays_the_same_under_the_sync_test_with_a_reload_after_every_tick() {
    let home = copy_of("armoury");
    let pack = home.path().join("armoury");
    let load = || loader().load(pack.join("scenarios/showcase.toml").to_str().unwrap()).unwrap();
    let shipped = load();
    // These come first, so every definition and effect that is in play gets another index.
    let spare = "[status.a]\n[unit.a]\n[ability.a]\neffects.a = { type = 'cancel' }";
    write(pack.join("a.toml"), spare);
    let versions = [load(), shipped];

    let start = || Match::new(&versions[1], Options::default()).unwrap();
    let (mut plain, mut edited, mut all) = (start(), start(), Vec::new());
    let is_played = |event: &Event| !["reloaded", "ended"].contains(&event.name());
    while !plain.is_over() {
        let expected = Vec::from_iter(plain.step().into_iter().filter(is_played));
        let events = edited.step_checked().unwrap().into_iter().filter(is_played);
        assert_eq!(Vec::from_iter(events), expected);
        all.extend(expected);
        if !edited.is_over() {
            edited.reload(&versions[edited.tick() as usize % 2]).unwrap();
        }
    }
    for [name, field, value] in FEATS {
        assert!(all.iter().any(|it| it.name() == name && it[field] == value), "{name} {value}");
    }
    assert!(all.iter().all(|event| !["fault", "refused"].contains(&event.name())));
}

#[test]
fn the_brawl_has_a_winner_and_no_faults() {
    let events = quarrel(folder(&[]), &["run", "armoury/brawl", "--json"]).events();
    assert_eq!(events.iter().find(|event| event["event"] == "fault"), None::<&Value>);
    assert!(events.last().unwrap()["winner"].is_string());
}
