//! Terrain that changes, and what hides, through saves, reloads, views and diagnostics.

use quarrel_host::{Content, Match, Options, View};
use serde_json::{Value, json};

use crate::support::{folder, loader, quarrel};

const RULES: &str = r#"
[rules]
ends = 'script'
[terrain.rubble]
symbol = ','
[terrain.wood]
symbol = 'T'
grants.afoot = { only.layers = ['ground'], adjust.cover = { of = 'damage_taken', add = -2 } }
[unit.man]
stats.hp = 50
abilities = ['walk', 'build', 'raze', 'zap', 'smoke']
[unit.ghost]
extends = 'man'
concealed = true
[ability.walk]
effects.go = { type = 'step' }
[ability.build]
reach = {}
effects.it = { type = 'set_terrain', terrain = 'wall' }
[ability.raze]
reach = {}
effects.it = { type = 'set_terrain', terrain = 'rubble' }
[ability.zap]
reach.clear_shot = true
effects.it = { type = 'damage', amount = 5 }
[ability.smoke]
reach = {}
delivery = { type = 'area', radius = 1, duration = 9, blocks_sight = true }
"#;
const MANIFEST: (&str, &str) = ("g/pack.toml", "name = 'g'\nversion = '1.0.0'");

fn fog(sight: u32) -> String {
    RULES.replace("[rules]", &format!("[rules]\nsight = {sight}"))
}

/// Red's `ada` stands at the left, and blue's `bo` as given.
fn scenario(map: &str, bo: &str) -> String {
    format!(
        "map = '{map}'\nunit = [{{ name = 'ada', type = 'man', team = 'red', at = [0, 0] }}, \
         {{ name = 'bo', team = 'blue', {bo} }}]"
    )
}

fn content(rules: &str, map: &str, bo: &str) -> Content {
    let home =
        folder(&[MANIFEST, ("g/rules.toml", rules), ("g/scenarios/it.toml", &scenario(map, bo))]);
    loader().load(home.path().join("g/scenarios/it.toml").to_str().unwrap()).unwrap()
}

fn start(rules: &str, map: &str, bo: &str) -> Match {
    Match::new(&content(rules, map, bo), Options::default()).unwrap()
}

/// Plays a tick with one order, and returns the names of its events.
fn play(game: &mut Match, unit: &str, ability: &str, x: u32) -> Vec<String> {
    let order = json!({ "unit": unit, "use": ability, "target": [x, 0] });
    game.order(serde_json::from_value(order).unwrap()).unwrap();
    game.step().iter().map(|event| event.name().into()).collect()
}

fn changed(view: &View) -> Vec<(f64, &str)> {
    view.terrain.iter().map(|cell| (cell.at[0], &*cell.terrain)).collect()
}

fn told_to_red(game: &Match) -> Value {
    json!([game.events_for("red").unwrap(), game.view_for("red").unwrap()])
}

const BO: &str = "type = 'man', at = [6, 0]";

#[test]
fn a_team_learns_of_a_change_only_by_seeing_it_even_after_a_save() {
    let mut game = start(&fog(2), ".......", BO);
    play(&mut game, "bo", "build", 4);
    assert_eq!(game.events_for("red").unwrap(), []);
    assert!(game.events_for("blue").unwrap().iter().any(|it| it.name() == "terrain_changed"));
    let mut game = Match::restore(game.content(), &game.snapshot()).unwrap();
    play(&mut game, "ada", "walk", 1);
    assert_eq!(changed(&game.view()), [(4.0, "wall")]);
    assert_eq!(changed(&game.view_for("red").unwrap()), []);
    play(&mut game, "ada", "walk", 2);
    assert_eq!(changed(&game.view_for("red").unwrap()), [(4.0, "wall")]);
    play(&mut game, "ada", "walk", 1);
    play(&mut game, "bo", "raze", 4);
    assert_eq!(changed(&game.view_for("red").unwrap()), [(4.0, "wall")]);
    assert_eq!(changed(&game.view_for("blue").unwrap()), [(4.0, "rubble")]);
}

