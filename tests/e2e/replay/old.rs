//! A replay of another simulation version is shown as it was played.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use quarrel_host::internal::{Inspected, Intervention, Playhead, intervene};
use quarrel_host::{Event, Library, Loader, Match, Options, Order, Replay, Resume};
use serde_json::{Value, json};

use super::support::*;
use crate::support::{ROOT, files_in, folder, quarrel};

/// Scenarios that between them have every mechanic, and how far each is played.
const GAMES: [(&str, u32); 8] = [
    ("archery/courtyard", 60),
    ("arena/duel", 150),
    ("armoury/brawl", 60),
    ("armoury/showcase", 300),
    ("hexwar/skirmish", 330),
    ("horde/bolts-200", 12),
    ("runes/hunt", 100),
    ("vehicles/duel", 400),
];

/// A recording, and the view after each of its ticks.
fn play(scenario: &str, ticks: u32) -> (Vec<u8>, Vec<Value>) {
    let mut library = Library::default();
    library.add_pack(files_in(&format!("content/{}", scenario.split_once('/').unwrap().0)));
    let content = Loader::new(library).load(scenario).unwrap();
    let mut game = Match::new(&content, Options::default().with_ticks(ticks)).unwrap();
    let home = folder(&[]);
    game.record(fs::File::create(home.path().join("r")).unwrap());
    let mut views = vec![look(&game)];
    while !game.is_over() {
        game.step();
        views.push(look(&game));
    }
    (fs::read(home.path().join("r")).unwrap(), views)
}

/// The view, with all that the inspector shows of one unit but the standing orders.
fn look(game: &Match) -> Value {
    let view = game.view();
    let mut inspected = json!(
        view.units
            .iter()
            .max_by_key(|unit| &unit.name)
            .map(|unit| Inspected::of(game, &unit.name, None))
    );
    inspected["standing"].take();
    // A refusal may be for a wind-up or a channel, which are not drawn.
    for ability in inspected["abilities"].as_array_mut().into_iter().flatten() {
        ability["refusal"].take();
    }
    let mut view = picture(game);
    view["inspected"] = inspected;
    view
}

#[test]
fn a_later_version_draws_every_tick_of_todays_recordings() {
    for (scenario, ticks) in GAMES {
        let (file, views) = play(scenario, ticks);
        let replay = Replay::read(&of_another_simulation(&file)[..]).unwrap();
        let (mut playhead, mut events) = (Playhead::default(), Vec::new());
        for (tick, view) in (0..).zip(&views) {
            let (game, own) = playhead.show(&replay, tick).unwrap();
            assert_eq!(difference(&look(game), view), None, "{scenario} on tick {tick}");
            events.extend(own);
        }
        assert_eq!(lines(events), shown(&replay), "{scenario}");
        for tick in [views.len() - 2, views.len() / 3] {
            // Spawned units may be listed as this engine would have had them enter.
            let [sought, played] = [look(&replay.seek(tick as u32).unwrap()), views[tick].clone()]
                .map(|mut view| {
                    view["units"]
                        .as_array_mut()
                        .unwrap()
                        .sort_by_key(|unit| unit["name"].to_string());
                    view
                });
            assert_eq!(difference(&sought, &played), None, "{scenario}, seeking {tick}");
        }
    }
}

/// What events tell of a view.
fn told(view: &Value) -> Value {
    let mut view = view.clone();
    // Its script sets its hp, and no event says so.
    let is_silent = |unit: &&mut Value| unit["type"] == "timekeeper";
    for unit in view["units"].as_array_mut().unwrap().iter_mut().filter(is_silent) {
        unit["stats"].take();
    }
    let each = |list: &str, fields: &[&str]| {
        let pick = |it: &Value| Value::from_iter(fields.iter().map(|at| json!(it.pointer(at))));
        Value::from_iter(view[list].as_array().unwrap().iter().map(pick))
    };
    let unit = ["/name", "/type", "/team", "/at", "/stats/hp", "/statuses", "/items", "/equipped"];
    json!({
        "units": each("units", &unit),
        "shots": each("projectiles", &["/id", "/team"]),
        // In simulation 1, an aura kept its team when its giver changed sides.
        "areas": each("areas", &["/id", "/radius", "/strikes"]),
    })
}

