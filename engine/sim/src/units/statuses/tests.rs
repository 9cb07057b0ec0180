//! How long statuses last, and what giving one again does.

use crate::Action;
use crate::testing::{HIT, Setup};

/// Ada gives Bo the status `hex` on each of these ticks.
fn hexed(keys: &str, ticks: &[u32]) -> Setup {
    let setup = (Setup::new().define("status.hex", keys).duel())
        .ability("curse", "reach = {}; effects.it = { type = 'status', status = 'hex' }");
    ticks.iter().fold(setup, |setup, &tick| setup.order(tick, "ada", "curse", "target = 'bo'"))
}

#[test]
fn a_status_covers_its_duration_with_the_first_tick_included() {
    for (keys, ended) in [
        ("duration = 1", "2"),
        ("duration = 3", "4"),
        ("duration = 2.1", "4"),
        ("duration = 3; next_tick = true", "5"),
        ("", ""),
    ] {
        assert_eq!(hexed(keys, &[2]).play(6).seen("status_ended", "tick"), ended, "{keys}");
    }
}

#[test]
fn a_status_for_the_next_tick_grants_nothing_before_it() {
    let setup = hexed("next_tick = true; modifiers.power.add = 1", &[1]).define("stat.power", "");
    assert_eq!([1, 2].map(|ticks| setup.play(ticks).stat("bo", "power")), [0.0, 1.0]);
}

#[test]
fn giving_it_again_follows_its_stacking() {
    for (stacking, power, ended) in [
        ("'refresh'", 1, "6 expired"),
        ("'extend'", 1, "12 expired"),
        ("'ignore'", 1, "4 expired"),
        ("'stack'", 3, "4 expired, 5 expired, 6 expired"),
        ("'stack'; max_stacks = 2", 2, "3 replaced, 5 expired, 6 expired"),
    ] {
        let keys = format!("duration = 4; modifiers.power.add = 1; stacking = {stacking}");
        let mut game = hexed(&keys, &[1, 2, 3]).define("stat.power", "").play(3);
        assert_eq!(game.stat("bo", "power"), f64::from(power), "{stacking}");
        game.play(10);
        assert_eq!(game.seen("status_ended", "tick reason"), ended, "{stacking}");
    }
}

#[test]
fn a_refresh_never_shortens_it() {
    let mut game = hexed("duration = 5", &[1]).play(1);
    for duration in [2_u32, 6] {
        game.act(
            "bo",
            Action::Status {
                status: game.def("hex"),
                duration: Some(crate::turns::Time::Ticks(duration.into())),
            },
        );
    }
    assert_eq!(game.seen("status_added", "until renewed"), "5 false, 5 true, 6 true");
}

#[test]
fn its_giver_strikes_at_each_interval_that_it_covers() {
    for (duration, hits) in [(5, "2 ada, 4 ada"), (6, "2 ada, 4 ada, 6 ada")] {
        let game = hexed(&format!("duration = {duration}; interval = 2; {HIT}"), &[1]).play(9);
        assert_eq!(game.seen("damage", "tick source"), hits);
    }
}

#[test]
fn immunity_and_cleansing_go_by_its_tags() {
    for (tag, matches) in [("magic", true), ("poison", false)] {
        let setup = hexed("tags = ['magic']", &[1]);
        let immune = setup.clone().define("unit.pawn", &format!("immune = ['{tag}']")).play(1);
        assert_eq!(immune.seen("status_added", "unit").is_empty(), matches, "{tag}");
        let cure = format!("effects.it = {{ type = 'cleanse', tags = ['{tag}'] }}");
        let cured = setup.ability("cure", &cure).order(2, "bo", "cure", "").play(2);
        assert_eq!(cured.seen("status_ended", "reason") == "cleansed", matches, "{tag}");
    }
}

#[test]
fn a_bond_ends_with_its_latest_giver_only() {
    for (keys, gone, ended) in [
        ("ends_with_giver = true", "cy", "giver_gone"),
        ("ends_with_giver = true", "ada", ""),
        ("", "cy", ""),
    ] {
        let setup = hexed(keys, &[1]).blue("cy", [5, 5]).order(2, "cy", "curse", "target = 'bo'");
        let mut game = setup.play(2);
        game.act(gone, Action::Remove);
        assert_eq!(game.seen("status_ended", "reason"), ended, "{keys}, without {gone}");
    }
}

#[test]
fn the_latest_conversion_wins_for_as_long_as_it_lasts() {
    let mut game = (hexed("converts = true; stacking = 'stack'; duration = 4", &[1]))
        .ability(
            "woo",
            "reach = {}; effects.it = { type = 'status', status = 'hex', duration = 2 }",
        )
        .unit("cy", [5, 5], "team = 'green'")
        .order(2, "cy", "woo", "target = 'bo'")
        .play(0);
    for team in ["blue", "green", "blue", "red"] {
        game.play(1);
        let bo = &game.world[game.id("bo")];
        assert_eq!((bo.team, bo.home_team()), (game.team(team), game.team("red")), "{team}");
    }
}
