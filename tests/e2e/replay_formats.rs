//! The pinned hashes, and a sample of each stored format. `QUARREL_BLESS=1` rewrites the hashes.
//! It never rewrites a sample, which stands for the files that users already have.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use quarrel_host::{Library, Loader, Match, Options, Order, Replay, Resume, SIMULATION_VERSION};

use crate::replay_support::*;
use crate::support::ROOT;

const ADVICE: &str = "matches play differently now. If that is meant, raise SIMULATION_VERSION \
    (once for each release) and run `QUARREL_BLESS=1 cargo test --test e2e replay_formats`";

fn stored(file: &str) -> PathBuf {
    static BLESS: Once = Once::new();
    let folder = Path::new(ROOT).join("tests/formats");
    if std::env::var_os("QUARREL_BLESS").is_some() {
        BLESS.call_once(|| bless(&folder));
    }
    folder.join(file)
}

fn pins() -> String {
    let mut game = Gym::new().start(60);
    let hashes = [0, 1, 10, 60].map(|tick| {
        play_to(&mut game, tick);
        format!("tick {tick}: {}\n", game.hash())
    });
    format!("simulation version {SIMULATION_VERSION}\n{}", hashes.concat())
}

fn bless(folder: &Path) {
    fs::write(folder.join("pins.txt"), pins()).unwrap();
    if folder.join("v1.replay").exists() {
        return;
    }
    // From memory, so that the samples hold no path of this machine's.
    let load = |amount| {
        let read = |file| fs::read_to_string(folder.join("spar").join(file)).unwrap();
        let mut library = Library::default();
        library.add_pack(FILES.map(|file| (file, read(file).replace("amount = 4", amount))));
        Loader::new(library).load("spar/bout")
    };
    let mut game = Match::new(&load("amount = 4").unwrap(), Options::default()).unwrap();
    game.record(fs::File::create(folder.join("v1.replay")).unwrap());
    let mut events = play_to(&mut game, 10);
    game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
    game.reload_failed(&load("amount =").err().unwrap());
    game.reload(&load("amount = 5").unwrap()).unwrap();
    events.extend(play_to(&mut game, 30));
    game.save(folder.join("v1.save")).unwrap();
    fs::write(folder.join("v1.snapshot"), game.snapshot()).unwrap();
    events.extend(play_to(&mut game, 60));
    fs::write(folder.join("v1.jsonl"), lines(events)).unwrap();
}

fn text(file: &str) -> String {
    fs::read_to_string(stored(file)).unwrap().replace('\r', "")
}

#[test]
fn a_change_of_behaviour_needs_a_new_simulation_version() {
    assert_eq!(pins(), text("pins.txt"), "{ADVICE}");
}

#[test]
fn the_stored_replay_still_opens() {
    let replay = Replay::open(stored("v1.replay")).unwrap();
    assert_eq!(shown(&replay), text("v1.jsonl"));
    assert_eq!(replay.seek(45).unwrap().tick(), 45);
    if let Err(error) = replay.verify() {
        assert!(
            error.to_string().contains("recorded with simulation version"),
            "{error}: {ADVICE}"
        );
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
