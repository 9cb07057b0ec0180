//! `quarrel bench`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use clap::Args;
use cpu_time::ProcessTime;
use quarrel_host::{Match, Options};
use serde::Serialize;

use crate::flags::setup::Setup;
use crate::outcome::Outcome;

/// Time a match, without loading it or reporting its events
#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    setup: Setup,
    /// Play this many matches, with the seeds from `--seed` or 0 on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    matches: u32,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Sums over all the matches, apart from `alive`, which is of the first.
#[derive(Default, Serialize)]
struct Report {
    matches: u32,
    ticks: u64,
    unit_steps: u64,
    alive: usize,
    /// For the ticks alone.
    cpu_seconds: f64,
    /// For making and dropping the matches.
    setup_cpu_seconds: f64,
    /// Ticks of the first match, by the wall clock.
    median_tick_seconds: f64,
    p99_tick_seconds: f64,
    /// The most memory that the process has held, where the system says.
    peak_mib: Option<f64>,
}

impl Bench {
    pub fn execute(self) -> Outcome {
        let content = self.setup.load()?;
        let (mut report, started) = (Report::default(), ProcessTime::try_now()?);
        let first = self.setup.seed.or((self.matches > 1).then_some(0));
        for number in 0..self.matches {
            let seed = first.map(|first| first.wrapping_add(number.into()));
            let options = Options::default().with_seed(seed).with_ticks(self.setup.ticks);
            report.play(Match::new(&content, options)?)?;
        }
        report.setup_cpu_seconds = started.try_elapsed()?.as_secs_f64() - report.cpu_seconds;
        report.peak_mib = peak_mib();
        let text =
            if self.json { serde_json::json!(report).to_string() } else { report.describe() };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

impl Report {
    fn play(&mut self, mut game: Match) -> io::Result<()> {
        /// Bounds the memory that a very long match takes.
        const MOST_TIMED: usize = 10_000;
        game.subscribe([]);
        let (mut times, started) = (Vec::new(), ProcessTime::try_now()?);
        while !game.is_over() {
            let (alive, before) = (game.alive() as u64, game.tick());
            let began = (self.matches == 0 && times.len() < MOST_TIMED).then(Instant::now);
            game.step();
            times.extend(began.map(|began| began.elapsed()));
            self.unit_steps += alive * u64::from(game.tick() - before);
        }
        self.cpu_seconds += started.try_elapsed()?.as_secs_f64();
        if self.matches == 0 {
            times.sort_unstable();
            self.alive = game.alive();
            self.median_tick_seconds = percentile(&times, 50);
            self.p99_tick_seconds = percentile(&times, 99);
        }
        self.matches += 1;
        self.ticks += u64::from(game.tick());
        // As `balance` does.
        quarrel_host::internal::retire(game);
        Ok(())
    }

    fn describe(&self) -> String {
        let Self { ticks, unit_steps, alive, cpu_seconds, .. } = *self;
        let rate = unit_steps as f64 / cpu_seconds / 1e6;
        let matches = f64::from(self.matches) / (cpu_seconds + self.setup_cpu_seconds);
        let (median, p99) = (self.median_tick_seconds * 1e3, self.p99_tick_seconds * 1e3);
        format!(
            "{ticks} ticks and {unit_steps} unit-steps in {cpu_seconds:.4} CPU seconds\n\
             {rate:.2} million unit-steps a second\n\
             {matches:.1} matches a second, with their set-up\n\
             {median:.3} ms for the median tick, and {p99:.3} ms for the 99th percentile\n\
             {alive} alive at the end"
        )
    }
}

fn peak_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}

/// The least of the sorted times that this percentage of them do not exceed.
fn percentile(sorted: &[Duration], percent: usize) -> f64 {
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).map_or(0.0, Duration::as_secs_f64)
}
