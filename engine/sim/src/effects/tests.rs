//! Damage, healing, pushes, outcomes and timers.

use std::sync::Arc;

use crate::testing::{Setup, fixed};
use crate::{Callee, Command, Provenance, ScriptValue, Written};

/// Ada uses an ability with these keys on Bo, on tick 1.
fn using(keys: &str) -> Setup {
    let setup = Setup::new().ability("it", &format!("tags = ['fire']; reach = {{}}; {keys}"));
    setup.order(1, "ada", "it", "target = 'bo'")
}

struct NoHistory;

impl Provenance for NoHistory {
    fn history(&self, _: &str) -> Vec<Written> {
        Vec::new()
    }
}

#[test]
fn damage_goes_through_dealer_taker_and_hooks_whether_or_not_it_is_explained() {
    const DOUBLE: &str = "adjust.a = { of = 'damage_dealt', mul = 2 }";
    const ARMOUR: &str = "adjust.b = { of = 'damage_taken', add = -4 }";
    const HALVE: &str = "hooks.before_damage = 'test.halve'";
    // The amount after each step. The last is what the target loses.
    let cases: [(&[&str], &[i32]); 9] = [
        (&[], &[10]),
        (&[DOUBLE, ARMOUR, HALVE], &[10, 20, 16, 8]),
        (&["adjust.a = { of = 'damage_dealt', mul = 2, tags = ['fire'] }"], &[10, 20]),
        (&["adjust.a = { of = 'damage_dealt', mul = 2, tags = ['fire', 'ice'] }"], &[10]),
        (&["adjust.b = { of = 'damage_taken', add = -11 }"], &[10, -1, 0]),
        (&["stats.hp = 7"], &[10, 7]),
        (&["immune = ['ice']"], &[10]),
        (&["immune = ['fire']"], &[]),
        (&["hooks.before_damage = 'test.cancel'"], &[]),
    ];
    for (pawn, steps) in cases {
        for delivery in ["type = 'instant'", "type = 'homing', delay = 0"] {
            let setup = using(&format!("{}; delivery = {{ {delivery} }}", crate::testing::HIT))
                .define("unit.pawn", &pawn.join(";"))
                .script("halve", |ctx| ctx.answer(ctx.call.amount.unwrap() * fixed(0.5)))
                .script("cancel", |ctx| ctx.answer(false))
                .duel();
            let (plain, mut explained) = (setup.play(1), setup.play(0));
            explained.world.explain(Some(Arc::new(NoHistory)));
            explained.play(1);
            let lost = steps.last().map(i32::to_string).unwrap_or_default();
            assert_eq!([&plain, &explained].map(|it| it.seen("damage", "amount")), [&*lost; 2]);
            let why = explained.events.iter().flat_map(|event| &event.why).map(|step| step.value);
            let steps = steps.iter().map(|&amount| Some(fixed(amount)));
            assert_eq!(Vec::from_iter(why), Vec::from_iter(steps), "{pawn:?}, {delivery}");
            assert!(plain.events.iter().all(|event| event.why.is_empty()));
        }
    }
}

#[test]
fn the_hooks_of_a_hit_run_in_order_and_only_if_hp_was_lost() {
    for (amount, heard) in
        [(0, ""), (99, "damaged, dealt"), (100, "damaged, dealt, emptied, died, killed")]
    {
        let mut setup = using(&format!("effects.it = {{ type = 'damage', amount = {amount} }}"));
        for hook in ["killed", "died", "emptied", "dealt", "damaged"] {
            let key = format!("hooks.{hook} = 'test.{hook}'");
            setup = setup.define("unit.pawn", &key).script(hook, move |ctx| ctx.log(hook));
        }
        assert_eq!(setup.duel().play(1).seen("log", "message"), heard);
    }
}

#[test]
fn healing_restores_no_more_than_is_missing_and_never_harms() {
    for (amount, pawn, healed) in [
        (9, "", "9 99"),
        (11, "", "10 100"),
        (4, "adjust.a = { of = 'healing_taken', mul = 2 }", "8 98"),
        (4, "adjust.a = { of = 'healing_taken', add = -5 }", "0 90"),
    ] {
        let game = using(&format!("effects.it = {{ type = 'heal', amount = {amount} }}"))
            .define("unit.pawn", pawn)
            .blue("ada", [0, 0])
            .unit("bo", [1, 0], "pools.hp = 90")
            .play(1);
        assert_eq!(game.seen("healed", "amount hp"), healed);
    }
}

