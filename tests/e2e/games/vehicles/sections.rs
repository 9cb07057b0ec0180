//! A program's sections, and what a fault costs it.

use serde_json::json;

use super::{Arena, ada, assert_near};

const SECTIONS: [&str; 3] = [
    "show('bronze') drive.set(0.1) shield.set_level(0.1) missiles.aim(10)",
    "show('silver') drive.set(0.2) shield.set_level(0.2)",
    "show('gold') drive.set(0.3)",
];

fn with_sections(more: &str, bodies: &[&str]) -> Arena {
    Arena::default().rover("ada", [100.0, 75.0], more).sections("ada", bodies)
}

#[test]
fn earned_sections_run_lowest_first_and_the_last_write_wins() {
    let cases = [
        ("", json!([["bronze"], ["silver"], ["gold"]]), [0.3, 0.2, 10.0]),
        ("stats.class = 2", json!([["bronze"], ["silver"]]), [0.2, 0.2, 10.0]),
        ("type = 'cloned_rover'", json!([["bronze"]]), [0.1, 0.1, 10.0]),
    ];
    for (more, ran, settings) in cases {
        let played = with_sections(more, &SECTIONS).play(1);
        assert_eq!(played.shown("ada"), ran);
        let held = ["throttle", "shield", "aim"].map(|stat| &played.stats("ada")[stat]);
        assert_near(&json!(held), json!(settings));
    }
}

#[test]
fn a_dormant_section_cannot_fault() {
    let played = with_sections("type = 'cloned_rover'", &["show(1)", "error('no')"]).play(4);
    assert_eq!(played.shown("ada"), json!([[1], [1]]));
}

#[test]
fn vars_are_a_sections_own_and_memory_is_one_players() {
    let count = |by: u32| {
        format!(
            "vars.n, memory.n = (vars.n or 0) + {by}, (memory.n or 0) + {by} show(vars.n, memory.n)"
        )
    };
    let arena = with_sections("", &[&count(1), &count(10)]).rover("bo", [50.0, 75.0], "");
    let played = arena.program("bo", &count(100)).flag("--sync-test").play(4);
    assert_eq!(played.shown("ada"), json!([[1, 1], [10, 11], [2, 12], [20, 22]]));
    assert_eq!(played.shown("bo"), json!([[100, 100], [200, 200]]));
}

/// Bronze does a little of everything, and gold does `mischief`, on the second update only.
fn loses_exactly_one_update(mischief: &str) {
    let bronze = "vars.n, memory.n = (vars.n or 0) + 1, (memory.n or 0) + 1
        if tick == 1 then drive.set(0, 1) end
        if tick == 4 then drive.set(0, -1) missiles.fire() radar.scan(0) end
        show(tick, vars.n, memory.n, state.heading, state.energy)";
    let gold = format!("if tick == 4 then {mischief} end");
    let arena = with_sections("", &[bronze, "", &gold]).rover("bo", [50.0, 75.0], "");
    let played = arena.program("bo", "drive.set(0, tick / 10) show(tick)").play_with_faults(7);
    assert_eq!(played.each("fault", "tick"), json!([4]));
    assert_near(&played.shown("ada"), json!([[1, 1, 1, 0, 1000], [7, 2, 2, 18, 1000]]));
    assert_eq!(played.shown("bo"), json!([[1], [4], [7]]));
    assert_eq!(played.stats("bo")["turn"], 0.7);
}

#[test]
fn an_error_undoes_one_update_and_settings_stay() {
    loses_exactly_one_update("error('no')");
}

#[test]
fn an_endless_loop_costs_one_update() {
    loses_exactly_one_update("while true do end");
}

#[test]
fn hoarding_costs_one_update() {
    loses_exactly_one_update("memory.hoard = string.rep('x', 300000)");
    loses_exactly_one_update("local text = 'x' while true do text = text .. text end");
}

#[test]
fn flooding_the_log_costs_one_update() {
    loses_exactly_one_update("for _ = 1, 500 do log('0123456789') end");
}

#[test]
fn a_program_that_never_finishes_loses_to_one_that_does() {
    let arena = ada("pools.hp = 20", "while true do end").rover("bo", [100.0, 85.0], "");
    let played = arena.program("bo", "missiles.fire()").play_with_faults(30);
    assert_eq!(played.each("ended", "winner"), json!(["bo"]));
}

#[test]
fn the_limits_are_for_all_sections_together() {
    let steps = |n: u32| format!("for _ = 1, {n} do end");
    let keep = |n: u32| format!("vars.kept = string.rep('x', {n})");
    let say = |n: u32| format!("log(string.rep('x', {n}))");
    let cases = [
        (steps(99_000), steps(101_000)),
        (keep(127 * 1024), keep(128 * 1024 + 1)),
        (say(2040), say(2049)),
    ];
    for (within, beyond) in cases {
        let faults =
            |half: &str| with_sections("", &[half, half]).play_with_faults(4).each("fault", "tick");
        assert_eq!(faults(&within), json!([]), "{within}");
        assert_eq!(faults(&beyond), json!([1, 4]), "{beyond}");
    }
}
