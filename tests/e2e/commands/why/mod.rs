//! The steps behind hits and refusals.

mod hits;
mod refusals;

use quarrel_host::{Content, Event, Library, Loader, Match, Options, Replay};
use serde_json::{Value, json};

use crate::support::{folder, quarrel};

const MANIFEST: &str = "name = 'lab'\nversion = '1.0.0'";

fn load(rules: &str, script: &str, scenario: &str) -> Content {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", MANIFEST),
        ("rules.toml", rules),
        ("scripts/lab.lua", script),
        ("scenarios/try.toml", scenario),
    ]);
    Loader::new(library).load("lab/try").unwrap_or_else(|error| panic!("{error}\n{rules}"))
}

fn explaining(content: &Content) -> Match {
    let mut game = Match::new(content, Options::default()).unwrap();
    game.explain_events(true);
    game
}

fn play_out(game: &mut Match) -> Vec<Event> {
    std::iter::from_fn(|| (!game.is_over()).then(|| game.step())).flatten().collect()
}

/// The value and the line of each step.
fn outline(event: &Event) -> Vec<Value> {
    let steps = event["why"].as_array().unwrap().iter();
    steps.map(|step| json!([step["value"], step["line"]])).collect()
}

fn first_hit(events: &[Event]) -> &Event {
    events.iter().find(|event| event.name() == "damage").unwrap()
}

const RULES: &str = "[rules]
[unit.archer]
abilities = ['shoot']
adjust.aura = { of = 'damage_dealt', mul = 1.5 }
[unit.knight]
stats.hp = 12
adjust.armour = { of = 'damage_taken', add = -2 }
hooks.before_damage = 'lab.crack'
[ability.shoot]
reach.range = 4
delivery = { type = 'projectile', speed = 1 }
effects.hit = { type = 'damage', amount = 10 }
[system.nosy]
on.damage = 'lab.overhear'
";
const SCRIPT: &str = "local lab = {}
function lab.crack(ctx) return ctx.amount + 1 end
function lab.overhear(ctx) ctx.state.heard = ctx.event end
return lab";
const DUEL: &str = "ticks = 5
map = '.......'
unit = [
  { name = 'ada', type = 'archer', team = 'red', at = [0, 0] },
  { name = 'bo', type = 'knight', team = 'blue', at = [3, 0] },
]
order = [
  { tick = 1, unit = 'ada', use = 'shoot', target = 'bo' },
  { tick = 2, unit = 'ada', use = 'shoot', target = [6, 0] },
]";

/// 10, times the aura, less the armour, plus the hook's 1, and then only the 12 hp that there are.
fn worked_by_hand() -> [Value; 5] {
    [json!([10, 12]), json!([15, 4]), json!([13, 7]), json!([14, 2]), json!([12, null])]
}

#[test]
fn neither_the_hash_nor_a_recording_nor_a_team_hears_of_them() {
    let (content, home) = (load(RULES, SCRIPT, DUEL), folder(&[]));
    let (mut game, file) = (explaining(&content), home.path().join("r"));
    game.record(std::fs::File::create(&file).unwrap());
    let events = std::iter::from_fn(|| (!game.is_over()).then(|| game.step_checked().unwrap()));
    assert_eq!(outline(first_hit(&Vec::from_iter(events.flatten()))), worked_by_hand());
    assert!(first_hit(&game.events_for("blue").unwrap())["why"].is_null());
    let plain = play_out(&mut Match::new(&content, Options::default()).unwrap());
    let replay = Replay::open(&file).unwrap();
    assert_eq!(replay.events(0).map(Result::unwrap).collect::<Vec<_>>(), plain);
    replay.verify().unwrap();
}

#[test]
fn a_shot_keeps_the_steps_of_its_launch_through_a_reload() {
    let mut game = explaining(&load(RULES, SCRIPT, DUEL));
    game.step();
    let edited = RULES.replace("amount = 10", "amount = 1").replace("mul = 1.5", "mul = 2");
    // An effect that comes earlier gives the shot's own another id.
    let edited = edited + "[ability.aim]\neffects.wait = { type = 'cancel' }";
    game.reload(&load(&edited, SCRIPT, DUEL)).unwrap();
    assert_eq!(outline(first_hit(&play_out(&mut game))), worked_by_hand());
}

#[test]
fn a_shot_older_than_the_explanations_starts_from_its_launch() {
    let mut game = Match::new(&load(RULES, SCRIPT, DUEL), Options::default()).unwrap();
    game.step();
    game.explain_events(true);
    let steps = outline(first_hit(&play_out(&mut game)));
    assert_eq!((&steps[0], &steps[1..]), (&json!([15, 12]), &worked_by_hand()[2..]));
}

#[test]
fn the_command_lists_selects_and_shows_patches() {
    let home = folder(&[
        ("lab/pack.toml", MANIFEST),
        ("lab/rules.toml", RULES),
        ("lab/scripts/lab.lua", SCRIPT),
        ("lab/scenarios/try.toml", DUEL),
        ("blunt/pack.toml", "name = 'blunt'\nversion = '1.0.0'\ndepends = ['lab']"),
        ("blunt/a.toml", "[[patch]]\ntarget = 'ability.shoot'\nmul.effects.hit.amount = 0.4"),
    ]);
    assert_eq!(quarrel(&home, &["run", "lab/try", "--pack", "blunt", "--record", "r"]).code, 0);
    std::fs::remove_dir_all(home.path().join("lab")).unwrap();
    let why = |args: &[&str]| quarrel(&home, &[&["why", "r"], args].concat());

    let listed = why(&["--json"]).events();
    assert_eq!(Vec::from_iter(listed.iter().map(|event| &event["event"])), ["refused", "damage"]);
    assert!(listed.iter().all(|event| event["why"].is_null()));

    let hit = why(&["--unit", "bo"]).stdout;
    let rows: Vec<_> = hit.trim().lines().skip(1).map(|row| row.split_whitespace()).collect();
    let ends = rows.into_iter().map(|mut words| [words.next().unwrap(), words.last().unwrap()]);
    let expected = [
        ["10", "lab/rules.toml:12"],
        ["4", "blunt/a.toml:3"],
        ["6", "lab/rules.toml:4"],
        ["4", "lab/rules.toml:7"],
        ["5", "lab/scripts/lab.lua:2"],
    ];
    assert_eq!(Vec::from_iter(ends), expected, "{hit}");

    let refused = why(&["--tick", "2", "--json"]).events();
    assert_eq!((refused.len(), &refused[0]["why"][1]["value"]), (1, &json!(6)));
    assert_eq!(why(&["--ability", "shoot", "--json"]).events().len(), 2);
    let nothing = why(&["--unit", "cy"]);
    assert!(
        nothing.code == 1 && nothing.stderr.contains("no hit or refusal"),
        "{}",
        nothing.stderr
    );
}
