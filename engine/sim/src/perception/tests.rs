//! Sight, revealing, and audiences.

use quarrel_rules::Audience;

use super::{Numbering, in_audience, retell, sees_unit};
use crate::teams::Seat;
use crate::testing::{Setup, fixed};
use crate::{Action, Command};

#[test]
fn a_team_sees_as_far_as_its_sight_along_clear_lines() {
    for (rules, row, sees) in [
        ("sight = 3", "....", true),
        ("sight = 2.9", "....", false),
        ("sight = 3", ".#..", false),
        ("", ".#..", true),
    ] {
        let game = Setup::new().define("rules", rules).map(row).duel().play(0);
        assert_eq!(sees_unit(&game.world, game.team("blue"), game.id("bo")), sees, "{rules} {row}");
    }
}

#[test]
fn each_unit_sees_by_its_own_sight_and_only_while_it_lives() {
    let mut game = (Setup::new().define("rules", "sight = { stat = 'eyes' }"))
        .define("stat.eyes", "default = 1")
        .define("status.keen", "modifiers.eyes.add = 2")
        .duel()
        .play(0);
    let sees = |game: &crate::testing::Game| {
        [("blue", "bo"), ("red", "ada")]
            .map(|(team, unit)| sees_unit(&game.world, game.team(team), game.id(unit)))
    };
    assert_eq!(sees(&game), [false, false]);
    game.give("ada", "keen");
    assert_eq!(sees(&game), [true, false]);
    game.act("ada", Action::Remove);
    assert_eq!(sees(&game), [false, false]);
}

#[test]
fn a_unit_is_revealed_for_so_many_ticks_and_to_one_team() {
    let setup =
        Setup::new().define("rules", "sight = 1").duel().unit("cy", [9, 9], "team = 'green'");
    let setup = setup.each_tick(|ctx| {
        // The second, which is shorter, takes nothing from the first.
        for ticks in [2, 1].into_iter().filter(|_| ctx.world.tick() == 2) {
            let to = ctx.world.teams.named("blue").unwrap();
            ctx.ask(Command::Reveal { unit: ctx.id("bo"), to, ticks });
        }
    });
    let mut game = setup.play(0);
    for is_revealed in [false, true, true, false] {
        game.play(1);
        let sees = ["blue", "green"].map(|it| sees_unit(&game.world, game.team(it), game.id("bo")));
        assert_eq!(sees, [is_revealed, false], "tick {}", game.world.tick());
    }
}

#[test]
fn each_audience_takes_in_the_seats_that_it_names() {
    let setup = Setup::new().define("rules", "sight = 3").duel().blue("cy", [9, 0]);
    let game = setup.unit("di", [0, 4], "team = 'green'").play(0);
    let (ada, cy) = (game.id("ada"), game.id("cy"));
    let teams = ["blue", "red", "green"].map(|team| Seat::Team(game.team(team)));
    let seats = [Seat::Unit(ada), Seat::Unit(cy), teams[0], teams[1], teams[2]];
    for (audience, told) in [
        (Audience::Owner, [1, 0, 1, 0, 0]),
        (Audience::Team, [1, 1, 1, 0, 0]),
        (Audience::Seen, [1, 1, 1, 1, 0]),
        (Audience::Radius(fixed(3.9)), [1, 0, 1, 1, 0]),
        (Audience::Radius(fixed(4)), [1, 0, 1, 1, 1]),
        (Audience::All, [1; 5]),
    ] {
        let found =
            seats.map(|seat| in_audience(&game.world, seat, audience, ada, game.world[ada].at));
        assert_eq!(found.map(u8::from), told, "{audience:?}");
    }
}

#[test]
fn a_refusal_is_for_its_owner_unless_the_rules_say_otherwise() {
    for (rules, told) in [("", [true, false]), ("audiences.refused = 'all'", [true, true])] {
        let setup = Setup::new().define("rules", rules).attack("jab", "reach.range = 1").duel();
        let game = setup.order(1, "ada", "jab", "target = 'bo'").play(1);
        let hears = |team| {
            retell(
                &game.world,
                Seat::Team(game.team(team)),
                &game.events[0],
                &mut Numbering::default(),
            )
            .is_some()
        };
        assert_eq!(["blue", "red"].map(hears), told, "{rules}");
    }
}
