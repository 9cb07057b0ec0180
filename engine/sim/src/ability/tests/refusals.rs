//! Each refusal, with its evidence, beside an order that is only just allowed.

use std::sync::Arc;

use quarrel_rules::{Arg, HP};
use quarrel_space::{Dir, Point};

use crate::ability::*;
use crate::testing::{Game, Setup, fixed};
use crate::{Action, ScriptValue, Target};

const OK: Result<(), Refusal> = Ok(());

fn check(game: &Game, ability: &str, target: Target) -> Result<(), Refusal> {
    check_order_of(game, ability, target, None)
}

fn check_with(game: &Game, ability: &str, name: &str, value: Arg) -> Result<(), Refusal> {
    let args = Some(Arc::new(vec![(name.into(), value)]));
    check_order_of(game, ability, Target::None, args)
}

fn check_order_of(
    game: &Game,
    ability: &str,
    target: Target,
    args: crate::Args,
) -> Result<(), Refusal> {
    let (world, ada, ordered) = (&game.world, game.id("ada"), game.def(ability));
    let mut context = UseContext::new(world, ada, route(world, ada, ordered), args);
    check_order(world, (ada, ordered), &mut context, target, CheckOptions::USUAL)
}

fn cell(x: i32, y: i32) -> Target {
    Target::Point(Point::new(x, y))
}

#[test]
fn the_user_must_have_the_ability_and_be_fit_to_use_it() {
    let mut game = (Setup::new().define("ability.alien", "").ability("off", "disabled = true"))
        .define("unit.pawn", "tags = ['small']; blocks = ['spell']")
        .ability("spell", "tags = ['spell']")
        .ability("plain", "tags = ['small']; requires = { tags = ['small'], stats.hp = 100 }")
        .ability("lacks", "requires.tags = ['spell']")
        .ability("has", "requires.without = ['small']")
        .ability("short", "requires.stats.hp = 101")
        .duel()
        .play(0);
    let tag = |name| game.world.rules.names.tag(name).unwrap();
    let short = Unmet::Stat { stat: HP, least: fixed(101), has: fixed(100) };
    for (ability, expected) in [
        ("plain", OK),
        ("alien", Err(Refusal::UnknownAbility)),
        ("off", Err(Refusal::Disabled(Disabled::Ability))),
        ("spell", Err(Refusal::InvalidState)),
        ("lacks", Err(Refusal::Requirement(Unmet::LacksTag(tag("spell"))))),
        ("has", Err(Refusal::Requirement(Unmet::HasTag(tag("small"))))),
        ("short", Err(Refusal::Requirement(short))),
    ] {
        assert_eq!(check(&game, ability, Target::None), expected, "{ability}");
    }
    game.act("ada", Action::Remove);
    assert_eq!(check(&game, "plain", Target::None), Err(Refusal::Dead { unit: game.id("ada") }));
}

#[test]
fn the_user_must_be_ready_free_and_slow_enough() {
    let mut game = (Setup::new().ability("slow", "cadence.cooldown = 2"))
        .ability("flat", "cadence.per_turn = 0")
        .ability("step", "group = 'legs'; effects.go = { type = 'step', distance = 1 }")
        .ability("kick", "group = 'legs'")
        .ability("aim", "windup = 2")
        .ability("draw", "windup = 1")
        .ability("rest", "channel.below_speed = 10")
        .ability("jog", "channel.below_speed = 10.1")
        .duel()
        .order(1, "ada", "slow", "")
        .order(1, "ada", "step", "dir = 'S'")
        .order(1, "ada", "aim", "")
        .play(1);
    for (ability, expected) in [
        ("slow", Err(Refusal::NotReady(Wait::Ticks(2)))),
        ("flat", Err(Refusal::NotReady(Wait::NotCharging))),
        ("kick", Err(Refusal::Busy(Busy::Group))),
        ("draw", Err(Refusal::Busy(Busy::WindingUp(game.def("aim"))))),
        ("rest", Err(Refusal::Moving { speed: fixed(10) })),
        ("jog", OK),
    ] {
        assert_eq!(check(&game, ability, Target::None), expected, "{ability}");
    }
    game.play(2);
    for ability in ["slow", "kick", "draw", "rest"] {
        assert_eq!(check(&game, ability, Target::None), OK, "{ability}");
    }
}

