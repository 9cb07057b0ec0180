//! Whatever goes into a hit, doing what its steps say gives the hp lost.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use quarrel_host::{Match, Options};

use super::{explaining, load, play_out};

const SCRIPT: &str = "local lab = {}
function lab.formula(ctx) return ctx:random(1, 30) / 4 end
function lab.scale(ctx) return ctx.amount * 1.25 - 2 end
function lab.watch(ctx) ctx.state.seen = ctx.amount end
function lab.thorns(ctx) ctx:damage(ctx.source, ctx.amount / 2) end
function lab.broken(ctx) error('no') end
return lab";

/// A modifier's keys, which are never those that change nothing.
fn modifier() -> impl Strategy<Value = String> {
    let keys = [
        select(&["", "", "", "set = 9", "set = 2.5"][..]),
        select(&["add = 3", "add = -4", "add = 0.75", "add = -30"][..]),
        select(&["", "mul = 1.15", "mul = 0.5", "mul = 2", "mul = 0.333333"][..]),
        select(&["", "", "round = 'down'", "round = 'up'", "round = 'nearest'"][..]),
        select(&["", "group = 'a'", "group = 'b'"][..]),
    ];
    keys.prop_map(|keys| Vec::from_iter(keys.into_iter().filter(|key| !key.is_empty())).join(", "))
}

/// An item that a unit carries. All of it is on one line, which ends with its name.
fn grant() -> impl Strategy<Value = String> {
    prop_oneof![
        modifier().prop_map(|keys| format!("adjust.a = {{ of = 'damage_dealt', {keys} }}")),
        modifier().prop_map(|keys| format!("adjust.a = {{ of = 'damage_taken', {keys} }}")),
        modifier().prop_map(|keys| format!("modifiers.power = {{ {keys} }}")),
        select(&["scale", "watch", "broken"][..])
            .prop_map(|name| format!("hooks.before_damage = 'lab.{name}'")),
    ]
}

const AMOUNTS: &[&str] = &[
    "7.5",
    "{ stat = 'power' }",
    "{ stat = 'power', mul = 1.1, add = 2, round = 'up' }",
    "{ target_stat = 'power', mul = 0.7 }",
    "{ target_stat = 'hp', mul = 0.25, round = 'down' }",
    "{ roll = [1, 20], add = 0.5 }",
    "{ from = 'distance', mul = 3 }",
    "{ lua = 'lab.formula', mul = 2 }",
];

const DELIVERIES: &[&str] = &[
    "",
    "delivery = { type = 'projectile', speed = 1 }",
    "delivery = { type = 'projectile', speed = 1 }\nread_at = 'impact'",
    "delivery = { type = 'homing', delay = 2 }\ncadence.burst.count = 3",
    "delivery = { type = 'area', radius = 1, fuse = 1, duration = 2, interval = 1 }",
    "delivery = { type = 'ray' }",
];

/// What a step's words make of the amount before it.
fn follow(before: f64, text: &str) -> f64 {
    let number = || text.rsplit(' ').next().unwrap().parse::<f64>().expect(text);
    match text {
        _ if text.contains(" adds ") => before + number(),
        _ if text.contains(" multiplies by ") => before * number(),
        _ if text.ends_with("rounds down") => before.floor(),
        _ if text.ends_with("rounds up") => before.ceil(),
        _ if text.ends_with("rounds to the nearest") => (before + 0.5).floor(),
        _ if text.ends_with("as it is") || text.ends_with("of its group") => before,
        _ if text.contains("`lab.scale`") => before * 1.25 - 2.0,
        _ if text.contains("the least that damage") => before.max(0.0),
        _ if text.contains("has left") => before.min(number()),
        _ if text.contains("takes the stat") => before,
        _ if text.contains("own rounding and bounds") => before.min(25.0),
        _ => number(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn the_steps_reproduce_the_hp_lost(
        amount in select(AMOUNTS),
        delivery in select(DELIVERIES),
        grants in prop::collection::vec(grant(), 0..9),
        hp in select(&[6, 40, 900][..]),
    ) {
        let items = grants.iter().enumerate().map(|(n, grant)| format!("[item.i{n}]\n{grant} # `i{n}`\n"));
        let carry = Vec::from_iter((0..grants.len()).map(|n| format!("i{n} = 1"))).join(", ");
        let rules = format!(
            "[rules]\n[stat.power]\nmax = 25\n{}\
             [unit.mage]\nstats = {{ hp = {hp}, power = 11 }}\ncarry = {{ {carry} }}\nabilities = ['zap']\n\
             [unit.hedgehog]\nextends = 'mage'\nhooks.damaged = 'lab.thorns'\n\
             [ability.zap]\nreach.range = 5\n{delivery}\neffects.hit = {{ type = 'damage', amount = {amount} }}",
            String::from_iter(items),
        );
        let content = load(&rules, SCRIPT, "ticks = 6\nmap = '....'\nunit = [
            { name = 'a', type = 'mage', team = 'red', at = [0, 0], stats.power = 13 },
            { name = 'b', type = 'hedgehog', team = 'blue', at = [3, 0] },
        ]\norder = [{ tick = 1, unit = 'a', use = 'zap', target = 'b', repeat = true }]");
        let mut game = explaining(&content);
        let hits = Vec::from_iter(play_out(&mut game).into_iter().filter(|it| it.name() == "damage"));
        prop_assert!(!hits.is_empty());
        for hit in &hits {
            let (mut amount, steps) = (f64::NAN, hit["why"].as_array().unwrap());
            for step in steps {
                let (text, value) = (step["text"].as_str().unwrap(), step["value"].as_f64().unwrap());
                prop_assert!((follow(amount, text) - value).abs() < 1.1e-6, "{text} in {hit}");
                prop_assert!(!text.contains("read at launch"), "{hit}");
                amount = value;
                if let Some((_, item)) = text.split_once(" item ").filter(|_| !text.contains("hook")) {
                    let line = rules.lines().nth(step["line"].as_u64().unwrap() as usize - 1).unwrap();
                    prop_assert!(line.ends_with(&item[..4]), "{text} is not on {line}");
                }
            }
            prop_assert_eq!(Some(amount), hit["amount"].as_f64());
            // Both units carry every item, so each adjustment and hook has its say in each hit.
            for (n, _) in grants.iter().enumerate().filter(|(_, it)| !it.starts_with("modifiers")) {
                prop_assert!(hit["why"].to_string().contains(&format!("`i{n}`")), "i{n} in {hit}");
            }
        }
        let mut plain = Match::new(&content, Options::default()).unwrap();
        play_out(&mut plain);
        prop_assert_eq!(game.hash(), plain.hash());
    }
}
