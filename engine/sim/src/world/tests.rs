//! Snapshots, and carrying a match over to other rules. Every test that plays a tick also checks
//! that a restored snapshot plays it alike.

use quarrel_rules::Kind;

use super::{Renames, World, migrate};
use crate::testing::{Game, HIT, Setup, damage};

fn reload(game: &mut Game, setup: &Setup, renames: &Renames) -> Result<(), String> {
    let loaded = setup.load();
    let migrated = migrate(&game.world, loaded.rules, loaded.scenario.unwrap(), renames);
    game.world = migrated.map_err(|error| error.0)?;
    Ok(())
}

/// Ada aims at Bo on tick 1.
fn casting(keys: &str) -> Setup {
    let setup = Setup::new().ability("cast", &format!("reach = {{}}; {keys}")).duel();
    setup.order(1, "ada", "cast", "target = 'bo'")
}

#[test]
fn a_snapshot_restores_to_the_same_bytes_and_any_change_alters_the_hash() {
    let mut game =
        casting(&format!("{HIT}; delivery = {{ type = 'projectile', speed = 1 }}")).play(1);
    let before = game.restored();
    assert_eq!((before.snapshot(), before.hash()), (game.world.snapshot(), game.world.hash()));
    game.act("bo", damage(1));
    assert_ne!(before.hash(), game.world.hash());
}

#[test]
fn a_snapshot_that_is_cut_short_or_of_another_version_is_an_error() {
    let world = Setup::new().duel().play(1).world;
    let restore = |bytes: &[u8]| {
        World::restore(bytes, world.rules.clone(), world.scenario.clone(), world.limits.clone())
    };
    let mut bytes = world.snapshot();
    assert!(restore(&bytes).is_ok());
    assert!((0..bytes.len()).step_by(7).all(|length| restore(&bytes[..length]).is_err()));
    bytes[0] += 1;
    assert!(restore(&bytes).is_err_and(|error| error.0.contains("has version 2")));
}

#[test]
fn a_unit_is_found_by_the_name_that_it_is_shown_under() {
    let block = "block = [{ type = 'pawn', teams = ['red'], at = [0, 5], size = [2, 1] }]";
    let world = Setup::new().scenario(block).blue("ada", [0, 0]).play(0).world;
    let names = ["ada", "pawn#2", "pawn#3", "pawn#0", "pawn#1", "pawn#4", "ghost#2"];
    let found = names.map(|name| world.unit_named(name).map(|id| id.index()));
    assert_eq!(found, [Some(0), Some(1), Some(2), None, None, None, None]);
}

#[test]
fn a_pool_keeps_its_fraction_and_a_corrected_typo_loses_nothing() {
    let with_hp = |hp: f64| Setup::new().define("unit.pawn", &format!("stats.hp = {hp}")).duel();
    let mut game = with_hp(100.0).play(1);
    game.act("bo", damage(30));
    for (most, hp) in [(200.0, 140.0), (0.000001, 0.000001), (100.0, 70.0)] {
        reload(&mut game, &with_hp(most), &Renames::new()).unwrap();
        assert_eq!(game.stat("bo", "hp"), hp);
    }
}

#[test]
fn each_wait_keeps_the_fraction_that_is_left() {
    // Each is due on tick 5 with `N` at 4. After tick 3, half is left, and half of 8 is 4.
    for keys in [
        format!("{HIT}; windup = N"),
        format!("{HIT}; delivery = {{ type = 'homing', delay = N }}"),
        format!("{HIT}; delivery = {{ type = 'area', radius = 0, fuse = N }}"),
        "effects.hit = { type = 'damage', amount = 10, delay = N }".into(),
    ] {
        for (wait, tick) in [("4", "5"), ("8", "7"), ("1", "4")] {
            let mut game = casting(&keys.replace('N', "4")).play(3);
            reload(&mut game, &casting(&keys.replace('N', wait)), &Renames::new()).unwrap();
            game.play(5);
            assert_eq!(game.seen("damage", "tick"), tick, "{keys} with {wait}");
        }
    }
}

#[test]
fn cooldowns_channels_and_statuses_keep_their_fraction_too() {
    let setup = |ticks: u32| {
        let keys = format!("cadence.cooldown = {ticks}; channel.duration = {ticks}");
        (casting(&keys).define("status.hex", &format!("duration = {ticks}")))
            .ability("hex", "effects.it = { type = 'status', status = 'hex' }")
            .order(1, "bo", "hex", "")
    };
    // After tick 2, the cooldown has 3 of its 4 ticks left, and the others have 2.
    let mut game = setup(4).play(2);
    reload(&mut game, &setup(8), &Renames::new()).unwrap();
    assert_eq!(crate::ability::ready_in(&game.world, game.id("ada"), game.def("cast")), Some(6));
    game.play(6);
    assert_eq!(game.seen("channel_ended status_ended", "tick reason"), "6 finished, 6 expired");
}

#[test]
fn a_shot_takes_the_new_speed_and_keeps_the_amount_that_it_read() {
    let setup = |number: u32| {
        let shot = format!("delivery = {{ type = 'projectile', speed = {number} }}");
        casting(&format!("{shot}; effects.hit = {{ type = 'damage', amount = {number} }}"))
    };
    let mut game = setup(1).play(1);
    reload(&mut game, &setup(2), &Renames::new()).unwrap();
    game.play(2);
    assert_eq!(game.seen("damage", "tick amount"), "2 1");
}

#[test]
fn a_status_in_use_may_be_renamed_but_not_removed() {
    let with_status =
        |name: &str| Setup::new().define(&format!("status.{name}"), "duration = 3").duel();
    let mut game = with_status("hex").play(1);
    reload(&mut with_status("hex").play(1), &with_status("jinx"), &Renames::new()).unwrap();
    game.give("bo", "hex");
    let refused = reload(&mut game, &with_status("jinx"), &Renames::new()).unwrap_err();
    assert!(refused.contains("`game:hex` is in use"), "{refused}");
    let renames = Renames::from([((Kind::Status, "game:hex".into()), "game:jinx".into())]);
    reload(&mut game, &with_status("jinx"), &renames).unwrap();
    game.play(3);
    assert_eq!(game.seen("status_ended", "tick status"), "3 jinx");
}

#[test]
fn a_reload_is_refused_if_what_is_in_play_would_not_fit() {
    let homing = "delivery = { type = 'homing', delay = 3 }";
    let moved_away =
        Setup::new().ability("cast", &format!("reach = {{}}; {homing}")).blue("ada", [0, 0]);
    for (setup, reason) in [
        (casting(homing).define("rules", "space = 'hex'"), "`rules.space` cannot change"),
        (casting("delivery = { type = 'ray' }"), "delivery cannot change type"),
        (casting(homing).define("unit.pawn", "stats.hp = 0"), "leave ada with no hp"),
        (moved_away.map("...#"), "bo would have no room at [3, 0]"),
    ] {
        let refused = reload(&mut casting(homing).play(1), &setup, &Renames::new()).unwrap_err();
        assert!(refused.contains(reason), "{refused}");
    }
}
