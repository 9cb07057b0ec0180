//! `quarrel profile`.

use std::io::{self, Write};

use clap::Args;
use quarrel_analysis::profile::profile;

use crate::flags::setup::Setup;
use crate::outcome::Outcome;
use crate::render;

/// Show the time and the steps that a match's scripts take, by pack, hook and line
#[derive(Args)]
pub struct Measure {
    #[command(flatten)]
    setup: Setup,
    /// List this many hooks, and this many lines
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "json")]
    top: usize,
    /// Put the slowest first, in place of those with the most steps
    #[arg(long)]
    by_time: bool,
    /// Print every row, as one JSON object
    #[arg(long)]
    json: bool,
}

impl Measure {
    pub fn execute(self) -> Outcome {
        let mut found = profile(&self.setup.start()?)?;
        if self.by_time {
            found.packs.sort_by(|a, b| b.cost.seconds.total_cmp(&a.cost.seconds));
            found.hooks.sort_by(|a, b| b.cost.seconds.total_cmp(&a.cost.seconds));
            found.lines.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        }
        let text = match self.json {
            true => format!("{}\n", serde_json::json!(found)),
            false => render::profile::text(&found, &self.setup.scenario, self.top),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}