#[test]
fn arguments_must_be_known_present_and_within_bounds() {
    let params = "params.word = { type = 'text', choices = ['yes'], optional = true }; \
                  params.size = { type = 'number', min = 1, max = 3 }";
    let game = Setup::new().ability("set", params).duel().play(0);
    let (number, text) = (|it: f64| Arg::Number(fixed(it)), |it: &str| Arg::Text(it.into()));
    for (name, value, problem) in [
        ("size", number(1.0), None),
        ("size", number(3.0), None),
        ("size", number(0.9), Some(ArgumentProblem::Invalid(1))),
        ("size", number(3.1), Some(ArgumentProblem::Invalid(1))),
        ("size", text("2"), Some(ArgumentProblem::Invalid(1))),
        ("word", text("no"), Some(ArgumentProblem::Invalid(0))),
        ("word", text("yes"), Some(ArgumentProblem::Missing(1))),
        ("other", number(2.0), Some(ArgumentProblem::Unknown(0))),
    ] {
        let found = check_with(&game, "set", name, value.clone()).err();
        assert_eq!(found, problem.map(Refusal::BadArgument), "{name} = {value:?}");
    }
}

#[test]
fn the_target_must_be_of_the_right_sort() {
    let mut game = (Setup::new().define("unit.shade", "untouchable = true"))
        .define("unit.ghost", "tags = ['thin']")
        .ability("jab", "reach.target = { relation = 'enemy', without = ['thin'] }")
        .ability("lob", "reach.own_position = false")
        .duel()
        .blue("cy", [1, 1])
        .red("gone", [2, 2])
        .unit("thin", [3, 3], "team = 'red'; type = 'ghost'")
        .unit("shade", [4, 4], "team = 'red'; type = 'shade'")
        .play(0);
    game.act("gone", Action::Remove);
    let [bo, cy, gone, thin, shade] = ["bo", "cy", "gone", "thin", "shade"].map(|it| game.id(it));
    let bad = |problem| Err(Refusal::BadTarget(problem));
    for (ability, target, expected) in [
        ("jab", Target::Unit(bo), OK),
        ("jab", cell(3, 0), OK),
        ("jab", Target::None, bad(TargetProblem::Missing)),
        ("jab", cell(2, 0), bad(TargetProblem::Nobody(Point::new(2, 0)))),
        ("jab", Target::Unit(cy), bad(TargetProblem::WrongRelation(cy))),
        ("jab", Target::Unit(thin), bad(TargetProblem::WrongTags(thin))),
        ("jab", Target::Unit(shade), bad(TargetProblem::Untouchable(shade))),
        ("jab", Target::Unit(gone), Err(Refusal::Dead { unit: gone })),
        ("lob", cell(1, 0), OK),
        ("lob", cell(0, 0), bad(TargetProblem::OwnPosition)),
    ] {
        assert_eq!(check(&game, ability, target), expected, "{ability} at {target:?}");
    }
}

#[test]
fn the_place_must_be_in_range_in_sight_and_open() {
    let game = (Setup::new().define("rules", "sight = 3").map("...... #..... ......"))
        .ability("lob", "reach = { range = 4, min_range = 2 }")
        .ability("open", "reach.open = true")
        .ability("shot", "reach.clear_shot = true")
        .ability("look", "reach.sight = true")
        .ability("seen", "reach.seen = true")
        .ability("step", "effects.go = { type = 'step', distance = 2 }")
        .ability("jump", "reach = {}; effects.go = { type = 'teleport' }")
        .duel()
        .play(0);
    let far = |problem| Err(Refusal::OutOfRange(problem));
    let no_room = |ability, x, y, unit| {
        let ability: &quarrel_rules::Ability = &game.world.rules[game.def(ability)];
        let (effect, at) = (ability.effects[0].id, Point::new(x, y));
        Err(Refusal::Blocked(Obstacle::NoRoom { effect, at, unit }))
    };
    for (ability, target, expected) in [
        ("lob", cell(1, 0), far(RangeProblem::TooNear { distance: fixed(1), least: fixed(2) })),
        ("lob", cell(2, 0), OK),
        ("lob", cell(4, 0), OK),
        ("lob", cell(5, 0), far(RangeProblem::TooFar { distance: fixed(5), range: fixed(4) })),
        ("open", cell(0, 1), Err(Refusal::Blocked(Obstacle::Place))),
        ("open", cell(0, 2), OK),
        ("shot", cell(0, 2), Err(Refusal::Blocked(Obstacle::Line))),
        ("shot", cell(5, 0), OK),
        ("look", cell(0, 2), Err(Refusal::NotVisible(Unseen::ByUser))),
        ("look", cell(5, 0), OK),
        ("seen", cell(3, 0), OK),
        ("seen", cell(4, 0), Err(Refusal::NotVisible(Unseen::ByTeam))),
        ("step", cell(2, 0), OK),
        ("step", cell(3, 0), far(RangeProblem::BeyondStep { distance: fixed(3) })),
        ("step", cell(2, 1), Err(Refusal::BadTarget(TargetProblem::NotStraight))),
        ("step", Target::Dir(Dir::S), no_room("step", 0, 1, None)),
        ("jump", cell(3, 0), no_room("jump", 3, 0, Some(game.id("bo")))),
        ("jump", cell(0, 2), OK),
    ] {
        assert_eq!(check(&game, ability, target), expected, "{ability} at {target:?}");
    }
}

