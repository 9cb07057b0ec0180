//! Aim, sight, flight and blast all count to the same edge of a box, and from it.

use proptest::prelude::*;

use crate::space::nearby;
use crate::testing::{Game, Setup, seeded};
use crate::{Rng, Target, ability, perception};

const RANGE: f64 = 6.0;

/// Half of a box's width and height, or else a circle of 0.5.
type Half = Option<[f64; 2]>;

fn duel(halves: [Half; 2], offset: [f64; 2], measure: &str) -> Game {
    let body = |half: Half| {
        half.map_or(String::new(), |[x, y]| format!("body.box = [{}, {}]", x * 2.0, y * 2.0))
    };
    let reach = format!("reach = {{ range = {RANGE}, clear_shot = true }}");
    Setup::new()
        .define(
            "rules",
            &format!("space = 'plane'; size = [60, 60]; sight = {RANGE}; measure = '{measure}'"),
        )
        .define("unit.one", &format!("extends = 'pawn'; {}", body(halves[0])))
        .define("unit.other", &format!("extends = 'pawn'; {}", body(halves[1])))
        .ability("aim", &format!("reach = {{ range = {RANGE}, clear_shot = true, unseen = true }}"))
        .attack("shot", &format!("{reach}; delivery = {{ type = 'projectile', speed = 7 }}"))
        .attack("ray", &format!("reach = {{}}; delivery = {{ type = 'ray', range = {RANGE} }}"))
        .attack("blast", &format!("delivery = {{ type = 'area', radius = {RANGE} }}"))
        .unit("ada", [30, 30], "team = 'blue'; type = 'one'")
        .unit("bo", offset.map(|along| 30.0 + along), "team = 'red'; type = 'other'")
        .play(0)
}

fn halves() -> impl Strategy<Value = Half> {
    prop::option::weighted(0.7, [1..16, 1..16].prop_map(|half| half.map(|it| f64::from(it) / 4.0)))
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn all_count_between_the_edges(
        halves in [halves(), halves()], offset in [-44..44, -44..44], by_edges in any::<bool>(),
    ) {
        let offset = offset.map(|it| f64::from(it) / 4.0);
        let apart = |axis: usize| halves.iter().flatten().fold(offset[axis].abs(), |gap, it| gap - it[axis]).max(0.0);
        let (cores, circles) = (quarrel_space::Vec2::new(apart(0), apart(1)).length(), halves.iter().filter(|it| it.is_none()).count() as f64);
        prop_assume!(cores > 1.0);
        let is_in_range = cores - if by_edges { circles * 0.5 } else { 0.0 } <= RANGE;
        let mut game = duel(halves, offset, if by_edges { "edges" } else { "centres" });
        let (ada, bo, world) = (game.id("ada"), game.id("bo"), &game.world);
        prop_assert_eq!(ability::can_reach(world, ada, game.def("aim"), Target::Unit(bo)).is_ok(), is_in_range);
        prop_assert_eq!(perception::sees_unit(world, game.team("blue"), bo), cores <= RANGE);
        prop_assert_eq!(perception::sees_unit(world, game.team("red"), ada), cores <= RANGE);
        for name in ["shot", "ray", "blast"] {
            let (hp, action) = (game.stat("bo", "hp"), game.use_at(name, if name == "blast" { "ada" } else { "bo" }));
            game.act("ada", action);
            game.play(if name == "shot" { 4 } else { 0 });
            // A shot meets a circle at its edge, whatever range counts to.
            let may_graze = name != "blast" && halves[1].is_none() && cores <= RANGE + 1.5;
            let is_hit = game.stat("bo", "hp") < hp;
            prop_assert!(is_hit == is_in_range || is_hit && may_graze, "{}: {}", name, is_hit);
        }
    }
}

#[test]
fn the_nearest_edge_is_the_same_with_and_without_the_index() {
    let (rng, mut setup) = (&mut Rng::new(1), Setup::new());
    setup = setup.define("rules", "space = 'plane'; size = [400, 400]; measure = 'edges'");
    setup = setup.attack("watch", "reach.range = 60; auto = {}");
    for (number, body) in
        ["radius = 0.2", "radius = 3", "radius = 17", "box = [30, 2]"].iter().enumerate()
    {
        setup = setup.define(&format!("unit.u{number}"), &format!("extends = 'pawn'; body.{body}"));
    }
    for index in 0..64 {
        let at = [index % 8, index / 8].map(|it| (25 + it * 48 + rng.between(0, 12)) as i32);
        let keys = format!("type = 'u{}'; team = 't{}'", rng.below(4), rng.below(2));
        setup = setup.unit(&format!("n{index}"), at, &keys);
    }
    let targets = [true, false].map(|is_indexed| {
        let mut game = setup.play(0);
        game.world.takes_shortcuts = is_indexed;
        if is_indexed {
            nearby::keep_index(&mut game.world)
        } else {
            nearby::drop_index(&mut game.world.space)
        }
        game.play(1);
        game.seen("damage", "source target")
    });
    assert_eq!(targets[0], targets[1]);
    assert!(targets[0].matches('n').count() > 100, "{}", targets[0]);
}
