//! `quarrel profile`.

use std::io::{self, Write};

use clap::Args;
use quarrel_host::profile::{Cost, Profile};

use crate::columns::columns;
use crate::outcome::{Outcome, printable};
use crate::run::Setup;

/// How much of a line of Lua is shown.
const TEXT_CHARS: usize = 48;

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
        let mut found = self.setup.start()?.profile()?;
        if self.by_time {
            found.packs.sort_by(|a, b| b.cost.seconds.total_cmp(&a.cost.seconds));
            found.hooks.sort_by(|a, b| b.cost.seconds.total_cmp(&a.cost.seconds));
            found.lines.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        }
        let text = match self.json {
            true => format!("{}\n", serde_json::json!(found)),
            false => self.describe(&found),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }

    fn describe(&self, found: &Profile) -> String {
        let Profile { ticks, seconds, scripts, .. } = found;
        let scenario = printable(&self.setup.scenario);
        let played = format!("{scenario} played {ticks} ticks in {} ms", millis(*seconds));
        if scripts.calls == 0 {
            return format!("{played}, and called no script.\n");
        }
        let owner = |pack: &Option<String>| pack.as_deref().unwrap_or("(program)").to_owned();
        let packs = found.packs.iter().map(|row| with_cost([owner(&row.pack)], &row.cost));
        let hooks = found.hooks.iter().take(self.top).map(|row| {
            let definition = row.definition.clone().unwrap_or_default();
            with_cost([row.function.clone(), owner(&row.pack), definition], &row.cost)
        });
        let lines = found.lines.iter().take(self.top).map(|row| {
            let place = format!("{}:{}", row.file, row.line);
            vec![place, shorten(&row.text), row.steps.to_string(), millis(row.seconds)]
        });
        let costs = ["Calls", "Faults", "Steps", "Most", "ms"];
        [
            format!("{played}. Scripts took {} ms of that.\n", millis(scripts.seconds)),
            table(&["Pack"], &costs, packs),
            table(&["Hook", "Pack", "Runs for"], &costs, hooks),
            table(&["Line", ""], &["Steps", "ms"], lines),
        ]
        .join("\n")
    }
}

fn table(words: &[&str], numbers: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let heading = words.iter().chain(numbers).map(ToString::to_string).collect();
    columns(&Vec::from_iter([heading].into_iter().chain(rows)), words.len())
}

fn with_cost<const N: usize>(words: [String; N], cost: &Cost) -> Vec<String> {
    let counts = [cost.calls, cost.faults, cost.steps, cost.most_steps].map(|n| n.to_string());
    words.into_iter().chain(counts).chain([millis(cost.seconds)]).collect()
}

fn millis(seconds: f64) -> String {
    format!("{:.2}", seconds * 1000.0)
}

fn shorten(text: &str) -> String {
    match text.chars().nth(TEXT_CHARS) {
        Some(_) => text.chars().take(TEXT_CHARS - 3).chain("...".chars()).collect(),
        None => text.into(),
    }
}
