//! `quarrel replay`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use quarrel_host::{Error, Replay};

use crate::account;
use crate::outcome::{Failure, Outcome, say};

/// Show a recording, or verify it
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
    /// Simulate the match again, and fail if it differs. Events are then shown only with --json
    #[arg(long)]
    verify: bool,
}

/// Opens a replay or a save, and warns if it lacks its end.
pub fn open(file: &Path) -> Result<Replay, Error> {
    let replay = Replay::open(file)?;
    if replay.is_cut_short() {
        let (file, last) = (file.display(), replay.ticks().into_inner().1);
        say(format_args!("warning: {file} was cut short, and is whole up to tick {last}"));
    }
    Ok(replay)
}

/// Opens a file that has events to show.
pub fn open_recording(file: &Path) -> Result<Replay, Failure> {
    let (replay, file) = (open(file)?, file.display());
    if replay.is_save() {
        say(format_args!("error: {file} is a save, with no events; use `quarrel resume`"));
        return Err(Failure::Reported);
    }
    Ok(replay)
}

impl Show {
    pub fn execute(self) -> Outcome {
        let (replay, file) = (open_recording(&self.file)?, self.file.display());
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
        for event in replay.events(self.from) {
            match self.json {
                true => writeln!(out, "{}", event?)?,
                false => account::recount(&mut out, &event?)?,
            }
        }
        Ok(out.flush()?)
    }
}
