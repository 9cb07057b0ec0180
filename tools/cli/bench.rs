//! `quarrel bench`.

use std::io::{self, Write};

use clap::Args;
use cpu_time::ProcessTime;

use crate::outcome::Outcome;
use crate::run::Setup;

/// Time one play of a match, without loading it or reporting its events
#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    setup: Setup,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn execute(self) -> Outcome {
        let mut game = self.setup.start()?;
        game.subscribe([]);
        let (mut unit_steps, started) = (0, ProcessTime::try_now()?);
        while !game.is_over() {
            let (alive, before) = (game.alive() as u64, game.tick());
            game.step();
            unit_steps += alive * u64::from(game.tick() - before);
        }
        let (cpu_seconds, alive, ticks) =
            (started.try_elapsed()?.as_secs_f64(), game.alive(), game.tick());
        let report = if self.json {
            serde_json::json!({ "unit_steps": unit_steps, "cpu_seconds": cpu_seconds, "alive": alive, "ticks": ticks }).to_string()
        } else {
            let rate = unit_steps as f64 / cpu_seconds / 1e6;
            format!(
                "{unit_steps} unit-steps in {cpu_seconds:.4} CPU seconds: {rate:.2} million a second. {alive} alive after {ticks} ticks."
            )
        };
        Ok(writeln!(io::stdout(), "{report}")?)
    }
}
