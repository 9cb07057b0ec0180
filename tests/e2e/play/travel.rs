//! Armies on the plane: chokes, crowded goals, what a team knows, reloads and recordings.

use std::collections::BTreeMap;

use quarrel_host::{Content, Event, Match, Options, Order, Replay};

use crate::reload::migration::edited;

const RULES: &str = r#"
[rules]
space = "plane"
size = [80, 50]
ends = "script"
[unit.walker]
stats.hp = 1
abilities = ["move"]
body = { radius = 0.5, top_speed = 5, mass = 1 }
[unit.hall]
stats.hp = 1
body.box = [2, 30]
[ability.move]
effects.go = { type = "travel" }
"#;
/// A wall across the map, with a gap of 8 m.
const CHOKE: &str = "obstacle = [{ type = 'box', at = [38, 0], size = [4, 21] },
                                 { type = 'box', at = [38, 29], size = [4, 21] }]";
const ADA: &str = "{ name = 'ada', type = 'walker', team = 'red', at = [10, 25] }";

fn content(scenario: &str, edits: &[(&str, &str)]) -> Content {
    edited([RULES, "return {}", scenario], edits)
}

/// Named units in ten rows, from a column toward the map's edge.
fn army(team: &str, front: f64, columns: u32) -> Vec<(String, [f64; 2])> {
    let back = if front < 40.0 { -1.5 } else { 1.5 };
    let place = |n: u32| [front + back * f64::from(n / 10), 18.25 + 1.5 * f64::from(n % 10)];
    (0..10 * columns).map(|n| (format!("{team}{n}"), place(n))).collect()
}

/// A match in which each unit has been ordered to the place that `goal` gives for its own.
fn march(units: &[(String, [f64; 2])], goal: impl Fn([f64; 2]) -> [f64; 2]) -> Match {
    let line = |(name, at): &(String, [f64; 2])| {
        format!("{{ name = '{name}', type = 'walker', team = '{}', at = {at:?} }},", &name[..3])
    };
    let scenario = format!("{CHOKE}\nunit = [{}]", units.iter().map(line).collect::<String>());
    let mut game = Match::new(&content(&scenario, &[]), Options::default()).unwrap();
    for (name, at) in units {
        game.order(Order::new(name, "move").at(goal(*at))).unwrap();
    }
    game
}

fn places(game: &Match) -> BTreeMap<String, [f64; 2]> {
    game.view().units.into_iter().map(|unit| (unit.name, unit.at)).collect()
}

/// Plays until so many have arrived, and returns the events.
fn until_arrived(game: &mut Match, mut count: usize, mut check: impl FnMut(&Match)) -> Vec<Event> {
    let mut events = Vec::new();
    while count > 0 {
        assert!(game.tick() < 700, "{count} have not arrived");
        let played = game.step();
        count -= played.iter().filter(|it| it.name() == "arrived").count();
        events.extend(played);
        check(game);
    }
    events
}

#[track_caller]
fn assert_at_rest(game: &mut Match) {
    let before = places(game);
    (0..20).for_each(|_| _ = game.step());
    assert_eq!(places(game), before);
}

#[test]
fn two_hundred_pass_a_choke_both_ways_and_come_to_rest() {
    let mut game =
        march(&[army("red", 25.0, 10), army("blu", 55.0, 10)].concat(), |[x, y]| [80.0 - x, y]);
    let check = |game: &Match| {
        let all = Vec::from_iter(
            game.tick()
                .is_multiple_of(10)
                .then(|| places(game).into_values())
                .into_iter()
                .flatten(),
        );
        for (place, &[x, y]) in all.iter().enumerate() {
            let from_wall =
                ((x - 40.0).abs() - 2.0).max(0.0).hypot((4.0 - (y - 25.0).abs()).max(0.0));
            assert!(from_wall >= 0.5, "[{x}, {y}] is in the wall");
            assert!(all[..place].iter().all(|[u, v]| (x - u).hypot(y - v) >= 1.0 - 1e-9));
        }
    };
    let events = until_arrived(&mut game, 200, check);
    assert!(places(&game).iter().all(|(name, [x, _])| name.starts_with("red") == (*x > 40.0)));
    // One for each tick would be tens of thousands.
    assert!(events.len() < 200 * 25, "{}", events.len());
    assert_at_rest(&mut game);
}

#[test]
fn a_crowd_with_one_goal_gathers_round_it() {
    let mut game = march(&army("red", 25.0, 5), |_| [60.0, 25.0]);
    until_arrived(&mut game, 50, |_| {});
    // Fifty that covered an eighth of a circle would fill one of 10 m.
    assert!(places(&game).values().all(|[x, y]| (x - 60.0).hypot(y - 25.0) <= 10.5));
    assert_at_rest(&mut game);
}

