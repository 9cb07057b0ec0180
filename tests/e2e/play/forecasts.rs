//! Forecasts, the chance in a miss, and what is hidden from views and accounts.

use quarrel_host::{Content, Library, Loader, Match, Options, Order};
use serde_json::json;

use crate::support::{folder, quarrel};

const RULES: &str = r#"
stat.skill.default = 0.5
stat.armour = { default = 1, audience = "team" }
unit.shooter = { stats.hp = 9, adjust.keen = { of = "accuracy", add = 0.1 }, adjust.strong = { of = "damage_dealt", add = 1 } }
unit.mark = { stats.hp = 1000000, adjust.tough = { of = "damage_taken", mul = 0.5 }, hooks.before_damage = "main.parry" }

[ability.sword]
innate = true
reach.range = 9
accuracy.stat = "skill"
effects.cut = { type = "damage", amount.roll = [3, 5], on.done.crit = { type = "damage", amount = 7, chance = 0.3 } }

[ability.rifle]
innate = true
reach.range = 9
delivery = { type = "projectile", speed = 20 }
accuracy.lua = "main.aim"
effects.hurt = { type = "damage", amount.lua = "main.wound" }

[ability.musket]
innate = true
reach.range = 9
delivery = { type = "ray", scatter = 1 }
effects.hurt = { type = "damage", amount = 5 }

[ability.grenade]
innate = true
reach.range = 9
delivery = { type = "projectile", speed = 20, lobbed = true, scatter = 2, on_end.burst = { type = "use", ability = "blast" } }

[ability.blast]
delivery = { type = "area", radius = 1, falloff = 0.5 }
effects.hurt = { type = "damage", amount = 19 }

[ability.spray]
innate = true
reach.range = 9
accuracy = 0.7
delivery = { type = "area", radius = 8, arc = 30, falloff = 0 }
effects.hurt = { type = "damage", amount = 19 }

[ability.bonfire]
innate = true
reach.range = 9
delivery = { type = "area", radius = 1, duration = 5, interval = 1 }
effects.hurt = { type = "damage", amount = 4 }

[ability.probe]
innate = true
reach.range = 9
accuracy = 0
effects.hurt = { type = "damage", amount.target_stat = "armour" }
"#;

const SCRIPT: &str = "
local main = {}
function main.aim(ctx) return 1 - ctx.distance / 10 end
function main.wound(ctx) return ctx:chance(0.2) and 11 or 5 end
function main.parry(ctx) return ctx.amount - 1 end
return main";

/// `ash` and `bay` are four apart in a row. `more` lists further units.
fn content(rules: &str, more: &str) -> Content {
    let scenario = format!(
        "ticks = 9999\nmap.size = [9, 7]\nunit = [
            {{ name = 'ash', type = 'shooter', team = 'red', at = [1, 3] }},
            {{ name = 'bay', type = 'mark', team = 'blue', at = [5, 3] }}, {more}]"
    );
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'range'\nversion = '1.0.0'".to_owned()),
        ("rules.toml", format!("{RULES}\n[rules]\n{rules}")),
        ("scripts/main.lua", SCRIPT.into()),
        ("scenarios/it.toml", scenario),
    ]);
    Loader::new(library).load("range/it").unwrap()
}

fn at_bay(ability: &str) -> Order {
    Order::new("ash", ability).at_unit("bay")
}

#[test]
fn a_forecast_follows_the_rules_and_changes_nothing() {
    let mut game = Match::new(&content("", ""), Options::default()).unwrap();
    let hash = game.hash();
    let mut odds = |ability, from| {
        let it = game.forecast(&at_bay(ability), from, None).unwrap().unwrap();
        assert!(it.exact, "{ability}");
        [it.chance, it.least, it.most]
    };
    // Each hit gains 1, is halved, and loses 1.
    assert_eq!(odds("sword", None), [0.6, 1.0, 2.0 + 3.0]);
    assert_eq!(odds("rifle", None), [0.7, 2.0, 5.0]);
    assert_eq!(odds("rifle", Some([3.0, 3.0])), [0.9, 2.0, 5.0]);
    // Nine of the 25 cells are within the blast.
    assert_eq!(odds("grenade", None), [0.36, 4.0, 9.0]);
    assert_eq!(odds("spray", None), [0.8, 4.0, 4.0]);
    assert_eq!(game.hash(), hash);
}

