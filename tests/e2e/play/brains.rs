//! The built-in brains in crowds, in fog and round walls.

use std::collections::BTreeSet;

use quarrel_host::{Event, Library, Loader, Match, Options};

const RULES: &str = r#"
[unit.post]
stats.hp = 1000
[unit.fighter]
stats.hp = 8
abilities = ["walk", "hit"]
brain = "std.chase.think"
[ability.walk]
phase = "move"
effects.step = { type = "step" }
[ability.hit]
reach = { range = 1, target = "enemy" }
effects.hurt = { type = "damage", amount = 1 }
[ability.shoot]
cadence.cooldown = 3
delivery = { type = "projectile", speed = 1, range = 5, hits = "enemy" }
effects.hurt = { type = "damage", amount = 1 }
"#;

fn start(game: &str, scenario: &str) -> Match {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'fight'\nversion = '1.0.0'"),
        ("rules.toml", &format!("[rules]\n{game}\n{RULES}")),
        ("scenarios/only.toml", scenario),
    ]);
    let content = Loader::new(library).load("fight/only").unwrap_or_else(|error| panic!("{error}"));
    Match::new(&content, Options::default()).unwrap()
}

fn play(game: &mut Match, ticks: u32, kind: &str) -> Vec<Event> {
    game.subscribe([kind, "fault"]);
    let events = Vec::from_iter((0..ticks).flat_map(|_| game.step()));
    assert!(events.iter().all(|event| event["event"] != "fault"), "{events:?}");
    events.into_iter().filter(|event| event["event"] == kind).collect()
}

/// A map with a wall down one column, which is open only in the last rows.
fn walled(width: usize, height: usize, column: usize, gap: usize) -> String {
    let row = |y: usize| {
        let middle = if y + gap < height { "#" } else { "." };
        format!("{}{middle}{}\n", ".".repeat(column), ".".repeat(width - column - 1))
    };
    format!("map = '''\n{}'''\n", String::from_iter((0..height).map(row)))
}

#[test]
fn a_lone_chaser_takes_a_shortest_way_round_a_wall_too_long_to_search() {
    let units = "unit = [{ name = 'a', type = 'fighter', team = 'a', at = [290, 0] },
      { name = 'b', type = 'post', team = 'b', at = [299, 0] }]";
    let mut game = start("ticks = 1000", &(walled(300, 300, 295, 1) + units));
    // 299 steps down to beside the gap, 2 through it since no corner is cut, and 298 up to row 1.
    // It strikes on the tick after the last.
    assert_eq!(play(&mut game, 610, "damage")[0]["tick"], 600);
}

#[test]
fn a_crowd_finds_the_gap_in_a_wall() {
    for space in ["square", "hex"] {
        let blocks = "block = [
          { type = 'fighter', teams = ['a'], at = [2, 2], size = [10, 20] },
          { type = 'post', teams = ['b'], at = [110, 2], size = [1, 10], spacing = 2 }]";
        let mut game =
            start(&format!("space = '{space}'\nticks = 1000"), &(walled(120, 60, 20, 6) + blocks));
        // Even in single file a unit passes on every other tick, and the first is there within 100.
        play(&mut game, 500, "died");
        let behind = game.view().units.iter().filter(|unit| unit.at[0] < 20.0).count();
        assert_eq!(behind, 0, "{space}");
    }
}

#[test]
fn every_brain_plays_a_crowd_the_same_from_a_snapshot_and_with_no_index() {
    for (brain, game) in
        [("chase", "sight = 5"), ("kite", ""), ("cover", "space = 'hex'"), ("dodge", "sight = 7")]
    {
        let game = format!(
            "{game}\n[unit.own]\nextends = 'fighter'\nabilities = ['walk', 'shoot', 'hit']\nbrain = 'std.{brain}.think'"
        );
        let blocks = "block = [
          { type = 'own', teams = ['a'], at = [1, 1], size = [6, 12] },
          { type = 'own', teams = ['b'], at = [12, 1], size = [6, 12] }]";
        let mut game = start(&game, &(walled(20, 16, 9, 8) + blocks));
        let events = (0..24)
            .flat_map(|_| game.step_checked().unwrap_or_else(|error| panic!("{brain}: {error}")));
        let kinds = BTreeSet::from_iter(events.map(|event| event["event"].to_string()));
        assert!(kinds.contains("\"damage\"") && !kinds.contains("\"fault\""), "{brain}: {kinds:?}");
    }
}

#[test]
fn where_unseen_enemies_stand_changes_nothing_that_a_team_does() {
    for size in ["[1, 2]", "[8, 10]"] {
        let moves = |unseen: &str| {
            let blocks = format!(
                "map = {{ size = [90, 90] }}\nblock = [
                  {{ type = 'fighter', teams = ['a'], at = [30, 30], size = {size}, spacing = 2 }},
                  {{ type = 'post', teams = ['b'], {unseen} }}]"
            );
            play(&mut start("sight = 4", &blocks), 12, "moved")
        };
        let first = moves("at = [2, 2], size = [1, 1]");
        assert!(first.len() > 12);
        assert_eq!(first, moves("at = [70, 70], size = [15, 15]"), "{size}");
    }
}

