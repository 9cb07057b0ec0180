//! Pins: how every scenario and pack test in `content/` and `tests/packs/` plays, in `tests/pins.txt`.
//!
//! A pin holds a digest of a match's `--json` output and its last hash, beside a hash of the content
//! that it played. `QUARREL_BLESS=1` adds and drops pins, and rewrites those whose content changed.
//! It rewrites any other only once `SIMULATION_VERSION` has gone up.
//!
//! To keep a debug build quick, a match stops before its ticks times its first units pass
//! [`UNIT_TICKS`], though it plays at least one. A scenario in which units travel on the plane
//! also stops after [`TRAVEL_TICKS`]. A scenario plays each of [`SEEDS`], or only the first if it has
//! over [`CROWD`] units. A test plays its own seed. After changing these numbers, delete the lines that
//! they affect and bless.

mod catalogue;
mod file;

use std::path::Path;

use quarrel_host::internal::Description;
use quarrel_host::{Content, Match, Options, SIMULATION_VERSION};
use rayon::prelude::*;

use self::catalogue::{Catalogue, Entry};
use self::file::{Mode, Pin, Pins, Play};
use crate::support::ROOT;

const SEEDS: [u64; 3] = [1, 2, 3];
const UNIT_TICKS: u32 = 40_000;
const TRAVEL_TICKS: u32 = 120;
const CROWD: usize = 1_000;

#[test]
fn every_scenario_and_pack_test_plays_as_pinned() {
    let catalogue = Catalogue::of(&["content", "tests/packs"]);
    let entries = catalogue.packs().into_par_iter().flat_map(|pack| catalogue.entries(pack));
    let pins = entries.flat_map_iter(pins_of);
    let played = Pins { version: SIMULATION_VERSION, pins: pins.collect() };
    let is_blessing = std::env::var("QUARREL_BLESS").is_ok_and(|bless| bless == "1");
    let mode = if is_blessing { Mode::Bless } else { Mode::Check };
    if let Err(failure) = played.settle(&Path::new(ROOT).join("tests/pins.txt"), mode) {
        panic!("{failure}");
    }
}

fn pins_of(entry: Entry) -> Vec<(String, Pin)> {
    let content = &entry.content;
    let game = Match::new(content, Options::default()).unwrap();
    let (units, description) = (game.alive(), serde_json::json!(Description::of(&game)));
    let mut roles = description["roles"].as_object().unwrap().values();
    let travels = description["map"]["space"] == "plane" && roles.any(|it| it["role"] == "move");
    let seeds = match entry.is_test {
        true => vec![None],
        false if units > CROWD => vec![Some(SEEDS[0])],
        false => SEEDS.map(Some).to_vec(),
    };
    let cap = (UNIT_TICKS / units.max(1) as u32).max(1);
    let cap = if travels && !entry.is_test { cap.min(TRAVEL_TICKS) } else { cap };
    let pin = |seed: Option<u64>| {
        let name = match seed {
            Some(seed) => format!("{} seed {seed}", entry.name),
            None => entry.name.clone(),
        };
        let play = play(&name, content, Options::default().with_seed(seed), cap);
        (name, Pin { content: short(&entry.hash), play })
    };
    seeds.into_iter().map(pin).collect()
}

/// Plays a match twice: with every event, and with none.
fn play(name: &str, content: &Content, options: Options, cap: u32) -> Play {
    let mut game = Match::new(content, options.clone()).unwrap();
    let (mut events, mut stream) = (0, blake3::Hasher::new());
    while !game.is_over() && game.tick() < cap {
        for event in game.step() {
            events += 1;
            stream.update(format!("{event}\n").as_bytes());
        }
    }
    let (ticks, hash) = (game.tick(), game.hash());

    let mut silent = Match::new(content, options).unwrap();
    silent.subscribe([]);
    while !silent.is_over() && silent.tick() < cap {
        silent.step();
    }
    assert_eq!(silent.hash(), hash, "{name} plays differently when no event is subscribed to");
    Play { ticks, events, stream: short(&stream.finalize().to_hex()), hash: short(&hash) }
}

/// 64 bits tell plays apart, and keep a pin to one line.
fn short(hex: &str) -> String {
    hex[..16].to_owned()
}
