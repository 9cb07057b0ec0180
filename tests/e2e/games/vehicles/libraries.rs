//! Updates, and the libraries that command a vehicle.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Arena, ada, assert_near};

#[test]
fn programs_update_on_every_third_tick() {
    let played = ada("", "show(state.time)").play(9);
    assert_eq!(played.each("log", "tick"), json!([1, 4, 7]));
    assert_near(&played.shown("ada"), json!([[0], [0.1], [0.2]]));
}

#[test]
fn state_is_only_the_vehicles_own() {
    let arena = ada("heading = 30\npools = { hp = 70, energy = 400 }", "show(state)");
    let played = arena.rover("bo", [100.0, 70.0], "").wall([103.0, 70.0], [1.0, 9.0]).play(1);
    let state = json!({
        "position": { "x": 100, "y": 75 }, "heading": 30, "speed": 0, "health": 70, "energy": 400,
        "time": 0, "power_out": false,
    });
    assert_eq!(played.shown("ada"), json!([[state]]));
}

#[test]
fn no_program_sees_a_command_of_the_same_update() {
    let body = |bearing: u32| {
        format!(
            "drive.set(1, 1) radar.scan({bearing}) missiles.fire() local seen = radar.contact()
             show(state.speed, state.energy, missiles.ammo(), seen and seen.speed, seen and seen.distance)"
        )
    };
    let arena = ada("", &body(90)).rover("bo", [130.0, 75.0], "").program("bo", &body(270));
    let played = arena.flag("--sync-test").play(4);
    for name in ["ada", "bo"] {
        let expected = json!([[0, 1000, 6, null, null], [0.8, 972.4, 5, 0, 30]]);
        assert_near(&played.shown(name), expected);
    }
}

#[test]
fn the_chassis_gains_8_a_second_up_to_12_and_brakes_as_fast() {
    let body = "if tick == 1 then drive.set(5, 0) elseif tick == 61 then drive.set(-1, 0) end
        if tick % 15 == 1 then show(state.speed) end";
    let speeds = [0, 4, 8, 12, 12, 8, 4, 0, -4, -8, -12, -12].map(|speed| [speed]);
    assert_near(&ada("", body).play(166).shown("ada"), json!(speeds));
}

#[test]
fn headings_are_compass_bearings_and_turns_are_clockwise() {
    for (turn, heading) in [(1.0, 90), (-0.5, 315), (7.0, 90)] {
        let body = format!("drive.set(0, {turn}) if tick == 31 then show(state.heading) end");
        assert_near(&ada("", &body).play(31).shown("ada"), json!([[heading]]));
    }
    // Each tick moves at the speed that it ends with, so a second from rest is 4 m and a 30th more.
    let gone = 4.0 * 31.0 / 30.0;
    for (heading, x, y) in [(0, 100.0, 75.0 - gone), (90, 100.0 + gone, 75.0)] {
        let body = "drive.set(1) if tick == 31 then show(state.position) end";
        let played = ada(&format!("heading = {heading}"), body).play(31);
        assert_near(&played.shown("ada"), json!([[{ "x": x, "y": y }]]));
    }
}

#[test]
fn settings_last_and_requests_do_not() {
    let body = "if tick == 1 then
        drive.set(0.5, 0.25) shield.set_level(0.5) missiles.aim(-90) radar.scan(0) missiles.fire()
      end";
    let played = ada("", body).play(60);
    let stats = played.stats("ada");
    let held = ["throttle", "turn", "shield", "aim", "ammo", "energy"].map(|stat| &stats[stat]);
    assert_near(&json!(held), json!([0.5, 0.25, 0.5, 270, 5, 1000 - 6 - 10 - 2 - 25]));
}

#[test]
fn a_full_shield_costs_10_a_second() {
    assert_near(&ada("", "shield.set_level(3)").play(30).stats("ada")["energy"], json!(990));
}

#[test]
fn the_last_of_a_repeated_command_counts() {
    let body = "if tick == 1 then
        drive.set(1, 1) drive.set(0, -1) shield.set_level(1) shield.set_level(0)
        missiles.aim(90) missiles.aim(270)
        show(select('#', radar.scan(10)), select('#', missiles.fire()))
        radar.scan(200) missiles.fire()
      else show(state.speed, state.heading, missiles.turret(), radar.echo().bearing, state.energy) end";
    let played = ada("", body).play(4);
    assert_near(&played.shown("ada"), json!([[0, 0], [0, 351, 348, 200, 973]]));
    assert_eq!(played.each("refused", "ability"), json!([]));
}

#[test]
fn the_turret_turns_the_short_way_whatever_the_hull_and_radar_do() {
    let body = "drive.set(0, 1) radar.scan(180) missiles.aim(-30) show(missiles.turret())";
    let played = ada("heading = 10", body).play(16);
    assert_near(&played.shown("ada"), json!([[10], [358], [346], [334], [330], [330]]));
}

