//! Searches around a place, against looking at every unit.

use quarrel_space::Metric;

use crate::space::nearby::{self, Circle, Sides};
use crate::testing::{Game, Setup, fixed};
use crate::{Action, Move, Rng, TeamId, UnitId};

const SIDE: i64 = 70;

/// A crowd in which a third are not solid, and stand in a few shared places. Some have no team.
fn crowd(space: &str, teams: i64, rng: &mut Rng) -> Game {
    let mut setup = (Setup::new()
        .define("rules", &format!("space = '{space}'; size = [{SIDE}, {SIDE}]")))
    .define("status.charm", "converts = true")
    .ability("charm", "reach = {}; effects.it = { type = 'status', status = 'charm' }");
    for index in 0..90 {
        let (kind, at) = match index % 3 {
            0 => ("ghost", [rng.between(1, 3) * 20, rng.between(1, 2) * 20]),
            _ => ("pawn", [1 + index % 10 * 7, 1 + index / 10 * 8]),
        };
        let team = match index % (teams + 1) {
            0 => String::new(),
            team => format!("team = 't{team}'"),
        };
        let keys = format!("type = '{kind}'; {team}");
        setup = setup.unit(&format!("u{index}"), at.map(|along| along as i32), &keys);
    }
    setup.play(0)
}

/// Moves, converts, frees or removes one unit.
fn stir(game: &mut Game, rng: &mut Rng) {
    let [one, other] = [(); 2].map(|()| UnitId::new(rng.below(90) as usize));
    let anywhere = game.point([(); 2].map(|()| rng.between(1, SIDE - 1) as i32));
    let action = match rng.below(10) {
        0..3 => Action::Move(Move::Teleport(anywhere)),
        3..5 => Action::Move(Move::Teleport(game.world[other].at)),
        5..8 => game.use_at("charm", &game.world.name_of(other)),
        8 => Action::Cleanse { status: None, tags: Default::default() },
        _ => Action::Remove,
    };
    game.act(&game.world.name_of(one), action);
}

#[test]
fn a_search_finds_the_same_units_with_and_without_the_index() {
    let rng = &mut Rng::new(1);
    for space in ["square", "hex", "plane"] {
        // With those that have no team, 15 teams fill the index's sets, and more must share.
        for teams in [2, 15, 16, 40] {
            let mut game = crowd(space, teams, rng);
            nearby::keep_index(&mut game.world);
            let mut found_any = 0;
            for _ in 0..30 {
                (0..8).for_each(|_| stir(&mut game, rng));
                let mut unindexed = game.world.clone();
                nearby::drop_index(&mut unindexed.space);
                for _ in 0..12 {
                    let (circle, sides) = any_search(&game, teams, rng);
                    let world = &game.world;
                    let counts = |id| sides.has(world[id].team);
                    let is_inside = |id| circle.contains(&world.space, world[id].at);
                    let expected = Vec::from_iter(
                        world.units.living().filter(|&id| counts(id) && is_inside(id)),
                    );
                    for world in [world, &unindexed] {
                        let found = nearby::units_within(world, circle, sides, counts);
                        assert_eq!(found, expected, "{space}, {teams} teams: {circle:?} {sides:?}");
                    }
                    found_any += usize::from(!expected.is_empty());
                }
            }
            assert!(found_any > 60, "only {found_any} searches had anything to find");
        }
    }
}

fn any_search(game: &Game, teams: i64, rng: &mut Rng) -> (Circle, Sides) {
    let centre = match rng.below(2) {
        0 => game.world[UnitId::new(rng.below(90) as usize)].at,
        _ => game.point([(); 2].map(|()| rng.between(-10, SIDE + 10) as i32)),
    };
    let range = match rng.below(8) {
        0 => None,
        1 => Some(quarrel_rules::Fixed::MAX),
        2..5 => Some(fixed(rng.between(-1, 8) as f64 / 2.0)),
        _ => Some(fixed(rng.between(0, 100) as f64 / 2.0)),
    };
    let metric = [Metric::Chebyshev, Metric::Manhattan, Metric::Euclidean][rng.below(3) as usize];
    let team = TeamId::new(rng.between(0, teams) as usize);
    let sides = [Sides::All, Sides::Only(team), Sides::Against(team)][rng.below(3) as usize];
    (Circle { centre, range, metric }, sides)
}
