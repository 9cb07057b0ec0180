//! Projectiles, rays, homing shots and areas, and forecasts of them.

use quarrel_space::{Dir, Point};

use super::forecast;
use crate::testing::{Setup, fixed};
use crate::{Action, Command, ScriptValue, Target};

/// Ada fires at Bo on tick 1. Either may `step`.
fn firing(delivery: &str, keys: &str) -> Setup {
    (Setup::new().attack("fire", &format!("reach = {{}}; delivery = {{ {delivery} }}; {keys}")))
        .ability("step", "phase = 'move'; effects.go = { type = 'step', distance = 1 }")
        .order(1, "ada", "fire", "target = 'bo'")
}

/// A row of Ada, her ally Cy, and her enemies Bo and Di, two apart.
fn in_a_row(setup: Setup, space: &str) -> Setup {
    let setup = setup.define("rules", &format!("space = '{space}'"));
    setup.blue("ada", [1, 2]).blue("cy", [3, 2]).red("bo", [5, 2]).red("di", [7, 2])
}

#[test]
fn a_straight_shot_hits_the_first_that_it_may_within_its_range() {
    for (keys, hit) in [
        ("range = 9", "bo"),
        ("range = 3", ""),
        ("range = 4", "bo"),
        ("range = 9, pierce = 1", "bo, di"),
        ("range = 9, hits = 'any'", "cy"),
        ("range = 9, hits = 'any', pierce = 1", "cy, bo"),
    ] {
        for space in ["square", "hex", "plane"] {
            for kind in ["type = 'ray'", "type = 'projectile', speed = 3"] {
                let game = in_a_row(firing(&format!("{kind}, {keys}"), ""), space).play(3);
                assert_eq!(game.seen("damage", "target"), hit, "{kind}, {keys} in {space}");
            }
        }
    }
}

#[test]
fn a_projectile_flies_from_its_launch_and_says_how_it_ended() {
    for (keys, row, spent) in [
        ("speed = 3", "....", "1 hit"),
        ("speed = 2", "....", "2 hit"),
        ("speed = 1, range = 2", "....", "2 range"),
        ("speed = 3", "..#.", "1 wall"),
    ] {
        let game = firing(&format!("type = 'projectile', {keys}"), "").map(row).duel().play(4);
        assert_eq!(game.seen("spent", "tick reason"), spent, "{keys} on {row}");
        assert_eq!(game.world.projectiles.count(), 0);
    }
}

#[test]
fn a_projectile_hits_those_in_one_cell_solid_first_and_as_far_as_it_pierces() {
    for (pierce, hit) in [(0, "bo"), (1, "bo, early"), (2, "bo, early, late")] {
        let game = firing(&format!("type = 'projectile', speed = 1, pierce = {pierce}"), "")
            .unit("friend", [3, 0], "type = 'ghost'; team = 'blue'")
            .unit("early", [3, 0], "type = 'ghost'; team = 'red'")
            .duel()
            .unit("late", [3, 0], "type = 'ghost'; team = 'red'")
            .play(6);
        assert_eq!(game.seen("damage", "target"), hit);
    }
}

#[test]
fn a_projectile_hits_its_user_only_after_a_bounce() {
    for (bounces, hit) in [(0, ""), (1, "2 ada true")] {
        let delivery = format!("type = 'projectile', speed = 5, hits = 'any', bounces = {bounces}");
        let game = firing(&delivery, "").map("..#.").duel().play(3);
        assert_eq!(game.seen("damage", "tick target ricochet"), hit);
    }
}

#[test]
fn a_tick_hook_may_steer_or_finish_a_projectile() {
    for (command, spent) in
        [(Command::Finish, "script [1,0]"), (Command::Steer(Point::new(1, 5)), "range [1,3]")]
    {
        let game = firing("type = 'projectile', speed = 1, range = 4, hooks.tick = 'test.fly'", "")
            .script("fly", move |ctx| {
                if ctx.world.tick() == 2 {
                    ctx.ask(command.clone());
                }
            })
            .duel()
            .play(5);
        assert_eq!(game.seen("spent", "reason at"), spent);
    }
}

#[test]
fn an_area_may_let_a_projectile_in_stop_it_or_send_it_back() {
    for (answer, result) in [
        (ScriptValue::Nil, "ada bo, ada hit"),
        (false.into(), "ada area"),
        (ScriptValue::Position(1.0, 2.0), "bo cy, bo hit"),
    ] {
        for space in ["square", "plane"] {
            let ward = "type = 'area', radius = 1, duration = 9, hooks.before_shot = 'test.ward'";
            let answer = answer.clone();
            let game = in_a_row(firing("type = 'projectile', speed = 1", ""), space)
                .ability("ward", &format!("delivery = {{ {ward} }}"))
                .script("ward", move |ctx| ctx.answer(answer.clone()))
                .order(1, "bo", "ward", "")
                .play(6);
            assert_eq!(game.seen("damage spent", "source target reason"), result, "{space}");
        }
    }
}

