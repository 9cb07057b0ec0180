//! Gear, pools, motion and life.

use crate::testing::{Setup, damage, fixed};
use crate::{Action, ScriptValue};

fn armoury() -> Setup {
    (Setup::new().define("stat.power", ""))
        .define("unit.pawn", "slots = ['hand', 'arm']; carry = { axe = 1, pike = 1, shield = 1 }")
        .define("item.axe", "slot = 'hand'; modifiers.power.add = 1")
        .define("item.pike", "slot = 'hand'; excludes = ['arm']; modifiers.power.add = 10")
        .define("item.shield", "slot = 'arm'; modifiers.power.add = 100")
}

#[test]
fn equipping_takes_off_what_shares_or_excludes_the_slot() {
    let mut game = armoury().duel().play(0);
    assert_eq!(game.stat("ada", "power"), 0.0);
    for (item, power) in [("axe", 1), ("shield", 101), ("pike", 10), ("shield", 100)] {
        game.act("ada", Action::Equip { item: game.def(item) });
        assert_eq!(game.stat("ada", "power"), f64::from(power), "{item}");
    }
}

#[test]
fn an_item_with_no_slot_works_until_the_last_is_gone() {
    let mut game = armoury().define("item.charm", "modifiers.power.add = 5").duel().play(0);
    for (change, power) in [(2, 5), (-1, 5), (-9, 0)] {
        game.act("ada", Action::Items { item: game.def("charm"), change });
        assert_eq!(game.stat("ada", "power"), f64::from(power));
    }
    assert_eq!(game.seen("items_changed", "change count"), "2 2, -1 1, -1 0");
}

#[test]
fn a_scenario_cannot_equip_what_an_order_could_not() {
    for (hp, refused, power) in [(50, "", 1), (49, "1 requirement axe", 0)] {
        let game = (armoury().define("item.axe", "requires.stats.hp = 50"))
            .unit("ada", [0, 0], &format!("equip = ['axe']; pools.hp = {hp}"))
            .play(1);
        assert_eq!(game.seen("refused", "tick reason item"), refused);
        assert_eq!(game.stat("ada", "power"), f64::from(power));
    }
}

#[test]
fn a_style_goes_with_the_item_that_offered_it() {
    let mut game = (armoury().define("style.wild", "modifiers.power.mul = 3"))
        .define("item.axe", "styles.chop = 'wild'")
        .unit("ada", [0, 0], "equip = ['axe']; style = 'chop'")
        .play(0);
    assert_eq!(game.stat("ada", "power"), 3.0);
    game.act("ada", Action::Unequip { item: game.def("axe") });
    game.act("ada", Action::Equip { item: game.def("axe") });
    assert_eq!(game.stat("ada", "power"), 1.0);
}

#[test]
fn a_pool_regenerates_from_its_start_and_stays_within_its_bounds() {
    for (regen, values) in [(3, [4, 7, 10, 10]), (-3, [4, 1, 0, 0])] {
        let keys = format!("pool = true; default = 10; start = 4; regen = {regen}");
        let mut game = Setup::new().define("stat.mana", &keys).duel().play(0);
        for value in values {
            assert_eq!(game.stat("ada", "mana"), f64::from(value), "regen {regen}");
            game.play(1);
        }
    }
}

#[test]
fn upkeep_is_paid_for_each_point_away_from_zero() {
    for (throttle, fuel) in [(0, 10), (3, 7), (-3, 7)] {
        let game = (Setup::new().define("stat.fuel", "pool = true; default = 10"))
            .define("stat.throttle", &format!("default = {throttle}; upkeep.fuel = 0.5"))
            .duel()
            .play(2);
        assert_eq!(game.stat("ada", "fuel"), f64::from(fuel), "throttle {throttle}");
    }
}

#[test]
fn a_pool_falls_with_its_maximum_and_does_not_rise_with_it() {
    let setup = Setup::new().define("status.frail", "duration = 2; modifiers.hp.mul = 0.5");
    let mut game = setup.duel().play(1);
    game.give("ada", "frail");
    assert_eq!(game.stat("ada", "hp"), 50.0);
    game.play(2);
    let ada = &game.world[game.id("ada")];
    assert_eq!((ada.hp, ada.max(quarrel_rules::HP)), (fixed(50), fixed(100)));
}