#[test]
fn the_order_of_entry_changes_nobodys_way() {
    let (red, blue) = (army("red", 30.0, 2), army("blu", 50.0, 2));
    let ends = [[red.clone(), blue.clone()], [blue, red]].map(|sides| {
        let mut game = march(&sides.concat(), |[x, y]| [80.0 - x, y]);
        (0..60).for_each(|_| _ = game.step());
        places(&game)
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_march_is_recorded_in_a_few_bytes_a_step() {
    let mut game = march(&army("red", 25.0, 5), |[x, y]| [80.0 - x, y]);
    let file = tempfile::NamedTempFile::new().unwrap();
    game.record(file.reopen().unwrap());
    until_arrived(&mut game, 50, |_| {});
    let steps = 50 * game.tick() as usize;
    drop(game);
    let bytes = std::fs::read(file.path()).unwrap();
    assert!(bytes.len() < 20 * steps, "{} bytes for {steps} steps", bytes.len());
    Replay::read(&bytes[..]).unwrap().verify().unwrap();
}

#[test]
fn a_building_bends_a_way_only_once_it_is_seen() {
    let fog = [("[rules]", "[rules]\nsight = 10")];
    let ways =
        ["", ", { name = 'hall', type = 'hall', team = 'blue', at = [40, 25] }"].map(|hall| {
            let mut game =
                Match::new(&content(&format!("unit = [{ADA}{hall}]"), &fog), Options::default())
                    .unwrap();
            game.order(Order::new("ada", "move").at([70.0, 25.0])).unwrap();
            let mut way = Vec::new();
            until_arrived(&mut game, 1, |game| way.push(places(game)["ada"]));
            way
        });
    // Its wall is at 39, and so comes into sight after 19 m.
    assert_eq!(ways[0][..38], ways[1][..38]);
    assert_ne!(ways[0][45], ways[1][45]);
    assert_eq!(ways[1].last(), Some(&[70.0, 25.0]));
}

#[test]
fn a_journey_follows_a_reload() {
    let scenario = format!("obstacle = []\nunit = [{ADA}]");
    let arrival = |edits: &[(&str, &str)]| {
        let mut game = Match::new(&content(&scenario, &[]), Options::default()).unwrap();
        game.order(Order::new("ada", "move").at([50.0, 25.0])).unwrap();
        (0..20).for_each(|_| _ = game.step());
        game.reload(&content(&scenario, edits)).unwrap();
        (0..100).flat_map(|_| game.step()).find(|it| it.name() == "arrived").map(|it| it.tick())
    };
    assert_eq!(arrival(&[("top_speed = 5", "top_speed = 10")]), Some(20 + 30));
    // Two tangents and an arc round 7.5 m make 33.8 m of the 30.
    let rock = ("obstacle = []", "obstacle = [{ type = 'circle', at = [35, 25], radius = 7 }]");
    assert!(arrival(&[rock]).is_some_and(|tick| (20 + 68..=20 + 72).contains(&tick)));
    assert_eq!(arrival(&[("move", "go")]), None);
}

#[test]
fn an_enemy_is_not_told_where_a_stretch_began() {
    let watcher = "{ name = 'eve', type = 'walker', team = 'blue', at = [15, 30] }";
    let content =
        content(&format!("unit = [{ADA}, {watcher}]"), &[("[rules]", "[rules]\nsight = 20")]);
    let mut game = Match::new(&content, Options::default()).unwrap();
    game.order(Order::new("ada", "move").at([20.0, 25.0])).unwrap();
    until_arrived(&mut game, 1, |_| {});
    let has_start = |team| {
        let moved = game.events_for(team).unwrap().into_iter().find(|it| it.name() == "moved");
        !moved.unwrap()["from"].is_null()
    };
    assert_eq!(["red", "blue"].map(has_start), [true, false]);
}

#[test]
fn a_winding_way_is_mended_where_something_new_bars_it() {
    // Eighteen walls, from either side in turn, make a way of some 180 turns.
    let wall = |n: u32| {
        format!("{{ type = 'box', at = [{}, {}], size = [0.5, 42] }},", 6 + 4 * n, 8 * (n % 2))
    };
    let scenario = |extra: &str| {
        let ada = ADA.replace("[10, 25]", "[3, 5]");
        format!(
            "ticks = 700\nobstacle = [{}{extra}]\nunit = [{ada}]",
            (0..18).map(wall).collect::<String>()
        )
    };
    let fast = [("top_speed = 5", "top_speed = 20")];
    let mut game = Match::new(&content(&scenario(""), &fast), Options::default()).unwrap();
    game.order(Order::new("ada", "move").at([78.0, 25.0])).unwrap();
    game.step();
    game.reload(&content(&scenario("{ type = 'circle', at = [8.25, 25], radius = 0.6 }"), &fast))
        .unwrap();
    until_arrived(&mut game, 1, |_| {});
    assert_eq!(places(&game)["ada"], [78.0, 25.0]);
}
