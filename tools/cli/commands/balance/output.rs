//! Which forms a report takes, and where they go.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use quarrel_analysis::balance::{Report, Study};
use quarrel_host::internal::{Output, OutputError};

use crate::files::{BALANCE_PAGE, printer};
use crate::outcome::Outcome;
use crate::render::balance::{csv, html, tables};

#[derive(Args)]
pub struct Forms {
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

impl Forms {
    /// Claims the page's file, before a long run.
    pub fn claim(
        &self,
        inputs: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Option<Output>, OutputError> {
        self.html.as_deref().map(|path| Output::claim(path, &BALANCE_PAGE, inputs)).transpose()
    }

    pub fn write(&self, study: &Study, page: Option<Output>) -> Outcome {
        let report = Report::of(study);
        let written = page.iter().try_for_each(|page| page.write(html::page(&report).as_bytes()));
        let bytes = if self.json || study.is_shard() {
            json_line(&report)?
        } else if self.csv {
            csv::sheet(&report)?
        } else {
            tables::text(&report).into()
        };
        let printed = printer(&page).write_all(&bytes);
        written?;
        Ok(printed?)
    }
}

/// If the file cannot be written after all, the shard is printed, so that its work is not lost.
pub fn write_shard(study: &Study, out: &Output) -> Outcome {
    let line = json_line(&Report::of(study))?;
    Ok(out.write(&line).inspect_err(|_| _ = io::stdout().write_all(&line))?)
}

fn json_line(report: &Report) -> io::Result<Vec<u8>> {
    Ok((serde_json::to_string(report)? + "\n").into())
}
