//! Times seeking in a 100,000-tick replay, against playing one snapshot interval.
//!
//! `cargo run --release -p quarrel-host --example seek`

use std::error::Error;
use std::fs::File;
use std::time::{Duration, Instant};

use quarrel_host::{Library, Loader, Match, Options, Replay};

const TICKS: u32 = 100_000;
/// The ticks between two snapshots of a match as busy as this one.
const INTERVAL: u32 = 256;
const UNITS: u32 = 32;

const RULES: &str = r#"
    [rules]
    [unit.boxer]
    stats.hp = 1000000
    brain = "random"
    abilities = ["hop", "jab"]
    [ability.hop]
    phase = "move"
    reach.range = 1
    effects.go = { type = "teleport" }
    [ability.jab]
    reach.range = 1
    effects.hurt = { type = "damage", amount = { lua = "jab.amount" } }
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let units = (0..UNITS).map(|n| {
        let (team, x, y) = (n % 2, n % 8, n / 8 * 2);
        format!("[[unit]]\nname = 'u{n}'\ntype = 'boxer'\nteam = 't{team}'\nat = [{x}, {y}]\n")
    });
    let (map, units) = ("........\n".repeat(8), units.collect::<String>());
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'ring'\nversion = '1.0.0'"),
        ("rules.toml", RULES),
        ("scripts/jab.lua", "return { amount = function(ctx) return ctx:random(1, 6) end }"),
        ("scenarios/long.toml", &format!("ticks = {TICKS}\nmap = '''\n{map}'''\n{units}")),
    ]);
    let content = Loader::new(library).load("ring/long")?;
    let file = tempfile::NamedTempFile::new()?;

    let play = |record: Option<File>| -> Result<Duration, Box<dyn Error>> {
        let (start, mut game) = (Instant::now(), Match::new(&content, Options::default())?);
        record.into_iter().for_each(|file| game.record(file));
        while !game.is_over() {
            game.step();
        }
        game.take_recording_error().map_or(Ok(start.elapsed()), |error| Err(error.into()))
    };
    let (plain, recorded) = (play(None)?, play(Some(file.reopen()?))?);
    let megabytes = file.as_file().metadata()?.len() as f64 / 1e6;
    println!("play {TICKS} ticks: {plain:.2?}; recording: {recorded:.2?}, {megabytes:.1} MB");

    let start = Instant::now();
    let replay = Replay::open(file.path())?;
    println!("open: {:.2?}", start.elapsed());

    // The tick before a snapshot is the furthest from the one before it.
    let (mut seeks, mut intervals) = (Vec::new(), Vec::new());
    for snapshot in (1..TICKS / INTERVAL).rev().map(|n| n * INTERVAL) {
        let start = Instant::now();
        let mut game = replay.seek(snapshot - 1)?;
        seeks.push(start.elapsed());
        let start = Instant::now();
        (0..INTERVAL).for_each(|_| drop(game.step()));
        intervals.push(start.elapsed());
    }
    for (what, mut times) in
        [("seek, furthest from a snapshot", seeks), ("one interval", intervals)]
    {
        times.sort();
        let (median, high) = (times[times.len() / 2], times[times.len() * 95 / 100]);
        println!("{what}: median {median:.2?}, 95th percentile {high:.2?}");
    }
    Ok(())
}
