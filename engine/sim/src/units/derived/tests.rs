//! What modifiers add up to, and that following one status at a time comes to the same.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use quarrel_rules::{Adjusted, Id, UnitHook};

use crate::testing::{Setup, fixed, seeded};
use crate::{Action, UnitId, World};

#[test]
fn a_stat_is_its_base_or_highest_set_plus_every_add_times_every_mul() {
    let cases: [(&str, &[&str], f64); 9] = [
        ("", &["mul = 1.15"], 23.0),
        ("", &["mul = 2", "add = 5", "mul = 3"], 150.0),
        ("", &["set = 4", "set = 7", "add = 1"], 8.0),
        ("", &["add = 5, group = 'g'", "add = -6, group = 'g'"], 14.0),
        ("", &["add = 5, group = 'g'", "add = -6, group = 'h'"], 19.0),
        ("", &["add = 0.5, round = 'nearest'"], 21.0),
        ("", &["add = { stat = 'power' }", "mul = 2"], 80.0),
        ("max = 30; round = 'down'", &["add = 9.9"], 29.0),
        ("max = 30", &["add = 10.1"], 30.0),
    ];
    for (bounds, modifiers, power) in cases {
        let mut setup =
            Setup::new().define("stat.power", &format!("default = 20; {bounds}")).duel();
        let names = Vec::from_iter((0..modifiers.len()).map(|index| format!("s{index}")));
        for (name, modifier) in names.iter().zip(modifiers) {
            let keys = format!("modifiers.power = {{ {modifier} }}");
            setup = setup.define(&format!("status.{name}"), &keys);
        }
        let mut game = setup.play(0);
        names.iter().for_each(|name| game.give("ada", name));
        names.iter().rev().for_each(|name| game.give("bo", name));
        assert_eq!(["ada", "bo"].map(|unit| game.stat(unit, "power")), [power; 2], "{modifiers:?}");
    }
}

#[test]
fn every_stack_counts_however_many_there_are() {
    let mut game = (Setup::new().define("stat.power", "default = 1").duel())
        .define("status.double", "stacking = 'stack'; modifiers.power.mul = 2")
        .play(0);
    for stacks in 1..=20 {
        game.give("ada", "double");
        assert_eq!(game.stat("ada", "power"), f64::from(1 << stacks));
    }
}

const STATUSES: usize = 4;

/// The keys of a status.
fn any_status() -> impl Strategy<Value = String> {
    let stacking = ["'refresh'", "'extend'", "'ignore'", "'stack'", "'stack'; max_stacks = 2"];
    let modifiers = [
        "add = 3",
        "add = -1.5",
        "set = 7",
        "mul = 1.1",
        "mul = 0.7, round = 'up'",
        "add = 2, group = 'g'",
        "mul = 0.5, group = 'g'",
        "add = { stat = 'pace' }",
    ];
    let modified = subsequence(vec!["hp", "mana", "power", "pace"], 0..=4);
    let others = vec![
        "next_tick = true",
        "duration = 3",
        "tags = ['a', 'b']",
        "immune = ['c']",
        "blocks = ['a', 'c']",
        "untouchable = true",
        "abilities = ['zap', 'charge']",
        "supplies = ['ring']",
        "adjust.a = { of = 'range', add = { stat = 'power' } }",
        "adjust.b = { of = 'per_turn', mul = 2, group = 'g' }",
        "hooks.touched = 'test.a'",
        "hooks.damaged = { a = 'test.a', b = { lua = 'test.b', priority = 1 } }",
    ];
    let modifiers = prop::collection::vec(select(modifiers.to_vec()), 4);
    let rare = select([&[""; 14][..], &["converts = true", "styles.own = 'wild'"]].concat());
    (select(stacking.to_vec()), modified, modifiers, subsequence(others, 0..=6), rare).prop_map(
        |(stacking, stats, modifiers, others, rare)| {
            let modifiers = stats.iter().zip(modifiers);
            let modifiers = modifiers.map(|(stat, it)| format!("modifiers.{stat} = {{ {it} }};"));
            format!(
                "stacking = {stacking}; {} {}; {rare}",
                String::from_iter(modifiers),
                others.join(";")
            )
        },
    )
}

