//! Carrying a running match over to edited content.

use quarrel_host::{Content, Event, Library, Loader, Match, Options, Order};
use serde_json::json;

const RULES: &str = r#"
[rules]
[unit.base]
abstract = true
stats.hp = 100
[unit.monk]
extends = "base"
abilities = ["jab", "slow", "dart", "bomb", "hex", "ring", "grow", "echo", "mark", "bolt"]
[unit.ox]
extends = "base"
stats.hp = 7
[ability.jab]
reach.range = 9
cadence.cooldown = 10
effects.hit = { type = "damage", amount = 30 }
[ability.slow]
reach = { range = 9 }
windup = 10
effects.hit = { type = "damage", amount = 1 }
[ability.dart]
reach = { range = 9 }
delivery = { type = "homing", delay = 10 }
effects.hit = { type = "damage", amount = 2 }
[ability.bomb]
reach = { range = 9 }
delivery = { type = "area", radius = 0, fuse = 10 }
effects.hit = { type = "damage", amount = 3 }
[ability.hex]
reach = { range = 9 }
effects.hex = { type = "status", status = "charmed" }
[status.charmed]
duration = 11
converts = true
[ability.ring]
effects.ring = { type = "script", lua = "bell.wind" }
[ability.grow]
effects.grow = { type = "set_stat", stat = "hp", add = 20 }
[ability.echo]
reach = { range = 9 }
effects.hit = { type = "damage", amount = 4, delay = 10 }
[ability.mark]
reach = { range = 9 }
effects.mark = { type = "status", status = "marked" }
[status.marked]
[ability.bolt]
reach = { range = 9 }
delivery = { type = "projectile", speed = 0.125 }
effects.hit = { type = "damage", amount = 5 }
[system.bell]
hooks.migrate = "bell.mend"
"#;
const SCRIPT: &str = "return {
  wind = function(ctx) ctx.pack_state.wound = 5 ctx:after(10, 'bell.toll') end,
  toll = function(ctx) ctx:log('toll') end,
  mend = function(ctx) if ctx.pack_state.wound then ctx:log(ctx.pack_state.wound) end end,
}";
const SCENARIO: &str = r#"
map = "....."
unit = [
  { name = "ash", type = "monk", team = "red", at = [0, 0] },
  { name = "birch", type = "monk", team = "blue", at = [4, 0] },
  { name = "ox", type = "ox", team = "blue", at = [2, 0] },
]"#;

/// The pack above, with each piece of text replaced.
fn content(edits: &[(&str, &str)]) -> Content {
    edited([RULES, SCRIPT, SCENARIO], edits)
}

/// A pack of these rules, `bell.lua` and a scenario, with each piece of text replaced.
pub fn edited(texts @ [rules, script, scenario]: [&str; 3], edits: &[(&str, &str)]) -> Content {
    edits.iter().for_each(|(old, _)| assert!(texts.concat().contains(old), "no {old}"));
    let edit = |text: &str| edits.iter().fold(text.to_owned(), |text, (a, b)| text.replace(a, b));
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", edit("name = 'spar'\nversion = '1.0.0'")),
        ("rules.toml", edit(rules)),
        ("scripts/bell.lua", edit(script)),
        ("scenarios/bout.toml", edit(scenario)),
    ]);
    Loader::new(library).load("spar/bout").unwrap()
}

/// A match after tick 6, in which ash used `ability` on tick 1: half of a wait of 10 is left.
fn halfway(ability: &str) -> Match {
    let mut game = Match::new(&content(&[]), Options::default()).unwrap();
    let order = Order::new("ash", ability);
    let aimed = !["ring", "grow"].contains(&ability);
    game.order(if aimed { order.at_unit("birch") } else { order }).unwrap();
    (0..6).for_each(|_| _ = game.step());
    game
}

pub fn next(game: &mut Match, name: &str) -> Event {
    (0..99).flat_map(|_| game.step_checked().unwrap()).find(|event| event.name() == name).unwrap()
}

#[test]
fn children_follow_a_parent_and_only_real_changes_are_listed() {
    let new = content(&[("hp = 100", "hp = 200"), ("range = 9\n", "range = 9.0\n")]);
    assert_eq!(new.changes_since(&content(&[])), ["unit.monk.stats.hp 100 -> 200"]);
}

