//! The phases of a tick, its limits, and the end of a match.

use crate::testing::{Context, Setup, damage};
use crate::{Action, Callee, Command, ScriptValue};

#[test]
fn a_phase_runs_in_its_place_and_on_its_ticks() {
    let mut setup = Setup::new().define("rules", "ticks_per_turn = 2").duel();
    for (phase, keys) in [
        ("always", "after = 'attack'"),
        ("third", "before = 'move'; every = 3"),
        ("turn", "before = 'prepare'; between_turns = true"),
    ] {
        let keys = format!("{keys}; lua = 'test.{phase}'");
        setup =
            setup.define(&format!("phase.{phase}"), &keys).script(phase, move |ctx| ctx.log(phase));
    }
    let ran = "1 turn, 1 always, 2 always, 3 turn, 3 third, 3 always";
    assert_eq!(setup.play(3).seen("log", "tick message"), ran);
}

#[test]
fn an_order_and_a_tick_have_only_so_many_effects_and_say_so_once() {
    for (per_order, per_tick, hits, faults) in
        [(3, 6, 6, 0), (2, 99, 4, 2), (1, 99, 2, 2), (99, 5, 5, 1), (99, 2, 2, 1)]
    {
        let keys =
            ["a", "b", "c"].map(|it| format!("effects.{it} = {{ type = 'damage', amount = 1 }}"));
        let setup = Setup::new().ability("flail", &keys.join(";")).duel().limits(|limits| {
            (limits.effects_per_order, limits.effects_per_tick) = (per_order, per_tick);
        });
        let game = setup.order(1, "ada", "flail", "").order(1, "bo", "flail", "").play(1);
        let count = |kind| game.seen(kind, "event").matches(kind).count();
        assert_eq!((count("damage"), count("fault")), (hits, faults));
    }
}

#[test]
fn a_hook_that_sets_itself_off_stops_at_the_nesting_limit() {
    for nesting in [8_u32, 9] {
        let game = (Setup::new().limits(|limits| limits.nesting = nesting))
            .define("unit.pawn", "hooks.damaged = 'test.again'")
            .script("again", |ctx| ctx.act("bo", damage(1)))
            .duel()
            .each_tick(|ctx| ctx.act("bo", damage(1)))
            .play(1);
        assert_eq!(game.stat("bo", "hp"), f64::from(100 - nesting));
        assert_eq!(game.seen("fault", "tick"), "1");
    }
}

#[test]
fn timers_that_double_are_dropped_once_they_pass_the_limit_of_one_order() {
    for (copies, survives) in [(1, true), (2, false)] {
        let split = move |ctx: &mut Context<'_>| {
            for _ in 0..copies {
                let function = Callee::Named("test.split".into());
                ctx.ask(Command::After {
                    wait: crate::turns::Time::Ticks(1.into()),
                    function,
                    payload: ScriptValue::Nil,
                });
            }
        };
        let game = (Setup::new().limits(|limits| limits.effects_per_order = 8))
            .define("system.seed", "hooks.match_start = 'test.split'")
            .script("split", split)
            .duel()
            .play(12);
        assert_eq!(game.seen("fault", "event"), if survives { "" } else { "fault" });
        assert_eq!(!game.world.timers.is_empty(), survives);
    }
}

#[test]
fn calls_are_skipped_for_the_rest_of_a_tick_that_has_run_out_of_steps() {
    for (steps, result) in
        [(4, "1 log, 1 log, 2 log, 2 log"), (10, "1 fault, 1 log, 2 fault, 2 log")]
    {
        let work = move |ctx: &mut Context<'_>| {
            ctx.transaction.steps = steps;
            ctx.log("ran");
        };
        let game = (Setup::new().limits(|limits| limits.script_steps_per_tick = 9))
            .define("phase.move", "lua = 'test.last'")
            .each_tick(work)
            .duel()
            .play(2);
        assert_eq!(game.seen("log fault", "tick event"), result);
    }
}

/// A match of 3 ticks in which these units leave on tick 2.
fn losing(ends: &str, gone: &'static [&str]) -> Setup {
    let setup = Setup::new().define("rules", &format!("ticks = 3; ends = '{ends}'"));
    setup.each_tick(move |ctx| {
        if ctx.world.tick() == 2 {
            gone.iter().for_each(|unit| ctx.act(unit, Action::Remove));
        }
    })
}

#[test]
fn a_match_ends_once_with_its_last_team_or_its_time() {
    let cases: [(_, _, &[_], _); 6] = [
        ("last_team", "team = 'red'", &[], "3 time null"),
        ("last_team", "team = 'red'", &["bo"], "2 last_team blue"),
        ("last_team", "team = 'red'", &["ada", "bo"], "2 last_team null"),
        ("last_team", "team = 'blue'", &["bo"], "3 time null"),
        ("last_team", "", &["ada"], "3 time null"),
        ("script", "team = 'red'", &["bo"], "3 time null"),
    ];
    for (ends, bo, gone, ended) in cases {
        let game = losing(ends, gone).blue("ada", [0, 0]).unit("bo", [1, 0], bo).play(5);
        assert_eq!(game.seen("ended", "tick reason winner"), ended, "{ends}, {bo}, {gone:?}");
    }
}

#[test]
fn a_script_that_ends_the_match_outranks_the_last_team() {
    let setup = losing("last_team", &["bo"]).define("system.judge", "on.removed = 'test.end'");
    let setup =
        setup.script("end", |ctx| ctx.ask(Command::End { winner: ctx.world.teams.named("red") }));
    assert_eq!(setup.duel().play(5).seen("ended", "tick reason winner"), "2 script red");
}

#[test]
fn a_result_hook_may_name_another_winner_or_none() {
    for (winner, result) in [
        (ScriptValue::from("red"), "ended red 7"),
        (false.into(), "ended null 7"),
        ("nobody".into(), "fault, ended blue 7"),
    ] {
        let result_table = ScriptValue::record([("winner", winner), ("score", 7_u32.into())]);
        let game = (losing("last_team", &["bo"])
            .define("system.judge", "hooks.result = 'test.judge'"))
        .script("judge", move |ctx| ctx.answer(result_table.clone()))
        .duel()
        .play(2);
        assert_eq!(game.seen("fault ended", "event winner score"), result);
    }
}

#[test]
fn only_a_match_that_ran_out_of_time_goes_on_with_more() {
    for (gone, ended) in [(&[][..], "3, 5"), (&["bo"], "2")] {
        let mut game = losing("last_team", gone).duel().play(3);
        game.world.set_length(5);
        game.play(4);
        assert_eq!(game.seen("ended", "tick"), ended);
    }
}
