//! Content at and past the engine's limits: the match goes on, and shots stay behind walls.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quarrel_host::{Error, Event, Library, Limits, Loader, Match, Options};

const SCRIPT: &str = r#"return {
  double = function(ctx) ctx:after(1, "main.double") ctx:after(1, "main.double") end,
  beat = function(ctx) ctx:emit("beat", {}) ctx:after(1, "main.beat") end,
  fail = function() error("again") end,
  echo = function(ctx) ctx:emit("echo", {}) ctx:emit("echo", {}) end,
}"#;

/// On tick 1, `ash` is ordered to `act` on `bay`.
const DUEL: &str = r#"
    ticks = 20
    map = "......\n..#...\n......"
    unit = [
        { name = "ash", type = "dummy", team = "red", at = [1, 0] },
        { name = "bay", type = "dummy", team = "red", at = [3, 0] },
    ]
    [[order]]
    tick = 1
    unit = "ash"
    use = "act"
    target = "bay"
"#;

fn play(rules: &str, scenario: &str) -> Result<Vec<Event>, Error> {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'trial'\nversion = '1.0.0'"),
        ("rules.toml", rules),
        ("scripts/main.lua", SCRIPT),
        ("scenarios/it.toml", scenario),
    ]);
    let mut limits = Limits::default();
    limits.effects_per_order = 200;
    let content = Loader::new(library).with_limits(limits).load("trial/it")?;
    let (mut game, mut events) = (Match::new(&content, Options::default())?, Vec::new());
    while !game.is_over() {
        events.extend(game.step());
        game.view();
    }
    Match::restore(&content, &game.snapshot())?;
    Ok(events)
}

fn with_ability(space: &str, ability: &str) -> String {
    format!(
        "rules.space = '{space}'\n[unit.dummy]\nstats.hp = 9\n[ability.act]\ninnate = true\n{ability}"
    )
}

fn count(events: &[Event], name: &str) -> usize {
    events.iter().filter(|event| event.name() == name).count()
}

#[test]
fn whatever_doubles_is_one_fault_and_the_rest_of_the_match_goes_on() {
    let fork = "reach = {}\neffects.a = { type = 'use', ability = 'act' }\neffects.b = { type = 'use', ability = 'act' }";
    for runaway in [
        fork.to_owned(),
        fork.replace("'act' }", "'act', delay = 1 }"),
        format!("{fork}\ndelivery = {{ type = 'homing', delay = 0 }}"),
        format!("{fork}\ndelivery = {{ type = 'homing', delay = 1 }}"),
        format!("{fork}\ndelivery = {{ type = 'projectile', speed = 9, hits = 'ally' }}"),
        format!("{fork}\ndelivery = {{ type = 'area', radius = 0, fuse = 0, hits = 'ally' }}"),
        "effects.a = { type = 'script', lua = 'main.double' }".into(),
        "[system.bomb]\nhooks.match_start = 'main.double'".into(),
        "[system.cave]\non = { used = 'main.echo', echo = 'main.echo' }".into(),
    ] {
        let rules =
            with_ability("square", &runaway) + "\n[system.heart]\nhooks.match_start = 'main.beat'";
        let events = play(&rules, DUEL).unwrap();
        assert_eq!((count(&events, "fault"), count(&events, "beat")), (1, 20), "{runaway}");
    }
}

#[test]
fn a_hook_that_fails_on_every_fault_is_cut_off() {
    let rules = "[system.deaf]\non = { used = 'main.fail', fault = 'main.fail' }";
    let events = play(&with_ability("square", rules), DUEL).unwrap();
    assert_eq!(count(&events, "fault"), 64 + 1);
}

