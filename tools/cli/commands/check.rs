//! `quarrel check`.

use std::io::{self, Write};

use clap::Args;
use quarrel_host::{Loader, Severity};

use crate::flags::loading::Loading;
use crate::flags::rerun::{Rerun, Verdict};
use crate::outcome::{Outcome, say};

/// Load packs together, with their scenarios and tests, and report what is wrong
#[derive(Args)]
pub struct Check {
    /// A folder, a bundle, or a pack's name
    #[arg(required = true, value_name = "PACK")]
    packs: Vec<String>,
    /// Print each diagnostic to stdout as a line of JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    rerun: Rerun,
    #[command(flatten)]
    loading: Loading,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let loader = self.loading.loader().with_packs(&self.packs);
        self.rerun.run(&loader, || self.once(&loader))
    }

    fn once(&self, loader: &Loader) -> Verdict {
        let diagnostics = loader.check();
        let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
        let (warnings, mut out) = (diagnostics.len() - errors, io::stdout().lock());
        let printed = if !self.json {
            diagnostics.iter().for_each(|found| say(format_args!("{found}\n")));
            writeln!(out, "{}, {}", count(errors, "error"), count(warnings, "warning"))
        } else if self.rerun.watch {
            // A clean run must be seen too, so each is one line.
            writeln!(out, "{}", serde_json::json!(diagnostics))
        } else {
            diagnostics.iter().try_for_each(|found| writeln!(out, "{}", serde_json::json!(found)))
        };
        Verdict { passed: errors == 0 && (warnings == 0 || !self.deny_warnings), printed }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