#[test]
fn events_alone_give_the_units_shots_and_areas_of_every_tick() {
    for (scenario, ticks) in GAMES {
        let (file, views) = play(scenario, ticks);
        let replay = Replay::read(&with_events_alone(&of_another_simulation(&file))[..]).unwrap();
        let mut playhead = Playhead::default();
        for (tick, view) in (0..).zip(&views) {
            let drawn = picture(playhead.show(&replay, tick).unwrap().0);
            assert_eq!(difference(&told(&drawn), &told(view)), None, "{scenario} on tick {tick}");
            // These fly by plain numbers, and nothing steers them.
            if matches!(scenario, "arena/duel" | "horde/bolts-200" | "runes/hunt") {
                assert_eq!(drawn["projectiles"], view["projectiles"], "{scenario} on tick {tick}");
            }
        }
    }
}

#[test]
fn the_stored_replays_show_what_their_events_say() {
    for game in ["archery", "arena", "armoury", "fog", "hexwar", "horde", "runes", "vehicles"] {
        let file = Path::new(ROOT).join("tests/formats/games").join(game).join("v1.replay");
        let (replay, mut playhead) = (Replay::open(file).unwrap(), Playhead::default());
        let (mut places, last) = (BTreeMap::new(), *replay.ticks().end());
        for tick in replay.ticks().start() + 1..last {
            let (shown, events) = playhead.show(&replay, tick).unwrap();
            let mut views = vec![shown.view()];
            views.extend(
                (tick % 50 == 3 || tick + 1 == last).then(|| replay.seek(tick).unwrap().view()),
            );
            for event in events.iter().filter(|event| event.name() == "moved") {
                let to = [0, 1].map(|axis| event["to"][axis].as_f64().unwrap());
                places.insert(event["unit"].as_str().unwrap().to_owned(), to);
            }
            for unit in views.iter().flat_map(|view| &view.units) {
                let at = *places.entry(unit.name.clone()).or_insert(unit.at);
                assert_eq!(unit.at, at, "{} of {game} on tick {tick}", unit.name);
                let is_about =
                    |event: &&Event| event["target"] == *unit.name && event["hp"].is_number();
                // In `horde`, units regain hp after they are hit.
                if let Some(hit) = events.iter().rfind(is_about).filter(|_| game != "horde") {
                    assert_eq!(hit["hp"].as_f64(), Some(unit.stats["hp"]), "{game}: {hit}");
                }
            }
        }
    }
}

#[test]
fn a_stored_replay_without_its_last_snapshot_is_drawn_as_that_snapshot_has_it() {
    for game in ["archery", "arena", "armoury", "fog", "hexwar", "horde", "runes", "vehicles"] {
        let folder = Path::new(ROOT).join("tests/formats/games").join(game);
        let file = fs::read(folder.join("v1.replay")).unwrap();
        let last = chunks(&file).into_iter().rfind(|chunk| chunk.kind == b'S').unwrap();
        let [whole, drawn] = [&file[..], &file[..last.bytes.start]].map(|bytes| {
            let replay = Replay::read(bytes).unwrap();
            picture(Playhead::default().show(&replay, last.tick).unwrap().0)
        });
        assert_eq!(difference(&told(&drawn), &told(&whole)), None, "{game}");
        // A script steers a shot in `armoury`.
        if game != "armoury" {
            assert_eq!(drawn["projectiles"], whole["projectiles"], "{game}");
        }
        // Headings, mounts, pools and cooldowns follow from these games' plain numbers.
        if matches!(game, "archery" | "runes" | "vehicles") {
            assert_eq!(difference(&drawn["units"], &whole["units"]), None, "{game}");
        }
    }
}

/// The jab does 4 in the recording, and 9 by the rules that the file holds.
fn misremembered(gym: &Gym, is_another_version: bool) -> Replay {
    let mut game = gym.record(60);
    play_to(&mut game, 19);
    game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
    play_to(&mut game, 60);
    let file = fs::read(gym.file("match.replay")).unwrap();
    let file = tampered(&file, b'C', b"amount = 4", b"amount = 9");
    let file = if is_another_version { of_another_simulation(&file) } else { file };
    fs::write(gym.file("match.replay"), file).unwrap();
    gym.replay()
}

