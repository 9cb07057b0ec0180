//! Mistakes in the keys of walking, and what an embedding game can ask. tests/packs/walking has the rules.

use quarrel_host::{Match, Options};

use crate::support::{ROOT, folder, loader, quarrel};

#[test]
fn a_mistake_in_walking_is_reported_with_its_line() {
    let place = |at: &str| format!("unit = [{{ name = 'g', type = 'giant', at = {at} }}]");
    for (line, message) in [
        ("define.terrain.t = { symbol = 't', cost = { hoof = 2 } }", "no layer named `hoof`"),
        ("define.terrain.t = { symbol = 't', cost = { ground = 0 } }", "must be from 1 to 1000"),
        ("define.unit.u.footprint = [9, 1]", "must be from 1 to 8"),
        ("define.ability.a.finds_way = true", "needs an ability with a `step` effect"),
        ("define.ability.a = { zone_of_control = {}, effects.s.type = 'step' }", "needs a pool"),
        ("define.unit.u.adjust.a = { of = 'range', side = 'rear', add = 1 }", "can have a `side`"),
        (&place("[0, 1]"), "covers [0, 2], off the map"),
        (&place("[1, 0]"), "covers [2, 1], in the terrain `wall`"),
    ] {
        let scenario = format!("map = \"...\\n..#\"\n{line}");
        let home = folder(&[
            ("game/pack.toml", "name = 'game'\nversion = '1.0.0'"),
            ("game/rules.toml", "[rules]\n[unit.giant]\nfootprint = [2, 2]"),
            ("game/scenarios/it.toml", &scenario),
        ]);
        let output = quarrel(&home, &["run", "game/scenarios/it.toml"]);
        let told = output.stdout + &output.stderr;
        assert!(told.contains(message) && told.contains("it.toml:2:"), "{line}: {told}");
    }
}

#[test]
fn a_game_can_ask_where_a_unit_could_walk_without_changing_the_match() {
    let scenario = format!("{ROOT}/tests/packs/walking/tests/hook_bars_and_prices.toml");
    let mut game = Match::new(&loader().load(&scenario).unwrap(), Options::default()).unwrap();
    let hash = game.hash();
    let mut cells = Vec::from_iter(game.reachable("a").unwrap().iter().map(|it| (it.cost, it.at)));
    cells.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let expected = [(0., [0., 0.]), (2., [0., 1.]), (2., [1., 1.]), (3., [2., 0.]), (4., [2., 1.])];
    assert_eq!(cells, expected);
    assert_eq!(game.path("a", [2., 0.]).unwrap(), Some(vec![[1., 1.], [2., 0.]]));
    assert!(game.reachable("nobody").is_err());
    assert_eq!(game.hash(), hash);
}
