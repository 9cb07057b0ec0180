//! Which forms a report takes, and where they go.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::report::Report;
use super::study::Study;
use super::{html, sheet, tables};
use crate::outcome::{Outcome, cannot_write};

#[derive(Args)]
pub struct Output {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Print the report as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also write the report, with charts, as one HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Output {
    /// Finds a file that cannot be written before a long run, and leaves what it holds alone.
    pub fn prepare(&self) -> Outcome {
        if let Some(path) = &self.html {
            File::options().create(true).append(true).open(path).map_err(cannot_write(path))?;
        }
        Ok(())
    }

    pub fn write(&self, study: &Study) -> Outcome {
        let report = Report::of(study);
        let page = self
            .html
            .iter()
            .try_for_each(|path| fs::write(path, html::page(&report)).map_err(cannot_write(path)));
        let bytes = if self.json || study.share.is_some() {
            (serde_json::to_string(&report).map_err(io::Error::other)? + "\n").into()
        } else if self.csv {
            sheet::csv(&report)?
        } else {
            tables::text(&report).into()
        };
        let printed = io::stdout().write_all(&bytes);
        Ok(page.and(printed)?)
    }
}
