//! Room, moves, flight and areas, in each kind of space.

mod lines;
mod nearby;

use quarrel_space::{Metric, Point};

use super::{AreaShape, Course, Flight, Shielding};
use crate::Action;
use crate::testing::{Setup, fixed};

/// Pawns that `step` at most so far.
fn walkers(distance: u32) -> Setup {
    let step = format!("phase = 'move'; effects.go = {{ type = 'step', distance = {distance} }}");
    Setup::new().ability("step", &step)
}

#[test]
fn only_a_solid_unit_keeps_a_solid_unit_out() {
    for (walker, stander, x) in
        [("pawn", "pawn", 0.0), ("pawn", "ghost", 1.0), ("ghost", "pawn", 1.0)]
    {
        let game = (walkers(1).unit("ada", [0, 0], &format!("type = '{walker}'")))
            .unit("bo", [1, 0], &format!("type = '{stander}'"))
            .order(1, "ada", "step", "dir = 'E'")
            .play(1);
        assert_eq!(game.at("ada"), [x, 0.0], "{walker} into {stander}");
    }
}

#[test]
fn a_place_is_free_once_its_unit_has_moved_or_gone() {
    for space in ["square", "hex", "plane"] {
        let setup = walkers(1).define("rules", &format!("space = '{space}'")).blue("ada", [2, 2]);
        let mut game = setup.order(1, "ada", "step", "dir = 'E'").play(1);
        let places = [game.point([2, 2]), game.point([3, 2])];
        assert_eq!(places.map(|at| game.world.space.occupant(at)), [None, Some(game.id("ada"))]);
        game.act("ada", Action::Remove);
        assert_eq!(places.map(|at| game.world.space.occupant(at)), [None, None], "{space}");
    }
}

#[test]
fn in_a_shared_cell_the_solid_unit_comes_first_and_then_the_oldest() {
    let mut game = (Setup::new().blue("far", [5, 5]))
        .unit("first", [1, 1], "type = 'ghost'; team = 'red'")
        .unit("second", [1, 1], "type = 'ghost'; team = 'blue'")
        .red("solid", [1, 1])
        .unit("third", [1, 1], "type = 'ghost'; team = 'red'")
        .play(0);
    let cell = Point::new(1, 1);
    for name in ["solid", "first", "second", "third"] {
        assert_eq!(game.world.space.first_unit_at(cell, |_| true), Some(game.id(name)), "{name}");
        game.act(name, Action::Remove);
    }
    assert_eq!(game.world.space.first_unit_at(cell, |_| true), None);
}

#[test]
fn terrain_stops_only_the_layers_that_it_names() {
    for (layer, x) in [("ground", 0.0), ("air", 1.0)] {
        let game = (walkers(1).define("rules", "layers = ['ground', 'air']"))
            .define("terrain.water", "symbol = '~'; blocks_movement = ['ground']")
            .define("unit.pawn", &format!("layer = '{layer}'"))
            .map(".~")
            .blue("ada", [0, 0])
            .order(1, "ada", "step", "dir = 'E'")
            .play(1);
        assert_eq!(game.at("ada"), [x, 0.0], "{layer}");
    }
}

#[test]
fn a_step_goes_its_distance_in_a_direction_and_no_further_than_a_position() {
    for (space, aim, result) in [
        ("square", "dir = 'SE'", "[6,6]"),
        ("square", "target = [5, 4]", "[5,4]"),
        ("square", "target = [6, 4]", "[6,4]"),
        ("square", "target = [7, 4]", "out_of_range"),
        ("square", "target = [6, 5]", "bad_target"),
        ("hex", "dir = 'SE'", "[5,6]"),
        ("hex", "target = [3, 3]", "[3,3]"),
        ("hex", "target = [4, 2]", "bad_target"),
        ("plane", "dir = 'SE'", "[5.4142,5.4142]"),
        ("plane", "target = [4.3, 4.4]", "[4.3,4.4]"),
        ("plane", "target = [7, 8]", "[5.2,5.6]"),
    ] {
        let setup = walkers(2).define("rules", &format!("space = '{space}'")).blue("ada", [4, 4]);
        let game = setup.order(1, "ada", "step", aim).play(1);
        let found = game.seen("moved", "to") + &game.seen("refused", "reason");
        assert_eq!(found, result, "{aim} in {space}");
    }
}

#[test]
fn a_diagonal_step_passes_a_wall_only_where_corners_may_be_cut() {
    for (cuts, at) in [(false, [0.0, 0.0]), (true, [1.0, 1.0])] {
        let setup = walkers(1).define("rules", &format!("cut_corners = {cuts}")).map(".# ..");
        assert_eq!(
            setup.blue("ada", [0, 0]).order(1, "ada", "step", "dir = 'SE'").play(1).at("ada"),
            at
        );
    }
}

#[test]
fn a_long_step_stops_before_what_is_in_its_way() {
    for (row, bo, x, stopped) in
        [(".....", 4, 3.0, ""), (".....", 3, 2.0, "unit bo"), ("..#..", 3, 1.0, "wall null")]
    {
        let setup = walkers(3).map(row).blue("ada", [0, 0]).red("bo", [bo, 0]);
        let game = setup.order(1, "ada", "step", "dir = 'E'").play(1);
        assert_eq!((game.at("ada")[0], &*game.seen("stopped", "by other")), (x, stopped));
    }
}

