//! A replay, a save and a snapshot of each game. The replay was stopped on the tick that the other
//! two were taken after, so its events say what they must hold.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use quarrel_host::{Event, Match, Orders, Replay, Resume, SIMULATION_VERSION};
use serde_json::{Value, json};

use super::pending::{Pending, has};
use crate::replay::support::{play_to, shown};
use crate::support::{ROOT, quarrel};

/// How far past its tick a replay or a snapshot is played. The save is played to the end.
const FURTHER: u32 = 100;

struct Sample {
    game: &'static str,
    tick: u32,
    /// The start of the BLAKE3 hash of what `--json` printed as the replay was recorded.
    printed: &'static str,
    /// How many shots and areas are under way.
    shots: usize,
    areas: usize,
    /// Parts of events that the rules make certain to follow, whatever is drawn.
    follows: Vec<Value>,
}

impl Sample {
    fn file(&self, name: &str) -> PathBuf {
        Path::new(ROOT).join("tests/formats/games").join(self.game).join(name)
    }

    fn check(&self) {
        let replay = Replay::open(self.file("v1.replay")).unwrap();
        assert!(!replay.is_cut_short() && *replay.ticks().end() == self.tick);
        assert_eq!(&blake3::hash(shown(&replay).as_bytes()).to_hex()[..16], self.printed);
        match replay.verify() {
            Ok(()) => assert_eq!(SIMULATION_VERSION, 1),
            Err(error) => assert!(error.to_string().contains("simulation version 1 "), "{error}"),
        }

        let recorded: Vec<_> = replay.events(0).map(Result::unwrap).collect();
        let pending = Pending::after(&recorded);
        assert_eq!((pending.shots.len(), pending.areas.len()), (self.shots, self.areas));
        let play_on = |mut game: Match, last: u32| {
            assert_eq!(game.tick(), self.tick);
            assert_has_units(&game, &recorded.last().unwrap()["units"]);
            pending.assert_held_by(&game.view());
            let events = play_to(&mut game, last);
            assert_no_fault(&events);
            pending.assert_settled_by(&events);
            for wanted in &self.follows {
                assert!(events.iter().any(|event| has(event, wanted)), "no event has {wanted}");
            }
            game
        };

        let save = Replay::open(self.file("v1.save")).unwrap();
        assert!(save.is_save());
        let ended = play_on(save.resume(Resume::default()).unwrap(), u32::MAX);
        assert!(ended.is_over());
        let (snapshot, last) = (fs::read(self.file("v1.snapshot")).unwrap(), self.tick + FURTHER);
        play_on(Match::restore(ended.content(), &snapshot).unwrap(), last);
        assert!(
            play_on(replay.resume(Resume::default().with_ticks(last)).unwrap(), last).is_over()
        );

        let again = Resume::default().from_tick(*replay.ticks().start());
        let mut game = replay.resume(again.with_orders(Orders::Recorded)).unwrap();
        assert_no_fault(&play_to(&mut game, self.tick));
        assert_eq!(game.tick(), self.tick);
    }
}

fn assert_no_fault(events: &[Event]) {
    if let Some(fault) = events.iter().find(|event| event.name() == "fault") {
        panic!("{fault}");
    }
}

/// `recorded` is the `units` of an `ended` event.
fn assert_has_units(game: &Match, recorded: &Value) {
    let units = game.view().units;
    let living = recorded.as_object().unwrap().iter().filter(|(_, unit)| unit["alive"] == true);
    assert_eq!(
        units.iter().map(|unit| &unit.name).collect::<BTreeSet<_>>(),
        living.map(|(name, _)| name).collect()
    );
    for unit in units {
        let (name, was) = (&unit.name, &recorded[&unit.name]);
        assert_eq!((&json!(unit.kind), &json!(unit.team)), (&was["type"], &was["team"]), "{name}");
        assert_eq!(unit.at, [0, 1].map(|axis| was["at"][axis].as_f64().unwrap()), "{name}");
        for (stat, value) in was["stats"].as_object().unwrap() {
            assert_eq!(unit.stats.get(stat).copied(), value.as_f64(), "{stat} of {name}");
        }
        assert_eq!(json!(unit.items), was["items"], "{name}");
    }
}

#[test]
fn hexes_with_standing_orders_and_a_status() {
    let follows = vec![json!({ "event": "status_ended", "unit": "red_gun", "status": "rallied" })];
    Sample { game: "hexwar", tick: 320, printed: "ab6292d4f964b53b", shots: 0, areas: 0, follows }
        .check();
}