#[test]
fn a_deleted_key_is_back_at_its_default() {
    let mut game = halfway("jab");
    game.reload(&content(&[("[rules]", "[rules]\nticks_per_turn = 7")])).unwrap();
    assert_eq!(game.step()[0]["changes"], json!(["rules.ticks_per_turn unset -> 7"]));
    game.reload(&content(&[])).unwrap();
    assert_eq!(game.content().ticks_per_turn(), 100);
}

#[test]
fn pools_and_cooldowns_keep_their_fraction_through_a_typo() {
    let mut game = halfway("jab");
    for (hp, cooldown, expected) in [(200, 20, (140.0, 10)), (1, 0, (0.7, 0)), (100, 10, (70.0, 5))]
    {
        let (hp, cooldown) = (format!("hp = {hp}"), format!("cooldown = {cooldown}"));
        game.reload(&content(&[("hp = 100", &hp), ("cooldown = 10", &cooldown)])).unwrap();
        let units = game.view().units;
        assert_eq!((units[1].stats["hp"], units[0].cooldowns["jab"].unwrap()), expected);
    }
}

#[test]
fn a_stat_that_play_changed_keeps_the_change() {
    let mut game = halfway("grow");
    game.reload(&content(&[("hp = 100", "hp = 200")])).unwrap();
    assert_eq!(game.view().units[0].max["hp"], 220.0);
}

#[test]
fn waits_keep_their_fraction() {
    for (ability, from, to, event) in [
        ("slow", "windup = 10", "windup = 20", "damage"),
        ("dart", "delay = 10", "delay = 20", "damage"),
        ("bomb", "fuse = 10", "fuse = 20", "damage"),
        ("echo", "4, delay = 10", "4, delay = 20", "damage"),
        ("hex", "duration = 11", "duration = 22", "status_ended"),
    ] {
        let mut game = halfway(ability);
        game.reload(&content(&[(from, to)])).unwrap();
        assert_eq!(next(&mut game, event).tick(), 6 + 2 * 5, "{ability}");
    }
}

#[test]
fn a_status_that_gains_a_duration_lasts_that_long_from_now() {
    let mut game = halfway("mark");
    game.reload(&content(&[("[status.marked]", "[status.marked]\nduration = 3")])).unwrap();
    assert_eq!(next(&mut game, "status_ended").tick(), 6 + 3);
}

#[test]
fn a_straight_shot_takes_the_new_speed_and_effects_but_keeps_the_amount_read_at_launch() {
    let mut game = halfway("bolt");
    let more = ("amount = 5 }", "amount = 6 }\neffects.burn = { type = 'damage', amount = 1 }");
    game.reload(&content(&[("speed = 0.125", "speed = 2"), more])).unwrap();
    let hits = game.step().into_iter().filter(|event| event.name() == "damage");
    let hits: Vec<_> = hits.map(|hit| json!([hit["target"], hit["amount"]])).collect();
    assert_eq!(hits, [json!(["ox", 5]), json!(["ox", 1])]);
}

#[test]
fn a_new_wall_stops_a_shot_in_flight() {
    let mut game = Match::new(&content(&[]), Options::default().with_ticks(40)).unwrap();
    game.order(Order::new("ash", "bolt").at_unit("birch")).unwrap();
    game.step();
    game.reload(&content(&[(".....", ".#...")])).unwrap();
    assert_eq!(game.step()[0]["changes"], json!(["map changed"]));
    assert_eq!(game.map().rows, [".#..."]);
    next(&mut game, "ended");
    let view = game.view();
    assert_eq!((view.projectiles.len(), view.units[2].stats["hp"]), (0, 7.0));
}

#[test]
fn a_map_may_shrink_from_under_a_shot_and_an_area() {
    let wide = content(&[(".....", ".........."), ("speed = 0.125", "speed = 3")]);
    let mut game = Match::new(&wide, Options::default().with_ticks(20)).unwrap();
    game.order(Order::new("birch", "bolt").at([9.0, 0.0])).unwrap();
    game.order(Order::new("ash", "bomb").at([8.0, 0.0])).unwrap();
    game.step();
    assert_eq!((game.view().projectiles.len(), game.view().areas.len()), (1, 1));
    game.reload(&content(&[])).unwrap();
    assert!(game.view_for("red").unwrap().areas.iter().all(|area| area.cells.is_empty()));
    next(&mut game, "ended");
    assert_eq!((game.view().projectiles.len(), game.view().areas.len()), (0, 0));
}

