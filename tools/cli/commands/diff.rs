//! `quarrel diff`.

use std::io::{self, Write};

use clap::Args;
use quarrel_analysis::diff::diff;

use crate::flags::loading::Loading;
use crate::outcome::{Outcome, printable, usage_error};
use crate::render;

/// Show every effective change between two sets of packs, and the lines that cause it
///
/// With no old packs, the new ones are compared with the game that they change.
/// `--set` applies to the new packs only.
#[derive(Args)]
#[command(override_usage = "quarrel diff [OLD] <NEW> [OPTIONS]\n       \
                            quarrel diff [--old <PACK>...] --new <PACK>... [OPTIONS]")]
pub struct Compare {
    /// The new pack, or the old one and then the new
    #[arg(value_name = "PACK", required_unless_present = "new", conflicts_with_all = ["old", "new"])]
    packs: Vec<String>,
    /// The old packs
    #[arg(long, value_name = "PACK", num_args = 1..)]
    old: Vec<String>,
    /// The new packs
    #[arg(long, value_name = "PACK", num_args = 1..)]
    new: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: Loading,
}

impl Compare {
    pub fn execute(self) -> Outcome {
        let (old, new) = match self.packs.len() {
            0 => (&self.old[..], &self.new[..]),
            count @ (1 | 2) => self.packs.split_at(count - 1),
            _ => usage_error("give sets of packs with --old and --new"),
        };
        let old = (!old.is_empty()).then(|| self.loading.locking.loader().with_packs(old));
        let diff = diff(&self.loading.loader().with_packs(new), old.as_ref())?;
        let text = match self.json {
            true => format!("{}\n", serde_json::json!(diff)),
            false => printable(&render::diff::text(&diff)),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}