#[test]
fn the_plane_with_programs_a_shot_and_a_channel() {
    let follows =
        vec![json!({ "event": "channel_ended", "unit": "red_rover", "ability": "repair" })];
    Sample {
        game: "vehicles",
        tick: 970,
        printed: "6244f75e6873930d",
        shots: 1,
        areas: 0,
        follows,
    }
    .check();
}

#[test]
fn wind_ups() {
    // Each of these two uses is winding up, and will hit or miss.
    let follows = vec![
        json!({ "source": "blue_mage", "ability": "fire_bolt", "use": 31 }),
        json!({ "source": "red_archer", "ability": "attack", "use": 37 }),
    ];
    Sample { game: "archery", tick: 23, printed: "9136c9e37a68995b", shots: 0, areas: 0, follows }
        .check();
}

#[test]
fn bouncing_shots_and_fused_areas() {
    let follows = [17, 18].map(|id| json!({ "event": "area_struck", "id": id, "tick": 15 })).into();
    Sample { game: "arena", tick: 10, printed: "a25bc7dd191ddd0b", shots: 2, areas: 2, follows }
        .check();
}

#[test]
fn channels_statuses_a_burst_and_script_state() {
    let follows = vec![
        json!({ "event": "channel_ended", "unit": "captor", "ability": "capture_beam" }),
        // The scenario orders a new target on tick 25.
        json!({ "event": "channel_ended", "unit": "burner", "reason": "replaced", "tick": 25 }),
        // These were added `until` these ticks.
        json!({ "event": "status_ended", "status": "ruptured", "reason": "expired", "tick": 21 }),
        json!({ "event": "status_ended", "status": "controlled", "reason": "expired", "tick": 22 }),
        json!({ "event": "launched", "ability": "charged_burst", "use": 1 }),
    ];
    Sample { game: "armoury", tick: 7, printed: "af84d4324532e627", shots: 6, areas: 1, follows }
        .check();
}

#[test]
fn homing_shots_gear_and_styles() {
    let follows = Vec::new();
    Sample { game: "runes", tick: 4, printed: "482324aa851483c5", shots: 2, areas: 0, follows }
        .check();
}

#[test]
fn a_horde_with_the_random_brain() {
    let follows = ["sidestep", "jab", "bolt", "jump", "scripted_strike"]
        .map(|ability| json!({ "event": "used", "ability": ability }))
        .into();
    Sample { game: "horde", tick: 10, printed: "b09c901d2619dee5", shots: 25, areas: 0, follows }
        .check();
}

/// Each hunter is one cell from where it last saw its quarry, and can next walk on tick 7. The bell
/// has rung once, on tick 4, and rings every third tick.
fn what_follows_in_the_fog() -> Vec<Value> {
    let mut follows = vec![json!({ "event": "rang", "tick": 7, "rings": 2, "word": "dong" })];
    let hunters = ["chaser", "kiter", "hider", "dodger", "builder", "packer"];
    for (lane, hunter) in hunters.into_iter().enumerate() {
        follows.push(json!({ "event": "moved", "unit": hunter, "to": [4, 4 * lane], "tick": 7 }));
        follows.push(json!({ "event": "damage", "source": hunter }));
    }
    follows
}

#[test]
fn std_brains_mid_chase_and_a_timer() {
    let follows = what_follows_in_the_fog();
    Sample { game: "fog", tick: 5, printed: "fb1285124e65a534", shots: 0, areas: 0, follows }
        .check();
}

#[test]
fn the_current_std_brains_take_over_a_stored_chase() {
    assert_chase_goes_on(&["resume", "games/fog/v1.save", "--current", "--json"]);
}

#[test]
fn a_chase_that_the_engine_remembers_goes_on() {
    assert_chase_goes_on(&["resume", "games/fog/simulation2.save", "--json"]);
}

fn assert_chase_goes_on(args: &[&str]) {
    let events = quarrel(Path::new(ROOT).join("tests/formats"), args).events();
    assert_eq!(events.iter().find(|event| event["event"] == "fault"), None);
    for wanted in what_follows_in_the_fog() {
        let fields = wanted.as_object().unwrap();
        let fits = |event: &Value| fields.iter().all(|(key, value)| event[key] == *value);
        assert!(events.iter().any(fits), "no event has {wanted}");
    }
}
