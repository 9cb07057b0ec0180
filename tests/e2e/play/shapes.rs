//! Mistakes with boxes and ranges, and what views show of the plane. tests/packs/shapes has the rules.

use quarrel_host::{Match, Options};
use serde_json::json;

use crate::support::{folder, loader, quarrel};

const MANIFEST: (&str, &str) = ("g/pack.toml", "name = 'g'\nversion = '1.0.0'\n");

fn check(rules: &str, scenario: &str) -> String {
    let rules = format!("{rules}\nrules.space = 'plane'\nrules.size = [20, 20]");
    let files = [MANIFEST, ("g/rules.toml", &rules), ("g/scenarios/s.toml", scenario)];
    let said = quarrel(folder(&files), &["check", "./g"]);
    said.stdout + &said.stderr
}

#[test]
fn mistakes_with_boxes_have_their_lines() {
    let placed = |at| {
        format!(
            "unit = [{{ name = 'a', type = 'u', at = [3, 2] }}, {{ name = 'b', type = 'u', at = {at} }}]"
        )
    };
    for (body, at, message, place) in [
        ("box = [6, 4], speed = 1", "[9, 2]", "cannot have a `speed`", "rules.toml:1"),
        ("box = [6, 0]", "[9, 2]", "more than 0", "rules.toml:1"),
        ("box = [6, 4]", "[8.9, 2]", "overlaps another", "s.toml:1"),
        ("box = [6, 4]", "[17.1, 2]", "box of 6 x 4 reaches", "s.toml:1"),
    ] {
        let said = check(&format!("unit.u = {{ stats.hp = 1, body = {{ {body} }} }}"), &placed(at));
        assert!(said.contains(message) && said.contains(place), "{said}");
    }
    let said = check("unit.u = { stats.hp = 1, body.box = [6, 4] }", &placed("[9, 2]"));
    assert!(!said.contains("error:"), "{said}");
}

#[test]
fn a_lint_names_a_weapon_that_cannot_reach_a_body() {
    for (range, body, measure, is_named) in [
        (3.4, "radius = 3", "centres", true),
        (3.6, "radius = 3", "centres", false),
        (3.4, "radius = 3", "edges", false),
        (1.1, "box = [6, 6]", "centres", false),
    ] {
        let rules = format!(
            "ability.stab = {{ reach = {{ range = {range}, target = 'enemy' }}, effects.it = {{ type = 'damage', amount = 1 }} }}
             unit.man = {{ stats.hp = 1, abilities = ['stab'] }}
             unit.fort = {{ stats.hp = 1, body.{body} }}
             rules.measure = '{measure}'"
        );
        let said = check(&rules, "unit = [{ name = 'a', type = 'man', at = [1, 1] }]");
        assert_eq!(said.contains("`man` cannot reach `fort`"), is_named, "{said}");
    }
}

#[test]
fn a_view_has_boxes_and_the_terrain_that_its_team_has_seen_change() {
    let rules = "rules = { space = 'plane', sight = 3, ends = 'script' }
        unit.hut = { stats.hp = 1, abilities = ['raze'], body.box = [1, 0.5] }
        ability.raze = { reach = {}, effects.it = { type = 'set_terrain', terrain = 'floor' } }";
    let scenario = "map = \"...##.....\\n...##.....\"
        obstacle = [{ type = 'circle', at = [8, 1], radius = 1 }]
        unit = [
          { name = 'ada', type = 'hut', team = 'red', at = [0.5, 0.5] },
          { name = 'bo', type = 'hut', team = 'blue', at = [6, 1] },
        ]
        order = [
          { tick = 1, unit = 'ada', use = 'raze', target = [3.1, 1.9] },
          { tick = 1, unit = 'bo', use = 'raze', target = [8.5, 1] },
        ]";
    let home = folder(&[MANIFEST, ("g/rules.toml", rules), ("g/scenarios/it.toml", scenario)]);
    let content = loader().load(home.path().join("g/scenarios/it.toml").to_str().unwrap()).unwrap();
    let mut game = Match::new(&content, Options::default()).unwrap();
    game.step();
    assert_eq!(game.map().obstacles[0].corners, [[3.0, 0.0], [5.0, 0.0], [5.0, 2.0], [3.0, 2.0]]);
    for (team, change) in [
        ("red", json!({ "at": [3.5, 1.5], "terrain": "floor" })),
        ("blue", json!({ "at": [8.0, 1.0], "obstacle": 1, "terrain": "floor" })),
    ] {
        let view = serde_json::to_value(game.view_for(team).unwrap()).unwrap();
        assert_eq!(view["terrain"], json!([change]));
        assert_eq!(view["units"][0]["box"], json!([1.0, 0.5]));
        let events = game.events_for(team).unwrap();
        let told = events.iter().filter(|it| it.name() == "terrain_changed");
        assert_eq!(Vec::from_iter(told.map(|it| it["at"][0].as_f64())), [change["at"][0].as_f64()]);
    }
}