#[test]
fn ready_needs_a_missile_and_its_energy_but_no_reserve() {
    let cases =
        [("energy = 25", true), ("energy = 24.9", false), ("ammo = 1", true), ("ammo = 0", false)];
    for (pool, ready) in cases {
        let played = ada(&format!("pools.{pool}"), "show(missiles.ready())").play(1);
        assert_eq!(played.shown("ada"), json!([[ready]]), "{pool}");
    }
}

#[test]
fn ready_waits_for_the_shot_timer_a_reload_and_power() {
    let unready = |arena: Arena, ticks| arena.play(ticks).each("log", "tick");
    let body =
        |first| format!("if tick == 1 then {first} end if not missiles.ready() then log() end");
    let every_third = |from, to| json!(Vec::from_iter((from..=to).step_by(3)));
    assert_eq!(unready(ada("", &body("missiles.fire()")), 40), every_third(4, 28));
    let reloading = ada("", &body("missiles.reload()")).station("supply_crate", [100.0, 75.0]);
    assert_eq!(unready(reloading, 70), every_third(4, 58));
    // It has the shot's 25 from tick 8, and the reserve's 50 only after tick 15.
    let charging =
        ada("pools.energy = 0", &body("drive.charge()")).station("charger", [100.0, 75.0]);
    assert_eq!(unready(charging, 25), every_third(1, 13));
}

#[test]
fn a_scan_can_take_the_energy_of_a_shot_that_was_ready() {
    let played =
        ada("pools.energy = 26", "show(missiles.ready()) missiles.fire() radar.scan(0)").play(1);
    assert_eq!(played.shown("ada"), json!([[true]]));
    assert_eq!(played.each("used", "ability"), json!(["scan"]));
}

#[test]
fn without_power_nothing_turns_and_settings_return_with_it() {
    let body = "if tick == 1 then radar.scan(0) drive.set(0, 1) missiles.aim(90) end
        if tick == 10 then drive.charge() end
        if tick > 21 then show(state.power_out, state.heading, missiles.turret()) end";
    let played = ada("pools.energy = 2", body).station("charger", [100.0, 75.0]).play(28);
    // Power is back as tick 24 ends, so there are three ticks of turning by the last update.
    assert_near(&played.shown("ada"), json!([[true, 0, 0], [false, 0, 0], [false, 9, 12]]));
}

#[test]
fn a_charger_gives_100_a_second_and_starts_again_when_asked() {
    let body =
        "if tick == 1 or tick == 61 then drive.charge() elseif tick == 49 then missiles.fire() end
        if tick % 15 == 1 then show(state.energy) end";
    let played = ada("pools.energy = 870", body).station("charger", [100.0, 75.0]).play(76);
    assert_near(&played.shown("ada"), json!([[870], [920], [970], [1000], [975], [1000]]));
}

#[test]
fn asking_on_every_update_does_not_restart_a_service() {
    let mended = ada("pools.hp = 10", "hull.repair()").station("repair_depot", [100.0, 75.0]);
    assert_eq!(mended.play(130).stats("ada")["hp"], 40);
    let loaded = ada("pools.ammo = 0", "missiles.reload()").station("supply_crate", [100.0, 75.0]);
    assert_eq!(loaded.play(60).stats("ada")["ammo"], 6);
}

#[test]
fn a_coin_gives_a_charger_to_one_of_two() {
    let charged = (1..=8).map(|seed| {
        let arena = ada("pools.energy = 100", "drive.charge()").station("charger", [102.0, 75.0]);
        let arena =
            arena.rover("bo", [105.0, 75.0], "pools.energy = 100").program("bo", "drive.charge()");
        let played = arena.flag(&format!("--seed={seed}")).play(7);
        ["ada", "bo"].map(|name| played.stats(name)["energy"] != 100)
    });
    assert_eq!(BTreeSet::from_iter(charged), [[true, false], [false, true]].into());
}

#[test]
fn a_library_comes_with_its_part_but_hull_needs_none() {
    let body = "show(drive ~= nil, radar ~= nil, missiles ~= nil, shield ~= nil, warning ~= nil, hull ~= nil)";
    for (missing, part) in ["drive", "radar", "launcher", "shield", "sensor"].iter().enumerate() {
        let present = Vec::from_iter((0..6).map(|library| library != missing));
        assert_eq!(ada(&format!("carry.{part} = 0"), body).play(1).shown("ada"), json!([present]));
    }
}

#[test]
fn an_argument_that_is_no_number_is_a_fault_that_names_it() {
    let cases = [
        ("drive.set('fast')", "throttle"),
        ("radar.scan(0 / 0)", "bearing"),
        ("shield.set_level()", "level"),
    ];
    for (call, name) in cases {
        let messages = ada("", call).play_with_faults(1).each("fault", "message");
        assert!(
            messages.to_string().contains(&format!("{name} must be a finite number")),
            "{messages}"
        );
    }
    let played =
        ada("", "radar.scan(1e300) missiles.aim(-1e-300) drive.set(1e300, -1e300)").play(1);
    assert_eq!(played.each("refused", "ability"), json!([]));
}