#[test]
fn a_replay_that_plays_differently_is_shown_as_recorded_whatever_version_it_claims() {
    for is_another_version in [true, false] {
        let gym = Gym::new();
        let replay = misremembered(&gym, is_another_version);
        let mut straight = gym.start(60);
        play_to(&mut straight, 17);
        let hp = |game: &Match| Vec::from_iter(game.view().units.iter().map(|it| it.stats["hp"]));
        assert_eq!(hp(&replay.seek(17).unwrap()), hp(&straight));
        assert_eq!(hp(Playhead::default().show(&replay, 17).unwrap().0), hp(&straight));
        let resumed = replay.resume(Resume::default().from_tick(17)).unwrap();
        assert_eq!((resumed.tick(), hp(&resumed)), (17, hp(&straight)));

        let why = quarrel(&gym, &["why", "match.replay", "--tick=16"]);
        assert!(why.code == 1 && why.stderr.contains("cannot be explained"), "{}", why.stderr);
        assert_eq!((&*why.stdout, why.stderr.contains("version 99")), ("", is_another_version));
        let resumed = quarrel(&gym, &["resume", "match.replay", "--from=17", "--json"]);
        assert!(
            resumed.stderr.contains("Units start as they were on tick 17"),
            "{}",
            resumed.stderr
        );
        assert!(
            resumed.events().iter().any(|event| event["tick"] == 20 && event["ability"] == "cross")
        );
        assert_eq!(quarrel(&gym, &["resume", "match.replay", "--from=0"]).stderr, "");
    }
}

#[test]
fn an_old_replay_is_drawn_through_its_reloads_and_an_admins_changes() {
    let gym = Gym::new();
    let mut game = gym.record(30);
    let mut views = vec![json!(game.view())];
    for tick in 1..=30 {
        if tick == 11 {
            gym.edit("rules.toml", "[status.dazed]", "[status.added]\n[status.dazed]");
            gym.edit("rules.toml", "hp = 100000", "hp = 500");
            gym.reload(&mut game);
        } else if tick == 20 {
            let set = Intervention::Set { unit: "ash".into(), stat: "hp".into(), value: 250.0 };
            intervene(&mut game, set).unwrap();
        }
        game.step();
        views.push(json!(game.view()));
    }
    let file = of_another_simulation(&fs::read(gym.file("match.replay")).unwrap());
    // Release 0.1.0 took no snapshot after a reload.
    let snapshot = chunks(&file).into_iter().find(|it| (it.kind, it.tick) == (b'S', 11)).unwrap();
    let older =
        with_events_alone(&[&file[..snapshot.bytes.start], &file[snapshot.bytes.end..]].concat());
    for file in [file, older] {
        let replay = Replay::read(&file[..]).unwrap();
        for tick in [10, 11, 12, 20, 29] {
            let game = replay.seek(tick).unwrap();
            let shown = Playhead::default().show(&replay, tick).unwrap().0.view();
            for view in [game.view(), shown] {
                assert_eq!(told(&json!(view)), told(&views[tick as usize]), "on tick {tick}");
            }
        }
    }
}

/// At three uses in a turn of seven ticks, the seventh adds nothing to a charge. At seven, it does.
#[test]
fn a_charge_is_drawn_ready_when_an_item_speeds_it_up_on_a_tick_that_would_have_been_idle() {
    let gym = Gym::new();
    gym.edit("rules.toml", "[rules]", "[rules]\nticks_per_turn = 7");
    gym.edit("rules.toml", "cadence.cooldown = 3", "cadence.per_turn = 3");
    gym.edit("scenarios/bout.toml", ", brain = \"corner\"", "");
    let haste = "[item.haste]\nslot = 'hand'\nadjust.fast = { of = 'per_turn', set = 7 }";
    gym.edit("rules.toml", "[status.dazed]", &format!("[status.dazed]\n{haste}"));
    gym.edit("rules.toml", "slots = ", "carry.haste = 1\nslots = ");
    let mut game = gym.start(9);
    play_to(&mut game, 4);
    game.order(Order::new("birch", "jab").at_unit("ash")).unwrap();
    play_to(&mut game, 6);
    let wait = |game: &Match| json!(game.view())["units"][1]["cooldowns"]["jab"].clone();
    assert_eq!(wait(&game), 1);

    game.record(fs::File::create(gym.file("match.replay")).unwrap());
    game.order(Order::new("birch", "equip").with("item", "haste")).unwrap();
    play_to(&mut game, 9);
    let file = of_another_simulation(&fs::read(gym.file("match.replay")).unwrap());
    let replay = Replay::read(&file[..]).unwrap();
    assert_eq!(wait(Playhead::default().show(&replay, 7).unwrap().0), 0);
}
