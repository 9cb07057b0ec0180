//! Calls as transactions, the order of hooks, and what scripts remember.

use std::sync::Arc;

use quarrel_rules::Audience;

use crate::testing::{Context, Setup, damage};
use crate::{Callee, Command, ScriptTable, ScriptValue, StateKey};

fn remember(ctx: &mut Context<'_>, key: StateKey, text: &str) {
    let table = ScriptTable::new(vec![text.into()], Vec::new());
    ctx.transaction.states.push((key, Arc::new(table)));
}

#[test]
fn a_call_that_fails_leaves_no_command_state_or_draw_behind() {
    for fails in [false, true] {
        let setup = Setup::new().duel().each_tick(move |ctx| {
            ctx.act("bo", damage(1));
            ctx.log("hello");
            remember(ctx, StateKey::Serial(1), "kept");
            ctx.transaction.rng.get_or_insert(ctx.call.generator(ctx.world)).below(6);
            if fails {
                ctx.fail();
            }
        });
        let (before, after) = (Setup::new().duel().play(1).world, setup.play(1));
        assert_eq!(
            after.seen("damage log fault", "event"),
            if fails { "fault" } else { "damage, log" }
        );
        assert_eq!(after.world.memory.tables().is_empty(), fails);
        let [rolled, fresh] = [after.world, before]
            .map(|mut it| crate::tick::chance::roll_between(&mut it, (None, None)));
        assert_eq!(rolled == fresh, fails);
    }
}

#[test]
fn a_command_tells_its_next_function_how_it_turned_out() {
    let game = (Setup::new().duel())
        .each_tick(|ctx| {
            for amount in [60, 60, 60] {
                let then = Some(Callee::Named("test.next".into()));
                ctx.ask(Command::Act { unit: ctx.id("bo"), action: damage(amount), then });
            }
        })
        .script("next", |ctx| {
            if let [("outcome", ScriptValue::Text(outcome))] = ctx.call.fields {
                ctx.log(format!("{outcome} {}", ctx.call.amount.unwrap()));
            }
        })
        .play(1);
    assert_eq!(game.seen("log", "message"), "done 60, killed 40, failed 0");
}

#[test]
fn a_formula_must_return_a_number() {
    for (answer, result) in [(ScriptValue::from(3_u32), "damage 3"), ("three".into(), "fault")] {
        let game = Setup::new()
            .ability("jab", "effects.it = { type = 'damage', amount = { lua = 'test.amount' } }")
            .script("amount", move |ctx| ctx.answer(answer.clone()))
            .duel()
            .order(1, "ada", "jab", "")
            .play(1);
        assert_eq!(game.seen("damage fault", "event amount"), result);
    }
}

#[test]
fn hooks_run_by_priority_and_each_sees_the_amount_that_the_last_left() {
    for (priority, lost) in [(1, "21"), (0, "22"), (-1, "22")] {
        let double =
            format!("hooks.before_damage.it = {{ lua = 'test.double', priority = {priority} }}");
        let mut game = (Setup::new().define("unit.pawn", "hooks.before_damage = 'test.add'"))
            .define("status.frail", &double)
            .script("add", |ctx| ctx.answer(ctx.call.amount.unwrap() + 1.into()))
            .script("double", |ctx| ctx.answer(ctx.call.amount.unwrap() * 2.into()))
            .duel()
            .play(0);
        game.give("bo", "frail");
        game.act("bo", damage(10));
        assert_eq!(game.seen("damage", "amount"), lost, "priority {priority}");
    }
}

#[test]
fn a_system_hears_an_event_once_its_order_is_over() {
    let game = (Setup::new().define("system.tally", "on.damage = 'test.hear'"))
        .attack("jab", "reach = {}; effects.again = { type = 'damage', amount = 5 }")
        .script("hear", |ctx| {
            ctx.log(ctx.call.fields[0].1.to_json(ctx.world)["amount"].clone());
            ctx.act("ada", crate::Action::Remove);
        })
        .duel()
        .order(1, "ada", "jab", "target = 'bo'")
        .play(1);
    assert_eq!(game.seen("damage log", "event message"), "damage, damage, log 10, log 5");
}

#[test]
fn memory_refuses_what_would_pass_its_limit_until_some_is_freed() {
    // Each published value takes the length of its name and its text.
    let setup = Setup::new().limits(|limits| limits.script_memory = 10).duel();
    let setup = setup.each_tick(|ctx| {
        let (name, text) = [
            ("a", Some("0123456789")),
            ("a", Some("012345678")),
            ("b", Some("")),
            ("c", Some("")),
            ("b", None),
            ("c", Some("")),
        ][ctx.world.tick() as usize - 1];
        let (name, value) = (name.into(), text.into());
        ctx.ask(Command::Publish { name, value, audience: Audience::All, about: None });
    });
    let game = setup.play(6);
    assert_eq!(game.seen("fault", "tick"), "1, 4");
    assert_eq!(Vec::from_iter(game.world.memory.published().keys().map(|it| &**it)), ["a", "c"]);
}

#[test]
fn the_state_of_a_status_is_kept_for_as_long_as_the_status() {
    let mut game = (Setup::new().define("status.mark", "duration = 20; hooks.added = 'test.note'"))
        .script("note", |ctx| remember(ctx, ctx.call.state.unwrap(), "kept"))
        .duel()
        .play(0);
    game.give("bo", "mark");
    game.play(18);
    assert_eq!(game.world.memory.tables().len(), 1);
    game.play(18);
    assert_eq!(game.world.memory.tables().len(), 0);
}

#[test]
fn what_a_scan_stores_counts_as_memory() {
    let scan =
        "effects.it = { type = 'scan', bearing = 90, range = 50, width = 10, into = 'echo' }";
    for (limit, faults) in [(100, "2, 3"), (10_000, "")] {
        let game = (Setup::new().define("rules", "space = 'plane'"))
            .limits(|limits| limits.script_memory = limit)
            .ability("ping", scan)
            .each_tick(|ctx| {
                let name = ctx.world.tick().to_string().into();
                let (value, audience) = (true.into(), Audience::All);
                ctx.ask(Command::Publish { name, value, audience, about: None });
            })
            .blue("ada", [2, 2])
            .order(1, "ada", "ping", "")
            .play(3);
        assert_eq!(game.seen("fault", "tick"), faults);
    }
}