#[test]
fn a_map_that_leaves_a_unit_no_room_is_refused() {
    for map in ["....#", "...."] {
        let new = content(&[(".....", map), ("at = [4, 0]", "at = [3, 0]")]);
        let error = halfway("jab").reload(&new).unwrap_err().to_string();
        assert!(error.contains("birch would have no room at [4, 0]"), "{error}");
    }
}

#[test]
fn script_state_and_timers_survive_and_the_hook_follows_the_event() {
    let mut game = halfway("ring");
    game.reload(&content(&[("'toll'", "'peal'")])).unwrap();
    let events = game.step();
    assert_eq!(events[0]["changes"], json!(["spar/scripts/bell.lua changed"]));
    assert_eq!(events[1]["message"], "5");
    let rung = next(&mut game, "log");
    assert_eq!((rung.tick(), &rung["message"]), (11, &json!("peal")));
}

#[test]
fn a_timer_reads_the_new_data_of_its_setter_or_none_if_that_has_gone() {
    let setter =
        "[system.clock]\nhooks.match_start = 'bell.wind'\ndata.word = 'old'\n[system.bell]";
    let reads = ("'toll'", "ctx.data.word or 'none'");
    for (now, word) in [(&*setter.replace("old", "new"), "new"), ("[system.bell]", "none")] {
        let before = content(&[("[system.bell]", setter), reads]);
        let mut game = Match::new(&before, Options::default()).unwrap();
        game.step();
        game.reload(&content(&[("[system.bell]", now), reads])).unwrap();
        game.step();
        assert_eq!(next(&mut game, "log")["message"], word);
    }
}

#[test]
fn a_renamed_ability_keeps_its_cooldown() {
    let mut game = halfway("jab");
    let renamed = ("[rules]", "[renamed.ability]\njab = 'poke'\n[rules]");
    game.reload(&content(&[("jab", "poke"), renamed])).unwrap();
    assert_eq!(game.view().units[0].cooldowns["poke"], Some(5));
    assert!(game.step()[0].to_string().contains("ability.jab renamed to poke"));
}

#[test]
fn disabling_breaks_off_a_windup_and_ends_a_conversion() {
    let mut game = halfway("slow");
    game.reload(&content(&[("windup = 10", "windup = 10\ndisabled = true")])).unwrap();
    assert_eq!(next(&mut game, "interrupted")["reason"], "disabled");
    let mut game = halfway("hex");
    assert_eq!(game.view().units[1].team.as_deref(), Some("red"));
    game.reload(&content(&[("converts = true", "converts = true\ndisabled = true")])).unwrap();
    assert_eq!(game.view().units[1].team.as_deref(), Some("blue"));
}

#[test]
fn units_follow_their_types_brain() {
    let mut game = halfway("grow");
    let brain = "[brain.b]\nlua = 'bell.toll'\n[unit.ox]\nbrain = 'b'";
    game.reload(&content(&[("[unit.ox]", brain)])).unwrap();
    assert_eq!(next(&mut game, "log").tick(), 7);
}

#[test]
fn what_cannot_be_carried_over_is_refused_with_the_reason() {
    for (ability, edit, reason) in [
        ("jab", ("jab", "poke"), "`spar:jab` is in use"),
        ("hex", ("charmed", "dazed"), "`spar:charmed` is in use"),
        ("jab", ("[rules]", "[rules]\nspace = 'hex'"), "`rules.space`"),
        ("jab", ("hp = 7", "hp = 0"), "ox with no hp"),
        ("ring", ("toll =", "peal ="), "bell.toll"),
        ("ring", ("ctx:log(ctx.pack_state.wound)", "error('oops')"), "oops"),
        (
            "dart",
            (r#"type = "homing", delay"#, r#"type = "projectile", speed"#),
            "cannot change type",
        ),
    ] {
        let mut game = halfway(ability);
        let hash = game.hash();
        let error = game.reload(&content(&[edit])).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert_eq!((game.hash(), game.step()[0].name()), (hash, "reload_failed"));
    }
}

#[test]
fn a_new_comment_changes_no_hash() {
    for ability in ["jab", "slow", "dart", "bomb", "hex", "ring", "grow", "echo", "mark", "bolt"] {
        let mut game = halfway(ability);
        let hash = game.hash();
        game.reload(&content(&[("[rules]", "# A comment.\n[rules]")])).unwrap();
        assert_eq!((game.hash(), &game.step()[0]["changes"]), (hash, &json!([])), "{ability}");
    }
}