#[test]
fn a_body_stops_just_short_of_another() {
    let setup = walkers(9).define("rules", "space = 'plane'").blue("ada", [1, 1]).red("bo", [6, 1]);
    let game = setup.order(1, "ada", "step", "dir = 'E'").play(1);
    assert!((4.998..5.0).contains(&game.at("ada")[0]), "{:?}", game.at("ada"));
    assert_eq!(game.seen("stopped", "by other"), "unit bo");
}

#[test]
fn simultaneous_steps_may_follow_and_circle_but_not_swap_or_share() {
    let cases: [(&[_], _); 6] = [
        (&[([0, 0], "E"), ([1, 0], "E")], "[1,0], [2,0]"),
        (&[([0, 0], "E"), ([1, 0], "W")], ""),
        (&[([0, 0], "E"), ([2, 0], "W")], ""),
        (&[([0, 0], "E"), ([1, 0], "E"), ([3, 0], "W")], ""),
        (&[([0, 1], "N"), ([0, 0], "N")], ""),
        (
            &[([0, 0], "E"), ([1, 0], "S"), ([1, 1], "W"), ([0, 1], "N")],
            "[0,0], [0,1], [1,0], [1,1]",
        ),
    ];
    for (steps, moved) in cases {
        let mut setup = walkers(1).define("phase.move", "order = 'together'");
        for (name, (at, dir)) in ["a", "b", "c", "d"].into_iter().zip(steps) {
            setup = setup.blue(name, *at).order(1, name, "step", &format!("dir = '{dir}'"));
        }
        let seen = setup.play(1).seen("moved", "to");
        let mut ends = Vec::from_iter(seen.split(", "));
        ends.sort_unstable();
        assert_eq!(ends.join(", "), moved, "{steps:?}");
    }
}

#[test]
fn a_flight_ends_at_its_range_or_at_a_wall_that_it_cannot_bounce_off() {
    let game = Setup::new().map("....#").play(0);
    let space = &game.world.space;
    let course = Course::new(space, Point::new(0, 0), Point::new(1, 0)).unwrap();
    // The columns that it is in on each tick.
    let cases: [(_, _, _, &[&[i32]]); 4] = [
        (2, Some(2), 0, &[&[0, 1, 2]]),
        (2, Some(3), 0, &[&[0, 1, 2], &[2, 3]]),
        (9, None, 0, &[&[0, 1, 2, 3]]),
        (9, None, 1, &[&[0, 1, 2, 3], &[3, 2, 1, 0]]),
    ];
    for (speed, range, bounces, ticks) in cases {
        let (speed, range) = (fixed(speed), range.map(fixed));
        let flight =
            Flight { course, travelled: fixed(0), range, speed, bounces, is_lobbed: false };
        let cells = (1..)
            .zip(ticks)
            .flat_map(|(tick, columns)| columns.iter().map(move |&x| (Point::new(x, 0), tick)));
        assert_eq!(flight.forecast(space.chart(), 1), Vec::from_iter(cells), "{flight:?}");
    }
}

#[test]
fn an_area_is_a_square_a_diamond_a_circle_or_a_hexagon() {
    for (space, metric, radius, count) in [
        ("square", Metric::Chebyshev, 1.9, Some(9)),
        ("square", Metric::Chebyshev, 2.0, Some(25)),
        ("square", Metric::Manhattan, 2.0, Some(13)),
        ("square", Metric::Euclidean, 2.23, Some(13)),
        ("square", Metric::Euclidean, 2.24, Some(21)),
        ("hex", Metric::Euclidean, 2.0, Some(19)),
        ("plane", Metric::Euclidean, 2.0, None),
    ] {
        let game = Setup::new().define("rules", &format!("space = '{space}'")).play(0);
        let (centre, radius) = (game.point([5, 5]), fixed(radius));
        let cells = AreaShape {
            core: Default::default(),
            cone: None,
            centre,
            radius,
            metric,
            shielding: Shielding::From(centre),
        }
        .cells(&game.world.space);
        assert_eq!(cells.map(|cells| cells.len()), count, "{space} {metric:?} {radius}");
    }
}

#[test]
fn an_area_never_covers_a_wall_and_reaches_behind_one_only_unshielded() {
    for space in ["square", "plane"] {
        let game = Setup::new().define("rules", &format!("space = '{space}'")).map("..#.").play(0);
        let middle = if space == "plane" { 0.5 } else { 0.0 };
        let place = |x: i32| game.point([f64::from(x) + middle, middle]);
        let shielded = Shielding::From(place(0));
        for (shielding, covered) in
            [(shielded, [true, false, false]), (Shielding::None, [true, false, true])]
        {
            let metric = Metric::Chebyshev;
            let shape = AreaShape {
                core: Default::default(),
                cone: None,
                centre: place(0),
                radius: fixed(3),
                metric,
                shielding,
            };
            let found = [1, 2, 3].map(|x| shape.covers(&game.world.space, place(x)));
            assert_eq!(found, covered, "{space}, {shielding:?}");
        }
    }
}
