//! Orders by index play as orders by name do, with or without the engine's shortcuts.

use quarrel_host::{
    Aim, Batch, Content, Error, Event, Library, Loader, Match, Options, Order, UnitTable,
};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;

/// Bare moves and strikes at cells, which have shortcuts, beside all that must stop those: pushes,
/// spawns, conversions, roots, slow ground and a hook on moving.
const RULES: &str = r#"
[stat.secret]
default = 7
audience = "team"

[unit.pawn]
stats.hp = 6
abilities = ["hop", "walk", "jab", "shove", "root", "charm", "hatch", "bolt", "zap"]
[unit.ghost]
extends = "pawn"
solid = false
[unit.spy]
extends = "pawn"
hooks.moved = "spy.moved"

[ability.hop]
phase = "move"
reach = { range = 2, metric = "euclidean" }
effects.go = { type = "teleport" }
[ability.walk]
tags = ["walk"]
phase = "move"
effects.go = { type = "step" }
[ability.jab]
reach = { range = 1, min_range = 1, target = "enemy" }
effects.hurt = { type = "damage", amount = 2 }
[ability.shove]
reach = { range = 1, min_range = 1, target = "enemy" }
effects.push = { type = "push", distance = 1 }
[ability.root]
reach = { range = 1, target = "enemy" }
effects.root = { type = "status", status = "rooted" }
[ability.charm]
cadence.cooldown = 4
reach = { range = 1, target = "enemy" }
effects.charm = { type = "status", status = "charmed", chance = 0.5 }
[ability.hatch]
cadence.cooldown = 9
reach = { range = 1, min_range = 1 }
effects.hatch = { type = "spawn", unit = "pawn" }
[ability.bolt]
delivery = { type = "projectile", speed = 1, range = 4 }
effects.hurt = { type = "damage", amount = 1 }
[ability.thrash]
extends = "jab"
[ability.nobodys]
extends = "jab"
[ability.zap]
auto = {}
cadence.cooldown = 5
reach = { range = 12, target = "enemy" }
effects.hurt = { type = "damage", amount = 0.5 }

[status.rooted]
duration = 2
blocks = ["walk"]
abilities = ["thrash"]
[status.charmed]
duration = 3
converts = true
"#;

const SPY: &str = "return { moved = function(ctx) ctx:log(ctx.tick) end }";

fn content(game: &str, scenario: &str) -> Content {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'pawns'\nversion = '1.0.0'"),
        ("rules.toml", &format!("[rules]\n{game}\n{RULES}")),
        ("scripts/spy.lua", SPY),
        ("scenarios/only.toml", scenario),
    ]);
    Loader::new(library).load("pawns/only").unwrap_or_else(|error| panic!("{error}"))
}

fn start(content: &Content) -> Match {
    Match::new(content, Options::default()).unwrap()
}

fn pick<T: Copy>(rng: &mut Pcg32, choices: &[T]) -> T {
    choices[rng.next_u32() as usize % choices.len()]
}

fn generated(rng: &mut Pcg32) -> Content {
    let orders = ["coin_toss", "coin_toss", "listed", "together"];
    let game = format!(
        "space = '{}'\n{}\n[phase.move]\norder = '{}'\ncheck_first = {}\n[phase.attack]\norder = '{}'",
        pick(rng, &["square", "square", "hex", "plane"]),
        pick(rng, &["", "sight = 3"]),
        pick(rng, &orders[..3]),
        pick(rng, &[false, false, true]),
        pick(rng, &orders),
    );
    let scenario = format!(
        "seed = {}\nmap = {{ size = [30, 24] }}\nblock = [
          {{ type = 'pawn', teams = ['red', 'blue'], at = [2, 2], size = [10, 8], spacing = {} }},
          {{ type = '{}', teams = ['blue', 'green'], at = [24, 4], size = [2, 4], spacing = 2 }}]",
        rng.next_u32(),
        if game.contains("plane") { 2 } else { pick(rng, &[1, 2]) },
        pick(rng, &["ghost", "spy", "pawn"]),
    );
    content(&game, &scenario)
}

/// The same order by name.
fn by_name(game: &Match, unit: u32, ability: &str, aim: Aim) -> Order {
    let order = Order::new(game.unit_name(unit).unwrap(), ability);
    match aim {
        Aim::Unit(index) => order.at_unit(game.unit_name(index).unwrap()),
        Aim::At(at) => order.at(at),
        Aim::Toward(dir) => order.toward(dir),
        _ => order,
    }
}

