//! Relations, who is still in, and seats.

use quarrel_rules::Relation;

use super::{Seat, is_related, seats};
use crate::testing::{Game, Setup};
use crate::{Action, Cause};

#[test]
fn each_relation_takes_in_the_units_that_it_names() {
    let setup = Setup::new().duel().blue("cy", [1, 1]);
    let game = setup.unit("rock", [2, 2], "").unit("tree", [3, 3], "").play(0);
    for (user, relation, expected) in [
        ("ada", Relation::Any, "ada bo cy rock tree"),
        ("ada", Relation::Other, "bo cy rock tree"),
        ("ada", Relation::Enemy, "bo"),
        ("ada", Relation::Team, "ada cy"),
        ("ada", Relation::Ally, "cy"),
        ("rock", Relation::Enemy, ""),
        ("rock", Relation::Team, "rock"),
        ("rock", Relation::Ally, ""),
    ] {
        let cause = Cause::default().taken_over_by(&game.world, game.id(user));
        let found = names(&game, |id| is_related(&game.world, relation, &cause, id));
        assert_eq!(found, expected, "{relation:?} of {user}");
    }
}

fn names(game: &Game, test: impl Fn(crate::UnitId) -> bool) -> String {
    let found = game.world.units.living().filter(|&id| test(id));
    Vec::from_iter(found.map(|id| game.world.name_of(id))).join(" ")
}

#[test]
fn a_team_is_out_with_its_last_vital_unit_or_else_its_last_unit() {
    for (kind, gone, is_in) in [
        ("pawn", &["cy"][..], true),
        ("pawn", &["cy", "ada"], false),
        ("king", &["ada"], true),
        ("king", &["cy"], false),
    ] {
        let mut game = (Setup::new().define("unit.king", "vital = true").duel())
            .unit("cy", [1, 1], &format!("team = 'blue'; type = '{kind}'"))
            .play(0);
        gone.iter().for_each(|unit| game.act(unit, Action::Remove));
        for world in [&game.world, &game.restored()] {
            assert_eq!(world.teams[game.team("blue")].is_in(), is_in, "{kind}, without {gone:?}");
        }
    }
}

/// Ada has spawned `pawn#4`, which has spawned `pawn#5`.
fn with_spawns() -> Game {
    let mut game = (Setup::new().define("status.charm", "converts = true"))
        .ability("call", "effects.it = { type = 'spawn', unit = 'pawn', within = 3 }")
        .ability("charm", "reach = {}; effects.it = { type = 'status', status = 'charm' }")
        .duel()
        .blue("cy", [9, 9])
        .order(1, "ada", "call", "")
        .play(1);
    game.act("pawn#4", game.use_at("call", "pawn#4"));
    game
}

#[test]
fn a_seat_plays_its_units_and_their_spawns_while_they_are_on_its_team() {
    let mut game = with_spawns();
    let seats = [Seat::Team(game.team("blue")), Seat::Unit(game.id("ada"))];
    let played = |game: &Game| seats.map(|seat| names(game, |id| seat.plays(&game.world, id)));
    assert_eq!(played(&game), ["ada cy pawn#4 pawn#5", "ada pawn#4 pawn#5"]);
    game.act("ada", game.use_at("charm", "bo"));
    assert_eq!(played(&game), ["ada bo cy pawn#4 pawn#5", "ada pawn#4 pawn#5"]);

    let mut game = with_spawns();
    game.act("bo", game.use_at("charm", "ada"));
    assert_eq!(played(&game), ["cy pawn#4 pawn#5", "pawn#4 pawn#5"]);
}

#[test]
fn a_unit_is_held_while_a_seat_that_plays_it_is() {
    let mut game = with_spawns();
    let (ada, red) = (Seat::Unit(game.id("ada")), Seat::Team(game.team("red")));
    for (seat, held, units) in
        [(ada, true, "ada pawn#4 pawn#5"), (red, true, "ada bo pawn#4 pawn#5"), (ada, false, "bo")]
    {
        seats::hold(&mut game.world, seat, held);
        assert_eq!(names(&game, |id| seats::is_held(&game.world, id)), units);
    }
}

#[test]
fn standing_orders_end_only_when_their_seat_changes_hands() {
    for (held, used) in [(true, "1"), (false, "1, 2")] {
        let setup = Setup::new().ability("wave", "").duel();
        let mut game = setup.order(1, "ada", "wave", "repeat = true").play(1);
        let seat = Seat::Team(game.team("blue"));
        seats::hold(&mut game.world, seat, held);
        game.play(1);
        assert_eq!(game.seen("used", "tick"), used);
    }
}