/// All that anything can learn from a unit's derived stats.
fn answers(world: &World, id: UnitId) -> String {
    let (rules, unit) = (&*world.rules, &world[id]);
    let it = &*unit.derived;
    let stats = (0..rules.definitions.stats.len()).map(Id::new);
    let stats = Vec::from_iter(stats.map(|stat| (unit.max(stat), unit.stat(stat))));
    let tags = [it.tags(), it.immune(), it.blocks()].map(|tags| Vec::from_iter(tags.iter()));
    let adjusted = [Adjusted::Range, Adjusted::PerTurn]
        .map(|what| (it.adjusts(what), it.adjust(rules, what, it.tags(), fixed(10))));
    let hooks = [UnitHook::Touched, UnitHook::Damaged]
        .map(|moment| (it.listens(moment), Vec::from_iter(it.listeners(moment))));
    let abilities = (it.abilities(), it.automatic(), it.charging(), it.first_abilities);
    let others = (it.is_untouchable(), it.sight(), it.regeneration(), it.styles(), &it.supplies);
    let grantors = Vec::from_iter(it.grantors());
    format!("{stats:?}\n{tags:?}\n{adjusted:?}\n{hooks:?}\n{abilities:?}\n{others:?}\n{grantors:?}")
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn following_each_status_equals_working_it_all_out(
        statuses in prop::collection::vec(any_status(), STATUSES),
        changes in prop::collection::vec((0..12, 0..STATUSES), 50),
    ) {
        let mut setup = (Setup::new().define("rules", "sight = { stat = 'power' }"))
            .define("stat.mana", "pool = true; default = 10; regen = { stat = 'pace' }")
            .define("stat.power", "default = 4; min = 0")
            .define("stat.pace", "default = 2")
            .define("stat.idle", "")
            .define("style.wild", "modifiers.power.add = 1")
            .define("item.ring", "tags = ['a']; modifiers.power.mul = 2")
            .define("unit.pawn", "tags = ['b']; modifiers.pace.add = 1")
            .attack("jab", "reach.range = 1")
            .define("ability.zap", "reach.range = 1; auto = {}")
            .define("ability.charge", "cadence.per_turn = { stat = 'pace' }")
            .script("a", |_| {})
            .script("b", |_| {})
            .duel();
        for (index, keys) in statuses.iter().enumerate() {
            let area = format!("type = 'area', radius = 1, duration = 2, hits = 'any', status = 's{index}'");
            setup = (setup.define(&format!("status.s{index}"), keys))
                .ability(&format!("aura{index}"), &format!("delivery = {{ {area} }}"));
        }
        let mut game = setup.play(1);
        for (change, index) in changes {
            let status = game.def(&format!("s{index}"));
            match change {
                0..5 => game.act("ada", Action::Status { status, duration: None }),
                5 => game.act("ada", Action::Cleanse { status: Some(status), tags: Default::default() }),
                6 | 7 => game.act("ada", game.use_at(&format!("aura{index}"), "ada")),
                8 => {
                    let stat = game.def(["power", "pace", "idle", "mana"][index]);
                    game.act("ada", Action::SetStat { stat, set: None, add: fixed(1) });
                }
                9 => game.act("ada", Action::Items { item: game.def("ring"), change: index as i64 - 2 }),
                _ => game.play(1),
            }
            let ada = game.id("ada");
            prop_assert_eq!(answers(&game.world, ada), answers(&game.restored(), ada));
            let mut afresh = game.world.clone();
            crate::units::refresh::silently(&mut afresh, ada);
            let [kept, fresh] = [&game.world, &afresh].map(|world| answers(world, ada));
            prop_assert_eq!(kept, fresh, "a pool is beyond its maximum");
        }
    }
}