#[test]
fn the_same_orders_give_one_match_singly_and_in_batches_with_shortcuts_and_without() {
    let abilities = [
        "hop", "hop", "walk", "walk", "jab", "jab", "jab", "shove", "root", "charm", "hatch",
        "bolt", "thrash", "nobodys",
    ];
    let mut hits = 0;
    for seed in 0..16 {
        let mut rng = Pcg32::seed_from_u64(seed);
        let content = generated(&mut rng);
        let [mut singly, mut batched, mut quiet] = [(); 3].map(|()| start(&content));
        // With nobody listening for moves or refusals, every shortcut is open.
        quiet.subscribe(["damage", "died"]);
        let (mut table, mut batch) = (UnitTable::default(), Batch::new());
        for tick in 1..=8 {
            singly.read_units(&mut table).unwrap();
            let rows = Vec::from_iter(table.indices().iter().zip(table.positions()));
            // Some units get two orders, out of turn, and the first may be dead.
            let extra = [(&0, &[2.0, 2.0]), pick(&mut rng, &rows), pick(&mut rng, &rows)];
            for &(&unit, at) in rows.iter().chain(&extra[..pick(&mut rng, &[0, 3])]) {
                let near =
                    at.map(|along| along + pick(&mut rng, &[-2.0, -1.0, -1.0, 0.0, 1.0, 1.0]));
                let other = Aim::Unit(*pick(&mut rng, &rows).0);
                let dir = Aim::Toward(pick(&mut rng, &["N", "E", "SW", "W"]));
                let aim = pick(
                    &mut rng,
                    &[Aim::At(near), Aim::At(near), Aim::At(near), dir, other, Aim::None],
                );
                let ability = pick(&mut rng, &abilities);
                singly.order(by_name(&singly, unit, ability, aim)).unwrap();
                batch.push(unit, content.ability(ability).unwrap(), aim);
            }
            quiet.order_batch(&mut batch.clone()).unwrap();
            batched.order_batch(&mut batch).unwrap();

            // A checked step also plays the tick with no shortcuts, and compares the two.
            let place = format!("seed {seed}, tick {tick}");
            let checked = |game: &mut Match| {
                game.step_checked().unwrap_or_else(|error| panic!("{place}: {error}"))
            };
            let events = singly.step();
            assert_eq!(checked(&mut batched), events, "{place}");
            let is_wound = |event: &Event| event["event"] == "damage" || event["event"] == "died";
            let wounds = Vec::from_iter(events.into_iter().filter(is_wound));
            assert_eq!(checked(&mut quiet), wounds, "{place}");
            assert_eq!([batched.hash(), quiet.hash()], [singly.hash(), singly.hash()], "{place}");
            hits += wounds.len();
        }
    }
    assert!(hits > 1000, "too little happened to show anything: {hits} hits");
}

const PAIR: &str = "map = { size = [12, 4] }\nunit = [
  { name = 'a', type = 'pawn', team = 'red', at = [0, 1] },
  { name = 'b', type = 'ghost', team = 'blue', at = [2, 1] },
  { name = 'c', type = 'pawn', team = 'blue', at = [11, 3] }]";

fn refusal(game: &mut Match, fill: impl FnOnce(&mut Batch)) -> String {
    let (mut batch, mut untouched) = (Batch::new(), game.fork().unwrap());
    batch.push(0, game.content().ability("walk").unwrap(), Aim::Toward("E"));
    fill(&mut batch);
    let Err(Error::Unknown(message)) = game.order_batch(&mut batch) else { panic!("it was taken") };
    assert_eq!(game.step(), untouched.step(), "some of it was given");
    message
}

#[test]
fn an_index_out_of_range_is_an_error_and_nothing_is_ordered() {
    let content = content("", PAIR);
    let (game, jab) = (&mut start(&content), content.ability("jab").unwrap());
    let actions = game.actions("pawn").unwrap();
    for index in [3, u32::MAX] {
        let expected = format!("no unit has the index {index}: only 3 have entered the match");
        assert_eq!(refusal(game, |batch| batch.push(index, jab, Aim::None)), expected);
        assert_eq!(refusal(game, |batch| batch.push(0, jab, Aim::Unit(index))), expected);
        assert_eq!(refusal(game, |batch| batch.push_actions(&actions, [(index, 0)])), expected);
    }
    let beyond = refusal(game, |batch| batch.push_actions(&actions, [(0, actions.len() as u32)]));
    assert!(beyond.starts_with("no action has the number "), "{beyond}");
    let aims = [[f64::NAN, 0.0], [0.5, 0.0], [1e18, 0.0]].map(|it| [Aim::At(it), Aim::Offset(it)]);
    for aim in aims.into_iter().flatten().chain([Aim::Toward("up")]) {
        assert!(
            refusal(game, |batch| batch.push(0, jab, aim)).starts_with("order 1 of the batch: ")
        );
    }
}

