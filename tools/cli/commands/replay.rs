//! `quarrel replay`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use quarrel_host::{Error, Replay, Search};

use crate::outcome::{Failure, Outcome, say, usage_error};
use crate::render::narration;

/// Show a recording, search it, or verify it
#[derive(Args)]
pub struct Show {
    /// What `--record` wrote
    file: PathBuf,
    /// Print each event as a line of JSON, as the match did
    #[arg(long)]
    json: bool,
    /// Show only the events of this tick and later
    #[arg(long, value_name = "TICK", default_value_t = 0)]
    from: u32,
    /// Show only the events of this tick and earlier
    #[arg(long, value_name = "TICK")]
    to: Option<u32>,
    /// Show only events of this kind, such as `damage`; repeatable
    #[arg(long = "event", value_name = "KIND")]
    kinds: Vec<String>,
    /// Show only the events that name this unit; repeatable
    #[arg(long = "unit", value_name = "NAME")]
    units: Vec<String>,
    /// Simulate the match again, and fail if it differs. Events are then shown only with --json
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    opening: Opening,
}

/// How to open a replay or a save.
#[derive(Args)]
pub struct Opening {
    /// Open it even if it unpacks to far more than its size, which can take gigabytes
    #[arg(long)]
    trusted: bool,
}

impl Opening {
    /// Opens a replay or a save, and warns if it lacks its end.
    pub fn open(&self, file: &Path) -> Result<Replay, Error> {
        let replay = if self.trusted { Replay::open_trusted(file) } else { Replay::open(file) }?;
        if replay.is_cut_short() {
            let (file, last) = (file.display(), replay.ticks().into_inner().1);
            say(format_args!("warning: {file} was cut short, and is whole up to tick {last}"));
        }
        Ok(replay)
    }

    /// Opens a file that has events to show.
    pub fn open_recording(&self, file: &Path) -> Result<Replay, Failure> {
        let (replay, file) = (self.open(file)?, file.display());
        if replay.is_save() {
            say(format_args!("error: {file} is a save, with no events; use `quarrel resume`"));
            return Err(Failure::Reported);
        }
        Ok(replay)
    }
}

impl Show {
    pub fn execute(self) -> Outcome {
        let to = self.to.unwrap_or(u32::MAX);
        if to < self.from {
            usage_error("`--to` must not be before `--from`");
        }
        let (replay, file) = (self.opening.open_recording(&self.file)?, self.file.display());
        let (first, last) = replay.ticks().into_inner();
        if self.from > last {
            say(format_args!("warning: {file} ends on tick {last}, before tick {}", self.from));
        }
        let mut out = BufWriter::new(io::stdout().lock());
        if self.verify {
            replay.verify()?;
            if !self.json {
                writeln!(out, "verified: ticks {first} to {last} play as they were recorded")?;
                return Ok(out.flush()?);
            }
        }
        // The events of a recording can be told even if its packs no longer load.
        let content =
            (!self.json).then(|| quarrel_host::internal::content_at(&replay, first).ok()).flatten();
        let search = Search::default().with_kinds(&self.kinds).with_units(&self.units);
        for event in replay.search(search.with_ticks(self.from..=to)) {
            match self.json {
                true => writeln!(out, "{}", event?)?,
                false => narration::narrate_recorded(&mut out, &event?, content.as_ref())?,
            }
        }
        Ok(out.flush()?)
    }
}
