//! The pack `arena`: its forecast of danger, and matches between its brains.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::support::{folder, quarrel};

const SIDE: usize = 7;
/// Longer than any shot can fly on such a map, and than any fuse.
const TICKS: u64 = 12;

/// A mod that shows each hit on each tile. Shots pierce, and the floor is covered with new sensors
/// on every tick, since a shot hits one unit only once.
const PROBE: &str = r#"
    [unit.sensor]
    solid = false
    stats = { hp = 1000, sight = 1 }
    [phase.sensors]
    before = "attack"
    lua = "probe.renew"
    [brain.forecaster]
    team = true
    lua = "probe.forecast"
    [[patch]]
    target = "ability.ranged"
    set = { delivery.pierce = 1000 }
"#;

const SCRIPT: &str = r#"
    local probe = {}
    function probe.renew(ctx)
      for _, sensor in ipairs(ctx:units({ type = "sensor" })) do ctx:remove(sensor) end
      for _, cell in ipairs(ctx:cells_within({ 0, 0 }, ctx.map.width)) do
        if ctx:passable(cell) then ctx:spawn("sensor", cell, { team = "blue" }) end
      end
    end
    function probe.forecast(ctx)
      for _, it in ipairs(ctx:danger()) do
        ctx:log(string.format('[%d,[%d,%d],"%s","%s",%d]',
          it.tick, it.at.x, it.at.y, it.source.name, it.ability, it.damage))
      end
    end
    return probe
"#;

/// A scenario in which each fighter makes one attack on tick 1. The first two shoot, and the rest
/// cast.
fn volley(walls: &BTreeSet<usize>, fighters: &BTreeMap<usize, (i32, i32)>) -> String {
    let symbol =
        |tile| if walls.contains(&tile) && !fighters.contains_key(&tile) { '#' } else { '.' };
    let row = |y| (0..SIDE).map(|x| symbol(y * SIDE + x)).collect::<String>();
    let map = (0..SIDE).map(row).collect::<Vec<_>>().join("\n");
    let mut text = format!("ticks = {TICKS}\nmap = '''\n{map}\n'''\n");
    for (index, (tile, (dx, dy))) in fighters.iter().enumerate() {
        let (x, y) = ((tile % SIDE) as i32, (tile / SIDE) as i32);
        let (weapon, scale) = if index < 2 { ("ranged", 1) } else { ("frostburst", 4) };
        let (to_x, to_y) = (x + dx / scale, y + dy / scale);
        text += &format!(
            "[[unit]]\nname = 'f{index}'\ntype = 'fighter'\nteam = 'red'\nat = [{x}, {y}]\n\
             [[unit]]\nname = 's{index}'\ntype = 'sensor'\nteam = 'blue'\nat = [{x}, {y}]\n\
             brain = 'forecaster'\n\
             [[order]]\ntick = 1\nunit = 'f{index}'\nuse = '{weapon}'\ntarget = [{to_x}, {to_y}]\n"
        );
    }
    text
}

fn named<'a>(events: &'a [Value], name: &'a str) -> impl Iterator<Item = &'a Value> {
    events.iter().filter(move |event| event["event"] == name)
}

/// Each hit on a sensor with its tick, written as the forecaster logs it.
fn hits(events: &[Value]) -> Vec<(u64, String)> {
    let tiles: BTreeMap<_, _> =
        named(events, "spawned").map(|event| (event["unit"].as_str(), &event["at"])).collect();
    let describe = |hit: &Value| {
        let (tick, at) = (hit["tick"].as_u64().unwrap(), tiles[&hit["target"].as_str()]);
        (tick, format!("[{tick},{at},{},{},{}]", hit["source"], hit["ability"], hit["amount"]))
    };
    named(events, "damage").map(describe).collect()
}

#[test]
fn danger_predicts_exactly_the_tiles_and_ticks_that_are_hit() {
    let config = ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let (bounces, blasts) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    proptest!(config, |(
        walls in prop::collection::btree_set(0..SIDE * SIDE, 0..10),
        fighters in prop::collection::btree_map(0..SIDE * SIDE, (-9..=9, -9..=9), 4),
    )| {
        let pack = folder(&[
            ("probe/pack.toml", "name = 'probe'\nversion = '1.0.0'\ndepends.arena = '1'"),
            ("probe/probe.toml", PROBE),
            ("probe/scripts/probe.lua", SCRIPT),
            ("probe/scenarios/volley.toml", &volley(&walls, &fighters)),
        ]);
        let events = quarrel(&pack, &["run", "probe/scenarios/volley.toml", "--json"]).events();
        prop_assert_eq!(named(&events, "fault").next(), None);
        let hits = hits(&events);
        for now in 2..=TICKS {
            let logged = named(&events, "log").filter(|log| log["tick"] == now);
            let mut foretold: Vec<_> = logged.map(|log| log["message"].as_str().unwrap()).collect();
            let mut to_come: Vec<_> =
                hits.iter().filter(|(tick, _)| *tick >= now).map(|(_, hit)| &**hit).collect();
            foretold.sort_unstable();
            to_come.sort_unstable();
            prop_assert_eq!(foretold, to_come, "as seen before tick {}", now);
        }
        bounces.set(bounces.get() + named(&events, "bounced").count());
        blasts.set(blasts.get() + named(&events, "area_struck").count());
    });
    assert!(bounces.get() > 0 && blasts.get() > 0, "the cases must cover both");
}

/// Plays a scenario under the sync test, and returns its winner.
fn winner(scenario: &str, seed: u32) -> Value {
    let args = ["run", scenario, "--seed", &seed.to_string(), "--json", "--sync-test"];
    let events = quarrel(folder(&[]), &args).events();
    assert_eq!(named(&events, "fault").next(), None, "{scenario}, seed {seed}");
    let last = events.last().unwrap();
    assert_eq!(last["reason"], "last_team", "{scenario}, seed {seed}");
    last["winner"].clone()
}

#[test]
fn the_stronger_brain_mostly_wins() {
    let wins = (0..5).filter(|&seed| winner("arena/ruins", seed) == "red").count();
    assert!(wins >= 4, "{wins} of 5");
}

#[test]
fn two_champions_fight_to_the_end() {
    assert!((0..2).any(|seed| winner("arena/crossroads", seed).is_string()));
}
