//! `quarrel check`.

use std::io::{self, Write};

use clap::Args;
use quarrel_host::Severity;

use crate::choices::Choices;
use crate::outcome::{Failure, Outcome, say};

/// Load packs together, with their scenarios and tests, and report what is wrong
#[derive(Args)]
pub struct Check {
    /// A folder, a bundle, or a pack's name
    #[arg(required = true, value_name = "PACK")]
    packs: Vec<String>,
    /// Print each diagnostic to stdout as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    choices: Choices,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let diagnostics = self.choices.loader().with_packs(&self.packs).check();
        let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
        let mut out = io::stdout().lock();
        let printed = if self.json {
            diagnostics.iter().try_for_each(|found| writeln!(out, "{}", serde_json::json!(found)))
        } else {
            diagnostics.iter().for_each(|found| say(format_args!("{found}\n")));
            let warnings = count(diagnostics.len() - errors, "warning");
            writeln!(out, "{}, {warnings}", count(errors, "error"))
        };
        if errors > 0 { Err(Failure::Reported) } else { Ok(printed?) }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
