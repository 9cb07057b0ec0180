//! Costs, cadences, wind-ups and channels.

mod refusals;

use crate::Action;
use crate::testing::{HIT, Setup};

const AT_BO: &str = "target = 'bo'";

fn with_mana(mana: u32) -> Setup {
    Setup::new().define("stat.mana", &format!("pool = true; default = {mana}"))
}

#[test]
fn all_of_a_cost_is_paid_or_none_of_it() {
    for (mana, darts, left) in [(5, 2, (0, 0)), (4, 2, (4, 2)), (5, 1, (5, 1))] {
        let game = (with_mana(mana).define("item.dart", ""))
            .define("unit.pawn", &format!("carry.dart = {darts}"))
            .ability("cast", "cost = { pools.mana = 5, items.dart = 2 }")
            .duel()
            .order(1, "ada", "cast", "")
            .play(1);
        let darts = game.world[game.id("ada")].count(game.def("dart"));
        assert_eq!((game.stat("ada", "mana") as u32, darts), left);
    }
}

#[test]
fn a_supplied_item_is_free_and_the_last_of_another_serves_its_use() {
    for (pawn, hits) in [("", "15"), ("supplies = ['dart']", "15, 15")] {
        let game = (Setup::new().define("unit.pawn", &format!("carry.dart = 1; {pawn}")))
            .define("item.dart", "adjust.sharp = { of = 'damage_dealt', add = 5 }")
            .attack("throw", "reach = {}; cost.items.dart = 1")
            .duel()
            .order(1, "ada", "throw", "target = 'bo'; repeat = true")
            .play(2);
        assert_eq!(game.seen("damage", "amount"), hits);
    }
}

#[test]
fn an_ability_is_used_as_often_as_its_cadence_allows() {
    for (cadence, ticks) in [
        ("cooldown = 3", "1, 4, 7, 10"),
        ("cooldown = 2.5", "1, 4, 6, 9"),
        ("cooldown = 4, charges = 2", "1, 2, 5, 9"),
        ("cooldown = 1, magazine = { size = 2, reload = 5 }", "1, 2, 7, 8"),
        ("per_turn = 3", "3, 6, 9"),
        ("per_turn = 0", ""),
    ] {
        let setup = Setup::new().define("rules", "ticks_per_turn = 10").duel();
        let setup = setup.ability("wave", &format!("cadence = {{ {cadence} }}"));
        let game = setup.order(1, "ada", "wave", "repeat = true").play(10);
        assert_eq!(game.seen("used", "tick"), ticks, "{cadence}");
    }
}

#[test]
fn a_second_order_in_a_tick_needs_its_own_timer_and_group() {
    for (keys, second, refused) in [
        ("", "wave", "not_ready"),
        ("cadence.free = true", "wave", ""),
        ("cadence.cooldown = 2", "nod", ""),
        ("cadence = { cooldown = 2, timer = 'shared' }", "nod", "not_ready"),
        ("group = 'signs'", "nod", "busy"),
    ] {
        let setup = Setup::new().ability("wave", keys).ability("nod", keys).duel();
        let game = setup.order(1, "ada", "wave", "").order(1, "ada", second, "").play(1);
        assert_eq!(game.seen("refused", "reason"), refused, "{keys}");
    }
}

#[test]
fn terrain_multiplies_the_cooldown_of_a_step_into_it() {
    let game = (Setup::new().define("terrain.mud", "symbol = '~'; cost = 3").map("..~.."))
        .ability("step", "cadence.cooldown = 2; effects.go = { type = 'step', distance = 1 }")
        .blue("ada", [0, 0])
        .order(1, "ada", "step", "dir = 'E'; repeat = true")
        .play(12);
    assert_eq!(game.seen("moved", "tick"), "1, 3, 9, 11");
}

#[test]
fn a_route_hands_the_order_to_the_first_entry_that_applies() {
    for (hp, used) in [(50, "strong"), (49, "weak"), (9, "attack")] {
        let route = "route.a = { to = 'strong', when.stats.hp = 50 }; \
                     route.b = { to = 'weak', when.stats.hp = 10 }";
        let game = (Setup::new().define("ability.strong", "").define("ability.weak", ""))
            .ability("attack", route)
            .unit("ada", [0, 0], &format!("pools.hp = {hp}"))
            .order(1, "ada", "attack", "")
            .play(1);
        assert_eq!(game.seen("used", "ability"), used);
    }
}

