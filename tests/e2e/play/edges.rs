//! Aim, sight, flight and blast all count to the same edge of a body, and from it.

use quarrel_host::{Match, Options};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::{folder, loader, quarrel};

const MANIFEST: (&str, &str) = ("g/pack.toml", "name = 'g'\nversion = '1.0.0'\n");
const RANGE: f64 = 6.0;
const WEAPONS: &str = "
    [ability.hit]
    abstract = true
    innate = true
    effects.it = { type = 'damage', amount = 1 }
    [ability.poke]
    extends = 'hit'
    reach = { range = 6, clear_shot = true, unseen = true }
    [ability.shot]
    extends = 'poke'
    delivery = { type = 'projectile', speed = 20 }
    [ability.ray]
    extends = 'hit'
    reach.unseen = true
    delivery = { type = 'ray', range = 6 }
    [ability.blast]
    extends = 'hit'
    delivery = { type = 'area', radius = 6 }
";

/// Half of a box's width and height, or else a circle of 0.5.
type Half = Option<[f64; 2]>;

/// A match in which `ada` uses each weapon on `bo`, who is so far from her.
fn duel(halves: [Half; 2], [x, y]: [f64; 2], measure: &str) -> Match {
    let [one, other] = halves.map(|half| {
        half.map_or("{}".into(), |[x, y]| format!("{{ box = [{}, {}] }}", x * 2.0, y * 2.0))
    });
    let rules = format!(
        "rules = {{ space = 'plane', size = [60, 60], sight = 6, measure = '{measure}' }}
         unit.one = {{ stats.hp = 9, body = {one} }}
         unit.other = {{ stats.hp = 9, body = {other} }}
         {WEAPONS}"
    );
    let scenario = format!(
        "unit = [
           {{ name = 'ada', type = 'one', team = 'blue', at = [30, 30] }},
           {{ name = 'bo', type = 'other', team = 'red', at = [{}, {}] }},
         ]
         order = [
           {{ tick = 1, unit = 'ada', use = 'poke', target = 'bo' }},
           {{ tick = 2, unit = 'ada', use = 'shot', target = 'bo' }},
           {{ tick = 3, unit = 'ada', use = 'blast' }},
           {{ tick = 4, unit = 'ada', use = 'ray', target = 'bo' }},
         ]",
        30.0 + x,
        30.0 + y
    );
    let home = folder(&[MANIFEST, ("g/rules.toml", &rules), ("g/scenarios/it.toml", &scenario)]);
    let content = loader().load(home.path().join("g/scenarios/it.toml").to_str().unwrap()).unwrap();
    Match::new(&content, Options::default()).unwrap()
}

#[test]
fn all_count_between_the_edges() {
    let (mut rng, mut outcomes) = (Pcg64::seed_from_u64(1), [0; 2]);
    let mut quarters = |least: i32, end: i32| {
        f64::from(least + (rng.next_u32() % (end - least) as u32) as i32) / 4.0
    };
    for round in 0..120 {
        let halves = [round % 3 != 1, round % 5 != 1]
            .map(|is_box| is_box.then(|| [quarters(1, 16), quarters(1, 16)]));
        let (offset, by_edges) = ([quarters(-48, 48), quarters(-48, 48)], round % 2 == 0);
        let apart = |axis: usize| {
            halves.iter().flatten().fold(offset[axis].abs(), |gap, it| gap - it[axis]).max(0.0)
        };
        let cores = apart(0).hypot(apart(1));
        if cores <= 1.0 {
            continue;
        }
        let radii = halves.iter().filter(|it| by_edges && it.is_none()).count() as f64 * 0.5;
        let (is_in_range, case) =
            (cores - radii <= RANGE, format!("{halves:?} {offset:?} {by_edges}"));
        let mut game = duel(halves, offset, if by_edges { "edges" } else { "centres" });
        for team in ["blue", "red"] {
            assert_eq!(game.view_for(team).unwrap().units.len() == 2, cores <= RANGE, "{case}");
        }
        for weapon in ["poke", "shot", "blast", "ray"] {
            let is_hit = game.step().iter().any(|event| event.name() == "damage");
            // A ray meets a circle at its edge, whatever range counts to.
            let may_graze =
                weapon == "ray" && halves[1].is_none() && !by_edges && cores - 0.5 <= RANGE;
            assert!(is_hit == is_in_range || is_hit && may_graze, "{weapon}: {case}");
        }
        outcomes[usize::from(is_in_range)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn the_nearest_edge_is_the_same_with_and_without_an_index() {
    let mut rules = "rules = { space = 'plane', size = [400, 400], measure = 'edges' }
        ability.watch = { innate = true, reach.range = 60, auto = {}, effects.it = { type = 'damage', amount = 1 } }\n"
        .to_string();
    for (number, body) in
        ["radius = 0.2", "radius = 3", "radius = 17", "box = [30, 2]"].iter().enumerate()
    {
        rules += &format!("unit.u{number} = {{ stats.hp = 99, body.{body} }}\n");
    }
    let (mut rng, mut scenario) = (Pcg64::seed_from_u64(1), "ticks = 3\n".to_string());
    for index in 0..64 {
        let at = [index % 8, index / 8].map(|it| 25 + it * 48 + rng.next_u32() % 13);
        let (kind, team) = (rng.next_u32() % 4, rng.next_u32() % 2);
        scenario += &format!(
            "[[unit]]\nname = 'n{index}'\ntype = 'u{kind}'\nteam = 't{team}'\nat = {at:?}\n"
        );
    }
    let home = folder(&[MANIFEST, ("g/rules.toml", &rules), ("g/scenarios/it.toml", &scenario)]);
    // The second playing of each tick takes no shortcuts.
    let events = quarrel(&home, &["run", "g/scenarios/it.toml", "--sync-test", "--json"]).events();
    assert!(events.iter().filter(|event| event["event"] == "damage").count() > 150);
}