#[test]
fn a_body_speeds_up_by_its_acceleration_until_it_has_its_speed() {
    let game = (Setup::new().define("rules", "space = 'plane'; ticks_per_second = 1"))
        .define("unit.pawn", "body.speed = 2.5; body.acceleration = 1")
        .unit("ada", [1, 1], "heading = 90")
        .play(4);
    assert_eq!(game.seen("moved", "to"), "[2,1], [4,1], [6.5,1], [9,1]");
}

#[test]
fn a_mount_turns_the_short_way_round_and_stops_at_its_aim() {
    let mut game = (Setup::new().define("rules", "space = 'plane'; ticks_per_second = 1"))
        .define("stat.aim", "")
        .define("unit.pawn", "body.mounts.gun = { aim = 'aim', turn_rate = 30 }")
        .unit("ada", [1, 1], "heading = 10; stats.aim = 300")
        .play(0);
    for bearing in [340, 310, 300, 300] {
        game.play(1);
        assert_eq!(super::motion::mount(&game.world[game.id("ada")], "gun"), fixed(bearing));
    }
}

#[test]
fn a_unit_with_no_hp_strikes_back_unless_it_leaves_at_once() {
    for (rules, order, died) in [
        ("", "listed", "bo"),
        ("deaths = 'in_phase'", "listed", "ada, bo"),
        ("", "together", "ada, bo"),
    ] {
        let game = (Setup::new().define("rules", rules).define("unit.pawn", "stats.hp = 10"))
            .define("phase.attack", &format!("order = '{order}'"))
            .attack("jab", "reach.range = 3")
            .duel()
            .order(1, "ada", "jab", "target = 'bo'")
            .order(1, "bo", "jab", "target = 'ada'")
            .play(1);
        assert_eq!(game.seen_sorted("died", "unit"), died, "{rules} {order}");
    }
}

#[test]
fn before_death_leaves_the_hp_that_it_returns() {
    for (answer, hp) in [(ScriptValue::Nil, 0), (false.into(), 1), (7_u32.into(), 7)] {
        let mut game = (Setup::new().define("unit.pawn", "hooks.before_death = 'test.spare'"))
            .script("spare", move |ctx| ctx.answer(answer.clone()))
            .duel()
            .play(0);
        game.act("bo", damage(500));
        let bo = &game.world[game.id("bo")];
        assert_eq!((bo.hp, bo.alive), (fixed(hp), hp > 0));
    }
}

#[test]
fn a_spawn_takes_the_nearest_room_that_it_may_look_for() {
    for (within, units, result) in [
        ("", 9, "refused blocked"),
        (", within = 1", 9, ""),
        (", within = 2", 3, "spawned pawn#3 blue [1,0]"),
        (", within = 2", 2, "fault"),
    ] {
        let spawn =
            format!("reach = {{}}; effects.it = {{ type = 'spawn', unit = 'pawn'{within} }}");
        let game = (Setup::new().limits(|limits| limits.units = units))
            .ability("call", &spawn)
            .map("..#.#")
            .duel()
            .order(1, "ada", "call", "target = [3, 0]")
            .play(1);
        let fields =
            if result.starts_with("spawned") { "event unit team at" } else { "event reason" };
        assert_eq!(game.seen("refused spawned fault", fields), result, "{within}, {units} units");
    }
}

#[test]
fn the_living_keep_their_order_as_others_leave() {
    let mut setup = Setup::new();
    for (x, name) in (0..).zip(["a", "b", "c", "d", "e", "f"]) {
        setup = setup.blue(name, [x, 0]);
    }
    let leave = ["f", "a", "d", "c"];
    let game = setup.each_tick(move |ctx| leave.iter().for_each(|it| ctx.act(it, Action::Remove)));
    let game = game.play(1);
    assert_eq!(game.world.units.listed_living(), ["b", "e"].map(|name| game.id(name)));
    assert_eq!((game.world.teams.population(), &*game.seen("died", "unit")), (2, ""));
}