#[test]
fn a_push_goes_away_from_the_hit_and_its_outcome_says_what_stopped_it() {
    let on = ["done", "failed", "wall", "unit"]
        .map(|it| format!("effects.go.on.{it}.say = {{ type = 'emit', event = 'on_{it}' }}"));
    for (distance, pawn, x, outcomes) in [
        (2, "", 5, "on_done"),
        (3, "", 5, "on_done, on_wall"),
        (-2, "", 1, "on_done"),
        (-3, "", 1, "on_done, on_unit"),
        (2, "immune = ['fire']", 3, "on_failed"),
        (2, "hooks.before_push = 'test.brace'", 4, "on_done"),
    ] {
        let push = format!("effects.go.type = 'push'; effects.go.distance = {distance}");
        let game = (using(&format!("{push}; {}", on.join(";"))).define("unit.pawn", pawn))
            .script("brace", |ctx| ctx.answer(1_u32))
            .map("......#")
            .duel()
            .play(1);
        assert_eq!(game.at("bo"), [x.into(), 0.0], "{distance} {pawn}");
        assert_eq!(game.seen("on_done on_failed on_wall on_unit", "event"), outcomes);
    }
}

#[test]
fn a_push_touches_what_it_crosses_after_it_has_stopped_and_a_teleport_does_not() {
    for (effect, result) in [
        ("type = 'push', distance = 9", "moved, stopped, log trap"),
        ("type = 'script', lua = 'test.jump'", "moved"),
    ] {
        for space in ["square", "plane"] {
            let game = using(&format!("effects.go = {{ {effect} }}"))
                .define("rules", &format!("space = '{space}'"))
                .define("unit.ghost", "hooks.touched = 'test.touched'")
                .script("touched", |ctx| ctx.log(ctx.world.name_of(ctx.call.source.unwrap())))
                .script("jump", |ctx| {
                    let at = quarrel_rules::Position([9, 1].map(fixed));
                    let to = ctx.world.space.point(at).unwrap();
                    ctx.act("bo", crate::Action::Move(crate::Move::Teleport(to)));
                })
                .blue("ada", [1, 1])
                .red("bo", [4, 1])
                .unit("trap", [6, 1], "type = 'ghost'")
                .unit("aside", [6, 3], "type = 'ghost'")
                .play(1);
            assert_eq!(game.seen("moved stopped log", "event message"), result, "{space}");
        }
    }
}

#[test]
fn what_follows_an_effect_gets_the_amount_that_it_really_came_to() {
    for (hp, result) in
        [(11, "bo 10, ada 10"), (10, "bo 10, ada 10, ada 1"), (6, "bo 6, ada 6, ada 1")]
    {
        let keys = "effects.it.type = 'damage'; effects.it.amount = 10; \
            effects.it.on.done.a = { type = 'damage', to = 'source', amount = { from = 'amount' } }; \
            effects.it.on.killed.b = { type = 'damage', to = 'source', amount = 1 }";
        let setup = using(keys).blue("ada", [0, 0]).unit("bo", [1, 0], &format!("pools.hp = {hp}"));
        assert_eq!(setup.play(1).seen("damage", "target amount"), result);
    }
}

#[test]
fn an_effect_waits_for_its_delay_and_is_skipped_by_its_filter_or_chance() {
    for (keys, ticks) in [
        ("delay = 0", "1"),
        ("delay = 2", "3"),
        ("delay = 2.1", "4"),
        ("only = 'enemy'", "1"),
        ("only = 'ally'", ""),
        ("chance = 1", "1"),
        ("chance = 0", ""),
    ] {
        let setup = using(&format!("effects.it = {{ type = 'damage', amount = 1, {keys} }}"));
        assert_eq!(setup.duel().play(5).seen("damage", "tick"), ticks, "{keys}");
    }
}

#[test]
fn timers_run_by_their_tick_and_then_in_the_order_that_they_were_set() {
    let game = using("effects.it = { type = 'script', lua = 'test.set' }")
        .script("set", |ctx| {
            for (ticks, payload) in [(2, "c"), (1, "a"), (2, "d"), (0, "b")] {
                let function = Callee::Named("test.ring".into());
                ctx.ask(Command::After {
                    wait: crate::turns::Time::Ticks(ticks.into()),
                    function,
                    payload: payload.into(),
                });
            }
        })
        .script("ring", |ctx| {
            if let [("payload", ScriptValue::Text(payload))] = ctx.call.fields {
                ctx.log(payload);
            }
        })
        .duel()
        .play(4);
    assert_eq!(game.seen("log", "tick message"), "2 a, 2 b, 3 c, 3 d");
}

#[test]
fn a_scan_finds_the_nearest_unit_within_half_its_width_and_its_range() {
    // Bo is 45 degrees off the beam and a little over 4.24 m away, and Cy is 6 m along it.
    for (width, range, found) in [(90, 9.0, "bo"), (89, 9.0, "cy"), (89, 6.0, "cy"), (90, 4.24, "")]
    {
        let scan =
            format!("type = 'scan', bearing = 90, width = {width}, range = {range}, into = 'echo'");
        let then = "on.done.hit = { type = 'damage', to = 'other', amount = 1 }";
        let game = (Setup::new().define("rules", "space = 'plane'"))
            .ability("ping", &format!("effects.it = {{ {scan}, {then} }}"))
            .blue("ada", [1, 1])
            .red("cy", [7, 1])
            .red("bo", [4, 4])
            .order(1, "ada", "ping", "")
            .play(1);
        assert_eq!(game.seen("damage", "target"), found, "{width} degrees, {range} m");
    }
}
