//! Editing the shipped games while they are being played.

use std::fs;

use quarrel_host::{Event, Match, Options, Order, Replay};

use crate::support::{copy_of, loader, write};

/// Archery's shots take no time to fly, so there a spell's wind-up is what is under way.
fn is_shooting(game: &Match, events: &[Event]) -> bool {
    let casts = |event: &Event| event.name() == "used" && event["ability"] == "fire_bolt";
    !game.view().projectiles.is_empty() || events.iter().any(casts)
}

#[test]
fn each_game_takes_an_edit_with_shots_in_flight_and_its_recording_verifies() {
    for (pack, scenario, file, [old, new]) in [
        ("arena", "duel", "weapons.toml", ["speed = 2", "speed = 3"]),
        ("archery", "courtyard", "abilities.toml", ["windup = 8", "windup = 12"]),
        ("runes", "hunt", "attacks.toml", ["tiles_per_tick = 6", "tiles_per_tick = 2"]),
        ("vehicles", "duel", "parts.toml", ["speed = 1.333333", "speed = 2"]),
    ] {
        let home = copy_of(pack);
        let (file, recording) = (home.path().join(pack).join(file), home.path().join("r"));
        let scenario = home.path().join(format!("{pack}/scenarios/{scenario}.toml"));
        let load = || loader().load(scenario.to_str().unwrap()).unwrap();
        let mut game = Match::new(&load(), Options::default().with_ticks(200)).unwrap();
        game.record(fs::File::create(&recording).unwrap());
        if pack == "vehicles" {
            // The rovers are slow to find each other.
            game.order(Order::new("red_rover", "fire")).unwrap();
        }
        let mut events = Vec::new();
        while !is_shooting(&game, &events) {
            assert!(!game.is_over(), "nobody shot in {pack}");
            events = game.step();
        }
        write(&file, &fs::read_to_string(&file).unwrap().replacen(old, new, 1));
        game.reload(&load()).unwrap();
        let events: Vec<_> = (0..20).flat_map(|_| game.step_checked().unwrap()).collect();
        let [from, to] = [old, new].map(|text| text.split_once(" = ").unwrap().1);
        assert!(events[0]["changes"].to_string().contains(&format!("{from} -> {to}")), "{pack}");
        let faults: Vec<_> = events.iter().filter(|event| event.name() == "fault").collect();
        assert!(faults.is_empty(), "{pack}: {faults:?}");
        game.stop_recording();
        fs::remove_dir_all(home.path().join(pack)).unwrap();
        let replay = Replay::open(&recording).unwrap();
        assert_eq!(*replay.ticks().end(), game.tick());
        replay.verify().unwrap();
    }
}