/// Abilities in which each `N` in turn is an extreme number and the others are 1, and then all are.
const NUMERIC: &[&str] = &[
    "reach = { range = N, min_range = N }\nwindup = N\naccuracy = N\ncost.pools.hp = N",
    "cadence = { cooldown = N, charges = N, burst = { count = N, interval = N } }",
    "cadence = { magazine = { size = N, reload = N } }",
    "cadence.per_turn = N",
    "reach = {}\ndelivery = { type = 'projectile', speed = N, range = N, bounces = N, pierce = N }",
    "reach = {}\ndelivery = { type = 'homing', delay = N }",
    "delivery = { type = 'area', radius = N, fuse = N, interval = N, duration = N, shielded = true }",
    "effects.a = { type = 'damage', amount = { roll = [N, N], mul = 9e12 }, delay = N, chance = N }",
    "effects.a = { type = 'heal', amount = N }\neffects.b = { type = 'set_stat', stat = 'hp', set = N, add = N }",
    "effects.a = { type = 'give', item = 'gem', amount = N }\neffects.b = { type = 'take', pool = 'hp', amount = N }",
    "reach = {}\neffects.a = { type = 'push', distance = N }\neffects.b = { type = 'step', distance = N }",
    "effects.a = { type = 'spawn', unit = 'dummy', within = N }\neffects.b = { type = 'cooldown', ability = 'act', ticks = N }",
    "effects.a = { type = 'status', status = 's' }\n[status.s]\nduration = N\ninterval = N\nstacking = 'extend'\nmodifiers.hp = { add = N, mul = N }",
    "[stat.mana]\npool = true\ndefault = 9e12\nstart = N\nregen = N",
];

#[test]
fn an_extreme_number_in_any_field_plays_to_the_end() {
    let standing = format!("{DUEL}repeat = true");
    let mut played = 0;
    for (template, space) in NUMERIC.iter().flat_map(|t| [(t, "square"), (t, "hex")]) {
        let parts: Vec<_> = template.split('N').collect();
        // A stat carries the number past the loader's checks on literals.
        for (chosen, number) in
            (0..parts.len()).flat_map(|i| ["9e12", "-9e12", "0"].map(|n| (i, n)))
        {
            let field = |i| if chosen == 0 || chosen == i { "{ stat = 'n' }" } else { "1" };
            let ability =
                (1..parts.len()).fold(parts[0].to_owned(), |text, i| text + field(i) + parts[i]);
            let rules = with_ability(
                space,
                &format!("{ability}\n[item.gem]\n[stat.n]\ndefault = {number}"),
            );
            let events = play(&rules, &standing).unwrap_or_else(|error| panic!("{rules}\n{error}"));
            played += count(&events, "ended");
        }
    }
    assert_eq!(played, NUMERIC.iter().map(|t| t.split('N').count() * 2 * 3).sum::<usize>());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shots_never_tunnel_through_a_wall_or_a_unit(
        space in prop::sample::select(vec!["square", "hex"]),
        speed in prop_oneof![0.5..4.0, 4.0..1e9],
        (from, to) in ((0..3, 0..5), (4..7, 0..5)),
        (bounces, living_wall) in (0..3, any::<bool>()),
    ) {
        let shot = format!(
            "delivery = {{ type = 'projectile', speed = {speed:.6}, bounces = {bounces} }}
            effects.hurt = {{ type = 'damage', amount = 1 }}"
        );
        // On hexes, a shot may pass between two units along the edge that they share.
        let (row, screen) = if living_wall && space == "square" { (".......\n", 5) } else { ("...#...\n", 0) };
        let unit = |name: &str, team, (x, y)| format!("{{ name = '{name}', type = 'dummy', team = '{team}', at = [{x}, {y}] }},");
        let units: String = (0..screen).map(|y| unit(&format!("screen{y}"), "blue", (3, y)))
            .chain([unit("ash", "red", from), unit("bay", "blue", to)])
            .collect();
        let scenario = format!(
            "ticks = 100\nmap = '''\n{}'''\nunit = [{units}]
            order = [{{ tick = 1, unit = 'ash', use = 'act', target = 'bay' }}]",
            row.repeat(5)
        );
        let events = play(&with_ability(space, &shot), &scenario).unwrap();
        prop_assert_eq!(count(&events, "spent"), 1);
        prop_assert!(events.iter().all(|event| event.name() != "damage" || event["target"] != "bay"));
    }
}