#[test]
fn a_reload_makes_indices_stale_but_keeps_the_orders_that_were_given() {
    // The new ability comes first, so that every other has another index.
    let (old, new) =
        (content("", PAIR), content("[ability.amble]\neffects.go = { type = 'step' }", PAIR));
    let (mut game, mut batch) = (start(&old), Batch::new());
    batch.push(0, old.ability("hop").unwrap(), Aim::Offset([0, 2].map(f64::from)));
    game.order_batch(&mut batch.clone()).unwrap();
    game.reload(&new).unwrap();
    assert!(game.order_batch(&mut batch).unwrap_err().to_string().contains("look them up again"));
    game.step();
    assert_eq!(game.view().units[0].at, [0.0, 3.0]);
}

#[test]
fn an_order_for_a_dead_unit_is_refused() {
    let content = content("", &PAIR.replace("at = [2, 1]", "at = [1, 1], stats.hp = 1"));
    let (mut game, mut batch, jab) =
        (start(&content), Batch::new(), content.ability("jab").unwrap());
    batch.push(0, jab, Aim::Unit(1));
    game.order_batch(&mut batch).unwrap();
    game.step();
    assert_eq!(Vec::from_iter(game.living()), [0, 2]);
    batch.push(1, jab, Aim::Unit(0));
    game.order_batch(&mut batch).unwrap();
    let refused = &game.step()[0];
    assert_eq!([&refused["event"], &refused["unit"], &refused["reason"]], ["refused", "b", "dead"]);
}

#[test]
fn actions_are_numbered_ability_by_ability_and_row_by_row() {
    let game = start(&content("", PAIR));
    let actions = game.actions("pawn").unwrap();
    let of = |name| Vec::from_iter(actions.iter().filter(|it| it.0 == name).map(|it| it.1));
    // 13 cells lie within 2 of a cell, itself included.
    assert_eq!([of("hop").len(), of("walk").len(), of("jab").len()], [13, 8, 8]);
    assert_eq!(actions.iter().next(), Some(("hop", Aim::Offset([0.0, -2.0]))));
    assert_eq!(actions.iter().nth(13), Some(("walk", Aim::Toward("N"))));
}

#[test]
fn a_batch_is_recorded_and_rewound_as_single_orders_are() {
    let content = content("space = 'hex'", PAIR);
    let [mut kept, mut plain] = [(); 2].map(|()| start(&content));
    kept.keep_history(10);
    let (actions, mut hashes) = (plain.actions("pawn").unwrap(), Vec::new());
    for number in 0..8 {
        for game in [&mut kept, &mut plain] {
            let mut batch = Batch::new();
            batch.push_actions(&actions, [(0, number), (2, number + 3)]);
            game.order_batch(&mut batch).unwrap();
        }
        assert_eq!(kept.step(), plain.step());
        hashes.push(plain.hash());
    }
    kept.rewind(5).unwrap();
    assert_eq!(kept.hash(), hashes[4]);
}

#[test]
fn a_table_shows_a_team_only_what_it_knows() {
    let content = content("sight = 3", PAIR);
    let (game, mut table) = (start(&content), UnitTable::with_stats(["hp", "secret"]));
    game.read_units(&mut table).unwrap();
    assert_eq!(table.positions(), [[0.0, 1.0], [2.0, 1.0], [11.0, 3.0]]);
    let teams = table.teams().iter().map(|team| game.teams()[team.unwrap() as usize]);
    assert_eq!(Vec::from_iter(teams), ["red", "blue", "blue"]);
    let types = table.types().iter().map(|&kind| content.unit_types()[kind as usize]);
    assert_eq!(Vec::from_iter(types), ["pawn", "ghost", "pawn"]);

    game.read_units_for("red", &mut table).unwrap();
    assert_eq!((table.indices(), table.stat("hp")), (&[0, 1][..], Some(&[6.0, 6.0][..])));
    assert!(matches!(table.stat("secret"), Some(&[7.0, hidden]) if hidden.is_nan()));
    assert!(game.read_units(&mut UnitTable::with_stats(["mana"])).is_err());
}
