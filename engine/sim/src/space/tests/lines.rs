//! Aim, sight, flight and blast all go by one line test, which favours no direction.

use proptest::prelude::*;
use quarrel_space::Blocks;

use crate::delivery::forecast::preview_shot;
use crate::testing::{Game, Setup, seeded};
use crate::{Action, Target, ability};

const SIDE: usize = 7;

/// Walls, and two places that are clear of them.
#[derive(Clone, Debug)]
struct Field {
    space: &'static str,
    rows: Vec<Vec<bool>>,
    ends: [[usize; 2]; 2],
}

impl Field {
    /// Hexes have no mirror from side to side within the same outline.
    fn upside_down(&self) -> Self {
        let rows = self.rows.iter().rev().cloned().collect();
        Self { rows, ends: self.ends.map(|[x, y]| [x, SIDE - 1 - y]), ..*self }
    }

    fn transposed(&self) -> Self {
        let rows = (0..SIDE).map(|x| self.rows.iter().map(|row| row[x]).collect()).collect();
        Self { rows, ends: self.ends.map(|[x, y]| [y, x]), ..*self }
    }

    fn reversed(&self) -> Self {
        Self { ends: [self.ends[1], self.ends[0]], ..self.clone() }
    }

    fn game(&self) -> Game {
        let symbols =
            |row: &Vec<bool>| String::from_iter(row.iter().map(|&it| ['.', '#'][it as usize]));
        let middle = if self.space == "plane" { 0.5 } else { 0.0 };
        let [ada, bo] = self.ends.map(|end| end.map(|along| along as f64 + middle));
        let mut setup = Setup::new()
            .define("rules", &format!("space = '{}'; sight = 20", self.space))
            .map(&Vec::from_iter(self.rows.iter().map(symbols)).join(" "))
            .ability("aim", "reach.clear_shot = true")
            .ability("look", "reach.sight = true")
            .attack("shot", "reach = {}; delivery = { type = 'projectile', speed = 2.5 }")
            .attack("ray", "reach = {}; delivery = { type = 'ray' }")
            .attack("blast", "delivery = { type = 'area', radius = 20 }");
        if self.space == "plane" {
            setup = setup.define("unit.pawn", "body.radius = 0.01");
        }
        setup.blue("ada", ada).red("bo", bo).play(0)
    }

    /// Whether each way of asking finds the line clear.
    fn answers(&self) -> Vec<(&'static str, bool)> {
        let mut game = self.game();
        let (ada, bo, world) = (game.id("ada"), game.id("bo"), &game.world);
        let reaches = |name| ability::can_reach(world, ada, game.def(name), Target::Unit(bo));
        let mut answers = vec![
            ("line", world.space.clear(world[ada].at, world[bo].at, Blocks::Shots)),
            ("aim", reaches("aim").is_ok()),
            ("look", reaches("look").is_ok()),
            ("sight", crate::perception::sees_unit(world, game.team("blue"), bo)),
        ];
        if self.space != "plane" {
            let cells =
                preview_shot(world, ada, game.def("shot"), Target::Unit(bo), None, None).unwrap();
            answers.push(("forecast", cells.iter().any(|&(cell, _)| cell == world[bo].at)));
        }
        for name in ["shot", "ray", "blast"] {
            let (hp, target) = (game.stat("bo", "hp"), if name == "blast" { "ada" } else { "bo" });
            let action: Action = game.use_at(name, target);
            game.act("ada", action);
            game.play(if name == "shot" { 5 } else { 0 });
            answers.push((name, game.stat("bo", "hp") < hp));
        }
        answers
    }
}

fn fields() -> impl Strategy<Value = Field> {
    let rows = prop::collection::vec(prop::collection::vec(prop::bool::weighted(0.3), SIDE), SIDE);
    // Lines along edges and through corners are where answers could differ.
    let ways =
        prop::sample::select(&[[0, 2], [0, 4], [1, 1], [2, 1], [2, 2], [3, 1], [4, 3], [3, 0]]);
    (prop::sample::select(&["square", "hex", "plane"]), rows, 0..3_usize, 0..3_usize, ways)
        .prop_map(|(space, mut rows, x, y, [across, down])| {
            let ends = [[x, y], [x + across, y + down]];
            ends.iter().for_each(|&[x, y]| rows[y][x] = false);
            Field { space, rows, ends }
        })
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn all_agree_from_either_end_and_in_a_mirror(field in fields()) {
        let answers = field.answers();
        prop_assert!(answers.iter().all(|it| it.1 == answers[0].1), "{:?}", answers);
        prop_assert_eq!(&field.reversed().answers(), &answers);
        let mirror = if field.space == "hex" { field.clone() } else { field.transposed() };
        prop_assert_eq!(&mirror.upside_down().answers(), &answers);
    }
}

#[test]
fn a_shot_on_the_plane_ends_on_the_near_side_at_any_angle_and_speed() {
    // Some reach the wall just as a tick ends, and some barely head for it.
    for (x, y, speed) in [(3.0, 4.0, 1.0), (4.0, 3.0, 2.5), (1.0, 0.0, 1.0), (0.01, 1.0, 7.0)] {
        let wall = 10.0 + 6.0 * x;
        let box_keys = format!("type = 'box', at = [{wall}, 0], size = [0.01, 60]");
        let shot = format!("reach = {{}}; delivery = {{ type = 'projectile', speed = {speed} }}");
        let game = (Setup::new().define("rules", "space = 'plane'; size = [60, 60]"))
            .define("unit.pawn", "body.radius = 0.01")
            .scenario(&format!("obstacle = [{{ {box_keys} }}]"))
            .attack("shot", &shot)
            .blue("ada", [10, 1])
            .order(1, "ada", "shot", &format!("target = [{}, {}]", 10.0 + x, 1.0 + y))
            .play(40);
        let [ends_at, _]: [f64; 2] = serde_json::from_str(&game.seen("spent", "at")).unwrap();
        assert!((wall - 0.002..wall).contains(&ends_at), "{ends_at} for a wall at {wall}");
    }
}