#[test]
fn random_also_picks_what_items_and_statuses_give() {
    let game = "[unit.fool]\nbrain = 'random'\ncarry = { sling = 1 }\n[item.sling]\nabilities = ['shoot', 'bless']
        [ability.bless]\neffects.bless = { type = 'status', status = 'winged' }
        [status.winged]\nabilities = ['walk']";
    let mut game =
        start(game, "map = { size = [9, 9] }\nunit = [{ name = 'a', type = 'fool', at = [4, 4] }]");
    let used = BTreeSet::from_iter(
        play(&mut game, 100, "used").iter().map(|it| it["ability"].to_string()),
    );
    assert_eq!(Vec::from_iter(used), ["\"bless\"", "\"shoot\"", "\"walk\""]);
}

#[test]
fn a_mistake_in_a_brains_data_is_a_fault_that_names_it() {
    let game = "[brain.typo]\nlua = 'std.chase.think'\ndata = { attack = 'hti' }";
    let scenario =
        "map = '...'\nunit = [{ name = 'a', type = 'fighter', brain = 'typo', at = [0, 0] }]";
    let events = start(game, scenario).step();
    let fault = events.iter().find(|event| event["event"] == "fault").unwrap().to_string();
    assert!(fault.contains("brain `typo`") && fault.contains("did you mean `hit`"), "{fault}");
}

/// Idle allies, far from the fight, who make a side this large.
fn padding(count: usize) -> String {
    format!(
        "block = [{{ type = 'post', teams = ['a'], at = [0, 0], size = [2, {}] }}]\n",
        count / 2
    )
}

const BOW: &str = "[unit.archer]\nextends = 'fighter'\nabilities = ['walk', 'bow']
    [ability.bow]\nextends = 'hit'\nreach.range = 6\nreach.sight = true";

#[test]
fn a_unit_of_a_large_side_goes_round_an_ally_who_never_leaves_a_doorway() {
    for side in [20, 80] {
        let map = walled(60, 60, 30, 1).replacen('#', ".", 1);
        let units = "unit = [{ name = 'door', type = 'post', team = 'a', at = [30, 0] },
          { name = 'a', type = 'fighter', team = 'a', at = [25, 0] },
          { name = 'b', type = 'post', team = 'b', at = [35, 0] }]";
        // The way round is about 125 steps.
        let mut game = start("ticks = 300", &(map + &padding(side) + units));
        assert!(!play(&mut game, 200, "damage").is_empty(), "{side}");
    }
}

#[test]
fn an_archer_of_a_large_side_walks_round_a_wall_to_shoot_over_a_river() {
    let rules =
        format!("ticks = 300\n{BOW}\n[terrain.river]\nsymbol = '~'\nblocks_movement = ['ground']");
    for side in [20, 80] {
        let map = walled(60, 60, 20, 1).replace("..........\n", "~.........\n");
        let units = "unit = [{ name = 'a', type = 'archer', team = 'a', at = [15, 0] },
          { name = 'b', type = 'post', team = 'b', at = [53, 0] }]";
        let mut game = start(&rules, &(map + &padding(side) + units));
        assert!(!play(&mut game, 200, "damage").is_empty(), "{side}");
    }
}

#[test]
fn a_unit_of_a_crowd_turns_to_a_far_enemy_once_the_near_one_is_dead() {
    let rules = "space = 'plane'\n[unit.gun]\nextends = 'fighter'\nabilities = ['gun']
        [ability.gun]\nextends = 'hit'\nreach.range = 20";
    let scenario = "map = { size = [200, 200] }
        block = [{ type = 'post', teams = ['a'], at = [100, 100], size = [8, 8], spacing = 2 }]
        unit = [{ name = 'a', type = 'gun', team = 'a', at = [2, 2] },
          { name = 'near', type = 'post', team = 'b', at = [4, 2], stats.hp = 2 },
          { name = 'far', type = 'post', team = 'b', at = [19, 2], stats.hp = 2 }]";
    let deaths = play(&mut start(rules, scenario), 4, "died");
    assert_eq!(Vec::from_iter(deaths.iter().map(|it| it["tick"].as_u64())), [Some(2), Some(4)]);
}

#[test]
fn a_kiter_does_not_back_out_of_its_own_range() {
    let scenario = "map = { size = [30, 30] }\nunit = [
      { name = 'a', type = 'archer', team = 'a', at = [13, 12], brain = 'std.kite.think' },
      { name = 'b', type = 'post', team = 'b', at = [10, 10] }]";
    // From 5 away, a diagonal step would end 7 away. A straight one leaves every shot in range.
    let mut game = start(&format!("metric = 'manhattan'\n{BOW}"), scenario);
    assert_eq!(play(&mut game, 10, "damage").len(), 10);
}