/// Ada aims `cast` at Bo on tick 1. Bo can `flee` out of its range, or `daze` her for 2 ticks.
fn casting(keys: &str) -> Setup {
    (with_mana(5).attack("cast", &format!("reach.range = 3; {keys}")))
        .ability("flee", "phase = 'move'; effects.go = { type = 'step', distance = 1 }")
        .define("status.dazed", "tags = ['dazed']; duration = 2")
        .ability(
            "daze",
            "phase = 'move'; reach = {}; effects.it = { type = 'status', status = 'dazed' }",
        )
        .duel()
        .order(1, "ada", "cast", AT_BO)
}

const FLEE: (&str, &str, &str) = ("bo", "flee", "dir = 'E'");
const DAZE: (&str, &str, &str) = ("bo", "daze", "target = 'ada'");
const CANCEL: (&str, &str, &str) = ("ada", "cancel", "");
const AGAIN: (&str, &str, &str) = ("ada", "cast", AT_BO);

#[test]
fn a_windup_delivers_later_unless_something_comes_between() {
    for (keys, (unit, ability, aim), result) in [
        ("windup = 3", DAZE, "4 damage"),
        ("windup = 3", FLEE, "4 missed out_of_range"),
        ("windup = 3; recheck = false", FLEE, "4 damage"),
        ("windup = 3; broken_by = ['dazed']", DAZE, "2 interrupted invalid_state"),
        ("windup = 3", CANCEL, "2 interrupted cancelled"),
        ("windup = 3", AGAIN, "2 refused busy, 4 damage"),
        ("cadence.burst = { count = 3, interval = 2 }", DAZE, "1 damage, 3 damage, 5 damage"),
        ("cadence.burst = { count = 2, interval = 2 }", FLEE, "1 damage, 3 missed out_of_range"),
    ] {
        let game = casting(keys).order(2, unit, ability, aim).play(8);
        let found = game.seen("damage missed interrupted refused", "tick event reason");
        assert_eq!(found, result, "{keys}, and {ability}");
    }
}

#[test]
fn a_windup_waits_for_each_tick_that_begins_with_it_paused() {
    let mut game = casting("windup = 3; paused_by = ['dazed']").play(1);
    // It covers the tick that is over, and two more.
    game.act(
        "ada",
        Action::Status {
            status: game.def("dazed"),
            duration: Some(crate::turns::Time::Ticks(3.into())),
        },
    );
    game.play(7);
    assert_eq!(game.seen("damage", "tick"), "6");
}

#[test]
fn a_channel_lands_only_if_it_runs_its_whole_duration() {
    for (keys, (unit, ability, aim), result) in [
        ("", DAZE, "3 finished, 3 10"),
        ("", AGAIN, "3 finished, 3 10"),
        ("", FLEE, "2 out_of_range"),
        ("", CANCEL, "2 cancelled"),
        ("broken_by = ['dazed']", DAZE, "2 invalid_state"),
        ("channel.upkeep.mana = 1.6", DAZE, "3 finished, 3 10"),
        ("channel.upkeep.mana = 1.7", DAZE, "3 cannot_pay"),
        ("", ("ada", "cast", "target = [2, 0]"), "2 replaced, 4 finished"),
        ("channel.finally.it = { type = 'damage', amount = 1 }", CANCEL, "2 cancelled, 2 1"),
    ] {
        let game = casting(&format!("channel.duration = 3; {keys}")).order(2, unit, ability, aim);
        let found = game.play(6).seen("channel_ended damage", "tick reason amount");
        assert_eq!(found, result, "{keys}, and {ability}");
    }
}

#[test]
fn a_channel_pulses_at_its_interval_and_holds_its_status_while_it_lasts() {
    let keys =
        format!("reach = {{}}; channel = {{ duration = 5, interval = 2, status = 'rapt', {HIT} }}");
    let setup = Setup::new().define("status.rapt", "duration = 1").ability("drain", &keys).duel();
    let game = setup.order(1, "ada", "drain", AT_BO).play(7);
    assert_eq!(game.seen("damage status_ended", "tick reason"), "2, 4, 5 left");
}
