//! The `archery` pack, where a rule needs many rolls, several audiences or whole matches.

use std::collections::BTreeSet;
use std::path::Path;

use quarrel_host::{Match, Options};
use serde_json::Value;

use crate::support::{ROOT, folder, loader, quarrel};

const SWINGS: usize = 1500;

/// The `projectile` or `attacked` events of many swings. The fighters are given as TOML keys.
fn swings(attacker: &str, ability: &str, defender: &str) -> Vec<Value> {
    let scenario = format!(
        r#"
        packs = ["archery"]
        ticks = {SWINGS}
        map = ".."
        unit = [
            {{ name = "ash", type = "adventurer", team = "red", at = [0, 0], {attacker} }},
            {{ name = "birch", type = "adventurer", team = "blue", at = [1, 0], {defender} }},
        ]
        order = [{{ tick = 1, unit = "ash", use = "{ability}", target = "birch", repeat = true }}]
        patch = [
            {{ target = "ability.{ability}", set = {{ windup = 0, cadence.cooldown = 1 }} }},
            {{ target = "unit.adventurer", set.stats.hp = 1000000 }},
        ]
        "#
    );
    let mut events =
        quarrel(folder(&[("swings.toml", &scenario)]), &["run", "swings.toml", "--json"]).events();
    let dealt = total(&events, "amount");
    events.retain(|event| event["event"] == "projectile" || event["event"] == "attacked");
    assert_eq!((events.len(), total(&events, "damage")), (SWINGS, dealt));
    events
}

fn total(events: &[Value], field: &str) -> u64 {
    events.iter().filter_map(|event| event[field].as_u64()).sum()
}

#[test]
fn hit_rates_follow_the_skills_of_the_weapons_held() {
    let holding = |item: &str, stats: &str| format!("equip = [{item}], stats = {{ {stats} }}");
    let (bow, sword, nothing) = ("'bow'", "'sword'", "");
    for (attacker, ability, defender, chance) in [
        ((bow, "archery = 70"), "attack", (sword, "swords = 70"), 1.0 / 2.0),
        ((sword, "archery = 100"), "attack", (bow, "archery = 100"), 1.0 / 6.0),
        ((nothing, "wrestling = 100"), "attack", (nothing, "wrestling = 50"), 3.0 / 4.0),
        ((bow, "archery = 100"), "attack", (nothing, "archery = 100"), 1.0),
        ((bow, "magery = 100"), "fire_bolt", (sword, "swords = 50, magery = 100"), 3.0 / 4.0),
    ] {
        let (attacker, defender) =
            (holding(attacker.0, attacker.1), holding(defender.0, defender.1));
        let events = swings(&attacker, ability, &defender);
        let rate =
            events.iter().filter(|event| event["hit"] == true).count() as f64 / SWINGS as f64;
        let deviation = f64::sqrt(chance * (1.0 - chance) / SWINGS as f64);
        assert!((rate - chance).abs() <= 4.0 * deviation, "{attacker} at {defender}: {rate}");
    }
}

#[test]
fn damage_covers_its_range_and_only_missiles_have_art() {
    for (outfit, ability, range, art) in [
        ("stats.wrestling = 100", "attack", 1..=8, None),
        ("stats.swords = 100, equip = ['sword']", "attack", 5..=33, None),
        ("stats.swords = 100, equip = ['greatsword']", "attack", 10..=40, None),
        ("stats.archery = 100, equip = ['bow']", "attack", 9..=41, Some("arrow_shot")),
        ("stats.magery = 100", "fire_bolt", 14..=38, Some("fire_bolt")),
        ("stats.magery = 100", "water_bolt", 8..=22, Some("water_bolt")),
    ] {
        let events = swings(outfit, ability, "equip = []");
        let dealt: BTreeSet<_> = events.iter().filter_map(|e| e["damage"].as_u64()).collect();
        assert_eq!(dealt, range.collect(), "{ability} with {outfit}");
        assert_eq!(events[0].get("art"), art.map(Value::from).as_ref());
    }
}

#[test]
fn a_projectile_reaches_teams_within_12_tiles_of_its_source() {
    // The farther onlooker is the nearer to the target.
    let scenario = r#"
        ticks = 6
        map = { size = [26, 1] }
        unit = [
            { name = "at_12", type = "adventurer", team = "near", at = [0, 0] },
            { name = "ash", type = "adventurer", team = "red", at = [12, 0], equip = ["bow"] },
            { name = "birch", type = "adventurer", team = "blue", at = [20, 0] },
            { name = "at_13", type = "adventurer", team = "far", at = [25, 0] },
        ]
        order = [{ tick = 1, unit = "ash", use = "attack", target = "birch" }]
    "#;
    let files = folder(&[("shot.toml", scenario)]);
    let pack = Path::new(ROOT).join("content/archery");
    let loader = loader().with_packs([pack.to_str().unwrap()]);
    let content = loader.load(files.path().join("shot.toml").to_str().unwrap()).unwrap();
    let mut game = Match::new(&content, Options::default()).unwrap();
    while !game.is_over() {
        game.step();
    }
    for (team, count) in [("red", 1), ("blue", 1), ("near", 1), ("far", 0)] {
        let events = game.events_for(team).unwrap();
        assert_eq!(events.iter().filter(|e| e.name() == "projectile").count(), count, "{team}");
    }
}

#[test]
fn the_courtyard_is_won_by_brains_that_duck_and_passes_the_sync_test() {
    for seed in ["1", "2", "3"] {
        let args = ["run", "archery/courtyard", "--seed", seed, "--json", "--sync-test"];
        let events = quarrel(folder(&[]), &args).events();
        assert!(events.iter().all(|event| event["event"] != "fault"), "seed {seed}");
        assert!(events.iter().any(|e| e["event"] == "missed" && e["reason"] == "not_visible"));
        assert!(events.last().unwrap()["winner"].is_string(), "seed {seed}");
    }
}
