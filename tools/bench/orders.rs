//! Plays a scenario through the public API, as a game that embeds Quarrel would, and prints one line
//! of JSON. Its brains stand down, and every unit takes one of its type's actions on each tick.
//!
//! As for the peers, the actions are drawn beforehand, and only giving and playing them is timed.

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Parser;
use cpu_time::ProcessTime;
use quarrel_host::{Batch, Library, Loader, Match, Options, UnitTable};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::json;

#[derive(Parser)]
struct Arguments {
    /// The folder that holds the packs.
    content: String,
    scenario: String,
    ticks: u32,
    matches: u32,
    /// Records each match to this file, with every event. Starting and ending that is timed too.
    #[arg(long)]
    record: Option<PathBuf>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { content, scenario, ticks, matches, record } = Arguments::parse();
    let mut library = Library::default();
    library.set_pack_folder(content);
    let content = Loader::new(library).load(&scenario)?;
    let start = || -> Result<Match, Box<dyn Error>> {
        let mut game = Match::new(&content, Options::default().with_seed(1).with_ticks(ticks))?;
        for team in Vec::from_iter(game.teams().into_iter().map(String::from)) {
            game.take_over(&team, true)?;
        }
        game.subscribe([]);
        Ok(game)
    };

    let (actions, units) = {
        let (game, mut table) = (start()?, UnitTable::default());
        game.read_units(&mut table)?;
        (game.actions(content.unit_types()[table.types()[0] as usize])?, game.alive())
    };
    let mut rng = Pcg32::seed_from_u64(1);
    let draw = |_| u8::try_from(rng.next_u32() as usize % actions.len());
    let mut drawn = Vec::with_capacity(units * ticks as usize);
    for number in (0..drawn.capacity()).map(draw) {
        drawn.push(number?);
    }

    let (mut batch, mut cpu, mut tick_times) = (Batch::new(), Duration::ZERO, Vec::new());
    let (mut unit_steps, mut alive) = (0, 0);
    for _ in 0..matches {
        let mut game = start()?;
        let started = ProcessTime::now();
        if let Some(path) = &record {
            game.record(File::create(path)?);
        }
        for numbers in drawn.chunks(units) {
            let began = Instant::now();
            unit_steps += game.alive();
            batch.push_actions(&actions, game.living().zip(numbers.iter().map(|&it| it.into())));
            game.order_batch(&mut batch)?;
            game.step();
            tick_times.push(began.elapsed().as_secs_f64());
        }
        game.stop_recording();
        game.take_recording_error().map_or(Ok(()), Err)?;
        (cpu, alive) = (cpu + started.elapsed(), game.alive());
    }

    tick_times.sort_by(f64::total_cmp);
    let report = json!({
        "unit_steps": unit_steps,
        "cpu_seconds": cpu.as_secs_f64(),
        "alive": alive,
        "drawn_mib": drawn.len() as f64 / f64::from(1 << 20),
        "median_tick_seconds": tick_times[tick_times.len() / 2],
        "p99_tick_seconds": tick_times[tick_times.len() * 99 / 100],
    });
    println!("{report}");
    Ok(())
}
