//! The samples of the pack `spar`, whose replay has an order, a failed reload and a reload.

use std::fs;
use std::path::{Path, PathBuf};

use quarrel_host::{Match, Replay, Resume};

use crate::replay::support::*;
use crate::support::ROOT;

fn stored(file: &str) -> PathBuf {
    Path::new(ROOT).join("tests/formats").join(file)
}

fn text(file: &str) -> String {
    fs::read_to_string(stored(file)).unwrap().replace('\r', "")
}

#[test]
fn the_stored_replay_still_opens() {
    let replay = Replay::open(stored("v1.replay")).unwrap();
    assert_eq!(shown(&replay), text("v1.jsonl"));
    assert_eq!(replay.seek(45).unwrap().tick(), 45);
    if let Err(error) = replay.verify() {
        assert!(error.to_string().contains("recorded with simulation version"), "{error}");
    }
}

#[test]
fn the_stored_save_and_snapshot_still_play_on() {
    let saved = Replay::open(stored("v1.save")).unwrap().resume(Resume::default()).unwrap();
    let restored = Match::restore(saved.content(), &fs::read(stored("v1.snapshot")).unwrap());
    for mut game in [saved, restored.unwrap()] {
        assert_eq!(game.tick(), 30);
        let events = play_to(&mut game, 60);
        let jabs = events.iter().filter(|event| event["ability"] == "jab" && event["amount"] == 5);
        assert!(jabs.map(|event| event.tick()).eq((31..=60).step_by(3)));
        assert!(game.is_over());
    }
}