#[test]
fn amounts_are_read_at_launch_unless_the_ability_says_impact() {
    for (read_at, amount) in [("launch", "10"), ("impact", "20")] {
        let mut game = firing("type = 'homing', delay = 1", &format!("read_at = '{read_at}'"))
            .define("status.rage", "adjust.it = { of = 'damage_dealt', mul = 2 }")
            .duel()
            .play(1);
        game.give("ada", "rage");
        game.play(1);
        assert_eq!(game.seen("damage", "amount"), amount);
    }
}

#[test]
fn accuracy_of_one_always_hits_and_of_zero_never() {
    for (accuracy, result) in [(1, "damage"), (0, "missed roll")] {
        let game = firing("type = 'instant'", &format!("accuracy = {accuracy}")).duel().play(1);
        assert_eq!(game.seen("damage missed", "event reason"), result);
    }
}

#[test]
fn a_homing_shot_lands_after_its_delay_unless_its_target_is_gone() {
    for (delay, gone, result) in
        [(0, "bo", "1 damage"), (2, "ada", "3 damage"), (2, "bo", "3 missed dead")]
    {
        let setup = firing(&format!("type = 'homing', delay = {delay}"), "").map("..#..").duel();
        let mut game = setup.play(1);
        game.act(gone, Action::Remove);
        game.play(3);
        assert_eq!(game.seen("damage missed", "tick event reason"), result);
    }
}

#[test]
fn an_area_hits_those_of_its_sort_within_its_radius() {
    for (keys, hit) in [
        ("radius = 1.9", "bo"),
        ("radius = 2", "bo, di"),
        ("radius = 2, hits = 'any'", "bo, cy, di"),
    ] {
        for space in ["square", "hex", "plane"] {
            let game = in_a_row(firing(&format!("type = 'area', {keys}"), ""), space).play(1);
            assert_eq!(game.seen_sorted("damage", "target"), hit, "{keys} in {space}");
        }
    }
}

#[test]
fn an_area_strikes_after_its_fuse_and_then_at_each_interval_of_its_duration() {
    for (keys, strikes, ends) in [
        ("fuse = 2", "3", "3"),
        ("duration = 3", "1", "3"),
        ("fuse = 1, interval = 2, duration = 4", "2, 4", "5"),
        ("fuse = 1, interval = 2, duration = 5", "2, 4, 6", "6"),
    ] {
        let game = firing(&format!("type = 'area', radius = 0, {keys}"), "").duel().play(8);
        assert_eq!([game.seen("damage", "tick"), game.seen("area_ended", "tick")], [strikes, ends]);
    }
}

#[test]
fn an_area_holds_its_status_on_those_inside() {
    for (follow, ended) in [(false, "2 left"), (true, "4 left")] {
        let area =
            format!("type = 'area', radius = 0, duration = 4, status = 'wet', follow = {follow}");
        let setup = firing(&area, "").define("status.wet", "duration = 1").duel();
        let game = setup.order(2, "bo", "step", "dir = 'S'").play(5);
        assert_eq!(game.seen("status_ended", "tick reason"), ended);
    }
}

#[test]
fn a_preview_lists_the_cells_that_a_shot_would_cross() {
    let game = firing("type = 'projectile', speed = 2, range = 3", "").duel().play(0);
    let preview = |ability| {
        let (ada, east) = (game.id("ada"), Target::Dir(Dir::E));
        forecast::preview_shot(&game.world, ada, game.def(ability), east, None, None)
    };
    let cells = [(0, 1), (1, 1), (2, 1), (2, 2), (3, 2)].map(|(x, tick)| (Point::new(x, 0), tick));
    assert_eq!((preview("fire"), preview("step")), (Some(cells.to_vec()), None));
}

#[test]
fn a_team_is_warned_only_of_the_dangers_of_others_that_it_sees() {
    let cases: [(_, &[_]); 2] = [
        ("type = 'projectile', speed = 2, range = 3", &[(2, 2), (3, 2)]),
        ("type = 'area', radius = 0, fuse = 1, interval = 2, duration = 3", &[(3, 2), (3, 4)]),
    ];
    for (delivery, cells) in cases {
        let setup = firing(delivery, "").define("rules", "sight = 2").duel();
        let game = setup.unit("far", [9, 9], "team = 'green'").play(1);
        for (team, cells) in [("red", cells), ("blue", &[]), ("green", &[])] {
            let found = forecast::danger(&game.world, Some(game.team(team)));
            assert_eq!(Vec::from_iter(found.iter().map(|it| (it.at.x, it.tick))), cells, "{team}");
            assert!(found.iter().all(|danger| danger.damage == fixed(10)));
        }
    }
}