#[test]
fn changes_outlast_a_reload_of_the_map_and_of_the_terrain() {
    let bo = "type = 'man', at = [2, 0]";
    let mut game = start(RULES, ".#..#", bo);
    play(&mut game, "ada", "raze", 1);
    play(&mut game, "ada", "raze", 4);
    game.reload(&content(RULES, ".#..", bo)).unwrap();
    assert_eq!(changed(&game.view()), [(1.0, "rubble")]);
    assert_eq!(play(&mut game, "ada", "zap", 2), ["reloaded", "used", "damage"]);
    game.reload(&content(&RULES.replace("','", "','\nheight = 1"), ".#..", bo)).unwrap();
    assert_eq!(play(&mut game, "ada", "zap", 2), ["reloaded", "refused"]);
}

#[test]
fn a_team_is_told_the_same_wherever_the_concealed_are() {
    let told = [3, 5].map(|x| {
        let mut game = start(RULES, ".......", &format!("type = 'ghost', at = [{x}, 0]"));
        let orders =
            [("bo", "walk", x + 1), ("ada", "zap", 3), ("bo", "zap", 0), ("ada", "walk", 1)];
        orders.map(|(unit, ability, x)| (play(&mut game, unit, ability, x), told_to_red(&game)).1)
    });
    assert_eq!(told[0], told[1]);
    assert!(
        json!(told).to_string().contains("damage") && !json!(told).to_string().contains("bo\"")
    );
}

#[test]
fn smoke_is_seen_and_what_it_hides_is_not() {
    let mut game = start(&fog(9), ".......", BO);
    play(&mut game, "bo", "smoke", 3);
    play(&mut game, "bo", "smoke", 3);
    let view = game.view_for("red").unwrap();
    assert_eq!((view.areas.len(), view.units.len()), (2, 1));
}

#[test]
fn why_names_the_terrain_and_its_line() {
    let order = "\nticks = 1\norder = [{ tick = 1, unit = 'ada', use = 'zap', target = 'bo' }]";
    let scenario = scenario("......T", BO) + order;
    let home = folder(&[MANIFEST, ("g/rules.toml", RULES), ("g/scenarios/it.toml", &scenario)]);
    assert_eq!(quarrel(&home, &["run", "g/scenarios/it.toml", "--record", "it.replay"]).code, 0);
    let said = quarrel(&home, &["why", "it.replay", "--tick", "1"]);
    let step = said.stdout.lines().find(|line| line.contains("bo's terrain `wood` adds -2"));
    assert!(
        step.is_some_and(|line| line.contains("rules.toml:8")),
        "{}{}",
        said.stdout,
        said.stderr
    );
}

#[test]
fn mistakes_have_their_lines() {
    for (mistake, message) in [
        ("terrain.t = { symbol = 't', breaks = { at = 0, into = 'floor' } }", "more than 0"),
        ("terrain.t = { symbol = 't', breaks = { at = 1, into = 'flor' } }", "no terrain is named"),
        ("terrain.t = { symbol = 't', grants.g.only.layers = ['grund'] }", "no layer"),
        ("unit.u = { stats.hp = 1, detects = -1 }", "0 or more"),
        (
            "ability.a.delivery = { type = 'area', radius = 1, blocks_sight = true }",
            "needs `duration`",
        ),
        ("unit.u.footprint = [2, 2]\nrules.space = 'plane'", "the plane has none"),
    ] {
        let rules = format!("{mistake}\nrules.ticks = 9");
        let said = quarrel(folder(&[MANIFEST, ("g/rules.toml", &rules)]), &["check", "./g"]);
        let all = said.stdout + &said.stderr;
        assert!(all.contains(message) && all.contains("rules.toml:1"), "{all}");
    }
}
