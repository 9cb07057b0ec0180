//! What the `runes` packs promise over many rolls, which their own tests cannot count.

use serde_json::Value;

use crate::support::{folder, quarrel};

const SHOTS: usize = 2000;

/// The events of a fighter who uses `ability` on every tick, at a monster that outlasts it.
/// It lacks the tag `player`, so it gains no levels and the odds never change.
fn barrage(ability: &str, outfit: &str, target_stats: &str) -> Vec<Value> {
    let scenario = format!(
        r#"
        packs = ["runes", "runes-extra"]
        seed = 7
        ticks = {SHOTS}
        map = ".."
        unit = [
          {{ name = "a", type = "tireless", team = "a", at = [0, 0], {outfit} }},
          {{ name = "b", type = "monster", team = "b", at = [1, 0], stats = {{ hp = 100000, {target_stats} }} }},
        ]
        order = [{{ tick = 1, unit = "a", use = "{ability}", target = "b", repeat = true }}]
        [define.unit.tireless]
        extends = "fighter"
        adjust.haste = {{ of = "cooldown", set = 1 }}
        "#
    );
    let events = quarrel(folder(&[("s.toml", &scenario)]), &["run", "s.toml", "--json"]).events();
    assert_eq!(named(&events, "fault"), Vec::<&Value>::new());
    assert_eq!(named(&events, "rolled").len(), SHOTS);
    events
}

fn named<'a>(events: &'a [Value], name: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["event"] == name).collect()
}

/// Allows four standard deviations of a binomial count.
fn assert_rate(what: &str, count: usize, trials: usize, chance: f64) {
    let mean = trials as f64 * chance;
    let allowed = 4.0 * (mean * (1.0 - chance)).sqrt();
    assert!((count as f64 - mean).abs() <= allowed, "{what}: {count} of {trials}, not {chance}");
}

/// Checks the hit rate, that every damage up to `max_hit` is as likely, and that rolls land as told.
fn assert_odds(events: &[Value], chance: f64, max_hit: u64, splashes: bool) {
    let rolls = named(events, "rolled");
    let hits: Vec<_> = rolls.iter().filter(|roll| roll["hit"] == true).collect();
    assert_rate("hits", hits.len(), SHOTS, chance);
    for damage in 0..=max_hit {
        let count = hits.iter().filter(|roll| roll["damage"] == damage).count();
        assert_rate(&format!("damage {damage}"), count, hits.len(), 1.0 / (max_hit + 1) as f64);
    }
    let landings = events.iter().filter(|e| e["event"] == "damage" || e["event"] == "missed");
    assert!(landings.clone().count() >= SHOTS - 1);
    for (roll, landing) in rolls.iter().zip(landings) {
        assert!(roll["damage"].as_u64().unwrap() <= max_hit);
        assert_eq!(roll["splashed"], splashes && roll["hit"] == true && roll["damage"] == 0);
        if roll["hit"] == true {
            assert_eq!(landing["amount"], roll["damage"]);
        } else {
            assert_eq!((&landing["reason"], &roll["damage"]), (&"roll".into(), &0.into()));
        }
    }
}

#[test]
fn arrows_hit_at_the_stated_odds() {
    let outfit = r#"stats.ranged = 42, equip = ["maple_shortbow", "adamant_arrow"], carry.adamant_arrow = 5000"#;
    // The rolls are 50 x 93 and 100 x 64, and the max hit is floor(0.5 + 50 x 95 / 640).
    assert_odds(&barrage("attack", outfit, "defence = 91"), 4650.0 / (2.0 * 6401.0), 7, false);
}

#[test]
fn spells_hit_and_splash_at_the_stated_odds() {
    let outfit = r#"stats.magic = 12, equip = ["staff_of_air"], carry = { water_rune = 5000, mind_rune = 5000 }"#;
    // The rolls are 20 x 74 and 10 x 64.
    let chance = 1.0 - 642.0 / (2.0 * 1481.0);
    assert_odds(&barrage("water_strike", outfit, "magic = 1"), chance, 4, true);
}

#[test]
fn fists_hit_at_the_stated_odds() {
    // Both rolls are 30 x 64, and the max hit is floor(0.5 + 50 x 64 / 640).
    let events = barrage("attack", "stats = { attack = 22, strength = 42 }", "defence = 21");
    assert_odds(&events, 1920.0 / (2.0 * 1921.0), 5, false);
}

#[test]
fn the_retriever_saves_three_arrows_in_five() {
    let outfit =
        r#"equip = ["shortbow", "iron_arrow"], carry = { iron_arrow = 5000, arrow_retriever = 1 }"#;
    let events = barrage("attack", outfit, "defence = 1");
    let left = events.last().unwrap()["units"]["a"]["items"]["iron_arrow"].as_u64().unwrap();
    assert_rate("saved", left as usize + SHOTS - 5000, SHOTS, 0.6);
}

#[test]
fn enchantments_fire_on_their_share_of_hits() {
    for (bolt, chance) in [("opal_bolt", 0.2), ("onyx_bolt", 0.1)] {
        let outfit =
            format!(r#"stats.ranged = 50, equip = ["crossbow", "{bolt}"], carry.{bolt} = 5000"#);
        let events = barrage("attack", &outfit, "defence = 100");
        let hits = named(&events, "rolled").iter().filter(|roll| roll["hit"] == true).count();
        assert_rate(bolt, named(&events, "enchanted").len(), hits, chance);
    }
}

#[test]
fn the_hunt_has_a_winner_and_passes_the_sync_test() {
    for more in [&["1", "--sync-test"][..], &["2"], &["3"], &["4", "--pack", "runes-extra"]] {
        let args = [&["run", "runes/hunt", "--json", "--seed"], more].concat();
        let events = quarrel(folder(&[]), &args).events();
        assert_eq!(named(&events, "fault"), Vec::<&Value>::new(), "{more:?}");
        assert!(events.last().unwrap()["winner"].is_string(), "{more:?}");
        for unit in ["archer", "mage", "brawler", "demon"] {
            assert!(named(&events, "rolled").iter().any(|roll| roll["source"] == unit), "{unit}");
        }
    }
}