#[test]
fn a_forecast_agrees_with_what_then_happens() {
    const USES: usize = 400;
    for space in ["square", "hex", "plane"] {
        let mut game = Match::new(
            &content(&format!("space = '{space}'"), ""),
            Options::default().with_seed(7),
        )
        .unwrap();
        for ability in ["sword", "rifle", "musket", "grenade", "spray"] {
            let forecast = game.forecast(&at_bay(ability), None, None).unwrap().unwrap();
            let mut hits = Vec::new();
            for _ in 0..USES {
                game.order(at_bay(ability)).unwrap();
                let events = game.step();
                let amounts = Vec::from_iter(
                    events
                        .iter()
                        .filter(|it| it.name() == "damage")
                        .map(|it| it["amount"].as_f64().unwrap()),
                );
                hits.extend((!amounts.is_empty()).then(|| amounts.iter().sum::<f64>()));
                for miss in events.iter().filter(|it| it.name() == "missed") {
                    assert_eq!(miss["chance"].as_f64(), Some(forecast.chance));
                }
            }
            // Four standard deviations, and more where the scatter is sampled.
            let slack = 4.0 * (0.25 / USES as f64).sqrt() + if forecast.exact { 0.0 } else { 0.05 };
            let what = format!("{ability} on {space}: {forecast:?}, and {} hits", hits.len());
            assert!((hits.len() as f64 / USES as f64 - forecast.chance).abs() < slack, "{what}");
            assert!(
                (hits.iter().sum::<f64>() / USES as f64 - forecast.expected).abs()
                    < slack * forecast.most,
                "{what}"
            );
            assert_eq!(
                forecast.exact,
                space != "plane" || !["musket", "grenade"].contains(&ability),
                "{what}"
            );
            if forecast.exact {
                hits.sort_by(f64::total_cmp);
                assert_eq!(
                    [hits[0], hits[hits.len() - 1]],
                    [forecast.least, forecast.most],
                    "{what}"
                );
            }
        }
    }
}

#[test]
fn a_forecast_and_a_miss_tell_a_team_only_what_it_may_know() {
    // Red sees `bay` through `eye`, but sees `lurker`, which is in the way, only with the longer sight.
    let others = "{ name = 'eye', type = 'shooter', team = 'red', at = [6, 3] }, { name = 'lurker', type = 'mark', team = 'blue', at = [3, 3] }";
    let start = |sight| {
        Match::new(&content(&format!("sight = {sight}"), others), Options::default()).unwrap()
    };
    let chance =
        |sight| start(sight).forecast(&at_bay("rifle"), None, None).unwrap().unwrap().chance;
    assert_eq!([chance(1), chance(2)], [0.7, 0.0]);
    let mut game = start(1);
    let mut refusal =
        |name| game.forecast(&at_bay("rifle"), None, Some(name)).unwrap_err().to_string();
    assert_eq!(refusal("lurker"), refusal("nobody").replace("nobody", "lurker"));
    assert_eq!(game.forecast(&at_bay("probe"), None, None).unwrap(), None);
    game.order(at_bay("probe")).unwrap();
    let chance_in = |events: Vec<quarrel_host::Event>| {
        events.iter().find(|it| it.name() == "missed").unwrap()["chance"].clone()
    };
    assert_eq!(chance_in(game.step()), json!(0.1));
    assert_eq!(chance_in(game.events_for("red").unwrap()), json!(null));
}

const LEDGER: &str = r#"
[rules]
[stat.tally]
look.hidden = true
[status.marked]
look.hidden = true
[status.burning]
[unit.man]
stats.hp = 9
abilities = ["bookkeep", "wild"]
adjust.drunk = { of = "accuracy", add = -0.5 }
[ability.wild]
reach.range = 1
accuracy = 0.5
[ability.bookkeep]
look.hidden = true
reach.range = 1
effects.a = { type = "status", status = "marked" }
effects.b = { type = "status", status = "burning" }
effects.c = { type = "damage", amount = 2 }
"#;

const BOUT: &str = r#"
ticks = 1
map = ".."
unit = [{ name = "ash", type = "man", team = "red", at = [0, 0] }, { name = "bay", type = "man", team = "blue", at = [1, 0] }]
order = [{ tick = 1, unit = "ash", use = "bookkeep", target = "bay" }, { tick = 1, unit = "bay", use = "wild", target = "ash" }]
"#;

const LEDGER_FILES: [(&str, &str); 3] = [
    ("pack.toml", "name = 'ledger'\nversion = '1.0.0'"),
    ("rules.toml", LEDGER),
    ("scenarios/it.toml", BOUT),
];

#[test]
fn views_and_accounts_leave_out_what_is_hidden_and_why_explains_a_miss() {
    let home = folder(&LEDGER_FILES);
    let played = quarrel(&home, &["run", "scenarios/it.toml", "--record", "it.replay"]);
    for account in [played, quarrel(&home, &["replay", "it.replay"])] {
        let text = account.stdout;
        assert!(
            text.contains("bay gains burning") && text.contains("ash hits bay for 2"),
            "{text}{}",
            account.stderr
        );
        assert!(!text.contains("marked") && !text.contains("bookkeep"), "{text}");
    }
    let why = quarrel(&home, &["why", "it.replay", "--ability", "wild", "--json"]).events();
    let steps = Vec::from_iter(
        why[0]["why"].as_array().unwrap().iter().map(|it| it["value"].as_f64().unwrap()),
    );
    assert_eq!(steps, [0.5, 0.0, 0.0]);

    let mut library = Library::default();
    library.add_pack(LEDGER_FILES);
    let mut game =
        Match::new(&Loader::new(library).load("ledger/it").unwrap(), Options::default()).unwrap();
    game.step();
    let bay = &game.view().units[1];
    assert_eq!(bay.statuses, ["burning"]);
    assert!(bay.stats.keys().eq(["hp"]) && bay.cooldowns.keys().eq(["wild"]));
}

#[test]
fn the_forecast_of_an_area_that_lingers_is_not_exact() {
    let mut game = Match::new(&content("", ""), Options::default()).unwrap();
    assert!(!game.forecast(&at_bay("bonfire"), None, None).unwrap().unwrap().exact);
}