#[test]
fn a_refusal_to_pay_names_what_is_lacking() {
    let game = (Setup::new().define("stat.mana", "pool = true; default = 5"))
        .define("item.dart", "slot = 'hand'")
        .define("unit.pawn", "slots = ['hand', 'belt']; carry.dart = 3")
        .ability("all", "cost = { pools.mana = 5, items.dart = 1, slots.hand = 2 }")
        .ability("pool", "cost.pools.mana = 5.1")
        .ability("upkeep", "channel.upkeep.mana = 5.1")
        .ability("item", "cost.items.dart = 4")
        .ability("both", "cost = { items.dart = 2, slots.hand = 2 }")
        .ability("slot", "cost.slots = { hand = 1, belt = 1 }")
        .unit("ada", [0, 0], "equip = ['dart']")
        .play(0);
    let (stat, item) = (game.def("mana"), game.def("dart"));
    for (ability, lack) in [
        ("all", None),
        ("pool", Some(Lack::Pool { stat, has: fixed(5) })),
        ("upkeep", Some(Lack::Upkeep { stat, has: fixed(5) })),
        ("item", Some(Lack::Item { entry: CostEntry::Item(0), item, has: 3 })),
        ("both", Some(Lack::Item { entry: CostEntry::Slot(0), item, has: 3 })),
        ("slot", Some(Lack::EmptySlot(CostEntry::Slot(1)))),
    ] {
        let found = check(&game, ability, Target::None).err();
        assert_eq!(found, lack.map(Refusal::CannotPay), "{ability}");
    }
}

#[test]
fn gear_must_be_carried_fit_and_offered() {
    let game = (Setup::new().define("style.wild", ""))
        .define("unit.pawn", "slots = ['hand']; styles.chop = 'wild'")
        .define("unit.pawn", "carry = { axe = 1, hat = 1, maul = 1, relic = 1 }")
        .define("unit.hatter", "slots = ['head']")
        .define("item.axe", "slot = 'hand'")
        .define("item.bow", "slot = 'hand'")
        .define("item.hat", "slot = 'head'")
        .define("item.maul", "slot = 'hand'; requires.stats.hp = 101")
        .define("item.relic", "slot = 'hand'; disabled = true")
        .duel()
        .play(0);
    for (ability, word, expected) in [
        ("equip", "axe", OK),
        ("equip", "bow", Err(Refusal::NotCarried)),
        ("equip", "hat", Err(Refusal::NoSlot)),
        ("equip", "maul", Err(Refusal::RequirementOfNamed)),
        ("equip", "relic", Err(Refusal::Disabled(Disabled::WhatItNames))),
        ("equip", "moon", Err(Refusal::BadArgument(ArgumentProblem::NamesNothing))),
        ("unequip", "axe", Err(Refusal::NotCarried)),
        ("style", "chop", OK),
        ("style", "wild", Err(Refusal::NotOffered)),
    ] {
        let name = if ability == "style" { "style" } else { "item" };
        assert_eq!(check_with(&game, ability, name, Arg::Text(word.into())), expected, "{word}");
    }
}

#[test]
fn a_claimed_target_is_taken_until_its_channel_ends() {
    let setup =
        Setup::new().ability("mine", "reach = {}; channel = { claims = true, duration = 2 }");
    let mut game = setup.duel().red("cy", [1, 1]).order(1, "cy", "mine", "target = 'bo'").play(1);
    let (bo, by) = (Target::Unit(game.id("bo")), game.id("cy"));
    assert_eq!(check(&game, "mine", bo), Err(Refusal::Taken { by }));
    game.play(1);
    assert_eq!(check(&game, "mine", bo), OK);
}

#[test]
fn an_ability_that_chooses_for_itself_needs_somebody_in_reach() {
    for (range, result) in [(2, "refused bad_target"), (3, "used bo")] {
        let keys = format!("reach.range = {range}; auto.when_ordered = true");
        let game = Setup::new().ability("zap", &keys).duel().order(1, "ada", "zap", "").play(1);
        assert_eq!(game.seen("used refused", "event reason target"), result);
    }
}

#[test]
fn a_check_hook_may_refuse_and_what_it_queues_is_dropped() {
    for (answer, reason) in [
        (Some(ScriptValue::Nil), ""),
        (Some(false.into()), "requirement"),
        (Some("shy".into()), "shy"),
        (None, "fault"),
    ] {
        let setup = Setup::new().ability("wave", "hooks.check = 'test.check'");
        let setup = setup.script("check", move |ctx| {
            ctx.act("bo", Action::Remove);
            match &answer {
                Some(answer) => ctx.answer(answer.clone()),
                None => ctx.fail(),
            }
        });
        let game = setup.duel().order(1, "ada", "wave", "").play(1);
        assert_eq!(game.seen("refused removed", "reason unit").replace("ada", "").trim(), reason);
    }
}
